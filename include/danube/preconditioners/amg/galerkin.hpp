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

  /// Plans for these matrices, which the first product must then get, and returns the entries of A P.
  std::size_t prepare(const csr_arrays& A, const csr_arrays& P) {
    right_ = std::make_unique<sparse_multiplier>(A, P);
    return right_->entries();
  }

  /// Only the first call changes the object. Later ones must have the same patterns.
  result operator()(const csr_arrays& A, const csr_arrays& P) {
    const bool is_first = !left_;
    const csr_arrays R = is_first ? first_transpose(P) : transpose(P);
    const csr_arrays AP = right_->multiply(A, P);
    if (is_first) left_ = std::make_unique<sparse_multiplier>(R, AP);
    const csr_arrays coarse = left_->multiply(R, AP);
    if (is_first) bytes_ = 4 * (2 * R.nnz + AP.nnz + coarse.nnz + 2 * A.rows + 3 * R.rows);
    return {R, coarse};
  }

  /// What it keeps, with the multipliers' lists of rows at their largest.
  std::size_t bytes() const { return bytes_; }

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
  std::size_t bytes_ = 0;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
