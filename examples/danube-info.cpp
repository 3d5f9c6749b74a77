// Lists the OpenCL devices, their architecture, and which of them danube uses.
#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "danube/device_specific/templates/stored_profile.hpp"
#include "danube/ocl/backend.hpp"
#include "danube/version.hpp"

int main(int argc, char** argv) {
  CLI::App app("Lists the OpenCL devices, their architecture, and which of them danube uses.", "danube-info");
  app.footer("To use another device, set DANUBE_DEVICE to its index or to part of its name.");
  app.set_version_flag("--version", "danube " DANUBE_VERSION_STRING);
  bool full = false;
  app.add_flag("--full", full, "Show every property of each device");
  CLI11_PARSE(app, argc, argv);

  try {
    namespace ocl = danube::ocl;
    const ocl::device chosen = ocl::default_device();
    const std::vector<ocl::device> devices = ocl::all_devices();
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const ocl::device& device = devices[i];
      std::cout << "Device " << i << (device == chosen ? " (default)" : "") << '\n'
                << "  Platform:            " << ocl::platform(device.platform()).name() << '\n'
                << (full ? device.full_info(2) : device.info(2))
                << "  Tuned profile:       " << danube::device_specific::stored_profile(device).describe_state()
                << "\n\n";
    }
    const std::string cache = ocl::context().cache_path();
    std::cout << "Kernel cache: " << (cache.empty() ? "off" : cache) << '\n';
  } catch (const std::exception& error) {
    std::cerr << "danube-info: " << error.what() << '\n';
    return 1;
  }
  return std::cout.flush() ? 0 : 1;
}
