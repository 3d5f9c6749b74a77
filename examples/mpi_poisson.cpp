// Solves a Poisson problem in one dimension, of which each rank makes only its own rows. Start it with mpirun.
#include <cmath>
#include <danube/mpi/mpi.hpp>
#include <danube/solvers/cg.hpp>
#include <iostream>
#include <vector>

int main() {
  using namespace danube;
  const mpi::environment environment;
  const mpi::partition rows = mpi::partition::evenly(400);

  mpi::host_rows<double> own;
  for (mpi::global_index i = rows.first(); rows.owns(i); ++i) {
    if (i > 0) own.add(i - 1, -1);
    own.add(i, 2);
    if (i + 1 < rows.global_size()) own.add(i + 1, -1);
    own.end_row();
  }
  const mpi::sparse_matrix<double> A(rows, own);
  const vector<double> b = mpi::make_vector(rows, std::vector<double>(rows.size(), 1));

  const linalg::cg_tag tag(1e-8, 1000);
  const vector<double> x = linalg::solve(A, b, tag, linalg::jacobi_precond(A));
  const double top = linalg::max(x);  // every rank takes part
  if (rows.ranks().rank() == 0)
    std::cout << "the solution rises to " << top << " after " << tag.iters() << " iterations\n";
  return tag.converged() && std::abs(top - 200 * 201 / 2.0) < 1e-2 ? 0 : 1;
}
