// The work in cuBLAS and cuSPARSE, through library calls alone.
#include "peers/peer.hpp"

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "peers/cuda_objects.hpp"
#include "peers/cuda_square.hpp"

namespace bench {
namespace {

using vector = cuda_array<double>;

/// The cuBLAS calls in use, with their scalars on the host.
class cublas {
 public:
  void copy(const vector& x, const vector& y) const { check(cublasDcopy(get(), x.size(), x.data(), 1, y.data(), 1)); }
  void scale(double a, const vector& x) const { check(cublasDscal(get(), x.size(), &a, x.data(), 1)); }

  void axpy(double a, const vector& x, const vector& y) const {
    check(cublasDaxpy(get(), x.size(), &a, x.data(), 1, y.data(), 1));
  }

  double dot(const vector& x, const vector& y) const {
    double product = 0;
    check(cublasDdot(get(), x.size(), x.data(), 1, y.data(), 1, &product));
    return product;
  }

  /// y = diag(d) x
  void multiply_entries(const vector& d, const vector& x, const vector& y) const {
    const int n = x.size();
    check(cublasDdgmm(get(), CUBLAS_SIDE_LEFT, n, 1, x.data(), n, d.data(), 1, y.data(), n));
  }

  /// y = A x, with A square and row-major
  void gemv(const vector& a, const vector& x, const vector& y) const {
    const int n = x.size();
    const double alpha = 1, beta = 0;
    check(cublasDgemv(get(), CUBLAS_OP_T, n, n, &alpha, a.data(), n, x.data(), 1, &beta, y.data(), 1));
  }

 private:
  cublasHandle_t get() const { return handle_.get(); }

  shared_handle<cublasHandle_t> handle_ = make_handle(cublasCreate, cublasDestroy);
};

host_vector inverse_diagonal(const csr_matrix& a) {
  host_vector inverse(a.size());
  for (std::size_t i = 0; i < a.size(); ++i)
    for (unsigned k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      if (a.columns[k] == i) inverse[i] = 1 / a.values[k];
  return inverse;
}

/// Textbook CG. The libraries cannot extract a diagonal, so Jacobi's comes from the host and is not timed.
class conjugate_gradients {
 public:
  conjugate_gradients(cublas blas, cusparseHandle_t sparse, const csr_matrix& a, const host_vector& b,
                      preconditioner kind)
      : blas_(std::move(blas)), b_(b), x_(b.size()), r_(b.size()), p_(b.size()), q_(b.size()), a_(sparse, a, p_, q_) {
    if (kind == preconditioner::jacobi) jacobi_.emplace(inverse_diagonal(a));
  }

  void solve() {
    x_.clear();
    blas_.copy(b_, r_);
    double rz = precondition();
    blas_.copy(z(), p_);
    double rr = squared_residual(rz);
    const double goal = solver_tolerance * solver_tolerance * rr;
    for (iterations_ = 0; iterations_ < iteration_limit && rr > goal; ++iterations_) {
      a_.multiply();
      const double step = rz / blas_.dot(p_, q_);
      blas_.axpy(step, p_, x_);
      blas_.axpy(-step, q_, r_);
      const double previous_rz = std::exchange(rz, precondition());
      rr = squared_residual(rz);
      blas_.scale(rz / previous_rz, p_);
      blas_.axpy(1, z(), p_);
    }
  }

  outcome result() const { return {x_.download(), iterations_}; }

 private:
  /// The preconditioned residual. It is needed only while q is not.
  const vector& z() const { return jacobi_ ? q_ : r_; }

  /// Brings z up to date and returns (r, z).
  double precondition() const {
    if (jacobi_) blas_.multiply_entries(*jacobi_, r_, z());
    return blas_.dot(r_, z());
  }

  double squared_residual(double rz) const { return jacobi_ ? blas_.dot(r_, r_) : rz; }

  cublas blas_;
  vector b_, x_, r_, p_, q_;
  cusparse_product<double> a_;
  std::optional<vector> jacobi_;
  std::size_t iterations_ = 0;
};

class cuda final : public peer {
 public:
  void wait() override { check(cudaDeviceSynchronize()); }

  // The nearest call, axpy, moves the same bytes but accumulates; so the result comes from one call on fresh operands.
  operation triad(const host_vector& host_x, const host_vector& host_y) override {
    const vector x(host_x), y(host_y), w(host_x);
    const auto add = [this, y, w] { blas_.axpy(2, y, w); };
    const auto fetch = [this, x, w, add] {
      blas_.copy(x, w);
      add();
      return outcome{w.download()};
    };
    return {add, fetch};
  }

  operation dot(const host_vector& host_x, const host_vector& host_y) override {
    const vector x(host_x), y(host_y);
    const auto product = std::make_shared<double>();
    return {[this, x, y, product] { *product = blas_.dot(x, y); }, [product] { return outcome{{*product}}; }};
  }

  operation expression(const host_vector& /*x*/, const host_vector& /*y*/, const host_vector& /*z*/) override {
    return {};
  }

  operation gemv(const host_vector& host_a, const host_vector& host_x) override {
    const vector a(host_a), x(host_x), y(host_x.size());
    return {[this, a, x, y] { blas_.gemv(a, x, y); }, [y] { return outcome{y.download()}; }};
  }

  operation spmv(const csr_matrix& a, const host_vector& x, precision type) override {
    return type == precision::float32 ? sparse_product<float>(a, x) : sparse_product<double>(a, x);
  }

  operation spgemm(const csr_matrix& a, const host_vector& x) override {
    const auto square = std::make_shared<cusparse_square>(sparse_.get(), a);
    return {[square] { square->multiply(); }, [square, &x] { return outcome{square->times(x)}; }};
  }

  operation solve(const csr_matrix& a, const host_vector& b, solver method, preconditioner kind) override {
    if (method != solver::cg || kind > preconditioner::jacobi) return {};
    const auto cg = std::make_shared<conjugate_gradients>(blas_, sparse_.get(), a, b, kind);
    return {[cg] { cg->solve(); }, [cg] { return cg->result(); }};
  }

 private:
  template <class T>
  operation sparse_product(const csr_matrix& host_a, const host_vector& host_x) {
    const cuda_array<T> x(host_x), y(host_x.size());
    const auto a = std::make_shared<std::optional<cusparse_product<T>>>();
    const auto reload = [this, a, &host_a, x, y] { a->emplace(sparse_.get(), host_a, x, y); };
    reload();
    return {[a] { (*a)->multiply(); }, [y] { return outcome{y.download()}; }, reload};
  }

  cublas blas_;
  shared_handle<cusparseHandle_t> sparse_ = make_handle(cusparseCreate, cusparseDestroy);
};

}  // namespace
}  // namespace bench

bench::peer* start_peer(bench::device_choice& device) {
  int count = 0;
  bench::check(cudaGetDeviceCount(&count));
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    bench::check(cudaGetDeviceProperties(&properties, index));
    if (device.name != properties.name) continue;
    bench::check(cudaSetDevice(index));
    return new bench::cuda;
  }
  throw std::runtime_error("no CUDA device is named " + device.name);
}
