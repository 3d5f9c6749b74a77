// Mixed-precision iterative refinement: a method iterates in float, moving half the bytes, and each of its cycles is
// checked and corrected in the system's own precision.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <stdexcept>
#include <type_traits>

#include "danube/dense/noise.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/solvers/scalar_formulas.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

template <class T>
using single_t = with_precision_t<T, float>;

/// A system in single precision, scaled by a power of two so that its units do not matter.
template <class T>
class single_system : public scheduler::attachment {
  using single = single_t<T>;

  struct scaled_map {
    const linear_map<T>& map;
    real_t<T> factor;
  };

 public:
  single_system(const linear_system<T>& full, bool with_transposed)
      : shrink(shrink_for(full)),
        sources_{{full.A, shrink}, {full.transposed, shrink}, {full.M, 1 / shrink}},
        A_(lowered(sources_[0])),
        transposed_(with_transposed ? lowered(sources_[1]) : A_),
        M_(lowered(sources_[2])),
        system{A_, transposed_, M_, full.context, full.rows, full.unknowns, full.row_spread, full.unknown_spread} {}

  /// The one for this system.
  static const single_system& of(const linear_system<T>& full, bool with_transposed) {
    if (!full.derived) full.derived = make_counted<single_system>(full, with_transposed);
    return static_cast<const single_system&>(*full.derived);
  }

  /// The factor on A.
  const real_t<T> shrink;

 private:
  static real_t<T> shrink_for(const linear_system<T>& full) {
    using linalg::norm_inf;
    const real_t<T> size = norm_inf(full.A(noise<T>(full.unknown_shape(), 1, full.context)));
    return std::isnormal(size) && std::isnormal(1 / size) ? std::ldexp(real_t<T>{1}, -std::ilogb(size)) : 1;
  }

  static counted_ptr<const csr_storage> narrowed(const csr_storage& storage, double factor) {
    csr_arrays arrays = storage.arrays();
    const vector_base<T> values(arrays.values, arrays.nnz, 0, 1);
    arrays.type = element_type_of<single>();
    arrays.values = evaluated((values * static_cast<real_t<T>>(factor)).as_tree(), arrays.type).memory;
    return packed_for_solve(make_counted<csr_storage>(arrays, storage.structure()));
  }

  // A sparse matrix gets values of its own; anything else works in full precision between conversions.
  static linear_map<single> lowered(const scaled_map& source) {
    if (source.map.is_identity()) return {};
    if (const csr_storage* storage = source.map.storage())
      return linear_map<single>::of_storage(narrowed(*storage, source.factor));
    if (const distributed_storage* parts = source.map.parts())
      return linear_map<single>::of_parts(parts->converted(narrowed, source.factor));
    const auto apply = [](const void* held, const scheduler::tree& x) {
      const auto& scaled = *static_cast<const scaled_map*>(held);
      const expression_t<T, 1, op_prod> wide(cast(element_type_of<T>(), x));
      return linalg::element_cast<single>(scaled.factor * scaled.map(wide)).as_tree();
    };
    return {&source, apply, source.map.is_opaque()};
  }

  scaled_map sources_[3];
  linear_map<single> A_, transposed_, M_;

 public:
  const linear_system<single> system;
};

template <class T, class InnerTag>
class refinement_method : public krylov_method<T> {
  using base = krylov_method<T>;
  using typename base::real;
  using single = single_t<T>;
  using inner_method = typename InnerTag::template method<single>;

 public:
  static constexpr bool interleaves = inner_method::interleaves;

  template <class Tag>
  refinement_method(const linear_system<T>& system, workspace& memory, const Tag& tag)
      : base(system, memory),
        tag_(tag.inner()),
        low_(single_system<T>::of(system, InnerTag::is_least_squares)),
        inner_(low_.system, memory, tag_) {}

  void start(real shrink, const typename base::state& first) override {
    if constexpr (std::is_same_v<inner_method, cg_method<single>>) {
      // CG loses much by a restart, so it keeps its direction while the true residual bears out its recurrence.
      const real ratio = shrink / last_shrink_;
      if (last_.healthy != 0 && last_.iterations > 0 && first.residual < 2 * ratio * last_.residual) {
        inner_.keep_direction(static_cast<std::size_t>(last_.iterations), static_cast<float>(ratio));
      }
    }
    if constexpr (InnerTag::is_least_squares) inner_.set_b_norm(static_cast<float>(b_norm_ * shrink));
    last_shrink_ = shrink;
    inner_.residual() = shrink * this->r_;
    inner_.start(1, converted<float>(first));
  }

