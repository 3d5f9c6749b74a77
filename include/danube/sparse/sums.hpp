// Sums and differences of sparse matrices. The result has an entry wherever either operand has one.
#pragma once

#include <cstddef>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

// The rows are merged entry by entry: each entry finds its column in the other matrix's row. `extra[k]` counts the
// entries of B before the k-th that A lacks, and so tells how far both have to move.
inline constexpr device_specific::program_source sum_kernels{R"cl(
KERNEL match_entries(global const uint* a_offsets, global const uint* a_columns, global const uint* b_rows,
                     global const uint* b_columns, long b_count, global uint* places, global uint* extra) {
  FOR_EACH(k, b_count) {
    const long end = a_offsets[b_rows[k] + 1], place = first_at_least(a_columns, a_offsets[b_rows[k]], end, b_columns[k]);
    places[k] = (uint)place;
    extra[k] = place == end || a_columns[place] != b_columns[k];
  }
}

KERNEL merge_entries(long rows, global const uint* a_offsets, global const uint* a_rows, global const uint* a_columns,
                     global const T* a_values, long a_count, global const uint* b_offsets, global const uint* b_columns,
                     global const T* b_values, long b_count, int subtracts, global const uint* places,
                     global const uint* extra, global uint* offsets, global uint* columns, global T* values) {
  FOR_EACH(i, rows + 1) offsets[i] = a_offsets[i] + extra[b_offsets[i]];
  FOR_EACH(k, a_count) {
    const long end = b_offsets[a_rows[k] + 1], other = first_at_least(b_columns, b_offsets[a_rows[k]], end, a_columns[k]);
    T value = a_values[k];
    if (other < end && b_columns[other] == a_columns[k]) value = subtracts ? value - b_values[other] : value + b_values[other];
    columns[k + extra[other]] = a_columns[k];
    values[k + extra[other]] = value;
  }
  FOR_EACH(k, b_count) {
    if (extra[k + 1] == extra[k]) continue;
    columns[places[k] + extra[k]] = b_columns[k];
    values[places[k] + extra[k]] = subtracts ? -b_values[k] : b_values[k];
  }
})cl",
                                                             &index_search};

/// A + B or A - B of ordered matrices, in new ordered arrays.
DANUBE_COLD csr_arrays csr_sum(const csr_arrays& A, const csr_arrays& B, bool subtracts) {
  using device_specific::as_long;
  require_same_shape(subtracts ? "a difference of sparse matrices" : "a sum of sparse matrices", A.extent(),
                     B.extent());
  const context ctx = A.context();
  if (A.rows > 0) scheduler::require_same_context(&ctx, &B.context());
  if (B.nnz == 0) return duplicated(A, ctx);
  const backend::mem_handle places = backend::allocate(4 * B.nnz, ctx), extra = backend::allocate(4 * (B.nnz + 1), ctx);
  launch_for(A, sum_kernels, "match_entries", B.nnz,
             {A.offsets, A.columns, row_ids_of(B, B.nnz), B.columns, as_long(B.nnz), places, extra});
  lengths_to_offsets(extra, B.nnz);
  csr_arrays sum = allocate_csr(A.type, A.rows, A.cols, A.nnz + read_index(extra, B.nnz), ctx);
  launch_for(
      A, sum_kernels, "merge_entries", sum.nnz > A.rows ? sum.nnz : A.rows,
      {as_long(A.rows), A.offsets, row_ids_of(A, A.nnz), A.columns, A.values, as_long(A.nnz), B.offsets, B.columns,
       B.values, as_long(B.nnz), cl_int{subtracts}, places, extra, sum.offsets, sum.columns, sum.values});
  return sum;
}

template <class Left, class Right>
csr_arrays sum_of(const Left& A, const Right& B, bool subtracts) {
  require_element<Left, typename Right::cpu_value_type>();
  return csr_sum(A.to_csr(), B.to_csr(), subtracts);
}

template <class Left, class Right>
using require_both_sparse = require<is_sparse_v<Left> && is_sparse_v<Right>>;

}  // namespace detail

template <class Left, class Right, detail::require_both_sparse<Left, Right> = 0>
auto operator+(const Left& A, const Right& B) {
  return detail::matrix_of<typename Left::cpu_value_type>(detail::sum_of(A, B, false));
}

template <class Left, class Right, detail::require_both_sparse<Left, Right> = 0>
auto operator-(const Left& A, const Right& B) {
  return detail::matrix_of<typename Left::cpu_value_type>(detail::sum_of(A, B, true));
}

template <class Left, class Right, detail::require_both_sparse<Left, Right> = 0>
Left& operator+=(Left& A, const Right& B) {
  A.assign(detail::sum_of(A, B, false));
  return A;
}

template <class Left, class Right, detail::require_both_sparse<Left, Right> = 0>
Left& operator-=(Left& A, const Right& B) {
  A.assign(detail::sum_of(A, B, true));
  return A;
}

}  // namespace danube
DANUBE_COLD_END
