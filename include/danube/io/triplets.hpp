// Entries in any order, and their assembly on the host, so that files and host containers need no device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "danube/sparse/host_csr.hpp"

namespace danube::io::detail {

/// Whether the columns of each row strictly ascend.
template <class T>
bool is_ordered(const host_csr<T>& A) {
  for (std::size_t i = 0; i < A.rows; ++i) {
    for (std::size_t k = A.offsets[i] + std::size_t{1}; k < A.offsets[i + 1]; ++k) {
      if (A.columns[k - 1] >= A.columns[k]) return false;
    }
  }
  return true;
}

/// Sorts each row by column and adds its duplicates, in the order given.
template <class T>
void order_rows(host_csr<T>& A) {
  std::vector<std::uint64_t> keys;  // column, then place in the row
  std::vector<T> row_values;
  unsigned kept = 0;
  for (std::size_t i = 0, begin = 0; i < A.rows; ++i) {
    const std::size_t end = A.offsets[i + 1];
    keys.clear();
    for (std::size_t k = begin; k < end; ++k) keys.push_back(std::uint64_t{A.columns[k]} << 32 | (k - begin));
    std::sort(keys.begin(), keys.end());
    row_values.assign(A.values.data() + begin, A.values.data() + end);
    for (const std::uint64_t key : keys) {
      const auto column = static_cast<unsigned>(key >> 32);
      const T value = row_values[static_cast<std::uint32_t>(key)];
      if (kept > A.offsets[i] && A.columns[kept - 1] == column) {
        A.values[kept - 1] = static_cast<T>(A.values[kept - 1] + value);
      } else {
        A.columns[kept] = column;
        A.values[kept++] = value;
      }
    }
    A.offsets[i + 1] = kept;
    begin = end;
  }
  A.columns.resize(kept);
  A.values.resize(kept);
}

template <class T>
struct triplets {
  std::vector<unsigned> rows;
  std::vector<unsigned> cols;
  std::vector<T> values;

  std::size_t size() const { return values.size(); }

  void reserve(std::size_t count) {
    rows.reserve(count);
    cols.reserve(count);
    values.reserve(count);
  }

  void add(std::size_t i, std::size_t j, T value) {
    rows.push_back(static_cast<unsigned>(i));
    cols.push_back(static_cast<unsigned>(j));
    values.push_back(value);
  }

  /// By a counting sort, which leaves the rows in order if the entries came by rows or by columns.
  host_csr<T> to_csr(std::size_t row_count, std::size_t col_count) const {
    danube::detail::require_sparse_sizes(row_count, col_count, size());
    host_csr<T> A{row_count, col_count, std::vector<unsigned>(row_count + 1), std::vector<unsigned>(size()),
                  std::vector<T>(size())};
    for (const unsigned i : rows) ++A.offsets[i];
    std::partial_sum(A.offsets.begin(), A.offsets.end(), A.offsets.begin());
    for (std::size_t k = size(); k-- > 0;) {
      const unsigned place = --A.offsets[rows[k]];
      A.columns[place] = cols[k];
      A.values[place] = values[k];
    }
    if (!is_ordered(A)) order_rows(A);
    return A;
  }
};

}  // namespace danube::io::detail
