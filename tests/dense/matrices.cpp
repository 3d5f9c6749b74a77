#include <boost/test/unit_test.hpp>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <utility>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(matrices)

const host_matrix<> two_by_three{2, 3, {1, 2, 3, 4, 5, 6}};

BOOST_AUTO_TEST_CASE_TEMPLATE(construction_keeps_the_declared_layout, Layout, layouts) {
  const matrix<double, Layout> zeros(2, 2), from_rows = on_device(two_by_three) * 2,
                                            from_columns = on_device<column_major>(two_by_three);
  const matrix_base<double> base(from_rows);
  BOOST_TEST(holds(zeros, {0, 0, 0, 0}));
  BOOST_TEST(holds(base, {2, 4, 6, 8, 10, 12}));
  BOOST_TEST(holds(from_columns, two_by_three.entries));
  for (const bool by_rows : {from_rows.row_major(), from_columns.row_major(), base.row_major()}) {
    BOOST_TEST(by_rows == is_row_major<Layout>::value);
  }
  BOOST_CHECK_THROW(zeros(2, 0), std::out_of_range);
  BOOST_CHECK_THROW(zeros(0, 2), std::out_of_range);
  BOOST_CHECK_THROW((matrix<double, Layout>(SIZE_MAX / 2, 4)), memory_exception);
}

