#include <boost/test/unit_test.hpp>
#include <complex>
#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

#include "eigen/decompositions.hpp"

using namespace decompositions;
using namespace danube::linalg;
using danube::matrix;
using danube::range;

namespace {

template <class T>
void check_examples(size_t rows, size_t cols, bool full) {
  for (const example& problem : examples<T>(rows, cols, false)) {
    const ratios found = svd_ratios<T>(problem, full);
    BOOST_TEST(found.pass(), problem.name << " of " << rows << " x " << cols << ": " << found);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(singular_value_decomposition)

BOOST_AUTO_TEST_CASE(hard_matrices_meet_lapacks_ratios) {
  for (const size_t size : {1U, 2U, 3U, 16U, 37U}) check_examples<double>(size, size, true);
  check_examples<std::complex<float>>(1, 1, true);
  check_examples<std::complex<float>>(19, 19, false);
}

BOOST_AUTO_TEST_CASE(tall_and_wide_matrices_have_thin_and_full_forms) {
  for (const bool full : {false, true}) {
    check_examples<double>(21, 6, full);
    check_examples<double>(1, 4, full);
    check_examples<std::complex<float>>(5, 9, full);
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_of_several_tiles) {
  const ratios found = svd_ratios<double>({"", random_matrix<double>(280, 261)}, false);
  BOOST_TEST(found.pass(), found);
}

BOOST_AUTO_TEST_CASE(a_diagonal_matrix_keeps_its_magnitudes) {
  const std::vector<double> entries = {0, -1e-30, 2, -5, 2, -1e-100}, sorted = {5, 2, 2, 1e-30, 1e-100, 0};
  const matrix<double> A = on_device<double>(diagonal(entries, 6, 6));
  matrix<double> U, V;
  BOOST_TEST(thin_svd(A, U, V) == sorted);
  BOOST_TEST(holds(A, product(product(on_host(U), diagonal(sorted, 6, 6)), adjoint(on_host(V)))));
  BOOST_TEST(singular_values(A) == sorted);
}

BOOST_AUTO_TEST_CASE(viennacls_form_leaves_the_diagonal_matrix) {
  for (const auto& [rows, cols] : {std::pair<size_t, size_t>{8, 5}, {5, 8}}) {
    const table<> original = random_matrix<double>(rows, cols);
    matrix<double> A = on_device<double>(original), U(rows, rows), V(cols, cols);
    const std::vector<double> values = full_svd(A, U, V);
    U.clear();
    svd(A, U, V);
    BOOST_TEST(holds(A, diagonal(values, rows, cols)));
    BOOST_TEST(factorization_ratio<double>(original, product(product(on_host(U), on_host(A)), adjoint(on_host(V)))) <
               threshold);
  }
}

BOOST_AUTO_TEST_CASE(operands_may_be_views_and_expressions_and_a_result) {
  const example problem{"", with_singular_values<double>(7, 3, {4, 2, 1}), {4, 2, 1}};
  matrix<double> A = on_device<double>(problem.A), large(6, 6);
  const std::vector<double> alone = singular_values((A + A) / 2);
  const std::vector<double> values = thin_svd(A, A, project(large, range(1, 4), range(2, 5)));
  const table<> V = on_host(project(large, range(1, 4), range(2, 5)));
  const ratios found = ratios_of<double>(problem, on_host(A), values, V, alone, std::greater<>());
  BOOST_TEST(found.pass(), found);
}

BOOST_AUTO_TEST_CASE(an_empty_matrix_has_no_values_but_may_have_vectors) {
  matrix<double> A(0, 3), U, V;
  BOOST_TEST(singular_values(A).empty());
  BOOST_TEST(thin_svd(A, U, V).empty());
  BOOST_TEST((V.size1() == 3 && V.size2() == 0));
  svd(A, U, V);
  BOOST_TEST(U.size1() == 0);
  BOOST_TEST(holds(V, identity(3)));
}

BOOST_AUTO_TEST_CASE(bad_input_throws_and_changes_nothing) {
  const table<> good = random_matrix<double>(4, 4), marks = random_matrix<double>(4, 4, 2);
  matrix<double> A = on_device<double>(good), U = on_device<double>(marks), V = U, small(4, 3), empty;
  matrix<double> elsewhere(4, 4, danube::ocl::get_context(71));
  BOOST_CHECK_THROW(svd(A, U, small), std::invalid_argument);
  BOOST_CHECK_THROW(thin_svd(small, U, empty), std::invalid_argument);
  BOOST_CHECK_THROW(full_svd(A, U, elsewhere), std::invalid_argument);
  BOOST_CHECK_THROW(full_svd(A, U, U), std::invalid_argument);
  BOOST_CHECK_THROW(full_svd(A, empty, empty), std::invalid_argument);
  BOOST_CHECK_THROW(svd(A, A, V), std::invalid_argument);
  BOOST_TEST(holds(A, good));
  for (const double entry : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    A(3, 0) = entry;
    BOOST_CHECK_THROW(svd(A, U, V), std::invalid_argument);
    BOOST_CHECK_THROW(singular_values(A), std::invalid_argument);
  }
  A = danube::scalar_matrix<double>(4, 4, std::numeric_limits<double>::max());
  BOOST_CHECK_THROW(svd(A, U, V), std::overflow_error);
  BOOST_TEST((holds(U, marks) && holds(V, marks)));
}

BOOST_AUTO_TEST_SUITE_END()
