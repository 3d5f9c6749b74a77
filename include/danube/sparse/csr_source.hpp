// Any sparse matrix as CSR arrays on demand, and what operations on such arrays share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <type_traits>
#include <utility>

#include "danube/sparse/compressed_matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// What expressions keep of a sparse matrix: it follows the matrix's changes, and outlives it.
class csr_source : public scheduler::sparse_operand {
 public:
  virtual scheduler::shape extent() const = 0;
  virtual danube::context context() const = 0;
  /// What the matrix holds right now.
  virtual counted_ptr<const csr_storage> current() const = 0;
  /// If this is a transpose, the matrix behind it.
  virtual counted_ptr<const csr_source> untransposed() const { return nullptr; }

  counted_ptr<const scheduler::row_loop> loop_for(const scheduler::node& product) const override {
    return current()->loop_for(product);
  }
};

using source_pointer = counted_ptr<const csr_source>;

class stored_source final : public csr_source {
 public:
  explicit stored_source(counted_ptr<const csr_storage> storage) : storage_(std::move(storage)) {}

  scheduler::shape extent() const override { return storage_->arrays().extent(); }
  danube::context context() const override { return storage_->arrays().context(); }
  counted_ptr<const csr_storage> current() const override { return storage_; }
  bool reads(const backend::mem_handle& memory) const override { return storage_->reads(memory); }

 private:
  counted_ptr<const csr_storage> storage_;
};

template <class T, unsigned int Alignment>
source_pointer source_of(const compressed_matrix<T, Alignment>& A) {
  return make_counted<stored_source>(A.shared_storage());
}

template <class Sparse>
auto source_of(const Sparse& A) -> decltype(A.source()) {
  return A.source();
}

/// A node of the given extent that `kernels` compute from the matrix and `operand`, if there is one.
DANUBE_OUTLINE scheduler::tree computed_from(const csr_source& matrix, element_type type,
                                             const scheduler::shape& extent, scheduler::tree operand,
                                             counted_ptr<const scheduler::computation> kernels) {
  return branch(scheduler::op::computed, type, extent, std::move(operand), {}, {}, std::move(kernels),
                extent.empty() ? nullptr : &backend::detail::permanent(matrix.context()));
}

/// The matrix of a stored expression, which throws unless it still has the shape that it had then.
DANUBE_OUTLINE counted_ptr<const csr_storage> current_of_shape(const csr_source& matrix, const char* operation,
                                                               const scheduler::shape& expected) {
  require_same_shape(operation, matrix.extent(), expected);
  return matrix.current();
}

/// Ordered arrays, which may be the storage's own.
DANUBE_OUTLINE csr_arrays ordered_arrays(const csr_storage& matrix) {
  return ordered_csr(matrix.arrays(), matrix.structure());
}

/// Takes arrays that nobody changes, in any order. Throws unless they hold a matrix.
DANUBE_OUTLINE counted_ptr<csr_storage> inspected_storage(const csr_arrays& A) {
  return make_counted<csr_storage>(A, inspect(A));
}

/// What is kept with a matrix. The first two follow from its values, the others from its pattern alone.
enum class derived : std::uint8_t { transpose, nonzero_diagonal, lower_levels, upper_levels, alike_rows };

struct derived_cache : counted {
  std::mutex mutex;
  counted_ptr<const counted> held[5];
};

/// The result of `make()`, a `counted_ptr<Result>`, which is called again only after the matrix has changed.
template <class Result, class Make>
counted_ptr<const Result> cached(const csr_storage& matrix, derived kind, Make make) {
  const auto cache = matrix.cache<derived_cache>(kind < derived::lower_levels);
  const std::lock_guard<std::mutex> guard(cache->mutex);
  counted_ptr<const counted>& held = cache->held[static_cast<int>(kind)];
  if (!held) held = make();
  return counted_ptr<const Result>(static_cast<const Result*>(held.get()));
}

inline scheduler::view packed_view(const backend::mem_handle& memory, element_type type, std::size_t count) {
  return {memory, type, scheduler::shape::of_vector(count), {0, 1, 0}};
}

/// New arrays with the offsets and columns of ordered ones, and uninitialised values.
DANUBE_OUTLINE csr_arrays with_pattern_of(const csr_arrays& A) {
  csr_arrays result = allocate_csr(A.type, A.rows, A.cols, A.nnz, A.context());
  backend::memory_copy(A.offsets, result.offsets, 0, 0, result.offsets.raw_size());
  backend::memory_copy(A.columns, result.columns, 0, 0, result.columns.raw_size());
  return result;
}

/// A vector of integers as packed 32-bit indices in the context. Throws unless all are from 0 to below `bound`.
DANUBE_COLD backend::mem_handle checked_index_array(const char* what, const scheduler::tree& indices, std::size_t bound,
                                                    const context& ctx) {
  if (indices->extent().empty()) return {};
  const scheduler::view packed = allocate_view(element_type::u32, indices->extent(), ctx);
  assign_view(packed, indices);
  // Negative indices count as huge.
  const auto worst =
      read_scalar<cl_ulong>(reduction(scheduler::op::max, element_type::u64, cast(element_type::u64, indices)));
  if (is_unsigned(indices->type())) {
    checked_index(what, worst, bound);
  } else {
    checked_index(what, static_cast<cl_long>(worst), bound);
  }
  return packed.memory;
}

/// The matrix of ordered arrays that nobody else holds.
template <class T>
compressed_matrix<T> matrix_of(const csr_arrays& A, const csr_structure& structure) {
  compressed_matrix<T> result;
  result.assign(A, structure);
  return result;
}

template <class T>
compressed_matrix<T> matrix_of(const csr_arrays& A) {
  return matrix_of<T>(A, inspect(A));
}

template <class Sparse, class T>
constexpr void require_element() {
  static_assert(std::is_same_v<typename Sparse::cpu_value_type, T>,
                "an operation on a sparse matrix may not mix element types; convert one operand first");
}

}  // namespace danube::detail
DANUBE_COLD_END
