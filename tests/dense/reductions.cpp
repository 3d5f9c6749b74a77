#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <climits>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

namespace {

/// The sum, maximum, minimum, 1-norm, 2-norm and maximum norm, from one kernel.
template <class T>
std::vector<T> statistics(const vector_base<T>& x) {
  vector<T> results(6);
  const auto result = [&](size_t k) { return let(scalar<T>(results.handle(), k)); };
  fuse(result(0) = sum(x), result(1) = max(x), result(2) = min(x), result(3) = norm_1(x), result(4) = norm_2(x),
       result(5) = norm_inf(x));
  return entries_of(results);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(reductions)

using ordered_types =
    std::tuple<char, unsigned char, short, unsigned short, int, unsigned, long, unsigned long, double>;

BOOST_AUTO_TEST_CASE_TEMPLATE(of_each_ordered_type, T, ordered_types) {
  using limits = std::numeric_limits<T>;
  std::vector<T> host(70000);
  host[1] = 3, host[40000] = 12, host.back() = std::is_signed_v<T> ? T(-4) : T(4);
  const T lowest = std::min(host.back(), T(0));
  BOOST_TEST(same(statistics(on_device(host)), {T(15 + host.back()), 12, lowest, 19, 13, 12}));
  const T top = limits::has_infinity ? limits::infinity() : limits::max();
  const T bottom = limits::has_infinity ? T(-top) : limits::lowest();
  BOOST_TEST(same(statistics(vector<T>()), {0, bottom, top, 0, 0, 0}));
}

BOOST_AUTO_TEST_CASE(a_nan_anywhere_gives_nan) {
  const double missing = std::nan("");
  for (const size_t position : {0U, 129U, 50000U, 99999U}) {
    numbers host = sample(100000, 1);
    host[position] = missing;
    const vector<double> x = on_device(host);
    BOOST_TEST(same(statistics(x), numbers(6, missing)));
    BOOST_TEST(index_norm_inf(x) == position);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(norms_neither_overflow_nor_underflow, T, real_types) {
  using limits = std::numeric_limits<T>;
  for (int exponent = limits::min_exponent; exponent < limits::max_exponent - 8; exponent += 7) {
    // Entries many powers of two apart straddle any threshold between scales.
    const auto host = tabulate(1000, [&](size_t i) {
      return std::max(limits::min(), std::ldexp(T(1) + T(i) / 1024, exponent - static_cast<int>(i % 12)));
    });
    long double squares = 0;
    for (const T value : host) squares += std::pow(std::ldexp(static_cast<long double>(value), -exponent), 2);
    BOOST_TEST(near<T>(norm_2(on_device(host)), std::ldexp(std::sqrt(squares), exponent), 8));
  }
  BOOST_TEST(std::isinf(norm_2(on_device<T>({1, -limits::infinity()}))));
  BOOST_TEST(std::isinf(norm_2(on_device<T>({limits::max(), limits::max()}))));
}

BOOST_AUTO_TEST_CASE(long_float_sums_stay_accurate) {
  const vector<float> x = scalar_vector<float>(20000000, 1);
  BOOST_TEST(sum(x) == 2e7f);
}

BOOST_AUTO_TEST_CASE(of_complex_vectors) {
  const vector<complex> x = on_device<complex>({{3, 4}, {0, -12}}), y = on_device<complex>({{0, 1}, {2, 0}});
  BOOST_TEST(static_cast<complex>(inner_prod(x, y)) == complex(4, 27));
  BOOST_TEST(near<double>(norm_2(x * 0x1p900), 13 * 0x1p900, 2));
  BOOST_TEST(near<double>(norm_1(x), 17, 4));
  BOOST_TEST(near<double>(norm_inf(x), 12, 4));
  BOOST_TEST(index_norm_inf(x) == 1U);
}

BOOST_AUTO_TEST_CASE(the_first_largest_magnitude_wins) {
  numbers host = sample(200000, 2);
  host[70001] = -9, host[70002] = 9, host[150000] = 9;
  const vector<double> x = on_device(host);
  BOOST_TEST(index_norm_inf(x) == 70001U);
  BOOST_TEST(index_norm_inf(project(x, slice(0, 2, 100000))) == 35001U);
  BOOST_TEST(index_norm_inf(vector<double>(5)) == 0U);
  BOOST_TEST(index_norm_inf(vector<double>()) == 0U);
  BOOST_TEST(index_norm_inf(on_device<int>({INT_MAX, INT_MIN})) == 1U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(of_matrix_views, Layout, layouts) {
  const auto host = sample_matrix(400, 300, 3);
  const auto A = on_device<Layout>(host);
  const auto inner = project(A, range(1, 390), range(2, 290));
  const numbers entries = tabulate(389, 288, [&](size_t i, size_t j) { return host(i + 1, j + 2); });
  const double squares = std::inner_product(entries.begin(), entries.end(), entries.begin(), 0.0);
  BOOST_TEST(near<double>(norm_frobenius(inner), std::sqrt(squares), 1));
  BOOST_TEST(sum(trans(inner)) == std::accumulate(entries.begin(), entries.end(), 0.0));
}

BOOST_AUTO_TEST_CASE(tuples_give_a_vector_of_inner_products) {
  const numbers host = sample(5000, 4);
  const vector<double> x = on_device(host);
  std::vector<vector<double>> ys;
  numbers expected;
  for (unsigned k = 0; k < 37; ++k) {
    const numbers y = sample(5000, 10 + k);
    ys.push_back(on_device(y));
    expected.push_back(std::inner_product(host.begin(), host.end(), y.begin(), 0.0));
  }
  const auto pointers = tabulate(ys.size(), [&](size_t k) -> const vector_base<double>* { return &ys[k]; });
  BOOST_TEST(holds(inner_prod(x, vector_tuple<double>(pointers)), expected));
  vector<double> spread(5);
  project(spread, slice(0, 2, 3)) = inner_prod(x, vector_tuple<double>(ys[0], ys[1], ys[2]));
  BOOST_TEST(holds(spread, {expected[0], 0, expected[1], 0, expected[2]}));

  vector<double> u = on_device(numbers{1, 2}), v = on_device(numbers{3, 4});
  v = inner_prod(u + u, tie(v, u));
  BOOST_TEST(holds(v, {22, 10}));
  BOOST_CHECK_THROW(inner_prod(x, tie(x, u)), std::invalid_argument);
  BOOST_CHECK_THROW(vector_tuple<double>(std::vector<const vector_base<double>*>(1)), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
