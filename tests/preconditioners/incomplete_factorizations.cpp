// ILU(0), IC(0) and Chow-Patel against dense elimination on the host.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include "danube/preconditioners/chow_patel.hpp"
#include "danube/preconditioners/chow_patel_steps.hpp"
#include "danube/preconditioners/ilu0.hpp"
#include "danube/solvers/cg.hpp"
#include "dense_reference.hpp"

namespace {

using namespace sparse_problems;
using namespace dense_reference;
using namespace danube::linalg;
using matrix = danube::compressed_matrix<double>;
using element_types = boost::mpl::list<double, complex>;

/// Dominant, with an unsymmetric pattern, a full last row and column, and diagonal entries of both signs.
template <class T>
host_matrix<T> irregular(std::size_t size) {
  host_matrix<T> A = scattered<T>(size, size, 0, 6, size);
  for (std::size_t i = 0; i < size; ++i) A(i, size - 1) = A(size - 1, i) = T(0.125);
  for (std::size_t i = 0; i < size; ++i) A(i, i) += static_cast<double>(9 + i) * (i % 3 == 0 ? -1 : 1);
  return A;
}

/// One fixed-point step for factors that hold L below the diagonal, with its unit diagonal left out, and U.
dense swept_on_host(const dense& A, const dense& F) {
  dense next = A;
  for (std::size_t i = 0; i < A.size(); ++i) {
    for (std::size_t j = 0; j < A.size(); ++j) {
      if (A[i][j] == 0.0) continue;
      for (std::size_t k = 0; k < std::min(i, j); ++k) next[i][j] -= F[i][k] * F[k][j];
      if (j < i) next[i][j] /= F[j][j];
    }
  }
  return next;
}

template <class Entry>
dense tabulated(std::size_t size, Entry entry) {
  dense A(size, column(size));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) A[i][j] = entry(i, j);
  }
  return A;
}

dense lower_of(const dense& A, bool transposed = false) {
  return tabulated(A.size(), [&](std::size_t i, std::size_t j) { return j > i ? 0 : transposed ? A[j][i] : A[i][j]; });
}

