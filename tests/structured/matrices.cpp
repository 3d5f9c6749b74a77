#include <boost/test/unit_test.hpp>
#include <sstream>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "danube/solvers/cg.hpp"
#include "danube/solvers/lsqr.hpp"
#include "danube/structured/circulant_matrix.hpp"
#include "danube/structured/hankel_matrix.hpp"
#include "danube/structured/toeplitz_matrix.hpp"
#include "danube/structured/vandermonde_matrix.hpp"
#include "fft/accuracy.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

namespace {

using exact_values = std::vector<exact>;

template <class T>
exact defined_entry(const circulant_matrix<T>&, const exact_values& v, size_t i, size_t j) {
  return v[(i + v.size() - j) % v.size()];
}
template <class T>
exact defined_entry(const toeplitz_matrix<T>&, const exact_values& v, size_t i, size_t j) {
  return v[j + v.size() / 2 - i];
}
template <class T>
exact defined_entry(const hankel_matrix<T>&, const exact_values& v, size_t i, size_t j) {
  return v[i + j];
}
template <class T>
exact defined_entry(const vandermonde_matrix<T>&, const exact_values& v, size_t i, size_t j) {
  return std::pow(v[i], static_cast<int>(j));
}

/// Compares every `skip`-th entry of A x and A^T x with its sum.
template <class Matrix>
void check_products(size_t n, size_t skip = 1) {
  using T = typename Matrix::cpu_value_type;
  BOOST_TEST_INFO_SCOPE("order " << n);
  Matrix A(n, n);
  std::vector<T> values = noise<T>(A.internal_size(), 1);
  for (T& value : values) value *= real_t<T>(0.7);
  copy(values, A);
  const std::vector<T> host = noise<T>(2 * n, 2);
  const exact_values v = widened(values), factors = widened(host);
  const vector<T> all = on_device(host);
  const auto x = project(all, slice(1, 2, n));
  vector<T> y = prod(A, x), transposed;
  A.apply_transposed(x, transposed);
  for (const bool flip : {false, true}) {
    const std::vector<T> result = entries_of(flip ? transposed : y);
    const size_t count = (n - 1) / skip + 1;
    const exact_values expected = tabulate(count, [&](size_t k) {
      exact sum;
      for (size_t j = 0; j < n; ++j)
        sum += defined_entry(A, v, flip ? j : k * skip, flip ? k * skip : j) * factors[2 * j + 1];
      return sum;
    });
    BOOST_TEST(agrees(tabulate(count, [&](size_t k) { return result[k * skip]; }), expected, 6));
  }
}

template <class Matrix>
std::string printed(const Matrix& A) {
  std::ostringstream out;
  out << A;
  return out.str();
}

template <class Matrix>
Matrix from_values(const numbers& values) {
  Matrix A;
  copy(values, A);
  return A;
}

using all_kinds =
    std::tuple<circulant_matrix<double>, toeplitz_matrix<double>, hankel_matrix<double>, vandermonde_matrix<double>>;

}  // namespace

BOOST_AUTO_TEST_SUITE(structured_matrices)

BOOST_AUTO_TEST_CASE_TEMPLATE(products, Matrix, all_kinds) {
  for (const size_t n : {1U, 2U, 64U, 127U, 128U}) check_products<Matrix>(n);
}

BOOST_AUTO_TEST_CASE(long_products_and_other_types) {
  check_products<toeplitz_matrix<float>>(8000, 199);
  check_products<hankel_matrix<complex>>(127);
  check_products<vandermonde_matrix<complex>>(19);
}

