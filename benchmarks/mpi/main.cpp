// Measures the distributed solvers on the seven-point Laplacian. See docs/mpi.md.
//
// usage: mpirun -np 1 bench_mpi overhead [SIDE...]   one rank against no MPI
//        mpirun -np P bench_mpi counts [SIDE...]     iterations, and what an iteration sends
//        mpirun -np 1 bench_mpi model [SIDE...]      the times of a rank with six neighbours, and the scaling model
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/mpi/mpi.hpp"
#include "danube/preconditioners/ilu0.hpp"
#include "danube/solvers/bicgstab.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/solvers/gmres.hpp"
#include "danube/tools/matrix_generation.hpp"
#include "danube/tools/timer.hpp"
#include "scaling_model.hpp"

namespace {

using namespace danube;
using namespace danube::linalg;
using spread_matrix = mpi::sparse_matrix<double>;
using local_matrix = compressed_matrix<double>;

spread_matrix laplacian(std::size_t side) {
  const auto rows = mpi::partition::evenly(side * side * side);
  mpi::host_rows<double> own;
  for (mpi::global_index i = rows.first(); rows.owns(i); ++i) {
    danube::detail::list_stencil_row({side, side, side}, 6, i, [&](std::size_t j, int value) { own.add(j, value); });
    own.end_row();
  }
  return {rows, own};
}

vector<double> right_side(const spread_matrix& A) { return danube::detail::noise<double>(A.row_shape(), 1, {}); }

using work = std::function<void()>;

double seconds_for(const work& task, int repeats) {
  backend::finish();
  const tools::timer timer;
  for (int k = 0; k < repeats; ++k) task();
  backend::finish();
  return timer.get() / repeats;
}

/// The medians of runs that take turns, after one each that compiles the kernels.
std::vector<double> median_seconds(const std::vector<work>& tasks) {
  for (const work& task : tasks) task();
  const double once = seconds_for(tasks[0], 1);
  const int repeats = static_cast<int>(std::clamp(0.005 / once, 1.0, 500.0));
  const std::size_t rounds = once > 0.05 ? 3 : 9;
  std::vector<std::vector<double>> samples(tasks.size());
  for (std::size_t k = 0; k < rounds * tasks.size(); ++k)
    samples[k % tasks.size()].push_back(seconds_for(tasks[k % tasks.size()], repeats));
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::sort(times.begin(), times.end());
    medians.push_back(times[rounds / 2]);
  }
  return medians;
}

void show_overhead(std::size_t side) {
  const spread_matrix A = laplacian(side);
  vector<double> b = right_side(A), y = b, local_b = mpi::local_part(b), local_y = mpi::local_part(y);
  const auto compare = [&](const char* name, const auto& task) {
    const auto times = median_seconds({[&] { task(A.local(), local_b, local_y); }, [&] { task(A, b, y); }});
    std::printf("%-12s %4zu^3  no MPI %9.4f ms  one rank %9.4f ms  ratio %.3f\n", name, side, 1e3 * times[0],
                1e3 * times[1], times[1] / times[0]);
  };
  compare("spmv", [](const auto& M, const auto& x, auto& out) { out = prod(M, x); });
  compare("dot", [](const auto&, const auto& x, auto& out) { static_cast<void>(double(inner_prod(x, out))); });
  compare("cg+jacobi", [](const auto& M, const auto& x, auto&) { solve(M, x, cg_tag(1e-8, 2000), jacobi_precond(M)); });
  compare("bicgstab", [](const auto& M, const auto& x, auto&) { solve(M, x, bicgstab_tag(1e-8, 100)); });
  compare("gmres30", [](const auto& M, const auto& x, auto&) { solve(M, x, gmres_tag(1e-8, 60, 30)); });
  compare("cg+amg", [](const auto& M, const auto& x, auto&) { solve(M, x, cg_tag(), amg_precond(M)); });
}

void show_counts(std::size_t side) {
  const mpi::communicator world;
  const spread_matrix A = laplacian(side);
  const vector<double> b = right_side(A);
  const auto count = [&](const char* name, const auto& make_tag, const auto& make) {
    const tools::timer timer;
    const auto M = make();
    const double setup = timer.get();
    const auto sent_by = [&](const auto& tag) {
      const mpi::traffic before = world.sent();
      solve(A, b, tag, M);
      const mpi::traffic& now = world.sent();
      return std::vector{now.all_reduces - before.all_reduces, now.all_gathers - before.all_gathers,
                         now.exchanges - before.exchanges, now.messages - before.messages,
                         now.message_bytes - before.message_bytes};
    };
    const auto few = sent_by(make_tag(0, 2)), more = sent_by(make_tag(0, 7));
    const auto each = [&](std::size_t k) { return static_cast<double>(world.max(more[k] - few[k])) / 5; };
    const double sent[] = {each(0), each(1), each(2), each(3), each(4)};
    const auto tag = make_tag(1e-8, 5000);
    const double seconds = seconds_for([&] { solve(A, b, tag, M); }, 1);
    if (world.rank() != 0) return;
    std::printf(
        "%-20s %4zu^3  ranks %d  iterations %4zu%s  set-up %7.3f s  solve %7.4f s  each iteration: "
        "%g all-reduces, %g all-gathers, %g exchanges, %g messages, %g bytes\n",
        name, side, world.size(), tag.iters(), tag.converged() ? "" : " (failed)", setup, seconds, sent[0], sent[1],
        sent[2], sent[3], sent[4]);
  };
  const auto cg = [](double tolerance, std::size_t limit) { return cg_tag(tolerance, limit); };
  const auto jacobi = [&] { return jacobi_precond(A); };
  const auto ilu0 = [&] {
    return mpi::schwarz_precond(A, [](const local_matrix& part) { return ilu0_precond<local_matrix>(part, {}); });
  };
  const auto amg = [&] { return mpi::schwarz_precond(A, [](const local_matrix& part) { return amg_precond(part); }); };
  count("cg+jacobi", cg, jacobi);
  count(
      "bicgstab+jacobi", [](double tolerance, std::size_t limit) { return bicgstab_tag(tolerance, limit); }, jacobi);
  count("cg+ilu0", cg, ilu0);
  count("cg+ilu0+coarse", cg, [&] { return mpi::coarse_corrected(A, ilu0()); });
  count("cg+local amg", cg, amg);
  count("cg+local amg+coarse", cg, [&] { return mpi::coarse_corrected(A, amg()); });
  count("cg+amg", cg, [&] { return amg_precond(A); });
}

