// LU factorisations on views, with and without partial pivoting.
//
// `pivots` holds an int for each step: how far below the step's row the row lies with which it was exchanged.
#pragma once

#include <cstddef>

#include "danube/factorizations/panel.hpp"
#include "danube/factorizations/unpivoted_panel.hpp"

namespace danube::detail {

inline constexpr device_specific::program_source interchange_functions{R"cl(
// As LAPACK measures a pivot.
static REAL pivot_size(T a) { return IS_COMPLEX ? fabs(real_part(a)) + fabs(imaginary_part(a)) : fabs(real_part(a)); }

// `count` exchanges of rows k and partners[k] fill at most twice as many rows: this one for `move`, from `source_row`.
INLINE int target_row(local const int* partners, int count, int move) { return move < count ? move : partners[move - count]; }
INLINE int source_row(local const int* partners, int count, int row) {
  _Pragma("unroll 8") for (int k = count - 1; k >= 0; --k) {
    const int partner = partners[k];
    row = row == k ? partner : row == partner ? k : row;
  }
  return row;
}
)cl",
                                                                       &panel_functions};

// Each group takes WIDTH columns, and leaves out the `skipped` ones from column `gap` on.
inline constexpr device_specific::program_source row_interchanges{R"cl(
KERNEL interchange_rows(global T* A, window a, global const int* pivots, long first_pivot, int total, long gap, long skipped) {
#define COLUMN(c) ((c) + ((c) >= gap ? skipped : 0))
  const long cols = a.cols - skipped;
#if CPU_SHAPE
  FOR_EACH(c, cols) {
    for (int k = 0; k < total; ++k) {
      const long partner = k + pivots[first_pivot + k];
      const T moved = ENTRY(A, a, partner, COLUMN(c));
      ENTRY(A, a, partner, COLUMN(c)) = ENTRY(A, a, k, COLUMN(c));
      ENTRY(A, a, k, COLUMN(c)) = moved;
    }
  }
#else
  local int partners[GROUP / 2];
  for (int first = 0; first < total; first += GROUP / 2) {
    const int count = min(GROUP / 2, total - first);
    if (ITEM < count) partners[ITEM] = ITEM + pivots[first_pivot + first + ITEM];
    SYNC_GLOBAL;
    const int to = first + target_row(partners, count, min(ITEM, 2 * count - 1)), from = first + source_row(partners, count, to - first);
    const bool moves = ITEM < 2 * count && from != to;
    T moved[WIDTH];
    EACH_COLUMN(k) moved[k] = moves && GROUP_ID * WIDTH + k < cols ? ENTRY(A, a, from, COLUMN(GROUP_ID * WIDTH + k)) : (T)(0);
    SYNC_GLOBAL;
    EACH_COLUMN(k) if (moves && GROUP_ID * WIDTH + k < cols) ENTRY(A, a, to, COLUMN(GROUP_ID * WIDTH + k)) = moved[k];
  }
#endif
})cl",
                                                                  &interchange_functions};

