// Solves a thousand small dense systems and a thousand sparse ones, each kind in one go.
#include <cstddef>
#include <danube/batched/batched.hpp>
#include <iostream>
#include <vector>

int main() {
  using namespace danube;
  using namespace danube::batched;
  const std::size_t count = 1000;

  // Member k is the 2 x 2 matrix ((k, 1), (7, 1)), so member 7 is singular.
  std::vector<float> entries;
  for (std::size_t k = 0; k < count; ++k) entries.insert(entries.end(), {static_cast<float>(k), 1, 7, 1});
  const matrix_batch<float> A(entries, count, 2, 2);
  const vector_batch<float> ones(std::vector<float>(2 * count, 1), count, 2), b = prod(A, ones);

  const lu_factorization lu(A);
  const vector_batch<float> x = lu.best_effort(b);  // lu.solve(b) would throw
  for (const std::size_t k : lu.failures()) std::cout << "system " << k << ": " << to_string(lu.status(k)) << '\n';
  std::cout << "x[7] = " << x[7] << ", x[8] = " << x[8] << '\n';

  // Heat conduction along a rod of 50 cells, with a time step of its own in each system.
  const unsigned cells = 50;
  std::vector<unsigned> offsets{0}, columns;
  for (unsigned i = 0; i < cells; ++i) {
    for (unsigned j = i > 0 ? i - 1 : 0; j <= i + 1 && j < cells; ++j) columns.push_back(j);
    offsets.push_back(static_cast<unsigned>(columns.size()));
  }
  std::vector<float> values;
  for (std::size_t k = 0; k < count; ++k) {
    const float step = static_cast<float>(k + 1) / 200;
    for (unsigned i = 0; i < cells; ++i) {
      for (unsigned at = offsets[i]; at < offsets[i + 1]; ++at)
        values.push_back(columns[at] == i ? 1 + 2 * step : -step);
    }
  }
  const sparse_batch<float> rods(offsets, columns, {values, count, columns.size()});
  const vector_batch<float> before(std::vector<float>(count * cells, 1), count, cells);

  const linalg::cg_tag tag(1e-5);
  const vector_batch<float> after = solve(rods, before, tag, linalg::jacobi_tag());  // throws unless all converge
  std::cout << "at most " << tag.iters() << " iterations, residuals up to " << tag.error() << '\n';

  const float misfit = linalg::norm_inf(prod(rods, after).entries() - before.entries());
  return lu.failures() == std::vector<std::size_t>{7} && misfit < 1e-4F ? 0 : 1;
}
