#include <boost/test/unit_test.hpp>

#include <climits>
#include <string>

#include "common/hard_problems.hpp"
#include "danube/preconditioners/ilut.hpp"

using namespace sparse_problems;
using danube::linalg::ilut_precond;
using danube::linalg::ilut_tag;

namespace {

/// How far M is from inverting A.
template <class T, class Preconditioner>
double residual_after(const Preconditioner& M, const host_matrix<T>& A) {
  const auto b = random_vector<T>(A.cols);
  auto x = b;
  M.apply(x);
  return relative_residual(A, x, b);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ilut_preconditioner)

BOOST_AUTO_TEST_CASE(more_fill_comes_closer_to_the_inverse) {
  const auto host = diffusion<double>(12, 2);
  const auto A = uploaded(host);
  double last = HUGE_VAL;
  for (const ilut_tag& tag : {ilut_tag(5, 1e-2), ilut_tag(), ilut_tag(UINT_MAX, 0)}) {
    const double residual = residual_after(ilut_precond(A, tag), host);
    BOOST_TEST(residual < last / 2);
    last = residual;
  }
  BOOST_TEST(last < 1e-13);
  ilut_tag stepped(UINT_MAX, 0);
  stepped.approximate_solves(144);
  BOOST_TEST(residual_after(ilut_precond(host.rows, stepped), host) < 1e-13);
}

BOOST_AUTO_TEST_CASE(exchanges_and_rearrangement_are_undone_and_survive_an_update) {
  for (const bool rearranges : {false, true}) {
    ilut_tag tag(UINT_MAX, 0);
    tag.pivot_threshold(1);
    tag.rearranges(rearranges);
    const auto first = shuffled(diffusion<complex>(9, 2)), second = shuffled(diffusion<complex>(9, 3, 50));
    ilut_precond M(uploaded(first), tag);
    const auto copy = M;
    M.update(uploaded(second));
    BOOST_TEST(M.repaired_pivots() == 0U);
    BOOST_TEST(residual_after(M, second) < 1e-12);
    BOOST_TEST(residual_after(copy, first) < 1e-12);
    BOOST_CHECK_THROW(M.update(uploaded(diffusion<complex>(9))), std::invalid_argument);
  }
}

BOOST_AUTO_TEST_CASE(independent_blocks_are_factored_side_by_side) {
  const auto three_blocks = [](double wind) {
    const auto block = diffusion<double>(17, wind);
    host_matrix<double> A(3 * block.cols, 3 * block.cols);
    for (std::size_t i = 0; i < A.cols; ++i) {
      const std::size_t own = i % block.cols;
      for (const auto& [j, value] : block.rows[own ^ (own + 1 < block.cols ? 1 : 0)]) A(i, i - own + j) = value;
    }
    return A;
  };
  auto A = three_blocks(1);
  BOOST_TEST(danube::detail::independent_blocks(as_csr(A)) == std::vector<unsigned>({0, 289, 578, 867}));
  ilut_tag tag(UINT_MAX, 0);
  tag.pivot_threshold(1);
  ilut_precond M(uploaded(A), tag);
  BOOST_TEST(residual_after(M, A) < 1e-12);
  A = three_blocks(2);
  M.update(uploaded(A));
  BOOST_TEST(residual_after(M, A) < 1e-12);
  A(300, 290) = A(600, 600) = HUGE_VAL;
  BOOST_CHECK_EXCEPTION(ilut_precond(uploaded(A)).entries(), std::invalid_argument, [](const std::exception& error) {
    return std::string(error.what()).find("row 300 ") != std::string::npos;
  });
}

BOOST_AUTO_TEST_CASE(edge_cases) {
  auto host = diffusion<double>(5);
  host.rows[0].erase(0);
  host.rows[7].clear();
  const ilut_precond M(uploaded(host));
  BOOST_TEST(M.repaired_pivots() >= 2U);
  BOOST_TEST(std::isfinite(residual_after(M, host)));
  BOOST_TEST(ilut_precond(danube::compressed_matrix<double>()).entries() == 0U);
  BOOST_CHECK_THROW(ilut_precond(danube::compressed_matrix<double>(2, 3)).entries(), std::invalid_argument);
  BOOST_CHECK_THROW(ilut_tag(20, -1), std::invalid_argument);
  BOOST_CHECK_THROW(ilut_tag().pivot_threshold(2), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
