#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <numeric>

#include "common/hard_problems.hpp"
#include "danube/preconditioners/threshold_lu.hpp"
#include "danube/sparse/rearrangement.hpp"

using namespace sparse_problems;
using namespace danube::detail;

namespace {

std::vector<unsigned> identity(std::size_t size) {
  std::vector<unsigned> indices(size);
  std::iota(indices.begin(), indices.end(), 0U);
  return indices;
}

bool is_permutation(std::vector<unsigned> indices, std::size_t size) {
  std::sort(indices.begin(), indices.end());
  return indices == identity(size);
}

/// The largest difference between L U and A, everywhere or on the pattern of the factors.
template <class T>
double defect(const host_matrix<T>& A, const host_lu<T>& lu, bool on_pattern = false) {
  const auto& F = lu.factors;
  double worst = 0;
  for (unsigned i = 0; i < F.rows; ++i) {
    std::vector<T> row(F.rows);
    for (const auto& [j, value] : A.rows[i]) row[j] = value;
    for (unsigned k = F.offsets[i]; k < F.offsets[i + 1] && F.columns[k] <= i; ++k) {
      const unsigned j = F.columns[k];
      for (unsigned at = F.offsets[j]; at < F.offsets[j + 1]; ++at) {
        if (F.columns[at] >= j) row[lu.column_at[F.columns[at]]] -= (j == i ? T(1) : F.values[k]) * F.values[at];
      }
    }
    const auto note = [&](T value) { worst = std::abs(value) <= worst ? worst : std::abs(value); };
    for (unsigned k = F.offsets[i]; k < F.offsets[i + 1]; ++k) note(row[lu.column_at[F.columns[k]]]);
    if (!on_pattern) std::for_each(row.begin(), row.end(), note);
  }
  return worst;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(elimination)

BOOST_AUTO_TEST_CASE(without_dropping_the_factors_are_exact) {
  const auto grid = diffusion<double>(12, 3);
  BOOST_TEST(defect(grid, threshold_lu(as_csr(grid), {})) < 1e-13);
  const auto mixed = shuffled(diffusion<complex>(10, 3));
  auto lu = threshold_lu(as_csr(mixed), {0, SIZE_MAX, 1});
  BOOST_TEST(lu.repaired_pivots == 0U);
  BOOST_TEST(defect(mixed, lu) < 1e-13);
  const auto other = shuffled(diffusion<complex>(10, 4));
  refactor(lu, as_csr(other), 0);
  BOOST_TEST(defect(other, lu) < 1e-12);
}

BOOST_AUTO_TEST_CASE(dropping_keeps_to_its_limits) {
  const auto A = diffusion<double>(15, 1);
  const auto full = threshold_lu(as_csr(A), {}), thinned = threshold_lu(as_csr(A), {1e-2});
  BOOST_TEST(thinned.factors.values.size() < full.factors.values.size() / 2);
  BOOST_TEST(defect(A, thinned) < 1e-2 * 12);  // no row has a larger norm
  auto narrow = threshold_lu(as_csr(A), {0, 3});
  for (std::size_t i = 0; i < 225; ++i) BOOST_TEST(narrow.factors.offsets[i + 1] - narrow.factors.offsets[i] <= 7U);
  refactor(narrow, as_csr(A), 0);
  BOOST_TEST(defect(A, narrow, true) < 1e-14);
  for (const std::size_t cap : {0U, 300U, 2000U}) {
    const auto capped = threshold_lu(as_csr(A), {0, SIZE_MAX, 0, cap});
    BOOST_TEST(capped.was_capped);
    BOOST_TEST(capped.factors.values.size() <= std::max<std::size_t>(cap, 225));
  }
}

BOOST_AUTO_TEST_CASE(bad_pivots_are_repaired_and_bad_input_throws) {
  auto A = scattered<double>(200, 200, 0, 6, 200);
  const auto lu = threshold_lu(as_csr(A), {});
  BOOST_TEST(lu.repaired_pivots > 0U);
  for (const double value : lu.factors.values) BOOST_REQUIRE(std::isfinite(value));
  A(3, 4) = std::nan("");
  BOOST_CHECK_THROW(threshold_lu(as_csr(A), {}), std::invalid_argument);
  BOOST_CHECK_THROW(threshold_lu(as_csr(host_matrix<double>(2, 3)), {}), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(the_matching_has_the_largest_product) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    auto A = scattered<double>(6, 6, 1, 5, 6, 1, seed);
    const matching found = max_product_matching(as_csr(A));
    const auto product = [&](const std::vector<unsigned>& row_of) {
      double result = 1;
      for (unsigned j = 0; j < 6; ++j) result *= std::abs(A(row_of[j], j));
      return result;
    };
    double best = 0;
    auto rows = identity(6);
    do best = std::max(best, product(rows));
    while (std::next_permutation(rows.begin(), rows.end()));
    BOOST_REQUIRE(is_permutation(found.row_of, 6));
    BOOST_TEST(product(found.row_of) >= best * (1 - 1e-14));
    BOOST_TEST((found.unmatched > 0) == (best == 0));
  }
}

BOOST_AUTO_TEST_CASE(rearranging_equilibrates) {
  const auto A = as_csr(badly_scaled(shuffled(saddle_point<double>(12)), 12));
  const auto B = rearrangement<double>::for_elimination(A).applied_to(A);
  for (std::size_t i = 0; i < B.rows; ++i) {
    double diagonal = 0;
    for (unsigned k = B.offsets[i]; k < B.offsets[i + 1]; ++k) {
      BOOST_REQUIRE(std::abs(B.values[k]) <= 2);
      if (B.columns[k] == i) diagonal = std::abs(B.values[k]);
    }
    BOOST_REQUIRE(diagonal >= 0.5);
  }
}

BOOST_AUTO_TEST_CASE(minimum_degree_reduces_fill) {
  const auto fill = [](const host_matrix<double>& host) {
    const auto A = as_csr(host);
    const auto order = minimum_degree_order(A.offsets, A.columns);
    BOOST_REQUIRE(is_permutation(order, A.rows));
    const std::vector<double> ones(A.rows, 1);
    return threshold_lu(rearrangement<double>{order, order, ones, ones}.applied_to(A), {}).factors.values.size();
  };
  BOOST_TEST(fill(diffusion<double>(40)) < 2U * 40 * 40 * 40 * 2 / 5);  // the natural order fills a band
  host_matrix<double> tree(500, 500), arrow(500, 500);
  for (std::size_t i = 0; i < 500; ++i) {
    tree(i, i / 3) = tree(i / 3, i) = arrow(i, 0) = arrow(0, i) = 1;
    tree(i, i) = arrow(i, i) = 9;
  }
  BOOST_TEST(fill(tree) == 3U * 500 - 2);
  BOOST_TEST(fill(arrow) == 3U * 500 - 2);
  BOOST_TEST(fill({0, 0}) == 0U);
  fill(scattered<double>(150, 150, 0, 4, 150));
}

BOOST_AUTO_TEST_SUITE_END()
