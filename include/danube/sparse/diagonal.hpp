// The main diagonal of a sparse matrix as a vector expression.
#pragma once

#include <memory>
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
                         scheduler::make_attachment<sparse_diagonal>(matrix));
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

}  // namespace detail

/// The main diagonal, with zeros where no entry is stored.
template <class Sparse, detail::require<detail::is_sparse_v<Sparse>> = 0>
auto diag(const Sparse& A) {
  using T = typename Sparse::cpu_value_type;
  return detail::expression_t<T, 1, op_matrix_diag>(
      detail::sparse_diagonal::of(detail::source_of(A), element_type_of<T>()));
}

}  // namespace danube
DANUBE_COLD_END
