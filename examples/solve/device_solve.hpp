// The part of a run that takes place on the device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <vector>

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
template <class Tag, class Work, class Preconditioner>
void run_solver(const Tag& tag, const danube::compressed_matrix<Work>& A, const danube::vector<Work>& b,
                const Preconditioner& M, danube::vector<Work>& x, bool keeps_history, progress_line& progress,
                report& result) {
  linalg::iterative_solver<danube::vector<Work>, Tag> solver(tag);
  solver.set_progress(progress_line::on_iteration, &progress);
  solver.keep_history(keeps_history);
  solver.set_initial_guess(x);
  x = solver(A, b, M);
  result.add_attempt(solver.tag(), solver.history());
}

/// Fills in the result's times and verdict, and returns x.
template <class Precision, class Preconditioner, class T>
std::vector<T> solve_on_device(const linear_system<T>& system, const options& chosen, progress_line& progress,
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
  bool must_be_definite = false;
  solvers::select(chosen.solver, [&](auto solver) { must_be_definite = solver.needs_definite_preconditioner; });
  const auto M = Preconditioner::make(A, must_be_definite);
  danube::backend::finish();
  result.setup_seconds += timer.get();

  // The device sees rounded data, so it may stop just short of what the host demands. It then goes on from there.
  constexpr int most_attempts = 3;
  const std::size_t limit = iteration_limit(chosen, std::max(rows, cols));
  double goal = chosen.tolerance;
  danube::vector<Work> x;
  std::vector<Work> downloaded(cols);
  for (int attempt = 0; attempt < most_attempts; ++attempt, goal /= 2) {
    progress.show("solving (a first run compiles kernels)");
    timer.start();
    const solver_settings settings{goal, limit - result.iterations, chosen.restart, chosen.shadow_dim};
    solvers::select(chosen.solver, [&](auto solver) {
      run_solver(make_tag<decltype(solver), Precision>(settings), A, b, M, x, !chosen.plot.empty(), progress, result);
    });
    danube::fast_copy(x, downloaded);
    result.solve_seconds += timer.get();
    result.residual = true_residual(system, converted<T>(downloaded));
    if (rows > cols && !(result.residual <= chosen.tolerance))
      result.slope = true_slope(system, converted<T>(downloaded));
    result.converged = result.distance() <= chosen.tolerance;
    if (result.converged || result.solver_status != linalg::solver_status::converged) break;
  }
  result.layout = A.layout_name();
  return converted<T>(downloaded);
}

}  // namespace solve
