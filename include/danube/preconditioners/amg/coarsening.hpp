// Chooses the coarse points of a level as a maximal independent set in the graph of its strong connections: at distance
// two for aggregation (N. Bell, S. Dalton and L. Olson, 2012), at distance one for classical coarsening.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/preconditioners/amg/formulas.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

inline constexpr device_specific::program_source strength_source{R"cl(
#define NONE UINT_MAX
#define IS_STRONG(value, limit) ((value) < 0 && -(value) >= (limit))
)cl",
                                                                 &common_source};

// A node's key is 0 once it is ruled out, ROOT once it is chosen, and otherwise a priority of its own. Each kernel
// reads its neighbours in an array that it does not write, so the order of the items cannot matter.
inline constexpr device_specific::program_source coarsening_kernels{R"cl(
#define ROOT UINT_MAX

KERNEL amg_node_triplets(MATRIX, uint block, global uint* node_rows, global uint* node_columns, global T* weights) {
  FOR_EACH(i, rows) FOR_ROW(k, i) {
    node_rows[k] = (uint)i / block;
    node_columns[k] = columns[k] / block;
    weights[k] = columns[k] / block == (uint)i / block ? 0 : -values[k] * values[k];
  }
}

KERNEL amg_strength_limits(MATRIX, T threshold, global T* limits) {
  FOR_EACH(i, rows) {
    T strongest = 0;
    FOR_ROW(k, i) strongest = fmax(strongest, -values[k]);
    limits[i] = threshold * strongest;
  }
}

// An edge must be strong for both of its ends; any other leads back to its own node.
KERNEL amg_strong_edges(MATRIX, global const T* limits, global uint* edges, global uint* keys) {
  FOR_EACH(i, rows) {
    bool has_edge = false;
    FOR_ROW(k, i) {
      const bool is_edge = IS_STRONG(values[k], fmax(limits[i], limits[columns[k]]));
      edges[k] = is_edge ? columns[k] : (uint)i;
      has_edge |= is_edge;
    }
    keys[i] = has_edge ? shuffled((uint)i) + 1 : 0;
  }
}

static uint highest_around(global const uint* offsets, global const uint* edges, global const uint* keys, long i) {
  uint highest = keys[i];
  FOR_ROW(k, i) highest = max(highest, keys[edges[k]]);
  return highest;
}

KERNEL amg_spread_keys(global const uint* offsets, global const uint* edges, long rows, uint round, int is_far,
                       global const uint* keys, global uint* seen) {
  FOR_EACH(i, rows) {
    if (round == 1 || (seen[i] != ROOT && seen[i] != 0)) seen[i] = is_far ? highest_around(offsets, edges, keys, i) : keys[i];
  }
}

KERNEL amg_decide_roots(global const uint* offsets, global const uint* edges, long rows, uint round, global const uint* seen,
                        global uint* keys, global uint* last_open_round) {
  FOR_EACH(i, rows) {
    if (keys[i] == 0 || keys[i] == ROOT) continue;
    const uint highest = seen[i] == ROOT ? ROOT : highest_around(offsets, edges, seen, i);
    if (highest == keys[i]) keys[i] = ROOT;
    else if (highest == ROOT) keys[i] = 0;
    else if (last_open_round) atomic_max(last_open_round, round);
  }
}

KERNEL amg_mark_roots(long rows, global const uint* keys, global uint* marks) {
  FOR_EACH(i, rows + 1) marks[i] = i < rows && keys[i] == ROOT;
}

KERNEL amg_number_roots(long rows, global const uint* numbers, global uint* owners) {
  FOR_EACH(i, rows) owners[i] = numbers[i + 1] != numbers[i] ? numbers[i] : NONE;
}

// A free node joins the aggregate of its strongest neighbour that has one.
KERNEL amg_join(MATRIX, global const T* limits, global const uint* owners, global uint* new_owners) {
  FOR_EACH(i, rows) {
    uint owner = owners[i];
    T limit = limits[i];
    if (owner == NONE) FOR_ROW(k, i) {
      if (!IS_STRONG(values[k], limit) || owners[columns[k]] == NONE) continue;
      limit = -values[k];
      owner = owners[columns[k]];
    }
    new_owners[i] = owner;
  }
})cl",
                                                                    &strength_source};

