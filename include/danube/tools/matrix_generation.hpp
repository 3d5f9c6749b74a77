// Model problems: finite-difference Laplacians with Dirichlet boundaries, symmetric and positive definite.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/io/device_containers.hpp"
#include "danube/io/host_containers.hpp"

namespace danube::detail {

/// Calls `add(column, value)` for the entries of one row of `grid_stencil`, in ascending order.
template <class Add>
void list_stencil_row(const std::array<std::size_t, 3>& sides, int diagonal, std::size_t row, const Add& add) {
  const auto [nx, ny, nz] = sides;
  const std::size_t x = row % nx;
  const std::size_t y = row / nx % ny;
  const std::size_t z = row / nx / ny;
  if (z > 0) add(row - nx * ny, -1);
  if (y > 0) add(row - nx, -1);
  if (x > 0) add(row - 1, -1);
  add(row, diagonal);
  if (x + 1 < nx) add(row + 1, -1);
  if (y + 1 < ny) add(row + nx, -1);
  if (z + 1 < nz) add(row + nx * ny, -1);
}

/// `diagonal` at each point of a grid, the first axis running fastest, and -1 between neighbours.
template <class T>
host_csr<T> grid_stencil(const std::array<std::size_t, 3>& sides, int diagonal) {
  const auto [nx, ny, nz] = sides;
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double points = real(nx) * real(ny) * real(nz);
  double entries = points;
  for (const std::size_t side : sides) entries += side == 0 ? 0 : 2 * (points - points / real(side));
  if (entries > std::numeric_limits<unsigned>::max()) {
    fail<std::length_error>("a grid of $0 x $1 x $2 points is beyond the limit of 32-bit indices", {nx, ny, nz});
  }

  host_csr<T> A;
  A.rows = A.cols = nx * ny * nz;
  A.offsets.assign(A.rows + 1, 0);
  A.columns.reserve(static_cast<std::size_t>(entries));
  A.values.reserve(static_cast<std::size_t>(entries));
  const auto add = [&](std::size_t column, int value) {
    A.columns.push_back(static_cast<unsigned>(column));
    A.values.push_back(static_cast<real_t<T>>(value));
  };
  for (std::size_t row = 0; row < A.rows; ++row) {
    list_stencil_row(sides, diagonal, row, add);
    A.offsets[row + 1] = static_cast<unsigned>(A.columns.size());
  }
  return A;
}

template <class M>
void store_grid_stencil(M& A, const std::array<std::size_t, 3>& sides, int diagonal) {
  using container = io::detail::container<M>;
  using T = typename container::value_type;
  static_assert(!std::is_unsigned_v<T> && !container::traits.is_vector, "a Laplacian needs a matrix of signed values");
  host_csr<T> stencil = grid_stencil<T>(sides, diagonal);
  if (stencil.cols > container::traits.most_cols) {
    fail<std::length_error>("$0 grid points are too many for the matrix's index type", {stencil.cols});
  }
  if constexpr (container::traits.is_sparse) {
    container::store(A, std::move(stencil));
  } else {
    container::store(A, io::detail::to_dense(stencil, container::traits.row_major));
  }
}

}  // namespace danube::detail

namespace danube::tools {

/// Replaces A by the five-point stencil (4, -1); point (i, j) is row i + j nx.
/// A is any matrix that io::read_matrix_market_file fills.
template <class M>
void generate_fdm_laplace(M&& A, std::size_t nx, std::size_t ny) {
  danube::detail::store_grid_stencil(A, {nx, ny, 1}, 4);
}

/// Replaces A by the seven-point stencil (6, -1); point (i, j, k) is row i + (j + k ny) nx.
template <class M>
void generate_fdm_laplace(M&& A, std::size_t nx, std::size_t ny, std::size_t nz) {
  danube::detail::store_grid_stencil(A, {nx, ny, nz}, 6);
}

}  // namespace danube::tools
