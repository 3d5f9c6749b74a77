// The steps of the Chow-Patel factorisations, one by one, on the kernels that the preconditioners run.
#pragma once

#include <stdexcept>

#include "danube/preconditioners/factor_kernels.hpp"
#include "danube/preconditioners/kept_pattern.hpp"
#include "danube/preconditioners/preconditioner_base.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

inline constexpr device_specific::program_source neumann_kernel{R"cl(
KERNEL form_neumann_matrix(global const uint* row_ids, global const uint* columns, global const T* values, long count,
                           global const T* diagonal, global T* result) {
  FOR_EACH(k, count) result[k] = row_ids[k] == columns[k] ? (T)(0) : -DIVIDE(values[k], diagonal[row_ids[k]]);
})cl",
                                                                &entry_arithmetic};

DANUBE_COLD csr_arrays triangle_of(const csr_arrays& A, sparse_part side) {
  const entry_pattern triangle(selected_pattern(A, side | diagonal_part));
  return triangle.entries_of(A, triangle.places_in(A));
}

DANUBE_COLD void require_alike(const char* step, const csr_arrays& A, const csr_arrays& B) {
  require_square(step, A.rows, A.cols);
  require_same_shape(step, A.extent(), B.extent());
  if (A.rows > 0) scheduler::require_same_context(&A.context(), &B.context());
}

DANUBE_COLD csr_arrays scaled_like(const csr_arrays& A, const csr_arrays& triangle) {
  require_alike("scaling a triangle", A, triangle);
  const entry_pattern pattern(triangle);
  return pattern.entries_of(triangle, pattern.places_in(triangle), unit_scales(A));
}

/// One sweep of `own`, with its operands checked.
DANUBE_COLD csr_arrays checked_sweep(const csr_arrays& own, const scheduler::tree& a, const csr_arrays& other,
                                     factor_kind kind) {
  require_alike("a sweep", own, other);
  require_same_shape("a sweep", scheduler::shape::of_vector(own.nnz), a->extent());
  if (own.rows == 0) return own;
  for (const csr_arrays* factor : {&own, &other}) {
    if (!have_same_pattern(*factor, selected_pattern(*factor, lower_part | diagonal_part)))
      fail<std::invalid_argument>("a sweep needs lower triangles that store their whole diagonal");
  }
  scheduler::require_same_context(&own.context(), a->home);
  return factor_sweeper(entry_pattern(own), other, kind)
      .swept(evaluated(a, own.type).memory, own, other, device_counters<1>(own.context()));
}

}  // namespace detail

namespace linalg {

/// The lower triangle with the diagonal, on which missing entries become zeros.
template <class T>
void extract_L(const compressed_matrix<T>& A, compressed_matrix<T>& L) {  // NOLINT(readability-identifier-naming)
  L.assign(danube::detail::triangle_of(A.to_csr(), danube::detail::lower_part));
}

/// Both triangles, each with the diagonal.
template <class T>
// NOLINTNEXTLINE(readability-identifier-naming)
void extract_LU(const compressed_matrix<T>& A, compressed_matrix<T>& L, compressed_matrix<T>& U) {
  const danube::detail::csr_arrays upper = danube::detail::triangle_of(A.to_csr(), danube::detail::upper_part);
  extract_L(A, L);
  U.assign(upper);
}

/// L becomes S L S, where S A S has a diagonal of magnitude 1.
template <class T>
void icc_scale(const compressed_matrix<T>& A, compressed_matrix<T>& L) {
  L.assign(danube::detail::scaled_like(A.to_csr(), L.to_csr()));
}

template <class T>
void ilu_scale(const compressed_matrix<T>& A, compressed_matrix<T>& L, compressed_matrix<T>& U) {
  icc_scale(A, L);
  icc_scale(A, U);
}

/// One fixed-point step towards L L^H = A from the values that L holds. `a` has the entries of A in the order of L's.
/// A pivot that fails becomes 1.
template <class T>
void icc_chow_patel_sweep(compressed_matrix<T>& L, const vector_base<T>& a) {
  const danube::detail::csr_arrays last = L.to_csr();
  L.assign(danube::detail::checked_sweep(last, a.as_tree(), last, danube::detail::factor_kind::cholesky));
}

/// The same towards L U = A, where L has a unit diagonal.
template <class T>
void ilu_chow_patel_sweep(compressed_matrix<T>& L, const vector_base<T>& a_lower,
                          compressed_matrix<T>& transposed_upper, const vector_base<T>& a_upper) {
  using namespace danube::detail;
  const csr_arrays lower = L.to_csr();
  const csr_arrays upper = transposed_upper.to_csr();
  const csr_arrays next_lower = checked_sweep(lower, a_lower.as_tree(), upper, factor_kind::unit_lower);
  transposed_upper.assign(checked_sweep(upper, a_upper.as_tree(), lower, factor_kind::transposed_upper));
  L.assign(next_lower);
}

/// Stores the diagonal D of R, and makes R into I - D^-1 R. Throws `zero_on_diagonal_exception` if D has a zero.
template <class T>
void ilu_form_neumann_matrix(compressed_matrix<T>& R, vector<T>& diagonal) {
  using namespace danube::detail;
  const csr_arrays last = R.to_csr();
  const vector<T> found(nonzero_diagonal(last));
  diagonal = found;
  if (last.rows == 0) return;
  const entry_pattern pattern(last);
  const csr_arrays next = pattern.new_matrix();
  launch_for(last, neumann_kernel, "form_neumann_matrix", last.nnz,
             {pattern.row_ids(), last.columns, last.values, device_specific::as_long(last.nnz), found.as_view().memory,
              next.values});
  R.assign(next);
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
