// Random data, and errors against references in long double.
#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <vector>

#include "common/dense.hpp"

namespace dense_test {

template <class T>
std::vector<T> noise(size_t size, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<danube::real_t<T>> uniform(-1, 1);
  return tabulate(size, [&](size_t) {
    T value = uniform(random);
    if constexpr (danube::is_complex_v<T>) value.imag(uniform(random));
    return value;
  });
}

template <class T>
std::vector<exact> widened(const std::vector<T>& values) {
  return tabulate(values.size(), [&](size_t i) { return exact(std::real(values[i]), std::imag(values[i])); });
}

/// The error's norm is within `roundings` of the reference's norm.
template <class T>
verdict agrees(const std::vector<T>& actual, const std::vector<exact>& expected, long double roundings) {
  if (actual.size() != expected.size()) return false;
  const std::vector<exact> got = widened(actual);
  long double error = 0, size = 0;
  for (size_t i = 0; i < got.size(); ++i) error += std::norm(got[i] - expected[i]), size += std::norm(expected[i]);
  const long double found = std::sqrt(error / size) / std::numeric_limits<danube::real_t<T>>::epsilon();
  verdict result(error == 0 || found <= roundings);
  result.message() << "the error is " << found << " epsilon, more than " << roundings;
  return result;
}

}  // namespace dense_test
