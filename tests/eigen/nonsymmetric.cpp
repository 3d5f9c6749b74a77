// The nonsymmetric eigenproblem, by its residuals and on known spectra.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <stdexcept>
#include <string>
#include <utility>

#include "danube/eigen/nonsymmetric.hpp"
#include "eigenpairs.hpp"

namespace {

using namespace eigenpairs;
using namespace danube::linalg;
using spectrum = std::vector<number>;

/// The largest distance from a value of `b` to its own partner in `a`.
template <class Value>
double mismatch(const std::vector<Value>& a, const spectrum& b) {
  spectrum paired(a.begin(), a.end());
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const auto is_nearer = [&](number x, number y) { return std::abs(x - b[i]) < std::abs(y - b[i]); };
    std::swap(paired[i], *std::min_element(&paired[i], paired.data() + paired.size(), is_nearer));
  }
  return distance(paired, b);
}

/// Checks the residuals and lengths, and returns the eigenvalues.
template <class T>
spectrum solved(const table<>& given, table<>* vectors = nullptr) {
  const table<> A = table<T>(given);
  danube::matrix<std::complex<real_of<T>>> V;
  const auto values = general_eigenvectors(uploaded<T>(A), V);
  const table<> X = downloaded(V);
  BOOST_TEST(ratio<T>(norm_1(residuals(A, X, values)), norm_1(A), A.rows) < threshold);
  BOOST_TEST(distance(lengths(X), numbers(A.rows, 1)) < 8 * epsilon<T>);
  for (size_t k = 0; k < values.size() && is_real<T>; ++k) {
    if (values[k].imag() != 0) BOOST_TEST(values.at(values[k].imag() > 0 ? k + 1 : k - 1) == std::conj(values[k]));
  }
  if (vectors != nullptr) *vectors = X;
  return {values.begin(), values.end()};
}

table<> cyclic_shift(size_t size) {
  return table_of(size, size, [=](size_t i, size_t j) { return i == (j + 1) % size ? 1.0 : 0.0; });
}

