// What dense containers of every element type share: checked windows on memory, resizing and moving.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "danube/expressions/evaluate.hpp"

namespace danube::detail {

/// One past the last of `count` positions from `start`, `stride` apart, or SIZE_MAX if that overflows.
constexpr std::size_t reach(std::size_t start, std::size_t stride, std::size_t count) {
  if (count == 0) return 0;
  if (start == SIZE_MAX || (stride != 0 && count - 1 > (SIZE_MAX - 1 - start) / stride)) return SIZE_MAX;
  return start + (count - 1) * stride + 1;
}

/// The bytes of memory that a view needs, or SIZE_MAX.
constexpr std::size_t bytes_reached(element_type type, const scheduler::shape& extent, const scheduler::placement& at) {
  if (extent.empty()) return 0;
  const std::size_t down = reach(at.offset, at.row_step, extent.rows);
  const std::size_t elements = down == SIZE_MAX ? down : reach(down - 1, at.col_step, extent.cols);
  return elements > SIZE_MAX / size_of(type) ? SIZE_MAX : elements * size_of(type);
}

DANUBE_OUTLINE scheduler::view checked_view(const backend::mem_handle& memory, element_type type,
                                            const scheduler::shape& extent, const scheduler::placement& at) {
  const std::size_t needed = bytes_reached(type, extent, at);
  if (needed > memory.raw_size()) {
    fail<std::out_of_range>("$0 needs $1 bytes, but its buffer has $2", {describe(extent), needed, memory.raw_size()});
  }
  return {memory, type, extent, at};
}

/// A view of the user's host memory.
DANUBE_COLD scheduler::view wrap_host(void* host, memory_types domain, element_type type,
                                      const scheduler::shape& extent, const scheduler::placement& at,
                                      std::size_t at_least_bytes = 0) {
  const context ctx(domain);
  if (domain != MAIN_MEMORY) fail<memory_exception>("a host pointer can only be wrapped as MAIN_MEMORY");
  const std::size_t bytes = bytes_reached(type, extent, at);
  if (bytes == SIZE_MAX) fail<std::out_of_range>("$0 with these strides cannot be addressed", {describe(extent)});
  return {backend::wrap(host, bytes > at_least_bytes ? bytes : at_least_bytes, ctx), type, extent, at};
}

[[noreturn]] DANUBE_COLD void fail_index(const char* what, std::size_t index, std::size_t size) {
  fail<std::out_of_range>("$0 $1 is out of range: there are $2", {what, index, size});
}

inline void require_index(const char* what, std::size_t index, std::size_t size) {
  if (index >= size) fail_index(what, index, size);
}

/// The top left corner of a view.
inline scheduler::view corner(scheduler::view of, std::size_t rows, std::size_t cols) {
  of.extent.rows = rows;
  of.extent.cols = cols;
  return of;
}

/// The entries in new, packed memory of the context.
DANUBE_OUTLINE scheduler::view moved_to(const scheduler::view& entries, const context& ctx, bool by_columns) {
  scheduler::view result = evaluated(leaf(entries), entries.type, by_columns);
  if (result.extent.empty()) return allocate_view(result.type, result.extent, ctx, by_columns);
  backend::switch_memory_context<char>(result.memory, ctx);
  return result;
}

/// New memory of the shape that holds zeros or, if `preserve`, the old entries that fit.
DANUBE_OUTLINE scheduler::view resized(const scheduler::view& old, const scheduler::shape& extent, const context& ctx,
                                       bool by_columns, bool preserve) {
  scheduler::view result = allocate_zeros(old.type, extent, ctx, by_columns);
  const std::size_t rows = extent.rows < old.extent.rows ? extent.rows : old.extent.rows;
  const std::size_t cols = extent.cols < old.extent.cols ? extent.cols : old.extent.cols;
  if (preserve && rows > 0 && cols > 0) {
    const scheduler::view kept = corner(old, rows, cols);
    const bool nearby = old.memory.context().opencl_context() == ctx.opencl_context();
    assign_view(corner(result, rows, cols), leaf(nearby ? kept : moved_to(kept, ctx, by_columns)));
  }
  return result;
}

/// Whether a move assignment may take the source's memory in place of copying it. Views, stored expressions and raw
/// handles of the target must see the new entries, and the user's own memory must not change hands.
inline bool may_take_memory(const scheduler::view& target, const scheduler::view& source, bool source_is_wrapped) {
  if (source_is_wrapped) return false;
  if (target.extent.empty()) return true;
  return target.memory.unique() && !target.memory.exposed() &&
         (source.extent.empty() || target.memory.context() == source.memory.context());
}

DANUBE_OUTLINE void assign_simultaneously(scheduler::tree x, scheduler::tree new_x, scheduler::tree y,
                                          scheduler::tree new_y) {
  const scheduler::assignment statements[] = {assign(std::move(x), std::move(new_x)),
                                              assign(std::move(y), std::move(new_y))};
  device_specific::planner().run_simultaneously(statements, 2);
}

inline void swap_entries(const scheduler::tree& x, const scheduler::tree& y) { assign_simultaneously(x, y, y, x); }

}  // namespace danube::detail
