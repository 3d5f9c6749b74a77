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
  /// The guard and the runner are those of `planner`.
  explicit repeated_statements(scheduler::tree guard, const plan_runner* runner = nullptr)
      : guard_(std::move(guard)), runner_(runner) {}
  repeated_statements(repeated_statements&&) noexcept = default;
  repeated_statements& operator=(repeated_statements&&) noexcept = default;
  ~repeated_statements() = default;

  repeated_statements& add(const scheduler::assignment& statement) {
    statements_.push_back(statement);
    return *this;
  }

  const detail::sequence<scheduler::assignment>& statements() const { return statements_; }
  const scheduler::tree& guard() const { return guard_; }

  /// Plans the statements without running them, and adds the kernels that they lack to the batch.
  void rehearse(kernel_batch& batch) {
    recording notes;
    notes.rehearsal = &batch;
    record(notes);
  }

  void run() {
    if (is_recorded_) return notes_.replay();
    if (std::exchange(has_run_, true))
      return execute(statements_.begin(), statements_.size(), guard_.get(), nullptr, runner_);
    recording notes;
    record(notes);
  }

 private:
  void record(recording& notes) {
    execute(statements_.begin(), statements_.size(), guard_.get(), &notes, runner_);
    is_recorded_ = notes.is_complete;
    if (is_recorded_) notes_ = std::move(notes);
  }

  detail::sequence<scheduler::assignment> statements_;
  scheduler::tree guard_;
  const plan_runner* runner_ = nullptr;
  recording notes_;
  bool has_run_ = false, is_recorded_ = false;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
