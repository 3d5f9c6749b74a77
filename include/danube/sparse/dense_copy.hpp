// Conversions between sparse and dense matrices on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "danube/dense/matrix.hpp"
#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

inline constexpr device_specific::program_source dense_copy_kernels{R"cl(
KERNEL spread_entries(global const uint* row_ids, global const uint* columns, global const T* values, long count,
                      global T* dense, long offset, long row_step, long col_step) {
  FOR_EACH(k, count) dense[offset + row_ids[k] * row_step + columns[k] * col_step] = values[k];
}

// `places` counts, row by row, the entries that are not zero.
KERNEL collect_entries(global const T* dense, long offset, long row_step, long col_step, long rows, long cols,
                       global const uint* places, global uint* offsets, global uint* columns, global T* values) {
  FOR_EACH(i, rows + 1) offsets[i] = places[i * cols];
  FOR_EACH(k, rows * cols) {
    if (places[k + 1] == places[k]) continue;
    columns[places[k]] = (uint)(k % cols);
    values[places[k]] = dense[offset + k / cols * row_step + k % cols * col_step];
  }
})cl"};

/// Sets a view of A's shape, type and OpenCL context from the ordered matrix.
DANUBE_COLD void write_dense(const csr_arrays& A, const scheduler::view& dense) {
  using device_specific::as_long;
  fill_with_zeros(dense);
  if (A.nnz == 0) return;
  launch_for(A, dense_copy_kernels, "spread_entries", A.nnz,
             {row_ids_of(A, A.nnz), A.columns, A.values, as_long(A.nnz), dense.memory, as_long(dense.at.offset),
              as_long(dense.at.row_step), as_long(dense.at.col_step)});
}

/// The entries that are not zero.
DANUBE_COLD csr_arrays nonzero_entries(const scheduler::view& dense) {
  using device_specific::as_long;
  using scheduler::op;
  const std::size_t rows = dense.extent.rows, cols = dense.extent.cols;
  const context ctx = dense.memory.context();
  if (dense.extent.empty()) return empty_csr(dense.type, rows, cols, 0, ctx);
  const unsigned char zero[16] = {};
  const scheduler::tree differs =
      element_wise(op::not_equal, dense.type, leaf(dense), scheduler::constant(dense.type, zero));
  const scheduler::view places{
      backend::allocate(4 * (rows * cols + 1), ctx), element_type::u32, dense.extent, {0, cols, 1}};
  assign_view(places, element_wise(op::real, real_type(dense.type), differs));
  if (rows * cols > max_sparse_index) {
    require_sparse_sizes(
        rows, cols,
        read_scalar<cl_ulong>(reduction(op::sum, element_type::u64, cast(element_type::u64, leaf(places)))));
  }
  lengths_to_offsets(places.memory, rows * cols);
  csr_arrays A = allocate_csr(dense.type, rows, cols, read_index(places.memory, rows * cols), ctx);
  launch_for(A, dense_copy_kernels, "collect_entries", rows * cols,
             {dense.memory, as_long(dense.at.offset), as_long(dense.at.row_step), as_long(dense.at.col_step),
              as_long(rows), as_long(cols), places.memory, A.offsets, A.columns, A.values});
  return A;
}

}  // namespace detail

/// The shapes must agree, except that an empty dense matrix is resized.
template <class Sparse, class Dense, detail::require<detail::is_sparse_v<Sparse> && detail::rank_v<Dense> == 2> = 0>
void copy(const Sparse& A, Dense&& dense) {
  using T = typename Sparse::cpu_value_type;
  const detail::csr_arrays entries = A.to_csr();
  const scheduler::view target = dense.as_view();
  const bool in_place = target.type == entries.type && target.extent == entries.extent() &&
                        target.memory.context() == entries.context() &&
                        !scheduler::overlap(target.memory, entries.values);
  if (in_place) return detail::write_dense(entries, assign(dense.as_target(), dense.as_tree()).target->value);
  const scheduler::view staged = allocate_view(entries.type, entries.extent(), entries.context(), !dense.row_major());
  detail::write_dense(entries, staged);
  detail::copy_matrix_to_device(detail::expression_t<T, 2, op_element>(leaf(staged)), dense);
}

/// A takes the shape of any dense matrix expression, and those of its entries that are not zero.
template <class Dense, class Sparse, detail::require<detail::rank_v<Dense> == 2 && detail::is_sparse_v<Sparse>> = 0>
void copy(const Dense& dense, Sparse& A) {
  using T = typename Sparse::cpu_value_type;
  detail::require_sparse_sizes(dense.size1(), dense.size2(), 0);
  const detail::csr_arrays entries =
      detail::nonzero_entries(detail::viewed(cast(element_type_of<T>(), detail::tree_for<T>(dense))));
  A.assign(entries.context() == A.context() ? entries : detail::duplicated(entries, A.context()));
}

}  // namespace danube
DANUBE_COLD_END
