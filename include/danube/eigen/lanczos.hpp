// The largest or smallest eigenvalues of a Hermitian matrix by the Lanczos method, each as often as it is repeated.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/eigen/lanczos/search.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace linalg {

/// An iteration is one product with the matrix.
class lanczos_tag : public danube::detail::spectral::spectrum_tag {
 public:
  /// All three give full reorthogonalisation, which restarts and locking need.
  enum { partial_reorthogonalization, full_reorthogonalization, no_reorthogonalization };

  /// Unless a `tolerance` above 0 is set, it is the precision's epsilon to the power of `exponent`.
  lanczos_tag(double exponent = 0.75, std::size_t count = 10, int reorthogonalization = 0, std::size_t krylov = 100)
      : spectrum_tag(count, spectrum_end::largest, 0, 200000), krylov_size_(krylov) {
    factor(exponent);
    method(reorthogonalization);
  }

  lanczos_tag(spectrum_end end, std::size_t count) : lanczos_tag(0.75, count) { which(end); }

  double factor() const { return factor_; }
  void factor(double exponent) { factor_ = danube::detail::spectral::checked_setting("the factor", exponent); }

  int method() const { return method_; }
  void method(int reorthogonalization) {
    if (reorthogonalization < partial_reorthogonalization || reorthogonalization > no_reorthogonalization) {
      danube::detail::fail<std::invalid_argument>("lanczos_tag has no method $0", {reorthogonalization});
    }
    method_ = reorthogonalization;
  }

  /// The vectors at which the process restarts. A run takes at least 8 more than twice the number of eigenvalues.
  std::size_t krylov_size() const { return krylov_size_; }
  void krylov_size(std::size_t vectors) { krylov_size_ = vectors; }

 private:
  double factor_ = 0;
  int method_ = 0;
  std::size_t krylov_size_;
};

}  // namespace linalg

namespace detail::spectral {

/// Sets the columns of R to `sign` A x - lambda x, and returns their norms.
template <class T>
std::vector<double> true_residuals(const eigen_operator<T>& A, double sign, const view& X,
                                   const std::vector<double>& values, const view& R) {
  vector<real_t<T>> norms(values.size(), A.context());
  A.apply(X, R);
  for (std::size_t j = 0; j < values.size(); ++j) {
    vector_base<T> r(R.column(j));
    scalar<real_t<T>> norm(norms.handle(), j);
    fuse(let(r) = sign * r - values[j] * vector_base<T>(X.column(j)), let(norm) = linalg::norm_2(r));
  }
  const host::small_matrix<double> read(norms.as_view());
  if (!read.is_finite()) fail_not_finite();
  return {read.column(0), read.column(1)};
}

/// Turns the orthonormal vectors X into the Ritz vectors of their span, the largest value first. Returns their
/// residuals.
template <class T>
std::vector<double> polish(const eigen_operator<T>& A, double sign, const view& X, std::vector<double>& values) {
  const std::size_t count = values.size();
  const view R = A.new_block(count);
  true_residuals(A, sign, X, values, R);
  // Products with the small residuals are more accurate than those with A X. The negated matrix gives the order.
  host::small_matrix<host::wide_t<T>> projected(product_of(adjoint(X), R));
  for (std::size_t j = 0; j < count; ++j) projected(j, j) += values[j];
  host::scale(projected.column(0), host::wide_t<T>(-1), count * count);
  const auto pairs = host::hermitian_eigenpairs(projected);
  for (std::size_t j = 0; j < count; ++j) values[j] = static_cast<real_t<T>>(-pairs.values[j]);
  multiply(R, X, pairs.vectors.beside(X));
  copy_entries(X, R);
  return true_residuals(A, sign, X, values, R);
}

/// Writes the eigenvectors to `vectors` unless that is empty.
template <class T>
std::vector<double> lanczos(const eigen_operator<T>& A, const linalg::lanczos_tag& tag, const view& vectors) {
  using linalg::solver_status;
  const std::size_t count = std::min(tag.num_eigenvalues(), A.size());
  if (count == 0) {
    tag.report(solver_status::converged);
    return {};
  }
  const double sign = tag.which() == linalg::spectrum_end::largest ? 1 : -1;
  const double tolerance =
      tag.tolerance() > 0 ? tag.tolerance() : std::pow(epsilon_of(element_type_of<T>()), tag.factor());
  const std::size_t krylov_size = std::min(A.size(), std::max(tag.krylov_size(), 2 * count + 8));
  lanczos_search<T> search(A, {count, krylov_size, tag.max_iterations(), sign, tolerance});

  // The rounding errors of many restarts can leave residuals above their estimates. A new run from the vectors mends
  // that.
  bool is_complete = search.run();
  for (int repairs = 0;; ++repairs) {
    std::vector<double>& values = search.values();
    const std::vector<double> residuals = polish(A, sign, search.vectors(), values);
    std::size_t good = 0;
    while (good < count && residuals[good] <= search.allowance(values[good], attainable_roundings)) ++good;
    if (good == count || !is_complete || repairs == 2) {
      const solver_status failure = is_complete ? solver_status::stagnation : solver_status::iteration_limit;
      tag.report(is_complete && good == count ? solver_status::converged : failure, search.products(), residuals);
      if (!vectors.extent.empty()) copy_entries(vectors, search.vectors());
      for (double& value : values) value = sign * value + 0.0;
      return values;
    }
    is_complete = search.run_again(good);
  }
}

}  // namespace detail::spectral

namespace linalg {

/// The eigenvalues from the tag's end of the spectrum inwards. Failing to converge is reported in the tag, not thrown.
template <class Matrix>
auto eig(const Matrix& A, const lanczos_tag& tag) {
  using namespace danube::detail::spectral;
  using T = operator_element_t<Matrix>;
  tag.report(solver_status::not_run);
  return rounded<real_t<T>>(lanczos(eigen_operator<T>(A, {}), tag, no_vectors()));
}

/// Also sets the first columns of V to orthonormal eigenvectors, if they are to be computed. An empty V is resized.
template <class Matrix, class Vectors>
auto eig(const Matrix& A, Vectors&& V, const lanczos_tag& tag, bool compute_eigenvectors = true) {
  using namespace danube::detail::spectral;
  using T = problem_element_t<Matrix, Vectors>;
  tag.report(solver_status::not_run);
  const eigen_operator<T> map(A, home_of(V));
  if (!compute_eigenvectors) return rounded<real_t<T>>(lanczos(map, tag, no_vectors()));
  return with_vectors(map, V, tag, [&](const view& room) { return lanczos(map, tag, room); });
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
