// What preconditioners cost, in three tables: multigrid, the factorisations, and `solve(A, b)` against methods picked
// by hand. Times are in milliseconds, with the matrix on the device and the kernels built. Usage: bench_preconditioners
// amg|factors|choice [problem...]. problems/names.hpp lists the problems.
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <functional>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/automatic/solve.hpp"
#include "danube/preconditioners/block_ilu.hpp"
#include "danube/preconditioners/chow_patel.hpp"
#include "harness/timing.hpp"
#include "problems/names.hpp"
#include "problems/noise.hpp"

namespace {

using namespace danube::linalg;
using matrix = danube::compressed_matrix<double>;
using numbers = danube::vector<double>;

constexpr double tolerance = 1e-8;
constexpr std::size_t most_iterations = 20000;

struct problem {
  explicit problem(const std::string& called) : name(called), host(name.generated()) {
    A.set(host.offsets.data(), host.columns.data(), host.values.data(), host.size(), host.size(), host.nonzeros());
    danube::copy(bench::noise_vector(host.size()), b);
  }

  bool is_symmetric() const { return name.is_symmetric(); }

  /// Returns the iterations.
  template <class Preconditioner>
  std::size_t solve_with(const Preconditioner& M, double goal = tolerance) {
    const cg_tag cg(goal, most_iterations);
    const bicgstab_tag bicgstab(goal, most_iterations);
    const auto map = danube::detail::linear_map<double>::of_preconditioner(M);
    x = is_symmetric() ? solve(A, b, cg, map) : solve(A, b, bicgstab, map);
    return is_symmetric() ? cg.iters() : bicgstab.iters();
  }

  /// The norms of b - A x, and of the rounding unit times |A| |x|, over that of b; computed on the host.
  std::pair<double, double> residual_and_rounding() const {
    std::vector<double> solution(x.size());
    danube::copy(x, solution);
    const std::vector<double> right_side = bench::noise_vector(host.size());
    long double residual = 0, magnitude = 0, size = 0;
    for (std::size_t i = 0; i < host.size(); ++i) {
      long double rest = right_side[i], sum = 0;
      size += rest * rest;
      for (unsigned k = host.offsets[i]; k < host.offsets[i + 1]; ++k) {
        const long double term = static_cast<long double>(host.values[k]) * solution[host.columns[k]];
        rest -= term;
        sum += std::abs(term);
      }
      residual += rest * rest;
      magnitude += sum * sum;
    }
    return {static_cast<double>(std::sqrt(residual / size)),
            static_cast<double>(std::sqrt(magnitude / size)) * std::numeric_limits<double>::epsilon() / 2};
  }

