// Times operations, and compares each with the least time that its bytes and its arithmetic allow.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace sweep {

/// What no implementation can avoid: reading the operands and writing the results once, and the usual operation count.
struct cost {
  double bytes = 0;
  double flops = 0;
  double transferred = 0;  ///< The bytes that pass between the host and the device.
};

class sheet {
 public:
  virtual ~sheet() = default;

  /// Describes the operands of the rows that follow.
  std::string form, type;

  virtual void row(const std::string& operation, cost least, const std::function<void()>& run) = 0;
};

/// Every operation, real and complex, on operands of about so many entries.
void time_operations(sheet& out, std::size_t entries);

}  // namespace sweep
