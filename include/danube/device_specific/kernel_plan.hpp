// The statements of one kernel as a list of instructions, and the rules for what may share a kernel.
//
// A kernel computes scalars in a prologue, runs one loop in which each entry is first loaded and then stored, and ends
// with an epilogue that one item runs after all groups are done. A value that is stored and read again is passed on
// in a register.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/scheduler/node.hpp"
#include "danube/scheduler/row_loop.hpp"

namespace danube::device_specific {

enum class stage : std::uint8_t { prologue, loop, epilogue };

/// How far apart in memory the loop's neighbouring entries are.
enum class spacing : std::uint8_t { adjacent, strided, repeated };

/// Everything that the source of a kernel depends on, apart from its frame and row loops; so it is the kernel's key.
struct instruction {
  scheduler::op code;
  element_type type;
  stage when;
  std::uint8_t operand_count;
  std::uint8_t operands[3];
  std::uint8_t buffer;  ///< Of a view or a store.
  spacing step;
};

class kernel_plan {
 public:
  /// An instruction's index, or `refused` if it cannot join this kernel.
  using value = int;
  static constexpr value refused = -1;

  /// Plain trees of at most this weight always fit an empty plan.
  static constexpr std::uint32_t max_weight = 40;
  static constexpr int capacity = 128;
  /// OpenCL guarantees 1024 bytes of arguments; the frame needs the rest.
  static constexpr std::size_t max_argument_bytes = 920;
  static constexpr std::size_t max_reduction_bytes = 128;

  struct totals {
    int count = 0;
    std::size_t reduction_bytes = 0;
    std::size_t argument_bytes = 0;
    bool has_loop = false;
    std::size_t rows = 0, cols = 0;
  };

  instruction code[capacity];
  /// The node behind each instruction; for a store, the target.
  const scheduler::node* origin[capacity];
  totals used;
  /// The scalar that must not be zero for the kernel to do anything, or `refused`.
  value guard = refused;
  /// Whether a buffer that is used twice is one argument, and a view that is read twice one load.
  bool shares_operands = true;

  void clear() {
    used = {};
    guard = refused;
  }

  /// Adds the statement if it can run in this kernel after those already there; otherwise changes nothing. If
  /// `reads_old_values`, it does not see what they store.
  DANUBE_OUTLINE bool try_add(const scheduler::node& target, const scheduler::node& source,
                              bool reads_old_values = false) {
    const totals before = used;
    reads_old_values_ = reads_old_values;
    if (enter_loop(target.extent()) && store(target, evaluate(source)) != refused) return true;
    used = before;
    return false;
  }

  DANUBE_OUTLINE value evaluate(const scheduler::node& at) {
    using scheduler::op;
    if (at.code == op::view) return load(at);
    if (at.code == op::fill) return usable_in_loop(evaluate(at.child(0)));
    stage when = stage::prologue;
    value operands[3] = {};
    std::uint8_t count = 0;
    for (const scheduler::tree& child : at.children) {
      if (!child) break;
      value operand = evaluate(*child);
      if (at.rank() > 0 || child->rank() > 0) operand = usable_in_loop(operand);
      if (operand == refused) return refused;
      operands[count++] = operand;
      if (code[operand].when > when) when = code[operand].when;
    }
    if (scheduler::is_reduction(at.code)) {
      used.reduction_bytes += at.code == op::norm_2                                  ? 24
                              : at.code == op::index_of_max || is_complex(at.type()) ? 16
                                                                                     : 8;
      if (!enter_loop(at.child(0).extent()) || used.reduction_bytes > max_reduction_bytes) return refused;
      when = stage::epilogue;
    } else if (at.code == op::gather || at.code == op::sparse_product) {
      int loads_left = at.code == op::gather ? capacity : loop_of(at).gathered_vectors;
      if (!read_at_any_index(operands[0], loads_left)) return refused;
      for (value earlier = 0; earlier < used.count && at.attached; ++earlier) {
        if (code[earlier].code == op::store && at.attached->reads(origin[earlier]->value.memory)) return refused;
      }
      when = stage::loop;
    } else if (at.code == op::index) {
      when = stage::loop;
    }
    return push(at.code, when, at, operands, count);
  }

