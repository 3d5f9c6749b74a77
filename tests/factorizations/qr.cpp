// QR, least squares, and ViennaCL's functions for them.
#include "danube/factorizations/qr.hpp"

#include <stdexcept>

#include "support.hpp"

namespace {

using namespace factor_test;
using namespace danube::linalg;
using danube::singular_matrix_exception;

template <class T>
void check_factors(const table<>& A) {
  BOOST_TEST_INFO_SCOPE(A.rows << " x " << A.cols << " of norm " << norm_1(A));
  const qr_factorization qr(on_device<T>(A));
  const table<> Q = on_host(qr.q()), rebuilt = product(Q, on_host(qr.r()));
  BOOST_TEST(orthogonality_ratio<T>(Q) < threshold);
  // Each column is accurate for its own size.
  for (size_t j = 0; j < A.cols; ++j) {
    const auto column = [&](const table<>& of) {
      return table_of(A.rows, 1, [&](size_t i, size_t) { return of(i, j); });
    };
    BOOST_TEST(factorization_ratio<T>(column(A), column(rebuilt)) < threshold);
  }
}

BOOST_AUTO_TEST_SUITE(qr)

BOOST_AUTO_TEST_CASE_TEMPLATE(every_shape, T, types) {
  for (const auto& [rows, cols] :
       shapes{{0, 0}, {0, 3}, {3, 0}, {1, 1}, {1, 4}, {5, 1}, {17, 17}, {45, 20}, {20, 150}}) {
    check_factors<T>(rounded<T>(random_matrix<T>(rows, cols)));
  }
}

BOOST_AUTO_TEST_CASE(several_blocks_and_tall_panels) {
  for (const auto& [rows, cols] : shapes{{281, 270}, {600, 11}, {9001, 19}}) {
    check_factors<double>(random_matrix<double>(rows, cols));
  }
  // The groups of a tall panel work at different scales.
  check_factors<double>(graded(scaled(random_matrix<double>(9001, 3), 1e200), 1e300, 1));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(hard_matrices_have_small_backward_errors, T, types) {
  for (const table<>& A : hard_matrices<T>(50, 35)) check_factors<T>(A);
  check_factors<T>(table<>(20, 18));
  check_factors<T>(identity(18));
  check_factors<T>(table_of(40, 40, [](size_t, size_t) { return 1.0; }));
}

// Its rounding errors are nearly constant columns, whose reflectors magnify the errors of a block's sums.
BOOST_AUTO_TEST_CASE(large_matrix_of_ones) {
  const qr_factorization qr(on_device(table_of(400, 400, [](size_t, size_t) { return 1.0; })));
  BOOST_TEST(orthogonality_ratio<double>(on_host(qr.q())) < threshold);
  BOOST_TEST(qr.singular_index().value_or(0) == 1U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products_with_q, T, types) {
  const qr_factorization qr(on_device<T>(random_matrix<T>(30, 18)));
  const table<> Q = on_host(qr.full_q()), B = rounded<T>(random_matrix<T>(30, 2, 2));
  BOOST_TEST(orthogonality_ratio<T>(Q) < threshold);
  matrix<T> X = on_device<T>(B);
  qr.apply_adjoint_q(X);
  BOOST_TEST(factorization_ratio<T>(B, product(Q, on_host(X))) < threshold);
  qr.apply_q(X);
  BOOST_TEST(factorization_ratio<T>(B, on_host(X)) < threshold);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(residual_of_a_tall_system_is_orthogonal_to_its_columns, T, types) {
  const table<> A = rounded<T>(random_matrix<T>(60, 19)), b = rounded<T>(random_matrix<T>(60, 1, 2));
  const table<> x = on_host(least_squares(on_device<T>(A), vector_on_device<T>(b)));
  BOOST_TEST(ratio<T>(norm_1(product(adjoint(A), difference(b, product(A, x)))), norm_1(A) * norm_1(b), 60) <
             threshold);
  BOOST_TEST(on_host(qr_factorization(on_device<T>(A)).solve(vector_on_device<T>(b))).entries == x.entries);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(solution_of_a_wide_system_is_the_shortest, T, types) {
  // The shortest solution is the one in the span of the rows.
  const table<> A = rounded<T>(random_matrix<T>(19, 60)), X = product(adjoint(A), random_matrix<T>(19, 2, 2));
  const matrix<T> B = on_device<T>(product(A, X));
  BOOST_TEST(factorization_ratio<T>(X, on_host(least_squares(on_device<T>(A), B))) < threshold);
  BOOST_TEST(factorization_ratio<T>(X, on_host(qr_factorization(on_device<T>(adjoint(A))).solve_adjoint(B))) <
             threshold);
  BOOST_TEST(on_host(least_squares(matrix<T>(0, 2), danube::vector<T>())).entries == table<>(2, 1).entries);
  BOOST_TEST(least_squares(matrix<T>(2, 0), danube::vector<T>(2)).size() == 0U);
}

BOOST_AUTO_TEST_CASE(rank_deficiency_is_reported_whatever_the_scales) {
  table<> A = random_matrix<double>(50, 20);
  BOOST_TEST(!qr_factorization(on_device(graded(A, 1, 1e250))).singular_index());
  for (size_t i = 0; i < A.rows; ++i) A(i, 17) = A(i, 3) / 3.0 - A(i, 9);
  BOOST_TEST(
      failing_index<singular_matrix_exception>([&] { least_squares(on_device(A), danube::vector<double>(50)); }) == 17);
  BOOST_TEST(failing_index<singular_matrix_exception>(
                 [&] { least_squares(on_device(adjoint(graded(A, 1, 1e-250))), danube::vector<double>(20)); }) == 17);
}

template <class Matrix, class Vector>
void check_viennacl_functions(const table<>& given, Matrix A, Matrix Q, Matrix R, Vector b) {
  const auto entries = [](const auto& x) {
    using X = std::decay_t<decltype(x)>;
    if constexpr (std::is_same_v<X, std::vector<double>>) {
      return table_of(x.size(), 1, [&](size_t i, size_t) { return x[i]; });
    } else if constexpr (danube::detail::is_operand_v<X>) {
      return on_host(x);
    } else {
      return table<>(x);
    }
  };
  const table<> before = entries(b);
  const std::vector<double> betas = inplace_qr(A);
  BOOST_TEST(betas.size() == given.cols);
  const table<> V = triangle(entries(A), true, true);
  table<> rebuilt = triangle(entries(A), false);
  for (size_t j = std::min(given.rows, given.cols); j-- > 0;) {
    const table<> v = table_of(V.rows, 1, [&](size_t i, size_t) { return V(i, j); });
    rebuilt = difference(rebuilt, product(scaled(v, betas[j]), product(adjoint(v), rebuilt)));
  }
  BOOST_TEST(factorization_ratio<double>(given, rebuilt) < threshold);
  recoverQ(A, betas, Q, R);
  BOOST_TEST(factorization_ratio<double>(given, product(entries(Q), entries(R))) < threshold);
  inplace_qr_apply_trans_Q(A, betas, b);
  BOOST_TEST(factorization_ratio<double>(before, product(entries(Q), entries(b))) < threshold);
  BOOST_CHECK_THROW(recoverQ(A, betas, R, Q), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_qr_apply_trans_Q(A, std::vector<double>(1), b), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(viennacl_functions_on_the_device_and_the_host) {
  for (const auto& [rows, cols] : shapes{{25, 18}, {4, 7}}) {
    const table<> A = random_matrix<double>(rows, cols);
    const table<double> b = random_matrix<double>(rows, 1, 2);
    check_viennacl_functions<matrix<double>>(A, on_device(A), {}, {rows, cols}, vector_on_device(b));
    check_viennacl_functions<table<double>>(A, A, {rows, rows}, {rows, cols}, b.entries);
  }
}

BOOST_AUTO_TEST_CASE(bad_input) {
  const table<> huge = from_rows({{1.5e308, 1}, {1.5e308, 2}});
  matrix<double> A = on_device(huge);
  BOOST_CHECK_THROW(inplace_qr(A), std::overflow_error);
  BOOST_TEST(on_host(A).entries == huge.entries);
  const auto names_column_3 = [](const std::exception& error) {
    return std::string(error.what()).find("column 3") != std::string::npos;
  };
  BOOST_CHECK_EXCEPTION(inplace_qr(on_device(from_rows({{1, 1, 1, 1.5e308, 1.5e308}, {1, 2, 1, 1.5e308, 1.5e308}}))),
                        std::overflow_error, names_column_3);
  BOOST_CHECK_THROW(inplace_qr(on_device(from_rows({{1, not_a_number}}))), std::invalid_argument);
  BOOST_CHECK_THROW(least_squares(matrix<double>(3, 2), danube::vector<double>(2)), std::invalid_argument);
  BOOST_CHECK_THROW(qr_factorization(on_device(from_rows({{1, 2}}))).solve(danube::vector<double>(1)),
                    std::invalid_argument);
  BOOST_CHECK_THROW(qr_factorization(on_device(identity(2))).apply_q(danube::vector<double>(3)), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
