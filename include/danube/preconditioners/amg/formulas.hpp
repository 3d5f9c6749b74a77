// Expressions whose element type is known only at run time, so that multigrid is compiled once for all precisions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

using backend::mem_handle;
using device_specific::as_long;
using scheduler::op;
using scheduler::tree;
using scheduler::view;

// Kernels see the type of the cycle's vectors as WORK.
inline constexpr device_specific::program_source common_source{R"cl(
#if VARIANT == 1
#define WORK float
#else
#define WORK T
#endif
#define MATRIX global const uint* offsets, global const uint* columns, global const T* values, long rows
#define FOR_ROW(k, i) for (long k = offsets[i], k##_end = offsets[(i) + 1]; k < k##_end; ++k)

// A permutation of the numbers below 2^30.
static uint shuffled(uint x) {
  x = (x + 1) * 0x2c1b3c6du & 0x3fffffff;
  x = (x ^ x >> 15) * 0x297a2d39u & 0x3fffffff;
  return x ^ x >> 14;
}
)cl"};

inline device_specific::program_variant variant_for(element_type work) {
  return {static_cast<std::uint16_t>(work == element_type::f32)};
}

/// Runs a kernel in which `sharers` items walk each row of A. A GPU gets no more items at a time than its caches have
/// room for.
inline void launch_over_rows(const csr_arrays& A, const device_specific::program_source& program, const char* kernel,
                             std::initializer_list<backend::argument> arguments, std::size_t sharers = 1) {
  const device_specific::profile device = device_specific::profile_of(A.context());
  const std::size_t length = A.nnz / A.rows / sharers, wanted = device.groups_for(A.rows * sharers);
  const std::size_t most = device.is_cpu() || length < 10 ? wanted : device.compute_units * (1 + 48 / length);
  launch(A.context(), program, kernel, A.type, wanted < most ? wanted : most, arguments);
}

/// Adds up the sizes of buffers, each of them once.
class memory_tally {
 public:
  void operator()(const mem_handle& memory) {
    for (const mem_handle& earlier : counted_) {
      if (earlier == memory) return;
    }
    bytes_ += counted_.push_back(memory).raw_size();
  }
  void operator()(const csr_arrays& A) {
    for (const mem_handle* array : {&A.offsets, &A.columns, &A.values}) (*this)(*array);
  }

  std::size_t bytes() const { return bytes_; }

 private:
  sequence<mem_handle> counted_;
  std::size_t bytes_ = 0;
};

inline view new_vector(element_type type, std::size_t size, const context& ctx) {
  return allocate_view(type, scheduler::shape::of_vector(size), ctx);
}

/// A number as a kernel's argument of this type.
inline backend::argument number_argument(element_type type, double value) {
  return type == element_type::f32 ? backend::argument(static_cast<float>(value)) : backend::argument(value);
}

inline tree entry_of(const view& x, std::size_t index) { return leaf(x.mapped({{}, {index}, {}})); }
inline tree plus(const tree& a, const tree& b) { return element_wise(op::add, a->type(), a, b); }
inline tree minus(const tree& a, const tree& b) { return element_wise(op::subtract, a->type(), a, b); }
inline tree times(const tree& a, const tree& b) { return element_wise(op::multiply, a->type(), a, b); }
inline tree magnitude(const tree& a) { return element_wise(op::abs, a->type(), a); }
inline tree dot(const view& x, const view& y) { return reduction(op::sum, x.type, times(leaf(x), leaf(y))); }

inline tree finite_or_zero(const tree& a) {
  return element_wise(op::select, a->type(), element_wise(op::is_finite, a->type(), a), a, real_constant(a->type(), 0));
}

/// a / b, or zero where that is not finite.
inline tree ratio(const tree& a, const tree& b) { return finite_or_zero(element_wise(op::divide, a->type(), a, b)); }

inline void run_fused(std::initializer_list<scheduler::assignment> statements) {
  device_specific::execute(statements.begin(), statements.size());
}

/// Copies a vector of either precision to the host.
inline void read_as_doubles(const view& x, double* host) {
  if (x.type == element_type::f64) return download(leaf(x), host);
  std::vector<float> narrow(x.extent.rows);
  download(leaf(x), narrow.data());
  for (const float value : narrow) *host++ = static_cast<double>(value);
}

}  // namespace danube::detail::amg
DANUBE_COLD_END
