// Statements that run many times on the same operands, as in a solver's loop, and are planned only once.
#pragma once

#include <utility>

#include "danube/device_specific/planner.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

/// Sparse matrices among the operands must not change between runs.
class repeated_statements {
 public:
  repeated_statements() = default;
  /// The guard is that of `planner`.
  explicit repeated_statements(scheduler::tree guard) : guard_(std::move(guard)) {}
  repeated_statements(repeated_statements&&) noexcept = default;
  repeated_statements& operator=(repeated_statements&&) noexcept = default;
  ~repeated_statements() = default;

  repeated_statements& add(const scheduler::assignment& statement) {
    statements_.push_back(statement);
    return *this;
  }

  /// Plans the statements without running them, and adds the kernels that they lack to the batch.
  void rehearse(kernel_batch& batch) {
    recording notes;
    notes.rehearsal = &batch;
    record(notes);
  }

  void run() {
    if (is_recorded_) return notes_.replay();
    if (std::exchange(has_run_, true)) return execute(statements_.begin(), statements_.size(), guard_.get());
    recording notes;
    record(notes);
  }

 private:
  void record(recording& notes) {
    execute(statements_.begin(), statements_.size(), guard_.get(), &notes);
    is_recorded_ = notes.is_complete;
    if (is_recorded_) notes_ = std::move(notes);
  }

  detail::sequence<scheduler::assignment> statements_;
  scheduler::tree guard_;
  recording notes_;
  bool has_run_ = false, is_recorded_ = false;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
