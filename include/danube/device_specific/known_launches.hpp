// Spares a statement its planning when it comes again, with whatever buffers and host numbers. On short vectors the
// host's time is all that counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "danube/device_specific/planner.hpp"

namespace danube::device_specific {

/// An element-wise statement, split into what decides its launch and what only passes through. Buffers and constants
/// come in the order of `kernel_arguments`.
struct statement_outline {
  static constexpr std::uint32_t max_weight = 20;
  /// A word for each node, three more for each leaf, and seven for the target and the device.
  static constexpr std::size_t max_words = 72;

  std::uint64_t form[max_words];
  std::size_t words = 0;
  std::uint64_t hash = 0;
  const backend::mem_handle* buffers[max_weight];
  std::size_t buffer_count = 0;
  char constants[16 * max_weight];
  std::size_t constant_bytes = 0;

  /// Memory that the user can reach may overlap other buffers, which the form does not tell.
  static bool suits(const scheduler::node& target, const scheduler::node& value) {
    return value.plain && value.weight <= max_weight && target.rank() > 0 && !target.extent().empty() &&
           !target.value.memory.exposed();
  }

  statement_outline(const scheduler::node& target, const scheduler::node& value) {
    add(value);
    add(target);
    note(target.extent().rows);
    note(target.extent().cols);
    note(reinterpret_cast<std::uintptr_t>(&target.home->state().current_device()));
  }

 private:
  void note(std::uint64_t word) {
    form[words++] = word;
    hash = (hash + word) * 0x9e3779b97f4a7c15U;
  }

  DANUBE_OUTLINE void add(const scheduler::node& at) {
    using scheduler::op;
    std::size_t detail = 0;  // the number of children, or which buffer
    for (; detail < 3 && at.children[detail]; ++detail) add(*at.children[detail]);
    if (at.code == op::constant) {
      const std::size_t bytes = size_of(at.type()), position = kernel_arguments::aligned(constant_bytes, bytes);
      std::memset(constants + constant_bytes, 0, 16);
      std::memcpy(constants + position, at.constant, 16);
      constant_bytes = position + bytes;
    } else if (at.code == op::view) {
      buffers[buffer_count] = &at.value.memory;
      while (!(*buffers[detail] == at.value.memory)) ++detail;
      if (detail == buffer_count) ++buffer_count;
    }
    if (at.code == op::view || at.code == op::index) {
      note(at.value.at.offset);
      note(at.value.at.row_step);
      note(at.value.at.col_step);
    }
    note(std::size_t(at.code) | std::size_t(at.type()) << 8U | std::size_t(at.rank()) << 16U | detail << 24U);
  }
};

/// The launch of the statements of one form. It has no destructor, so it can be used until its thread is gone.
class known_launch {
 public:
  DANUBE_OUTLINE static void run(const scheduler::assignment& statement) {
    if (!statement_outline::suits(*statement.target, *statement.value)) return execute(&statement, 1);
    const statement_outline outline(*statement.target, *statement.value);
    static thread_local known_launch slots[32];
    known_launch& slot = slots[outline.hash >> 59U];
    if (slot.words_ == outline.words && std::memcmp(slot.form_, outline.form, 8 * outline.words) == 0) {
      if (slot.kernel_ != nullptr) return slot.launch(outline);
    } else if (slot.last_missed_ == outline.hash) {
      return slot.learn(statement, outline);
    }
    slot.last_missed_ = outline.hash;
    execute(&statement, 1);
  }

 private:
  void launch(const statement_outline& outline) {
    std::memcpy(numbers_, outline.constants, outline.constant_bytes);
    backend::argument arguments[statement_outline::max_weight];
    arguments[0] = backend::argument::structure(numbers_, number_bytes_);
    for (std::size_t i = 0; i < outline.buffer_count; ++i) arguments[i + 1] = *outline.buffers[i];
    backend::launch(*kernel_, groups_, group_size_, arguments, outline.buffer_count + 1);
  }

  DANUBE_COLD void learn(const scheduler::assignment& statement, const statement_outline& outline) {
    recording notes;
    execute(&statement, 1, nullptr, &notes);
    words_ = outline.words;
    std::memcpy(form_, outline.form, 8 * words_);
    kernel_ = nullptr;
    if (notes.launches.size() != 1 || notes.arguments.size() != outline.buffer_count + 1) return;
    number_bytes_ = notes.numbers[0].size();
    if (number_bytes_ > sizeof numbers_) return;
    std::memcpy(numbers_, notes.numbers[0].data(), number_bytes_);
    kernel_ = notes.launches[0].kernel;
    groups_ = notes.launches[0].groups;
    group_size_ = notes.launches[0].group_size;
  }

  /// Learning takes time, so it waits until a form comes twice.
  std::uint64_t last_missed_;
  backend::compiled_kernel* kernel_;  // null if the form takes more than one launch
  std::size_t groups_, group_size_, number_bytes_, words_;
  char numbers_[256];
  std::uint64_t form_[statement_outline::max_words];
};

}  // namespace danube::device_specific
