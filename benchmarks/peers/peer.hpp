// What the benchmark asks of a library. Each library is a module of its own, since ViennaCL and danube claim the same
// namespace, and so that one whose dependencies are absent costs only its own column. This header is C++14.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "peers/opencl.hpp"
#include "problems/csr_matrix.hpp"

namespace bench {

using host_vector = std::vector<double>;

enum class precision { float32, float64 };
enum class solver { cg, mixed_cg, bicgstab, gmres30, automatic };
enum class preconditioner { none, jacobi, chow_patel, amg };

constexpr double solver_tolerance = 1e-8;
constexpr unsigned iteration_limit = 5000;

struct outcome {
  host_vector values;
  std::size_t iterations = 0;
};

/// Work whose operands are on the device. It is empty if the library does not offer that work.
struct operation {
  /// Does the work once. It may return before the device has finished.
  std::function<void()> run;
  /// What the last run gave.
  std::function<outcome()> fetch;
  /// Sparse products only: uploads the matrix anew, so that the next product is its first.
  std::function<void()> reload = nullptr;
  /// Optional: erases the result, so that a run which skips entries is not covered by an earlier run.
  std::function<void()> erase = nullptr;
};

/// What it takes a library to bring a matrix into a layout of its own choice. Empty if it does no such thing.
struct packing {
  /// One product with the CSR arrays as they are.
  std::function<void()> plain_product;
  /// Makes a copy of the matrix that is not packed yet.
  std::function<void()> renew;
  /// These act on that copy.
  std::function<void()> pack;
  std::function<std::string()> layout;
  std::function<double()> bytes_over_csr;
};

/// The operands must outlive the operation.
class peer {
 public:
  peer() = default;
  peer(const peer&) = delete;
  peer& operator=(const peer&) = delete;
  virtual ~peer() = default;

  /// Waits until the device has finished.
  virtual void wait() = 0;

  /// x + 2 y
  virtual operation triad(const host_vector& x, const host_vector& y) = 0;
  /// The inner product, brought to the host.
  virtual operation dot(const host_vector& x, const host_vector& y) = 0;
  /// 2 x + y z - sin(x) / 2, entry by entry
  virtual operation expression(const host_vector& x, const host_vector& y, const host_vector& z) = 0;
  /// A x, with A square and row-major
  virtual operation gemv(const host_vector& a, const host_vector& x) = 0;
  /// A x
  virtual operation spmv(const csr_matrix& a, const host_vector& x, precision type) = 0;
  virtual packing pack(const csr_matrix& /*a*/, precision /*type*/) { return {}; }
  /// C = A A, with all its allocations. The outcome is C x.
  virtual operation spgemm(const csr_matrix& a, const host_vector& x) = 0;
  /// Sets up the preconditioner and solves A x = b from zero.
  virtual operation solve(const csr_matrix& a, const host_vector& b, solver method, preconditioner kind) = 0;
};

/// The device that all libraries share.
struct device_choice {
  cl_device_id id = nullptr;
  std::string name;
};

template <class To, class From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

}  // namespace bench

/// The entry point of a module. Starts the library on `device`; while none is chosen, an OpenCL library stores its own
/// default there. Throws if the library cannot run. The caller owns the result.
extern "C" [[gnu::visibility("default")]] bench::peer* start_peer(bench::device_choice& device);
