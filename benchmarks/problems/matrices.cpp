#include "problems/matrices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <random>
#include <utility>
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

/// Numbers only some points of a box, in the same order.
class partial_grid {
 public:
  template <class Keep>
  partial_grid(grid box, Keep keep) : box_(box), numbers_(box.size()) {
    parallel_for(box.size(), [&](std::size_t i) { numbers_[i] = keep(box.position(i)) ? 0 : no_node; });
    for (std::size_t i = 0; i < box.size(); ++i) {
      if (numbers_[i] == no_node) continue;
      numbers_[i] = kept_.size();
      kept_.push_back(i);
    }
  }

  std::size_t size() const { return kept_.size(); }
  std::size_t find(point p) const { return box_.contains(p) ? numbers_[box_.index(p)] : no_node; }
  point position(std::size_t number) const { return box_.position(kept_[number]); }

 private:
  grid box_;
  std::vector<std::size_t> numbers_, kept_;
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

/// Couples unknown i of n to all other unknowns of a node.
void couple_to_node(row_builder& row, std::size_t i, std::size_t n, std::size_t node, std::size_t unknowns) {
  for (std::size_t j = node * unknowns; j < (node + 1) * unknowns; ++j)
    if (j != i) row.couple(j, edge_weight(i, j, n));
}

/// Gives row i of n one entry in each of the columns, among which there may be repeats.
void add_distinct(row_builder& row, std::size_t i, std::size_t n, std::vector<std::size_t> columns) {
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  for (const std::size_t j : columns) row.add(j, edge_weight(i, j, n));
}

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

/// Star diffusion in which the edge from p to q is `strength(p, q)` times as strong as usual.
template <class Strength>
csr_matrix uneven_diffusion(point extent, Strength strength) {
  const grid box{extent};
  const auto steps = steps_of(stencil::star, extent);
  return assemble(box.size(), [&](std::size_t i, row_builder& row) {
    const point p = box.position(i);
    for (const point step : steps) {
      const std::size_t j = box.find(p + step);
      if (j == no_node)
        row.ground(strength(p, p + step));
      else if (j != i)
        row.couple(j, strength(p, p + step) * edge_weight(i, j, box.size()));
    }
  });
}

std::array<int, 3> coordinates(point p) { return {p.x, p.y, p.z}; }

/// The integral, over the unit intervals from `first` to `last`, of the hat functions at a and b or of their slopes.
double hat_integral(int a, bool slope_of_a, int b, bool slope_of_b, int first, int last) {
  double sum = 0;
  for (int left = std::max({a - 1, b - 1, first}); left <= std::min({a, b, last - 1}); ++left) {
    const auto mean = [left](int node, bool is_slope) { return !is_slope ? 0.5 : (node == left ? -1.0 : 1.0); };
    sum += slope_of_a || slope_of_b ? mean(a, slope_of_a) * mean(b, slope_of_b) : (a == b ? 2.0 : 1.0) / 6;
  }
  return sum;
}

/// The integral over the elastic body of the derivative along axis c of p's basis function, times that along d of q's.
double gradient_integral(point p, std::size_t c, point q, std::size_t d, point extent) {
  double product = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    product *= hat_integral(coordinates(p)[axis], axis == c, coordinates(q)[axis], axis == d, axis == 0 ? -1 : 0,
                            coordinates(extent)[axis] - 1);
  }
  return product;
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

csr_matrix convection(point extent, double wind) {
  csr_matrix matrix = diffusion(extent, stencil::star);
  parallel_for(matrix.size(), [&](std::size_t i) {
    for (unsigned k = matrix.offsets[i]; k < matrix.offsets[i + 1]; ++k) {
      if (matrix.columns[k] == i) matrix.values[k] += wind;
      if (matrix.columns[k] + 1 == i) matrix.values[k] -= wind;
    }
  });
  return matrix;
}

csr_matrix poisson(point extent) {
  csr_matrix matrix = diffusion(extent, stencil::star);
  const auto neighbours = static_cast<double>(steps_of(stencil::star, extent).size() - 1);
  parallel_for(matrix.nonzeros(), [&](std::size_t k) { matrix.values[k] = matrix.values[k] < 0 ? -1 : neighbours; });
  return matrix;
}

csr_matrix anisotropic_diffusion(point extent, double ratio) {
  return uneven_diffusion(extent, [ratio](point p, point q) { return p.x != q.x ? ratio : 1; });
}

csr_matrix diffusion_with_inclusions(point extent, double contrast) {
  const auto is_inside = [extent](point p) {
    const auto is_odd_ninth = [](int i, int n) { return i >= 0 && i < n && 9 * i / n % 2 == 1; };
    return is_odd_ninth(p.x, extent.x) && is_odd_ninth(p.y, extent.y) && is_odd_ninth(p.z, extent.z);
  };
  return uneven_diffusion(extent, [&](point p, point q) { return is_inside(p) && is_inside(q) ? contrast : 1; });
}

csr_matrix elasticity(point extent) {
  constexpr double lame_ratio = 1.5;  // lambda over mu
  const grid box{extent};
  const auto steps = steps_of(stencil::box, extent);
  return assemble(3 * box.size(), [&](std::size_t i, row_builder& row) {
    const point p = box.position(i / 3);
    const std::size_t c = i % 3;
    for (const point step : steps) {
      const point q = p + step;
      if (!box.contains(q)) continue;
      const auto integral = [&](std::size_t of_p, std::size_t of_q) {
        return gradient_integral(p, of_p, q, of_q, extent);
      };
      for (std::size_t d = 0; d < 3; ++d) {
        const double laplacian = c == d ? integral(0, 0) + integral(1, 1) + integral(2, 2) : 0;
        row.add(3 * box.index(q) + d, lame_ratio * integral(c, d) + integral(d, c) + laplacian);
      }
    }
  });
}

std::vector<std::vector<double>> rigid_body_modes(point extent) {
  const grid box{extent};
  std::vector<std::vector<double>> modes(6, std::vector<double>(3 * box.size()));
  for (std::size_t node = 0; node < box.size(); ++node) {
    const auto place = coordinates(box.position(node));
    for (std::size_t c = 0, d = 1; c < 3; ++c, d = (c + 1) % 3) {
      modes[c][3 * node + c] = 1;
      modes[3 + c][3 * node + c] = -place[d];
      modes[3 + c][3 * node + d] = place[c];
    }
  }
  return modes;
}

csr_matrix scale_free_graph(std::size_t n, std::size_t links) {
  std::vector<std::vector<std::size_t>> neighbours(n);
  std::vector<std::size_t> edge_ends{0};
  for (std::size_t i = 1; i < n; ++i) {
    const auto older_ends = static_cast<double>(edge_ends.size());
    for (std::size_t k = 0; k < links; ++k) {
      const std::size_t j = edge_ends[static_cast<std::size_t>(noise(i * links + k) * older_ends)];
      if (std::find(neighbours[i].begin(), neighbours[i].end(), j) != neighbours[i].end()) continue;
      neighbours[i].push_back(j);
      neighbours[j].push_back(i);
      edge_ends.insert(edge_ends.end(), {i, j});
    }
  }
  return assemble(n, [&](std::size_t i, row_builder& row) {
    if (i % 100 == 0) row.ground(1);
    for (const std::size_t j : neighbours[i]) row.couple(j, edge_weight(i, j, n));
  });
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
  const partial_grid body({extent}, [&](point p) { return in_drilled_ellipsoid(p, extent); });
  const auto steps = steps_of(stencil::star, extent);
  return assemble(body.size(), [&](std::size_t i, row_builder& row) {
    apply_stencil(row, i, body.size(), body.position(i), steps, [&](point p) { return body.find(p); });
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
        couple_to_node(row, i, n, neighbour, unknowns);
      }
    }
  });
}

