// The kinds of work: for each, its operands, its timing, the bytes it must move and the host's check of its result.
#pragma once

#include <cstddef>
#include <functional>

#include "harness/timing.hpp"
#include "peers/peer.hpp"

namespace bench {

/// The byte counts of all workloads, in words.
inline constexpr const char* byte_model =
    "Bytes: each dense operand once; a sparse matrix as CSR with 32-bit indices; A A as A and the row that each entry "
    "selects;\nan iteration of CG as one matrix and 11 vectors (13 with Jacobi), of BiCGStab as two and 20, of "
    "GMRES(30) as one and 37.\nPacked layouts, mixed precision and problems that fit a cache can exceed 100%.\n"
    "Packing: the layout; the time to pack, in plain CSR products; the memory added, relative to the CSR arrays.\n";

struct verdict {
  bool correct = false;
  /// Solves only: the host's ||b - A x|| / ||b||.
  double residual = 0;
};

struct workload {
  std::function<operation(peer&)> prepare;
  std::function<verdict(const host_vector&)> check;
  schedule timing;
  /// Per call, or per iteration of a solve.
  double bytes = 0;
  /// Each batch starts with a newly uploaded matrix, and the figure is the time of the whole batch.
  bool from_upload = false;
  /// Optional: the packing that precedes the work.
  std::function<packing(peer&)> prepare_packing = nullptr;
};

workload triad_workload(std::size_t n);
workload dot_workload(std::size_t n);
workload expression_workload(std::size_t n);
workload gemv_workload(std::size_t n);

// The matrix must outlive these.
workload spmv_workload(const csr_matrix& a, precision type);
/// The first `products` products with a matrix, all kernels being compiled already.
workload first_products_workload(const csr_matrix& a, int products);
workload spgemm_workload(const csr_matrix& a);
/// The median of `solves` solves that follow a first one.
workload solve_workload(const csr_matrix& a, solver method, preconditioner kind, int solves);

}  // namespace bench
