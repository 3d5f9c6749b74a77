// + - * / on scalars, vectors, matrices and host numbers, and the rules for the types of their results.
#pragma once

#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/expressions/expression.hpp"

namespace danube {
namespace detail {

DANUBE_OUTLINE scheduler::tree combine(scheduler::op code, element_type result, scheduler::tree a, scheduler::tree b) {
  using scheduler::op;
  if (!is_integer(result) && a->type() == result && b->type() == result)
    return element_wise(code, result, std::move(a), std::move(b));
  if (is_complex(result) && (code == op::multiply || code == op::divide)) {
    if (code == op::multiply && !is_complex(a->type())) std::swap(a, b);
    if (!is_complex(b->type())) {
      return element_wise(code == op::multiply ? op::scale : op::unscale, result, cast(result, std::move(a)),
                          cast(real_type(result), std::move(b)));
    }
  }
  element_type working = result;
  if (is_integer(result)) {
    const unsigned char zero[16] = {};
    if (code == op::divide && b->code == op::constant && std::memcmp(b->constant, zero, sizeof zero) == 0) {
      fail<std::domain_error>("integer division by zero");
    }
    // A scalar of another type keeps its value: the operation is done in a type that holds both.
    const element_type other = a->type() != result ? a->type() : b->type();
    if (other != result)
      working = other > element_type::i64 ? other : result == element_type::u64 ? result : element_type::i64;
    if (working == element_type::f32 && size_of(result) > 2) working = element_type::f64;
  }
  return cast(result, element_wise(code, working, cast(working, std::move(a)), cast(working, std::move(b))));
}

DANUBE_COLD_BEGIN

template <class A, class B>
using common_element_t =
    std::conditional_t<is_complex_v<A> || is_complex_v<B>, std::complex<std::common_type_t<real_t<A>, real_t<B>>>,
                       std::common_type_t<real_t<A>, real_t<B>>>;

/// The element type and rank of `a op b`. A matrix or vector decides over a scalar, and that over a host number, but
/// either side makes the result complex.
template <class A, class B>
struct combination {
  using a = element_t<A>;
  using b = element_t<B>;
  static constexpr int a_weight = rank_v<A> + is_operand_v<A>, b_weight = rank_v<B> + is_operand_v<B>;
  using leader = std::conditional_t<(a_weight > b_weight), a,
                                    std::conditional_t<(b_weight > a_weight), b, common_element_t<a, b>>>;
  using element = std::conditional_t<is_complex_v<a> || is_complex_v<b>, std::complex<real_t<leader>>, leader>;
  static constexpr int rank = rank_v<A> > rank_v<B> ? rank_v<A> : rank_v<B>;

