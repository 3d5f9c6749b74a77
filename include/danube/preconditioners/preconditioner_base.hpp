// What preconditioners share: their matrix as CSR arrays, the check of its pattern, and the two ways to apply them.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <utility>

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

inline constexpr device_specific::program_source word_comparison{R"cl(
KERNEL compare_words(global const uint* kept, global const uint* given, long count, global uint* differ) {
  bool same = true;
  FOR_EACH(k, count) same &= kept[k] == given[k];
  if (!same && *differ == 0) atomic_or(differ, 1);
})cl"};

/// Sets `differ` unless the first `bytes`, a multiple of 4, are the same in two buffers in the context of A.
DANUBE_COLD void compare_words(const csr_arrays& A, const backend::mem_handle& one, const backend::mem_handle& other,
                               std::size_t bytes, const device_counters<1>& differ) {
  launch_for(A, word_comparison, "compare_words", bytes / 4,
             {one, other, device_specific::as_long(bytes / 4), differ.memory()});
}

/// Whether ordered matrices have the same pattern, in the same context.
DANUBE_COLD bool have_same_pattern(const csr_arrays& A, const csr_arrays& B) {
  if (A.rows != B.rows || A.cols != B.cols || A.nnz != B.nnz) return false;
  if (A.rows == 0) return true;
  if (&A.context().opencl_context() != &B.context().opencl_context()) return false;
  device_counters<1> differ(A.context());
  compare_words(A, A.offsets, B.offsets, 4 * A.rows, differ);
  compare_words(A, A.columns, B.columns, 4 * A.nnz, differ);
  return *differ.read() == 0;
}

/// A copy of the pattern of an ordered, square matrix.
class kept_pattern {
 public:
  explicit kept_pattern(const csr_arrays& A) : kept_(with_pattern_of(A)) {
    require_square("a preconditioner", A.rows, A.cols);
    kept_.values = {};
  }

  /// Returns A, or throws if it has another pattern or context.
  csr_arrays checked(const csr_arrays& A) const {
    if (!have_same_pattern(A, kept_))
      fail<std::invalid_argument>("update needs the pattern and the context that the preconditioner was made with");
    return A;
  }

 private:
  csr_arrays kept_;
};

/// Puts matrices of one pattern and type in their quickest form for products. Only the first has its pattern analysed.
class repeated_packer {
 public:
  /// Takes arrays that nobody changes.
  counted_ptr<const csr_storage> packed(const csr_arrays& A) {
    if (!structure_) structure_ = inspect(A);
    auto storage = make_counted<const csr_storage>(A, *structure_);
    storage->pack(&packer_);
    return storage;
  }

 private:
  std::optional<csr_structure> structure_;
  layout_packer packer_;
};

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
