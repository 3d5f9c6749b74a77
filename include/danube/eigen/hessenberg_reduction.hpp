// The blocked reduction of a square matrix to Hessenberg form. The host works on a narrow panel, and the device makes
// all products with the rest of the matrix (G. Quintana-Orti and R. van de Geijn, 2006; S. Tomov et al., 2010).
#pragma once

#include <algorithm>
#include <cstddef>

#include "danube/eigen/blocks.hpp"
#include "danube/eigen/host/reflector.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

/// A square matrix H below the matrix Z that gathers its transformations, so that one product changes the columns of
/// both. Z has no rows if only eigenvalues are wanted.
struct similarity {
  view both;

  std::size_t size() const { return both.extent.cols; }
  std::size_t rows_of_z() const { return both.extent.rows - size(); }
  view h(std::size_t row, std::size_t col, std::size_t rows, std::size_t cols) const {
    return both.block(rows_of_z() + row, col, rows, cols);
  }
  /// Z and the rows of H before `end_row`.
  view above(std::size_t end_row, std::size_t col, std::size_t cols) const {
    return both.block(0, col, rows_of_z() + end_row, cols);
  }
};

/// The reflectors of a panel make Q = I - U V^H, and Y is the rest of the matrix times U.
template <class W>
struct hessenberg_panel {
  host::small_matrix<W> entries, U, V, Y;

  /// `panel` holds the columns to reduce, and `rest` all but the first of them and those to their right; both begin one
  /// row below the panel's first diagonal entry.
  hessenberg_panel(const view& panel, const view& rest)
      : entries(panel), U(entries.rows(), entries.cols()), V(U), Y(U) {
    const view work = new_columns(rest, entries.rows(), 2);
    for (std::size_t j = 0; j < entries.cols(); ++j) {
      const W tau = reflect(j);
      const std::size_t length = entries.rows() - j;
      const view v = work.block(0, 0, length, 1), y = columns_of(work, 1, 1);
      V.block(j, j, length, 1).write_to(v);
      assign_view(y.column(0), dense_product(leaf(columns_of(rest, j, length)), leaf(v.column(0)), rest.type));
      Y.set_block(0, j, host::small_matrix<W>(y));
      append(j, tau);
    }
  }

 private:
  /// Applies the reflectors so far to column j from both sides, and makes the next from it.
  W reflect(std::size_t j) {
    const std::size_t rows = entries.rows();
    W* const column = entries.column(j);
    for (std::size_t i = 0; i < j; ++i) host::add_multiple(column, -conjugated(V(j - 1, i)), Y.column(i), rows);
    host::small_matrix<W> shares(j, 1);
    for (std::size_t i = 0; i < j; ++i) shares(i, 0) = host::dot(U.column(i), column, rows);
    for (std::size_t i = 0; i < j; ++i) host::add_multiple(column, -shares(i, 0), V.column(i), rows);
    std::copy(column + j, column + rows, &V(j, j));
    const host::reflector<W> next(&V(j, j), rows - j);
    next.write_image(column + j);
    return next.tau();
  }

  void append(std::size_t j, W tau) {
    const std::size_t rows = entries.rows();
    std::copy_n(V.column(j), rows, U.column(j));
    for (std::size_t i = 0; i < j; ++i) {
      const W overlap = host::dot(V.column(i), V.column(j), rows);
      for (auto* const M : {&U, &Y}) host::add_multiple(M->column(j), -overlap, M->column(i), rows);
    }
    for (auto* const M : {&U, &Y}) host::scale(M->column(j), tau, rows);
  }
};

/// H becomes Q^H H Q, with zeros below the subdiagonal, and Z becomes Z Q. W is the wide type of their entries.
template <class W>
void reduce_to_hessenberg(const similarity& A) {
  const std::size_t size = A.size(), widest = 32;
  for (std::size_t k = 0; k + 2 < size; k += widest) {
    const std::size_t rows = size - k - 1, width = std::min(widest, rows), later = size - k - width;
    const hessenberg_panel<W> panel(A.h(k + 1, k, rows, width), A.h(k + 1, k + 1, rows, rows));
    panel.entries.write_to(A.h(k + 1, k, rows, width));
    const view U = panel.U.beside(A.both), V = panel.V.beside(A.both);
    const view above = A.above(k + 1, k + 1, rows), right = A.h(k + 1, k + width, rows, later);
    subtract_product(above, product_of(above, U), adjoint(V));
    subtract_product(right, panel.Y.beside(A.both), adjoint(V.block(width - 1, 0, later, width)));
    subtract_product(right, V, product_of(adjoint(U), right));
  }
}

}  // namespace danube::detail::spectral
DANUBE_COLD_END
