// Whether a template can run with given parameters on a device, and if not, why.
#pragma once

#include <cstddef>
#include <string>

#include "danube/device_specific/profile.hpp"
#include "danube/device_specific/templates/parameters.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

/// The length, in entries, of the rows in which a product's operand, 0 or 1, lies in local memory.
inline std::size_t staged_pitch(expression_type kind, element_type type, const template_parameters& given,
                                int operand) {
  const std::size_t lines = operand == 0 ? given.rows() : given.cols();
  if (given.tensor_depth == 0) return lines + 16 / size_of(type);
  return lies_along_depth(kind, operand) ? given.depth + 4 : lines + 32 / size_of(type);
}

/// The local memory that a product takes on a GPU.
inline std::size_t staged_bytes(expression_type kind, element_type type, const template_parameters& given) {
  std::size_t entries = 0;
  for (int operand = 0; operand < 2 && given.fetching_policy != FETCH_FROM_GLOBAL; ++operand) {
    const bool keeps_order = given.tensor_depth != 0 && lies_along_depth(kind, operand);
    entries += staged_pitch(kind, type, given, operand) * (!keeps_order   ? given.depth
                                                           : operand == 0 ? given.rows()
                                                                          : given.cols());
  }
  return given.stages * entries * size_of(type);
}

