#include "danube/tools/matrix_generation.hpp"

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <vector>

namespace {

using danube::tools::generate_fdm_laplace;
using map_rows = std::vector<std::map<unsigned, double>>;

/// From the distance between each pair of grid points.
map_rows reference(int nx, int ny, int nz, double diagonal) {
  const int n = nx * ny * nz;
  map_rows A(static_cast<std::size_t>(n));
  for (int p = 0; p < n; ++p) {
    for (int q = 0; q < n; ++q) {
      const int distance =
          std::abs(p % nx - q % nx) + std::abs(p / nx % ny - q / nx % ny) + std::abs(p / nx / ny - q / nx / ny);
      if (distance <= 1) A[static_cast<unsigned>(p)][static_cast<unsigned>(q)] = distance == 0 ? diagonal : -1;
    }
  }
  return A;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(matrix_generation)

BOOST_AUTO_TEST_CASE(stencils) {
  map_rows A;
  generate_fdm_laplace(A, 4, 3);
  BOOST_CHECK(A == reference(4, 3, 1, 4));
  generate_fdm_laplace(A, 2, 3, 4);
  BOOST_CHECK(A == reference(2, 3, 4, 6));
  generate_fdm_laplace(A, 1, 1, 3);
  BOOST_CHECK(A == reference(1, 1, 3, 6));
  generate_fdm_laplace(A, 0, 3);
  BOOST_CHECK(A.empty());
}

BOOST_AUTO_TEST_CASE(dense_target) {
  std::vector<std::vector<int>> A;
  generate_fdm_laplace(A, 3, 1);
  BOOST_CHECK((A == decltype(A){{4, -1, 0}, {-1, 4, -1}, {0, -1, 4}}));
}

BOOST_AUTO_TEST_CASE(grids_beyond_the_indices_are_refused) {
  map_rows A;
  BOOST_CHECK_THROW(generate_fdm_laplace(A, 1000, 1000, 1000), std::length_error);
  BOOST_CHECK_THROW(generate_fdm_laplace(A, std::size_t{1} << 32, std::size_t{1} << 32), std::length_error);
}

BOOST_AUTO_TEST_SUITE_END()
