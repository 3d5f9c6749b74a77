// Buffers of integers, and two kernels on them.
#pragma once

#include <initializer_list>
#include <numeric>
#include <vector>

#include "../ocl/support.hpp"
#include "danube/backend/launch.hpp"

namespace runtime_test {

using ints = std::vector<int>;
using danube::backend::mem_handle;

inline ints counting(std::size_t count, int first = 0) {
  ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline mem_handle upload(const ints& values, const danube::context& where = {}) {
  mem_handle memory;
  danube::backend::memory_create(memory, values.size() * sizeof(int), where, values.data());
  return memory;
}

inline ints download(const mem_handle& memory) {
  ints values(memory.raw_size() / sizeof(int));
  danube::backend::memory_read(memory, 0, memory.raw_size(), values.data());
  return values;
}

inline constexpr const char* kernel_source = R"cl(
// y = a x + b; a null x counts as zero.
kernel void affine(global int* y, global const int* x, int a, int b) {
  const size_t i = get_global_id(0);
  y[i] = (x ? a * x[i] : 0) + b;
}
// Adds `steps` to y[0], slowly enough for a missing order to show.
kernel void crawl(global volatile int* y, int steps) {
  for (int i = 0; i < steps; ++i) y[0] += 1;
})cl";

inline void run(const danube::context& where, const char* name, std::size_t items,
                std::initializer_list<danube::backend::argument> arguments) {
  danube::backend::compiled_kernel* kernel = danube::backend::find_kernel(where, name);
  if (kernel == nullptr) kernel = &danube::backend::build_kernel(where, name, kernel_source, name);
  danube::backend::launch(*kernel, items, 1, arguments.begin(), arguments.size());
}

inline void affine(const mem_handle& y, const mem_handle& x, int a, int b) {
  run(y.context(), "affine", y.raw_size() / sizeof(int), {y, x, a, b});
}

inline constexpr int crawl_steps = 30000;
inline void crawl(const mem_handle& y) { run(y.context(), "crawl", 1, {y, crawl_steps}); }

}  // namespace runtime_test
