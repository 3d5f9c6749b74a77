// LU factorisations with partial pivoting of a batch of matrices, and solving with them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "danube/batched/factorization.hpp"

namespace danube {
namespace detail::batches {

// A column without a pivot is left as it is. `option` is the exponent of a factor that keeps sums of rows finite.
inline constexpr program_source lu_source{R"cl(
// As LAPACK measures a pivot.
static REAL size_of(T a) { return IS_COMPLEX ? fabs(real_part(a)) + fabs(imaginary_part(a)) : fabs(real_part(a)); }
static REAL plus_size(REAL sum, T a, REAL factor) {
  return fma(fabs(real_part(a)), factor, IS_COMPLEX ? fma(fabs(imaginary_part(a)), factor, sum) : sum);
}
// The largest key is that of the largest entry, to 36 bits, and then of the first row.
static ulong key_of(T entry, int row) { return (BITS_OF(size_of(entry)) & ~0xffffUL) | (uint)(0xffff - row); }
static int row_of(ulong key) { return ~(uint)key & 0xffff; }
static divisor pivot_of(T entry) { return divisor_of(is_zero(entry) ? FROM_REAL(1) : entry); }

KERNEL batched_lu(global const T* A, long a_at, long count, int size, int by_columns, global T* factors,
                  global ushort* orders, global uchar* statuses, REAL tolerance, int option) {
  DECLARE_MATRICES;
  local ulong room[ROOM];
  const REAL headroom = (REAL)1 / (1 << option);
  EACH_SYSTEM {
    LOAD_MATRIX(factors);
    global ushort* const order = orders + system * N;
#if ROWS
    T x[ROWS][N];
    int place[ROWS];  // in the factors, and N until the row has been chosen
    EACH_HELD(r) place[r] = OWN_ROW(r) < N ? N : 0;
    EACH_HELD(r) EACH_INDEX(j) x[r][j] = GIVEN(min(OWN_ROW(r), N - 1), j);
#define OWN(i, j) x[r][j]
#define PLACE_OF(i) place[r]
#else
#define OWN(i, j) M(i, j)
#define PLACE_OF(i) i
#endif
    ulong norm = 0;
    EACH_OWN_ROW(i) {
      REAL sum = 0;
      EACH_INDEX(j) sum = plus_size(sum, OWN(i, j), headroom);
      norm = max(norm, BITS_OF(sum));
    }
    norm = team_max(norm, room);
    SETTLE;

#if ROWS
    // Rows stay in their registers. The chosen one writes its part of U to its place, where the others read it.
    EACH_INDEX(k) {
      ulong key = 0;
      EACH_HELD(r) key = max(key, place[r] == N ? key_of(x[r][k], OWN_ROW(r)) : 0);
      const int chosen = row_of(team_max(key, room));
      EACH_HELD(r) if (OWN_ROW(r) == chosen) {
        place[r] = k;
        EACH_INDEX(j) if (j >= k - k % f_UNIT) M(k, j) = x[r][j];
      }
      SYNC;
      READ_ROW(u, k, k)
      const divisor pivot = pivot_of(u[k]);
      EACH_HELD(r) {
        const T quotient = divided(x[r][k], pivot), multiplier = place[r] == N ? quotient : (T)(0);
        x[r][k] = place[r] == N ? quotient : x[r][k];
        EACH_INDEX(j) if (j > k) x[r][j] = minus_product(x[r][j], multiplier, u[j]);
      }
    }
#else
    EACH_OWN_ROW(i) order[i] = i;
    SYNC_GLOBAL;
    ROLLED for (int k = 0; k < N; ++k) {
      ulong key = 0;
      EACH_LANE(i, k, N) key = max(key, key_of(M(i, k), i));
      const int chosen = row_of(team_max(key, room));
      SETTLE;
      if (chosen != k) {
        INDEPENDENT EACH_LANE(j, 0, N) {
          const T moved = M(chosen, j);
          M(chosen, j) = M(k, j);
          M(k, j) = moved;
        }
        if (LANE == 0) {
          const ushort moved = order[chosen];
          order[chosen] = order[k];
          order[k] = moved;
        }
      }
      SETTLE;
      const divisor pivot = pivot_of(M(k, k));
      EACH_LANE(i, k + 1, N) M(i, k) = divided(M(i, k), pivot);
      SETTLE;
      EACH_ROW_FROM(i, k + 1) {
        const T multiplier = M(i, k);
        EACH_COLUMN_FROM(j, k + 1) M(i, j) = minus_product(M(i, j), multiplier, M(k, j));
      }
      SETTLE;
    }
#endif

    // A pivot is lost if it is no larger than the rounding errors of what was subtracted from it.
    const REAL limit = 32 * N * MAGNITUDE_OF(norm) + (IS_DOUBLE ? MAGNITUDE_OF(1UL << 52) : FLT_MIN);
    uint verdict = isfinite(MAGNITUDE_OF(norm)) ? SUCCESS : NON_FINITE_INPUT;
    EACH_OWN_ROW(row) {
      const int i = PLACE_OF(row);
      REAL subtracted = 0, upper = 0;
      EACH_INDEX(j) {
        if (j < i) subtracted = plus_size(subtracted, M(j, i), size_of(OWN(i, j)) * headroom);
        else upper = plus_size(upper, OWN(i, j), headroom);
      }
      const bool is_stable = isfinite(upper) && upper <= limit, is_lost = plus_size(0, M(i, i), headroom) <= tolerance * subtracted;
      verdict = max(verdict, (uint)(!is_stable ? UNSTABLE : is_lost ? SINGULAR : SUCCESS));
    }
    verdict = team_max(verdict, room);
    if (IS_LIVE && LANE == 0) statuses[system] = verdict;
#if ROWS
    SYNC;
    EACH_OWN_ROW(i) {
      EACH_INDEX(j) M(place[r], j) = x[r][j];
      if (IS_LIVE) order[place[r]] = i;
    }
#endif
    STORE_MATRIX(factors);
  }
})cl",
                                          &square_frame_source};

}  // namespace detail::batches

