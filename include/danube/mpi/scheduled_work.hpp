// What statements on distributed vectors become: lists of ordinary statements, and actions that run them or
// communicate.
#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "danube/device_specific/repeated_statements.hpp"
#include "danube/mpi/team.hpp"

namespace danube::mpi::detail {

using scheduler::assignment;
using scheduler::node;
using scheduler::op;
using scheduler::shape;
using scheduler::tree;
using scheduler::view;

/// Statements without distributed operands.
class local_work {
 public:
  local_work(const tree& guard, bool repeats) : guard_(guard), repeats_(repeats), repeated_(guard) {}

  void add(const assignment& statement) {
    if (repeats_) repeated_.add(statement);
    if (!repeats_) once_.push_back(statement);
  }
  void run() { repeats_ ? repeated_.run() : device_specific::execute(once_.begin(), once_.size(), guard_.get()); }
  void rehearse(device_specific::kernel_batch& batch) { repeated_.rehearse(batch); }

 private:
  tree guard_;
  bool repeats_;
  device_specific::repeated_statements repeated_;
  sequence<assignment> once_;
};

class scheduled_work final : public device_specific::repeatable {
 public:
  scheduled_work(team& ranks, std::vector<std::function<void()>> actions,
                 std::vector<std::unique_ptr<local_work>> lists)
      : team_(ranks), actions_(std::move(actions)), lists_(std::move(lists)) {}

  void run() const override {
    team_.guarded([&] {
      for (const auto& action : actions_) action();
    });
  }

  void rehearse(device_specific::kernel_batch& batch) const {
    for (const auto& list : lists_) list->rehearse(batch);
  }

 private:
  team& team_;
  std::vector<std::function<void()>> actions_;
  std::vector<std::unique_ptr<local_work>> lists_;
};

}  // namespace danube::mpi::detail
