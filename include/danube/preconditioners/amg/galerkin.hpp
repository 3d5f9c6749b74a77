// The coarse matrix R A P, where R is the transpose of P. All that follows from the patterns is found once.
#pragma once

#include <cstddef>
#include <memory>

#include "danube/preconditioners/amg/formulas.hpp"
#include "danube/sparse/matrix_product.hpp"
#include "danube/sparse/transpose.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

class galerkin_product {
 public:
  struct result {
    csr_arrays restriction, coarse;
  };

  /// Plans for these matrices, which the next product must then get, and returns the entries of A P.
  std::size_t prepare(const csr_arrays& A, const csr_arrays& P) {
    left_.reset();
    right_ = std::make_unique<sparse_multiplier>(A, P);
    right_->spare_columns();
    return right_->entries();
  }

  /// Only the first call after `prepare` changes the object. Later ones must have the same patterns.
  result operator()(const csr_arrays& A, const csr_arrays& P) {
    const bool is_first = !left_;
    const csr_arrays R = is_first ? first_transpose(P) : transpose(P);
    const csr_arrays AP = right_->multiply(A, P);
    if (is_first) left_ = std::make_unique<sparse_multiplier>(R, AP);
    const csr_arrays coarse = left_->multiply(R, AP);
    return {R, coarse};
  }

  void add_to(memory_tally& tally) const {
    tally(pattern_);
    tally(sources_.memory);
    right_->for_each_buffer(tally);
    left_->for_each_buffer(tally);
  }

 private:
  csr_arrays first_transpose(const csr_arrays& P) {
    const keyed_entries sorted =
        sorted_triplets({P.type, P.nnz, P.columns, row_ids_of(P, P.nnz), P.values}, P.cols, P.rows, P.context());
    sources_ = evaluated(leaf(packed_view(sorted.keys(), element_type::u64, P.nnz)), element_type::u32);
    csr_arrays R = distinct_entries(sorted);
    pattern_ = R;
    pattern_.values = {};
    return R;
  }

  csr_arrays transpose(const csr_arrays& P) const {
    const tree values = leaf(packed_view(P.values, P.type, P.nnz));
    csr_arrays R = pattern_;
    R.values = evaluated(branch(op::gather, P.type, sources_.extent, values, leaf(sources_)), P.type).memory;
    return R;
  }

  csr_arrays pattern_;
  view sources_{};  // The place in P of each entry of R.
  std::unique_ptr<sparse_multiplier> right_, left_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
