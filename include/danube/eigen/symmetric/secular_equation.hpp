// The kernels that merge neighbouring blocks in divide and conquer.
//
// A merge is the eigenproblem of D + z z^T, or the singular value problem of D + e_0 z^T with d_0 = 0, whose Gram
// matrix is D^2 + z z^T. So both solve 1 + sum z_j^2 / (pole_j - root) = 0, the second with squared poles and roots.
// The vectors come from the z for which the computed roots are exact, and are therefore orthogonal (Gu and Eisenstat,
// SIAM J. Matrix Anal. Appl. 16, 1995).
//
// Nothing is sorted or compacted: each entry has a team, which reads the whole merge. An entry with a negligible z
// keeps its value and vector. Poles are rounded to a grid below the rounding errors. Of the entries with one pole, the
// first leads and gets the root above it; the others keep their values, and get vectors orthogonal to z.
#pragma once

#include <cstddef>

#include "danube/eigen/teams.hpp"

namespace danube::detail {

/// The arrays of the kernels' workspace, each with one number for every row. The host fills the first five.
inline constexpr std::size_t merge_arrays = 15;

inline constexpr device_specific::program_source secular_root_functions{R"cl(
#define ARRAY(k) (work + (k) * (long)n)
#define VALUE ARRAY(0)        // ascending within each block
#define FIRST_TIE ARRAY(1)    // at the last row of a block: the factors of the two halves of z
#define SECOND_TIE ARRAY(2)
#define FIRST_ROW ARRAY(3)    // of a block's right vectors
#define LAST_ROW ARRAY(4)
#define OUTER_ROW ARRAY(5)    // the first row of a merge's first block, and the last of its second
#define UNIT ARRAY(6)         // of the merge's poles
#define POLE ARRAY(7)
#define Z ARRAY(8)
#define NEW_VALUE ARRAY(9)
#define ORIGIN ARRAY(10)      // the pole nearest to a leader's root
#define OFFSET ARRAY(11)      // from there to the root; 0 unless the entry leads
#define EARLIER ARRAY(12)     // the sum of z^2 over the earlier entries with this pole
#define WEIGHT ARRAY(13)      // and over all of them
#define EXACT_Z ARRAY(14)
#define FAR 8                 // the pole of an entry with negligible z; roots are below 3

#define MERGE_OF(i) \
  const int start = (int)i / (2 * half_size) * (2 * half_size), middle = min(start + half_size, n), \
            end = min(middle + half_size, n)
#define FOR_MEMBERS(j, end) INDEPENDENT for (int j = start + ITEM; j < (end); j += GROUP)
// With a small relative error, even between squares.
#define DISTANCE(to, from) (((to) - (from)) * (is_singular ? (to) + (from) : 1))

// The root at a distance x from the nearest pole is that of f(x) = side + sum z_j^2 / (side * distance_j - x), which
// rises from minus infinity. `side` is 1 if that pole is below the root, and otherwise -1.
typedef struct { T x, low, high, last_f; int side, keeps_weight, steps, is_done; } root_search;
enum { BEHIND, AHEAD, SLOPE_BEHIND, SLOPE_AHEAD, NEAREST, SUMS };  // slopes are multiplied by x

// The next x over this one, from a function with f's value and slope and the two poles around the root. The nearest
// either keeps its weight or takes that of all behind it (R.-C. Li, LAPACK Working Note 89).
static T rational_step(const T* sums, T f, T size, T part_of_gap, int keeps_weight) {
  const T near = (keeps_weight ? sums[NEAREST] : sums[NEAREST] + sums[SLOPE_BEHIND]) / size;
  const T far = (keeps_weight ? sums[SLOPE_AHEAD] + sums[SLOPE_BEHIND] : sums[SLOPE_AHEAD]) / size * (1 - part_of_gap);
  const T rest = f / size + near, a = far - rest * part_of_gap, b = rest + near * part_of_gap - far;
  const T root = sqrt(fabs(b * b + 4 * a * near));
  return b > 0 ? 2 * near / (b + root) : (root - b) / (2 * a);
}

// `gap` is infinite for the last root. Late steps bisect in turn, so the interval has closed within 160 of them.
static root_search advanced(root_search s, const T* sums, T gap) {
  const T behind = sums[BEHIND] - sums[NEAREST];
  const T f = s.side + behind + sums[AHEAD], size = 1 - behind + sums[AHEAD];
  if (s.steps++ == 0 && f < 0 && gap < INFINITY) {
    s.side = -1;
    return s;
  }
  if (f < 0) s.low = s.x; else s.high = s.x;
  if ((f < 0) == (s.last_f < 0) && fabs(f) > fabs(s.last_f) / 10) s.keeps_weight = !s.keeps_weight;
  s.last_f = f;
  const T ratio = rational_step(sums, f, size, s.x / gap, s.keeps_weight), next = s.x * ratio;
  const bool is_inside = next > s.low && next < s.high;
  s.is_done = fabs(f) <= 4 * EPSILON * size || s.high - s.low <= 2 * EPSILON * s.high || s.steps == 160;
  if (s.is_done) {
    if (is_inside && fabs(ratio - 1) < 0x1p-10f) s.x = next;
  } else {
    s.x = is_inside && (s.steps < 24 || s.steps % 2 == 0) ? next : sqrt(s.low) * sqrt(s.high);
  }
  return s;
}
)cl",
                                                                        &team_functions};

