// Dense test matrices and LAPACK's residual ratios, in plain C++ that knows nothing of the library.
//
// All host arithmetic is in complex double. A ratio is an error in units of size times the epsilon of T times the norms
// involved; it is NaN if any entry is, so compare it as `ratio < dense_checks::threshold`.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

namespace dense_checks {

using std::size_t;
using number = std::complex<double>;

/// LAPACK's customary bound on every ratio.
inline constexpr double threshold = 30;

template <class T>
using real_of = decltype(std::abs(T()));
template <class T>
inline constexpr bool is_real = std::is_same_v<T, real_of<T>>;
/// The unit roundoff, which LAPACK calls epsilon.
template <class T>
inline constexpr double epsilon = std::numeric_limits<real_of<T>>::epsilon() / 2;

/// A host matrix that `danube::copy` reads and writes.
template <class T = number>
struct table {
  size_t rows = 0, cols = 0;
  std::vector<T> entries;

  table() = default;
  table(size_t row_count, size_t col_count) : rows(row_count), cols(col_count), entries(rows * cols) {}
  /// Rounds, and drops imaginary parts if T is real.
  template <class Other>
  table(const table<Other>& other) : table(other.rows, other.cols) {
    for (size_t k = 0; k < entries.size(); ++k) {
      entries[k] = static_cast<real_of<T>>(std::real(other.entries[k]));
      if constexpr (!is_real<T>) entries[k].imag(static_cast<real_of<T>>(std::imag(other.entries[k])));
    }
  }

  size_t size1() const { return rows; }
  size_t size2() const { return cols; }
  T& operator()(size_t i, size_t j) { return entries[i * cols + j]; }
  const T& operator()(size_t i, size_t j) const { return entries[i * cols + j]; }
};

/// The matrix of the values `entry(i, j)`.
template <class Entry>
table<> table_of(size_t rows, size_t cols, Entry entry) {
  table<> A(rows, cols);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < cols; ++j) A(i, j) = number(entry(i, j));
  }
  return A;
}

inline table<> identity(size_t size) {
  return table_of(size, size, [](size_t i, size_t j) { return i == j ? 1.0 : 0.0; });
}

template <class Value>
table<> diagonal(const std::vector<Value>& values, size_t rows, size_t cols) {
  return table_of(rows, cols, [&](size_t i, size_t j) { return i == j && i < values.size() ? values[i] : Value(); });
}

inline table<> adjoint(const table<>& A) {
  return table_of(A.cols, A.rows, [&](size_t i, size_t j) { return std::conj(A(j, i)); });
}

inline table<> scaled(const table<>& A, double factor) {
  return table_of(A.rows, A.cols, [&](size_t i, size_t j) { return A(i, j) * factor; });
}

/// The lower or upper trapezoid, with ones on the diagonal if `unit`.
inline table<> triangle(const table<>& A, bool lower, bool unit = false) {
  return table_of(A.rows, A.cols, [&](size_t i, size_t j) {
    if (i == j) return unit ? number(1) : A(i, j);
    return (i > j) == lower ? A(i, j) : number();
  });
}

inline table<> difference(const table<>& A, const table<>& B) {
  return table_of(A.rows, A.cols, [&](size_t i, size_t j) { return A(i, j) - B.entries.at(i * A.cols + j); });
}

// Written on the parts, because calls of std::complex would take most of an unoptimised test's time.
inline table<> product(const table<>& A, const table<>& B) {
  table<> C(A.rows, B.cols);
  const auto* const a = reinterpret_cast<const double*>(A.entries.data());
  auto* c = reinterpret_cast<double*>(C.entries.data());
  const size_t length = 2 * B.cols;
  for (size_t i = 0; i < A.rows; ++i, c += length) {
    const auto* b = reinterpret_cast<const double*>(B.entries.data());
    for (size_t k = 0; k < A.cols; ++k, b += length) {
      const double re = a[2 * (i * A.cols + k)], im = a[2 * (i * A.cols + k) + 1];
      if (re == 0 && im == 0) continue;
      for (size_t j = 0; j < length; j += 2) {
        c[j] += re * b[j] - im * b[j + 1];
        c[j + 1] += re * b[j + 1] + im * b[j];
      }
    }
  }
  return C;
}

