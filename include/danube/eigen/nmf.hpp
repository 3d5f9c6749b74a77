// Nonnegative matrix factorisation by multiplicative updates (D. Lee and H. Seung, 2001).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/eigen/blocks.hpp"
#include "danube/eigen/eigen_tag.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace linalg {

/// The error is the Frobenius norm of V - W H, over its value after the first step. A run writes its outcome through
/// the const object, so each thread needs its own.
class nmf_config {
 public:
  nmf_config(double error = 1e-4, double change = 1e-5, std::size_t max_iterations = 10000, std::size_t steps = 100)
      : max_iterations_(max_iterations) {
    tolerance(error);
    stagnation_tolerance(change);
    check_after_steps(steps);
  }

  /// The error below which the run has converged.
  double tolerance() const { return tolerance_; }
  void tolerance(double error) { tolerance_ = danube::detail::spectral::checked_setting("a tolerance", error); }

  /// The run stagnates once the error's relative change for each step is below this at two checks in a row.
  double stagnation_tolerance() const { return stagnation_; }
  void stagnation_tolerance(double change) {
    stagnation_ = danube::detail::spectral::checked_setting("a tolerance", change);
  }

  std::size_t max_iterations() const { return max_iterations_; }
  void max_iterations(std::size_t most) { max_iterations_ = most; }

  std::size_t check_after_steps() const { return check_after_steps_; }
  void check_after_steps(std::size_t steps) {
    if (steps == 0) danube::detail::fail<std::invalid_argument>("the steps between checks must be at least 1");
    check_after_steps_ = steps;
  }

  /// Has no effect, since the library never prints; see `relative_errors`.
  bool print_relative_error() const { return prints_; }
  void print_relative_error(bool prints) { prints_ = prints; }

  std::size_t iters() const { return iterations_; }
  solver_status status() const { return status_; }
  /// The error at each check of the last run. The last is that of the result.
  const std::vector<double>& relative_errors() const { return errors_; }

  void report(solver_status status, std::size_t iterations = 0, std::vector<double> errors = {}) const {
    status_ = status;
    iterations_ = iterations;
    errors_ = std::move(errors);
  }

 private:
  double tolerance_ = 0, stagnation_ = 0;
  std::size_t max_iterations_, check_after_steps_ = 1;
  bool prints_ = false;
  mutable solver_status status_ = solver_status::not_run;
  mutable std::size_t iterations_ = 0;
  mutable std::vector<double> errors_;
};

}  // namespace linalg

namespace detail::spectral {

/// Works on copies of W and the transpose of H, with all three matrices scaled by powers of two to entries near 1.
template <class T>
class multiplicative_updates {
  using matrix = expression_t<T, 2, op_element>;

 public:
  multiplicative_updates(const view& V, const view& W, const view& H)
      : V_(V),
        v_unit_(unit_of(V, "V")),
        w_unit_(unit_of(W, "W")),
        W_(start_from(W, w_unit_)),
        H_(start_from(H.transposed(), unit_of(H, "H"))) {}

  void run(const linalg::nmf_config& config) {
    using linalg::solver_status;
    std::vector<double> errors;
    double first = 0;
    for (std::size_t iterations = 1, checked = 0, stagnant = 0;; ++iterations) {
      update(H_, V_.transposed(), W_);
      update(W_, V_, H_);
      const bool is_last = iterations == config.max_iterations();
      if ((iterations - 1) % config.check_after_steps() != 0 && !is_last) continue;
      const double distance = error();
      if (errors.empty()) first = distance;
      const double now = distance == 0 ? 0 : distance / first;
      const double least_change = config.stagnation_tolerance() * now * static_cast<double>(iterations - checked);
      stagnant = !errors.empty() && std::abs(now - errors.back()) < least_change ? stagnant + 1 : 0;
      errors.push_back(now);
      checked = iterations;
      if (now < config.tolerance() || now == 0) return config.report(solver_status::converged, iterations, errors);
      if (stagnant == 2) return config.report(solver_status::stagnation, iterations, errors);
      if (is_last) return config.report(solver_status::iteration_limit, iterations, errors);
    }
  }

