// An OpenCL device and its properties.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "danube/ocl/device_utils.hpp"
#include "danube/ocl/handle.hpp"

DANUBE_COLD_BEGIN
namespace danube::ocl {
namespace detail {

/// A property of any length, as bytes.
DANUBE_COLD std::string device_bytes(cl_device_id id, cl_device_info what) {
  std::size_t size = 0;
  check(clGetDeviceInfo(id, what, 0, nullptr, &size), "querying a device");
  std::string bytes;
  bytes.resize(size);
  check(clGetDeviceInfo(id, what, size, bytes.data(), nullptr), "querying a device");
  return bytes;
}

DANUBE_COLD std::string device_text(cl_device_id id, cl_device_info what) {
  std::string value = device_bytes(id, what);
  std::size_t length = std::strlen(value.c_str());
  while (length > 0 && value[length - 1] == ' ') --length;
  value.resize(length);
  return value;
}

/// A numeric property of any width; 0 if the driver does not know it.
DANUBE_COLD cl_ulong device_number(cl_device_id id, cl_device_info what) {
  cl_ulong wide = 0;
  std::size_t size = 0;
  if (clGetDeviceInfo(id, what, sizeof wide, &wide, &size) != CL_SUCCESS) return 0;
  cl_uint narrow = 0;
  std::memcpy(&narrow, &wide, sizeof narrow);
  return size == sizeof narrow ? narrow : wide;
}

// Queries that cl.h lacks or may hide.
enum : cl_device_info {
  double_fp_config_query = 0x1032,
  half_fp_config_query = 0x1033,
  nvidia_major_query = 0x4000,
  nvidia_minor_query = 0x4001,
  amd_major_query = 0x404A,
  amd_minor_query = 0x404B,
  intel_ip_version_query = 0x4250
};

/// What is asked often, read once for each device.
struct device_record {
  cl_device_id id = nullptr;
  cl_platform_id platform = nullptr;
  std::string name, version, driver_version, extensions;
  cl_ulong type = 0, vendor_id = 0, compute_units = 0, work_group_size = 0, work_group_width = 0;
  cl_ulong local_memory = 0, global_memory = 0, largest_buffer = 0, unified_memory = 0;
  const char* double_extension = "";
  int nvidia_capability = 0;
  device_record* next = nullptr;

  bool has_extension(const char* extension) const { return std::strstr(extensions.c_str(), extension) != nullptr; }
  bool has_opencl_1_2() const { return std::strncmp(version.c_str(), "OpenCL 1.2", 10) >= 0; }
};

inline permanent_list<device_record> device_records;

DANUBE_COLD const device_record* find_device_record(cl_device_id id) {
  const lock guard(global_mutex());
  for (const device_record* known = device_records.first(); known != nullptr; known = known->next) {
    if (known->id == id) return known;
  }
  const auto platform = query<cl_platform_id>(clGetDeviceInfo, id, CL_DEVICE_PLATFORM);
  auto& record = *new device_record{id,
                                    platform,
                                    device_text(id, CL_DEVICE_NAME),
                                    device_text(id, CL_DEVICE_VERSION),
                                    device_text(id, CL_DRIVER_VERSION),
                                    device_text(id, CL_DEVICE_EXTENSIONS)};
  record.type = device_number(id, CL_DEVICE_TYPE);
  record.vendor_id = device_number(id, CL_DEVICE_VENDOR_ID);
  record.compute_units = device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  record.work_group_size = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  std::size_t sides[16] = {};
  clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, nullptr);
  record.work_group_width = sides[0] != 0 && sides[0] < record.work_group_size ? sides[0] : record.work_group_size;
  record.local_memory = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE);
  record.global_memory = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  record.largest_buffer = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  record.unified_memory = device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY);
  if (record.has_extension("cl_amd_fp64")) record.double_extension = "cl_amd_fp64";
  if (record.has_extension("cl_khr_fp64")) record.double_extension = "cl_khr_fp64";
  // Other drivers for the same cards answer the attribute query too, but only NVIDIA's has its compiler.
  if (record.has_extension("cl_nv_compiler_options")) {
    record.nvidia_capability =
        static_cast<int>(10 * device_number(id, nvidia_major_query) + device_number(id, nvidia_minor_query));
  }
  // Keeps a sub-device's id from being reused. OpenCL 1.1 has neither sub-devices nor this call.
  if (record.has_opencl_1_2()) clRetainDevice(id);
  return &device_records.add(&record);
}

}  // namespace detail