dense scaled_on_host(const dense& A) {
  return tabulated(A.size(),
                   [&](std::size_t i, std::size_t j) { return A[i][j] / std::sqrt(std::abs(A[i][i] * A[j][j])); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(incomplete_factorizations)

BOOST_AUTO_TEST_CASE_TEMPLATE(each_lu_step_matches_the_host, T, element_types) {
  const host_matrix<T> host = irregular<T>(50);
  const auto A = uploaded(host);
  danube::compressed_matrix<T> L, U;  // NOLINT(readability-isolate-declaration)
  extract_LU(A, L, U);
  BOOST_TEST(L.nnz() + U.nnz() == A.nnz() + 50);
  BOOST_TEST(distance(dense_of(rows_of(L)), lower_of(dense_of(host.rows))) == 0);
  BOOST_TEST(distance(lower_of(dense_of(rows_of(U)), true), lower_of(dense_of(host.rows), true)) == 0);

  ilu_scale(A, L, U);
  const dense scaled = scaled_on_host(dense_of(host.rows));
  danube::compressed_matrix<T> transposed = trans(U);
  BOOST_TEST(distance(dense_of(rows_of(L)), lower_of(scaled)) < 1e-15);
  BOOST_TEST(distance(dense_of(rows_of(transposed)), lower_of(scaled, true)) < 1e-15);

  const auto a_lower = uploaded(L.to_host().values);
  const auto a_upper = uploaded(transposed.to_host().values);
  dense F = scaled;
  for (int sweep = 0; sweep < 2; ++sweep) {
    ilu_chow_patel_sweep(L, a_lower, transposed, a_upper);
    F = swept_on_host(scaled, F);
    const dense unit_lower = tabulated(50, [&](std::size_t i, std::size_t j) { return i == j ? 1 : F[i][j]; });
    BOOST_TEST(distance(dense_of(rows_of(L)), lower_of(unit_lower)) < 1e-14);
    BOOST_TEST(distance(dense_of(rows_of(transposed)), lower_of(F, true)) < 1e-14);
  }
  BOOST_CHECK_THROW(ilu_chow_patel_sweep(L, a_lower, U, a_upper), std::invalid_argument);

  const dense R = dense_of(rows_of(U));
  danube::vector<T> diagonal;
  ilu_form_neumann_matrix(U, diagonal);
  const dense neumann = tabulated(50, [&](std::size_t i, std::size_t j) { return i == j ? 0 : -R[i][j] / R[i][i]; });
  BOOST_TEST(distance(dense_of(rows_of(U)), neumann) < 1e-15);
  for (std::size_t i = 0; i < 50; i += 7) BOOST_TEST(complex(downloaded(diagonal)[i]) == R[i][i]);
  BOOST_CHECK_EXCEPTION(ilu_form_neumann_matrix(U, diagonal), danube::zero_on_diagonal_exception, names_row(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_cholesky_step_matches_the_host, T, element_types) {
  host_matrix<T> host = banded<T>(40, {1, 2, 3, 7}, symmetry::hermitian);
  for (std::size_t i = 0; i < 40; ++i) host(i, i) = static_cast<double>(12 + i);
  const auto A = uploaded(host);
  danube::compressed_matrix<T> L;
  extract_L(A, L);
  icc_scale(A, L);
  const dense scaled = lower_of(scaled_on_host(dense_of(host.rows)));
  BOOST_TEST(distance(dense_of(rows_of(L)), scaled) < 1e-15);
  const auto a = uploaded(L.to_host().values);
  dense F = scaled;
  for (int sweep = 0; sweep < 2; ++sweep) {
    icc_chow_patel_sweep(L, a);
    F = tabulated(40, [&](std::size_t i, std::size_t j) {
      complex rest = scaled[i][j];
      if (rest == 0.0) return rest;
      for (std::size_t k = 0; k < j; ++k) rest -= F[i][k] * std::conj(F[j][k]);
      return i == j ? std::sqrt(rest) : rest / F[j][j];
    });
    BOOST_TEST(distance(dense_of(rows_of(L)), F) < 1e-14);
  }
  const matrix other = uploaded(irregular<double>(5));
  matrix wrong_size(4, 4);
  BOOST_CHECK_THROW(icc_scale(other, wrong_size), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(levels_and_enough_sweeps_give_ilu0_and_ic0, T, element_types) {
  const auto r = random_vector<T>(64);
  const host_matrix<T> general = irregular<T>(64);
  const auto A = uploaded(general);
  const dense F = ilu0_of(dense_of(general.rows));
  BOOST_TEST(distance(applied(ilu0_precond(A), r), solved(F, widen(r), 64)) < 1e-13);
  for (const std::size_t steps : {0U, 1U, 2U, 3U}) {
    BOOST_TEST(distance(applied(chow_patel_ilu_precond(A, {64, steps}), r), solved(F, widen(r), steps)) < 1e-13);
  }

  host_matrix<T> hermitian = banded<T>(64, {1, 2, 3, 7}, symmetry::hermitian);
  for (std::size_t i = 0; i < 64; ++i) hermitian(i, i) = static_cast<double>(8 + i % 5);
  const auto H = uploaded(hermitian);
  const dense G = ilu0_of(dense_of(hermitian.rows));
  BOOST_TEST(distance(applied(ichol0_precond(H), r), solved(G, widen(r), 64)) < 1e-13);
  BOOST_TEST(distance(applied(chow_patel_icc_precond(H, {64, 2}), r), solved(G, widen(r), 2)) < 1e-13);
  ichol0_tag approximate;
  approximate.approximate_solves(3);
  BOOST_TEST(distance(applied(ichol0_precond(H, approximate), r), solved(G, widen(r), 3)) < 1e-13);
}

BOOST_AUTO_TEST_CASE(sweeps_reach_along_rows_of_any_length) {
  const auto r = random_vector<double>(90);
  for (const std::size_t length : {20U, 40U, 90U}) {
    host_matrix<double> host = scattered<double>(90, 90, length, length, 90);
    for (std::size_t i = 0; i < 90; ++i) host(i, i) += 60;
    const column expected = solved(ilu0_of(dense_of(host.rows)), widen(r), 2);
    BOOST_TEST(distance(applied(chow_patel_ilu_precond(uploaded(host), {20, 2}), r), expected) < 1e-14);
  }
}

BOOST_AUTO_TEST_CASE(single_precision) {
  const host_matrix<float> host = diffusion<float>(6);
  const auto r = random_vector<float>(36);
  const column expected = solved(ilu0_of(dense_of(host.rows)), widen(r), 2);
  BOOST_TEST(distance(applied(chow_patel_icc_precond(uploaded(host), {20, 2}), r), expected) < 1e-6);
  BOOST_TEST(distance(applied(chow_patel_ilu_precond(uploaded(host), {20, 2}), r), expected) < 1e-6);
}

BOOST_AUTO_TEST_CASE(wide_levels_agree_with_sweeps) {
  host_matrix<double> host = scattered<double>(4000, 4000, 0, 3, 4000);
  for (std::size_t i = 0; i < 4000; ++i) host(i, i) += 5;
  const matrix A = uploaded(host);
  const auto r = random_vector<double>(4000);
  BOOST_TEST(distance(applied(ilu0_precond(A), r), applied(chow_patel_ilu_precond(A, {30, 30}), r)) < 1e-13);
}

BOOST_AUTO_TEST_CASE(deep_patterns_are_factored_whether_sweeps_settle_or_not) {
  const auto r = random_vector<double>(600);
  for (const double diagonal : {2.0, 3.0}) {
    host_matrix<double> host(600, 600);
    for (std::size_t i = 0; i < 600; ++i) {
      host(i, i) = diagonal;
      if (i > 0) host(i, i - 1) = host(i - 1, i) = -1;
    }
    const matrix A = uploaded(host);
    std::vector<double> x = r;
    ilu0_precond<matrix>{A}.apply(x);
    BOOST_TEST(relative_residual(host, x, r) < 1e-11);
    ichol0_precond<matrix>{A}.apply(x = r);
    BOOST_TEST(relative_residual(host, x, r) < 1e-11);
  }
}

BOOST_AUTO_TEST_CASE(an_update_equals_a_fresh_set_up) {
  host_matrix<double> host = irregular<double>(64);
  const auto r = random_vector<double>(64);
  ilu0_precond M(uploaded(host));
  const auto copy = M;
  const column before = applied(M, r);
  host(3, 3) *= 2;
  M.update(uploaded(host));
  const column after = applied(ilu0_precond(uploaded(host)), r);
  BOOST_TEST(same_bits(applied(M, r), after));
  BOOST_TEST(same_bits(applied(copy, r), before));
  host.rows[62].erase(63);
  host(62, host.rows[62].count(0) == 0 ? 0 : 1) = 1;
  BOOST_CHECK_THROW(M.update(uploaded(host)), std::invalid_argument);
  BOOST_TEST(same_bits(applied(M, r), after));
  BOOST_CHECK_THROW(applied(M, random_vector<double>(63)), std::invalid_argument);
  BOOST_CHECK_THROW(ilu0_precond(matrix(3, 4)), std::invalid_argument);
  BOOST_TEST(applied(ilu0_precond(matrix()), std::vector<double>()).empty());
}

BOOST_AUTO_TEST_CASE(packed_factors_follow_an_update) {
  const auto r = random_vector<double>(900);
  for (host_matrix<double> host : {diffusion<double>(30), scattered<double>(900, 900, 8, 16, 900)}) {
    for (std::size_t i = 0; i < 900; ++i) host(i, i) += 20;
    chow_patel_ilu_precond M(uploaded(host));
    const auto copy = M;
    const column before = applied(M, r);
    for (std::size_t i = 0; i < 900; i += 3) host(i, i) *= 2;
    M.update(uploaded(host));
    BOOST_TEST(same_bits(applied(M, r), applied(chow_patel_ilu_precond(uploaded(host)), r)));
    BOOST_TEST(same_bits(applied(copy, r), before));
  }
}

BOOST_AUTO_TEST_CASE(pivots_are_repaired_or_reported) {
  const auto r = random_vector<double>(3);
  host_matrix<double> host(3, 3);
  host.rows = {{{0, 2}, {2, 1}}, {{1, 4}, {2, 1}}, {{0, 1}, {1, 1}}};
  const ilu0_precond saddle_point(host.rows);
  BOOST_TEST(saddle_point.diagonal_shift() == 0);
  BOOST_TEST(distance(times(dense_of(host.rows), applied(saddle_point, r)), widen(r)) < 1e-14);

  const auto is_repaired = [&](const auto& M) {
    return M.diagonal_shift() > 0 && std::isfinite(distance(applied(M, r), widen(r)));
  };
  using rows = decltype(host.rows);
  for (const rows& hard :
       {rows{{{1, 1}}, {{0, 1}}, {{2, 1}}}, rows{{{0, 1}, {1, 1}}, {{0, 1}, {1, 1}}, {{2, 1}}}, rows(3)}) {
    host.rows = hard;
    const matrix A = uploaded(host);
    BOOST_TEST(is_repaired(ilu0_precond(A)));
    BOOST_TEST(is_repaired(ichol0_precond(A)));
    BOOST_TEST(is_repaired(chow_patel_ilu_precond(A)));
    BOOST_TEST(is_repaired(chow_patel_icc_precond(A)));
  }
  host.rows = {{{0, 1}}, {{1, -1}}, {{2, 1}}};
  BOOST_CHECK_EXCEPTION(ichol0_precond(uploaded(host)), danube::zero_on_diagonal_exception, names_row(1));
  host(1, 2) = std::nan("");
  BOOST_CHECK_EXCEPTION(ilu0_precond(uploaded(host)), danube::zero_on_diagonal_exception, names_row(1));
  BOOST_CHECK_EXCEPTION(chow_patel_ilu_precond(uploaded(host)), danube::zero_on_diagonal_exception, names_row(1));
}

BOOST_AUTO_TEST_CASE(chow_patel_halves_the_iterations_of_cg) {
  const host_matrix<double> host = diffusion<double>(30);
  const matrix A = uploaded(host);
  const auto b = random_vector<double>(900);
  const cg_tag plain;
  const cg_tag preconditioned;
  solve(A, uploaded(b), plain);
  const auto x = solve(A, uploaded(b), preconditioned, chow_patel_icc_precond(A));
  BOOST_TEST(relative_residual(host, downloaded(x), b) < 1e-8);
  BOOST_TEST(2 * preconditioned.iters() < plain.iters());
}

BOOST_AUTO_TEST_SUITE_END()
