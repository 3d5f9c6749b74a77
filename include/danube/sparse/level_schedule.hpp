// An order in which the rows of a triangle can be worked on in parallel.
//
// On a GPU each row gets a team of items that suits its length, and the teams of a level are dealt into tiles of one
// group each. A wide level is a step of its own; a run of narrow ones is a step for one group, with barriers between
// them. Each step is a launch. On a CPU one item takes all rows in their natural order.
//
// On NVIDIA's GPUs all steps can share a launch. Its groups draw tasks in order, and wait until those of the earlier
// steps are done. So a group waits only for others that are running.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "danube/sparse/row_levels.hpp"

namespace danube::detail {

// A scheduled kernel has SCHEDULE as its first parameters and the body `FOR_EACH_TEAM(team) { ... }`, which all items
// of a group go through together. After `AWAIT_EARLIER_ROWS;` it sees what was written for the rows that it depends on.
// VARIANT 1 takes all steps in one launch.
inline constexpr device_specific::program_source scheduled_rows{R"cl(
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

#if VARIANT == 0
#define SCHEDULE global const uint* scheduled, global const uint2* tiles, long first_tile, long last_tile
#define FOR_EACH_TEAM(team) \
  row_team team; \
  ROLLED for (long tile = first_tile + GROUP_ID; \
              tile < last_tile && (team = team_of(scheduled, tiles, tile), true); END_OF_TILE, tile += GROUPS)
#define AWAIT_EARLIER_ROWS
#else
// A task is its first tile and the number of tasks that it awaits. `progress` counts those drawn, and those done.
#define SCHEDULE global const uint* scheduled, global const uint2* tiles, global const uint2* tasks, uint task_count, global uint* progress
#define DONE (progress + 32)
typedef struct { uint tile, end, awaited; } task;

static bool find_tile(task* own, global const uint2* tasks, uint task_count, global uint* progress, local uint* drawn) {
  if (own->tile < own->end) return true;
  if (ITEM == 0) {
    if (own->end > 0) asm volatile("red.release.gpu.global.add.u32 [%0], 1;" :: "l"(DONE) : "memory");
    *drawn = atomic_inc(progress);
  }
  SYNC;
  const uint next = *drawn;
  if (next >= task_count) return false;
  own->tile = tasks[next].x, own->end = tasks[next + 1].x, own->awaited = tasks[next].y;
  return true;
}

// The tries without progress outlast any task. Should they run out, the launch fails.
static void await_tasks(task* own, global uint* progress) {
  if (own->awaited == 0) return;
  ROLLED for (uint done = 0, tries = 0; ITEM == 0; ++tries) {
    const uint before = done;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(done) : "l"(DONE) : "memory");
    if (done >= own->awaited) break;
    if (own->awaited - done > 128) asm volatile("nanosleep.u32 300;");
    if (done != before) tries = 0;
    if (tries >> 27) asm volatile("trap;");
  }
  END_OF_TILE;
  own->awaited = 0;
}

#define FOR_EACH_TEAM(team) \
  local uint drawn; \
  row_team team; \
  task own_task = {0, 0, 0}; \
  ROLLED for (; find_tile(&own_task, tasks, task_count, progress, &drawn) && (team = team_of(scheduled, tiles, own_task.tile), true); \
              END_OF_TILE, ++own_task.tile)
#define AWAIT_EARLIER_ROWS await_tasks(&own_task, progress)
#endif

// Leaves the sum over the team in the leader's `total`. `shared` is local memory for a T of each item.
#define SUM_OVER_TEAM(team, total, shared) \
  for (int width = team.size / 2; width > 0; width /= 2) { \
    if (team.member >= width && team.member < 2 * width) shared[ITEM] = total; \
    SYNC; \
    if (team.member < width) total += shared[ITEM + width]; \
  }
)cl",
                                                                &index_search};

/// The schedule of one triangle of a square pattern.
class level_schedule : public counted {
 public:
  /// The matrix is ordered and has rows. Its values are not read.
  DANUBE_COLD level_schedule(const csr_arrays& A, bool lower)
      : ctx_(A.context().opencl_context()), device_(device_specific::profile_of(ctx_)) {
    if (device_.is_cpu()) {
      scheduled_ = host_level_search(A, lower).uploaded_rows();
      steps_.push_back({0, A.rows, false});
      return;
    }
    const row_levels found = levels_of(A, lower);
    scheduled_ = found.rows;
    levels_ = found.widths.size();
    cut_into_tiles(found);
    if (gains_by_one_launch()) list_tasks();
  }

