// cuBLAS and cuSOLVER.
#include "dense/peer.hpp"
#include "peers/cuda_objects.hpp"

namespace bench::dense {
namespace {

class cuda_library final : public library {
 public:
  void wait() override { check(cudaDeviceSynchronize()); }

  operation multiply(const work& shape, const void* a, const void* b) override {
    if (shape.type == element::float32) return product<float>(cublasSgemm, 1.0F, shape, a, b);
    if (shape.type == element::float64) return product<double>(cublasDgemm, 1.0, shape, a, b);
    return product<double>(cublasZgemm, cuDoubleComplex{1, 0}, shape, a, b);
  }

  operation decompose(const work& shape, const host_vector& entries) override {
    if (shape.kind == job::nonsymmetric) return nonsymmetric_spectrum(shape.rows, entries);
    const int n = static_cast<int>(shape.rows);
    const std::size_t vectors = shape.kind == job::svd ? entries.size() : 1;
    const cuda_array<double> input(entries), a(entries.size()), values(shape.rows), u(vectors), v(vectors);
    const cuda_array<int> pivots(shape.rows), status(1);
    const cuda_array<double> space(workspace_size(shape.kind, n, a.data()));
    const auto run = [=, solver = solver_.get()] {
      check(
          cudaMemcpyAsync(a.data(), input.data(), shape.rows * shape.rows * sizeof(double), cudaMemcpyDeviceToDevice));
      if (shape.kind == job::lu) {
        check(cusolverDnDgetrf(solver, n, n, a.data(), n, space.data(), pivots.data(), status.data()));
      } else if (shape.kind == job::cholesky) {
        check(cusolverDnDpotrf(solver, lower, n, a.data(), n, space.data(), space.size(), status.data()));
      } else if (shape.kind == job::qr) {
        check(cusolverDnDgeqrf(solver, n, n, a.data(), n, values.data(), space.data(), space.size(), status.data()));
      } else if (shape.kind == job::eigen) {
        check(cusolverDnDsyevd(solver, CUSOLVER_EIG_MODE_VECTOR, lower, n, a.data(), n, values.data(), space.data(),
                               space.size(), status.data()));
      } else {
        check(cusolverDnDgesvd(solver, 'S', 'S', n, n, a.data(), n, values.data(), u.data(), n, v.data(), n,
                               space.data(), space.size(), nullptr, status.data()));
      }
    };
    return {run, [=] {
              return outcome{shape.kind >= job::eigen ? values.download() : diagonal_of(a.download(), shape.rows)};
            }};
  }

 private:
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

  template <class Real, class Gemm, class T>
  operation product(Gemm gemm, T one, const work& shape, const void* a_entries, const void* b_entries) {
    const cuda_array<Real> a(shape.rows * shape.depth * shape.parts()), b(shape.depth * shape.cols * shape.parts());
    const cuda_array<Real> c(shape.rows * shape.cols * shape.parts());
    a.upload(a_entries);
    b.upload(b_entries);
    const auto run = [=, blas = blas_.get()] {
      const auto entries = [](const cuda_array<Real>& array) { return reinterpret_cast<T*>(array.data()); };
      const auto size = [](std::size_t count) { return static_cast<int>(count); };
      const T zero{};
      check(gemm(blas, shape.transposes_a ? CUBLAS_OP_T : CUBLAS_OP_N, shape.transposes_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                 size(shape.rows), size(shape.cols), size(shape.depth), &one, entries(a), size(shape.a_leading()),
                 entries(b), size(shape.b_leading()), &zero, entries(c), size(shape.rows)));
    };
    const auto fetch = [=] {
      std::vector<Real> column(shape.rows * shape.parts());
      check(cudaMemcpy(column.data(), c.data() + column.size() * (shape.cols - 1), column.size() * sizeof(Real),
                       cudaMemcpyDeviceToHost));
      return outcome{converted<double>(column)};
    };
    return {run, fetch};
  }

  operation nonsymmetric_spectrum(std::size_t size, const host_vector& entries) const {
    const auto n = static_cast<std::int64_t>(size);
    const cuda_array<double> input(entries), a(entries.size()), values(2 * size);
    const cuda_array<int> status(1);
    const auto settings = make_handle(cusolverDnCreateParams, cusolverDnDestroyParams);
    const auto call = [=, solver = solver_.get()](auto function, auto... workspace) {
      constexpr cusolverEigMode_t none = CUSOLVER_EIG_MODE_NOVECTOR;
      check(function(solver, settings.get(), none, none, n, CUDA_R_64F, a.data(), n, CUDA_C_64F, values.data(),
                     CUDA_R_64F, nullptr, n, CUDA_R_64F, nullptr, n, CUDA_R_64F, workspace...));
    };
    std::size_t device_bytes = 0, host_bytes = 0;
    call(cusolverDnXgeev_bufferSize, &device_bytes, &host_bytes);
    const cuda_array<char> device_space(device_bytes + 1);
    const auto host_space = std::make_shared<std::vector<char>>(host_bytes + 1);
    const auto run = [=] {
      check(cudaMemcpyAsync(a.data(), input.data(), size * size * sizeof(double), cudaMemcpyDeviceToDevice));
      call(cusolverDnXgeev, device_space.data(), device_bytes, host_space->data(), host_bytes, status.data());
    };
    const auto fetch = [=] {
      const host_vector parts = values.download();
      std::vector<std::complex<double>> found;
      for (std::size_t k = 0; k < size; ++k) found.emplace_back(parts[2 * k], parts[2 * k + 1]);
      return outcome{sorted_moduli(found)};
    };
    return {run, fetch};
  }

  std::size_t workspace_size(job kind, int n, double* a) const {
    auto* const solver = solver_.get();
    int size = 0;
    check(kind == job::lu         ? cusolverDnDgetrf_bufferSize(solver, n, n, a, n, &size)
          : kind == job::cholesky ? cusolverDnDpotrf_bufferSize(solver, lower, n, a, n, &size)
          : kind == job::qr       ? cusolverDnDgeqrf_bufferSize(solver, n, n, a, n, &size)
          : kind == job::eigen ? cusolverDnDsyevd_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, lower, n, a, n, a, &size)
                               : cusolverDnDgesvd_bufferSize(solver, n, n, &size));
    return static_cast<std::size_t>(size) + 1;
  }

  shared_handle<cublasHandle_t> blas_ = make_handle(cublasCreate, cublasDestroy);
  shared_handle<cusolverDnHandle_t> solver_ = make_handle(cusolverDnCreate, cusolverDnDestroy);
};

}  // namespace

std::unique_ptr<library> start_cuda() { return std::make_unique<cuda_library>(); }

}  // namespace bench::dense
