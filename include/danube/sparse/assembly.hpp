// Builds an ordered CSR matrix on the device from entries in any order. Duplicates are added in the order given.
//
// All steps work entry by entry, so that long rows cost no more than short ones. An entry travels as a key: its column
// in the high half and its original position in the low half.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>

#include "danube/dense/scan.hpp"
#include "danube/sparse/csr_arrays.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

inline constexpr device_specific::program_source index_search{R"cl(
// The first position from `low` to before `high` whose index is at least `wanted`, or else `high`.
static long first_at_least(global const uint* indices, long low, long high, long wanted) {
  ROLLED while (low < high) {
    const long middle = (low + high) / 2;
    if (indices[middle] < wanted) low = middle + 1; else high = middle;
  }
  return low;
})cl"};

inline constexpr device_specific::program_source assembly_kernels{R"cl(
#define RUN 32
#define COLUMN(key) (uint)((key) >> 32)

// A GPU's group takes 8 stretches of entries, and searches for each entry among the rows of its stretch only.
KERNEL write_row_ids(global const uint* offsets, long rows, long count, global uint* row_ids) {
#if CPU_SHAPE
  FOR_EACH(i, rows) for (long k = offsets[i], end = offsets[i + 1]; k < end; ++k) row_ids[k] = (uint)i;
#else
  local uint bounds[9];
  const long first = GROUP_ID * 8 * GROUP;
  for (int s = ITEM; s <= 8; s += GROUP) bounds[s] = (uint)first_at_least(offsets, 0, rows, first + s * GROUP + 1);
  SYNC;
  for (long s = 0, k = first + ITEM; s < 8 && k < count; ++s, k += GROUP)
    row_ids[k] = (uint)first_at_least(offsets, bounds[s], bounds[s + 1], k + 1) - 1;
#endif
}

// Gives each entry a place within its row. `facts` gets the complement of the first bad entry, and the longest row.
KERNEL count_triplets(global const uint* row_of, global const uint* column_of, long count, uint rows, uint cols,
                      global uint* lengths, global uint* places, global uint* facts) {
  local uint shared;
  if (ITEM == 0) shared = 0;
  SYNC;
  uint longest = 0;
  FOR_EACH(k, count) {
    if (row_of[k] >= rows || column_of[k] >= cols) {
      atomic_max(facts, ~(uint)k);
      break;
    }
#if CPU_SHAPE
    // An atomic operation is slow, so one serves all the neighbours in one row.
    uint run = 1;
    while (k + run < k_end && row_of[k + run] == row_of[k] && column_of[k + run] < cols) ++run;
    uint place = atomic_add(lengths + row_of[k], run);
    IN_ORDER for (; run > 1; --run) places[k++] = place++;
#else
    const uint place = atomic_inc(lengths + row_of[k]);
#endif
    places[k] = place;
    longest = max(longest, place + 1);
  }
  atomic_max(&shared, longest);
  SYNC;
  if (ITEM == 0) atomic_max(facts + 1, shared);
}

// Without `offsets`, the entries are in their rows already.
KERNEL place_keys(global const uint* row_of, global const uint* column_of, long count, global const uint* offsets,
                  global const uint* places, global ulong* keys) {
  FOR_EACH(k, count) keys[offsets ? offsets[row_of[k]] + places[k] : k] = (ulong)column_of[k] << 32 | k;
}

// Sorts each RUN keys of a row by counting the smaller ones.
KERNEL sort_runs(global const uint* offsets, global const uint* row_ids, long count, global const ulong* keys, global ulong* sorted) {
  FOR_EACH(k, count) {
    const long begin = k - (k - offsets[row_ids[k]]) % RUN, end = min(begin + RUN, (long)offsets[row_ids[k] + 1]);
#if CPU_SHAPE
    // Up to eight keys at once.
    if (k + 8 <= k_end) {
      const ulong8 own = vload8(0, keys + k);
      long8 smaller = 0;
      IN_ORDER for (long other = begin; other < end; ++other) smaller -= keys[other] < own;
      long ranks[8];
      vstore8(smaller, 0, ranks);
      const long taken = min(end - k, 8L);
      IN_ORDER for (long j = 0; j < taken; ++j) sorted[begin + ranks[j]] = keys[k + j];
      k += taken - 1;
      continue;
    }
#endif
    const ulong key = keys[k];
    long rank = begin;
    for (long other = begin; other < end; ++other) rank += keys[other] < key;
    sorted[rank] = key;
  }
}

// Merges pairs of sorted runs of 2^shift keys.
KERNEL merge_runs(global const uint* offsets, global const uint* row_ids, long count, uint shift, global const ulong* keys,
                  global ulong* merged) {
  FOR_EACH(k, count) {
    const long top = offsets[row_ids[k]], bottom = offsets[row_ids[k] + 1], run = (k - top) >> shift;
    const long other = min(top + ((run ^ 1) << shift), bottom);
    const ulong key = keys[k];
    long low = other, high = min(other + (1L << shift), bottom);
    while (low < high) {
      const long middle = (low + high) / 2;
      if (keys[middle] < key) low = middle + 1; else high = middle;
    }
    merged[k - ((run & 1) << shift) + low - other] = key;
  }
}

KERNEL mark_distinct(global const uint* row_ids, long count, global const ulong* keys, global uint* distinct) {
  FOR_EACH(k, count + 1)
    distinct[k] = k < count && (k == 0 || row_ids[k] != row_ids[k - 1] || COLUMN(keys[k]) != COLUMN(keys[k - 1]));
}

KERNEL add_duplicates(global const uint* offsets, long rows, long count, global const ulong* keys, global const uint* place,
                      global const T* values, global uint* new_offsets, global uint* new_columns, global T* new_values) {
  FOR_EACH(i, rows + 1) new_offsets[i] = place[offsets[i]];
  FOR_EACH(k, count) {
    if (place[k + 1] == place[k]) continue;
    T total = values[(uint)keys[k]];
    for (long next = k + 1; next < count && place[next + 1] == place[next]; ++next) total += values[(uint)keys[next]];
    new_columns[place[k]] = COLUMN(keys[k]);
    new_values[place[k]] = total;
  }
})cl",
                                                                  &index_search};

