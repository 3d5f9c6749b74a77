// danube-solve-mpi: danube-solve with the rows spread over MPI ranks. See docs/danube-solve.md.
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "danube/mpi/mpi.hpp"
#include "solve/distributed_system.hpp"
#include "solve/run.hpp"

namespace solve {
namespace {

template <class Work, class Preconditioner>
held_preconditioner<Work> held(Preconditioner M) {
  return held_preconditioner<Work>::of(std::make_shared<const Preconditioner>(std::move(M)));
}

/// Jacobi and multigrid work on the whole matrix. The others work on each rank's part, as do these two if asked to.
template <class Work>
held_preconditioner<Work> distributed_preconditioner(const mpi::sparse_matrix<Work>& A, const options& chosen,
                                                     report& result) {
  using matrix = mpi::sparse_matrix<Work>;
  const preconditioner_settings settings = chosen.for_preconditioner();
  if (chosen.preconditioner == no_preconditioner::name) return {};
  if (A.size1() != A.size2()) refuse("$0 needs a square matrix", {chosen.preconditioner});
  if (chosen.overlap == 0 && !chosen.corrects_coarsely) {
    if (chosen.preconditioner == jacobi::name)
      return held<Work>(linalg::jacobi_precond<matrix>(A, jacobi::tag(settings)));
    if (chosen.preconditioner == multigrid::name)
      return held<Work>(linalg::amg_precond<matrix>(A, multigrid::tag(settings)));
  }
  mpi::schwarz_tag tag{chosen.overlap};
  solvers::select(chosen.solver, [&](auto solver) { tag.is_restricted = !solver.needs_hermitian; });
  const auto make_local = [&](const auto& part) { return on_device<Work>::make_preconditioner(part, chosen); };
  const mpi::schwarz_precond<Work> local(A, make_local, tag);
  danube::detail::append(result.ranks, "; additive Schwarz with overlap $0$1",
                         {chosen.overlap, chosen.corrects_coarsely ? " and a coarse correction" : ""});
  if (!chosen.corrects_coarsely) return held<Work>(local);
  try {
    return held<Work>(mpi::coarse_corrected<Work>(A, local, multigrid::tag(settings)));
  } catch (const danube::zero_on_diagonal_exception& error) {
    refuse("--coarse-correction does not apply: $0", {error.what()});
  }
}

struct all_ranks {
  using reader = mpi::market_reader;
  template <class T>
  using system = distributed_system<T>;

  const mpi::communicator world;
  const program_traits traits{"danube-solve-mpi", true, world.rank() == 0};

  template <class Work>
  struct problem final : spread_matrix<Work> {
    mpi::sparse_matrix<Work> A;
    danube::vector<Work> b;
    held_preconditioner<Work> M;

    template <class T>
    problem(const distributed_system<T>& given, const options& chosen, report& result)
        : A(given.row_partition, given.column_partition, given.template own_rows<Work>()),
          b(mpi::make_vector(given.row_partition, converted<Work>(given.b))) {
      const mpi::communicator& ranks = A.ranks();
      result.ranks = danube::detail::text(
          "$0, each with at most $1 rows and $2 ghosts",
          {ranks.size(), ranks.max<mpi::global_index>(b.size()), ranks.max<mpi::global_index>(A.ghosts())});
      M = distributed_preconditioner(A, chosen, result);
    }

    void solve(danube::vector<Work>& x, const attempt& call) const { on_device<Work>::solve(*this, b, M, x, call); }
    const char* layout_name() const { return A.local().layout_name(); }

    danube::scheduler::shape row_shape() const override { return A.row_shape(); }
    danube::scheduler::shape column_shape() const override { return A.column_shape(); }
    danube::detail::linear_map<Work> as_map() const override { return A.as_map(); }
    danube::detail::linear_map<Work> transposed_map() const override { return A.transposed_map(); }
  };

  danube::ocl::device device(const options& chosen) const {
    chosen_device(chosen);
    return mpi::own_device(world, chosen.device);
  }

  template <class T>
  std::vector<T> whole(std::vector<T> x) const {
    return world.gather(std::move(x));
  }

  /// The lowest rank that failed tells why.
  int report_shared(const mpi::shared_error& error) const {
    std::int64_t status = 0;
    try {
      if (error.original()) std::rethrow_exception(error.original());
    } catch (...) {
      const std::string name =
          danube::detail::text(world.rank() == 0 ? "$0" : "$0: rank $1", {traits.name, world.rank()});
      status = report_failure(name.c_str());
    }
    return static_cast<int>(world.max(status));
  }
};

}  // namespace
}  // namespace solve

int main(int argc, char** argv) try {
  const danube::mpi::runtime runtime;
  const solve::all_ranks program;
  try {
    return program.world.together([&] { return solve::run(program, argc, argv); });
  } catch (const danube::mpi::shared_error& error) {
    return program.report_shared(error);
  }
} catch (...) {
  return solve::report_failure("danube-solve-mpi");
}
