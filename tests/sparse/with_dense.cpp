// Products and conversions of sparse and dense matrices.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <stdexcept>

#include "common/sparse_references.hpp"
#include "danube/sparse/dense_copy.hpp"
#include "danube/sparse/dense_product.hpp"

namespace {

using namespace sparse_problems;
using danube::column_major;
using danube::row_major;
using danube::slice;
using danube::linalg::prod;

template <class T>
using lines = std::vector<std::vector<T>>;

template <class Layout, class T>
danube::matrix<T, Layout> random_dense(std::size_t rows, std::size_t cols) {
  danube::matrix<T, Layout> B(rows, cols);
  const auto entries = random_vector<T>(rows * cols);
  danube::fast_copy(entries.data(), entries.data() + entries.size(), B);
  return B;
}

template <class Dense>
auto lines_of(const Dense& B) {
  using T = typename Dense::cpu_value_type;
  lines<T> host(B.size1(), std::vector<T>(B.size2()));
  danube::copy(B, host);
  return host;
}

/// How many entries of C differ from A B by more than rounding.
template <class T, class Right, class Result>
std::size_t wrong_entries(const host_matrix<T>& A, const Right& B, const Result& C) {
  BOOST_REQUIRE_EQUAL(C.size2(), B.size2());
  const lines<T> factors = lines_of(trans(B));
  const lines<T> products = lines_of(trans(C));
  std::size_t wrong = 0;
  for (std::size_t j = 0; j < factors.size(); ++j) wrong += wrong_rows(A, factors[j], products[j]);
  return wrong;
}

template <class From, class To, class T>
void check_products(const host_matrix<T>& host, std::size_t width) {
  const auto A = uploaded(host);
  const auto B = random_dense<From, T>(A.size2(), width);
  auto C = random_dense<To, T>(A.size1(), width);
  C = prod(A, B);
  BOOST_TEST(wrong_entries(host, B, C) == 0U);
  const auto D = random_dense<From, T>(width, A.size1());
  const danube::matrix<T, To> E = prod(D, A);
  BOOST_TEST(wrong_entries(transposed(host), trans(D), trans(E)) == 0U);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(with_dense)

using element_types = boost::mpl::list<double, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(products_of_every_shape, T, element_types) {
  for (const auto& host : awkward_matrices<T>()) {
    check_products<row_major, column_major>(host, 5);
    check_products<column_major, row_major>(host, 5);
  }
}

BOOST_AUTO_TEST_CASE(rows_with_the_same_columns) {
  const auto check = [](auto zero, std::size_t run, std::size_t width) {
    using T = decltype(zero);
    const auto nodes = scattered<T>(101, 70 * run, 0, 11, 200, run);
    host_matrix<T> host(101 * run, nodes.cols);
    std::mt19937 random(1);
    for (std::size_t i = 0; i < host.rows.size(); ++i) {
      for (const auto& entry : nodes.rows[i / run]) host(i, entry.first) = random_value<T>(random);
    }
    const auto B = random_dense<row_major, T>(host.cols, width);
    BOOST_TEST(wrong_entries(host, B, danube::matrix<T>(prod(uploaded(host), B))) == 0U);
    host.rows[50 * run].swap(host.rows[100 * run]);
    BOOST_TEST(wrong_entries(host, B, danube::matrix<T>(prod(uploaded(host), B))) == 0U);
  };
  check(0.0, 3, 16);
  check(0.0, 3, 13);
  check(0.0F, 5, 20);
  check(complex(), 2, 4);
}

BOOST_AUTO_TEST_CASE(products_of_every_width) {
  for (const std::size_t width : {0U, 1U, 3U, 8U, 19U, 131U}) {
    for (const auto& host : {scattered<double>(70, 90, 0, 9, 90), with_hubs<double>(310, 600)}) {
      check_products<row_major, row_major>(host, width);
      check_products<column_major, column_major>(host, width);
    }
  }
}

// A CPU takes the columns in turn, and packs the matrix on the way.
BOOST_AUTO_TEST_CASE(products_of_many_short_rows) {
  check_products<column_major, column_major>(diffusion<double>(130), 10);
  check_products<row_major, row_major>(scattered<double>(50, 17000, 0, 900, 17000), 2);
}

BOOST_AUTO_TEST_CASE(products_take_views_and_expressions) {
  const auto host = with_hubs<double>(40, 40);
  const auto A = uploaded(host);
  auto B = random_dense<row_major, double>(40, 6);
  auto wide = random_dense<column_major, double>(90, 90);
  const auto in = project(wide, slice(1, 2, 40), slice(3, 3, 6));
  auto out = project(wide, slice(2, 2, 40), slice(50, 2, 6));
  out = prod(A, in);
  BOOST_TEST(wrong_entries(host, in, out) == 0U);

  const danube::matrix<double> lying = trans(B);
  const danube::matrix<double> product = prod(A, B);
  BOOST_TEST((lines_of(prod(A, trans(lying))) == lines_of(product)));
  BOOST_TEST((lines_of(prod(A, B + B) - product) == lines_of(product)));
  BOOST_TEST((lines_of(prod(lying, trans(A))) == lines_of(trans(product))));
  BOOST_TEST(wrong_entries(transposed(host), B, prod(trans(A), B)) == 0U);
  B = prod(A, B);
  BOOST_TEST((lines_of(B) == lines_of(product)));
  BOOST_CHECK_THROW(prod(A, lying), std::invalid_argument);
  BOOST_CHECK_THROW(prod(B, A), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(conversions_keep_the_entries, T, element_types) {
  for (const auto& host : awkward_matrices<T>()) {
    danube::matrix<T, column_major> dense;
    danube::copy(uploaded(host), dense);
    lines<T> expected(host.rows.size(), std::vector<T>(host.cols));
    mapped(host, host, [&](auto& /*same*/, auto i, auto j, T value) { expected[i][j] = value; });
    BOOST_TEST((lines_of(dense) == expected));
    danube::compressed_matrix<T> back;
    danube::copy(dense, back);
    BOOST_TEST(holds(back, host));
  }
}

BOOST_AUTO_TEST_CASE(conversions_take_views_and_expressions) {
  const auto host = scattered<double>(7, 9, 0, 4, 9);
  auto A = uploaded(host);
  auto wide = random_dense<row_major, double>(20, 20);
  const double untouched = wide(0, 0);
  danube::copy(A, project(wide, slice(1, 2, 7), slice(2, 2, 9)));
  BOOST_CHECK_THROW(danube::copy(A, wide), std::invalid_argument);
  BOOST_TEST(static_cast<double>(wide(0, 0)) == untouched);
  danube::copy(trans(project(wide, slice(1, 2, 7), slice(2, 2, 9))), A);
  BOOST_TEST(holds(A, transposed(host)));
}

BOOST_AUTO_TEST_SUITE_END()
