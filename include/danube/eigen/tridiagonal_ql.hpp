// The implicit QL iteration for a symmetric tridiagonal matrix, on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <utility>

#include "danube/support/text.hpp"

namespace danube::detail {

/// The columns to which an eigensolver applies its transformations. With no rows, only eigenvalues are computed.
template <class T>
struct host_columns {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t step = 0;  ///< From one column to the next.

  T* column(std::size_t j) const { return data + j * step; }

  /// Columns (a, b) become (c a - s b, s a + c b).
  template <class Real>
  void rotate(std::size_t a, std::size_t b, Real c, Real s) const {
    T *const x = column(a), *const y = column(b);
    const auto turned = [c, s](T u, T v) { return std::pair<T, T>(c * u - s * v, s * u + c * v); };
    std::size_t i = 0;
    // Two rows are read before either is written, so that they share vector instructions even at -O2.
    for (; i + 1 < rows; i += 2) {
      const auto first = turned(x[i], y[i]), second = turned(x[i + 1], y[i + 1]);
      x[i] = first.first, x[i + 1] = second.first;
      y[i] = first.second, y[i + 1] = second.second;
    }
    if (i < rows) {
      const auto last = turned(x[i], y[i]);
      x[i] = last.first, y[i] = last.second;
    }
  }

  void swap(std::size_t a, std::size_t b) const { std::swap_ranges(column(a), column(a) + rows, column(b)); }
};

/// `std::hypot` for numbers whose squares cannot overflow, at a fraction of its cost.
template <class Real>
Real length_of_pair(Real a, Real b) {
  using limits = std::numeric_limits<Real>;
  const Real squares = a * a + b * b;
  return squares > limits::min() / limits::epsilon() ? std::sqrt(squares) : std::hypot(a, b);
}

/// A block of a tridiagonal matrix with entries of at most 1, seen from the end at which eigenvalues are to appear.
template <class Real, class Columns>
class ql_block {
 public:
  /// Rows `first` to `last`. A graded matrix converges, and keeps its small eigenvalues, from its smaller end.
  ql_block(Real* diagonal, Real* off_diagonal, std::size_t first, std::size_t last, Columns& vectors)
      : diagonal_(diagonal),
        off_diagonal_(off_diagonal),
        size_(last - first + 1),
        reversed_(std::abs(diagonal[last]) < std::abs(diagonal[first])),
        origin_(reversed_ ? last : first),
        vectors_(vectors) {}

  void diagonalise() {
    std::size_t sweeps_left = 30 * size_;
    for (std::size_t top = 0; top + 1 < size_;) {
      std::size_t bottom = top;
      while (bottom + 1 < size_ && !is_negligible(bottom)) ++bottom;
      if (bottom + 1 < size_) e(bottom) = 0;
      if (bottom == top) {
        ++top;
      } else if (sweeps_left-- == 0) {
        fail<std::runtime_error>("the QL iteration did not converge on a tridiagonal block of size $0", {size_});
      } else {
        sweep(top, bottom);
      }
    }
  }

 private:
  std::size_t row(std::size_t i) const { return reversed_ ? origin_ - i : origin_ + i; }
  Real& d(std::size_t i) const { return diagonal_[row(i)]; }
  Real& e(std::size_t i) const { return off_diagonal_[row(reversed_ ? i + 1 : i)]; }

  bool is_negligible(std::size_t i) const {
    constexpr Real roundoff = std::numeric_limits<Real>::epsilon() / 2;
    return e(i) * e(i) <= roundoff * roundoff * std::abs(d(i) * d(i + 1)) + std::numeric_limits<Real>::min();
  }

