// Renumbering the rows and columns of a sparse matrix.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>

#include "danube/sparse/transpose.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

inline constexpr device_specific::program_source permutation_kernels{R"cl(
// `repeated` gets the complement of the least index that occurs twice.
KERNEL find_repeats(global const uint* indices, long count, global uint* uses, global uint* repeated) {
  FOR_EACH(i, count) if (atomic_inc(uses + indices[i]) == 1) atomic_max(repeated, ~indices[i]);
}

KERNEL permute_lengths(global const uint* offsets, long rows, global const uint* new_row, global uint* lengths) {
  FOR_EACH(i, rows) lengths[new_row[i]] = offsets[i + 1] - offsets[i];
}

KERNEL permute_keys(global const uint* offsets, global const uint* row_ids, global const uint* columns, long count,
                    global const uint* new_row, global const uint* new_column, global const uint* new_offsets, global ulong* keys) {
  FOR_EACH(k, count) keys[new_offsets[new_row[row_ids[k]]] + k - offsets[row_ids[k]]] = (ulong)new_column[columns[k]] << 32 | k;
})cl"};

/// Throws unless the indices are 0 to `size - 1` in some order.
DANUBE_COLD backend::mem_handle checked_permutation(const char* what, const scheduler::tree& indices, std::size_t size,
                                                    const csr_arrays& A) {
  if (indices->extent().rows != size) fail_shapes("permute", A.extent(), indices->extent());
  if (size == 0) return {};
  backend::mem_handle packed = checked_index_array(what, indices, size, A.context());
  device_counters<1> repeated(A.context());
  launch_for(A, permutation_kernels, "find_repeats", size,
             {packed, device_specific::as_long(size),
              allocate_zeros(element_type::u32, indices->extent(), A.context()).memory, repeated.memory()});
  if (const cl_uint found = *repeated.read()) {
    fail<std::invalid_argument>("the indices are no permutation: $0 $1 occurs more than once", {what, ~found});
  }
  return packed;
}

DANUBE_COLD csr_arrays permuted_csr(const csr_storage& matrix, const scheduler::tree& rows,
                                    const scheduler::tree& columns, bool symmetric) {
  using device_specific::as_long;
  const csr_structure structure = matrix.structure();
  const csr_arrays A = ordered_csr(matrix.arrays(), structure);
  const backend::mem_handle new_row = checked_permutation("new row", rows, A.rows, A);
  const backend::mem_handle new_column =
      symmetric && A.rows == A.cols ? new_row : checked_permutation("new column", columns, A.cols, A);
  if (A.nnz == 0) return duplicated(A, A.context());
  csr_arrays moved = A;
  moved.offsets = backend::allocate(4 * (A.rows + 1), A.context());
  launch_for(A, permutation_kernels, "permute_lengths", A.rows, {A.offsets, as_long(A.rows), new_row, moved.offsets});
  lengths_to_offsets(moved.offsets, A.rows);
  const backend::mem_handle keys = backend::allocate(8 * A.nnz, A.context());
  launch_for(A, permutation_kernels, "permute_keys", A.nnz,
             {A.offsets, row_ids_of(A, A.nnz), A.columns, as_long(A.nnz), new_row, new_column, moved.offsets, keys});
  return distinct_entries(keyed_entries(moved, keys).sort(structure.longest_row));
}

}  // namespace detail

namespace linalg {

/// The matrix in which entry (i, j) of A has moved to (`new_row[i]`, `new_column[j]`). Throws unless both vectors are
/// permutations.
template <class Sparse, class Rows, class Columns, danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0,
          danube::detail::require_indices<Rows> = 0, danube::detail::require_indices<Columns> = 0>
auto permute(const Sparse& A, const Rows& new_row, const Columns& new_column) {
  return danube::detail::matrix_of<typename Sparse::cpu_value_type>(
      danube::detail::permuted_csr(*A.shared_storage(), new_row.as_tree(), new_column.as_tree(), false));
}

/// The same for the rows and the columns of a square matrix.
template <class Sparse, class Indices, danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0,
          danube::detail::require_indices<Indices> = 0>
auto permute(const Sparse& A, const Indices& new_index) {
  return danube::detail::matrix_of<typename Sparse::cpu_value_type>(
      danube::detail::permuted_csr(*A.shared_storage(), new_index.as_tree(), new_index.as_tree(), true));
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
