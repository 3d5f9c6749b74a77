// A growing array for the library's own lists, which is much quicker to compile than std::vector.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "danube/support/attributes.hpp"

namespace danube::detail {

template <class T>
class sequence {
 public:
  DANUBE_TRIVIAL sequence() = default;
  DANUBE_TRIVIAL sequence(sequence&& other) noexcept { swap(other); }
  DANUBE_TRIVIAL sequence& operator=(sequence&& other) noexcept {
    swap(other);
    other.clear();
    return *this;
  }
  DANUBE_TRIVIAL ~sequence() {
    if (items_ != nullptr) release();
  }

  DANUBE_TRIVIAL std::size_t size() const { return size_; }
  DANUBE_TRIVIAL bool empty() const { return size_ == 0; }
  DANUBE_TRIVIAL T& operator[](std::size_t i) { return items_[i]; }
  DANUBE_TRIVIAL const T& operator[](std::size_t i) const { return items_[i]; }
  DANUBE_TRIVIAL const T* begin() const { return items_; }
  DANUBE_TRIVIAL const T* end() const { return items_ + size_; }

  DANUBE_COLD T& push_back(T item) {
    static_assert(std::is_nothrow_move_constructible_v<T>);
    if (size_ == capacity_) {
      const std::size_t count = size_, capacity = 2 * count + 8;
      // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
      T* const larger = static_cast<T*>(::operator new(capacity * sizeof(T)));
      for (std::size_t i = 0; i < count; ++i) new (larger + i) T(std::move(items_[i]));
      if (items_ != nullptr) release();
      items_ = larger;
      size_ = count;
      capacity_ = capacity;
    }
    return *new (items_ + size_++) T(std::move(item));
  }

  /// Frees the memory too.
  DANUBE_TRIVIAL void clear() noexcept {
    if (items_ != nullptr) release();
  }

  DANUBE_COLD void swap(sequence& other) noexcept {
    T* const mine = items_;
    items_ = other.items_;
    other.items_ = mine;
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  DANUBE_COLD void release() noexcept {
    for (std::size_t i = 0; i < size_; ++i) items_[i].~T();
    ::operator delete(items_);
    items_ = nullptr;
    size_ = capacity_ = 0;
  }

  T* items_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace danube::detail