  /// Whether the schedule was made for the shape that kernels now have in its context.
  bool suits_device() const {
    const device_specific::profile now = device_specific::profile_of(ctx_);
    return now.group_size == device_.group_size && now.nvidia_capability == device_.nvidia_capability;
  }
  /// 0 on a CPU, which needs none.
  std::size_t levels() const { return levels_; }
  std::size_t steps() const { return steps_.size(); }

  /// Runs a kernel over all rows. Its program uses `scheduled_rows`, and `arguments` follow those of the schedule.
  template <class... Arguments>
  void run_by_steps(const device_specific::program_source& program, const char* name, element_type type,
                    const Arguments&... arguments) const {
    using device_specific::as_long;
    for (const step& next : steps_) {
      launch(ctx_, program, name, type, next.is_wide ? next.last_tile - next.first_tile : 1,
             {scheduled_, tiles_, as_long(next.first_tile), as_long(next.last_tile), arguments...});
    }
  }

  /// The same in as few launches as suit the device, for a kernel whose teams share the work on their rows.
  template <class... Arguments>
  void run(const device_specific::program_source& program, const char* name, element_type type,
           const Arguments&... arguments) const {
    if (task_count_ == 0) return run_by_steps(program, name, type, arguments...);
    const device_counters<64> progress(ctx_);
    // Enough groups that those of the next steps have their rows at hand.
    const std::size_t groups = std::min(device_.resident_groups(), 8 + 4 * std::size_t{task_count_} / steps_.size());
    launch(ctx_, program, name, type, groups,
           {scheduled_, tiles_, tasks_, task_count_, progress.memory(), arguments...}, {1});
  }

 private:
  struct step {
    std::size_t first_tile, last_tile;
    bool is_wide;
  };

  /// One group does this many tiles in about the time of a launch.
  static constexpr std::size_t narrow_tiles = 2;
  /// The tiles of one task, which bound how long others wait for it.
  static constexpr std::size_t longest_task = 4096;

  // The longest rows of a level come first, so the teams of a tile are large enough if they suit its first row.
  void cut_into_tiles(const row_levels& found) {
    std::vector<cl_uint> tiles;
    std::size_t end = 0;
    for (const cl_uint width : found.widths) {
      const std::size_t first_tile = tiles.size() / 2;
      end += width;
      for (std::size_t at = end - width; at < end; at += device_.group_size >> tiles.back()) {
        tiles.push_back(static_cast<cl_uint>(at));
        tiles.push_back(found.team_shifts[at]);
      }
      const bool is_wide = tiles.size() / 2 - first_tile > narrow_tiles;
      if (is_wide || steps_.empty() || steps_.back().is_wide || first_tile - steps_.back().first_tile >= longest_task)
        steps_.push_back({first_tile, 0, is_wide});
      steps_.back().last_tile = tiles.size() / 2;
    }
    tiles.resize(tiles.size() + 2, static_cast<cl_uint>(end));
    backend::memory_create(tiles_, 4 * tiles.size(), ctx_, tiles.data());
  }

  // Steps that fill the device lose nothing to their launches.
  bool gains_by_one_launch() const {
    return device_.nvidia_capability >= 70 && steps_.size() > 2 &&
           steps_.back().last_tile < steps_.size() * device_.resident_groups();
  }

  void list_tasks() {
    std::vector<cl_uint> tasks;
    for (const step& next : steps_) {
      const cl_uint awaited = task_count_;
      for (std::size_t tile = next.first_tile; tile < (next.is_wide ? next.last_tile : next.first_tile + 1); ++tile) {
        tasks.push_back(static_cast<cl_uint>(tile));
        tasks.push_back(awaited);
        ++task_count_;
      }
    }
    tasks.resize(tasks.size() + 2, static_cast<cl_uint>(steps_.back().last_tile));
    backend::memory_create(tasks_, 4 * tasks.size(), ctx_, tasks.data());
  }

  context ctx_;
  device_specific::profile device_;
  backend::mem_handle scheduled_, tiles_, tasks_;
  std::vector<step> steps_;
  std::size_t levels_ = 0;
  cl_uint task_count_ = 0;
};

/// The schedule that is kept with the matrix while its pattern lasts. `A` is the matrix's ordered arrays.
DANUBE_OUTLINE counted_ptr<const level_schedule> schedule_of(const csr_storage& matrix, const csr_arrays& A,
                                                             bool lower) {
  const auto make = [&] { return make_counted<const level_schedule>(A, lower); };
  const auto kept = cached<level_schedule>(matrix, lower ? derived::lower_levels : derived::upper_levels, make);
  return kept->suits_device() ? kept : make();
}

}  // namespace danube::detail
