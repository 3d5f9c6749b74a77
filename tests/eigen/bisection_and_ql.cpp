// The tridiagonal eigensolvers, against known spectra and each other.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <functional>
#include <stdexcept>

#include "danube/eigen/bisection.hpp"
#include "danube/eigen/tql.hpp"
#include "eigenpairs.hpp"

namespace {

using namespace eigenpairs;
using namespace danube::linalg;
using real_types = boost::mpl::list<float, double>;

template <class T>
struct tridiagonal {
  std::vector<T> d, e;

  tridiagonal(size_t size, const std::function<number(double)>& row) {
    for (size_t i = 0; i < size; ++i) {
      d.push_back(static_cast<T>(row(static_cast<double>(i)).real()));
      e.push_back(static_cast<T>(row(static_cast<double>(i)).imag()));
    }
  }

  table<> full() const {
    return table_of(d.size(), d.size(), [&](size_t i, size_t j) {
      return i == j ? d[i] : i == j + 1 || j == i + 1 ? e[std::max(i, j)] : 0;
    });
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(bisection_and_ql)

BOOST_AUTO_TEST_CASE_TEMPLATE(hard_matrices, T, real_types) {
  const double huge = std::numeric_limits<T>::max() / 8, tiny = std::numeric_limits<T>::min() * 1e9;
  const std::function<number(double)> rows[] = {
      [](double i) { return number(std::abs(std::fmod(i, 21) - 10), std::fmod(i, 21) == 0 ? 1e-6 : 1); },  // clusters
      [](double i) { return number(2, std::fmod(i, 4) == 0 ? 0 : -1); },                                   // copies
      [](double i) { return number(1, 0.5) * std::pow(0.3, i); },
      [](double i) { return number(1, 0.5) * std::pow(0.3, 70 - i); },
      [](double i) { return number(0, std::sin(i)); },
      [](double) { return number(0, 0); },
      [=](double i) { return number(std::sin(i), std::cos(i)) * huge; },
      [=](double i) { return number(std::sin(i), std::cos(i)) * tiny; }};
  for (const size_t size : {0U, 1U, 2U, 45U, 70U}) {
    for (const auto& row : rows) {
      BOOST_TEST_CONTEXT("size " << size << ", matrix " << &row - rows) {
        const tridiagonal<T> A(size, row);
        std::vector<T> values = A.d, alone = A.d;
        danube::matrix<T> Q = uploaded<T>(identity(size));
        tql2(Q, values, A.e);
        tql1<T>(size, alone, A.e);
        const std::vector<T> bisected = bisect(A.d, A.e);
        const double norm = norm_1(A.full());
        BOOST_TEST(ratio<T>(norm_1(residuals(A.full(), downloaded(Q), values)), norm, size) < threshold);
        BOOST_TEST(orthogonality_ratio<T>(downloaded(Q)) < threshold);
        BOOST_TEST(ratio<T>(distance(values, bisected), norm, 1) < threshold);
        BOOST_TEST(ratio<T>(distance(alone, bisected), norm, 1) < threshold);
        BOOST_TEST(std::is_sorted(bisected.begin(), bisected.end()));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(bisection_keeps_small_eigenvalues) {
  BOOST_TEST(bisect(numbers{3, -1e-200, 0, 1e-30, 3}, numbers(4)) == (numbers{-1e-200, 0, 1e-30, 3, 3}));
  // The determinant is 0.75e-40.
  BOOST_TEST(bisect(numbers{1, 1e-40}, numbers{0.5e-20})[0] / 0.75e-40 == 1, boost::test_tools::tolerance(1e-15));
}

BOOST_AUTO_TEST_CASE(every_form_of_bisection) {
  const size_t size = 300;
  const numbers d(size, 2), e(size, -1), exact = second_difference_values(size), values = bisect(d, e);
  BOOST_TEST(distance(values, exact) < 4e-15);
  BOOST_TEST(bisect(d, numbers(size - 1, -1)) == values);
  BOOST_TEST(distance(bisect(d, e, danube::range(7, 10)), numbers(&exact[7], &exact[10])) < 1e-15);

  numbers out;
  BOOST_TEST(bisect(d, e, out));
  BOOST_TEST(out == values);

  // Interleaved in one vector of another context, and the result in place of the diagonal.
  danube::vector<double> both(2 * size, danube::ocl::get_context(71));
  auto diagonal = project(both, danube::slice(0, 2, size)), couplings = project(both, danube::slice(1, 2, size));
  danube::copy(d, diagonal);
  danube::copy(e, couplings);
  BOOST_TEST(bisect(diagonal, couplings, diagonal));
  danube::copy(diagonal, out);
  BOOST_TEST(out == values);
}

BOOST_AUTO_TEST_CASE(tql2_multiplies_its_matrix) {
  const table<> start = random_matrix<double>(3, 5);
  numbers d{1, 2, 3, 4, 5}, same = d;
  const numbers e{1, 1, 2, 2};
  auto Q = uploaded<double, danube::column_major>(start), Z = uploaded<double, danube::column_major>(identity(5));
  tql2(Q, d, e);
  tql2(Z, same, e);
  BOOST_TEST(factorization_ratio<double>(product(start, downloaded(Z)), downloaded(Q)) < threshold);
}

BOOST_AUTO_TEST_CASE(bad_input) {
  numbers d{1, 2, 3}, out{7, 7};
  danube::matrix<double> Q(3, 3), narrow(3, 2);
  BOOST_CHECK_THROW(bisect(d, numbers(1)), std::invalid_argument);
  BOOST_CHECK_THROW(bisect(d, d, out), std::invalid_argument);
  BOOST_CHECK_THROW(bisect(d, d, danube::range(2, 4)), std::out_of_range);
  BOOST_CHECK_THROW(bisect(d, numbers{0, NAN, 1}), std::invalid_argument);
  BOOST_CHECK_THROW(bisect(numbers{1, 2, INFINITY}, d), std::invalid_argument);
  BOOST_CHECK_THROW(tql1(4, d, numbers(3)), std::invalid_argument);
  BOOST_CHECK_THROW(tql2(Q, d, numbers{0, 1, NAN}), std::invalid_argument);
  BOOST_CHECK_THROW(tql2(narrow, d, numbers(3)), std::invalid_argument);
  BOOST_TEST(d == (numbers{1, 2, 3}));
  BOOST_TEST(out == (numbers{7, 7}));
}

BOOST_AUTO_TEST_SUITE_END()
