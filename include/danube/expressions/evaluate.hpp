// Moves the values of trees to the host and into containers, and host data into views.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/backend/mailbox.hpp"
#include "danube/device_specific/known_launches.hpp"

namespace danube::detail {

/// Whether the view's entries fill a stretch of memory in the given order.
inline bool is_packed(const scheduler::view& at, bool by_columns) {
  const std::size_t rows = at.extent.rows, cols = at.extent.cols;
  return (rows <= 1 || at.at.row_step == (by_columns ? 1 : cols)) &&
         (cols <= 1 || at.at.col_step == (by_columns ? rows : 1));
}

inline std::size_t first_byte(const scheduler::view& at) { return at.at.offset * size_of(at.type); }
inline std::size_t byte_count(const scheduler::view& at) { return at.extent.rows * at.extent.cols * size_of(at.type); }

/// A real number in the precision of a floating-point type.
DANUBE_COLD scheduler::tree real_constant(element_type type, double value) {
  return needs_double(type) ? scheduler::constant(value) : scheduler::constant(static_cast<float>(value));
}

/// Runs `target = value`. A plain copy needs no kernel.
DANUBE_OUTLINE void assign_view(scheduler::tree target_leaf, const scheduler::tree& value) {
  const scheduler::assignment statement = scheduler::assign(std::move(target_leaf), value);
  const scheduler::view& target = statement.target->value;
  const scheduler::view& source = statement.value->value;
  if (statement.value->code == scheduler::op::view && !target.extent.empty()) {
    if (identical(target, source)) return;
    const bool by_columns = is_packed(target, true);
    if (is_packed(target, by_columns) && is_packed(source, by_columns) && !overlap(target, source)) {
      backend::memory_copy(source.memory, target.memory, first_byte(source), first_byte(target), byte_count(target));
      return;
    }
  }
  device_specific::known_launch::run(statement);
}

DANUBE_OUTLINE void assign_view(const scheduler::view& target, const scheduler::tree& value) {
  assign_view(leaf(target), value);
}

/// The value in new memory of its own context.
DANUBE_OUTLINE scheduler::view evaluated(const scheduler::tree& value, element_type type, bool by_columns = false) {
  scheduler::view result = allocate_view(type, value->extent(), context_of(*value), by_columns);
  assign_view(result, value);
  return result;
}

/// The value as a view, which is the operand itself if it is one.
DANUBE_COLD scheduler::view viewed(const scheduler::tree& value) {
  return value->code == scheduler::op::view ? value->value : evaluated(value, value->type());
}

DANUBE_COLD void fill_with_zeros(const scheduler::view& target) {
  if (target.extent.empty()) return;
  // A CPU's driver fills on one core.
  const bool is_long = byte_count(target) >= 1U << 20U && device_specific::profile_of(target.memory.context()).is_cpu();
  if (!is_long && (is_packed(target, false) || is_packed(target, true))) {
    backend::memory_fill_zero(target.memory, first_byte(target), byte_count(target));
  } else {
    const unsigned char zero[16] = {};
    assign_view(target, fill(target.extent, scheduler::constant(target.type, zero)));
  }
}

DANUBE_COLD scheduler::view allocate_zeros(element_type type, const scheduler::shape& extent, const context& ctx,
                                           bool by_columns = false) {
  scheduler::view result = allocate_view(type, extent, ctx, by_columns);
  if (!extent.empty()) backend::memory_fill_zero(result.memory, 0, byte_count(result));
  return result;
}

/// The value as a view that is packed in the given order: the operand itself if it is one.
DANUBE_COLD scheduler::view packed_value(const scheduler::tree& value, bool by_columns) {
  const bool in_place = value->code == scheduler::op::view && is_packed(value->value, by_columns);
  return in_place ? value->value : evaluated(value, value->type(), by_columns);
}

/// The view itself if it is packed in the given order, or else new memory of its shape that is.
DANUBE_COLD scheduler::view packed_room(const scheduler::view& target, bool by_columns) {
  if (is_packed(target, by_columns)) return target;
  return allocate_view(target.type, target.extent, target.memory.context(), by_columns);
}

/// A process without entries of a spread vector still takes part in computing it.
inline bool has_nothing_to_download(const scheduler::node& value) {
  return value.extent().empty() && value.extent().spread == nullptr;
}

/// Writes the value's entries to `host`, packed in the given order.
DANUBE_COLD void download(const scheduler::tree& value, void* host, bool by_columns = false, bool async = false) {
  if (has_nothing_to_download(*value)) return;
  if (value->code != scheduler::op::view && value->rank() == 0) {
    const backend::mailbox box(context_of(*value), size_of(value->type()));
    device_specific::execute(scheduler::leaf({box.memory(), value->type(), {}, {}}), value);
    box.receive(host);
    return;
  }
  const scheduler::view source = packed_value(value, by_columns);
  backend::memory_read(source.memory, first_byte(source), byte_count(source), host, async);
}

/// Sets the view's entries from `host`, where they are packed in the given order.
DANUBE_COLD void upload(const scheduler::view& target, const void* host, bool by_columns = false, bool async = false) {
  if (target.extent.empty()) return;
  const scheduler::view packed = packed_room(target, by_columns);
  backend::memory_write(packed.memory, first_byte(packed), byte_count(packed), host, async);
  if (!identical(target, packed)) assign_view(target, leaf(packed));
}

template <class T>
T read_scalar(const scheduler::tree& value) {
  T result{};
  download(value, &result);
  return result;
}

}  // namespace danube::detail