template <class T>
table<> mixed(const table<>& A) {
  return adjoint(mixed_rows<T>(adjoint(mixed_rows<T>(A, 5)), 5));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(nonsymmetric)

using element_types = boost::mpl::list<float, double, std::complex<double>>;

// The larger sizes take several panels, early deflation, and chains of bulges in one window and in several.
BOOST_AUTO_TEST_CASE_TEMPLATE(random_matrices, T, element_types) {
  for (const size_t size : {0U, 1U, 2U, 3U, 9U, 65U, 90U, 130U}) {
    BOOST_TEST_CONTEXT("size " << size) {
      const table<> A = random_matrix<T>(size, size);
      const spectrum values = solved<T>(A);
      BOOST_TEST(ratio<T>(mismatch(general_eigenvalues(uploaded<T>(A)), values), norm_1(A), size) < threshold);
    }
  }
}

BOOST_AUTO_TEST_CASE(cyclic_shifts_have_the_roots_of_unity) {
  for (const size_t size : {2U, 4U, 7U, 60U}) {
    spectrum roots;
    for (size_t k = 0; k < size; ++k) {
      roots.push_back(std::polar(1.0, 4 * std::acos(0.0) * static_cast<double>(k) / static_cast<double>(size)));
    }
    BOOST_TEST(mismatch(solved<double>(cyclic_shift(size)), roots) < 1e-13);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(large_matrices_that_stall_simple_shifts, T, element_types) {
  const size_t size = 78;
  solved<T>(table_of(size, size, [](size_t i, size_t j) { return i == j + 1 ? -1.0 : j == i + 1 ? 1.0 : 0.0; }));
  solved<T>(table_of(size, size, [](size_t i, size_t j) { return j == (7 * i + 3) % size ? 1.0 : 0.0; }));
  // Exchanges of two rows, weakly coupled in a ring.
  solved<T>(table_of(size, size, [](size_t i, size_t j) {
    return i / 2 == j / 2 ? static_cast<double>(i != j) : i == (j + 1) % size ? 1e-3 : 0.0;
  }));
}

BOOST_AUTO_TEST_CASE(triangles_have_exact_eigenvalues) {
  const size_t size = 40;
  const table<> lower = triangle(random_matrix<double>(size, size), true);
  spectrum entries;
  for (size_t i = 0; i < size; ++i) entries.push_back(lower(i, i));
  BOOST_TEST(mismatch(solved<double>(lower), entries) == 0);
  BOOST_TEST(mismatch(solved<double>(diagonal(entries, size, size)), entries) == 0);
  BOOST_TEST(mismatch(solved<double>(table<>(size, size)), spectrum(size)) == 0);
  // Back substitution in a Jordan block would overflow without scaling.
  for (const double value : {0.0, 2.0}) {
    const auto block = table_of(size, size, [=](size_t i, size_t j) { return i == j ? value : i == j + 1 ? 1 : 0; });
    BOOST_TEST(mismatch(solved<float>(block), spectrum(size, value)) == 0);
  }
}

BOOST_AUTO_TEST_CASE(repeated_eigenvalues_have_independent_vectors) {
  numbers values(56);
  for (size_t i = 0; i < 20; ++i) values[i] = i % 2 == 0 ? 1 : -3;
  table<> V;
  BOOST_TEST(mismatch(solved<double>(with_eigenvalues<double>(values), &V), {values.begin(), values.end()}) < 1e-13);
  for (const number square : general_eigenvalues(uploaded<number>(product(adjoint(V), V)))) {
    BOOST_TEST(square.real() > 1e-8);
  }
  solved<double>(table_of(56, 56, [](size_t, size_t) { return 1.0; }));
  solved<double>(mixed<double>(triangle(cyclic_shift(56), true)));
}

BOOST_AUTO_TEST_CASE(scaling_changes_no_eigenvalue) {
  const table<> A = random_matrix<double>(12, 12);
  const spectrum values = solved<double>(A);
  BOOST_TEST(mismatch(solved<double>(graded(A, 1e100, 1e-100)), values) < 1e-13);
  for (const double factor : {1e300, 1e-290}) {
    spectrum found = solved<double>(scaled(A, factor));
    for (number& value : found) value /= factor;
    BOOST_TEST(mismatch(found, values) < 1e-13);
  }
  solved<double>(graded(A, 1e12, 1e12));
  BOOST_TEST(mismatch(general_eigenvalues(uploaded<double>(A), balancing::permuting_only), values) < 1e-13);
}

BOOST_AUTO_TEST_CASE(scaling_is_given_up_where_it_spoils_the_vectors) {
  table<> A = cyclic_shift(50);
  A(0, 49) = 1e-20;
  solved<double>(A);
}

BOOST_AUTO_TEST_CASE(real_form) {
  const table<> given = random_matrix<double>(11, 11);
  auto A = uploaded<double>(given);
  danube::matrix<double, danube::column_major> Q(11, 11);
  numbers re, im;
  qr_method_nsm(A, Q, re, im);
  const table<> D = downloaded(A), X = downloaded(Q);
  BOOST_TEST(factorization_ratio<double>(product(given, X), product(X, D)) < threshold);
  BOOST_TEST(std::count(im.begin(), im.end(), 0.0) < 11);
  const auto blocks = table_of(11, 11, [&](size_t i, size_t j) {
    return i == j ? re.at(i) : j == (im.at(i) > 0 ? i + 1 : i - 1) ? im[i] : 0;
  });
  BOOST_TEST(distance(D.entries, blocks.entries) == 0);
  for (const double length : lengths(X)) BOOST_TEST(length > 0.01);
}

BOOST_AUTO_TEST_CASE(bad_input) {
  table<> given = random_matrix<double>(3, 3);
  auto A = uploaded<double>(given), Q = A;
  danube::matrix<number> narrow(3, 2), foreign(3, 3, danube::ocl::get_context(71));
  numbers re, im;
  BOOST_CHECK_THROW(general_eigenvalues(narrow), std::invalid_argument);
  BOOST_CHECK_THROW(general_eigenvectors(A, narrow), std::invalid_argument);
  BOOST_CHECK_THROW(general_eigenvectors(A, foreign), std::invalid_argument);
  BOOST_CHECK_THROW(qr_method_nsm(A, A, re, im), std::invalid_argument);
  A(1, 2) = NAN;
  BOOST_CHECK_THROW(qr_method_nsm(A, Q, re, im), std::invalid_argument);
  BOOST_TEST(distance(downloaded(Q).entries, given.entries) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
