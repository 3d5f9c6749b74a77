// What a preconditioner keeps of its matrix's pattern for `update`, and the check that a new matrix has the same.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>

#include "danube/sparse/csr_source.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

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

}  // namespace danube::detail
DANUBE_COLD_END
