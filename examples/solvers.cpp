// Solves a convection-diffusion problem in one dimension: with a stored matrix, in mixed precision, and without a
// matrix.
#include <cstddef>
#include <danube/danube.hpp>
#include <iostream>
#include <map>
#include <vector>

namespace {

using namespace danube;
using namespace danube::linalg;

constexpr std::size_t n = 1000;
constexpr double below = -1.5, middle = 2.6, above = -1;

struct stencil {
  static std::size_t size1() { return n; }

  static void apply(const vector_base<double>& x, vector_base<double>& y) {
    const range head(0, n - 1), tail(1, n);
    y = middle * x;
    project(y, tail) += below * project(x, head);
    project(y, head) += above * project(x, tail);
  }
};

struct constant_diagonal {
  template <class Residual>
  static auto applied_to(const Residual& r) {
    return r / middle;
  }
};

bool is_ones(const char* method, const vector<double>& x, const solver_tag& tag) {
  std::cout << method << ": " << to_string(tag.status()) << " after " << tag.iters() << " iterations, residual "
            << tag.error() << '\n';
  return tag.converged() && norm_inf(x - scalar_vector<double>(n, 1)) < 1e-7;
}

}  // namespace

int main() {
  if (!ocl::current_device().double_support()) {
    std::cout << "This example needs a device with double precision.\n";
    return 77;  // skipped
  }

  std::vector<std::map<unsigned, double>> rows(n);
  for (unsigned i = 0; i < n; ++i) {
    rows[i][i] = middle;
    if (i > 0) rows[i][i - 1] = below;
    if (i + 1 < n) rows[i][i + 1] = above;
  }
  compressed_matrix<double> A;
  copy(rows, A);
  const vector<double> ones = scalar_vector<double>(n, 1), b = prod(A, ones);

  // One call. The tag takes the settings in and brings the outcome back.
  const idr_tag idr(1e-10, 1000);
  bool is_right = is_ones("IDR(4)", linalg::solve(A, b, idr, jacobi_precond(A)), idr);

  // Cycles of GMRES in float, each corrected in double.
  const refinement_tag mixed(gmres_tag(1e-4, 30, 30), 1e-10, 1000);
  is_right &= is_ones("mixed GMRES", linalg::solve(A, b, mixed), mixed);

  // A solver object keeps its workspace, and takes a guess.
  gmres_solver<vector<double>> solver(gmres_tag(1e-10, 1000, 30));
  solver.set_initial_guess(0.9 * ones);
  solver.keep_history();
  is_right &= is_ones("matrix-free GMRES", solver(stencil(), b, constant_diagonal()), solver.tag());
  std::cout << "residual after the first iteration: " << solver.history().front() << '\n';
  return is_right ? 0 : 1;
}
