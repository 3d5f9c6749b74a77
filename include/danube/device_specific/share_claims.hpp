// Keeps each thread of a CPU on the same share of a loop from launch to launch, where its cache holds the entries.
// A driver deals groups to whichever thread is free, and cores without a common cache then fetch from each other.
#pragma once

#include <cstddef>

#include "danube/backend/launch.hpp"

namespace danube::device_specific {

/// The end of `backend::zeroed_scratch` holds the claims, for up to so many groups.
inline constexpr std::size_t most_claims = 8000, claims_offset = backend::scratch_bytes - 8192;

// A thread is known by where its stack lies, and begins at a share of its own. Whatever a driver does, each share is
// claimed once, so the results do not depend on it. The last group to claim leaves the bits cleared.
inline constexpr const char* claim_source = R"cl(
#ifndef MOST_THREADS
#define MOST_THREADS 1024
typedef struct { uint threads, stacks[MOST_THREADS], claims, bits[($0 + 31) / 32]; } share_claims;

static long claim_share(global char* scratch) {
  const uint shares = (uint)GROUPS, stack = (uint)((ulong)&shares >> 16);
  if (shares == 1) return 0;
  volatile global share_claims* const all = (global share_claims*)(scratch + $1);
  uint threads = min(all->threads, (uint)MOST_THREADS), own = 0;
  while (own < threads && abs_diff(all->stacks[own], stack) > 3) ++own;
  if (own == threads && threads < MOST_THREADS) {
    own = atomic_inc(&all->threads);
    threads = own + 1;
    if (own < MOST_THREADS) all->stacks[own] = stack;
  }
  uint share = own * shares / threads % shares;
  for (uint tried = 1; tried <= shares; ++tried, share = share + 1 < shares ? share + 1 : 0) {
    const uint bit = 1u << share % 32;
    if (!(all->bits[share / 32] & bit) && !(atomic_or(all->bits + share / 32, bit) & bit)) break;
  }
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(&all->claims) == shares - 1) {
    for (uint word = 0; 32 * word < shares; ++word) all->bits[word] = 0;
    all->claims = 0;
  }
  return share;
}
#endif
)cl";

/// Between these, within a kernel, its claimed share stands for the group's number.
inline constexpr const char* claim_begin =
    "  const long own_share = claim_share(scratch);\n#undef GROUP_ID\n#define GROUP_ID own_share\n";
inline constexpr const char* claim_end = "#undef GROUP_ID\n#define GROUP_ID ((long)get_group_id(0))\n";

}  // namespace danube::device_specific
