// OpenCL C that multiplies one tile of a matrix, and its adjoint, by a vector while reading the tile once.
#pragma once

#include "danube/eigen/teams.hpp"

namespace danube::detail {

inline constexpr device_specific::program_source tile_product_functions{R"cl(
#define LARGEST_TILE (GROUP == 1 ? 512 : GROUP)
// The columns that a team takes at once.
#define COLUMNS (sizeof(T) > 8 ? 2 : 4)

// The sizes are multiples of 32. A tile on the diagonal counts as its lower triangle with half the diagonal, so that
// it and its adjoint add up to a Hermitian matrix. A product whose destination is null is not wanted.
typedef struct {
  global const T* entries;
  long step;
  int rows, cols, is_on_diagonal, is_backwards;
  global T *product, *adjoint_product;
} matrix_tile;

static T weighted(T entry, int below_diagonal) {
  return below_diagonal > 0 ? entry : below_diagonal == 0 ? entry * 0.5f : (T)(0);
}

// Stores A y and A^H x. Returns this item's share of the real part of x^H A y, if the second is wanted.
#if GROUP == 1
static REAL multiply_tile(const matrix_tile a, local const T* x, local const T* y, local T* room) {
  T across[LARGEST_TILE];
  REAL form = 0;
  for (int i = 0; i < a.rows; ++i) across[i] = 0;
  for (int done = 0; done < a.cols; done += COLUMNS) {
    const int j = a.is_backwards ? a.cols - COLUMNS - done : done;
    const int first = a.is_on_diagonal ? j / 32 * 32 : 0, first_plain = a.is_on_diagonal ? first + 32 : 0;
    global const T* const columns = a.entries + j * a.step;
    T down[COLUMNS], factors[COLUMNS];
    UNROLL for (int c = 0; c < COLUMNS; ++c) { down[c] = 0; factors[c] = y[j + c]; }
#define FOR_ROWS(from, to, entry) \
    INDEPENDENT for (int i = from; i < to; ++i) UNROLL for (int c = 0; c < COLUMNS; ++c) { \
      const T value = entry; \
      across[i] = plus_product(across[i], value, factors[c]); \
      down[c] += MULTIPLY(conjugated(value), x[i]); \
    }
    FOR_ROWS(first, first_plain, weighted(columns[c * a.step + i], i - j - c))
    FOR_ROWS(first_plain, a.rows, columns[c * a.step + i])
    if (a.adjoint_product) UNROLL for (int c = 0; c < COLUMNS; ++c) {
      a.adjoint_product[j + c] = down[c];
      form += dot(down[c], factors[c]);
    }
  }
  if (a.product) for (int i = 0; i < a.rows; ++i) a.product[i] = across[i];
  return form;
}
#else
// A team takes a few whole columns at a time, and an item every 32nd row of them. `room` has 4 * GROUP entries.
#define BLOCKS (LARGEST_TILE / LANES)
static inline __attribute__((always_inline))
REAL multiply_tile(const matrix_tile a, local const T* x, local const T* y, local T* room) {
  T across[BLOCKS];
  REAL form = 0;
  UNROLL for (int r = 0; r < BLOCKS; ++r) across[r] = 0;
  ROLLED for (int done = 0; done < a.cols; done += TEAMS * COLUMNS) {
    const int j = (a.is_backwards ? a.cols - TEAMS * COLUMNS - done : done) + TEAM * COLUMNS;
    const int first = a.is_on_diagonal ? j / LANES : 0, last = a.rows / LANES;
    global const T* const columns = a.entries + j * a.step + LANE;
    T values[BLOCKS][COLUMNS], down[COLUMNS];
    UNROLL for (int r = 0; r < BLOCKS; ++r) UNROLL for (int c = 0; c < COLUMNS; ++c)
      values[r][c] = r >= first && r < last ? columns[c * a.step + r * LANES] : (T)(0);
    UNROLL for (int c = 0; c < COLUMNS; ++c) down[c] = 0;
    UNROLL for (int r = 0; r < BLOCKS; ++r) {
      if (r >= last) break;
      const int i = r * LANES + LANE;
      if (a.is_on_diagonal) UNROLL for (int c = 0; c < COLUMNS; ++c) values[r][c] = weighted(values[r][c], i - j - c);
      UNROLL for (int c = 0; c < COLUMNS; ++c) {
        across[r] = plus_product(across[r], values[r][c], y[j + c]);
        down[c] = plus_product(down[c], conjugated(values[r][c]), x[i]);
      }
    }
    merge_team(down, COLUMNS, BY_SUM, room);
    if (LANE == 0 && a.adjoint_product) UNROLL for (int c = 0; c < COLUMNS; ++c) {
      a.adjoint_product[j + c] = down[c];
      form += dot(down[c], y[j + c]);
    }
  }
  UNROLL for (int first = 0; first < BLOCKS; first += 4) {
    SYNC;
    UNROLL for (int r = 0; r < 4; ++r) if (first + r < BLOCKS) room[(4 * TEAM + r) * LANES + LANE] = across[first + r];
    SYNC;
    const int i = first * LANES + ITEM;
    if (ITEM < 4 * LANES && i < a.rows && a.product) {
      T sum = room[ITEM];
      UNROLL for (int team = 1; team < TEAMS; ++team) sum += room[4 * team * LANES + ITEM];
      a.product[i] = sum;
    }
  }
  return form;
}
#endif
)cl",
                                                                        &team_functions};

}  // namespace danube::detail
