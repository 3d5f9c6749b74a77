// The eigenvalue of largest magnitude of any square matrix, by power iteration.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "danube/dense/noise.hpp"
#include "danube/device_specific/repeated_statements.hpp"
#include "danube/eigen/eigen_operator.hpp"
#include "danube/solvers/scalar_formulas.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace linalg {

class power_iter_tag : public eigen_tag {
 public:
  /// The run has converged once the estimate changes by less than `tolerance` in a step and the residual is below the
  /// root of that, both relative to the estimate.
  power_iter_tag(double tolerance = 1e-8, std::size_t max_iterations = 50000) : eigen_tag(max_iterations) {
    factor(tolerance);
  }

  double factor() const { return factor_; }
  void factor(double tolerance) { factor_ = danube::detail::spectral::checked_setting("a tolerance", tolerance); }

 private:
  double factor_ = 0;
};

}  // namespace linalg

namespace detail::spectral {

/// Keeps x of length 1, and y = A x.
template <class T>
class power_iteration {
  using real = real_t<T>;

 public:
  /// A has rows. The start is positive, and so favours the positive eigenvalue of a matrix without negative entries.
  explicit power_iteration(const eigen_operator<T>& A)
      : x_(A.size(), A.context()), y_(noise<T>(A.size(), 0, A.context()) + 1), lengths_(2, A.context()) {
    using namespace linalg;
    // If y is zero, x is an eigenvector and stays.
    step_.add(let(x_) = element_select(length_, y_ / length_, x_)).add(let(previous_) = length_);
    step_.add(let(y_) = A(x_)).add(let(length_) = norm_2(y_));
    length_ = norm_2(y_);
  }

  /// Takes the steps, and returns the length of y.
  double advance(std::size_t steps) {
    for (std::size_t i = 0; i < steps; ++i) step_.run();
    download(lengths_.as_tree(), seen_);
    if (!std::isfinite(seen_[0])) fail_not_finite();
    return seen_[0];
  }

  T run(const linalg::power_iter_tag& tag) {
    const double tolerance = std::max<double>(tag.factor(), 4 * std::numeric_limits<real>::epsilon());
    advance(1);
    for (std::size_t iterations = 1, averages = 0;;) {
      const double length = seen_[0];
      const bool is_settled = length == 0 || (iterations > 1 && std::abs(length - seen_[1]) <= tolerance * length);
      if (is_settled || iterations >= tag.max_iterations()) {
        const T quotient = linalg::inner_prod(x_, y_);
        const T value = quotient == T(0) ? T(seen_[0]) : quotient / std::abs(quotient) * seen_[0];
        const real residual = linalg::norm_2(y_ - value * x_);
        const bool converged = is_settled && residual <= std::sqrt(tolerance) * length;
        if (converged || iterations >= tag.max_iterations()) {
          tag.report(converged ? linalg::solver_status::converged : linalg::solver_status::iteration_limit, iterations,
                     {residual});
          return value;
        }
        // With eigenvalues of opposite sign, x swings between two vectors whose mean is an eigenvector.
        if (averages++ == 0) fuse(let(y_) = y_ + value * x_, let(length_) = linalg::norm_2(y_));
      }
      const std::size_t steps =
          std::min(std::clamp<std::size_t>(iterations / 4, 2, 16), tag.max_iterations() - iterations);
      advance(steps);
      iterations += steps;
    }
  }

  const vector<T>& eigenvector() const { return x_; }

 private:
  vector<T> x_, y_;
  vector<real> lengths_;
  scalar<real> length_{lengths_.handle(), 0}, previous_{lengths_.handle(), 1};
  real seen_[2] = {};
  device_specific::repeated_statements step_;
};

/// Sets `eigenvector`, which is empty.
template <class T>
T dominant_eigenpair(const eigen_operator<T>& A, const linalg::power_iter_tag& tag, vector<T>& eigenvector) {
  if (A.size() == 0) {
    tag.report(linalg::solver_status::converged);
    return 0;
  }
  power_iteration<T> method(A);
  const T value = method.run(tag);
  eigenvector.own(method.eigenvector().as_view());
  return value;
}

}  // namespace detail::spectral

namespace linalg {

/// The eigenvalue of largest magnitude, with its sign. Failing to converge is reported in the tag, not thrown.
template <class Matrix>
auto eig(const Matrix& A, const power_iter_tag& tag) {
  using namespace danube::detail::spectral;
  using T = operator_element_t<Matrix>;
  tag.report(solver_status::not_run);
  vector<T> unused;
  return dominant_eigenpair(eigen_operator<T>(A, {}), tag, unused);
}

/// Also sets `eigenvector`, of the device or the host, to length 1. What it held is not used.
template <class Matrix, class Vector>
auto eig(const Matrix& A, const power_iter_tag& tag, Vector&& eigenvector) {
  using namespace danube::detail::spectral;
  using T = problem_element_t<Matrix, Vector>;
  tag.report(solver_status::not_run);
  const eigen_operator<T> map(A, home_of(eigenvector));
  if (const auto size = static_cast<std::size_t>(eigenvector.size()); size != 0) {
    require_same_shape("the eigenvector", scheduler::shape::of_vector(map.size()), scheduler::shape::of_vector(size));
  }
  vector<T> x;
  const T value = dominant_eigenpair(map, tag, x);
  if constexpr (danube::detail::is_operand_v<Vector>) {
    danube::copy(x, eigenvector);
  } else {
    eigenvector = danube::detail::from_device<std::decay_t<Vector>>(std::move(x));
  }
  return value;
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
