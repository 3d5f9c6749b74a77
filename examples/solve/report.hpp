// What a run tells its user: the report, the solution file and the exit status.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/io/matrix_market.hpp"
#include "options.hpp"
#include "outcome.hpp"

namespace solve {

struct report {
  std::string problem;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t entries = 0;
  bool is_complex = false;
  std::string device;
  std::string layout;
  std::string ranks;  ///< only with MPI
  bool is_automatic = false;
  std::string reasons;  ///< for the choices that the user left open
  double read_seconds = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  std::size_t iterations = 0;
  std::vector<double> history;
  double residual = 0;          ///< recomputed on the host
  std::optional<double> slope;  ///< likewise; only for an overdetermined system whose residual misses the tolerance
  bool converged = false;
  danube::linalg::solver_status solver_status = danube::linalg::solver_status::not_run;

  /// What decides `converged`.
  double distance() const { return slope ? std::fmin(*slope, residual) : residual; }

  void add_attempt(linalg::solver_status status, std::size_t count, const std::vector<double>& estimates) {
    iterations += count;
    solver_status = status;
    history.insert(history.end(), estimates.begin(), estimates.end());
  }
};

/// The solver's reason for stopping, corrected by the host's residual.
inline danube::linalg::solver_status final_status(const report& result) {
  using status = danube::linalg::solver_status;
  if (result.converged) return status::converged;
  return result.solver_status == status::converged ? status::stagnation : result.solver_status;
}

inline std::string status_text(const report& result) {
  return result.converged ? "converged"
                          : std::string("not converged: ") + danube::linalg::to_string(final_status(result));
}

/// The likely cause of a failure to converge, or the remedy.
inline std::string advice(const options& chosen, const report& result) {
  using status = danube::linalg::solver_status;
  const bool is_float = chosen.precision == single_precision::name;
  std::string cause;
  if (result.is_automatic && result.rows == result.cols && final_status(result) != status::iteration_limit &&
      !(result.distance() < 1e-4) && !is_float) {
    return "no method reached the tolerance; the matrix may be singular";
  }
  switch (final_status(result)) {
    case status::iteration_limit: return "raise --max-iterations";
    case status::stagnation:
      if (chosen.precision != double_precision::name) return "raise --tol, or use --precision double";
      return result.distance() < 1e-4 ? "the residual stopped falling; raise --tol"
                                      : "the residual stopped falling; try another --solver";
    case status::breakdown:
      solvers::select(chosen.solver, [&](auto solver) { cause = solver.breakdown_cause; });
      return cause;
    default: return is_float ? "values left the range of float; use --precision double" : "values overflowed";
  }
}

inline void print_report(const options& chosen, const report& result) {
  const auto outputs = chosen.outputs();
  std::FILE* out = std::any_of(outputs.begin(), outputs.end(), is_standard_output) ? stderr : stdout;
  const std::string columns = result.cols == result.rows ? "" : std::to_string(result.cols) + " columns, ";
  std::fprintf(out, "problem     %s\n", result.problem.c_str());
  std::fprintf(out, "matrix      %zu rows, %s%zu %s entries, layout %s\n", result.rows, columns.c_str(), result.entries,
               result.is_complex ? "complex" : "real", result.layout.c_str());
  std::fprintf(out, "method      %s, preconditioner %s, precision %s\n", chosen.solver.c_str(),
               chosen.preconditioner.c_str(), chosen.precision.c_str());
  if (!result.reasons.empty()) std::fprintf(out, "chosen      %s\n", result.reasons.c_str());
  std::fprintf(out, "device      %s\n", result.device.c_str());
  if (!result.ranks.empty()) std::fprintf(out, "ranks       %s\n", result.ranks.c_str());
  std::fprintf(out, "%-11s %.3f s\n", chosen.matrix.empty() ? "generate" : "read", result.read_seconds);
  std::fprintf(out, "set-up      %.3f s\n", result.setup_seconds);
  std::fprintf(out, "solve       %.3f s\n", result.solve_seconds);
  std::fprintf(out, "iterations  %zu\n", result.iterations);
  std::fprintf(out, "residual    %.3e (true |b-Ax|/|b|; tolerance %g)\n", result.residual, chosen.tolerance);
  if (result.slope) std::fprintf(out, "slope       %.3e (true |A'r|/(|A||r|), for least squares)\n", *result.slope);
  std::fprintf(out, "status      %s\n", status_text(result).c_str());
  std::fflush(out);
}

/// Prints the report, and writes x if it is wanted and deserves it.
template <class T>
void conclude(const char* program, const options& chosen, const report& result, const std::vector<T>& x) {
  print_report(chosen, result);
  const bool is_withheld = !chosen.output.empty() && !result.converged && !chosen.write_unconverged;
  if (!result.converged) {
    const std::string note = is_withheld ? "; " + chosen.output + " was not written" : "";
    std::fprintf(stderr, "%s: %s (%s)%s\n", program, status_text(result).c_str(), advice(chosen, result).c_str(),
                 note.c_str());
  }
  if (!chosen.output.empty() && !is_withheld) {
    danube::io::market_write_options format;
    format.comment = danube::detail::text("$0 from $1: relative residual $2 after $3 iterations",
                                          {result.converged ? "Solution" : "NOT CONVERGED, an iterate", program,
                                           format_number("%.3e", result.residual), result.iterations});
    write_checked_path([&] { danube::io::write_matrix_market_file(x, chosen.output, format); });
  }
}

/// Prints the exception in flight and gives its exit status.
inline exit_status report_failure(const char* program) {
  const auto fail = [&](const char* cause, exit_status status) {
    std::fprintf(stderr, "%s: %s\n", program, cause);
    return status;
  };
  try {
    throw;
  } catch (const bad_input& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const danube::io::file_error& error) {
    return fail(error.what(), exit_bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", exit_system_failure);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_system_failure);
  }
}

}  // namespace solve
