// The Householder QR factorisation, least squares, and ViennaCL's functions for them.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "danube/factorizations/factorization_base.hpp"
#include "danube/factorizations/qr_steps.hpp"
#include "danube/factorizations/triangular_solve.hpp"

namespace danube {
namespace detail {

class qr_factors : public stored_factors {
 public:
  DANUBE_OUTLINE qr_factors(const scheduler::tree& A, const std::optional<double>& tolerance)
      : stored_factors(A), tau(column_vector(work_matrix(entries, steps(), 1), 0, steps())) {
    const double lost = chosen_tolerance(tolerance, 8, entries.type);
    const double headroom = headroom_for(require_finite("a QR factorisation", entries), entries.type);
    if (steps() == 0) return;
    factor_qr(entries, tau);
    const host_entries diagonal(leaf(diagonal_of(entries)));
    const scheduler::view all_sums =
        evaluated(sums_where(scheduler::op::greater_equal,
                             scaled_magnitudes(rows_of(entries, 0, steps()).transposed(), headroom)),
                  real_type(entries.type));
    const auto overflow = [](std::size_t j) {
      fail<std::overflow_error>("the QR factorisation overflows in column $0", {j});
    };
    const host_entries sums(leaf(rows_of(all_sums, 0, steps())));
    for (std::size_t j = 0; j < steps(); ++j) {
      if (!std::isfinite(sums.real(j))) overflow(j);
      if (!dependent && diagonal.modulus(j) <= lost / headroom * sums.real(j)) dependent = j;
    }
    if (const auto j = first_beyond(rows_of(all_sums, steps(), cols() - steps()), std::numeric_limits<double>::max()))
      overflow(steps() + *j);
  }

  DANUBE_COLD void apply_q(const scheduler::tree& target, bool adjoint) const {
    apply_reflectors(entries, tau, right_side("a product with Q", entries, rows(), target), adjoint);
  }

  /// The least-squares solution of A X = B or, if `adjoint`, the shortest of A^H X = B.
  DANUBE_COLD scheduler::view solve(const scheduler::tree& B, bool adjoint) const {
    if (rows() < cols()) {
      fail<std::invalid_argument>("a QR factorisation of $0 x $1 cannot solve; least_squares can", {rows(), cols()});
    }
    const scheduler::shape given = B->extent();
    if (given.rows != (adjoint ? cols() : rows())) {
      fail_shapes("a least-squares solve", (adjoint ? entries.transposed() : entries).extent, given);
    }
    if (dependent) {
      throw singular_matrix_exception(
          adjoint ? "the matrix is rank deficient: row $0 (counting from 0) depends on those before it"
                  : "the matrix is rank deficient: column $0 (counting from 0) depends on those before it",
          *dependent);
    }
    const scheduler::view all = allocate_zeros(entries.type, {given.rank, rows(), given.cols}, home, true);
    const scheduler::view R = rows_of(entries, 0, cols()), top = corner(all, cols(), given.cols);
    assign_view(adjoint ? top : all, B);
    if (!adjoint) apply_reflectors(entries, tau, all, true);
    solve_triangular(adjoint ? R.transposed() : R, top, {adjoint, false, adjoint});
    if (adjoint) apply_reflectors(entries, tau, all, false);
    return adjoint ? all : top;
  }

