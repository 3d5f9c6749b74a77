// The small problems of a block method: orthonormal bases from Gram matrices, and the Rayleigh-Ritz step.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "danube/eigen/host/reflector.hpp"

namespace danube::detail::spectral::host {

[[noreturn]] DANUBE_COLD void fail_indefinite() {
  fail<std::invalid_argument>("the mass matrix is not positive definite");
}

/// Makes a block of vectors orthonormal, and orthogonal to an orthonormal block before it, as far as their inner
/// products tell (A. Stathopoulos and K. Wu, 2002).
template <class W>
class orthonormalisation {
 public:
  /// The rows of `products` stand for both blocks, and its columns for the second.
  explicit orthonormalisation(const small_matrix<W>& products)
      : overlaps_(products.block(0, 0, products.rows() - products.cols(), products.cols())),
        scaling_(products.cols(), products.cols()) {
    const std::size_t count = products.cols();
    small_matrix<W> rest = products.block(overlaps_.rows(), 0, count, count);
    for (std::size_t j = 0; j < count; ++j) {
      const double square = std::real(rest(j, j));
      if (square < 0) fail_indefinite();
      scaling_(j, j) = square > 0 ? 1 / std::sqrt(square) : 0;
    }
    rest.add_product(-1, overlaps_.adjoint(), overlaps_);
    directions_ = hermitian_eigenpairs((rest * scaling_).adjoint() * scaling_);
    if (independence() < -0.1) fail_indefinite();
  }

  /// From 1, if the vectors are all orthogonal, to 0, if they are dependent.
  double independence() const { return directions_.values.front(); }

  /// The new vectors in terms of both blocks. Directions whose squared length is below `noise` are dropped, or else
  /// stretched as if they had that length, so that their next products tell more.
  small_matrix<W> coefficients(double noise, bool drops) const {
    const std::vector<double>& squares = directions_.values;
    const auto first =
        static_cast<std::size_t>(drops ? std::lower_bound(squares.begin(), squares.end(), noise) - squares.begin() : 0);
    small_matrix<W> own = scaling_ * directions_.vectors.block(0, first, squares.size(), squares.size() - first);
    for (std::size_t j = 0; j < own.cols(); ++j) {
      scale(own.column(j), W(1 / std::sqrt(std::max(squares[first + j], noise))), own.rows());
    }
    small_matrix<W> earlier(overlaps_.rows(), own.cols()), both(earlier.rows() + own.rows(), own.cols());
    earlier.add_product(-1, overlaps_, own);
    both.set_block(0, 0, earlier);
    both.set_block(earlier.rows(), 0, own);
    return both;
  }

 private:
  small_matrix<W> overlaps_, scaling_;
  eigenpairs<W> directions_;
};

/// The upper triangular Z with Z^H G Z = I, from the upper triangle of a well-conditioned G.
template <class W>
small_matrix<W> inverse_cholesky(const small_matrix<W>& G) {
  small_matrix<W> Z(G.rows(), G.rows(), 1);
  for (std::size_t j = 0; j < G.rows(); ++j) {
    double square = std::real(G(j, j));
    for (std::size_t i = 0; i < j; ++i) {
      const W overlap = dot(Z.column(i), G.column(j), i + 1);
      add_multiple(Z.column(j), -overlap, Z.column(i), i + 1);
      square -= std::real(times(conjugated(overlap), overlap));
    }
    if (!(square > 0)) fail_indefinite();
    scale(Z.column(j), W(1 / std::sqrt(square)), j + 1);
  }
  return Z;
}

/// The first `count` Ritz pairs of a basis with the Gram matrix G and the projected matrix H, where the basis begins
/// with the Ritz vectors of the last step. After them come orthonormal vectors that span how those in `active` have
/// moved, which keeps the next basis well conditioned (U. Hetmaniuk and R. Lehoucq, 2006).
template <class W>
eigenpairs<W> rayleigh_ritz(const small_matrix<W>& G, const small_matrix<W>& H, std::size_t count,
                            const std::vector<std::size_t>& active) {
  const std::size_t size = G.rows();
  const small_matrix<W> Z = inverse_cholesky(G);
  eigenpairs<W> pairs = hermitian_eigenpairs((H * Z).adjoint() * Z);
  small_matrix<W> kept = pairs.vectors.block(0, 0, size, count);
  small_matrix<W> all(size, count + active.size());
  all.set_block(0, 0, kept);
  std::size_t filled = count;
  for (const std::size_t j : active) {
    W* const move = all.column(filled);
    std::fill_n(move, count, W(0));
    std::copy(kept.column(j) + count, kept.column(j) + size, move + count);
    const double before = std::sqrt(std::real(dot(move, move, size)));
    for (std::size_t i = 0; i < 2 * filled; ++i) {
      const W* const other = all.column(i % filled);
      add_multiple(move, -dot(other, move, size), other, size);
    }
    const double length = std::sqrt(std::real(dot(move, move, size)));
    if (length <= 1e-12 * before || length < 1e-100) continue;
    scale(move, W(1 / length), size);
    ++filled;
  }
  pairs.values.resize(count);
  pairs.vectors = Z * all.block(0, 0, size, filled);
  return pairs;
}

}  // namespace danube::detail::spectral::host
