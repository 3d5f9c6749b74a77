// Dense triangular solves.
#include "danube/factorizations/triangular_solve.hpp"

#include <stdexcept>

#include "support.hpp"

namespace {

using namespace factor_test;
using namespace danube::linalg;
using danube::project;
using danube::range;
using danube::slice;

/// A with NaN wherever a solve with the tag must not read.
template <class Tag>
table<> only_triangle(const table<>& A) {
  return table_of(A.rows, A.cols, [&](size_t i, size_t j) {
    return (i == j ? !Tag::is_unit : (i > j) == Tag::is_lower) ? A(i, j) : not_a_number;
  });
}

template <class T, class Tag>
void check_solve(size_t size, size_t columns) {
  BOOST_TEST_INFO_SCOPE(Tag::name() << ", " << size << " x " << columns);
  const table<> full = rounded<T>(shifted(scaled(random_matrix<T>(size, size), 0.1), 1));
  const table<> A = triangle(full, Tag::is_lower, Tag::is_unit), B = rounded<T>(random_matrix<T>(size, columns, 2));
  const auto by_rows = on_device<T>(only_triangle<Tag>(full));
  BOOST_TEST(solution_ratio<T>(A, on_host(solve(by_rows, on_device<T>(B), Tag())), B) < threshold);
  auto X = on_device<T, column_major>(B);
  inplace_solve(on_device<T, column_major>(only_triangle<Tag>(full)), X, Tag());
  BOOST_TEST(solution_ratio<T>(A, on_host(X), B) < threshold);
}

BOOST_AUTO_TEST_SUITE(dense_triangular_solve)

BOOST_AUTO_TEST_CASE_TEMPLATE(every_tag_and_layout, T, types) {
  for (const auto& [size, columns] : shapes{{0, 0}, {0, 2}, {3, 0}, {1, 1}, {9, 2}, {67, 37}, {270, 1}}) {
    check_solve<T, lower_tag>(size, columns);
    check_solve<T, upper_tag>(size, columns);
    check_solve<T, unit_lower_tag>(size, columns);
    check_solve<T, unit_upper_tag>(size, columns);
  }
}

BOOST_AUTO_TEST_CASE(transposes_views_and_expressions) {
  const matrix<double> whole = on_device(shifted(random_matrix<double>(30, 30), 8));
  const auto A = project(whole, slice(1, 2, 12), slice(1, 2, 12));
  const table<> L = triangle(on_host(A), true), start = random_matrix<double>(20, 20, 2);

  matrix<double, column_major> around = on_device<double, column_major>(start);
  auto B = project(around, range(3, 8), range(2, 14));
  const table<> before = adjoint(on_host(B));
  inplace_solve(trans(A), trans(B), upper_tag());
  BOOST_TEST(solution_ratio<double>(adjoint(L), adjoint(on_host(B)), before) < threshold);
  B = on_device(adjoint(before));
  BOOST_TEST(on_host(around).entries == start.entries);

  danube::vector<double> long_vector = vector_on_device(random_matrix<double>(40, 1, 3));
  auto x = project(long_vector, slice(2, 3, 12));
  const table<> b = on_host(x);
  BOOST_TEST(solution_ratio<double>(L, on_host(solve(2 * A, x + x, lower_tag())), b) < threshold);
  inplace_solve(A, x, lower_tag());
  BOOST_TEST(solution_ratio<double>(L, on_host(x), b) < threshold);
}

BOOST_AUTO_TEST_CASE(right_side_may_be_the_matrix) {
  const table<> A = shifted(random_matrix<double>(70, 70), 8);
  matrix<double> X = on_device(A);
  inplace_solve(X, X, lower_tag());
  BOOST_TEST(solution_ratio<double>(triangle(A, true), on_host(X), A) < threshold);
}

// A product with the inverse of a diagonal block would leave a residual near the condition number times epsilon.
BOOST_AUTO_TEST_CASE(ill_conditioned_triangle_with_a_small_solution) {
  const table<> L = triangle(table_of(40, 40, [](size_t i, size_t j) { return i == j ? 0.7 : -1.1; }), true);
  const table<> b = product(L, random_matrix<double>(40, 1));
  BOOST_TEST(solution_ratio<double>(L, on_host(solve(on_device(L), vector_on_device(b), lower_tag())), b) < 1);
}

BOOST_AUTO_TEST_CASE(diagonal_entries_at_the_ends_of_the_range) {
  const table<> A = from_rows({{0x3p-1070, 0}, {0, 0x1.8p1023}}), b = from_rows({{0x9p-1060}, {0x1.2p1023}});
  BOOST_TEST(on_host(solve(on_device(A), vector_on_device(b), lower_tag())).entries ==
             from_rows({{3072}, {0.75}}).entries);
}

BOOST_AUTO_TEST_CASE(bad_input_leaves_the_right_side) {
  const table<> b = from_rows({{1}, {2}, {3}});
  danube::vector<double> x = vector_on_device(b);
  const matrix<double> A = on_device(from_rows({{1, 0, 0}, {2, 0, 0}, {3, 4, 0}}));
  BOOST_TEST(failing_index<danube::singular_matrix_exception>([&] { inplace_solve(A, x, lower_tag()); }) == 1);
  BOOST_CHECK_THROW(inplace_solve(A, x, upper_tag()), danube::zero_on_diagonal_exception);
  BOOST_CHECK_THROW(inplace_solve(on_device(scaled(identity(3), not_a_number)), x, lower_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_solve(matrix<double>(3, 4), x, unit_lower_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_solve(matrix<double>(4, 4), x, unit_lower_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_solve(A, x + x, unit_lower_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_solve(matrix<double>(3, 3, danube::ocl::get_context(71)), x, unit_lower_tag()),
                    std::invalid_argument);
  BOOST_TEST(on_host(x).entries == b.entries);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
