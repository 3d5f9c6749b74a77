// Transfers and checks that the tests of the dense factorisations share.
#pragma once

#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>
#include <complex>
#include <cstddef>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "common/dense_checks.hpp"
#include "danube/dense/matrix.hpp"

namespace factor_test {

using namespace dense_checks;
using danube::column_major;
using danube::matrix;
using danube::row_major;
using shapes = std::vector<std::pair<size_t, size_t>>;

/// Between them they take every branch that depends on the element type.
using types = boost::mpl::list<double, std::complex<float>>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class T>
table<> rounded(const table<>& A) {
  return table<T>(A);
}

template <class T = double, class Layout = row_major>
matrix<T, Layout> on_device(const table<>& A, const danube::context& ctx = {}) {
  matrix<T, Layout> result(A.rows, A.cols, ctx);
  danube::copy(table<T>(A), result);
  return result;
}

/// The one column of A.
template <class T = double>
danube::vector<T> vector_on_device(const table<>& A, const danube::context& ctx = {}) {
  danube::vector<T> result(A.rows, ctx);
  danube::copy(table<T>(A).entries, result);
  return result;
}

/// A vector becomes a column.
template <class X>
table<> on_host(const X& x) {
  const danube::scheduler::shape extent = x.as_tree()->extent();
  table<danube::detail::element_t<X>> result(extent.rows, extent.cols);
  danube::detail::download(x.as_tree(), result.entries.data());
  return result;
}

inline table<> from_rows(const std::vector<std::vector<double>>& rows) {
  return table_of(rows.size(), rows.at(0).size(), [&](size_t i, size_t j) { return rows[i].at(j); });
}

/// A with `shift` added to its diagonal.
inline table<> shifted(const table<>& A, double shift) {
  return table_of(A.rows, A.cols, [&](size_t i, size_t j) { return i == j ? A(i, j) + shift : A(i, j); });
}

/// Scales that are near the ends of T's range, and whose squares are beyond them.
template <class T>
std::vector<double> extreme_scales() {
  return epsilon<T> < 1e-10 ? std::vector<double>{1e-300, 1e303} : std::vector<double>{1e-33, 1e35};
}

/// Random, ill-conditioned, graded and extremely scaled matrices of full rank.
template <class T>
std::vector<table<>> hard_matrices(size_t rows, size_t cols) {
  const table<> A = random_matrix<T>(rows, cols);
  const double range = 1 / epsilon<T>;
  std::vector<table<>> all{with_singular_values<T>(rows, cols, geometric(std::min(rows, cols), range / 1000)),
                           graded(A, 1, range * range), graded(A, std::sqrt(range), 1)};
  for (const double scale : extreme_scales<T>()) all.push_back(scaled(A, scale));
  for (table<>& each : all) each = rounded<T>(each);
  return all;
}

/// The index of the `Error` that the action throws, or -1.
template <class Error, class Action>
long failing_index(Action action) {
  try {
    action();
  } catch (const Error& error) {
    BOOST_TEST(std::string(error.what()).find(" " + std::to_string(error.index()) + " ") != std::string::npos);
    return static_cast<long>(error.index());
  }
  return -1;
}

}  // namespace factor_test
