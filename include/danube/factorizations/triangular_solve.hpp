// Forward and backward substitution with one triangle of a dense matrix.
#pragma once

#include <cmath>
#include <cstddef>

#include "danube/dense/triangular_tags.hpp"
#include "danube/factorizations/inspection.hpp"
#include "danube/factorizations/substitution.hpp"

namespace danube {
namespace detail {

DANUBE_OUTLINE void require_regular_diagonal(const scheduler::view& A) {
  const host_entries diagonal(leaf(diagonal_of(A)));
  for (std::size_t i = 0; i < diagonal.size(); ++i) {
    const double modulus = diagonal.modulus(i);
    if (modulus == 0) throw singular_matrix_exception("the diagonal entry of row $0 (counting from 0) is zero", i);
    if (!std::isfinite(modulus)) {
      fail<std::invalid_argument>("the diagonal entry of row $0 (counting from 0) is not finite", {i});
    }
  }
}

/// Solves with the triangles of A in turn, after all checks.
DANUBE_COLD void substitute_dense(const scheduler::tree& matrix, const scheduler::tree& target,
                                  std::initializer_list<triangle_form> forms) {
  require_square("a triangular solve", matrix->extent().rows, matrix->extent().cols);
  const scheduler::view given = viewed(matrix), B = right_side("a triangular solve", given, given.extent.rows, target);
  const scheduler::view A = overlap(given, B) ? working_copy(matrix) : given;
  for (const triangle_form& form : forms) {
    if (!form.unit) require_regular_diagonal(A);
  }
  for (const triangle_form& form : forms) solve_triangular(A, B, form);
}

}  // namespace detail

namespace linalg {

/// Replaces B, a vector, a matrix or `trans` of one, by the solution with the triangle that the tag names; other
/// entries are ignored. A zero on the diagonal throws `singular_matrix_exception` and leaves B as it was.
template <class Matrix, class X, bool IsLower, bool IsUnit, danube::detail::require_rank<Matrix, 2> = 0,
          danube::detail::require_right_side<X> = 0>
void inplace_solve(const Matrix& A, X&& B, danube::detail::triangular_tag<IsLower, IsUnit> /*tag*/) {
  using namespace danube::detail;
  using T = element_t<X>;
  substitute_dense(cast(factor_type<T>(), tree_for<T>(A)), overwritten<T>(B), {{IsLower, IsUnit}});
}

template <class Matrix, class X, bool IsLower, bool IsUnit, danube::detail::require_rank<Matrix, 2> = 0,
          danube::detail::require_right_side<X> = 0>
auto solve(const Matrix& A, const X& B, danube::detail::triangular_tag<IsLower, IsUnit> tag) {
  danube::detail::dense_solution_t<typename danube::detail::combination<Matrix, X>::element, X> solution(B);
  inplace_solve(A, solution, tag);
  return solution;
}

}  // namespace linalg
}  // namespace danube
