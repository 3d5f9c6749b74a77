// The Jacobi preconditioner: division by the diagonal.
#pragma once

#include <cstddef>

#include "danube/solvers/solve.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

namespace danube {

namespace detail {

/// The element type of a sparse matrix on the device or the host.
template <class Matrix, bool = is_map_rows_v<Matrix>>
struct matrix_element {
  using type = number_t<Matrix>;
};
template <class Matrix>
struct matrix_element<Matrix, true> {
  using type = typename Matrix::value_type::mapped_type;
};

/// The ordered arrays of a sparse matrix, which is uploaded if it is on the host.
template <class Matrix>
csr_arrays csr_of(const Matrix& A) {
  if constexpr (is_sparse_v<Matrix>) {
    return A.to_csr();
  } else {
    compressed_matrix<typename matrix_element<Matrix>::type> uploaded(0, traits::size1(A));
    danube::copy(A, uploaded);
    return uploaded.to_csr();
  }
}

}  // namespace detail

namespace linalg {

struct jacobi_tag {
  /// Divides by the magnitudes of the diagonal, which gives MINRES the definite preconditioner that it needs.
  static jacobi_tag absolute() { return {true}; }

  bool takes_magnitudes = false;
};

/// Throws `zero_on_diagonal_exception`, naming the row, if a diagonal entry is zero or missing.
template <class Matrix>
class jacobi_precond {
  using T = typename danube::detail::matrix_element<Matrix>::type;

 public:
  explicit jacobi_precond(const Matrix& A, const jacobi_tag& tag = {}) : tag_(tag) { update(A); }

  /// Takes the diagonal of a new matrix.
  void update(const Matrix& A) {
    diagonal_.own(danube::detail::nonzero_diagonal(danube::detail::csr_of(A)));
    if (tag_.takes_magnitudes) diagonal_ = element_abs(diagonal_);
  }

  template <class X>
  auto applied_to(const X& r) const {
    return element_div(r, diagonal_);
  }

  template <class Vector>
  void apply(Vector& v) const {
    if constexpr (danube::detail::is_operand_v<Vector>) {
      v = applied_to(v);
    } else {
      danube::copy(applied_to(danube::detail::on_device<T>(v, diagonal_.context())), v);
    }
  }

 private:
  jacobi_tag tag_;
  vector<T> diagonal_;
};

}  // namespace linalg
}  // namespace danube
