// The OpenCL C that every library kernel begins with: loop shapes and whatever differs between vendors.
#pragma once

#include <string>

#include "danube/device_specific/profile.hpp"
#include "danube/support/numbers.hpp"
#include "danube/support/text.hpp"

namespace danube::device_specific {

// Contraction is off so that a value has the same bits in whichever kernel, fused or not, computes it.
// A kernel must use all local memory that it declares, or PoCL 5 and 6 abort in a build with -cl-opt-disable.
inline constexpr const char* common_prelude = R"cl(
#pragma OPENCL FP_CONTRACT OFF
#define GROUP $0
#define CPU_SHAPE $1
#define NVIDIA_SHAPE $2
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define GROUP_ID ((long)get_group_id(0))
#define GROUPS ((long)get_num_groups(0))
#if CPU_SHAPE
#define ITEM 0
#define SYNC
// A masked load from a page that has never been read takes some 100 ns, and `a == b ? 1.0 : 0.0` may compile to one.
constant char first_constant = 0;
#define TOUCHED_ZERO (*(volatile constant char*)&first_constant)
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
// Intel's compiler would otherwise reorder the terms of a sum.
#define IN_ORDER _Pragma("clang loop vectorize(disable)")
// PoCL's own hypot takes some 50 ns, and keeps a loop from vectorising.
#define DEFINE_HYPOT(R, far, back) \
  static __attribute__((overloadable)) R scaled_hypot(R a, R b) { \
    const R size = fabs(a) + fabs(b), to = size > far ? back : size < 1 / far ? 1 / back : 1; \
    const R from = size > far ? 1 / back : size < 1 / far ? back : 1, x = a * to, y = b * to; \
    return (fabs(a) == INFINITY) | (fabs(b) == INFINITY) ? INFINITY : sqrt(x * x + y * y) * from; \
  }
DEFINE_HYPOT(float, 0x1p40f, 0x1p-90f)
#ifdef cl_khr_fp64
DEFINE_HYPOT(double, 0x1p400, 0x1p-600)
#endif
#undef hypot
#define hypot scaled_hypot
#else
#define INDEPENDENT
#define IN_ORDER
#endif
#define FOR_EACH_TILE(i, count) \
  for (long i = (count) * GROUP_ID / GROUPS + TOUCHED_ZERO, i##_end = (count) * (GROUP_ID + 1) / GROUPS; i < i##_end; ++i)
#define FOR_EACH(i, count) FOR_EACH_TILE(i, count)
#else
#define ITEM ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define FOR_EACH_TILE(i, count) ROLLED for (long i = GROUP_ID; i < (count); i += GROUPS)
#define FOR_EACH(i, count) ROLLED for (long i = GROUP_ID * GROUP + ITEM; i < (count); i += GROUPS * GROUP)
#endif
// Hides a loop's index from a compiler that would otherwise spend registers on a counter for every address.
// Only for loops with few pointers: NVIDIA's driver 580 was seen to miscompile one with 35.
static long opaque(long value) {
#if NVIDIA_SHAPE
  asm volatile("" : "+l"(value));
#endif
  return value;
}
#if NVIDIA_SHAPE
// The word of the item whose place in the warp differs by these bits. The whole warp must call it.
static uint exchanged_word(uint word, int bits) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(bits));
  return word;
}
#endif
// Counts up. What was written before is visible to whoever gets a later ticket.
static uint take_ticket(volatile global uint* counter) {
  uint ticket;
#if NVIDIA_SHAPE
  asm volatile("$3" : "=r"(ticket) : "l"(counter) : "memory");
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  ticket = atomic_inc(counter);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
  return ticket;
}
)cl";

DANUBE_COLD std::string prelude(const context& ctx) {
  const ocl::context& opencl = ctx.opencl_context();
  const profile device = profile_of(ctx);
  std::string source;
  if (opencl.current_device().double_support()) ocl::append_double_precision_pragma<double>(opencl, source);
  const char* ticket = opencl.current_device().nvidia_compute_capability() >= 70
                           ? "atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;"
                           : "membar.gl; atom.global.add.u32 %0, [%1], 1; membar.gl;";
  detail::append(source, common_prelude,
                 {device.group_size, device.is_cpu(), device.shape == kernel_shape::nvidia, ticket});
  return source;
}

}  // namespace danube::device_specific
