// Facts about the device, taken through plain OpenCL so that they depend on none of the libraries.
#pragma once

#include <cstddef>

#include "peers/opencl.hpp"

namespace bench {

bool is_cpu(cl_device_id device);

/// Bytes per second of the fastest of a few triad kernels, on three arrays of up to `array_bytes` each.
double measure_bandwidth(cl_device_id device, std::size_t array_bytes);

/// Bytes per second of a write to the device from pinned memory.
double measure_transfers(cl_device_id device);

}  // namespace bench
