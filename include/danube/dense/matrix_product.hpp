// The product of two dense matrices, as an expression.
#pragma once

#include "danube/dense/gemm.hpp"
#include "danube/dense/matrix_base.hpp"

namespace danube {
namespace detail {

class dense_matrix_product final : public scheduler::computation {
 public:
  bool takes_expressions() const override { return true; }
  bool takes_scaling() const override { return true; }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    compute_scaled(result, operation, {}, {});
  }

  void compute_scaled(const scheduler::view& result, const scheduler::node& operation, const scheduler::term& product,
                      const scheduler::term& addend) const override {
    gemm_options options;
    const scheduler::view A = factor(operation.children[0], options.conjugate_a);
    const scheduler::view B = factor(operation.children[1], options.conjugate_b);
    planned_product(result, coefficient_of(product, result.type), A, B, coefficient_of(addend, result.type),
                    addend.operand != nullptr ? &addend.operand->value : nullptr, options)
        .run();
  }

 private:
  static scheduler::view factor(const scheduler::tree& operand, bool& is_conjugate) {
    is_conjugate = operand->code == scheduler::op::conj;
    return viewed(is_conjugate ? operand->children[0] : operand);
  }

  static device_specific::coefficient coefficient_of(const scheduler::term& scaled, element_type type) {
    if (scaled.factor == nullptr) return {type, scaled.is_negated ? -1.0 : 1.0};
    device_specific::coefficient number;
    std::memcpy(number.bytes, scaled.factor->constant, sizeof number.bytes);
    if (scaled.is_negated) number.negate(type);
    return number;
  }
};

DANUBE_OUTLINE scheduler::tree dense_matrix_product_of(scheduler::tree A, scheduler::tree B, element_type type) {
  if (A->extent().cols != B->extent().rows) fail_shapes("prod", A->extent(), B->extent());
  const auto extent = scheduler::shape::of_matrix(A->extent().rows, B->extent().cols);
  static const auto* const product = new auto(make_counted<dense_matrix_product>());
  return branch(scheduler::op::computed, type, extent, cast(type, std::move(A)), cast(type, std::move(B)), {},
                *product);
}

}  // namespace detail

namespace linalg {

/// In `C = alpha * prod(A, B) + beta * D` with host numbers, and in its shorter forms, the product is the only kernel.
template <class Left, class Right, danube::detail::require_rank<Left, 2> = 0,
          danube::detail::require_rank<Right, 2> = 0>
auto prod(const Left& A, const Right& B) {
  using namespace danube::detail;
  using T = typename combination<Left, Right>::element;
  return expression_t<T, 2, op_prod>(dense_matrix_product_of(A.as_tree(), B.as_tree(), element_type_of<T>()));
}

}  // namespace linalg
}  // namespace danube
