// Single entries of containers. Every use is a transfer.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>

#include "danube/expressions/operators.hpp"

namespace danube {

template <class T>
class const_entry_proxy : public detail::number_like<T> {
 public:
  using value_type = T;

  const_entry_proxy(std::size_t index, const backend::mem_handle& memory) : memory_(memory), index_(index) {}
  const_entry_proxy(const const_entry_proxy&) = default;
  const_entry_proxy& operator=(const const_entry_proxy&) = delete;
  ~const_entry_proxy() = default;

  operator T() const {
    T value{};
    backend::memory_read(memory_, index_ * sizeof(T), sizeof(T), &value);
    return value;
  }

  std::size_t index() const { return index_; }
  const backend::mem_handle& handle() const { return memory_; }

 protected:
  void write(const T& value) { backend::memory_write(memory_, index_ * sizeof(T), sizeof(T), &value); }

 private:
  backend::mem_handle memory_;
  std::size_t index_;
};

template <class T>
class entry_proxy : public const_entry_proxy<T> {
 public:
  using const_entry_proxy<T>::const_entry_proxy;
  entry_proxy(const entry_proxy&) = default;
  ~entry_proxy() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  entry_proxy& operator=(const entry_proxy& other) { return set(other); }

  template <class X, detail::require<detail::rank_v<X> == 0> = 0>
  entry_proxy& operator=(const X& x) {  // NOLINT(misc-unconventional-assign-operator)
    return set(x);
  }
  template <class X, detail::require<detail::rank_v<X> == 0> = 0>
  entry_proxy& operator+=(const X& x) {
    return set(widened<X>(*this) + widened<X>(x));
  }
  template <class X, detail::require<detail::rank_v<X> == 0> = 0>
  entry_proxy& operator-=(const X& x) {
    return set(widened<X>(*this) - widened<X>(x));
  }
  template <class X, detail::require<detail::rank_v<X> == 0> = 0>
  entry_proxy& operator*=(const X& x) {
    return set(widened<X>(*this) * widened<X>(x));
  }
  template <class X, detail::require<detail::rank_v<X> == 0> = 0>
  entry_proxy& operator/=(const X& x) {
    const auto divisor = widened<X>(x);
    if constexpr (std::is_integral_v<T>) {
      if (divisor == 0) detail::fail<std::domain_error>("integer division by zero");
    }
    using working = std::remove_const_t<decltype(divisor)>;
    if constexpr (std::is_integral_v<working> && std::is_signed_v<working>) {
      // The lowest value over -1 would trap; on the device it wraps.
      if (divisor == -1) return set(0 - static_cast<unsigned long long>(widened<X>(*this)));
    }
    return set(widened<X>(*this) / divisor);
  }

 private:
  template <class X, class Value>
  static auto widened(const Value& value) {
    const detail::element_t<Value> number = value;
    return detail::convert<detail::common_element_t<T, detail::element_t<X>>>(number);
  }

  template <class X>
  entry_proxy& set(const X& x) {
    const detail::element_t<X> number = x;
    this->write(detail::as_element<T>(number));
    return *this;
  }
};

}  // namespace danube
