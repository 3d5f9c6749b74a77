// Exact similarity transformations that make the eigenvalues of a matrix less sensitive to rounding (B. Parlett and
// C. Reinsch, 1969). Norms count the diagonal, since scaling without it can spoil eigenvectors (R. James, J. Langou and
// B. Lowery, 2014).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

#include "danube/eigen/host/small_matrix.hpp"

namespace danube::detail::spectral::host {

/// Entry (i, j) of the balanced matrix is the original's (`order[i]`, `order[j]`) times 2 to the power of
/// `exponents[j] - exponents[i] - magnitude`.
template <class W>
class balanced_matrix {
 public:
  /// Without `scales`, rows and columns are only permuted.
  balanced_matrix(const small_matrix<W>& A, bool scales) : entries(A.rows(), A.rows()), exponents_(A.rows()) {
    isolate_eigenvalues(A);
    for (std::size_t j = 0; j < A.rows(); ++j) {
      for (std::size_t i = 0; i < A.rows(); ++i) entries(i, j) = A(order_[i], order_[j]);
    }
    // Sums of entries must not overflow.
    if (entries.largest() > 0x1p960) shrink(64);
    for (bool changed = scales; changed;) {
      changed = false;
      for (std::size_t i = first_; i < end_; ++i) changed |= equalise(i);
    }
    if (entries.largest() > 0) shrink(std::ilogb(entries.largest()));
  }

  bool is_scaled() const {
    return std::any_of(exponents_.begin(), exponents_.end(), [](int exponent) { return exponent != 0; });
  }

  complex original_eigenvalue(const complex& value) const { return shifted(value, magnitude_); }

  /// Turns an eigenvector of the balanced matrix into one of the original.
  void restore_eigenvector(complex* x) const {
    const std::vector<complex> balanced(x, x + order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) x[order_[i]] = shifted(balanced[i], exponents_[i]);
  }

  small_matrix<W> entries;  ///< The largest is near 1.

 private:
  static constexpr int largest_exponent = 900;

  /// An index whose row or column is empty among the open ones, but for the diagonal, goes to the end or the front.
  void isolate_eigenvalues(const small_matrix<W>& A) {
    const std::size_t size = end_ = A.rows();
    std::vector<std::size_t> in_row(size), in_column(size);
    for (std::size_t j = 0; j < size; ++j) {
      order_.push_back(j);
      for (std::size_t i = 0; i < size; ++i) {
        if (i != j && A(i, j) != W(0)) ++in_row[i], ++in_column[j];
      }
    }
    for (std::size_t at = 0; at < end_;) {
      const std::size_t found = order_[at];
      if (in_row[found] > 0 && in_column[found] > 0) {
        ++at;
        continue;
      }
      std::swap(order_[at], order_[in_column[found] == 0 ? first_++ : --end_]);
      for (std::size_t k = first_; k < end_; ++k) {
        in_row[order_[k]] -= A(order_[k], found) != W(0);
        in_column[order_[k]] -= A(found, order_[k]) != W(0);
      }
      at = first_;
    }
  }

  /// Scales row and column i so that their norms come nearer, if that lowers their sum noticeably.
  bool equalise(std::size_t i) {
    double column = 0, row = 0;
    for (std::size_t k = first_; k < end_; ++k) column += rough_abs(entries(k, i)), row += rough_abs(entries(i, k));
    if (column == 0 || row == 0) return false;
    const int step = (std::ilogb(row) - std::ilogb(column)) / 2;
    if (std::abs(exponents_[i] + step) > largest_exponent) return false;
    if (shifted(column, step) + shifted(row, -step) >= 0.95 * (column + row)) return false;
    // Entries beside the isolated eigenvalues are scaled too, and must stay in range.
    const double beside = step > 0 ? largest_entry(entries.column(i), first_)
                                   : entries.block(i, end_, 1, entries.cols() - end_).largest();
    if (shifted(beside, std::abs(step)) > 0x1p960) return false;
    for (std::size_t k = 0; k < entries.rows(); ++k) {
      if (k != i) entries(k, i) = shifted(entries(k, i), step), entries(i, k) = shifted(entries(i, k), -step);
    }
    exponents_[i] += step;
    return true;
  }

  void shrink(int exponent) {
    // Two factors, since one may be out of range.
    const double first = shifted(1.0, -exponent / 2), second = shifted(1.0, exponent / 2 - exponent);
    std::for_each(entries.column(0), entries.column(entries.cols()), [=](W& x) { x = x * first * second; });
    magnitude_ += exponent;
  }

  std::vector<std::size_t> order_;
  std::vector<int> exponents_;
  std::size_t first_ = 0, end_ = 0;  ///< The indices between the isolated eigenvalues.
  int magnitude_ = 0;
};

}  // namespace danube::detail::spectral::host
