// A shared pointer of one word, which is much quicker to compile than std::shared_ptr.
#pragma once

#include <atomic>
#include <cstddef>
#include <type_traits>

#include "danube/support/attributes.hpp"

namespace danube::detail {

/// The base of objects held through `counted_ptr`.
class counted {
 public:
  DANUBE_TRIVIAL counted() = default;
  counted(const counted&) = delete;
  counted& operator=(const counted&) = delete;

  bool unique() const noexcept { return references_.load(std::memory_order_acquire) == 1; }
  void retain() const noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  DANUBE_OUTLINE void release() const noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) const_cast<counted*>(this)->dispose();
  }

 protected:
  DANUBE_TRIVIAL virtual ~counted() = default;
  DANUBE_COLD virtual void dispose() noexcept { delete this; }

 private:
  mutable std::atomic<std::size_t> references_{0};
};

template <class T>
class counted_ptr {
  template <class Other>
  using if_converts = std::enable_if_t<std::is_convertible_v<Other*, T*>, int>;

 public:
  DANUBE_TRIVIAL counted_ptr() noexcept = default;
  DANUBE_TRIVIAL counted_ptr(std::nullptr_t) noexcept {}
  /// Shares an object that `new` has made, whether or not it has owners already.
  DANUBE_TRIVIAL explicit counted_ptr(T* object) noexcept : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  DANUBE_TRIVIAL counted_ptr(const counted_ptr& other) noexcept : counted_ptr(other.object_) {}
  DANUBE_TRIVIAL counted_ptr(counted_ptr&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  template <class Other, if_converts<Other> = 0>
  DANUBE_TRIVIAL counted_ptr(counted_ptr<Other> other) noexcept : object_(other.object_) {
    other.object_ = nullptr;
  }
  DANUBE_TRIVIAL counted_ptr& operator=(counted_ptr other) noexcept {
    swap(other);
    return *this;
  }
  DANUBE_TRIVIAL ~counted_ptr() {
    if (object_ != nullptr) object_->release();
  }

  DANUBE_TRIVIAL void swap(counted_ptr& other) noexcept {
    T* const mine = object_;
    object_ = other.object_;
    other.object_ = mine;
  }

  DANUBE_TRIVIAL explicit operator bool() const noexcept { return object_ != nullptr; }
  DANUBE_TRIVIAL T* get() const noexcept { return object_; }
  DANUBE_TRIVIAL T* operator->() const noexcept { return object_; }
  DANUBE_TRIVIAL T& operator*() const noexcept { return *object_; }

  template <class Other>
  DANUBE_TRIVIAL bool operator==(const counted_ptr<Other>& other) const noexcept {
    return object_ == other.object_;
  }
  template <class Other>
  DANUBE_TRIVIAL bool operator!=(const counted_ptr<Other>& other) const noexcept {
    return object_ != other.object_;
  }

 private:
  template <class Other>
  friend class counted_ptr;

  T* object_ = nullptr;
};

template <class T, class... Arguments>
DANUBE_COLD counted_ptr<T> make_counted(Arguments&&... arguments) {
  return counted_ptr<T>(new T(static_cast<Arguments&&>(arguments)...));
}

/// An object of any class as a counted one.
template <class T>
struct counted_value final : counted {
  template <class... Arguments>
  explicit counted_value(const Arguments&... arguments) : value(arguments...) {}

  T value;
};

}  // namespace danube::detail
