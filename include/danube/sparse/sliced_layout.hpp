// The packed layout for irregular rows on a GPU. The rows of a window, one group's worth, are sorted by length and
// stored in slices of 32, entry by entry side by side (SELL-C-sigma; M. Kreutzer et al., 2014).
//
// A column takes 16 bits: one of the window's 64 pages, and a place among that page's 1024 columns. Where all rows
// consist of runs of neighbouring columns, as with several unknowns at each node, only a run's first column is stored.
// A window that touches more pages reads its columns from the CSR array.
#pragma once

#include <cstddef>

#include "danube/scheduler/row_loop.hpp"
#include "danube/sparse/csr_layout.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

// A row is described by its length in runs, times 256, plus its place in the window. Pages are kept plus one while the
// table is a hash set; a window without a table has UINT_MAX throughout.
inline constexpr device_specific::program_source sliced_packing{R"cl(
#define PAGES 64
#define HOME(page) ((page) * 0x9e3779b1u >> 26)

// `facts` counts the lines of 32 runs, as windows claim them, and the windows without a table.
KERNEL sort_windows(global const uint* offsets, global const uint* columns, long rows, uint run, global ushort* described,
                    global uint* slice_starts, global uint* pages, global uint* facts) {
  local uint keys[GROUP], table[PAGES + 1], slice_lines[GROUP / 32];
  const long top = GROUP_ID * GROUP, row = top + ITEM;
  const uint length = row < rows ? (offsets[row + 1] - offsets[row]) / run : 0, key = length << 8 | (255 - ITEM);
  keys[ITEM] = key;
  ROLLED for (int slot = ITEM; slot <= PAGES; slot += GROUP) table[slot] = 0;
  SYNC;
  int rank = 0;
  _Pragma("unroll 8") for (int other = 0; other < GROUP; ++other) rank += keys[other] > key;
  described[top + rank] = (ushort)(length << 8 | ITEM);
  if (rank % 32 == 0) slice_lines[rank / 32] = length;

  const long begin = offsets[top], end = offsets[min(top + GROUP, rows)];
  bool fits = true;
  ROLLED for (long k = begin + ITEM * run; k < end && fits; k += GROUP * run) {
    const uint page = (columns[k] >> 10) + 1;
    if (k > begin && page == (columns[k - run] >> 10) + 1) continue;
    fits = false;
    ROLLED for (uint tries = 0, slot = HOME(page); tries < PAGES && !fits; ++tries, slot = (slot + 1) % PAGES) {
      const uint held = atomic_cmpxchg(table + slot, 0, page);
      fits = held == 0 || held == page;
    }
  }
  if (!fits) atomic_or(table + PAGES, 1);
  SYNC;
  ROLLED for (int slot = ITEM; slot < PAGES; slot += GROUP)
    pages[GROUP_ID * PAGES + slot] = table[PAGES] != 0 ? UINT_MAX : (table[slot] - 1) << 10;
  if (ITEM != 0) return;
  uint lines = 0;
  for (int slice = 0; slice < GROUP / 32; ++slice) lines += slice_lines[slice];
  uint start = atomic_add(facts, lines);
  for (int slice = 0; slice < GROUP / 32; start += slice_lines[slice++]) slice_starts[top / 32 + slice] = start;
  if (table[PAGES] != 0) atomic_inc(facts + 1);
}

// Without `codes` it writes the values alone.
KERNEL fill_slices(global const uint* offsets, global const uint* columns, global const T* values, uint run,
                   global const ushort* described, global const uint* slice_starts, global const uint* pages,
                   global ushort* codes, global T* packed) {
  local uint table[PAGES];
  ROLLED for (int slot = ITEM; slot < PAGES; slot += GROUP) table[slot] = pages[GROUP_ID * PAGES + slot];
  SYNC;
  const long top = GROUP_ID * GROUP, line = slice_starts[(top + ITEM) / 32];
  const uint length = described[top + ITEM] >> 8;
  if (length == 0) return;
  const long begin = offsets[top + (described[top + ITEM] & 255)];
  if (codes) ROLLED for (uint k = 0; k < length; ++k) {
    const uint column = columns[begin + k * run];
    uint slot = HOME((column >> 10) + 1);
    if (table[0] != UINT_MAX) ROLLED for (int tries = 0; tries < PAGES && table[slot] != (column & ~1023u); ++tries) slot = (slot + 1) % PAGES;
    codes[(line + k) * 32 + ITEM % 32] = (ushort)(slot << 10 | (column & 1023));
  }
  ROLLED for (uint done = 0; done < length * run; done += 4) {
    T entry[4];
    UNROLL for (uint k = 0; k < 4; ++k) entry[k] = values[begin + min(done + k, length * run - 1)];
    UNROLL for (uint k = 0; k < 4; ++k) if (done + k < length * run) packed[(line * run + done + k) * 32 + ITEM % 32] = entry[k];
  }
})cl"};

// $0 is the width of a run, $1 the runs loaded at a time, and $2 whether any window lacks a table. Columns are
// loaded one round ahead, so that entries and the vector are then read together.
inline constexpr const char* sliced_loop_source = R"cl(
  local uint* const table = (local uint*)staging;
  local T* const sums = (local T*)(table + 64);
  const uint own = described[first];
  const int length = own >> 8;
  const long line = slice_starts[first / 32];
  global const ushort* code_at = codes + line * 32 + ITEM % 32;
  global const T* value_at = values + line * (32 * $0) + ITEM % 32;
  uint next[$1] = {0};
  UNROLL for (int k = 0; k < $1; ++k) if (k < length) next[k] = streamed_ushort(code_at + 32 * k);
  SYNC;
  ROLLED for (int slot = ITEM; slot < 64; slot += GROUP) table[slot] = pages[tile * 64 + slot];
  SYNC;
  T total = 0;
