#include <boost/test/unit_test.hpp>
#include <complex>
#include <limits>
#include <stdexcept>
#include <vector>

#include "eigen/decompositions.hpp"

using namespace decompositions;
using namespace danube::linalg;
using danube::matrix;
using danube::range;
using danube::slice;

namespace {

template <class T>
void check_examples(size_t size) {
  for (const example& problem : examples<T>(size, size, true)) {
    const ratios found = eigen_ratios<T>(problem);
    BOOST_TEST(found.pass(), problem.name << " of size " << size << ": " << found);
  }
}

const std::vector<double> spectrum = {-3, 1, 1, 2, 7};

}  // namespace

BOOST_AUTO_TEST_SUITE(symmetric_eigensolver)

BOOST_AUTO_TEST_CASE(hard_matrices_meet_lapacks_ratios) {
  for (const size_t size : {1U, 2U, 3U, 16U, 37U}) check_examples<double>(size);
  check_examples<std::complex<float>>(2);
  check_examples<std::complex<float>>(35);
}

BOOST_AUTO_TEST_CASE(a_matrix_of_several_tiles_has_the_same_bits_every_time) {
  const example problem{"", with_eigenvalues<double>(geometric(401, 1e3)), geometric(401, 1e3)};
  const ratios found = eigen_ratios<double>(problem);
  BOOST_TEST(found.pass(), found);
  const matrix<double> A = on_device<double>(problem.A);
  matrix<double> Q, again;
  BOOST_TEST(symmetric_eigenvectors(A, Q) == symmetric_eigenvectors(A, again));
  BOOST_TEST(holds(again, on_host(Q)));
}

BOOST_AUTO_TEST_CASE(a_diagonal_matrix_is_only_sorted) {
  const std::vector<double> entries = {2, -1e-30, 0, 2, -5, 1e-200}, sorted = {-5, -1e-30, 0, 1e-200, 2, 2};
  const matrix<double> A = on_device<double>(diagonal(entries, 6, 6));
  matrix<double> Q;
  BOOST_TEST(symmetric_eigenvalues(A) == sorted);
  BOOST_TEST(symmetric_eigenvectors(A, Q) == sorted);
  const size_t rows[] = {4, 1, 2, 5, 0, 3};
  BOOST_TEST(holds(Q, table_of(6, 6, [&](size_t i, size_t j) { return i == rows[j] ? 1.0 : 0.0; })));
}

BOOST_AUTO_TEST_CASE(a_tag_has_one_triangle_read) {
  using T = std::complex<float>;
  const example problem{"", with_eigenvalues<T>(spectrum), spectrum};
  for (const bool lower : {true, false}) {
    const matrix<T> A = on_device<T>(table_of(5, 5, [&](size_t i, size_t j) {
      if (i == j) return problem.A(i, i) + number(0, 1e9);
      return (i > j) == lower ? problem.A(i, j) : number(std::nan(""));
    }));
    matrix<T> Q;
    const auto values = lower ? symmetric_eigenvectors(A, Q, lower_tag()) : symmetric_eigenvectors(A, Q, upper_tag());
    const auto alone = lower ? symmetric_eigenvalues(A, lower_tag()) : symmetric_eigenvalues(A, upper_tag());
    const ratios found = ratios_of<T>(problem, on_host(Q), values, on_host(Q), alone, std::less<>());
    BOOST_TEST(found.pass(), found);
  }
}

BOOST_AUTO_TEST_CASE(operands_may_be_views_and_expressions_and_the_result) {
  const example problem{"", with_eigenvalues<double>(spectrum), spectrum};
  const matrix<double> plain = on_device<double>(problem.A);
  matrix<double, danube::column_major> large(11, 8);
  auto part = project(large, slice(1, 2, 5), slice(2, 1, 5));
  part = plain;
  const auto alone = symmetric_eigenvalues(2 * plain - plain), values = symmetric_eigenvectors(part, part);
  const ratios found = ratios_of<double>(problem, on_host(part), values, on_host(part), alone, std::less<>());
  BOOST_TEST(found.pass(), found);
  part.clear();
  BOOST_TEST(holds(large, table<>(11, 8)));

  matrix<double> on_the_host(5, 5, danube::context(danube::MAIN_MEMORY)), Q;
  on_the_host = plain;
  BOOST_TEST(symmetric_eigenvectors(on_the_host, Q) == values);
  BOOST_TEST(Q.memory_domain() == danube::MAIN_MEMORY);
}

BOOST_AUTO_TEST_CASE(viennacls_form_leaves_the_diagonal_matrix) {
  const example problem{"", with_eigenvalues<double>(spectrum), spectrum};
  matrix<double> A = on_device<double>(problem.A), B = A, Q(5, 5);
  std::vector<double> values, copied(5);
  danube::vector<double> D(5);
  qr_method_sym(B, Q, D);
  danube::copy(D, copied);
  qr_method_sym(A, Q, values);
  const ratios found = ratios_of<double>(problem, on_host(Q), values, on_host(Q), copied, std::less<>());
  BOOST_TEST(found.pass(), found);
  BOOST_TEST(holds(A, diagonal(values, 5, 5)));
}

BOOST_AUTO_TEST_CASE(an_empty_matrix_has_no_eigenvalues) {
  matrix<double> A, Q;
  std::vector<double> values(2);
  danube::vector<double> D;
  BOOST_TEST(symmetric_eigenvalues(A).empty());
  qr_method_sym(A, Q, values);
  qr_method_sym(A, Q, D);
  BOOST_TEST((values.empty() && D.empty() && Q.size1() == 0));
}

BOOST_AUTO_TEST_CASE(rounding_errors_count_as_symmetric) {
  const matrix<double> A = on_device<double>(table_of(2, 2, [](size_t i, size_t j) {
    return i == j ? 0 : i < j ? 1 + 1e-10 : 1 - 1e-10;
  }));
  BOOST_TEST(values_ratio<double>(std::vector<double>{-1, 1}, symmetric_eigenvalues(A), 2) < threshold);
}

BOOST_AUTO_TEST_CASE(bad_input_throws_and_changes_nothing) {
  const table<> good = with_eigenvalues<double>(spectrum), marks = random_matrix<double>(5, 5);
  matrix<double> A = on_device<double>(good), Q = on_device<double>(marks), small(4, 4);
  matrix<double> elsewhere(5, 5, danube::ocl::get_context(71));
  danube::vector<double> D(4);
  std::vector<double> values;
  BOOST_CHECK_THROW(symmetric_eigenvalues(project(A, range(0, 4), range(0, 5))), std::invalid_argument);
  BOOST_CHECK_THROW(symmetric_eigenvectors(A, small), std::invalid_argument);
  BOOST_CHECK_THROW(symmetric_eigenvectors(A, elsewhere), std::invalid_argument);
  BOOST_CHECK_THROW(qr_method_sym(A, Q, D), std::invalid_argument);
  BOOST_CHECK_THROW(qr_method_sym(A, A, values), std::invalid_argument);
  BOOST_TEST(holds(A, good));
  for (const double entry : {std::nan(""), -std::numeric_limits<double>::infinity(), 100.0}) {
    A(1, 3) = entry;
    BOOST_CHECK_THROW(qr_method_sym(A, Q, values), std::invalid_argument);
  }
  A = danube::scalar_matrix<double>(5, 5, std::numeric_limits<double>::max());
  BOOST_CHECK_THROW(symmetric_eigenvectors(A, Q), std::overflow_error);
  BOOST_TEST(holds(Q, marks));
}

BOOST_AUTO_TEST_SUITE_END()
