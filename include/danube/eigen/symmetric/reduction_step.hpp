// One reflector of a Householder reduction to tridiagonal or bidiagonal form, in one launch.
//
// The matrix stands as N - L R^H, where the panels L and R gather the latest reflections until a matrix product applies
// them (Dongarra, Sorensen and Hammarling, 1989). A reflector is v = e_p + s x, with x the part of a column below the
// pivot p. Since N v = N e_p + s N x, a launch can multiply by x before its norm, and so s, is known. It leaves partial
// sums. Each group of the next launch adds those that it needs, completes the reflection, and so gets the stretches of
// the next x that its tile of N is to be multiplied by.
//
// For a bidiagonal form N is the matrix and its adjoint in turn, and the panels change places.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/eigen/symmetric/tile_products.hpp"

namespace danube::detail {

inline constexpr std::size_t reduction_panel_width = 32;

/// What the x of a step is.
enum class reduced_vector : std::int32_t { hermitian_column, column, row };

/// The square of tiles that a step multiplies by, and where in the workspace it leaves its results.
struct step_results {
  std::int32_t origin, tile_size, bands, tiles;  ///< The first `bands` groups take the panel, and the others a tile.
  std::int32_t x;                                ///< With the pivot's entry.
  std::int32_t products;                         ///< N x, as `terms` vectors to be added.
  std::int32_t terms;
  std::int32_t dots;    ///< The panel's columns times x, for each band.
  std::int32_t totals;  ///< For each group: its share of x^H x if it takes the panel, and otherwise of x^H N x.
};

struct reduction_step {
  step_results before, now;
  reduced_vector kind;
  std::int32_t number, size, padded_size;
  std::int32_t pivot, next_pivot;
  std::int32_t left, right, width;  ///< The panels as the step before saw them.
  std::int32_t is_applied;          ///< Whether they have been subtracted from the matrix since.
  std::int32_t next_left, next_right, next_column;
};

inline constexpr device_specific::program_source reduction_step_kernel{R"cl(
#define PANEL 32
enum { HERMITIAN_COLUMN, COLUMN, ROW };
typedef struct { int origin, tile_size, bands, tiles, x, products, terms, dots, totals; } step_results;
typedef struct {
  step_results before, now;
  int kind, number, size, padded_size, pivot, next_pivot, left, right, width, is_applied;
  int next_left, next_right, next_column;
} reduction_step;

// A lone item takes a run of rows, for its vector instructions. Others have a batch of loads in flight.
#define RUN (GROUP == 1 ? 32 : 1)
#define FOR_RUN(k) UNROLL for (int k = 0; k < RUN; ++k)
#define BATCH (GROUP == 1 ? 1 : 8)
#define FOR_BATCHES(l, count) \
  ROLLED for (int batch = 0; batch < (count); batch += BATCH) UNROLL for (int l = batch; l < batch + BATCH; ++l)
#define CLAMPED(values, l, count, step) (values)[min(l, (count) - 1) * (step)]
#define TERM(values, l, count, step) (CLAMPED(values, l, count, step) * (REAL)(l < (count)))

// The reflection I - tau v v^H, with v = e_p + scale x, which takes N to N - w v^H, or to N - w v^H - v w^H if that is
// Hermitian. There w = tau N v - shift v.
typedef struct { T tau, scale, pivot_w; REAL beta, shift, diagonal; } reflection;

// The matrix has entries near 1. An x far below their rounding errors is dropped: its squares might underflow, and
// reflectors that are made of noise are often so alike that applying them in blocks costs orthogonality.
#define NEGLIGIBLE_SQUARES (EPSILON * EPSILON * EPSILON)
static reflection reflection_of(T alpha, REAL squares) {
  const bool is_negligible = squares + imaginary_part(alpha) * imaginary_part(alpha) < NEGLIGIBLE_SQUARES;
  const T kept = is_negligible ? FROM_REAL(real_part(alpha)) : alpha;
  const reflector made = make_reflector(kept, is_negligible ? 0 : squares, 1);
  const reflection h = {made.tau, made.factor, (T)(0), made.beta, 0, 0};
  return h;
}

// Finishes the sums of the step before. Leaves R^H e_p in `pivot_row` and R^H x in `dots`, padded with zeros.
static inline __attribute__((always_inline))
reflection finish_reflection(const reduction_step s, global const T* matrix, global const T* work, local T* pivot_row,
                             local T* dots, local T* room, local T* totals) {
  const int p = s.pivot, is_hermitian = s.kind == HERMITIAN_COLUMN;
  const T alpha = work[s.before.x + p], corner = matrix[p * (s.padded_size + 1L)];
  enum { SQUARES, CORNER, PRODUCT, FORM };  // x^H x, e_p^H N e_p, e_p^H N x and x^H N x
  T sums[4] = {(T)(0), (T)(0), (T)(0), (T)(0)};
  // Each sum begins at another item, so that their loads overlap.
  for (int l = GROUP - 1 - ITEM; l < PANEL; l += GROUP) {
    const int at = l * s.padded_size + p;
    const T left = l < s.width ? work[s.left + at] : (T)(0), right = l < s.width ? work[s.right + at] : (T)(0);
    T own = 0, partner = 0;
    FOR_BATCHES(band, s.before.bands) {
      own += TERM(work + s.before.dots + (l ^ is_hermitian), band, s.before.bands, PANEL);
      partner += TERM(work + s.before.dots + l, band, s.before.bands, PANEL);
    }
    dots[l] = l < s.width ? own : (T)(0);
    pivot_row[l] = s.is_applied ? (T)(0) : conjugated(right);
    sums[CORNER] -= MULTIPLY(left, pivot_row[l]);
    sums[PRODUCT] -= MULTIPLY(left, dots[l]);
    sums[FORM] -= MULTIPLY(conjugated(partner), dots[l]);
  }
  for (int k = (ITEM + GROUP / 4) % GROUP; k < s.before.terms; k += GROUP)
    sums[PRODUCT] += work[s.before.products + k * s.padded_size + p];
  for (int k = (ITEM + GROUP * 3 / 4) % GROUP; k < s.before.bands + (is_hermitian ? s.before.tiles : 0); k += GROUP) {
    const T total = work[s.before.totals + k];
    sums[SQUARES] += k < s.before.bands ? total : (T)(0);
    sums[FORM] += k < s.before.bands ? (T)(0) : total;
  }
  sum_group(sums, 4, room, totals);
  reflection h = reflection_of(alpha, real_part(sums[SQUARES]));
  if (is_hermitian) {
    const REAL a = real_part(corner + sums[CORNER]);
    const T b = MULTIPLY(h.scale, sums[PRODUCT]);
    h.shift = squared_modulus(h.tau) / 2 * (a + 2 * real_part(b) + squared_modulus(h.scale) * real_part(sums[FORM]));
    h.pivot_w = MULTIPLY(h.tau, FROM_REAL(a) + b) - FROM_REAL(h.shift);
    h.diagonal = a - 2 * real_part(h.pivot_w);
  }
  return h;
}

// `reflectors` is laid out as `matrix`, or null. `condensed` gets each step's beta and diagonal entry.
KERNEL condense_step(const reduction_step s, global const T* matrix, global T* work, global T* reflectors,
                     global T* taus, global REAL* condensed) {
  local T x[2 * LARGEST_TILE], pivot_row[PANEL], dots[PANEL], room[4 * GROUP], totals[4 * TEAMS];
  const int p = s.pivot, q = s.next_pivot, n = s.padded_size, is_hermitian = s.kind == HERMITIAN_COLUMN;
  const int group = (int)GROUP_ID, takes_panel = group < s.now.bands;
  int row_band = group, col_band = group;
  if (!takes_panel) {
    const int tile = group - s.now.bands;
    row_band = tile % s.now.bands;
    col_band = tile / s.now.bands;
    if (is_hermitian) {
      // Diagonals that wrap around meet each pair of bands once, if the first half of them is taken.
      const int other = (row_band + col_band) % s.now.bands;
      col_band = min(row_band, other);
      row_band = max(row_band, other);
    }
  }
  const int first_row = s.now.origin + row_band * s.now.tile_size, rows = min(s.now.tile_size, n - first_row);
  const int first_col = s.now.origin + col_band * s.now.tile_size, cols = min(s.now.tile_size, n - first_col);
  // The stretches of x that the group needs: at the tile's rows, at its columns, or at both.
  const int at_rows = s.kind == ROW ? 0 : rows;
  const int at_cols = s.kind == ROW || (is_hermitian && row_band != col_band) ? cols : 0;
#define FOR_STRETCHES(slot, first) \
  ROLLED for (int slot = ITEM * RUN, first; \
              first = slot < at_rows ? first_row + slot : first_col + slot - at_rows, slot < at_rows + at_cols; \
              slot += GROUP * RUN)

  // N x waits in `x`, since its loads need not wait for the reflection.
  FOR_STRETCHES(slot, first) {
    T sum[RUN];
    FOR_RUN(k) sum[k] = 0;
    FOR_BATCHES(l, s.before.terms) FOR_RUN(k)
      sum[k] += TERM(work + s.before.products + first + k, l, s.before.terms, n);
    FOR_RUN(k) x[slot + k] = sum[k];
  }
  const reflection h = finish_reflection(s, matrix, work, pivot_row, dots, room, totals);
  if (group == 0 && ITEM == 0) {
    taus[s.number] = h.tau;
    condensed[2 * s.number] = h.beta;
    condensed[2 * s.number + 1] = h.diagonal;
  }

  REAL squares = 0;
  FOR_STRETCHES(slot, first) {
    T column[RUN], product[RUN], old_x[RUN];  // N e_p and N x
    FOR_RUN(k) {
      const long i = first + k;
      column[k] = s.kind == ROW ? conjugated(matrix[i * n + p]) : matrix[(long)p * n + i];
      old_x[k] = work[s.before.x + i];
      product[k] = x[slot + k];
    }
    FOR_BATCHES(l, s.width) FOR_RUN(k) {
      const T left = -CLAMPED(work + s.left + first + k, l, s.width, n);
      column[k] = plus_product(column[k], left, pivot_row[l]);
      product[k] = plus_product(product[k], left, dots[l]);
    }
    INDEPENDENT for (int k = 0; k < RUN; ++k) {
      const int i = first + k;
      const T v = i > p ? MULTIPLY(h.scale, old_x[k]) : FROM_REAL((REAL)(i == p));
      const T w = i < q ? (T)(0) : MULTIPLY(h.tau, plus_product(column[k], h.scale, product[k])) - h.shift * v;
      const T next = column[k] - w - MULTIPLY(v, conjugated(h.pivot_w)), below = i > q ? next : (T)(0);
      x[slot + k] = below;
      if (takes_panel) {
        squares += squared_modulus(below);
        work[s.now.x + i] = next;
        const int at = s.next_column * n + i;
        work[s.next_left + at] = w;
        work[s.next_right + at] = v;
        if (is_hermitian) {
          work[s.next_left + at + n] = v;
          work[s.next_right + at + n] = w;
        }
        if (reflectors && s.number > 0 && i > p && i < s.size)
          reflectors[s.kind == COLUMN ? (long)i * n + p - 1 : (long)(p - is_hermitian) * n + i] = v;
      }
    }
  }
  SYNC_GLOBAL;

  global T* const products = work + s.now.products;
  // Sweeps alternate in direction, so that each begins with what the last left in the cache.
  matrix_tile tile = {matrix + (long)first_col * n + first_row, n, rows, cols, is_hermitian && row_band == col_band,
                      s.number / (2 - is_hermitian) % 2, 0, 0};
  if (s.kind != COLUMN) tile.product = products + col_band * n + first_row;
  if (s.kind != ROW) tile.adjoint_product = products + (row_band + is_hermitian) * n + first_col;
  if (takes_panel) {
    global T* const next_dots = work + s.now.dots + group * PANEL;
    const matrix_tile panel = {work + s.next_left + first_row, n, rows, PANEL, 0, 0, 0, next_dots};
    tile = panel;
  }
  const REAL form = multiply_tile(tile, x, at_cols != 0 ? x + at_rows : x, room);
  T total = FROM_REAL(takes_panel ? squares : 2 * form);
  sum_group(&total, 1, room, totals);
  if (ITEM == 0) work[s.now.totals + group] = total;
})cl",
                                                                       &tile_product_functions};

}  // namespace danube::detail
