// What sets each method apart, against plain host computations.
#include <boost/test/unit_test.hpp>

#include <numeric>

#include "common/sparse_problems.hpp"
#include "danube/danube.hpp"

namespace {

using namespace sparse_problems;
using namespace danube::linalg;
using matrix = danube::compressed_matrix<double>;
using vector = danube::vector<double>;

using host_vector = std::vector<double>;

double dot(const host_vector& x, const host_vector& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

host_vector plus(host_vector x, double factor, const host_vector& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] += factor * y[i];
  return x;
}

host_vector times(const host_matrix<double>& A, const host_vector& x, bool transposed = false) {
  host_vector y(transposed ? A.cols : A.rows.size());
  for (std::size_t i = 0; i < A.rows.size(); ++i) {
    for (const auto& [j, value] : A.rows[i]) y[transposed ? j : i] += value * x[transposed ? i : j];
  }
  return y;
}

/// The least relative residual over a Krylov space: what is left of b beside an orthogonal basis of the space's image.
double least_residual(const host_matrix<double>& A, const host_vector& b, std::size_t dimension) {
  std::vector<host_vector> images;
  host_vector left = b;
  for (host_vector next = b; images.size() < dimension; images.push_back(next)) {
    next = times(A, next);
    for (int pass = 0; pass < 2; ++pass) {
      for (const host_vector& image : images) next = plus(next, -dot(image, next) / dot(image, image), image);
    }
    left = plus(left, -dot(next, left) / dot(next, next), next);
  }
  return std::sqrt(dot(left, left) / dot(b, b));
}

host_matrix<double> indefinite(std::size_t side) {
  auto A = diffusion<double>(side);
  for (std::size_t i = 0; i < A.cols; ++i) A(i, i) -= 1.5;
  return A;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(particular_methods)

BOOST_AUTO_TEST_CASE(gmres_and_minres_minimise_the_residual) {
  const auto b = random_vector<double>(400);
  const auto windy = diffusion<double>(20, 3);
  for (const std::size_t iterations : {1U, 9U, 30U}) {
    const gmres_tag gmres(0, iterations, 50);
    solve(uploaded(windy), uploaded(b), gmres);
    BOOST_TEST(gmres.error() == least_residual(windy, b, iterations), boost::test_tools::tolerance(1e-8));
    const minres_tag minres(0, iterations);
    solve(uploaded(indefinite(20)), uploaded(b), minres);
    BOOST_TEST(minres.error() == least_residual(indefinite(20), b, iterations), boost::test_tools::tolerance(1e-6));
  }
}

BOOST_AUTO_TEST_CASE(full_gmres_keeps_its_basis_orthogonal) {
  host_matrix<double> graded(100, 100);
  for (std::size_t i = 0; i < 100; ++i) graded(i, i) = std::pow(10.0, -static_cast<double>(i) / 12);
  const gmres_tag tag(1e-6, 100, 100);
  solve(uploaded(graded), uploaded(random_vector<double>(100)), tag);
  BOOST_TEST(tag.converged());
  BOOST_TEST(gmres_tag(1e-8, 300, 20).max_restarts() == 14U);
  BOOST_CHECK_THROW(gmres_tag(1e-8, 300, 0), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(gmres_on_many_chunks_of_rows) {
  auto A = diffusion<double>(150, 2);
  for (std::size_t i = 0; i < A.cols; ++i) A(i, i) += 1;
  const auto b = random_vector<double>(A.cols);
  BOOST_TEST(relative_residual(A, downloaded(solve(uploaded(A), uploaded(b), gmres_tag(1e-10, 300, 19))), b) < 1e-10);
}

BOOST_AUTO_TEST_CASE(flexible_gmres_takes_an_inner_solver) {
  const auto host = diffusion<double>(20, 3);
  struct inner_solve {
    matrix A;
    void apply(vector& v) const { v = solve(A, v, gmres_tag(0.1, 10, 10)); }
  };
  const auto b = random_vector<double>(400);
  const fgmres_tag tag(1e-10, 30, 30);
  BOOST_TEST(relative_residual(host, downloaded(solve(uploaded(host), uploaded(b), tag, inner_solve{uploaded(host)})),
                               b) < 1e-10);
}

BOOST_AUTO_TEST_CASE(minres_solves_indefinite_systems_and_gives_up_on_unsymmetric_ones) {
  auto A = indefinite(20);
  for (std::size_t i = 0; i < 400; i += 3) A(i, i) -= 30;
  const auto b = random_vector<double>(400);
  const minres_tag tag(1e-10, 100000);
  const jacobi_precond<matrix> M(uploaded(A), jacobi_tag::absolute());
  BOOST_TEST(relative_residual(A, downloaded(solve(uploaded(A), uploaded(b), tag, M)), b) < 1e-10);
  solve(uploaded(diffusion<double>(20, 20)), uploaded(b), tag);
  BOOST_TEST(!tag.converged());
  BOOST_TEST(tag.iters() < 3000U);
}

BOOST_AUTO_TEST_CASE(idr_ends_within_its_bound) {
  auto A = scattered<double>(24, 24, 5, 9, 24);
  for (std::size_t i = 0; i < 24; ++i) A(i, i) += 2;
  for (const std::size_t s : {1U, 2U, 4U}) {
    const idr_tag tag(1e-6, 1000, s);
    solve(uploaded(A), uploaded(random_vector<double>(24)), tag);
    BOOST_TEST(tag.converged());
    BOOST_TEST(tag.iters() <= 24 + 24 / s + 1);
  }
  BOOST_CHECK_THROW(idr_tag(1e-8, 10, 17), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(bicgstab_gets_past_an_orthogonal_shadow_residual) {
  host_matrix<double> A(2, 2);
  A(0, 1) = A(1, 0) = 1;
  const bicgstab_tag tag;
  BOOST_TEST(relative_residual(A, downloaded(solve(uploaded(A), uploaded(std::vector<double>{1, 0}), tag)), {1, 0}) <
             1e-8);
}

BOOST_AUTO_TEST_CASE(bicgstab_starts_afresh_after_its_first_breakdown) {
  // All later residuals are zero in the fixed row, and so orthogonal to b.
  auto A = diffusion<double>(20, 3);
  A.rows[0] = {{0, 1.0}};
  host_vector b(400);
  b[0] = 1;
  const bicgstab_tag whole(1e-10), one_step(1e-10, 1);
  solve(uploaded(A), uploaded(b), whole);
  bicgstab_solver<vector> rest(bicgstab_tag(1e-10));
  rest.set_initial_guess(solve(uploaded(A), uploaded(b), one_step));
  rest(uploaded(A), uploaded(b));
  BOOST_TEST(whole.converged());
  BOOST_TEST(whole.iters() == 1 + rest.tag().iters());
  BOOST_TEST(whole.error() == rest.tag().error());
}

BOOST_AUTO_TEST_CASE(short_cycles_of_bicgstab_may_rise_without_stagnating) {
  const auto host = diffusion<double>(12, 1.5);
  const matrix A = uploaded(host);
  const bicgstab_tag tag(1e-9, 5000, 10);
  for (unsigned seed = 1; seed <= 30; ++seed) {
    const host_vector b = random_vector<double>(144, seed);
    BOOST_TEST(relative_residual(host, downloaded(solve(A, uploaded(b), tag)), b) < 1e-9);
  }
  const bicgstab_tag impossible(1e-30, 50000, 10);
  solve(A, uploaded(random_vector<double>(144)), impossible);
  BOOST_CHECK(impossible.status() == solver_status::stagnation);
}

BOOST_AUTO_TEST_CASE(lsqr_meets_the_normal_equations_of_a_tall_system) {
  auto A = scattered<double>(150, 60, 6, 12, 60);
  for (auto& row : A.rows) row.erase(7);
  const auto b = random_vector<double>(150);
  const lsqr_tag tag(1e-11, 2000);
  const auto x = downloaded(solve(uploaded(A), uploaded(b), tag));
  const auto gradient = times(A, plus(b, -1, times(A, x)), true);
  BOOST_TEST(tag.converged());
  BOOST_TEST(std::sqrt(dot(gradient, gradient)) < 1e-9);
  BOOST_TEST(x[7] == 0);
  BOOST_TEST(tag.error() == relative_residual(A, x, b), boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(lsqr_in_mixed_precision_recognises_a_least_squares_solution) {
  const auto b = random_vector<double>(150);
  for (const double scale : {1.0, 1e60, 1e-60}) {
    auto A = scattered<double>(150, 60, 6, 12, 60);
    for (auto& row : A.rows) {
      for (auto& entry : row) entry.second *= scale;
    }
    const refinement_tag tag(lsqr_tag(1e-3), 1e-6, 2000);
    const auto gradient = times(A, plus(b, -1, times(A, downloaded(solve(uploaded(A), uploaded(b), tag)))), true);
    BOOST_TEST(tag.converged());
    BOOST_TEST(std::sqrt(dot(gradient, gradient)) < 1e-4 * scale);
  }
}

BOOST_AUTO_TEST_CASE(lsqr_finds_the_shortest_solution_of_a_wide_system) {
  const auto A = scattered<double>(60, 150, 6, 12, 150);
  const auto shortest = times(A, random_vector<double>(60), true);
  const auto error = plus(shortest, -1, downloaded(solve(uploaded(A), uploaded(times(A, shortest)), lsqr_tag(1e-12))));
  BOOST_TEST(std::sqrt(dot(error, error)) < 1e-9);
}

BOOST_AUTO_TEST_CASE(mixed_precision_cg_needs_few_more_iterations) {
  const matrix A = uploaded(diffusion<double>(60));
  const vector b = uploaded(random_vector<double>(3600));
  const cg_tag full(1e-11, 5000);
  const mixed_precision_cg_tag mixed(1e-11, 5000);
  solve(A, b, full);
  solve(A, b, mixed);
  BOOST_TEST(mixed.converged());
  BOOST_TEST(4 * mixed.iters() < 5 * full.iters());
}

BOOST_AUTO_TEST_SUITE_END()
