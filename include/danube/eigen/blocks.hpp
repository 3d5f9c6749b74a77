// Blocks of vectors on the device, their products, and the matrices in which users receive them.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/dense/gemm.hpp"
#include "danube/dense/matrix.hpp"
#include "danube/factorizations/inspection.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

using scheduler::view;

DANUBE_COLD std::size_t square_size(std::size_t rows, std::size_t cols) {
  if (rows != cols) fail<std::invalid_argument>("eigenvalues need a square matrix, not one of $0 x $1", {rows, cols});
  return rows;
}

/// Uninitialised, packed columns of the type and on the device of `like`.
DANUBE_COLD view new_columns(const view& like, std::size_t rows, std::size_t cols) {
  return allocate_view(like.type, scheduler::shape::of_matrix(rows, cols), like.memory.context().opencl_context(),
                       true);
}

/// A factor of a product.
struct factor {
  factor(view given, bool conjugated = false) : entries(std::move(given)), is_conjugated(conjugated) {}
  view entries;
  bool is_conjugated;
};

DANUBE_COLD factor adjoint(const view& A) { return {A.transposed(), is_complex(A.type)}; }

/// C = alpha A B + beta C, where C shares no entry with A or B.
DANUBE_COLD void multiply(const view& C, const factor& A, const factor& B, double alpha = 1, double beta = 0) {
  gemm_options options;
  options.conjugate_a = A.is_conjugated;
  options.conjugate_b = B.is_conjugated;
  gemm(C, alpha, A.entries, B.entries, beta, options);
}

DANUBE_COLD void subtract_product(const view& C, const factor& A, const factor& B) { multiply(C, A, B, -1, 1); }

/// A B in new memory.
DANUBE_COLD view product_of(const factor& A, const factor& B) {
  view C = new_columns(A.entries, A.entries.extent.rows, B.entries.extent.cols);
  multiply(C, A, B);
  return C;
}

/// Where `count` vectors for V are to be written: its first columns, or new memory if it is empty. V does not change.
template <class T>
view room_for_vectors(const matrix_base<T>& V, std::size_t rows, std::size_t count, const context& ctx) {
  const auto needed = scheduler::shape::of_matrix(rows, count);
  const view given = V.as_tree()->value;
  if (given.extent.empty() && !V.is_view()) return allocate_view(given.type, needed, ctx, !V.row_major());
  if (V.size1() != rows || V.size2() < count) scheduler::fail_shapes("the eigenvectors", needed, given.extent);
  if (!needed.empty()) scheduler::require_same_context(&ctx, &given.memory.context());
  return columns_of(given, 0, count);
}

/// Completes V once its room has been written.
template <class T>
void adopt_vectors(matrix_base<T>& V, const view& room) {
  if (V.as_view().extent.empty() && !V.is_view()) V.own(room);
}

template <class T, class Wide>
std::vector<T> rounded(const std::vector<Wide>& values) {
  std::vector<T> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = static_cast<T>(values[i]);
  return result;
}

}  // namespace danube::detail::spectral
DANUBE_COLD_END
