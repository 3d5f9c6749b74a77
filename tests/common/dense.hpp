// Host references for dense objects, and the comparisons with them.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <random>
#include <tuple>
#include <type_traits>
#include <vector>

#include "danube/dense/matrix.hpp"

namespace dense_test {

using std::size_t;
using numbers = std::vector<double>;
using verdict = boost::test_tools::predicate_result;
using complex = std::complex<double>;
using exact = std::complex<long double>;

using element_types = std::tuple<char, unsigned char, short, unsigned short, int, unsigned, long, unsigned long, float,
                                 double, std::complex<float>, complex>;
using real_types = std::tuple<float, double>;
using layouts = std::tuple<danube::row_major, danube::column_major>;

/// A second OpenCL context on the default device.
inline danube::context other_context() { return danube::ocl::get_context(71); }
inline danube::context main_memory() { return danube::context(danube::MAIN_MEMORY); }

/// The values `entry(i)`.
template <class Entry>
auto tabulate(size_t size, Entry entry) {
  std::vector<decltype(entry(size))> values;
  for (size_t i = 0; i < size; ++i) values.push_back(entry(i));
  return values;
}

/// The values `entry(i, j)`, row by row.
template <class Entry>
auto tabulate(size_t rows, size_t cols, Entry entry) {
  return tabulate(rows * cols, [&](size_t k) { return entry(k / cols, k % cols); });
}

/// Small whole numbers, whose sums and products are exact in any order.
template <class T = double>
std::vector<T> sample(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  const auto next = [&] {
    return static_cast<danube::real_t<T>>(static_cast<int>(random() % 9) - (std::is_unsigned_v<T> ? 0 : 4));
  };
  return tabulate(size, [&](size_t) {
    T value = next();
    if constexpr (danube::is_complex_v<T>) value.imag(next());
    return value;
  });
}

template <class T = double>
struct host_matrix {
  size_t rows, cols;
  std::vector<T> entries;

  size_t size1() const { return rows; }
  size_t size2() const { return cols; }
  T& operator()(size_t i, size_t j) { return entries[i * cols + j]; }
  const T& operator()(size_t i, size_t j) const { return entries[i * cols + j]; }
};

template <class T = double>
host_matrix<T> sample_matrix(size_t rows, size_t cols, unsigned seed) {
  return {rows, cols, sample<T>(rows * cols, seed)};
}

template <class T = double>
danube::vector<T> on_device(const std::vector<T>& values, const danube::context& ctx = {}) {
  danube::vector<T> x(values.size(), ctx);
  danube::copy(values, x);
  return x;
}

template <class Layout = danube::row_major, class T>
danube::matrix<T, Layout> on_device(const host_matrix<T>& values, const danube::context& ctx = {}) {
  danube::matrix<T, Layout> A(values.rows, values.cols, ctx);
  danube::copy(values, A);
  return A;
}

template <class X>
using entries_t = std::vector<typename X::cpu_value_type>;

/// The entries of a vector, or those of a matrix row by row.
template <class X>
entries_t<X> entries_of(const X& x) {
  if constexpr (danube::detail::rank_v<X> == 1) {
    entries_t<X> values(x.size());
    danube::copy(x, values);
    return values;
  } else {
    host_matrix<typename X::cpu_value_type> values{x.size1(), x.size2(), entries_t<X>(x.size1() * x.size2())};
    danube::copy(x, values);
    return values.entries;
  }
}

/// Equal, where a NaN equals a NaN.
template <class T>
verdict same(const std::vector<T>& actual, const std::vector<T>& expected) {
  verdict result(actual.size() == expected.size());
  if (!result) result.message() << actual.size() << " entries instead of " << expected.size();
  for (size_t i = 0; result && i < actual.size(); ++i) {
    if (actual[i] == expected[i] || (std::isnan(std::real(actual[i])) && std::isnan(std::real(expected[i])))) continue;
    result = false;
    result.message() << "entry " << i << " is " << +actual[i] << " instead of " << +expected[i];
  }
  return result;
}

template <class X>
verdict holds(const X& x, const entries_t<X>& expected) {
  return same(entries_of(x), expected);
}

/// Within `ulps` roundings in T of the reference's magnitude. Values beyond T's range must be infinite in T too.
template <class T>
verdict near(const T& actual, const exact& expected, long double ulps) {
  using limits = std::numeric_limits<danube::real_t<T>>;
  const exact got(std::real(actual), std::imag(actual));
  const long double size = std::abs(expected);
  verdict result(std::abs(got - expected) <= ulps * (limits::epsilon() * size + limits::denorm_min()));
  if (std::isnan(size)) result = std::isnan(std::abs(got));
  if (std::fmax(std::fabs(expected.real()), std::fabs(expected.imag())) > limits::max()) {
    result = std::isinf(std::abs(got)) && (danube::is_complex_v<T> || (got.real() < 0) == (expected.real() < 0));
  }
  result.message() << got << " instead of " << expected;
  return result;
}

}  // namespace dense_test
