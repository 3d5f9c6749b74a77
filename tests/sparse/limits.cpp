// Matrices beyond the 32-bit indices are refused on every route, before the work or the memory that they would take.
#include <boost/test/unit_test.hpp>

#include <stdexcept>
#include <string>
#include <vector>

#include "common/sparse_references.hpp"
#include "danube/sparse/algebra.hpp"
#include "danube/sparse/compressed_compressed_matrix.hpp"
#include "danube/sparse/coordinate_matrix.hpp"
#include "danube/sparse/sliced_ell_matrix.hpp"

namespace {

using namespace sparse_problems;
using matrix = danube::compressed_matrix<double>;
using std::size_t;

constexpr size_t too_many = size_t{1} << 32U;

bool names_the_limit(const std::exception& error) {
  return std::string(error.what()).find("limit of 32-bit indices") != std::string::npos;
}

#define CHECK_REFUSED(...) BOOST_CHECK_EXCEPTION((__VA_ARGS__), std::length_error, names_the_limit)

/// A host matrix of any shape, which must be refused without a look at its entries.
struct unread_matrix {
  size_t rows, cols;

  size_t size1() const { return rows; }
  size_t size2() const { return cols; }
  double operator()(size_t /*i*/, size_t /*j*/) const { throw std::logic_error("an entry was read"); }
};

host_matrix<double> full(size_t rows, size_t cols) {
  host_matrix<double> A(rows, cols);
  for (size_t k = 0; k < rows * cols; ++k) A(k / cols, k % cols) = 1;
  return A;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(limits)

BOOST_AUTO_TEST_CASE(shapes_and_counts) {
  const auto host = full(2, 2);
  matrix A = uploaded(host);
  auto listed = uploaded_as<danube::coordinate_matrix<double>>(host);
  auto doubly = uploaded_as<danube::compressed_compressed_matrix<double>>(host);
  unsigned index[3] = {};
  const long wide[3] = {};
  double value[1] = {};
  const struct {
    size_t rows, cols, count;
  } cases[] = {{too_many - 1, 2, 0}, {2, too_many - 1, 0}, {2, 2, too_many}, {SIZE_MAX, SIZE_MAX, SIZE_MAX}};
  for (const auto& each : cases) {
    const size_t rows = each.rows, cols = each.cols, count = each.count;
    CHECK_REFUSED(matrix(rows, cols, count));
    CHECK_REFUSED(matrix(index, index, value, danube::MAIN_MEMORY, rows, cols, count));
    CHECK_REFUSED(matrix(cl_mem(), cl_mem(), cl_mem(), rows, cols, count));
    CHECK_REFUSED(danube::coordinate_matrix<double>(rows, cols, count));
    CHECK_REFUSED(danube::compressed_compressed_matrix<double>(rows, cols, 1, count));
    CHECK_REFUSED(A.set(index, index, value, rows, cols, count));
    CHECK_REFUSED(A.set_triplets(wide, wide, value, rows, cols, count));
    CHECK_REFUSED(danube::copy(wide, wide, value, rows, cols, count, A));
    CHECK_REFUSED(doubly.set(index, index, index, value, rows, cols, 0, count));
    const danube::zero_vector<int> positions(count < SIZE_MAX ? count : 0);
    CHECK_REFUSED(danube::sparse_assembler<double>(positions, positions, rows, cols));
    if (count == too_many) continue;
    CHECK_REFUSED(danube::sliced_ell_matrix<double>(rows, cols));
    CHECK_REFUSED(A.resize(rows, cols));
    CHECK_REFUSED(A.resize(rows, cols, false));
    CHECK_REFUSED(listed.resize(rows, cols));
    CHECK_REFUSED(danube::copy(unread_matrix{rows, cols}, A));
    if (count == 0) CHECK_REFUSED(danube::copy(danube::zero_matrix<double>(rows, cols), A));
  }
  CHECK_REFUSED(A.reserve(too_many));
  CHECK_REFUSED(listed.reserve(too_many));
  CHECK_REFUSED(danube::sliced_ell_matrix<double>(2, 2, too_many));
  CHECK_REFUSED(sparse_diag(danube::scalar_vector<double>(too_many, 1)));
  BOOST_CHECK_THROW(danube::copy(std::vector<std::map<size_t, double>>{{{too_many, 1}}}, A), std::out_of_range);
  BOOST_TEST(holds(A, host));
  BOOST_TEST(holds(listed, host));
  BOOST_TEST(holds(doubly, host));
}

BOOST_AUTO_TEST_CASE(the_last_column_works) {
  host_matrix<double> wide(2, too_many - 2);
  wide(0, 0) = wide(1, wide.cols - 1) = 1;
  auto expected = wide;
  expected(1, 0) = expected(0, wide.cols - 1) = 1;
  BOOST_TEST(holds(danube::linalg::prod(uploaded(full(2, 2)), uploaded(wide)), expected));
}

BOOST_AUTO_TEST_CASE(products_with_too_many_entries) {
  const matrix column = uploaded(full(66000, 1)), row = trans(column);
  CHECK_REFUSED(danube::linalg::prod(column, row));
  CHECK_REFUSED(danube::linalg::sparse_product_plan<double>(column, row));
  // One long row among many empty ones.
  matrix left = column, right = row;
  left.resize(66000, 50000);
  right.resize(50000, 66000);
  CHECK_REFUSED(danube::linalg::prod(left, right));
}

BOOST_AUTO_TEST_CASE(padding_beyond_the_indices) {
  danube::sliced_ell_matrix<double> A(0, 0, too_many / 2);
  BOOST_CHECK_THROW(danube::copy(uploaded(full(2, 2)), A), danube::memory_exception);
  BOOST_TEST(A.size1() == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