// The panel is the `width` columns of A from `left` on. A column without a pivot is left as it is.
inline constexpr device_specific::program_source resident_lu{R"cl(
KERNEL lu_resident(global T* A, window a, global int* pivots, long first_pivot, int left, int width) {
  local candidate shared[SHARED_PLACES];
  local T pivot_row[WIDTH] __attribute__((aligned(16))), displaced[WIDTH] __attribute__((aligned(16)));
  global T* const panel = A + a.offset + left * a.col_step;
  const int rows = a.rows;
  T x[ROWS][WIDTH];
  LOAD_PANEL(x, panel, rows, width, a.col_step);
  ROLLED for (int j = 0; j < width; ++j) {
    REAL largest = ITEM >= j ? pivot_size(x[0][0]) : -1;
    int place = 0;
    UNROLL for (int r = 1; r < ROWS; r += 2) {
      const int other = min(r + 1, ROWS - 1);
      const bool second = pivot_size(x[other][0]) > pivot_size(x[r][0]);
      const REAL size = pivot_size(second ? x[other][0] : x[r][0]);
      place = size > largest ? (second ? other : r) : place;
      largest = size > largest ? size : largest;
    }
    // After an overflow, a row beyond the panel can hold NaN and win.
    const int chosen = min(group_best(candidate_of(largest < 0 ? 0 : KEY_OF(largest), OWN_ROW(place)), shared).row, rows - 1);
    // Comparing r with the place would let the compiler index the registers, and so move them to memory.
    const uint is_chosen = ITEM == chosen % GROUP ? 1u << chosen / GROUP : 0;
    if (is_chosen) {
      EACH_ROW(r) if (is_chosen >> r & 1) EACH_COLUMN(k) pivot_row[k] = x[r][k];
      pivots[first_pivot + j] = chosen - j;
    }
    if (ITEM == j) EACH_COLUMN(k) displaced[k] = x[0][k];
    SYNC;
    if (is_chosen) EACH_ROW(r) if (is_chosen >> r & 1) EACH_COLUMN(k) x[r][k] = displaced[k];
    if (ITEM == j) EACH_COLUMN(k) x[0][k] = pivot_row[k];
    const divisor pivot = divisor_of(is_zero(pivot_row[0]) ? FROM_REAL(1) : pivot_row[0]);
    T multipliers[ROWS];
    EACH_ROW(r) multipliers[r] = r > 0 || ITEM > j ? divided(x[r][0], pivot) : (T)(0);
    const T above = x[0][0];
    EACH_COLUMN(k) if (k > 0) {
      const T u = k < width - j ? pivot_row[k] : (T)(0);
      EACH_ROW(r) x[r][k - 1] = minus_product(x[r][k], multipliers[r], u);
    }
    EACH_ROW(r) x[r][WIDTH - 1] = r > 0 || ITEM > j ? multipliers[r] : above;
  }
  STORE_PANEL(x, panel, rows, width, a.col_step);
}

// Each group takes one other column through the panel's interchanges and, if it lies to the right, its eliminations.
KERNEL lu_eliminate_column(global T* A, window a, global const int* pivots, long first_pivot, int left, int width) {
  local int partners[WIDTH];
  local T solved[WIDTH];
  const int rows = GROUP_ID >= left ? a.rows : 0;
  global T* const column = A + a.offset + (GROUP_ID + (GROUP_ID >= left ? width : 0)) * a.col_step;
  if (ITEM < width) partners[ITEM] = ITEM + pivots[first_pivot + ITEM];
  T x[ROWS][WIDTH], c[ROWS];
  LOAD_PANEL(x, A + a.offset + left * a.col_step, rows, width, a.col_step);
  SYNC;
  int to = -1;
  T moved = 0;
  if (ITEM < 2 * width) {
    to = target_row(partners, width, ITEM);
    moved = column[source_row(partners, width, to)];
  }
  SYNC_GLOBAL;
  if (to >= 0) column[to] = moved;
  SYNC_GLOBAL;
  EACH_ROW(r) c[r] = OWN_ROW(r) < rows ? column[OWN_ROW(r)] : (T)(0);
  EACH_COLUMN(k) {
    if (ITEM == k) solved[k] = k < width ? c[0] : (T)(0);
    SYNC;
    EACH_ROW(r) if (r > 0 || ITEM > k) c[r] = minus_product(c[r], x[r][k], solved[k]);
  }
  EACH_ROW(r) if (OWN_ROW(r) < rows) column[OWN_ROW(r)] = c[r];
})cl",
                                                             &interchange_functions};

// Step s eliminates in column s - 1, and each group then offers its best row for column s.
inline constexpr device_specific::program_source streaming_lu{R"cl(
KERNEL lu_streaming(global T* A, window a, global int* pivots, long first_pivot, global T* exchange,
                    global candidate* candidates, long chunk, int first_step, int steps) {
  local candidate shared[SHARED_PLACES];
  global T* const panel = A + a.offset;
  for (int step = first_step; step < first_step + steps; ++step) {
    const int j = step - 1, done_columns = a.cols - j;
    candidate best = candidate_of(0, 0);
    for (long g = ITEM; g < GROUPS && step > 0; g += GROUP) best = better(best, CANDIDATE(candidates, j, g));
    const int chosen = group_best(best, shared).row, winner = chosen / chunk;
    global const T* const pivot_row = RECORD(exchange, step + 1, winner);
    for (int k = ITEM; k < a.cols && step > 0; k += GROUP) {
      if (GROUP_ID == winner) panel[chosen + k * a.col_step] = RECORD(exchange, j, GROUPS)[k];
      if (GROUP_ID == 0) panel[j + k * a.col_step] = pivot_row[k];
      if (GROUP_ID == 0 && k == 0) pivots[first_pivot + j] = chosen - j;
    }
    SYNC_GLOBAL;
    if (step > 0) {
      global T* const done = panel + j * a.col_step;
      T u[WIDTH];
      EACH_COLUMN(k) u[k] = k < done_columns ? pivot_row[j + k] : (T)(0);
      const divisor pivot = divisor_of(is_zero(u[0]) ? FROM_REAL(1) : u[0]);
      ELIMINATE(done, done_columns, step, divided(x, pivot), u)
    }
    SYNC_GLOBAL;
    const long rows = step < a.cols ? a.rows : 0;
    best = candidate_of(0, 0);
#define KEY_IN_ROW(i) KEY_OF(pivot_size(panel[i + step * a.col_step]))
#if BY_BLOCKS
    CHUNK_BLOCKS(step, chunk, rows) {
      ulong key = 0;
      BLOCK_ROWS(i) key = max(key, KEY_IN_ROW(i));
      for (long i = top; i < end && key > best.key; ++i) if (KEY_IN_ROW(i) == key) best = candidate_of(key, i);
    }
#else
    CHUNK_ROWS(i, step, chunk, rows) best = better(best, candidate_of(KEY_IN_ROW(i), i));
#endif
    best = group_best(best, shared);
    for (int k = ITEM; k < a.cols && step < a.cols; k += GROUP) {
      RECORD(exchange, step, GROUP_ID)[k] = panel[best.row + k * a.col_step];
      if (GROUP_ID == 0) RECORD(exchange, step, GROUPS)[k] = panel[step + k * a.col_step];
      if (k == 0) CANDIDATE(candidates, step, GROUP_ID) = best;
    }
    SYNC_GLOBAL;
  }
})cl",
                                                              &interchange_functions};

