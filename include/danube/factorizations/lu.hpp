// The LU factorisation, and with it dense solves, inverses and determinants.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "danube/factorizations/condition.hpp"
#include "danube/factorizations/lu_steps.hpp"
#include "danube/factorizations/qr.hpp"

namespace danube {
namespace detail {

/// The backward error of L U, and of a solve with it, is some epsilons times |L| |U| (Higham, "Accuracy and Stability
/// of Numerical Algorithms", chapter 9). So the factors are judged by the row sums of that product.
class lu_factors : public stored_factors {
 public:
  DANUBE_COLD lu_factors(const scheduler::tree& A, bool pivoting, const std::optional<double>& tolerance)
      : stored_factors(A) {
    using scheduler::op;
    const double lost = chosen_tolerance(tolerance, 4, entries.type);
    headroom_ = headroom_for(require_finite("an LU factorisation", entries), entries.type);
    const context ctx = entries.memory.context();
    if (pivoting) pivots_ = allocate_view(element_type::i32, scheduler::shape::of_vector(steps()), ctx);
    if (steps() == 0) return;

    const scheduler::view sums =
        allocate_zeros(real_type(entries.type), scheduler::shape::of_matrix(rows(), 4), ctx, true);
    assign_view(column_vector(sums, of_matrix, rows()),
                device_specific::row_sums(scaled_magnitudes(entries, headroom_)));
    if (pivoting) {
      factor_lu(entries, pivots_);
    } else {
      factor_lu(entries, unpivoted_panels(entries, false));
    }
    const scheduler::view upper = column_vector(sums, of_upper, steps());
    assign_view(upper, sums_where(op::less_equal, scaled_magnitudes(rows_of(entries, 0, steps()), headroom_)));
    assign_view(column_vector(sums, of_rest, rows()),
                sums_where(op::greater, entry_products(magnitudes(leaf(columns_of(entries, 0, steps()))),
                                                       as_rows(leaf(upper), rows()))));
    assign_view(column_vector(sums, of_pivot, steps()), magnitudes(leaf(diagonal_of(entries))));
    judge(host_entries(leaf(rows_of(sums, 0, steps()))), rows_of(sums, steps(), rows() - steps()), lost);
  }

  DANUBE_COLD void solve(const scheduler::tree& target) const {
    require_square("a solve with an LU factorisation", rows(), cols());
    const scheduler::view B = right_side("a solve", entries, rows(), target);
    if (unstable) {
      throw unstable_elimination_exception(
          "the LU factors grow too much in row $0 (counting from 0) to give accurate solutions; use qr_factorization",
          *unstable);
    }
    if (singular) {
      throw singular_matrix_exception(
          "the matrix is singular: the pivot of column $0 (counting from 0) is zero or lost in rounding", *singular);
    }
    interchange_rows(B, pivots_);
    substitute(B, false);
  }

  /// Solves with L U or its adjoint.
  DANUBE_COLD void substitute(const scheduler::view& B, bool adjoint) const {
    const scheduler::view factors = adjoint ? entries.transposed() : entries;
    solve_triangular(factors, B, {true, !adjoint, adjoint});
    solve_triangular(factors, B, {false, adjoint, adjoint});
  }

  /// The square root of the matrix's largest row sum, which itself may overflow.
  double root_of_norm() const { return std::sqrt(norm_) / std::sqrt(headroom_); }

  /// For each row of L U, the row of the matrix.
  std::vector<std::size_t> permutation() const {
    const std::vector<cl_int> distances = host_pivots();
    std::vector<std::size_t> order(rows());
    for (std::size_t i = 0; i < rows(); ++i) order[i] = i;
    for (std::size_t i = 0; i < steps(); ++i) std::swap(order[i], order[i + static_cast<std::size_t>(distances[i])]);
    return order;
  }

  long_product determinant() const {
    require_square("a determinant", rows(), cols());
    const std::vector<cl_int> distances = host_pivots();
    const host_entries diagonal(leaf(diagonal_of(entries)));
    long_product product;
    for (std::size_t i = 0; i < steps(); ++i) {
      if (!std::isfinite(diagonal.modulus(i)))
        fail<std::overflow_error>("the LU factorisation overflows in row $0", {i});
      const double sign = distances[i] == 0 ? 1 : -1;
      product.multiply(sign * diagonal.real(i), sign * diagonal.imag(i));
    }
    return product;
  }

