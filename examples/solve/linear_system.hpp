// The system as it was read, in double precision on the host: its files, and judging a solution.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/io/matrix_market.hpp"
#include "options.hpp"
#include "outcome.hpp"

namespace solve {

using danube::io::detail::value_at;

/// T with its real type replaced.
template <class Real, class T>
using with_real = std::conditional_t<danube::is_complex_v<T>, std::complex<Real>, Real>;

template <class T>
T conjugate(T value) {
  if constexpr (danube::is_complex_v<T>) return std::conj(value);
  return value;
}

/// The input files, open and read as far as their headers.
template <class Reader>
struct input_files {
  std::optional<Reader> matrix, rhs;
  std::size_t rows = 0, cols = 0;

  explicit input_files(const options& chosen) {
    if (!chosen.matrix.empty()) {
      const auto& A = matrix.emplace(chosen.matrix).header();
      if (A.rows == 0 || A.cols == 0) refuse("$0: the matrix is empty", {chosen.matrix});
      // The reader guards the rows in the same way. Columns cost it nothing, but each is an entry of x.
      if (A.cols > std::max<std::size_t>(A.rows, 1U << 24U) && A.cols / 512 > A.entries) {
        refuse("$0: $1 columns are out of proportion to $2 entries", {chosen.matrix, A.cols, A.entries});
      }
      rows = A.rows;
      cols = A.cols;
    } else {
      const std::size_t side = chosen.grid_side;
      if (side >= 1U << 21U)
        refuse("--size: a grid of $0 x $0 x $0 points is beyond the limit of 64-bit indices", {side});
      rows = cols = side * side * side;
    }
    if (!chosen.rhs.empty()) {
      const auto& b = rhs.emplace(chosen.rhs).header();
      if (std::min(b.rows, b.cols) != 1 || std::max(b.rows, b.cols) != rows) {
        refuse("$0: the right-hand side is $1 x $2, but the matrix needs a vector of length $3",
               {chosen.rhs, b.rows, b.cols, rows});
      }
    }
  }

  bool is_complex() const {
    constexpr auto complex = danube::io::market_field::complex;
    return (matrix && matrix->header().field == complex) || (rhs && rhs->header().field == complex);
  }
};

/// A system, or one process's share of it. T is double or std::complex<double>. The virtual functions, which all
/// processes call together, are written here for a process that is alone.
template <class T>
class linear_system {
 public:
  using wide = with_real<long double, T>;

  std::string name;
  std::size_t rows, cols;  ///< of the whole
  /// The own rows are those from `first_own` on, as many as b has. If the whole is square, so is this part of it, and
  /// its other rows have their entries on the diagonal and in the own columns.
  danube::host_csr<T> A;
  std::size_t first_own = 0;
  std::vector<T> b;

  template <class Reader>
  linear_system(const options& chosen, const input_files<Reader>& files)
      : name(files.matrix ? chosen.matrix
                          : danube::detail::text("3-D Poisson problem on a $0 x $0 x $0 grid", {chosen.grid_side})),
        rows(files.rows),
        cols(files.cols) {}
  linear_system(const linear_system&) = delete;
  linear_system& operator=(const linear_system&) = delete;
  virtual ~linear_system() = default;

  /// The place in the whole of a row or column of A.
  virtual std::size_t row_number(std::size_t i) const { return i; }
  virtual std::size_t column_number(std::size_t j) const { return j; }
  /// The numbers of all processes.
  virtual std::vector<long double> of_all(long double own) const { return {own}; }
  /// The first text of any process that is not empty.
  virtual std::string first_text(const std::string& own) const { return own; }
  virtual void add_up(std::vector<std::size_t>& /*counts*/) const {}
  /// From the own entries of x to one for each column of A.
  virtual std::vector<T> for_columns(const std::vector<T>& x) const { return x; }
  /// The other way, adding up the terms of all processes.
  virtual std::vector<wide> column_sums(std::vector<wide> terms) const { return terms; }

