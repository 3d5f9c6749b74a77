// The Cholesky factorisation on views.
#pragma once

#include <cstddef>

#include "danube/factorizations/unpivoted_panel.hpp"

namespace danube::detail {

DANUBE_OUTLINE void factor_cholesky_columns(const scheduler::view& A, const unpivoted_panels& panels) {
  const std::size_t rows = A.extent.rows, cols = A.extent.cols;
  if (cols <= panels.width()) return panels.factor(A);
  const std::size_t left = smaller_of(first_half(cols, panels.width()), 512);
  factor_cholesky_columns(columns_of(A, 0, left), panels);
  const scheduler::view L = A.block(left, 0, rows - left, left), rest = A.block(left, left, rows - left, cols - left);
  gemm(rest, -1, L, rows_of(L, 0, cols - left).transposed(), 1, {false, true, matrix_part::lower});
  factor_cholesky_columns(rest, panels);
}

/// The lower triangle of the Hermitian matrix A becomes L, with A = L L^H; the rest is neither read nor written. If A
/// is not positive definite, L's diagonal is NaN from the first pivot that is not positive. Contiguous columns are
/// fastest.
DANUBE_OUTLINE void factor_cholesky(const scheduler::view& A) {
  if (!A.extent.empty()) factor_cholesky_columns(A, unpivoted_panels(A, true));
}

}  // namespace danube::detail
