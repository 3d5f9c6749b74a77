// What every iterative solver is asked for, and what it reports.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/support/text.hpp"

DANUBE_COLD_BEGIN
namespace danube::linalg {

enum class solver_status {
  not_run,
  converged,  ///< The residual b - A x, computed afresh, meets the tolerance.
  iteration_limit,
  stagnation,        ///< Further iterations do not reduce the residual: usually the limit of the precision.
  breakdown,         ///< The method cannot go on: the matrix or preconditioner lacks a property that it needs.
  non_finite_input,  ///< The matrix, right side or initial guess holds an infinity or NaN.
  stopped_by_monitor,
};

constexpr const char* to_string(solver_status status) {
  constexpr const char* names[] = {"not run",   "converged",        "iteration limit",   "stagnation",
                                   "breakdown", "non-finite input", "stopped by monitor"};
  return names[static_cast<int>(status)];
}

/// The base of all solvers' tags. A solve writes its outcome through the const tag, so each thread needs its own.
class solver_tag {
 public:
  /// Whether the method takes rectangular matrices.
  static constexpr bool is_least_squares = false;

  double tolerance() const { return tolerance_; }
  std::size_t max_iterations() const { return max_iterations_; }
  /// A residual norm that counts as converged whatever b is; 0 at first.
  double abs_tolerance() const { return abs_tolerance_; }
  void abs_tolerance(double norm) { abs_tolerance_ = checked(norm); }

  std::size_t iters() const { return iterations_; }
  /// The norm of b - A x, computed afresh, over that of b.
  double error() const { return error_; }
  solver_status status() const { return status_; }
  bool converged() const { return status_ == solver_status::converged; }

  void report(solver_status status, std::size_t iterations, double error) const {
    status_ = status;
    iterations_ = iterations;
    error_ = error;
  }

 protected:
  solver_tag(double tolerance, std::size_t max_iterations)
      : tolerance_(checked(tolerance)), max_iterations_(max_iterations) {}

  static std::size_t positive(const char* what, std::size_t count) {
    if (count == 0) danube::detail::fail<std::invalid_argument>("$0 must be at least 1", {what});
    return count;
  }

 private:
  static double checked(double tolerance) {
    if (!(tolerance >= 0)) danube::detail::fail<std::invalid_argument>("a tolerance cannot be negative or NaN");
    return tolerance;
  }

  double tolerance_, abs_tolerance_ = 0;
  std::size_t max_iterations_;
  mutable solver_status status_ = solver_status::not_run;
  mutable std::size_t iterations_ = 0;
  mutable double error_ = 0;
};

}  // namespace danube::linalg
DANUBE_COLD_END
