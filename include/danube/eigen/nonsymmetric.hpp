// All eigenvalues and eigenvectors of any square dense matrix, real or complex.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/eigen/host/balancing.hpp"
#include "danube/eigen/multishift_qr.hpp"
#include "danube/eigen/triangular_eigenvectors.hpp"

namespace danube {
namespace linalg {

/// What is done to a matrix before its eigenvalues are computed.
enum class balancing {
  full,           ///< Rows and columns are permuted towards a triangle, and scaled to similar norms.
  permuting_only  ///< For matrices whose tiny entries are noise, which scaling would magnify.
};

}  // namespace linalg

namespace detail::spectral {

struct general_eigenpairs {
  std::vector<host::complex> values;
  host::small_matrix<host::complex> vectors;
};

/// Gives x the length 1, and makes its largest entry real and positive. With `is_real`, all entries become real.
inline void normalise_eigenvector(host::complex* x, std::size_t size, bool is_real) {
  const auto is_smaller = [](host::complex a, host::complex b) { return rough_abs(a) < rough_abs(b); };
  host::complex* const largest = std::max_element(x, x + size, is_smaller);
  host::scale(x, 1.0 / *largest, size);
  *largest = 1;
  if (is_real) std::for_each(x, x + size, [](host::complex& entry) { entry.imag(0); });
  long double squares = 0;
  for (std::size_t i = 0; i < size; ++i) squares += x[i].real() * x[i].real() + x[i].imag() * x[i].imag();
  const auto length = static_cast<double>(std::sqrt(squares));
  std::for_each(x, x + size, [length](host::complex& entry) { entry /= length; });
}

/// The eigenvectors, not normalised, of the matrix with this Schur decomposition and these eigenvalues.
template <class W>
DANUBE_COLD host::small_matrix<host::complex> schur_eigenvectors(const similarity& schur,
                                                                 const std::vector<host::complex>& values) {
  using small = host::small_matrix<host::complex>;
  const std::size_t size = schur.size();
  small T(host::small_matrix<W>(schur.h(0, 0, size, size))), Z(host::small_matrix<W>(schur.above(0, 0, size)));
  for (std::size_t k = 0; k < size && !is_complex_v<W>; ++k) {
    if (values[k].imag() > 0) host::triangularise_block(T, Z, k, values[k]);
  }
  view like = schur.both;
  like.type = needs_double(like.type) ? element_type::c64 : element_type::c32;
  const double epsilon = epsilon_of(like.type);
  const double least_gap = std::max(epsilon * host::largest_entry(values.data(), size), host::vanishing(epsilon));
  return small(product_of(Z.beside(like), triangular_eigenvectors(T.beside(like), least_gap)));
}

/// Whether the residuals are within rounding of the largest entry, going by their sum with arbitrary phases.
template <class W>
bool has_small_residuals(const host::small_matrix<W>& A, const general_eigenpairs& found, double epsilon) {
  const std::size_t size = A.rows();
  host::small_matrix<host::complex> mixture(size, 1), residual(size, 1);
  for (std::size_t k = 0; k < size; ++k) {
    const host::complex phase = std::polar(1.0, static_cast<double>(k * k));
    host::add_multiple(mixture.column(0), phase, found.vectors.column(k), size);
    host::add_multiple(residual.column(0), phase * found.values[k], found.vectors.column(k), size);
  }
  residual.add_product(-1, host::small_matrix<host::complex>(A), mixture);
  return residual.largest() <= 8 * static_cast<double>(size) * epsilon * A.largest();
}

template <class W>
DANUBE_COLD general_eigenpairs general_eigen(const view& A, bool with_vectors, linalg::balancing kind) {
  const std::size_t size = square_size(A.extent.rows, A.extent.cols);
  if (size == 0) return {};
  const host::small_matrix<W> given(A);
  if (!given.is_finite()) fail<std::invalid_argument>("the matrix has an entry that is not finite");
  const host::balanced_matrix<W> balanced(given, kind == linalg::balancing::full);

  const similarity work{new_columns(A, with_vectors ? 2 * size : size, size)};
  balanced.entries.write_to(work.h(0, 0, size, size));
  host::small_matrix<W>(work.rows_of_z(), size, 1).write_to(work.above(0, 0, size));
  reduce_to_hessenberg(work);
  general_eigenpairs found{multishift_qr<W>(work).run(), {}};

  if (with_vectors) found.vectors = schur_eigenvectors<W>(work, found.values);
  for (std::size_t k = 0; k < found.vectors.cols(); ++k) {
    host::complex* const x = found.vectors.column(k);
    if (!is_complex_v<W> && found.values[k].imag() < 0) {
      std::transform(x - size, x, x, [](host::complex entry) { return std::conj(entry); });
    } else {
      balanced.restore_eigenvector(x);
      normalise_eigenvector(x, size, !is_complex_v<W> && found.values[k].imag() == 0);
    }
  }
  for (host::complex& value : found.values) value = balanced.original_eigenvalue(value);
  // Undoing the scaling can magnify the errors of the vectors (D. Watkins, 2006).
  if (with_vectors && balanced.is_scaled() && !has_small_residuals(given, found, epsilon_of(A.type))) {
    return general_eigen<W>(A, true, linalg::balancing::permuting_only);
  }
  return found;
}

template <class Matrix>
general_eigenpairs general_eigen(const Matrix& A, bool with_vectors, linalg::balancing kind) {
  static_assert(std::is_floating_point_v<real_t<element_t<Matrix>>>, "eigenvalues need floating-point elements");
  return general_eigen<host::wide_t<element_t<Matrix>>>(viewed(A.as_tree()), with_vectors, kind);
}

/// Replaces each conjugate pair of a real matrix by the real and imaginary parts of its first member: in the vectors
/// as two columns, and in the diagonal matrix of the values as the block (re im; -im re).
inline void write_real_form(const general_eigenpairs& found, const view& values, const view& vectors) {
  const std::size_t size = found.values.size();
  host::small_matrix<double> D(size, size), Q(size, size);
  for (std::size_t k = 0; k < size; ++k) {
    const double imag = found.values[k].imag();
    D(k, k) = found.values[k].real();
    if (imag != 0) D(k, imag > 0 ? k + 1 : k - 1) = imag;
    for (std::size_t i = 0; i < size; ++i)
      Q(i, k) = imag < 0 ? -found.vectors(i, k).imag() : found.vectors(i, k).real();
  }
  D.write_to(values);
  Q.write_to(vectors);
}

}  // namespace detail::spectral

DANUBE_COLD_BEGIN
namespace linalg {

/// In no particular order, but a real matrix has its conjugate pairs side by side, the upper member first.
template <class Matrix, danube::detail::require_rank<Matrix, 2> = 0>
auto general_eigenvalues(const Matrix& A, balancing kind = balancing::full) {
  using value = std::complex<real_t<danube::detail::element_t<Matrix>>>;
  using namespace danube::detail::spectral;
  return rounded<value>(general_eigen(A, false, kind).values);
}

/// Returns the eigenvalues, and sets the columns of the complex matrix V to eigenvectors of length 1. An empty V is
/// resized.
template <class Matrix, class Vectors, danube::detail::require_rank<Matrix, 2> = 0,
          danube::detail::require_rank<Vectors, 2> = 0>
auto general_eigenvectors(const Matrix& A, Vectors&& V, balancing kind = balancing::full) {
  using namespace danube::detail::spectral;
  using value = std::complex<real_t<danube::detail::element_t<Matrix>>>;
  static_assert(std::is_same_v<danube::detail::element_t<Vectors>, value>,
                "the eigenvectors are complex, in the matrix's precision");
  const view target = room_for_vectors<value>(V, A.size1(), A.size1(), A.context());
  const general_eigenpairs found = general_eigen(A, true, kind);
  found.vectors.write_to(target);
  adopt_vectors<value>(V, target);
  return rounded<value>(found.values);
}

/// The eigenvalues of a real matrix as real and imaginary parts. A becomes the block diagonal D, and Q the real
/// vectors, with A Q = Q D for the A that was given.
template <class T>
void qr_method_nsm(matrix_base<T>& A, matrix_base<T>& Q, std::vector<T>& real_parts, std::vector<T>& imaginary_parts) {
  using namespace danube::detail::spectral;
  static_assert(!is_complex_v<T>, "qr_method_nsm takes real matrices; general_eigenvectors takes any");
  const view target = room_for_vectors(Q, A.size1(), A.size1(), A.context());
  if ((!target.extent.empty() && overlap(A.as_view(), target)) || &real_parts == &imaginary_parts) {
    danube::detail::fail<std::invalid_argument>("the results of qr_method_nsm must not share memory");
  }
  const general_eigenpairs found = general_eigen(A, true, balancing::full);
  write_real_form(found, A.as_view(), target);
  adopt_vectors(Q, target);
  real_parts.clear();
  imaginary_parts.clear();
  for (const host::complex& value : found.values) {
    real_parts.push_back(static_cast<T>(value.real()));
    imaginary_parts.push_back(static_cast<T>(value.imag()));
  }
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