namespace rules {

inline bool is_power_of_two(std::size_t count) { return count != 0 && (count & (count - 1)) == 0; }

inline const char* for_cpu_products(element_type type, const template_parameters& given) {
  const std::size_t parts = is_complex(type) ? 2 : 1;
  if (given.simd_width < 2 || given.simd_width > 16) return "the SIMD width on a CPU is 2, 4, 8 or 16";
  if (given.fetching_policy != FETCH_FROM_LOCAL || given.tensor_depth != 0) {
    return "the fetching policy on a CPU is FETCH_FROM_LOCAL, without tensor cores";
  }
  if (given.tile_0 * parts % given.simd_width != 0) return "tile_0 is no multiple of the SIMD width";
  if (given.tile_0 * parts / given.simd_width * given.tile_1 * parts > 32) return "the tile takes over 32 registers";
  return given.rows() * given.depth > 1U << 20U ? "a packed block has over 2^20 entries" : nullptr;
}

inline const char* for_tensor_cores(const profile& device, element_type type, const template_parameters& given) {
  const int capability = device.nvidia_capability;
  if (capability != 80 && capability != 90 && capability != 100) return "the device has no fast fp64 tensor cores";
  if (is_integer(type)) return "the tensor cores take no integers";
  if (given.tensor_depth != 4 && (given.tensor_depth != 8 || capability < 90)) return "unsupported tensor depth";
  if (given.local_size_0 % 8 != 0 || given.local_size_1 % 4 != 0) return "the local sizes are no multiples of 8 and 4";
  if (given.tile_0 % 2 != 0 || given.tile_1 % 2 != 0) return "the tile's sizes are odd";
  // NVIDIA's driver 580 does not wait for a sum across the end of a loop, and gave wrong results with only one.
  return given.tile_0 * given.tile_1 * given.tensor_depth < 64 ? "the tile has too few independent sums" : nullptr;
}

inline const char* for_fetches(const profile& device, expression_type kind, element_type type,
                               const template_parameters& given) {
  if (given.fetching_policy == FETCH_FROM_GLOBAL) return nullptr;
  if (given.fetching_policy == FETCH_ASYNC) {
    if (device.nvidia_capability < 80 || size_of(type) < 4) return "unsupported fetching policy for the device or type";
    if (given.stages < 2 || given.stages > 8) return "FETCH_ASYNC takes 2 to 8 stages";
  } else if (given.fetching_policy != FETCH_FROM_LOCAL) {
    return "unsupported fetching policy";
  } else if (given.stages != 2) {
    return "FETCH_FROM_LOCAL takes 2 stages";
  }
  for (int operand = 0; operand < 2; ++operand) {
    const std::size_t near = lies_along_depth(kind, operand) ? given.depth : operand == 0 ? given.rows() : given.cols();
    if (near % given.simd_width != 0) return "the side of a fetch is no multiple of the SIMD width";
    if (given.group_size() % near != 0) return "the side of a fetch does not divide the work-group size";
  }
  return staged_bytes(kind, type, given) > device.local_bytes ? "the tiles need more local memory than there is"
                                                              : nullptr;
}

inline const char* for_gpu_products(const profile& device, expression_type kind, element_type type,
                                    const template_parameters& given) {
  if (given.simd_width * size_of(type) > 16) return "unsupported SIMD width: a load has up to 16 bytes";
  if (given.tensor_depth != 0) {
    if (const char* reason = for_tensor_cores(device, type, given)) return reason;
  } else if (given.tile_0 % given.simd_width != 0 || given.tile_1 % given.simd_width != 0) {
    return "the tile's sizes are no multiples of the SIMD width";
  }
  const std::size_t step = given.tensor_depth == 0 ? 1 : given.tensor_depth;
  if (given.depth % (2 * step) != 0 || given.depth > 64)
    return "the depth is not an even number of steps up to 64 terms";
  const std::size_t sum_bytes = given.tensor_depth == 0 ? size_of(type) : is_complex(type) ? 16 : 8;
  const std::size_t item_bytes = (sum_bytes < 4 ? 4 : sum_bytes) * given.tile_0 * given.tile_1;
  if (item_bytes > 512 || item_bytes * given.group_size() > 128U << 10U) return "the tile takes too many registers";
  return for_fetches(device, kind, type, given);
}

inline const char* for_groups(const ocl::device& device, const profile& shape, const template_parameters& given) {
  std::size_t sides[16] = {};
  ocl::check(clGetDeviceInfo(device.id(), CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, nullptr),
             "asking for the largest local sizes");
  if (given.local_size_0 > sides[0] || given.local_size_1 > sides[1])
    return "a local size is beyond the device's limit";
  // Groups are launched along one dimension.
  if (given.group_size() > shape.largest_group || given.group_size() > sides[0]) {
    return "the work-group size is beyond the device's limit";
  }
  const bool has_warps = shape.nvidia_capability != 0 || (device.is_gpu() && device.vendor_id() == ocl::amd_id);
  return has_warps && given.group_size() % 32 != 0 ? "the work-group size is no multiple of the warp" : nullptr;
}

inline const char* for_sizes(const template_parameters& given) {
  for (const std::uint32_t size : {given.local_size_0, given.local_size_1, given.tile_0, given.tile_1, given.depth,
                                   given.stages, given.groups_per_unit}) {
    if (size == 0 || size > 1U << 16U) return "a size is not between 1 and 65536";
  }
  if (given.groups_per_unit > 64) return "there are over 64 groups for each compute unit";
  return is_power_of_two(given.simd_width) ? nullptr : "unsupported SIMD width: it is no power of two";
}

inline const char* for_loops(const ocl::device& device, const profile& shape, const template_parameters& given) {
  if (const char* reason = for_sizes(given)) return reason;
  if (const char* reason = for_groups(device, shape, given)) return reason;
  if (given.simd_width != 1) return "unsupported SIMD width: this template leaves vectors to the compiler";
  if (given.fetching_policy != FETCH_FROM_GLOBAL || given.tensor_depth != 0) return "unsupported fetching policy";
  if (given.local_size_1 != 1 || given.tile_1 != 1) return "this template has one dimension";
  if (!is_power_of_two(given.local_size_0) || !is_power_of_two(given.tile_0)) {
    return "local_size_0 and tile_0 are not both powers of two";
  }
  if (shape.is_cpu()) return given.tile_0 < 8 || given.tile_0 > 512 ? "tile_0 on a CPU is 8 to 512" : nullptr;
  if (given.tile_0 > 16) return "tile_0 on a GPU is 1 to 16";
  if (132 * given.group_size() > shape.local_bytes) return "the group needs more local memory than there is";
  // How large a group can be depends on the expression's registers.
  return given.group_size() > 256 && shape.nvidia_capability == 0 ? "the work-group size is beyond 256" : nullptr;
}

inline const char* for_products(const ocl::device& device, const profile& shape, expression_type kind,
                                element_type type, const template_parameters& given) {
  if (const char* reason = for_sizes(given)) return reason;
  if (shape.is_cpu()) return for_cpu_products(type, given);
  if (const char* reason = for_groups(device, shape, given)) return reason;
  return for_gpu_products(shape, kind, type, given);
}

}  // namespace rules

/// Why the template cannot run with the parameters on a device of the given profile; null if it can.
inline const char* reason_to_refuse(const ocl::device& device, const profile& shape, expression_type kind,
                                    element_type type, const template_parameters& given) {
  if (static_cast<unsigned>(kind) >= INVALID_EXPRESSION_TYPE) return "there is no such template";
  return is_matrix_product(kind) ? rules::for_products(device, shape, kind, type, given)
                                 : rules::for_loops(device, shape, given);
}

/// Why the template cannot run with the parameters on the device; null if it can.
inline const char* reason_to_refuse(const ocl::device& device, expression_type kind, element_type type,
                                    const template_parameters& given) {
  return reason_to_refuse(device, choose_profile(device), kind, type, given);
}

}  // namespace danube::device_specific
DANUBE_COLD_END
