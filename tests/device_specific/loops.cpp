#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numeric>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(loops)

BOOST_AUTO_TEST_CASE(vectors_are_covered_exactly_around_tile_edges) {
  for (const size_t edge : {1U, 32U, 128U, 256U, 1024U, 2048U, 16384U, 1U << 21U}) {
    for (const size_t size : {edge - 1, edge, edge + 1}) {
      for (const size_t stride : {1U, 2U}) {
        if (edge > 16384 && (size <= edge || stride > 1)) continue;
        numbers host = sample(3 + size * stride + 5, 1);
        const numbers added = sample(size, 2);
        vector<double> frame = on_device(host);
        auto x = project(frame, slice(3, stride, size));
        scalar<double> total;
        fuse(let(x) += 3 * on_device(added) + 1, let(total) = sum(x));
        double expected = 0;
        for (size_t i = 0; i < size; ++i) expected += host[3 + i * stride] += 3 * added[i] + 1;
        BOOST_TEST_CONTEXT("size " << size << ", stride " << stride) {
          BOOST_TEST(holds(frame, host));
          BOOST_TEST(total == expected);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(matrices_are_covered_exactly_around_tile_edges, Layout, layouts) {
  const size_t sizes[] = {1, 2, 15, 16, 17, 128, 129, 257};
  for (const size_t rows : sizes) {
    for (const size_t cols : sizes) {
      auto host = sample_matrix(rows + 2, cols + 3, 3);
      const auto added = sample_matrix(rows, cols, 4);
      auto frame = on_device<Layout>(host);
      auto A = project(frame, range(1, rows + 1), range(2, cols + 2));
      scalar<double> total;
      fuse(let(A) += on_device(added) + 1, let(total) = sum(A));
      double expected = 0;
      for (size_t k = 0; k < rows * cols; ++k) expected += host(1 + k / cols, 2 + k % cols) += added.entries[k] + 1;
      BOOST_TEST_CONTEXT(rows << " x " << cols) {
        BOOST_TEST(holds(frame, host.entries));
        BOOST_TEST(total == expected);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(rounded_results_have_the_same_bits_in_every_run) {
  const auto host = tabulate(600000, [](size_t i) { return std::sin(static_cast<float>(i)); });
  const auto run = [&] {
    const vector<float> x = on_device(host);
    const matrix_base<float> A(x.handle(), 3, 0, 1, 3, 200000, 0, 1, 200000, true);
    vector<float> sums;
    inclusive_scan(x, sums);
    std::vector<float> results = entries_of(prod(A, project(x, range(1, 200001))));
    results.insert(results.end(), {sum(x), norm_2(x), sums[599999]});
    return results;
  };
  const std::vector<float> first = run();
  for (int k = 0; k < 10; ++k) BOOST_TEST(same(run(), first));
}

BOOST_AUTO_TEST_CASE(fusing_does_not_change_the_bits_of_entries) {
  const vector<double> x = on_device(tabulate(1000, [](size_t i) { return std::sin(static_cast<double>(i)); }));
  vector<double> apart = 0.1 * x, fused(1000);
  apart += x;
  fuse(let(fused) = 0.1 * x, let(fused) += x);
  BOOST_TEST(holds(fused, entries_of(apart)));
}

BOOST_AUTO_TEST_SUITE_END()