// The numeric properties that are asked of the driver at each call: type, getter, query.
// clang-format off
#define DANUBE_DEVICE_PROPERTIES(X)                                                                \
  X(cl_uint, address_bits, CL_DEVICE_ADDRESS_BITS)                                                 \
  X(cl_bool, available, CL_DEVICE_AVAILABLE)                                                       \
  X(cl_bool, compiler_available, CL_DEVICE_COMPILER_AVAILABLE)                                     \
  X(cl_device_fp_config, double_fp_config, detail::double_fp_config_query)                         \
  X(cl_bool, endian_little, CL_DEVICE_ENDIAN_LITTLE)                                               \
  X(cl_bool, error_correction_support, CL_DEVICE_ERROR_CORRECTION_SUPPORT)                         \
  X(cl_device_exec_capabilities, execution_capabilities, CL_DEVICE_EXECUTION_CAPABILITIES)         \
  X(cl_ulong, global_mem_cache_size, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)                              \
  X(cl_device_mem_cache_type, global_mem_cache_type, CL_DEVICE_GLOBAL_MEM_CACHE_TYPE)              \
  X(cl_uint, global_mem_cacheline_size, CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE)                       \
  X(cl_device_fp_config, half_fp_config, detail::half_fp_config_query)                             \
  X(std::size_t, image2d_max_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT)                                 \
  X(std::size_t, image2d_max_width, CL_DEVICE_IMAGE2D_MAX_WIDTH)                                   \
  X(std::size_t, image3d_max_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH)                                   \
  X(std::size_t, image3d_max_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT)                                 \
  X(std::size_t, image3d_max_width, CL_DEVICE_IMAGE3D_MAX_WIDTH)                                   \
  X(cl_bool, image_support, CL_DEVICE_IMAGE_SUPPORT)                                               \
  X(cl_device_local_mem_type, local_mem_type, CL_DEVICE_LOCAL_MEM_TYPE)                            \
  X(cl_uint, max_clock_frequency, CL_DEVICE_MAX_CLOCK_FREQUENCY)                                   \
  X(cl_uint, max_constant_args, CL_DEVICE_MAX_CONSTANT_ARGS)                                       \
  X(cl_ulong, max_constant_buffer_size, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)                        \
  X(std::size_t, max_parameter_size, CL_DEVICE_MAX_PARAMETER_SIZE)                                 \
  X(cl_uint, max_read_image_args, CL_DEVICE_MAX_READ_IMAGE_ARGS)                                   \
  X(cl_uint, max_samplers, CL_DEVICE_MAX_SAMPLERS)                                                 \
  X(cl_uint, max_work_item_dimensions, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)                         \
  X(cl_uint, max_write_image_args, CL_DEVICE_MAX_WRITE_IMAGE_ARGS)                                 \
  X(cl_uint, mem_base_addr_align, CL_DEVICE_MEM_BASE_ADDR_ALIGN)                                   \
  X(cl_uint, min_data_type_align_size, CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE)                         \
  X(cl_uint, native_vector_width_char, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR)                         \
  X(cl_uint, native_vector_width_short, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT)                       \
  X(cl_uint, native_vector_width_int, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT)                           \
  X(cl_uint, native_vector_width_long, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG)                         \
  X(cl_uint, native_vector_width_float, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)                       \
  X(cl_uint, native_vector_width_double, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE)                     \
  X(cl_uint, native_vector_width_half, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF)                         \
  X(cl_uint, preferred_vector_width_char, CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR)                   \
  X(cl_uint, preferred_vector_width_short, CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT)                 \
  X(cl_uint, preferred_vector_width_int, CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT)                     \
  X(cl_uint, preferred_vector_width_long, CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG)                   \
  X(cl_uint, preferred_vector_width_float, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT)                 \
  X(cl_uint, preferred_vector_width_double, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE)               \
  X(cl_uint, preferred_vector_width_half, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF)                   \
  X(std::size_t, profiling_timer_resolution, CL_DEVICE_PROFILING_TIMER_RESOLUTION)                 \
  X(cl_command_queue_properties, queue_properties, CL_DEVICE_QUEUE_PROPERTIES)                     \
  X(cl_device_fp_config, single_fp_config, CL_DEVICE_SINGLE_FP_CONFIG)