  bench::problem_name name;
  bench::csr_matrix host;
  matrix A;
  numbers b, x;
};

/// The median of three runs.
double milliseconds(const std::function<void()>& work, const std::function<void()>& prepare = {}) {
  const auto wait = [] { danube::backend::finish(); };
  return 1e3 * bench::time_per_call({1, 3}, work, wait, prepare);
}

/// The times of a set-up and an update, which leave their result in M.
template <class Preconditioner, class Tag>
std::pair<double, double> set_up_and_update(std::optional<Preconditioner>& M, const matrix& A, const Tag& tag) {
  const double set_up = milliseconds([&] { M.emplace(A, tag); }, [&] { M.reset(); });
  return {set_up, milliseconds([&] { M->update(A); })};
}

void time_multigrid(problem& given, const char* settings, const amg_tag& tag) {
  std::optional<amg_precond<matrix>> M;
  const auto [set_up, update] = set_up_and_update(M, given.A, tag);
  std::size_t iterations = 0;
  const double solving = milliseconds([&] { iterations = given.solve_with(*M); });
  const auto [residual, rounding] = given.residual_and_rounding();
  std::printf("%-17s %-10s %8zu %5zu %8.2f %8.2f %8.2f %5.1f %6.2f %9.1e %9.1e\n", given.name.text.c_str(), settings,
              given.host.size(), iterations, solving, set_up, update, set_up / update,
              static_cast<double>(M->bytes()) / given.host.bytes(), residual, rounding);
}

void time_multigrid(problem& given) {
  amg_tag tag;
  if (given.name.kind == "elasticity") {
    tag.set_block_size(3);
    tag.set_near_null_space(bench::rigid_body_modes(given.name.cube()));
    return time_multigrid(given, "6 modes", tag);
  }
  time_multigrid(given, "default", tag);
  tag.set_coarsening_method(AMG_COARSENING_METHOD_ONEPASS);
  time_multigrid(given, "classical", tag);
}

template <class Preconditioner, class Tag>
void time_factors(const problem& given, const char* method, const Tag& tag) {
  std::optional<Preconditioner> M;
  const auto [set_up, update] = set_up_and_update(M, given.A, tag);
  std::printf("%-17s %-15s %9.2f %9.2f %6.1f\n", given.name.text.c_str(), method, set_up, update, set_up / update);
}

void time_factors(problem& given) {
  time_factors<chow_patel_ilu_precond<matrix>>(given, "chow_patel_ilu", chow_patel_tag());
  if (given.is_symmetric()) time_factors<chow_patel_icc_precond<matrix>>(given, "chow_patel_icc", chow_patel_tag());
  time_factors<ilu0_precond<matrix>>(given, "ilu0", ilu0_tag());
  if (given.is_symmetric()) time_factors<ichol0_precond<matrix>>(given, "ichol0", ichol0_tag());
  time_factors<block_ilu_precond<matrix, ilu0_tag>>(given, "block_ilu0", ilu0_tag());
  // It works on the host.
  if (given.host.nonzeros() < 1000000) time_factors<ilut_precond<matrix>>(given, "ilut", ilut_tag());
}

void time_choice(problem& given) {
  const matrix& A = given.A;
  double best = HUGE_VAL;
  const auto column = [&](const std::function<std::size_t()>& run) {
    std::size_t iterations = 0;
    const double time = milliseconds([&] { iterations = run(); });
    const bool is_solved = given.residual_and_rounding().first < 1.1 * tolerance;
    std::printf(" %8.2f %5zu%c", time, iterations, is_solved ? ' ' : '!');
    return is_solved ? time : HUGE_VAL;
  };
  const auto by_hand = [&](const auto& make) {
    best = std::fmin(best, column([&] { return given.solve_with(make()); }));
  };
  std::printf("%-17s %8zu", given.name.text.c_str(), A.size1());
  by_hand([] { return no_precond(); });
  by_hand([&] { return jacobi_precond(A); });
  if (given.is_symmetric()) {
    by_hand([&] { return chow_patel_icc_precond(A); });
  } else {
    by_hand([&] { return chow_patel_ilu_precond(A); });
  }
  by_hand([&] { return amg_precond(A); });
  const char* chosen = "";
  const double automatic = column([&] {
    automatic_solver solver(A);
    given.x = solver.best_effort(given.b);
    chosen = solver.report().attempts.back().preconditioner;
    return solver.report().iterations;
  });
  std::printf(" %-7s %5.2f\n", chosen, automatic / best);
}

struct table {
  const char* name;
  const char* heading;
  void (*add_rows)(problem&);
  std::vector<std::string> problems;
};

}  // namespace

int main(int argc, char** argv) try {
  const table tables[] = {
      {"amg",
       "problem           settings       rows iters    solve   set-up   update ratio memory  residual  rounding",
       time_multigrid,
       {"diff7_32", "diff7_100", "diff7_200", "diff27_64", "mesh1_64", "mesh1_128", "mesh3_64", "tet1_100",
        "anisotropic7_100", "jumps7_100", "scalefree_64", "elasticity_64"}},
      {"factors",
       "problem           method             set-up    update  ratio",
       time_factors,
       {"diff7_32", "diff7_100", "diff7_200", "conv7_200", "mesh1_32", "mesh1_128", "mesh3_64"}},
      {"choice",
       "Each method has its time and iterations; ! marks a miss of the tolerance.\n"
       "problem               rows     none          jacobi      chow_patel             amg       automatic        "
       "chosen  ratio",
       time_choice,
       {"diff7_22", "diff7_100", "diff7_200", "conv7_22", "conv7_100", "conv7_200", "mesh1_128", "mesh3_64"}}};
  for (const table& wanted : tables) {
    if (argc < 2 || argv[1] != std::string(wanted.name)) continue;
    std::printf("%s, double\n%s\n", danube::ocl::current_device().name().c_str(), wanted.heading);
    for (const std::string& name : argc > 2 ? std::vector<std::string>(argv + 2, argv + argc) : wanted.problems) {
      problem given(name);
      wanted.add_rows(given);
      std::fflush(stdout);
    }
    return 0;
  }
  std::fprintf(stderr, "usage: %s amg|factors|choice [problem such as diff7_100 ...]\n", argv[0]);
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
