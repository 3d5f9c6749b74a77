// Finding and inserting single entries, and cropping: conveniences that go through the host.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/sparse/assembly.hpp"
#include "danube/sparse/host_csr.hpp"

namespace danube::detail {

/// Where entry (i, j) of an ordered matrix is, or would be, and whether it is there.
DANUBE_COLD std::pair<std::size_t, bool> find_entry(const csr_arrays& A, std::size_t i, std::size_t j) {
  require_index("row", i, A.rows);
  require_index("column", j, A.cols);
  cl_uint ends[2] = {};
  backend::memory_read(A.offsets, 4 * i, sizeof ends, ends);
  std::vector<unsigned> columns(ends[1] - ends[0]);
  backend::memory_read(A.columns, std::size_t{4} * ends[0], 4 * columns.size(), columns.data());
  std::size_t k = 0;
  while (k < columns.size() && columns[k] < j) ++k;
  return {ends[0] + k, k < columns.size() && columns[k] == j};
}

template <class T>
host_csr<T> with_entry(host_csr<T> A, std::size_t i, std::size_t j, std::size_t position) {
  A.columns.insert(A.columns.begin() + static_cast<std::ptrdiff_t>(position), static_cast<unsigned>(j));
  A.values.insert(A.values.begin() + static_cast<std::ptrdiff_t>(position), T());
  for (std::size_t later = i + 1; later <= A.rows; ++later) ++A.offsets[later];
  return A;
}

/// The entries that lie within the new shape.
template <class T>
host_csr<T> cropped(host_csr<T> A, std::size_t rows, std::size_t cols) {
  require_sparse_sizes(rows, cols, 0);
  std::vector<unsigned> offsets(rows + 1);
  unsigned kept = 0;
  for (std::size_t i = 0; i < rows; offsets[++i] = kept) {
    if (i >= A.rows) continue;
    for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1] && A.columns[k] < cols; ++k, ++kept) {
      A.columns[kept] = A.columns[k];
      A.values[kept] = A.values[k];
    }
  }
  A.columns.resize(kept);
  A.values.resize(kept);
  return {rows, cols, std::move(offsets), std::move(A.columns), std::move(A.values)};
}

}  // namespace danube::detail
