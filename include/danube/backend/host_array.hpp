// A host array for data on its way to or from a buffer.
#pragma once

#include <vector>

#include "danube/backend/mem_handle.hpp"

namespace danube::backend {

/// Every domain stores a T as the host does, so the handles that the members take make no difference.
template <class T>
class typesafe_host_array {
 public:
  typesafe_host_array() = default;
  explicit typesafe_host_array(const mem_handle&, std::size_t size = 0) : elements_(size) {}

  /// All elements become zero.
  void resize(const mem_handle&, std::size_t size) { elements_.assign(size, T()); }
  /// The elements are unspecified.
  void raw_resize(const mem_handle&, std::size_t size) { elements_.resize(size); }

  template <class Value>
  void set(std::size_t index, const Value& value) {
    elements_.at(index) = static_cast<T>(value);
  }
  T operator[](std::size_t index) const { return elements_.at(index); }

  void* get() { return elements_.data(); }
  const void* get() const { return elements_.data(); }
  std::size_t size() const { return elements_.size(); }
  std::size_t raw_size() const { return size() * element_size(); }
  std::size_t element_size() const { return sizeof(T); }

 private:
  std::vector<T> elements_;
};

}  // namespace danube::backend
