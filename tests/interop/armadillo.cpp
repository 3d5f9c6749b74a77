// Armadillo's containers, if it is installed.
#if __has_include(<armadillo>)

// So that there is nothing to link.
#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_BLAS
#define ARMA_DONT_USE_LAPACK
#define ARMA_DONT_USE_HDF5
#include <armadillo>
#include <boost/test/unit_test.hpp>

#include "interop/checks.hpp"

using namespace interop_test;

BOOST_AUTO_TEST_SUITE(armadillo_containers)

BOOST_AUTO_TEST_CASE(vectors) { check_vectors<arma::vec, arma::frowvec>(); }

BOOST_AUTO_TEST_CASE(dense) { check_dense<arma::uword, arma::mat>(); }

BOOST_AUTO_TEST_CASE(sparse) {
  check_sparse<arma::uword, arma::sp_mat>([](auto& A, arma::uword i, arma::uword j, double value) { A(i, j) = value; },
                                          [](const auto& A) { return A.n_nonzero; });
}

BOOST_AUTO_TEST_CASE(solves) { check_solve<arma::sp_mat, arma::vec>(); }

BOOST_AUTO_TEST_CASE(views_and_expressions) {
  arma::mat A{{1, 2}, {3, 4}};
  BOOST_TEST(sent(A.row(1)) == "[2](3,4)");
  BOOST_TEST(sent<danube::matrix<double>>(2 * A.t()) == "[2,2]((2,6),(4,8))");
  BOOST_TEST(sent_as_sparse(arma::sp_mat(A).t()) == (table{{1, 3}, {2, 4}}));
  danube::copy(danube::vector<double>(1), A.row(1));
  check_entries<arma::uword>(A, {{1, 2}, {0, 4}});
  BOOST_CHECK_THROW(sent(A), std::invalid_argument);

  using namespace danube::linalg;
  const arma::rowvec largest = max(A);  // Armadillo's own, by columns
  BOOST_TEST(sent(largest) == "[2](1,4)");
}

BOOST_AUTO_TEST_SUITE_END()

#endif
