// Matrices and preconditioners of every kind as one type, so that each solver is compiled once for an element type.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "danube/dense/matrix_functions.hpp"
#include "danube/sparse/compressed_matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace linalg {

/// The identity as a preconditioner.
struct no_precond {
  template <class Vector>
  void apply(Vector& /*v*/) const {}
};

}  // namespace linalg

namespace detail {

/// Whether a preconditioner gives M^-1 r as an expression, `applied_to(r)`, which a solver then fuses with its own
/// work.
template <class Preconditioner, class T, class = void>
inline constexpr bool is_lazy_v = false;
template <class Preconditioner, class T>
inline constexpr bool is_lazy_v<
    Preconditioner, T,
    std::void_t<decltype(std::declval<const Preconditioner&>().applied_to(std::declval<const vector<T>&>()))>> = true;

/// Whether such a preconditioner declares `static constexpr bool is_costly = true`. A solver then looks at its stopping
/// test after every iteration, so that it never applies the preconditioner in vain.
template <class Preconditioner, class = void>
inline constexpr bool is_costly_v = false;
template <class Preconditioner>
inline constexpr bool is_costly_v<Preconditioner, std::enable_if_t<Preconditioner::is_costly>> = true;

/// Whether the rows of a matrix are spread over processes. It then has `as_map()`, `transposed_map()`, `row_shape()`,
/// `column_shape()`, and `together(work)`, which raises an error of any process on all.
template <class Matrix, class = void>
inline constexpr bool is_distributed_v = false;
template <class Matrix>
inline constexpr bool is_distributed_v<Matrix, std::enable_if_t<Matrix::is_distributed>> = true;

/// A process's parts of a distributed sparse matrix.
class distributed_storage : public scheduler::attachment {
 public:
  using conversion = counted_ptr<const csr_storage> (*)(const csr_storage& part, double factor);

  virtual scheduler::tree times(const scheduler::tree& x) const = 0;
  /// The matrix of the converted parts.
  virtual counted_ptr<const scheduler::attachment> converted(conversion convert, double factor) const = 0;
};

template <class T, class Preconditioner>
class applied_in_place : public user_computation<T> {
 public:
  explicit applied_in_place(const Preconditioner& preconditioner) : preconditioner_(preconditioner) {}

 private:
  void run(const vector<T>& x, vector<T>& y) const override {
    y = x;
    preconditioner_.apply(y);
  }

  const Preconditioner& preconditioner_;
};

/// Refers to its matrix or preconditioner, which must outlive it.
template <class T>
class linear_map {
  using tree = scheduler::tree;
  using lazy_vector = expression_t<T, 1, op_prod>;

 public:
  /// The identity.
  linear_map() = default;
  using function = tree (*)(const void* held, const tree& x);
  linear_map(const void* held, function apply, bool is_opaque) : held_(held), apply_(apply), is_opaque_(is_opaque) {}

  template <class Matrix>
  static linear_map of_matrix(const Matrix& A) {
    if constexpr (is_distributed_v<Matrix>) {
      return A.as_map();
    } else if constexpr (is_sparse_v<Matrix>) {
      static_assert(std::is_same_v<typename Matrix::cpu_value_type, T>,
                    "the matrix and the right side differ in element type");
      return of_storage(packed_for_solve(A.shared_storage()));
    } else {
      return {&A,
              [](const void* held, const tree& x) {
                return linalg::prod(*static_cast<const Matrix*>(held), lazy_vector(x)).as_tree();
              },
              is_matrix_free_v<Matrix, T>};
    }
  }

  static linear_map of_storage(counted_ptr<const csr_storage> storage) {
    linear_map map;
    map.storage_.swap(storage);
    return map;
  }

  /// Takes a `distributed_storage`.
  static linear_map of_parts(counted_ptr<const scheduler::attachment> parts) {
    const auto apply = [](const void* held, const tree& x) {
      return static_cast<const distributed_storage*>(held)->times(x);
    };
    linear_map map(static_cast<const distributed_storage*>(parts.get()), apply, false);
    map.parts_.swap(parts);
    return map;
  }

  template <class Preconditioner>
  static linear_map of_preconditioner(const Preconditioner& M) {
    if constexpr (std::is_same_v<Preconditioner, linalg::no_precond>) {
      return {};
    } else if constexpr (std::is_same_v<Preconditioner, linear_map>) {
      return M;
    } else if constexpr (is_lazy_v<Preconditioner, T>) {
      return {&M,
              [](const void* held, const tree& r) {
                return static_cast<const Preconditioner*>(held)->applied_to(lazy_vector(r)).as_tree();
              },
              is_costly_v<Preconditioner>};
    } else {
      const auto apply = [](const void* held, const tree& r) {
        return branch(scheduler::op::computed, r->type(), r->extent(), r, {}, {},
                      make_counted<applied_in_place<T, Preconditioner>>(*static_cast<const Preconditioner*>(held)));
      };
      return {&M, apply, true};
    }
  }

  bool is_identity() const { return apply_ == nullptr && !storage_; }
  /// Whether it is costly or runs the user's code, and so must not be applied more often than the iterations need.
  bool is_opaque() const { return is_opaque_; }

  template <class X>
  lazy_vector operator()(const X& x) const {
    return lazy_vector(applied_to(x.as_tree()));
  }

  /// The sparse matrix behind the map, or null.
  const csr_storage* storage() const { return storage_.get(); }
  const distributed_storage* parts() const { return static_cast<const distributed_storage*>(parts_.get()); }

 private:
  DANUBE_COLD tree applied_to(const tree& x) const {
    if (storage_) return sparse_product(storage_, storage_->arrays().extent(), storage_->arrays().context(), x);
    return apply_ != nullptr ? apply_(held_, x) : x;
  }

  const void* held_ = nullptr;
  function apply_ = nullptr;
  counted_ptr<const csr_storage> storage_;
  counted_ptr<const scheduler::attachment> parts_;
  bool is_opaque_ = false;
};

}  // namespace detail
}  // namespace danube
DANUBE_COLD_END
