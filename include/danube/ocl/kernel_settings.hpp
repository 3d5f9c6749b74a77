// The arguments and work sizes of a user's kernel, kept by value until it is enqueued.
#pragma once

#include <string>

#include "danube/ocl/submission.hpp"

namespace danube::ocl::detail {

struct kernel_value {
  std::size_t size = 0;        // a work size, or a length of local memory
  std::string bytes;           // what clSetKernelArg gets, unless `memory` is set
  counted_ptr<buffer> memory;  // of a scalar, vector or matrix
  handle<cl_mem> raw;          // keeps the cl_mem in `bytes` alive
};

/// Numbered slots that several threads may fill at once. Each thread sees the newest values, except that what it has
/// set itself since its last launch is safe from the others. The caller locks.
class kernel_settings {
 public:
  kernel_settings() = default;
  kernel_settings(const kernel_settings&) = delete;
  kernel_settings& operator=(const kernel_settings&) = delete;
  ~kernel_settings() {
    while (first_ != nullptr) remove(first_);
  }

  const kernel_value* find(std::size_t slot) const {
    const entry* found = find(slot, this_thread());
    if (found == nullptr) found = find(slot, nullptr);
    return found == nullptr ? nullptr : &found->value;
  }

  void set(std::size_t slot, const kernel_value& value) {
    store(slot, this_thread(), value);
    store(slot, nullptr, value);
  }

  /// Takes what this thread sees of `other`.
  void copy(const kernel_settings& other) {
    for (const entry* at = other.first_; at != nullptr; at = at->next) {
      if (at->thread == nullptr) store(at->slot, nullptr, *other.find(at->slot));
    }
  }

  /// Ends the protection of this thread's values.
  void launched() {
    for (entry** link = &first_; *link != nullptr;) {
      if ((*link)->thread == this_thread()) {
        remove(*link);
      } else {
        link = &(*link)->next;
      }
    }
  }

  void swap(kernel_settings& other) noexcept { std::swap(first_, other.first_); }

 private:
  struct entry {
    std::size_t slot;
    const void* thread;  // null for the newest value
    kernel_value value;
    entry* next;
  };

  static const void* this_thread() {
    static thread_local char token;
    return &token;
  }

  entry* find(std::size_t slot, const void* thread) const {
    entry* at = first_;
    while (at != nullptr && (at->slot != slot || at->thread != thread)) at = at->next;
    return at;
  }

  void store(std::size_t slot, const void* thread, const kernel_value& value) {
    if (entry* known = find(slot, thread)) {
      known->value = value;
    } else {
      first_ = new entry{slot, thread, value, first_};
    }
  }

  static void remove(entry*& link) {
    const entry* const removed = link;
    link = removed->next;
    delete removed;
  }

  entry* first_ = nullptr;
};

}  // namespace danube::ocl::detail
