#include "problems/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <vector>

#include "problems/assembly.hpp"
#include "problems/noise.hpp"

namespace bench {
namespace {

constexpr std::size_t no_node = ~std::size_t{0};

point operator+(point a, point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }

/// Numbers the points of a box with x running fastest.
struct grid {
  point extent;

  std::size_t size() const { return index({0, 0, extent.z}); }
  std::size_t index(point p) const { return static_cast<std::size_t>((long{p.z} * extent.y + p.y) * extent.x + p.x); }
  std::size_t find(point p) const { return contains(p) ? index(p) : no_node; }
  bool contains(point p) const {
    return p.x >= 0 && p.y >= 0 && p.z >= 0 && p.x < extent.x && p.y < extent.y && p.z < extent.z;
  }
  point position(std::size_t index) const {
    const int i = static_cast<int>(index);
    return {i % extent.x, i / extent.x % extent.y, i / extent.x / extent.y};
  }
  point wrap(point p) const {
    return {(p.x + extent.x) % extent.x, (p.y + extent.y) % extent.y, (p.z + extent.z) % extent.z};
  }
};

/// The steps from a node to itself and to its neighbours, in the order of the grid.
std::vector<point> steps_of(stencil shape, point extent) {
  const bool flat = extent.z == 1;
  const grid block{{3, 3, flat ? 1 : 3}};
  std::vector<point> steps;
  for (std::size_t i = 0; i < block.size(); ++i) {
    const point step = block.position(i) + point{-1, -1, flat ? 0 : -1};
    if (shape == stencil::box || std::abs(step.x) + std::abs(step.y) + std::abs(step.z) <= 1) steps.push_back(step);
  }
  return steps;
}

double edge_weight(std::size_t i, std::size_t j, std::size_t n) { return 0.5 + edge_noise(i, j, n); }

/// Couples node i of n, which lies at `centre`, to the nodes that `find` gives for its neighbours, or to the wall.
template <class Find>
void apply_stencil(row_builder& row, std::size_t i, std::size_t n, point centre, const std::vector<point>& steps,
                   Find find) {
  for (const point step : steps) {
    const std::size_t j = find(centre + step);
    if (j == no_node)
      row.ground(1);
    else if (j != i)
      row.couple(j, edge_weight(i, j, n));
  }
}

/// The row description of `diffusion`.
auto diffusion_rows(grid box, stencil shape) {
  return [box, steps = steps_of(shape, box.extent)](std::size_t i, row_builder& row) {
    apply_stencil(row, i, box.size(), box.position(i), steps, [&](point p) { return box.find(p); });
  };
}

bool in_drilled_ellipsoid(point p, point extent) {
  const auto centred = [](int i, int n) { return (2.0 * i + 1) / n - 1; };
  const double x = centred(p.x, extent.x), y = centred(p.y, extent.y), z = centred(p.z, extent.z);
  return std::hypot(x, y, z) < 1 && std::hypot(x - 0.2, y - 0.3 * z) > 0.25;
}

/// Moves bit k of a ten-bit number to place 3k.
std::size_t spread_bits(int number) {
  auto bits = static_cast<std::size_t>(number);
  bits = (bits | bits << 16) & 0x030000FF;
  bits = (bits | bits << 8) & 0x0300F00F;
  bits = (bits | bits << 4) & 0x030C30C3;
  return (bits | bits << 2) & 0x09249249;
}

std::size_t morton_index(point p) { return spread_bits(p.x) + 2 * spread_bits(p.y) + 4 * spread_bits(p.z); }

}  // namespace

csr_matrix diffusion(point extent, stencil shape) {
  const grid box{extent};
  return assemble(box.size(), diffusion_rows(box, shape));
}

csr_matrix poisson(point extent) {
  csr_matrix matrix = diffusion(extent, stencil::star);
  const auto neighbours = static_cast<double>(steps_of(stencil::star, extent).size() - 1);
  parallel_for(matrix.nonzeros(), [&](std::size_t k) { matrix.values[k] = matrix.values[k] < 0 ? -1 : neighbours; });
  return matrix;
}

csr_matrix periodic_diffusion(point extent) {
  const grid box{extent};
  const auto steps = steps_of(stencil::star, extent);
  return assemble(box.size(), [&](std::size_t i, row_builder& row) {
    row.ground(0.01);
    apply_stencil(row, i, box.size(), box.position(i), steps, [&](point p) { return box.index(box.wrap(p)); });
  });
}

csr_matrix masked_diffusion(point extent) {
  const grid box{extent};
  std::vector<std::size_t> numbers(box.size(), no_node);
  std::vector<point> positions;
  for (std::size_t i = 0; i < box.size(); ++i) {
    if (!in_drilled_ellipsoid(box.position(i), extent)) continue;
    numbers[i] = positions.size();
    positions.push_back(box.position(i));
  }
  const auto steps = steps_of(stencil::star, extent);
  const auto find = [&](point p) { return box.contains(p) ? numbers[box.index(p)] : no_node; };
  return assemble(positions.size(), [&](std::size_t i, row_builder& row) {
    apply_stencil(row, i, positions.size(), positions[i], steps, find);
  });
}

csr_matrix diffusion_with_dense_rows(point extent, std::size_t dense_rows) {
  const grid box{extent};
  const std::size_t n = box.size(), spacing = n / dense_rows;
  const auto ordinary_row = diffusion_rows(box, stencil::star);
  return assemble(n, [&](std::size_t i, row_builder& row) {
    if (i % spacing != spacing / 2) return ordinary_row(i, row);
    for (std::size_t j = 0; j < n; ++j) row.add(j, edge_weight(i, j, n));
  });
}

csr_matrix irregular_mesh(int side, std::size_t unknowns) {
  const grid box{{side, side, side}};
  const std::size_t n = box.size() * unknowns;
  std::vector<point> positions(box.size());
  parallel_for(box.size(), [&](std::size_t i) { positions[morton_index(box.position(i))] = box.position(i); });
  const auto linked = [n](std::size_t a, std::size_t b) { return a == b || edge_noise(n + a, n + b, n) <= 0.55; };
  const auto steps = steps_of(stencil::box, box.extent);
  return assemble(n, [&](std::size_t i, row_builder& row) {
    const std::size_t node = i / unknowns;
    for (const point step : steps) {
      const point beside = positions[node] + step;
      if (!box.contains(beside)) {
        row.ground(1);
      } else if (const std::size_t neighbour = morton_index(beside); linked(node, neighbour)) {
        for (std::size_t unknown = 0; unknown < unknowns; ++unknown)
          if (const std::size_t j = neighbour * unknowns + unknown; j != i) row.couple(j, edge_weight(i, j, n));
      }
    }
  });
}

csr_matrix banded(std::size_t n, std::size_t reach) {
  return assemble(n, [&](std::size_t i, row_builder& row) {
    row.ground(0.01);
    for (std::size_t j = i - std::min(i, reach); j < std::min(n, i + reach + 1); ++j)
      if (j != i) row.couple(j, edge_weight(i, j, n));
  });
}

csr_matrix scattered(std::size_t n, std::size_t row_length) {
  // One column from each of row_length equal intervals keeps the columns distinct.
  const std::size_t interval = n / row_length;
  return assemble(n, [&](std::size_t i, row_builder& row) {
    for (std::size_t k = 0; k < row_length; ++k) {
      const auto place = static_cast<std::size_t>(noise(i * row_length + k) * static_cast<double>(interval));
      row.add(k * interval + place, edge_weight(i, k, n));
    }
  });
}

csr_matrix power_law(std::size_t n) {
  // A single generator runs through all rows, so this matrix is built on one core.
  std::mt19937_64 generator(7);
  csr_matrix matrix;
  auto& columns = matrix.columns;
  for (std::size_t i = 1; i <= n; ++i) {
    const double pareto = 3 / std::pow(1 - noise(i), 0.77);
    for (auto draws = std::min(n / 20, static_cast<std::size_t>(pareto)); draws > 0; --draws)
      columns.push_back(static_cast<unsigned>(generator() % n));
    const auto row = columns.begin() + matrix.offsets.back();
    std::sort(row, columns.end());
    columns.erase(std::unique(row, columns.end()), columns.end());
    while (matrix.values.size() < columns.size()) matrix.values.push_back(noise(generator()));
    matrix.offsets.push_back(static_cast<unsigned>(columns.size()));
  }
  return matrix;
}

}  // namespace bench