BOOST_AUTO_TEST_CASE(entries_are_tied) {
  auto C = from_values<circulant_matrix<double>>({1, 2, 3});
  auto T = from_values<toeplitz_matrix<double>>({1, 2, 3, 4, 5});
  auto H = from_values<hankel_matrix<double>>({1, 2, 3, 4, 5});
  auto V = from_values<vandermonde_matrix<double>>({0, 2, 3});
  C(0, 1) = 9;
  T(0, 1) = 9;
  H(0, 1) = 9;
  V(2) = -3;
  (T += T) += T;
  BOOST_TEST(printed(C) == "[3,3]((1,9,2),(2,1,9),(9,2,1))");
  BOOST_TEST(printed(T) == "[3,3]((12,36,20),(8,12,36),(4,8,12))");
  BOOST_TEST(printed(H) == "[3,3]((1,9,3),(9,3,4),(3,4,5))");
  BOOST_TEST(printed(V) == "[3,3]((1,0,0),(1,2,4),(1,-3,9))");
  BOOST_TEST(V(2, 2) == 9);
  BOOST_TEST(double(std::as_const(H)(2, 1)) == 4);
  BOOST_CHECK_THROW(H(3, 0), std::out_of_range);
  BOOST_CHECK_THROW(V(0, 3), std::out_of_range);
  BOOST_CHECK_THROW(C += circulant_matrix<double>(2, 2), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(resizing_keeps_the_corner) {
  auto T = from_values<toeplitz_matrix<double>>({1, 2, 3});
  auto H = from_values<hankel_matrix<double>>({1, 2, 3});
  T.resize(3);
  H.resize(3);
  BOOST_TEST(printed(T) == "[3,3]((2,3,0),(1,2,3),(0,1,2))");
  BOOST_TEST(printed(H) == "[3,3]((1,2,3),(2,3,0),(3,0,0))");
  T.resize(1);
  BOOST_TEST(printed(T) == "[1,1]((2))");
  T.resize(2, false);
  BOOST_TEST(holds(T.elements(), {0, 0, 0}));
  T.resize(0);
  BOOST_TEST(vector<double>(prod(T, vector<double>())).empty());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(copies, Matrix, all_kinds) {
  Matrix A(4, 4), B, C;
  const numbers values = sample(A.internal_size(), 3);
  copy(on_device(values), A);
  host_matrix<> host{4, 4, numbers(16)};
  copy(A, host);
  BOOST_TEST(agrees(host.entries,
                    tabulate(4, 4, [&](size_t i, size_t j) { return defined_entry(A, widened(values), i, j); }), 0));
  copy(host, B);
  matrix<double> dense;
  copy(B, dense);
  copy(dense, C);
  numbers back(values.size());
  copy(C, back);
  BOOST_TEST(same(back, values));

  host(2, 2) += 1;
  BOOST_CHECK_THROW(copy(host, B), std::invalid_argument);
  BOOST_CHECK_THROW(copy(sample_matrix(3, 3, 1), B), std::invalid_argument);
  BOOST_CHECK_THROW(copy(numbers(3), B), std::invalid_argument);
  BOOST_CHECK_THROW(Matrix(2, 3), std::invalid_argument);
  BOOST_CHECK_THROW(prod(B, vector<double>(3)), std::invalid_argument);
  BOOST_CHECK_THROW(prod(B, vector<double>(4, other_context())), std::invalid_argument);
  BOOST_TEST(holds(B.elements(), values));
}

BOOST_AUTO_TEST_CASE(products_see_every_change_of_the_values) {
  const size_t n = 128;
  circulant_matrix<double> A(n, n);
  const vector<double> x = unit_vector<double>(n, 0);
  const auto corner = [&](const auto& M) { return std::round(vector<double>(prod(M, x))[0]); };
  auto entry = A(0, 0);
  BOOST_TEST(corner(A) == 0);
  entry = 1;
  BOOST_TEST(corner(A) == 1);
  const auto stored = prod(A, x);
  A += A;
  BOOST_TEST(std::round(vector<double>(stored)[0]) == 2);
  copy(3 * x, A);
  BOOST_TEST(corner(A) == 3);

  circulant_matrix<double> other = A;
  auto values = project(other.elements(), range(0, n));
  const circulant_matrix<double> moved = std::move(other);
  BOOST_TEST(corner(moved) == 3);
  values *= 2;
  BOOST_TEST(corner(moved) == 6);
  BOOST_TEST(corner(A) == 3);
  A = moved;
  BOOST_TEST(corner(A) == 6);
}

BOOST_AUTO_TEST_CASE(products_in_expressions) {
  auto A = from_values<hankel_matrix<double>>({1, 2, 3});
  vector<double> x = on_device(numbers{1, -1});
  x = 2 * prod(A, prod(A, x + x)) - x;
  BOOST_TEST(holds(x, {-13, -19}));
  const auto outlives = [&] {
    const auto local = from_values<hankel_matrix<double>>({1, 2, 3});
    return prod(local, x);
  }();
  BOOST_TEST(holds(vector<double>(outlives), {-51, -83}));
  project(A.elements(), range(0, 2)) = prod(A, x);
  BOOST_TEST(holds(A.elements(), {-51, -83, 3}));
}

BOOST_AUTO_TEST_CASE(operators_in_solvers) {
  const size_t n = 127;
  const auto decaying = [&](double above) {
    return from_values<toeplitz_matrix<double>>(
        tabulate(2 * n - 1, [&](size_t k) { return std::pow(k < n ? 0.5 : above, std::fabs(double(k) - (n - 1))); }));
  };
  const numbers solution = noise<double>(n);
  const auto symmetric = decaying(0.5), general = decaying(0.25);
  const vector<double> x = on_device(solution), b = prod(symmetric, x), c = prod(general, x);
  BOOST_TEST(agrees(entries_of(solve(symmetric, b, cg_tag(1e-12))), widened(solution), 1e5));
  BOOST_TEST(agrees(entries_of(solve(general, c, lsqr_tag(1e-12))), widened(solution), 1e5));
}

BOOST_AUTO_TEST_SUITE_END()
