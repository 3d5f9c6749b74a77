// Every level is scaled on both sides to a unit diagonal. Its entries then fit a float whatever their units, and a
// smoother is a polynomial in the matrix alone. The left factor carries the diagonal's sign.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>
#include <stdexcept>

#include "danube/preconditioners/amg/level_matrix.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

inline constexpr device_specific::program_source scaling_kernels{R"cl(
// `facts` gets the complements of the first row that is not finite and of the first without a diagonal, and the bits of
// Gershgorin's bound. On a coarse level, a diagonal that is only rounding yields to the size of its restriction's row.
KERNEL amg_find_scales(MATRIX, int by_row_sums, global const uint* r_offsets, global const T* r_values, global T* scales,
                       global uint* facts) {
  local uint shared;
  if (ITEM == 0) shared = 0;
  SYNC;
  float bound = 0;
  FOR_EACH(i, rows) {
    T diagonal = 0, sum = 0, size = 0;
    FOR_ROW(k, i) {
      sum += fabs(values[k]);
      if (columns[k] == i) diagonal = values[k];
    }
    if (!isfinite(sum)) atomic_max(facts, ~(uint)i);
    if (!r_offsets && diagonal == 0) atomic_max(facts + 1, ~(uint)i);
    if (r_offsets) for (long k = r_offsets[i]; k < r_offsets[i + 1]; ++k) size += r_values[k] * r_values[k];
    const bool is_lost = fabs(diagonal) <= 16 * EPSILON * size;
    const T divisor = is_lost ? size : by_row_sums ? sum : fabs(diagonal);
    scales[i] = divisor == 0 ? 0 : (diagonal < 0 && !is_lost ? -1 : 1) / sqrt(divisor);
    if (divisor != 0) bound = fmax(bound, (float)(sum / divisor));
  }
  atomic_max(&shared, as_uint(bound));
  SYNC;
  if (ITEM == 0) atomic_max(facts + 2, shared);
}

// The factors are multiplied first, which keeps symmetry exactly. Any of the last four arrays may be absent.
KERNEL amg_scale(MATRIX, uint shift, global const T* left, global const T* right, global T* wide, global WORK* narrow) {
  FOR_EACH(item, rows << shift) {
    const long i = item >> shift;
    for (long k = offsets[i] + (item & ((1 << shift) - 1)), end = offsets[i + 1]; k < end; k += 1 << shift) {
      const T value = (left ? left[i] : 1) * (right ? fabs(right[columns[k]]) : 1) * values[k];
      if (wide) wide[k] = value;
      if (narrow) narrow[k] = (WORK)clamp(value, (T)-FLT_MAX, (T)FLT_MAX);
    }
  }
}

KERNEL amg_noise(long rows, global WORK* x) {
  FOR_EACH(i, rows) x[i] = (WORK)shuffled((uint)i) / (1 << 29) - 1;
})cl",
                                                                 &common_source};

struct level_scales {
  view factors;
  /// No eigenvalue of the scaled matrix is larger in magnitude.
  double bound = 0;
};

[[noreturn]] inline void refuse_row_without_sum(cl_uint row) {
  fail<std::invalid_argument>("the magnitudes in row $0 (counting from 0) have no finite sum", {row});
}

/// `restriction` is the one that made A, and empty for the finest level.
inline level_scales find_scales(const csr_arrays& A, const csr_arrays& restriction, bool by_row_sums,
                                element_type work) {
  const view factors = new_vector(A.type, A.rows, A.context());
  device_counters<3> counters(A.context());
  launch(A.context(), scaling_kernels, "amg_find_scales", A.type,
         device_specific::profile_of(A.context()).resident_groups_for(A.rows),
         {A.offsets, A.columns, A.values, as_long(A.rows), cl_int{by_row_sums}, restriction.offsets, restriction.values,
          factors.memory, counters.memory()},
         variant_for(work));
  const cl_uint* facts = counters.read();
  if (facts[0] != 0 && restriction.rows > 0) fail<std::overflow_error>("a coarse level of multigrid overflows");
  if (facts[0] != 0) refuse_row_without_sum(~facts[0]);
  if (facts[1] != 0) nonzero_diagonal(A);
  float bound = 0;
  std::memcpy(&bound, facts + 2, sizeof bound);
  return {factors, static_cast<double>(bound)};
}

