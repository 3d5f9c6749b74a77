// Householder reflectors H = I - tau v v^H on views, stored as LAPACK stores them.
//
// Column j of V holds the part of v_j below the diagonal; its entry j is 1 and those above are 0, whatever V holds
// there. Q is H_0 H_1 ... H_(k-1), where k is the size of the vector `tau` and at most either size of V. Nothing is
// checked.
#pragma once

#include <cstddef>

#include "danube/factorizations/substitution.hpp"

namespace danube::detail {

// For the vector (alpha, x), take `scale = scale_for(largest)` of the `largest_part` of all its entries, and the sum of
// `squared_modulus(x_i * scale)`. Then H^H (alpha, x) = (beta, 0) with v = (1, reflector_entry(x_i, h)).
inline constexpr device_specific::program_source reflector_functions{R"cl(
typedef struct { T tau, factor; REAL beta, scale; } reflector;

static reflector make_reflector(T alpha, REAL scaled_squares, REAL scale) {
  const T scaled = alpha * scale;
  // Rounding errors stop shrinking a few units above zero. Their many, nearly equal reflectors would cost orthogonality.
#if IS_DOUBLE
  const REAL noise = scale * DBL_MIN * (1024 * EPSILON);
#else
  const REAL noise = scale * FLT_MIN * (1024 * EPSILON);
#endif
  const bool is_identity = scaled_squares <= noise * noise && imaginary_part(scaled) == 0;
  const REAL beta = -copysign(sqrt(squared_modulus(scaled) + scaled_squares), real_part(scaled));
  reflector h;
  h.tau = is_identity ? (T)(0) : (FROM_REAL(beta) - scaled) / beta;
  h.factor = is_identity ? (T)(0) : reciprocal_near_one(scaled - FROM_REAL(beta));
  h.beta = is_identity ? real_part(alpha) : beta * scale_for(scale);
  h.scale = scale;
  return h;
}

static T reflector_entry(T x, reflector h) { return MULTIPLY(x * h.scale, h.factor); }
)cl",
                                                                     &factor_arithmetic};

inline constexpr device_specific::program_source triangle_copy{R"cl(
KERNEL copy_triangle(global const T* from, window f, global T* to, window t, int side, int unit) {
  const bool by_rows = t.col_step < t.row_step;
  const long length = by_rows ? t.cols : t.rows, lines = by_rows ? t.rows : t.cols;
  const long piece = CPU_SHAPE ? length : 4 * GROUP, pieces = (length + piece - 1) / piece;
  FOR_EACH_TILE(tile, lines * pieces) {
    const long line = tile / pieces, first = tile % pieces * piece;
    for (long k = first + ITEM; k < min(first + piece, length); k += GROUP) {
      const long i = by_rows ? line : k, j = by_rows ? k : line;
      const bool is_read = side * (i - j) > 0 || (i == j && !unit);
      ENTRY(to, t, i, j) = is_read ? ENTRY(from, f, i, j) : FROM_REAL(i == j ? 1 : 0);
    }
  }
})cl",
                                                               &factor_arithmetic};

/// `to` becomes the lower or upper trapezoid of `from`, which may be itself, with zeros elsewhere. With `unit` its
/// diagonal is ones, and with no triangle it has only the diagonal.
DANUBE_OUTLINE void copy_triangle(const scheduler::view& to, const scheduler::view& from, matrix_part part, bool unit) {
  if (to.extent.empty()) return;
  const context ctx = to.memory.context();
  launch(ctx, triangle_copy, "copy_triangle", to.type,
         device_specific::profile_of(ctx).groups_for(to.extent.rows * to.extent.cols / 4),
         {from.memory, kernel_window(from), to.memory, kernel_window(to), static_cast<cl_int>(part), cl_int{unit}});
}

/// Applies a few reflectors at once. With G = V^H V, C loses V Y, where Y solves the triangular system that has G off
/// its diagonal, 1 / tau on it, and V^H C on the right (Joffrain and others, "Accumulating Householder transformations,
/// revisited", 2006).
DANUBE_OUTLINE void apply_reflector_block(const scheduler::view& V, const scheduler::view& tau,
                                          const scheduler::view& C, bool adjoint) {
  const std::size_t count = tau.extent.rows;
  const scheduler::view vectors = work_matrix(C, V.extent.rows, count), G = work_matrix(C, count, count),
                        Y = work_matrix(C, count, C.extent.cols);
  copy_triangle(vectors, V, matrix_part::lower, true);
  gemm(G, 1, vectors.transposed(), vectors, 0, {true});
  gemm(Y, 1, vectors.transposed(), C, 0, {true});
  // G is Hermitian, so the conjugate of its transpose is itself, while tau is conjugated.
  solve_triangular(adjoint ? G.transposed() : G, Y, {adjoint, false, adjoint}, &tau);
  gemm(C, -1, vectors, Y, 1);
}

/// The number of reflectors that are applied at once.
inline std::size_t reflector_block_size(const scheduler::view& C) {
  return device_specific::profile_of(C.memory.context()).is_cpu() ? 64 : 256;
}

/// C becomes Q C, or Q^H C if `adjoint`. It is a vector or matrix with as many rows as V, and shares no entry with the
/// reflectors. If `is_identity`, C is the first columns of the identity, which saves work for Q C.
DANUBE_OUTLINE void apply_reflectors(const scheduler::view& V, const scheduler::view& tau, const scheduler::view& C,
                                     bool adjoint, bool is_identity = false) {
  if (C.extent.empty()) return;
  const std::size_t total = tau.extent.rows, width = reflector_block_size(C);
  const std::size_t blocks = device_specific::divide_up(total, width);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = (adjoint ? block : blocks - 1 - block) * width, count = smaller_of(width, total - first);
    const std::size_t rows = C.extent.rows - first, skipped = is_identity && !adjoint ? first : 0;
    if (skipped >= C.extent.cols) continue;
    apply_reflector_block(V.block(first, first, rows, count), rows_of(tau, first, count),
                          C.block(first, skipped, rows, C.extent.cols - skipped), adjoint);
  }
}

/// `Q`, with as many rows as V and any number of columns, becomes the first columns of Q.
DANUBE_OUTLINE void form_reflector_product(const scheduler::view& V, const scheduler::view& tau,
                                           const scheduler::view& Q) {
  copy_triangle(Q, Q, matrix_part::whole, true);
  apply_reflectors(V, tau, Q, false, true);
}

}  // namespace danube::detail
