// The inverse of the coarsest level, which makes its solve a single product. Gauss-Jordan elimination takes a panel of
// columns in each launch. Rows are not moved: the pivots' rows are noted, and the result is put in order at the end.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "danube/preconditioners/amg/formulas.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

// A panel has at most VARIANT entries.
inline constexpr device_specific::program_source inversion_kernels{R"cl(
#define MOST_ROWS 1024
#define WIDEST 32
enum { FREE, EARLIER_PIVOT, PANEL_PIVOT };

KERNEL amg_densify(MATRIX, global T* dense) {
  FOR_EACH_TILE(i, rows) for (long k = (long)offsets[i] + ITEM; k < offsets[i + 1]; k += GROUP) dense[i * rows + columns[k]] = values[k];
}

// The highest bid names the pivot's row in its low bits. A definite matrix with a unit diagonal keeps its diagonal
// pivots, since none is below the square of another entry in its column; so it stays symmetric if one is replaced.
static uint bid(T entry, uint row, bool is_diagonal, T least_pivot) {
  const float size = (float)fabs(entry);
  const float worth = is_diagonal ? size : size > least_pivot ? 0.1f * size * fmin(size, 1.0f) : 0;
  return (as_uint(worth) & ~(2u * MOST_ROWS - 1)) | (is_diagonal ? MOST_ROWS : 0) | row;
}

// Every group eliminates within the panel for itself, and then applies that to its share of the rows.
KERNEL amg_eliminate(int rows, int first, int width, T least_pivot, global uint* pivot_rows, global const T* from, global T* to) {
  local T panel[VARIANT], pivot_row[WIDEST];
  local uint bids[WIDEST];
  local uchar states[MOST_ROWS];
  for (int k = ITEM; k < rows * width; k += GROUP) panel[k % width * rows + k / width] = from[k / width * rows + first + k % width];
  for (int i = ITEM; i < rows; i += GROUP) states[i] = FREE;
  for (int k = ITEM; k < width; k += GROUP) bids[k] = 0;
  SYNC;
  for (int k = ITEM; k < first; k += GROUP) states[pivot_rows[k]] = EARLIER_PIVOT;
  SYNC;
  ROLLED for (int k = 0; k < width; ++k) {
    uint highest = 0;
    for (int i = ITEM; i < rows; i += GROUP) if (states[i] == FREE) highest = max(highest, bid(panel[k * rows + i], i, i == first + k, least_pivot));
    if (highest != 0) atomic_max(bids + k, highest);
    SYNC;
    const int chosen = bids[k] % MOST_ROWS;
    for (int c = ITEM; c < width; c += GROUP) {
      const T pivot = panel[k * rows + chosen];
      pivot_row[c] = (c == k ? 1 : panel[c * rows + chosen]) / (fabs(pivot) > least_pivot ? pivot : 1);
    }
    SYNC;
    for (int i = ITEM; i < rows; i += GROUP) {
      const T factor = i == chosen ? 1 : -panel[k * rows + i];
      _Pragma("unroll 4") for (int c = 0; c < width; ++c) panel[c * rows + i] = (i == chosen || c == k ? 0 : panel[c * rows + i]) + factor * pivot_row[c];
      if (i == chosen) states[i] = PANEL_PIVOT;
    }
  }
  SYNC;
  if (GROUP_ID == 0) for (int k = ITEM; k < width; k += GROUP) pivot_rows[first + k] = bids[k] % MOST_ROWS;
  FOR_EACH_TILE(i, (long)rows) for (int j = ITEM; j < rows; j += GROUP) {
    T total = states[i] == PANEL_PIVOT ? 0 : from[i * rows + j];
    _Pragma("unroll 8") for (int k = 0; k < width; ++k) total += panel[k * rows + i] * from[bids[k] % MOST_ROWS * rows + j];
    to[i * rows + j] = j >= first && j < first + width ? panel[(j - first) * rows + i] : total;
  }
}

KERNEL amg_order_inverse(long rows, global const uint* pivot_rows, global const T* from, global uint* offsets, global T* to,
                         global uint* overflows) {
  FOR_EACH(i, rows + 1) offsets[i] = (uint)(i * rows);
  FOR_EACH_TILE(i, rows) for (int j = ITEM; j < rows; j += GROUP) {
    const T entry = to[i * rows + pivot_rows[j]] = from[pivot_rows[i] * rows + j];
    if (!(fabs(entry) < 1e26f)) atomic_or(overflows, 1);
  }
})cl",
                                                                   &common_source};

inline constexpr std::size_t most_dense_rows = 1024;

/// The inverse of a scaled level with all its entries stored and no column indices, or no rows if elimination
/// overflows. A pivot that is only the rounding of `finest_rows` rows becomes 1, so a semidefinite matrix gets a
/// definite inverse.
inline csr_arrays dense_inverse(const csr_arrays& A, std::size_t finest_rows) {
  const context ctx = A.context();
  const device_specific::profile device = device_specific::profile_of(ctx);
  const std::size_t panel = std::max(most_dense_rows, 14 * (device.is_cpu() ? 256 : device.group_size));
  const auto run = [&](const char* kernel, std::size_t groups, std::initializer_list<backend::argument> arguments) {
    launch(ctx, inversion_kernels, kernel, A.type, std::min(groups, A.rows), arguments,
           {static_cast<std::uint16_t>(panel)});
  };
  const std::size_t entries = A.rows * A.rows, width = std::min<std::size_t>(32, panel / A.rows);
  mem_handle from = new_vector(A.type, entries, ctx).memory, to = new_vector(A.type, entries, ctx).memory;
  backend::memory_fill_zero(from, 0, from.raw_size());
  run("amg_densify", device.resident_groups(), {A.offsets, A.columns, A.values, as_long(A.rows), from});

  const auto terms = static_cast<double>(finest_rows + 16 * A.rows);
  const double least_pivot = A.type == element_type::f32
                                 ? std::fmin(terms * static_cast<double>(std::numeric_limits<float>::epsilon()), 1e-4)
                                 : std::fmin(terms * std::numeric_limits<double>::epsilon(), 1e-9);
  const mem_handle pivot_rows = backend::allocate(4 * A.rows, ctx), offsets = backend::allocate(4 * (A.rows + 1), ctx);
  for (std::size_t first = 0; first < A.rows; first += width) {
    run("amg_eliminate", device.compute_units,
        {static_cast<cl_int>(A.rows), static_cast<cl_int>(first), static_cast<cl_int>(std::min(width, A.rows - first)),
         number_argument(A.type, least_pivot), pivot_rows, from, to});
    from.swap(to);
  }
  device_counters<1> overflows(ctx);
  run("amg_order_inverse", device.resident_groups(),
      {as_long(A.rows), pivot_rows, from, offsets, to, overflows.memory()});
  return *overflows.read() == 0 ? csr_arrays{A.type, A.rows, A.rows, entries, offsets, {}, to} : csr_arrays();
}

}  // namespace danube::detail::amg
DANUBE_COLD_END
