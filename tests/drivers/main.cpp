// Takes the tour on a driver as it is, or on one that fails.
// usage: test_drivers plain|no_double|faults [stop]
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>

#include "danube/fft/fft.hpp"
#include "drivers/shim.hpp"
#include "drivers/tour.hpp"

namespace {

void require(bool condition, const std::string& what) {
  if (!condition) throw std::logic_error(what);
}

long buffers_in_use() {
  danube::backend::finish();
  danube::release_fft_plans();
  danube::backend::release_idle_memory();
  return shim::buffer_references;
}

/// Returns whether the driver refused a call. The work must then throw `Error` or be right all the same.
template <class Error>
bool meets_refusal(const tour::stop& work, long& calls_left, long calls) {
  shim::refusals = 0;
  calls_left = calls;
  try {
    require(work.is_right(), "a wrong result after " + std::to_string(calls) + " calls");
  } catch (const Error&) {
    require(shim::refusals > 0, "an error without a cause");
  }
  calls_left = -1;
  return shim::refusals > 0;
}

// Programs are kept, so each attempt gets one build further.
void fail_each_build(const tour::stop& work) {
  using danube::ocl::build_program_failure;
  for (long builds = 0; meets_refusal<build_program_failure>(work, shim::builds_left, builds);) builds = 1;
}

void fail_each_allocation(const tour::stop& work) {
  const long before = buffers_in_use();
  for (long calls = 0; meets_refusal<danube::memory_exception>(work, shim::allocations_left, calls); ++calls)
    require(buffers_in_use() <= before, "a buffer is lost after " + std::to_string(calls) + " allocations");
}

bool refuses_double() try {
  const danube::vector<double> x(3);
  return false;
} catch (const danube::ocl::double_precision_not_provided_error&) {
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string mode = count > 1 ? arguments[1] : "plain";
  shim::lacks_double = mode == "no_double";
  std::printf("%s\n", danube::ocl::current_device().name().c_str());
  int failures = shim::lacks_double && !refuses_double() ? 1 : 0;
  for (const tour::stop& work : tour::stops()) {
    if (count > 2 && arguments[2] != std::string(work.name)) continue;
    try {
      if (mode == "faults") {
        fail_each_build(work);
        fail_each_allocation(work);
      }
      require(work.is_right(), "a wrong result");
      std::printf("%s: ok\n", work.name);
    } catch (const std::exception& error) {
      std::printf("%s: FAILED: %.2000s\n", work.name, error.what());
      shim::allocations_left = shim::builds_left = -1;
      ++failures;
    }
    std::fflush(stdout);
  }
  return failures;
}
