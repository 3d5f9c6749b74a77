// Sparse matrices that are hard on kernels, and exact comparisons with host matrices.
#pragma once

#include <boost/test/unit_test.hpp>

#include <cstddef>
#include <map>
#include <random>
#include <vector>

#include "common/sparse_problems.hpp"

namespace sparse_problems {

/// Short rows, some of them empty, but for two that are nearly full; one column is nearly full too.
template <class T>
host_matrix<T> with_hubs(std::size_t rows, std::size_t cols, unsigned seed = 6) {
  auto A = scattered<T>(rows, cols, 0, 5, cols, 1, seed);
  std::mt19937 random(seed);
  for (std::size_t j = 0; j < cols; ++j) A(j % 5 == 0 ? rows / 2 : rows - 1, j) = random_value<T>(random);
  for (std::size_t i = 0; i < rows; ++i) A(i, cols / 3) = random_value<T>(random);
  for (std::size_t i = 0; i < rows / 8; ++i) A.rows[i].clear();
  return A;
}

/// Without rows, columns or entries; tiny; wide; tall; and with very long rows and columns.
template <class T>
std::vector<host_matrix<T>> awkward_matrices(unsigned seed = 3) {
  return {{0, 0},
          {0, 4},
          {4, 0},
          {5, 3},
          scattered<T>(1, 1, 1, 1, 1, 1, seed),
          scattered<T>(70, 900, 0, 40, 300, 1, seed),
          scattered<T>(1100, 60, 0, 7, 20, 1, seed),
          with_hubs<T>(700, 1500, seed)};
}

/// The matrix of the entries that `add(result, i, j, value)` makes of those of A.
template <class T, class Add>
host_matrix<T> mapped(const host_matrix<T>& A, host_matrix<T> result, Add add) {
  for (std::size_t i = 0; i < A.rows.size(); ++i) {
    for (const auto& [j, value] : A.rows[i]) add(result, i, std::size_t{j}, value);
  }
  return result;
}

template <class T>
host_matrix<T> transposed(const host_matrix<T>& A) {
  return mapped(A, {A.cols, A.rows.size()}, [](auto& B, auto i, auto j, T value) { B(j, i) = value; });
}

/// Whether the shape and the stored entries, zeros included, are the same, and the columns ascend.
template <class Sparse, class T>
boost::test_tools::predicate_result holds(const Sparse& A, const host_matrix<T>& expected) {
  const danube::host_csr<T> found = danube::detail::download_csr<T>(A.to_csr());
  boost::test_tools::predicate_result result(A.size1() == expected.rows.size() && A.size2() == expected.cols &&
                                             found.rows == A.size1() && found.cols == A.size2());
  if (!result) result.message() << "the shape is " << A.size1() << " x " << A.size2();
  for (std::size_t i = 0; result && i < found.rows; ++i) {
    std::size_t k = found.offsets[i];
    result = found.offsets[i + 1] - k == expected.rows[i].size();
    for (auto entry = expected.rows[i].begin(); result && entry != expected.rows[i].end(); ++entry, ++k) {
      result = found.columns[k] == entry->first && found.values[k] == entry->second;
    }
    if (!result) result.message() << "row " << i << " differs";
  }
  return result;
}

}  // namespace sparse_problems