DANUBE_COLD csr_arrays empty_csr(element_type type, std::size_t rows, std::size_t cols, std::size_t room,
                                 const context& ctx) {
  csr_arrays A = allocate_csr(type, rows, cols, room, ctx);
  for (const auto* array : {&A.offsets, &A.columns, &A.values}) backend::memory_fill_zero(*array, 0, array->raw_size());
  return A;
}

/// Turns `count` lengths, followed by one more word, into offsets.
DANUBE_COLD void lengths_to_offsets(const backend::mem_handle& lengths, std::size_t count) {
  const scheduler::view all{lengths, element_type::u32, scheduler::shape::of_vector(count + 1), {0, 1, 0}};
  scan(all, all, false);
}

DANUBE_COLD cl_uint read_index(const backend::mem_handle& indices, std::size_t position) {
  cl_uint index = 0;
  backend::memory_read(indices, 4 * position, 4, &index);
  return index;
}

/// Runs a kernel whose longest `FOR_EACH` loop has `count` steps, with the element type and in the context of A.
DANUBE_OUTLINE void launch_for(const csr_arrays& A, const device_specific::program_source& program, const char* kernel,
                               std::size_t count, std::initializer_list<backend::argument> arguments) {
  launch(A.context(), program, kernel, A.type, device_specific::profile_of(A.context()).groups_for(count), arguments);
}

/// Uninitialised arrays of A's type and context for `cols` columns, under the offsets of `rows` rows.
DANUBE_OUTLINE csr_arrays csr_under(const backend::mem_handle& offsets, const csr_arrays& A, std::size_t rows,
                                    std::size_t cols) {
  csr_arrays result = allocate_csr(A.type, 0, cols, read_index(offsets, rows), A.context());
  result.rows = rows;
  result.offsets = offsets;
  return result;
}

/// The row of each of the first `entries` entries.
DANUBE_COLD backend::mem_handle row_ids_of(const csr_arrays& A, std::size_t entries) {
  using namespace device_specific;
  backend::mem_handle ids = backend::allocate(4 * entries, A.context());
  if (entries == 0) return ids;
  const profile device = profile_of(A.context());
  launch(A.context(), assembly_kernels, "write_row_ids", A.type,
         device.is_cpu() ? device.groups_for(A.rows) : divide_up(entries, 8 * device.group_size),
         {A.offsets, as_long(A.rows), as_long(entries), ids});
  return ids;
}

/// Entries that are in their rows: `A.nnz` keys under `A.offsets`, which refer to `A.values`.
class keyed_entries {
 public:
  DANUBE_COLD keyed_entries(csr_arrays A, backend::mem_handle keys)
      : A_(std::move(A)), keys_(std::move(keys)), row_ids_(row_ids_of(A_, A_.nnz)) {}

  DANUBE_COLD keyed_entries& sort(std::size_t longest_row) {
    using device_specific::as_long;
    backend::mem_handle other = backend::allocate(keys_.raw_size(), A_.context());
    run("sort_runs", {A_.offsets, row_ids_, as_long(A_.nnz), keys_, other});
    keys_.swap(other);
    for (cl_uint shift = 5; std::size_t{1} << shift < longest_row; ++shift) {
      run("merge_runs", {A_.offsets, row_ids_, as_long(A_.nnz), shift, keys_, other});
      keys_.swap(other);
    }
    return *this;
  }

