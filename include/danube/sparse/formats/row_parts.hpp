// Cutting a stretch out of every row of a CSR matrix.
#pragma once

#include <cstddef>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

inline constexpr device_specific::program_source row_part_kernels{R"cl(
KERNEL measure_row_parts(global const uint* offsets, global const uint* columns, long old_rows, long rows, long cols,
                         long skipped, global uint* lengths) {
  FOR_EACH(i, rows)
    lengths[i] = i < old_rows ? (uint)max(first_at_least(columns, offsets[i], offsets[i + 1], cols) - offsets[i] - skipped, 0L) : 0;
}

KERNEL copy_row_parts(global const uint* offsets, global const uint* columns, global const T* values, long skipped,
                      global const uint* new_offsets, global const uint* row_ids, long count, global uint* new_columns,
                      global T* new_values) {
  FOR_EACH(k, count) {
    const long old = offsets[row_ids[k]] + skipped + k - new_offsets[row_ids[k]];
    new_columns[k] = columns[old];
    new_values[k] = values[old];
  }
})cl",
                                                                  &index_search};

/// The entries of an ordered matrix that lie within a new shape, without the first `skipped` of each row.
DANUBE_COLD csr_arrays row_parts(const csr_arrays& A, std::size_t rows, std::size_t cols, std::size_t skipped = 0) {
  using device_specific::as_long;
  require_sparse_sizes(rows, cols, 0);
  if (A.nnz == 0 || rows == 0) return empty_csr(A.type, rows, cols, 0, A.context());
  const backend::mem_handle offsets = backend::allocate(4 * (rows + 1), A.context());
  launch_for(A, row_part_kernels, "measure_row_parts", rows,
             {A.offsets, A.columns, as_long(A.rows), as_long(rows), as_long(cols), as_long(skipped), offsets});
  lengths_to_offsets(offsets, rows);
  csr_arrays parts = csr_under(offsets, A, rows, cols);
  launch_for(A, row_part_kernels, "copy_row_parts", parts.nnz,
             {A.offsets, A.columns, A.values, as_long(skipped), offsets, row_ids_of(parts, parts.nnz),
              as_long(parts.nnz), parts.columns, parts.values});
  return parts;
}

}  // namespace danube::detail
DANUBE_COLD_END
