// Solves on all ranks, judged by the host's residual and by the same solve without MPI.
#pragma once

#include "danube/preconditioners/ilu0.hpp"
#include "danube/solvers/bicgstab.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/solvers/gmres.hpp"
#include "danube/solvers/idr.hpp"
#include "danube/solvers/lsqr.hpp"
#include "danube/solvers/minres.hpp"
#include "danube/solvers/refinement.hpp"
#include "support.hpp"

namespace mpi_solves {

using namespace mpi_support;
using namespace danube::linalg;

constexpr double tolerance = 1e-10;

template <class T>
double distance(const std::vector<T>& x, const std::vector<T>& reference) {
  double error = 0, size = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    error += std::norm(x[i] - reference[i]);
    size += std::norm(reference[i]);
  }
  return std::sqrt(error / size);
}

const auto no_preconditioner = [](const auto& /*A*/) { return no_precond(); };
const auto jacobi = [](const auto& A) { return jacobi_precond<std::decay_t<decltype(A)>>(A); };
const auto ilu0 = [](const danube::compressed_matrix<double>& A) {
  return ilu0_precond<danube::compressed_matrix<double>>(A, {});
};

template <class T>
struct solution {
  std::vector<T> x;
  double iterations = 0;
};

template <class T, class Tag, class Make>
solution<T> without_mpi(const host_matrix<T>& host, const Tag& tag, const Make& make) {
  const mpi::communicator world;
  solution<T> found;
  if (world.rank() == 0) {
    const auto A = uploaded(host);
    found.x = downloaded(solve(A, uploaded(random_vector<T>(host.rows.size())), tag, make(A)));
    found.iterations = static_cast<double>(tag.iters());
  }
  return {world.all_gather(found.x), world.max(found.iterations)};
}

/// Returns the iterations on each partition. The condition numbers are below 1000.
template <class T, class Tag, class Make>
std::vector<double> check_solves(const host_matrix<T>& host, const Tag& tag, const Make& make,
                                 const std::vector<T>& expected) {
  const auto b = random_vector<T>(host.rows.size());
  const auto all_rows = partitions(b.size()), all_columns = partitions(host.cols);
  std::vector<double> counts;
  for (std::size_t k = 0; k < all_rows.size(); ++k) {
    const auto A = distributed(host, all_rows[k], all_columns[k]);
    const auto x = mpi::all_gather(solve(A, distributed(b, all_rows[k]), tag, make(A)));
    BOOST_TEST(tag.converged());
    BOOST_TEST(distance(x, expected) <= 2000 * tolerance);
    if (host.cols == b.size()) BOOST_TEST(relative_residual(host, x, b) < tolerance);
    counts.push_back(static_cast<double>(tag.iters()));
  }
  return counts;
}

// Only rounding tells the runs apart.
template <class T, class Tag, class Make>
void check_against_one_device(const host_matrix<T>& host, const Tag& tag, const Make& make) {
  const solution<T> alone = without_mpi(host, tag, make);
  for (const double iterations : check_solves(host, tag, make, alone.x))
    BOOST_TEST(std::abs(iterations - alone.iterations) <= (mpi::communicator().size() > 1 ? 2 : 0));
}

template <class T, class Tag, class Preconditioner>
std::size_t iterations_for(const host_matrix<T>& host, const mpi::sparse_matrix<T>& A, const Tag& tag,
                           const Preconditioner& M) {
  const auto b = random_vector<T>(host.rows.size());
  const auto x = mpi::all_gather(solve(A, distributed(b, A.row_partition()), tag, M));
  BOOST_TEST(relative_residual(host, x, b) < tolerance);
  return tag.iters();
}

BOOST_AUTO_TEST_SUITE(solvers)

BOOST_AUTO_TEST_CASE(cg) { check_against_one_device(diffusion<double>(20), cg_tag(tolerance), jacobi); }

BOOST_AUTO_TEST_CASE(gmres) {
  check_against_one_device(diffusion<double>(12, 1), gmres_tag(tolerance, 500, 25), jacobi);
}

// Kernels take long to compile, so GMRES and CG give the solutions without MPI for all of these.
BOOST_AUTO_TEST_CASE(the_others) {
  const auto calm = diffusion<double>(12), windy = diffusion<double>(12, 1);
  const auto calm_x = without_mpi(calm, cg_tag(tolerance), jacobi).x;
  const auto windy_x = without_mpi(windy, gmres_tag(tolerance, 500, 25), jacobi).x;
  check_solves(windy, bicgstab_tag(tolerance), no_preconditioner, windy_x);
  check_solves(windy, idr_tag(tolerance, 500, 1), no_preconditioner, windy_x);
  check_solves(calm, minres_tag(tolerance), no_preconditioner, calm_x);
  check_solves(calm, mixed_precision_cg_tag(tolerance), no_preconditioner, calm_x);
}

