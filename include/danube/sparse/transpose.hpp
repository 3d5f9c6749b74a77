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
