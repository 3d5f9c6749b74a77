#include "danube/dense/matrix_product.hpp"

#include "common/dense.hpp"

using namespace danube;
using namespace dense_test;
using linalg::prod;

namespace {

template <class T>
std::vector<T> product_of(const host_matrix<T>& A, const host_matrix<T>& B) {
  return tabulate(A.rows, B.cols, [&](size_t i, size_t j) {
    T sum{};
    for (size_t k = 0; k < A.cols; ++k) sum = static_cast<T>(sum + A(i, k) * B(k, j));
    return sum;
  });
}

template <class T>
host_matrix<T> on_host(const matrix_base<T>& A) {
  return {A.size1(), A.size2(), entries_of(A)};
}

template <class T>
matrix_base<T> sample_in(bool by_rows, size_t rows, size_t cols, unsigned seed) {
  matrix_base<T> A(rows, cols, by_rows);
  copy(sample_matrix<T>(rows, cols, seed), A);
  return A;
}

template <class T>
void check_shape(size_t rows, size_t cols, size_t depth, unsigned layouts) {
  const auto A = sample_in<T>((layouts & 1U) != 0, rows, depth, 1),
             B = sample_in<T>((layouts & 2U) != 0, depth, cols, 2);
  auto C = sample_in<T>((layouts & 4U) != 0, rows, cols, 3);
  C = prod(A, B);
  BOOST_TEST_INFO(rows << " x " << cols << " x " << depth << " in layouts " << layouts);
  BOOST_TEST(holds(C, product_of(on_host(A), on_host(B))));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(dense_products)

BOOST_AUTO_TEST_CASE(every_shape_in_every_layout) {
  const size_t shapes[][3] = {{1, 1, 1},   {1, 70, 9},   {70, 1, 9},   {5, 4, 0},     {0, 4, 3},
                              {33, 47, 1}, {64, 64, 64}, {67, 35, 41}, {3, 5, 20001}, {290, 7, 300}};
  for (const auto& [rows, cols, depth] : shapes) {
    for (unsigned layouts = 0; layouts < 8; ++layouts) check_shape<double>(rows, cols, depth, layouts);
  }
  check_shape<double>(300, 270, 40, 0);
  check_shape<double>(10, 9, 40000, 1);
  // Whole tiles of rows, whose columns are aligned or not, with some columns missing.
  for (const size_t rows : {size_t{512}, size_t{514}}) check_shape<float>(rows, 21, 12, 0);
}

using other_types = std::tuple<unsigned char, int, float>;
BOOST_AUTO_TEST_CASE_TEMPLATE(other_element_types, T, other_types) { check_shape<T>(70, 21, 36, 0); }

BOOST_AUTO_TEST_CASE(sums_of_floats_keep_every_bit) {
  // A format with a shorter mantissa, such as TF32, would lose the 1.
  const matrix<float, column_major> A = scalar_matrix<float>(64, 64, 1048577.0F), I = identity_matrix<float>(64);
  const matrix<float, column_major> C = prod(A, I);
  BOOST_TEST(holds(C, entries_of(A)));
}

BOOST_AUTO_TEST_CASE(complex_factors_and_their_conjugates) {
  using linalg::element_conj;
  const auto A = sample_in<complex>(false, 37, 19, 1), B = sample_in<complex>(false, 19, 23, 2);
  const matrix<complex, column_major> conj_A = element_conj(A), conj_B = element_conj(B);
  auto C = sample_in<complex>(false, 37, 23, 3);
  C = prod(element_conj(A), B);
  BOOST_TEST(holds(C, product_of(on_host(conj_A), on_host(B))));
  C = prod(A, element_conj(B));
  BOOST_TEST(holds(C, product_of(on_host(A), on_host(conj_B))));

  const std::vector<complex> before = entries_of(C), both = product_of(on_host(conj_A), on_host(conj_B));
  C = 3.0 * C - complex(2, -1) * prod(element_conj(A), element_conj(B));
  BOOST_TEST(holds(C, tabulate(both.size(), [&](size_t k) { return 3.0 * before[k] - complex(2, -1) * both[k]; })));
}

BOOST_AUTO_TEST_CASE(scaled_and_added) {
  const auto A = sample_in<double>(true, 40, 9, 1), B = sample_in<double>(true, 9, 30, 2),
             D = sample_in<double>(false, 40, 30, 3);
  const numbers product = product_of(on_host(A), on_host(B)), added = entries_of(D);
  const auto expected = [&](double alpha, double beta) {
    return tabulate(product.size(), [&](size_t k) { return alpha * product[k] + beta * added[k]; });
  };
  matrix<double> C = scalar_matrix<double>(40, 30, NAN);
  BOOST_TEST(holds(C = -prod(A, B) * 2, expected(-2, 0)));
  BOOST_TEST(holds(C = 0.5 * prod(A, B) - 3 * D, expected(0.5, -3)));
  BOOST_TEST(holds(C = D - prod(A, B), expected(-1, 1)));
  BOOST_TEST(holds(C += 4 * prod(A, B), expected(3, 1)));
  BOOST_TEST(holds(C -= prod(2 * A, B), expected(1, 1)));
  BOOST_TEST(holds(C = prod(A, B) + prod(A, B), expected(2, 0)));
  BOOST_TEST(holds(C = scalar<double>(5) * prod(A, B) + D, expected(5, 1)));
  BOOST_TEST(holds(C = trans(prod(trans(B), trans(A))), expected(1, 0)));

  const matrix<int, column_major> I = identity_matrix<int>(5);
  matrix<int, column_major> N = I;
  BOOST_TEST(holds(N -= 3 * prod(I, I), entries_of(-2 * I)));
}

BOOST_AUTO_TEST_CASE(the_target_may_be_an_operand) {
  matrix<double> A = sample_in<double>(true, 45, 45, 1);
  const auto B = sample_in<double>(true, 45, 45, 2);
  numbers expected = product_of(on_host(A), on_host(A));
  BOOST_TEST(holds(A = prod(A, A), expected));

  const host_matrix<> before = on_host(A);
  const numbers square = product_of(on_host(B), on_host(B));
  expected = tabulate(45, 45, [&](size_t i, size_t j) { return square[i * 45 + j] + before(j, i); });
  BOOST_TEST(holds(A = prod(B, B) + trans(A), expected));
}

BOOST_AUTO_TEST_CASE(slices_leave_their_surroundings_alone) {
  const matrix<double> whole = sample_in<double>(true, 90, 90, 1);
  matrix<double> target = sample_in<double>(true, 90, 90, 1);
  const auto A = project(whole, slice(1, 2, 35), slice(3, 3, 20));
  const auto B = project(whole, range(7, 27), range(5, 38));
  project(target, slice(2, 2, 35), slice(1, 2, 33)) = prod(A, B);
  host_matrix<> expected = on_host(whole);
  const numbers product = product_of(on_host(A), on_host(B));
  for (size_t k = 0; k < product.size(); ++k) expected(2 + k / 33 * 2, 1 + k % 33 * 2) = product[k];
  BOOST_TEST(holds(target, expected.entries));
}

BOOST_AUTO_TEST_CASE(triangles_and_batches) {
  for (const size_t size : {size_t{6}, size_t{75}}) {
    const size_t depth = size == 6 ? 9000 : 11;
    const auto A = sample_in<double>(true, 2 * size, depth, 1), B = sample_in<double>(true, depth, size, 2);
    const numbers product = product_of(on_host(A), on_host(B));
    for (const auto part : {detail::matrix_part::lower, detail::matrix_part::upper}) {
      const auto C = sample_in<double>(true, 2 * size, size, 3);
      const host_matrix<> before = on_host(C);
      detail::gemm(C.as_view().block(0, 0, size, size), -1, A.as_view().block(0, 0, size, depth), B.as_view(), 2,
                   {false, false, part, 2, size * depth, 0, size * size});
      BOOST_TEST(holds(C, tabulate(2 * size, size, [&](size_t i, size_t j) {
                         const bool is_written = part == detail::matrix_part::lower ? i % size >= j : i % size <= j;
                         return is_written ? 2 * before(i, j) - product[i * size + j] : before(i, j);
                       })));
    }
  }
}

BOOST_AUTO_TEST_CASE(bad_operands_are_refused) {
  const matrix<double> A(3, 4), elsewhere(4, 3, other_context());
  matrix<double> C = scalar_matrix<double>(3, 4, 7);
  BOOST_CHECK_THROW(C = prod(A, A), std::invalid_argument);
  BOOST_CHECK_THROW(C += prod(A, trans(A)), std::invalid_argument);
  BOOST_CHECK_THROW(prod(A, elsewhere), std::invalid_argument);
  BOOST_TEST(holds(C, numbers(12, 7)));
}

BOOST_AUTO_TEST_SUITE_END()
