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

inline unsigned iteration_limit(const options& chosen, std::size_t rows) {
  if (chosen.max_iterations != 0) return chosen.max_iterations;
  return static_cast<unsigned>(std::clamp<std::size_t>(10 * rows, 10'000, std::numeric_limits<int>::max()));
}

/// Solves with elements of type Work, fills in the result's times and verdict, and returns x.
template <class Work, class Solver, class Preconditioner, class T>
std::vector<T> solve_on_device(const linear_system<T>& system, const options& chosen, progress_line& progress,
                               report& result) {
  progress.show("setting up");
  danube::tools::timer timer;
  const std::size_t rows = system.A.rows;
  danube::compressed_matrix<Work> A;
  A.set(system.A.offsets.data(), system.A.columns.data(), converted<Work>(system.A.values).data(), rows, rows,
        system.A.values.size());
  danube::vector<Work> b(rows);
  danube::fast_copy(converted<Work>(system.b), b);
  const auto preconditioner = Preconditioner::make(A);
  danube::backend::finish();
  result.setup_seconds += timer.get();

  // The device sees rounded data, so it may stop just short of what the host demands. It then goes on from there.
  constexpr int most_attempts = 3;
  const unsigned limit = iteration_limit(chosen, rows);
  double goal = chosen.tolerance;
  danube::vector<Work> x;
  std::vector<Work> downloaded(rows);
  for (int attempt = 0; attempt < most_attempts; ++attempt, goal /= 2) {
    progress.show("solving (a first run compiles kernels)");
    timer.start();
    auto solver = Solver::template make<danube::vector<Work>>(goal, limit - static_cast<unsigned>(result.iterations));
    solver.set_progress(progress_line::on_iteration, &progress);
    if (attempt > 0) solver.set_initial_guess(x);
    x = solver(A, b, preconditioner);
    danube::fast_copy(x, downloaded);
    result.solve_seconds += timer.get();
    result.iterations += solver.tag().iters();
    result.solver_status = solver.tag().status();
    result.residual = true_residual(system, converted<T>(downloaded));
    result.converged = result.residual <= chosen.tolerance;
    if (result.converged || !solver.tag().converged()) break;
  }
  result.layout = A.layout_name();
  return converted<T>(downloaded);
}

}  // namespace solve
