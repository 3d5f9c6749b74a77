// What preconditioners share: their matrix as CSR arrays, and the two ways to apply them.
#pragma once

#include <type_traits>

#include "danube/solvers/solve.hpp"
#include "danube/sparse/csr_source.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// The ordered arrays of a sparse matrix, which is uploaded if it is on the host.
template <class Matrix>
csr_arrays csr_of(const Matrix& A) {
  if constexpr (is_sparse_v<Matrix>) {
    return A.to_csr();
  } else {
    return sparse_on_device<typename matrix_element<Matrix>::type>(A).to_csr();
  }
}

/// Replaces a vector on the device or the host by `M.applied_to(v)`.
template <class T, class Preconditioner, class Vector>
void apply_in_place(const Preconditioner& M, Vector& v, const context& ctx) {
  if constexpr (is_operand_v<Vector>) {
    v = M.applied_to(v);
  } else {
    danube::copy(M.applied_to(on_device<T>(v, ctx)), v);
  }
}

/// The base of a preconditioner that takes several launches. Its copies share a computation that never changes.
template <class T>
class computed_preconditioner {
 public:
  static constexpr bool is_costly = true;

  template <class X>
  auto applied_to(const X& r) const {
    static_assert(std::is_same_v<element_t<X>, T>, "the preconditioner and the vector differ in element type");
    return expression_t<T, 1, op_prod>(node_for(r.as_tree()));
  }

  template <class Vector>
  void apply(Vector& v) const {
    apply_in_place<T>(*this, v, context_);
  }

 protected:
  /// From now on `inverse` computes M^-1 r, for vectors of the size and context of A.
  void use(counted_ptr<const scheduler::computation> inverse, const csr_arrays& A) {
    inverse_.swap(inverse);
    extent_ = A.extent();
    context_ = A.context();
  }

 private:
  scheduler::tree node_for(const scheduler::tree& r) const {
    if (r->extent().rows != extent_.rows) fail_shapes("a preconditioner", extent_, r->extent());
    return branch(scheduler::op::computed, r->type(), r->extent(), r, {}, {}, inverse_,
                  extent_.empty() ? nullptr : &backend::detail::permanent(context_));
  }

  counted_ptr<const scheduler::computation> inverse_;
  scheduler::shape extent_;
  context context_;
};

}  // namespace danube::detail
DANUBE_COLD_END
