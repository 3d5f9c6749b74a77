// Vectors of more than 2^32 entries, and of more than 4 GiB. It is skipped unless a GPU has the memory.
#include <cstddef>
#include <cstdio>
#include <vector>

#include "danube/dense/matrix.hpp"

namespace {

using namespace danube;
using namespace danube::linalg;

int failures = 0;

void check(bool condition, const char* what) {
  if (!condition) std::fprintf(stderr, "failed: %s\n", what);
  failures += condition ? 0 : 1;
}

template <class T>
void check_size(std::size_t size) {
  vector<T> x = scalar_vector<T>(size, 1), y(size);
  x[size - 2] = 5;
  y += 2 * x;
  check(y[size - 2] == T{10} && y[size - 1] == T{2} && y[size / 2] == T{2}, "an expression");
  check(sum(element_cast<cl_ulong>(y)) == 2 * size + 8, "a sum");
  check(index_norm_inf(y) == size - 2 && max(y) == T{10}, "the largest entry");
  check(sum(element_cast<cl_ulong>(project(y, slice(size % 2, 2, size / 2)))) == size / 2 * 2 + 8, "a slice");
  x = y;
  std::vector<T> tail(3);
  copy(x.begin() + static_cast<std::ptrdiff_t>(size - 3), x.end(), tail.begin());
  check(tail == std::vector<T>{2, 10, 2}, "copies");
  project(y, range(3, size - 1)).clear();
  project(y, range(size - 1, size)).clear();
  check(sum(y) == T{6}, "clearing a range");
  y.clear();
  check(max(y) == T{0}, "clearing");
}

}  // namespace

int main() {
  const ocl::device& device = ocl::current_device();
  if (!device.is_gpu() || device.max_mem_alloc_size() < cl_ulong{9} << 30U) return 77;
  check_size<float>((std::size_t{1} << 31U) + 1001);
  check_size<unsigned char>((std::size_t{1} << 32U) + 1001);
  return failures;
}
