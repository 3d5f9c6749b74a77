// Takes the tour on a driver as it is, or on one that fails or lacks something.
//
// usage: test_drivers <mode> [stop...]
//   plain, no_double   each stop once
//   faults             with each build and each allocation on the device failing in turn
//   commands, heap     with each command, or each allocation on the host, failing in turn
//   <number>           so many times, holding no more at the end than at the start
//   narrow, outdated   no tour, but a device with low limits, or with OpenCL 1.1
#include <algorithm>
#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "danube/dense/matrix.hpp"
#include "danube/dense/matrix_proxy.hpp"
#include "danube/fft/fft.hpp"
#include "drivers/shim.hpp"
#include "drivers/tour.hpp"

using namespace danube;

namespace {

void require(bool condition, const char* what, long calls = -1) {
  if (!condition) throw std::logic_error(calls < 0 ? what : what + (" after " + std::to_string(calls) + " calls"));
}

template <class Error, class Action>
bool throws(Action action) try {
  action();
  return false;
} catch (const Error&) {
  return true;
}

shim::holdings holdings() {
  backend::finish();
  release_fft_plans();
  backend::release_idle_memory();
  return shim::held;
}

void require_no_more_than(const shim::holdings& before, long calls) {
  const shim::holdings now = holdings();
  require(now.buffers <= before.buffers, "a buffer is lost", calls);
  require(now.events <= before.events, "an event is lost", calls);
  require(now.programs_and_kernels <= before.programs_and_kernels, "a program or a kernel is lost", calls);
  require(now.host_blocks <= before.host_blocks, "host memory is lost", calls);
}

/// Returns whether a call was refused. The work must then throw one of the errors, or be right all the same.
template <class Error, class OtherError = Error>
bool meets_refusal(const tour::stop& work, long& calls_left, long calls) {
  shim::refusals = 0;
  calls_left = calls;
  bool is_right = false, has_thrown = false;
  has_thrown |= throws<OtherError>([&] { has_thrown = throws<Error>([&] { is_right = work.is_right(); }); });
  calls_left = -1;
  require(has_thrown || is_right, "a wrong result", calls);
  require(!shim::may_be_reading, "a read that outlives its destination", calls);
  require(!has_thrown || shim::refusals > 0, "an error without a cause", calls);
  return shim::refusals > 0;
}

// Programs are kept, so each attempt gets one build further.
void fail_each_build(const tour::stop& work) {
  for (long builds = 0; meets_refusal<ocl::build_program_failure>(work, shim::builds_left, builds);) builds = 1;
}

/// The first round meets what is made once and kept, and the kernels of any way around a failure. In the second nothing
/// more may be kept.
template <class... Errors>
void fail_each(const tour::stop& work, long& calls_left) {
  for (long calls = 0; meets_refusal<Errors...>(work, calls_left, calls);) ++calls, holdings();
  const shim::holdings before = holdings();
  for (long calls = 0; meets_refusal<Errors...>(work, calls_left, calls); ++calls) {
    require(work.is_right(), "a wrong result in the next try", calls);
    require_no_more_than(before, calls);
  }
}

void fail_each_allocation(const tour::stop& work) {
  const long before = holdings().buffers;
  for (long calls = 0; meets_refusal<memory_exception>(work, shim::allocations_left, calls); ++calls)
    require(holdings().buffers <= before, "a buffer is lost", calls);
}

void repeat(const tour::stop& work, long times) {
  // Some things are kept only when they are needed again.
  for (long done = 0; done < 2; ++done) require(work.is_right(), "a wrong result");
  const shim::holdings before = holdings();
  for (long done = 0; done < times; ++done) require(work.is_right(), "a wrong result", done);
  require_no_more_than(before, times);
}

void visit(const tour::stop& work, const std::string& mode) {
  if (mode == "faults") {
    fail_each_build(work);
    fail_each_allocation(work);
    repeat(work, 1);
  } else if (mode == "commands") {
    fail_each<ocl::out_of_resources, memory_exception>(work, shim::commands_left);
  } else if (mode == "heap") {
    fail_each<std::bad_alloc>(work, shim::host_allocations_left);
  } else if (mode != "plain" && mode != "no_double") {
    repeat(work, std::stol(mode));
  }
  require(work.is_right(), "a wrong result");
}

/// Each slice brings a buffer, an offset and two steps, so that one kernel cannot take them all.
template <std::size_t... K>
bool fuses_many_slices(std::index_sequence<K...> /*statements*/) {
  const auto part = [](matrix<float>& whole) { return project(whole, slice(1, 2, 3), slice(0, 2, 3)); };
  std::vector<matrix<float>> from(sizeof...(K), scalar_matrix<float>(6, 6, 1)), to(sizeof...(K), matrix<float>(6, 6));
  fuse((let(part(to[K])) = part(from[K]))...);
  return ((linalg::norm_frobenius(to[K]) == 3) && ...);
}

void keep_to_the_limits() {
  require(ocl::detail::merit(ocl::default_device()) == 0, "a preference for a device without 64-bit integers");
  require(fuses_many_slices(std::make_index_sequence<17>()), "a wrong result");

  ocl::kernel& custom = ocl::current_context().add_program("kernel void k() {}", "k").get_kernel("k");
  require(custom.local_work_size() == shim::largest_custom_group, "a default group that is too large");

  const backend::mem_handle largest = backend::allocate(shim::largest_buffer, {});
  require(throws<memory_exception>([] { backend::allocate(shim::largest_buffer + 1, {}); }), "a buffer past the limit");

  largest.opencl_handle();
  backend::memory_write(largest, 0, 1, "");
  require(!shim::may_be_writing, "a write to an exposed buffer that other queues may not see yet");
}

void refuse_the_device() {
  require(ocl::detail::merit(ocl::default_device()) == 0, "a preference for an outdated device");
  require(throws<ocl::invalid_device>([] { vector<float>(3); }), "a context on an outdated device");
}

/// Returns the number of failures.
template <class Action>
int attempt(const char* name, Action action) try {
  action();
  std::printf("%s: ok\n", name);
  return 0;
} catch (const std::exception& error) {
  shim::allocations_left = shim::builds_left = shim::commands_left = shim::host_allocations_left = -1;
  std::printf("%s: FAILED: %.2000s\n", name, error.what());
  return 1;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string mode = count > 1 ? arguments[1] : "plain";
  const std::vector<std::string> wanted(arguments + std::min(count, 2), arguments + count);
  shim::lacks_double = mode == "no_double";
  shim::is_narrow = mode == "narrow";
  shim::is_outdated = mode == "outdated";
  if (shim::is_narrow) return attempt("limits", keep_to_the_limits);
  if (shim::is_outdated) return attempt("OpenCL 1.1", refuse_the_device);

  std::printf("%s\n", ocl::current_device().name().c_str());
  const auto makes_doubles = [] { vector<double>(3); };
  int failures = shim::lacks_double && !throws<ocl::double_precision_not_provided_error>(makes_doubles) ? 1 : 0;
  shim::watches_heap = true;
  for (const tour::stop& work : tour::stops()) {
    if (!wanted.empty() && std::count(wanted.begin(), wanted.end(), work.name) == 0) continue;
    failures += attempt(work.name, [&] { visit(work, mode); });
    std::fflush(stdout);
  }
  return failures;
}
