// Owners for the objects of the CUDA runtime and of cuSPARSE.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "peers/peer.hpp"

namespace bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

inline void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) throw std::runtime_error("cuSOLVER error " + std::to_string(status));
}

template <class Handle>
using shared_handle = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Owns the handle that `create(&handle, arguments...)` gives.
template <class Status, class Handle, class... Parameters, class Destroy, class... Arguments>
shared_handle<Handle> make_handle(Status (*create)(Handle*, Parameters...), Destroy destroy, Arguments... arguments) {
  Handle handle{};
  check(create(&handle, static_cast<Parameters>(arguments)...));
  return {handle, destroy};
}

/// Memory on the device. Copies share it.
template <class T>
class cuda_array {
 public:
  explicit cuda_array(std::size_t size) : size_(size), memory_(make_handle(cudaMalloc, cudaFree, bytes())) {}

  template <class From>
  explicit cuda_array(const std::vector<From>& host) : cuda_array(host.size()) {
    upload(converted<T>(host).data());
  }

  void upload(const void* host) const { check(cudaMemcpy(data(), host, bytes(), cudaMemcpyHostToDevice)); }

  T* data() const { return static_cast<T*>(memory_.get()); }
  int size() const { return static_cast<int>(size_); }
  void clear() const { check(cudaMemsetAsync(data(), 0, bytes())); }

  host_vector download() const {
    std::vector<T> host(size_);
    check(cudaMemcpy(host.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return converted<double>(host);
  }

 private:
  std::size_t bytes() const { return size_ * sizeof(T); }  // NOLINT(bugprone-sizeof-expression): T may be a pointer

  std::size_t size_;
  std::shared_ptr<void> memory_;
};

template <class T>
constexpr cudaDataType cuda_type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;

/// Describes a square CSR matrix to cuSPARSE.
template <class T>
shared_handle<cusparseSpMatDescr_t> describe_csr(std::size_t n, std::size_t nonzeros, void* offsets, void* columns,
                                                 void* values) {
  return make_handle(cusparseCreateCsr, cusparseDestroySpMat, n, n, nonzeros, offsets, columns, values,
                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, cuda_type<T>);
}

template <class T>
class cuda_csr {
 public:
  explicit cuda_csr(const csr_matrix& a)
      : offsets_(a.offsets),
        columns_(a.columns),
        values_(a.values),
        description_(describe_csr<T>(a.size(), a.nonzeros(), offsets_.data(), columns_.data(), values_.data())) {}

  cusparseSpMatDescr_t get() const { return description_.get(); }

 private:
  cuda_array<int> offsets_, columns_;
  cuda_array<T> values_;
  shared_handle<cusparseSpMatDescr_t> description_;
};

/// y = A x in cuSPARSE. A single product goes without preprocessing, which is done before the second.
template <class T>
class cusparse_product {
 public:
  cusparse_product(cusparseHandle_t library, const csr_matrix& a, const cuda_array<T>& x, const cuda_array<T>& y)
      : library_(library), a_(a), x_(describe(x)), y_(describe(y)), workspace_(workspace_bytes()) {}

  void multiply() {
    if (++products_ == 2) call(cusparseSpMV_preprocess, workspace_.data());
    call(cusparseSpMV, workspace_.data());
  }

 private:
  static constexpr cudaDataType type = cuda_type<T>;

  static shared_handle<cusparseDnVecDescr_t> describe(const cuda_array<T>& vector) {
    return make_handle(cusparseCreateDnVec, cusparseDestroyDnVec, vector.size(), vector.data(), type);
  }

  /// The three SpMV functions differ only in their last parameter.
  template <class Function, class Last>
  void call(Function function, Last last) const {
    const T alpha = 1, beta = 0;
    check(function(library_, CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, a_.get(), x_.get(), &beta, y_.get(), type,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  std::size_t workspace_bytes() const {
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    return bytes + sizeof(double);  // never empty
  }

  cusparseHandle_t library_;
  cuda_csr<T> a_;
  shared_handle<cusparseDnVecDescr_t> x_, y_;
  cuda_array<char> workspace_;
  std::size_t products_ = 0;
};

}  // namespace bench
