// The OpenCL C in which one group runs a cycle of CG or BiCGStab on one sparse system.
#pragma once

#include "danube/batched/teams.hpp"

namespace danube::detail::batches {

// Local memory holds VECTOR_ROOM entries of vectors and, beside them, a matrix of MATRIX_ROOM entries and ROW_ROOM
// rows. What has no room stays in global memory. An item owns the same rows throughout; only a product reads those of
// others.
inline constexpr program_source krylov_cycle_source{R"cl(
enum { RUNNING, CONVERGED, ITERATION_LIMIT, STAGNATION, BREAKDOWN, NON_FINITE_INPUT };
// SETTLE_READS follows a sum, before a vector is written that others have read. The sum's own barrier may do.
#if VECTOR_ROOM
#define SPACE local
#define SETTLE SYNC
#define SETTLE_READS if (PARTS == 1) SYNC
#else
#define SPACE global
#define SETTLE SYNC_GLOBAL
#define SETTLE_READS SYNC_GLOBAL
#endif
#if MATRIX_ROOM
#define MATRIX_SPACE local
#define MATRIX_INDEX ushort
#define SCALED_VALUE(k) w->values[k]
#else
#define MATRIX_SPACE global
#define MATRIX_INDEX uint
#define SCALED_VALUE(k) (w->values[k] * w->scale)
#endif
#define EACH_ROW EACH_LANE(i, 0, w->n)

typedef struct {
  int n, jacobi;
  REAL scale;
  MATRIX_SPACE const MATRIX_INDEX *offsets, *columns;
  MATRIX_SPACE const T* values;
  SPACE T *d, *r, *p, *q, *t, *shadow, *y, *inverse;
  local REAL *room, *other_room;
} work;

INLINE T row_product(const work* w, SPACE const T* x, int i) {
  T sum = 0;
  ROLLED for (uint k = w->offsets[i], end = w->offsets[i + 1]; k < end; ++k) sum = plus_product(sum, SCALED_VALUE(k), x[w->columns[k]]);
  return sum;
}
INLINE T preconditioned(const work* w, T r, int i) { return w->jacobi ? MULTIPLY(w->inverse[i], r) : r; }

static bool is_finite(T a) { return isfinite(real_part(a)) && isfinite(imaginary_part(a)); }
static T quotient(T a, T b) { return IS_COMPLEX ? divided(a, divisor_of(b)) : a / b; }
static REAL real_product(T a, T b) { return real_part(MULTIPLY(conjugated(a), b)); }

// Sums an inner product, and with it `square`, over the group.
INLINE T group_sum(T inner, REAL* square, local REAL* room) {
  REAL sums[3] = {real_part(inner), imaginary_part(inner)};
  if (square) sums[1 + IS_COMPLEX] = *square;
  team_sums(sums, 1 + IS_COMPLEX + (square != 0), room);
  if (square) *square = sums[1 + IS_COMPLEX];
#if IS_COMPLEX
  return (T)(sums[0], sums[1]);
#else
  return sums[0];
#endif
}

// `target` and `lowest` are squares of the recurrence's residual. A cycle that ends as RUNNING is due for a restart.
typedef struct { uint done, length, stalled, patience; int ending; REAL target, lowest; } cycle;

// Counts a step if one was taken, and tells whether to take another.
static bool goes_on(cycle* c, bool has_stepped, REAL square, bool is_healthy) {
  const bool has_gained = square < 0.98f * c->lowest;
  c->done += has_stepped;
  c->lowest = has_gained ? square : c->lowest;
  c->stalled = has_gained ? 0 : c->stalled + 1;
  c->ending = square <= c->target ? CONVERGED : !has_stepped || !is_healthy ? BREAKDOWN : c->stalled > c->patience ? STAGNATION : RUNNING;
  return c->ending == RUNNING && c->done < c->length;
}

#if IS_CG
INLINE void run_cycle(const work* w, cycle* c, uint breakdowns) {
  REAL rz = 0, last_pq = 0;
  INDEPENDENT EACH_ROW {
    const T z = preconditioned(w, w->r[i], i);
    w->p[i] = z;
    rz += real_product(w->r[i], z);
  }
  team_sums(&rz, 1, w->other_room);
  bool is_running;
  do {
    SETTLE;
    REAL pq = 0;
    EACH_ROW {
      const T q = row_product(w, w->p, i);
      w->q[i] = q;
      pq += real_product(w->p[i], q);
    }
    team_sums(&pq, 1, w->room);
    // A change of sign shows that the matrix is indefinite.
    const bool has_stepped = isfinite(pq) && isfinite(rz / pq) && (pq > 0 ? last_pq >= 0 : last_pq <= 0);
    const REAL alpha = has_stepped ? rz / pq : 0;
    REAL square = 0, next_rz = 0;
    INDEPENDENT EACH_ROW {
      const T r = fma((T)(-alpha), w->q[i], w->r[i]);
      w->r[i] = r;
      square += squared_modulus(r);
      next_rz += real_product(r, preconditioned(w, r, i));
    }
    REAL sums[2] = {square, next_rz};
    team_sums(sums, 2, w->other_room);
    SETTLE_READS;
    const REAL beta = sums[1] / rz;
    INDEPENDENT EACH_ROW {
      const T p = w->p[i];
      w->d[i] = fma((T)(alpha), p, w->d[i]);
      w->p[i] = fma((T)(beta), p, preconditioned(w, w->r[i], i));
    }
    rz = sums[1];
    last_pq = pq;
    is_running = goes_on(c, has_stepped, sums[0], isfinite(beta) && beta >= 0);
  } while (is_running);
}
#else
// Preconditioned from the right. y is the preconditioned vector of each half step, and q the image of the first.
INLINE void run_cycle(const work* w, cycle* c, uint breakdowns) {
  T rho = 0;
  EACH_ROW {
    // The residual is the better shadow; but if that has broken down again, it may do so for ever.
    const uint scrambled = (i + 1 + breakdowns * 7919) * 0x9e3779b1u, bits = (scrambled ^ scrambled >> 15) * 0x85ebca6bu;
    const T r = w->r[i], shadow = breakdowns > 1 ? r + FROM_REAL((REAL)(int)bits * 0x1p-31f) : r;
    w->p[i] = r;
    w->shadow[i] = shadow;
    w->y[i] = preconditioned(w, r, i);
    rho = plus_product(rho, conjugated(shadow), r);
  }
  rho = group_sum(rho, 0, w->other_room);
  bool is_running;
  do {
    SETTLE;
    T sigma = 0;
    EACH_ROW {
      const T q = row_product(w, w->y, i);
      w->q[i] = q;
      sigma = plus_product(sigma, conjugated(w->shadow[i]), q);
    }
    sigma = group_sum(sigma, 0, w->room);
    SETTLE_READS;
    T alpha = quotient(rho, sigma);
    const bool has_stepped = is_finite(alpha);
    alpha = has_stepped ? alpha : (T)(0);
    INDEPENDENT EACH_ROW {
      const T s = minus_product(w->r[i], alpha, w->q[i]);
      w->d[i] = plus_product(w->d[i], alpha, w->y[i]);
      w->r[i] = s;
      w->y[i] = preconditioned(w, s, i);
    }
    SETTLE;
    T ts = 0;
    REAL tt = 0;
    EACH_ROW {
      const T t = row_product(w, w->y, i);
      w->t[i] = t;
      ts = plus_product(ts, conjugated(t), w->r[i]);
      tt += squared_modulus(t);
    }
    T omega = group_sum(ts, &tt, w->room);
    // If the half step is exact, t is zero and so is omega.
    omega = is_finite(omega / tt) ? omega / tt : (T)(0);
    T next_rho = 0;
    REAL square = 0;
    INDEPENDENT EACH_ROW {
      const T r = minus_product(w->r[i], omega, w->t[i]);
      w->d[i] = plus_product(w->d[i], omega, w->y[i]);
      w->r[i] = r;
      next_rho = plus_product(next_rho, conjugated(w->shadow[i]), r);
      square += squared_modulus(r);
    }
    next_rho = group_sum(next_rho, &square, w->other_room);
    SETTLE_READS;
    const T beta = MULTIPLY(quotient(next_rho, rho), quotient(alpha, omega));
    INDEPENDENT EACH_ROW {
      const T p = plus_product(w->r[i], beta, minus_product(w->p[i], omega, w->q[i]));
      w->p[i] = p;
      w->y[i] = preconditioned(w, p, i);
    }
    rho = next_rho;
    is_running = goes_on(c, has_stepped || !is_zero(omega), square, is_finite(beta) && largest_part(rho) > EPSILON * EPSILON * sqrt(square));
  } while (is_running);
}
#endif
)cl",
                                                    &team_source};

}  // namespace danube::detail::batches
