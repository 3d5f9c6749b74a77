// The formats other than CSR: conversions, products, members and buffers.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

#include "common/sparse_references.hpp"
#include "danube/sparse/algebra.hpp"
#include "danube/sparse/compressed_compressed_matrix.hpp"
#include "danube/sparse/coordinate_matrix.hpp"
#include "danube/sparse/ell_matrix.hpp"
#include "danube/sparse/hyb_matrix.hpp"
#include "danube/sparse/sliced_ell_matrix.hpp"
#include "io/scratch.hpp"

namespace {

using namespace sparse_problems;
using danube::linalg::prod;
using coordinate = danube::coordinate_matrix<double>;
using doubly_compressed = danube::compressed_compressed_matrix<double>;
using ell = danube::ell_matrix<double>;
using hyb = danube::hyb_matrix<double>;
using sliced_ell = danube::sliced_ell_matrix<double>;
using indices = std::vector<unsigned>;
using numbers = std::vector<double>;

/// 1 . 2 .
/// . . . .
/// 3 4 . 5
host_matrix<double> small() {
  host_matrix<double> A(3, 4);
  A.rows = {{{0, 1.0}, {2, 2.0}}, {}, {{0, 3.0}, {1, 4.0}, {3, 5.0}}};
  return A;
}

template <class Sparse>
numbers row_sums(const Sparse& A) {
  const danube::vector<double> ones = danube::scalar_vector<double>(A.size2(), 1, A.context());
  return downloaded(prod(A, ones));
}

template <class T>
std::vector<T> contents(const danube::backend::mem_handle& memory) {
  std::vector<T> host(memory.raw_size() / sizeof(T));
  danube::backend::memory_read(memory, 0, memory.raw_size(), host.data());
  return host;
}

template <class T>
void overwrite(const danube::backend::mem_handle& memory, const std::vector<T>& host) {
  danube::backend::memory_write(memory, 0, host.size() * sizeof(T), host.data());
}

template <class Sparse>
void check_entries_and_products() {
  using T = typename Sparse::cpu_value_type;
  for (const auto& host : awkward_matrices<T>()) {
    const auto A = uploaded_as<Sparse>(host);
    BOOST_TEST(holds(A, host));
    const auto x = random_vector<T>(host.cols);
    auto y = uploaded(random_vector<T>(host.rows.size(), 9));
    y = prod(A, uploaded(x));
    BOOST_TEST(wrong_rows(host, x, downloaded(y)) == 0U);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(formats)

using all_formats = boost::mpl::list<coordinate, doubly_compressed, ell, sliced_ell, hyb>;

BOOST_AUTO_TEST_CASE_TEMPLATE(keep_their_entries_and_multiply, Sparse, all_formats) {
  check_entries_and_products<Sparse>();
}

BOOST_AUTO_TEST_CASE(hold_other_element_types) {
  check_entries_and_products<danube::hyb_matrix<complex>>();
  const auto integers = scattered<int>(90, 70, 0, 9, 70);
  const auto A = uploaded_as<danube::sliced_ell_matrix<int>>(integers);
  const auto x = random_vector<int>(70);
  BOOST_TEST(holds(A, integers));
  BOOST_TEST(wrong_rows(integers, x, downloaded(prod(A, uploaded(x)))) == 0U);

  coordinate converted;
  danube::copy(A, converted);
  BOOST_TEST(rows_of(converted)[5].begin()->second == integers.rows[5].begin()->second);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products_are_expressions, Sparse, all_formats) {
  const auto host = with_hubs<double>(60, 60);
  const auto A = uploaded_as<Sparse>(host);
  auto x = uploaded(random_vector<double>(60));
  const danube::vector<double> product = prod(A, x);

  danube::vector<double> both(120);
  project(both, danube::slice(0, 2, 60)) = x;
  project(both, danube::slice(1, 2, 60)) -= prod(A, project(both, danube::slice(0, 2, 60)));
  BOOST_TEST(downloaded(project(both, danube::slice(1, 2, 60))) == downloaded(-product));
  BOOST_TEST(wrong_rows(transposed(host), downloaded(x), downloaded(prod(trans(A), x))) == 0U);
  x = prod(A, x);
  BOOST_TEST(same_bits(downloaded(x), downloaded(product)));
  BOOST_CHECK_THROW(prod(A, both), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(padding_is_no_entry_but_a_stored_zero_is, Sparse, all_formats) {
  auto host = small();
  host(0, 2) = -0.0;
  host.rows[0].erase(0);
  const auto A = uploaded_as<Sparse>(host);
  BOOST_TEST(holds(A, host));
  const double infinity = std::numeric_limits<double>::infinity();
  BOOST_TEST(downloaded(prod(A, uploaded(numbers{infinity, 1, 1, 1}))) == (numbers{0, 0, infinity}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(copies_moves_and_contexts, Sparse, all_formats) {
  auto A = uploaded_as<Sparse>(small());
  Sparse copied = A;
  overwrite(A.handle(), numbers{11});
  BOOST_TEST(holds(copied, small()));

  const auto product = prod(A, uploaded(numbers(4, 1)));
  BOOST_TEST(downloaded(product) == (numbers{13, 0, 12}));
  A = Sparse(copied);
  BOOST_TEST(downloaded(product) == (numbers{3, 0, 12}));
  A.clear();
  BOOST_TEST(holds(A, host_matrix<double>(3, 4)));
  BOOST_TEST(downloaded(product) == numbers(3, 0));

  Sparse moved = std::move(copied);
  copied = moved;
  BOOST_TEST(holds(copied, small()));
  const danube::context on_host(danube::MAIN_MEMORY);
  danube::switch_memory_context(moved, on_host);
  BOOST_TEST(moved.memory_context() == danube::MAIN_MEMORY);
  BOOST_TEST(row_sums(moved) == (numbers{3, 0, 12}));

  Sparse placed(on_host);
  danube::copy(small().rows, placed);
  BOOST_TEST((placed.context() == on_host));
  BOOST_TEST((rows_of(placed) == small().rows));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_kernel_that_writes_to_the_values_is_seen, Sparse, all_formats) {
  auto A = uploaded_as<Sparse>(small());
  danube::vector_base<double> values(A.handle(), A.handle().raw_size() / sizeof(double), 0, 1);
  for (int round = 0; round < 12; ++round) BOOST_TEST(row_sums(A) == (numbers{3, 0, 12}));
  BOOST_TEST(row_sums(trans(A)) == (numbers{4, 4, 2, 5}));
  values *= 2;
  BOOST_TEST(row_sums(A) == (numbers{6, 0, 24}));
  BOOST_TEST(row_sums(trans(A)) == (numbers{8, 8, 4, 10}));
  A.handle() = danube::backend::allocate(8, {});
  BOOST_CHECK_THROW(row_sums(A), std::out_of_range);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(go_through_matrix_market_files, Sparse, all_formats) {
  const auto host = scattered<double>(20, 31, 0, 4, 20);
  const scratch file;
  danube::io::write_matrix_market_file(uploaded_as<Sparse>(host), file.path);
  Sparse A;
  danube::io::read_matrix_market_file(A, file.path);
  BOOST_TEST(holds(A, host));
}

BOOST_AUTO_TEST_CASE(coordinates) {
  auto A = uploaded_as<coordinate>(small());
  A.reserve(9);
  BOOST_TEST(A.nnz() == 5U);
  BOOST_TEST(A.internal_nnz() == 9U);
  A.resize(5, 3);
  BOOST_TEST(contents<unsigned>(A.handle12()) == (indices{0, 0, 0, 2, 2, 0, 2, 1}));
  BOOST_TEST(row_sums(A) == (numbers{3, 0, 7, 0, 0}));
  A.resize(1, 1);
  BOOST_TEST(row_sums(A) == numbers{1});
  A.resize(2, 2, false);
  BOOST_TEST(holds(A, host_matrix<double>(2, 2)));

  coordinate written(3, 4, 6);
  BOOST_TEST(row_sums(written) == numbers(3, 0));
  overwrite(written.handle12(), indices{2, 3, 0, 2, 2, 0, 0, 0, 2, 1, 2, 3});
  overwrite(written.handle(), numbers{1, 2, 3, 1, 4, 4});
  BOOST_TEST(holds(written, small()));
  overwrite(written.handle12(), indices{3});
  BOOST_CHECK_THROW(row_sums(written), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(doubly_compressed_rows) {
  auto A = uploaded_as<doubly_compressed>(small());
  BOOST_TEST(A.nnz() == 5U);
  BOOST_TEST(A.nnz1() == 2U);
  BOOST_TEST(contents<unsigned>(A.handle1()) == (indices{0, 2, 5}));
  BOOST_TEST(contents<unsigned>(A.handle3()) == (indices{0, 2}));

  const doubly_compressed wrapped(A.handle1().opencl_handle(), A.handle3().opencl_handle(), A.handle2().opencl_handle(),
                                  A.handle().opencl_handle(), 3, 4, 2, 5);
  BOOST_TEST(holds(wrapped, small()));
  overwrite(A.handle3(), indices{1, 0});
  BOOST_TEST(row_sums(wrapped) == (numbers{12, 3, 0}));

  doubly_compressed B(7, 7, 2, 5);
  BOOST_TEST(holds(B, host_matrix<double>(7, 7)));
  const unsigned offsets[] = {0, 3, 5};
  const unsigned columns[] = {3, 0, 1, 0, 2};
  const double values[] = {5, 3, 4, 1, 2};
  B.set(offsets, indices{2, 0}.data(), columns, values, 3, 4, 2, 5);
  BOOST_CHECK_THROW(B.set(offsets, indices{0, 3}.data(), columns, values, 3, 4, 2, 5), std::out_of_range);
  BOOST_CHECK_THROW(B.set(offsets, indices{0, 2}.data(), columns, values, 3, 3, 2, 5), std::out_of_range);
  BOOST_CHECK_THROW(B.set(offsets, indices{0, 2}.data(), columns, values, 3, 4, 2, 4), std::invalid_argument);
  BOOST_TEST(holds(B, small()));
}

BOOST_AUTO_TEST_CASE(ell_is_stored_by_columns) {
  auto A = uploaded_as<ell>(small());
  BOOST_TEST(A.maxnnz() == 3U);
  BOOST_TEST(A.nnz() == 9U);
  BOOST_TEST(contents<double>(A.handle()) == (numbers{1, 0, 3, 2, 0, 4, 0, 0, 5}));
  BOOST_TEST(contents<unsigned>(A.handle2()) == (indices{0, 0, 0, 2, 0, 1, 0, 0, 3}));
  overwrite(A.handle2(), indices{4});
  BOOST_CHECK_THROW(row_sums(A), std::out_of_range);
  BOOST_CHECK_THROW(row_sums(A), std::out_of_range);
  BOOST_CHECK_THROW(ell{A}, std::out_of_range);

  const auto tall = uploaded_as<ell>(scattered<double>(1100, 60, 2, 2, 60));
  BOOST_TEST(tall.internal_size1() == 1120U);
  BOOST_TEST(tall.internal_nnz() == tall.internal_size1() * tall.internal_maxnnz());
}

BOOST_AUTO_TEST_CASE(ell_refuses_to_pad_beyond_memory) {
  host_matrix<double> host(300000, 40000);
  for (std::size_t j = 0; j < host.cols; ++j) host(7, j) = 1;
  const auto uneven = uploaded(host);
  auto A = uploaded_as<ell>(small());
  BOOST_CHECK_EXCEPTION(danube::copy(uneven, A), danube::memory_exception, [](const std::exception& error) {
    return std::string(error.what()).find("rows of up to 40000 entries") != std::string::npos;
  });
  BOOST_TEST(holds(A, small()));
  hyb B;
  danube::copy(uneven, B);
  BOOST_TEST(row_sums(B)[7] == 40000);
}

BOOST_AUTO_TEST_CASE(slices_have_the_chosen_height) {
  BOOST_TEST(sliced_ell(3, 4).rows_per_block() == 32U);
  sliced_ell A(3, 4, 2);
  BOOST_TEST(row_sums(A) == numbers(3, 0));
  danube::copy(small().rows, A);
  BOOST_TEST(A.rows_per_block() == 2U);
  BOOST_TEST(contents<unsigned>(A.handle1()) == (indices{2, 3}));
  BOOST_TEST(contents<unsigned>(A.handle3()) == (indices{0, 4, 10}));
  BOOST_TEST(contents<double>(A.handle()) == (numbers{1, 0, 2, 0, 3, 0, 4, 0, 5, 0}));
  BOOST_TEST(row_sums(A) == (numbers{3, 0, 12}));
  overwrite(A.handle1(), indices{2, 30});
  BOOST_CHECK_THROW(row_sums(A), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(the_threshold_splits_a_hybrid) {
  hyb A;
  BOOST_TEST(A.csr_threshold() == 0.8);
  for (const auto& [share, width] : {std::pair{0.0, 0U}, {1.0, 3U}, {0.6, 2U}}) {
    A.csr_threshold(share);
    danube::copy(small().rows, A);
    BOOST_TEST(A.ell_nnz() == width);
    BOOST_TEST(holds(A, small()));
    BOOST_TEST(row_sums(A) == (numbers{3, 0, 12}));
  }
  BOOST_TEST(A.csr_nnz() == 1U);
  BOOST_TEST(contents<unsigned>(A.handle3()) == (indices{0, 0, 0, 1}));
  BOOST_TEST(contents<unsigned>(A.handle4()) == indices{3});
  overwrite(A.handle5(), numbers{50});
  BOOST_TEST(row_sums(A) == (numbers{3, 0, 57}));
  BOOST_CHECK_THROW(A.csr_threshold(1.5), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(formats_mix_in_algebra) {
  auto A = uploaded_as<ell>(small());
  A += uploaded_as<coordinate>(small());
  A *= 3;
  BOOST_TEST(row_sums(A - uploaded_as<hyb>(small())) == (numbers{15, 0, 60}));
  BOOST_TEST(downloaded(diag(A)) == (numbers{6, 0, 0}));
}

BOOST_AUTO_TEST_SUITE_END()