// clang-format on

/// One word, cheap to copy.
class device {
 public:
  device() = default;
  explicit device(cl_device_id id) : record_(id == nullptr ? nullptr : detail::find_device_record(id)) {}

  DANUBE_TRIVIAL cl_device_id id() const { return record_ == nullptr ? nullptr : record_->id; }
  bool operator==(const device& other) const { return record_ == other.record_; }
  bool operator!=(const device& other) const { return record_ != other.record_; }
  bool operator==(cl_device_id other) const { return id() == other; }
  bool operator!=(cl_device_id other) const { return id() != other; }

  // These are cached.
  const std::string& name() const { return record().name; }
  const std::string& version() const { return record().version; }
  const std::string& driver_version() const { return record().driver_version; }
  const std::string& extensions() const { return record().extensions; }
  cl_platform_id platform() const { return record().platform; }
  cl_device_type type() const { return record().type; }
  bool is_cpu() const { return (type() & CL_DEVICE_TYPE_CPU) != 0; }
  bool is_gpu() const { return (type() & CL_DEVICE_TYPE_GPU) != 0; }
  cl_uint vendor_id() const { return static_cast<cl_uint>(record().vendor_id); }
  cl_uint max_compute_units() const { return static_cast<cl_uint>(record().compute_units); }
  std::size_t max_work_group_size() const { return static_cast<std::size_t>(record().work_group_size); }
  /// The most items of a one-dimensional work-group.
  std::size_t max_work_group_width() const { return static_cast<std::size_t>(record().work_group_width); }
  bool has_opencl_1_2() const { return record().has_opencl_1_2(); }
  bool is_pocl() const { return std::strstr(version().c_str(), "HSTR") != nullptr; }
  cl_ulong local_mem_size() const { return record().local_memory; }
  cl_ulong global_mem_size() const { return record().global_memory; }
  cl_ulong max_mem_alloc_size() const { return record().largest_buffer; }
  cl_bool host_unified_memory() const { return static_cast<cl_bool>(record().unified_memory); }
  bool double_support() const { return *record().double_extension != '\0'; }
  std::string double_support_extension() const { return record().double_extension; }
  /// 10 * major + minor; 0 unless NVIDIA's own driver runs the device, which is when inline PTX works.
  int nvidia_compute_capability() const { return record().nvidia_capability; }

