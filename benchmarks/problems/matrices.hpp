// The benchmark's matrices. Unless said otherwise they are graph Laplacians, symmetric and positive definite, in which
// every edge has a weight of its own in [0.5, 1.5).
#pragma once

#include <cstddef>
#include <vector>

#include "problems/csr_matrix.hpp"

namespace bench {

/// A position in a grid, a step across it, or its extent. A grid with z = 1 has two dimensions.
struct point {
  int x, y, z;
};

/// The neighbours of a node: those along the axes (5 or 7 points), or along the diagonals too (9 or 27).
enum class stencil { star, box };

/// Diffusion between walls of fixed value.
csr_matrix diffusion(point extent, stencil shape);

/// Star diffusion plus upwind convection of strength `wind` along x. Not symmetric.
csr_matrix convection(point extent, double wind);

/// The star stencil with all weights 1.
csr_matrix poisson(point extent);

/// Star diffusion whose edges along x are `ratio` times as strong as the others.
csr_matrix anisotropic_diffusion(point extent, double ratio);

/// Star diffusion that is `contrast` times as strong within 4 x 4 x 4 separate boxes, none of which touches a wall.
csr_matrix diffusion_with_inclusions(point extent, double contrast);

/// Linear elasticity with Poisson's ratio 0.3, on trilinear elements between the nodes of a grid. A node has three
/// unknowns, and the body is clamped at x = -1.
csr_matrix elasticity(point extent);

/// The three translations and three rotations of that body.
std::vector<std::vector<double>> rigid_body_modes(point extent);

/// A graph in which each new node links to up to `links` older ones, in proportion to their degrees (Barabasi and
/// Albert). One node in a hundred has an edge to a fixed value.
csr_matrix scale_free_graph(std::size_t n, std::size_t links);

/// Diffusion on a torus, with a slight decay that makes the matrix definite.
csr_matrix periodic_diffusion(point extent);

/// Diffusion in the largest ellipsoid that fits the grid, with a hole through it. Only its own nodes are numbered.
csr_matrix masked_diffusion(point extent);

/// Diffusion in which a few rows, evenly spread, are full. Not symmetric.
csr_matrix diffusion_with_dense_rows(point extent, std::size_t dense_rows);

/// An irregular mesh: the nodes of a cube (`side` is a power of two) in Morton order, each linked to about 14 of its 26
/// neighbours and carrying `unknowns` coupled unknowns.
csr_matrix irregular_mesh(int side, std::size_t unknowns);

/// Like a tetrahedral mesh in a banded order: random points in the body of `masked_diffusion`, at most one to a cell
/// and numbered cell by cell, each linked to about 14 near ones and carrying `unknowns` coupled unknowns.
csr_matrix tetrahedral_mesh(point extent, std::size_t unknowns);

/// A full band with `reach` diagonals on each side of the main one.
csr_matrix banded(std::size_t n, std::size_t reach);

/// Rows of equal length with scattered columns. Not symmetric.
csr_matrix scattered(std::size_t n, std::size_t row_length);

/// A ring with links to `reach` nodes on each side, of which one in five leads anywhere instead. Not symmetric.
csr_matrix small_world(std::size_t n, std::size_t reach);

/// An R-MAT graph (Chakrabarti, Zhan and Faloutsos) of 2^scale nodes, with quadrant probabilities 0.57, 0.19, 0.19 and
/// 0.05: rows and columns are both very uneven, and many rows are empty. Not symmetric.
csr_matrix recursive_graph(unsigned scale, std::size_t edges_per_node);

/// Row lengths follow a power law, about 12 on average and at most n / 20; columns are uniform. Not symmetric.
csr_matrix power_law(std::size_t n);

}  // namespace bench
