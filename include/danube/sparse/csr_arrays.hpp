// A matrix in compressed sparse rows on the device, and what can be read off it in one pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "danube/dense/storage.hpp"
#include "danube/device_specific/launch.hpp"

namespace danube::detail {

struct csr_arrays {
  element_type type = element_type::f32;
  std::size_t rows = 0, cols = 0;
  std::size_t nnz = 0;  ///< The entries that `columns` and `values` hold; the offsets may use fewer.
  backend::mem_handle offsets, columns, values;

  DANUBE_TRIVIAL const danube::context& context() const { return offsets.context(); }
  DANUBE_TRIVIAL scheduler::shape extent() const { return scheduler::shape::of_matrix(rows, cols); }
  DANUBE_COLD std::size_t bytes() const { return 4 * (rows + 1) + nnz * (4 + size_of(type)); }
};

struct csr_structure {
  std::size_t entries = 0;
  std::size_t longest_row = 0;
  /// Whether the columns of each row strictly ascend.
  bool ordered = true;
  /// The largest width, up to 8, such that all rows consist of runs of that many neighbouring columns.
  unsigned run = 1;
};

DANUBE_COLD_BEGIN

inline constexpr std::size_t max_sparse_index = UINT32_MAX;

DANUBE_COLD void require_sparse_sizes(std::size_t rows, std::size_t cols, std::size_t nnz) {
  if (rows >= max_sparse_index || cols >= max_sparse_index || nnz > max_sparse_index) {
    fail<std::length_error>("a sparse matrix of $0 x $1 with $2 entries is beyond the limit of 32-bit indices",
                            {rows, cols, nnz});
  }
}

/// Arrays with room for `nnz` entries, all uninitialised.
DANUBE_COLD csr_arrays allocate_csr(element_type type, std::size_t rows, std::size_t cols, std::size_t nnz,
                                    const context& ctx) {
  require_sparse_sizes(rows, cols, nnz);
  return {type,
          rows,
          cols,
          nnz,
          backend::allocate(rows == 0 ? 0 : 4 * (rows + 1), ctx),
          backend::allocate(4 * nnz, ctx),
          allocate_view(type, scheduler::shape::of_vector(nnz), ctx).memory};
}

/// Copies the offsets and `from.nnz` entries.
DANUBE_COLD void copy_csr(const csr_arrays& from, const csr_arrays& to) {
  backend::memory_copy(from.offsets, to.offsets, 0, 0, from.rows == 0 ? 0 : 4 * (from.rows + 1));
  backend::memory_copy(from.columns, to.columns, 0, 0, 4 * from.nnz);
  backend::memory_copy(from.values, to.values, 0, 0, size_of(from.type) * from.nnz);
}

DANUBE_COLD csr_arrays duplicated(const csr_arrays& A, const context& ctx) {
  csr_arrays copy = allocate_csr(A.type, A.rows, A.cols, A.nnz, ctx);
  copy_csr(A, copy);
  return copy;
}

/// A few counters that kernels update atomically, which for integers gives the same result in any order.
template <std::size_t Count>
class device_counters {
 public:
  explicit device_counters(const context& ctx) : memory_(backend::allocate(sizeof values_, ctx.opencl_context())) {
    backend::memory_fill_zero(memory_, 0, sizeof values_);
  }
  const backend::mem_handle& memory() const { return memory_; }

  const cl_uint* read() {
    backend::memory_read(memory_, 0, sizeof values_, values_);
    return values_;
  }

