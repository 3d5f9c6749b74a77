// The two forms in which a matrix passes between a file and a container: host_csr, with sorted rows and no
// duplicates, and host_dense. Both are walked and searched by the same functions.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "danube/io/matrix_market/header.hpp"
#include "danube/io/triplets.hpp"
#include "danube/sparse/host_csr.hpp"
#include "danube/support/numbers.hpp"

namespace danube::io::detail {

template <class T>
struct host_dense {
  std::size_t rows = 0;
  std::size_t cols = 0;
  bool row_major = false;
  std::vector<T> values;

  host_dense(std::size_t row_count, std::size_t col_count, bool is_row_major = false)
      : rows(row_count), cols(col_count), row_major(is_row_major), values(row_count * col_count) {}

  std::size_t size1() const { return rows; }
  std::size_t size2() const { return cols; }
  std::size_t index(std::size_t i, std::size_t j) const { return row_major ? i * cols + j : i + j * rows; }
  T& operator()(std::size_t i, std::size_t j) { return values[index(i, j)]; }
  const T& operator()(std::size_t i, std::size_t j) const { return values[index(i, j)]; }
};

/// Calls visit(i, j, value) for each stored entry.
template <class T, class Visit>
void for_each_entry(const host_csr<T>& A, Visit&& visit) {
  for (std::size_t i = 0; i < A.rows; ++i) {
    for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) visit(i, std::size_t{A.columns[k]}, A.values[k]);
  }
}

/// Calls visit(i, j, value) for each position, zeros included.
template <class T, class Visit>
void for_each_position(const host_dense<T>& A, Visit&& visit) {
  std::size_t outer = 0;
  std::size_t inner = 0;
  for (const T& value : A.values) {
    visit(A.row_major ? outer : inner, A.row_major ? inner : outer, value);
    if (++inner == (A.row_major ? A.cols : A.rows)) {
      inner = 0;
      ++outer;
    }
  }
}

/// The entries of a dense matrix are its nonzero values.
template <class T, class Visit>
void for_each_entry(const host_dense<T>& A, Visit&& visit) {
  for_each_position(A, [&](std::size_t i, std::size_t j, const T& value) {
    if (value != T()) visit(i, j, value);
  });
}

/// Null if there is no such entry.
template <class T>
const T* find_entry(const host_csr<T>& A, std::size_t i, std::size_t j) {
  const unsigned* const end = A.columns.data() + A.offsets[i + 1];
  const unsigned* const found = std::lower_bound(A.columns.data() + A.offsets[i], end, j);
  return found != end && *found == j ? A.values.data() + (found - A.columns.data()) : nullptr;
}

template <class T>
const T* find_entry(const host_dense<T>& A, std::size_t i, std::size_t j) {
  const T& value = A(i, j);
  return value != T() ? &value : nullptr;
}

template <class T>
T value_at(const host_csr<T>& A, std::size_t i, std::size_t j) {
  const T* const found = find_entry(A, i, j);
  return found != nullptr ? *found : T();
}

template <class T>
T value_at(const host_dense<T>& A, std::size_t i, std::size_t j) {
  return A(i, j);
}

template <class T>
host_dense<T> to_dense(const host_csr<T>& A, bool row_major) {
  host_dense<T> dense(A.rows, A.cols, row_major);
  for_each_entry(A, [&](std::size_t i, std::size_t j, const T& value) { dense(i, j) = value; });
  return dense;
}

template <class T>
host_csr<T> to_csr(const host_dense<T>& A) {
  triplets<T> entries;
  for_each_entry(A, [&](std::size_t i, std::size_t j, const T& value) { entries.add(i, j, value); });
  return entries.to_csr(A.rows, A.cols);
}

template <class T>
host_csr<T> transposed(const host_csr<T>& A) {
  triplets<T> entries;
  entries.reserve(A.values.size());
  for_each_entry(A, [&](std::size_t i, std::size_t j, const T& value) { entries.add(j, i, value); });
  return entries.to_csr(A.cols, A.rows);
}

/// What `symmetry` puts at (j, i) given `value` at (i, j); nothing if T cannot hold it.
template <class T>
std::optional<T> mirrored(T value, market_symmetry symmetry) {
  if (symmetry == market_symmetry::skew_symmetric) {
    if constexpr (std::is_integral_v<T>) {
      if (std::is_signed_v<T> ? value == std::numeric_limits<T>::min() : value != 0) return std::nullopt;
    }
    return static_cast<T>(-value);
  }
  if constexpr (is_complex_v<T>) {
    if (symmetry == market_symmetry::hermitian) return std::conj(value);
  }
  return value;
}

}  // namespace danube::io::detail
