// Products of a sparse and a dense matrix. Dense times sparse is the same product with everything transposed.
#pragma once

#include <utility>

#include "danube/dense/matrix.hpp"
#include "danube/sparse/dense_product_kernels.hpp"
#include "danube/sparse/transpose.hpp"

namespace danube {
namespace detail {

class sparse_dense_product final : public scheduler::computation {
  using view = scheduler::view;

 public:
  /// If `transposes`, the operand and the result are both seen transposed.
  sparse_dense_product(source_pointer matrix, bool transposes)
      : matrix_(std::move(matrix)), extent_(matrix_->extent()), transposes_(transposes) {}

  /// A B, or with `dense_first` B A.
  DANUBE_OUTLINE static scheduler::tree of(const source_pointer& A, scheduler::tree B, bool dense_first) {
    const scheduler::shape left = dense_first ? B->extent() : A->extent();
    const scheduler::shape right = dense_first ? A->extent() : B->extent();
    if (left.cols != right.rows) fail_shapes("prod", left, right);
    const element_type type = B->type();
    return computed_from(*A, type, scheduler::shape::of_matrix(left.rows, right.cols), std::move(B),
                         make_counted<sparse_dense_product>(dense_first ? transposed(A) : A, dense_first));
  }

  void compute(const view& result, const scheduler::node& operation) const override {
    const auto A = current_of_shape(*matrix_, "prod", extent_);
    const view B = oriented(operation.child(0).value), C = oriented(result);
    if (!takes_columns_in_turn(*A, B, C)) return multiply_dense(*A, B, C);
    for (std::size_t j = 0; j < C.extent.cols; ++j)
      assign_view(C.column(j), sparse_product(A, extent_, A->arrays().context(), leaf(B.column(j))));
  }

  bool reads(const backend::mem_handle& memory) const override { return matrix_->reads(memory); }

 private:
  // On a CPU, short rows are quicker to read again, in their packed layout, than many long columns side by side.
  static bool takes_columns_in_turn(const csr_storage& A, const view& B, const view& C) {
    const csr_arrays& arrays = A.arrays();
    return device_specific::profile_of(arrays.context()).is_cpu() && !lies_by_rows(B) && !lies_by_rows(C) &&
           arrays.rows >= 16384 && arrays.nnz <= 9 * arrays.rows;
  }

  view oriented(const view& dense) const { return transposes_ ? dense.transposed() : dense; }

  source_pointer matrix_;
  scheduler::shape extent_;
  bool transposes_;
};

template <class Sparse, class Dense>
auto sparse_dense_expression(const Sparse& A, const Dense& B, bool dense_first) {
  require_element<Sparse, element_t<Dense>>();
  return expression_t<element_t<Dense>, 2, op_prod>(sparse_dense_product::of(source_of(A), B.as_tree(), dense_first));
}

}  // namespace detail

namespace linalg {

template <class Sparse, class Dense, danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0,
          danube::detail::require_rank<Dense, 2> = 0>
auto prod(const Sparse& A, const Dense& B) {
  return danube::detail::sparse_dense_expression(A, B, false);
}

template <class Dense, class Sparse, danube::detail::require_rank<Dense, 2> = 0,
          danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0>
auto prod(const Dense& B, const Sparse& A) {
  return danube::detail::sparse_dense_expression(A, B, true);
}

}  // namespace linalg
}  // namespace danube