/// diag(left) A |diag(right)| in the cycle's precision, and in A's own too if `wide` is given. An absent factor is 1.
inline csr_arrays scaled(const csr_arrays& A, const mem_handle& left, const mem_handle& right, element_type work,
                         csr_arrays* wide = nullptr) {
  using namespace device_specific;
  const context ctx = A.context();
  const profile device = profile_of(ctx);
  csr_arrays narrow = A;
  narrow.type = work;
  narrow.values = new_vector(work, A.nnz, ctx).memory;
  const mem_handle wide_values =
      wide != nullptr && work != A.type ? new_vector(A.type, A.nnz, ctx).memory : mem_handle();
  const cl_uint shift = device.is_cpu() ? 0 : covering_shift(A.nnz / A.rows / 2, 32);
  launch(ctx, scaling_kernels, "amg_scale", A.type, device.groups_for(A.rows << shift),
         {A.offsets, A.columns, A.values, as_long(A.rows), shift, left, right, wide_values, narrow.values},
         variant_for(work));
  if (wide != nullptr) {
    *wide = A;
    wide->values = work != A.type ? wide_values : narrow.values;
  }
  return narrow;
}

/// The largest eigenvalue of a symmetric tridiagonal matrix, clamped to [0, bound], by bisection. `couplings[k]` is the
/// square of the entry left of `diagonal[k]`.
inline double largest_eigenvalue(const double* diagonal, const double* couplings, std::size_t size, double bound) {
  double low = 0, high = bound;
  for (int step = 0; step < 200 && high - low > high / 1024; ++step) {
    const double middle = (low + high) / 2;
    double pivot = 1;
    for (std::size_t k = 0; k < size && pivot > 0; ++k) pivot = middle - diagonal[k] - couplings[k] / pivot;
    (pivot > 0 ? high : low) = middle;
  }
  return high;
}

/// The top of a scaled level's spectrum, from a few steps of Lanczos' method and a margin.
inline double spectral_radius(const level_matrix& A, const level_scales& scales, element_type work) {
  constexpr std::size_t steps = 8;
  const context ctx = scales.factors.memory.context();
  view v = new_vector(work, A.rows(), ctx), before = v;
  launch(ctx, scaling_kernels, "amg_noise", scales.factors.type, device_specific::profile_of(ctx).groups_for(A.rows()),
         {as_long(A.rows()), v.memory}, variant_for(work));
  const view sums = new_vector(work, 2 * steps, ctx);
  for (std::size_t k = 0; k < steps; ++k) {
    const view w = A.product({1, v});
    const tree square = entry_of(sums, k), energy = entry_of(sums, steps + k);
    run_fused({assign(square, dot(v, v)), assign(energy, dot(v, w))});
    if (k + 1 == steps) break;
    const tree coupling = ratio(square, k == 0 ? real_constant(work, 0) : entry_of(sums, k - 1));
    assign_view(w, minus(minus(leaf(w), times(ratio(energy, square), leaf(v))), times(coupling, leaf(before))));
    before = v;
    v = w;
  }
  double host[2 * steps], diagonal[steps] = {}, couplings[steps] = {};
  read_as_doubles(sums, host);
  std::size_t size = 0;
  for (; size < steps && host[size] > 1e-30; ++size) {
    diagonal[size] = host[steps + size] / host[size];
    couplings[size] = size == 0 ? 0 : host[size] / host[size - 1];
  }
  const double bound = std::fmin(scales.bound, 1e30);
  return std::fmax(std::fmin(1.08 * largest_eigenvalue(diagonal, couplings, size, bound), bound), 0.5);
}

}  // namespace danube::detail::amg
DANUBE_COLD_END
