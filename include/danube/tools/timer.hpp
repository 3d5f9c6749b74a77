// A stopwatch.
#pragma once

#include <chrono>

namespace danube::tools {

/// Wall-clock time since construction or the last start(). Device work is asynchronous: call backend::finish() first.
class timer {
 public:
  void start() { start_ = clock::now(); }
  /// In seconds.
  double get() const { return std::chrono::duration<double>(clock::now() - start_).count(); }

 private:
  using clock = std::chrono::steady_clock;
  clock::time_point start_ = clock::now();
};

}  // namespace danube::tools
