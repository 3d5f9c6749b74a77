// Arithmetic among reductions and host numbers is host arithmetic. Inside the arguments of `fuse` it therefore runs
// before any of the statements; this records such reads, so that `fuse` can refuse one that comes too early.
#pragma once

#include <mutex>

#include "danube/scheduler/node.hpp"

namespace danube::detail {

/// A member of a temporary scalar expression: on a list from when that is read until its full expression ends.
class early_read {
 public:
  DANUBE_TRIVIAL early_read() = default;
  early_read(const early_read& /*other*/) noexcept {}
  early_read& operator=(const early_read& /*other*/) {  // NOLINT(bugprone-unhandled-self-assignment)
    if (value_ != nullptr) forget();
    return *this;
  }
  DANUBE_TRIVIAL ~early_read() {
    if (value_ != nullptr) forget();
  }

  DANUBE_COLD void record(const scheduler::node& value) {
    if (value_ != nullptr) return;
    const std::lock_guard<std::mutex> lock(mutex);
    value_ = &value;
    thread_ = this_thread();
    next_ = newest;
    newest = this;
  }

  /// Whether the test holds for any tree that this thread has read.
  template <class Test>
  static bool any(Test test) {
    const std::lock_guard<std::mutex> lock(mutex);
    for (const early_read* read = newest; read != nullptr; read = read->next_) {
      if (read->thread_ == this_thread() && test(*read->value_)) return true;
    }
    return false;
  }

 private:
  DANUBE_COLD void forget() {
    const std::lock_guard<std::mutex> lock(mutex);
    early_read** link = &newest;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    value_ = nullptr;
  }

  static const void* this_thread() {
    static thread_local const char mark = 0;
    return &mark;
  }

  static inline std::mutex mutex;
  static inline early_read* newest = nullptr;
  const scheduler::node* value_ = nullptr;
  const void* thread_ = nullptr;
  early_read* next_ = nullptr;
};

}  // namespace danube::detail
