// All eigenvalues and eigenvectors of a dense symmetric or Hermitian matrix.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/triangular_tags.hpp"
#include "danube/eigen/symmetric/condensed_form.hpp"
#include "danube/eigen/symmetric/operands.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// Sets at least the lower triangle of `target` to that of the normalised matrix.
DANUBE_COLD normalisation load_hermitian(const scheduler::view& target, const scheduler::view& A, matrix_part read) {
  using scheduler::op;
  if (read != matrix_part::whole) {
    copy_triangle(target, read == matrix_part::lower ? A : A.transposed(), matrix_part::lower, false);
    scheduler::tree lower = leaf(target);
    if (is_complex(A.type)) {
      assign_view(diagonal_of(target), element_wise(op::real, real_type(A.type), leaf(diagonal_of(target))));
      if (read == matrix_part::upper) lower = element_wise(op::conj, A.type, lower);
    }
    const normalisation scale("the symmetric eigensolver", target);
    assign_view(target, scale.applied(lower));
    return scale;
  }
  const normalisation scale("the symmetric eigensolver", A);
  assign_view(target, scale.applied(leaf(A)));
  const double asymmetry =
      largest_magnitude(element_wise(op::subtract, A.type, leaf(target), adjoint_of(leaf(target))));
  if (asymmetry > (needs_double(A.type) ? 0x1p-26 : 0x1p-12)) {
    fail<std::invalid_argument>("the matrix is not $0; pass lower_tag or upper_tag to have only one triangle read",
                                {is_complex(A.type) ? "Hermitian" : "symmetric"});
  }
  if (asymmetry > 0) {
    const scheduler::tree sum = element_wise(op::add, A.type, leaf(target), adjoint_of(leaf(target)));
    assign_view(target, times_real(sum, 0.5));
  }
  return scale;
}

/// The eigenvalues in ascending order and, unless `vectors` is null, the eigenvectors in new memory. If the `whole`
/// matrix is read, it must be Hermitian to half its digits.
DANUBE_COLD std::vector<double> hermitian_eigen(const scheduler::tree& matrix, matrix_part read,
                                                scheduler::view* vectors) {
  const std::size_t size = matrix->extent().rows;
  if (matrix->extent().cols != size) {
    fail<std::invalid_argument>("eigenvalues need a square matrix, not $0", {describe(matrix->extent())});
  }
  if (size == 0) {
    if (vectors != nullptr) vectors->extent = matrix->extent();
    return {};
  }
  const scheduler::view A = viewed(matrix);
  scheduler::view padded = padded_square(A, size);
  const context ctx = padded.memory.context();
  const normalisation scale = load_hermitian(padded.block(0, 0, size, size), A, read);
  const condensed_form form = condense(padded, size, true, vectors != nullptr);
  padded = {};
  const real_decomposition tridiagonal =
      divide_and_conquer(form.diagonal, form.off_diagonal, false, real_type(A.type), ctx, vectors != nullptr);
  if (vectors != nullptr) *vectors = reflected(tridiagonal.right, form.reflectors, form.left_taus, 1);
  return scale.undone(tridiagonal.values);
}

/// The part of a matrix that a tag names.
class part_to_read {
 public:
  part_to_read() = default;
  part_to_read(linalg::lower_tag) : part(matrix_part::lower) {}
  part_to_read(linalg::upper_tag) : part(matrix_part::upper) {}

  matrix_part part = matrix_part::whole;
};

}  // namespace detail

namespace linalg {

/// The eigenvalues in ascending order. With `lower_tag` or `upper_tag` only that triangle is read; otherwise a matrix
/// that is not symmetric, or Hermitian, is refused.
template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
auto symmetric_eigenvalues(const Matrix& A, danube::detail::part_to_read read = {}) {
  using namespace danube::detail;
  return as_reals_of<element_t<Matrix>>(hermitian_eigen(A.as_tree(), read.part, nullptr));
}

/// Returns the eigenvalues as well. Column j of `Q`, which is empty or of A's shape and may be A, belongs to value j.
template <class Matrix, class Vectors, danube::detail::require_rank<Matrix, 2> = 0>
auto symmetric_eigenvectors(const Matrix& A, Vectors&& Q, danube::detail::part_to_read read = {}) {
  using namespace danube::detail;
  const scheduler::tree matrix = A.as_tree();
  require_room("the eigenvectors", Q, matrix->extent(), matrix);
  scheduler::view vectors;
  const std::vector<double> values = hermitian_eigen(matrix, read.part, &vectors);
  deliver<element_t<Matrix>>(Q, vectors, matrix);
  return as_reals_of<element_t<Matrix>>(values);
}

/// ViennaCL's form: `D`, a standard or device vector, gets the eigenvalues, and `A` becomes their diagonal matrix.
template <class T, class Values>
void qr_method_sym(matrix_base<T>& A, matrix_base<T>& Q, Values&& D) {
  using namespace danube::detail;
  require_room("qr_method_sym", A, A.as_view().extent, A.as_tree());
  require_apart("qr_method_sym", A.as_view(), Q.as_view());
  if constexpr (is_operand_v<Values>) {
    require_room("the eigenvalues", D, scheduler::shape::of_vector(A.size1()), A.as_tree());
    require_apart("qr_method_sym", D.as_view(), Q.as_view());
    require_apart("qr_method_sym", D.as_view(), A.as_view());
  }
  const std::vector<real_t<T>> values = symmetric_eigenvectors(A, Q);
  write_diagonal_matrix(A.as_view(), {values.begin(), values.end()});
  if constexpr (is_operand_v<Values>) {
    const scheduler::tree diagonal = leaf(diagonal_of(A.as_view()));
    D.assign(is_complex_v<T> ? element_wise(scheduler::op::real, element_type_of<real_t<T>>(), diagonal) : diagonal);
  } else {
    D.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) D[i] = values[i];
  }
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
