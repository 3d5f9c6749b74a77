// The main diagonal of a sparse matrix as a vector expression, and a vector as a sparse diagonal matrix.
#pragma once

#include <utility>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

class sparse_diagonal final : public scheduler::computation {
 public:
  explicit sparse_diagonal(source_pointer matrix) : matrix_(std::move(matrix)), extent_(matrix_->extent()) {}

  DANUBE_OUTLINE static scheduler::tree of(source_pointer matrix, element_type type) {
    if (source_pointer original = matrix->untransposed()) matrix = original;
    const scheduler::shape extent = matrix->extent();
    return computed_from(*matrix, type,
                         scheduler::shape::of_vector(extent.rows < extent.cols ? extent.rows : extent.cols), {},
                         make_counted<sparse_diagonal>(matrix));
  }

  void compute(const scheduler::view& result, const scheduler::node& /*operation*/) const override {
    const csr_arrays A = ordered_arrays(*current_of_shape(*matrix_, "diag", extent_));
    write_diagonal(A, result, device_counters<1>(A.context()));
  }

  bool reads(const backend::mem_handle& memory) const override { return matrix_->reads(memory); }

 private:
  source_pointer matrix_;
  scheduler::shape extent_;
};

DANUBE_COLD csr_arrays diagonal_arrays(const scheduler::tree& entries) {
  require_undistributed("sparse_diag", entries->extent());
  const std::size_t size = entries->extent().rows;
  csr_arrays A = allocate_csr(entries->type(), size, size, size, context_of(*entries));
  if (size == 0) return A;
  assign_view(packed_view(A.offsets, element_type::u32, size + 1),
              scheduler::indices(scheduler::shape::of_vector(size + 1), {0, 1, 0}));
  backend::memory_copy(A.offsets, A.columns, 0, 0, 4 * size);
  assign_view(packed_view(A.values, A.type, size), entries);
  return A;
}

}  // namespace detail

/// The main diagonal, with zeros where no entry is stored.
template <class Sparse, detail::require<detail::is_sparse_v<Sparse>> = 0>
auto diag(const Sparse& A) {
  using T = typename Sparse::cpu_value_type;
  return detail::expression_t<T, 1, op_matrix_diag>(
      detail::sparse_diagonal::of(detail::source_of(A), element_type_of<T>()));
}

/// The square matrix with the entries of x, zeros included, on its diagonal.
template <class X, detail::require_rank<X, 1> = 0>
auto sparse_diag(const X& x) {
  return detail::matrix_of<detail::element_t<X>>(detail::diagonal_arrays(x.as_tree()));
}

}  // namespace danube
DANUBE_COLD_END
