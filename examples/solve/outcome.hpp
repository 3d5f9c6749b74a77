// The ways in which a run can end.
#pragma once

#include <stdexcept>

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

}  // namespace solve
