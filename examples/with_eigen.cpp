// An Eigen program that solves on the device. Only the solver's type differs from plain Eigen.
#include <Eigen/SparseCore>
#include <cmath>
#include <danube/interop/eigen_solver.hpp>
#include <iostream>
#include <vector>

int main() {
  using sparse = Eigen::SparseMatrix<double>;

  // A loaded string: -u'' = 1 with fixed ends. The lower triangle stands for the matrix.
  const int n = 99;
  const double step = 1.0 / (n + 1);
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < n; ++i) {
    entries.emplace_back(i, i, 2);
    if (i > 0) entries.emplace_back(i, i - 1, -1);
  }
  sparse A(n, n);
  A.setFromTriplets(entries.begin(), entries.end());
  const Eigen::VectorXd load = Eigen::VectorXd::Constant(n, step * step);

  danube::interop::conjugate_gradient<sparse> solver;  // was Eigen::ConjugateGradient<sparse>
  solver.compute(A);
  const Eigen::VectorXd u = solver.solve(load);

  std::cout << "largest deflection " << u.maxCoeff() << " after " << solver.iterations() << " iterations\n";
  return solver.info() == Eigen::Success && std::abs(u.maxCoeff() - 0.125) < 1e-6 ? 0 : 1;
}
