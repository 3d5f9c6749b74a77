// The ways in which a run can end, and the wording of them.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>

#include "danube/io/file_error.hpp"
#include "danube/support/text.hpp"

namespace solve {

enum exit_status : int { exit_converged = 0, exit_not_converged = 1, exit_bad_input = 2, exit_system_failure = 3 };

/// Options or data with which no solve can be attempted.
struct bad_input : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void refuse(const char* pattern, danube::detail::text_pieces pieces = {}) {
  danube::detail::fail<bad_input>(pattern, pieces);
}

/// Calls `write`. Its path was checked at the start, so a failure now is no fault of the input.
template <class Write>
void write_checked_path(Write write) {
  try {
    write();
  } catch (const danube::io::file_error& error) {
    throw std::runtime_error(error.what());
  }
}

inline std::string format_number(const char* format, double number) {
  char digits[64];
  std::snprintf(digits, sizeof digits, format, number);
  return digits;
}

}  // namespace solve
