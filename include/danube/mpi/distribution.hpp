// What the core asks of distributed vectors, done by the ranks of a team.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <stdexcept>
#include <vector>

#include "danube/device_specific/row_sum.hpp"
#include "danube/mpi/schedule.hpp"

namespace danube::mpi::detail {

class team_distribution : public distribution {
 public:
  void execute(const assignment* statements, std::size_t count, const node* guard,
               device_specific::recording* notes) const override {
    team_.guarded([&] {
      schedule plan(team_, guard, notes);
      for (std::size_t i = 0; i < count; ++i) {
        require_own_team(*statements[i].value);
        plan.add(statements[i]);
      }
      plan.finish();
    });
  }

  view sum_rows(const view& partials) const override {
    if (team_.size() == 1) return partials;
    const std::size_t rows = partials.extent.rows, bytes = size_of(partials.type);
    view sums =
        partials.extent.cols == 1 ? partials : evaluated(device_specific::row_sums(leaf(partials)), partials.type);
    sums.extent = shape::of_matrix(rows, 1);
    std::vector<char> packed(rows * bytes);
    std::vector<detail::total> totals(rows, {{}, 0, op::sum, partials.type});
    backend::memory_read(sums.memory, 0, packed.size(), packed.data());
    for (std::size_t i = 0; i < rows; ++i) std::memcpy(totals[i].value, &packed[i * bytes], bytes);
    team_.all_reduce(totals.data(), rows);
    for (std::size_t i = 0; i < rows; ++i) std::memcpy(&packed[i * bytes], totals[i].value, bytes);
    backend::memory_write(sums.memory, 0, packed.size(), packed.data());
    return sums;
  }

  bool is_true_anywhere(bool flag) const override {
    detail::total highest = detail::total::of(op::max, std::int64_t{flag ? 1 : 0});
    team_.all_reduce(&highest, 1);
    return highest.as<std::int64_t>() != 0;
  }

  void require_alike(const char* what, std::initializer_list<double> numbers) const override {
    std::vector<detail::total> bounds;
    for (const double number : numbers) {
      for (const op code : {op::min, op::max}) bounds.push_back(detail::total::of(code, number));
    }
    team_.all_reduce(bounds.data(), bounds.size());
    for (std::size_t k = 0; k < bounds.size(); k += 2) {
      if (bounds[k].as<double>() != bounds[k + 1].as<double>())
        fail<std::invalid_argument>("$0 must be the same on all ranks", {what});
    }
  }

 protected:
  explicit team_distribution(team& ranks) : team_(ranks) {}
  ~team_distribution() = default;

 private:
  void require_own_team(const node& at) const {
    if (at.extent().spread != nullptr && &static_cast<const team_distribution*>(at.extent().spread)->team_ != &team_)
      fail<std::invalid_argument>("statements that run together must be distributed over one communicator");
    for (int i = 0; i < 3 && at.children[i]; ++i) require_own_team(at.child(i));
  }

  team& team_;
};

}  // namespace danube::mpi::detail