DANUBE_COLD_BEGIN
namespace batched {

/// P A = L U for each member. A pivot counts as zero if it is not more than `tolerance`, by default 4 epsilons, times
/// the sum of the magnitudes that were subtracted from it.
template <class T>
class lu_factorization : public factorization<T> {
 public:
  explicit lu_factorization(const dense_batch<T>& A, std::optional<double> tolerance = {})
      : factorization<T>(danube::detail::batches::lu_source, "batched_lu", A, true, tolerance,
                         static_cast<cl_int>(device_specific::covering_shift(4 * A.size1(), 1U << 20U))) {}

  /// A copy of L, below the diagonal, and U. Those of a singular matrix are valid too.
  matrix_batch<T> factors() const { return matrix_batch<T>(this->factors_->entries.duplicated()); }

  /// For each row of L U its row in A, member after member.
  std::vector<std::size_t> permutations() const {
    std::vector<std::uint16_t> rows(this->count() * this->size());
    backend::memory_read(this->factors_->order, 0, 2 * rows.size(), rows.data());
    return {rows.begin(), rows.end()};
  }
};

template <class T, class Layout, class... Rest>
lu_factorization(const matrix_batch<T, Layout>&, Rest...) -> lu_factorization<T>;

/// Solves by LU, for a `vector_batch` or a `matrix_batch`. Throws `batch_failure` if any system fails.
template <class T, class Layout, class Batch, danube::detail::require<std::is_base_of_v<dense_batch<T>, Batch>> = 0>
Batch solve(const matrix_batch<T, Layout>& A, const Batch& B) {
  return lu_factorization<T>(A).solve(B);
}

}  // namespace batched
DANUBE_COLD_END
}  // namespace danube