  /// One step with Wilkinson's shift: a bulge enters at the bottom and is chased out at the top.
  void sweep(std::size_t top, std::size_t bottom) {
    const Real half_gap = (d(top + 1) - d(top)) / 2;
    const Real shift =
        d(top) - e(top) * (e(top) / (half_gap + std::copysign(length_of_pair(half_gap, e(top)), half_gap)));
    Real kept = d(bottom) - shift, c = 1, s = 1, moved = 0;
    for (std::size_t i = bottom; i-- > top;) {
      const Real bulge = s * e(i), coupling = c * e(i), length = length_of_pair(bulge, kept);
      if (i + 1 < bottom) e(i + 1) = length;
      c = length == 0 ? 1 : kept / length;
      s = length == 0 ? 0 : bulge / length;
      const Real lower = d(i + 1) - moved, mixed = (d(i) - lower) * s + 2 * c * coupling;
      moved = s * mixed;
      d(i + 1) = lower + moved;
      kept = c * mixed - coupling;
      vectors_.rotate(row(i), row(i + 1), c, s);
    }
    d(top) -= moved;
    e(top) = kept;
  }

  Real *diagonal_, *off_diagonal_;
  std::size_t size_;
  bool reversed_;
  std::size_t origin_;
  Columns& vectors_;
};

/// Sorts the values into ascending order, and the columns with them in fewer than `size` exchanges.
template <class Real, class Columns>
void sort_eigenpairs(std::size_t size, Real* values, Columns& vectors) {
  for (std::size_t i = 0; i + 1 < size; ++i) {
    const auto least = static_cast<std::size_t>(std::min_element(values + i, values + size) - values);
    if (least == i) continue;
    std::swap(values[i], values[least]);
    vectors.swap(i, least);
  }
}

/// How many leading entries of a user's off-diagonal mean nothing: one if it is as long as the diagonal.
inline std::size_t unused_couplings(std::size_t size, std::size_t given) {
  if (given != size && given + 1 != size) {
    fail<std::invalid_argument>("a diagonal of size $0 needs an off-diagonal of that size or one less, not $1",
                                {size, given});
  }
  return given == size && size > 0 ? 1 : 0;
}

/// Throws unless the `size` entries of the diagonal and the `size` - 1 beside it are finite.
template <class Real>
void require_finite_tridiagonal(std::size_t size, const Real* diagonal, const Real* off_diagonal) {
  for (std::size_t i = 0; i < size; ++i) {
    if (!std::isfinite(diagonal[i]) || (i > 0 && !std::isfinite(off_diagonal[i - 1]))) {
      fail<std::invalid_argument>("row $0 of the tridiagonal matrix has an entry that is not finite", {i});
    }
  }
}

/// Replaces the diagonal by the eigenvalues in ascending order. `off_diagonal[i]` couples rows i and i + 1; its
/// `size` - 1 entries are destroyed. `vectors`, a `host_columns` or anything with its `rotate` and `swap`, is
/// multiplied from the right by the eigenvectors, so that the identity becomes them. Throws, with nothing changed, if
/// an entry is not finite.
template <class Real, class Columns = host_columns<Real>>
void tridiagonal_ql(std::size_t size, Real* diagonal, Real* off_diagonal, Columns&& vectors = {}) {
  require_finite_tridiagonal(size, diagonal, off_diagonal);
  const auto splits_after = [=](std::size_t i) {
    const Real mean = std::sqrt(std::abs(diagonal[i])) * std::sqrt(std::abs(diagonal[i + 1]));
    return std::abs(off_diagonal[i]) <= std::numeric_limits<Real>::epsilon() / 2 * mean;
  };
  for (std::size_t first = 0, last = 0; first < size; first = ++last) {
    Real largest = std::abs(diagonal[first]);
    for (; last + 1 < size && !splits_after(last); ++last) {
      largest = std::max({largest, std::abs(off_diagonal[last]), std::abs(diagonal[last + 1])});
    }
    if (last == first) continue;
    const int exponent = std::ilogb(largest) + 1;
    for (std::size_t i = first; i <= last; ++i) diagonal[i] = std::ldexp(diagonal[i], -exponent);
    for (std::size_t i = first; i < last; ++i) off_diagonal[i] = std::ldexp(off_diagonal[i], -exponent);
    ql_block(diagonal, off_diagonal, first, last, vectors).diagonalise();
    for (std::size_t i = first; i <= last; ++i) diagonal[i] = std::ldexp(diagonal[i], exponent);
  }
  sort_eigenpairs(size, diagonal, vectors);
}

}  // namespace danube::detail
