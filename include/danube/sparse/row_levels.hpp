// The rows of a triangle in the order of their levels. A row depends on the rows that its entries in the triangle name,
// and its level is one more than the highest of theirs (E. Anderson and Y. Saad, 1989).
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "danube/sparse/csr_source.hpp"

namespace danube::detail {

/// Within a level the rows go by descending team, and then in the order of substitution. A row's team has a power of
/// two of items, enough for `entries_per_item` each unless it is a whole group.
struct row_levels {
  static constexpr std::size_t entries_per_item = 4;

  /// For each row its index, and the range of its entries in the triangle, without the diagonal.
  backend::mem_handle rows;
  /// For each row the exponent of its team's size.
  std::vector<cl_uchar> team_shifts;
  /// The number of rows in each level.
  std::vector<cl_uint> widths;
};

/// One serial pass. The matrix is ordered and has rows.
class host_level_search {
 public:
  DANUBE_COLD host_level_search(const csr_arrays& A, bool lower)
      : ctx_(A.context().opencl_context()), columns_(read_array<cl_uint>(A.columns, A.nnz)) {
    split_rows(read_array<cl_uint>(A.offsets, A.rows + 1), lower);
  }

  /// As `row_levels::rows`; before `by_levels`, in the order of substitution.
  DANUBE_COLD backend::mem_handle uploaded_rows() const {
    backend::mem_handle memory;
    backend::memory_create(memory, sizeof(row) * rows_.size(), ctx_, rows_.data());
    return memory;
  }

  row_levels by_levels(std::size_t group_size) {
    const auto team_shift = [&](const row& own) {
      using namespace device_specific;
      return covering_shift(divide_up(own.end - own.begin, row_levels::entries_per_item), group_size);
    };
    const std::vector<cl_uint> levels = find_levels();
    constexpr unsigned widest_shift = 31;
    sort_by(widest_shift + 1, [&](const row& own) { return widest_shift - team_shift(own); });
    row_levels found;
    found.widths = sort_by(*std::max_element(levels.begin(), levels.end()) + std::size_t{1},
                           [&](const row& own) { return levels[own.index]; });
    found.team_shifts.resize(rows_.size());
    for (std::size_t k = 0; k < rows_.size(); ++k) found.team_shifts[k] = static_cast<cl_uchar>(team_shift(rows_[k]));
    found.rows = uploaded_rows();
    return found;
  }

 private:
  struct row {
    cl_uint index, begin, end;
  };

  void split_rows(const std::vector<cl_uint>& offsets, bool lower) {
    rows_ = large_vector<row>(offsets.size() - 1);
    for (cl_uint i = 0; i < rows_.size(); ++i) {
      cl_uint split = offsets[i];
      while (split < offsets[i + 1] && columns_[split] < i + (lower ? 0 : 1)) ++split;
      rows_[lower ? i : rows_.size() - 1 - i] = lower ? row{i, offsets[i], split} : row{i, split, offsets[i + 1]};
    }
  }

  std::vector<cl_uint> find_levels() const {
    std::vector<cl_uint> levels = large_vector<cl_uint>(rows_.size());
    for (const row& own : rows_) {
      cl_uint level = 0;
      for (cl_uint k = own.begin; k < own.end; ++k) level = std::max(level, levels[columns_[k]] + 1);
      levels[own.index] = level;
    }
    return levels;
  }

  // A stable counting sort. Returns how many rows have each key.
  template <class Key>
  std::vector<cl_uint> sort_by(std::size_t keys, Key key) {
    std::vector<cl_uint> counts(keys), starts(keys);
    for (const row& own : rows_) ++counts[key(own)];
    for (std::size_t k = 1; k < keys; ++k) starts[k] = starts[k - 1] + counts[k - 1];
    std::vector<row> sorted = large_vector<row>(rows_.size());
    for (const row& own : rows_) sorted[starts[key(own)]++] = own;
    rows_.swap(sorted);
    return counts;
  }

