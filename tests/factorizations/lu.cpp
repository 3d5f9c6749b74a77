// LU with and without pivoting, and what is built on it.
#include "danube/factorizations/lu.hpp"

#include <cmath>
#include <stdexcept>

#include "danube/automatic/solve.hpp"
#include "danube/sparse/triangular_solve.hpp"
#include "support.hpp"

namespace {

using namespace factor_test;
using namespace danube::linalg;
using danube::singular_matrix_exception;
using danube::unstable_elimination_exception;

template <class T>
void check_factors(const table<>& A) {
  BOOST_TEST_INFO_SCOPE(A.rows << " x " << A.cols << " of norm " << norm_1(A));
  const lu_factorization lu(on_device<T>(A));
  const table<> L = on_host(lu.lower());
  const std::vector<size_t> order = lu.permutation();
  const table<> permuted = table_of(A.rows, A.cols, [&](size_t i, size_t j) { return A(order.at(i), j); });
  BOOST_TEST(factorization_ratio<T>(permuted, product(L, on_host(lu.upper()))) < threshold);
  double largest = 0;
  for (const number& entry : L.entries) largest = std::max(largest, std::abs(entry));
  BOOST_TEST(largest <= (is_real<T> ? 1 : 1.415));
  BOOST_TEST(lu.is_stable());
  BOOST_TEST(!lu.singular_index());
  if (A.rows != A.cols) return;
  const table<> B = rounded<T>(product(A, random_matrix<T>(A.rows, 2, 2)));
  BOOST_TEST(solution_ratio<T>(A, on_host(lu.solve(on_device<T>(B))), B) < threshold);
}

/// Partial pivoting doubles its last column at every step.
table<> wilkinson(size_t size) {
  return table_of(size, size, [&](size_t i, size_t j) { return i == j || j == size - 1 ? 1.0 : i > j ? -1.0 : 0.0; });
}

BOOST_AUTO_TEST_SUITE(lu)

BOOST_AUTO_TEST_CASE_TEMPLATE(every_shape, T, types) {
  for (const auto& [rows, cols] :
       shapes{{0, 0}, {0, 3}, {3, 0}, {1, 1}, {1, 4}, {5, 1}, {17, 17}, {45, 20}, {20, 150}}) {
    check_factors<T>(rounded<T>(random_matrix<T>(rows, cols)));
  }
}

BOOST_AUTO_TEST_CASE(several_blocks_and_tall_panels) {
  for (const auto& [rows, cols] : shapes{{301, 301}, {600, 11}, {9001, 19}}) {
    check_factors<double>(random_matrix<double>(rows, cols));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(hard_matrices_have_small_backward_errors, T, types) {
  for (const table<>& A : hard_matrices<T>(40, 40)) check_factors<T>(A);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(solve_and_inverse, T, types) {
  const table<> A = rounded<T>(random_matrix<T>(33, 33)), b = rounded<T>(random_matrix<T>(33, 1, 2));
  const matrix<T> device = on_device<T>(A);
  BOOST_TEST(solution_ratio<T>(A, on_host(solve(device, vector_on_device<T>(b))), b) < threshold);
  BOOST_TEST(solution_ratio<T>(A, on_host(inverse(device)), identity(33)) < threshold);
  BOOST_TEST(solution_ratio<T>(A, on_host(lu_factorization(device).inverse()), identity(33)) < threshold);
  BOOST_TEST(on_host(device).entries == A.entries);
  BOOST_TEST(inverse(matrix<T>()).size1() == 0U);
}

BOOST_AUTO_TEST_CASE(condition_numbers) {
  for (const table<>& A : hard_matrices<double>(30, 30)) {
    const lu_factorization lu(on_device(A));
    const double exact = norm_1(adjoint(A)) * norm_1(adjoint(on_host(lu.inverse())));
    BOOST_TEST(lu.condition() <= 1.01 * exact);
    BOOST_TEST(lu.condition() >= exact / 3);
  }
  BOOST_TEST(lu_factorization(on_device(from_rows({{1, 2}, {3, 4}}))).condition() == 21,
             boost::test_tools::tolerance(1e-13));
  BOOST_TEST(std::isinf(lu_factorization(on_device(from_rows({{1, 2}, {2, 4}}))).condition()));
  BOOST_TEST(std::isinf(lu_factorization(matrix<double>(2, 2)).condition()));
  BOOST_TEST(lu_factorization(matrix<double>()).condition() == 1);
}

BOOST_AUTO_TEST_CASE(determinants) {
  BOOST_TEST(determinant(matrix<double>()) == 1);
  BOOST_TEST(determinant(on_device(from_rows({{0, 2, 1}, {3, 7, -1}, {1, -2, 6}}))) == -51,
             boost::test_tools::tolerance(1e-14));
  BOOST_TEST(determinant(on_device(from_rows({{49, 49}, {49, 49}}))) == 0);
  BOOST_TEST(log_determinant(matrix<double>(2, 2)) == -std::numeric_limits<double>::infinity());
  BOOST_TEST(determinant(on_device(diagonal<double>({0x1p900, 0x1p900, 0x1p-900, 0x1p-899}, 4, 4))) == 2);

  const lu_factorization huge(on_device(from_rows({{0, 1e300}, {1e300, 0}})));
  BOOST_TEST(huge.determinant() == -std::numeric_limits<double>::infinity());
  BOOST_TEST(huge.determinant_sign() == -1);
  BOOST_TEST(huge.log_determinant() == 600 * std::log(10.0), boost::test_tools::tolerance(1e-14));

  table<> A = from_rows({{0, 2}, {4, 1}});
  A(0, 0) = {0, 1};
  BOOST_TEST(std::abs(determinant(on_device<std::complex<float>>(A)) - std::complex<float>(-8, 1)) < 1e-5);
}

BOOST_AUTO_TEST_CASE(singular_matrices_are_reported_with_their_index) {
  table<> A = random_matrix<double>(150, 150);
  for (size_t i = 0; i < A.rows; ++i) A(i, 140) = 0;
  const table<> b = random_matrix<double>(150, 1);
  danube::vector<double> x = vector_on_device(b);
  const lu_factorization lu(on_device(A));
  BOOST_TEST(lu.singular_index().value_or(0) == 140U);
  BOOST_TEST(failing_index<singular_matrix_exception>([&] { lu.inplace_solve(x); }) == 140);
  BOOST_TEST(on_host(x).entries == b.entries);
  const std::vector<size_t> order = lu.permutation();
  BOOST_TEST(factorization_ratio<double>(table_of(150, 150, [&](size_t i, size_t j) { return A(order[i], j); }),
                                         product(on_host(lu.lower()), on_host(lu.upper()))) < threshold);

  const matrix<double> counting = on_device(from_rows({{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}));
  BOOST_TEST(failing_index<singular_matrix_exception>([&] { inverse(counting); }) == 2);
  const matrix<double> nearly = on_device(from_rows({{1, 1}, {1, 1 + 0x1p-52}}));
  BOOST_TEST(lu_factorization(nearly).singular_index().has_value());
  BOOST_TEST(on_host(lu_factorization(nearly, 0).inverse())(1, 1).real() == 0x1p52);
}

BOOST_AUTO_TEST_CASE(growth_is_noticed_and_solve_avoids_it) {
  const table<> A = wilkinson(60), b = random_matrix<double>(60, 1);
  const lu_factorization lu(on_device(A));
  BOOST_TEST(!lu.is_stable());
  BOOST_CHECK_THROW(lu.solve(vector_on_device(b)), unstable_elimination_exception);
  BOOST_TEST(lu.determinant() == 0x1p59);
  BOOST_TEST(solution_ratio<double>(A, on_host(solve(on_device(A), vector_on_device(b))), b) < threshold);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(without_pivoting, T, types) {
  for (const auto& [rows, cols] : shapes{{0, 0}, {1, 1}, {3, 70}, {140, 5}, {135, 135}}) {
    BOOST_TEST_INFO_SCOPE(rows << " x " << cols);
    const table<> A = rounded<T>(shifted(random_matrix<T>(rows, cols), 20));
    matrix<T> LU = on_device<T>(A);
    lu_factorize(LU);
    const size_t steps = std::min(rows, cols);
    const table<> L = product(triangle(on_host(LU), true, true), diagonal(std::vector<double>(steps, 1), cols, rows));
    BOOST_TEST(factorization_ratio<T>(A, product(L, triangle(on_host(LU), false))) < threshold);
    if (rows != cols) continue;
    const table<> b = rounded<T>(random_matrix<T>(rows, 1, 2));
    danube::vector<T> x = vector_on_device<T>(b);
    lu_substitute(LU, x);
    BOOST_TEST(solution_ratio<T>(A, on_host(x), b) < threshold);
  }
}

BOOST_AUTO_TEST_CASE(growth_below_the_last_pivot_is_noticed) {
  matrix<double> A = on_device(from_rows({{1e-9, 1}, {0, 1}, {0, 1}, {1, 1}, {1, 1}}));
  BOOST_TEST(failing_index<unstable_elimination_exception>([&] { lu_factorize(A); }) == 3);
  // The largest row, against which growth is measured, may lie there too.
  A = on_device(from_rows({{1, 1}, {0, 1}, {0, 1}, {1e9, 1}, {1, 1}}));
  lu_factorize(A);
  BOOST_TEST(on_host(A)(3, 1).real() == 1 - 1e9);
}

BOOST_AUTO_TEST_CASE(without_pivoting_is_refused_where_inaccurate) {
  for (const double pivot : {0.0, 1e-9, 1e-320}) {
    table<> A = identity(100);
    A(70, 70) = pivot;
    A(70, 71) = A(71, 70) = 1;
    matrix<double> device = on_device(A);
    BOOST_TEST(failing_index<unstable_elimination_exception>([&] { lu_factorize(device); }) == (pivot == 0 ? 70 : 71));
    BOOST_CHECK_EXCEPTION(lu_factorize(device), std::runtime_error, [](const std::exception& error) {
      return std::string(error.what()).find("lu_factorization") != std::string::npos;
    });
    BOOST_TEST(on_host(device).entries == A.entries);
  }
}

BOOST_AUTO_TEST_CASE(views_and_main_memory) {
  const danube::context host(danube::MAIN_MEMORY);
  const table<> start = shifted(random_matrix<double>(12, 12), 5), b = random_matrix<double>(5, 1);
  matrix<double> whole = on_device(start, host);
  auto part = project(whole, danube::slice(1, 2, 5), danube::slice(1, 2, 5));
  const table<> A = on_host(part);
  danube::vector<double> x = vector_on_device(b, host);
  BOOST_TEST(solve(part, x).memory_domain() == danube::MAIN_MEMORY);
  lu_factorize(part);
  lu_substitute(part, x);
  BOOST_TEST(solution_ratio<double>(A, on_host(x), b) < threshold);
  part = on_device(A);
  BOOST_TEST(on_host(whole).entries == start.entries);
}

BOOST_AUTO_TEST_CASE(bad_input) {
  const matrix<double> A = on_device(identity(3)), wide(2, 3);
  matrix<double> invalid = on_device(from_rows({{1, not_a_number}, {0, 1}}));
  BOOST_CHECK_THROW(determinant(invalid), std::invalid_argument);
  BOOST_CHECK_THROW(lu_factorize(invalid), std::invalid_argument);
  BOOST_CHECK_THROW(lu_factorization(A, -1), std::invalid_argument);
  BOOST_CHECK_THROW(determinant(wide), std::invalid_argument);
  BOOST_CHECK_THROW(inverse(wide), std::invalid_argument);
  BOOST_CHECK_THROW(lu_factorization(wide).solve(danube::vector<double>(2)), std::invalid_argument);
  BOOST_CHECK_THROW(solve(A, danube::vector<double>(4)), std::invalid_argument);
  BOOST_CHECK_THROW(solve(A, danube::vector<double>(3, danube::ocl::get_context(71))), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(solve_is_overloaded_for_dense_and_sparse_matrices) {
  const matrix<double>* dense = nullptr;
  const danube::compressed_matrix<double>* sparse = nullptr;
  using result = danube::vector<double>;
  const result* b = nullptr;
  BOOST_TEST((std::is_same_v<decltype(solve(*dense, *b)), result>));
  BOOST_TEST((std::is_same_v<decltype(solve(*dense, *dense)), matrix<double>>));
  BOOST_TEST((std::is_same_v<decltype(solve(*dense, *b, lower_tag())), result>));
  BOOST_TEST((std::is_same_v<decltype(solve(*dense, *b, cg_tag())), result>));
  BOOST_TEST((std::is_same_v<decltype(solve(*sparse, *b)), result>));
  BOOST_TEST((std::is_same_v<decltype(solve(*sparse, *b, lower_tag())), result>));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