  /// The first pivot that is zero or lost, and the first row that has grown too much.
  std::optional<std::size_t> singular, unstable;

 private:
  /// The columns of the sums: |A|, |U|, |L - I| |U|, and the modulus of the pivot.
  enum sum : std::size_t { of_matrix, of_upper, of_rest, of_pivot };

  /// The sums of the rows with a pivot are on the host. Those `below` them may be very many.
  DANUBE_OUTLINE void judge(const host_entries& sums, const scheduler::view& below, double lost) {
    const auto at = [&](sum which, std::size_t i) { return sums.real(which * steps() + i); };
    norm_ = largest_magnitude(leaf(below.column(of_matrix)));
    for (std::size_t i = 0; i < steps(); ++i) norm_ = at(of_matrix, i) > norm_ ? at(of_matrix, i) : norm_;
    // LAPACK allows errors of 30 n epsilons. The square root is for partial pivoting's usual growth in large matrices.
    const auto size = static_cast<double>(rows() + cols() - steps());
    const double limit = size * (32 + std::sqrt(size)) * norm_;
    for (std::size_t i = 0; i < steps() && !unstable; ++i) {
      if (!(at(of_upper, i) + at(of_rest, i) <= limit)) unstable = i;
    }
    if (!unstable && (unstable = first_beyond(below.column(of_rest), limit))) *unstable += steps();
    // The row's sum bounds what was subtracted from its pivot, and usually spares the work of finding that.
    host_entries subtracted;
    for (std::size_t i = 0; i < steps() && !singular; ++i) {
      const double pivot = at(of_pivot, i);
      if (pivot == 0) {
        singular = i;
      } else if (pivot <= lost / headroom_ * at(of_rest, i)) {
        if (subtracted.size() == 0) subtracted = subtracted_from_pivots();
        if (pivot <= lost / headroom_ * subtracted.real(i)) singular = i;
      }
    }
  }

  /// The diagonal of |L - I| |U|. A pivot's ratio to it does not depend on the scales of the rows and columns.
  DANUBE_COLD host_entries subtracted_from_pivots() const {
    const scheduler::view square = entries.block(0, 0, steps(), steps());
    return host_entries(
        sums_where(scheduler::op::greater,
                   entry_products(magnitudes(leaf(square)), scaled_magnitudes(square.transposed(), headroom_))));
  }

  std::vector<cl_int> host_pivots() const {
    std::vector<cl_int> distances(steps());
    download(leaf(pivots_), distances.data());
    return distances;
  }

  scheduler::view pivots_;
  double headroom_ = 1, norm_ = 0;
};

DANUBE_COLD void factorize_without_pivoting(const scheduler::tree& A) {
  const lu_factors factors(assign(A, A).target, false, 0.0);
  if (factors.singular && (!factors.unstable || *factors.singular <= *factors.unstable)) {
    throw unstable_elimination_exception(
        "lu_factorize does not exchange rows, and met a zero pivot in row $0 (counting from 0); "
        "use lu_factorization or solve(A, b), which pivot",
        *factors.singular);
  }
  if (factors.unstable) {
    throw unstable_elimination_exception(
        "lu_factorize does not exchange rows, and without that row $0 (counting from 0) is inaccurate; "
        "use lu_factorization or solve(A, b), which pivot",
        *factors.unstable);
  }
  assign_view(A, leaf(factors.entries));
}

DANUBE_COLD scheduler::view dense_solution(const scheduler::tree& A, const scheduler::tree& B) {
  if (A->extent().rows != B->extent().rows) fail_shapes("a solve", A->extent(), B->extent());
  if (A->extent().rows == A->extent().cols) {
    const lu_factors factors(A, true, {});
    if (!factors.unstable) {
      scheduler::view X = evaluated(B, A->type());
      factors.solve(leaf(X));
      return X;
    }
  }
  return least_squares_solution(A, B, {});
}

}  // namespace detail

namespace linalg {

/// P A = L U with partial pivoting, for any shape; k is the smaller size. A pivot counts as zero if it is at most
/// `tolerance`, by default 4 epsilons, times the sum of the magnitudes that elimination has subtracted from it.
/// Such a matrix is factorised all the same, but solving with it throws `singular_matrix_exception`.
template <class T>
class lu_factorization : public danube::detail::square_solver<T, danube::detail::lu_factors> {
  using base = danube::detail::square_solver<T, danube::detail::lu_factors>;
  using base::factors_;
  using matrix_part = danube::detail::matrix_part;

