// Transposes, rows, columns, diagonals, outer products and matrix-vector products, all as expressions.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>

#include "danube/dense/matrix_base.hpp"
#include "danube/dense/vector_base.hpp"
#include "danube/device_specific/row_sum.hpp"

namespace danube {
namespace detail {

DANUBE_OUTLINE scheduler::tree transposed(const scheduler::tree& matrix) {
  return reindex(matrix,
                 {scheduler::shape::of_matrix(matrix->extent().cols, matrix->extent().rows), {0, 0, 1}, {0, 1, 0}});
}

/// The vector as every row of a matrix.
inline scheduler::tree as_rows(const scheduler::tree& x, std::size_t rows) {
  return reindex_stored(x, {scheduler::shape::of_matrix(rows, x->extent().rows), {0, 0, 1}, {}});
}

/// The vector as every column of a matrix.
inline scheduler::tree as_columns(const scheduler::tree& x, std::size_t cols) {
  return reindex_stored(x, {scheduler::shape::of_matrix(x->extent().rows, cols), {0, 1, 0}, {}});
}

inline std::size_t magnitude(std::ptrdiff_t k) {
  return k < 0 ? 0 - static_cast<std::size_t>(k) : static_cast<std::size_t>(k);
}

/// Picks the k-th diagonal of a matrix; k > 0 is above the main one.
DANUBE_OUTLINE scheduler::index_map diagonal_map(const scheduler::shape& matrix, std::ptrdiff_t k) {
  const std::size_t row = k < 0 ? magnitude(k) : 0, col = k > 0 ? magnitude(k) : 0;
  if (row > matrix.rows || col > matrix.cols) fail<std::out_of_range>("$0 has no diagonal $1", {describe(matrix), k});
  const std::size_t size = matrix.rows - row < matrix.cols - col ? matrix.rows - row : matrix.cols - col;
  return {scheduler::shape::of_vector(size), {row, 1, 0}, {col, 1, 0}};
}

class diagonal_matrix : public scheduler::computation {
 public:
  explicit diagonal_matrix(std::ptrdiff_t k) : k_(k) {}
  bool takes_expressions() const override { return true; }
  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    fill_with_zeros(result);
    assign_view(result.mapped(diagonal_map(result.extent, k_)), operation.children[0]);
  }

 private:
  std::ptrdiff_t k_;
};

/// The square matrix with the vector as its k-th diagonal.
DANUBE_OUTLINE scheduler::tree with_diagonal(const scheduler::tree& x, std::ptrdiff_t k) {
  const std::size_t size = x->extent().rows + magnitude(k);
  return branch(scheduler::op::computed, x->type(), scheduler::shape::of_matrix(size, size), x, {}, {},
                make_counted<diagonal_matrix>(k));
}

DANUBE_OUTLINE scheduler::tree dense_product(const scheduler::tree& matrix, const scheduler::tree& x,
                                             element_type type) {
  if (matrix->extent().cols != x->extent().rows) fail_shapes("prod", matrix->extent(), x->extent());
  return device_specific::row_sums(combine(scheduler::op::multiply, type, matrix, as_rows(x, matrix->extent().rows)));
}

}  // namespace detail

/// The transpose, without conjugation.
template <class X, detail::require_rank<X, 2> = 0>
auto trans(const X& x) {
  return detail::expression_t<detail::element_t<X>, 2, op_trans>(detail::transposed(x.as_tree()));
}

template <class X, detail::require_rank<X, 2> = 0>
auto row(const X& x, std::size_t i) {
  detail::require_index("row", i, x.size1());
  return detail::expression_t<detail::element_t<X>, 1, op_row>(
      reindex(x.as_tree(), {scheduler::shape::of_vector(x.size2()), {i, 0, 0}, {0, 1, 0}}));
}

template <class X, detail::require_rank<X, 2> = 0>
auto column(const X& x, std::size_t j) {
  detail::require_index("column", j, x.size2());
  return detail::expression_t<detail::element_t<X>, 1, op_column>(
      reindex(x.as_tree(), {scheduler::shape::of_vector(x.size1()), {0, 1, 0}, {j, 0, 0}}));
}

/// The k-th diagonal of a matrix; k > 0 is above the main one.
template <class X, detail::require_rank<X, 2> = 0>
auto diag(const X& x, std::ptrdiff_t k = 0) {
  const scheduler::tree& matrix = x.as_tree();
  return detail::expression_t<detail::element_t<X>, 1, op_matrix_diag>(
      reindex(matrix, detail::diagonal_map(matrix->extent(), k)));
}

/// The square matrix with the vector as its k-th diagonal.
template <class X, detail::require_rank<X, 1> = 0>
auto diag(const X& x, std::ptrdiff_t k = 0) {
  return detail::expression_t<detail::element_t<X>, 2, op_vector_diag>(detail::with_diagonal(x.as_tree(), k));
}

namespace linalg {

template <class Matrix, class X, danube::detail::require_rank<Matrix, 2> = 0, danube::detail::require_rank<X, 1> = 0>
auto prod(const Matrix& A, const X& x) {
  using namespace danube::detail;
  using T = typename combination<Matrix, X>::element;
  return expression_t<T, 1, op_prod>(dense_product(A.as_tree(), x.as_tree(), element_type_of<T>()));
}

/// Entry (i, j) is x_i y_j, without conjugation.
template <class X, class Y, danube::detail::require_rank<X, 1> = 0, danube::detail::require_rank<Y, 1> = 0>
auto outer_prod(const X& x, const Y& y) {
  using namespace danube::detail;
  using T = typename combination<X, Y>::element;
  return expression_t<T, 2, op_prod>(combine(scheduler::op::multiply, element_type_of<T>(),
                                             as_columns(x.as_tree(), y.size()), as_rows(y.as_tree(), x.size())));
}

/// One sum for each row.
template <class X, danube::detail::require_rank<X, 2> = 0>
auto row_sum(const X& x) {
  using namespace danube::detail;
  return expression_t<element_t<X>, 1, op_row_sum>(device_specific::row_sums(x.as_tree()));
}

/// One sum for each column.
template <class X, danube::detail::require_rank<X, 2> = 0>
auto column_sum(const X& x) {
  using namespace danube::detail;
  return expression_t<element_t<X>, 1, op_col_sum>(device_specific::row_sums(transposed(x.as_tree())));
}

}  // namespace linalg
}  // namespace danube
