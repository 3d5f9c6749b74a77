// The work in ViennaCL's API. This one source is built against danube and against ViennaCL (C++14).
#include "peers/peer.hpp"

#include <memory>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/bicgstab.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/linalg/gmres.hpp>
#include <viennacl/linalg/ilu.hpp>
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/jacobi_precond.hpp>
#include <viennacl/linalg/mixed_precision_cg.hpp>
#include <viennacl/linalg/prod.hpp>
#include <viennacl/matrix.hpp>
#include <viennacl/vector.hpp>
#ifdef DANUBE_MAJOR_VERSION
#include <danube/automatic/solve.hpp>
#endif

namespace bench {
namespace {

namespace linalg = viennacl::linalg;
using sparse_matrix = viennacl::compressed_matrix<double>;

template <class T = double>
auto zeros(std::size_t n) {
  return std::make_shared<viennacl::vector<T>>(n);
}

template <class T = double>
auto upload(const host_vector& host) {
  auto device = zeros<T>(host.size());
  viennacl::fast_copy(converted<T>(host), *device);
  return device;
}

template <class T>
auto upload(const csr_matrix& host) {
  auto device = std::make_unique<viennacl::compressed_matrix<T>>();
  device->set(host.offsets.data(), host.columns.data(), converted<T>(host.values).data(), host.size(), host.size(),
              host.nonzeros());
  return device;
}

template <class T>
host_vector download(const viennacl::vector<T>& device) {
  std::vector<T> host(device.size());
  viennacl::fast_copy(device, host);
  return converted<double>(host);
}

/// The operation that `run` performs, and whose outcome is `result`.
template <class Vector, class Run>
operation writing(std::shared_ptr<Vector> result, Run run) {
  return {run, [result] { return outcome{download(*result)}; }, nullptr, [result] { result->clear(); }};
}

template <class T>
operation sparse_product(const csr_matrix& host_a, const host_vector& host_x) {
  const auto a = std::make_shared<std::unique_ptr<viennacl::compressed_matrix<T>>>(upload<T>(host_a));
  const auto x = upload<T>(host_x), y = zeros<T>(host_x.size());
  operation product = writing(y, [=] { *y = linalg::prod(**a, *x); });
  product.reload = [a, &host_a] {
    a->reset();
    *a = upload<T>(host_a);
  };
  return product;
}

#ifdef DANUBE_MAJOR_VERSION
template <class T>
packing packing_of(const csr_matrix& host) {
  using matrix = viennacl::compressed_matrix<T>;
  const std::shared_ptr<matrix> plain = upload<T>(host);
  plain->handle();  // a matrix that has handed out a buffer does not pack itself
  const auto copy = std::make_shared<matrix>();
  const auto x = upload<T>(host_vector(host.size(), 1)), y = zeros<T>(host.size());
  const auto renew = [=] {
    *copy = matrix(*plain);
    copy->layout_name();  // inspects the pattern, which the plain product needs too
  };
  return {[=] { *y = linalg::prod(*plain, *x); }, renew, [=] { copy->pack(); }, [=] { return copy->layout_name(); },
          [copy, &host] { return static_cast<double>(copy->packed_bytes()) / host.bytes(sizeof(T)); }};
}
#endif

/// `set_up`, if given, makes the preconditioner from the matrix.
template <class Tag, class... SetUp>
operation solving(const csr_matrix& host_a, const host_vector& host_b, const Tag& settings, SetUp... set_up) {
  const std::shared_ptr<sparse_matrix> a = upload<double>(host_a);
  const auto b = upload(host_b), x = zeros(host_b.size());
  const auto tag = std::make_shared<Tag>(settings);
  return {[=] { *x = linalg::solve(*a, *b, *tag, *set_up(*a)...); },
          [=] {
            return outcome{download(*x), tag->iters()};
          }};
}

template <class Preconditioner, class Tag>
std::unique_ptr<Preconditioner> with_defaults(const sparse_matrix& a) {
  static const Tag defaults;  // a preconditioner may keep a reference
  return std::make_unique<Preconditioner>(a, defaults);
}

#ifdef DANUBE_MAJOR_VERSION
operation solving_automatically(const csr_matrix& host_a, const host_vector& host_b) {
  const std::shared_ptr<sparse_matrix> a = upload<double>(host_a);
  const auto b = upload(host_b), x = zeros(host_b.size());
  const auto iterations = std::make_shared<std::size_t>();
  const auto run = [=] {
    linalg::automatic_solver solver(*a);
    *x = solver(*b);
    *iterations = solver.report().iterations;
  };
  return {run, [=] { return outcome{download(*x), *iterations}; }};
}
#endif

class viennacl_api final : public peer {
 public:
  void wait() override { viennacl::backend::finish(); }

