// An error on one rank is raised on all, and leaves the library fit for use.
#pragma once

#include <optional>

#include "solves.hpp"

namespace mpi_failures {

using namespace mpi_solves;

struct small_system {
  const mpi::communicator world;
  const int last = world.size() - 1;
  const bool is_last = world.rank() == last;
  host_matrix<double> host = diffusion<double>(20);
  const mpi::partition rows = mpi::partition::evenly(400);
  const mpi::sparse_matrix<double> A = distributed(host, rows);
  const danube::vector<double> b = distributed(random_vector<double>(400), rows);

  void check_that_it_still_solves() const { iterations_for(diffusion<double>(20), A, cg_tag(tolerance), jacobi(A)); }
};

BOOST_FIXTURE_TEST_SUITE(failures, small_system)

BOOST_AUTO_TEST_CASE(in_the_input) {
  mpi::host_rows<double> own = A.to_host();
  if (is_last) own.columns.back() = 400;
  BOOST_TEST(raises<std::out_of_range>("column 400", [&] { mpi::sparse_matrix<double>(rows, own); }));
  if (is_last) own.offsets.pop_back();
  BOOST_TEST(raises<std::invalid_argument>("offsets", [&] { mpi::sparse_matrix<double>(rows, own); }));
  const std::vector<mpi::entry<double>> beyond(is_last ? 1 : 0, {400, 0, 1});
  BOOST_TEST(raises<std::out_of_range>("row 400", [&] { mpi::sparse_matrix<double>(rows, beyond); }));
  const std::vector<double> entries(rows.size() + (is_last ? 1 : 0));
  BOOST_TEST(raises<std::invalid_argument>("entries were given", [&] { mpi::make_vector(rows, entries); }));
  const auto huge = mpi::partition::by_own_rows(is_last ? std::size_t{1} << 50U : 1);
  BOOST_TEST(raises<danube::memory_exception>("cannot allocate", [&] { mpi::make_vector<double>(huge); }));

  host(399, 399) = 0;
  BOOST_TEST(raises<danube::zero_on_diagonal_exception>("row 399", [&] { jacobi(distributed(host, rows)); }));
  BOOST_TEST(
      raises<danube::zero_on_diagonal_exception>("", [&] { mpi::schwarz_precond(distributed(host, rows), jacobi); }));
  host(399, 399) = std::nan("");
  const cg_tag tag;
  solve(distributed(host, rows), b, tag);
  BOOST_TEST((tag.status() == solver_status::non_finite_input));
  check_that_it_still_solves();
}

// The others are then waiting for a halo or in an all-reduce.
BOOST_AUTO_TEST_CASE(in_the_middle_of_a_solve) {
  for (int culprit = 0; culprit <= last; ++culprit) {
    for (const bool before_product : {true, false}) {
      int calls = 0;
      const mpi::matrix_free<double> failing(rows, [&](const auto& x, auto& y) {
        const bool fails = ++calls == 4 && world.rank() == culprit;
        if (!fails || !before_product) y = prod(A, x);
        if (fails) throw std::length_error("too long");
      });
      try {
        solve(failing, b, cg_tag(), jacobi(A));
        BOOST_ERROR("nothing was thrown");
      } catch (const std::length_error& error) {
        const auto& shared = dynamic_cast<const mpi::shared_error&>(error);
        BOOST_TEST(shared.rank() == culprit);
        BOOST_TEST(bool(shared.original()) == (world.rank() == culprit));
        BOOST_TEST(error.what() == (last > 0 ? "rank " + std::to_string(culprit) + ": too long" : "too long"));
      }
    }
  }
  check_that_it_still_solves();
}

// Messages this long wait for their receiver.
BOOST_AUTO_TEST_CASE(with_long_messages_under_way) {
  const auto wide = mpi::partition::by_own_rows(20000);
  mpi::host_rows<double> shift;
  for (std::size_t i = 0; i < wide.size(); ++i) {
    shift.add((wide.first() + i + wide.size()) % wide.global_size(), 1);
    shift.end_row();
  }
  const mpi::sparse_matrix<double> S(wide, shift);
  const auto x = mpi::make_vector(wide, std::vector<double>(wide.size(), world.rank()));
  danube::vector<double> y = x;
  BOOST_TEST(raises<std::runtime_error>("unknown type", [&] {
    world.together([&] {
      if (world.rank() % 2 == last % 2) throw 1;
      for (int k = 0; k < 3; ++k) y = prod(S, y);
    });
  }));
  BOOST_TEST(downloaded(prod(S, x)) == std::vector<double>(wide.size(), (world.rank() + 1) % world.size()));
}

BOOST_AUTO_TEST_CASE(ranks_that_disagree) {
  if (last == 0) return;
  BOOST_TEST(raises<std::invalid_argument>("same on all ranks", [&] { solve(A, b, cg_tag(is_last ? 1e-3 : 1e-8)); }));
  BOOST_TEST(raises<std::invalid_argument>("same on all ranks", [&] { mpi::partition::evenly(is_last ? 5 : 6); }));
  BOOST_TEST(raises<std::logic_error>("same statements", [&] { is_last ? world.sum(1.0) : world.max(1.0); }));
  check_that_it_still_solves();
}

BOOST_AUTO_TEST_SUITE_END()

// Run on its own, since MPI is over afterwards.
BOOST_FIXTURE_TEST_CASE(a_rank_ends_early, small_system, *boost::unit_test::disabled()) {
  if (!is_last) BOOST_TEST(raises<std::runtime_error>("has ended", [&] { check_that_it_still_solves(); }));
  MPI_Finalize();
  BOOST_TEST(raises<std::logic_error>("MPI_Finalize", [&] { world.sum(1.0); }));
}

}  // namespace mpi_failures
