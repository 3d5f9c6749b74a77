// An order in which the rows of a triangle can be worked on in parallel. A row depends on the rows that its entries in
// the triangle name, and its level is one more than the highest of theirs (E. Anderson and Y. Saad, 1989).
//
// On a GPU each row gets a team of items that suits its length, and the teams of a level are dealt into tiles of one
// group each. A wide level is a launch of its own; a run of narrow ones is a launch of one group, with barriers between
// them. No group ever waits for another. On a CPU one item takes all rows in their natural order.
#pragma once

#include <cstddef>
#include <vector>

#include "danube/sparse/csr_source.hpp"

namespace danube::detail {

// A scheduled kernel has SCHEDULE as its first parameters and the body `FOR_EACH_TEAM(team) { ... }`, which all items
// of a group go through together. What it writes is visible to the rows that depend on it.
inline constexpr device_specific::program_source scheduled_rows{R"cl(
#define SCHEDULE global const uint* scheduled, global const uint2* tiles, long first_tile, long last_tile

// The row's entries in the triangle, without the diagonal, are from `begin` to before `end`. The item is `member` of
// `size`, and one item `leads` for each row. A team without a row has no entries and no leader.
typedef struct { uint row, begin, end; int member, size; bool leads; } row_team;

static row_team team_of(global const uint* scheduled, global const uint2* tiles, long tile) {
#if CPU_SHAPE
  const long at = tile, end = tile + 1;
  const int size = 1;
#else
  const long at = tiles[tile].x + (long)(ITEM >> tiles[tile].y), end = tiles[tile + 1].x;
  const int size = 1 << tiles[tile].y;
#endif
  global const uint* const own = scheduled + 3 * min(at, end - 1);
  const int member = ITEM & (size - 1);
  const row_team team = {own[0], own[1], at < end ? own[2] : own[1], member, size, at < end && member == 0};
  return team;
}

#if CPU_SHAPE
#define END_OF_TILE (void)0
#else
#define END_OF_TILE barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#define FOR_EACH_TEAM(team) \
  row_team team; \
  ROLLED for (long tile = first_tile + GROUP_ID; \
              tile < last_tile && (team = team_of(scheduled, tiles, tile), true); END_OF_TILE, tile += GROUPS)

// Leaves the sum over the team in the leader's `total`. `shared` is local memory for a T of each item.
#define SUM_OVER_TEAM(team, total, shared) \
  for (int width = team.size / 2; width > 0; width /= 2) { \
    if (team.member >= width && team.member < 2 * width) shared[ITEM] = total; \
    SYNC; \
    if (team.member < width) total += shared[ITEM + width]; \
  }
)cl",
                                                                &index_search};

/// The schedule of one triangle of a square pattern. Finding the levels is serial, and done on the host.
class level_schedule : public counted {
 public:
  /// The matrix is ordered and has rows. Its values are not read.
  DANUBE_COLD level_schedule(const csr_arrays& A, bool lower)
      : ctx_(A.context().opencl_context()), device_(device_specific::profile_of(ctx_)) {
    std::vector<cl_uint> offsets(A.rows + 1), columns(A.nnz);
    backend::memory_read(A.offsets, 0, 4 * offsets.size(), offsets.data());
    backend::memory_read(A.columns, 0, 4 * columns.size(), columns.data());
    std::vector<row> rows = rows_of_triangle(offsets, columns, lower);
    if (device_.is_cpu()) {
      steps_.push_back({0, rows.size(), false});
    } else {
      const std::vector<cl_uint> levels = levels_of(rows, columns);
      sort_by(rows, [&](const row& own) { return widest_shift - team_shift(own); });
      sort_by(rows, [&](const row& own) { return levels[own.index]; });
      cut_into_tiles(rows, levels);
      levels_ = levels[rows.back().index] + std::size_t{1};
    }
    backend::memory_create(scheduled_, sizeof(row) * rows.size(), ctx_, rows.data());
  }

  /// Whether the schedule was made for the shape that kernels now have in its context.
  bool suits_device() const { return device_specific::profile_of(ctx_).group_size == device_.group_size; }
  /// 0 on a CPU, which needs none.
  std::size_t levels() const { return levels_; }
  std::size_t launches() const { return steps_.size(); }

