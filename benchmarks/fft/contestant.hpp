// What the FFT benchmark asks of a library.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bench::fft {

/// Forward complex transforms of `batch` consecutive arrays, out of place.
struct workload {
  std::vector<std::size_t> sides;  ///< Slowest first.
  std::size_t batch = 1;
  bool is_double = true;

  std::size_t points() const {
    std::size_t count = batch;
    for (const std::size_t side : sides) count *= side;
    return count;
  }
  std::size_t bytes() const { return points() * (is_double ? 16 : 8); }
};

/// A transform that is ready to run.
struct prepared {
  std::function<void()> run, wait;
  /// Copies bytes of the result to the host.
  std::function<void(std::size_t offset, std::size_t bytes, void* host)> read;
};

/// Uploads the input and makes a plan, or throws.
using contestant = prepared (*)(const workload& work, const void* input);

/// Each library's source file adds itself.
inline std::map<std::string, contestant>& contestants() {
  static std::map<std::string, contestant> all;
  return all;
}

}  // namespace bench::fft
