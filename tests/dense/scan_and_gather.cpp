#include <boost/test/unit_test.hpp>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(scan_and_gather)

using scanned_types = std::tuple<unsigned char, int, double, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(scans_of_all_sizes, T, scanned_types) {
  for (const size_t size : {0U, 1U, 2U, 768U, 1792U, 1793U, 5376U, 5377U, 16384U, 16385U, 400001U}) {
    const std::vector<T> host = sample<T>(size, 1);
    std::vector<T> before(size), including(size);
    for (size_t i = 0; i < size; ++i) {
      if (i > 0) before[i] = including[i - 1];
      including[i] = T(before[i] + host[i]);
    }
    vector<T> x = on_device(host), y;
    inclusive_scan(x, y);
    exclusive_scan(x);
    BOOST_TEST(holds(y, including));
    BOOST_TEST(holds(x, before));
  }
}

BOOST_AUTO_TEST_CASE(scans_take_views_and_expressions) {
  vector<double> x = on_device(numbers{1, 2, 3, 4, 5}), y(3), there(3, other_context());
  inclusive_scan(project(x, slice(0, 2, 3)));
  BOOST_TEST(holds(x, {1, 2, 4, 4, 9}));
  inclusive_scan(project(x, range(0, 4)), project(x, range(1, 5)));
  BOOST_TEST(holds(x, {1, 1, 3, 7, 11}));
  exclusive_scan(2 * project(x, range(2, 5)), y);
  BOOST_TEST(holds(y, {0, 6, 20}));
  BOOST_CHECK_THROW(inclusive_scan(x, y), std::invalid_argument);
  BOOST_CHECK_THROW(inclusive_scan(y, there), std::invalid_argument);
  inclusive_scan(scalar_vector<double>(3, 1), there);
  BOOST_TEST(holds(there, {1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(gather_is_an_expression) {
  vector<double> x = on_device(numbers{10, 20, 30});
  const vector<int> order = on_device<int>({2, 0, 1});
  BOOST_TEST(holds(gather(project(x, slice(0, 2, 2)), on_device<unsigned char>({1, 1, 0, 1})), {30, 30, 10, 30}));
  BOOST_TEST(inner_prod(gather(x, 2 - order), x) == 1300);
  x = gather(x, order) + x;
  BOOST_TEST(holds(x, {40, 30, 50}));
  vector<double> y(3);
  fuse(let(x) *= 2, let(y) = gather(gather(x, order) - x, order), let(x) = y);
  BOOST_TEST(holds(x, {-40, 20, 20}));
  BOOST_TEST(holds(gather(x, vector<int>()), {}));
}

BOOST_AUTO_TEST_CASE(scatter_lets_the_last_value_win) {
  const numbers values = sample(100000, 2);
  const auto positions = tabulate(values.size(), [](size_t i) { return static_cast<long>(i * i % 1009); });
  numbers expected(2018, -9);
  for (size_t i = 0; i < values.size(); ++i) expected[1 + 2 * static_cast<size_t>(positions[i])] = values[i];
  vector<double> y = scalar_vector<double>(2018, -9);
  scatter(on_device(values), on_device(positions), project(y, slice(1, 2, 1009)));
  BOOST_TEST(holds(y, expected));

  vector<double> x = on_device(numbers{10, 20, 30});
  scatter(x, on_device<long>({2, 0, 1}), x);
  BOOST_TEST(holds(x, {20, 30, 10}));
}

BOOST_AUTO_TEST_CASE(bad_indices_throw_and_change_nothing) {
  vector<double> x = on_device(numbers{1, 2}), y = on_device(numbers{3, 4}), none;
  for (const long bad : {2L, -1L, 1L << 32}) {
    const vector<long> positions = on_device<long>({0, bad});
    BOOST_CHECK_THROW(y = gather(x, positions), std::out_of_range);
    BOOST_CHECK_THROW(scatter(x, positions, y), std::out_of_range);
    BOOST_CHECK_THROW(inclusive_scan(gather(x, positions), none), std::out_of_range);
  }
  BOOST_CHECK_THROW(y = gather(none, vector<long>(2)), std::out_of_range);
  BOOST_CHECK_THROW(scatter(x, vector<long>(3), y), std::invalid_argument);
  BOOST_TEST(holds(y, {3, 4}));
  BOOST_TEST(none.empty());
}

BOOST_AUTO_TEST_SUITE_END()
