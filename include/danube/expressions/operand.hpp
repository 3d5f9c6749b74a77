// What can stand in an expression: containers, views, initializers and expressions, told apart by type and rank alone.
#pragma once

#include <limits>
#include <type_traits>
#include <utility>

#include "danube/scheduler/build.hpp"
#include "danube/support/numbers.hpp"

namespace danube::detail {

/// The base of every operand, which must offer `scheduler::tree as_tree() const`.
template <class T, int Rank>
struct operand {};

/// The base of classes that are read on the host and then count as a number: single entries of containers.
template <class T>
struct number_like {};

template <class T, int Rank, bool IsOperand>
struct operand_facts {
  using element = T;
  static constexpr int rank = Rank;
  static constexpr bool is_operand = IsOperand;
};

template <class T, int Rank>
operand_facts<T, Rank, true> facts_from(const operand<T, Rank>*);
template <class T>
operand_facts<T, 0, false> facts_from(const number_like<T>*);
operand_facts<void, -1, false> facts_from(const void*);

template <class X, class = void>
struct facts : operand_facts<void, -1, false> {};
template <class X>
struct facts<X, std::enable_if_t<is_number_v<X>>> : operand_facts<X, 0, false> {};
template <class X>
struct facts<X, std::enable_if_t<std::is_class_v<X> && !is_number_v<X>>>
    : decltype(facts_from(static_cast<const X*>(nullptr))) {};

/// The element type of an operand, or the type of a number.
template <class X>
using element_t = typename facts<std::decay_t<X>>::element;
/// 0 for scalars and numbers, 1 for vectors, 2 for matrices and -1 for anything else.
template <class X>
inline constexpr int rank_v = facts<std::decay_t<X>>::rank;
template <class X>
inline constexpr bool is_operand_v = facts<std::decay_t<X>>::is_operand;
template <class X>
inline constexpr bool is_host_number_v = rank_v<X> == 0 && !is_operand_v<X>;

/// The base of the sparse matrices, which are no operands.
template <class T>
struct sparse_matrix;

template <class T>
std::true_type is_sparse(const sparse_matrix<T>*);
std::false_type is_sparse(const void*);
template <class X>
inline constexpr bool is_sparse_v = decltype(is_sparse(static_cast<std::decay_t<X>*>(nullptr)))::value;

template <bool Condition>
using require = std::enable_if_t<Condition, int>;
template <class X, int Rank>
using require_rank = require<is_operand_v<X> && rank_v<X> == Rank>;
/// A vector or a matrix.
template <class X>
using require_array = require<(rank_v<X> > 0)>;

/// The host value as a T. As on the device, floating-point values saturate as integers, and NaN becomes 0.
template <class T, class Value>
T as_element(const Value& value) {
  if constexpr (std::is_floating_point_v<Value> && std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    constexpr T lowest = std::numeric_limits<T>::lowest(), highest = std::numeric_limits<T>::max();
    if (value >= static_cast<Value>(highest)) return highest;
    if (!(value > static_cast<Value>(lowest))) return value < 0 ? lowest : T(0);
  }
  return convert<T>(value);
}

/// The number as a constant that is used with elements of type T. It takes T's precision, so that float programs need
/// no double support; beside integers it keeps its value, so that `x * 0.5` halves.
template <class T, class Number>
DANUBE_TRIVIAL scheduler::tree constant_beside(Number number) {
  if constexpr (!std::is_integral_v<T>) {
    using converted = std::conditional_t<is_complex_v<Number>, std::complex<real_t<T>>, real_t<T>>;
    return scheduler::constant(static_cast<converted>(number));
  } else {
    static_assert(!is_complex_v<Number>, "integers do not mix with complex numbers");
    const auto wide = static_cast<long double>(number);
    const bool in_range = wide >= static_cast<long double>(std::numeric_limits<T>::lowest()) &&
                          wide <= static_cast<long double>(std::numeric_limits<T>::max());
    if (in_range && static_cast<long double>(static_cast<T>(number)) == wide) {
      return scheduler::constant(static_cast<T>(number));
    }
    if constexpr (std::is_unsigned_v<Number> && sizeof(Number) == 8) {
      // As an unsigned constant it would make negative elements count as huge.
      if (number >> 63U == 0) return scheduler::constant(static_cast<long long>(number));
    }
    using kept =
        std::conditional_t<std::is_same_v<Number, long double> || std::is_same_v<Number, bool>, double, Number>;
    return scheduler::constant(static_cast<kept>(number));
  }
}

/// The tree of an operand, or of a number that is used with elements of type T.
template <class T, class X>
DANUBE_TRIVIAL decltype(auto) tree_beside(const X& x) {
  if constexpr (is_operand_v<X>) {
    return x.as_tree();
  } else {
    const element_t<X> number = x;
    return constant_beside<T>(number);
  }
}

template <class T, class Value>
DANUBE_TRIVIAL constexpr void require_storable() {
  static_assert(is_complex_v<T> || !is_complex_v<Value>,
                "a complex value cannot be stored in a real object; take element_real or element_abs of it");
}

/// The tree of a value that is assigned to elements of type T.
template <class T, class X>
DANUBE_TRIVIAL decltype(auto) tree_for(const X& x) {
  require_storable<T, element_t<X>>();
  return tree_beside<T>(x);
}

}  // namespace danube::detail
