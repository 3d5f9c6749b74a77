// The system as it was read, in double precision on the host: loading it, checking it, and judging a solution.
// Messages count rows and columns from 1, as the files do.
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

/// The input files, open and read as far as their headers.
struct input_files {
  std::optional<danube::io::market_reader> matrix;
  std::optional<danube::io::market_reader> rhs;

  explicit input_files(const options& chosen) {
    if (!chosen.matrix.empty()) {
      const auto& A = matrix.emplace(chosen.matrix).header();
      if (A.rows != A.cols) refuse("$0: the matrix is $1 x $2, not square", {chosen.matrix, A.rows, A.cols});
      if (A.rows == 0) refuse("$0: the matrix is empty", {chosen.matrix});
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
  const auto& offsets = system.A.offsets;
  if (const auto empty = std::adjacent_find(offsets.begin(), offsets.end()); empty != offsets.end()) {
    refuse("$0: row $1 has no entries, so the matrix is singular", {system.name, empty - offsets.begin() + 1});
  }

  if (files.rhs) {
    files.rhs->read(system.b);
    return system;
  }
  const std::vector<T> ones(system.A.rows, 1);
  system.b.resize(ones.size());
  for (std::size_t i = 0; i < ones.size(); ++i) system.b[i] = static_cast<T>(row_product(system.A, i, ones));
  if (std::all_of(system.b.begin(), system.b.end(), [](T value) { return value == T(); })) {
    refuse("$0: A times ones is zero, so the matrix is singular; give a right-hand side with --rhs", {system.name});
  }
  return system;
}

/// Refuses values that are not finite, or beyond `largest`, the limit of the working precision.
template <class T>
void check_values(const linear_system<T>& system, const options& chosen, double largest) {
  const auto fault = [&](T value) -> const char* {
    if (std::abs(std::real(value)) <= largest && std::abs(std::imag(value)) <= largest) return nullptr;
    const bool is_finite = std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
    return is_finite ? "is too large for this precision; use --precision double" : "is not finite";
  };
  for_each_entry(system.A, [&](std::size_t i, std::size_t j, T value) {
    if (const char* cause = fault(value)) refuse("$0: entry ($1, $2) $3", {system.name, i + 1, j + 1, cause});
  });
  for (std::size_t i = 0; i < system.b.size(); ++i) {
    if (const char* cause = fault(system.b[i])) {
      refuse("$0: entry $1 $2", {chosen.rhs.empty() ? "A times ones" : chosen.rhs, i + 1, cause});
    }
  }
}

/// Lets through the differences that assembly and printing with few digits leave.
template <class T>
void check_hermitian(const linear_system<T>& system, const char* solver) {
  constexpr double slack = 1e-6;
  const auto& A = system.A;
  const auto root_of_diagonal = [&](std::size_t i) { return std::sqrt(std::abs(value_at(A, i, i))); };
  for_each_entry(A, [&](std::size_t i, std::size_t j, T value) {
    const T expected = *danube::io::detail::mirrored(value_at(A, j, i), danube::io::market_symmetry::hermitian);
    if (value == expected) return;
    const double scale = std::max(std::abs(value), root_of_diagonal(i) * root_of_diagonal(j));
    if (std::abs(value - expected) <= slack * scale) return;

    const char* property = danube::is_complex_v<T> ? "hermitian" : "symmetric";
    if (i == j) refuse("$0: $1 needs a hermitian matrix, but entry ($2, $2) is not real", {system.name, solver, i + 1});
    bool is_triangle = true;
    for_each_entry(A, [&](std::size_t p, std::size_t q, T) { is_triangle = is_triangle && (i > j ? p >= q : p <= q); });
    refuse(is_triangle ? "$0: $1 needs a $2 matrix, but this one is triangular; should its banner say $2?"
                       : "$0: $1 needs a $2 matrix, but the entries ($3, $4) and ($4, $3) do not match",
           {system.name, solver, property, i + 1, j + 1});
  });
}

template <class T>
void check_diagonal(const linear_system<T>& system, const char* preconditioner) {
  for (std::size_t i = 0; i < system.A.rows; ++i) {
    if (value_at(system.A, i, i) != T()) continue;
    refuse("$0: the diagonal is zero in row $1, so $2 does not apply; try --preconditioner none",
           {system.name, i + 1, preconditioner});
  }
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
  for (std::size_t i = 0; i < x.size(); ++i) {
    residual_squares += std::norm((wide(system.b[i]) - row_product(system.A, i, x)) / scale);
    rhs_squares += std::norm(wide(system.b[i]) / scale);
  }
  return static_cast<double>(std::sqrt(rhs_squares == 0 ? residual_squares : residual_squares / rhs_squares));
}

}  // namespace solve
