#include <boost/test/unit_test.hpp>

#include <string>

#include "common/hard_problems.hpp"
#include "danube/automatic/solve.hpp"

using namespace sparse_problems;
using namespace danube::linalg;

namespace {

template <class T>
std::vector<T> in_range_of(const host_matrix<T>& A) {
  const auto x = random_vector<T>(A.cols);
  std::vector<T> b(A.rows.size());
  for (std::size_t i = 0; i < b.size(); ++i) {
    for (const auto& [j, value] : A.rows[i]) b[i] += value * x[j];
  }
  return b;
}

/// Convection by central differences, which leaves the diagonal far from dominant.
host_matrix<double> with_wind(double wind) {
  const auto A = diffusion<double>(20);
  return mapped(A, A, [&](auto& B, auto i, auto j, double) { B(i, j) += i == j ? 0 : i < j ? wind : -wind; });
}

/// Solves, checks the result, and returns the methods that were tried.
template <class T>
std::string methods_for(automatic_solver<T>& solver, const host_matrix<T>& A) {
  const auto b = in_range_of(A);
  BOOST_TEST(relative_residual(A, solver(b), b) < 1e-8);
  BOOST_TEST_MESSAGE(to_string(solver.report()));
  std::string methods;
  for (const solve_attempt& attempt : solver.report().attempts)
    methods += std::string(methods.empty() ? "" : " ") + attempt.solver + "+" + attempt.preconditioner;
  return methods;
}

template <class T>
std::string methods_for(const host_matrix<T>& A) {
  automatic_solver solver(uploaded(A));
  return methods_for(solver, A);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(automatic)

BOOST_AUTO_TEST_CASE(the_first_choice_follows_the_matrix) {
  BOOST_TEST(methods_for(diffusion<double>(12)) == "cg+jacobi");
  BOOST_TEST(methods_for(diffusion<double>(12, 0, -1e-30)) == "cg+jacobi");
  BOOST_TEST(methods_for(with_wind(0.5)) == "bicgstab+none");
  BOOST_TEST(methods_for(diffusion<double>(12, 2)) == "bicgstab+jacobi");
  BOOST_TEST(methods_for(helmholtz<double>(6, 6)) == "minres+jacobi");
  BOOST_TEST(methods_for(saddle_point<double>(12)) == "gmres+ilut");
  BOOST_TEST(methods_for(scattered<double>(60, 20, 3, 6, 20)) == "lsqr+none");
  BOOST_TEST(solve(danube::compressed_matrix<double>(), danube::vector<double>()).empty());
}

BOOST_AUTO_TEST_CASE(complex_symmetry_is_told_from_hermitian) {
  using danube::detail::facts_of;
  BOOST_TEST(facts_of(uploaded(diffusion<complex>(6)).to_csr()).looks_definite());
  BOOST_TEST(!facts_of(uploaded(banded<complex>(30, {1, 4}, symmetry::symmetric)).to_csr()).is_hermitian);
  BOOST_TEST(!facts_of(uploaded(helmholtz<complex>(6, {0, 0.1})).to_csr()).is_hermitian);
}

BOOST_AUTO_TEST_CASE(deep_meshes_get_multigrid) {
  using namespace danube::detail;
  host_matrix<double> A(3, 3);
  A.rows = {{{0, 4}, {1, -1}}, {{0, -1}, {1, 2}, {2, -1}}, {{1, -1}, {2, 8}}};
  matrix_facts facts = facts_of(uploaded(A).to_csr());
  BOOST_TEST((facts.anchored_rows == 2 && facts.longest_row == 3));
  BOOST_TEST((facts.heaviest_row == 1 && facts.diagonal_contrast == 4 && facts.inner_contrast == 1));
  facts.is_on_cpu = false;
  const auto start_for_cube = [&](std::size_t side) {
    facts.rows = facts.cols = side * side * side;
    facts.entries = 7 * facts.rows;
    facts.anchored_rows = 6 * side * side;
    const auto ladder = ladder_for(facts);
    return text("$0 $1", {name_of(ladder[0].preconditioner), name_of(ladder[1].preconditioner)});
  };
  BOOST_TEST(start_for_cube(20) == "jacobi ilut");
  BOOST_TEST(start_for_cube(50) == "jacobi amg");
  BOOST_TEST(start_for_cube(100) == "amg ilut");
  facts.inner_contrast = 1e6;
  BOOST_TEST(start_for_cube(50) == "amg ilut");
  facts.inner_contrast = 1;
  facts.longest_row = 5000;
  BOOST_TEST(start_for_cube(100) == "jacobi amg");
  facts.longest_row = 7;
  for (const double weight : {0.995, 2.5}) {
    facts.heaviest_row = weight;
    BOOST_TEST(start_for_cube(100) == "jacobi amg");
  }
}

BOOST_AUTO_TEST_CASE(multigrid_solves_a_long_chain_and_is_updated) {
  constexpr unsigned size = 200000;
  const auto chain = [](double weight) {
    danube::host_csr<double> host{size, size, {0}, {}, {}};
    for (unsigned i = 0; i < size; ++i) {
      for (unsigned j = i == 0 ? 0 : i - 1; j <= i + 1 && j < size; ++j) {
        host.columns.push_back(j);
        host.values.push_back(j != i ? -weight : 2 * weight + (i % 1000 == 0 ? 1 : 0));
      }
      host.offsets.push_back(static_cast<unsigned>(host.values.size()));
    }
    danube::compressed_matrix<double> A;
    A.set(host);
    return A;
  };
  automatic_solver solver(chain(1));
  const auto b = random_vector<double>(size);
  for (const double weight : {1, 3}) {
    solver.update(chain(weight));
    const auto x = solver(b);
    double squares = 0, b_squares = 0;
    for (unsigned i = 0; i < size; ++i) {
      const double beside = (i > 0 ? x[i - 1] : 0) + (i + 1 < size ? x[i + 1] : 0);
      squares += std::pow(b[i] - weight * (2 * x[i] - beside) - (i % 1000 == 0 ? x[i] : 0), 2);
      b_squares += b[i] * b[i];
    }
    BOOST_TEST(std::sqrt(squares / b_squares) < 1e-8);
    BOOST_TEST(to_string(solver.report()) == "cg + amg, as the matrix is symmetric and looks definite");
    BOOST_TEST(solver.report().iterations <= 30U);
  }
}

BOOST_AUTO_TEST_CASE(hard_systems_are_solved) {
  BOOST_TEST(methods_for(helmholtz<double>(12, 1)).find("cg+jacobi minres+jacobi") == 0U);
  methods_for(badly_scaled(shuffled(saddle_point<double>(15)), 16));
  const auto A = shuffled(helmholtz<double>(20, 3));
  const auto b = in_range_of(A);
  const auto x = downloaded(solve(uploaded(A), uploaded(b)));
  BOOST_TEST(relative_residual(A, x, b) < 1e-8);
  BOOST_TEST(same_bits(solve(uploaded(A), b), x));
}

BOOST_AUTO_TEST_CASE(the_solver_remembers_what_worked) {
  automatic_solver solver(uploaded(with_wind(300)));
  std::size_t last_iteration = 0;
  solver.set_progress([](std::size_t iteration, double, void* last) { *static_cast<std::size_t*>(last) = iteration; },
                      &last_iteration);
  solver.keep_history();
  BOOST_TEST(methods_for(solver, with_wind(300)).find("bicgstab+none gmres+ilut") == 0U);
  BOOST_TEST(solver.history().size() == solver.report().iterations);
  BOOST_TEST(last_iteration == solver.report().iterations);
  BOOST_TEST(methods_for(solver, with_wind(300)) == "gmres+ilut");
  solver.update(uploaded(with_wind(301)));
  BOOST_TEST(methods_for(solver, with_wind(301)) == "gmres+ilut");
  solver.update(uploaded(diffusion<double>(12)));
  BOOST_TEST(methods_for(solver, diffusion<double>(12)) == "cg+jacobi");
}

BOOST_AUTO_TEST_CASE(failure_carries_the_best_residual) {
  auto A = saddle_point<double>(6);
  A.rows[0] = A.rows[1];
  auto b = random_vector<double>(A.cols);
  automatic_solver solver(uploaded(A));
  const double residual = relative_residual(A, solver.best_effort(b), b);
  BOOST_TEST((residual > 1e-3 && residual <= 1));
  BOOST_CHECK_EXCEPTION(solver(b), solve_failure, [&](const solve_failure& failure) {
    return std::abs(failure.residual() - residual) < 1e-6 && failure.report().attempts.size() == 4;
  });
  b[2] = HUGE_VAL;
  BOOST_CHECK_THROW(solver(b), std::invalid_argument);
  BOOST_CHECK_THROW(solver(std::vector<double>(3)), std::invalid_argument);
  A(1, 1) = std::nan("");
  BOOST_CHECK_THROW(solver.update(uploaded(A)), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(limits_are_kept) {
  const auto A = with_wind(300);
  automatic_solver cramped(uploaded(A), {1e-8, 3000, 16000}), hurried(uploaded(A), {1e-8, 2});
  const auto b = in_range_of(A);
  BOOST_TEST(relative_residual(A, cramped.best_effort(b), b) < 1);
  BOOST_REQUIRE(cramped.report().attempts.size() == 3U);
  BOOST_TEST(cramped.report().attempts[2].preconditioner == "none");
  BOOST_TEST(cramped.report().hit_memory_cap);
  BOOST_TEST(cramped.report().attempts[1].factor_entries * 12 <= 16000U);
  BOOST_CHECK_THROW(hurried(b), solve_failure);
  BOOST_TEST(hurried.report().iterations == 2U);
  BOOST_TEST((hurried.report().status == solver_status::iteration_limit));
}

BOOST_AUTO_TEST_SUITE_END()
