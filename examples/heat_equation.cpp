// Heat leaves a square plate through its edges. Each implicit step solves (I + dt L) u' = u with one multigrid
// preconditioner, which is updated when the step grows. A profile shows where the time goes.
#include <cmath>
#include <cstddef>
#include <danube/danube.hpp>
#include <danube/tools/matrix_generation.hpp>
#include <danube/tools/profile.hpp>
#include <iostream>
#include <vector>

int main() {
  using namespace danube;
  using namespace danube::linalg;
  if (!ocl::current_device().double_support()) return 77;  // skipped

  const std::size_t side = 60, size = side * side;
  const double h = 1.0 / (side + 1), pi = std::acos(-1.0);
  compressed_matrix<double> L;
  tools::generate_fdm_laplace(L, side, side);
  L /= h * h;
  const compressed_matrix<double> identity = sparse_diag(scalar_vector<double>(size, 1));

  // This start keeps its shape, and each step divides it by 1 + dt * rate.
  std::vector<double> wave(side);
  for (std::size_t i = 0; i < side; ++i) wave[i] = std::sin(pi * h * static_cast<double>(i + 1));
  std::vector<double> start;
  for (const double down : wave) {
    for (const double across : wave) start.push_back(down * across);
  }
  const double rate = 4 * (1 - std::cos(pi * h)) / (h * h);
  vector<double> u;
  copy(start, u);
  double expected = norm_2(u);

  const tools::profile profile;
  cg_solver<vector<double>> solver(cg_tag(1e-10));
  amg_precond<compressed_matrix<double>> M;
  for (const double dt : {0.001, 0.004, 0.016}) {
    const compressed_matrix<double> A = identity + dt * L;
    M.update(A);
    for (int step = 0; step < 5; ++step) {
      solver.set_initial_guess(u);
      u = solver(A, u, M);
      if (!solver.tag().converged()) return 1;
      expected /= 1 + dt * rate;
    }
    std::cout << "dt " << dt << ": " << solver.tag().iters() << " iterations a step, hottest " << max(u) << '\n';
  }
  std::cout << profile;
  return std::abs(norm_2(u) - expected) < 1e-8 * expected ? 0 : 1;
}
