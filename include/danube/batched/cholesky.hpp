// Cholesky factorisations of a batch of Hermitian positive definite matrices.
#pragma once

#include <optional>

#include "danube/batched/factorization.hpp"
#include "danube/dense/gemm.hpp"
#include "danube/dense/triangular_tags.hpp"

namespace danube {
namespace detail::batches {

// Elimination leaves column k of L, times its diagonal entry, in row k of M; roots are taken last, all at once.
// Meanwhile M(i, 0) keeps the diagonal entry i of A. `option` is the `matrix_part` that is read.
inline constexpr program_source cholesky_source{R"cl(
KERNEL batched_cholesky(global const T* A, long a_at, long count, int size, int by_columns, global T* factors,
                        global ushort* no_orders, global uchar* statuses, REAL tolerance, int option) {
  DECLARE_MATRICES;
  local ulong room[ROOM];
  EACH_SYSTEM {
    LOAD_MATRIX(factors);
#if ROWS
    T x[ROWS][N];
    EACH_HELD(r) EACH_INDEX(j) x[r][j] = 0;
#define OWN(i, j) x[r][j]
#define EACH_UP_TO(j, i) EACH_INDEX(j) if (j < (r + 1) * LANES && j <= i)
#else
#define OWN(i, j) M(j, i)
#define EACH_UP_TO(j, i) for (int j = 0; j <= i; ++j)
#endif
    uint largest_word = 0, mismatch_word = 0;
    EACH_OWN_ROW(i) EACH_UP_TO(j, i) {
      const T below = GIVEN(i, j), above = conjugated(GIVEN(j, i)), entry = option < 0 ? above : below;
      largest_word = max(largest_word, (uint)(bits_of(entry) >> 32));
      mismatch_word = max(mismatch_word, (uint)(bits_of(below - above) >> 32));
      OWN(i, j) = entry;
    }
    const REAL largest = MAGNITUDE_OF(team_max(upsample(largest_word, 0u), room));
    SETTLE;
    const REAL mismatch = MAGNITUDE_OF(team_max(upsample(option == 0 ? mismatch_word : 0, 0u), room));
    uint verdict = !isfinite(largest) || !isfinite(mismatch) ? NON_FINITE_INPUT
                 : mismatch > largest * (EPSILON * (64 + N)) ? NOT_HERMITIAN : SUCCESS;
    EACH_OWN_ROW(i) if (i > 0) M(i, 0) = M(i, i);
    SETTLE;

#if ROWS
    // An item also updates its entries right of the diagonal, if others have to; nobody reads them.
    EACH_INDEX(k) {
      EACH_OWN_ROW(i) if ((r + 1) * LANES > k && i >= k) M(k, i) = x[r][k];
      SYNC;
      READ_ROW(column, k, k)
      const divisor pivot = divisor_of(FROM_REAL(real_part(column[k])));
      EACH_HELD(r) {
        const T multiplier = divided(x[r][k], pivot);
        EACH_INDEX(j) if (j > k && j < (r + 1) * LANES) x[r][j] = minus_product(x[r][j], multiplier, conjugated(column[j]));
      }
    }
    SYNC;
#else
    ROLLED for (int k = 0; k < N; ++k) {
      const divisor pivot = divisor_of(FROM_REAL(real_part(M(k, k))));
      EACH_ROW_FROM(i, k + 1) {
        const T multiplier = divided(conjugated(M(k, i)), pivot);
        EACH_COLUMN_FROM(j, i) M(i, j) = minus_product(M(i, j), multiplier, M(k, j));
      }
      SETTLE;
    }
#endif

    EACH_OWN_ROW(i) {
      if (!(real_part(M(i, i)) > tolerance * real_part(M(i, 0)))) verdict = max(verdict, (uint)NOT_POSITIVE_DEFINITE);
    }
    verdict = team_max(verdict, room);
    if (IS_LIVE && LANE == 0) statuses[system] = verdict;
    EACH_OWN_ROW(i) {
      const REAL root = verdict == SUCCESS ? sqrt(real_part(M(i, i))) : NAN, inverse = 1 / root;
      EACH_INDEX(j) {
        const T scaled = M(i, j) * inverse;
        M(i, j) = j < i ? (T)(0) : scaled;
      }
      M(i, i) = FROM_REAL(root);
    }
    STORE_MATRIX(factors);
  }
})cl",
                                                &square_frame_source};

}  // namespace detail::batches

DANUBE_COLD_BEGIN
namespace batched {

/// A = L L^H for each member. A pivot must be more than `tolerance`, by default 4 epsilons, times its diagonal entry.
template <class T>
class cholesky_factorization : public factorization<T> {
  using matrix_part = danube::detail::matrix_part;

 public:
  /// A member must be Hermitian but for rounding errors.
  explicit cholesky_factorization(const dense_batch<T>& A, std::optional<double> tolerance = {})
      : cholesky_factorization(A, matrix_part::whole, tolerance) {}

  /// Uses only the triangle that the tag names.
  template <bool IsLower>
  cholesky_factorization(const dense_batch<T>& A, danube::detail::triangular_tag<IsLower, false> /*tag*/,
                         std::optional<double> tolerance = {})
      : cholesky_factorization(A, IsLower ? matrix_part::lower : matrix_part::upper, tolerance) {}

  /// A copy of the factors. The triangle of a system that has failed is all NaN.
  matrix_batch<T, column_major> lower() const {
    return matrix_batch<T, column_major>(this->factors_->entries.duplicated());
  }

 private:
  cholesky_factorization(const dense_batch<T>& A, matrix_part given, const std::optional<double>& tolerance)
      : factorization<T>(danube::detail::batches::cholesky_source, "batched_cholesky", A, false, tolerance,
                         static_cast<cl_int>(given)) {}
};

template <class T, class Layout, class... Rest>
cholesky_factorization(const matrix_batch<T, Layout>&, Rest...) -> cholesky_factorization<T>;

}  // namespace batched
DANUBE_COLD_END
}  // namespace danube
