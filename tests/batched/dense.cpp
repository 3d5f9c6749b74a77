// Dense batches: the containers, products, LU and Cholesky. On a GPU each size is a kernel of its own, so the cases are
// chosen to take each branch once: a matrix in registers, in local memory, and in global memory.
#include <stdexcept>
#include <utility>

#include "danube/batched/cholesky.hpp"
#include "danube/batched/lu.hpp"
#include "danube/batched/product.hpp"
#include "support.hpp"

namespace {

using namespace batch_test;
using complex_float = std::complex<float>;

BOOST_AUTO_TEST_SUITE(containers)

BOOST_AUTO_TEST_CASE(copies_are_deep_and_moves_leave_an_empty_batch) {
  const std::vector<double> host{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  matrix_batch<double> A(2, 2, 3), assigned;
  BOOST_TEST(entries_of(A) == std::vector<double>(12));
  danube::copy(host, A);
  const matrix_batch<double> copied(A);
  assigned = A;
  A.entries().clear();
  BOOST_TEST(entries_of(copied) == host);
  const auto view = A.entries();
  A = std::move(assigned);
  BOOST_TEST(view[11] == 12);
  const matrix_batch<double> moved(std::move(A));
  BOOST_TEST(entries_of(moved) == host);
  BOOST_TEST(A.count() == 0U);  // NOLINT(bugprone-use-after-move)
}

BOOST_AUTO_TEST_CASE(members_and_wrapped_memory_are_views) {
  danube::vector<double> memory(18);
  matrix_batch<double> by_rows(project(memory, danube::range(6, 18)), 2, 2, 3);
  matrix_batch<double, column_major> by_columns(memory.handle().opencl_handle().get(), 3, 2, 3);
  vector_batch<double> vectors(memory, 6, 3);
  by_rows[1](0, 1) = 7;
  BOOST_TEST(memory[13] == 7);
  BOOST_TEST(by_columns[2](1, 0) == 7);
  BOOST_TEST(vectors[4][1] == 7);
  vectors = vector_batch<double>(6, 3);
  BOOST_TEST(memory[13] == 0);

  BOOST_CHECK_THROW(vectors = vector_batch<double>(3, 6), std::invalid_argument);
  BOOST_CHECK_THROW(vectors[6], std::out_of_range);
  BOOST_CHECK_THROW(danube::copy(std::vector<double>(17), vectors), std::invalid_argument);
  BOOST_CHECK_THROW(vector_batch<double>(memory, 5, 3), std::invalid_argument);
  BOOST_CHECK_THROW(vector_batch<double>(project(memory, danube::slice(0, 2, 6)), 2, 3), std::invalid_argument);
  BOOST_CHECK_THROW(vector_batch<double>(memory.handle().opencl_handle().get(), 7000, 3), std::out_of_range);
  BOOST_CHECK_THROW(matrix_batch<double>(size_t{1} << 32U, 1U << 16U, 1U << 16U), danube::memory_exception);
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(products)

// Small whole numbers make every product exact.
template <class T>
tables whole_members(size_t count, size_t rows, size_t cols, unsigned seed) {
  tables made = random_members<T>(count, rows, cols, seed);
  for (table<>& A : made) {
    for (number& entry : A.entries) entry = {std::round(5 * entry.real()), std::round(5 * entry.imag())};
  }
  return made;
}

/// A is given as its adjoint if `Adjoint`, and as one member for all if `a_count` is 1.
template <class T, class LayoutA, class LayoutB, class LayoutC, bool Adjoint = false>
void check_product(size_t count, size_t rows, size_t cols, size_t depth, T alpha, T beta, size_t a_count = 0) {
  BOOST_TEST_INFO_SCOPE(rows << " x " << cols << " x " << depth);
  const tables A = whole_members<T>(a_count == 0 ? count : a_count, rows, depth, 1),
               B = whole_members<T>(count, depth, cols, 2), C = whole_members<T>(count, rows, cols, 3);
  auto result =
      on_device<T, LayoutC>(members<T>(count, [&](size_t k) { return scaled(C[k], beta == T() ? not_a_number : 1); }));
  const auto given =
      on_device<T, LayoutA>(members<T>(A.size(), [&](size_t k) { return Adjoint ? adjoint(A[k]) : A[k]; }));
  gemm(alpha, Adjoint ? adjoint(given) : trans(trans(given)), on_device<T, LayoutB>(B), beta, result);
  const tables expected = members<T>(count, [&](size_t k) {
    const table<> AB = product(A[k % A.size()], B[k]);
    return table_of(rows, cols,
                    [&](size_t i, size_t j) { return number(alpha) * AB(i, j) + number(beta) * C[k](i, j); });
  });
  BOOST_TEST((entries_of(result) == packed<T, LayoutC>(expected)));
}

BOOST_AUTO_TEST_CASE(shapes_layouts_and_types) {
  check_product<double, row_major, row_major, row_major>(37, 16, 16, 16, 2, 0);
  check_product<float, column_major, row_major, column_major>(70, 5, 13, 7, -1, 3, 1);
  check_product<complex_float, row_major, column_major, row_major, true>(9, 12, 3, 6, {1, 2}, {0, -1});
  check_product<number, row_major, row_major, column_major, true>(3, 70, 50, 9, {0, 1}, 2, 1);
}

BOOST_AUTO_TEST_CASE(the_factors_are_not_read_if_alpha_is_zero) {
  const matrix_batch<number> A(std::vector<number>(18, not_a_number), 2, 3, 3);
  matrix_batch<number> C(std::vector<number>(18, 2), 2, 3, 3);
  gemm(0, A, A, 3, C);
  BOOST_TEST(entries_of(C) == std::vector<number>(18, 6));
}

BOOST_AUTO_TEST_CASE(the_result_may_be_a_factor) {
  const tables host = whole_members<double>(5, 16, 16, 1);
  auto A = on_device(host);
  gemm(1, A, A, 0, A);
  BOOST_TEST(entries_of(A) == packed<double>(members<double>(5, [&](size_t k) { return product(host[k], host[k]); })));
}

BOOST_AUTO_TEST_CASE(vectors_at_an_odd_offset) {
  const tables A = whole_members<double>(40, 6, 4, 1), x = whole_members<double>(40, 4, 1, 2);
  danube::vector<double> memory(161);
  vector_batch<double> shifted(project(memory, danube::range(1, 161)), 40, 4);
  danube::copy(packed<double>(x), shifted);
  const vector_batch<double> y = prod(on_device(A), shifted);
  BOOST_TEST(entries_of(y) == packed<double>(members<double>(40, [&](size_t k) { return product(A[k], x[k]); })));
}

BOOST_AUTO_TEST_CASE(bad_and_empty_operands) {
  const matrix_batch<double> A(3, 2, 4);
  matrix_batch<double> C(std::vector<double>(12, 1), 3, 2, 2);
  BOOST_CHECK_THROW(gemm(1, A, A, 0, C), std::invalid_argument);
  BOOST_CHECK_THROW(gemm(1, trans(A), A, 0, C), std::invalid_argument);
  BOOST_CHECK_THROW(gemm(1, A, matrix_batch<double>(2, 4, 2), 0, C), std::invalid_argument);
  BOOST_CHECK_THROW(gemm(1, A, matrix_batch<double>(3, 4, 2, danube::ocl::get_context(71)), 0, C),
                    std::invalid_argument);
  BOOST_TEST(entries_of(C) == std::vector<double>(12, 1));
  BOOST_TEST(entries_of(prod(matrix_batch<number>(2, 3, 0), matrix_batch<number>(2, 0, 3))) == std::vector<number>(18));
  BOOST_TEST(prod(matrix_batch<double>(0, 2, 4), matrix_batch<double>(0, 4, 3)).size2() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(factorizations)

template <class T>
tables definite_members(size_t count, size_t size, double condition = 100) {
  return members<T>(count, [&](unsigned k) { return with_eigenvalues<T>(geometric(size, condition), k + 1); });
}

/// Solves for two columns, whose size suits each matrix, both out of place and in place.
template <class T, class Layout>
void check_solutions(const factorization<T>& factors, const tables& A, const indices& failed = {}) {
  const tables B =
      members<T>(A.size(), [&](unsigned k) { return product(A[k], scaled(random_matrix<T>(A[k].rows, 2, k), 0.1)); });
  auto right_sides = on_device<T, Layout>(B);
  const auto solutions = factors.best_effort(right_sides);
  const tables X = on_host(solutions);
  for (size_t k = 0; k < A.size(); ++k) {
    BOOST_TEST_INFO("system " << k);
    BOOST_TEST((std::count(failed.begin(), failed.end(), k) != 0 ? is_all_nan(X[k])
                                                                 : solution_ratio<T>(A[k], X[k], B[k]) < threshold));
  }
  BOOST_TEST(factors.failures() == failed);
  BOOST_TEST(failing_systems([&] { factors.solve(right_sides); }) == failed);
  BOOST_TEST(failing_systems([&] { factors.inplace_solve(right_sides); }) == failed);
  if (failed.empty()) BOOST_TEST(entries_of(right_sides) == entries_of(solutions));
  if (!failed.empty()) BOOST_TEST(on_host(right_sides).back().entries == B.back().entries);
}

template <class T, class Layout = row_major>
void check_lu(const tables& A) {
  const size_t n = A[0].rows;
  BOOST_TEST_INFO_SCOPE("LU of " << n << " rows");
  const lu_factorization lu(on_device<T, Layout>(A));
  const tables factors = on_host(lu.factors());
  const indices order = lu.permutations();
  for (size_t k = 0; k < A.size(); ++k) {
    const table<> L = triangle(factors[k], true, true),
                  PA = table_of(n, n, [&](size_t i, size_t j) { return A[k](order[k * n + i], j); });
    BOOST_TEST(factorization_ratio<T>(PA, product(L, triangle(factors[k], false))) < threshold);
    const auto is_small = [](number entry) { return std::norm(entry) <= (is_real<T> ? 1 : 2); };
    BOOST_TEST(std::all_of(L.entries.begin(), L.entries.end(), is_small));
  }
  check_solutions<T, Layout>(lu, A);
}

template <class T, class Layout = row_major>
void check_cholesky(const tables& A) {
  BOOST_TEST_INFO_SCOPE("Cholesky of " << A[0].rows << " rows");
  const cholesky_factorization cholesky(on_device<T, Layout>(A));
  const tables L = on_host(cholesky.lower());
  for (size_t k = 0; k < A.size(); ++k)
    BOOST_TEST(factorization_ratio<T>(A[k], product(L[k], adjoint(L[k]))) < threshold);
  check_solutions<T, Layout>(cholesky, A);
}

// The sizes of the tests below: in a GPU's registers with several rows to an item, and in its local memory.
constexpr size_t small = 5, medium = 35;

BOOST_AUTO_TEST_CASE(every_type_and_place) {
  check_lu<float>(random_members<float>(70, 1, 1));
  check_lu<double>(random_members<double>(70, small, small));
  check_lu<complex_float, column_major>(random_members<complex_float>(19, 4, 4));
  check_lu<double>(random_members<double>(3, medium, medium));
  check_cholesky<double>(definite_members<double>(70, small));
  check_cholesky<complex_float, column_major>(definite_members<complex_float>(19, 4));
  check_cholesky<double>(definite_members<double>(3, medium));
}

BOOST_AUTO_TEST_CASE(matrices_beyond_local_memory) {
  const auto room = static_cast<double>(danube::device_specific::profile_of({}).local_bytes);
  const size_t n = std::min<size_t>(static_cast<size_t>(std::sqrt(room / sizeof(number))) + 1, 400);
  const table<> R = random_matrix<number>(n, n);
  const tables general{R, adjoint(R)}, definite{table_of(n, n, [&](size_t i, size_t j) {
    return i == j ? 0.5 * static_cast<double>(n) + 20 : R(i, j) + std::conj(R(j, i));
  })};
  check_solutions<number, row_major>(lu_factorization(on_device<number, column_major>(general)), general);
  check_solutions<number, row_major>(cholesky_factorization(on_device<number>(definite)), definite);
}

BOOST_AUTO_TEST_CASE(hard_matrices_have_small_backward_errors) {
  for (const size_t n : {small, medium}) {
    const table<> A = random_matrix<double>(n, n), S = definite_members<double>(1, n)[0];
    const table<> reversal = table_of(n, n, [&](size_t i, size_t j) { return i + j + 1 == n ? 1.0 : 0.0; });
    check_lu<double>({with_singular_values<double>(n, n, geometric(n, 1e12)), graded(A, 1, 1e30), graded(A, 1e8, 1),
                      scaled(A, 1e-300), scaled(A, 1e305), reversal});
    check_cholesky<double>(
        {definite_members<double>(1, n, 1e12)[0], graded(S, 1e15, 1e15), scaled(S, 1e-300), scaled(S, 1e305)});
  }
}

BOOST_AUTO_TEST_CASE(a_failed_lu_spoils_no_other) {
  for (const size_t n : {small, medium}) {
    tables A = random_members<double>(8, n, n);
    const auto before = on_host(lu_factorization(on_device(A)).factors());
    for (size_t j = 0; j < n; ++j) A[1](n - 1, j) = A[1](1, j);
    A[2](n - 1, 0) = not_a_number;
    A[3] = table<>(n, n);
    A[4](0, n - 1) = infinity;
    // Wilkinson's matrix, whose last column doubles at each step; the small one overflows.
    A[5] = scaled(table_of(n, n, [&](size_t i, size_t j) { return i == j || j + 1 == n ? 1.0
                                                                  : i > j              ? -1.0
                                                                                       : 0.0; }),
                  n == small ? 1e308 : 1);
    A[6] = identity(n);
    A[6](0, 1) = A[6](1, 0) = 1;
    A[6](1, 1) = 1 + 0x1p-52;
    const lu_factorization lu(on_device(A));
    check_solutions<double, row_major>(lu, A, {1, 2, 3, 4, 5, 6});
    const char* expected[] = {"success",          "singular", "non-finite input", "singular",
                              "non-finite input", "unstable", "singular",         "success"};
    for (size_t k = 0; k < A.size(); ++k) BOOST_TEST(to_string(lu.status(k)) == expected[k]);
    for (const size_t k : {0U, 7U}) BOOST_TEST(on_host(lu.factors())[k].entries == before[k].entries);
    BOOST_TEST((lu_factorization(on_device(A), 0).status(6) == factor_status::success));
  }
}

BOOST_AUTO_TEST_CASE(a_failed_cholesky_spoils_no_other) {
  for (const size_t n : {small, medium}) {
    tables A = definite_members<double>(7, n);
    A[1](n - 1, n - 1) = -1;
    A[2](1, 2) = not_a_number;
    A[3](2, 1) += 1e-6;
    A[4] = table_of(n, n, [](size_t, size_t) { return 0.1; });
    A[5] = table<>(n, n);
    const cholesky_factorization cholesky(on_device(A));
    check_solutions<double, row_major>(cholesky, A, {1, 2, 3, 4, 5});
    const char* const indefinite = "not positive definite";
    const char* expected[] = {"success",  indefinite, "non-finite input", "not Hermitian",
                              indefinite, indefinite, "success"};
    for (size_t k = 0; k < A.size(); ++k) BOOST_TEST(to_string(cholesky.status(k)) == expected[k]);
    BOOST_TEST(std::isnan(on_host(cholesky.lower())[3](0, 0).real()));
  }
}

BOOST_AUTO_TEST_CASE(one_triangle_is_enough_with_a_tag) {
  using T = complex_float;
  const tables A = definite_members<T>(3, 4);
  const auto half = [&](bool lower) {
    return on_device<T, column_major>(members<T>(3, [&](size_t k) {
      return table_of(4, 4, [&](size_t i, size_t j) { return i == j || (i > j) == lower ? A[k](i, j) : not_a_number; });
    }));
  };
  const std::vector<T> L = entries_of(cholesky_factorization(on_device<T, column_major>(A)).lower());
  BOOST_TEST(entries_of(cholesky_factorization(half(true), danube::linalg::lower_tag()).lower()) == L);
  BOOST_TEST(entries_of(cholesky_factorization(half(false), danube::linalg::upper_tag()).lower()) == L);
}

BOOST_AUTO_TEST_CASE(vectors_in_main_memory) {
  const tables A = random_members<double>(3, small, small), b = random_members<double>(3, small, 1, 2);
  const danube::context host(danube::MAIN_MEMORY);
  const vector_batch<double> x = solve(matrix_batch<double>(packed<double>(A), 3, small, small, host),
                                       vector_batch<double>(packed<double>(b), 3, small, host));
  BOOST_TEST((x.context() == host));
  for (size_t k = 0; k < 3; ++k) BOOST_TEST(solution_ratio<double>(A[k], on_host(x)[k], b[k]) < threshold);
}

BOOST_AUTO_TEST_CASE(bad_and_empty_operands) {
  using matrices = matrix_batch<double>;
  using vectors = vector_batch<double>;
  BOOST_CHECK_THROW(lu_factorization(matrices(2, 3, 4)), std::invalid_argument);
  BOOST_CHECK_THROW(cholesky_factorization(matrices(2, 3, 3), -1), std::invalid_argument);
  const lu_factorization lu(on_device({identity(small), identity(small)}));
  BOOST_CHECK_THROW(lu.solve(vectors(3, small)), std::invalid_argument);
  BOOST_CHECK_THROW(lu.solve(vectors(2, small + 1)), std::invalid_argument);
  BOOST_CHECK_THROW(lu.solve(vectors(2, small, danube::ocl::get_context(71))), std::invalid_argument);
  BOOST_CHECK_THROW(lu.status(2), std::out_of_range);
  BOOST_TEST(lu.solve(matrices(2, small, 0)).count() == 2U);
  BOOST_TEST(solve(matrices(0, 4, 4), vectors(0, 4)).size() == 4U);
  BOOST_TEST(cholesky_factorization(matrices(3, 0, 0)).solve(vectors(3, 0)).count() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
