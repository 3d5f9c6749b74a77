// IDR(s), for any regular matrix, in the biorthogonal form of M. van Gijzen and P. Sonneveld (2011) with one group of
// inner products for each product (T. Collignon and M. van Gijzen, 2011). An iteration is one product.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <vector>

#include "danube/dense/noise.hpp"
#include "danube/solvers/scalar_formulas.hpp"
#include "danube/solvers/solve.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

template <class T>
class idr_method;

}  // namespace detail

namespace linalg {

class idr_tag : public solver_tag {
 public:
  template <class T>
  using method = danube::detail::idr_method<T>;

  static constexpr std::size_t max_shadow_dim = 16;

  /// The method keeps 3 s + 4 vectors, s being `shadow_dim`.
  idr_tag(double tolerance = 1e-8, std::size_t max_iterations = 800, std::size_t shadow_dim = 4)
      : solver_tag(tolerance, max_iterations), shadow_dim_(positive("the shadow dimension", shadow_dim)) {
    if (shadow_dim > max_shadow_dim) {
      danube::detail::fail<std::invalid_argument>("the shadow dimension is $0, but can be at most $1",
                                                  {shadow_dim, max_shadow_dim});
    }
  }

  std::size_t shadow_dim() const { return shadow_dim_; }

 private:
  std::size_t shadow_dim_;
};

template <class Vector>
using idr_solver = iterative_solver<Vector, idr_tag>;

}  // namespace linalg

namespace detail {

/// With the shadow vectors p, it keeps g_k = A u_k, the lower triangle m(i, k) = p_i . g_k, and f_i = p_i . r. Each
/// iteration ends by preparing the vector that the next one multiplies.
template <class T>
class idr_method : public krylov_method<T> {
  using base = krylov_method<T>;
  using base::r_, base::stop_, base::system_;
  using typename base::real;
  using sum = typename base::correction_type;

 public:
  idr_method(const linear_system<T>& system, workspace& memory, const linalg::idr_tag& tag)
      : base(system, memory), s_(tag.shadow_dim() < system.all_unknowns() ? tag.shadow_dim() : system.all_unknowns()) {
    for (std::size_t k = 0; k < s_; ++k) {
      for (auto* family : {&p_, &g_, &u_}) family->push_back(this->new_vector());
    }
    for (std::size_t k = 0; k <= s_; ++k) {
      products_.push_back(stop_.guarded());
      updates_.push_back(stop_.guarded());
      if (k < s_) add_inner_step(k);
    }
    add_reduction_step();
  }

  void start(real shrink, const typename base::state& first) override {
    stop_.start(first);
    d_.clear();
    std::vector<T> scalars(scalars_.size());
    for (std::size_t k = 0; k < s_; ++k) {
      p_[k] = noise<T>(system_.row_shape(), ++seed_, system_.context);
      g_[k].clear();
      u_[k].clear();
      scalars[k * s_ + k] = 1;
    }
    upload(scalars_.as_view(), scalars.data());
    steps list;
    list.add(let(r_) *= shrink).add(let(omega_) = 1);
    add_projections(list);
    add_direction(list, 0);
    list.run();
  }

  void rehearse(device_specific::kernel_batch& batch) override {
    for (auto* lists : {&products_, &updates_}) {
      for (steps& list : *lists) list.rehearse(batch);
    }
  }

  steps& steps_of(std::size_t iteration, half which) override {
    return (which == half::first ? products_ : updates_)[iteration % (s_ + 1)];
  }

  sum correction(std::size_t /*iterations*/) override { return sum(d_.as_tree()); }

  // Without rounding it would have ended by now.
  bool is_hopeless(std::size_t /*iterations*/, std::size_t stalled) override {
    return stalled > 2 * system_.all_rows() + 100;
  }

 private:
  scalar<T> slot(std::size_t index) const { return {scalars_.handle(), scalars_.start() + index}; }
  scalar<T> m(std::size_t i, std::size_t k) const { return slot(i * s_ + k); }
  scalar<T> f(std::size_t i) const { return slot(s_ * s_ + i); }
  scalar<T> c(std::size_t i) const { return slot(s_ * s_ + s_ + i); }

  // start + the sum of sign c_i vectors_i over the given i.
  sum combination(sum start, int sign, const std::vector<vector<T>>& vectors, std::size_t begin,
                  std::size_t end) const {
    for (std::size_t i = begin; i < end; ++i)
      start = sum(sign > 0 ? (start + c(i) * vectors[i]).as_tree() : (start - c(i) * vectors[i]).as_tree());
    return start;
  }

