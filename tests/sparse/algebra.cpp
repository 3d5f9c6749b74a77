// Sums, scaling, diagonals, permutations, assembly and new values.
#include "danube/sparse/algebra.hpp"

#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "common/sparse_references.hpp"

namespace {

using namespace sparse_problems;
using namespace danube::linalg;
using matrix = danube::compressed_matrix<double>;
using indices = std::vector<int>;
using numbers = std::vector<double>;

/// The entries `change(i, j, value)`.
template <class T, class Change>
host_matrix<T> changed(const host_matrix<T>& A, Change change) {
  return mapped(A, A, [&](auto& B, auto i, auto j, T value) { B(i, j) = change(i, j, value); });
}

template <class T, class Factor>
host_matrix<T> multiple(const host_matrix<T>& A, Factor factor) {
  return changed(A, [&](auto, auto, T value) { return value * factor; });
}

template <class T>
host_matrix<T> host_sum(const host_matrix<T>& A, const host_matrix<T>& B) {
  return mapped(B, A, [](auto& sum, auto i, auto j, T value) { sum(i, j) += value; });
}

indices shuffled(std::size_t size, unsigned seed) {
  indices order(size);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(seed));
  return order;
}

host_matrix<double> permuted(const host_matrix<double>& A, const indices& rows, const indices& columns) {
  return mapped(A, {A.rows.size(), A.cols}, [&](auto& B, auto i, auto j, double value) {
    B(static_cast<std::size_t>(rows[i]), static_cast<std::size_t>(columns[j])) = value;
  });
}

