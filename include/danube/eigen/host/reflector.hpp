// Householder reflections of small matrices, and with them the Hessenberg form and Hermitian eigenproblems.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "danube/eigen/host/small_matrix.hpp"

namespace danube::detail::spectral::host {

/// The unitary Q = I - tau v v^H whose adjoint takes a given vector to a real multiple of the first unit vector.
template <class W>
class reflector {
 public:
  /// Replaces x by v, whose first entry is 1, and refers to it.
  reflector(W* x, std::size_t size) : v_(x), size_(size), image_(std::real(x[0])) {
    const double tail = largest_entry(x + 1, size - 1);
    if (tail > 0 || std::imag(x[0]) != 0) {
      const double unit = std::max(tail, rough_abs(x[0]));
      for (std::size_t i = 0; i < size; ++i) x[i] /= unit;
      const double length = -std::copysign(std::sqrt(std::real(dot(x, x, size))), std::real(x[0]));
      const W gap = x[0] - length;
      tau_ = -gap / length;
      scale(x + 1, conjugated(gap) / std::real(times(conjugated(gap), gap)), size - 1);
      image_ = length * unit;
    }
    x[0] = 1;
  }

  /// Writes the image of the vector that it was made from.
  void write_image(W* x) const {
    x[0] = image_;
    std::fill_n(x + 1, size_ - 1, W(0));
  }

  /// Multiplies the rows from `row` on by Q^H, in the columns from `first_col` on.
  void apply_to_rows(small_matrix<W>& A, std::size_t row, std::size_t first_col) const {
    const W tau = conjugated(tau_);
    if (size_ == 3) {
      const W v1 = v_[1], v2 = v_[2];
      for (std::size_t j = first_col; j < A.cols(); ++j) {
        W* const x = A.column(j) + row;
        const W share = times(tau, x[0] + times(conjugated(v1), x[1]) + times(conjugated(v2), x[2]));
        x[0] -= share, x[1] -= times(share, v1), x[2] -= times(share, v2);
      }
    } else {
      for (std::size_t j = first_col; j < A.cols(); ++j) {
        W* const x = A.column(j) + row;
        add_multiple(x, -times(tau, dot(v_, x, size_)), v_, size_);
      }
    }
  }

  /// Multiplies the columns from `col` on by Q, in the rows from `first_row` to before `end_row`.
  void apply_to_columns(small_matrix<W>& A, std::size_t col, std::size_t first_row, std::size_t end_row) const {
    if (first_row >= end_row) return;
    const std::size_t rows = end_row - first_row;
    if (size_ == 3) return apply_to_three(&A(first_row, col), A.rows(), rows);
    std::vector<W> shares(rows);
    for (std::size_t k = 0; k < size_; ++k) add_multiple(shares.data(), v_[k], &A(first_row, col + k), rows);
    for (std::size_t k = 0; k < size_; ++k) {
      add_multiple(&A(first_row, col + k), -times(tau_, conjugated(v_[k])), shares.data(), rows);
    }
  }

  /// A becomes Q^H A Q and Z becomes Z Q, with Q at index `at`. Of A, only the columns from `first_col` on and the rows
  /// before `end_row` are touched.
  void transform(small_matrix<W>& A, small_matrix<W>& Z, std::size_t at, std::size_t first_col,
                 std::size_t end_row) const {
    if (tau_ == W(0)) return;
    apply_to_rows(A, at, first_col);
    apply_to_columns(A, at, 0, end_row);
    apply_to_columns(Z, at, 0, Z.rows());
  }

 private:
  // The QR iteration spends its time here. Rows go in pairs that share vector instructions.
  void apply_to_three(W* x, std::size_t step, std::size_t rows) const {
    W *const y = x + step, *const z = y + step;
    const W v1 = v_[1], v2 = v_[2], tau = tau_;
    std::size_t i = 0;
    for (; i + 2 <= rows; i += 2) {
      const W x0 = x[i], x1 = x[i + 1], y0 = y[i], y1 = y[i + 1], z0 = z[i], z1 = z[i + 1];
      const W first = times(tau, x0 + times(v1, y0) + times(v2, z0));
      const W second = times(tau, x1 + times(v1, y1) + times(v2, z1));
      x[i] = x0 - first, x[i + 1] = x1 - second;
      y[i] = y0 - times(first, conjugated(v1)), y[i + 1] = y1 - times(second, conjugated(v1));
      z[i] = z0 - times(first, conjugated(v2)), z[i + 1] = z1 - times(second, conjugated(v2));
    }
    if (i == rows) return;
    const W last = times(tau, x[i] + times(v1, y[i]) + times(v2, z[i]));
    x[i] -= last, y[i] -= times(last, conjugated(v1)), z[i] -= times(last, conjugated(v2));
  }

  const W* v_;
  std::size_t size_;
  W tau_ = 0;
  double image_;
};

/// Brings the leading `size` rows and columns of A, below which lie zeros, to Hessenberg form with a real subdiagonal.
/// Z is multiplied by the transformation, which leaves index 0 alone.
template <class W>
void reduce_to_hessenberg(small_matrix<W>& A, small_matrix<W>& Z, std::size_t size) {
  for (std::size_t k = 1; k < size; ++k) {
    W* const below = &A(k, k - 1);
    const reflector<W> Q(below, size - k);
    Q.transform(A, Z, k, k, size);
    Q.write_image(below);
  }
}

template <class W>
struct eigenpairs {
  std::vector<double> values;  ///< Ascending.
  small_matrix<W> vectors;
};

/// Those of the Hermitian part of a finite, square matrix.
template <class W>
eigenpairs<W> hermitian_eigenpairs(small_matrix<W> A) {
  const std::size_t size = A.rows();
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = 0; i <= j; ++i) A(j, i) = conjugated(A(i, j) = 0.5 * A(i, j) + 0.5 * conjugated(A(j, i)));
  }
  eigenpairs<W> result{std::vector<double>(size), small_matrix<W>(size, size, 1)};
  reduce_to_hessenberg(A, result.vectors, size);
  std::vector<double> couplings(size);
  for (std::size_t i = 0; i < size; ++i) {
    result.values[i] = std::real(A(i, i));
    if (i > 0) couplings[i - 1] = std::real(A(i, i - 1));
  }
  tridiagonal_ql(size, result.values.data(), couplings.data(), result.vectors.columns());
  return result;
}

}  // namespace danube::detail::spectral::host
