// Row scaling, Chebyshev and block ILU against their definitions.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include "danube/preconditioners/block_ilu.hpp"
#include "danube/preconditioners/chebyshev.hpp"
#include "dense_reference.hpp"

using namespace sparse_problems;
using namespace dense_reference;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(scalings_and_blocks)

using element_types = boost::mpl::list<double, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(row_scaling_divides_by_each_norm, T, element_types) {
  host_matrix<T> host(2, 2);
  host.rows = {{{0, 3e200}, {1, -4e200}}, {{0, 2}}};
  const column norms[] = {{4e200, 2}, {7e200, 2}, {5e200, 2}};
  for (unsigned p = 0; p < 3; ++p) {
    const std::vector<T> r{norms[p][0].real(), 2};
    BOOST_TEST(distance(applied(row_scaling(uploaded(host), p), r), column{1, 1}) < 1e-15);
  }
  BOOST_CHECK_THROW(row_scaling_tag(3), danube::unknown_norm_exception);
  host.rows[1].clear();
  BOOST_CHECK_EXCEPTION(row_scaling(uploaded(host)), danube::zero_on_diagonal_exception, names_row(1));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(chebyshev_leaves_the_residual_polynomial, T, element_types) {
  // D^-1 A has the eigenvalue 1/2 for (1, 1), and the interval is from 1/10 to 3/2.
  host_matrix<T> host(2, 2);
  host.rows = {{{0, 2}, {1, -1}}, {{0, -1}, {1, 2}}};
  const auto cubic = [](double x) { return 4 * x * x * x - 3 * x; };
  const double expected = 1 - cubic(0.3 / 0.7) / cubic(0.8 / 0.7);
  const chebyshev_precond M(uploaded(host), chebyshev_tag(2, 15));
  BOOST_TEST(distance(applied(M, std::vector<T>(2, 1)), column(2, expected)) < 1e-14);
  BOOST_CHECK_THROW(chebyshev_tag(2, 1), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(block_ilu_factors_the_diagonal_blocks) {
  host_matrix<double> host = diffusion<double>(6, 1);
  const auto r = random_vector<double>(36);
  block_ilu_precond without_fill(uploaded(host), ilu0_tag(), 3);
  block_ilu_precond with_fill(uploaded(host), ilut_tag(36, 1e-300), {{0, 12}, {12, 24}, {24, 36}});
  host(5, 5) *= 2;
  without_fill.update(uploaded(host));
  with_fill.update(uploaded(host));
  dense blocks = dense_of(host.rows);
  for (std::size_t i = 0; i < 36; ++i) {
    for (std::size_t j = 0; j < 36; ++j) blocks[i][j] *= i / 12 == j / 12 ? 1 : 0;
  }
  BOOST_TEST(distance(applied(without_fill, r), solved(ilu0_of(blocks), widen(r), 36)) < 1e-13);
  BOOST_TEST(distance(times(blocks, applied(with_fill, r)), widen(r)) < 1e-13);
  BOOST_CHECK_THROW(block_ilu_precond(uploaded(host), ilu0_tag(), {{0, 12}, {13, 36}}), std::invalid_argument);
  host(0, 35) = 1;
  BOOST_CHECK_THROW(without_fill.update(uploaded(host)), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