/// A 2 x 2 matrix whose last row is (-1, 2), stored backwards and with a duplicate.
matrix disordered() {
  matrix A(2, 2, 3);
  const unsigned offsets[] = {0, 0, 3};
  const unsigned columns[] = {1, 0, 1};
  const double values[] = {1.5, -1, 0.5};
  danube::backend::memory_write(A.handle1(), 0, sizeof offsets, offsets);
  danube::backend::memory_write(A.handle2(), 0, sizeof columns, columns);
  A.set_values(values);
  return A;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(algebra)

using element_types = boost::mpl::list<double, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(sums_and_differences, T, element_types) {
  const auto lefts = awkward_matrices<T>();
  const auto rights = awkward_matrices<T>(8);
  for (std::size_t k = 0; k < lefts.size(); ++k) {
    auto A = uploaded(lefts[k]);
    const auto B = uploaded(rights[k]);
    const danube::compressed_matrix<T> zero(A.size1(), A.size2());
    BOOST_TEST(holds(A + B, host_sum(lefts[k], rights[k])));
    BOOST_TEST(holds(A + zero, lefts[k]));
    BOOST_TEST(holds(zero - B, multiple(rights[k], -1.0)));
    A += A;
    A -= B;
    BOOST_TEST(holds(A, host_sum(multiple(lefts[k], 2.0), multiple(rights[k], -1.0))));
  }
}

BOOST_AUTO_TEST_CASE(a_sum_needs_one_shape_and_context) {
  const auto host = with_hubs<double>(40, 50);
  auto A = uploaded(host);
  BOOST_CHECK_THROW(A += trans(A), std::invalid_argument);
  BOOST_CHECK_THROW(A += matrix(40, 50, danube::ocl::get_context(71)), std::invalid_argument);
  BOOST_TEST(holds(A, host));
  A.resize(40, 40);
  const matrix symmetric = A + trans(A);
  BOOST_TEST((rows_of(symmetric) == rows_of(trans(symmetric))));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(multiples, T, element_types) {
  for (const auto& host : awkward_matrices<T>()) {
    auto A = uploaded(host);
    BOOST_TEST(holds(-A, multiple(host, -1.0)));
    BOOST_TEST(holds(3 * A, multiple(host, 3.0)));
    BOOST_TEST(holds(A * danube::scalar<double>(0.5) / 4, multiple(host, 0.125)));
    A.pack();
    A *= 3;
    A /= 2;
    BOOST_TEST(holds(A, multiple(host, 1.5)));
    const auto x = random_vector<T>(host.cols);
    BOOST_TEST(wrong_rows(multiple(host, 1.5), x, downloaded(prod(A, uploaded(x)))) == 0U);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scaling_by_diagonals, T, element_types) {
  for (const auto& host : awkward_matrices<T>()) {
    const auto A = uploaded(host);
    const auto left = random_vector<double>(A.size1(), 4);
    const auto right = random_vector<double>(A.size2(), 5);
    BOOST_TEST(holds(scale_rows(uploaded(left), A), changed(host, [&](auto i, auto, T a) { return left[i] * a; })));
    BOOST_TEST(holds(scale_columns(A, 2 * uploaded(right)),
                     changed(host, [&](auto, auto j, T a) { return 2 * right[j] * a; })));
    BOOST_TEST(holds(scale(uploaded(left), A, uploaded(right)),
                     changed(host, [&](auto i, auto j, T a) { return left[i] * right[j] * a; })));
    BOOST_CHECK_THROW(scale_columns(A, danube::vector<double>(A.size2() + 1)), std::invalid_argument);
  }
}

BOOST_AUTO_TEST_CASE(the_diagonal_is_an_expression) {
  for (auto host : awkward_matrices<double>()) {
    const auto A = uploaded(host);
    numbers expected(std::min(A.size1(), A.size2()));
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 2 * host(i, i);
    BOOST_TEST(downloaded(diag(A) + diag(trans(A))) == expected);
  }
  auto A = uploaded(diffusion<double>(3));
  const auto diagonal = diag(A);
  A(4, 4) = 7;
  BOOST_TEST(downloaded(diagonal)[4] == 7);
  A.resize(9, 12);
  BOOST_CHECK_THROW(downloaded(diagonal), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(vectors_as_diagonal_matrices) {
  const auto D = sparse_diag(2 * uploaded(std::vector<double>{3, 0, -1})).to_host();
  BOOST_TEST((D.offsets == std::vector<unsigned>{0, 1, 2, 3} && D.columns == std::vector<unsigned>{0, 1, 2}));
  BOOST_TEST(D.values == (std::vector<double>{6, 0, -2}));
  BOOST_TEST(sparse_diag(danube::vector<double>()).size1() == 0U);
}

BOOST_AUTO_TEST_CASE(permutations) {
  for (const auto& host : awkward_matrices<double>()) {
    const indices rows = shuffled(host.rows.size(), 1);
    const indices columns = shuffled(host.cols, 2);
    BOOST_TEST(holds(permute(uploaded(host), uploaded(rows), uploaded(columns)), permuted(host, rows, columns)));
  }
  const auto host = with_hubs<double>(300, 300);
  const indices order = shuffled(300, 3);
  BOOST_TEST(holds(permute(uploaded(host), uploaded(order)), permuted(host, order, order)));

  const matrix A(3, 3);
  BOOST_CHECK_THROW(permute(A, uploaded(indices{0, 2, 2})), std::invalid_argument);
  BOOST_CHECK_THROW(permute(A, uploaded(indices{0, 1})), std::invalid_argument);
  BOOST_CHECK_THROW(permute(A, uploaded(indices{0, 1, 3})), std::out_of_range);
  BOOST_CHECK_THROW(permute(A, uploaded(indices{0, 1, -1})), std::out_of_range);
  BOOST_CHECK_THROW(permute(matrix(3, 4), uploaded(indices{0, 1, 2})), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(assembly_adds_in_the_order_given, T, element_types) {
  std::mt19937 random(7);
  indices rows(6000);
  indices columns(6000);
  for (int& i : rows) i = random() % 2 == 0 ? 17 : static_cast<int>(random() % 150) * 2;
  for (int& j : columns) j = static_cast<int>(random() % 400);
  const auto expected = [&](const std::vector<T>& values, std::size_t step) {
    host_matrix<T> A(310, 400);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      A(static_cast<std::size_t>(rows[k]), static_cast<std::size_t>(columns[k])) += values[k * step];
    }
    return A;
  };
  const auto first = random_vector<T>(6000);
  const auto second = random_vector<T>(12000, 2);
  BOOST_TEST(holds(danube::assemble(uploaded(rows), uploaded(columns), uploaded(first), 310, 400), expected(first, 1)));

  const danube::sparse_assembler<T> assembler(uploaded(rows), uploaded(columns), 310, 400);
  auto A = assembler(-uploaded(first));
  BOOST_TEST(holds(A, multiple(expected(first, 1), -1.0)));
  A = assembler(project(uploaded(second), danube::slice(0, 2, 6000)));
  BOOST_TEST(holds(A, expected(second, 2)));
  BOOST_TEST(assembler.nnz() == A.nnz());
  BOOST_CHECK_THROW(assembler(uploaded(second)), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(assembly_checks_its_indices) {
  const auto assembled = [](const indices& rows, const indices& columns) {
    return danube::assemble(uploaded(rows), uploaded(columns), danube::vector<double>(rows.size()), 2, 3);
  };
  BOOST_TEST(holds(assembled({}, {}), host_matrix<double>(2, 3)));
  BOOST_CHECK_THROW(assembled({0, 2}, {0, 0}), std::out_of_range);
  BOOST_CHECK_THROW(assembled({0, 1}, {-1, 0}), std::out_of_range);
  BOOST_CHECK_THROW(assembled({0, 1}, {0}), std::invalid_argument);
  const auto beyond_32_bits = uploaded(std::vector<long>{1L << 32});
  BOOST_CHECK_THROW(danube::sparse_assembler<double>(beyond_32_bits, beyond_32_bits, 2, 3), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(new_values_reach_a_packed_matrix) {
  const auto host = banded<double>(500, {1, 20}, symmetry::symmetric);
  auto A = uploaded(host);
  const numbers values = A.to_host().values;
  const numbers x = random_vector<double>(500);
  A.pack();
  A.set_values(2 * uploaded(values));
  BOOST_TEST(wrong_rows(multiple(host, 2.0), x, downloaded(prod(A, uploaded(x)))) == 0U);
  A.pack();
  A.set_values(values.data());
  BOOST_CHECK_THROW(A.set_values(uploaded(x)), std::invalid_argument);
  BOOST_TEST(wrong_rows(host, x, downloaded(prod(A, uploaded(x)))) == 0U);
}

BOOST_AUTO_TEST_CASE(the_users_arrays_may_be_in_any_order) {
  const matrix A = disordered();
  host_matrix<double> host(2, 2);
  host.rows[1] = {{0, -1.0}, {1, 2.0}};
  BOOST_TEST(holds(A + A, multiple(host, 2.0)));
  BOOST_TEST(holds(3 * A, multiple(host, 3.0)));
  BOOST_TEST(holds(trans(A), transposed(host)));
  BOOST_TEST(holds(permute(A, uploaded(indices{1, 0})), permuted(host, {1, 0}, {1, 0})));
  BOOST_TEST(downloaded(diag(A)) == (numbers{0, 2}));
}

BOOST_AUTO_TEST_SUITE_END()
