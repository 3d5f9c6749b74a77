// Sparse times sparse, with rows in every tier.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include "common/sparse_problems.hpp"
#include "danube/sparse/matrix_product.hpp"

namespace {

using namespace sparse_problems;
using danube::linalg::prod;

/// Small whole numbers, whose sums of products are exact.
template <class T>
host_matrix<T> whole(host_matrix<T> A, unsigned seed = 1) {
  std::mt19937 random(seed);
  for (auto& row : A.rows) {
    for (auto& entry : row) {
      entry.second = static_cast<danube::real_t<T>>(random_value<int>(random));
      if constexpr (danube::is_complex_v<T>) entry.second.imag(random_value<int>(random));
    }
  }
  return A;
}

template <class T>
void check_product(const host_matrix<T>& A, const host_matrix<T>& B, const danube::compressed_matrix<T>& C) {
  danube::host_csr<T> expected;
  for (const auto& row : A.rows) {
    std::map<unsigned, T> sums;
    for (const auto& [k, a] : row) {
      for (const auto& [j, b] : B.rows[k]) sums[j] += a * b;
    }
    for (const auto& [j, sum] : sums) {
      expected.columns.push_back(j);
      expected.values.push_back(sum);
    }
    expected.offsets.push_back(static_cast<unsigned>(expected.values.size()));
  }
  const auto found = C.to_host();
  BOOST_TEST((found.rows == A.rows.size() && found.cols == B.cols));
  BOOST_CHECK(found.offsets == expected.offsets);
  BOOST_CHECK(found.columns == expected.columns);
  BOOST_CHECK(found.values == expected.values);
}

/// Rows from empty to full.
template <class T>
host_matrix<T> uneven(std::size_t rows, std::size_t cols) {
  auto A = scattered<T>(rows, cols, 0, 9, cols);
  for (std::size_t i = 0, length = 10; length < 2 * cols; i += 7, length = length * 3 / 2) {
    for (std::size_t k = 0; k < length; ++k) A(i, (k * 7 + i) % cols) = 1;
  }
  return whole(A);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(matrix_product)

using element_types = boost::mpl::list<double, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_of_every_length_and_a_plan_for_new_values, T, element_types) {
  const auto A = uneven<T>(300, 5000);
  const auto B = uneven<T>(5000, 6000);
  check_product(A, B, prod(uploaded(A), uploaded(B)));
  danube::linalg::sparse_product_plan<T> plan(uploaded(A), uploaded(B));
  const auto other_A = whole(A, 2);
  auto other_B = whole(B, 3);
  check_product(other_A, other_B, plan(uploaded(other_A), uploaded(other_B)));

  other_B.rows[7].erase(other_B.rows[7].begin());
  other_B(7, 1) = 1;
  BOOST_CHECK_THROW(plan(uploaded(other_A), uploaded(other_B)), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(many_products_for_few_entries) {
  const auto A = whole(scattered<double>(60, 700, 0, 900, 700));
  const auto B = whole(scattered<double>(700, 90, 0, 200, 90));
  check_product(A, B, prod(uploaded(A), uploaded(B)));
}

BOOST_AUTO_TEST_CASE(rows_around_the_size_of_the_largest_table) {
  host_matrix<double> A(5, 4), B(4, 9000);
  for (std::size_t j = 0; j < 2048; ++j) B(0, 2 * j) = B(1, 2 * j + 1) = 1;
  B(2, 0) = B(3, 8999) = 1;
  A(0, 0) = A(1, 0) = A(1, 2) = A(2, 0) = A(2, 3) = A(3, 0) = A(3, 1) = A(3, 3) = A(4, 3) = 1;
  check_product(whole(A), whole(B), prod(uploaded(whole(A)), uploaded(whole(B))));
}

BOOST_AUTO_TEST_CASE(a_stencil_squared_in_place) {
  const auto host = whole(diffusion<double>(40));
  auto A = uploaded(host);
  A = prod(A, A);
  check_product(host, host, A);
}

BOOST_AUTO_TEST_CASE(empty_and_mismatched_factors) {
  const auto some = whole(scattered<double>(4, 5, 1, 3, 5));
  for (const auto& [A, B] : {std::pair{some, host_matrix<double>(5, 3)},
                             {host_matrix<double>(0, 4), some},
                             {host_matrix<double>(3, 0), host_matrix<double>(0, 2)}}) {
    check_product(A, B, prod(uploaded(A), uploaded(B)));
  }
  BOOST_CHECK_THROW(prod(uploaded(some), uploaded(some)), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
