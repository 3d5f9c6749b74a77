// The base of the distributed preconditioners that are more than element-wise.
#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "danube/mpi/sparse_matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi::detail {

/// A preconditioner of any type, which it owns.
template <class T>
struct any_preconditioner {
  /// The identity.
  any_preconditioner() = default;

  template <class Preconditioner>
  explicit any_preconditioner(const std::shared_ptr<const Preconditioner>& M)
      : owner(M), map(linear_map<T>::of_preconditioner(*M)) {}

  std::shared_ptr<const void> owner;
  linear_map<T> map;
};

/// Copies share one operation, with its work vectors.
template <class T>
class distributed_preconditioner {
 public:
  static constexpr bool is_costly = true;

  template <class X>
  auto applied_to(const X& r) const {
    static_assert(std::is_same_v<element_t<X>, T>, "the preconditioner and the vector differ in element type");
    const tree& operand = r.as_tree();
    require_same_shape("a preconditioner", extent_, operand->extent());
    return expression_t<T, 1, op_prod>(
        branch(op::computed, operand->type(), extent_, operand, {}, {}, inverse_, home_));
  }

  void apply(vector_base<T>& v) const { v = applied_to(v); }

 protected:
  void use(counted_ptr<const distributed_operation> inverse, const sparse_matrix<T>& A) {
    inverse_ = std::move(inverse);
    extent_ = A.row_shape();
    home_ = &backend::detail::permanent(A.context());
  }

 private:
  counted_ptr<const distributed_operation> inverse_;
  shape extent_;
  const context* home_ = nullptr;
};

}  // namespace danube::mpi::detail
DANUBE_COLD_END
