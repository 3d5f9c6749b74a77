// Dense triangular solves on views: true substitution on the diagonal blocks, and products for the rest.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/dense/gemm.hpp"
#include "danube/factorizations/arithmetic.hpp"

namespace danube::detail {

// Each group solves with a lower triangle for VARIANT columns of B. `diagonal` is read if `divides`, as reciprocals
// otherwise, and counts as ones if it is null.
inline constexpr device_specific::program_source dense_substitution{R"cl(
#define COLUMNS VARIANT
#define ORIENTED(value) (conjugates ? conjugated(value) : (value))
#define PARAMETERS global const T* A, window a, global const T* diagonal, window d, global T* B, window b, int divides, int conjugates

static divisor diagonal_entry(global const T* diagonal, window d, int i, int divides, int conjugates) {
  const T entry = diagonal ? ORIENTED(ENTRY(diagonal, d, i, 0)) : FROM_REAL(1);
  divisor result = divisor_of(entry);
  if (!divides) result.reciprocal = entry;
  return result;
}
#define UNKNOWN(rest, by) (divides ? divided(rest, by) : MULTIPLY(rest, (by).reciprocal))

#if CPU_SHAPE
#define EACH_ENTRY(statement) \
  if (b.col_step == 1) for (int i = 0; i < a.rows; ++i) for (int c = 0; c < count; ++c) statement; \
  else for (int c = 0; c < count; ++c) for (int i = 0; i < a.rows; ++i) statement;

KERNEL substitute_dense(PARAMETERS) {
  T x[64][COLUMNS];
  FOR_EACH_TILE(strip, (b.cols + COLUMNS - 1) / COLUMNS) {
    const long first = strip * COLUMNS;
    const int count = min((long)COLUMNS, b.cols - first);
    if (count < COLUMNS) for (int i = 0; i < a.rows; ++i) for (int c = count; c < COLUMNS; ++c) x[i][c] = 0;
    EACH_ENTRY(x[i][c] = ENTRY(B, b, i, first + c))
    for (int i = 0; i < a.rows; ++i) {
      T rest[COLUMNS];
      UNROLL for (int c = 0; c < COLUMNS; ++c) rest[c] = x[i][c];
      for (int k = 0; k < i; ++k) {
        const T factor = ORIENTED(ENTRY(A, a, i, k));
        UNROLL for (int c = 0; c < COLUMNS; ++c) rest[c] = minus_product(rest[c], factor, x[k][c]);
      }
      const divisor by = diagonal_entry(diagonal, d, i, divides, conjugates);
      UNROLL for (int c = 0; c < COLUMNS; ++c) x[i][c] = rest[c];
      if (diagonal) for (int c = 0; c < COLUMNS; ++c) x[i][c] = UNKNOWN(x[i][c], by);
    }
    EACH_ENTRY(ENTRY(B, b, i, first + c) = x[i][c])
  }
}
#else
// An item holds one row of B. STEPS columns of the triangle at a time pass through local memory.
#define STEPS (IS_COMPLEX && IS_DOUBLE ? 4 : 8)
#define FETCH(first) { \
    global const T* at = source + (first) * a.col_step; \
    UNROLL for (int s = 0; s < STEPS; ++s, at += source_step) fetched[s] = (first) < ends[s] ? *at : (T)(0); \
  }

KERNEL substitute_dense(PARAMETERS) {
  local T tile[GROUP][STEPS + 1], rests[STEPS][COLUMNS], solved[STEPS][COLUMNS];
  local divisor divisors[STEPS];
  const int size = a.rows, row = min(ITEM, size - 1);
  // Neighbouring items fetch neighbouring entries, each until its own reach the diagonal.
  const bool by_rows = abs(a.col_step) < abs(a.row_step);
  const int i = by_rows ? ITEM / STEPS : ITEM, j = by_rows ? ITEM % STEPS : 0;
  const int down = by_rows ? GROUP / STEPS : 0, across = by_rows ? 0 : 1;
  global const T* const source = &ENTRY(A, a, i, j);
  const long source_step = down * a.row_step + across * a.col_step;
  int ends[STEPS];
  UNROLL for (int s = 0; s < STEPS; ++s) ends[s] = i + s * down < size ? i - j + s * (down - across) : 0;
  const long first_column = GROUP_ID * COLUMNS;
  T rest[COLUMNS], fetched[STEPS];
  FETCH(0)
  UNROLL for (int c = 0; c < COLUMNS; ++c) rest[c] = ENTRY(B, b, row, min(first_column + c, b.cols - 1));
  const divisor own = diagonal_entry(diagonal, d, row, divides, conjugates);
  ROLLED for (int first = 0; first < size; first += STEPS) {
    UNROLL for (int s = 0; s < STEPS; ++s) tile[i + s * down][j + s * across] = ORIENTED(fetched[s]);
    if (ITEM >= first && ITEM < first + STEPS) {
      UNROLL for (int c = 0; c < COLUMNS; ++c) rests[ITEM - first][c] = rest[c];
      divisors[ITEM - first] = own;
    }
    SYNC_GLOBAL;
    FETCH(first + STEPS)
    if (ITEM < COLUMNS) {
      T x[STEPS];
      UNROLL for (int s = 0; s < STEPS; ++s) x[s] = rests[s][ITEM];
      UNROLL for (int s = 0; s < STEPS; ++s) {
        x[s] = UNKNOWN(x[s], divisors[s]);
        UNROLL for (int t = s + 1; t < STEPS; ++t) x[t] = minus_product(x[t], tile[first + t][s], x[s]);
      }
      UNROLL for (int s = 0; s < STEPS; ++s) solved[s][ITEM] = x[s];
    }
    T factors[STEPS];
    UNROLL for (int s = 0; s < STEPS; ++s) factors[s] = tile[ITEM][s];
    SYNC;
    if (ITEM >= first + STEPS && ITEM < size) {
      UNROLL for (int s = 0; s < STEPS; ++s)
        UNROLL for (int c = 0; c < COLUMNS; ++c) rest[c] = minus_product(rest[c], factors[s], solved[s][c]);
    } else if (ITEM >= first && ITEM < size) {
      UNROLL for (int c = 0; c < COLUMNS; ++c) rest[c] = solved[ITEM - first][c];
    }
  }
  UNROLL for (int c = 0; c < COLUMNS; ++c)
    if (ITEM < size && first_column + c < b.cols) ENTRY(B, b, ITEM, first_column + c) = rest[c];
}
#endif
)cl",
                                                                    &factor_arithmetic};

