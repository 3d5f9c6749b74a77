#include <boost/test/unit_test.hpp>
#include <stdexcept>

// The uBLAS of Boost 1.74 does not compile as C++20.
#if __cplusplus < 202002L
#include <boost/numeric/ublas/matrix.hpp>
#include <boost/numeric/ublas/matrix_sparse.hpp>
#endif

#include "danube/sparse/matrix_adapter.hpp"
#include "scratch.hpp"

namespace {

const std::string coordinates = "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 1.5\n2 1 -2\n";

/// The least that a dense host matrix must offer.
struct minimal_matrix {
  dense_rows<double> rows;
  std::size_t size1() const { return rows.size(); }
  std::size_t size2() const { return rows.at(0).size(); }
  void resize(std::size_t r, std::size_t c) { rows.assign(r, std::vector<double>(c, 99)); }
  double operator()(std::size_t i, std::size_t j) const { return rows.at(i).at(j); }
  double& operator()(std::size_t i, std::size_t j) { return rows.at(i).at(j); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(host_containers, scratch)

BOOST_AUTO_TEST_CASE(maps_are_replaced_and_keep_stored_zeros) {
  map_rows<double, signed char> A(5, {{0, 9.0}});
  io::read_matrix_market_file(A, market("matrix coordinate real general\n1 128 1\n1 128 0\n"));
  BOOST_CHECK((A == map_rows<double, signed char>{{{127, 0.0}}}));
  check_unreadable<decltype(A)>(market("matrix coordinate real general\n1 129 0\n"), 2, "index type");
  A[0][-1] = 1;
  BOOST_CHECK_THROW(io::write_matrix_market_file(A, path), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(adapters_carry_the_shape) {
  map_rows<double> rows;
  danube::tools::sparse_matrix_adapter<double> adapter(rows);
  io::read_matrix_market_file(adapter, file(coordinates));
  BOOST_CHECK((rows == map_rows<double>{{{1, 1.5}}, {{0, -2.0}}, {}}));
  io::write_matrix_market_file(adapter, path);
  BOOST_TEST(content(path) == coordinates);
  io::write_matrix_market_file(danube::tools::const_sparse_matrix_adapter<double>(rows, 3, 2), path);
  BOOST_TEST(content(path) == coordinates);
  BOOST_CHECK_THROW(io::write_matrix_market_file(danube::tools::const_sparse_matrix_adapter<double>(rows, 3, 1), path),
                    std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(csr_arrays) {
  auto A = read_as<danube::host_csr<double>>(file(coordinates));
  BOOST_CHECK(A.rows == 3 && A.cols == 2 && A.offsets == (std::vector<unsigned>{0, 1, 2, 2}));
  BOOST_CHECK(A.columns == (std::vector<unsigned>{1, 0}) && A.values == (std::vector<double>{1.5, -2}));
  io::write_matrix_market_file(A, path);
  BOOST_TEST(content(path) == coordinates);
  A.offsets.back() = 3;
  BOOST_CHECK_THROW(io::write_matrix_market_file(A, path), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(vectors_take_a_row_or_a_column) {
  const std::vector<double> expected{0, 4};
  BOOST_CHECK(read_as<std::vector<double>>(market("matrix array real general\n1 2\n0\n4\n")) == expected);
  BOOST_CHECK(read_as<std::vector<double>>(market("matrix coordinate real general\n1 2 1\n1 2 4\n")) == expected);
  BOOST_CHECK(read_as<std::vector<double>>(market("matrix coordinate real general\n2 1 1\n2 1 4\n")) == expected);
  check_unreadable<std::vector<double>>(file(coordinates), 2, "this matrix is 3 x 2");
}

BOOST_AUTO_TEST_CASE(dense_matrices) {
  const auto A = read_as<minimal_matrix>(file(coordinates));
  BOOST_CHECK((A.rows == dense_rows<double>{{0, 1.5}, {-2, 0}, {0, 0}}));
  io::write_matrix_market_file(A, path);
  BOOST_TEST(content(path) == "%%MatrixMarket matrix array real general\n3 2\n0\n-2\n0\n1.5\n0\n0\n");
  BOOST_CHECK_THROW(io::write_matrix_market_file(dense_rows<double>{{1, 2}, {3}}, path), std::invalid_argument);
}

#if __cplusplus < 202002L
BOOST_AUTO_TEST_CASE(ublas) {
  boost::numeric::ublas::compressed_matrix<double> sparse(4, 4);
  sparse(0, 0) = 9;
  io::read_matrix_market_file(sparse, file(coordinates));
  io::write_matrix_market_file(sparse, path);
  BOOST_TEST(content(path) == coordinates);

  boost::numeric::ublas::matrix<double, boost::numeric::ublas::column_major> dense(3, 2, 9);
  io::read_matrix_market_file(dense, path);
  io::write_matrix_market_file(dense, path);
  BOOST_CHECK((read_as<dense_rows<double>>(path) == dense_rows<double>{{0, 1.5}, {-2, 0}, {0, 0}}));

  check_unreadable<decltype(sparse)>(market("matrix coordinate real general\n1 4000000000 0\n"), 2, "proportion");
}
#endif

BOOST_AUTO_TEST_SUITE_END()
