// Sparse matrices of known structure, and plain host computations to compare with.
#pragma once

#include <boost/test/unit_test.hpp>

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstring>
#include <limits>
#include <map>
#include <random>
#include <vector>

#include "danube/sparse/compressed_matrix.hpp"

namespace sparse_problems {

using complex = std::complex<double>;
using exact = std::complex<long double>;

template <class T>
struct host_matrix {
  std::size_t cols = 0;
  std::vector<std::map<unsigned, T>> rows;

  host_matrix(std::size_t row_count, std::size_t col_count) : cols(col_count), rows(row_count) {}
  T& operator()(std::size_t i, std::size_t j) { return rows[i][static_cast<unsigned>(j)]; }
};

/// Parts between -1 and 1 that are not zero; small whole numbers for integer types.
template <class T>
T random_value(std::mt19937& random) {
  const auto part = [&] {
    const int whole = static_cast<int>(random() % 2000) * 2 - 1999;
    return static_cast<danube::real_t<T>>(std::is_integral_v<T> ? whole % 8 : whole / 2001.0);
  };
  if constexpr (danube::is_complex_v<T>) {
    return {part(), part()};
  } else {
    return part();
  }
}

template <class T>
T conjugate(const T& value) {
  if constexpr (danube::is_complex_v<T>) {
    return std::conj(value);
  } else {
    return value;
  }
}

template <class T>
std::vector<T> random_vector(std::size_t size, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::vector<T> x(size);
  for (T& entry : x) entry = random_value<T>(random);
  return x;
}

enum class symmetry { none, symmetric, hermitian };

/// Random entries at the given distances above the diagonal, each tenth missing, and at their mirror images.
template <class T>
host_matrix<T> banded(std::size_t size, const std::vector<std::size_t>& distances, symmetry kind) {
  std::mt19937 random(2);
  host_matrix<T> A(size, size);
  for (std::size_t i = 0; i < size; ++i) {
    A(i, i) = T(1);
    for (const std::size_t distance : distances) {
      if (i + distance >= size || random() % 10 == 0) continue;
      const T value = A(i, i + distance) = random_value<T>(random);
      A(i + distance, i) = kind == symmetry::none        ? random_value<T>(random)
                           : kind == symmetry::hermitian ? conjugate(value)
                                                         : value;
    }
  }
  return A;
}

/// Rows of `shortest` to `longest` runs of `run` neighbouring columns, each within `reach` of the diagonal.
template <class T>
host_matrix<T> scattered(std::size_t rows, std::size_t cols, std::size_t shortest, std::size_t longest,
                         std::size_t reach, std::size_t run = 1, unsigned seed = 3) {
  std::mt19937 random(seed);
  host_matrix<T> A(rows, cols);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t left = shortest + random() % (longest - shortest + 1); left > 0; --left) {
      const std::size_t first = (i * cols / rows + random() % reach) % cols / run * run;
      for (std::size_t j = first; j < first + run; ++j) A(i, j) = random_value<T>(random);
    }
  }
  return A;
}

/// Diffusion on a square grid, with upwind convection if there is `wind`. A complex matrix gets phases that keep it
/// Hermitian without wind.
template <class T>
host_matrix<T> diffusion(std::size_t side, double wind = 0, double scale = 1) {
  using real = danube::real_t<T>;
  std::mt19937 random(4);
  host_matrix<T> A(side * side, side * side);
  const auto couple = [&](std::size_t i, std::size_t j, bool inside, double upwind) {
    const double weight = 1 + std::abs(random_value<double>(random));
    A(i, i) += static_cast<real>(scale * weight);
    if (!inside) return;
    T phase(1);
    if constexpr (danube::is_complex_v<T>) phase = std::polar(real{1}, random_value<real>(random) / 8);
    A(j, j) += static_cast<real>(scale * (weight + upwind));
    A(i, j) = -static_cast<real>(scale * weight) * phase;
    A(j, i) = -static_cast<real>(scale * (weight + upwind)) * conjugate(phase);
  };
  for (std::size_t i = 0; i < side * side; ++i) {
    couple(i, i + 1, (i + 1) % side != 0, wind);
    couple(i, i + side, i + side < side * side, 0);
  }
  return A;
}

template <class Sparse, class T>
Sparse uploaded_as(const host_matrix<T>& host) {
  Sparse A;
  danube::compressed_matrix<T> csr(host.rows.size(), host.cols);
  danube::copy(host.rows, csr);
  danube::copy(csr, A);
  return A;
}

template <class T>
danube::compressed_matrix<T> uploaded(const host_matrix<T>& host) {
  return uploaded_as<danube::compressed_matrix<T>>(host);
}

template <class T>
danube::vector<T> uploaded(const std::vector<T>& host) {
  danube::vector<T> x;
  danube::copy(host, x);
  return x;
}

template <class Vector>
auto downloaded(const Vector& x) {
  std::vector<typename Vector::cpu_value_type> host(x.size());
  danube::copy(x, host);
  return host;
}

template <class Sparse>
auto rows_of(const Sparse& A) {
  std::vector<std::map<unsigned, typename Sparse::cpu_value_type>> rows(A.size1());
  danube::copy(A, rows);
  return rows;
}

template <class T>
exact widened(const T& value) {
  return {static_cast<long double>(std::real(value)), static_cast<long double>(std::imag(value))};
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(static_cast<const void*>(a.data()), b.data(), a.size() * sizeof(T)) == 0);
}

/// How many entries of y differ from A x by more than the rounding of their row allows.
template <class T>
std::size_t wrong_rows(const host_matrix<T>& A, const std::vector<T>& x, const std::vector<T>& y) {
  BOOST_REQUIRE_EQUAL(y.size(), A.rows.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    exact sum = 0;
    long double magnitude = 0;
    for (const auto& [j, value] : A.rows[i]) {
      sum += widened(value) * widened(x[j]);
      magnitude += std::abs(widened(value) * widened(x[j]));
    }
    const auto terms = static_cast<long double>(A.rows[i].size() + 2);
    wrong += !(std::abs(sum - widened(y[i])) <= terms * std::numeric_limits<danube::real_t<T>>::epsilon() * magnitude);
  }
  return wrong;
}

template <class T>
double relative_residual(const host_matrix<T>& A, const std::vector<T>& x, const std::vector<T>& b) {
  long double residual = 0;
  long double right_side = 0;
  for (std::size_t i = 0; i < b.size(); ++i) {
    exact left = widened(b[i]);
    for (const auto& [j, value] : A.rows[i]) left -= widened(value) * widened(x[j]);
    residual += std::norm(left);
    right_side += std::norm(widened(b[i]));
  }
  return static_cast<double>(std::sqrt(residual / right_side));
}

}  // namespace sparse_problems