  const csr_arrays& arrays() const { return A_; }
  const backend::mem_handle& keys() const { return keys_; }

  /// For each sorted key and for their end, the number of distinct entries that begin before it.
  DANUBE_COLD backend::mem_handle distinct_places() const {
    backend::mem_handle places = backend::allocate(4 * (A_.nnz + 1), A_.context());
    run("mark_distinct", {row_ids_, device_specific::as_long(A_.nnz), keys_, places});
    lengths_to_offsets(places, A_.nnz);
    return places;
  }

  /// The matrix, once the keys are sorted.
  DANUBE_COLD csr_arrays add_duplicates() const {
    using device_specific::as_long;
    const backend::mem_handle places = distinct_places();
    csr_arrays result = allocate_csr(A_.type, A_.rows, A_.cols, read_index(places, A_.nnz), A_.context());
    run("add_duplicates", {A_.offsets, as_long(A_.rows), as_long(A_.nnz), keys_, places, A_.values, result.offsets,
                           result.columns, result.values});
    return result;
  }

 private:
  void run(const char* kernel, std::initializer_list<backend::argument> arguments) const {
    launch_for(A_, assembly_kernels, kernel, A_.nnz + A_.rows, arguments);
  }

  csr_arrays A_;
  backend::mem_handle keys_, row_ids_;
};

/// The same matrix with ascending columns and no duplicates.
DANUBE_COLD csr_arrays ordered_csr(csr_arrays A, const csr_structure& structure) {
  using namespace device_specific;
  A.nnz = structure.entries;
  if (structure.ordered) return A;
  const backend::mem_handle keys = backend::allocate(8 * A.nnz, A.context()), none;
  launch_for(A, assembly_kernels, "place_keys", A.nnz, {none, A.columns, as_long(A.nnz), none, none, keys});
  return keyed_entries(A, keys).sort(structure.longest_row).add_duplicates();
}

/// `count` entries, as packed arrays of 32-bit rows, 32-bit columns and values.
struct device_triplets {
  element_type type;
  std::size_t count;
  backend::mem_handle rows, columns, values;
};

DANUBE_COLD device_triplets upload_triplets(element_type type, const void* rows, const void* columns,
                                            const void* values, std::size_t count, const context& ctx) {
  device_triplets entries{type, count, backend::allocate(4 * count, ctx), backend::allocate(4 * count, ctx),
                          allocate_view(type, scheduler::shape::of_vector(count), ctx).memory};
  backend::memory_write(entries.rows, 0, 4 * count, rows);
  backend::memory_write(entries.columns, 0, 4 * count, columns);
  backend::memory_write(entries.values, 0, size_of(type) * count, values);
  return entries;
}

/// There is at least one entry.
DANUBE_COLD keyed_entries sorted_triplets(const device_triplets& entries, std::size_t rows, std::size_t cols,
                                          const context& ctx) {
  using namespace device_specific;
  require_sparse_sizes(rows, cols, entries.count);
  csr_arrays A = empty_csr(entries.type, rows, cols, 0, ctx);
  const profile device = profile_of(ctx);
  backend::mem_handle places = backend::allocate(4 * entries.count, ctx);
  device_counters<2> counters(ctx);
  launch(ctx, assembly_kernels, "count_triplets", A.type, device.resident_groups_for(entries.count),
         {entries.rows, entries.columns, as_long(entries.count), static_cast<cl_uint>(rows), static_cast<cl_uint>(cols),
          A.offsets, places, counters.memory()});
  const cl_uint* facts = counters.read();
  if (facts[0] != 0) {
    fail<std::out_of_range>(
        "entry $0 at ($1, $2) lies outside the $3 x $4 matrix",
        {~facts[0], read_index(entries.rows, ~facts[0]), read_index(entries.columns, ~facts[0]), rows, cols});
  }
  lengths_to_offsets(A.offsets, rows);
  backend::mem_handle keys = backend::allocate(8 * entries.count, ctx);
  launch_for(A, assembly_kernels, "place_keys", entries.count,
             {entries.rows, entries.columns, as_long(entries.count), A.offsets, places, keys});
  places = {};
  A.nnz = entries.count;
  A.values = entries.values;
  return keyed_entries(A, std::move(keys)).sort(facts[1]);
}

DANUBE_COLD csr_arrays assemble(const device_triplets& entries, std::size_t rows, std::size_t cols,
                                const context& ctx) {
  if (entries.count == 0) return empty_csr(entries.type, rows, cols, 0, ctx);
  return sorted_triplets(entries, rows, cols, ctx).add_duplicates();
}

}  // namespace danube::detail
DANUBE_COLD_END