// A rank that is its own neighbour on all six faces, so that one device does all the work of a halo. The boundary's
// entries are zeros.
class self_coupled : public mpi::detail::distributed_matrix<double> {
 public:
  self_coupled(const spread_matrix& A, std::size_t side) : distributed_matrix(A.row_partition(), A.row_partition()) {
    using namespace mpi::detail;
    std::vector<mpi::global_index> ghosts;
    std::vector<cl_uint> rows;
    host_csr<double> boundary;
    for (cl_uint i = 0; i < A.size1(); ++i) {
      for (const std::size_t at : {i % side, i / side % side, i / side / side}) {
        if (at != 0 && at + 1 != side) continue;
        boundary.columns.push_back(static_cast<unsigned>(ghosts.size()));
        ghosts.push_back(i);
      }
      if (ghosts.size() == boundary.offsets.back()) continue;
      boundary.offsets.push_back(static_cast<unsigned>(ghosts.size()));
      rows.push_back(i);
    }
    boundary.rows = rows.size();
    boundary.values.resize(boundary.cols = ghosts.size());
    vector<cl_uint> listed;
    copy(rows, listed);
    const mpi::partition& own = row_partition();
    const matrix_pattern pattern{own, own, local_numbering(own), {own, ghosts, {}}, listed.as_view()};
    parts_ = danube::detail::make_counted<matrix_parts>(std::make_shared<matrix_pattern>(pattern),
                                                        A.local().shared_storage(),
                                                        uploaded(boundary, {}).shared_storage(), context());
    parts_->pack();
  }

  scheduler::tree times(const scheduler::tree& x) const { return parts_->times(x); }
  auto as_map() const { return danube::detail::linear_map<double>::of_parts(parts_); }

 private:
  danube::detail::counted_ptr<const mpi::detail::matrix_parts> parts_;
};

// The cycle of several ranks, which `amg_precond` does not use on one.
struct distributed_cycle : mpi::detail::distributed_preconditioner<double> {
  explicit distributed_cycle(const spread_matrix& A) {
    use(danube::detail::make_counted<mpi::detail::cycle<double>>(A, amg_tag(), mpi::most_replicated_rows, nullptr), A);
  }
};

template <class Matrix, class Preconditioner>
double iteration_seconds(const Matrix& A, const vector<double>& b, const Preconditioner& M, std::size_t iterations) {
  const auto times =
      median_seconds({[&] { solve(A, b, cg_tag(0, 2 + iterations), M); }, [&] { solve(A, b, cg_tag(0, 2), M); }});
  return (times[0] - times[1]) / static_cast<double>(iterations);
}

void show_model(std::size_t side) {
  const spread_matrix A = laplacian(side);
  const self_coupled coupled(A, side);
  vector<double> b = right_side(A), y = b;
  scalar<double> total(1), used(0);
  const auto round_trip = [&] {
    total = static_cast<double>(total);
    used = 2 * total;
  };
  const auto times = median_seconds({[&] { y = prod(A, b); }, [&] { y = prod(coupled, b); }, round_trip});
  const jacobi_precond M(A);
  bench::measured_times t{static_cast<double>(side),
                          times[0],
                          times[1],
                          iteration_seconds(A, b, M, 40),
                          iteration_seconds(coupled, b, M, 40),
                          0,
                          times[2]};
  std::printf("%zu^3 rows, ms: product %.4f, with halo %.4f; CG %.4f, with halo %.4f; round trip %.4f\n", side,
              1e3 * t.product, 1e3 * t.product_with_halo, 1e3 * t.cg, 1e3 * t.cg_with_halo, 1e3 * t.round_trip);
  if (side <= 128) {  // the set-up of a larger one takes long
    const tools::timer timer;
    const distributed_cycle cycle(A);
    const double setup = timer.get();
    t.cg_with_cycle = iteration_seconds(A, b, cycle, 8);
    std::printf("CG with the distributed cycle %.4f ms, set-up %.2f s; with the cycle of one device %.4f ms\n",
                1e3 * t.cg_with_cycle, setup, 1e3 * iteration_seconds(A, b, amg_precond(A), 8));
  }
  bench::print_model(t);
}

}  // namespace

int main(int argc, char** argv) try {
  const mpi::environment environment;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const mpi::communicator world;
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode != "counts" && ((mode != "overhead" && mode != "model") || world.size() != 1))
    throw std::invalid_argument("usage: bench_mpi overhead|model [SIDE...] on one rank, or bench_mpi counts [SIDE...]");
  std::vector<std::size_t> sides;
  for (int k = 2; k < argc; ++k) sides.push_back(std::clamp<std::size_t>(std::stoul(argv[k]), 2, 800));
  if (sides.empty()) sides = {50};
  if (world.rank() == 0) std::printf("%s\n", ocl::current_device().name().c_str());
  for (const std::size_t side : sides) {
    (mode == "overhead" ? show_overhead : mode == "counts" ? show_counts : show_model)(side);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_mpi: %s\n", error.what());
  return 1;
}
