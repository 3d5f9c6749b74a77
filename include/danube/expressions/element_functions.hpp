// The element_* functions. Each takes scalars, vectors, matrices and expressions of them.
#pragma once

#include <type_traits>

#include "danube/expressions/operators.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

template <class Result, class X>
DANUBE_TRIVIAL auto mapped(scheduler::op code, const X& x) {
  return expression_t<Result, rank_v<X>, op_element>(element_wise(code, element_type_of<Result>(), x.as_tree()));
}

template <class T>
inline constexpr bool any_element = true;
template <class T>
inline constexpr bool not_complex = !is_complex_v<T>;
template <class T>
inline constexpr bool not_integer = !std::is_integral_v<T>;
template <class T>
inline constexpr bool real_floating_point = std::is_floating_point_v<T>;

}  // namespace detail

namespace linalg {

#define DANUBE_UNARY(name, code, takes, result)                                                        \
  template <class X, danube::detail::require<danube::detail::is_operand_v<X>> = 0>                     \
  auto element_##name(const X& x) {                                                                    \
    using T = danube::detail::element_t<X>;                                                            \
    static_assert(danube::detail::takes<T>, "element_" #name " is not defined for this element type"); \
    return danube::detail::mapped<result>(scheduler::op::code, x);                                     \
  }
DANUBE_UNARY(abs, abs, any_element, real_t<T>)
DANUBE_UNARY(fabs, abs, any_element, real_t<T>)
DANUBE_UNARY(real, real, any_element, real_t<T>)
DANUBE_UNARY(imag, imag, any_element, real_t<T>)
DANUBE_UNARY(isfinite, is_finite, any_element, real_t<T>)
DANUBE_UNARY(conj, conj, any_element, T)
DANUBE_UNARY(sign, sign, any_element, T)
DANUBE_UNARY(sqrt, sqrt, not_integer, T)
DANUBE_UNARY(rsqrt, rsqrt, not_integer, T)
DANUBE_UNARY(exp, exp, not_integer, T)
DANUBE_UNARY(exp2, exp2, not_integer, T)
DANUBE_UNARY(exp10, exp10, not_integer, T)
DANUBE_UNARY(log, log, not_integer, T)
DANUBE_UNARY(log2, log2, not_integer, T)
DANUBE_UNARY(log10, log10, not_integer, T)
DANUBE_UNARY(sin, sin, not_integer, T)
DANUBE_UNARY(cos, cos, not_integer, T)
DANUBE_UNARY(tan, tan, not_integer, T)
DANUBE_UNARY(asin, asin, not_integer, T)
DANUBE_UNARY(acos, acos, not_integer, T)
DANUBE_UNARY(atan, atan, not_integer, T)
DANUBE_UNARY(sinh, sinh, not_integer, T)
DANUBE_UNARY(cosh, cosh, not_integer, T)
DANUBE_UNARY(tanh, tanh, not_integer, T)
DANUBE_UNARY(asinh, asinh, not_integer, T)
DANUBE_UNARY(acosh, acosh, not_integer, T)
DANUBE_UNARY(atanh, atanh, not_integer, T)
DANUBE_UNARY(erf, erf, real_floating_point, T)
DANUBE_UNARY(erfc, erfc, real_floating_point, T)
DANUBE_UNARY(ceil, ceil, not_complex, T)
DANUBE_UNARY(floor, floor, not_complex, T)
DANUBE_UNARY(round, round, not_complex, T)
DANUBE_UNARY(trunc, trunc, not_complex, T)
#undef DANUBE_UNARY

// Either operand may be a scalar or a host number. Comparisons give 1 or 0.
#define DANUBE_BINARY(name, code, takes)                                                               \
  template <class A, class B, danube::detail::require<danube::detail::combines_v<A, B>> = 0>           \
  auto element_##name(const A& a, const B& b) {                                                        \
    using T = typename danube::detail::combination<A, B>::element;                                     \
    static_assert(danube::detail::takes<T>, "element_" #name " is not defined for this element type"); \
    return danube::detail::combined<op_element>(scheduler::op::code, a, b);                            \
  }
DANUBE_BINARY(prod, multiply, any_element)
DANUBE_BINARY(div, divide, any_element)
DANUBE_BINARY(pow, pow, any_element)
DANUBE_BINARY(eq, equal, any_element)
DANUBE_BINARY(neq, not_equal, any_element)
DANUBE_BINARY(greater, greater, not_complex)
DANUBE_BINARY(less, less, not_complex)
DANUBE_BINARY(geq, greater_equal, not_complex)
DANUBE_BINARY(leq, less_equal, not_complex)
DANUBE_BINARY(max, larger, not_complex)
DANUBE_BINARY(min, smaller, not_complex)
#undef DANUBE_BINARY

/// The entries converted to T. Floating-point values become integers by truncation, saturating; NaN becomes 0.
template <class T, class X, danube::detail::require<danube::detail::is_operand_v<X>> = 0>
auto element_cast(const X& x) {
  using namespace danube::detail;
  return expression_t<T, rank_v<X>, op_element>(cast(element_type_of<T>(), tree_for<T>(x)));
}

/// `a` where the condition is not zero, else `b`.
template <class Condition, class A, class B, danube::detail::require<danube::detail::is_operand_v<Condition>> = 0>
auto element_select(const Condition& condition, const A& a, const B& b) {
  using namespace danube::detail;
  using choice = std::conditional_t<is_operand_v<A> || is_operand_v<B>, combination<A, B>, combination<Condition, A>>;
  using T = typename choice::element;
  constexpr element_type type = element_type_of<T>();
  constexpr int rank = rank_v < Condition >> choice::rank ? rank_v<Condition> : choice::rank;
  return expression_t<T, rank, op_element>(element_wise(scheduler::op::select, type, condition.as_tree(),
                                                        cast(type, tree_for<T>(a)), cast(type, tree_for<T>(b))));
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
