// Small expressions that several methods share.
#pragma once

#include "danube/dense/vector.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// 1 / x, or 0 where that is not finite.
template <class X>
auto inverse_or_zero(const X& x) {
  return linalg::element_select(linalg::element_isfinite(1 / x), 1 / x, 0);
}

/// The root of a^2 + b^2 for real scalars, without overflow.
template <class A, class B>
auto hypotenuse(const A& a, const B& b) {
  using namespace linalg;
  const auto high = element_max(element_abs(a), element_abs(b));
  const auto ratio = element_min(element_abs(a), element_abs(b)) * inverse_or_zero(high);
  return high * element_sqrt(1 + ratio * ratio);
}

}  // namespace danube::detail
DANUBE_COLD_END
