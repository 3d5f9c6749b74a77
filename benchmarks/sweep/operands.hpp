// What the sweep's operations work on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>
#include <vector>

#include "danube/danube.hpp"
#include "sweep/sheet.hpp"

namespace sweep {

using namespace danube;
using namespace danube::linalg;

template <class T>
inline constexpr bool is_real = std::is_floating_point_v<T>;

/// The cost of moving so many entries of T, and of so many operations on them.
template <class T>
cost moving(double entries, double operations = 0) {
  return {entries * sizeof(T), operations * (is_real<T> ? 1 : 4)};
}

/// The cost of passing the bytes of `data` between the host and the device.
inline cost transferring(cost data) { return {2 * data.bytes, 0, data.bytes}; }

inline double real(std::size_t count) { return static_cast<double>(count); }

/// The side of a square or cube of about so many entries.
inline std::size_t side_of(std::size_t entries, int dimensions) {
  return static_cast<std::size_t>(std::lround(std::pow(real(entries), 1.0 / dimensions)));
}

/// Real parts between 0.25 and 1.75.
template <class T>
vector<T> sample(std::size_t size, std::uint64_t seed = 1) {
  vector<T> x = 1 + 0.75 * danube::detail::noise<T>(size, seed, {});
  if constexpr (!is_real<T>) x += T(0, 1) * danube::detail::noise<T>(size, seed + 100, {});
  return x;
}

/// A matrix of sample entries, which is `margin` rows and columns away from each edge of its memory.
template <class T>
matrix_base<T> sample(std::size_t rows, std::size_t cols, bool by_rows, std::size_t margin = 0) {
  const std::size_t height = rows + 2 * margin, width = cols + 2 * margin;
  vector<T> entries = sample<T>(height * width) - 1;
  return matrix_base<T>(entries.handle(), rows, margin, 1, height, cols, margin, 1, width, by_rows);
}

template <class T>
vector<T> uploaded(const std::vector<T>& host) {
  vector<T> x;
  copy(host, x);
  return x;
}

inline vector<unsigned> random_permutation(std::size_t size) {
  std::vector<unsigned> order(size);
  std::iota(order.begin(), order.end(), 0U);
  std::shuffle(order.begin(), order.end(), std::mt19937(2));
  return uploaded(order);
}

}  // namespace sweep