  long double sum(long double own) const {
    const std::vector<long double> all = of_all(own);
    return std::accumulate(all.begin(), all.end(), 0.0L);
  }
  bool anywhere(bool own) const { return sum(own ? 1 : 0) != 0; }

  /// Calls `visit(i, j, value)` with the indices of A.
  template <class Visit>
  void for_own_entries(const Visit& visit) const {
    for (std::size_t i = first_own; i < first_own + b.size(); ++i) {
      for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) visit(i, std::size_t{A.columns[k]}, A.values[k]);
    }
  }

  std::size_t entries() const {
    return static_cast<std::size_t>(sum(A.offsets[first_own + b.size()] - A.offsets[first_own]));
  }

  /// The number, counted from 1, of the first row whose index in A passes the test; empty if there is none.
  template <class Test>
  std::string first_row_where(const Test& test) const {
    std::size_t i = first_own;
    while (i < first_own + b.size() && !test(i)) ++i;
    return first_text(i < first_own + b.size() ? std::to_string(row_number(i) + 1) : "");
  }

  /// Own row i of A x in extended precision, for x as `for_columns` gives it.
  wide row_product(std::size_t i, const std::vector<T>& x) const {
    wide total = 0;
    for (std::size_t k = A.offsets[first_own + i]; k < A.offsets[first_own + i + 1]; ++k)
      total += wide(A.values[k]) * wide(x[A.columns[k]]);
    return total;
  }

 protected:
  void use_row_sums_as_b(std::size_t own_rows) {
    const std::vector<T> ones(A.cols, 1);
    for (std::size_t i = 0; i < own_rows; ++i) b.push_back(static_cast<T>(row_product(i, ones)));
  }
};

/// |b - A x| / |b|, or |A x| if b is zero.
template <class T>
double true_residual(const linear_system<T>& system, const std::vector<T>& own_x) {
  using wide = with_real<long double, T>;
  const std::vector<T> x = system.for_columns(own_x);
  long double scale = 0;  // keeps the squares in range where long double is no wider than double
  for (const T& value : system.b) scale = std::max<long double>(scale, std::abs(value));
  for (const long double other : system.of_all(scale)) scale = std::max(scale, other);
  if (scale == 0) scale = 1;
  long double residual_squares = 0;
  long double rhs_squares = 0;
  for (std::size_t i = 0; i < system.b.size(); ++i) {
    residual_squares += std::norm((wide(system.b[i]) - system.row_product(i, x)) / scale);
    rhs_squares += std::norm(wide(system.b[i]) / scale);
  }
  residual_squares = system.sum(residual_squares);
  rhs_squares = system.sum(rhs_squares);
  return static_cast<double>(std::sqrt(rhs_squares == 0 ? residual_squares : residual_squares / rhs_squares));
}

/// |A' r| / (|A| |r|) for the residual r, with the Frobenius norm of A, which is not square. It is zero at a
/// least-squares solution.
template <class T>
double true_slope(const linear_system<T>& system, const std::vector<T>& own_x) {
  using wide = with_real<long double, T>;
  const auto own_norm = [](const auto& values) {
    long double length = 0;
    for (const auto& value : values) length = std::hypot(length, std::abs(wide(value)));
    return length;
  };
  const auto norm = [&](const auto& values) { return own_norm(system.of_all(own_norm(values))); };
  const std::vector<T> x = system.for_columns(own_x);
  std::vector<wide> r(system.A.rows), gradient(system.A.cols);
  for (std::size_t i = 0; i < r.size(); ++i) r[i] = wide(system.b[i]) - system.row_product(i, x);
  const long double r_norm = norm(r), a_norm = norm(system.A.values);
  if (r_norm == 0 || a_norm == 0) return 0;
  system.for_own_entries(
      [&](std::size_t i, std::size_t j, T value) { gradient[j] += wide(value) * conjugate(r[i] / r_norm); });
  return static_cast<double>(norm(system.column_sums(std::move(gradient))) / a_norm);
}

}  // namespace solve
