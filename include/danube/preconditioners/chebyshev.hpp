// A Chebyshev polynomial in D^-1 A, for Hermitian definite matrices. Its interval ends at Gershgorin's bound, which no
// eigenvalue exceeds, so the preconditioner is definite too.
#pragma once

#include <cmath>
#include <cstddef>
#include <stdexcept>

#include "danube/preconditioners/kept_pattern.hpp"
#include "danube/preconditioners/row_scaling.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace linalg {

class chebyshev_tag {
 public:
  /// `products` with A in each application, aimed at the eigenvalues from the largest down to 1 / `ratio` of it.
  explicit chebyshev_tag(std::size_t products = 3, double ratio = 30) : degree_(products), ratio_(ratio) {
    if (!std::isfinite(ratio) || ratio <= 1)
      danube::detail::fail<std::invalid_argument>("the ratio of the eigenvalues must exceed 1");
  }
  std::size_t degree() const { return degree_; }
  double eigenvalue_ratio() const { return ratio_; }

 private:
  std::size_t degree_;
  double ratio_;
};

}  // namespace linalg

namespace detail {

template <class T>
class chebyshev_polynomial final : public scheduler::computation {
  using real = real_t<T>;

 public:
  chebyshev_polynomial(const csr_arrays& A, const linalg::chebyshev_tag& tag)
      : diagonal_(nonzero_diagonal(A)), degree_(tag.degree()) {
    if (A.rows == 0) return;
    A_ = linear_map<T>::of_storage(repeated_packer().packed(duplicated(A, A.context())));
    const real largest = linalg::norm_inf(linalg::element_div(vector<T>(row_norms(A, 1)), diagonal_));
    centre_ = (largest + largest / static_cast<real>(tag.eigenvalue_ratio())) / 2;
    radius_ = largest - centre_;
  }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    const vector<T> r(operation.child(0).value);
    vector<T> z(result);
    vector<T> step(allocate_view(result.type, result.extent, diagonal_.context()));
    fuse(let(step) = linalg::element_div(r, diagonal_) / centre_, let(z) = step);
    real rho = radius_ / centre_;
    for (std::size_t k = 0; k < degree_; ++k) {
      const real next = 1 / (2 * centre_ / radius_ - rho);
      step = next * rho * step + 2 * next / radius_ * linalg::element_div(r - A_(z), diagonal_);
      z += step;
      rho = next;
    }
  }

 private:
  vector<T> diagonal_;
  std::size_t degree_;
  linear_map<T> A_;
  real centre_ = 1, radius_ = 1;
};

}  // namespace detail

namespace linalg {

template <class Matrix>
class chebyshev_precond
    : public danube::detail::computed_preconditioner<typename danube::detail::matrix_element<Matrix>::type> {
  using T = typename danube::detail::matrix_element<Matrix>::type;

 public:
  explicit chebyshev_precond(const Matrix& A, const chebyshev_tag& tag = chebyshev_tag()) : tag_(tag) { update(A); }

  /// Takes a new matrix.
  void update(const Matrix& A) {
    const danube::detail::csr_arrays arrays = danube::detail::csr_of(A);
    this->use(danube::detail::make_counted<danube::detail::chebyshev_polynomial<T>>(arrays, tag_), arrays);
  }

 private:
  chebyshev_tag tag_;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