  static const scheduler::row_loop& loop_of(const scheduler::node& product) {
    return static_cast<const scheduler::row_loop&>(*product.attached);
  }

 private:
  bool enter_loop(const scheduler::shape& extent) {
    if (extent.rank == 0) return true;
    if (used.has_loop) return used.rows == extent.rows && used.cols == extent.cols;
    used.has_loop = true;
    used.rows = extent.rows;
    used.cols = extent.cols;
    return true;
  }

  value usable_in_loop(value operand) const {
    return operand != refused && code[operand].when != stage::epilogue ? operand : refused;
  }

  bool is_access(value at) const {
    return code[at].code == scheduler::op::view || code[at].code == scheduler::op::store;
  }

  DANUBE_OUTLINE value push(scheduler::op what, stage when, const scheduler::node& from,
                            const value* operands = nullptr, std::uint8_t count = 0) {
    using scheduler::op;
    if (what == op::view || what == op::store || what == op::index) {
      used.argument_bytes += 16 + 8 * static_cast<std::size_t>(from.rank());
    } else if (what == op::constant) {
      used.argument_bytes += 24;
    } else if (what == op::sparse_product) {
      used.argument_bytes += 8 + 16 * loop_of(from).parameters.size();
    }
    if (used.count == capacity || used.argument_bytes > max_argument_bytes) return refused;
    code[used.count] = {what, from.type(), when, count, {}, 0, {}};
    for (std::uint8_t i = 0; i < count; ++i) code[used.count].operands[i] = static_cast<std::uint8_t>(operands[i]);
    origin[used.count] = &from;
    gathered_[used.count] = false;
    return used.count++;
  }

  DANUBE_OUTLINE value load(const scheduler::node& leaf) {
    for (value earlier = used.count - 1; earlier >= 0; --earlier) {
      if (!is_access(earlier)) continue;
      const scheduler::view& other = origin[earlier]->value;
      const bool same = identical(other, leaf.value);
      if (code[earlier].code == scheduler::op::view) {
        if (same && shares_operands) return earlier;
      } else if (same) {
        if (!reads_old_values_) return code[earlier].operands[0];
      } else if (overlap(other, leaf.value)) {
        return refused;
      }
    }
    const stage when = leaf.rank() == 0 ? stage::prologue : stage::loop;
    return push(scheduler::op::view, when, leaf);
  }

  DANUBE_OUTLINE value store(const scheduler::node& target, value stored) {
    const bool in_loop = target.rank() > 0;
    if ((in_loop ? usable_in_loop(stored) : stored) == refused) return refused;
    for (value earlier = 0; earlier < used.count; ++earlier) {
      const auto& attached = origin[earlier]->attached;
      if (attached && attached->reads(target.value.memory)) return refused;
      if (!is_access(earlier) || !overlap(origin[earlier]->value, target.value)) continue;
      const bool after_all_loads = !in_loop && code[earlier].code == scheduler::op::view;
      if (!after_all_loads && (gathered_[earlier] || !identical(origin[earlier]->value, target.value))) return refused;
    }
    return push(scheduler::op::store, in_loop ? stage::loop : stage::epilogue, target, &stored, 1);
  }

  // Whether the value can be computed afresh at other indices than the loop's own: from few loads of memory that this
  // kernel does not write, and cheaply.
  DANUBE_OUTLINE bool read_at_any_index(value at, int& loads_left) {
    const instruction& step = code[at];
    if (step.when == stage::prologue) return true;
    if (!scheduler::is_cheap(step.code)) return false;
    if (step.code == scheduler::op::view) {
      for (value other = 0; other < used.count; ++other) {
        if (code[other].code == scheduler::op::store && overlap(origin[other]->value, origin[at]->value)) return false;
      }
      gathered_[at] = true;
      return --loads_left >= 0;
    }
    for (int i = 0; i < step.operand_count; ++i) {
      if (!read_at_any_index(step.operands[i], loads_left)) return false;
    }
    return true;
  }

  bool gathered_[capacity];
  bool reads_old_values_ = false;
};

}  // namespace danube::device_specific
