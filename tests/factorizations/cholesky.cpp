// The Cholesky factorisation.
#include "danube/factorizations/cholesky.hpp"

#include <cmath>
#include <stdexcept>

#include "support.hpp"

namespace {

using namespace factor_test;
using namespace danube::linalg;
using danube::not_positive_definite_exception;

template <class T>
void check_factor(const table<>& given) {
  BOOST_TEST_INFO_SCOPE(given.rows << " rows of norm " << norm_1(given));
  const table<> A = rounded<T>(given), B = rounded<T>(product(A, random_matrix<T>(A.rows, 2)));
  const cholesky_factorization cholesky(on_device<T>(A));
  const table<> L = on_host(cholesky.lower());
  BOOST_TEST(factorization_ratio<T>(A, product(L, adjoint(L))) < threshold);
  BOOST_TEST(solution_ratio<T>(A, on_host(cholesky.solve(on_device<T>(B))), B) < threshold);
}

BOOST_AUTO_TEST_SUITE(cholesky)

BOOST_AUTO_TEST_CASE_TEMPLATE(every_size, T, types) {
  for (const size_t size : {0U, 1U, 2U, 33U, 64U, 135U}) check_factor<T>(with_eigenvalues<T>(geometric(size, 10)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(hard_matrices_have_small_backward_errors, T, types) {
  check_factor<T>(with_eigenvalues<T>(geometric(70, 0.001 / epsilon<T>)));
  const table<> A = with_eigenvalues<T>(geometric(70, 10));
  check_factor<T>(graded(A, 1 / epsilon<T>, 1 / epsilon<T>));
  for (const double scale : extreme_scales<T>()) check_factor<T>(scaled(A, scale));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(one_triangle_is_enough_with_a_tag, T, types) {
  const table<> A = with_eigenvalues<T>(geometric(9, 10)), L = on_host(cholesky_factorization(on_device<T>(A)).lower());
  const table<> lower = table_of(9, 9, [&](size_t i, size_t j) { return i >= j ? A(i, j) : not_a_number; });
  BOOST_TEST(on_host(cholesky_factorization(on_device<T>(lower), lower_tag()).lower()).entries == L.entries);
  BOOST_TEST(on_host(cholesky_factorization(on_device<T>(adjoint(lower)), upper_tag()).lower()).entries == L.entries);
  BOOST_CHECK_THROW(cholesky_factorization(on_device<T>(triangle(A, true))), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(inverse_and_determinant) {
  const table<> A = with_eigenvalues<double>({1, 2, 3, 4, 5});
  const cholesky_factorization cholesky(on_device(A));
  BOOST_TEST(solution_ratio<double>(A, on_host(cholesky.inverse()), identity(5)) < threshold);
  BOOST_TEST(cholesky.determinant() == 120, boost::test_tools::tolerance(1e-13));
  BOOST_TEST(cholesky.log_determinant() == std::log(120.0), boost::test_tools::tolerance(1e-13));
}

BOOST_AUTO_TEST_CASE(indefinite_matrices_are_reported_with_their_index) {
  const auto failure = [](const table<>& A) {
    return failing_index<not_positive_definite_exception>([&] { return cholesky_factorization(on_device(A)); });
  };
  const table<> definite = with_eigenvalues<double>(geometric(140, 10));
  for (const size_t row : {0U, 31U, 64U, 139U}) {
    table<> A = definite;
    A(row, row) = -1;
    BOOST_TEST(failure(A) == static_cast<long>(row));
  }
  BOOST_TEST(failure(from_rows({{1, 2}, {2, 1}})) == 1);
  BOOST_TEST(failure(table<>(3, 3)) == 0);
  for (const double entry : {1.0, 2.0, 3.0, 7.0, 0.1})
    BOOST_TEST(failure(from_rows({{entry, entry}, {entry, entry}})) == 1);
}

BOOST_AUTO_TEST_CASE(bad_input) {
  BOOST_CHECK_THROW(cholesky_factorization(matrix<double>(2, 3)), std::invalid_argument);
  BOOST_CHECK_THROW(cholesky_factorization(on_device(from_rows({{1, 0}, {not_a_number, 1}})), lower_tag()),
                    std::invalid_argument);
  BOOST_CHECK_THROW(cholesky_factorization(on_device(identity(2))).solve(danube::vector<double>(3)),
                    std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