 private:
  backend::mem_handle memory_;
  cl_uint values_[Count] = {};
};

// FIRST keeps the least position as the largest complement, so that all counters start from zero.
inline constexpr device_specific::program_source csr_inspection{R"cl(
#define FIRST(counter, position) counter = max(counter, ~(uint)(position))

// The widths from 2 to 8, as bits, of which the position is no multiple.
static uint misfits(uint position) {
  uint bits = 0;
  UNROLL for (uint width = 2; width <= 8; ++width) bits |= position % width != 0 ? 1u << width : 0;
  return bits;
}

// Rows are ordered if columns fail to ascend only where a row begins; both are counted without walking any row.
KERNEL inspect_csr(global const uint* offsets, global const uint* columns, long rows, uint cols, uint nnz, global uint* facts) {
  local uint shared[5];
  if (ITEM == 0) for (int k = 0; k < 5; ++k) shared[k] = 0;
  SYNC;
  const uint entries = min(offsets[rows], nnz);
  uint bad_row = 0, bad_entry = 0, longest = 0, descents = 0, misfit = 0;
  FOR_EACH(i, rows) {
    const uint begin = offsets[i], end = offsets[i + 1];
    if (end < begin || end > nnz || (i == 0 && begin != 0)) {
      FIRST(bad_row, i);
    } else if (begin < end) {
      longest = max(longest, end - begin);
      if (begin > 0) descents -= columns[begin] <= columns[begin - 1];
      if (misfit != 0x1fc) misfit |= misfits(end);
    }
  }
  bool looks_closely = true;
#if CPU_SHAPE
  // The usual matrix has no bad entry and soon shows that it has no runs, which leaves a loop that vectorises.
  const long first = (long)entries * GROUP_ID / GROUPS, last = (long)entries * (GROUP_ID + 1) / GROUPS;
  for (long k = max(first, 1L); k < last && misfit != 0x1fc; ++k) if (columns[k] != columns[k - 1] + 1) misfit |= misfits((uint)k);
  uint highest = first < last ? columns[first] : 0, falls = 0;
  INDEPENDENT for (long k = max(first, 1L); k < last; ++k) {
    highest = max(highest, columns[k]);
    falls += columns[k] <= columns[k - 1];
  }
  looks_closely = highest >= cols;
  if (!looks_closely) descents += falls;
#endif
  if (looks_closely) FOR_EACH(k, (long)entries) {
    const uint column = columns[k], before = columns[max(k - 1, 0L)];
    if (column >= cols) FIRST(bad_entry, k);
    descents += k > 0 && column <= before;
    if (misfit != 0x1fc && column != before + 1) misfit |= misfits((uint)k);
  }
  if (bad_row != 0) atomic_max(shared, bad_row);
  if (bad_entry != 0) atomic_max(shared + 1, bad_entry);
  atomic_max(shared + 2, longest);
  atomic_add(shared + 3, descents);
  atomic_or(shared + 4, misfit);
  SYNC;
  if (ITEM != 0) return;
  for (int k = 0; k < 3; ++k) if (shared[k] != 0) atomic_max(facts + k, shared[k]);
  atomic_add(facts + 3, shared[3]);
  atomic_or(facts + 4, shared[4]);
  if (GROUP_ID == 0) facts[5] = entries;
}

#define SLOTS 64
#define BIAS 0x80000000u
#define INSERT(table, key, done) \
  ROLLED for (uint tries = 0, slot = (key) * 0x9e3779b1u >> 26; tries < SLOTS && !done; ++tries, slot = (slot + 1) % SLOTS) { \
    const uint held = atomic_cmpxchg(table + slot, 0, key); \
    done = held == 0 || held == (key); \
  }

// Fills a hash set with the biased distances from the main diagonal; found[SLOTS] is set if there are too many.
// A row shaped like the one above it adds nothing.
KERNEL find_diagonals(global const uint* offsets, global const uint* columns, long rows, global uint* found) {
  local uint shared[SLOTS + 1];
  ROLLED for (int slot = ITEM; slot <= SLOTS; slot += GROUP) shared[slot] = 0;
  SYNC;
  bool fits = true;
  FOR_EACH(i, rows) {
    const uint begin = offsets[i], length = offsets[i + 1] - begin;
    bool repeats = i > 0 && begin - offsets[max(i - 1, 0L)] == length;
    if (repeats) _Pragma("unroll 2") for (uint k = begin; k < begin + length; ++k) repeats &= columns[k] == columns[k - length] + 1;
    ROLLED for (uint k = begin; k < begin + length && fits && !repeats; ++k) {
      const uint key = columns[k] - (uint)i + BIAS;
      fits = false;
      INSERT(shared, key, fits)
    }
    if (!fits) break;
  }
  if (!fits) atomic_or(shared + SLOTS, 1);
  SYNC;
  fits = shared[SLOTS] == 0;
  ROLLED for (int own = ITEM; own < SLOTS && fits; own += GROUP) {
    const uint key = shared[own];
    fits = key == 0;
    INSERT(found, key, fits)
  }
  if (!fits && (shared[SLOTS] == 0 || ITEM == 0)) atomic_or(found + SLOTS, 1);
}

KERNEL csr_diagonal(global const uint* offsets, global const uint* columns, global const T* values, long size,
                    global T* out, long offset, long step, global uint* first_zero) {
  uint zero = 0;
  FOR_EACH(i, size) {
    uint begin = offsets[i], end = offsets[i + 1];
    while (end - begin > 8) {
      const uint middle = begin + (end - begin) / 2;
      if (columns[middle] > i) end = middle; else begin = middle;
    }
    T entry = 0;
    for (uint k = begin; k < end; ++k) if (columns[k] == i) entry = values[k];
    out[offset + i * step] = entry;
#if IS_COMPLEX
    if (entry.x == 0 && entry.y == 0) FIRST(zero, i);
#else
    if (entry == 0) FIRST(zero, i);
#endif
  }
  if (zero != 0) atomic_max(first_zero, zero);
})cl"};

[[noreturn]] DANUBE_COLD void fail_structure(const csr_arrays& A, cl_uint bad_row, cl_uint bad_entry) {
  cl_uint found[2] = {};
  if (bad_row != 0) {
    backend::memory_read(A.offsets, std::size_t{4} * ~bad_row, 8, found);
    fail<std::out_of_range>(
        "row $0 runs from offset $1 to $2, but offsets must ascend from 0 to at most the $3 entries",
        {~bad_row, found[0], found[1], A.nnz});
  }
  backend::memory_read(A.columns, std::size_t{4} * ~bad_entry, 4, found);
  fail<std::out_of_range>("entry $0 has column index $1, but the matrix has $2 columns",
                          {~bad_entry, found[0], A.cols});
}

/// Throws unless the arrays hold a matrix.
DANUBE_COLD csr_structure inspect(const csr_arrays& A) {
  using namespace device_specific;
  if (A.rows == 0 && A.nnz > 0) fail<std::out_of_range>("a matrix without rows cannot have $0 entries", {A.nnz});
  if (A.rows == 0) return {};
  if (A.offsets.raw_size() / 4 <= A.rows || A.columns.raw_size() / 4 < A.nnz ||
      A.values.raw_size() / size_of(A.type) < A.nnz) {
    fail<std::out_of_range>("the buffers are too small for $0 rows and $1 entries", {A.rows, A.nnz});
  }
  const context ctx = A.context();
  const profile device = profile_of(ctx);
  device_counters<6> counters(ctx);
  launch(ctx, csr_inspection, "inspect_csr", A.type, device.resident_groups_for(A.nnz + A.rows),
         {A.offsets, A.columns, as_long(A.rows), static_cast<cl_uint>(A.cols), static_cast<cl_uint>(A.nnz),
          counters.memory()});
  const cl_uint* facts = counters.read();
  if (facts[0] != 0 || facts[1] != 0) fail_structure(A, facts[0], facts[1]);
  unsigned run = 8;
  while ((facts[4] >> run & 1U) != 0) --run;
  return {facts[5], facts[2], facts[3] == 0, run};
}

/// Writes the main diagonal of an ordered matrix, and counts in `first_zero` the complement of the first row in which
/// it is zero.
DANUBE_COLD void write_diagonal(const csr_arrays& A, const scheduler::view& out, const device_counters<1>& first_zero) {
  using namespace device_specific;
  if (out.extent.empty()) return;
  launch(A.context(), csr_inspection, "csr_diagonal", A.type, profile_of(A.context()).groups_for(out.extent.rows),
         {A.offsets, A.columns, A.values, as_long(out.extent.rows), out.memory, as_long(out.at.offset),
          as_long(out.at.row_step), first_zero.memory()});
}

}  // namespace danube::detail
DANUBE_COLD_END
