// The blocked reduction of a square matrix to Hessenberg form (G. Quintana-Orti and R. van de Geijn, 2006).
#pragma once

#include <algorithm>
#include <cstddef>

#include "danube/eigen/blocks.hpp"
#include "danube/eigen/teams.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

/// A square matrix H below the matrix Z that gathers its transformations, so that one product changes the columns of
/// both. Z has no rows if only eigenvalues are wanted.
struct similarity {
  view both;

  std::size_t size() const { return both.extent.cols; }
  std::size_t rows_of_z() const { return both.extent.rows - size(); }
  view h(std::size_t row, std::size_t col, std::size_t rows, std::size_t cols) const {
    return both.block(rows_of_z() + row, col, rows, cols);
  }
  /// Z and the rows of H before `end_row`.
  view above(std::size_t end_row, std::size_t col, std::size_t cols) const {
    return both.block(0, col, rows_of_z() + end_row, cols);
  }
};

// The reflectors of a panel make Q = I - U V^H, and Y is the rest of the matrix times U. The panel begins one row below
// its first diagonal entry, and has up to VARIANT columns. An item keeps to its own rows, except in sums.
inline constexpr device_specific::program_source hessenberg_step{R"cl(
#define OWN_ROWS(i) INDEPENDENT for (int i = ITEM; i < rows; i += GROUP)

// `products` becomes the first `count` entries of M^H x.
static inline __attribute__((always_inline)) void project(local T* products, global const T* M, global const T* x, int rows,
                                                          int count, local T* room) {
  SYNC_GLOBAL;
  ROLLED for (int first = 0; first < count; first += TEAMS) {
    global const T* const column = M + (long)min(first + TEAM, count - 1) * rows;
    T sums[8];
    UNROLL for (int n = 0; n < 8; ++n) sums[n] = 0;
    int i = first + TEAM < count ? LANE : rows;
    ROLLED for (; i + 7 * LANES < rows; i += 8 * LANES)
      UNROLL for (int n = 0; n < 8; ++n) sums[n] = plus_product(sums[n], conjugated(column[i + n * LANES]), x[i + n * LANES]);
    UNROLL for (int n = 0; n < 7; ++n)
      if (i + n * LANES < rows) sums[n] = plus_product(sums[n], conjugated(column[i + n * LANES]), x[i + n * LANES]);
    T total = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    merge_team(&total, 1, BY_SUM, room);
    if (LANE == 0 && first + TEAM < count) products[first + TEAM] = total;
  }
  SYNC_GLOBAL;
}

// y = scale (x - M factors), with the first `count` columns.
static void subtract_columns(global T* y, T scale, global const T* x, global const T* M, local const T* factors, int rows, int count) {
#if CPU_SHAPE
  OWN_ROWS(i) y[i] = x[i];
  ROLLED for (long k = 0; k < count; ++k) OWN_ROWS(i) y[i] = minus_product(y[i], M[i + k * rows], factors[k]);
  OWN_ROWS(i) y[i] = MULTIPLY(scale, y[i]);
#else
  OWN_ROWS(i) {
    T rest = x[i];
    _Pragma("unroll 8") for (long k = 0; k < count; ++k) rest = minus_product(rest, M[i + k * rows], factors[k]);
    y[i] = MULTIPLY(scale, rest);
  }
#endif
}

// One group. It completes columns j - 1 of U and Y, where Y holds the rest of the matrix times that column of V. Then it
// applies the reflectors so far to the panel's column j from both sides, and makes the next one from it.
KERNEL reduce_to_hessenberg_step(global T* A, window a, global T* U, global T* V, global T* Y, global T* tau, int j) {
  local T factors[VARIANT], room[GROUP], totals[TEAMS];
  const int rows = VARYING((int)a.rows);
  j = VARYING(j);
  global T* const x = A + a.offset + j * a.col_step;
  const long last = max(j - 1, 0) * (long)rows;
  project(factors, V, V + last, rows, j - 1, room);
  if (j > 0) {
    subtract_columns(U + last, *tau, V + last, U, factors, rows, j - 1);
    subtract_columns(Y + last, *tau, Y + last, Y, factors, rows, j - 1);
  }
  const int count = j < a.cols ? j : 0, length = j < a.cols ? rows : 0;
  SYNC_GLOBAL;
  for (int k = ITEM; k < count; k += GROUP) factors[k] = conjugated(V[j - 1 + (long)k * rows]);
  SYNC;
  subtract_columns(x, FROM_REAL(1), x, Y, factors, length, count);
  project(factors, U, x, length, count, room);
  subtract_columns(x, FROM_REAL(1), x, V, factors, length, count);

  T sum = 0;
  for (int i = ITEM; i < length; i += GROUP) if (i >= j) sum += FROM_REAL(largest_part(x[i]));
  sum_group(&sum, 1, room, totals);
  const REAL scale = scale_for(real_part(sum));
  sum = 0;
  for (int i = ITEM; i < length; i += GROUP) if (i > j) sum += FROM_REAL(squared_modulus(x[i] * scale));
  SYNC_GLOBAL;
  const T alpha = j < length ? x[j] : (T)(0);
  sum_group(&sum, 1, room, totals);
  SYNC_GLOBAL;
  const reflector h = make_reflector(alpha, real_part(sum), scale);
  for (int i = ITEM; i < length; i += GROUP) {
    V[i + (long)j * rows] = i > j ? reflector_entry(x[i], h) : FROM_REAL(i == j ? 1 : 0);
    if (i >= j) x[i] = FROM_REAL(i == j ? h.beta : 0);
  }
  if (ITEM == 0) *tau = h.tau;
})cl",
                                                                 &team_functions};

/// H, whose entries are at most near 1, becomes Q^H H Q, with zeros below the subdiagonal, and Z becomes Z Q.
inline void reduce_to_hessenberg(const similarity& A) {
  const std::size_t size = A.size(), widest = 32;
  const context ctx = A.both.memory.context();
  const device_specific::program_variant variant = lone_group(device_specific::profile_of(ctx), widest, 1024);
  const view tau = new_columns(A.both, 1, 1);
  for (std::size_t k = 0; k + 2 < size; k += widest) {
    const std::size_t rows = size - k - 1, width = std::min(widest, rows), later = size - k - width;
    const view panel = A.h(k + 1, k, rows, width), U = new_columns(panel, rows, width),
               V = new_columns(panel, rows, width), Y = new_columns(panel, rows, width);
    for (std::size_t j = 0;; ++j) {
      launch(ctx, hessenberg_step, "reduce_to_hessenberg_step", panel.type, 1,
             {panel.memory, kernel_window(panel), U.memory, V.memory, Y.memory, tau.memory, static_cast<cl_int>(j)},
             variant);
      if (j == width) break;
      const view rest = A.h(k + 1, k + 1 + j, rows, rows - j), v = V.block(j, j, rows - j, 1);
      assign_view(Y.column(j), dense_product(leaf(rest), leaf(v.column(0)), rest.type));
    }
    const view above = A.above(k + 1, k + 1, rows), right = A.h(k + 1, k + width, rows, later);
    subtract_product(above, product_of(above, U), adjoint(V));
    subtract_product(right, Y, adjoint(V.block(width - 1, 0, later, width)));
    subtract_product(right, V, product_of(adjoint(U), right));
  }
}

}  // namespace danube::detail::spectral
DANUBE_COLD_END
