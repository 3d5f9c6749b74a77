// Finding and inserting single entries of an ordered matrix, and cropping it.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "danube/sparse/assembly.hpp"

namespace danube::detail {

/// Where entry (i, j) is, or would be, and whether it is there.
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

inline constexpr device_specific::program_source editing_kernels{R"cl(
KERNEL insert_entry(global const uint* offsets, global const uint* columns, global const T* values, long rows, long count,
                    long row, uint column, long position, global uint* new_offsets, global uint* new_columns, global T* new_values) {
  FOR_EACH(i, rows + 1) new_offsets[i] = offsets[i] + (i > row);
  FOR_EACH(k, count) {
    new_columns[k + (k >= position)] = columns[k];
    new_values[k + (k >= position)] = values[k];
  }
  if (GROUP_ID == 0 && ITEM == 0) new_columns[position] = column, new_values[position] = 0;
}

KERNEL count_cropped(global const uint* offsets, global const uint* columns, long old_rows, long rows, long cols, global uint* lengths) {
  FOR_EACH(i, rows) lengths[i] = i < old_rows ? (uint)first_at_least(columns, offsets[i], offsets[i + 1], cols) - offsets[i] : 0;
}

KERNEL copy_cropped(global const uint* offsets, global const uint* columns, global const T* values, global const uint* row_ids,
                    long count, global const uint* new_offsets, global uint* new_columns, global T* new_values) {
  FOR_EACH(k, count) {
    const long from = k - new_offsets[row_ids[k]] + offsets[row_ids[k]];
    new_columns[k] = columns[from];
    new_values[k] = values[from];
  }
})cl",
                                                                 &index_search};

/// New arrays with a zero at (i, j), which `find_entry` has put at `position`.
DANUBE_COLD csr_arrays with_entry(const csr_arrays& A, std::size_t i, std::size_t j, std::size_t position) {
  using device_specific::as_long;
  csr_arrays B = allocate_csr(A.type, A.rows, A.cols, A.nnz + 1, A.context());
  launch_for(A, editing_kernels, "insert_entry", A.nnz + A.rows,
             {A.offsets, A.columns, A.values, as_long(A.rows), as_long(A.nnz), as_long(i), static_cast<cl_uint>(j),
              as_long(position), B.offsets, B.columns, B.values});
  return B;
}

/// New arrays with the entries that lie within the new shape, which has rows.
DANUBE_COLD csr_arrays cropped(const csr_arrays& A, std::size_t rows, std::size_t cols) {
  using device_specific::as_long;
  require_sparse_sizes(rows, cols, 0);
  const backend::mem_handle offsets = backend::allocate(4 * (rows + 1), A.context());
  launch_for(A, editing_kernels, "count_cropped", rows,
             {A.offsets, A.columns, as_long(A.rows), as_long(rows), as_long(cols), offsets});
  lengths_to_offsets(offsets, rows);
  csr_arrays B = csr_under(offsets, A, rows, cols);
  launch_for(A, editing_kernels, "copy_cropped", B.nnz,
             {A.offsets, A.columns, A.values, row_ids_of(B, B.nnz), as_long(B.nnz), offsets, B.columns, B.values});
  return B;
}

}  // namespace danube::detail
