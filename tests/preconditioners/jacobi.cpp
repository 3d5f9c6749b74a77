#include <boost/test/unit_test.hpp>

#include <string>

#include "common/sparse_problems.hpp"
#include "danube/preconditioners/jacobi.hpp"

using namespace sparse_problems;
using jacobi = danube::linalg::jacobi_precond<danube::compressed_matrix<double>>;

BOOST_AUTO_TEST_SUITE(jacobi_preconditioner)

BOOST_AUTO_TEST_CASE(divides_by_the_diagonal_and_keeps_its_own_copy) {
  auto host = scattered<double>(700, 700, 0, 60, 700);
  for (std::size_t i = 0; i < 700; ++i) host(i, i) = static_cast<double>(i) - 300.5;
  auto A = uploaded(host);
  const jacobi M(A, danube::linalg::jacobi_tag());
  A.clear();
  auto expected = random_vector<double>(700);
  auto on_host = expected;
  auto v = uploaded(expected);
  for (std::size_t i = 0; i < 700; ++i) expected[i] /= host(i, i);
  M.apply(v);
  M.apply(on_host);
  BOOST_TEST(same_bits(downloaded(v), expected));
  BOOST_TEST(same_bits(on_host, expected));
}

BOOST_AUTO_TEST_CASE(names_the_first_row_without_a_diagonal) {
  auto host = diffusion<double>(30);
  const auto names = [](const char* row) {
    return [row](const std::exception& error) { return std::string(error.what()).find(row) != std::string::npos; };
  };
  host(800, 800) = 0;
  BOOST_CHECK_EXCEPTION(jacobi{uploaded(host)}, danube::zero_on_diagonal_exception, names("row 800 "));
  host.rows[0].erase(0);
  BOOST_CHECK_EXCEPTION(jacobi{uploaded(host)}, danube::zero_on_diagonal_exception, names("row 0 "));
  BOOST_CHECK_THROW(jacobi{danube::compressed_matrix<double>(2, 3)}, std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
