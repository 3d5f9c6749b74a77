// Small dense matrices on the host, to say what a preconditioner should compute.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "common/sparse_problems.hpp"

namespace dense_reference {

using sparse_problems::complex;
using column = std::vector<complex>;
using dense = std::vector<column>;

template <class Rows>
dense dense_of(const Rows& rows) {
  dense A(rows.size(), column(rows.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto& [j, value] : rows[i]) A[i][j] = value;
  }
  return A;
}

inline column times(const dense& A, const column& x) {
  column y(A.size());
  for (std::size_t i = 0; i < A.size(); ++i) {
    for (std::size_t j = 0; j < x.size(); ++j) y[i] += A[i][j] * x[j];
  }
  return y;
}

/// The largest difference, relative to the largest expected entry. It is not a number if an entry is not.
inline double distance(const column& found, const column& expected) {
  BOOST_REQUIRE_EQUAL(found.size(), expected.size());
  double worst = 0;
  double size = 1e-300;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double difference = std::abs(found[i] - expected[i]);
    if (std::isnan(difference)) return difference;
    worst = std::max(worst, difference);
    size = std::max(size, std::abs(expected[i]));
  }
  return worst / size;
}

inline double distance(const dense& found, const dense& expected) {
  const auto flat = [](const dense& A) {
    column all;
    for (const column& row : A) all.insert(all.end(), row.begin(), row.end());
    return all;
  };
  return distance(flat(found), flat(expected));
}

template <class T>
column widen(const std::vector<T>& x) {
  return {x.begin(), x.end()};
}

/// M^-1 r, through the preconditioner's `apply` for host vectors.
template <class Preconditioner, class T>
column applied(const Preconditioner& M, std::vector<T> r) {
  M.apply(r);
  return widen(r);
}

/// Elimination that keeps only the diagonal and the entries of A: the strict part of L and all of U.
inline dense ilu0_of(const dense& A) {
  dense F = A;
  for (std::size_t i = 0; i < A.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      if (A[i][k] == 0.0) continue;
      F[i][k] /= F[k][k];
      for (std::size_t j = k + 1; j < A.size(); ++j) {
        if (A[i][j] != 0.0 || i == j) F[i][j] -= F[i][k] * F[k][j];
      }
    }
  }
  return F;
}

/// Jacobi steps with both triangles of such factors. As many steps as rows are exact.
inline column solved(const dense& F, column r, std::size_t steps) {
  for (const bool lower : {true, false}) {
    column x(r.size());
    for (std::size_t step = 0; step <= steps; ++step) {
      column next = r;
      for (std::size_t i = 0; i < r.size(); ++i) {
        for (std::size_t j = lower ? 0 : i + 1; j < (lower ? i : r.size()); ++j) next[i] -= F[i][j] * x[j];
        if (!lower) next[i] /= F[i][i];
      }
      x = next;
    }
    r = x;
  }
  return r;
}

inline auto names_row(int row) {
  return [row](const std::exception& error) {
    return std::string(error.what()).find("row " + std::to_string(row) + " ") != std::string::npos;
  };
}

}  // namespace dense_reference
