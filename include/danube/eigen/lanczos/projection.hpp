// The tridiagonal matrix of a Lanczos process, on the host: its Ritz values, and its thick restart (K. Wu and H. Simon,
// 2000).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "danube/eigen/host/reflector.hpp"

namespace danube::detail::spectral {

class lanczos_projection {
  using small = host::small_matrix<double>;

 public:
  struct ritz_pair {
    double value, residual;
  };

  std::size_t size() const { return diagonal_.size(); }
  /// The coupling of the last vector to the next.
  double last_coupling() const { return couplings_.back(); }

  void append(double diagonal, double coupling) {
    diagonal_.push_back(diagonal);
    couplings_.push_back(coupling);
  }

  /// The largest first.
  std::vector<ritz_pair> ritz_pairs() const {
    small last_row(1, size());
    last_row(0, size() - 1) = 1;
    const std::vector<double> values = diagonalise(last_row);
    std::vector<ritz_pair> pairs(size());
    for (std::size_t i = 0; i < size(); ++i) pairs[i] = {values[i], std::abs(last_coupling() * last_row(0, i))};
    return pairs;
  }

  /// The coefficients of the first Ritz vectors.
  small ritz_vectors(std::size_t count) const {
    small vectors(size(), size(), 1);
    diagonalise(vectors);
    return vectors.block(0, 0, size(), count);
  }

  /// Keeps the span of the first Ritz vectors, in a basis that makes the matrix tridiagonal again and couples only its
  /// last vector to the next. Returns the coefficients of that basis.
  small restart(std::size_t kept) {
    const std::size_t rows = size();
    small vectors(rows, rows, 1), arrow(kept + 1, kept + 1), basis(rows, kept + 1), reversed(rows, kept);
    const std::vector<double> values = diagonalise(vectors);
    // Index 0 stands for the next vector.
    for (std::size_t i = 1; i <= kept; ++i) {
      arrow(i, i) = values[i - 1];
      arrow(i, 0) = arrow(0, i) = last_coupling() * vectors(rows - 1, i - 1);
    }
    basis.set_block(0, 1, vectors.block(0, 0, rows, kept));
    host::reduce_to_hessenberg(arrow, basis, kept + 1);
    diagonal_.clear();
    couplings_.clear();
    for (std::size_t i = kept; i > 0; --i) {
      append(arrow(i, i), arrow(i, i - 1));
      std::copy_n(basis.column(i), rows, reversed.column(kept - i));
    }
    return reversed;
  }

  /// The logarithm of the factor by which the steps from `first_step` on have amplified an eigenvector whose value is
  /// above all Ritz values.
  double amplification(double eigenvalue, std::size_t first_step) const {
    double total = 0, pivot = 0;
    for (std::size_t j = 0; j < size(); ++j) {
      pivot = eigenvalue - diagonal_[j] - (j > 0 ? couplings_[j - 1] * (couplings_[j - 1] / pivot) : 0);
      if (j >= first_step) total += std::log(std::abs(pivot / couplings_[j]));
    }
    return total;
  }

 private:
  /// The eigenvalues in descending order, which is ascending for the negated matrix.
  std::vector<double> diagonalise(small& vectors) const {
    std::vector<double> values = diagonal_, couplings = couplings_;
    for (std::vector<double>* entries : {&values, &couplings}) host::scale(entries->data(), -1.0, size());
    tridiagonal_ql(size(), values.data(), couplings.data(), vectors.columns());
    host::scale(values.data(), -1.0, size());
    return values;
  }

  std::vector<double> diagonal_, couplings_;
};

}  // namespace danube::detail::spectral
