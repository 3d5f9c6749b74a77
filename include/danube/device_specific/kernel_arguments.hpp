// Turns a kernel plan into the arguments of a launch and the key under which its kernel is kept.
#pragma once

#include <cstring>
#include <new>
#include <string>
#include <string_view>

#include "danube/device_specific/kernel_plan.hpp"
#include "danube/device_specific/launch.hpp"
#include "danube/device_specific/recording.hpp"

namespace danube::device_specific {

/// How a loop walks the entries: along `size` neighbours, in each of `lines` lines.
struct traversal {
  bool along_rows = false;  ///< Whether a line is a row, as opposed to a column.
  bool has_lines = false;   ///< Whether the kernel has a second index.
  std::size_t size = 0, lines = 1;

  std::size_t step(const scheduler::placement& at) const { return along_rows ? at.col_step : at.row_step; }
  std::size_t line_step(const scheduler::placement& at) const { return along_rows ? at.row_step : at.col_step; }
};

/// Whether the instruction walks a placement.
inline bool is_placed(const instruction& step) {
  using scheduler::op;
  return step.when == stage::loop && (step.code == op::view || step.code == op::store || step.code == op::index);
}

/// Follows the layout of the first matrix written or, failing that, read.
DANUBE_OUTLINE traversal natural_traversal(const kernel_plan& plan, std::size_t rows, std::size_t cols) {
  traversal walk;
  walk.along_rows = cols > 1;
  for (int i = plan.used.count - 1, has_store = 0; i >= 0 && rows > 1 && cols > 1; --i) {
    const scheduler::placement& at = plan.origin[i]->value.at;
    if (!is_placed(plan.code[i]) || at.row_step == 0 || at.col_step == 0) continue;
    const bool is_store = plan.code[i].code == scheduler::op::store;
    if (is_store || has_store == 0) walk.along_rows = at.col_step <= at.row_step;
    has_store += is_store ? 1 : 0;
  }
  walk.size = walk.along_rows ? cols : rows;
  walk.lines = walk.along_rows ? rows : cols;
  walk.has_lines = true;
  return walk;
}

/// The first argument is a struct of all numbers, which begins with the constants. The others are the buffers, in the
/// order of their first use.
class kernel_arguments {
 public:
  kernel_arguments(const kernel_arguments&) = delete;
  kernel_arguments& operator=(const kernel_arguments&) = delete;
  ~kernel_arguments() = default;

  /// Binds the plan's operands and completes its instructions. `frame` tells apart the kernels of one plan.
  DANUBE_OUTLINE kernel_arguments(kernel_plan& plan, const traversal& walk, std::initializer_list<char> frame) {
    using scheduler::op;
    remember(frame.begin(), frame.size());
    remember(&plan.guard, sizeof plan.guard);
    remember(&plan.used.count, sizeof plan.used.count);
    for (int i = 0; i < plan.used.count; ++i) {
      const element_type type = plan.code[i].type;
      if (plan.code[i].code == op::constant)
        add_number(opencl_name(type), "v", plan.origin[i]->constant, size_of(type), i);
    }
    for (int i = 0; i < plan.used.count; ++i) {
      instruction& step = plan.code[i];
      const scheduler::node& from = *plan.origin[i];
      if (step.code == op::view || step.code == op::store) {
        step.buffer = bind_buffer(from.value.memory, plan.shares_operands);
        add("long", "offset", as_long(from.value.at.offset * size_of(step.type)), i);
      } else if (step.code == op::index) {
        add("long", "offset", as_long(from.value.at.offset), i);
      } else if (step.code == op::sparse_product) {
        const scheduler::row_loop& loop = kernel_plan::loop_of(from);
        remember(&loop.id, sizeof loop.id);
        for (const auto& given : loop.parameters) {
          if (given.bytes == 0) add_buffer(given.type.c_str(), given.name.c_str(), given.memory, i);
          if (given.bytes != 0) add_number(given.type.c_str(), given.name.c_str(), given.words, given.bytes, i);
        }
      }
      if (is_placed(step)) bind_steps(step, from.value.at, walk, i);
    }
    remember(plan.code, sizeof(instruction) * static_cast<std::size_t>(plan.used.count));
  }

  /// Adds the parameter `name`, or `name_<owner>`.
  DANUBE_OUTLINE void add_buffer(const char* type, const char* name, const backend::mem_handle& memory,
                                 int owner = -1) {
    new (&arguments_[argument_count_++]) backend::argument(memory);
    names_[name_count_++] = {type, name, owner, true};
  }

