// The inverse of M = (I + L) D (I + U), by substitution or by a few Jacobi steps with each triangle.
#pragma once

#include <cstddef>
#include <optional>

#include "danube/preconditioners/kept_pattern.hpp"
#include "danube/preconditioners/preconditioner_base.hpp"
#include "danube/sparse/triangular_solve.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// Ordered arrays that nobody changes. The triangles are strict, and no pivot is zero.
struct ldu_factors {
  csr_arrays lower;
  backend::mem_handle pivots;
  csr_arrays upper;
};

/// The levels of both triangles, which last as long as their patterns.
struct ldu_schedules : counted {
  ldu_schedules(const csr_arrays& L, const csr_arrays& U) : lower(L, true), upper(U, false) {}

  level_schedule lower, upper;
};

/// The schedules, or new ones if their context has switched to a device of another shape.
inline counted_ptr<const ldu_schedules> suited(const counted_ptr<const ldu_schedules>& schedules, const csr_arrays& L,
                                               const csr_arrays& U) {
  return schedules->lower.suits_device() ? schedules : make_counted<const ldu_schedules>(L, U);
}

/// What the factors of one pattern have in common. The first of them fills it in.
struct ldu_analysis {
  counted_ptr<const ldu_schedules> schedules;
  repeated_packer lower, upper;
};

/// To be given to `computed_preconditioner::use`.
template <class T>
class triangular_factors final : public scheduler::computation {
 public:
  /// Takes `jacobi_steps` steps with each triangle, or without a number substitutes exactly.
  triangular_factors(const ldu_factors& factors, std::optional<std::size_t> jacobi_steps, ldu_analysis& analysis)
      : pivots_(packed_view(factors.pivots, element_type_of<T>(), factors.lower.rows)),
        steps_(jacobi_steps.value_or(0)) {
    if (pivots_.empty()) return;
    if (jacobi_steps) {
      lower_ = linear_map<T>::of_storage(analysis.lower.packed(factors.lower));
      upper_ = linear_map<T>::of_storage(analysis.upper.packed(factors.upper));
    } else {
      exact_ = factors;
      if (!analysis.schedules) analysis.schedules = make_counted<ldu_schedules>(factors.lower, factors.upper);
      schedules_ = analysis.schedules;
    }
  }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    const vector<T> r(operation.child(0).value);
    vector<T> z(result);
    schedules_ ? substitute(r, z) : iterate(r, z);
  }

 private:
  void substitute(const vector<T>& r, vector<T>& z) const {
    const auto levels = suited(schedules_, exact_.lower, exact_.upper);
    z = r;
    substitute_scheduled(levels->lower, exact_.lower, {}, z.as_view());
    z = linalg::element_div(z, pivots_);
    substitute_scheduled(levels->upper, exact_.upper, {}, z.as_view());
  }

  // Each step is one launch. Iterates alternate between z and a spare vector, so that the last lands in z.
  void iterate(const vector<T>& r, vector<T>& z) const {
    if (steps_ == 0) return void(z = linalg::element_div(r, pivots_));
    vector<T> middle = uninitialised();
    vector<T> spare = uninitialised();
    const auto iterate_with = [&](std::size_t steps_left) -> vector<T>& { return steps_left % 2 == 0 ? z : spare; };
    const vector<T>* last = &r;
    for (std::size_t left = steps_; --left > 0; last = &iterate_with(left)) iterate_with(left) = r - lower_(*last);
    middle = linalg::element_div(r - lower_(*last), pivots_);
    last = &middle;
    for (std::size_t left = steps_; left-- > 0; last = &iterate_with(left)) iterate_with(left) = middle - upper_(*last);
  }

  vector<T> uninitialised() const {
    return vector<T>(allocate_view(element_type_of<T>(), pivots_.as_view().extent, pivots_.context()));
  }

  vector<T> pivots_;
  std::size_t steps_;
  linear_map<T> lower_, upper_;
  ldu_factors exact_;
  counted_ptr<const ldu_schedules> schedules_;
};

}  // namespace danube::detail
DANUBE_COLD_END
