// The matrix product on views, which the factorisations and the expressions are built on.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>

#include "danube/device_specific/templates/matrix_product.hpp"

namespace danube::detail {

/// The entries of a matrix that are meant; either triangle includes the diagonal.
enum class matrix_part : std::int8_t { upper = -1, whole = 0, lower = 1 };

struct gemm_options {
  bool conjugate_a = false, conjugate_b = false;
  matrix_part written = matrix_part::whole;
  /// The number of products, and the entries from one's operands to the next's.
  std::size_t batch = 1, a_step = 0, b_step = 0, c_step = 0;
};

/// C = alpha A B + beta D, not yet run; without D, the last term is left out. The views must outlive the result.
DANUBE_OUTLINE device_specific::matrix_product planned_product(const scheduler::view& C,
                                                               const device_specific::coefficient& alpha,
                                                               const scheduler::view& A, const scheduler::view& B,
                                                               const device_specific::coefficient& beta,
                                                               const scheduler::view* D, const gemm_options& options) {
  const scheduler::view& addend = D != nullptr ? *D : C;
  device_specific::product_problem problem;
  problem.alpha = alpha;
  problem.beta = beta;
  problem.a = {A.at.offset, A.at.row_step, A.at.col_step, options.a_step};
  problem.b = {B.at.offset, B.at.col_step, B.at.row_step, options.b_step};
  problem.c = {C.at.offset, C.at.row_step, C.at.col_step, options.c_step};
  problem.d = {addend.at.offset, addend.at.row_step, addend.at.col_step, options.c_step};
  problem.rows = C.extent.rows;
  problem.cols = C.extent.cols;
  problem.depth = A.extent.cols;
  problem.side = static_cast<std::int32_t>(options.written);
  problem.has_addend = D != nullptr ? 1 : 0;
  problem.a_sign = options.conjugate_a ? -1 : 1;
  problem.b_sign = options.conjugate_b ? -1 : 1;
  return {C.type, problem, options.batch, A.memory, B.memory, C.memory, addend.memory};
}

/// C = alpha A B + beta C, for views of one type and any steps; C is not read if beta is 0. The caller sees to it that
/// the sizes agree, and that C shares no entry with A or B.
DANUBE_OUTLINE void gemm(const scheduler::view& C, std::complex<double> alpha, const scheduler::view& A,
                         const scheduler::view& B, std::complex<double> beta, const gemm_options& options = {}) {
  if (C.extent.empty() || options.batch == 0) return;
  planned_product(C, {C.type, alpha}, A, B, {C.type, beta}, beta != 0.0 ? &C : nullptr, options).run();
}

}  // namespace danube::detail
