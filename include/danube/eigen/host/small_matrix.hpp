// The small dense matrices that eigensolvers keep on the host: by columns, and in double precision whatever the
// device's.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "danube/eigen/blocks.hpp"
#include "danube/eigen/tridiagonal_ql.hpp"

namespace danube::detail::spectral::host {

using complex = std::complex<double>;
template <class T>
using wide_t = with_precision_t<T, double>;

/// The product without the tests for infinities that `std::complex` makes.
inline double times(double a, double b) { return a * b; }
inline complex times(const complex& a, const complex& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

template <class W>
double largest_entry(const W* x, std::size_t size) {
  double largest = 0;
  for (std::size_t i = 0; i < size; ++i) largest = std::max(largest, rough_abs(x[i]));
  return largest;
}

/// The sum of conj(x_i) y_i.
template <class W>
W dot(const W* x, const W* y, std::size_t size) {
  W sums[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= size; i += 4) {
    sums[0] += times(conjugated(x[i]), y[i]), sums[1] += times(conjugated(x[i + 1]), y[i + 1]);
    sums[2] += times(conjugated(x[i + 2]), y[i + 2]), sums[3] += times(conjugated(x[i + 3]), y[i + 3]);
  }
  for (; i < size; ++i) sums[0] += times(conjugated(x[i]), y[i]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// y += factor x, in pairs that share vector instructions.
template <class W>
void add_multiple(W* y, W factor, const W* x, std::size_t size) {
  std::size_t i = 0;
  for (; i + 2 <= size; i += 2) {
    const W first = y[i] + times(factor, x[i]), second = y[i + 1] + times(factor, x[i + 1]);
    y[i] = first, y[i + 1] = second;
  }
  if (i < size) y[i] += times(factor, x[i]);
}

template <class W>
void scale(W* x, W factor, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) x[i] = times(factor, x[i]);
}

/// x times 2^exponent.
inline double shifted(double x, int exponent) { return std::ldexp(x, exponent); }
inline complex shifted(const complex& x, int exponent) {
  return {shifted(x.real(), exponent), shifted(x.imag(), exponent)};
}

template <class W>
class small_matrix {
 public:
  small_matrix() = default;
  /// Zeros, with `diagonal` on the diagonal.
  small_matrix(std::size_t rows, std::size_t cols, double diagonal = 0)
      : rows_(rows), cols_(cols), entries_(large_vector<W>(rows * cols)) {
    for (std::size_t i = 0; i < std::min(rows, cols); ++i) (*this)(i, i) = diagonal;
  }

  template <class Other>
  explicit small_matrix(const small_matrix<Other>& other)
      : rows_(other.rows()), cols_(other.cols()), entries_(other.column(0), other.column(cols_)) {}

  /// The entries of a view whose type widens to W.
  explicit small_matrix(const view& source) : small_matrix(source.extent.rows, source.extent.cols) {
    if (needs_double(source.type)) {
      download(leaf(source), entries_.data(), true);
    } else {
      std::vector<narrow> entries(entries_.size());
      download(leaf(source), entries.data(), true);
      std::copy(entries.begin(), entries.end(), entries_.begin());
    }
  }

  void write_to(const view& target) const {
    if (needs_double(target.type)) return upload(target, entries_.data(), true);
    std::vector<narrow> entries(entries_.size());
    std::transform(entries_.begin(), entries_.end(), entries.begin(), [](W x) { return static_cast<narrow>(x); });
    upload(target, entries.data(), true);
  }

  /// A copy of the type and on the device of `like`.
  view beside(const view& like) const {
    view target = new_columns(like, rows_, cols_);
    write_to(target);
    return target;
  }

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  W& operator()(std::size_t i, std::size_t j) { return entries_[i + j * rows_]; }
  const W& operator()(std::size_t i, std::size_t j) const { return entries_[i + j * rows_]; }
  W* column(std::size_t j) { return entries_.data() + j * rows_; }
  const W* column(std::size_t j) const { return entries_.data() + j * rows_; }
  host_columns<W> columns() { return {entries_.data(), rows_, rows_}; }

  small_matrix block(std::size_t row, std::size_t col, std::size_t rows, std::size_t cols) const {
    small_matrix part(rows, cols);
    for (std::size_t j = 0; j < cols; ++j) std::copy_n(column(col + j) + row, rows, part.column(j));
    return part;
  }

  void set_block(std::size_t row, std::size_t col, const small_matrix& part) {
    for (std::size_t j = 0; j < part.cols_; ++j) std::copy_n(part.column(j), part.rows_, column(col + j) + row);
  }

  small_matrix adjoint() const {
    small_matrix result(cols_, rows_);
    for (std::size_t j = 0; j < cols_; ++j) {
      for (std::size_t i = 0; i < rows_; ++i) result(j, i) = conjugated((*this)(i, j));
    }
    return result;
  }

  double largest() const { return largest_entry(entries_.data(), entries_.size()); }

  bool is_finite() const {
    const auto finite = [](W x) { return std::isfinite(std::real(x)) && std::isfinite(std::imag(x)); };
    return std::all_of(entries_.begin(), entries_.end(), finite);
  }

  /// Adds `factor` A B.
  void add_product(double factor, const small_matrix& A, const small_matrix& B) {
    for (std::size_t j = 0; j < cols_; ++j) {
      for (std::size_t k = 0; k < B.rows_; ++k) {
        if (B(k, j) != W(0)) add_multiple(column(j), factor * B(k, j), A.column(k), rows_);
      }
    }
  }

  friend small_matrix operator*(const small_matrix& A, const small_matrix& B) {
    small_matrix product(A.rows_, B.cols_);
    product.add_product(1, A, B);
    return product;
  }

 private:
  using narrow = with_precision_t<W, float>;

  std::size_t rows_ = 0, cols_ = 0;
  std::vector<W> entries_;
};

}  // namespace danube::detail::spectral::host