BOOST_AUTO_TEST_CASE(shapes_whose_bytes_cannot_be_counted_throw) {
  const size_t side = size_t{1} << 32U;
  const vector<double> x(1);
  const auto repeated = project(x, slice(0, 0, side));
  BOOST_CHECK_THROW(scalar_matrix<double>(side, side, 1), memory_exception);
  BOOST_CHECK_THROW(identity_matrix<double>{side}, memory_exception);
  BOOST_CHECK_THROW(zero_vector<double>{SIZE_MAX}, memory_exception);
  BOOST_CHECK_THROW(linalg::sum(project(x, slice(0, 0, SIZE_MAX))), memory_exception);
  BOOST_CHECK_THROW(linalg::outer_prod(repeated, repeated), memory_exception);
  BOOST_CHECK_THROW(diag(x, PTRDIFF_MIN), memory_exception);
  BOOST_CHECK_THROW(linalg::prod(matrix<double>(side, 0), matrix<double>(0, side)), memory_exception);

  matrix<double> A = on_device(two_by_three);
  double entry = 0;
  BOOST_CHECK_THROW(A.resize(side, side), memory_exception);
  BOOST_CHECK_THROW(project(A, slice(1, SIZE_MAX, 2), slice(0, 1, 1)), std::out_of_range);
  BOOST_CHECK_THROW(matrix<double>(&entry, MAIN_MEMORY, side, side), std::out_of_range);
  BOOST_TEST(holds(A, two_by_three.entries));

  matrix<double> endless;
  copy(host_matrix<>{SIZE_MAX, 0, {}}, endless);
  BOOST_TEST(endless.size1() == SIZE_MAX);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(initializers, Layout, layouts) {
  matrix<double, Layout> A = identity_matrix<double>(3, main_memory());
  project(A, range(0, 1), range(1, 3)) = scalar_matrix<double>(1, 2, 7);
  BOOST_TEST(holds(A, {1, 7, 7, 0, 1, 0, 0, 0, 1}));
  A = zero_matrix<double>(3, 3);
  BOOST_TEST(holds(A, numbers(9)));
  BOOST_TEST(A.memory_domain() == MAIN_MEMORY);
}

BOOST_AUTO_TEST_CASE(wrap_host_memory_and_buffers) {
  numbers host{1, 2, 3, 4, 5, 6};
  matrix<double> packed(host.data(), MAIN_MEMORY, 3, 2), padded(host.data(), MAIN_MEMORY, 2, 2, 2, 3);
  const matrix<double, column_major> by_columns(host.data(), MAIN_MEMORY, 2, 3, 2, 2);
  padded *= 10;
  BOOST_TEST(same(host, {10, 20, 3, 40, 50, 6}));
  BOOST_TEST(holds(packed, host));
  BOOST_TEST(holds(by_columns, {10, 40, 20, 50}));
  BOOST_TEST(holds(matrix_base<double>(host.data(), MAIN_MEMORY, 1, 1, 1, 2, 2, 0, 2, 3, true), {40, 6}));
  BOOST_CHECK_THROW(matrix<double>(host.data(), MAIN_MEMORY, 2, 2, 3, 2), std::out_of_range);

  const vector<double> x = on_device(host);
  const cl_mem buffer = x.handle().opencl_handle();  // NOLINT(misc-misplaced-const)
  matrix<double, column_major> A(buffer, 2, 3);
  A(1, 0) = -1;
  BOOST_TEST(holds(matrix_base<double>(buffer, context(), 1, 1, 1, 2, 3, 0, 1, 3, false), {-1, 40, 6}));
  BOOST_TEST(holds(matrix_base<double>(x.handle(), 2, 0, 2, 3, 1, 0, 1, 2, true), {10, 50}));
  BOOST_CHECK_THROW(matrix<double>(buffer, 300, 300), std::out_of_range);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(resize_move_and_change_context, Layout, layouts) {
  auto A = on_device<Layout>(two_by_three);
  A.resize(3, 2);
  BOOST_TEST(holds(A, {1, 2, 4, 5, 0, 0}));
  switch_memory_context(A, other_context());
  std::vector<matrix<double, Layout>> all(2, matrix<double, Layout>(1, 1));
  std::swap(all[1], A);
  all.erase(all.begin());
  BOOST_TEST((all[0].context() == other_context() && A.size1() == 1));
  BOOST_TEST(holds(all[0], {1, 2, 4, 5, 0, 0}));
  all[0].resize(1, 2, false);
  BOOST_TEST(holds(all[0], {0, 0}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(views_nest_and_write_through, Layout, layouts) {
  auto host = sample_matrix(9, 11, 1);
  auto A = on_device<Layout>(host);
  matrix_range<decltype(A)> inner(A, range(1, 8), range(2, 11));
  matrix_slice<decltype(A)> coarse = project(project(inner, slice(0, 2, 4), slice(1, 3, 3)), range(1, 4), range(0, 2));
  BOOST_TEST((coarse.start1() == 3 && coarse.start2() == 3 && coarse.stride1() == 2 && coarse.stride2() == 3));
  BOOST_TEST(coarse(2, 1) == host(7, 6));
  coarse -= trans(on_device(two_by_three));
  for (size_t k = 0; k < 6; ++k) host(3 + 2 * (k % 3), 3 + 3 * (k / 3)) -= two_by_three.entries[k];
  project(inner, range(0, 2), range(0, 2)).clear();
  host(1, 2) = host(1, 3) = host(2, 2) = host(2, 3) = 0;

  using std::swap;
  auto top = project(A, range(0, 1), range(0, 11)), bottom = project(A, range(8, 9), range(0, 11));
  swap(top, bottom);
  std::swap(top, bottom);
  danube::swap(top, bottom);
  for (size_t j = 0; j < 11; ++j) swap(host(0, j), host(8, j));
  BOOST_TEST(holds(A, host.entries));
  BOOST_TEST(project(coarse, range(3, 3), range(0, 2)).size2() == 2U);
  BOOST_CHECK_THROW(project(inner, range(0, 8), range(0, 1)), std::out_of_range);
  BOOST_CHECK_THROW(coarse = inner, std::invalid_argument);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(transposes_may_alias_the_target, Layout, layouts) {
  const auto square = sample_matrix(150, 150, 2);
  auto A = on_device<Layout>(square);
  A += 2 * trans(A - on_device(square) * 3);
  BOOST_TEST(holds(A, tabulate(150, 150, [&](size_t i, size_t j) { return square(i, j) - 4 * square(j, i); })));
  auto B = on_device<Layout>(two_by_three);
  BOOST_CHECK_THROW(B += trans(B), std::invalid_argument);
  B = trans(B);
  BOOST_TEST(B.size1() == 3U);
  BOOST_TEST(holds(B, {1, 4, 2, 5, 3, 6}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(rows_columns_and_diagonals, Layout, layouts) {
  const auto A = on_device<Layout>(two_by_three);
  static_assert(!std::is_assignable_v<decltype(row(A, 0)), decltype(row(A, 1))>);
  static_assert(!std::is_assignable_v<decltype(trans(A)), decltype(trans(A))>);
  BOOST_TEST(holds(row(A, 1), {4, 5, 6}));
  BOOST_TEST(holds(column(A + A, 2), {6, 12}));
  BOOST_TEST(holds(row(trans(A), 1), {2, 5}));
  const std::pair<int, numbers> diagonals[] = {{-2, {}}, {-1, {4}}, {0, {1, 5}}, {1, {2, 6}}, {2, {3}}};
  for (const auto& [k, expected] : diagonals) BOOST_TEST(holds(diag(A, k), expected));
  matrix<double, Layout> D = diag(column(A, 0), -1);
  BOOST_TEST(holds(D, {0, 0, 0, 1, 0, 0, 0, 4, 0}));
  D = diag(diag(D, -1), 1);
  BOOST_TEST(holds(D, {0, 1, 0, 0, 0, 4, 0, 0, 0}));
  BOOST_CHECK_THROW(row(A, 2), std::out_of_range);
  BOOST_CHECK_THROW(column(A, 3), std::out_of_range);
  BOOST_CHECK_THROW(diag(A, 4), std::out_of_range);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(outer_products, Layout, layouts) {
  auto A = on_device<Layout>(two_by_three);
  const vector<double> x = on_device(numbers{1, -1}), y = on_device(numbers{1, 0, 2});
  A += 2.0 * outer_prod(x, y + y);
  BOOST_TEST(holds(A, {5, 2, 11, 0, 5, -2}));
  A = outer_prod(column(A, 1), row(A, 1));
  BOOST_TEST(holds(A, {0, 10, -4, 0, 25, -10}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products_with_vectors_in_all_shapes, Layout, layouts) {
  const std::pair<size_t, size_t> shapes[] = {{1, 1},     {2, 3},     {1, 700},    {700, 1}, {33, 31}, {257, 513},
                                              {40001, 3}, {3, 40001}, {1, 300001}, {4, 0},   {0, 4}};
  for (const auto& shape : shapes) {
    const size_t rows = shape.first, cols = shape.second;
    BOOST_TEST_CONTEXT(rows << " x " << cols) {
      const auto host = sample_matrix(rows, cols, 3);
      const numbers right = sample(cols, 4), left = sample(rows, 5);
      numbers product(rows), turned(cols), row_sums(rows), column_sums(cols);
      for (size_t i = 0; i < rows; ++i) {
        for (size_t j = 0; j < cols; ++j) {
          product[i] += host(i, j) * right[j];
          turned[j] += host(i, j) * left[i];
          row_sums[i] += host(i, j);
          column_sums[j] += host(i, j);
        }
      }
      const auto A = on_device<Layout>(host);
      BOOST_TEST(holds(prod(A, on_device(right)), product));
      BOOST_TEST(holds(prod(trans(A), on_device(left)), turned));
      BOOST_TEST(holds(row_sum(A), row_sums));
      BOOST_TEST(holds(column_sum(A), column_sums));

      matrix<double, Layout> frame(2 * rows + 1, 3 * cols + 2);
      vector<double> in(2 * cols + 1), out(3 * rows + 2);
      auto view = project(frame, slice(1, 2, rows), slice(2, 3, cols));
      view = A;
      copy(right, project(in, slice(1, 2, cols)));
      project(out, slice(2, 3, rows)) = prod(view, project(in, slice(1, 2, cols)));
      BOOST_TEST(holds(out, tabulate(out.size(), [&](size_t i) { return i % 3 == 2 ? product[i / 3] : 0.0; })));
    }
  }
}

BOOST_AUTO_TEST_CASE(products_nest_and_may_alias_the_target) {
  const matrix<double> A = on_device(host_matrix<>{2, 2, {1, 2, 3, 4}});
  vector<double> x = on_device(numbers{1, -1});
  x = prod(A, x);
  BOOST_TEST(holds(x, {-1, -1}));
  x = 2 * prod(A, prod(A, x + x)) + 3 * x;
  BOOST_TEST(holds(x, {-71, -151}));
  x -= prod(A / sum(A) * 0, x) + x;
  BOOST_TEST(holds(x, {0, 0}));
  BOOST_CHECK_THROW(prod(A, vector<double>(3)), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(products_do_not_conjugate) {
  const complex i(0, 1);
  const auto A = on_device(host_matrix<complex>{1, 2, {i, 2}});
  BOOST_TEST(holds(prod(trans(A), on_device<complex>({i})), {-1, 2.0 * i}));
  BOOST_TEST(holds(prod(A, on_device(numbers{3, 4})), {{8, 3}}));
  BOOST_TEST(holds(outer_prod(row(A, 0), row(A, 0)), {-1, 2.0 * i, 2.0 * i, 4}));
}

BOOST_AUTO_TEST_CASE(empty_matrices_work_and_all_print) {
  matrix<double> A(0, 3), B = trans(A + A);
  BOOST_TEST((B.size1() == 3 && B.size2() == 0 && norm_frobenius(B) == 0));
  A = on_device<column_major>(two_by_three);
  std::ostringstream out;
  out << A << B << matrix<int>();
  BOOST_TEST(out.str() == "[2,3]((1,2,3),(4,5,6))[3,0]((),(),())[0,0]()");
}

BOOST_AUTO_TEST_SUITE_END()
