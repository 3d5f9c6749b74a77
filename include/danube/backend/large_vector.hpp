// Large arrays on the host. The system takes longer to supply their pages one by one than most work on them does.
#pragma once

#include <cstddef>
#include <vector>

#include "danube/backend/transfer.hpp"

namespace danube::detail {

/// As `std::vector<T>(size, value)`.
template <class T>
std::vector<T> large_vector(std::size_t size, const T& value = T()) {
  std::vector<T> made;
  made.reserve(size);
  ocl::detail::prefer_large_pages(made.data(), size * sizeof(T));
  made.resize(size, value);
  return made;
}

/// The first `size` elements of a buffer.
template <class T>
std::vector<T> read_array(const backend::mem_handle& memory, std::size_t size) {
  std::vector<T> host = large_vector<T>(size);
  backend::memory_read(memory, 0, size * sizeof(T), host.data());
  return host;
}

}  // namespace danube::detail
