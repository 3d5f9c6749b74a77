// The library's errors, other than those of OpenCL itself.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "danube/support/attributes.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// Memory that cannot be had, a range beyond a buffer's end, or a buffer used in the wrong place.
struct memory_exception : std::runtime_error {
  explicit memory_exception(const std::string& message = "memory error") : std::runtime_error(message) {}
};

struct cuda_not_available_exception : std::runtime_error {
  cuda_not_available_exception() : std::runtime_error("danube has no CUDA backend: OPENCL_MEMORY serves NVIDIA GPUs") {}
};

}  // namespace danube
DANUBE_COLD_END
