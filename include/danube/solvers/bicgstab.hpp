// BiCGStab, for any regular matrix (H. van der Vorst, 1992). The preconditioner is applied from the right, so the
// recurrence follows the true residual.
#pragma once

#include <cstddef>
#include <limits>
#include <stdexcept>

#include "danube/dense/noise.hpp"
#include "danube/solvers/scalar_formulas.hpp"
#include "danube/solvers/solve.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

template <class T>
class bicgstab_method;

}  // namespace detail

namespace linalg {

class bicgstab_tag : public solver_tag {
 public:
  template <class T>
  using method = danube::detail::bicgstab_method<T>;

  bicgstab_tag(double tolerance = 1e-8, std::size_t max_iterations = 400,
               std::size_t max_iterations_before_restart = 200)
      : solver_tag(tolerance, max_iterations),
        restart_(positive("the iterations before a restart", max_iterations_before_restart)) {}

  std::size_t max_iterations_before_restart() const { return restart_; }

 private:
  std::size_t restart_;
};

template <class Vector>
class bicgstab_solver : public iterative_solver<Vector, bicgstab_tag> {
 public:
  using iterative_solver<Vector, bicgstab_tag>::iterative_solver;
};

}  // namespace linalg

namespace detail {

/// The next rho is found from s and t, before the next residual exists, so that one pass updates d, r and p.
template <class T>
class bicgstab_method : public krylov_method<T> {
  using base = krylov_method<T>;
  using base::r_, base::stop_, base::system_;
  using typename base::real;

 public:
  bicgstab_method(const linear_system<T>& system, workspace& memory, const linalg::bicgstab_tag& tag)
      : base(system, memory), restart_(tag.max_iterations_before_restart()) {
    using namespace linalg;
    first_half_.add(let(v_) = system_.A(y_));
    first_half_.add(let(alpha_) = inner_prod(shadow_, v_)).add(let(alpha_) = rho_ / alpha_);
    stop_.check(first_half_, element_isfinite(alpha_));

    scalar<T> shadow_s = this->new_scalar(), shadow_t = this->new_scalar();
    scalar<real> norm = this->new_real();
    steps& list = second_half_;
    list.add(let(s_) = r_ - alpha_ * v_);
    this->precondition(list, z_, s_);
    list.add(let(t_) = system_.A(z_));
    list.add(let(norm) = norm_2(t_)).add(let(omega_) = inner_prod(t_, s_));
    list.add(let(shadow_s) = inner_prod(shadow_, s_)).add(let(shadow_t) = inner_prod(shadow_, t_));
    // If the half step is exact, t is zero and so is omega.
    list.add(let(omega_) = omega_ * inverse_or_zero(norm) * inverse_or_zero(norm));
    list.add(let(beta_) = (shadow_s - omega_ * shadow_t) / rho_ * (alpha_ / omega_));
    list.add(let(rho_) = shadow_s - omega_ * shadow_t);

    list.add(let(d_) += alpha_ * y_ + omega_ * z_);
    list.add(let(r_) = s_ - omega_ * t_);
    list.add(let(p_) = r_ + beta_ * (p_ - omega_ * v_));
    list.add(let(norm) = element_sqrt(element_real(inner_prod(r_, r_))));
    this->precondition(list, y_, p_);
    constexpr real epsilon = std::numeric_limits<real>::epsilon();
    stop_.count(list, norm, element_isfinite(beta_) * element_greater(element_abs(rho_), epsilon * epsilon * norm));
  }

  void start(real shrink, const typename base::state& first) override {
    stop_.start(first);
    d_.clear();
    steps list;
    list.add(let(r_) *= shrink).add(let(p_) = r_).add(let(shadow_) = r_);
    // The new residual is the better shadow; but if that has broken down too, it may do so for ever.
    if (broke_down_ && ++breakdowns_ > 1)
      list.add(let(shadow_) += noise<T>(system_.row_shape(), breakdowns_, system_.context) /
                               std::sqrt(static_cast<double>(system_.all_rows())));
    list.add(let(rho_) = linalg::inner_prod(shadow_, r_));
    this->precondition(list, y_, p_);
    list.run();
  }

  void rehearse(device_specific::kernel_batch& batch) override {
    for (steps* list : {&first_half_, &second_half_}) list->rehearse(batch);
  }

  steps& steps_of(std::size_t /*iteration*/, half which) override {
    return which == half::first ? first_half_ : second_half_;
  }

  typename base::state look() override {
    const typename base::state now = base::look();
    broke_down_ = now.healthy == 0;
    return now;
  }

  typename base::correction_type correction(std::size_t /*iterations*/) override {
    return typename base::correction_type(d_.as_tree());
  }

  std::size_t cycle_length() const override { return restart_; }
  // Without rounding it would have ended by now.
  bool is_hopeless(std::size_t /*iterations*/, std::size_t stalled) override {
    return stalled > 2 * system_.all_rows() + 100;
  }

 private:
  std::size_t restart_, breakdowns_ = 0;
  bool broke_down_ = false;
  vector<T> shadow_ = this->new_vector(), p_ = this->new_vector(), v_ = this->new_vector(), s_ = this->new_vector();
  vector<T> t_ = this->new_vector(), d_ = this->new_vector(), y_ = this->image_of(p_), z_ = this->image_of(s_);
  scalar<T> rho_ = this->new_scalar(), alpha_ = this->new_scalar(), omega_ = this->new_scalar(),
            beta_ = this->new_scalar();
  steps first_half_ = stop_.guarded(), second_half_ = stop_.guarded();
};

}  // namespace detail
}  // namespace danube
DANUBE_COLD_END
