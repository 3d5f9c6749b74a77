// The inverse of the coarsest level, which makes its solve a single product.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>

#include "danube/preconditioners/amg/formulas.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

inline constexpr device_specific::program_source inversion_kernels{R"cl(
KERNEL amg_densify(MATRIX, global uint* dense_offsets, global uint* dense_columns, global T* dense) {
  FOR_EACH(i, rows + 1) dense_offsets[i] = (uint)(i * rows);
  FOR_EACH(k, rows * rows) dense_columns[k] = (uint)k % (uint)rows;
  FOR_EACH(i, rows) FOR_ROW(k, i) dense[i * rows + columns[k]] = values[k];
}

// One step of Gauss-Jordan elimination, a row for each group.
KERNEL amg_eliminate(uint rows, uint step, T least_pivot, global const T* from, global T* to) {
  global const T* const pivot_row = from + step * rows;
  const T inverse = fabs(pivot_row[step]) > least_pivot ? 1 / pivot_row[step] : 1;
  FOR_EACH_TILE(i, (long)rows) {
    global const T* const row = from + i * rows;
    const T kept = i != step, factor = i == step ? inverse : -row[step] * inverse;
    for (int j = ITEM; j < (int)rows; j += GROUP) to[i * rows + j] = j == (int)step ? factor : kept * row[j] + factor * pivot_row[j];
  }
})cl",
                                                                   &common_source};

inline constexpr std::size_t most_dense_rows = 1024;

/// The inverse of a scaled level with all its entries stored, or no rows if elimination overflows. A pivot that is only
/// the rounding of `finest_rows` rows becomes 1, so a semidefinite matrix gets a definite inverse.
inline csr_arrays dense_inverse(const csr_arrays& A, std::size_t finest_rows) {
  const context ctx = A.context();
  const device_specific::profile device = device_specific::profile_of(ctx);
  csr_arrays dense = empty_csr(A.type, A.rows, A.rows, A.rows * A.rows, ctx);
  launch_for(A, inversion_kernels, "amg_densify", dense.nnz,
             {A.offsets, A.columns, A.values, as_long(A.rows), dense.offsets, dense.columns, dense.values});
  const auto terms = static_cast<double>(finest_rows + 16 * A.rows);
  const double least_pivot = A.type == element_type::f32
                                 ? std::fmin(terms * static_cast<double>(std::numeric_limits<float>::epsilon()), 1e-4)
                                 : std::fmin(terms * std::numeric_limits<double>::epsilon(), 1e-9);
  mem_handle other = new_vector(A.type, dense.nnz, ctx).memory;
  for (cl_uint step = 0; step < A.rows; ++step) {
    launch(ctx, inversion_kernels, "amg_eliminate", A.type,
           device.is_cpu() ? device.groups_for(dense.nnz / 16) : A.rows,
           {static_cast<cl_uint>(A.rows), step, number_argument(A.type, least_pivot), dense.values, other});
    dense.values.swap(other);
  }
  const view total = new_vector(A.type, 1, ctx);
  assign_view(entry_of(total, 0),
              reduction(op::sum, A.type, magnitude(leaf(packed_view(dense.values, A.type, dense.nnz)))));
  double size = 0;
  read_as_doubles(total, &size);
  return size < 1e30 ? dense : csr_arrays();
}

}  // namespace danube::detail::amg
DANUBE_COLD_END
