// The error for a batch in which some systems have no solution.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/support/text.hpp"

DANUBE_COLD_BEGIN
namespace danube::batched {

class batch_failure : public std::runtime_error {
 public:
  /// `reason` is that of the first of the systems, of which there is at least one.
  batch_failure(std::vector<std::size_t> systems, std::size_t count, const char* reason)
      : std::runtime_error(danube::detail::text(
            "$0 of $1 systems failed, the first being system $2 (counting from 0): $3; best_effort solves the others",
            {systems.size(), count, systems.front(), reason})),
        systems_(std::make_shared<const std::vector<std::size_t>>(std::move(systems))) {}

  /// The indices of the systems that failed, ascending.
  const std::vector<std::size_t>& systems() const { return *systems_; }

 private:
  std::shared_ptr<const std::vector<std::size_t>> systems_;  // so that copying the error cannot throw
};

}  // namespace danube::batched
DANUBE_COLD_END
