// The twelve element types, as compile-time traits and as run-time values.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "danube/support/attributes.hpp"

namespace danube {

using vcl_size_t = std::size_t;
using vcl_ptrdiff_t = std::ptrdiff_t;

template <class T>
inline constexpr bool is_complex_v = false;
template <class T>
inline constexpr bool is_complex_v<std::complex<T>> = true;

/// Whether T is a host number: any arithmetic or complex type.
template <class T>
inline constexpr bool is_number_v = std::is_arithmetic_v<T> || is_complex_v<T>;

namespace detail {
template <class T>
struct real_of {
  using type = T;
};
template <class T>
struct real_of<std::complex<T>> {
  using type = T;
};
}  // namespace detail

/// The type of T's real part, and so of its norms.
template <class T>
using real_t = typename detail::real_of<T>::type;

namespace detail {
/// `Real` itself, or its complex type if T is complex.
template <class T, class Real>
using with_precision_t = std::conditional_t<is_complex_v<T>, std::complex<Real>, Real>;

/// The value as a T, by way of T's real type if it is a real number.
template <class T, class Value>
constexpr T convert(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return T(static_cast<real_t<T>>(value));
  } else {
    return static_cast<T>(value);
  }
}

/// The value as a T, without its imaginary part if T has none.
template <class T>
T narrowed(const std::complex<double>& value) {
  if constexpr (is_complex_v<T>) {
    return static_cast<T>(value);
  } else {
    return static_cast<T>(value.real());
  }
}

/// Unlike `std::conj`, it keeps a real number real.
template <class T>
T conjugated(const T& value) {
  if constexpr (is_complex_v<T>) {
    return std::conj(value);
  } else {
    return value;
  }
}

/// Between the magnitude and 1.42 times that, and much cheaper.
template <class T>
double rough_abs(const T& value) {
  if constexpr (is_complex_v<T>) {
    return static_cast<double>(std::abs(value.real()) + std::abs(value.imag()));
  } else {
    return static_cast<double>(std::abs(value));
  }
}
}  // namespace detail

enum class element_type : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, c32, c64 };

template <class T>
DANUBE_TRIVIAL constexpr element_type element_type_of() {
  using real = real_t<T>;
  if constexpr (std::is_same_v<real, float>) {
    return is_complex_v<T> ? element_type::c32 : element_type::f32;
  } else if constexpr (std::is_same_v<real, double>) {
    return is_complex_v<T> ? element_type::c64 : element_type::f64;
  } else {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8,
                  "danube holds integers, float, double, std::complex<float> and std::complex<double>");
    constexpr int log_size = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T)) / 2;
    // Plain char is OpenCL's char, which is signed, on every host.
    constexpr bool is_unsigned = std::is_unsigned_v<T> && !std::is_same_v<T, char>;
    return static_cast<element_type>(2 * log_size + (is_unsigned ? 1 : 0));
  }
}

DANUBE_TRIVIAL constexpr bool is_integer(element_type type) { return type < element_type::f32; }
DANUBE_TRIVIAL constexpr bool is_complex(element_type type) { return type >= element_type::c32; }
constexpr bool is_unsigned(element_type type) { return is_integer(type) && static_cast<int>(type) % 2 == 1; }
DANUBE_TRIVIAL constexpr bool needs_double(element_type type) {
  return type == element_type::f64 || type == element_type::c64;
}

constexpr element_type real_type(element_type type) {
  return is_complex(type) ? static_cast<element_type>(static_cast<int>(type) - 2) : type;
}

constexpr std::size_t size_of(element_type type) {
  constexpr std::uint8_t bytes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16};
  return bytes[static_cast<int>(type)];
}

/// The type's name in OpenCL C, where a complex number is a pair (re, im).
constexpr const char* opencl_name(element_type type) {
  constexpr const char* names[] = {"char", "uchar", "short", "ushort", "int",    "uint",
                                   "long", "ulong", "float", "double", "float2", "double2"};
  return names[static_cast<int>(type)];
}

}  // namespace danube
