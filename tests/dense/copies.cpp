#include <array>
#include <boost/test/unit_test.hpp>
#include <deque>
#include <iterator>
#include <list>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;

BOOST_AUTO_TEST_SUITE(copies)

BOOST_AUTO_TEST_CASE(whole_vectors_fill_the_front) {
  vector<double> x;
  copy(numbers{1, 2, 3}, x);
  copy(std::list<int>{7}, x);
  BOOST_TEST(holds(x, {7, 2, 3}));
  std::deque<float> roomy(4, -1);
  copy(x, roomy);
  BOOST_TEST((roomy == std::deque<float>{7, 2, 3, -1}));
  double plain[3] = {};
  copy(x + x, plain);
  copy(plain, x);
  copy(std::array<double, 2>{8, 9}, project(x, slice(0, 2, 2)));
  BOOST_TEST(holds(x, {8, 4, 9}));
}

BOOST_AUTO_TEST_CASE(iterators_cover_a_part) {
  vector<double> x(5);
  const numbers host{1, 2, 3};
  copy(host.begin(), host.end(), x.begin() + 1);
  copy(host.data(), host.data() + 1, x.end() - 1);
  BOOST_TEST(holds(x, {0, 1, 2, 3, 1}));
  copy(x.begin(), x.begin() + 4, x.begin() + 1);
  BOOST_TEST(holds(x, {0, 0, 1, 2, 3}));
  const auto even = project(x, slice(0, 2, 3));
  numbers found(1);
  copy(x.begin() + 3, x.begin() + 4, found.begin());
  copy(even.begin() + 1, even.end(), std::back_inserter(found));
  BOOST_TEST(same(found, {2, 1, 3}));
}

BOOST_AUTO_TEST_CASE(iterators_serve_standard_algorithms) {
  vector<double> x = on_device(numbers{1, 2, 3});
  vector<double>::const_iterator at = x.begin();
  BOOST_TEST((*at++ == 1 && *++at == 3 && x.end() - at == 1));
  BOOST_TEST(std::accumulate(x.begin(), x.end(), 0.0) == 6);
  BOOST_TEST(same(numbers(x.begin(), x.end()), {1, 2, 3}));
  BOOST_CHECK_THROW(*x.end(), std::out_of_range);
  *(x.begin() + 1) = 5;
  BOOST_TEST(holds(x, {1, 5, 3}));
}

BOOST_AUTO_TEST_CASE(fast_and_asynchronous_forms) {
  const numbers host = sample(50000, 1);
  for (const context& ctx : {context(), main_memory()}) {
    vector<double> x(host.size(), ctx), wide(2 * host.size(), ctx);
    auto spread = project(wide, slice(1, 2, host.size()));
    std::vector<numbers> back(4, numbers(host.size()));
    fast_copy(host, x);
    fast_copy(x.begin(), x.end(), back[0].begin());
    async_copy(host.begin(), host.end(), spread.begin());
    async_copy(spread, back[1]);
    x.clear();
    async_copy(host, x);
    async_copy(x.begin(), x.end(), back[2].data());
    wide.clear();
    fast_copy(host.begin(), host.end(), spread.begin());
    fast_copy(spread, back[3]);
    backend::finish();
    for (const numbers& found : back) BOOST_TEST(same(found, host));
  }
}

BOOST_AUTO_TEST_CASE(cross_contexts_and_types) {
  const vector<double> x = on_device(numbers{1, 2, 3});
  vector<double> there(3, other_context());
  copy(project(x, slice(0, 2, 2)), there);
  BOOST_TEST(holds(there, {1, 3, 0}));
  vector<int> whole;
  copy(there, whole);
  BOOST_TEST(holds(whole, {1, 3, 0}));
  matrix<double, column_major> B;
  copy(on_device(host_matrix<>{2, 2, {1, 2, 3, 4}}, other_context()), B);
  BOOST_TEST(holds(B, {1, 2, 3, 4}));
}

