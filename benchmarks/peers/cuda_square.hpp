// C = A A in cuSPARSE, with all memory from CUDA's pool.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "peers/cuda_objects.hpp"

namespace bench {

class cusparse_square {
 public:
  cusparse_square(cusparseHandle_t library, const csr_matrix& a) : library_(library), n_(a.size()), a_(a) {
    int device = 0;
    check(cudaGetDevice(&device));
    check(cudaDeviceGetDefaultMemPool(&pool_, device));
    std::uint64_t kept_bytes = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
  }
  cusparse_square(const cusparse_square&) = delete;
  cusparse_square& operator=(const cusparse_square&) = delete;

  /// Leaves the device's memory to the other libraries.
  ~cusparse_square() {
    c_ = {};
    cudaDeviceSynchronize();
    cudaMemPoolTrimTo(pool_, 0);
  }

  void multiply() {
    c_ = {};
    c_.offsets = pooled((n_ + 1) * sizeof(int));
    const auto c = describe_csr<double>(n_, 0, c_.offsets.get(), nullptr, nullptr);
    const auto plan = make_handle(cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr);
    const auto call = [&](auto phase, auto... workspace) {
      constexpr auto as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;
      const double alpha = 1, beta = 0;
      check(phase(library_, as_it_is, as_it_is, &alpha, a_.get(), a_.get(), &beta, c.get(), CUDA_R_64F,
                  CUSPARSE_SPGEMM_DEFAULT, plan.get(), workspace...));
    };
    const auto call_with_workspace = [&](auto phase) {
      std::size_t bytes = 0;
      call(phase, &bytes, nullptr);
      memory workspace = pooled(bytes);
      call(phase, &bytes, workspace.get());
      return workspace;
    };
    const memory estimates = call_with_workspace(cusparseSpGEMM_workEstimation);
    const memory products = call_with_workspace(cusparseSpGEMM_compute);
    std::int64_t rows = 0, cols = 0, nonzeros = 0;
    check(cusparseSpMatGetSize(c.get(), &rows, &cols, &nonzeros));
    c_.columns = pooled(static_cast<std::size_t>(nonzeros) * sizeof(int));
    c_.values = pooled(static_cast<std::size_t>(nonzeros) * sizeof(double));
    check(cusparseCsrSetPointers(c.get(), c_.offsets.get(), c_.columns.get(), c_.values.get()));
    call(cusparseSpGEMM_copy);
  }

  /// C x, on the host.
  host_vector times(const host_vector& x) const {
    const auto offsets = download<unsigned>(c_.offsets, n_ + 1);
    const auto columns = download<unsigned>(c_.columns, offsets.back());
    const auto values = download<double>(c_.values, offsets.back());
    host_vector y(n_);
    for (std::size_t i = 0; i < n_; ++i)
      for (unsigned k = offsets[i]; k < offsets[i + 1]; ++k) y[i] += values[k] * x[columns[k]];
    return y;
  }

 private:
  using memory = std::shared_ptr<void>;

  static memory pooled(std::size_t bytes) {
    void* address = nullptr;
    check(cudaMallocAsync(&address, bytes, nullptr));
    return {address, [](void* held) { cudaFreeAsync(held, nullptr); }};
  }

  template <class T>
  static std::vector<T> download(const memory& device, std::size_t count) {
    std::vector<T> host(count);
    check(cudaMemcpy(host.data(), device.get(), count * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
  }

  cusparseHandle_t library_;
  cudaMemPool_t pool_ = nullptr;
  std::size_t n_;
  cuda_csr<double> a_;
  struct {
    memory offsets, columns, values;
  } c_;
};

}  // namespace bench
