// Imagined devices, and stored profiles in a temporary folder.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>

#include "common/scratch.hpp"
#include "danube/device_specific/templates/profiles.hpp"

namespace profile_test {

using namespace danube::device_specific;

inline profile gpu_with(std::size_t largest_group, std::size_t local_bytes, int capability = 0) {
  return {capability == 0 ? kernel_shape::gpu : kernel_shape::nvidia, 64, 8, largest_group, local_bytes, capability};
}

/// Profiles live in a folder of their own meanwhile.
struct profile_folder : scratch {
  const danube::ocl::device device = danube::ocl::current_device();
  const bool cpu = choose_profile(device).is_cpu();

  profile_folder() { setenv("DANUBE_PROFILE_DIR", folder.c_str(), 1); }
  profile_folder(const profile_folder&) = delete;
  profile_folder& operator=(const profile_folder&) = delete;
  ~profile_folder() { setenv("DANUBE_PROFILE_DIR", "", 1); }

  stored_profile holding(const std::string& bytes) const {
    std::ofstream(stored_profile(device).path(), std::ios::binary) << bytes;
    return stored_profile(device);
  }

  /// A file in the documented format, from words that are one space apart.
  static std::string sealed(const std::string& words) {
    std::uint64_t hash = 14695981039346656037U;
    for (const char letter : words) hash = (hash ^ static_cast<unsigned char>(letter)) * 1099511628211U;
    return words + "\nchecksum " + std::to_string(hash) + "\n";
  }
};

}  // namespace profile_test