  scheduler::view tau;
  std::optional<std::size_t> dependent;
};

DANUBE_COLD scheduler::view least_squares_solution(const scheduler::tree& A, const scheduler::tree& B,
                                                   const std::optional<double>& tolerance) {
  if (A->extent().rows != B->extent().rows) fail_shapes("a least-squares solve", A->extent(), B->extent());
  const bool is_wide = A->extent().rows < A->extent().cols;
  return qr_factors(is_wide ? adjoint_of(A) : A, tolerance).solve(B, is_wide);
}

/// A container with a copy of the entries.
template <class Container>
Container container_of(const scheduler::view& entries) {
  Container result;
  result.assign(leaf(entries));
  return result;
}

/// The element type of a dense matrix on the device or the host.
template <class Matrix>
auto dense_element(const Matrix& A) {
  if constexpr (is_operand_v<Matrix>) {
    return element_t<Matrix>();
  } else if constexpr (has_traits_v<Matrix>) {
    return typename traits_of<Matrix>::value_type();
  } else {
    return std::decay_t<decltype(host_entry(A, 0, 0))>();
  }
}

/// An operand as it is, and anything else uploaded into a `Container`.
template <class Container, class X>
scheduler::tree uploaded(const X& x, const context& ctx = {}) {
  if constexpr (is_operand_v<X>) {
    return cast(element_type_of<element_t<Container>>(), tree_for<element_t<Container>>(x));
  } else {
    Container copy;
    copy.switch_memory_context(ctx);
    danube::copy(x, copy);
    return copy.as_tree();
  }
}

/// Throws unless the matrix, on the device or the host, can be set to one of the shape.
template <class Matrix>
void require_target_shape(const Matrix& A, const scheduler::shape& extent) {
  if constexpr (is_operand_v<Matrix>) {
    if (A.as_view().extent.empty() && !A.is_view()) return;
  }
  require_host_shape(host_shape(A), extent);
}

/// The factors tau of the reflectors in V.
template <class T>
scheduler::view uploaded_betas(const scheduler::view& V, const std::vector<T>& betas) {
  const std::size_t count = smaller_of(V.extent.rows, V.extent.cols);
  if (betas.size() < count) fail<std::invalid_argument>("$0 reflectors have only $1 betas", {count, betas.size()});
  scheduler::view tau = work_matrix(V, count, 1);
  upload(tau, betas.data());
  return tau;
}

}  // namespace detail

namespace linalg {

/// A = Q R, for any shape; k is the smaller size. Column j counts as dependent on those before it if |R(j, j)| is at
/// most `tolerance`, by default 8 epsilons, times the sum of the magnitudes in R's column.
template <class T>
class qr_factorization : public danube::detail::factorization_base<T, danube::detail::qr_factors> {
  using base = danube::detail::factorization_base<T, danube::detail::qr_factors>;
  using base::factors_;
  using matrix_part = danube::detail::matrix_part;

 public:
  template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
  explicit qr_factorization(const Matrix& A, std::optional<double> tolerance = {})
      : base(danube::detail::tree_for<T>(A), tolerance) {}

  /// The first dependent one among the first k columns.
  std::optional<std::size_t> singular_index() const { return factors_.dependent; }

  /// The first k rows of R. Its diagonal is real.
  matrix<T> r() const { return this->part(factors_.steps(), this->size2(), matrix_part::upper, false); }

  /// The first k columns of Q.
  matrix<T> q() const { return columns_of_q(factors_.steps()); }
  matrix<T> full_q() const { return columns_of_q(this->size1()); }

  /// B, a vector, a matrix or `trans` of one, becomes Q B.
  template <class X, danube::detail::require_right_side<X> = 0>
  void apply_q(X&& B) const {
    factors_.apply_q(danube::detail::overwritten<T>(B), false);
  }

  /// B becomes Q^H B.
  template <class X, danube::detail::require_right_side<X> = 0>
  void apply_adjoint_q(X&& B) const {
    factors_.apply_q(danube::detail::overwritten<T>(B), true);
  }

  /// The X that brings A X nearest to B. A must not be wide; a dependent column throws `singular_matrix_exception`.
  template <class X, danube::detail::require_right_side<X> = 0>
  auto solve(const X& B) const {
    using namespace danube::detail;
    return container_of<dense_solution_t<T, X>>(factors_.solve(tree_for<T>(B), false));
  }

  /// The shortest X with A^H X = B, under the same conditions.
  template <class X, danube::detail::require_right_side<X> = 0>
  auto solve_adjoint(const X& B) const {
    using namespace danube::detail;
    return container_of<dense_solution_t<T, X>>(factors_.solve(tree_for<T>(B), true));
  }

