// The operations on dense matrices, their factorisations and their eigenvalues.
#pragma once

#include "sweep/operands.hpp"

namespace sweep {

struct matrix_form {
  const char* name;
  bool by_rows;
  std::size_t margin;
  /// The columns if positive and the rows if negative; 0 for a square.
  int thin_side;

  std::size_t rows(std::size_t entries) const {
    if (thin_side == 0) return side_of(entries, 2);
    return thin_side < 0 ? static_cast<std::size_t>(-thin_side) : entries / static_cast<std::size_t>(thin_side);
  }
  std::size_t cols(std::size_t entries) const { return thin_side == 0 ? rows(entries) : entries / rows(entries); }

  template <class T>
  matrix_base<T> of(std::size_t rows, std::size_t cols) const {
    return sample<T>(rows, cols, by_rows, margin);
  }
};

inline constexpr matrix_form matrix_forms[] = {
    {"by rows", true, 0, 0},           {"by columns", false, 0, 0},     {"range", true, 3, 0},
    {"3 columns by rows", true, 0, 3}, {"3 rows by rows", true, 0, -3}, {"20 columns by columns", false, 0, 20}};

template <class T>
void time_matrices(sheet& out, std::size_t entries, const matrix_form& form) {
  out.form = form.name;
  const std::size_t rows = form.rows(entries), cols = form.cols(entries);
  const double m = real(rows), n = real(cols), all = m * n;
  const matrix_base<T> A = form.of<T>(rows, cols), B = form.of<T>(rows, cols), turned = form.of<T>(cols, rows);
  matrix_base<T> C = form.of<T>(rows, cols);
  vector<T> x = sample<T>(cols), y = sample<T>(rows), result(rows), turned_result(cols);
  scalar<T> s = T();
  out.row("clear", moving<T>(all), [&] { C.clear(); });
  out.row("triad", moving<T>(3 * all), [&] { C = A + 2 * B; });
  out.row("transpose", moving<T>(2 * all), [&] { C = trans(turned); });
  out.row("sum with a transpose", moving<T>(3 * all), [&] { C = A + trans(turned); });
  out.row("outer_prod", moving<T>(2 * all + m + n), [&] { C += 2 * outer_prod(y, x); });
  out.row("product with a vector", moving<T>(all + m + n), [&] { result = prod(A, x); });
  out.row("transposed product with a vector", moving<T>(all + m + n), [&] { turned_result = prod(trans(A), y); });
  out.row("row sums", moving<T>(all + m), [&] { result = row_sum(A); });
  out.row("column sums", moving<T>(all + n), [&] { turned_result = column_sum(A); });
  out.row("norm_frobenius", moving<T>(all), [&] { s = norm_frobenius(A); });
  std::vector<std::vector<T>> host(rows, std::vector<T>(cols));
  out.row("copy to the host", transferring(moving<T>(all)), [&] { copy(A, host); });
  out.row("copy from the host", transferring(moving<T>(all)), [&] { copy(host, C); });
  if (rows != cols) return;
  out.row("identity", moving<T>(all), [&] { C = identity_matrix<T>(rows); });
  out.row("diagonal matrix", moving<T>(all), [&] { C = diag(x); });
  out.row("transpose in place", moving<T>(2 * all), [&] { C = trans(C); });
}

template <class T>
void time_square_factorizations(sheet& out, std::size_t size, const matrix_form& form) {
  const double n = real(size), square = n * n, cube = n * square;
  const matrix_base<T> B = form.of<T>(size, size);
  matrix_base<T> A = form.of<T>(size, size), X = form.of<T>(size, size);
  A = B + element_conj(trans(B)) + 2 * n * matrix<T>(identity_matrix<T>(size));
  const vector<T> b = sample<T>(size);
  vector<T> x(size);
  const lu_factorization<T> lu(B);
  out.row("dense lower solve", moving<T>(square / 2), [&] { x = solve(A, b, lower_tag()); });
  out.row("dense transposed solve", moving<T>(square / 2), [&] { x = solve(trans(A), b, upper_tag()); });
  out.row("dense lower solve of a matrix", moving<T>(3 * square, cube), [&] { X = solve(A, B, lower_tag()); });
  out.row("solve with LU", moving<T>(square), [&] { x = lu.solve(b); });
  out.row("LU without pivoting", moving<T>(2 * square, 2 * cube / 3), [&] { lu_factorize(X = A); });
  out.row("Cholesky", moving<T>(2 * square, cube / 3), [&] { static_cast<void>(cholesky_factorization<T>(A)); });
  out.row("inverse", moving<T>(2 * square, 2 * cube), [&] { X = inverse(B); });
}

template <class T>
void time_factorizations(sheet& out, std::size_t entries, const matrix_form& form) {
  out.form = form.name;
  const std::size_t rows = form.rows(entries), cols = form.cols(entries), least = std::min(rows, cols);
  const double all = real(rows * cols), k = real(least), lu_work = all * k - k * k * k / 3;
  const matrix_base<T> A = form.of<T>(rows, cols), B = form.of<T>(least, least);
  matrix_base<T> C = form.of<T>(rows, cols), gram = form.of<T>(least, least);
  out.row("product", moving<T>(2 * all, 2 * all * k), [&] { rows >= cols ? C = prod(A, B) : C = prod(B, A); });
  out.row("product with its transpose", moving<T>(all, 2 * all * k),
          [&] { rows >= cols ? gram = prod(trans(A), A) : gram = prod(A, trans(A)); });
  out.row("LU", moving<T>(2 * all, lu_work), [&] { static_cast<void>(lu_factorization<T>(A)); });
  out.row("QR", moving<T>(2 * all, 2 * lu_work), [&] { static_cast<void>(qr_factorization<T>(A)); });
  const vector<T> b = sample<T>(rows);
  out.row("least_squares", moving<T>(2 * all, 2 * lu_work), [&] { static_cast<void>(least_squares(A, b)); });
  if (rows == cols) time_square_factorizations<T>(out, rows, form);
}

/// The operation counts are those of Golub and Van Loan's "Matrix Computations".
template <class T>
void time_spectra(sheet& out, std::size_t size) {
  out.form = "by rows";
  const double square = real(size * size), cube = square * real(size);
  const matrix<T> A = sample<T>(size, size, true), S = A + element_conj(trans(A));
  matrix<T> U, V;
  matrix<std::complex<double>> W;
  out.row("symmetric_eigenvalues", moving<T>(square, 4 * cube / 3), [&] { symmetric_eigenvalues(S); });
  out.row("symmetric_eigenvectors", moving<T>(2 * square, 9 * cube), [&] { symmetric_eigenvectors(S, U); });
  out.row("singular_values", moving<T>(square, 8 * cube / 3), [&] { singular_values(A); });
  out.row("thin_svd", moving<T>(3 * square, 21 * cube), [&] { thin_svd(A, U, V); });
  out.row("general_eigenvalues", moving<T>(square, 10 * cube), [&] { general_eigenvalues(A); });
  out.row("general_eigenvectors", moving<T>(2 * square, 25 * cube), [&] { general_eigenvectors(A, W); });
}

}  // namespace sweep
