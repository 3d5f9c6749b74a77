// The smallest or largest eigenvalues of A x = lambda B x, for a Hermitian A and a positive definite B, by the locally
// optimal block preconditioned conjugate gradient method (A. Knyazev, 2001).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "danube/eigen/lobpcg/search_space.hpp"
#include "danube/eigen/power_iteration.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace linalg {

/// An iteration applies the preconditioner and each matrix to a block of vectors.
class lobpcg_tag : public danube::detail::spectral::spectrum_tag {
 public:
  explicit lobpcg_tag(std::size_t count = 10, double tolerance = 1e-8, std::size_t max_iterations = 1000)
      : spectrum_tag(count, spectrum_end::smallest, tolerance, max_iterations) {}

  /// Whether the matrix for the eigenvectors holds a guess at them.
  bool has_initial_guess() const { return has_guess_; }
  void has_initial_guess(bool given) { has_guess_ = given; }

 private:
  bool has_guess_ = false;
};

}  // namespace linalg

namespace detail::spectral {

template <class T>
class lobpcg_method {
  using real = real_t<T>;

 public:
  /// A has rows, and the tag asks for eigenvalues. A null B is the identity.
  lobpcg_method(const eigen_operator<T>& A, const eigen_operator<T>* B, const linear_map<T>& M,
                const linalg::lobpcg_tag& tag)
      : A_(A), B_(B), M_(M), tag_(tag) {}

  /// Reads the guess, if there is one, from `vectors`, and writes the eigenvectors there unless that is empty.
  std::vector<double> run(const view& vectors) {
    start(tag_.has_initial_guess() ? vectors : no_vectors());
    std::size_t iterations = 0, refreshed = 0, improved = 0;
    double least_lag = HUGE_VAL;
    for (bool is_fresh = false, is_stuck = false;;) {
      measure();
      const double lag = lag_behind(2);
      if (lag < 0.99 * least_lag) least_lag = lag, improved = iterations;
      const bool is_acceptable = lag_behind(attainable_roundings) <= 1;
      const bool has_stalled = iterations - improved >= std::max<std::size_t>(5, iterations / 8);
      const bool stops = lag <= 1 || (is_acceptable && has_stalled) || is_stuck || iterations >= tag_.max_iterations();
      if (!is_fresh && (stops || iterations - refreshed >= 50)) {
        space_.refresh();
        is_fresh = true;
        refreshed = iterations;
      } else if (stops) {
        using linalg::solver_status;
        const solver_status failure = is_stuck ? solver_status::stagnation : solver_status::iteration_limit;
        return finish(is_acceptable ? solver_status::converged : failure, iterations, vectors);
      } else {
        is_stuck = !iterate();
        is_fresh = false;
        ++iterations;
      }
    }
  }

 private:
  static constexpr double epsilon = epsilon_of(element_type_of<T>());

  static double norm_of(const eigen_operator<T>& matrix) { return power_iteration<T>(matrix).advance(6); }

  /// Writes the vector, scaled to length 1, as new direction j.
  void propose(std::size_t j, const scheduler::tree& direction) {
    vector_base<T> w(space_.basis().column(space_.size() + j));
    fuse(let(w) = expression_t<T, 1, op_prod>(direction), let(length_) = linalg::norm_2(w),
         let(length_) = inverse_or_zero(length_), let(w) *= length_);
  }

  /// Noise is always added, since a guess may lack an eigenvector altogether.
  void start(const view& guess) {
    for (std::size_t j = 0; j < guess.extent.cols; ++j) propose(j, leaf(guess.column(j)));
    space_.expand(guess.extent.cols);
    for (std::size_t round = 0; round == 0 || space_.size() < block_; ++round) {
      if (round == 8) host::fail_indefinite();
      const std::size_t count = round == 0 ? block_ : block_ - space_.size();
      for (std::size_t j = 0; j < count; ++j)
        propose(j, noise<T>(A_.size(), 1 + round * block_ + j, A_.context()).as_tree());
      space_.expand(count);
    }
    values_ = space_.contract(block_, sign_, {});
  }

  /// Puts the residuals into the spare vectors, and reads their norms and those of x and B x.
  void measure() {
    using linalg::norm_2;
    for (std::size_t j = 0; j < block_; ++j) {
      vector_base<T> r(space_.spare().column(j));
      const vector_base<T> x(space_.basis().column(j)), image(space_.images().column(j)),
          mass(space_.masses().column(j));
      scalar<real> residual(norms_.memory, 3 * j), x_norm(norms_.memory, 3 * j + 1),
          mass_norm(norms_.memory, 3 * j + 2);
      fuse(let(r) = image - values_[j] * mass, let(residual) = norm_2(r), let(x_norm) = norm_2(x),
           let(mass_norm) = norm_2(mass));
    }
    measured_ = host::small_matrix<double>(norms_);
  }

  /// The residual of a pair over its goal, which is no less than so many roundings of the products.
  double lag_of(std::size_t j, double roundings) const {
    const double magnitude = std::abs(values_[j]), residual = measured_(0, j);
    const double floor = roundings * epsilon * (a_norm_ + magnitude * b_norm_) * measured_(1, j);
    return residual == 0 ? 0 : residual / std::max(tag_.tolerance() * magnitude * measured_(2, j), floor);
  }