  /// As `add_buffer`. Returns where the number is kept, for `replace`.
  template <class Number>
  DANUBE_OUTLINE std::size_t add(const char* type, const char* name, Number value, int owner = -1) {
    return add_number(type, name, &value, sizeof value, owner);
  }

  template <class Number>
  void replace(std::size_t position, Number value) {
    std::memcpy(numbers_ + position, &value, sizeof value);
  }

  /// Where a number starts in the struct: every type of OpenCL C is aligned to its size.
  static constexpr std::size_t aligned(std::size_t end_of_last, std::size_t bytes) {
    return (end_of_last + bytes - 1) & ~(bytes - 1);
  }

  std::string_view key() const { return {key_, key_size_}; }

  DANUBE_OUTLINE void launch(backend::compiled_kernel& kernel, std::size_t groups, const profile& device,
                             recording* notes = nullptr) {
    const std::string_view numbers(numbers_, (number_bytes_ + 15) / 16 * 16);
    arguments_[0] = backend::argument::structure(numbers.data(), numbers.size());
    if (notes == nullptr || notes->rehearsal == nullptr)
      backend::launch(kernel, groups, device.group_size, arguments_, argument_count_);
    if (notes != nullptr) notes->add(kernel, groups, device.group_size, numbers, arguments_ + 1, argument_count_ - 1);
  }

  /// The kernel's head and first lines, which give every parameter its name.
  DANUBE_COLD std::string opening(const char* kernel) const {
    std::string fields, buffers, variables;
    for (std::size_t i = 0; i < name_count_; ++i) {
      const declaration& given = names_[i];
      const std::string name = detail::text(given.owner < 0 ? "$0" : "$0_$1", {given.name, given.owner});
      detail::append(given.is_buffer ? buffers : fields, given.is_buffer ? ", $0 $1" : "$0 $1; ", {given.type, name});
      if (!given.is_buffer) detail::append(variables, "  const $0 $1 = numbers.$1;\n", {given.type, name});
    }
    return detail::text("struct __attribute__((aligned(16))) $0 { $1};\nKERNEL $0(const struct $0 numbers$2) {\n$3",
                        {kernel, fields, buffers, variables});
  }

 private:
  struct declaration {
    const char* type;
    const char* name;
    int owner;
    bool is_buffer;
  };

  std::size_t add_number(const char* type, const char* name, const void* value, std::size_t bytes, int owner) {
    const std::size_t position = aligned(number_bytes_, bytes);
    std::memcpy(numbers_ + position, value, bytes);
    number_bytes_ = position + bytes;
    names_[name_count_++] = {type, name, owner, false};
    return position;
  }

  void remember(const void* bytes, std::size_t count) {
    std::memcpy(key_ + key_size_, bytes, count);
    key_size_ += count;
  }

  // A buffer is passed once, however many views use it: each one costs the driver time.
  std::uint8_t bind_buffer(const backend::mem_handle& memory, bool may_share) {
    for (std::uint8_t known = 0; may_share && known < buffer_count_; ++known) {
      if (*buffers_[known] == memory) return known;
    }
    buffers_[buffer_count_] = &memory;
    add_buffer("global char*", "buffer", memory, buffer_count_);
    return buffer_count_++;
  }

  void bind_steps(instruction& step, const scheduler::placement& at, const traversal& walk, int owner) {
    const std::size_t distance = walk.step(at);
    step.step = distance == 1 ? spacing::adjacent : distance == 0 ? spacing::repeated : spacing::strided;
    if (step.step == spacing::strided) add("long", "step", as_long(distance), owner);
    if (walk.has_lines) add("long", "line_step", as_long(walk.line_step(at)), owner);
  }

  static constexpr std::size_t capacity = kernel_plan::max_argument_bytes / 8 + 12;
  backend::argument arguments_[capacity];
  declaration names_[capacity];
  alignas(16) char numbers_[1024];
  std::size_t argument_count_ = 1, name_count_ = 0, number_bytes_ = 0;
  const backend::mem_handle* buffers_[capacity];
  std::uint8_t buffer_count_ = 0;
  char key_[32 + kernel_plan::capacity * (sizeof(instruction) + 8)];
  std::size_t key_size_ = 0;
};

}  // namespace danube::device_specific
