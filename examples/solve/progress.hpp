// The progress of a solve, on the terminal's status line.
#pragma once

#include <cstddef>
#include <cstdio>

#include "../common/status_line.hpp"
#include "danube/tools/timer.hpp"

namespace solve {

class progress_line {
 public:
  progress_line(double tolerance, bool is_wanted) : tolerance_(tolerance), is_wanted_(is_wanted) {}

  void show(const char* message) {
    if (is_wanted_) line_.show(message);
    since_shown_.start();
  }

  /// For a solver's set_progress(), with the progress_line as `data`.
  static void on_iteration(std::size_t iteration, double residual, void* data) {
    auto& line = *static_cast<progress_line*>(data);
    if (line.since_shown_.get() < 0.1) return;
    char message[96];
    std::snprintf(message, sizeof message, "iteration %zu, residual %.2e, goal %g", iteration, residual,
                  line.tolerance_);
    line.show(message);
  }

 private:
  double tolerance_;
  bool is_wanted_;
  terminal::status_line line_;
  danube::tools::timer since_shown_;
};

}  // namespace solve
