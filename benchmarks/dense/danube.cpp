// danube, through its public interface.
#include <complex>
#include <functional>
#include <optional>

#include "danube/dense/matrix.hpp"
#include "danube/eigen/nonsymmetric.hpp"
#include "danube/eigen/svd.hpp"
#include "danube/eigen/symmetric.hpp"
#include "danube/factorizations/cholesky.hpp"
#include "danube/factorizations/lu.hpp"
#include "danube/factorizations/qr.hpp"
#include "dense/peer.hpp"

namespace bench::dense {
namespace {

namespace la = danube::linalg;

template <class T>
using matrix = danube::matrix<T, danube::column_major>;

template <class T>
std::shared_ptr<matrix<T>> uploaded(const void* entries, std::size_t count, std::size_t rows) {
  auto A = std::make_shared<matrix<T>>(rows, count / rows);
  danube::backend::memory_write(A->handle(), 0, count * sizeof(T), entries);
  return A;
}

template <class T>
outcome downloaded(const danube::vector<T>& x) {
  std::vector<danube::real_t<T>> parts(x.size() * (danube::is_complex_v<T> ? 2 : 1));
  danube::fast_copy(x.begin(), x.end(), reinterpret_cast<T*>(parts.data()));
  return {converted<double>(parts)};
}

template <class T>
operation product(const work& shape, const void* a, const void* b) {
  const auto A = uploaded<T>(a, shape.rows * shape.depth, shape.a_leading());
  const auto B = uploaded<T>(b, shape.depth * shape.cols, shape.b_leading());
  const auto C = std::make_shared<matrix<T>>(shape.rows, shape.cols);
  const auto times_b = [=](const auto& left) {
    shape.transposes_b ? * C = la::prod(left, trans(*B)) : * C = la::prod(left, *B);
  };
  return {[=] { shape.transposes_a ? times_b(trans(*A)) : times_b(*A); },
          [=] { return downloaded<T>(column(*C, shape.cols - 1)); }};
}

template <class Factorization, class Triangle>
operation factorization(const std::shared_ptr<matrix<double>>& A, Triangle triangle) {
  const auto factors = std::make_shared<std::optional<Factorization>>();
  return {[=] { factors->emplace(*A); }, [=] { return downloaded<double>(diag(std::invoke(triangle, **factors))); }};
}

operation spectrum(const std::shared_ptr<matrix<double>>& A, job kind) {
  const auto U = std::make_shared<matrix<double>>(), V = std::make_shared<matrix<double>>();
  const auto values = std::make_shared<host_vector>();
  return {[=] { *values = kind == job::eigen ? la::symmetric_eigenvectors(*A, *U) : la::thin_svd(*A, *U, *V); },
          [=] { return outcome{*values}; }};
}

operation nonsymmetric_spectrum(const std::shared_ptr<matrix<double>>& A) {
  const auto values = std::make_shared<std::vector<std::complex<double>>>();
  return {[=] { *values = la::general_eigenvalues(*A); }, [=] { return outcome{sorted_moduli(*values)}; }};
}

class danube_library final : public library {
 public:
  void wait() override { danube::backend::finish(); }

  operation multiply(const work& shape, const void* a, const void* b) override {
    if (shape.type == element::float32) return product<float>(shape, a, b);
    return shape.type == element::float64 ? product<double>(shape, a, b) : product<std::complex<double>>(shape, a, b);
  }

  operation decompose(const work& shape, const host_vector& a) override {
    using lu = la::lu_factorization<double>;
    using cholesky = la::cholesky_factorization<double>;
    using qr = la::qr_factorization<double>;
    const auto A = uploaded<double>(a.data(), a.size(), shape.rows);
    if (shape.kind == job::lu) return factorization<lu>(A, &lu::upper);
    if (shape.kind == job::cholesky) return factorization<cholesky>(A, &cholesky::lower);
    if (shape.kind == job::nonsymmetric) return nonsymmetric_spectrum(A);
    return shape.kind == job::qr ? factorization<qr>(A, &qr::r) : spectrum(A, shape.kind);
  }
};

}  // namespace

std::unique_ptr<library> start_danube(device_choice& device) {
  device = {danube::ocl::current_device().id(), danube::ocl::current_device().name()};
  return std::make_unique<danube_library>();
}

}  // namespace bench::dense
