// Times copies between Eigen's sparse matrices and the device, beside the raw transfer of their three arrays.
//
// usage: bench_eigen_copy [rows]     (2000000, with five entries in each)
#include <Eigen/SparseCore>
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <danube/interop/eigen.hpp>
#include <danube/sparse/compressed_matrix.hpp>
#include <functional>
#include <random>

#include "harness/timing.hpp"

namespace {

/// Five entries in each row: near the diagonal, or one anywhere in each fifth of the columns.
Eigen::SparseMatrix<double, Eigen::RowMajor> problem(int rows, bool is_scattered) {
  std::mt19937 random(1);
  const int fifth = rows / 5;
  std::uniform_int_distribution<int> place(0, fifth - 1);
  Eigen::SparseMatrix<double, Eigen::RowMajor> A(rows, rows);
  A.reserve(Eigen::VectorXi::Constant(rows, 5));
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < 5; ++k)
      A.insert(i, is_scattered ? k * fifth + place(random) : std::clamp(i - 2, 0, rows - 5) + k) = 1 + place(random);
  }
  A.makeCompressed();
  return A;
}

double milliseconds(const std::function<void()>& call) {
  return 1e3 * bench::time_per_call({1, 9, 2}, call, [] { danube::backend::finish(); });
}

/// Returns whether the matrix came back as it was.
template <class Matrix>
bool compare(const char* pattern, const Matrix& A) {
  const auto entries = static_cast<std::size_t>(A.nonZeros()), lines = static_cast<std::size_t>(A.outerSize());
  const void* const arrays[] = {A.outerIndexPtr(), A.innerIndexPtr(), A.valuePtr()};
  const std::size_t bytes[] = {4 * (lines + 1), 4 * entries, 8 * entries};
  danube::backend::mem_handle buffers[3];
  for (int k = 0; k < 3; ++k) danube::backend::memory_create(buffers[k], bytes[k], {});
  const double raw = milliseconds([&] {
    for (int k = 0; k < 3; ++k) danube::backend::memory_write(buffers[k], 0, bytes[k], arrays[k]);
  });

  danube::compressed_matrix<double> device;
  Matrix back;
  const double up = milliseconds([&] { danube::copy(A, device); });
  const double down = milliseconds([&] { danube::copy(device, back); });
  std::printf("| %s, by %s | %.2f | %.2f | %.2f | %.2f |\n", pattern, Matrix::IsRowMajor ? "rows" : "columns", raw, up,
              up / raw, down);
  return back.nonZeros() == A.nonZeros() && std::equal(A.valuePtr(), A.valuePtr() + entries, back.valuePtr()) &&
         std::equal(A.innerIndexPtr(), A.innerIndexPtr() + entries, back.innerIndexPtr()) &&
         std::equal(A.outerIndexPtr(), A.outerIndexPtr() + lines + 1, back.outerIndexPtr());
}

}  // namespace

int main(int argc, char** argv) {
  const int rows = std::max(5, argc > 1 ? std::atoi(argv[1]) : 2000000);
  std::printf("%s, %d rows, in ms\n\n| Matrix | Raw transfer | To the device | Ratio | Back |\n|---|--:|--:|--:|--:|\n",
              danube::ocl::current_device().name().c_str(), rows);
  bool is_right = true;
  for (const bool is_scattered : {false, true}) {
    const char* const pattern = is_scattered ? "Scattered" : "Banded";
    const auto A = problem(rows, is_scattered);
    is_right = compare(pattern, A) && is_right;
    is_right = compare(pattern, Eigen::SparseMatrix<double>(A)) && is_right;
  }
  if (!is_right) std::puts("A matrix came back changed.");
  return is_right ? 0 : 1;
}