  void write_to(const view& W, const view& H) const {
    // W keeps its magnitude, unless H could not make up for it.
    const bool is_extreme =
        std::abs(std::ilogb(v_unit_) - std::ilogb(w_unit_)) > std::numeric_limits<T>::max_exponent / 2;
    const double w_unit = is_extreme ? std::ldexp(1.0, std::ilogb(v_unit_) / 2) : w_unit_;
    assign_view(W, (matrix(leaf(W_)) * w_unit).as_tree());
    assign_view(H.transposed(), (matrix(leaf(H_)) * (v_unit_ / w_unit)).as_tree());
  }

 private:
  /// A normal power of two near the largest entry, as is its inverse.
  static double unit_of(const view& entries, const char* name) {
    const matrix A(leaf(entries));
    const T least = linalg::min(A), largest = linalg::max(A);
    if (!(least >= 0) || !std::isfinite(largest)) {
      fail<std::invalid_argument>("$0 has an entry that is negative or not finite", {name});
    }
    const int reach = -std::numeric_limits<T>::min_exponent;
    return largest == 0 ? 1 : std::ldexp(1.0, std::clamp(std::ilogb(largest), -reach, reach));
  }

  /// A factor of zeros would stay so, and starts as ones instead.
  static view start_from(const view& given, double unit) {
    const matrix A(leaf(given));
    const T largest = linalg::max(A);
    return evaluated((A / unit + (largest == 0 ? 1 : 0)).as_tree(), given.type, true);
  }

  /// One step for F in V = F G^T.
  void update(const view& F, const view& V, const view& G) const {
    const view target = new_columns(F, F.extent.rows, F.extent.cols);
    multiply(target, V, G, 1 / v_unit_);
    const matrix now(leaf(F)), reached(leaf(product_of(F, product_of(G.transposed(), G))));
    const auto share = linalg::element_select(reached, linalg::element_div(now, reached), 0);
    assign_view(F, linalg::element_prod(share, matrix(leaf(target))).as_tree());
  }

  double error() const {
    const view product = product_of(W_, H_.transposed());
    const T norm = linalg::norm_frobenius(matrix(leaf(V_)) / v_unit_ - matrix(leaf(product)));
    if (!std::isfinite(norm)) fail<std::overflow_error>("the factors of the matrix have left the range of its type");
    return norm;
  }

  view V_;
  double v_unit_, w_unit_;
  view W_, H_;
};

}  // namespace detail::spectral

namespace linalg {

/// Improves W and H so that W H comes near V. None of the three has a negative entry.
template <class Matrix, class Left, class Right, danube::detail::require_rank<Matrix, 2> = 0>
void nmf(const Matrix& V, Left&& W, Right&& H, const nmf_config& config = {}) {
  using namespace danube::detail;
  using T = element_t<Matrix>;
  static_assert(
      std::is_floating_point_v<T> && std::is_same_v<element_t<Left>, T> && std::is_same_v<element_t<Right>, T>,
      "nmf takes three matrices of float, or three of double");
  config.report(solver_status::not_run);
  const scheduler::view v = viewed(V.as_tree()), w = W.as_target()->value, h = H.as_target()->value;
  if (w.extent.rows != v.extent.rows || h.extent.cols != v.extent.cols || w.extent.cols != h.extent.rows) {
    fail<std::invalid_argument>("size mismatch in nmf: $0 is not the product of $1 and $2",
                                {describe(v.extent), describe(w.extent), describe(h.extent)});
  }
  if (w.extent.empty() || h.extent.empty()) return config.report(solver_status::converged);
  for (const scheduler::view* factor : {&w, &h})
    scheduler::require_same_context(&v.memory.context(), &factor->memory.context());
  if (overlap(w, h) || identical(v, w) || identical(v, h))
    fail<std::invalid_argument>("the matrices of nmf must not share memory");
  spectral::multiplicative_updates<T> method(v, w, h);
  if (config.max_iterations() == 0) return config.report(solver_status::iteration_limit);
  method.run(config);
  method.write_to(w, h);
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
