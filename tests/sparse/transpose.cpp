// The transpose as a factor and as a matrix of its own.
#include "danube/sparse/transpose.hpp"

#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <stdexcept>

#include "common/sparse_references.hpp"

namespace {

using namespace sparse_problems;
using danube::linalg::prod;
using matrix = danube::compressed_matrix<double>;

}  // namespace

BOOST_AUTO_TEST_SUITE(transpose)

using element_types = boost::mpl::list<double, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(of_every_shape, T, element_types) {
  for (const auto& host : awkward_matrices<T>()) {
    const auto A = uploaded(host);
    const danube::compressed_matrix<T> B = trans(A);
    BOOST_TEST(holds(B, transposed(host)));
    BOOST_TEST(holds(trans(trans(A)), host));
    const auto x = random_vector<T>(host.rows.size());
    BOOST_TEST(wrong_rows(transposed(host), x, downloaded(prod(trans(A), uploaded(x)))) == 0U);
  }
}

BOOST_AUTO_TEST_CASE(of_enough_entries_for_several_cores) {
  const auto host = scattered<double>(3001, 700, 0, 30, 700);
  BOOST_TEST(holds(matrix(trans(uploaded(host))), transposed(host)));
}

BOOST_AUTO_TEST_CASE(replaces_its_own_matrix) {
  const auto host = scattered<double>(30, 50, 0, 5, 50);
  auto A = uploaded(host);
  A = trans(A);
  BOOST_TEST(holds(A, transposed(host)));
  matrix twice(trans(trans(A)));
  twice.set_values(std::vector<double>(A.nnz(), 1).data());
  BOOST_TEST(holds(A, transposed(host)));
  BOOST_CHECK_THROW(prod(trans(A), danube::vector<double>(30)), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(is_kept_until_the_matrix_changes) {
  host_matrix<double> host(1, 2);
  host(0, 0) = 1;
  host(0, 1) = 2;
  auto A = uploaded(host);
  const auto product = prod(trans(A), uploaded(std::vector<double>{10}));
  const auto gives = [&](double first, double second) { return downloaded(product) == std::vector{first, second}; };
  BOOST_TEST(gives(10, 20));
  BOOST_TEST((trans(A).shared_storage() == trans(A).shared_storage()));

  A(0, 1) = 3;
  BOOST_TEST(gives(10, 30));
  A.set_values(2 * uploaded(std::vector<double>{2, 3}));
  BOOST_TEST(gives(40, 60));
  A.clear();
  BOOST_TEST(gives(0, 0));
  danube::copy(host.rows, A);
  danube::vector_base<double> values(A.handle(), 2, 0, 1);
  BOOST_TEST(gives(10, 20));
  values *= 4;
  BOOST_TEST(gives(40, 80));
  A.resize(2, 2);
  BOOST_CHECK_THROW(downloaded(product), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
