// The part of a run that takes place on the device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <vector>

#include "danube/automatic/solve.hpp"
#include "danube/tools/timer.hpp"
#include "linear_system.hpp"
#include "options.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace solve {

/// `values` in another precision; the same object if there is nothing to convert.
template <class To, class From>
decltype(auto) converted(const std::vector<From>& values) {
  if constexpr (std::is_same_v<To, From>) {
    return values;
  } else {
    std::vector<To> rounded(values.size());
    std::transform(values.begin(), values.end(), rounded.begin(), [](From value) { return static_cast<To>(value); });
    return rounded;
  }
}

inline unsigned iteration_limit(const options& chosen, std::size_t size) {
  if (chosen.max_iterations != 0) return chosen.max_iterations;
  return static_cast<unsigned>(std::clamp<std::size_t>(10 * size, 10'000, std::numeric_limits<int>::max()));
}

/// One call of a solver, from x if that is not empty.
template <class Tag, class Work>
void run_solver(const Tag& tag, const danube::compressed_matrix<Work>& A, const danube::vector<Work>& b,
                const held_preconditioner<Work>& M, danube::vector<Work>& x, bool keeps_history,
                progress_line& progress, report& result) {
  linalg::iterative_solver<danube::vector<Work>, Tag> solver(tag);
  solver.set_progress(progress_line::on_iteration, &progress);
  solver.keep_history(keeps_history);
  solver.set_initial_guess(x);
  x = solver(A, b, M.map);
  result.add_attempt(solver.tag().status(), solver.tag().iters(), solver.history());
}

/// Solves from zero with the methods that the library picks, and notes the last of them as chosen.
template <class Work>
void run_automatic(const solver_settings& settings, const danube::compressed_matrix<Work>& A,
                   const danube::vector<Work>& b, danube::vector<Work>& x, options& chosen, progress_line& progress,
                   report& result) {
  linalg::automatic_solver<Work> solver(A, {settings.tolerance, settings.max_iterations});
  solver.set_progress(progress_line::on_iteration, &progress);
  solver.keep_history(!chosen.plot.empty());
  x = solver.best_effort(b);
  const linalg::solve_report& outcome = solver.report();
  result.add_attempt(outcome.status, outcome.iterations, solver.history());
  result.reasons = to_string(outcome);
  chosen.solver = outcome.attempts.back().solver;
  chosen.preconditioner = outcome.attempts.back().preconditioner;
}

template <class Work>
held_preconditioner<Work> make_preconditioner(const danube::compressed_matrix<Work>& A, const options& chosen) try {
  preconditioner_settings settings{false, chosen.block_size};
  solvers::select(chosen.solver,
                  [&](auto solver) { settings.must_be_definite = solver.needs_definite_preconditioner; });
  held_preconditioner<Work> M;
  preconditioners::select(chosen.preconditioner, [&](auto choice) { M = choice.make(A, choice.tag(settings)); });
  return M;
} catch (const danube::zero_on_diagonal_exception& error) {
  refuse("$0 does not apply: $1", {chosen.preconditioner, error.what()});
}

/// Fills in the result's times and verdict, and returns x.
template <class Precision, class T>
std::vector<T> solve_on_device(const linear_system<T>& system, options& chosen, progress_line& progress,
                               report& result) {
  using Work = with_real<typename Precision::real, T>;
  progress.show("setting up");
  danube::tools::timer timer;
  const std::size_t rows = system.A.rows, cols = system.A.cols;
  danube::compressed_matrix<Work> A;
  A.set(system.A.offsets.data(), system.A.columns.data(), converted<Work>(system.A.values).data(), rows, cols,
        system.A.values.size());
  danube::vector<Work> b(rows);
  danube::fast_copy(converted<Work>(system.b), b);
  result.is_automatic = chosen.is_automatic();
  const auto M = make_preconditioner(A, chosen);
  danube::backend::finish();
  result.setup_seconds += timer.get();

  // The device sees rounded data, so it may stop just short of what the host demands. It then aims lower.
  constexpr int most_attempts = 3;
  const std::size_t limit = iteration_limit(chosen, std::max(rows, cols));
  double goal = chosen.tolerance;
  danube::vector<Work> x;
  std::vector<Work> downloaded(cols);
  for (int attempt = 0; attempt < most_attempts; ++attempt, goal /= 2) {
    progress.show("solving (a first run compiles kernels)");
    timer.start();
    const solver_settings settings{goal, limit - result.iterations, chosen.restart, chosen.shadow_dim};
    if (result.is_automatic) {
      run_automatic(settings, A, b, x, chosen, progress, result);
    } else {
      solvers::select(chosen.solver, [&](auto solver) {
        run_solver(make_tag<decltype(solver), Precision>(settings), A, b, M, x, !chosen.plot.empty(), progress, result);
      });
    }
    danube::fast_copy(x, downloaded);
    result.solve_seconds += timer.get();
    result.residual = true_residual(system, converted<T>(downloaded));
    if (rows > cols && !(result.residual <= chosen.tolerance))
      result.slope = true_slope(system, converted<T>(downloaded));
    result.converged = result.distance() <= chosen.tolerance;
    if (result.converged || result.solver_status != linalg::solver_status::converged) break;
    if (result.is_automatic && result.iterations == limit) break;
  }
  result.layout = A.layout_name();
  return converted<T>(downloaded);
}

}  // namespace solve