// In the singular value problem every block but the last has a row of zeros at its end, which the merge fills. The
// block's first value is the 0 that belongs to that row.
inline constexpr device_specific::program_source merge_kernels{R"cl(
KERNEL merge_poles(global T* work, int n, int half_size, int is_singular) {
  FOR_EACH(i, n) {
    MERGE_OF(i);
    const T first_tie = FIRST_TIE[middle - 1], second_tie = SECOND_TIE[middle - 1];
    const T tie = fmax(fabs(first_tie), fabs(second_tie));
    const T largest = fmax(fmax(fabs(VALUE[start]), fabs(VALUE[middle - 1])),
                           fmax(fabs(VALUE[min(middle, end - 1)]), fabs(VALUE[end - 1])));
    const T size = fmax(fmax(tie, is_singular ? largest : sqrt(largest)), ldexp((T)1, IS_DOUBLE ? -480 : -50));
    const T z_unit = ldexp((T)1, ilogb(size) + 1), unit = is_singular ? z_unit : z_unit * z_unit;
    const T unscaled = i < middle ? first_tie * LAST_ROW[i] : second_tie * FIRST_ROW[i];
    const T z = unscaled / z_unit, least = EPSILON / 4, grid = EPSILON / 32;
    const bool holds_row = is_singular && i == start && middle < end;
    const bool counts = fabs(z) * (is_singular ? 1 : tie / z_unit) > least;
    OUTER_ROW[i] = i < middle ? FIRST_ROW[i] : LAST_ROW[i];
    UNIT[i] = unit;
    POLE[i] = counts || holds_row ? rint(VALUE[i] / unit / grid) * grid : FAR;
    Z[i] = counts ? z : holds_row ? copysign(least, z) : 0;
    NEW_VALUE[i] = holds_row ? fabs(unscaled) : is_singular && i == middle && end < n ? -1 : VALUE[i];
  }
}

KERNEL merge_roots(global T* work, int n, int half_size, int is_singular) {
  local T room[SUMS * GROUP];
  FOR_EACH_TILE(i, n) {
    MERGE_OF(i);
    const T lower = POLE[i];
    const int last_read = lower == FAR ? start : end;
    T upper = FAR, weights[3] = {0, 0, 0};  // with this pole before and after the entry, and in all
    FOR_MEMBERS(j, last_read) {
      const T weight = Z[j] * Z[j];
      weights[0] += POLE[j] == lower && j < i ? weight : 0;
      weights[1] += POLE[j] == lower && j > i ? weight : 0;
      weights[2] += weight;
    }
    for (int j = start + ITEM; j < last_read; j += GROUP) upper = POLE[j] > lower && POLE[j] < upper ? POLE[j] : upper;
    merge_team(weights, 3, BY_SUM, room);
    merge_team(&upper, 1, BY_MINIMUM, room);
    const bool leads = lower != FAR && weights[0] == 0;
    const T gap = upper == FAR ? INFINITY : DISTANCE(upper, lower), high = upper == FAR ? weights[2] : gap / 2;
    root_search s = {high, EPSILON * EPSILON / 64 / (1 + 2 * weights[2] / gap), high, INFINITY, 1, 1, 0, 0};
    do {
      const T origin = s.side > 0 ? lower : upper, side = s.side, x = s.x;
      T sums[SUMS] = {0, 0, 0, 0, 0};
      FOR_MEMBERS(j, leads ? end : start) {
        const T distance = side * DISTANCE(POLE[j], origin), inverse = 1 / (distance - x);
        const T term = Z[j] * Z[j] * inverse, slope = term * (x * inverse);
        sums[BEHIND] += distance < 0 ? term : 0;
        sums[AHEAD] += distance > 0 ? term : 0;
        sums[SLOPE_BEHIND] += distance < 0 ? slope : 0;
        sums[SLOPE_AHEAD] += distance > 0 ? slope : 0;
        sums[NEAREST] -= distance == 0 ? term : 0;
      }
      merge_team(sums, SUMS, BY_SUM, room);
      s = advanced(s, sums, gap);
    } while (leads && !s.is_done);
    if (ITEM == 0) {
      const T origin = s.side > 0 ? lower : upper, offset = s.side * s.x;
      ORIGIN[i] = origin;
      OFFSET[i] = leads ? offset : 0;
      EARLIER[i] = weights[0];
      WEIGHT[i] = weights[0] + Z[i] * Z[i] + weights[1];
      // The new row alone keeps its length, which may be less than its z says.
      const bool is_lone_row = is_singular && i == start && upper == FAR && weights[1] == 0;
      const T root = is_singular ? sqrt(fma(origin, origin, offset)) : origin + offset;
      if (leads && !is_lone_row) NEW_VALUE[i] = UNIT[i] * root;
    }
  }
}

// Loewner's formula. Each root is paired with its leader's pole, which keeps all partial products in range.
KERNEL merge_weights(global T* work, int n, int half_size, int is_singular) {
  local T room[GROUP];
  FOR_EACH_TILE(i, n) {
    MERGE_OF(i);
    const T pole = POLE[i];
    T product = 1;
    FOR_MEMBERS(j, pole == FAR ? start : end) {
      const T ratio = (OFFSET[j] - DISTANCE(pole, ORIGIN[j])) / (POLE[j] == pole ? 1 : DISTANCE(POLE[j], pole));
      product *= OFFSET[j] != 0 ? ratio : 1;
    }
    merge_team(&product, 1, BY_PRODUCT, room);
    if (ITEM == 0) EXACT_Z[i] = pole == FAR ? 0 : Z[i] * sqrt(product / WEIGHT[i]);
  }
}

// Writes the merge's own vectors, in the order of their values, as columns `step` apart. Either array may be null.
KERNEL merge_vectors(global T* work, int n, int half_size, int is_singular, global T* right, global T* left, long step,
                     int descends) {
  local T room[4 * GROUP];
  FOR_EACH_TILE(i, n) {
    MERGE_OF(i);
    const T value = NEW_VALUE[i], pole = POLE[i], origin = ORIGIN[i], offset = OFFSET[i];
    int smaller = 0;
    FOR_MEMBERS(j, end) smaller += (NEW_VALUE[j] < value) | ((NEW_VALUE[j] == value) & (j < i));
    T place = smaller;
    merge_team(&place, 1, BY_SUM, room);
    const int rank = descends ? end - start - 1 - (int)place : (int)place;
    // The entries at the origin are about as large as z, so no square overflows.
    const T right_scale = fabs(offset), left_scale = origin == 0 ? 1 : right_scale / origin;
    const T z = Z[i], own = pole == FAR ? 1 : EARLIER[i];
#define OF_ROOT(j) (EXACT_Z[j] / (DISTANCE(POLE[j], origin) - offset))
#define OF_KEPT(j) (j == i ? own : (j < i) & (POLE[j] == pole) ? -z * Z[j] : 0)
#define RIGHT(j) (offset != 0 ? OF_ROOT(j) * right_scale : OF_KEPT(j))
#define LEFT(j) \
  (offset != 0 ? (j == start ? -1 : OF_ROOT(j) * POLE[j]) * left_scale : pole == 0 ? (T)(j == i) : OF_KEPT(j))
    enum { RIGHT_SQUARES, LEFT_SQUARES, FIRST, LAST };
    T sums[4] = {0, 0, 0, 0};
    FOR_MEMBERS(j, end) {
      const T v = RIGHT(j), u = LEFT(j), outer = OUTER_ROW[j] * v;
      sums[RIGHT_SQUARES] += v * v;
      sums[LEFT_SQUARES] += u * u;
      sums[FIRST] += j < middle ? outer : 0;
      sums[LAST] += j < middle ? 0 : outer;
    }
    merge_team(sums, 4, BY_SUM, room);
    const T right_factor = 1 / sqrt(sums[RIGHT_SQUARES]), left_factor = 1 / sqrt(sums[LEFT_SQUARES]);
    FOR_MEMBERS(j, right ? end : start) right[rank * step + j] = RIGHT(j) * right_factor;
    FOR_MEMBERS(j, left ? end : start) left[rank * step + j] = LEFT(j) * left_factor;
    if (ITEM == 0) {
      VALUE[start + rank] = is_singular ? fmax(value, 0) : value;
      FIRST_ROW[start + rank] = sums[FIRST] * right_factor;
      LAST_ROW[start + rank] = sums[LAST] * right_factor;
    }
  }
})cl",
                                                               &secular_root_functions};

}  // namespace danube::detail
