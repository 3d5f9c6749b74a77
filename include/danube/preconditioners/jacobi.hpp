// The Jacobi preconditioner: division by the diagonal.
#pragma once

#include <cstddef>

#include "danube/preconditioners/preconditioner_base.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

namespace danube {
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
    danube::detail::apply_in_place<T>(*this, v, diagonal_.context());
  }

 private:
  jacobi_tag tag_;
  vector<T> diagonal_;
};

}  // namespace linalg
}  // namespace danube