csr_matrix tetrahedral_mesh(point extent, std::size_t unknowns) {
  const grid box{extent};
  const partial_grid body(box, [&](point p) { return in_drilled_ellipsoid(p, extent) && noise(~box.index(p)) < 0.85; });
  const auto steps = steps_of(stencil::box, extent);
  return assemble(body.size() * unknowns, [&](std::size_t i, row_builder& row) {
    const std::size_t node = i / unknowns;
    row.ground(0.01);
    for (const point step : steps) {
      const std::size_t neighbour = body.find(body.position(node) + step);
      if (neighbour == no_node) continue;
      const auto squared_gap = [&](std::size_t axis, int cells) {
        const double gap = cells + (noise(3 * neighbour + axis) - noise(3 * node + axis));
        return gap * gap;
      };
      if (squared_gap(0, step.x) + squared_gap(1, step.y) + squared_gap(2, step.z) < 2.8)
        couple_to_node(row, i, body.size() * unknowns, neighbour, unknowns);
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

csr_matrix small_world(std::size_t n, std::size_t reach) {
  return assemble(n, [&](std::size_t i, row_builder& row) {
    std::vector<std::size_t> columns(2 * reach + 1);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const double draw = 5 * noise(i * columns.size() + k);
      const bool rewired = draw < 1 && k != reach;
      columns[k] = rewired ? static_cast<std::size_t>(draw * static_cast<double>(n)) : (n + i + k - reach) % n;
    }
    add_distinct(row, i, n, std::move(columns));
  });
}

csr_matrix recursive_graph(unsigned scale, std::size_t edges_per_node) {
  constexpr double quadrants[2][2] = {{0.57, 0.19}, {0.19, 0.05}};
  const std::size_t n = std::size_t{1} << scale;
  return assemble(n, [&](std::size_t i, row_builder& row) {
    const auto half = [&](unsigned bit) { return quadrants[i >> bit & 1]; };
    auto edges = static_cast<double>(n * edges_per_node);
    for (unsigned bit = 0; bit < scale; ++bit) edges *= half(bit)[0] + half(bit)[1];
    std::vector<std::size_t> columns(static_cast<std::size_t>(edges + noise(~i)));
    std::uint64_t key = std::uint64_t{i} << 32;
    for (std::size_t& j : columns)
      for (unsigned bit = 0; bit < scale; ++bit)
        j |= std::size_t{noise(++key) * (half(bit)[0] + half(bit)[1]) < half(bit)[1]} << bit;
    add_distinct(row, i, n, std::move(columns));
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
