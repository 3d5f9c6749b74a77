// Products in every layout that compressed_matrix chooses.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <string>

#include "common/sparse_problems.hpp"

namespace {

using namespace sparse_problems;
using danube::linalg::prod;

bool on_gpu_shape() { return !danube::device_specific::profile_of({}).is_cpu(); }
std::string on_gpu(const char* layout) { return on_gpu_shape() ? layout : "CSR"; }

/// The product is right, and packing into the expected layout changes none of its bits.
template <class T>
void check_layout(const host_matrix<T>& host, const std::string& layout) {
  const auto A = uploaded(host);
  const auto x = random_vector<T>(host.cols);
  const auto on_device = uploaded(x);
  const auto plain = downloaded(prod(A, on_device));
  BOOST_TEST(wrong_rows(host, x, plain) == 0U);
  A.pack();
  BOOST_TEST(A.layout_name() == layout);
  BOOST_TEST(same_bits(downloaded(prod(A, on_device)), plain));
  BOOST_TEST(A.packed_bytes() <= 4 * A.size1() + A.nnz() * (4 + sizeof(T)) + 16388);
}

template <class T>
host_matrix<T> with_long_rows(std::size_t size) {
  auto A = scattered<T>(size, size, 0, 6, size);
  std::mt19937 random(5);
  for (const std::size_t i : {std::size_t{0}, size / 2, size / 2 + 1, size - 1}) {
    for (std::size_t j = i % 3; j < size; j += 1 + i % 2) A(i, j) = random_value<T>(random);
  }
  for (std::size_t i = 100; i < size / 4; ++i) A.rows[i].clear();
  return A;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(layouts)

using element_types = boost::mpl::list<double, float, complex, int>;

BOOST_AUTO_TEST_CASE_TEMPLATE(each_layout_gives_the_bits_of_csr, T, element_types) {
  check_layout(banded<T>(3001, {1, 50}, symmetry::hermitian), "upper diagonals");
  check_layout(scattered<T>(3001, 2500, 0, 40, 700), on_gpu("sorted slices"));
  check_layout(with_long_rows<T>(40001), on_gpu("balanced CSR"));
}

BOOST_AUTO_TEST_CASE(only_a_true_mirror_image_is_dropped) {
  check_layout(banded<complex>(1000, {1, 50}, symmetry::symmetric), "upper diagonals");
  auto A = banded<double>(1000, {1, 50}, symmetry::symmetric);
  A(700, 701) = A(701, 700) = 1;
  A(701, 700) = std::nextafter(1.0, 2.0);
  check_layout(A, "diagonals");
  A(700, 701) = 0;
  A.rows[701].erase(700);
  check_layout(A, "diagonals");
}

BOOST_AUTO_TEST_CASE(diagonals_of_rectangular_and_tiny_matrices) {
  for (const auto& [rows, cols] : {std::pair<std::size_t, std::size_t>{700, 300}, {300, 700}, {3, 3}}) {
    host_matrix<double> A(rows, cols);
    for (std::size_t i = 0; i < rows; ++i) {
      for (const std::size_t j : {i - 2, i, i + 1}) {
        if (j < cols) A(i, j) = 1.5 + static_cast<double>(i + j);
      }
    }
    check_layout(A, "diagonals");
  }
}

BOOST_AUTO_TEST_CASE(runs_of_columns_share_an_index) {
  check_layout(scattered<double>(900, 1200, 1, 20, 300, 3), on_gpu("sorted slices of blocks"));
  check_layout(scattered<double>(900, 1200, 0, 9, 300, 6), on_gpu("sorted slices of blocks"));
}

BOOST_AUTO_TEST_CASE(columns_beyond_sixteen_bits) {
  auto A = scattered<double>(5000, 400000, 20, 30, 9000);
  check_layout(A, on_gpu("sorted slices"));
  for (std::size_t j = 0; j < 400000; j += 2000) A(1000 + j % 7, j) = 2;
  check_layout(A, on_gpu("sorted slices"));
  check_layout(scattered<double>(2000, 400000, 20, 30, 400000), "CSR");
}

BOOST_AUTO_TEST_CASE(padding_never_meets_an_infinite_entry) {
  for (auto host : {banded<double>(600, {1, 50}, symmetry::symmetric), scattered<double>(600, 600, 0, 40, 100)}) {
    host(20, 20) = -0.0;
    auto x = random_vector<double>(600);
    for (const std::size_t j : {0U, 20U, 301U, 599U}) x[j] = std::numeric_limits<double>::infinity();
    const auto A = uploaded(host);
    A.pack();
    const auto y = downloaded(prod(A, uploaded(x)));
    for (std::size_t i = 0; i < y.size(); ++i) {
      double expected = 0;
      for (const auto& [j, value] : host.rows[i]) expected += value * x[j];
      BOOST_TEST(std::fpclassify(y[i]) == std::fpclassify(expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(repeated_products_pack_and_keep_their_bits) {
  const auto A = uploaded(banded<double>(30000, {1, 50}, symmetry::symmetric));
  const auto x = uploaded(random_vector<double>(30000));
  const double first = danube::linalg::inner_prod(x, prod(A, x));
  BOOST_TEST(A.layout_name() == "CSR");
  for (int i = 0; i < 12; ++i) BOOST_TEST(static_cast<double>(danube::linalg::inner_prod(x, prod(A, x))) == first);
  BOOST_TEST(A.layout_name() == "upper diagonals");
}

BOOST_AUTO_TEST_CASE(a_product_is_a_leaf_of_any_expression) {
  for (const auto& host : {banded<double>(2000, {1, 50}, symmetry::symmetric),
                           scattered<double>(2000, 2000, 0, 40, 700), with_long_rows<double>(2000)}) {
    const auto A = uploaded(host);
    A.pack();
    const auto x = uploaded(random_vector<double>(2000));
    const auto b = uploaded(random_vector<double>(2000, 7));
    const danube::vector<double> sum = x + b;
    const danube::vector<double> product = prod(A, sum);
    const danube::vector<double> twice = prod(A, product);
    BOOST_TEST(same_bits(downloaded(b - prod(A, x + b)), downloaded(b - product)));
    BOOST_TEST(same_bits(downloaded(prod(A, prod(A, sum)) + prod(A, sum)), downloaded(twice + product)));

    danube::vector<double> y = sum;
    y = prod(A, y);
    BOOST_TEST(same_bits(downloaded(y), downloaded(product)));
    danube::fuse(let(y) = x + b, let(y) = prod(A, y));
    BOOST_TEST(same_bits(downloaded(y), downloaded(product)));

    danube::vector<double> both(4000);
    project(both, danube::slice(0, 2, 2000)) = sum;
    project(both, danube::slice(1, 2, 2000)) = prod(A, project(both, danube::slice(0, 2, 2000)));
    BOOST_TEST(same_bits(downloaded(project(both, danube::slice(1, 2, 2000))), downloaded(product)));
  }
}

BOOST_AUTO_TEST_CASE(a_residual_with_its_norm_is_one_kernel) {
  const auto A = uploaded(scattered<double>(200, 200, 0, 9, 200));
  const auto x = uploaded(random_vector<double>(200));
  danube::vector<double> r(200);
  danube::scalar<double> norm;
  const danube::scheduler::assignment statements[] = {let(r) = x - prod(A, x), let(norm) = danube::linalg::norm_2(r)};
  danube::device_specific::recording notes;
  danube::device_specific::execute(statements, 2, nullptr, &notes);
  BOOST_TEST(notes.is_complete);
  BOOST_TEST(notes.launches.size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
