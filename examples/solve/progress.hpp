// A line of progress on standard error, if that is a terminal.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "danube/tools/timer.hpp"

namespace solve {

/// Each message replaces the last, and the line is erased on destruction.
class progress_line {
 public:
  explicit progress_line(double tolerance) : tolerance_(tolerance) {
    const char* terminal = std::getenv("TERM");
    is_shown_ = isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
  }
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line() { show(""); }

  void show(const char* message) {
    // Wrapping is off meanwhile, so that a narrow terminal cuts the line instead of scrolling.
    if (is_shown_) std::fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h", message);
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
  bool is_shown_;
  danube::tools::timer since_shown_;
};

}  // namespace solve
