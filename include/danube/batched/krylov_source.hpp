// The OpenCL C in which one group solves one sparse system by CG or BiCGStab, from start to end.
//
// It follows `solver_loop`: a cycle of iterations solves A d = r, with A and r scaled by powers of two to a size near
// 1. Then the residual is computed afresh from the unscaled matrix, and that alone decides the outcome.
#pragma once

#include "danube/batched/krylov_cycles.hpp"

namespace danube::detail::batches {

// X holds the guesses, and then the best iterates. A group's part of the workspace begins with its current iterate.
inline constexpr program_source krylov_source{R"cl(
#if IS_COMPLEX
#define EXPONENT int2
#else
#define EXPONENT int
#endif
typedef struct { REAL error; uint iterations, status; } outcome;

// A norm of any size is `scaled` over the power of two `scale`.
typedef struct { REAL scaled, scale; } norm;

// Scales r, whose `largest` entry each item knows of its own rows.
INLINE norm normalise(const work* w, ulong largest, local ulong* room) {
  const REAL magnitude = MAGNITUDE_OF(team_max(largest, room));
  norm found;
  found.scale = scale_for(magnitude);
  REAL square = 0;
  INDEPENDENT EACH_ROW {
    w->r[i] *= found.scale;
    square += squared_modulus(w->r[i]);
  }
  team_sums(&square, 1, w->room);
  found.scaled = isfinite(magnitude) ? sqrt(square) : NAN;
  return found;
}

KERNEL batched_krylov(global const uint* offsets, global const uint* columns, int n, global const T* values, long values_at,
                      global const T* B, long b_at, global T* X, long x_at, long count, global T* workspace, int vectors,
                      global outcome* outcomes, REAL tolerance, REAL absolute_tolerance, uint limit, uint restart, int jacobi) {
  local REAL rooms[2][3 * ROOM];
  local ulong max_room[ROOM];
  const uint entries = offsets[n];
  global T* const x = workspace + GROUP_ID * n * (VECTOR_ROOM ? 1 : 1 + vectors);
  work state, *const w = &state;
  w->n = n, w->jacobi = jacobi, w->room = rooms[0], w->other_room = rooms[1];
#if VECTOR_ROOM
  local T staged_vectors[VECTOR_ROOM];
  w->d = staged_vectors;
#else
  w->d = x + n;
#endif
  w->r = w->d + n, w->p = w->r + n, w->q = w->p + n;
  w->inverse = w->q + n;
  if (!IS_CG) w->t = w->q + n, w->shadow = w->t + n, w->y = w->shadow + n, w->inverse = w->y + n;
#if MATRIX_ROOM
  local T staged_values[MATRIX_ROOM];
  local ushort staged_offsets[ROW_ROOM + 1], staged_columns[MATRIX_ROOM];
  EACH_LANE(i, 0, n + 1) staged_offsets[i] = offsets[i];
  EACH_LANE(k, 0, entries) staged_columns[k] = columns[k];
  w->offsets = staged_offsets, w->columns = staged_columns, w->values = staged_values;
#else
  w->offsets = offsets, w->columns = columns;
#endif

  FOR_EACH_TILE(system, count) {
    global const T *const A = values + values_at + system * entries, *const b = B + b_at + system * n;
    global T* const best = X + x_at + system * n;
    ulong largest = 0;
    for (long k = LANE; k < entries; k += LANES) largest = max(largest, bits_of(A[k]));
    w->scale = scale_for(MAGNITUDE_OF(team_max(largest, max_room)));
#if MATRIX_ROOM
    EACH_LANE(k, 0, entries) staged_values[k] = A[k] * w->scale;
#else
    w->values = A;
#endif
    SETTLE;
    largest = 0;
    EACH_ROW {
      w->r[i] = b[i];
      largest = max(largest, bits_of(b[i]));
    }
    const norm of_b = normalise(w, largest, max_room);
    EACH_ROW x[i] = of_b.scaled == 0 ? (T)(0) : best[i];
    if (jacobi) EACH_ROW {
      T diagonal = 0;
      for (uint k = w->offsets[i]; k < w->offsets[i + 1]; ++k) diagonal += w->columns[k] == i ? SCALED_VALUE(k) : (T)(0);
      w->inverse[i] = quotient(FROM_REAL(1), jacobi < 0 ? FROM_REAL(modulus(diagonal)) : diagonal);
    }
    // Keeps the residual of a tiny b from underflowing, and so from passing for zero.
    const REAL lift = ilogb(of_b.scale) > (IS_DOUBLE ? 900 : 80) ? 1 / (EPSILON * EPSILON) : 1;

    outcome result = {NAN, 0, RUNNING};
    cycle c = {0, 0, 0, min(n, 1 << 28) * (IS_CG ? 10u : 2u) + 100, RUNNING, 0, 0};
    REAL last = 0, lowest = 0;
    uint cycles = 0, idle_cycles = 0, breakdowns = 0;
    for (;;) {
      EACH_ROW w->p[i] = x[i] * lift;
      SETTLE;
      largest = 0;
      EACH_ROW {
        // b comes last: the terms of a huge x in the null space would swallow it, and then cancel.
        T image = 0;
        for (uint k = w->offsets[i]; k < w->offsets[i + 1]; ++k) image = plus_product(image, A[k], w->p[w->columns[k]]);
        const T r = b[i] * lift - image;
        w->r[i] = r;
        w->d[i] = 0;
        largest = max(largest, bits_of(is_finite(x[i]) ? r : x[i]));
      }
      const norm of_r = normalise(w, largest, max_room);
      SETTLE_READS;
      const int exponent = -ilogb(of_r.scale) - ilogb(lift);
      const REAL absolute = ldexp(of_r.scaled, exponent);
      const REAL relative = of_r.scaled == 0 ? 0 : ldexp(of_r.scaled / of_b.scaled, exponent + ilogb(of_b.scale));
      const bool is_first = cycles == 0, is_sound = isfinite(of_r.scaled), is_last = result.iterations >= limit;
      const bool has_converged = of_r.scaled == 0 || relative < tolerance || (absolute_tolerance > 0 && absolute <= absolute_tolerance);
      // Whoever sets a low limit wants the last iterate: its error may be lower though its residual is not.
      if (is_first || has_converged || relative < result.error || (is_sound && cycles == 1 && is_last)) {
        EACH_ROW best[i] = is_sound ? x[i] : (T)(0);
        result.error = relative;
      }
      idle_cycles = is_first || relative < (c.ending == RUNNING ? 0.9999f : 0.7f) * lowest ? 0 : idle_cycles + 1;
      // A breakdown after a great gain is underflow, which the next cycle's scaling mends.
      const bool is_broken = c.ending == BREAKDOWN && (idle_cycles >= 3 || (IS_CG && relative > last / 1000));
      result.status = !is_sound ? (is_first ? NON_FINITE_INPUT : BREAKDOWN) : has_converged ? CONVERGED : is_broken ? BREAKDOWN
                    : is_last ? ITERATION_LIMIT : idle_cycles >= 3 ? STAGNATION : RUNNING;
      if (result.status != RUNNING) break;

      // Later cycles aim lower than needed, to get clear of the rounding that denied the first.
      const REAL needed = fmax(tolerance / relative, absolute_tolerance / absolute);
      const REAL target = of_r.scaled * fmax(c.ending == CONVERGED ? needed / 4 : needed, (REAL)EPSILON);
      c.done = c.stalled = 0;
      c.length = min(limit - result.iterations, restart);
      c.target = target * target;
      c.lowest = of_r.scaled * of_r.scaled;
      run_cycle(w, &c, c.ending == BREAKDOWN ? ++breakdowns : 0);
      EACH_ROW x[i] += ldexp(w->d[i], (EXPONENT)(exponent + ilogb(w->scale)));
      result.iterations += c.done;
      lowest = is_first ? relative : fmin(lowest, relative);
      last = relative;
      ++cycles;
    }
    if (LANE == 0) outcomes[system] = result;
  }
})cl",
                                              &krylov_cycle_source};

}  // namespace danube::detail::batches
