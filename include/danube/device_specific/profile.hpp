// The shape that kernels take on a device.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "danube/backend/memory.hpp"

namespace danube::device_specific {

enum class kernel_shape : unsigned char {
  cpu,     ///< Groups of one item, each over a contiguous chunk in loops that vectorise; no barriers.
  gpu,     ///< Neighbouring items read neighbouring entries; plain OpenCL 1.2.
  nvidia,  ///< The GPU shape, with warp shuffles and device-wide fences in inline PTX.
};

struct profile {
  kernel_shape shape = kernel_shape::gpu;
  std::size_t group_size = 1;  ///< A power of two.
  std::size_t compute_units = 1;
  std::size_t largest_group = 1;
  std::size_t local_bytes = 0;  ///< What a kernel may declare, which can be more than the driver reports.
  int nvidia_capability = 0;    ///< 10 * major + minor in the NVIDIA shape, and 0 in the others.

  bool is_cpu() const { return shape == kernel_shape::cpu; }

  /// Whether the last group to finish can safely read what the others wrote, which OpenCL 1.2 does not promise.
  bool has_device_fence() const { return shape != kernel_shape::gpu; }

  /// Enough groups to fill the device, for kernels whose groups each take many tiles.
  std::size_t resident_groups() const { return compute_units * (is_cpu() ? 4 : 8); }

  /// The groups for a `FOR_EACH` loop over `count` items.
  std::size_t groups_for(std::size_t count) const {
    const std::size_t wanted = count / (is_cpu() ? 4096 : group_size) + 1;
    const std::size_t most = is_cpu() ? resident_groups() : std::size_t{1} << 20U;
    return wanted < most ? wanted : most;
  }

  /// As `groups_for`, but no more than are resident: for kernels in which each group ends with work of its own.
  DANUBE_TRIVIAL std::size_t resident_groups_for(std::size_t count) const {
    return groups_for(count) < resident_groups() ? groups_for(count) : resident_groups();
  }
};

/// Whether DANUBE_KERNEL_SHAPE asks for the portable GPU shape on every device.
DANUBE_COLD bool portable_shape_requested() {
  const char* wanted = std::getenv("DANUBE_KERNEL_SHAPE");  // NOLINT(concurrency-mt-unsafe)
  if (wanted == nullptr || *wanted == '\0') return false;
  if (std::strcmp(wanted, "gpu") != 0) {
    detail::fail<std::invalid_argument>("DANUBE_KERNEL_SHAPE is '$0', but can only be 'gpu' or empty", {wanted});
  }
  return true;
}

DANUBE_COLD profile choose_profile(const ocl::device& device) {
  static const bool portable = portable_shape_requested();
  profile chosen;
  chosen.compute_units = device.max_compute_units();
  chosen.local_bytes = static_cast<std::size_t>(device.local_mem_size());
  const bool cpu = (device.type() & CL_DEVICE_TYPE_CPU) != 0 && (device.type() & CL_DEVICE_TYPE_GPU) == 0;
  if (cpu && !portable) {
    chosen.shape = kernel_shape::cpu;
    return chosen;
  }
  // Sparse products stage 64 bytes for each item in local memory, and reductions up to as much again.
  chosen.largest_group = device.max_work_group_width();
  chosen.group_size = 256;
  while (chosen.group_size > 1 &&
         (chosen.group_size > chosen.largest_group || 132 * chosen.group_size > chosen.local_bytes)) {
    chosen.group_size /= 2;
  }
  if (!portable && device.nvidia_compute_capability() >= 30) {
    chosen.shape = kernel_shape::nvidia;
    chosen.nvidia_capability = device.nvidia_compute_capability();
    if (chosen.nvidia_capability == 90) chosen.local_bytes = std::size_t{224} << 10U;
  }
  return chosen;
}

/// The profile of the context's current device.
DANUBE_OUTLINE profile profile_of(const context& ctx) {
  static thread_local cl_device_id last_device = nullptr;
  static thread_local profile last;
  const ocl::device& device = ctx.opencl_context().current_device();
  if (device.id() != last_device) {
    last = choose_profile(device);
    last_device = device.id();
  }
  return last;
}

constexpr std::size_t divide_up(std::size_t count, std::size_t part) { return count / part + (count % part != 0); }

/// The exponent of the first power of two that is at least `count`, but no more than that of `most`.
constexpr unsigned covering_shift(std::size_t count, std::size_t most) {
  unsigned shift = 0;
  while ((std::size_t{1} << shift) < count && (std::size_t{2} << shift) <= most) ++shift;
  return shift;
}

}  // namespace danube::device_specific