  void add_projections(steps& list) {
    for (std::size_t i = 0; i < s_; ++i) list.add(let(f(i)) = linalg::inner_prod(p_[i], r_));
    add_coefficients(list, 0);
  }

  // Solves the trailing triangle of m for the c that makes r less the g orthogonal to the shadow vectors.
  void add_coefficients(steps& list, std::size_t k) {
    for (std::size_t i = k; i < s_; ++i) {
      list.add(let(c(i)) = f(i));
      for (std::size_t j = k; j < i; ++j) list.add(let(c(i)) -= m(i, j) * c(j));
      list.add(let(c(i)) /= m(i, i));
    }
  }

  void add_direction(steps& list, std::size_t k) {
    if (k == s_) return this->precondition(list, v_, r_);
    const auto reduced = omega_ * system_.M(combination(sum(r_.as_tree()), -1, g_, k, s_));
    list.add(let(u_[k]) = combination(sum(reduced.as_tree()), 1, u_, k, s_));
  }

  void add_inner_step(std::size_t k) {
    using namespace linalg;
    steps& product = products_[k];
    product.add(let(g_[k]) = system_.A(u_[k]));
    for (std::size_t i = 0; i < s_; ++i) product.add(let(i < k ? c(i) : m(i, k)) = inner_prod(p_[i], g_[k]));
    // The first k coefficients make g_k orthogonal to the first k shadow vectors.
    for (std::size_t j = 0; j < k; ++j) {
      product.add(let(c(j)) /= m(j, j));
      for (std::size_t i = j + 1; i < s_; ++i) product.add(let(i < k ? c(i) : m(i, k)) -= m(i, j) * c(j));
    }
    product.add(let(beta_) = f(k) / m(k, k));
    for (std::size_t i = k + 1; i < s_; ++i) product.add(let(f(i)) -= beta_ * m(i, k));
    add_coefficients(product, k + 1);
    stop_.check(product, element_isfinite(beta_));

    steps& update = updates_[k];
    if (k > 0) {
      update.add(let(g_[k]) = combination(sum(g_[k].as_tree()), -1, g_, 0, k));
      update.add(let(u_[k]) = combination(sum(u_[k].as_tree()), -1, u_, 0, k));
    }
    update.add(let(d_) += beta_ * u_[k]).add(let(r_) -= beta_ * g_[k]);
    update.add(let(norm_) = element_sqrt(element_real(inner_prod(r_, r_))));
    add_direction(update, k + 1);
    stop_.count(update, norm_, element_isfinite(norm_));
  }

  // The step that minimises the residual, lengthened where t and r are nearly orthogonal (G. Sleijpen and H. van der
  // Vorst, 1995).
  void add_reduction_step() {
    using namespace linalg;
    scalar<real> t_norm = this->new_real();
    steps& product = products_[s_];
    product.add(let(t_) = system_.A(v_));
    product.add(let(t_norm) = norm_2(t_)).add(let(omega_) = inner_prod(t_, r_)).add(let(omega_) /= t_norm);
    const auto phase = element_select(element_abs(omega_), element_sign(omega_), 1);
    product.add(let(omega_) = phase * element_max(element_abs(omega_), 0.7 * norm_) / t_norm);
    stop_.check(product, element_isfinite(omega_));

    steps& update = updates_[s_];
    update.add(let(d_) += omega_ * v_).add(let(r_) -= omega_ * t_);
    update.add(let(norm_) = element_sqrt(element_real(inner_prod(r_, r_))));
    add_projections(update);
    add_direction(update, 0);
    stop_.count(update, norm_, element_isfinite(norm_));
  }

  std::size_t s_, seed_ = 0;
  std::vector<vector<T>> p_, g_, u_;
  vector<T> t_ = this->new_vector(), d_ = this->new_vector(), v_ = this->image_of(r_);
  vector<T> scalars_ = this->memory_.template new_numbers<T>(s_ * s_ + 2 * s_);
  scalar<T> beta_ = this->new_scalar(), omega_ = this->new_scalar();
  scalar<real> norm_ = this->new_real();
  std::vector<steps> products_, updates_;
};

}  // namespace detail
}  // namespace danube
DANUBE_COLD_END
