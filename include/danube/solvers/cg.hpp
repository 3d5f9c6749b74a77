// Conjugate gradients, for Hermitian definite matrices and preconditioners (M. Hestenes and E. Stiefel, 1952).
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>

#include "danube/solvers/solve.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// An iteration is two lists of statements, and two launches where the product can compute the new direction as it
/// reads it; for that the directions alternate between two vectors. The step along a direction is taken one iteration
/// late, when the direction is being read anyway.
template <class T>
class cg_method : public krylov_method<T> {
  using base = krylov_method<T>;
  using base::r_, base::stop_, base::system_;
  using typename base::real;

 public:
  cg_method(const linear_system<T>& system, workspace& memory, const linalg::solver_tag& /*tag*/)
      : base(system, memory) {
    using namespace linalg;
    for (int parity = 0; parity < 2; ++parity) {
      vector<T>&old_p = p_[parity], &p = p_[1 - parity];
      steps& list = search_[parity];
      list.add(let(d_) += alpha_ * old_p);
      list.add(let(p) = z_ + beta_ * old_p);
      list.add(let(q_) = system_.A(p));
      list.add(let(last_pq_) = pq_);
      list.add(let(pq_) = element_real(inner_prod(p, q_)));
      // A change of sign shows that the matrix is indefinite.
      const auto is_healthy =
          element_isfinite(pq_) * element_isfinite(rz_ / pq_) * element_geq(element_sign(pq_) * last_pq_, 0);
      list.add(let(alpha_) = element_select(is_healthy, rz_ / pq_, 0));
      list.add(let(keeps_direction_) = 1).add(let(is_step_) = 1);
      stop_.check(list, is_healthy);
    }

    update_.add(let(r_) = shrink_ * r_ - alpha_ * q_);
    this->precondition(update_, z_, r_);
    update_.add(let(last_rz_) = rz_);
    update_.add(let(rz_) = element_real(inner_prod(r_, z_)));
    update_.add(let(beta_) = keeps_direction_ * rz_ / last_rz_);
    update_.add(let(shrink_) = 1);
    const auto is_healthy = element_isfinite(beta_) * element_geq(beta_, 0);
    if (system_.M.is_identity()) {
      stop_.count(update_, element_sqrt(rz_), is_healthy, is_step_);
    } else {
      stop_.count(update_, element_sqrt(element_real(inner_prod(r_, r_))), is_healthy, is_step_);
    }
  }

  // The first update scales r and finds z, without a step: that spares compiling a kernel.
  void start(real shrink, const typename base::state& first) override {
    stop_.start(first);
    d_.clear();
    q_.clear();
    if (kept_rz_ == 0) p_[0].clear();
    const real scalars[scalar_count] = {shrink, kept_rz_ == 0 ? 1 : kept_rz_, kept_rz_ == 0 ? real{0} : real{1}};
    upload(scalars_.as_view(), scalars);
    kept_rz_ = 0;
    update_.run();
  }

  void rehearse(device_specific::kernel_batch& batch) override {
    search_[0].rehearse(batch);
    search_[1].rehearse(batch);
    update_.rehearse(batch);
  }

  steps& steps_of(std::size_t iteration, half which) override {
    return which == half::first ? search_[iteration % 2] : update_;
  }

  typename base::correction_type correction(std::size_t iterations) override {
    return d_ + alpha_ * p_[iterations % 2];
  }

  // Rounding keeps successive directions conjugate; an unsymmetric matrix or preconditioner does not.
  bool is_hopeless(std::size_t iterations, std::size_t stalled) override {
    if (stalled < 200) return false;
    const T overlap = linalg::inner_prod(p_[1 - iterations % 2], q_);
    const real pq = pq_, last_pq = last_pq_;
    return 10 * std::abs(overlap) > std::sqrt(std::abs(pq)) * std::sqrt(std::abs(last_pq));
  }

  bool recovers_from_breakdown() const override { return false; }

  /// Makes the next cycle go on from the last direction. Its residual must be the one that this cycle ended with, but
  /// for rounding, and `ratio` times as large once scaled.
  void keep_direction(std::size_t iterations, real ratio) {
    if (iterations % 2 == 1) p_[0] = p_[1];
    kept_rz_ = ratio * static_cast<real>(last_rz_);
  }

 private:
  static constexpr std::size_t scalar_count = 9;

  scalar<real> slot(std::size_t index) const { return {scalars_.handle(), scalars_.start() + index}; }

  vector<T> z_ = this->image_of(r_), p_[2] = {this->new_vector(), this->new_vector()};
  vector<T> q_ = this->new_vector(), d_ = this->new_vector();
  vector<real> scalars_ = this->memory_.template new_numbers<real>(scalar_count);
  scalar<real> shrink_ = slot(0), rz_ = slot(1), keeps_direction_ = slot(2), is_step_ = slot(3), alpha_ = slot(4),
               beta_ = slot(5), pq_ = slot(6), last_pq_ = slot(7), last_rz_ = slot(8);
  real kept_rz_ = 0;
  steps search_[2] = {stop_.guarded(), stop_.guarded()}, update_ = stop_.guarded();
};

}  // namespace detail

namespace linalg {

class cg_tag : public solver_tag {
 public:
  template <class T>
  using method = danube::detail::cg_method<T>;

  cg_tag(double tolerance = 1e-8, std::size_t max_iterations = 300) : solver_tag(tolerance, max_iterations) {}
};

template <class Vector>
class cg_solver : public iterative_solver<Vector, cg_tag> {
 public:
  using iterative_solver<Vector, cg_tag>::iterative_solver;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