// With one entry in each row, each unknown is a weighted mean.
BOOST_AUTO_TEST_CASE(least_squares) {
  host_matrix<double> tall(90, 40);
  const auto b = random_vector<double>(90);
  std::vector<double> x(40), squares(40);
  for (std::size_t i = 0; i < 90; ++i) {
    const double value = tall(i, i * 7 % 40) = 1 + static_cast<double>(i) / 30;
    x[i * 7 % 40] += value * b[i];
    squares[i * 7 % 40] += value * value;
  }
  for (std::size_t j = 0; j < 40; ++j) x[j] /= squares[j];
  check_solves(tall, lsqr_tag(tolerance), no_preconditioner, x);
}

BOOST_AUTO_TEST_CASE(complex_numbers) {
  check_against_one_device(diffusion<complex>(12, 1), gmres_tag(tolerance, 500, 25), no_preconditioner);
}

BOOST_AUTO_TEST_CASE(fewer_rows_than_ranks) {
  check_against_one_device(diffusion<double>(1), gmres_tag(tolerance), jacobi);
  const auto none = mpi::partition::evenly(0);
  const cg_tag tag;
  BOOST_TEST(solve(distributed(host_matrix<double>(0, 0), none), mpi::make_vector<double>(none), tag).size() == 0U);
  BOOST_TEST(tag.converged());
}

BOOST_AUTO_TEST_CASE(an_iteration_of_cg_takes_two_all_reduces_and_one_exchange) {
  const mpi::communicator world;
  const auto A = distributed(diffusion<double>(20), mpi::partition::evenly(400));
  const auto b = distributed(random_vector<double>(400), A.row_partition());
  const auto M = jacobi(A);
  const auto cost = [&](std::size_t iterations) {
    const mpi::traffic before = world.sent();
    solve(A, b, cg_tag(0, iterations), M);
    return std::pair(world.sent().all_reduces - before.all_reduces, world.sent().exchanges - before.exchanges);
  };
  const auto few = cost(10), many = cost(30);
  BOOST_TEST(many.first - few.first == (world.size() > 1 ? 40U : 0U));
  BOOST_TEST(many.second - few.second == (world.size() > 1 ? 20U : 0U));
}