/// Which triangle of a matrix is read, and how.
struct triangle_form {
  bool lower = true;
  bool unit = false;       ///< The diagonal is not read, and counts as ones.
  bool conjugate = false;  ///< Every entry counts as its conjugate.
};

/// The columns of B that a group takes, and the largest triangle that it solves with.
struct substitution_shape {
  std::size_t columns, size;
};

inline substitution_shape substitution_shape_for(const scheduler::view& B) {
  const device_specific::profile device = device_specific::profile_of(B.memory.context());
  const std::size_t wide = size_of(B.type) > 8 ? 4 : 8;
  if (device.is_cpu()) return {B.extent.cols <= 2 ? 1 : 4 * wide, 64};
  if (B.extent.cols > 2 * device.compute_units) return {wide, smaller_of(device.group_size, 128)};
  const bool fills_more = device.nvidia_capability >= 50 && B.extent.rows > device.group_size;
  return {1, fills_more && B.extent.cols <= device.compute_units ? 512 : device.group_size};
}

DANUBE_OUTLINE void substitute_block(const scheduler::view& A, const scheduler::view& B, const triangle_form& form,
                                     const scheduler::view* reciprocals) {
  using namespace device_specific;
  const context ctx = B.memory.context();
  const profile device = profile_of(ctx);
  const scheduler::view diagonal = reciprocals != nullptr ? *reciprocals : diagonal_of(A);
  kernel_window a(A), d(diagonal), b(B);
  if (!form.lower) {
    for (kernel_window* each : {&a, &d, &b}) each->reverse_rows();
    a.reverse_columns();
  }
  const substitution_shape shape = substitution_shape_for(B);
  const std::size_t strips = divide_up(B.extent.cols, shape.columns);
  launch(ctx, dense_substitution, "substitute_dense", B.type,
         device.is_cpu() ? smaller_of(strips, device.compute_units) : strips,
         {A.memory, a, form.unit ? backend::mem_handle() : diagonal.memory, d, B.memory, b,
          cl_int{!form.unit && reciprocals == nullptr}, cl_int{form.conjugate}},
         {static_cast<std::uint16_t>(shape.columns), static_cast<std::uint16_t>(shape.size), !device.is_cpu()});
}

/// B becomes the solution X of A X = B, where B is a vector or matrix that shares no entry with the triangle. For
/// X A = B, transpose both. Nothing is checked. `reciprocals`, a vector, replaces those of A's diagonal entries.
DANUBE_OUTLINE void solve_triangular(const scheduler::view& A, const scheduler::view& B, const triangle_form& form,
                                     const scheduler::view* reciprocals = nullptr) {
  if (B.extent.empty()) return;
  const std::size_t size = B.extent.rows, leaf = substitution_shape_for(B).size;
  if (size <= leaf) return substitute_block(A, B, form, reciprocals);
  const auto solve_part = [&](std::size_t first, std::size_t count) {
    const scheduler::view part = reciprocals != nullptr ? rows_of(*reciprocals, first, count) : scheduler::view{};
    solve_triangular(A.block(first, first, count, count), rows_of(B, first, count), form,
                     reciprocals != nullptr ? &part : nullptr);
  };
  const std::size_t top = first_half(size, leaf), early_count = form.lower ? top : size - top;
  const std::size_t early = form.lower ? 0 : top, late = form.lower ? top : 0, late_count = size - early_count;
  solve_part(early, early_count);
  gemm(rows_of(B, late, late_count), -1, A.block(late, early, late_count, early_count), rows_of(B, early, early_count),
       1, {form.conjugate});
  solve_part(late, late_count);
}

}  // namespace danube::detail
