// The four structures: which of a matrix's defining values stands at each entry, and their dense forms on the host.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <vector>

#include "danube/fft/convolution.hpp"

namespace danube::detail {

constexpr const char* name_of(structure kind) {
  constexpr const char* names[] = {"circulant", "Toeplitz", "Hankel", "Vandermonde"};
  return names[static_cast<int>(kind)];
}

constexpr bool has_value_per_diagonal(structure kind) {
  return kind == structure::toeplitz || kind == structure::hankel;
}

DANUBE_COLD std::size_t value_count(structure kind, std::size_t order) {
  if (order > SIZE_MAX / 2) fail<std::length_error>("a $0 matrix cannot have $1 rows", {name_of(kind), order});
  return has_value_per_diagonal(kind) && order > 0 ? 2 * order - 1 : order;
}

constexpr std::size_t order_of(structure kind, std::size_t values) {
  return has_value_per_diagonal(kind) ? (values + 1) / 2 : values;
}

/// The value that entry (i, j) is, or of which it is a power.
constexpr std::size_t value_index(structure kind, std::size_t order, std::size_t i, std::size_t j) {
  switch (kind) {
    case structure::circulant: return i < j ? order + i - j : i - j;
    case structure::toeplitz: return order - 1 + j - i;
    case structure::hankel: return i + j;
    default: return i;
  }
}

/// By squaring, in long double so that the result is rounded about once. 0^0 is 1.
template <class T>
T whole_power(const T& base, std::size_t exponent) {
  using wide = with_precision_t<T, long double>;
  wide power = 1;
  for (wide square = base; exponent != 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) power *= square;
  }
  return static_cast<T>(power);
}

template <class T>
T entry_from(structure kind, const T& value, std::size_t j) {
  return kind == structure::vandermonde ? whole_power(value, j) : value;
}

/// The entries, row by row.
template <class T>
std::vector<T> dense_form(structure kind, const std::vector<T>& values) {
  const std::size_t order = order_of(kind, values.size());
  std::vector<T> entries(order * order);
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j < order; ++j)
      entries[i * order + j] = entry_from(kind, values[value_index(kind, order, i, j)], j);
  }
  return entries;
}

/// The values that define the entries. Throws if an entry differs from its value in more than the later half of the
/// digits, counted from the largest value or, for a power, from the entry itself if that is larger than 1.
template <class T>
std::vector<T> defining_values(structure kind, std::size_t order, const std::vector<T>& entries) {
  using real = real_t<T>;
  std::vector<T> values(value_count(kind, order));
  const auto take = [&](std::size_t i, std::size_t j) {
    values[value_index(kind, order, i, j)] = entries[i * order + j];
  };
  for (std::size_t k = 0; k < order; ++k) {
    take(k, kind == structure::vandermonde && order > 1 ? 1 : 0);
    if (has_value_per_diagonal(kind)) take(kind == structure::hankel ? order - 1 : 0, k);
  }
  real largest = 0;
  for (const T& value : values) largest = std::fmax(largest, std::abs(value));
  const real tolerance = std::sqrt(std::numeric_limits<real>::epsilon());
  const std::vector<T> implied = dense_form(kind, values);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const real size = std::abs(implied[k]), scale = kind == structure::vandermonde ? std::fmax(size, real(1)) : largest;
    const bool both_not_finite = !std::isfinite(size) && !std::isfinite(std::abs(entries[k]));
    if (both_not_finite || std::abs(entries[k] - implied[k]) <= tolerance * scale) continue;
    fail<std::invalid_argument>("entry ($0, $1) does not fit a $2 matrix", {k / order, k % order, name_of(kind)});
  }
  return values;
}

}  // namespace danube::detail
