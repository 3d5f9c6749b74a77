// MINRES, for Hermitian matrices, definite or not, with a definite preconditioner (C. Paige and M. Saunders, 1975).
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

#include "danube/dense/noise.hpp"
#include "danube/solvers/scalar_formulas.hpp"
#include "danube/solvers/solve.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// The Lanczos vectors u, of length beta, and the directions w each alternate between two places. With a preconditioner
/// the method minimises another norm than the residual's own, which then gets a recurrence too (S.-C. Choi, 2006).
template <class T>
class minres_method : public krylov_method<T> {
  using base = krylov_method<T>;
  using base::r_, base::stop_, base::system_;
  using typename base::real;

 public:
  minres_method(const linear_system<T>& system, workspace& memory, const linalg::solver_tag& /*tag*/)
      : base(system, memory) {
    for (int parity = 0; parity < 2; ++parity) {
      add_lanczos_step(lanczos_[parity], u_[parity], u_[1 - parity], z_[parity], z_[1 - parity]);
      add_update(update_[parity], u_[1 - parity], w_[parity], w_[1 - parity]);
    }
  }

  void start(real shrink, const typename base::state& first) override {
    using namespace linalg;
    stop_.start(first);
    for (vector<T>* zero : {&u_[1], &w_[0], &w_[1], &d_}) zero->clear();
    steps list;
    list.add(let(r_) *= shrink).add(let(u_[0]) = r_);
    this->precondition(list, z_[0], u_[0]);
    list.add(let(beta_) = element_real(inner_prod(u_[0], z_[0])));
    // A negative definite preconditioner serves as well as its opposite.
    list.add(let(sign_) = element_sign(beta_)).add(let(beta_) = element_sqrt(element_abs(beta_)));
    list.add(let(inverse_beta_) = inverse_or_zero(beta_)).add(let(phi_bar_) = beta_).add(let(cosine_) = -1);
    for (scalar<real>* zero : {&beta_ratio_, &sine_, &delta_bar_, &next_epsilon_}) list.add(let(*zero) = 0);
    list.run();
  }

  void rehearse(device_specific::kernel_batch& batch) override {
    for (steps* list : {&lanczos_[0], &lanczos_[1], &update_[0], &update_[1]}) list->rehearse(batch);
  }

  steps& steps_of(std::size_t iteration, half which) override {
    return which == half::first ? lanczos_[iteration % 2] : update_[iteration % 2];
  }

  typename base::correction_type correction(std::size_t /*iterations*/) override {
    return typename base::correction_type(d_.as_tree());
  }

  // Without rounding it would have ended by now. Otherwise, tests the matrix once for symmetry, on two vectors.
  bool is_hopeless(std::size_t /*iterations*/, std::size_t stalled) override {
    using namespace linalg;
    if (stalled > 2 * system_.all_rows() + 100) return true;
    if (std::exchange(is_tested_, true)) return false;
    const vector<T> x = noise<T>(system_.row_shape(), 1, system_.context),
                    y = noise<T>(system_.row_shape(), 2, system_.context);
    const vector<T> image_of_x = system_.A(x), image_of_y = system_.A(y);
    const T left = inner_prod(image_of_x, y), right = inner_prod(x, image_of_y);
    return std::abs(left - right) > norm_2(image_of_x) / 100;
  }

  bool recovers_from_breakdown() const override { return false; }

 private:
  void add_lanczos_step(steps& list, vector<T>& u, vector<T>& other_u, vector<T>& z, vector<T>& next_z) {
    using namespace linalg;
    list.add(let(v_) = sign_ * inverse_beta_ * z);
    list.add(let(other_u) = system_.A(v_) - beta_ratio_ * other_u);
    list.add(let(alpha_) = element_real(inner_prod(v_, other_u)));

    list.add(let(other_u) -= alpha_ * inverse_beta_ * u);
    this->precondition(list, next_z, other_u);
    if (system_.M.is_identity()) {
      list.add(let(beta_) = norm_2(other_u));
    } else {
      list.add(let(beta_) = element_sqrt(sign_ * element_real(inner_prod(other_u, next_z))));
    }
    list.add(let(beta_ratio_) = beta_ * inverse_beta_).add(let(inverse_beta_) = inverse_or_zero(beta_));

    // The last rotation on the new column, and then the next rotation.
    list.add(let(epsilon_) = next_epsilon_).add(let(next_epsilon_) = sine_ * beta_);
    list.add(let(delta_) = cosine_ * delta_bar_ + sine_ * alpha_);
    list.add(let(gamma_) = sine_ * delta_bar_ - cosine_ * alpha_).add(let(delta_bar_) = -cosine_ * beta_);
    list.add(let(cosine_) = gamma_).add(let(gamma_) = hypotenuse(gamma_, beta_));
    list.add(let(cosine_) /= gamma_).add(let(sine_) = beta_ / gamma_);
    list.add(let(phi_) = cosine_ * phi_bar_).add(let(phi_bar_) *= sine_);
    // A vanishing gamma means that the matrix is singular and b is not in its range.
    stop_.check(list, element_greater(gamma_, 8 * std::numeric_limits<real>::epsilon() * element_abs(delta_)));
  }

  void add_update(steps& list, const vector<T>& next_u, const vector<T>& w, vector<T>& other_w) {
    using namespace linalg;
    list.add(let(other_w) = (v_ - epsilon_ * other_w - delta_ * w) * (1 / gamma_));
    list.add(let(d_) += phi_ * other_w);
    if (system_.M.is_identity()) {
      stop_.count(list, phi_bar_, element_isfinite(phi_));
    } else {
      list.add(let(r_) = sine_ * sine_ * r_ - phi_ / gamma_ * next_u);
      stop_.count(list, element_sqrt(element_real(inner_prod(r_, r_))), element_isfinite(phi_));
    }
  }

  vector<T> u_[2] = {this->new_vector(), this->new_vector()}, z_[2] = {this->image_of(u_[0]), this->image_of(u_[1])};
  vector<T> w_[2] = {this->new_vector(), this->new_vector()}, v_ = this->new_vector(), d_ = this->new_vector();
  scalar<real> sign_ = this->new_real(), alpha_ = this->new_real(), beta_ = this->new_real(),
               inverse_beta_ = this->new_real();
  scalar<real> beta_ratio_ = this->new_real(), cosine_ = this->new_real(), sine_ = this->new_real();
  scalar<real> gamma_ = this->new_real(), delta_ = this->new_real(), delta_bar_ = this->new_real();
  scalar<real> epsilon_ = this->new_real(), next_epsilon_ = this->new_real(), phi_ = this->new_real(),
               phi_bar_ = this->new_real();
  bool is_tested_ = false;
  steps lanczos_[2] = {stop_.guarded(), stop_.guarded()}, update_[2] = {stop_.guarded(), stop_.guarded()};
};

}  // namespace detail

namespace linalg {

class minres_tag : public solver_tag {
 public:
  template <class T>
  using method = danube::detail::minres_method<T>;

  minres_tag(double tolerance = 1e-8, std::size_t max_iterations = 300) : solver_tag(tolerance, max_iterations) {}
};

template <class Vector>
using minres_solver = iterative_solver<Vector, minres_tag>;

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
