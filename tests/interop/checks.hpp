// What the containers of every library must do.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "danube/eigen/power_iteration.hpp"
#include "danube/interop/host_functions.hpp"
#include "danube/io/matrix_market.hpp"
#include "danube/preconditioners/jacobi.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/tools/matrix_generation.hpp"

namespace interop_test {

using numbers = std::vector<double>;
using table = std::vector<numbers>;

/// Has an empty row and an empty column at its end.
inline const table example{{1, 0, 2, 0}, {0, 3, 4, 0}, {0, 0, 0, 0}};

template <class X>
std::string text_of(const X& x) {
  std::ostringstream out;
  out << x;
  return out.str();
}

/// What arrives on the device.
template <class Device = danube::vector<double>, class Host>
std::string sent(const Host& host) {
  Device device;
  danube::copy(host, device);
  return text_of(device);
}

template <class Host>
table sent_as_sparse(const Host& host) {
  danube::compressed_matrix<double> A;
  danube::copy(host, A);
  table entries(A.size1(), numbers(A.size2()));
  danube::copy(A, entries);
  return entries;
}

/// Through the library's own accessors.
template <class Index, class Matrix>
void check_entries(const Matrix& A, const table& expected) {
  BOOST_REQUIRE(danube::traits::size1(A) == expected.size());
  BOOST_REQUIRE(danube::traits::size2(A) == expected[0].size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (std::size_t j = 0; j < expected[i].size(); ++j) {
      if constexpr (danube::detail::is_eigen_v<Matrix>) {
        BOOST_TEST(A.coeff(static_cast<Index>(i), static_cast<Index>(j)) == expected[i][j]);
      } else {
        BOOST_TEST(static_cast<double>(A(static_cast<Index>(i), static_cast<Index>(j))) == expected[i][j]);
      }
    }
  }
}

template <class Vector>
Vector three(typename danube::result_of::value_type<Vector>::type first) {
  Vector x(3);
  x[0] = first;
  x[1] = -4;
  x[2] = 12;
  return x;
}

template <class Vector, class FloatVector>
void check_vectors() {
  const auto x = three<Vector>(3);
  BOOST_TEST(sent(x) == "[3](3,-4,12)");
  BOOST_TEST(sent(three<FloatVector>(3)) == "[3](3,-4,12)");
  BOOST_TEST(sent(Vector()) == "[0]()");
  danube::vector<double> device(2);
  BOOST_CHECK_THROW(danube::copy(x, device), std::out_of_range);
  Vector front = x, none;
  auto narrow = three<FloatVector>(3);
  danube::copy(device, front);
  danube::copy(device, narrow);
  BOOST_TEST((front[1] == 0 && front[2] == 12 && narrow[1] == 0 && narrow[2] == 12));
  BOOST_CHECK_THROW(danube::copy(device, none), std::out_of_range);

  BOOST_TEST(danube::linalg::inner_prod(x, x) == 169);
  BOOST_TEST(danube::linalg::norm_1(x) == 19);
  BOOST_TEST(danube::linalg::norm_2(x) == 13);
  BOOST_TEST(danube::linalg::norm_inf(x) == 12);
  BOOST_TEST(danube::linalg::max(x) == 12);
  BOOST_TEST(danube::linalg::min(x) == -4);
  BOOST_CHECK_THROW(danube::linalg::inner_prod(x, none), std::invalid_argument);
  danube::traits::clear(front);
  BOOST_TEST(sent(front) == "[3](0,0,0)");
}

template <class Index, class Matrix>
void check_dense() {
  danube::matrix<double> device;
  danube::copy(example, device);
  Matrix A(3, 4), other(4, 3);
  danube::copy(device, A);
  check_entries<Index>(A, example);
  BOOST_TEST(sent<danube::matrix<double>>(A) == text_of(device));
  BOOST_TEST((sent<danube::matrix<double, danube::column_major>>(A)) == text_of(device));
  BOOST_TEST(sent_as_sparse(A) == example);
  BOOST_TEST(std::abs(danube::linalg::norm_frobenius(A) - std::sqrt(30.0)) < 1e-6);
  BOOST_CHECK_THROW(danube::copy(device, other), std::invalid_argument);
  BOOST_CHECK_THROW(danube::copy(other, device), std::invalid_argument);

  danube::compressed_matrix<double> sparse;
  danube::copy(table{{0, 0, 0, 5}, {0, 0, 0, 0}, {6, 0, 0, 0}}, sparse);
  danube::copy(sparse, A);
  check_entries<Index>(A, {{0, 0, 0, 5}, {0, 0, 0, 0}, {6, 0, 0, 0}});
}

/// `set(A, i, j, value)` inserts an entry, and `stored(A)` counts them.
template <class Index, class Sparse, class Set, class Stored>
void check_sparse(Set set, Stored stored) {
  Sparse A(3, 4), other(4, 3), fresh;
  BOOST_TEST(sent_as_sparse(A) == table(3, numbers(4)));
  BOOST_TEST(sent_as_sparse(fresh).empty());
  set(A, 1, 2, 4);
  set(A, 0, 2, 2);
  set(A, 1, 1, 3);
  set(A, 0, 0, 1);
  BOOST_TEST(std::abs(danube::linalg::norm_frobenius(A) - std::sqrt(30.0)) < 1e-6);
  BOOST_TEST(sent_as_sparse(A) == example);

  danube::compressed_matrix<double> device;
  device.set({3, 4, {0, 2, 4, 5}, {1, 3, 0, 3, 2}, {7, 0, 0, 8, 9}});
  danube::copy(device, A);
  danube::copy(device, fresh);
  for (const Sparse* filled : {&A, &fresh}) {
    check_entries<Index>(*filled, {{0, 7, 0, 0}, {0, 0, 0, 8}, {0, 0, 9, 0}});
    BOOST_TEST(static_cast<int>(stored(*filled)) == 3);
  }
  BOOST_CHECK_THROW(danube::copy(device, other), std::invalid_argument);

  danube::io::write_matrix_market_file(A, "interop.mtx");
  danube::io::read_matrix_market_file(other, "interop.mtx");
  std::remove("interop.mtx");
  BOOST_TEST(sent_as_sparse(other) == sent_as_sparse(A));
  danube::copy(danube::compressed_matrix<double>(3, 4), A);
  BOOST_TEST(static_cast<int>(stored(A)) == 0);
  danube::traits::resize(fresh, 1, 2);
  BOOST_TEST(sent_as_sparse(fresh) == (table{{0, 0}}));
}

/// The solution of the five-point problem on 3 x 1 points with the right side `three(3)`.
template <class Vector>
void check_solution(const Vector& x) {
  const double expected[] = {41.0 / 56, -4.0 / 56, 167.0 / 56};
  BOOST_REQUIRE(danube::traits::size(x) == 3U);
  BOOST_TEST((std::abs(x[0] - expected[0]) + std::abs(x[1] - expected[1]) + std::abs(x[2] - expected[2])) < 1e-7);
}

template <class Matrix, class Vector>
void check_solve() {
  using namespace danube::linalg;
  Matrix A;
  danube::tools::generate_fdm_laplace(A, 3, 1);
  const auto b = three<Vector>(3);
  const auto x = danube::linalg::solve(A, b, cg_tag(), jacobi_precond<Matrix>(A));
  static_assert(std::is_same_v<decltype(x), const Vector>);
  check_solution(x);
  BOOST_TEST(std::abs(eig(A, power_iter_tag(1e-12)) - (4 + std::sqrt(2.0))) < 1e-9);
  const Vector image = danube::linalg::prod(A, b);
  BOOST_TEST(sent(image) == "[3](16,-31,52)");
  BOOST_CHECK_THROW(danube::linalg::prod(A, Vector(2)), std::exception);
  BOOST_CHECK_THROW(danube::linalg::solve(A, Vector(2), cg_tag()), std::invalid_argument);
}

}  // namespace interop_test