 private:
  matrix<T> columns_of_q(std::size_t count) const {
    matrix<T> Q(this->size1(), count, factors_.home);
    danube::detail::form_reflector_product(factors_.entries, factors_.tau, Q.as_view());
    return Q;
  }
};

template <class Matrix, class... Rest, danube::detail::require_rank<Matrix, 2> = 0>
qr_factorization(const Matrix&, Rest...) -> qr_factorization<danube::detail::element_t<Matrix>>;

/// The X that brings A X nearest to B, and the shortest such if A is wide. Throws `singular_matrix_exception` if the
/// factorisation finds that A lacks full rank.
template <class Matrix, class X, danube::detail::require_rank<Matrix, 2> = 0, danube::detail::require_right_side<X> = 0>
auto least_squares(const Matrix& A, const X& B, std::optional<double> tolerance = {}) {
  using namespace danube::detail;
  using T = typename combination<Matrix, X>::element;
  return container_of<dense_solution_t<T, X>>(
      least_squares_solution(cast(factor_type<T>(), A.as_tree()), B.as_tree(), tolerance));
}

/// A, on the device or the host, becomes R on and above its diagonal, and below it the vectors v of the reflectors
/// I - beta v v^H without their leading ones. Returns a beta for each column. `block_size` has no effect.
template <class Matrix>
auto inplace_qr(Matrix&& A, std::size_t /*block_size*/ = 16) {
  using namespace danube::detail;
  using T = decltype(dense_element(A));
  const qr_factors factors(cast(factor_type<T>(), uploaded<matrix<T>>(A)), {});
  std::vector<T> betas(factors.cols());
  download(leaf(factors.tau), betas.data());
  if constexpr (is_operand_v<Matrix>) {
    assign_view(A.as_target(), leaf(factors.entries));
  } else {
    copy_matrix_to_host<T>(leaf(factors.entries), A);
  }
  return betas;
}

/// Sets the square Q and R, which has the shape of A, from the results of `inplace_qr`.
template <class Matrix, class T, class MatrixQ, class MatrixR>
void recoverQ(const Matrix& A, const std::vector<T>& betas, MatrixQ&& Q, MatrixR&& R) {
  using namespace danube::detail;
  const scheduler::view V = viewed(uploaded<matrix<T>>(A)), tau = uploaded_betas(V, betas);
  matrix<T> full_q(V.extent.rows, V.extent.rows, V.memory.context()),
      full_r(V.extent.rows, V.extent.cols, V.memory.context());
  require_target_shape(Q, full_q.as_view().extent);
  require_target_shape(R, V.extent);
  form_reflector_product(V, tau, full_q.as_view());
  copy_triangle(full_r.as_view(), V, matrix_part::upper, false);
  danube::copy(full_q, Q);
  danube::copy(full_r, R);
}

/// b, a vector on the device or the host or a matrix on the device, becomes Q^H b, given the results of `inplace_qr`.
template <class Matrix, class T, class X>
void inplace_qr_apply_trans_Q(const Matrix& A, const std::vector<T>& betas, X&& b) {
  using namespace danube::detail;
  if constexpr (is_operand_v<X>) {
    const scheduler::tree target = overwritten<T>(b), factors = uploaded<matrix<T>>(A, context_of(*target));
    const scheduler::view given = viewed(factors), B = right_side("a product with Q", given, given.extent.rows, target);
    const scheduler::view V = overlap(given, B) ? working_copy(factors) : given;
    apply_reflectors(V, uploaded_betas(V, betas), B, true);
  } else {
    const matrix<T> V = container_of<matrix<T>>(viewed(uploaded<matrix<T>>(A)));
    vector_base<T> copy(viewed(uploaded<vector<T>>(b, V.context())));
    inplace_qr_apply_trans_Q(V, betas, copy);
    danube::copy(copy, b);
  }
}

}  // namespace linalg
}  // namespace danube
