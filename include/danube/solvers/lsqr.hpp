// LSQR, for matrices of any shape (C. Paige and M. Saunders, 1982). It minimises the residual and, from a start at zero
// without a preconditioner, the norm of x among the solutions.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>

#include "danube/solvers/scalar_formulas.hpp"
#include "danube/solvers/solve.hpp"
#include "danube/sparse/transpose.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// The bidiagonalisation's vectors u and v are kept unscaled, with lengths beta and alpha. A preconditioner, which must
/// be Hermitian, is applied from the right.
template <class T>
class lsqr_method : public krylov_method<T> {
  using base = krylov_method<T>;
  using base::r_, base::stop_, base::system_;
  using typename base::real;

 public:
  lsqr_method(const linear_system<T>& system, workspace& memory, const linalg::solver_tag& /*tag*/)
      : base(system, memory) {
    using namespace linalg;
    scalar<real> rho = this->new_real(), cosine = this->new_real(), sine = this->new_real(), phi = this->new_real();
    left_.add(let(r_) = system_.A(system_.M(inverse_alpha_ * v_)) - alpha_ * inverse_beta_ * r_);
    left_.add(let(beta_) = norm_2(r_)).add(let(inverse_beta_) = inverse_or_zero(beta_));
    left_.add(let(a_norm_) = element_max(a_norm_, hypotenuse(alpha_, beta_)));
    left_.add(let(rho) = hypotenuse(rho_bar_, beta_)).add(let(cosine) = rho_bar_ / rho).add(let(sine) = beta_ / rho);
    left_.add(let(phi) = cosine * phi_bar_).add(let(phi_bar_) *= sine);

    right_.add(let(v_) = adjoint_times(system_, inverse_beta_ * r_) - beta_ * inverse_alpha_ * v_);
    right_.add(let(alpha_) = norm_2(v_)).add(let(inverse_alpha_) = inverse_or_zero(alpha_));
    right_.add(let(rho_bar_) = -cosine * alpha_);

    right_.add(let(d_) += phi / rho * w_);
    right_.add(let(w_) = inverse_alpha_ * v_ - sine * alpha_ / rho * w_);
    // The cosine of the angle between the residual and the range of A. Once it is rounding, nothing is left to gain.
    const auto slope = element_abs(rho_bar_) / a_norm_;
    const auto is_finished = element_less(slope, std::numeric_limits<real>::epsilon());
    stop_.count(right_, element_select(is_finished, 0, element_min(phi_bar_, slope_weight_ * slope)),
                element_isfinite(phi));
    a_norm_ = 0;
  }

  void start(real shrink, const typename base::state& first) override {
    using namespace linalg;
    stop_.start(first);
    d_.clear();
    steps list;
    list.add(let(r_) *= shrink).add(let(phi_bar_) = norm_2(r_)).add(let(inverse_beta_) = 1 / phi_bar_);
    list.add(let(v_) = adjoint_times(system_, inverse_beta_ * r_));
    list.add(let(alpha_) = norm_2(v_)).add(let(inverse_alpha_) = inverse_or_zero(alpha_)).add(let(rho_bar_) = alpha_);
    list.add(let(w_) = inverse_alpha_ * v_);
    const bool is_tall = system_.all_rows() > system_.all_unknowns();
    list.add(let(slope_weight_) = is_tall ? b_norm_ * shrink : std::numeric_limits<real>::max());
    list.run();
  }

  void rehearse(device_specific::kernel_batch& batch) override {
    for (steps* list : {&left_, &right_}) list->rehearse(batch);
  }

  steps& steps_of(std::size_t /*iteration*/, half which) override { return which == half::first ? left_ : right_; }

  typename base::correction_type correction(std::size_t /*iterations*/) override {
    return typename base::correction_type(system_.M(d_).as_tree());
  }

  real distance(real residual_norm, real b_norm) override {
    b_norm_ = b_norm;
    return distance_for(system_, r_, residual_norm, b_norm, a_norm());
  }

  bool recovers_from_breakdown() const override { return false; }

  // These three also serve a refinement, which judges the residual in its own precision.

  /// With more equations than unknowns, a residual that is orthogonal to the range of A is as good as one of zero.
  static real distance_for(const linear_system<T>& system, const vector<T>& r, real r_norm, real b_norm, real a_norm) {
    if (system.all_rows() <= system.all_unknowns() || r_norm == 0) return r_norm;
    const real gradient = linalg::norm_2(adjoint_times(system, r / r_norm));
    return gradient == 0 ? 0 : std::fmin(r_norm, gradient / a_norm * b_norm);
  }
  real a_norm() const { return a_norm_; }
  void set_b_norm(real b_norm) { b_norm_ = b_norm; }

 private:
  template <class X>
  static auto adjoint_times(const linear_system<T>& system, const X& x) {
    using linalg::element_conj;
    if constexpr (is_complex_v<T>) {
      return system.M(element_conj(system.transposed(element_conj(x))));
    } else {
      return system.M(system.transposed(x));
    }
  }

  vector<T> v_ = this->new_vector(), w_ = this->new_vector(), d_ = this->new_vector();
  scalar<real> alpha_ = this->new_real(), beta_ = this->new_real(), inverse_alpha_ = this->new_real();
  scalar<real> inverse_beta_ = this->new_real(), rho_bar_ = this->new_real(), phi_bar_ = this->new_real();
  /// A lower bound of the norm of A, which makes the test of orthogonality only stricter.
  scalar<real> a_norm_ = this->new_real();
  scalar<real> slope_weight_ = this->new_real();
  real b_norm_ = 0;
  steps left_ = stop_.guarded(), right_ = stop_.guarded();
};

/// A matrix-free operator's `apply_transposed` as an operator.
template <class Operator>
struct transposed_operator {
  const Operator& A;

  std::size_t size1() const { return static_cast<std::size_t>(A.size2()); }
  template <class X, class Y>
  void apply(const X& x, Y& y) const {
    A.apply_transposed(x, y);
  }
};

}  // namespace detail

namespace linalg {

/// A matrix-free operator needs `size2()` and `apply_transposed(x, y)` as well, without conjugation.
class lsqr_tag : public solver_tag {
 public:
  template <class T>
  using method = danube::detail::lsqr_method<T>;
  static constexpr bool is_least_squares = true;

  lsqr_tag(double tolerance = 1e-8, std::size_t max_iterations = 1000) : solver_tag(tolerance, max_iterations) {}

  template <class T, class Matrix>
  static danube::detail::linear_map<T> transposed(const Matrix& A) {
    using namespace danube::detail;
    if constexpr (is_distributed_v<Matrix>) {
      return A.transposed_map();
    } else if constexpr (is_sparse_v<Matrix>) {
      return linear_map<T>::of_matrix(trans(A));
    } else {
      const auto apply = [](const void* held, const scheduler::tree& x) {
        const Matrix& matrix = *static_cast<const Matrix*>(held);
        if constexpr (is_operand_v<Matrix>) {
          return linalg::prod(trans(matrix), expression_t<T, 1, op_prod>(x)).as_tree();
        } else {
          return linalg::prod(transposed_operator<Matrix>{matrix}, expression_t<T, 1, op_prod>(x)).as_tree();
        }
      };
      return {&A, apply, !is_operand_v<Matrix>};
    }
  }
};

template <class Vector>
using lsqr_solver = iterative_solver<Vector, lsqr_tag>;

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
