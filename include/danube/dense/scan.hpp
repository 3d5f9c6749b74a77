// Running sums.
#pragma once

#include <cstddef>

#include "danube/dense/vector_base.hpp"
#include "danube/device_specific/launch.hpp"

namespace danube {
namespace detail {

// Each group takes one chunk. The first kernel sums the chunks, and the second scans them from the sum of those before.
inline constexpr device_specific::program_source scan_kernels{R"cl(
#define PER_ITEM (sizeof(T) > 8 ? 3 : 7)
// The sum of the values of the items before this one, and in `total` that of all.
static T sum_before(T value, T* total, local T* shared) {
  SYNC;
  shared[ITEM] = value;
  for (int distance = 1; distance < GROUP; distance *= 2) {
    SYNC;
    if (ITEM >= distance) value += shared[ITEM - distance];
    SYNC;
    shared[ITEM] = value;
  }
  SYNC;
  *total = shared[GROUP - 1];
  return ITEM == 0 ? (T)(0) : shared[max(ITEM - 1, 0)];
}

KERNEL scan_totals(global const T* in, long offset, long step, long size, long chunk, global T* totals) {
  local T shared[GROUP];
  const long end = min((GROUP_ID + 1) * chunk, size);
  T kept[8], own = 0, total;
  UNROLL for (int k = 0; k < 8; ++k) kept[k] = 0;
  long i = GROUP_ID * chunk + ITEM;
  for (; i + 7 * GROUP < end; i += 8 * GROUP) UNROLL for (int k = 0; k < 8; ++k) kept[k] += in[offset + (i + k * GROUP) * step];
  for (; i < end; i += GROUP) own += in[offset + i * step];
  UNROLL for (int k = 0; k < 8; ++k) own += kept[k];
  sum_before(own, &total, shared);
  if (ITEM == 0) totals[GROUP_ID] = total;
}

KERNEL scan_chunks(global const T* in, long in_offset, long in_step, global T* out, long out_offset, long out_step,
                   long size, long chunk, global const T* totals, int inclusive) {
  local T shared[GROUP];
  const long end = min((GROUP_ID + 1) * chunk, size);
  T own = 0, carried, total;
  for (long group = ITEM; group < GROUP_ID; group += GROUP) own += totals[group];
  sum_before(own, &carried, shared);
#if CPU_SHAPE
  // Short runs keep the rounding errors of a long chunk down.
  for (long first = GROUP_ID * chunk; first < end; first += 32, carried += own) {
    own = 0;
    IN_ORDER for (long i = first; i < min(first + 32, end); ++i) {
      const T before = own;
      own += in[in_offset + i * in_step];
      out[out_offset + i * out_step] = carried + (inclusive ? own : before);
    }
  }
#else
  local T tile[GROUP * PER_ITEM];
  for (long first = GROUP_ID * chunk; first < end; first += GROUP * PER_ITEM) {
    UNROLL for (int k = ITEM; k < ITEM + GROUP * PER_ITEM; k += GROUP)
      tile[k] = first + k < end ? in[in_offset + (first + k) * in_step] : (T)(0);
    SYNC;
    own = 0;
    UNROLL for (int k = 0; k < PER_ITEM; ++k) own += tile[ITEM * PER_ITEM + k];
    T running = carried + sum_before(own, &total, shared);
    carried += total;
    UNROLL for (int k = 0; k < PER_ITEM; ++k) {
      const T next = running + tile[ITEM * PER_ITEM + k];
      tile[ITEM * PER_ITEM + k] = inclusive ? next : running;
      running = next;
    }
    SYNC;
    UNROLL for (int k = ITEM; k < ITEM + GROUP * PER_ITEM; k += GROUP)
      if (first + k < end) out[out_offset + (first + k) * out_step] = tile[k];
    SYNC;
  }
#endif
})cl"};

/// The views have one type and size, and are identical or apart.
DANUBE_COLD void scan(const scheduler::view& in, const scheduler::view& out, bool inclusive) {
  using namespace device_specific;
  const std::size_t size = out.extent.rows;
  if (size == 0) return;
  const context ctx = out.memory.context();
  const profile device = profile_of(ctx);
  const std::size_t tile = device.is_cpu() ? 16384 : 21 * device.group_size;
  const std::size_t chunk = tile * divide_up(divide_up(size, tile), 2 * device.resident_groups());
  const std::size_t groups = divide_up(size, chunk);
  const backend::mem_handle totals = backend::allocate((groups - 1) * size_of(out.type), ctx);
  if (groups > 1) {
    launch(ctx, scan_kernels, "scan_totals", out.type, groups - 1,
           {in.memory, as_long(in.at.offset), as_long(in.at.row_step), as_long(size), as_long(chunk), totals});
  }
  launch(ctx, scan_kernels, "scan_chunks", out.type, groups,
         {in.memory, as_long(in.at.offset), as_long(in.at.row_step), out.memory, as_long(out.at.offset),
          as_long(out.at.row_step), as_long(size), as_long(chunk), totals, cl_int{inclusive}});
}

template <class In, class Out>
void scan_into(const In& in, Out& out, bool inclusive) {
  const scheduler::tree input = tree_for<element_t<Out>>(in);
  require_undistributed("a scan", input->extent());
  const scheduler::view &source = input->value, &target = out.as_view();
  const bool reads_source = input->code == scheduler::op::view && source.type == target.type &&
                            are_assignable(source, target) && !overlap(source, target);
  // Anything else is first assigned to the target, and scanned there.
  if (!reads_source) out.assign(input);
  scan(reads_source ? source : target, assign(out.as_target(), input).target->value, inclusive);
}

}  // namespace detail

namespace linalg {

/// Entry i of `out` becomes the sum of the entries of `in` up to i. An empty `out` is resized.
template <class In, class Out, danube::detail::require_rank<In, 1> = 0>
void inclusive_scan(const In& in, Out&& out) {
  danube::detail::scan_into(in, out, true);
}

/// Entry i of `out` becomes the sum of the entries of `in` before i.
template <class In, class Out, danube::detail::require_rank<In, 1> = 0>
void exclusive_scan(const In& in, Out&& out) {
  danube::detail::scan_into(in, out, false);
}

template <class X, danube::detail::require_rank<X, 1> = 0>
void inclusive_scan(X&& x) {
  danube::detail::scan_into(x, x, true);
}

template <class X, danube::detail::require_rank<X, 1> = 0>
void exclusive_scan(X&& x) {
  danube::detail::scan_into(x, x, false);
}

}  // namespace linalg
}  // namespace danube
