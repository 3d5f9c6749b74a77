#include <boost/test/unit_test.hpp>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <vector>

#include "danube/sparse/matrix_adapter.hpp"
#include "danube/tools/random.hpp"
#include "danube/tools/timer.hpp"

namespace tools = danube::tools;
using map_rows = std::vector<std::map<unsigned, double>>;

BOOST_AUTO_TEST_SUITE(small_tools)

BOOST_AUTO_TEST_CASE(the_timer_agrees_with_the_clock_around_it) {
  tools::timer timer;
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  const auto before = std::chrono::steady_clock::now();
  timer.start();
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  const double seconds = timer.get();
  BOOST_TEST(seconds > 0);
  BOOST_TEST(seconds <= std::chrono::duration<double>(std::chrono::steady_clock::now() - before).count());
}

BOOST_AUTO_TEST_CASE(random_numbers_follow_srand) {
  const auto draw = [](unsigned seed) {
    std::srand(seed);
    const float uniform = tools::uniform_random_numbers<float>()();
    return std::pair(uniform, tools::normal_random_numbers<double>()());
  };
  BOOST_CHECK(draw(7) == draw(7));
  BOOST_CHECK(draw(7) != draw(8));
}

BOOST_AUTO_TEST_CASE(random_numbers_have_their_distributions) {
  constexpr int count = 40'000;
  std::srand(1);
  const tools::uniform_random_numbers<double> uniform;
  const tools::normal_random_numbers<double> normal(3, 2);
  double in_unit_interval = 0;
  double below_quarter = 0;
  double below_mean = 0;
  double within_sigma = 0;
  for (int i = 0; i < count; ++i) {
    const double u = uniform();
    const double n = normal();
    in_unit_interval += u >= 0 && u <= 1 ? 1 : 0;
    below_quarter += u < 0.25 ? 1 : 0;
    below_mean += n < 3 ? 1 : 0;
    within_sigma += std::abs(n - 3) < 2 ? 1 : 0;
  }
  BOOST_TEST(in_unit_interval == count);
  BOOST_TEST(std::abs(below_quarter / count - 0.25) < 0.015);
  BOOST_TEST(std::abs(below_mean / count - 0.5) < 0.015);
  BOOST_TEST(std::abs(within_sigma / count - 0.6827) < 0.015);
}

BOOST_AUTO_TEST_CASE(the_adapter_walks_rows_and_entries) {
  using adapter = tools::const_sparse_matrix_adapter<double>;
  const map_rows rows{{{0, 1.0}, {4, 2.0}}, {}, {{1, 3.0}}};
  BOOST_TEST(adapter(rows).size2() == 3U);
  const adapter A(rows, 4, 5);
  std::vector<std::tuple<std::size_t, std::size_t, double>> seen;
  for (adapter::const_iterator1 row = A.begin1(); row != A.end1(); ++row) {
    for (adapter::const_iterator2 entry = row.begin(); entry != row.end(); entry++) {
      BOOST_TEST(entry.index1() == row.index1());
      seen.emplace_back(entry.index1(), entry.index2(), *entry);
    }
  }
  BOOST_CHECK((seen == decltype(seen){{0, 0, 1.0}, {0, 4, 2.0}, {2, 1, 3.0}}));
  BOOST_CHECK(A.size1() == 4 && A.size2() == 5 && A.nnz() == 3);
  BOOST_CHECK(A(0, 4) == 2 && A(1, 1) == 0 && A(3, 0) == 0);
  BOOST_CHECK_THROW(A(0, 5), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(the_adapter_writes_through) {
  using adapter = tools::sparse_matrix_adapter<double>;
  map_rows rows;
  adapter A(rows, 2, 3);
  A(0, 0) = 1;
  A(0, 2) += 2;
  *A.begin1().begin() *= 5;
  const adapter::const_iterator1 first = A.begin1();
  BOOST_CHECK(first != A.end1());
  BOOST_CHECK((rows == map_rows{{{0, 5.0}, {2, 2.0}}, {}}));
  A.resize(3, 2);
  BOOST_CHECK((rows == map_rows{{{0, 5.0}}, {}, {}}));
  A.resize(1, 1, false);
  BOOST_CHECK(rows == map_rows(1));
}

BOOST_AUTO_TEST_SUITE_END()
