// Checks of eigenvalues and eigenvectors in plain C++.
#pragma once

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "common/dense_checks.hpp"
#include "danube/dense/matrix.hpp"

namespace eigenpairs {

using namespace dense_checks;
using numbers = std::vector<double>;

template <class T, class Layout = danube::row_major>
danube::matrix<T, Layout> uploaded(const table<>& A, const danube::context& ctx = {}) {
  danube::matrix<T, Layout> result(A.rows, A.cols, ctx);
  danube::copy(table<T>(A), result);
  return result;
}

template <class T>
table<> downloaded(const danube::matrix_base<T>& A) {
  table<T> result(A.size1(), A.size2());
  danube::copy(A, result);
  return result;
}

/// The largest difference between entries at the same place; NaN if the sizes differ or an entry is NaN.
template <class A, class B>
double distance(const std::vector<A>& a, const std::vector<B>& b) {
  double largest = a.size() == b.size() ? 0 : NAN;
  for (size_t i = 0; i < a.size() && !std::isnan(largest); ++i) {
    largest = std::max(std::abs(number(a[i]) - number(b[i])), largest);
  }
  return largest;
}

/// The length of each column, in a precision whose own errors do not count.
inline numbers lengths(const table<>& A) {
  std::vector<long double> result(A.cols);
  for (size_t i = 0; i < A.rows; ++i) {
    for (size_t j = 0; j < A.cols; ++j) result[j] = std::hypot(result[j], std::abs(A(i, j)));
  }
  return {result.begin(), result.end()};
}

/// A V - V diag(values).
template <class Value>
table<> residuals(const table<>& A, const table<>& V, const std::vector<Value>& values) {
  return difference(product(A, V), product(V, diagonal(values, V.cols, V.cols)));
}

/// The eigenvalues of the matrix with 2 on its diagonal and -1 beside it, in ascending order.
inline numbers second_difference_values(size_t size) {
  numbers values(size);
  for (size_t k = 0; k < size; ++k) {
    values[k] = std::pow(2 * std::sin(std::acos(0.0) * static_cast<double>(k + 1) / static_cast<double>(size + 1)), 2);
  }
  return values;
}

}  // namespace eigenpairs
