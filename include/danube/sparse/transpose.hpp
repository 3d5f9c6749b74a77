// The transpose of a sparse matrix. Products read a transposed copy, which is made once and kept with the matrix.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

inline constexpr device_specific::program_source keyed_kernels{R"cl(
KERNEL follow_keys(global const ulong* keys, long count, global const T* values, global uint* new_columns, global T* new_values) {
  FOR_EACH(k, count) {
    new_columns[k] = (uint)(keys[k] >> 32);
    new_values[k] = values[(uint)keys[k]];
  }
})cl"};

// Each group counts the columns in its rows, in `places` of its own. Entries then move in order, and need no sorting.
inline constexpr device_specific::program_source cpu_transposition{R"cl(
KERNEL count_columns(global const uint* offsets, global const uint* columns, long rows, long cols, global uint* places) {
  global uint* const own = places + GROUP_ID * cols;
  for (long j = 0; j < cols; ++j) own[j] = 0;
  for (long k = offsets[rows * GROUP_ID / GROUPS], end = offsets[rows * (GROUP_ID + 1) / GROUPS]; k < end; ++k) ++own[columns[k]];
}

KERNEL add_column_counts(long cols, long parts, global uint* places, global uint* lengths) {
  FOR_EACH(j, cols) {
    uint before = 0;
    IN_ORDER for (long part = 0; part < parts; ++part) {
      const uint count = places[part * cols + j];
      places[part * cols + j] = before;
      before += count;
    }
    lengths[j] = before;
  }
}

KERNEL move_to_columns(global const uint* offsets, global const uint* columns, global const T* values, long rows, long cols,
                       global uint* places, global const uint* new_offsets, global uint* new_columns, global T* new_values) {
  global uint* const own = places + GROUP_ID * cols;
  FOR_EACH(i, rows) for (long k = offsets[i], end = offsets[i + 1]; k < end; ++k) {
    const uint column = columns[k], place = new_offsets[column] + own[column]++;
    new_columns[place] = (uint)i;
    new_values[place] = values[k];
  }
})cl"};

DANUBE_COLD csr_arrays transposed_on_cpu(const csr_arrays& A, const device_specific::profile& device) {
  using device_specific::as_long;
  const context ctx = A.context();
  // The counts take no more memory than the indices.
  std::size_t parts = A.nnz / (A.cols + 16384) + 1;
  if (parts > device.compute_units) parts = device.compute_units;
  const backend::mem_handle places = backend::allocate(4 * parts * A.cols, ctx);
  csr_arrays result = allocate_csr(A.type, A.cols, A.rows, A.nnz, ctx);
  launch(ctx, cpu_transposition, "count_columns", A.type, parts,
         {A.offsets, A.columns, as_long(A.rows), as_long(A.cols), places});
  launch_for(A, cpu_transposition, "add_column_counts", A.cols,
             {as_long(A.cols), as_long(parts), places, result.offsets});
  lengths_to_offsets(result.offsets, A.cols);
  launch(ctx, cpu_transposition, "move_to_columns", A.type, parts,
         {A.offsets, A.columns, A.values, as_long(A.rows), as_long(A.cols), places, result.offsets, result.columns,
          result.values});
  return result;
}

/// The matrix of sorted entries among which there are no duplicates.
DANUBE_COLD csr_arrays distinct_entries(const keyed_entries& sorted) {
  csr_arrays A = sorted.arrays();
  A.columns = backend::allocate(4 * A.nnz, A.context());
  A.values = backend::allocate(size_of(A.type) * A.nnz, A.context());
  launch_for(A, keyed_kernels, "follow_keys", A.nnz,
             {sorted.keys(), device_specific::as_long(A.nnz), sorted.arrays().values, A.columns, A.values});
  return A;
}

/// The transpose of an ordered matrix, in new ordered arrays.
DANUBE_COLD csr_arrays transposed_csr(const csr_arrays& A) {
  if (A.nnz == 0) return empty_csr(A.type, A.cols, A.rows, 0, A.context());
  const device_specific::profile device = device_specific::profile_of(A.context());
  if (device.is_cpu()) return transposed_on_cpu(A, device);
  return distinct_entries(
      sorted_triplets({A.type, A.nnz, A.columns, row_ids_of(A, A.nnz), A.values}, A.cols, A.rows, A.context()));
}

/// The transpose of what the storage holds now, without conjugation. It is made again only after a change.
DANUBE_OUTLINE counted_ptr<const csr_storage> transposed_storage(const counted_ptr<const csr_storage>& matrix) {
  return cached<csr_storage>(*matrix, derived::transpose,
                             [&] { return inspected_storage(transposed_csr(ordered_arrays(*matrix))); });
}

class transposed_source final : public csr_source {
 public:
  explicit transposed_source(source_pointer original) : original_(std::move(original)) {}

  scheduler::shape extent() const override {
    return scheduler::shape::of_matrix(original_->extent().cols, original_->extent().rows);
  }
  danube::context context() const override { return original_->context(); }
  counted_ptr<const csr_storage> current() const override { return transposed_storage(original_->current()); }
  source_pointer untransposed() const override { return original_; }
  bool reads(const backend::mem_handle& memory) const override { return original_->reads(memory); }

 private:
  source_pointer original_;
};

DANUBE_OUTLINE source_pointer transposed(const source_pointer& matrix) {
  if (source_pointer original = matrix->untransposed()) return original;
  return make_counted<transposed_source>(matrix);
}

}  // namespace detail

/// What `trans` returns for a sparse matrix, whose later changes it follows. It can be read like any sparse matrix.
template <class T>
class sparse_transpose : public detail::sparse_matrix<T> {
 public:
  explicit sparse_transpose(detail::source_pointer source) : source_(std::move(source)) {}
  sparse_transpose(const sparse_transpose&) = default;
  sparse_transpose& operator=(const sparse_transpose&) & = default;
  ~sparse_transpose() = default;

  std::size_t size1() const { return source_->extent().rows; }
  std::size_t size2() const { return source_->extent().cols; }
  danube::context context() const { return source_->context(); }

  template <unsigned int Alignment>
  operator compressed_matrix<T, Alignment>() const {
    const detail::csr_arrays entries = to_csr();
    compressed_matrix<T, Alignment> result;
    result.assign(source_->untransposed() ? entries : detail::duplicated(entries, context()));
    return result;
  }

  // For the library

  /// Ordered arrays. Making them leaves no copy with the matrix.
  detail::csr_arrays to_csr() const {
    const detail::source_pointer original = source_->untransposed();
    if (original) return detail::transposed_csr(detail::ordered_arrays(*original->current()));
    return detail::ordered_arrays(*source_->current());
  }

  scheduler::tree times(const scheduler::tree& x) const {
    return detail::sparse_product(source_, source_->extent(), context(), x);
  }

  detail::counted_ptr<const detail::csr_storage> shared_storage() const { return source_->current(); }
  detail::source_pointer source() const { return source_; }

 private:
  detail::source_pointer source_;
};

/// The transpose, without conjugation.
template <class Sparse, detail::require<detail::is_sparse_v<Sparse>> = 0>
sparse_transpose<typename Sparse::cpu_value_type> trans(const Sparse& A) {
  return sparse_transpose<typename Sparse::cpu_value_type>(detail::transposed(detail::source_of(A)));
}

}  // namespace danube
DANUBE_COLD_END