  /// Runs a kernel over all rows. Its program uses `scheduled_rows`, and `arguments` follow those of the schedule.
  template <class... Arguments>
  void run(const device_specific::program_source& program, const char* name, element_type type,
           const Arguments&... arguments) const {
    using device_specific::as_long;
    for (const step& next : steps_) {
      launch(ctx_, program, name, type, next.is_wide ? next.last_tile - next.first_tile : 1,
             {scheduled_, tiles_, as_long(next.first_tile), as_long(next.last_tile), arguments...});
    }
  }

 private:
  struct row {
    cl_uint index, begin, end;
  };
  struct step {
    std::size_t first_tile, last_tile;
    bool is_wide;
  };

  static constexpr unsigned widest_shift = 31;
  static constexpr std::size_t entries_per_item = 4;
  /// One group does this many tiles in about the time of a launch.
  static constexpr std::size_t narrow_tiles = 2;

  // In the order of substitution.
  static std::vector<row> rows_of_triangle(const std::vector<cl_uint>& offsets, const std::vector<cl_uint>& columns,
                                           bool lower) {
    std::vector<row> rows(offsets.size() - 1);
    for (cl_uint i = 0; i < rows.size(); ++i) {
      cl_uint split = offsets[i];
      while (split < offsets[i + 1] && columns[split] < i + (lower ? 0 : 1)) ++split;
      rows[lower ? i : rows.size() - 1 - i] = lower ? row{i, offsets[i], split} : row{i, split, offsets[i + 1]};
    }
    return rows;
  }

  static std::vector<cl_uint> levels_of(const std::vector<row>& rows, const std::vector<cl_uint>& columns) {
    std::vector<cl_uint> levels(rows.size());
    for (const row& own : rows) {
      cl_uint level = 0;
      for (cl_uint k = own.begin; k < own.end; ++k) level = levels[columns[k]] < level ? level : levels[columns[k]] + 1;
      levels[own.index] = level;
    }
    return levels;
  }

  unsigned team_shift(const row& own) const {
    return device_specific::covering_shift(device_specific::divide_up(own.end - own.begin, entries_per_item),
                                           device_.group_size);
  }

  // A stable counting sort.
  template <class Key>
  static void sort_by(std::vector<row>& rows, Key key) {
    std::vector<cl_uint> starts(rows.size() + widest_shift + 2);
    for (const row& own : rows) ++starts[key(own) + std::size_t{1}];
    for (std::size_t k = 1; k < starts.size(); ++k) starts[k] += starts[k - 1];
    std::vector<row> sorted(rows.size());
    for (const row& own : rows) sorted[starts[key(own)]++] = own;
    rows.swap(sorted);
  }

  // The longest rows of a level come first, so the teams of a tile are large enough if they suit its first row.
  void cut_into_tiles(const std::vector<row>& rows, const std::vector<cl_uint>& levels) {
    std::vector<cl_uint> tiles;
    for (std::size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
      while (end < rows.size() && levels[rows[end].index] == levels[rows[begin].index]) ++end;
      const std::size_t first_tile = tiles.size() / 2;
      for (std::size_t at = begin; at < end; at += device_.group_size >> tiles.back()) {
        tiles.push_back(static_cast<cl_uint>(at));
        tiles.push_back(team_shift(rows[at]));
      }
      const bool is_wide = tiles.size() / 2 - first_tile > narrow_tiles;
      if (is_wide || steps_.empty() || steps_.back().is_wide) steps_.push_back({first_tile, 0, is_wide});
      steps_.back().last_tile = tiles.size() / 2;
    }
    tiles.resize(tiles.size() + 2, static_cast<cl_uint>(rows.size()));
    backend::memory_create(tiles_, 4 * tiles.size(), ctx_, tiles.data());
  }

  context ctx_;
  device_specific::profile device_;
  backend::mem_handle scheduled_, tiles_;
  std::vector<step> steps_;
  std::size_t levels_ = 0;
};

/// The schedule that is kept with the matrix while its pattern lasts. `A` is the matrix's ordered arrays.
DANUBE_OUTLINE counted_ptr<const level_schedule> schedule_of(const csr_storage& matrix, const csr_arrays& A,
                                                             bool lower) {
  const auto make = [&] { return make_counted<const level_schedule>(A, lower); };
  const auto kept = cached<level_schedule>(matrix, lower ? derived::lower_levels : derived::upper_levels, make);
  return kept->suits_device() ? kept : make();
}

}  // namespace danube::detail
