// How the runtime's objects are kept alive: shared by count, or for good.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include "danube/support/attributes.hpp"
#include "danube/support/counted.hpp"

namespace danube::ocl::detail {

using danube::detail::counted;
using danube::detail::counted_ptr;
using lock = std::lock_guard<std::mutex>;

/// Guards the process-wide tables. It is never destroyed, so static destructors may use it.
DANUBE_COLD std::mutex& global_mutex() {
  static auto* const mutex = new std::mutex;
  return *mutex;
}

// The stages of exit, in order. Handlers run newest first, so a static object meets those that began after it was made.

/// Set once the process has begun to exit.
inline std::atomic<bool> exiting{false};
/// Set before the static objects go that drivers made while compiling. Built kernels still run; a compiler would crash.
inline std::atomic<bool> compilers_gone{false};
/// Set before the static objects go that drivers made when they were loaded.
inline std::atomic<bool> drivers_gone{false};

/// A list, newest first, of nodes that live for good. Reading needs no lock; writers take turns.
template <class Node>
class permanent_list {
 public:
  DANUBE_TRIVIAL Node* first() const { return static_cast<Node*>(first_.load(std::memory_order_acquire)); }
  DANUBE_COLD Node& add(Node* node) {
    node->next = first();
    first_.store(node, std::memory_order_release);
    return *node;
  }

 private:
  std::atomic<void*> first_{nullptr};
};

}  // namespace danube::ocl::detail
