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
    multiply_dense(*current_of_shape(*matrix_, "prod", extent_), oriented(operation.child(0).value), oriented(result));
  }

  bool reads(const backend::mem_handle& memory) const override { return matrix_->reads(memory); }

 private:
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
