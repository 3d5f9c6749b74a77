// What dense containers of every element type share: checked windows on memory, resizing and moving.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "danube/expressions/evaluate.hpp"

namespace danube::detail {

/// One past the last of `count` positions from `start`, `stride` apart, or SIZE_MAX if that overflows.
DANUBE_TRIVIAL constexpr std::size_t reach(std::size_t start, std::size_t stride, std::size_t count) {
  if (count == 0) return 0;
  if (start == SIZE_MAX || (stride != 0 && count - 1 > (SIZE_MAX - 1 - start) / stride)) return SIZE_MAX;
  return start + (count - 1) * stride + 1;
}

/// The bytes of memory that a view needs, or SIZE_MAX.
DANUBE_TRIVIAL constexpr std::size_t bytes_reached(element_type type, const scheduler::shape& extent,
                                                   const scheduler::placement& at) {
  if (extent.empty()) return 0;
  const std::size_t down = reach(at.offset, at.row_step, extent.rows);
  const std::size_t elements = down == SIZE_MAX ? down : reach(down - 1, at.col_step, extent.cols);
  return elements > SIZE_MAX / size_of(type) ? SIZE_MAX : elements * size_of(type);
}

[[noreturn]] DANUBE_COLD void fail_bytes(const scheduler::shape& extent, std::size_t needed, std::size_t given) {
  fail<std::out_of_range>("$0 needs $1 bytes, but its buffer has $2", {describe(extent), needed, given});
}

DANUBE_TRIVIAL void require_bytes(const backend::mem_handle& memory, const scheduler::shape& extent,
                                  std::size_t needed) {
  const std::size_t given = memory.raw_size();
  if (needed > given) fail_bytes(extent, needed, given);
}

DANUBE_COLD scheduler::view checked_view(const backend::mem_handle& memory, element_type type,
                                         const scheduler::shape& extent, const scheduler::placement& at) {
  require_bytes(memory, extent, bytes_reached(type, extent, at));
  return {memory, type, extent, at};
}

/// The leaf of a container, whose buffer the user may have replaced by a shorter one through `handle()`.
DANUBE_OUTLINE scheduler::tree checked_leaf(const scheduler::view& entries) {
  if (!entries.extent.empty()) require_bytes(entries.memory, entries.extent, entries.end() * size_of(entries.type));
  return leaf(entries);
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
DANUBE_COLD scheduler::view moved_to(const scheduler::view& entries, const context& ctx, bool by_columns) {
  scheduler::view result = allocate_view(entries.type, entries.extent, ctx, by_columns);
  if (result.extent.empty()) return result;
  const scheduler::view packed =
      is_packed(entries, by_columns) ? entries : evaluated(checked_leaf(entries), entries.type, by_columns);
  backend::memory_copy(packed.memory, result.memory, first_byte(packed), 0, byte_count(packed));
  return result;
}

inline bool share_opencl_context(const scheduler::view& a, const scheduler::view& b) {
  return &a.memory.context().state() == &b.memory.context().state();
}

/// Sets the target's entries from those of the source, which may live in any context.
DANUBE_OUTLINE void copy_entries(const scheduler::view& target, const scheduler::view& source) {
  if (target.extent.empty()) return;
  const bool nearby = share_opencl_context(target, source);
  assign_view(target, checked_leaf(nearby ? source : moved_to(source, target.memory.context(), false)));
}

/// New memory of the shape that holds zeros or, if `preserve`, the old entries that fit.
DANUBE_COLD scheduler::view resized(const scheduler::view& old, const scheduler::shape& extent, const context& ctx,
                                    bool by_columns, bool preserve) {
  scheduler::view result = allocate_zeros(old.type, extent, ctx, by_columns);
  const std::size_t rows = extent.rows < old.extent.rows ? extent.rows : old.extent.rows;
  const std::size_t cols = extent.cols < old.extent.cols ? extent.cols : old.extent.cols;
  if (preserve) copy_entries(corner(result, rows, cols), corner(old, rows, cols));
  return result;
}

/// Whether one view's entries could be assigned to the other's.
inline bool are_assignable(const scheduler::view& a, const scheduler::view& b) {
  return !a.extent.empty() && a.extent == b.extent && share_opencl_context(a, b);
}

/// Whether a move assignment between two owners takes the source's memory. It copies instead where that is possible
/// and makes a difference: to the target's domain, or to its views, stored expressions and raw handles.
inline bool may_take_memory(const scheduler::view& target, const scheduler::view& source) {
  return !are_assignable(target, source) ||
         (target.memory.unique() && !target.memory.exposed() && target.memory.context() == source.memory.context());
}

DANUBE_OUTLINE void assign_simultaneously(scheduler::tree x, scheduler::tree new_x, scheduler::tree y,
                                          scheduler::tree new_y) {
  const scheduler::assignment statements[] = {assign(std::move(x), std::move(new_x)),
                                              assign(std::move(y), std::move(new_y))};
  device_specific::planner().run_simultaneously(statements, 2);
}

inline void swap_entries(const scheduler::tree& x, const scheduler::tree& y) { assign_simultaneously(x, y, y, x); }

}  // namespace danube::detail
