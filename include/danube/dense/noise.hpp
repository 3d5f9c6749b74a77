// Numbers that look random and are the same on every run and every device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/dense/vector.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// The vector 1, 2, 3, ...
inline auto counting(const scheduler::shape& extent) {
  const std::size_t before = extent.spread != nullptr ? extent.spread->first : 0;
  const scheduler::tree numbers = scheduler::indices(extent, {before + 1, 1, 0});
  return linalg::element_cast<cl_ulong>(expression_t<cl_long, 1, op_element>(numbers));
}

inline auto counting(std::size_t size) { return counting(scheduler::shape::of_vector(size)); }

/// A hash of each 64-bit entry.
template <class X>
auto scrambled(const X& x) {
  const auto mixed = x * cl_ulong{0x9e3779b97f4a7c15};
  return linalg::element_prod(mixed, mixed / cl_ulong{1U << 29U});
}

/// Real entries between -1 and 1.
template <class T>
vector<T> noise(const scheduler::shape& extent, std::uint64_t seed, const context& ctx) {
  using namespace linalg;
  const auto bits = element_cast<cl_long>(scrambled(counting(extent) + (seed << 40U)));
  vector<T> result;
  result.assign(preferring(ctx, (element_cast<real_t<T>>(bits) * 0x1p-63).as_tree()));
  return result;
}

template <class T>
vector<T> noise(std::size_t size, std::uint64_t seed, const context& ctx) {
  return noise<T>(scheduler::shape::of_vector(size), seed, ctx);
}

}  // namespace danube::detail
DANUBE_COLD_END