  operation triad(const host_vector& host_x, const host_vector& host_y) override {
    const auto x = upload(host_x), y = upload(host_y), w = zeros(host_x.size());
    return writing(w, [=] { *w = *x + 2.0 * *y; });
  }

  operation dot(const host_vector& host_x, const host_vector& host_y) override {
    const auto x = upload(host_x), y = upload(host_y);
    const auto product = std::make_shared<double>();
    return {[=] { *product = linalg::inner_prod(*x, *y); }, [=] { return outcome{{*product}}; }};
  }

  operation expression(const host_vector& host_x, const host_vector& host_y, const host_vector& host_z) override {
    const auto x = upload(host_x), y = upload(host_y), z = upload(host_z), w = zeros(host_x.size());
    return writing(w, [=] { *w = 2.0 * *x + linalg::element_prod(*y, *z) - linalg::element_sin(*x) * 0.5; });
  }

  operation gemv(const host_vector& host_a, const host_vector& host_x) override {
    const std::size_t n = host_x.size();
    std::vector<host_vector> rows(n);
    for (std::size_t i = 0; i < n; ++i) rows[i].assign(host_a.data() + i * n, host_a.data() + (i + 1) * n);
    const auto a = std::make_shared<viennacl::matrix<double>>(n, n);
    viennacl::copy(rows, *a);
    const auto x = upload(host_x), y = zeros(n);
    return writing(y, [=] { *y = linalg::prod(*a, *x); });
  }

  operation spmv(const csr_matrix& a, const host_vector& x, precision type) override {
    return type == precision::float32 ? sparse_product<float>(a, x) : sparse_product<double>(a, x);
  }

#ifdef DANUBE_MAJOR_VERSION
  packing pack(const csr_matrix& a, precision type) override {
    return type == precision::float32 ? packing_of<float>(a) : packing_of<double>(a);
  }
#endif

  operation spgemm(const csr_matrix& host_a, const host_vector& host_x) override {
#ifndef DANUBE_MAJOR_VERSION
    if (viennacl::ocl::current_device().type() & CL_DEVICE_TYPE_CPU) return {};  // on PoCL it corrupts the heap
#endif
    const std::shared_ptr<sparse_matrix> a = upload<double>(host_a);
    const auto c = std::make_shared<std::unique_ptr<sparse_matrix>>();
    const auto multiply = [=] {
      c->reset();
      *c = std::make_unique<sparse_matrix>(linalg::prod(*a, *a));
    };
    const auto fetch = [c, &host_x] {
      const auto x = upload(host_x), y = zeros(host_x.size());
      *y = linalg::prod(**c, *x);
      return outcome{download(*y)};
    };
    return {multiply, fetch};
  }

  operation solve(const csr_matrix& a, const host_vector& b, solver method, preconditioner kind) override {
    const linalg::cg_tag cg(solver_tolerance, iteration_limit);
    const linalg::bicgstab_tag bicgstab(solver_tolerance, iteration_limit);
    if (method == solver::cg && kind == preconditioner::jacobi)
      return solving(a, b, cg, with_defaults<linalg::jacobi_precond<sparse_matrix>, linalg::jacobi_tag>);
    if (method == solver::cg && kind == preconditioner::chow_patel)
      return solving(a, b, cg, with_defaults<linalg::chow_patel_icc_precond<sparse_matrix>, linalg::chow_patel_tag>);
    if (method == solver::bicgstab && kind == preconditioner::chow_patel)
      return solving(a, b, bicgstab,
                     with_defaults<linalg::chow_patel_ilu_precond<sparse_matrix>, linalg::chow_patel_tag>);
#ifdef DANUBE_MAJOR_VERSION
    if (method == solver::cg && kind == preconditioner::amg)
      return solving(a, b, cg, with_defaults<linalg::amg_precond<sparse_matrix>, linalg::amg_tag>);
    if (method == solver::automatic) return solving_automatically(a, b);
#endif
    if (kind != preconditioner::none) return {};
    switch (method) {
      case solver::cg: return solving(a, b, cg);
      case solver::mixed_cg: return solving(a, b, linalg::mixed_precision_cg_tag(solver_tolerance, iteration_limit));
      case solver::bicgstab: return solving(a, b, bicgstab);
      case solver::gmres30: return solving(a, b, linalg::gmres_tag(solver_tolerance, iteration_limit, 30));
      case solver::automatic: break;
    }
    return {};
  }
};

}  // namespace
}  // namespace bench

bench::peer* start_peer(bench::device_choice& device) {
  if (device.id != nullptr) viennacl::ocl::setup_context(0, viennacl::ocl::device(device.id));
  device = {viennacl::ocl::current_device().id(), viennacl::ocl::current_device().name()};
  return new bench::viennacl_api;
}
