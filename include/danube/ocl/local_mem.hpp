// The kernel argument that reserves local memory.
#pragma once

#include <cstddef>

namespace danube::ocl {

class local_mem {
 public:
  local_mem(std::size_t bytes) : bytes_(bytes) {}
  std::size_t size() const { return bytes_; }
  void size(std::size_t bytes) { bytes_ = bytes; }

 private:
  std::size_t bytes_;
};

}  // namespace danube::ocl