  double lag_behind(double roundings) const {
    double lag = 0;
    for (std::size_t j = 0; j < count_; ++j) lag = std::max(lag, lag_of(j, roundings));
    return lag;
  }

  /// Converged vectors stay in the basis but add no direction. Returns false if the others add none either.
  bool iterate() {
    std::vector<std::size_t> active;
    for (std::size_t j = 0; j < block_; ++j) {
      if (lag_of(j, 2) <= 1) continue;
      propose(active.size(), M_(vector_base<T>(space_.spare().column(j))).as_tree());
      active.push_back(j);
    }
    if (!space_.expand(active.size())) return false;
    values_ = space_.contract(block_, sign_, active);
    return true;
  }

  std::vector<double> finish(linalg::solver_status status, std::size_t iterations, const view& vectors) {
    std::vector<double> residuals(count_);
    for (std::size_t j = 0; j < count_; ++j) residuals[j] = measured_(0, j);
    tag_.report(status, iterations, residuals);
    if (!vectors.extent.empty()) copy_entries(vectors, columns_of(space_.basis(), 0, count_));
    values_.resize(count_);
    return values_;
  }

  const eigen_operator<T>&A_, *B_;
  const linear_map<T>& M_;
  const linalg::lobpcg_tag& tag_;
  const double sign_ = tag_.which() == linalg::spectrum_end::smallest ? 1 : -1;
  const double a_norm_ = norm_of(A_), b_norm_ = B_ != nullptr ? norm_of(*B_) : 0;
  const std::size_t count_ = std::min(tag_.num_eigenvalues(), A_.size());
  /// A few vectors more than are wanted keep a cluster that the count cuts through from slowing the last ones down.
  const std::size_t block_ = std::min(A_.size(), count_ + std::max<std::size_t>(2, count_ / 4));
  search_space<T> space_{A_, B_, 3 * block_};
  view norms_ = allocate_view(element_type_of<real>(), scheduler::shape::of_matrix(3, block_), A_.context(), true);
  scalar<real> length_{0, A_.context()};
  host::small_matrix<double> measured_;
  std::vector<double> values_;
};

template <class T>
std::vector<double> lobpcg(const eigen_operator<T>& A, const eigen_operator<T>* B, const linear_map<T>& M,
                           const linalg::lobpcg_tag& tag, const view& vectors) {
  if (B != nullptr && B->size() != A.size()) {
    fail<std::invalid_argument>("the matrix has $0 rows, but the mass matrix $1", {A.size(), B->size()});
  }
  if (B != nullptr && A.size() > 0) scheduler::require_same_context(&A.context(), &B->context());
  if (A.size() > 0 && tag.num_eigenvalues() > 0) return lobpcg_method<T>(A, B, M, tag).run(vectors);
  tag.report(linalg::solver_status::converged);
  return {};
}

template <class T, class Vectors>
auto lobpcg_into(Vectors& V, const eigen_operator<T>& A, const eigen_operator<T>* B, const linear_map<T>& M,
                 const linalg::lobpcg_tag& tag) {
  if (tag.has_initial_guess() && A.size() > 0 && tag.num_eigenvalues() > 0 && host_shape(V).empty()) {
    fail<std::invalid_argument>("the tag promises an initial guess, but the matrix for it is empty");
  }
  return with_vectors(A, V, tag, [&](const view& room) { return lobpcg(A, B, M, tag, room); });
}

}  // namespace detail::spectral

namespace linalg {

/// The eigenvalues from the tag's end of the spectrum inwards. For the smallest, M should approximate A and be positive
/// definite. Failing to converge is reported in the tag, not thrown.
template <class Matrix, class Preconditioner = no_precond>
auto eig(const Matrix& A, const lobpcg_tag& tag, const Preconditioner& M = {}) {
  using namespace danube::detail::spectral;
  using T = operator_element_t<Matrix>;
  tag.report(solver_status::not_run);
  const auto inverse = danube::detail::linear_map<T>::of_preconditioner(M);
  return rounded<real_t<T>>(lobpcg<T>(eigen_operator<T>(A, {}), nullptr, inverse, tag, no_vectors()));
}

/// Also sets the first columns of V to orthonormal eigenvectors. An empty V is resized.
template <class Matrix, class Vectors, class Preconditioner = no_precond>
auto eig(const Matrix& A, Vectors&& V, const lobpcg_tag& tag, const Preconditioner& M = {}) {
  using namespace danube::detail::spectral;
  using T = problem_element_t<Matrix, Vectors>;
  tag.report(solver_status::not_run);
  const auto inverse = danube::detail::linear_map<T>::of_preconditioner(M);
  return lobpcg_into<T>(V, eigen_operator<T>(A, home_of(V)), nullptr, inverse, tag);
}

/// The same for A x = lambda B x, with V^H B V = I.
template <class Matrix, class Mass, class Vectors, class Preconditioner = no_precond>
auto eig(const Matrix& A, const Mass& B, Vectors&& V, const lobpcg_tag& tag, const Preconditioner& M = {}) {
  using namespace danube::detail::spectral;
  using T = problem_element_t<Matrix, Vectors>;
  tag.report(solver_status::not_run);
  const eigen_operator<T> stiffness(A, home_of(V)), mass(B, stiffness.context());
  return lobpcg_into<T>(V, stiffness, &mass, danube::detail::linear_map<T>::of_preconditioner(M), tag);
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
