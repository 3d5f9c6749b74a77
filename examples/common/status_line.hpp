// One line of status on standard error, if that is a terminal.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace terminal {

/// Each message replaces the last, and the line is erased on destruction.
class status_line {
 public:
  status_line() {
    const char* kind = std::getenv("TERM");
    is_shown_ = isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
  }
  status_line(const status_line&) = delete;
  status_line& operator=(const status_line&) = delete;
  ~status_line() { show(""); }

  void show(const char* message) const {
    // Wrapping is off meanwhile, so that a narrow terminal cuts the line instead of scrolling.
    if (is_shown_) std::fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h", message);
  }

 private:
  bool is_shown_;
};

}  // namespace terminal
