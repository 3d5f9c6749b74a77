// The dense matrix, and with it everything that works on dense matrices and vectors.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/dense/matrix_base.hpp"
#include "danube/dense/matrix_copy.hpp"
#include "danube/dense/matrix_functions.hpp"
#include "danube/dense/matrix_product.hpp"
#include "danube/dense/matrix_proxy.hpp"
#include "danube/dense/vector.hpp"

namespace danube {

/// `Layout` is `row_major` or `column_major`; `Alignment` has no effect.
template <class T, class Layout = row_major, unsigned int Alignment = 1>
class matrix : public matrix_base<T> {
  using base = matrix_base<T>;
  static constexpr bool by_rows = is_row_major<Layout>::value;

 public:
  using typename base::size_type;
  using orientation_functor = Layout;

  matrix() : base(by_rows) {}
  matrix(size_type rows, size_type cols, const danube::context& ctx = {}) : base(rows, cols, by_rows, ctx) {}
  matrix(cl_mem memory, size_type rows, size_type cols)
      : base(backend::wrap(memory, {}), detail::matrix_window::whole(rows, cols, by_rows)) {}
  matrix(T* host, memory_types domain, size_type rows, size_type cols) : matrix(host, domain, rows, rows, cols, cols) {}
  matrix(T* host, memory_types domain, size_type rows, size_type internal_rows, size_type cols, size_type internal_cols)
      : base(host, domain, rows, 0, 1, internal_rows, cols, 0, 1, internal_cols, by_rows) {}

  template <class X, detail::require_rank<X, 2> = 0>
  matrix(const X& x) : base(by_rows) {
    *this = x;
  }

  matrix(const matrix&) = default;
  matrix(matrix&& other) noexcept : base(by_rows) { this->exchange_memory(other); }
  ~matrix() = default;

  matrix& operator=(const matrix&) = default;

  /// Takes the other's memory, whatever its shape. It copies if either is wrapped, or so that views see the entries.
  matrix& operator=(matrix&& other) {  // NOLINT(performance-noexcept-move-constructor)
    if (this->is_view() || other.is_view() || !detail::may_take_memory(this->as_view(), other.as_view())) {
      return *this = other;
    }
    matrix taken(std::move(other));
    this->exchange_memory(taken);
    return *this;
  }

  /// `A = trans(A)` may change the shape; otherwise only an empty matrix does.
  template <class X, detail::require_rank<X, 2> = 0>
  matrix& operator=(const X& x) {
    const scheduler::tree value = detail::tree_for<T>(x);
    if (this->size1() != this->size2() && !this->is_view() && value->code == scheduler::op::view &&
        identical(value->value, detail::transposed(this->as_tree())->value)) {
      this->own(detail::evaluated(value, base::type, !by_rows));
    } else {
      this->assign(value);
    }
    return *this;
  }

  /// New entries, or all if they are not preserved, are zero. A change of shape leaves wrapped memory behind.
  void resize(size_type rows, size_type cols, bool preserve = true) {
    if (rows != this->size1() || cols != this->size2()) {
      this->own(detail::resized(this->as_view(), scheduler::shape::of_matrix(rows, cols), this->context(), !by_rows,
                                preserve));
    } else if (!preserve) {
      this->clear();
    }
  }

  void switch_memory_context(const danube::context& ctx) {
    if (!(ctx == this->context()) || this->as_view().extent.empty())
      this->own(detail::moved_to(this->as_view(), ctx, !by_rows));
  }
};

}  // namespace danube