BOOST_AUTO_TEST_CASE(what_does_not_fit_is_refused) {
  vector<double> x = on_device(numbers{1, 2}), y(2), none;
  numbers longer(3), shorter{9};
  BOOST_CHECK_THROW(copy(longer, x), std::out_of_range);
  BOOST_CHECK_THROW(copy(x, shorter), std::out_of_range);
  BOOST_CHECK_THROW(fast_copy(shorter, none), std::out_of_range);
  BOOST_CHECK_THROW(copy(shorter.begin(), shorter.end(), x.end()), std::out_of_range);
  BOOST_CHECK_THROW(copy(x.begin(), x.end() + 1, longer.begin()), std::out_of_range);
  BOOST_CHECK_THROW(copy(x.end(), x.begin(), longer.begin()), std::invalid_argument);
  BOOST_CHECK_THROW(copy(x.begin(), y.end(), longer.begin()), std::invalid_argument);
  copy(numbers(), x);
  copy(none, shorter);
  BOOST_TEST(holds(x, {1, 2}));
  BOOST_TEST(same(shorter, {9}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(matrices_from_and_to_rows, Layout, layouts) {
  using rows = std::vector<numbers>;
  matrix<double, Layout> A;
  copy(rows{{1, 2, 3}, {4, 5, 6}}, A);
  copy(rows{{7, 8}}, project(A, slice(1, 1, 1), slice(0, 2, 2)));
  rows found(2, numbers(3)), turned(3, numbers(2));
  copy(A, found);
  copy(trans(A), turned);
  BOOST_TEST((found == rows{{1, 2, 3}, {7, 5, 8}} && turned == rows{{1, 7}, {2, 5}, {3, 8}}));
  BOOST_CHECK_THROW(copy(turned, A), std::invalid_argument);
  BOOST_CHECK_THROW(copy(A, turned), std::invalid_argument);
  BOOST_CHECK_THROW(copy(rows{{1, 2, 3}, {4}}, A), std::invalid_argument);
  BOOST_TEST(holds(A, {1, 2, 3, 7, 5, 8}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(long_copies_go_block_by_block, Layout, layouts) {
  constexpr std::size_t cols = 1001, rows = 2 * detail::entry_block_bytes / sizeof(double) / cols + 2;
  std::vector<numbers> host(rows, numbers(cols)), back = host;
  for (std::size_t i = 0; i < rows; ++i) std::iota(host[i].begin(), host[i].end(), static_cast<double>(i * cols));
  matrix<double, Layout> A;
  copy(host, A);
  copy(A, back);
  BOOST_TEST((back == host));
  numbers image(A.internal_size());
  fast_copy(A, image.data());
  BOOST_TEST(image[Layout::mem_index(rows - 1, 3, A.internal_size1(), A.internal_size2())] == host.back()[3]);

  struct failing_at_the_end {
    static std::size_t size1() { return rows; }
    static std::size_t size2() { return cols; }
    double operator()(std::size_t i, std::size_t /*j*/) const { return i + 1 < rows ? -1 : throw std::range_error(""); }
  };
  BOOST_CHECK_THROW(copy(failing_at_the_end(), A), std::range_error);
  copy(A, back);
  BOOST_TEST((back == host));
}

BOOST_AUTO_TEST_CASE(a_long_copy_may_overwrite_its_source) {
  numbers host(detail::entry_block_bytes / sizeof(double) + 9);
  std::iota(host.begin(), host.end(), 0.0);
  const numbers reversed(host.rbegin(), host.rend());
  const vector<double> x(host.data(), MAIN_MEMORY, host.size());
  copy(x.begin(), x.end(), host.rbegin());
  BOOST_TEST((host == reversed));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(raw_images_follow_the_layout, Layout, layouts) {
  matrix<double, Layout> A(2, 3);
  numbers image(A.internal_size() + 1), back(A.internal_size());
  image[Layout::mem_index(1, 0, A.internal_size1(), A.internal_size2())] = 5;
  BOOST_CHECK_THROW(fast_copy(image.data(), image.data() + image.size(), A), std::out_of_range);
  image.pop_back();
  fast_copy(image.data(), image.data() + image.size(), A);
  BOOST_TEST(holds(A, {0, 0, 0, 5, 0, 0}));
  fast_copy(A, back.data());
  BOOST_TEST(same(back, image));
}

BOOST_AUTO_TEST_SUITE_END()