 public:
  template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
  explicit lu_factorization(const Matrix& A, std::optional<double> tolerance = {})
      : base(danube::detail::tree_for<T>(A), true, tolerance) {}

  /// The column of the first pivot that counts as zero.
  std::optional<std::size_t> singular_index() const { return factors_.singular; }

  /// False for the rare matrices whose factors grow so much that solving throws `unstable_elimination_exception`.
  bool is_stable() const { return !factors_.unstable; }

  /// An estimate from below of the condition number in the infinity norm, from up to ten solves with a vector. A
  /// solution can be wrong by this many epsilons.
  double condition() const {
    danube::detail::require_square("a condition number", this->size1(), this->size2());
    if (this->size1() == 0) return 1;
    const double root = factors_.root_of_norm();
    const double estimate = root * danube::detail::estimate_norm_1<T>(this->size1(), factors_.entries.memory.context(),
                                                                      [&](vector<T>& x, bool adjoint) {
                                                                        x *= root;
                                                                        factors_.substitute(x.as_view(), !adjoint);
                                                                      });
    return std::isnan(estimate) ? std::numeric_limits<double>::infinity() : estimate;
  }

  /// L, with k columns and ones on its diagonal.
  matrix<T> lower() const { return this->part(this->size1(), factors_.steps(), matrix_part::lower, true); }
  /// U, with k rows.
  matrix<T> upper() const { return this->part(factors_.steps(), this->size2(), matrix_part::upper, false); }
  /// Row i of L U is row `permutation()[i]` of A.
  std::vector<std::size_t> permutation() const { return factors_.permutation(); }
};

template <class Matrix, class... Rest, danube::detail::require_rank<Matrix, 2> = 0>
lu_factorization(const Matrix&, Rest...) -> lu_factorization<danube::detail::element_t<Matrix>>;

/// Solves A X = B for a dense matrix, by LU or, where that is unstable or A is not square, as `least_squares` does.
template <class Matrix, class X, danube::detail::require_rank<Matrix, 2> = 0, danube::detail::require_right_side<X> = 0>
auto solve(const Matrix& A, const X& B) {
  using namespace danube::detail;
  using T = typename combination<Matrix, X>::element;
  return container_of<dense_solution_t<T, X>>(dense_solution(cast(factor_type<T>(), A.as_tree()), B.as_tree()));
}

template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
auto inverse(const Matrix& A) {
  danube::detail::require_square("an inverse", A.size1(), A.size2());
  return solve(A, identity_matrix<danube::detail::element_t<Matrix>>(A.size1(), context_of(*A.as_tree())));
}

template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
auto determinant(const Matrix& A) {
  return lu_factorization(A).determinant();
}

/// The natural logarithm of the determinant's modulus.
template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
auto log_determinant(const Matrix& A) {
  return lu_factorization(A).log_determinant();
}

/// A becomes L, without its diagonal of ones, and U, with A = L U. Where that would be inaccurate, it throws
/// `unstable_elimination_exception` and leaves A as it was.
template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
void lu_factorize(Matrix&& A) {
  using namespace danube::detail;
  factorize_without_pivoting(cast(factor_type<element_t<Matrix>>(), A.as_target()));
}

/// Replaces B by the solution of L U X = B, given the result of `lu_factorize`.
template <class Matrix, class X, danube::detail::require_rank<Matrix, 2> = 0, danube::detail::require_right_side<X> = 0>
void lu_substitute(const Matrix& LU, X&& B) {
  using namespace danube::detail;
  using T = element_t<X>;
  substitute_dense(cast(factor_type<T>(), tree_for<T>(LU)), overwritten<T>(B), {{true, true}, {false}});
}

}  // namespace linalg
}  // namespace danube
