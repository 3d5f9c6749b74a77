// What a run tells its user: the report, the solution file and the exit status.
#pragma once

#include <cstddef>
#include <cstdio>
#include <exception>
#include <new>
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
  std::size_t entries = 0;
  bool is_complex = false;
  std::string device;
  std::string layout;
  double read_seconds = 0;
  double setup_seconds = 0;
  double solve_seconds = 0;
  std::size_t iterations = 0;
  double residual = 0;  ///< recomputed on the host; it alone decides `converged`
  bool converged = false;
  danube::linalg::solver_status solver_status = danube::linalg::solver_status::not_run;
};

inline std::string format_number(const char* format, double number) {
  char digits[32];
  std::snprintf(digits, sizeof digits, format, number);
  return digits;
}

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
  switch (final_status(result)) {
    case status::iteration_limit: return "raise --max-iterations";
    case status::stagnation:
      return is_float ? "raise --tol, or use --precision double" : "the residual stopped falling; raise --tol";
    case status::breakdown:
      solvers::select(chosen.solver, [&](auto solver) { cause = solver.breakdown_cause; });
      return cause;
    default: return is_float ? "values left the range of float; use --precision double" : "values overflowed";
  }
}

inline void print_report(const options& chosen, const report& result) {
  std::FILE* out = chosen.output == "/dev/stdout" || chosen.output == "/dev/fd/1" ? stderr : stdout;
  std::fprintf(out, "problem     %s\n", result.problem.c_str());
  std::fprintf(out, "matrix      %zu rows, %zu %s entries, layout %s\n", result.rows, result.entries,
               result.is_complex ? "complex" : "real", result.layout.c_str());
  std::fprintf(out, "method      %s, preconditioner %s, precision %s\n", chosen.solver.c_str(),
               chosen.preconditioner.c_str(), chosen.precision.c_str());
  std::fprintf(out, "device      %s\n", result.device.c_str());
  std::fprintf(out, "%-11s %.3f s\n", chosen.matrix.empty() ? "generate" : "read", result.read_seconds);
  std::fprintf(out, "set-up      %.3f s\n", result.setup_seconds);
  std::fprintf(out, "solve       %.3f s\n", result.solve_seconds);
  std::fprintf(out, "iterations  %zu\n", result.iterations);
  std::fprintf(out, "residual    %.3e (true |b-Ax|/|b|; tolerance %g)\n", result.residual, chosen.tolerance);
  std::fprintf(out, "status      %s\n", status_text(result).c_str());
  std::fflush(out);
}

/// Prints the report, writes x if it is wanted and deserves it, and gives the exit status.
template <class T>
exit_status conclude(const char* program, const options& chosen, const report& result, const std::vector<T>& x) {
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
                                          {result.converged ? "Solution" : "NOT CONVERGED, last iterate", program,
                                           format_number("%.3e", result.residual), result.iterations});
    try {
      danube::io::write_matrix_market_file(x, chosen.output, format);
    } catch (const danube::io::file_error& error) {  // the path was checked, so this is no fault of the input
      throw std::runtime_error(error.what());
    }
  }
  return result.converged ? exit_converged : exit_not_converged;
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
