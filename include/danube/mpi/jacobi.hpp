// The Jacobi preconditioner of a distributed matrix. It needs no communication.
#pragma once

#include <utility>

#include "danube/mpi/sparse_matrix.hpp"
#include "danube/preconditioners/jacobi.hpp"

DANUBE_COLD_BEGIN
namespace danube::linalg {

/// Throws `zero_on_diagonal_exception` on all ranks, naming the global row, if a diagonal entry is zero or missing.
template <class T>
class jacobi_precond<mpi::sparse_matrix<T>> {
 public:
  explicit jacobi_precond(const mpi::sparse_matrix<T>& A, const jacobi_tag& tag = {}) : tag_(tag) { update(A); }

  void update(const mpi::sparse_matrix<T>& A) {
    diagonal_.own(A.together([&] {
      A.require_square("a preconditioner");
      const scheduler::view own = danube::detail::nonzero_diagonal(A.local().to_csr(), A.row_partition().first());
      vector<T> entries(mpi::detail::with_spread(own, A.row_shape().spread));
      if (tag_.takes_magnitudes) entries = element_abs(entries);
      return entries.as_view();
    }));
  }

  template <class X>
  auto applied_to(const X& r) const {
    return element_div(r, diagonal_);
  }

  void apply(vector_base<T>& v) const { v = applied_to(v); }

 private:
  jacobi_tag tag_;
  vector<T> diagonal_;
};

}  // namespace danube::linalg
DANUBE_COLD_END
