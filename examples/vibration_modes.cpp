// The lowest frequencies of a clamped beam in plane stress, from square bilinear elements: K x = omega^2 M x, by LOBPCG
// with multigrid that knows the rigid motions. Young's modulus, the density and the elements' side are 1.
#include <cmath>
#include <cstddef>
#include <danube/danube.hpp>
#include <iostream>
#include <vector>

namespace {

using namespace danube;
using namespace danube::linalg;

constexpr unsigned length = 120, height = 8;  // in elements
constexpr unsigned unknowns = 2 * length * (height + 1);
constexpr double poisson = 0.3;

/// The integral of the derivative of corner a's shape function along axis i times that of b along j. Bit 0 of a corner
/// is its x, and bit 1 its y.
double gradients(unsigned a, unsigned i, unsigned b, unsigned j) {
  const double sign = (a >> i & 1U) == (b >> j & 1U) ? 1 : -1;
  if (i != j) return sign / 4;
  return sign * (((a ^ b) >> (1 - i) & 1U) == 0 ? 2 : 1) / 6;
}

double stiffness(unsigned a, unsigned i, unsigned b, unsigned j) {
  const double shear = 1 / (2 * (1 + poisson)), lambda = poisson / (1 - poisson * poisson);
  const double along_both = i == j ? gradients(a, 0, b, 0) + gradients(a, 1, b, 1) : 0;
  return lambda * gradients(a, i, b, j) + shear * (gradients(a, j, b, i) + along_both);
}

}  // namespace

int main() {
  if (!ocl::current_device().double_support()) return 77;  // skipped

  // The nodes at x = 0 are clamped, and have no unknowns.
  std::vector<unsigned> rows, columns;
  std::vector<double> entries, masses(unknowns);
  for (unsigned element = 0; element < length * height; ++element) {
    const auto x_of = [&](unsigned corner) { return element / height + (corner & 1U); };
    const auto first_of = [&](unsigned corner) {
      return 2 * ((x_of(corner) - 1) * (height + 1) + element % height + corner / 2);
    };
    for (unsigned row = 0; row < 8; ++row) {
      if (x_of(row / 2) == 0) continue;
      masses[first_of(row / 2) + row % 2] += 0.25;
      for (unsigned column = 0; column < 8; ++column) {
        if (x_of(column / 2) == 0) continue;
        rows.push_back(first_of(row / 2) + row % 2);
        columns.push_back(first_of(column / 2) + column % 2);
        entries.push_back(stiffness(row / 2, row % 2, column / 2, column % 2));
      }
    }
  }
  compressed_matrix<double> K;
  K.set_triplets(rows.data(), columns.data(), entries.data(), unknowns, unknowns, entries.size());
  vector<double> lumped;
  copy(masses, lumped);

  std::vector<std::vector<double>> rigid(3, std::vector<double>(unknowns));
  for (unsigned node = 0; node < unknowns / 2; ++node) {
    const unsigned x = node / (height + 1), y = node % (height + 1);
    rigid[0][2 * node] = rigid[1][2 * node + 1] = 1;
    rigid[2][2 * node] = -1.0 * y;
    rigid[2][2 * node + 1] = x;
  }
  amg_tag multigrid;
  multigrid.set_block_size(2);
  multigrid.set_near_null_space(rigid);

  const lobpcg_tag tag(2, 1e-6);
  matrix<double> modes;
  const std::vector<double> squares = eig(K, sparse_diag(lumped), modes, tag, amg_precond(K, multigrid));
  std::cout << to_string(tag.status()) << " after " << tag.iters() << " iterations\n";

  // Euler and Bernoulli's theory of thin beams comes within a few percent.
  const double roots[] = {1.875104, 4.694091};
  bool is_right = tag.converged();
  for (std::size_t k = 0; k < 2; ++k) {
    const double thin = std::pow(roots[k] / length, 2) * height / std::sqrt(12.0);
    std::cout << "omega " << std::sqrt(squares[k]) << ", for a thin beam " << thin << '\n';
    is_right = is_right && std::abs(std::sqrt(squares[k]) - thin) < 0.03 * thin;
  }
  return is_right ? 0 : 1;
}