  std::string vendor() const { return detail::device_text(record().id, CL_DEVICE_VENDOR); }
  std::string profile() const { return detail::device_text(record().id, CL_DEVICE_PROFILE); }
  std::string opencl_c_version() const { return detail::device_text(record().id, CL_DEVICE_OPENCL_C_VERSION); }
  std::vector<std::size_t> max_work_item_sizes() const {
    const std::string bytes = detail::device_bytes(record().id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    std::vector<std::size_t> sizes(bytes.size() / sizeof(std::size_t));
    std::memcpy(sizes.data(), bytes.data(), bytes.size());
    return sizes;
  }

#define DANUBE_GETTER(result, getter, what) \
  result getter() const { return static_cast<result>(number(what)); }
  DANUBE_DEVICE_PROPERTIES(DANUBE_GETTER)
#undef DANUBE_GETTER

  /// From the vendor's attribute queries where the driver has them, and from the name otherwise.
  DANUBE_COLD device_architecture_family architecture_family() const {
    if (is_cpu()) return host_family;
    device_architecture_family family = unknown;
    if (record().has_extension("cl_nv_device_attribute_query")) {
      family = detail::nvidia_family(
          static_cast<int>(10 * number(detail::nvidia_major_query) + number(detail::nvidia_minor_query)));
    } else if (record().has_extension("cl_amd_device_attribute_query")) {
      family = detail::amd_family(static_cast<cl_uint>(number(detail::amd_major_query)),
                                  static_cast<cl_uint>(number(detail::amd_minor_query)));
    } else if (record().has_extension("cl_intel_device_attribute_query")) {
      family = detail::intel_family(static_cast<cl_uint>(number(detail::intel_ip_version_query)));
    }
    return family != unknown ? family : get_architecture_family(vendor_id(), name());
  }

  const char* type_name() const { return is_gpu() ? "GPU" : is_cpu() ? "CPU" : "accelerator"; }

  /// The main properties, one a line, each line led by `indent` copies of `fill`.
  DANUBE_COLD std::string info(std::size_t indent = 0, char fill = ' ') const {
    const std::string lead(indent, fill);
    return detail::text(
               "$0Name:                $1\n$0Vendor:              $2\n$0Type:                $3\n"
               "$0Architecture:        $4\n$0Driver:              $5\n$0Double precision:    $6\n",
               {lead, name(), vendor(), type_name(), architecture_name(architecture_family()), driver_version(),
                double_support() ? "yes" : "no"})
        .append(
            detail::text("$0Compute units:       $1\n$0Max work group size: $2\n$0Global memory:       $3 MiB\n"
                         "$0Largest buffer:      $4 MiB\n$0Local memory:        $5 KiB\n$0Unified memory:      $6\n",
                         {lead, max_compute_units(), max_work_group_size(), global_mem_size() >> 20,
                          max_mem_alloc_size() >> 20, local_mem_size() >> 10, host_unified_memory() ? "yes" : "no"}));
  }

  /// `info`, followed by every other property under its getter's name.
  DANUBE_COLD std::string full_info(std::size_t indent = 0, char fill = ' ') const {
    const std::string lead(indent, fill);
    std::string out = info(indent, fill);
    detail::append(out,
                   "$0version: $1\n$0opencl_c_version: $2\n$0profile: $3\n$0extensions: $4\n$0vendor_id: $5\n"
                   "$0max_work_item_sizes:",
                   {lead, version(), opencl_c_version(), profile(), extensions(), vendor_id()});
    for (const std::size_t size : max_work_item_sizes()) detail::append(out, " $0", {size});
    out.append("\n");
#define DANUBE_ROW(result, getter, what) {#getter, what},
    static constexpr struct {
      const char* label;
      cl_device_info what;
    } rows[] = {DANUBE_DEVICE_PROPERTIES(DANUBE_ROW)};
#undef DANUBE_ROW
    for (const auto& row : rows) detail::append(out, "$0$1: $2\n", {lead, row.label, number(row.what)});
    return out;
  }

 private:
  // A CPU device is the processor that runs this program.
#if defined(__x86_64__) || defined(__i386__)
  static constexpr device_architecture_family host_family = x86_cpu;
#elif defined(__aarch64__) || defined(__arm__)
  static constexpr device_architecture_family host_family = arm_cpu;
#else
  static constexpr device_architecture_family host_family = other_cpu;
#endif

  DANUBE_TRIVIAL const detail::device_record& record() const {
    if (record_ == nullptr) fail_as_null();
    return *record_;
  }
  [[noreturn]] DANUBE_COLD static void fail_as_null() { detail::fail<invalid_device>("this ocl::device is null"); }
  cl_ulong number(cl_device_info what) const { return detail::device_number(record().id, what); }

  const detail::device_record* record_ = nullptr;
};

#undef DANUBE_DEVICE_PROPERTIES

}  // namespace danube::ocl
DANUBE_COLD_END
