// How the runtime's objects are kept alive: shared by count, or for good.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include "danube/support/attributes.hpp"

namespace danube::ocl::detail {

using lock = std::lock_guard<std::mutex>;

/// Guards the process-wide tables. It is never destroyed, so static destructors may use it.
DANUBE_COLD std::mutex& global_mutex() {
  static auto* const mutex = new std::mutex;
  return *mutex;
}

/// Set once the process has begun to exit.
inline std::atomic<bool> exiting{false};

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

/// The base of objects held through `shared`.
class counted {
 public:
  counted() = default;
  counted(const counted&) = delete;
  counted& operator=(const counted&) = delete;

  bool unique() const noexcept { return references_.load(std::memory_order_acquire) == 1; }
  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  DANUBE_OUTLINE void release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) dispose();
  }

 protected:
  virtual ~counted() = default;
  DANUBE_COLD virtual void dispose() noexcept { delete this; }

 private:
  std::atomic<std::size_t> references_{0};
};

/// A shared pointer of one word.
template <class T>
class shared {
 public:
  shared() noexcept = default;
  explicit shared(T* object) noexcept : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  shared(const shared& other) noexcept : shared(other.object_) {}
  shared(shared&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  DANUBE_TRIVIAL shared& operator=(shared other) noexcept {
    swap(other);
    return *this;
  }
  ~shared() {
    if (object_ != nullptr) object_->release();
  }

  void swap(shared& other) noexcept {
    T* const mine = object_;
    object_ = other.object_;
    other.object_ = mine;
  }
  T* get() const noexcept { return object_; }
  T* operator->() const noexcept { return object_; }

 private:
  T* object_ = nullptr;
};

}  // namespace danube::ocl::detail
