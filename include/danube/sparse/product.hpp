// The product of a sparse matrix or a matrix-free operator with a vector.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "danube/dense/vector.hpp"

namespace danube {
namespace detail {

/// The base of every sparse matrix, which must offer `size1()`, `size2()`, `times(tree)` and `to_csr()`.
template <class T>
struct sparse_matrix {
  using value_type = scalar<T>;
  using cpu_value_type = T;
  using size_type = std::size_t;
  using handle_type = backend::mem_handle;
};

DANUBE_OUTLINE scheduler::tree sparse_product(counted_ptr<const scheduler::sparse_operand> matrix,
                                              const scheduler::shape& extent, const context& ctx, scheduler::tree x) {
  if (extent.cols != x->extent().rows) fail_shapes("prod", extent, x->extent());
  const element_type type = x->type();
  return branch(scheduler::op::sparse_product, type, scheduler::shape::of_vector(extent.rows), std::move(x), {}, {},
                std::move(matrix), extent.rows == 0 ? nullptr : &backend::detail::permanent(ctx));
}

/// Whether `Operator` has `size1()` and `apply(x, y)` for vectors of T.
template <class Operator, class T, class = void>
inline constexpr bool is_matrix_free_v = false;
template <class Operator, class T>
inline constexpr bool
    is_matrix_free_v<Operator, T,
                     std::void_t<decltype(std::declval<const Operator&>().size1()),
                                 decltype(std::declval<const Operator&>().apply(std::declval<const vector<T>&>(),
                                                                                std::declval<vector<T>&>()))>> = true;

/// Runs the user's code on vectors. Their own kernels see only buffers, so each vector starts its buffer and is packed.
template <class T>
class user_computation : public scheduler::computation {
 public:
  void compute(const scheduler::view& result, const scheduler::node& operation) const final {
    const scheduler::view& input = operation.child(0).value;
    const vector<T> x(fills_buffer(input) ? input : evaluated(operation.children[0], input.type));
    vector<T> y(fills_buffer(result) ? result : allocate_view(result.type, result.extent, result.memory.context()));
    run(x, y);
    assign_view(result, y.as_tree());
  }

 private:
  virtual void run(const vector<T>& x, vector<T>& y) const = 0;

  static bool fills_buffer(const scheduler::view& entries) {
    return entries.at.offset == 0 && entries.is_contiguous_vector();
  }
};

/// `Held` is a reference to the operator or, if that was a temporary, the operator itself.
template <class T, class Held>
class matrix_free_product : public user_computation<T> {
 public:
  explicit matrix_free_product(Held&& held) : held_(std::forward<Held>(held)) {}

 private:
  void run(const vector<T>& x, vector<T>& y) const override { held_.apply(x, y); }

  Held held_;
};

}  // namespace detail

namespace linalg {

template <class Sparse, class X, danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0,
          danube::detail::require_rank<X, 1> = 0>
auto prod(const Sparse& A, const X& x) {
  using T = typename Sparse::cpu_value_type;
  static_assert(std::is_same_v<T, danube::detail::element_t<X>>,
                "an expression may not mix element types; convert with linalg::element_cast<T>");
  return danube::detail::expression_t<T, 1, op_prod>(A.times(x.as_tree()));
}

/// Calls `A.apply(x, y)`, which must set all of y, when the expression is evaluated.
template <
    class Operator, class X, danube::detail::require_rank<X, 1> = 0,
    danube::detail::require<danube::detail::is_matrix_free_v<std::decay_t<Operator>, danube::detail::element_t<X>>> = 0>
auto prod(Operator&& A, const X& x) {
  using namespace danube::detail;
  using T = element_t<X>;
  const auto extent = scheduler::shape::of_vector(static_cast<std::size_t>(A.size1()));
  if constexpr (has_two_sizes_v<std::decay_t<Operator>>) {
    if (static_cast<std::size_t>(A.size2()) != x.size()) fail_shapes("prod", host_shape(A), x.as_tree()->extent());
  }
  return expression_t<T, 1, op_prod>(
      branch(scheduler::op::computed, element_type_of<T>(), extent, x.as_tree(), {}, {},
             danube::detail::make_counted<matrix_free_product<T, Operator>>(std::forward<Operator>(A))));
}

}  // namespace linalg
}  // namespace danube
