// What every iterative solver is asked for, and what it reports.
#pragma once

#include <cmath>
#include <cstddef>
#include <stdexcept>

#include "danube/support/counted.hpp"
#include "danube/support/sequence.hpp"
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

/// How the solve with one right side went.
struct solver_outcome {
  solver_status status = solver_status::not_run;
  std::size_t iterations = 0;
  double error = 0;  ///< The norm of b - A x, computed afresh, over that of b.

  bool converged() const { return status == solver_status::converged; }
};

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

  /// With several right sides: the most iterations, the largest error, and the status of the first that failed.
  const solver_outcome& outcome() const { return outcome_; }
  std::size_t iters() const { return outcome_.iterations; }
  double error() const { return outcome_.error; }
  solver_status status() const { return outcome_.status; }
  bool converged() const { return outcome_.converged(); }

  /// The right sides of the last solve, and the outcome of each.
  std::size_t columns() const { return columns_; }
  const solver_outcome& outcome(std::size_t column) const {
    if (column >= columns_)
      danube::detail::fail<std::out_of_range>("the last solve had $0 right sides, and so no column $1",
                                              {columns_, column});
    return each_ ? each_->value[column] : outcome_;
  }

  void report(solver_status status, std::size_t iterations, double error) const {
    outcome_ = {status, iterations, error};
    each_ = nullptr;
    columns_ = 1;
  }

  void report(const solver_outcome* each, std::size_t count) const {
    const auto kept = danube::detail::make_counted<outcome_list>();
    outcome_ = {solver_status::converged, 0, 0};
    for (std::size_t column = 0; column < count; ++column) {
      const solver_outcome& own = kept->value.push_back(each[column]);
      if (outcome_.converged()) outcome_.status = own.status;
      if (own.iterations > outcome_.iterations) outcome_.iterations = own.iterations;
      if (own.error > outcome_.error || std::isnan(own.error)) outcome_.error = own.error;
    }
    each_ = kept;
    columns_ = count;
  }

  void report_as(const solver_tag& other) const {
    outcome_ = other.outcome_;
    each_ = other.each_;
    columns_ = other.columns_;
  }

 protected:
  solver_tag(double tolerance, std::size_t max_iterations)
      : tolerance_(checked(tolerance)), max_iterations_(max_iterations) {}

  static std::size_t positive(const char* what, std::size_t count) {
    if (count == 0) danube::detail::fail<std::invalid_argument>("$0 must be at least 1", {what});
    return count;
  }

 private:
  using outcome_list = danube::detail::counted_value<danube::detail::sequence<solver_outcome>>;

  static double checked(double tolerance) {
    if (!(tolerance >= 0)) danube::detail::fail<std::invalid_argument>("a tolerance cannot be negative or NaN");
    return tolerance;
  }

  double tolerance_, abs_tolerance_ = 0;
  std::size_t max_iterations_;
  mutable solver_outcome outcome_;
  mutable danube::detail::counted_ptr<const outcome_list> each_;
  mutable std::size_t columns_ = 0;
};

}  // namespace danube::linalg
DANUBE_COLD_END
