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
  using real = real_t<T>;

 public:
  DANUBE_COLD cg_method(const solve_setting<T>& with, const linalg::solver_tag& /*tag*/)
      : M_(with.M),
        r_(with.r),
        z_(M_.is_identity() ? vector<T>(r_.as_view()) : with.new_vector()),
        p_{with.new_vector(), with.new_vector()},
        q_(with.new_vector()),
        d_(with.new_vector()),
        scalars_(with.memory.template new_vector<real>(scalar_count)) {
    using namespace linalg;
    for (int parity = 0; parity < 2; ++parity) {
      vector<T>&old_p = p_[parity], &p = p_[1 - parity];
      steps& list = search_[parity] = with.stop.guarded();
      list.add(let(d_) += alpha_ * old_p);
      list.add(let(p) = z_ + beta_ * old_p);
      list.add(let(q_) = with.A(p));
      list.add(let(last_pq_) = pq_);
      list.add(let(pq_) = element_real(inner_prod(p, q_)));
      // A change of sign shows that the matrix is indefinite.
      const auto is_healthy =
          element_isfinite(pq_) * element_isfinite(rz_ / pq_) * element_geq(element_sign(pq_) * last_pq_, 0);
      list.add(let(alpha_) = element_select(is_healthy, rz_ / pq_, 0));
      list.add(let(is_step_) = 1);
      with.stop.check(list, is_healthy);
    }

    update_ = with.stop.guarded();
    update_.add(let(r_) = shrink_ * r_ - alpha_ * q_);
    if (!M_.is_identity()) update_.add(let(z_) = M_(r_));
    update_.add(let(beta_) = rz_);
    update_.add(let(rz_) = element_real(inner_prod(r_, z_)));
    update_.add(let(beta_) = is_step_ * rz_ / beta_);
    update_.add(let(shrink_) = 1);
    const auto is_healthy = element_isfinite(beta_) * element_geq(beta_, 0);
    if (M_.is_identity()) {
      with.stop.count(update_, element_sqrt(rz_), is_healthy, is_step_);
    } else {
      with.stop.count(update_, element_sqrt(element_real(inner_prod(r_, r_))), is_healthy, is_step_);
    }
  }

  // The first update scales r and finds z, without a step: that spares compiling a kernel.
  DANUBE_COLD void start(real scale) override {
    d_.clear();
    q_.clear();
    p_[0].clear();
    const real first[scalar_count] = {1 / scale, 1};
    upload(scalars_.as_view(), first);
    update_.run();
  }

  void iterate(std::size_t iteration) override {
    search_[iteration % 2].run();
    update_.run();
  }

  DANUBE_COLD typename cg_method::correction_type correction(std::size_t iterations) override {
    return d_ + alpha_ * p_[iterations % 2];
  }

  // Rounding keeps successive directions conjugate; an unsymmetric matrix or preconditioner does not.
  DANUBE_COLD bool is_hopeless(std::size_t iterations) override {
    const T overlap = linalg::inner_prod(p_[1 - iterations % 2], q_);
    const real pq = pq_, last_pq = last_pq_;
    return 10 * std::abs(overlap) > std::sqrt(std::abs(pq)) * std::sqrt(std::abs(last_pq));
  }

  bool recovers_from_breakdown() const override { return false; }

 private:
  static constexpr std::size_t scalar_count = 7;

  scalar<real> slot(std::size_t index) const { return {scalars_.handle(), scalars_.start() + index}; }

  const linear_map<T>& M_;
  vector<T>& r_;
  vector<T> z_, p_[2], q_, d_;
  vector<real> scalars_;
  scalar<real> shrink_ = slot(0), rz_ = slot(1), alpha_ = slot(2), beta_ = slot(3), pq_ = slot(4), last_pq_ = slot(5),
               is_step_ = slot(6);
  steps search_[2], update_;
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
