// Building, changing and sharing a compressed_matrix.
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "common/sparse_references.hpp"
#include "danube/sparse/matrix_adapter.hpp"

namespace {

using namespace sparse_problems;
using danube::linalg::prod;
using matrix = danube::compressed_matrix<double>;
using map_rows = std::vector<std::map<unsigned, double>>;

const map_rows small = {{{0, 1.0}, {2, 2.0}}, {}, {{0, 4.0}, {1, 5.0}}};

matrix small_matrix() {
  matrix A(3, 4);
  danube::copy(small, A);
  return A;
}

std::vector<double> times_ones(const matrix& A) {
  const danube::vector<double> ones = danube::scalar_vector<double>(A.size2(), 1, A.context());
  return downloaded(prod(A, ones));
}

#define CHECK_ROW_SUMS(A, ...) \
  BOOST_TEST(times_ones(A) == (std::vector<double>{__VA_ARGS__}), boost::test_tools::per_element())

}  // namespace

BOOST_AUTO_TEST_SUITE(compressed_matrix)

BOOST_AUTO_TEST_CASE(maps_keep_a_declared_width_and_widen_a_narrow_one) {
  BOOST_TEST(small_matrix().size2() == 4U);
  matrix A;
  danube::copy(small, A);
  BOOST_TEST(A.size1() == 3U);
  BOOST_TEST(A.size2() == 3U);
  BOOST_TEST(A.nnz() == 4U);
  map_rows back = {{{1, 9.0}}, {{1, 9.0}}, {}};
  danube::copy(A, back);
  BOOST_CHECK(back == small);
  map_rows too_short(2);
  BOOST_CHECK_THROW(danube::copy(A, too_short), std::invalid_argument);
  BOOST_CHECK_THROW(danube::copy(std::vector<std::map<int, double>>{{{-1, 1.0}}}, A), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(generic_host_types) {
  matrix A;
  danube::copy(danube::tools::const_sparse_matrix_adapter<double>(small, 3, 7), A);
  BOOST_TEST(A.size2() == 7U);
  BOOST_CHECK(rows_of(A) == small);
  std::vector<std::vector<double>> dense(3, std::vector<double>(7, 9));
  danube::copy(A, dense);
  BOOST_CHECK(dense[2] == (std::vector<double>{4, 5, 0, 0, 0, 0, 0}));
  std::ostringstream text;
  text << A;
  BOOST_TEST(text.str().find("(2, 1)\t5") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(arrays_may_be_unsorted_and_repeat) {
  const long offsets[] = {0, 3, 3, 5};
  const short columns[] = {2, 0, 2, 1, 0};
  const double values[] = {0.5, 1, 1.5, 5, 4};
  matrix A;
  danube::copy(offsets, columns, values, 3, 4, 5, A);
  BOOST_TEST(A.nnz() == 4U);
  BOOST_CHECK(rows_of(A) == small);
}

BOOST_AUTO_TEST_CASE(triplets_add_duplicates_in_the_order_given) {
  std::mt19937 random(1);
  std::vector<std::size_t> rows;
  std::vector<std::size_t> columns;
  std::vector<double> values;
  map_rows expected(500);
  for (int k = 0; k < 40000; ++k) {
    rows.push_back(k % 3 == 0 ? 77 : 5 + random() % 490);
    columns.push_back(random() % (k % 2 == 0 ? 20 : 9000));
    values.push_back(std::ldexp(random_value<double>(random), k % 40));
    expected[rows.back()][static_cast<unsigned>(columns.back())] += values.back();
  }
  matrix A;
  A.set_triplets(rows.data(), columns.data(), values.data(), 500, 9000, values.size());
  BOOST_CHECK(rows_of(A) == expected);
  const auto arrays = A.to_host();
  BOOST_TEST(arrays.offsets[78] - arrays.offsets[77] == expected[77].size());
  BOOST_TEST(std::is_sorted(&arrays.columns[arrays.offsets[77]], &arrays.columns[arrays.offsets[78]]));
}

BOOST_AUTO_TEST_CASE(bad_indices_are_refused_and_change_nothing) {
  matrix A = small_matrix();
  const double values[] = {1, 2};
  const unsigned good[] = {0, 1, 2};
  const unsigned descending[] = {0, 3, 2};
  const unsigned late[] = {1, 1, 2};
  const int negative[] = {0, -1};
  const long long wide[] = {0, 1LL << 32};
  BOOST_CHECK_THROW(A.set(good, good + 1, values, 2, 2, 2), std::out_of_range);
  BOOST_CHECK_THROW(A.set(descending, good, values, 2, 2, 2), std::out_of_range);
  BOOST_CHECK_THROW(A.set(late, good, values, 2, 2, 2), std::out_of_range);
  BOOST_CHECK_THROW(A.set(good, good, values, 2, 2, 1), std::invalid_argument);
  BOOST_CHECK_THROW(A.set(good, nullptr, values, 2, 2, 2), danube::memory_exception);
  BOOST_CHECK_THROW(A.set_triplets(negative, negative, values, 2, 2, 2), std::out_of_range);
  BOOST_CHECK_THROW(A.set_triplets(wide, wide, values, 2, 2, 2), std::out_of_range);
  BOOST_CHECK_THROW(A.set_triplets(good, good, values, 0, 0, 2), std::out_of_range);
  BOOST_CHECK_THROW(A.set(good, good, values, std::size_t{1} << 32U, 2, 2), std::length_error);
  BOOST_CHECK_THROW(matrix(2, std::size_t{1} << 32U), std::length_error);
  BOOST_CHECK_THROW(A(3, 0), std::out_of_range);
  BOOST_CHECK_THROW(prod(A, danube::vector<double>(3)), std::invalid_argument);
  BOOST_CHECK(rows_of(A) == small);
}

BOOST_AUTO_TEST_CASE(empty_matrices_give_zeros) {
  CHECK_ROW_SUMS(matrix(2, 5), 0, 0);
  CHECK_ROW_SUMS(matrix(2, 0), 0, 0);
  CHECK_ROW_SUMS(matrix(2, 5, 10), 0, 0);
  BOOST_TEST(times_ones(matrix(0, 5)).empty());
  BOOST_TEST(times_ones(matrix()).empty());
  matrix A = small_matrix();
  const unsigned zeros[] = {0, 0, 0};
  A.set(zeros, nullptr, nullptr, 2, 2, 0);
  A.pack();
  CHECK_ROW_SUMS(A, 0, 0);
}

BOOST_AUTO_TEST_CASE(entries_resize_reserve_and_clear) {
  matrix A = small_matrix();
  BOOST_TEST(std::as_const(A)(1, 1) == 0);
  BOOST_TEST(A.nnz() == 4U);
  A(1, 3) = 7;
  A(0, 2) += 1;
  BOOST_TEST(std::as_const(A)(0, 2) == 3);
  A.reserve(100);
  BOOST_TEST(A.nnz() == 5U);
  CHECK_ROW_SUMS(A, 4, 7, 9);
  A.resize(4, 2);
  CHECK_ROW_SUMS(A, 1, 0, 9, 0);
  A.clear();
  BOOST_TEST(A.nnz() == 0U);
  CHECK_ROW_SUMS(A, 0, 0, 0, 0);
}

BOOST_AUTO_TEST_CASE(cropping_and_inserting_agree_with_the_host) {
  const auto host = with_hubs<double>(700, 900);
  for (const auto& [rows, cols] : {std::pair(700U, 400U), {300U, 900U}, {1000U, 1000U}, {1U, 1U}, {5U, 0U}, {0U, 5U}}) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    auto expected = host.rows;
    expected.resize(rows);
    for (auto& row : expected) row.erase(row.lower_bound(cols), row.end());
    matrix A = uploaded(host);
    A.resize(rows, cols);
    BOOST_TEST((A.size1() == rows && A.size2() == cols && rows_of(A) == expected));
    if (rows == 0 || cols == 0) continue;
    for (const auto& [i, j] : {std::pair(0U, 0U), {rows - 1, cols - 1}, {rows / 2, cols / 3}})
      A(i, j) = expected[i][j] = 9;
    BOOST_TEST((rows_of(A) == expected));
  }
}

BOOST_AUTO_TEST_CASE(copies_are_deep_and_stored_products_follow_the_matrix) {
  matrix A = small_matrix();
  matrix B = A;
  B(0, 0) = 11;
  CHECK_ROW_SUMS(A, 3, 0, 9);
  const auto product = prod(A, danube::vector<double>(danube::scalar_vector<double>(4, 1)));
  A = std::move(B);
  BOOST_TEST(downloaded(product)[0] == 13);
  A.resize(2, 2);
  BOOST_CHECK_THROW(downloaded(product), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(a_packed_copy_is_never_stale) {
  matrix A = small_matrix();
  auto entry = A(0, 0);
  A.pack();
  BOOST_TEST(A.packed_bytes() > 0U);
  entry = 2;
  CHECK_ROW_SUMS(A, 4, 0, 9);

  A.pack();
  danube::vector_base<double> values(A.handle(), A.nnz(), 0, 1);
  for (int round = 1; round <= 12; ++round) {
    A.pack();
    values *= 2;
    BOOST_TEST(times_ones(A)[2] == 9 << round);
  }
  const unsigned offsets[] = {0, 1, 2, 4};
  danube::backend::memory_write(A.handle1(), 0, sizeof offsets, offsets);
  CHECK_ROW_SUMS(A, 2 << 12, 2 << 12, 9 << 12);
  const unsigned outside = 4;
  danube::backend::memory_write(A.handle2(), 0, 4, &outside);
  BOOST_CHECK_THROW(times_ones(A), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(the_users_arrays_are_used_in_place) {
  std::vector<unsigned> offsets = {0, 3, 3, 5};
  std::vector<unsigned> columns = {2, 0, 2, 1, 0};
  std::vector<double> values = {0.5, 1, 1.5, 5, 4};
  const auto& opencl = danube::ocl::current_context();
  const auto device_offsets = opencl.create_memory(CL_MEM_READ_WRITE, offsets);
  const auto device_columns = opencl.create_memory(CL_MEM_READ_WRITE, columns);
  const auto device_values = opencl.create_memory(CL_MEM_READ_WRITE, values);
  const matrix on_device(device_offsets, device_columns, device_values, 3, 4, 5);
  CHECK_ROW_SUMS(on_device, 3, 0, 9);
  BOOST_CHECK(rows_of(on_device) == small);
  BOOST_CHECK_THROW(matrix(device_offsets, device_columns, device_values, 3, 4, 6), std::out_of_range);

  matrix on_host(offsets.data(), columns.data(), values.data(), danube::MAIN_MEMORY, 3, 4, 5);
  values[4] = 14;
  CHECK_ROW_SUMS(on_host, 3, 0, 19);
  danube::switch_memory_context(on_host, danube::context(danube::OPENCL_MEMORY));
  values[4] = 0;
  BOOST_TEST(on_host.memory_context() == danube::OPENCL_MEMORY);
  CHECK_ROW_SUMS(on_host, 3, 0, 19);
}

BOOST_AUTO_TEST_CASE(threads_share_a_matrix_while_it_packs) {
  const auto host = banded<double>(3001, {1, 50}, symmetry::symmetric);
  const auto A = uploaded(host);
  const auto x = random_vector<double>(3001);
  std::vector<std::vector<double>> results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (auto& result : results) {
    threads.emplace_back([&] {
      for (int i = 0; i < 10; ++i) result = downloaded(prod(A, uploaded(x)));
    });
  }
  for (auto& thread : threads) thread.join();
  for (const auto& result : results) BOOST_TEST(wrong_rows(host, x, result) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
