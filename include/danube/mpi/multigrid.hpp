// The preconditioners whose iteration counts stay level as ranks are added: multigrid, and its coarse levels as a
// correction to any other preconditioner.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "danube/mpi/cycle.hpp"
#include "danube/mpi/schwarz.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace mpi {

/// A coarse level with no more rows than this is given to every rank. The finest level never is.
inline constexpr std::size_t most_replicated_rows = 20000;

/// Applies M, corrects on the coarse levels of multigrid, and applies M again. It is Hermitian if A and M are.
/// All ranks must construct it. The tag's near-null-space vectors have this rank's entries.
template <class T>
class coarse_corrected : public detail::distributed_preconditioner<T> {
 public:
  /// M is any preconditioner for distributed vectors, and is copied.
  template <class Preconditioner>
  coarse_corrected(const sparse_matrix<T>& A, const Preconditioner& M, const linalg::amg_tag& tag = {},
                   std::size_t replicated_rows = most_replicated_rows) {
    A.together([&] {
      detail::cycle<T>::check_settings(A, tag, replicated_rows);
      const detail::any_preconditioner<T> smoother(std::make_shared<const Preconditioner>(M));
      this->use(detail::make_counted<detail::cycle<T>>(A, tag, replicated_rows, &smoother), A);
    });
  }
};

}  // namespace mpi

namespace linalg {

/// One V cycle over all ranks, which must construct it together. The tag's near-null-space vectors have this rank's
/// entries. On a single rank it is multigrid as without MPI.
template <class T>
class amg_precond<mpi::sparse_matrix<T>> : public mpi::detail::distributed_preconditioner<T> {
 public:
  explicit amg_precond(const mpi::sparse_matrix<T>& A, amg_tag tag = {},
                       std::size_t replicated_rows = mpi::most_replicated_rows)
      : tag_(std::move(tag)), replicated_rows_(replicated_rows) {
    update(A);
  }

  /// Sets up all levels again. If this throws, nothing has changed.
  void update(const mpi::sparse_matrix<T>& A) {
    std::size_t levels = 0, distributed = 1;
    const auto make_local = [&](const compressed_matrix<T>& whole) {
      amg_precond<compressed_matrix<T>> local(whole, tag_);
      levels = local.levels();
      return local;
    };
    const auto make = [&]() -> danube::detail::counted_ptr<const mpi::detail::distributed_operation> {
      mpi::detail::cycle<T>::check_settings(A, tag_, replicated_rows_);
      if (A.ranks().size() == 1)
        return danube::detail::make_counted<mpi::detail::schwarz_operation<T>>(A, make_local, mpi::schwarz_tag());
      const auto cycle = danube::detail::make_counted<mpi::detail::cycle<T>>(A, tag_, replicated_rows_, nullptr);
      levels = cycle->levels();
      distributed = cycle->distributed_levels();
      return cycle;
    };
    this->use(A.together(make), A);
    levels_ = levels;
    distributed_levels_ = distributed;
  }

  const amg_tag& tag() const { return tag_; }
  /// The number of levels with the finest, and of those among them that no rank has in full.
  std::size_t levels() const { return levels_; }
  std::size_t distributed_levels() const { return distributed_levels_; }

 private:
  amg_tag tag_;
  std::size_t replicated_rows_, levels_ = 0, distributed_levels_ = 0;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