  context ctx_;
  std::vector<cl_uint> columns_;
  std::vector<row> rows_;
};

// A row joins the queue when the last of those that it awaits has left it (A. Kahn, 1962). It is queued as a key that
// sorts as `row_levels` says. VARIANT is `entries_per_item`.
inline constexpr device_specific::program_source level_search_kernels{R"cl(
#define TURN(row) (lower ? (uint)(row) : ~(uint)(row))
#define LANES (GROUP < 8 ? GROUP : 8)
#define TEAMS (GROUP / LANES)
#define LONG_LIST (32 * LANES)

static ulong key_of(uint2 span, uint turn) {
  const uint items = (uint)clamp(((long)span.y - span.x + VARIANT - 1) / VARIANT, 1L, (long)GROUP);
  return upsample(clz(items - 1), turn);
}

KERNEL find_first_level(global const uint* offsets, global const uint* columns, long rows, int lower, global uint2* spans,
                        global uint* awaited, global ulong* queue, global uint* widths) {
  FOR_EACH(i, rows) {
    const uint split = (uint)first_at_least(columns, offsets[i], offsets[i + 1], i + !lower);
    const uint2 span = spans[i] = lower ? (uint2)(offsets[i], split) : (uint2)(split, offsets[i + 1]);
    awaited[i] = span.y - span.x;
    if (span.x == span.y) queue[atomic_inc(widths)] = key_of(span, TURN(i));
  }
}

// `users` holds the keys of the transpose. A team takes each row of the level, and the whole group those with long lists.
KERNEL find_next_level(global const uint* user_offsets, global const ulong* users, int lower, global const uint2* spans,
                       global uint* awaited, global ulong* queue, global uint* widths, global uint* starts, uint level) {
  local uint listed[TEAMS][3];
  const long begin = starts[level], end = begin + widths[level];
  if (GROUP_ID == 0 && ITEM == 0) starts[level + 1] = (uint)end;
#define RELEASE_USERS(list, first, step) \
  ROLLED for (long k = (long)list[1] + (first); k < list[2]; k += step) { \
    const uint user = (uint)(users[k] >> 32); \
    if (TURN(user) > list[0] && atomic_dec(awaited + user) == 1) \
      queue[end + atomic_inc(widths + level + 1)] = key_of(spans[user], TURN(user)); \
  }
  FOR_EACH_TILE(tile, (end - begin + TEAMS - 1) / TEAMS) {
    const long at = begin + tile * TEAMS + ITEM / LANES;
    const uint turn = (uint)queue[min(at, end - 1)], row = TURN(turn);
    const uint own[3] = {turn, user_offsets[row], user_offsets[row + (at < end)]};
    if (ITEM % LANES == 0) UNROLL for (int k = 0; k < 3; ++k) listed[ITEM / LANES][k] = own[k];
    if (own[2] - own[1] <= LONG_LIST) RELEASE_USERS(own, ITEM % LANES, LANES)
    SYNC;
    ROLLED for (int team = 0; team < TEAMS; ++team)
      if (listed[team][2] - listed[team][1] > LONG_LIST) RELEASE_USERS(listed[team], ITEM, GROUP)
    SYNC;
  }
}

KERNEL list_levels(global const ulong* keys, long rows, int lower, global const uint2* spans, global uint* listed, global uchar* shifts) {
  FOR_EACH(k, rows) {
    const uint row = TURN(keys[k]);
    vstore3((uint3)(row, spans[row]), k, listed);
    shifts[k] = (uchar)(32 - (keys[k] >> 32));
  }
})cl",
                                                                      &index_search};

/// The levels that a GPU finds, with a launch for each, in the time that the host takes for all.
inline std::size_t affordable_levels(const csr_arrays& A) { return (A.rows + A.nnz) / 1024; }

/// Nothing if there are more than `most` levels. The matrix is ordered and has entries.
DANUBE_COLD std::optional<row_levels> levels_on_device(const csr_arrays& A, bool lower, std::size_t most) {
  using namespace device_specific;
  const context ctx = A.context().opencl_context();
  const profile device = profile_of(ctx);
  const auto run = [&](const char* kernel, std::size_t groups, std::initializer_list<backend::argument> arguments) {
    launch(ctx, level_search_kernels, kernel, element_type::u32, groups, arguments, {row_levels::entries_per_item});
  };
  const keyed_entries users =
      sorted_triplets({A.type, A.nnz, A.columns, row_ids_of(A, A.nnz), {}}, A.cols, A.rows, ctx);
  const backend::mem_handle spans = backend::allocate(8 * A.rows, ctx), awaited = backend::allocate(4 * A.rows, ctx),
                            queue = backend::allocate(8 * A.rows, ctx);
  const auto for_each_level = scheduler::shape::of_vector(most + 1);
  const backend::mem_handle widths = allocate_zeros(element_type::u32, for_each_level, ctx).memory,
                            starts = allocate_zeros(element_type::u32, for_each_level, ctx).memory;
  run("find_first_level", device.groups_for(A.rows),
      {A.offsets, A.columns, as_long(A.rows), cl_int{lower}, spans, awaited, queue, widths});
  std::size_t tried = 0;
  do {
    if (tried == most) return {};
    for (const std::size_t end = std::min(most, tried + 16 + tried / 4); tried < end; ++tried) {
      run("find_next_level", device.resident_groups_for(A.rows),
          {users.arrays().offsets, users.keys(), cl_int{lower}, spans, awaited, queue, widths, starts,
           static_cast<cl_uint>(tried)});
    }
  } while (read_index(starts, tried) < A.rows);

  row_levels found{backend::allocate(12 * A.rows, ctx), {}, read_array<cl_uint>(widths, tried)};
  found.widths.erase(std::find(found.widths.begin(), found.widths.end(), 0U), found.widths.end());
  keyed_entries queued({A.type, tried, A.rows, A.rows, starts, {}, {}}, queue);
  queued.sort(*std::max_element(found.widths.begin(), found.widths.end()));
  const backend::mem_handle shifts = backend::allocate(A.rows, ctx);
  run("list_levels", device.groups_for(A.rows),
      {queued.keys(), as_long(A.rows), cl_int{lower}, spans, found.rows, shifts});
  found.team_shifts = read_array<cl_uchar>(shifts, A.rows);
  return found;
}

/// For a GPU. The matrix is ordered and has rows; its values are not read.
DANUBE_COLD row_levels levels_of(const csr_arrays& A, bool lower) {
  constexpr std::size_t worth_trying = 512;
  if (A.nnz > 0 && affordable_levels(A) >= worth_trying) {
    if (std::optional<row_levels> found = levels_on_device(A, lower, affordable_levels(A))) return std::move(*found);
  }
  return host_level_search(A, lower).by_levels(device_specific::profile_of(A.context()).group_size);
}

}  // namespace danube::detail