  void rehearse(device_specific::kernel_batch& batch) override { inner_.rehearse(batch); }

  steps& steps_of(std::size_t iteration, half which) override { return inner_.steps_of(iteration, which); }
  void between_halves(std::size_t iteration) override { inner_.between_halves(iteration); }
  void halt() override { inner_.halt(); }
  typename base::state look() override { return last_ = converted<real>(inner_.look()); }

  typename base::correction_type correction(std::size_t iterations) override {
    return typename base::correction_type(
        (low_.shrink * linalg::element_cast<T>(inner_.correction(iterations))).as_tree());
  }

  real distance(real residual_norm, [[maybe_unused]] real b_norm) override {
    if constexpr (InnerTag::is_least_squares) {
      b_norm_ = b_norm;
      // A preconditioner is scaled the opposite way to A.
      const real a_norm = inner_.a_norm() / (this->system_.M.is_identity() ? low_.shrink : 1);
      return InnerTag::template method<T>::distance_for(this->system_, this->r_, residual_norm, b_norm, a_norm);
    }
    return residual_norm;
  }

  std::size_t cycle_length() const override {
    return inner_.cycle_length() < tag_.max_iterations() ? inner_.cycle_length() : tag_.max_iterations();
  }
  bool minimises_residual() const override { return inner_.minimises_residual(); }
  double best_reduction() const override { return std::fmax(tag_.tolerance(), inner_.best_reduction()); }
  bool has_iterates() const override { return inner_.has_iterates(); }
  bool is_hopeless(std::size_t iterations, std::size_t stalled) override {
    return inner_.is_hopeless(iterations, stalled);
  }
  bool recovers_from_breakdown() const override { return inner_.recovers_from_breakdown(); }

 private:
  template <class To, class State>
  static typename stopping_test<To>::state converted(const State& from) {
    const auto to = [](auto value) { return static_cast<To>(value); };
    return {to(from.running), to(from.healthy),       to(from.iterations),    to(from.residual),
            to(from.target),  to(from.best_residual), to(from.best_iteration)};
  }

  const InnerTag tag_;
  const single_system<T>& low_;
  inner_method inner_;
  typename base::state last_{};
  real last_shrink_ = 1, b_norm_ = 0;
};

}  // namespace detail

namespace linalg {

/// The inner tag names the method. Its tolerance, such as 1e-4, and its limit end one cycle in float; the limit here
/// counts the iterations of all cycles.
template <class InnerTag>
class refinement_tag : public solver_tag {
 public:
  template <class T>
  using method = danube::detail::refinement_method<T, InnerTag>;
  static constexpr bool is_least_squares = InnerTag::is_least_squares;

  explicit refinement_tag(const InnerTag& inner, double tolerance = 1e-8, std::size_t max_iterations = 1000)
      : solver_tag(tolerance, max_iterations), inner_(inner) {
    positive("the inner iteration limit", inner.max_iterations());
    if (inner.tolerance() >= 1) danube::detail::fail<std::invalid_argument>("the inner tolerance must be below 1");
  }

  const InnerTag& inner() const { return inner_; }

  template <class T, class Matrix>
  static auto transposed(const Matrix& A) {
    return InnerTag::template transposed<T>(A);
  }

 private:
  InnerTag inner_;
};

/// CG in float, corrected whenever the square of its residual has shrunk by the inner tolerance.
class mixed_precision_cg_tag : public refinement_tag<cg_tag> {
 public:
  mixed_precision_cg_tag(double tolerance = 1e-8, std::size_t max_iterations = 300, float inner_tolerance = 1e-2F)
      : refinement_tag(cg_tag(std::sqrt(static_cast<double>(inner_tolerance)), SIZE_MAX), tolerance, max_iterations),
        inner_tolerance_(inner_tolerance) {}

  float inner_tolerance() const { return inner_tolerance_; }

 private:
  float inner_tolerance_;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
