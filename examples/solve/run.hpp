// A run from the options to the report. `Program` says how it is spread over processes, with these members:
//
//   reader, system<T>, problem<Work>    the file's reader, the system on the host and the same on the device
//   traits                              what it is
//   device(chosen), whole(x)            this process's device, and all of x on the process that speaks
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "choice.hpp"
#include "convergence_plot.hpp"
#include "danube/ocl/backend.hpp"
#include "danube/tools/timer.hpp"
#include "device_solve.hpp"
#include "sparsity_picture.hpp"

namespace solve {

/// The device of context 0 from now on.
inline void use_device(const danube::ocl::device& device, const options& chosen, report& result) {
  if (chosen.precision != single_precision::name && !device.double_support()) {
    refuse("$0 has no double precision; use --precision float or another --device", {device.name()});
  }
  danube::ocl::setup_context(0, device);
  result.device = device.name();
}

/// A choice that names no device is bad input, unless there are none.
inline danube::ocl::device chosen_device(const options& chosen) try {
  return danube::ocl::find_device(chosen.device);
} catch (const danube::ocl::device_not_found& error) {
  if (danube::ocl::all_devices().empty()) throw;
  refuse("$0", {error.what()});
}

inline unsigned iteration_limit(const options& chosen, std::size_t size) {
  if (chosen.max_iterations != 0) return chosen.max_iterations;
  return static_cast<unsigned>(std::clamp<std::size_t>(size, 1000, std::numeric_limits<int>::max() / 10) * 10);
}

/// Fills in the result's times and verdict, and returns this process's entries of x.
template <class Problem, class System>
auto solve_on_device(const System& system, options& chosen, progress_line& progress, report& result) {
  using T = typename decltype(system.b)::value_type;
  progress.show("setting up");
  danube::tools::timer timer;
  const Problem problem(system, chosen, result);
  danube::backend::finish();
  result.setup_seconds += timer.get();

  // The device sees rounded data, so it may stop just short of what the host demands. It then aims lower.
  constexpr int most_attempts = 3;
  const std::size_t limit = iteration_limit(chosen, std::max(system.rows, system.cols));
  double goal = chosen.tolerance;
  decltype(problem.b) x;
  std::vector<typename decltype(x)::cpu_value_type> downloaded;
  for (int count = 0; count < most_attempts; ++count, goal /= 2) {
    progress.show("solving (a first run compiles kernels)");
    timer.start();
    problem.solve(x, {{goal, limit - result.iterations, chosen.restart, chosen.shadow_dim}, chosen, progress, result});
    downloaded.resize(x.size());
    danube::fast_copy(x, downloaded);
    result.solve_seconds += timer.get();
    result.residual = true_residual(system, converted<T>(downloaded));
    if (system.rows > system.cols && !(result.residual <= chosen.tolerance))
      result.slope = true_slope(system, converted<T>(downloaded));
    result.converged = result.distance() <= chosen.tolerance;
    if (result.converged || result.solver_status != linalg::solver_status::converged) break;
    if (result.is_automatic && result.iterations == limit) break;
  }
  result.layout = problem.layout_name();
  return std::vector<T>(converted<T>(downloaded));
}

/// T is the type in which the system is read and judged.
template <class T, class Program>
std::vector<T> load_and_solve(const Program& program, options& chosen, input_files<typename Program::reader>& files,
                              report& result) {
  progress_line progress(chosen.tolerance, program.traits.speaks);
  progress.show(files.matrix ? "reading" : "generating");
  danube::tools::timer timer;
  const typename Program::template system<T> system(chosen, files);
  result.read_seconds = timer.get();
  result.problem = system.name;
  result.rows = system.rows;
  result.cols = system.cols;
  result.entries = system.entries();
  result.is_complex = danube::is_complex_v<T>;
  if (!chosen.spy.empty()) {
    sparsity_picture picture(system);
    if (program.traits.speaks) picture.save(chosen.spy);
  }

  progress.show("checking");
  timer.start();
  std::vector<T> x;
  precisions::select(chosen.precision, [&](auto precision) {
    using real = typename decltype(precision)::real;
    check_values(system, chosen, std::numeric_limits<real>::max());
    result.reasons = settle_method(system, chosen, !program.traits.is_distributed);
    result.is_automatic = chosen.is_automatic();
    result.setup_seconds += timer.get();
    x = solve_on_device<typename Program::template problem<with_real<real, T>>>(system, chosen, progress, result);
  });
  return x;
}

template <class Program>
exit_status run(const Program& program, int argc, const char* const* argv) {
  std::optional<options> parsed = parse_options(program.traits, argc, argv);
  if (!parsed) return exit_converged;
  options& chosen = *parsed;
  if (program.traits.speaks) check_paths(chosen);
  input_files<typename Program::reader> files(chosen);
  report result;
  const danube::tools::timer timer;
  use_device(program.device(chosen), chosen, result);
  result.setup_seconds = timer.get();
  const auto run_as = [&](auto zero) {
    auto x = load_and_solve<decltype(zero)>(program, chosen, files, result);
    if (!chosen.output.empty()) x = program.whole(std::move(x));
    if (program.traits.speaks) conclude(program.traits.name, chosen, result, x);
    if (program.traits.speaks && !chosen.plot.empty()) convergence_plot(chosen, result).save(chosen.plot);
  };
  files.is_complex() ? run_as(std::complex<double>()) : run_as(0.0);
  return result.converged ? exit_converged : exit_not_converged;
}

}  // namespace solve
