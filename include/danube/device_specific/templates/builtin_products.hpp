// The parameters of the matrix product that the library comes with.
#pragma once

#include <cstdint>

#include "danube/device_specific/templates/validation.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific::builtin_database {

/// The name under which a device's built-in parameters are filed: that of a measured device like it, or its own.
inline std::string get_mapped_device_name(const std::string& name, cl_uint vendor) {
  return ocl::get_architecture_family(vendor, name) == ocl::hopper ? "NVIDIA H100" : name;
}

/// A row holds for the devices that match all that it names.
struct product_row {
  const char* name;
  ocl::device_architecture_family family;
  cl_uint vendor;
  cl_device_type device_type;
  std::uint32_t types;  ///< A bit for each `element_type`.
  template_parameters for_shape[product_shape_count];
};

constexpr std::uint32_t bit(element_type type) { return 1U << static_cast<unsigned>(type); }
inline constexpr std::uint32_t f32 = bit(element_type::f32), f64 = bit(element_type::f64), c32 = bit(element_type::c32),
                               c64 = bit(element_type::c64);
inline constexpr std::uint32_t four_bytes = f32 | bit(element_type::i32) | bit(element_type::u32);
inline constexpr cl_device_type any_device = ~cl_device_type{0};

constexpr template_parameters tensor(std::uint32_t simd_width, std::uint32_t warps_0, std::uint32_t warps_1,
                                     std::uint32_t tile_0, std::uint32_t tile_1, std::uint32_t depth,
                                     std::uint32_t stages, std::uint32_t tensor_depth = 8) {
  return {simd_width, 8 * warps_0, 4 * warps_1, tile_0,       tile_1,
          depth,      FETCH_ASYNC, stages,      tensor_depth, warps_0 * warps_1 > 4 ? 1U : 3U};
}

constexpr template_parameters staged(std::uint32_t simd_width, std::uint32_t size_0, std::uint32_t size_1,
                                     std::uint32_t tile_0, std::uint32_t tile_1, std::uint32_t depth) {
  return {simd_width, size_0, size_1, tile_0, tile_1, depth, FETCH_FROM_LOCAL, 2, 0, 2};
}

// The first valid set decides, so rows go from a device's name over its family and vendor to its type.
// clang-format off
inline constexpr product_row product_rows[] = {
    {"NVIDIA H100", ocl::unknown, 0, any_device, f64,
     {tensor(2, 2, 4, 8, 8, 16, 4), tensor(2, 2, 2, 4, 8, 16, 3), tensor(2, 2, 2, 2, 4, 32, 3),
      tensor(2, 4, 1, 2, 8, 16, 3), tensor(2, 1, 4, 4, 4, 16, 3)}},
    {"NVIDIA H100", ocl::unknown, 0, any_device, f32,
     {tensor(4, 2, 2, 4, 8, 32, 3), tensor(4, 2, 2, 4, 4, 32, 3), tensor(4, 2, 2, 2, 4, 32, 3),
      tensor(4, 4, 1, 4, 4, 16, 3), tensor(4, 1, 4, 2, 8, 16, 3)}},
    {"NVIDIA H100", ocl::unknown, 0, any_device, c32 | c64,
     {tensor(1, 2, 2, 4, 8, 8, 4, 4), tensor(1, 2, 2, 4, 4, 8, 4, 4), tensor(1, 2, 2, 2, 4, 16, 3),
      tensor(1, 4, 1, 2, 4, 16, 3), tensor(1, 1, 4, 2, 4, 16, 3)}},
    {nullptr, ocl::ampere, 0, any_device, f64,
     {tensor(2, 2, 2, 4, 8, 16, 2, 4), tensor(2, 2, 2, 4, 8, 16, 2, 4), tensor(2, 1, 2, 4, 4, 16, 3, 4),
      tensor(2, 2, 1, 4, 4, 16, 3, 4), tensor(2, 1, 2, 2, 8, 16, 3, 4)}},
    {nullptr, ocl::unknown, ocl::nvidia_id, any_device, four_bytes,
     {staged(4, 16, 8, 8, 16, 8), staged(4, 16, 8, 4, 8, 16), staged(2, 16, 8, 2, 4, 16),
      staged(4, 32, 4, 4, 4, 16), staged(4, 4, 32, 4, 4, 16)}},
    {nullptr, ocl::unknown, 0, CL_DEVICE_TYPE_GPU, four_bytes,
     {staged(4, 16, 16, 8, 8, 8), staged(4, 16, 16, 4, 4, 16), staged(2, 16, 16, 2, 2, 16),
      staged(2, 32, 8, 2, 2, 16), staged(2, 8, 32, 2, 2, 16)}},
    {nullptr, ocl::unknown, 0, CL_DEVICE_TYPE_GPU, c64,
     {staged(1, 16, 8, 4, 4, 8), staged(1, 16, 8, 4, 4, 8), staged(1, 16, 8, 2, 2, 8),
      staged(1, 32, 4, 2, 2, 8), staged(1, 4, 32, 2, 2, 8)}},
    {nullptr, ocl::unknown, 0, CL_DEVICE_TYPE_GPU, ~c64,
     {staged(1, 16, 16, 4, 4, 8), staged(1, 16, 16, 4, 4, 8), staged(1, 16, 16, 2, 2, 8),
      staged(1, 32, 8, 2, 2, 8), staged(1, 8, 32, 2, 2, 8)}},
};
// clang-format on

/// A tile that fills the vector registers: 32 with AVX-512 and on Arm, and 16 elsewhere.
inline template_parameters for_cpu(const ocl::device& device, element_type type) {
  const auto register_bytes = static_cast<std::uint32_t>(4 * device.native_vector_width_float());
  const std::uint32_t parts = is_complex(type) ? 2 : 1, bytes = static_cast<std::uint32_t>(size_of(type));
  std::uint32_t width = 2;
  while (width < 16 && width * bytes / parts < register_bytes) width *= 2;
  const std::uint32_t vectors = register_bytes >= 64 || device.architecture_family() == ocl::arm_cpu ? 4 : 2;
  const std::uint32_t rows = vectors * width / parts, block_bytes = 512 * vectors;
  return {width, block_bytes / (rows * bytes), 256, rows, 6 / parts, 256, FETCH_FROM_LOCAL, 1, 0, 1};
}

inline template_parameters for_product(const ocl::device& device, expression_type kind, element_type type,
                                       product_shape shape) {
  const profile limits = choose_profile(device);
  if (limits.is_cpu()) return for_cpu(device, type);
  const std::string name = get_mapped_device_name(device.name(), device.vendor_id());
  for (const product_row& row : product_rows) {
    const template_parameters& given = row.for_shape[static_cast<std::size_t>(shape)];
    if ((row.types & bit(type)) != 0 && (row.name == nullptr || name == row.name) &&
        (row.family == ocl::unknown || row.family == device.architecture_family()) &&
        (row.vendor == 0 || row.vendor == device.vendor_id()) && (row.device_type & device.type()) != 0 &&
        reason_to_refuse(device, limits, kind, type, given) == nullptr) {
      return given;
    }
  }
  const template_parameters modest = staged(1, 8, 8, 2, 2, 4);
  if (reason_to_refuse(device, limits, kind, type, modest) == nullptr) return modest;
  return {1, static_cast<std::uint32_t>(limits.group_size), 1, 1, 4, 2};
}

}  // namespace danube::device_specific::builtin_database
DANUBE_COLD_END
