// Householder QR on views.
#pragma once

#include <cstddef>

#include "danube/expressions/evaluate.hpp"
#include "danube/factorizations/panel.hpp"

namespace danube::detail {

// At each step, place 0 of `sums` collects the squares of the scaled column, and the others its products with the
// columns to its right.
inline constexpr device_specific::program_source qr_panel_functions{R"cl(
typedef struct {
  T sums[WIDTH][GROUP], row[WIDTH], coefficients[WIDTH];
  reflector h;
  uint words[SHARED_PLACES];
} qr_shared;

INLINE void add_within_teams(local qr_shared* s) {
  SYNC;
  for (int t = ITEM; t < WIDTH * TEAM; t += GROUP) {
    local T* const terms = s->sums[t / TEAM] + t % TEAM;
    T halves[2] = {0, 0};
    UNROLL for (int i = 0; i < GROUP / TEAM; ++i) halves[i % 2] += terms[i * TEAM];
    terms[0] = halves[0] + halves[1];
  }
  SYNC;
}

INLINE T total(local qr_shared* s, int k) {
  T halves[2] = {0, 0};
  UNROLL for (int i = 0; i < TEAM; ++i) halves[i % 2] += s->sums[k][i];
  return halves[0] + halves[1];
}

// Makes the reflector, and the multiples of its vector that the columns lose.
INLINE void prepare_reflection(local qr_shared* s, REAL scale, int columns) {
  add_within_teams(s);
  for (int k = ITEM; k < WIDTH; k += GROUP) {
    const T own = total(s, k);
    const reflector h = make_reflector(s->row[0], real_part(total(s, 0)), scale);
    const T product = plus_product(s->row[k], conjugated(h.factor), own);
    s->coefficients[k] = k < columns ? MULTIPLY(conjugated(h.tau), product) : (T)(0);
    if (k == 0) s->h = h;
  }
  SYNC;
}
)cl",
                                                                    &panel_functions};

inline constexpr device_specific::program_source resident_qr{R"cl(
KERNEL qr_resident(global T* A, window a, global T* tau, long first_tau, int width) {
  local qr_shared s;
  const int rows = a.rows;
  T x[ROWS][WIDTH];
  LOAD_PANEL(x, A + a.offset, rows, width, a.col_step);
  ROLLED for (int j = 0; j < width; ++j) {
    uint largest = 0;
    EACH_ROW(r) if (r > 0 || ITEM >= j) largest = max(largest, LEADING_WORD(largest_part(x[r][0])));
    const REAL scale = SCALE_FOR_WORD(group_max(largest, s.words));
    if (ITEM == j) EACH_COLUMN(k) s.row[k] = x[0][k];
    const T above = x[0][0];
    EACH_ROW(r) x[r][0] = r > 0 || ITEM > j ? x[r][0] * scale : (T)(0);
    EACH_COLUMN(k) {
      T sum = 0;
      EACH_ROW(r) sum = plus_product(sum, conjugated(x[r][0]), x[r][k]);
      s.sums[k][ITEM] = sum;
    }
    prepare_reflection(&s, scale, width - j);
    T v[ROWS];
    EACH_ROW(r) v[r] = r == 0 && ITEM == j ? FROM_REAL(1) : MULTIPLY(x[r][0], s.h.factor);
    EACH_COLUMN(k) if (k > 0) EACH_ROW(r) x[r][k - 1] = minus_product(x[r][k], v[r], s.coefficients[k]);
    EACH_ROW(r) x[r][WIDTH - 1] = r > 0 || ITEM > j ? v[r] : ITEM == j ? FROM_REAL(s.h.beta) : above;
    if (ITEM == 0) tau[first_tau + j] = s.h.tau;
  }
  STORE_PANEL(x, A + a.offset, rows, width, a.col_step);
}

// Each group applies the reflectors in the first `width` columns to one later column.
KERNEL qr_reflect_column(global T* A, window a, global const T* tau, long first_tau, int width) {
  local T shared[2][SHARED_PLACES], taus[WIDTH];
  const int rows = a.rows;
  global T* const column = A + a.offset + (width + GROUP_ID) * a.col_step;
  T x[ROWS][WIDTH], c[ROWS];
  EACH_ROW(r) c[r] = OWN_ROW(r) < rows ? column[OWN_ROW(r)] : (T)(0);
  if (ITEM < WIDTH) taus[ITEM] = ITEM < width ? conjugated(tau[first_tau + ITEM]) : (T)(0);
  LOAD_PANEL(x, A + a.offset, rows, width, a.col_step);
  EACH_COLUMN(k) {
    if (ITEM <= k) x[0][k] = FROM_REAL(ITEM == k ? 1 : 0);
    T halves[2] = {0, 0};
    EACH_ROW(r) halves[r % 2] = plus_product(halves[r % 2], conjugated(x[r][k]), c[r]);
    const T product = group_sum(halves[0] + halves[1], shared[k % 2]), coefficient = MULTIPLY(taus[k], product);
    EACH_ROW(r) c[r] = minus_product(c[r], x[r][k], coefficient);
  }
  EACH_ROW(r) if (OWN_ROW(r) < rows) column[OWN_ROW(r)] = c[r];
})cl",
                                                             &qr_panel_functions};

