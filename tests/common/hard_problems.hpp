// Regular matrices on which plain iterations and plain elimination fail.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>

#include "common/sparse_references.hpp"

namespace sparse_problems {

template <class T>
danube::host_csr<T> as_csr(const host_matrix<T>& A) {
  danube::host_csr<T> csr{A.rows.size(), A.cols, {0}, {}, {}};
  for (const auto& row : A.rows) {
    for (const auto& [j, value] : row) {
      csr.columns.push_back(j);
      csr.values.push_back(value);
    }
    csr.offsets.push_back(static_cast<unsigned>(csr.values.size()));
  }
  return csr;
}

/// The rows in random order.
template <class T>
host_matrix<T> shuffled(host_matrix<T> A) {
  std::shuffle(A.rows.begin(), A.rows.end(), std::mt19937(7));
  return A;
}

/// Rows and columns times random factors that span so many powers of ten.
template <class T>
host_matrix<T> badly_scaled(const host_matrix<T>& A, double decades) {
  const auto left = random_vector<double>(A.cols, 8), right = random_vector<double>(A.cols, 9);
  return mapped(A, A, [&](auto& B, auto i, auto j, T value) {
    B(i, j) = value * static_cast<danube::real_t<T>>(std::pow(10.0, (left[i] + right[j]) * decades / 2));
  });
}

/// Diffusion under constraints on a third of its unknowns: Hermitian, with a block of zeros on the diagonal.
template <class T>
host_matrix<T> saddle_point(std::size_t side) {
  auto A = diffusion<T>(side);
  const std::size_t unknowns = A.cols;
  A.rows.resize(A.cols += unknowns / 3);
  for (std::size_t i = unknowns, j = 0; i < A.cols; ++i, j += 3) {
    A(i, j) = A(j, i) = T(1);
    A(i, j + 1) = A(j + 1, i) = A(i, (j + side) % unknowns) = A((j + side) % unknowns, i) = T(-0.25);
  }
  return A;
}

template <class T>
host_matrix<T> helmholtz(std::size_t side, T shift) {
  auto A = diffusion<T>(side);
  for (std::size_t i = 0; i < A.cols; ++i) A(i, i) -= shift;
  return A;
}

}  // namespace sparse_problems