/// The largest sum of magnitudes in a column.
inline double norm_1(const table<>& A) {
  double largest = 0;
  for (size_t j = 0; j < A.cols; ++j) {
    double sum = 0;
    for (size_t i = 0; i < A.rows; ++i) sum += std::abs(A(i, j));
    if (std::isnan(sum)) return sum;
    largest = std::max(largest, sum);
  }
  return largest;
}

/// Parts uniform in (-1, 1), real if T is.
template <class T>
table<> random_matrix(size_t rows, size_t cols, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto next = [&] { return (static_cast<double>(random()) + 0.5) / 0x1p31 - 1; };
  return table_of(rows, cols, [&](size_t, size_t) { return number{next(), is_real<T> ? 0 : next()}; });
}

/// A with its rows mixed by a unitary matrix: the product of three random reflectors.
template <class T>
table<> mixed_rows(table<> A, unsigned seed) {
  for (unsigned k = 0; k < 3 && A.rows > 0; ++k) {
    const table<> v = random_matrix<T>(A.rows, 1, 3 * seed + k), row = adjoint(v);
    A = difference(A, product(scaled(v, 2 / product(row, v)(0, 0).real()), product(row, A)));
  }
  return A;
}

/// Values from 1 down to 1 / condition, in geometric steps.
inline std::vector<double> geometric(size_t count, double condition) {
  std::vector<double> values(count, 1);
  for (size_t i = 1; i < count; ++i) {
    values[i] = std::pow(condition, -static_cast<double>(i) / static_cast<double>(count - 1));
  }
  return values;
}

/// A full matrix with these singular values; missing ones are 0.
template <class T>
table<> with_singular_values(size_t rows, size_t cols, const std::vector<double>& values, unsigned seed = 1) {
  return mixed_rows<T>(adjoint(mixed_rows<T>(diagonal(values, cols, rows), seed)), seed + 1000);
}

/// An exactly Hermitian matrix with these eigenvalues.
template <class T>
table<> with_eigenvalues(const std::vector<double>& values, unsigned seed = 1) {
  const size_t size = values.size();
  const table<> A = mixed_rows<T>(adjoint(mixed_rows<T>(diagonal(values, size, size), seed)), seed);
  return table_of(size, size, [&](size_t i, size_t j) { return A(i, j) / 2.0 + std::conj(A(j, i)) / 2.0; });
}

/// A with its rows and its columns scaled by factors that fall from 1 to 1 / row_range and 1 / col_range.
inline table<> graded(const table<>& A, double row_range, double col_range) {
  const std::vector<double> left = geometric(A.rows, row_range), right = geometric(A.cols, col_range);
  return table_of(A.rows, A.cols, [&](size_t i, size_t j) { return A(i, j) * (left[i] * right[j]); });
}

template <class T>
double ratio(double error, double norm, size_t size) {
  return error == 0 ? 0 : error / norm / (static_cast<double>(size) * epsilon<T>);
}

/// How far the product of A's factors is from A.
template <class T>
double factorization_ratio(const table<>& A, const table<>& rebuilt) {
  return ratio<T>(norm_1(difference(A, rebuilt)), norm_1(A), std::max(A.rows, A.cols));
}

/// How far the columns are from orthonormal.
template <class T>
double orthogonality_ratio(const table<>& Q) {
  return ratio<T>(norm_1(difference(product(adjoint(Q), Q), identity(Q.cols))), 1, Q.rows);
}

/// The backward error of X as a solution of A X = B.
template <class T>
double solution_ratio(const table<>& A, const table<>& X, const table<>& B) {
  return ratio<T>(norm_1(difference(product(A, X), B)), norm_1(A) * norm_1(X), std::max(A.rows, A.cols));
}

}  // namespace dense_checks