BOOST_AUTO_TEST_CASE(guess_monitor_and_operator) {
  const mpi::communicator world;
  const auto host = diffusion<double>(20);
  const auto host_b = random_vector<double>(400);
  const auto A = distributed(host, partitions(400).back());
  const auto b = distributed(host_b, A.row_partition());
  const mpi::matrix_free<double> free(A.row_partition(), [&](const auto& x, auto& y) { y = prod(A, x); });
  cg_solver<danube::vector<double>> solver{cg_tag(tolerance)};
  int calls_left = world.rank() == world.size() - 1 ? 5 : 1000;
  solver.set_monitor([](const auto&, double, void* left) { return --*static_cast<int*>(left) == 0; }, &calls_left);
  const danube::vector<double> early = solver(free, b, jacobi(A));
  BOOST_TEST((solver.tag().status() == solver_status::stopped_by_monitor));
  BOOST_TEST(solver.tag().iters() == 5U);
  solver.set_monitor(nullptr, nullptr);
  solver.set_initial_guess(early);
  BOOST_TEST(relative_residual(host, mpi::all_gather(solver(free, b, jacobi(A))), host_b) < tolerance);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(preconditioners)

// With a local Jacobi, each entry is divided by its diagonal once for every part that it lies in.
BOOST_AUTO_TEST_CASE(schwarz_adds_the_parts) {
  const auto host = banded<double>(60, {1}, symmetry::none);
  const auto r = random_vector<double>(60);
  for (const mpi::partition& rows : partitions(60)) {
    std::vector<double> expected(60);
    for (int rank = 0; rank < rows.ranks().size(); ++rank) {
      std::vector<bool> inside(60);
      std::fill_n(inside.begin() + static_cast<long>(rows.first(rank)), rows.size(rank), true);
      for (int layer = 0; layer < 2; ++layer) {
        const std::vector<bool> before = inside;
        for (std::size_t i = 0; i < 60; ++i) {
          for (const auto& entry : host.rows[i]) inside[entry.first] = inside[entry.first] || before[i];
        }
      }
      for (std::size_t i = 0; i < 60; ++i) expected[i] += inside[i] ? r[i] : 0;
    }
    const auto A = distributed(host, rows);
    for (const bool is_restricted : {false, true}) {
      danube::vector<double> z = distributed(r, rows);
      mpi::schwarz_precond(A, jacobi, {2, is_restricted}).apply(z);
      BOOST_TEST(distance(mpi::all_gather(z), is_restricted ? r : expected) < 1e-15);
    }
  }
}

// ILU(0) of a tridiagonal matrix is exact, so the parts must be in order and complete.
BOOST_AUTO_TEST_CASE(schwarz_with_full_overlap_is_exact) {
  auto host = banded<double>(12, {}, symmetry::none);
  for (std::size_t i = 1; i < 12; ++i) host(i - 1, i) = 2 * (host(i, i - 1) = 0.2);
  const auto b = random_vector<double>(12);
  for (const mpi::partition& rows : partitions(12)) {
    danube::vector<double> x = distributed(b, rows);
    mpi::schwarz_precond(distributed(host, rows), ilu0, {100, true}).apply(x);
    BOOST_TEST(relative_residual(host, mpi::all_gather(x), b) < 1e-14);
  }
}

BOOST_AUTO_TEST_CASE(coarse_levels_on_any_partition) {
  const auto host = diffusion<double>(40);
  for (const mpi::partition& rows : partitions(1600)) {
    const auto A = distributed(host, rows);
    const cg_tag tag(tolerance);
    const mpi::schwarz_precond local(A, ilu0);
    BOOST_TEST(3 * iterations_for(host, A, tag, mpi::coarse_corrected(A, local)) < iterations_for(host, A, tag, local));
    const amg_precond<mpi::sparse_matrix<double>> deep(A, {}, 50);
    BOOST_TEST(deep.distributed_levels() == (A.ranks().size() > 1 ? 2U : 1U));
    BOOST_TEST(iterations_for(host, A, tag, deep) <= 20U);
  }
}

// Scaled by signs, the matrix has a near-null-space vector that is far from constant.
BOOST_AUTO_TEST_CASE(near_null_space_vectors_reach_all_levels) {
  auto host = diffusion<double>(40);
  const auto signs = random_vector<double>(1600, 7);
  for (std::size_t i = 0; i < 1600; ++i) {
    for (auto& [j, value] : host.rows[i]) value *= signs[i] * signs[j] < 0 ? -1 : 1;
  }
  const auto A = distributed(host, mpi::partition::evenly(1600));
  std::vector<std::vector<double>> modes(2);
  for (std::size_t i = A.row_partition().first(); A.row_partition().owns(i); ++i) {
    modes[0].push_back(signs[i] < 0 ? -1 : 1);
    modes[1].push_back(modes[0].back() * static_cast<double>(i % 40));
  }
  amg_tag settings;
  settings.set_near_null_space(modes);
  using multigrid = amg_precond<mpi::sparse_matrix<double>>;
  BOOST_TEST(iterations_for(host, A, cg_tag(tolerance), multigrid(A, settings, 200)) <= 20U);
  settings.set_cycle(amg_cycle::w);
  BOOST_TEST(raises<std::invalid_argument>("W or K cycle", [&] { multigrid(A, settings); }));
}

BOOST_AUTO_TEST_SUITE_END()

// Run on its own, on 8 ranks.
BOOST_AUTO_TEST_CASE(iterations_stay_level, *boost::unit_test::disabled()) {
  const mpi::communicator world;
  const auto host = diffusion<double>(80);
  const auto counts_on = [&](const mpi::communicator& ranks) {
    const auto A = distributed(host, mpi::partition::evenly(host.cols, ranks));
    const cg_tag tag(tolerance);
    return std::vector{iterations_for(host, A, tag, mpi::coarse_corrected(A, mpi::schwarz_precond(A, ilu0))),
                       iterations_for(host, A, tag, amg_precond<mpi::sparse_matrix<double>>(A))};
  };
  const auto alone = world.all_gather(world.rank() == 0 ? counts_on(MPI_COMM_SELF) : std::vector<std::size_t>());
  const auto shared = counts_on(world);
  for (std::size_t k = 0; k < alone.size(); ++k) BOOST_TEST(2 * shared[k] <= 3 * alone[k]);
}

}  // namespace mpi_solves
