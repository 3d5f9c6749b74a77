// Fits a line to points by gradient descent, with vectors, a matrix view, reductions and fused statements.
#include <cmath>
#include <cstddef>
#include <danube/danube.hpp>
#include <iostream>

int main() {
  using namespace danube;
  using namespace danube::linalg;

  const std::size_t n = 1000;
  const vector<float> ones = scalar_vector<float>(n, 1);
  vector<float> t;
  exclusive_scan(ones, t);  // 0, 1, 2, ...
  t = 2 * t / max(t) - 1;   // from -1 to 1
  const vector<float> points = 3 + 0.5 * t;

  // The model is A c, where the columns of A are 1 and t.
  matrix<float> A = scalar_matrix<float>(n, 2, 1);
  project(A, range(0, n), range(1, 2)) = outer_prod(t, scalar_vector<float>(1, 1));

  vector<float> c(2), residual = points, gradient(2), change(n);
  scalar<float> step, error;
  int steps = 0;
  do {
    gradient = prod(trans(A), residual);
    change = prod(A, gradient);
    step = inner_prod(gradient, gradient) / inner_prod(change, change);
    fuse(let(c) += step * gradient, let(residual) -= step * change, let(error) = norm_inf(residual));
  } while (error > 1e-4f && ++steps < 100);

  std::cout << "intercept and slope: " << c << '\n';
  return std::fabs(c[0] - 3) < 1e-3f && std::fabs(c[1] - 0.5f) < 1e-3f ? 0 : 1;
}
