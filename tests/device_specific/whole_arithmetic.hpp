// A host reference for every element type, on whole numbers, whose sums and products are exact in any order.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "danube/support/numbers.hpp"

namespace dense_test {

struct whole {
  std::int64_t re = 0, im = 0;
};

/// Narrow and unsigned integers wrap. In the other types it notes when a device might round or overflow.
class whole_arithmetic {
  using type = danube::element_type;
  using bits = std::uint64_t;

 public:
  explicit whole_arithmetic(type element)
      : type_(element),
        wraps_(is_unsigned(element) || size_of(element) < 4),
        spare_bits_(wraps_ ? 64 - 8 * size_of(element) : 0),
        is_signed_(!is_unsigned(element)),
        limit_(real_type(element) == type::f32 ? 1 << 24 : 1 << 30) {}

  bool is_exact() const { return is_exact_; }

  whole add(whole a, whole b) { return {held(bits(a.re) + bits(b.re)), held(bits(a.im) + bits(b.im))}; }
  whole negate(whole a) { return {held(0 - bits(a.re)), -a.im}; }
  whole magnitude(whole a) { return less(a, {}) ? negate(a) : a; }
  bool less(whole a, whole b) const { return is_signed_ ? a.re < b.re : bits(a.re) < bits(b.re); }

  whole multiply(whole a, whole b) {
    if (a.im == 0 && b.im == 0) return {held(bits(a.re) * bits(b.re))};
    return add({held(bits(a.re * b.re)), held(bits(a.re * b.im))}, {held(bits(-a.im * b.im)), held(bits(a.im * b.re))});
  }

  /// Of integers.
  whole divide(whole a, whole b) {
    if (b.re == 0) return {};
    return {held(is_signed_ ? bits(a.re / b.re) : bits(a.re) / bits(b.re))};
  }

  /// A small value of another type.
  whole converted(whole a, type from) { return {held(bits(is_signed_ || is_integer(from) || a.re > 0 ? a.re : 0))}; }

  template <class Term>
  whole sum(std::size_t count, Term term) {
    whole total;
    bits worst = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const whole next = term(k);
      total = add(total, next);
      if (!wraps_) worst += bits(std::abs(next.re) + std::abs(next.im));
    }
    held(worst);
    return total;
  }

  /// The root of a whole number n misses every half by a relative 1 / 8n, so a rounded norm has one right value.
  whole rounded_root(whole square) {
    if (real_type(type_) == type::f32 && square.re > 1 << 14) is_exact_ = false;
    return {std::llround(std::sqrt(static_cast<double>(square.re)))};
  }

 private:
  std::int64_t held(bits value) {
    const bits raised = value << spare_bits_;
    const std::int64_t result = is_signed_ ? std::int64_t(raised) >> spare_bits_ : std::int64_t(raised >> spare_bits_);
    if (wraps_ || (result >= -limit_ && result <= limit_)) return result;
    is_exact_ = false;
    return 0;
  }

  type type_;
  bool wraps_;
  std::size_t spare_bits_;
  bool is_signed_;
  std::int64_t limit_;
  bool is_exact_ = true;
};

}  // namespace dense_test
