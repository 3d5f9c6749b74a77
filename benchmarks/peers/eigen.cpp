// The work in Eigen, which runs its sparse matrix-vector products on all cores through OpenMP and everything else on
// one.
#include "peers/peer.hpp"

#include <Eigen/Core>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <memory>

namespace bench {
namespace {

template <class T>
using vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class T>
using sparse_matrix = Eigen::SparseMatrix<T, Eigen::RowMajor>;
using dense_matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T = double>
auto to_eigen(const host_vector& host) {
  return std::make_shared<vector<T>>(vector<double>::Map(host.data(), Eigen::Index(host.size())).cast<T>());
}

template <class T>
auto to_eigen(const csr_matrix& host) {
  const auto n = Eigen::Index(host.size());
  const auto offsets = converted<int>(host.offsets), columns = converted<int>(host.columns);
  const auto values = converted<T>(host.values);
  return std::make_shared<sparse_matrix<T>>(
      Eigen::Map<const sparse_matrix<T>>(n, n, offsets.back(), offsets.data(), columns.data(), values.data()));
}

template <class T>
host_vector to_host(const vector<T>& values) {
  return {values.data(), values.data() + values.size()};
}

/// The operation that evaluates `formula()` into a vector.
template <class T = double, class Formula>
operation evaluating(Formula formula) {
  const auto result = std::make_shared<vector<T>>(formula());
  return {[=] { result->noalias() = formula(); }, [=] { return outcome{to_host(*result)}; }};
}

template <class T>
operation sparse_product(const csr_matrix& host_a, const host_vector& host_x) {
  const auto a = to_eigen<T>(host_a);
  operation product = evaluating<T>([a, x = to_eigen<T>(host_x)] { return *a * *x; });
  product.reload = [a, &host_a] { a->swap(*to_eigen<T>(host_a)); };
  return product;
}

template <class Preconditioner>
operation conjugate_gradients(const csr_matrix& host_a, const host_vector& host_b) {
  using method = Eigen::ConjugateGradient<sparse_matrix<double>, Eigen::Lower | Eigen::Upper, Preconditioner>;
  const auto a = to_eigen<double>(host_a);
  const auto b = to_eigen(host_b), x = to_eigen(host_b);
  const auto solver = std::make_shared<method>();
  solver->setTolerance(solver_tolerance).setMaxIterations(iteration_limit);
  // Eigen does not count the iteration that converges.
  const auto fetch = [=] { return outcome{to_host(*x), static_cast<std::size_t>(solver->iterations()) + 1}; };
  return {[=] { *x = solver->compute(*a).solve(*b); }, fetch};
}

class eigen final : public peer {
 public:
  void wait() override {}

  operation triad(const host_vector& host_x, const host_vector& host_y) override {
    return evaluating([x = to_eigen(host_x), y = to_eigen(host_y)] { return *x + 2.0 * *y; });
  }

  operation dot(const host_vector& host_x, const host_vector& host_y) override {
    return evaluating([x = to_eigen(host_x), y = to_eigen(host_y)] { return vector<double>::Constant(1, x->dot(*y)); });
  }

  operation expression(const host_vector& host_x, const host_vector& host_y, const host_vector& host_z) override {
    const auto x = to_eigen(host_x), y = to_eigen(host_y), z = to_eigen(host_z);
    return evaluating([=] { return 2.0 * *x + y->cwiseProduct(*z) - x->array().sin().matrix() * 0.5; });
  }

  operation gemv(const host_vector& host_a, const host_vector& host_x) override {
    const auto x = to_eigen(host_x);
    const auto a = std::make_shared<dense_matrix>(dense_matrix::Map(host_a.data(), x->size(), x->size()));
    return evaluating([=] { return *a * *x; });
  }

  operation spmv(const csr_matrix& a, const host_vector& x, precision type) override {
    return type == precision::float32 ? sparse_product<float>(a, x) : sparse_product<double>(a, x);
  }

  operation spgemm(const csr_matrix& host_a, const host_vector& host_x) override {
    const auto a = to_eigen<double>(host_a), c = std::make_shared<sparse_matrix<double>>();
    return {[=] { *c = *a * *a; }, [c, &host_x] { return outcome{to_host<double>(*c * *to_eigen(host_x))}; }};
  }

  operation solve(const csr_matrix& a, const host_vector& b, solver method, preconditioner kind) override {
    if (method != solver::cg || kind > preconditioner::jacobi) return {};
    if (kind == preconditioner::jacobi) return conjugate_gradients<Eigen::DiagonalPreconditioner<double>>(a, b);
    return conjugate_gradients<Eigen::IdentityPreconditioner>(a, b);
  }
};

}  // namespace
}  // namespace bench

bench::peer* start_peer(bench::device_choice& /*device*/) { return new bench::eigen; }
