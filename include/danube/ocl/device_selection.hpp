// Which device a context gets: the best one, unless the program or DANUBE_DEVICE says otherwise.
#pragma once

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "danube/ocl/platform.hpp"

DANUBE_COLD_BEGIN
namespace danube::ocl {

/// The devices of all platforms. DANUBE_DEVICE counts in this order.
DANUBE_COLD std::vector<device> all_devices() {
  std::vector<device> devices;
  const detail::platform_table& table = detail::platforms();
  for (cl_uint i = 0; i < table.count; ++i) detail::append_devices(devices, table.ids[i], CL_DEVICE_TYPE_ALL);
  return devices;
}

namespace detail {

/// What a program has asked of a context's devices.
struct device_wishes {
  static constexpr std::size_t any_platform = ~std::size_t{0};
  std::size_t platform_index = any_platform;
  cl_device_type type = CL_DEVICE_TYPE_DEFAULT;
  std::size_t count = 1;
};

/// Higher is better. In order of weight: GPUs, then CPUs, then the rest (often emulators); memory of its own; double
/// precision; NVIDIA's own driver; compute units times clock.
inline cl_ulong merit(cl_device_type type, bool unified_memory, bool double_support, bool native_nvidia,
                      cl_ulong unit_megahertz) {
  const cl_ulong kind = (type & CL_DEVICE_TYPE_GPU) != 0 ? 2 : (type & CL_DEVICE_TYPE_CPU) != 0 ? 1 : 0;
  return (8 * kind + (unified_memory ? 0 : 4) + (double_support ? 2 : 0) + (native_nvidia ? 1 : 0)) << 40 |
         unit_megahertz;
}

DANUBE_COLD cl_ulong merit(const device& candidate) {
  const bool has_long = std::strstr(candidate.profile().c_str(), "EMBEDDED") == nullptr ||
                        std::strstr(candidate.extensions().c_str(), "cles_khr_int64") != nullptr;
  if (!candidate.available() || !candidate.compiler_available() || !candidate.has_opencl_1_2() || !has_long) return 0;
  return merit(candidate.type(), candidate.host_unified_memory(), candidate.double_support(),
               candidate.nvidia_compute_capability() != 0,
               cl_ulong{candidate.max_compute_units()} * candidate.max_clock_frequency());
}

/// Whether `choice` names a device: a number within the list is an index, anything else is part of a name, in any case.
DANUBE_COLD bool is_chosen(const char* choice, const std::vector<device>& devices, std::size_t index) {
  char* end = nullptr;
  const unsigned long number = std::strtoul(choice, &end, 10);
  // Longer numbers are model numbers, as in "4090".
  if (is_digit(*choice) && *end == '\0' && (number < devices.size() || end - choice < 3)) return number == index;
  for (const char* start = devices[index].name().c_str(); *start != '\0'; ++start) {
    std::size_t length = 0;
    while (choice[length] != '\0' && lower_case(start[length]) == lower_case(choice[length])) ++length;
    if (choice[length] == '\0') return true;
  }
  return false;
}

[[noreturn]] DANUBE_COLD void fail_listing(const std::vector<device>& devices, const char* pattern,
                                           danube::detail::text_pieces pieces) {
  std::string message = text(pattern, pieces);
  message.append(" The devices are:");
  for (std::size_t i = 0; i < devices.size(); ++i) {
    append(message, "\n  $0: $1 ($2)", {i, devices[i].name(), devices[i].type_name()});
  }
  fail<device_not_found>("$0", {message});
}

/// The best device that the wishes allow, preferring those that `choice` names; then, up to the wished count, the
/// others allowed on its platform. `origin` says where the choice came from.
DANUBE_COLD std::vector<device> select_devices(const device_wishes& wishes, const char* choice, const char* origin) {
  const std::vector<device> devices = all_devices();
  if (devices.empty()) fail<device_not_found>("no OpenCL device was found. $0", {driver_advice});
  cl_platform_id only =
      wishes.platform_index == device_wishes::any_platform ? nullptr : platform(wishes.platform_index).id();
  const cl_device_type types = wishes.type == CL_DEVICE_TYPE_DEFAULT ? CL_DEVICE_TYPE_ALL : wishes.type;
  const bool has_choice = choice != nullptr && *choice != '\0';

  device best;
  cl_ulong best_score = 0;
  bool choice_exists = false;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const bool chosen = has_choice && is_chosen(choice, devices, i);
    choice_exists |= chosen;
    if ((devices[i].type() & types) == 0 || (only != nullptr && devices[i].platform() != only)) continue;
    const cl_ulong score = 1 + merit(devices[i]) + (cl_ulong{chosen} << 60);
    if (score > best_score) best = devices[i], best_score = score;
  }
  if (has_choice && !choice_exists) fail_listing(devices, "$0 \"$1\" matches no OpenCL device.", {origin, choice});
  if (best_score == 0) fail_listing(devices, "no OpenCL device has the type and platform asked for.", {});

  std::vector<device> selected;
  selected.push_back(static_cast<const device&>(best));
  for (const device& other : devices) {
    if (selected.size() < wishes.count && other != best && other.platform() == best.platform() &&
        (other.type() & types) != 0) {
      selected.push_back(other);
    }
  }
  return selected;
}

inline std::vector<device> select_devices(const device_wishes& wishes) {
  return select_devices(wishes, std::getenv("DANUBE_DEVICE"), "DANUBE_DEVICE");
}

}  // namespace detail

/// The device of a context that was not configured.
inline device default_device() { return detail::select_devices({}).front(); }

/// The best device that `choice` names, by its index in `all_devices()` or by part of its name.
inline device find_device(const std::string& choice) {
  return choice.empty() ? default_device() : detail::select_devices({}, choice.c_str(), "the choice").front();
}

}  // namespace danube::ocl
DANUBE_COLD_END