/// Exchanges the rows of a vector or matrix as the pivots say, except in `skipped` columns from column `gap` on.
DANUBE_OUTLINE void interchange_rows(const scheduler::view& A, const scheduler::view& pivots, std::size_t gap = 0,
                                     std::size_t skipped = 0) {
  using namespace device_specific;
  const std::size_t cols = A.extent.cols - skipped;
  if (cols == 0 || pivots.extent.empty()) return;
  constexpr std::uint16_t columns_of_a_group = 4;
  const context ctx = A.memory.context();
  const profile device = profile_of(ctx);
  launch(ctx, row_interchanges, "interchange_rows", A.type,
         device.is_cpu() ? smaller_of(cols, device.groups_for(cols * pivots.extent.rows))
                         : divide_up(cols, columns_of_a_group),
         {A.memory, kernel_window(A), pivots.memory, as_long(pivots.at.offset), static_cast<cl_int>(pivots.extent.rows),
          as_long(gap), as_long(skipped)},
         {columns_of_a_group});
}

DANUBE_OUTLINE void factor_lu_resident(const scheduler::view& A, const scheduler::view& pivots,
                                       const resident_shape& shape) {
  const context ctx = A.memory.context();
  for (std::size_t first = 0; first < pivots.extent.rows; first += shape.width) {
    const std::size_t width = smaller_of(shape.width, pivots.extent.rows - first), others = A.extent.cols - width;
    const kernel_window rest(rows_of(A, first, A.extent.rows - first));
    const std::initializer_list<backend::argument> arguments{A.memory,
                                                             rest,
                                                             pivots.memory,
                                                             device_specific::as_long(pivots.at.offset + first),
                                                             static_cast<cl_int>(first),
                                                             static_cast<cl_int>(width)};
    launch(ctx, resident_lu, "lu_resident", A.type, 1, arguments, shape.variant);
    if (others > 0) launch(ctx, resident_lu, "lu_eliminate_column", A.type, others, arguments, shape.variant);
  }
}

/// Given the factors in `count` columns from the diagonal entry `first` on, eliminates in the columns to their right.
DANUBE_OUTLINE void eliminate_to_the_right(const scheduler::view& A, std::size_t first, std::size_t count) {
  const std::size_t next = first + count, below = A.extent.rows - next, right = A.extent.cols - next;
  const scheduler::view U = A.block(first, next, count, right);
  solve_triangular(A.block(first, first, count, count), U, {true, true});
  gemm(A.block(next, next, below, right), -1, A.block(next, first, below, count), U, 1);
}

/// A, whose columns are contiguous, becomes L below its diagonal and U on and above it, with P A = L U. `pivots` is a
/// contiguous vector of A's smaller size. A singular matrix is factorised too. Nothing is checked.
DANUBE_OUTLINE void factor_lu(const scheduler::view& A, const scheduler::view& pivots) {
  const std::size_t rows = A.extent.rows, cols = A.extent.cols, total = smaller_of(rows, cols);
  if (total == 0) return;
  const resident_shape shape = resident_shape_for(A, streaming_width(A.type));
  const std::size_t narrowest = shape ? resident_block_width : streaming_width(A.type);
  if (shape && cols <= narrowest) return factor_lu_resident(A, pivots, shape);
  if (cols <= narrowest && cols <= rows)
    return stream_panel(streaming_lu, "lu_streaming", A, pivots.memory, pivots.at.offset);
  const std::size_t width = block_width(cols, narrowest, reflector_block_size(A));
  for (std::size_t first = 0; first < total; first += width) {
    const std::size_t count = smaller_of(width, total - first);
    const scheduler::view part = rows_of(pivots, first, count);
    factor_lu(A.block(first, first, rows - first, count), part);
    interchange_rows(rows_of(A, first, rows - first), part, first, count);
    eliminate_to_the_right(A, first, count);
  }
}

/// A becomes L and U, with A = L U. After a zero pivot the factors are not finite. Contiguous columns are fastest.
DANUBE_OUTLINE void factor_lu(const scheduler::view& A, const unpivoted_panels& panels) {
  const std::size_t rows = A.extent.rows, cols = A.extent.cols, total = smaller_of(rows, cols);
  if (total == 0) return;
  if (cols <= panels.width() && cols <= rows) return panels.factor(A);
  const std::size_t width = block_width(cols, panels.width(), reflector_block_size(A));
  for (std::size_t first = 0; first < total; first += width) {
    const std::size_t count = smaller_of(width, total - first);
    factor_lu(A.block(first, first, rows - first, count), panels);
    eliminate_to_the_right(A, first, count);
  }
}

}  // namespace danube::detail
