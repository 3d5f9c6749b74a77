// One cycle of multigrid, as a node of an expression.
#pragma once

#include <cmath>
#include <cstddef>

#include "danube/preconditioners/amg/hierarchy.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

/// Chebyshev's weights are the inverse roots of a polynomial that is least on the top of the spectrum. Applied root by
/// root it is stable only at low degrees, so many steps make several polynomials.
inline double smoothing_weight(linalg::amg_smoother smoother, double jacobi_weight, double spectral_radius,
                               std::size_t step, std::size_t steps) {
  if (smoother != linalg::amg_smoother::chebyshev) return std::fmin(jacobi_weight, 1.7 / spectral_radius);
  const std::size_t first = step / 4 * 4;
  const auto degree = static_cast<double>(steps - first < 4 ? steps - first : 4);
  const double lowest = 1 / (4 * degree);
  const double cosine = std::cos(std::acos(-1.0) * (static_cast<double>(step - first) + 0.5) / degree);
  return 2 / (spectral_radius * (1 + lowest + (1 - lowest) * cosine));
}

/// Its vectors come from the pool for each cycle, so threads may share it.
class multigrid final : public scheduler::computation {
 public:
  multigrid(const csr_arrays& A, const linalg::amg_tag& tag, const multigrid* earlier)
      : grids_(A, tag, earlier != nullptr ? &earlier->grids_ : nullptr),
        smoother_(tag.get_smoother()),
        cycle_(tag.get_cycle()),
        jacobi_weight_(tag.get_jacobi_weight()),
        presmooth_steps_(tag.get_presmooth_steps()),
        postsmooth_steps_(tag.get_postsmooth_steps()) {}

  const hierarchy& grids() const { return grids_; }

  void compute(const view& result, const scheduler::node& operation) const override {
    apply(operation.children[0], result);
  }

  /// The right side is scaled to entries of at most 1, so that its units do not matter either.
  void apply(const tree& right_side, const view& result) const {
    const element_type type = result.type;
    const tree scales = leaf(grids_.scales()), scaled_input = times(scales, right_side);
    const context ctx = grids_.scales().memory.context();
    const tree size = entry_of(new_vector(type, 1, ctx), 0);
    const view b = new_vector(grids_.work(), grids_.rows(), ctx);
    run_fused({assign(size, reduction(op::max, type, magnitude(scaled_input))),
               assign(leaf(b), cast(b.type, times(ratio(real_constant(type, 1), size), scaled_input)))});
    // A matrix whose diagonal is negligible may make the cycle overflow.
    const tree x = finite_or_zero(cast(type, leaf(run_cycle(0, b))));
    assign_view(result, times(times(size, x), magnitude(scales)));
  }

 private:
  // From zero, the first step is only a factor.
  term smoothed(const level& at, term x, const view& b, std::size_t steps) const {
    for (std::size_t step = 0; step < steps; ++step) {
      const double w = smoothing_weight(smoother_, jacobi_weight_, at.spectral_radius, step, steps);
      x = x.factor == 0 ? term{w, b} : term{1, at.A.product({-w * x.factor, x.entries}, x, {w, b})};
    }
    return x;
  }

  static view residual(const level& at, const term& x, const view& b) {
    return x.factor == 0 ? b : at.A.product({-x.factor, x.entries}, {1, b});
  }

  view run_cycle(std::size_t index, const view& b) const {
    const level& at = grids_.levels()[index];
    if (at.inverse.rows() > 0) return at.inverse.product({1, b});
    term x = smoothed(at, {}, b, presmooth_steps_);
    if (at.plan) {
      const view coarse_b = at.restriction.product({1, residual(at, x, b)});
      x = {1, at.prolongator.product({1, coarse_solution(index + 1, coarse_b)}, x)};
    }
    x = smoothed(at, x, b, postsmooth_steps_);
    return x.factor == 1 ? x.entries : evaluated(x.as_tree(), b.type);
  }

  // A level is visited twice only if it is small enough for the work to stay in proportion to the finest.
  view coarse_solution(std::size_t index, const view& b) const {
    const level& at = grids_.levels()[index];
    view x = run_cycle(index, b);
    if (cycle_ == linalg::amg_cycle::v || at.inverse.rows() > 0 || 5 * at.rows > 2 * grids_.levels()[index - 1].rows)
      return x;
    if (cycle_ == linalg::amg_cycle::k) return accelerated(index, x, b);
    return evaluated(plus(leaf(x), leaf(run_cycle(index, residual(at, {1, x}, b)))), b.type);
  }

  // Two steps of flexible conjugate gradients (Y. Notay and P. Vassilevski, 2008), the first along c.
  view accelerated(std::size_t index, const view& c, const view& b) const {
    const level_matrix& A = grids_.levels()[index].A;
    const view sums = new_vector(b.type, 5, b.memory.context()), Ac = A.product({1, c});
    const tree cAc = entry_of(sums, 0), cb = entry_of(sums, 1), dAc = entry_of(sums, 2), dAd = entry_of(sums, 3),
               dr = entry_of(sums, 4);
    run_fused({assign(cAc, dot(c, Ac)), assign(cb, dot(c, b))});
    const tree first_step = ratio(cb, cAc), overlap = ratio(dAc, cAc);
    const view r = evaluated(minus(leaf(b), times(first_step, leaf(Ac))), b.type);
    const view d = run_cycle(index, r), Ad = A.product({1, d});
    run_fused({assign(dAc, dot(d, Ac)), assign(dAd, dot(d, Ad)), assign(dr, dot(d, r))});
    const tree second_step = ratio(dr, minus(dAd, times(overlap, dAc)));
    const tree direction = minus(leaf(d), times(overlap, leaf(c)));
    return evaluated(plus(times(first_step, leaf(c)), times(second_step, direction)), b.type);
  }

  hierarchy grids_;
  linalg::amg_smoother smoother_;
  linalg::amg_cycle cycle_;
  double jacobi_weight_;
  std::size_t presmooth_steps_, postsmooth_steps_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
