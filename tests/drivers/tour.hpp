// A small piece of work for every family of kernels, in float. Each makes its own operands and checks its own result.
#pragma once

#include <vector>

namespace tour {

struct stop {
  const char* name;
  bool (*is_right)();
};

const std::vector<stop>& stops();

}  // namespace tour
