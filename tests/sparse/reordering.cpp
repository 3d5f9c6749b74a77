// Bandwidth reduction, on graphs whose least bandwidth is known and on awkward ones.
#include "danube/sparse/reordering.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <vector>

#include "danube/sparse/permutation.hpp"

namespace {

using maps = std::vector<std::map<int, double>>;
using edges = std::vector<std::pair<int, int>>;
using methods =
    std::tuple<danube::cuthill_mckee_tag, danube::advanced_cuthill_mckee_tag, danube::gibbs_poole_stockmeyer_tag>;

std::vector<int> identity(std::size_t size) {
  std::vector<int> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// Holds each edge in one direction only, between nodes of random numbers.
maps shuffled(std::size_t size, const edges& links, unsigned seed = 1) {
  std::vector<int> name = identity(size);
  std::shuffle(name.begin(), name.end(), std::mt19937(seed));
  maps A(size);
  for (const auto& [i, j] : links)
    A[static_cast<std::size_t>(name[static_cast<std::size_t>(i)])][name[static_cast<std::size_t>(j)]] = 1;
  return A;
}

edges grid(int width, int length, int first = 0) {
  edges links;
  for (int i = 0; i < width * length; ++i) {
    if ((i + 1) % width != 0) links.emplace_back(first + i, first + i + 1);
    if (i >= width) links.emplace_back(first + i, first + i - width);
  }
  return links;
}

int bandwidth(const maps& A, const std::vector<int>& r) {
  std::vector<int> sorted = r;
  std::sort(sorted.begin(), sorted.end());
  BOOST_REQUIRE(sorted == identity(A.size()));
  int widest = 0;
  for (std::size_t i = 0; i < A.size(); ++i) {
    for (const auto& entry : A[i]) widest = std::max(widest, std::abs(r[i] - r[static_cast<std::size_t>(entry.first)]));
  }
  return widest;
}

template <class Tag>
int reduced(const maps& A, const Tag& tag = {}) {
  return bandwidth(A, danube::reorder(A, tag));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(reordering)

BOOST_AUTO_TEST_CASE_TEMPLATE(finds_known_bandwidths, Tag, methods) {
  BOOST_TEST(reduced<Tag>({}) == 0);
  BOOST_TEST(reduced<Tag>(shuffled(3, {{1, 1}})) == 0);
  BOOST_TEST(reduced<Tag>(shuffled(100, grid(1, 100))) == 1);
  edges ring = grid(1, 100);
  ring.emplace_back(0, 99);
  BOOST_TEST(reduced<Tag>(shuffled(100, ring)) == 2);
  // A grid's least bandwidth is its width; going by diagonals may take one more.
  edges grids = grid(7, 30);
  for (const auto& link : grid(5, 5, 215)) grids.push_back(link);
  BOOST_TEST(reduced<Tag>(shuffled(250, grids)) <= 8);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(numbers_any_graph, Tag, methods) {
  std::mt19937 random(7);
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto size = 1 + random() % 40;
    edges links(random() % (2 * size));
    for (auto& link : links) link = {static_cast<int>(random() % size), static_cast<int>(random() % size)};
    BOOST_TEST(reduced<Tag>(shuffled(size, links, seed)) < static_cast<int>(size));
  }
}

// A method that is quadratic in the leaves or in the components would not end.
BOOST_AUTO_TEST_CASE_TEMPLATE(takes_a_large_star_and_many_components, Tag, methods) {
  const int leaves = 20000;
  edges links;
  for (int i = 1; i <= leaves; ++i) links.insert(links.end(), {{0, i}, {leaves + 2 * i - 1, leaves + 2 * i}});
  BOOST_TEST(reduced<Tag>(shuffled(3 * leaves + 1, links)) < leaves);
}

// Its graph is built in several pieces, and searched from several roots at once.
BOOST_AUTO_TEST_CASE_TEMPLATE(finds_the_bandwidth_of_a_large_grid, Tag, methods) {
  BOOST_TEST(reduced<Tag>(shuffled(40000, grid(40, 1000))) <= 41);
}

BOOST_AUTO_TEST_CASE(merged_levels_share_out_the_bristles_of_a_comb) {
  edges links = grid(1, 21);
  for (int i = 0; i < 12; ++i) links.emplace_back(10, 21 + i);
  const maps A = shuffled(33, links);
  BOOST_TEST(reduced<danube::cuthill_mckee_tag>(A) == 13);
  BOOST_TEST(reduced<danube::gibbs_poole_stockmeyer_tag>(A) == 7);
}

BOOST_AUTO_TEST_CASE(further_roots_never_lose_and_sometimes_win) {
  std::mt19937 random(3);
  int wins = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    edges links(90);
    for (auto& link : links) link = {static_cast<int>(random() % 60), static_cast<int>(random() % 60)};
    const maps A = shuffled(60, links, seed);
    const int plain = reduced<danube::cuthill_mckee_tag>(A),
              advanced = reduced(A, danube::advanced_cuthill_mckee_tag(1));
    BOOST_TEST(advanced <= plain);
    wins += advanced < plain ? 1 : 0;
  }
  BOOST_TEST(wins > 0);
}

BOOST_AUTO_TEST_CASE(takes_a_matrix_on_the_device) {
  const maps host = shuffled(60, grid(4, 15));
  danube::compressed_matrix<double> A(60, 60);
  danube::copy(host, A);
  const std::vector<unsigned> r = danube::reorder(A, danube::cuthill_mckee_tag());
  BOOST_TEST(std::vector<int>(r.begin(), r.end()) == danube::reorder(host, danube::cuthill_mckee_tag()));
  danube::vector<unsigned> new_index;
  danube::copy(r, new_index);
  maps permuted;
  danube::copy(danube::linalg::permute(A, new_index), permuted);
  BOOST_TEST(bandwidth(permuted, identity(60)) <= 5);
  BOOST_TEST(danube::reorder(danube::compressed_matrix<double>(), danube::gibbs_poole_stockmeyer_tag()).empty());
}

BOOST_AUTO_TEST_CASE(refuses_bad_input) {
  const danube::cuthill_mckee_tag tag;
  BOOST_CHECK_THROW(danube::reorder(maps{{{1, 1.0}}}, tag), std::out_of_range);
  BOOST_CHECK_THROW(danube::reorder(maps{{{-1, 1.0}}}, tag), std::out_of_range);
  BOOST_CHECK_THROW(danube::reorder(std::vector<std::map<unsigned char, float>>(257), tag), std::out_of_range);
  BOOST_CHECK_THROW(danube::reorder(danube::compressed_matrix<double>(2, 3), tag), std::invalid_argument);
  BOOST_CHECK_THROW(danube::advanced_cuthill_mckee_tag(1.5), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
