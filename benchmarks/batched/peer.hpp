// What the benchmark of batches asks of a library. All dense matrices are stored by columns.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "peers/peer.hpp"

namespace bench::batched {

/// LAPACK's names: LU and its solve, Cholesky and its solve.
enum class job { gemm, getrf, getrs, potrf, potrs, cg, bicgstab };

struct work {
  job kind = job::gemm;
  char type = 'd';  ///< s, d or z, as in BLAS.
  std::size_t size = 0, count = 0;

  /// The real numbers in an element.
  std::size_t parts() const { return type == 'z' ? 2 : 1; }
  bool is_lu() const { return kind == job::getrf || kind == job::getrs; }
  bool times_solve() const { return kind == job::getrs || kind == job::potrs; }
  bool is_sparse() const { return kind >= job::cg; }
};

/// The real numbers of some members, which the batch repeats until it is full.
struct operands {
  host_vector a, b;
  csr_matrix pattern;  ///< Of sparse work.
};

/// Calls `copy(to, count)` until the `filled` first entries have been repeated to `total`.
template <class Copy>
void repeat(std::size_t filled, std::size_t total, Copy copy) {
  for (; filled < total; filled *= 2) copy(filled, filled < total - filled ? filled : total - filled);
}

/// The outcome is the last member of the product, or the solution of the last system.
struct timed_work {
  std::function<void()> run, wait;
  std::function<outcome()> fetch;
  /// For work in place: restores the operands before each run, and is not timed.
  std::function<void()> restore = nullptr;
};

/// Stores danube's default device.
void start_danube(device_choice& device);
timed_work with_danube(const work& shape, const operands& given);
/// One ordinary solve after another, for sparse work.
timed_work with_loop(const work& shape, const operands& given);
timed_work with_cuda(const work& shape, const operands& given);

}  // namespace bench::batched
