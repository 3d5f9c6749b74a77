// The system as it was read, in double precision on the host: loading it, and judging a solution.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "danube/io/matrix_market.hpp"
#include "danube/tools/matrix_generation.hpp"
#include "options.hpp"
#include "outcome.hpp"

namespace solve {

using danube::io::detail::for_each_entry;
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
struct input_files {
  std::optional<danube::io::market_reader> matrix;
  std::optional<danube::io::market_reader> rhs;

  explicit input_files(const options& chosen) {
    if (!chosen.matrix.empty()) {
      const auto& A = matrix.emplace(chosen.matrix).header();
      if (A.rows == 0 || A.cols == 0) refuse("$0: the matrix is empty", {chosen.matrix});
      // The reader guards the rows in the same way. Columns cost it nothing, but each is an entry of x.
      if (A.cols > std::max<std::size_t>(A.rows, 1U << 24U) && A.cols / 512 > A.entries) {
        refuse("$0: $1 columns are out of proportion to $2 entries", {chosen.matrix, A.cols, A.entries});
      }
    }
    if (!chosen.rhs.empty()) {
      const auto& b = rhs.emplace(chosen.rhs).header();
      const std::size_t side = chosen.grid_side;
      const std::size_t rows = matrix ? matrix->header().rows : side * side * side;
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

/// T is double or std::complex<double>.
template <class T>
struct linear_system {
  std::string name;
  danube::host_csr<T> A;
  std::vector<T> b;
};

/// Row i of A x, in extended precision.
template <class T>
with_real<long double, T> row_product(const danube::host_csr<T>& A, std::size_t i, const std::vector<T>& x) {
  using wide = with_real<long double, T>;
  wide sum = 0;
  for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) sum += wide(A.values[k]) * wide(x[A.columns[k]]);
  return sum;
}

template <class T>
linear_system<T> load_system(const options& chosen, input_files& files) {
  linear_system<T> system;
  if (files.matrix) {
    system.name = chosen.matrix;
    files.matrix->read(system.A);
  } else {
    const unsigned side = chosen.grid_side;
    system.name = danube::detail::text("3-D Poisson problem on a $0 x $0 x $0 grid", {side});
    try {
      danube::tools::generate_fdm_laplace(system.A, side, side, side);
    } catch (const std::length_error& error) {
      refuse("--size: $0", {error.what()});
    }
  }

  if (files.rhs) {
    files.rhs->read(system.b);
    return system;
  }
  const std::vector<T> ones(system.A.cols, 1);
  system.b.resize(system.A.rows);
  for (std::size_t i = 0; i < system.b.size(); ++i) system.b[i] = static_cast<T>(row_product(system.A, i, ones));
  return system;
}

/// |b - A x| / |b|, or |A x| if b is zero.
template <class T>
double true_residual(const linear_system<T>& system, const std::vector<T>& x) {
  using wide = with_real<long double, T>;
  long double scale = 0;  // keeps the squares in range where long double is no wider than double
  for (const T& value : system.b) scale = std::max<long double>(scale, std::abs(value));
  if (scale == 0) scale = 1;
  long double residual_squares = 0;
  long double rhs_squares = 0;
  for (std::size_t i = 0; i < system.b.size(); ++i) {
    residual_squares += std::norm((wide(system.b[i]) - row_product(system.A, i, x)) / scale);
    rhs_squares += std::norm(wide(system.b[i]) / scale);
  }
  return static_cast<double>(std::sqrt(rhs_squares == 0 ? residual_squares : residual_squares / rhs_squares));
}

/// |A' r| / (|A| |r|) for the residual r, with the Frobenius norm of A. It is zero at a least-squares solution.
template <class T>
double true_slope(const linear_system<T>& system, const std::vector<T>& x) {
  using wide = with_real<long double, T>;
  const auto norm = [](const auto& values) {
    long double length = 0;
    for (const auto& value : values) length = std::hypot(length, std::abs(wide(value)));
    return length;
  };
  std::vector<wide> r(system.A.rows), gradient(system.A.cols);
  for (std::size_t i = 0; i < r.size(); ++i) r[i] = wide(system.b[i]) - row_product(system.A, i, x);
  const long double r_norm = norm(r), a_norm = norm(system.A.values);
  if (r_norm == 0 || a_norm == 0) return 0;
  for_each_entry(system.A,
                 [&](std::size_t i, std::size_t j, T value) { gradient[j] += wide(value) * conjugate(r[i] / r_norm); });
  return static_cast<double>(norm(gradient) / a_norm);
}

}  // namespace solve
