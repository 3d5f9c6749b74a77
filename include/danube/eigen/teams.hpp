// OpenCL C for teams: 32 neighbouring items of a group, or the only item of a group of one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/factorizations/householder.hpp"

namespace danube::detail {

inline constexpr std::size_t team_size = 32;

/// Whether kernels on teams are to be launched in groups of one item.
inline bool has_lone_items(const device_specific::profile& device) { return device.group_size < team_size; }

/// The build of a kernel that runs as a single group, which has `large` items where that is known to work.
inline device_specific::program_variant lone_group(const device_specific::profile& device, std::size_t number,
                                                   std::size_t large) {
  const std::size_t items = has_lone_items(device) ? 1 : device.nvidia_capability >= 70 ? large : device.group_size;
  return {static_cast<std::uint16_t>(number), static_cast<std::uint16_t>(items), 1};
}

inline constexpr device_specific::program_source team_functions{R"cl(
#define LANES (GROUP == 1 ? 1 : 32)
#define LANE (ITEM % LANES)
#define TEAM (ITEM / LANES)
#define TEAMS (GROUP / LANES)
#if CPU_SHAPE
// PoCL 7 puts barriers into loops whose bounds it knows to be alike in all items, and can then miscompile a long kernel.
#define VARYING(bound) ((bound) + (int)get_local_id(0))
#else
#define VARYING(bound) (bound)
#define INDEPENDENT
#endif

enum { BY_SUM, BY_PRODUCT, BY_MINIMUM };
static T merged(T a, T b, int how) { return how == BY_SUM ? a + b : how == BY_PRODUCT ? a * b : fmin(a, b); }

// Every item gets the totals of its team's values. The whole group must call it, with room for `count` * GROUP entries.
static inline __attribute__((always_inline)) void merge_team(T* values, int count, int how, local T* room) {
#if GROUP > 1 && NVIDIA_SHAPE
  UNROLL for (int distance = 16; distance > 0; distance /= 2) {
    UNROLL for (int k = 0; k < count; ++k) {
      union { T value; uint word[sizeof(T) / 4]; } other = {values[k]};
      UNROLL for (int w = 0; w < sizeof(T) / 4; ++w) other.word[w] = exchanged_word(other.word[w], distance);
      values[k] = merged(values[k], other.value, how);
    }
  }
#elif GROUP > 1
  SYNC;
  UNROLL for (int k = 0; k < count; ++k) room[k * GROUP + ITEM] = values[k];
  SYNC;
  if (LANE < count) {
    local T* const row = room + LANE * GROUP + TEAM * LANES;
    T total = row[0];
    for (int lane = 1; lane < LANES; ++lane) total = merged(total, row[lane], how);
    row[0] = total;
  }
  SYNC;
  UNROLL for (int k = 0; k < count; ++k) values[k] = room[k * GROUP + TEAM * LANES];
#endif
}

// As `merge_team`, for the sums over the group. It ends with a barrier and reads `totals`, of `count` * TEAMS entries.
static inline __attribute__((always_inline)) void sum_group(T* values, int count, local T* room, local T* totals) {
  merge_team(values, count, BY_SUM, room);
  if (LANE == 0) UNROLL for (int k = 0; k < count; ++k) totals[k * TEAMS + TEAM] = values[k];
  SYNC;
  UNROLL for (int k = 0; k < count; ++k) {
    values[k] = totals[k * TEAMS];
    UNROLL for (int team = 1; team < TEAMS; ++team) values[k] += totals[k * TEAMS + team];
  }
})cl",
                                                                &reflector_functions};

}  // namespace danube::detail
