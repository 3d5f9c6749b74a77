// The Cholesky factorisation of a Hermitian positive definite matrix.
#pragma once

#include <cstddef>
#include <optional>

#include "danube/factorizations/cholesky_steps.hpp"
#include "danube/factorizations/factorization_base.hpp"
#include "danube/factorizations/triangular_solve.hpp"

namespace danube {
namespace detail {

class cholesky_factors : public stored_factors {
 public:
  DANUBE_OUTLINE cholesky_factors(const scheduler::tree& A, matrix_part given, const std::optional<double>& tolerance)
      : stored_factors(given == matrix_part::upper ? adjoint_of(A) : A) {
    require_square("a Cholesky factorisation", A->extent().rows, A->extent().cols);
    const double lost = chosen_tolerance(tolerance, 4, entries.type);
    if (given != matrix_part::whole) copy_triangle(entries, entries, matrix_part::lower, false);
    const double largest = require_finite("a Cholesky factorisation", entries);
    if (given == matrix_part::whole) require_hermitian(largest);
    const host_entries before(leaf(diagonal_of(entries)));
    factor_cholesky(entries);
    diagonal_ = host_entries(leaf(diagonal_of(entries)));
    for (std::size_t i = 0; i < rows(); ++i) {
      if (diagonal_.real(i) / before.real(i) * diagonal_.real(i) > lost) continue;
      throw not_positive_definite_exception(
          "the matrix is not positive definite: the pivot of row $0 (counting from 0) is negative or lost in rounding",
          i);
    }
  }

  DANUBE_COLD void solve(const scheduler::tree& target) const {
    const scheduler::view B = right_side("a solve", entries, rows(), target);
    solve_triangular(entries, B, {});
    solve_triangular(entries.transposed(), B, {false, false, true});
  }

  long_product determinant() const {
    long_product product;
    for (std::size_t i = 0; i < 2 * rows(); ++i) product.multiply(diagonal_.real(i / 2), 0);
    return product;
  }

 private:
  /// The halves may differ as much as those of a computed product do.
  DANUBE_COLD void require_hermitian(double largest) const {
    const scheduler::tree A = leaf(entries);
    const double difference = largest_magnitude(element_wise(scheduler::op::subtract, entries.type, A, adjoint_of(A)));
    if (difference <= largest * (epsilon_of(entries.type) * (64 + static_cast<double>(rows())))) return;
    fail<std::invalid_argument>(
        "a Cholesky factorisation needs a symmetric or Hermitian matrix; with lower_tag or upper_tag it reads one "
        "triangle");
  }

  host_entries diagonal_;
};

}  // namespace detail

namespace linalg {

/// A = L L^H. The constructors throw `not_positive_definite_exception` at the first pivot that is not more than
/// `tolerance`, by default 4 epsilons, times its diagonal entry of A.
template <class T>
class cholesky_factorization : public danube::detail::square_solver<T, danube::detail::cholesky_factors> {
  using base = danube::detail::square_solver<T, danube::detail::cholesky_factors>;
  using matrix_part = danube::detail::matrix_part;

 public:
  /// Throws unless A is Hermitian but for rounding errors.
  template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
  explicit cholesky_factorization(const Matrix& A, std::optional<double> tolerance = {})
      : base(danube::detail::tree_for<T>(A), matrix_part::whole, tolerance) {}

  /// Reads only the triangle that the tag names.
  template <class Matrix, bool IsLower, danube::detail::require_rank<Matrix, 2> = 0>
  cholesky_factorization(const Matrix& A, danube::detail::triangular_tag<IsLower, false> /*tag*/,
                         std::optional<double> tolerance = {})
      : base(danube::detail::tree_for<T>(A), IsLower ? matrix_part::lower : matrix_part::upper, tolerance) {}

  matrix<T> lower() const { return this->part(this->size1(), this->size1(), matrix_part::lower, false); }
};

template <class Matrix, class... Rest, danube::detail::require_rank<Matrix, 2> = 0>
cholesky_factorization(const Matrix&, Rest...) -> cholesky_factorization<danube::detail::element_t<Matrix>>;

}  // namespace linalg
}  // namespace danube