struct coarsening {
  /// For each node, its aggregate or its number as a coarse point; or else the largest index.
  mem_handle owners;
  std::size_t count = 0;
  /// For each node, the least magnitude of a strong entry.
  mem_handle limits;
};

/// A matrix with a row for each node, whose entries are minus the squared norms of A's blocks off the diagonal.
inline csr_arrays node_graph(const csr_arrays& A, std::size_t block) {
  const context ctx = A.context();
  const device_triplets entries{A.type, A.nnz, backend::allocate(4 * A.nnz, ctx), backend::allocate(4 * A.nnz, ctx),
                                new_vector(A.type, A.nnz, ctx).memory};
  launch_over_rows(A, coarsening_kernels, "amg_node_triplets",
                   {A.offsets, A.columns, A.values, as_long(A.rows), static_cast<cl_uint>(block), entries.rows,
                    entries.columns, entries.values});
  return assemble(entries, A.rows / block, A.rows / block, ctx);
}

/// The keys of a maximal independent set. Every round decides at least the node of the highest priority.
inline mem_handle independent_set(const csr_arrays& A, const mem_handle& limits, bool is_far) {
  const context ctx = A.context();
  const cl_long rows = as_long(A.rows);
  const mem_handle edges = backend::allocate(4 * A.nnz, ctx), seen = backend::allocate(4 * A.rows, ctx), none;
  mem_handle keys = backend::allocate(4 * A.rows, ctx);
  launch_over_rows(A, coarsening_kernels, "amg_strong_edges",
                   {A.offsets, A.columns, A.values, rows, limits, edges, keys});
  device_counters<1> last_open_round(ctx);
  for (cl_uint round = 1;; ++round) {
    const bool looks = round >= 7 && round % 2 == 1;
    launch_for(A, coarsening_kernels, "amg_spread_keys", A.rows,
               {A.offsets, edges, rows, round, cl_int{is_far}, keys, seen});
    launch_for(A, coarsening_kernels, "amg_decide_roots", A.rows,
               {A.offsets, edges, rows, round, seen, keys, looks ? last_open_round.memory() : none});
    if (looks && *last_open_round.read() != round) return keys;
  }
}

/// Only negative entries connect. Nodes without any strong connection are left to the smoother.
inline coarsening coarsen(const csr_arrays& A, double threshold, bool aggregates) {
  if (A.rows > std::size_t{1} << 30U) fail<std::length_error>("multigrid takes at most 2^30 rows, not $0", {A.rows});
  const context ctx = A.context();
  const cl_long rows = as_long(A.rows);
  const mem_handle limits = new_vector(A.type, A.rows, ctx).memory;
  launch_over_rows(A, coarsening_kernels, "amg_strength_limits",
                   {A.offsets, A.columns, A.values, rows, number_argument(A.type, threshold), limits});
  mem_handle spare = independent_set(A, limits, aggregates), owners = backend::allocate(4 * A.rows, ctx);
  const mem_handle numbers = backend::allocate(4 * (A.rows + 1), ctx);
  launch_for(A, coarsening_kernels, "amg_mark_roots", A.rows, {rows, spare, numbers});
  lengths_to_offsets(numbers, A.rows);
  launch_for(A, coarsening_kernels, "amg_number_roots", A.rows, {rows, numbers, owners});
  // The third pass takes in nodes whose connections are strong for them alone.
  for (int pass = 0; aggregates && pass < 3; ++pass) {
    launch_over_rows(A, coarsening_kernels, "amg_join", {A.offsets, A.columns, A.values, rows, limits, owners, spare});
    owners.swap(spare);
  }
  return {owners, read_index(numbers, A.rows), limits};
}

}  // namespace danube::detail::amg
DANUBE_COLD_END
