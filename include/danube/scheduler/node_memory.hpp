// Memory for tree nodes. A statement makes and drops a dozen of them, more than general allocators keep at hand.
#pragma once

#include <cstddef>
#include <new>

#include "danube/support/attributes.hpp"

namespace danube::scheduler {

/// A thread's spare blocks, all of one size. It has no destructor, so it can be used until the thread is gone.
class spare_blocks {
 public:
  static void* take(std::size_t bytes) {
    spare_blocks& mine = of_this_thread();
    if (mine.first_ == nullptr) return allocate(bytes);
    void* const block = mine.first_;
    mine.first_ = *static_cast<void**>(block);
    ++mine.room_;
    return block;
  }

  static void give_back(void* block) noexcept {
    spare_blocks& mine = of_this_thread();
    if (mine.room_ == 0) return ::operator delete(block);
    *static_cast<void**>(block) = mine.first_;
    mine.first_ = block;
    --mine.room_;
  }

 private:
  static spare_blocks& of_this_thread() {
    static thread_local spare_blocks blocks;
    return blocks;
  }

  // Makes room at a thread's first allocation, and frees the blocks when it ends.
  struct keeper {
    keeper() { of_this_thread().room_ = 64; }
    ~keeper() {
      while (of_this_thread().first_ != nullptr) ::operator delete(take(0));
      of_this_thread().room_ = 0;
    }
  };

  DANUBE_OUTLINE static void* allocate(std::size_t bytes) {
    if (!of_this_thread().is_kept_) {
      of_this_thread().is_kept_ = true;
      static thread_local const keeper until_the_thread_ends;
    }
    return ::operator new(bytes);
  }

  void* first_ = nullptr;
  std::size_t room_ = 0;
  bool is_kept_ = false;
};

}  // namespace danube::scheduler
