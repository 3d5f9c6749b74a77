// Block Jacobi, SPAI and FSPAI where they must be exact, and where they must help.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include "danube/preconditioners/block_jacobi.hpp"
#include "danube/preconditioners/spai.hpp"
#include "danube/solvers/gmres.hpp"
#include "dense_reference.hpp"

using namespace sparse_problems;
using namespace dense_reference;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(explicit_inverses)

using element_types = boost::mpl::list<double, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(block_jacobi_inverts_blocks_with_zero_diagonals, T, element_types) {
  const auto r = random_vector<T>(11);
  host_matrix<T> host(11, 11);
  for (std::size_t i = 0; i < 11; ++i) {
    for (std::size_t j = i / 3 * 3; j < std::min<std::size_t>(i / 3 * 3 + 3, 11); ++j) {
      if (i != j) host(i, j) = r[(i + 2 * j) % 11];
    }
  }
  const dense blocks = dense_of(host.rows);
  host(0, 7) = 5;
  block_jacobi_precond M(uploaded(host), block_jacobi_tag(3));
  BOOST_TEST(distance(times(blocks, applied(M, r)), widen(r)) < 1e-12);
  host.rows[4].clear();
  BOOST_CHECK_EXCEPTION(M.update(uploaded(host)), danube::zero_on_diagonal_exception, names_row(3));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(unlimited_patterns_give_the_inverse, T, element_types) {
  const auto r = random_vector<T>(16);
  const auto error_of = [&](const host_matrix<T>& A, const auto& M) {
    return distance(times(dense_of(A.rows), applied(M, r)), widen(r));
  };
  const host_matrix<T> general = diffusion<T>(4, 1);
  for (const bool is_right : {false, true})
    BOOST_TEST(error_of(general, spai_precond(uploaded(general), {0, 16, 0, false, is_right})) < 1e-12);
  host_matrix<T> hermitian = diffusion<T>(4);
  BOOST_TEST(error_of(hermitian, fspai_precond(uploaded(hermitian), {0, 16})) < 1e-12);
  BOOST_TEST(error_of(hermitian, fspai_precond(uploaded(hermitian), {0, 16, true})) > 1e-3);
  hermitian(5, 5) = -1;
  BOOST_CHECK_EXCEPTION(fspai_precond(uploaded(hermitian)), danube::zero_on_diagonal_exception, names_row(5));
}

BOOST_AUTO_TEST_CASE(the_defaults_halve_the_iterations) {
  const auto A = uploaded(diffusion<double>(12));
  const auto b = uploaded(random_vector<double>(144));
  const auto iterations = [&](const auto& M) {
    const gmres_tag tag;
    solve(A, b, tag, M);
    BOOST_TEST(tag.converged());
    return tag.iters();
  };
  const auto plain = iterations(no_precond());
  BOOST_TEST(2 * iterations(spai_precond(A)) < plain);
  BOOST_TEST(2 * iterations(fspai_precond(A)) < plain);
}

BOOST_AUTO_TEST_SUITE_END()