#if $2
  if (table[0] == UINT_MAX) {
    global const uint* const own_columns = columns + offsets[min(first - ITEM + (own & 255), size)];
    for (int k = 0; k < length * $0; ++k) total += MULTIPLY(value_at[k * 32], X(own_columns[k]));
  } else
#endif
  ROLLED for (int left = length; left > 0; left -= $1, code_at += 32 * $1, value_at += 32 * $0 * $1) {
    T entry[$1][$0], factor[$1][$0];
    uint column[$1];
    UNROLL for (int k = 0; k < $1; ++k) {
      column[k] = table[next[k] >> 10] + (next[k] & 1023);
      if ($1 + k < left) next[k] = streamed_ushort(code_at + 32 * ($1 + k));
      UNROLL for (int j = 0; j < $0; ++j) entry[k][j] = k < left ? STREAMED(value_at + 32 * ($0 * k + j)) : (T)(0);
    }
    UNROLL for (int k = 0; k < $1; ++k)
      UNROLL for (int j = 0; j < $0; ++j) factor[k][j] = k < left ? X((long)column[k] + j) : (T)(0);
    UNROLL for (int k = 0; k < $1; ++k)
      UNROLL for (int j = 0; j < $0; ++j) total += MULTIPLY(entry[k][j], factor[k][j]);
  }
  sums[own & 255] = total;
  SYNC;
  sum[0] = sums[ITEM];
)cl";

/// The longest row that a single item of a GPU is given.
inline constexpr std::size_t longest_serial_row = 255;

class sliced_packer {
 public:
  /// The packed matrix, or null if it would take more than `most_bytes` or its columns are scattered too widely. Later
  /// calls must have the same pattern, type and bound, and share all but the values with the first.
  DANUBE_COLD counted_ptr<scheduler::row_loop> pack(const csr_arrays& A, const csr_structure& structure,
                                                    std::size_t most_bytes) {
    using namespace device_specific;
    const context ctx = A.context().opencl_context();
    const std::size_t group = profile_of(ctx).group_size, windows = divide_up(A.rows, group);
    const cl_uint run = structure.run;
    const bool is_first = group != group_;
    if (group < 32 || (!is_first && codes_.empty())) return nullptr;
    if (is_first) sort_windows(A, run, group);
    const std::size_t code_bytes = 64 * lines_, value_bytes = 32 * lines_ * run * size_of(A.type);
    const std::size_t bytes = code_bytes + value_bytes + described_.raw_size() + pages_.raw_size() + starts_.raw_size();
    if (bytes > most_bytes || 8 * unpaged_ > windows) {
      described_ = starts_ = pages_ = codes_ = {};
      group_ = group;
      return nullptr;
    }

    if (is_first) codes_ = backend::allocate(code_bytes, ctx);
    const backend::mem_handle values = backend::allocate(value_bytes, ctx), none;
    launch(ctx, sliced_packing, "fill_slices", A.type, windows,
           {A.offsets, A.columns, A.values, run, described_, starts_, pages_, is_first ? codes_ : none, values});
    group_ = group;
    auto loop = make_counted<scheduler::row_loop>(run > 1 ? "sorted slices of blocks" : "sorted slices");
    const std::size_t at_a_time = (run > 1 ? 72 : 40) / (size_of(A.type) < 4 ? 4 : size_of(A.type)) / run;
    loop->set_source(text(sliced_loop_source, {run, at_a_time > 0 ? at_a_time : 1, unpaged_ > 0}));
    loop->add_buffer(element_type::u16, "described", described_);
    loop->add_buffer(element_type::u32, "slice_starts", starts_);
    loop->add_buffer(element_type::u32, "pages", pages_);
    loop->add_buffer(element_type::u16, "codes", codes_);
    loop->add_buffer(A.type, "values", values);
    if (unpaged_ > 0) {
      loop->add_buffer(element_type::u32, "offsets", A.offsets);
      loop->add_buffer(element_type::u32, "columns", A.columns);
    }
    loop->local_bytes = 256 + group * size_of(A.type);
    loop->packed_bytes = bytes;
    loop->gathered_vectors = A.nnz < launch_bound_entries ? 3 : 1;
    return loop;
  }

 private:
  DANUBE_COLD void sort_windows(const csr_arrays& A, cl_uint run, std::size_t group) {
    using namespace device_specific;
    const context ctx = A.context().opencl_context();
    const std::size_t windows = divide_up(A.rows, group);
    group_ = 0;
    codes_ = {};
    described_ = backend::allocate(2 * windows * group, ctx);
    pages_ = backend::allocate(256 * windows, ctx);
    starts_ = backend::allocate(windows * group / 8, ctx);
    device_counters<2> counter(ctx);
    launch(ctx, sliced_packing, "sort_windows", A.type, windows,
           {A.offsets, A.columns, as_long(A.rows), run, described_, starts_, pages_, counter.memory()});
    const cl_uint* facts = counter.read();
    lines_ = facts[0];
    unpaged_ = facts[1];
  }

  std::size_t group_ = 0;  // for which the rest is valid; without codes, the matrix was refused
  std::size_t lines_ = 0, unpaged_ = 0;
  backend::mem_handle described_, starts_, pages_, codes_;
};

}  // namespace danube::detail
DANUBE_COLD_END
