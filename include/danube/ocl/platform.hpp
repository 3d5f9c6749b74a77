// The installed OpenCL drivers.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "danube/ocl/device.hpp"

DANUBE_COLD_BEGIN
namespace danube::ocl {
namespace detail {

inline constexpr const char* driver_advice =
    "Install your GPU vendor's OpenCL driver, or PoCL to run on the CPU (Debian and Ubuntu: apt install "
    "pocl-opencl-icd).";

/// The platforms, listed once: some loaders and drivers cannot be started by two threads at a time.
struct platform_table {
  static constexpr cl_uint capacity = 64;
  cl_platform_id ids[capacity];
  cl_uint count = 0;

  DANUBE_COLD platform_table() {
    if (clGetPlatformIDs(capacity, ids, &count) != CL_SUCCESS) count = 0;
    if (count > capacity) count = capacity;
    std::atexit(before_drivers_go);
  }

  DANUBE_COLD static void before_drivers_go() { drivers_gone.store(true); }
};

DANUBE_COLD const platform_table& platforms() {
  static const platform_table table;
  return table;
}

/// Appends a platform's devices of one type. A broken driver has none.
DANUBE_COLD void append_devices(std::vector<device>& devices, cl_platform_id platform, cl_device_type type) {
  constexpr cl_uint capacity = 256;
  cl_device_id ids[capacity];
  cl_uint count = 0;
  {
    const lock guard(global_mutex());
    if (clGetDeviceIDs(platform, type, capacity, ids, &count) != CL_SUCCESS) return;
  }
  for (cl_uint i = 0; i < count && i < capacity; ++i) {
    const device found(ids[i]);
    devices.push_back(found);
  }
}

}  // namespace detail

class platform {
 public:
  DANUBE_COLD platform(std::size_t index = 0) {
    const detail::platform_table& table = detail::platforms();
    if (index >= table.count) {
      detail::fail<invalid_platform>("there is no OpenCL platform $0: $1 installed. $2",
                                     {index, table.count, table.count == 0 ? detail::driver_advice : ""});
    }
    id_ = table.ids[index];
  }
  platform(int index) : platform(static_cast<std::size_t>(index)) {}
  platform(cl_platform_id id) : id_(id) {}

  cl_platform_id id() const { return id_; }
  std::string name() const { return property(CL_PLATFORM_NAME); }
  /// The vendor and the version.
  std::string info() const {
    return detail::text("$0: $1", {property(CL_PLATFORM_VENDOR), property(CL_PLATFORM_VERSION)});
  }

  /// Throws `device_not_found` if there is none of that type. A platform without a default device offers them all.
  std::vector<device> devices(cl_device_type type = CL_DEVICE_TYPE_DEFAULT) const {
    std::vector<device> found;
    detail::append_devices(found, id_, type);
    if (found.empty() && type == CL_DEVICE_TYPE_DEFAULT) detail::append_devices(found, id_, CL_DEVICE_TYPE_ALL);
    if (found.empty()) detail::fail<device_not_found>("the platform $0 has no device of type $1", {name(), type});
    return found;
  }

 private:
  std::string property(cl_platform_info what) const {
    char value[1024] = {};
    check(clGetPlatformInfo(id_, what, sizeof value - 1, value, nullptr), "querying a platform");
    return value;
  }

  cl_platform_id id_;
};

/// Every platform; none if no driver is installed.
template <class Platform = platform>
std::vector<Platform> get_platforms() {
  const detail::platform_table& table = detail::platforms();
  return {table.ids, table.ids + table.count};
}

}  // namespace danube::ocl
DANUBE_COLD_END
