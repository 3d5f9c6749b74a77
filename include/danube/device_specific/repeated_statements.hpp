// Statements that run many times on the same operands, as in a solver's loop, and are planned only once.
#pragma once

#include <utility>
#include <vector>

#include "danube/device_specific/planner.hpp"

namespace danube::device_specific {

/// Sparse matrices among the operands must not change between runs.
class repeated_statements {
 public:
  repeated_statements() = default;
  /// The guard is that of `planner`.
  explicit repeated_statements(scheduler::tree guard) : guard_(std::move(guard)) {}
  DANUBE_OUTLINE repeated_statements(repeated_statements&&) noexcept = default;
  DANUBE_OUTLINE repeated_statements& operator=(repeated_statements&&) noexcept = default;
  DANUBE_OUTLINE ~repeated_statements() = default;

  DANUBE_OUTLINE repeated_statements& add(const scheduler::assignment& statement) {
    statements_.push_back(statement);
    return *this;
  }

  DANUBE_OUTLINE void run() {
    if (!has_run_) {
      recording notes;
      execute(statements_.data(), statements_.size(), guard_.get(), &notes);
      if (notes.is_complete) std::swap(notes, notes_);
      is_recorded_ = !notes_.launches.empty();
      has_run_ = true;
    } else if (is_recorded_) {
      for (const recording::launch& again : notes_.launches) {
        backend::launch(*again.kernel, again.groups, again.group_size, again.arguments.data(), again.arguments.size());
      }
    } else {
      execute(statements_.data(), statements_.size(), guard_.get());
    }
  }

 private:
  std::vector<scheduler::assignment> statements_;
  scheduler::tree guard_;
  recording notes_;
  bool has_run_ = false, is_recorded_ = false;
};

}  // namespace danube::device_specific
