// The stopping test of the iterative solvers. It runs on the device and turns later launches into no-ops, so the host
// need look only now and then, and the count of iterations is still exact.
#pragma once

#include <cstddef>
#include <limits>

#include "danube/device_specific/repeated_statements.hpp"
#include "danube/solvers/workspace.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

using steps = device_specific::repeated_statements;

/// An iteration is two lists of statements.
enum class half { first, second };

/// It watches one cycle of a method, whose residual starts between 1 and 2.
template <class Real>
class stopping_test {
  using value = expression_t<Real, 0, op_element>;

 public:
  /// What the host sees. Counts are exact up to 2^24 in either precision, which bounds a cycle.
  struct state {
    Real running, healthy, iterations, residual, target, best_residual, best_iteration;
  };
  static constexpr std::size_t longest_cycle = std::size_t{1} << 24U;

  /// A residual is a new best if it is below the last by this factor.
  static constexpr double least_gain = 0.999;

  explicit stopping_test(workspace& memory) : all_(memory.new_numbers<Real>(sizeof(state) / sizeof(Real)).as_view()) {}

  void start(const state& first) const { upload(all_, &first); }

  state read() const {
    state now{};
    backend::memory_read(all_.memory, first_byte(all_), sizeof now, &now);
    return now;
  }

  /// An empty list of statements that do nothing once the cycle has ended.
  steps guarded() const { return steps(get(running).as_tree()); }

  /// Ends the list, and the cycle with it as a breakdown unless the scalar is nonzero.
  template <class Healthy>
  void check(steps& list, const Healthy& is_healthy) const {
    list.add(set(healthy) = is_healthy).add(set(running) = get(healthy));
  }

  /// Ends the list that completes an iteration with the given norm of the residual. Unless that meets the target, it is
  /// a breakdown if `is_healthy` is zero or the residual has grown past all that the precision could undo.
  template <class Residual, class Healthy, class Increment = int>
  void count(steps& list, const Residual& norm, const Healthy& is_healthy, const Increment& increment = 1) const {
    list.add(set(iterations) += increment);
    count_values(list, value(norm.as_tree()), value(is_healthy.as_tree()));
  }

 private:
  enum field : std::size_t { running, healthy, iterations, residual, target, best_residual, best_iteration };

  DANUBE_COLD void count_values(steps& list, const value& norm, const value& is_healthy) const {
    using namespace linalg;
    list.add(set(residual) = norm);
    const auto improves = element_less(get(residual), least_gain * get(best_residual));
    list.add(set(best_iteration) = element_select(improves, get(iterations), get(best_iteration)));
    list.add(set(best_residual) = element_select(improves, get(residual), get(best_residual)));
    const auto goes_on = element_greater(get(residual), get(target));
    list.add(set(healthy) = element_select(goes_on, is_healthy, 1) *
                            element_less(get(residual), 1 / std::numeric_limits<Real>::epsilon()));
    list.add(set(running) = goes_on * get(healthy));
  }

  DANUBE_COLD value get(field index) const { return value(leaf(all_.mapped({{}, {index}, {}}))); }
  DANUBE_COLD deferred_target<Real, 0> set(field index) const { return deferred_target<Real, 0>(get(index).as_tree()); }

  scheduler::view all_;
};

}  // namespace danube::detail
DANUBE_COLD_END
