// What the iterative eigensolvers are asked for, and what they report.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/solvers/solver_tag.hpp"

DANUBE_COLD_BEGIN
namespace danube::linalg {

/// An end of the spectrum on the real line: -5 is smaller than 1.
enum class spectrum_end { largest, smallest };

/// The base of the tags of all iterative eigensolvers. A run writes its outcome through the const tag, so each thread
/// needs its own.
class eigen_tag {
 public:
  std::size_t max_iterations() const { return max_iterations_; }
  void max_iterations(std::size_t most) { max_iterations_ = most; }

  std::size_t iters() const { return iterations_; }
  /// For each eigenvalue, the norm of A x - lambda x, computed afresh.
  const std::vector<double>& residuals() const { return residuals_; }
  solver_status status() const { return status_; }
  bool converged() const { return status_ == solver_status::converged; }

  void report(solver_status status, std::size_t iterations = 0, std::vector<double> residuals = {}) const {
    status_ = status;
    iterations_ = iterations;
    residuals_ = std::move(residuals);
  }

 protected:
  explicit eigen_tag(std::size_t max_iterations) : max_iterations_(max_iterations) {}

 private:
  std::size_t max_iterations_;
  mutable solver_status status_ = solver_status::not_run;
  mutable std::size_t iterations_ = 0;
  mutable std::vector<double> residuals_;
};

}  // namespace danube::linalg

namespace danube::detail::spectral {

/// Throws unless the setting is a number that is not negative.
inline double checked_setting(const char* name, double value) {
  if (!(value >= 0)) fail<std::invalid_argument>("$0 cannot be negative or NaN", {name});
  return value;
}

/// A residual of this many roundings of the matrix's norm counts as converged, whatever the tolerance.
inline constexpr double attainable_roundings = 64;

/// Asks for some eigenvalues at one end of the spectrum of a Hermitian matrix.
class spectrum_tag : public linalg::eigen_tag {
 public:
  /// A smaller matrix gives all that it has.
  std::size_t num_eigenvalues() const { return count_; }
  void num_eigenvalues(std::size_t count) { count_ = count; }

  linalg::spectrum_end which() const { return end_; }
  void which(linalg::spectrum_end end) { end_ = end; }

  /// The residual to reach, relative to the eigenvalue.
  double tolerance() const { return tolerance_; }
  void tolerance(double relative) { tolerance_ = checked_setting("a tolerance", relative); }

 protected:
  spectrum_tag(std::size_t count, linalg::spectrum_end end, double relative, std::size_t max_iterations)
      : eigen_tag(max_iterations), count_(count), end_(end) {
    tolerance(relative);
  }

 private:
  std::size_t count_;
  linalg::spectrum_end end_;
  double tolerance_ = 0;
};

}  // namespace danube::detail::spectral
DANUBE_COLD_END
