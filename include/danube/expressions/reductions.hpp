// Sums, inner products, norms and extremes. NaN entries give NaN.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "danube/expressions/element_functions.hpp"

namespace danube {
namespace detail {

DANUBE_OUTLINE scheduler::tree inner_product(scheduler::tree x, scheduler::tree y, element_type type) {
  using scheduler::op;
  require_same_shape("inner_prod", x->extent(), y->extent());
  if (is_complex(x->type())) x = element_wise(op::conj, type, x);
  return reduction(op::sum, type, combine(op::multiply, type, std::move(x), std::move(y)));
}

/// The magnitudes; those of integers are unsigned, since the lowest value has no positive twin.
DANUBE_OUTLINE scheduler::tree magnitudes(scheduler::tree x) {
  const element_type type = real_type(x->type());
  const auto result = is_integer(type) ? static_cast<element_type>(static_cast<unsigned>(type) | 1U) : type;
  return element_wise(scheduler::op::abs, result, std::move(x));
}

DANUBE_OUTLINE scheduler::tree euclidean_norm(const scheduler::tree& x) {
  const element_type type = real_type(x->type());
  if (!is_integer(type)) return reduction(scheduler::op::norm_2, type, x);
  const bool has_double = context_of(*x).opencl_context().current_device().double_support();
  const element_type working = has_double ? element_type::f64 : element_type::f32;
  return cast(type, reduction(scheduler::op::norm_2, working, cast(working, x)));
}

DANUBE_COLD_BEGIN

template <class OP, class X>
auto reduced(scheduler::op code, const X& x) {
  using T = element_t<X>;
  return expression_t<T, 0, OP>(reduction(code, element_type_of<T>(), x.as_tree()));
}

}  // namespace detail

namespace linalg {

/// The sum of conj(x_i) y_i.
template <class X, class Y, danube::detail::require_rank<X, 1> = 0, danube::detail::require_rank<Y, 1> = 0>
auto inner_prod(const X& x, const Y& y) {
  using namespace danube::detail;
  using T = typename combination<X, Y>::element;
  return expression_t<T, 0, op_inner_prod>(inner_product(x.as_tree(), y.as_tree(), element_type_of<T>()));
}

template <class X, danube::detail::require_array<X> = 0>
auto sum(const X& x) {
  return danube::detail::reduced<op_sum>(scheduler::op::sum, x);
}

/// The largest entry; without entries, the lowest value of the type.
template <class X, danube::detail::require_array<X> = 0>
auto max(const X& x) {
  static_assert(!is_complex_v<danube::detail::element_t<X>>, "complex numbers have no order");
  return danube::detail::reduced<op_max>(scheduler::op::max, x);
}

/// The smallest entry; without entries, the highest value of the type.
template <class X, danube::detail::require_array<X> = 0>
auto min(const X& x) {
  static_assert(!is_complex_v<danube::detail::element_t<X>>, "complex numbers have no order");
  return danube::detail::reduced<op_min>(scheduler::op::min, x);
}

template <class X, danube::detail::require_rank<X, 1> = 0>
auto norm_1(const X& x) {
  return danube::detail::reduced<op_norm_1>(scheduler::op::sum, element_abs(x));
}

/// Accurate whenever the norm itself is representable.
template <class X, danube::detail::require_rank<X, 1> = 0>
auto norm_2(const X& x) {
  using namespace danube::detail;
  return expression_t<real_t<element_t<X>>, 0, op_norm_2>(euclidean_norm(x.as_tree()));
}

template <class X, danube::detail::require_rank<X, 2> = 0>
auto norm_frobenius(const X& x) {
  using namespace danube::detail;
  return expression_t<real_t<element_t<X>>, 0, op_norm_frobenius>(euclidean_norm(x.as_tree()));
}

template <class X, danube::detail::require_rank<X, 1> = 0>
auto norm_inf(const X& x) {
  using namespace danube::detail;
  return expression_t<real_t<element_t<X>>, 0, op_norm_inf>(element_max(max(element_abs(x)), 0).as_tree());
}

/// The position of the first entry of largest magnitude; 0 without entries.
template <class X, danube::detail::require_rank<X, 1> = 0>
std::size_t index_norm_inf(const X& x) {
  using namespace danube::detail;
  const scheduler::tree position = reduction(scheduler::op::index_of_max, element_type::i64, magnitudes(x.as_tree()));
  return static_cast<std::size_t>(read_scalar<cl_long>(position));
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