  static_assert(rank_v<A> == 0 || rank_v<B> == 0 || std::is_same_v<real_t<a>, real_t<b>>,
                "an expression may not mix element types; convert with linalg::element_cast<T>");
};

/// Whether `a op b` is an element-wise operation that the device can do.
template <class A, class B>
inline constexpr bool combines_v = rank_v<A> >= 0 && rank_v<B> >= 0 &&
                                   (is_operand_v<A> || is_operand_v<B>)&&(rank_v<A> == rank_v<B> || rank_v<A> == 0 ||
                                                                          rank_v<B> == 0);

template <class OP, class A, class B>
DANUBE_TRIVIAL auto combined(scheduler::op code, const A& a, const B& b) {
  using T = typename combination<A, B>::element;
  return expression_t<T, combination<A, B>::rank, OP>(
      combine(code, element_type_of<T>(), tree_beside<T>(a), tree_beside<T>(b)));
}

template <class X>
inline constexpr bool is_host_like_v = is_host_number_v<X> || is_reduction_v<std::decay_t<X>>;

/// Reductions and numbers among themselves are host arithmetic, done by the built-in operators.
template <class A, class B>
inline constexpr bool is_lazy_sum_v = combines_v<A, B> && !(is_host_like_v<A> && is_host_like_v<B>);
template <class A, class B>
inline constexpr bool is_lazy_product_v = is_lazy_sum_v<A, B> && (rank_v<A> == 0 || rank_v<B> == 0);

/// The operators of std::complex are templates, which never convert their operands.
template <class A, class B>
inline constexpr bool needs_complex_operator_v = (rank_v<A> == 0) && (rank_v<B> == 0) &&
                                                 !(is_number_v<std::decay_t<A>> &&
                                                   is_number_v<std::decay_t<B>>)&&(is_complex_v<element_t<A>> ||
                                                                                   is_complex_v<element_t<B>>);
template <class A, class B>
inline constexpr bool is_complex_host_v = needs_complex_operator_v<A, B> && !is_lazy_sum_v<A, B>;

template <class Other, class X>
auto on_host(X&& x) {
  const element_t<X> value = std::forward<X>(x);
  return convert<common_element_t<element_t<X>, element_t<Other>>>(value);
}

}  // namespace detail

template <class A, class B, detail::require<detail::is_lazy_sum_v<A, B>> = 0>
auto operator+(const A& a, const B& b) {
  return detail::combined<op_add>(scheduler::op::add, a, b);
}

template <class A, class B, detail::require<detail::is_lazy_sum_v<A, B>> = 0>
auto operator-(const A& a, const B& b) {
  return detail::combined<op_sub>(scheduler::op::subtract, a, b);
}

template <class A, class B, detail::require<detail::is_lazy_product_v<A, B>> = 0>
auto operator*(const A& a, const B& b) {
  return detail::combined<op_mult>(scheduler::op::multiply, a, b);
}

template <class A, class B, detail::require<detail::is_lazy_product_v<A, B>> = 0>
auto operator/(const A& a, const B& b) {
  return detail::combined<op_div>(scheduler::op::divide, a, b);
}

template <class X, detail::require<detail::is_operand_v<X> && !detail::is_reduction_v<X>> = 0>
auto operator-(const X& x) {
  using T = detail::element_t<X>;
  return detail::expression_t<T, detail::rank_v<X>, op_flip_sign>(
      element_wise(scheduler::op::negate, element_type_of<T>(), x.as_tree()));
}

template <class X, detail::require<detail::is_complex_host_v<X, X>> = 0>
auto operator-(X&& x) {
  return -detail::on_host<X>(std::forward<X>(x));
}

#define DANUBE_COMPLEX_HOST_OPERATOR(symbol, applies)                                            \
  template <class A, class B, detail::require<detail::applies<A, B>> = 0>                        \
  auto operator symbol(A&& a, B&& b) {                                                           \
    return detail::on_host<B>(std::forward<A>(a)) symbol detail::on_host<A>(std::forward<B>(b)); \
  }
#define DANUBE_COMPLEX_HOST_ARITHMETIC(symbol)                                                   \
  DANUBE_COMPLEX_HOST_OPERATOR(symbol, is_complex_host_v)                                        \
  template <class Real, class X, detail::require<detail::rank_v<X> == 0 && !is_number_v<X>> = 0> \
  std::complex<Real>& operator symbol##=(std::complex<Real>& z, const X& x) {                    \
    return z symbol## = detail::on_host<std::complex<Real>>(x);                                  \
  }
DANUBE_COMPLEX_HOST_ARITHMETIC(+)
DANUBE_COMPLEX_HOST_ARITHMETIC(-)
DANUBE_COMPLEX_HOST_ARITHMETIC(*)
DANUBE_COMPLEX_HOST_ARITHMETIC(/)
DANUBE_COMPLEX_HOST_OPERATOR(==, needs_complex_operator_v)
DANUBE_COMPLEX_HOST_OPERATOR(!=, needs_complex_operator_v)
#undef DANUBE_COMPLEX_HOST_ARITHMETIC
#undef DANUBE_COMPLEX_HOST_OPERATOR

namespace detail {

/// Gives `+= -= *= /=` to a class with `as_tree()` and `assign(tree)`, whose result they return.
template <class Derived, class T, int Rank>
class compound_assignments {
 public:
  template <class X, require<rank_v<X> == Rank || rank_v<X> == 0> = 0>
  decltype(auto) operator+=(const X& x) {
    return update(scheduler::op::add, x);
  }
  template <class X, require<rank_v<X> == Rank || rank_v<X> == 0> = 0>
  decltype(auto) operator-=(const X& x) {
    return update(scheduler::op::subtract, x);
  }
  template <class X, require<rank_v<X> == 0> = 0>
  decltype(auto) operator*=(const X& x) {
    return update(scheduler::op::multiply, x);
  }
  template <class X, require<rank_v<X> == 0> = 0>
  decltype(auto) operator/=(const X& x) {
    return update(scheduler::op::divide, x);
  }

 private:
  template <class X>
  DANUBE_TRIVIAL decltype(auto) update(scheduler::op code, const X& x) {
    auto& self = static_cast<Derived&>(*this);
    return self.assign(combine(code, element_type_of<T>(), self.as_tree(), tree_for<T>(x)));
  }
};

}  // namespace detail
}  // namespace danube
DANUBE_COLD_END
