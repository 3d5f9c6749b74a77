// The batched routines of cuBLAS and cuSOLVER.
#include "batched/peer.hpp"
#include "peers/cuda_objects.hpp"

namespace bench::batched {
namespace {

/// Members that follow each other, and the array of pointers to them that the factorisations take.
template <class Real, class T>
struct members {
  std::size_t size, total;
  cuda_array<Real> entries;
  cuda_array<T*> pointers;

  members(const host_vector& given, const work& shape, std::size_t cols)
      : size(shape.size * cols * shape.parts()), total(size * shape.count), entries(total), pointers(shape.count) {
    Real* const first = entries.data();
    check(cudaMemcpy(first, converted<Real>(given).data(), given.size() * sizeof(Real), cudaMemcpyHostToDevice));
    repeat(given.size(), total, [&](std::size_t to, std::size_t count) {
      check(cudaMemcpy(first + to, first, count * sizeof(Real), cudaMemcpyDeviceToDevice));
    });
    std::vector<T*> host(shape.count);
    for (std::size_t k = 0; k < shape.count; ++k) host[k] = reinterpret_cast<T*>(first + k * size);
    pointers.upload(host.data());
  }

  T* data() const { return reinterpret_cast<T*>(entries.data()); }
  void assign(const members& other) const {
    check(cudaMemcpy(entries.data(), other.entries.data(), total * sizeof(Real), cudaMemcpyDeviceToDevice));
  }
  outcome last() const {
    std::vector<Real> host(size);
    check(cudaMemcpy(host.data(), entries.data() + total - size, size * sizeof(Real), cudaMemcpyDeviceToHost));
    return {converted<double>(host)};
  }
};

void synchronize() { check(cudaDeviceSynchronize()); }

cublasHandle_t blas() {
  static const auto* const handle = new auto(make_handle(cublasCreate, cublasDestroy));
  return handle->get();
}

cusolverDnHandle_t solver() {
  static const auto* const handle = new auto(make_handle(cusolverDnCreate, cusolverDnDestroy));
  return handle->get();
}

template <class Real, class T, class Gemm, class Getrf, class Getrs, class Potrf, class Potrs>
timed_work prepare(const work& shape, const operands& given, T one, Gemm gemm, Getrf getrf, Getrs getrs, Potrf potrf,
                   Potrs potrs) {
  const int n = static_cast<int>(shape.size), count = static_cast<int>(shape.count);
  const std::size_t cols = shape.kind == job::gemm ? shape.size : 1;
  const members<Real, T> a(given.a, shape, shape.size), b(given.b, shape, cols), result(given.b, shape, cols);
  if (shape.kind == job::gemm) {
    const auto run = [=] {
      const T zero{};
      check(gemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a.data(), n, n * n, b.data(), n, n * n, &zero,
                 result.data(), n, n * n, count));
    };
    return {run, synchronize, [=] { return result.last(); }};
  }

  const members<Real, T> factors(given.a, shape, shape.size);
  const cuda_array<int> pivots(shape.count * shape.size), statuses(shape.count);
  const auto factorize = [=] {
    if (shape.is_lu())
      return check(getrf(blas(), n, factors.pointers.data(), n, pivots.data(), statuses.data(), count));
    check(potrf(solver(), CUBLAS_FILL_MODE_LOWER, n, factors.pointers.data(), n, statuses.data(), count));
  };
  const auto solve = [=] {
    int status = 0;
    if (shape.is_lu()) {
      return check(getrs(blas(), CUBLAS_OP_N, n, 1, factors.pointers.data(), n, pivots.data(), result.pointers.data(),
                         n, &status, count));
    }
    check(potrs(solver(), CUBLAS_FILL_MODE_LOWER, n, 1, factors.pointers.data(), n, result.pointers.data(), n,
                statuses.data(), count));
  };
  const auto fetch = [=] {
    factors.assign(a);
    result.assign(b);
    factorize();
    solve();
    return result.last();
  };
  if (!shape.times_solve()) return {factorize, synchronize, fetch, [=] { factors.assign(a); }};
  factorize();
  return {solve, synchronize, fetch, [=] { result.assign(b); }};
}

}  // namespace

timed_work with_cuda(const work& shape, const operands& given) {
  if (shape.type == 's') {
    return prepare<float>(shape, given, 1.0F, cublasSgemmStridedBatched, cublasSgetrfBatched, cublasSgetrsBatched,
                          cusolverDnSpotrfBatched, cusolverDnSpotrsBatched);
  }
  if (shape.type == 'd') {
    return prepare<double>(shape, given, 1.0, cublasDgemmStridedBatched, cublasDgetrfBatched, cublasDgetrsBatched,
                           cusolverDnDpotrfBatched, cusolverDnDpotrsBatched);
  }
  return prepare<double>(shape, given, cuDoubleComplex{1, 0}, cublasZgemmStridedBatched, cublasZgetrfBatched,
                         cublasZgetrsBatched, cusolverDnZpotrfBatched, cusolverDnZpotrsBatched);
}

}  // namespace bench::batched
