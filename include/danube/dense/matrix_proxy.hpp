// Ranges and slices of matrices. Copying one gives another view; assigning to one writes the entries.
#pragma once

#include "danube/dense/matrix_base.hpp"
#include "danube/dense/vector_proxy.hpp"

namespace danube {
namespace detail {

inline matrix_window part_of(matrix_window whole, const slice& rows, const slice& cols) {
  whole.rows = whole.rows.select(rows);
  whole.cols = whole.cols.select(cols);
  // An empty part at the end of a strided view would start beyond the array.
  if (rows.size() == 0) whole.rows = {};
  if (cols.size() == 0) whole.cols = {};
  return whole;
}

template <class Matrix, class Indices>
class matrix_proxy : public matrix_base<typename Matrix::cpu_value_type> {
  using base = matrix_base<typename Matrix::cpu_value_type>;

 public:
  using viewed_type = Matrix;

  matrix_proxy(const base& whole, const Indices& rows, const Indices& cols)
      : base(whole.handle(), part_of(whole.window(), rows, cols)) {}
  // NOLINTNEXTLINE(bugprone-copy-constructor-init)
  matrix_proxy(const matrix_proxy& other) : base(other.handle(), other.window()) {}
  matrix_proxy& operator=(const matrix_proxy&) = default;
  using base::operator=;
  ~matrix_proxy() = default;
};

}  // namespace detail

template <class Matrix>
class matrix_range : public detail::matrix_proxy<Matrix, range> {
 public:
  using detail::matrix_proxy<Matrix, range>::matrix_proxy;
  using detail::matrix_proxy<Matrix, range>::operator=;
};

template <class Matrix>
class matrix_slice : public detail::matrix_proxy<Matrix, slice> {
 public:
  using detail::matrix_proxy<Matrix, slice>::matrix_proxy;
  using detail::matrix_proxy<Matrix, slice>::operator=;
};

// As for the views of vectors.
namespace view_swaps {

template <class Matrix>
void swap(matrix_range<Matrix>& A, matrix_range<Matrix>& B) {
  detail::swap_entries(A.as_target(), B.as_target());
}

template <class Matrix>
void swap(matrix_slice<Matrix>& A, matrix_slice<Matrix>& B) {
  detail::swap_entries(A.as_target(), B.as_target());
}

}  // namespace view_swaps
using view_swaps::swap;  // NOLINT(misc-unused-using-decls)

template <class Matrix, detail::require_rank<Matrix, 2> = 0>
matrix_range<typename detail::viewed_container<Matrix>::type> project(const Matrix& whole, const range& rows,
                                                                      const range& cols) {
  return {whole, rows, cols};
}

template <class Matrix, detail::require_rank<Matrix, 2> = 0>
matrix_slice<typename detail::viewed_container<Matrix>::type> project(const Matrix& whole, const slice& rows,
                                                                      const slice& cols) {
  return {whole, rows, cols};
}

template <class Matrix>
matrix_slice<Matrix> project(const matrix_slice<Matrix>& whole, const range& rows, const range& cols) {
  return {whole, rows, cols};
}

}  // namespace danube

// For calls that spell out std::swap.
namespace std {
using danube::view_swaps::swap;  // NOLINT(misc-unused-using-decls)
}  // namespace std
