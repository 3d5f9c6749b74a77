// What the automatic solver is asked for, and what it tells of a solve.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/solvers/solver_tag.hpp"

DANUBE_COLD_BEGIN
namespace danube::linalg {

struct automatic_settings {
  /// The goal for the norm of b - A x over that of b. 0 stands for 1e-8, or 1e-4 in single precision.
  double tolerance = 0;
  /// For all methods together. 0 stands for 10 per row or column, and at least 10000.
  std::size_t max_iterations = 0;
  /// The bytes that the entries of the factors may take, on the device and again on the host.
  std::size_t memory_cap = std::size_t{1} << 30U;
};

/// One method's share of a solve.
struct solve_attempt {
  const char* solver = "";          ///< "cg", "minres", "bicgstab", "gmres" or "lsqr"
  const char* preconditioner = "";  ///< "none", "jacobi", "amg" or "ilut"
  double drop_tolerance = 0;        ///< of ILUT
  std::size_t factor_entries = 0;   ///< likewise
  std::size_t iterations = 0;
  double residual = 0;  ///< The best so far, when the method ended.
  solver_status status = solver_status::not_run;
};

struct solve_report {
  const char* matrix = "";  ///< What the first choice rests on, such as "not symmetric".
  std::vector<solve_attempt> attempts;
  std::size_t iterations = 0;
  double residual = 1;  ///< The norm of b - A x, computed afresh, over that of b.
  solver_status status = solver_status::not_run;
  bool hit_memory_cap = false;

  bool converged() const { return status == solver_status::converged; }
};

/// The methods that were tried, and why, in one line.
DANUBE_COLD std::string to_string(const solve_report& report) {
  using danube::detail::append;
  std::string line;
  for (const solve_attempt& attempt : report.attempts) {
    const bool is_first = line.empty();
    append(line, is_first ? "$0 + $1" : "; then $0 + $1", {attempt.solver, attempt.preconditioner});
    char number[32];
    std::snprintf(number, sizeof number, "%g", attempt.drop_tolerance);
    if (attempt.factor_entries > 0) append(line, " (drop $0, $1 entries)", {number, attempt.factor_entries});
    if (is_first) append(line, ", as the matrix is $0", {report.matrix});
    std::snprintf(number, sizeof number, "%.1e", attempt.residual);
    if (attempt.status != solver_status::converged)
      append(line, ", left at $0 after $1 iterations", {number, attempt.iterations});
  }
  if (report.hit_memory_cap) line += "; the factors reached the memory cap";
  return line;
}

/// No method reached the tolerance.
class solve_failure : public std::runtime_error {
 public:
  explicit solve_failure(const solve_report& report)
      : std::runtime_error("the solve did not converge: " + to_string(report)),
        report_(std::make_shared<solve_report>(report)) {}

  /// The best that any method reached, relative to b.
  double residual() const { return report_->residual; }
  const solve_report& report() const { return *report_; }

 private:
  std::shared_ptr<const solve_report> report_;
};

}  // namespace danube::linalg
DANUBE_COLD_END
