// The singular value decomposition A = U S V^H of a dense matrix of any shape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "danube/eigen/symmetric/condensed_form.hpp"
#include "danube/eigen/symmetric/operands.hpp"
#include "danube/factorizations/qr_steps.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

enum class singular_vectors : std::uint8_t { none, thin, full };

struct singular_triplets {
  std::vector<double> values;  ///< They descend.
  scheduler::view left, right;
};

/// The first columns of the identity.
DANUBE_COLD scheduler::view identity_like(const scheduler::view& like, std::size_t rows, std::size_t cols) {
  scheduler::view identity = work_matrix(like, rows, cols);
  copy_triangle(identity, identity, matrix_part::whole, true);
  return identity;
}

/// Of the normalised matrix in a `padded_square`, which is given up.
DANUBE_COLD singular_triplets square_svd(scheduler::view& padded, std::size_t size, bool has_vectors,
                                         const normalisation& scale) {
  const element_type real = real_type(padded.type);
  const context ctx = padded.memory.context();
  const condensed_form form = condense(padded, size, false, has_vectors);
  padded = {};
  const real_decomposition bidiagonal =
      divide_and_conquer(form.diagonal, form.off_diagonal, true, real, ctx, has_vectors);
  if (!has_vectors) return {scale.undone(bidiagonal.values), {}, {}};
  const scheduler::view left = reflected(bidiagonal.left, form.reflectors, form.left_taus, 0);
  const scheduler::view right = reflected(bidiagonal.right, form.reflectors.transposed(), form.right_taus, 1);
  return {scale.undone(bidiagonal.values), left, right};
}

/// Of a matrix with at least as many rows as columns. A tall one is first reduced to the R of its QR factorisation.
DANUBE_COLD singular_triplets tall_svd(const scheduler::view& A, bool conjugates, singular_vectors wanted) {
  const std::size_t rows = A.extent.rows, cols = A.extent.cols;
  const normalisation scale("the singular value decomposition", A);
  const scheduler::tree scaled = scale.applied(conjugates ? conjugate_of(leaf(A)) : leaf(A));
  scheduler::view padded = padded_square(A, cols);
  if (rows == cols) {
    assign_view(padded.block(0, 0, cols, cols), scaled);
    return square_svd(padded, cols, wanted != singular_vectors::none, scale);
  }
  const scheduler::view factors = work_matrix(A, rows, cols), taus = work_matrix(A, cols, 1);
  assign_view(factors, scaled);
  factor_qr(factors, taus);
  copy_triangle(padded.block(0, 0, cols, cols), rows_of(factors, 0, cols), matrix_part::upper, false);
  singular_triplets result = square_svd(padded, cols, wanted != singular_vectors::none, scale);
  if (wanted == singular_vectors::none) return result;
  const scheduler::view left = identity_like(A, rows, wanted == singular_vectors::full ? rows : cols);
  assign_view(left.block(0, 0, cols, cols), leaf(result.left));
  apply_reflectors(factors, taus, left, false);
  result.left = left;
  return result;
}

/// The shape of U, or of V, for a matrix with `size` rows, or columns.
inline scheduler::shape vectors_shape(std::size_t size, const scheduler::shape& matrix, singular_vectors wanted) {
  return scheduler::shape::of_matrix(size,
                                     wanted == singular_vectors::full ? size : smaller_of(matrix.rows, matrix.cols));
}

/// The vectors are in new memory.
DANUBE_COLD singular_triplets decompose_singular(const scheduler::tree& matrix, singular_vectors wanted) {
  const scheduler::view A = viewed(matrix);
  if (A.extent.empty()) {
    const auto identity = [&](std::size_t size) {
      return identity_like(A, size, vectors_shape(size, A.extent, wanted).cols);
    };
    return {{}, identity(A.extent.rows), identity(A.extent.cols)};
  }
  if (A.extent.rows >= A.extent.cols) return tall_svd(A, false, wanted);
  singular_triplets result = tall_svd(A.transposed(), true, wanted);
  std::swap(result.left, result.right);
  return result;
}

template <class T>
std::vector<double> decompose_into(const scheduler::tree& A, matrix_base<T>& U, matrix_base<T>& V,
                                   singular_vectors wanted) {
  static_assert(std::is_floating_point_v<real_t<T>>, "a matrix of integers cannot be decomposed; convert it first");
  require_room("the left singular vectors", U, vectors_shape(A->extent().rows, A->extent(), wanted), A);
  require_room("the right singular vectors", V, vectors_shape(A->extent().cols, A->extent(), wanted), A);
  require_apart("svd", U.as_view(), V.as_view());
  singular_triplets result = decompose_singular(A, wanted);
  deliver(U, result.left, A);
  deliver(V, result.right, A);
  return std::move(result.values);
}

}  // namespace detail

namespace linalg {

/// The min(m, n) singular values in descending order.
template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
auto singular_values(const Matrix& A) {
  using namespace danube::detail;
  return as_reals_of<element_t<Matrix>>(decompose_singular(A.as_tree(), singular_vectors::none).values);
}

/// Returns the k = min(m, n) singular values. `U` is empty or m x k, and `V` empty or n x k; either may be A.
template <class Matrix, class Left, class Right, danube::detail::require_rank<Matrix, 2> = 0>
auto thin_svd(const Matrix& A, Left&& U, Right&& V) {
  using namespace danube::detail;
  using T = element_t<Matrix>;
  return as_reals_of<T>(decompose_into<T>(A.as_tree(), U, V, singular_vectors::thin));
}

/// As `thin_svd`, with U of m x m and V of n x n.
template <class Matrix, class Left, class Right, danube::detail::require_rank<Matrix, 2> = 0>
auto full_svd(const Matrix& A, Left&& U, Right&& V) {
  using namespace danube::detail;
  using T = element_t<Matrix>;
  return as_reals_of<T>(decompose_into<T>(A.as_tree(), U, V, singular_vectors::full));
}

/// ViennaCL's form of `full_svd`: `A` becomes S.
template <class T>
void svd(matrix_base<T>& A, matrix_base<T>& U, matrix_base<T>& V) {
  using namespace danube::detail;
  require_room("svd", A, A.as_view().extent, A.as_tree());
  require_apart("svd", A.as_view(), U.as_view());
  require_apart("svd", A.as_view(), V.as_view());
  write_diagonal_matrix(A.as_view(), decompose_into(A.as_tree(), U, V, singular_vectors::full));
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