// Step s applies reflector s - 1 and leaves the sums for reflector s, in each group at a scale of its own.
inline constexpr device_specific::program_source streaming_qr{R"cl(
KERNEL qr_streaming(global T* A, window a, global T* tau, long first_tau, global T* exchange,
                    global uint* candidates, long chunk, int first_step, int steps) {
  local qr_shared s;
  for (int step = first_step; step < first_step + steps; ++step) {
    const int j = step - 1, done_columns = step > 0 ? a.cols - j : 0, columns = a.cols - step;
    const long senders = step > 0 ? GROUPS : 0;
    global T* const next = A + a.offset + step * a.col_step;
    uint largest = 0;
    for (long g = ITEM; g < senders; g += GROUP) largest = max(largest, CANDIDATE(candidates, j, g));
    const REAL scale = SCALE_FOR_WORD(group_max(largest, s.words));
    T sums[WIDTH];
    EACH_COLUMN(k) sums[k] = 0;
    for (long g = ITEM; g < senders; g += GROUP) {
      const REAL ratio = scale / SCALE_FOR_WORD(CANDIDATE(candidates, j, g));
      EACH_COLUMN(k) sums[k] += RECORD(exchange, j, g)[k] * (k == 0 ? ratio * ratio : ratio);
    }
    EACH_COLUMN(k) s.sums[k][ITEM] = sums[k];
    for (int k = ITEM; k < WIDTH; k += GROUP) s.row[k] = k < done_columns ? RECORD(exchange, j, GROUPS)[k] : (T)(0);
    prepare_reflection(&s, scale, done_columns);
    if (step > 0) {
      global T* const done = next - a.col_step;
      const reflector h = s.h;
      T coefficients[WIDTH];
      EACH_COLUMN(k) coefficients[k] = s.coefficients[k];
      ELIMINATE(done, done_columns, step, reflector_entry(x, h), coefficients)
      for (int k = ITEM; k < done_columns && GROUP_ID == 0; k += GROUP) {
        done[j + k * a.col_step] = k == 0 ? FROM_REAL(h.beta) : s.row[k] - s.coefficients[k];
        if (k == 0) tau[first_tau + j] = h.tau;
      }
    }
    SYNC_GLOBAL;
    const long rows = columns > 0 ? a.rows : 0;
    largest = 0;
    CHUNK_ROWS(i, step, chunk, rows) largest = max(largest, LEADING_WORD(largest_part(next[i])));
    largest = group_max(largest, s.words);
    const REAL own_scale = SCALE_FOR_WORD(largest);
    EACH_COLUMN(k) sums[k] = 0;
#if BY_BLOCKS
    CHUNK_BLOCKS(step + 1, chunk, rows) for (int k = 0; k < columns; ++k) {
      const REAL other_scale = k == 0 ? own_scale : 1;
      T sum = 0;
      BLOCK_ROWS(i) sum += next[i] * own_scale * (next[i + k * a.col_step] * other_scale);
      sums[k] += sum;
    }
#else
    INDEPENDENT CHUNK_ROWS(i, step + 1, chunk, rows) {
      const T x = next[i] * own_scale;
      EACH_COLUMN(k) sums[k] = plus_product(sums[k], conjugated(x), k == 0 ? x : k < columns ? next[i + k * a.col_step] : (T)(0));
    }
#endif
    EACH_COLUMN(k) s.sums[k][ITEM] = sums[k];
    add_within_teams(&s);
    for (int k = ITEM; k < WIDTH; k += GROUP) {
      RECORD(exchange, step, GROUP_ID)[k] = total(&s, k);
      if (GROUP_ID == 0 && k < columns) RECORD(exchange, step, GROUPS)[k] = next[step + k * a.col_step];
      if (k == 0) CANDIDATE(candidates, step, GROUP_ID) = largest;
    }
    SYNC_GLOBAL;
  }
})cl",
                                                              &qr_panel_functions};

DANUBE_OUTLINE void factor_qr_resident(const scheduler::view& A, const scheduler::view& tau,
                                       const resident_shape& shape) {
  const context ctx = A.memory.context();
  for (std::size_t first = 0; first < tau.extent.rows; first += shape.width) {
    const std::size_t width = smaller_of(shape.width, tau.extent.rows - first), cols = A.extent.cols - first;
    const kernel_window rest(A.block(first, first, A.extent.rows - first, cols));
    const std::initializer_list<backend::argument> arguments{
        A.memory, rest, tau.memory, device_specific::as_long(tau.at.offset + first), static_cast<cl_int>(width)};
    launch(ctx, resident_qr, "qr_resident", A.type, 1, arguments, shape.variant);
    if (cols > width) launch(ctx, resident_qr, "qr_reflect_column", A.type, cols - width, arguments, shape.variant);
  }
}

/// A becomes R on and above its diagonal, which is real, and the reflectors below it. `tau` is a contiguous vector of
/// A's smaller size. Nothing is checked.
DANUBE_OUTLINE void factor_qr(const scheduler::view& A, const scheduler::view& tau) {
  const std::size_t rows = A.extent.rows, cols = A.extent.cols, total = smaller_of(rows, cols);
  if (total == 0) return;
  if (A.at.row_step != 1) {
    const scheduler::view copy = work_matrix(A, rows, cols);
    assign_view(copy, leaf(A));
    factor_qr(copy, tau);
    return assign_view(A, leaf(copy));
  }
  const resident_shape shape = resident_shape_for(A, streaming_width(A.type));
  const std::size_t narrowest = shape ? resident_block_width : streaming_width(A.type);
  if (shape && cols <= narrowest) return factor_qr_resident(A, tau, shape);
  if (cols <= narrowest && cols <= rows)
    return stream_panel(streaming_qr, "qr_streaming", A, tau.memory, tau.at.offset);
  const std::size_t width = shape ? narrowest : block_width(cols, narrowest, reflector_block_size(A));
  for (std::size_t first = 0; first < total; first += width) {
    const std::size_t count = smaller_of(width, total - first), next = first + count;
    const scheduler::view panel = A.block(first, first, rows - first, count), part = rows_of(tau, first, count);
    factor_qr(panel, part);
    apply_reflectors(panel, part, A.block(first, next, rows - first, cols - next), true);
  }
}

}  // namespace danube::detail
