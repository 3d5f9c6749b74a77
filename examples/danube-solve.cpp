// danube-solve: solves a sparse linear system from Matrix Market files. See docs/danube-solve.md.
#include <complex>
#include <limits>
#include <vector>

#include "danube/ocl/backend.hpp"
#include "solve/choice.hpp"
#include "solve/convergence_plot.hpp"
#include "solve/device_solve.hpp"
#include "solve/linear_system.hpp"
#include "solve/methods.hpp"
#include "solve/options.hpp"
#include "solve/progress.hpp"
#include "solve/report.hpp"
#include "solve/sparsity_picture.hpp"

namespace solve {
namespace {

constexpr const char* program = "danube-solve";

void start_device(const options& chosen, report& result) {
  const danube::tools::timer timer;
  danube::ocl::device device;
  try {
    device = danube::ocl::find_device(chosen.device);
  } catch (const danube::ocl::device_not_found& error) {
    if (danube::ocl::all_devices().empty()) throw;
    refuse("$0", {error.what()});
  }
  if (chosen.precision != single_precision::name && !device.double_support()) {
    refuse("$0 has no double precision; use --precision float or another --device", {device.name()});
  }
  danube::ocl::setup_context(0, device);
  result.device = device.name();
  result.setup_seconds = timer.get();
}

/// T is the type in which the system is read and judged.
template <class T>
std::vector<T> load_and_solve(options& chosen, input_files& files, report& result) {
  progress_line progress(chosen.tolerance);
  progress.show(files.matrix ? "reading" : "generating");
  danube::tools::timer timer;
  const linear_system<T> system = load_system<T>(chosen, files);
  result.read_seconds = timer.get();
  result.problem = system.name;
  result.rows = system.A.rows;
  result.cols = system.A.cols;
  result.entries = system.A.values.size();
  result.is_complex = danube::is_complex_v<T>;
  if (!chosen.spy.empty())
    sparsity_picture(system.name, system.A.cols, system.A.offsets, system.A.columns).save(chosen.spy);

  progress.show("checking");
  timer.start();
  std::vector<T> x;
  precisions::select(chosen.precision, [&](auto precision) {
    check_values(system, chosen, std::numeric_limits<typename decltype(precision)::real>::max());
    result.reasons = settle_method(system, chosen);
    result.setup_seconds += timer.get();
    x = solve_on_device<decltype(precision)>(system, chosen, progress, result);
  });
  return x;
}

exit_status run(options chosen) {
  check_paths(chosen);
  input_files files(chosen);
  report result;
  start_device(chosen, result);
  const auto run_as = [&](auto zero) {
    const auto x = load_and_solve<decltype(zero)>(chosen, files, result);
    const exit_status status = conclude(program, chosen, result, x);
    if (!chosen.plot.empty()) convergence_plot(chosen, result).save(chosen.plot);
    return status;
  };
  return files.is_complex() ? run_as(std::complex<double>()) : run_as(0.0);
}

}  // namespace
}  // namespace solve

int main(int argc, char** argv) try {
  const auto chosen = solve::parse_options(solve::program, argc, argv);
  return chosen ? solve::run(*chosen) : 0;
} catch (...) {
  return solve::report_failure(solve::program);
}
