// Loads and starts the libraries under comparison.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "peers/peer.hpp"

namespace bench {

struct contestant {
  std::string name;
  std::unique_ptr<peer> library;
};

struct line_up {
  device_choice device;
  std::vector<contestant> present;
  /// For each library that could not start, its name and the reason.
  std::vector<std::string> absent;
};

/// Starts the named libraries, in that order, on danube's default device (ViennaCL's, if it is named and danube is
/// not). Without names: danube, ViennaCL, and Eigen on a CPU or the CUDA libraries elsewhere. Call it before any thread
/// starts.
line_up start_contestants(std::vector<std::string> names);

}  // namespace bench
