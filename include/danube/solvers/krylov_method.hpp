// What a method gives the solver loop: one cycle of iterations on A d = r, starting from d = 0.
#pragma once

#include <cstddef>

#include "danube/solvers/linear_map.hpp"
#include "danube/solvers/stopping_test.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// What a method works with.
template <class T>
struct solve_setting {
  const linear_map<T>& A;
  const linear_map<T>& M;  ///< Applies the inverse of the preconditioner.
  const stopping_test<real_t<T>>& stop;
  workspace& memory;
  /// The residual when a cycle starts; the method may overwrite it.
  vector<T>& r;

  vector<T> new_vector() const { return memory.new_vector<T>(r.size()); }
  scalar<T> new_scalar() const { return memory.new_scalar<T>(); }
  scalar<real_t<T>> new_real() const { return memory.new_scalar<real_t<T>>(); }
};

template <class T>
class krylov_method {
 public:
  using correction_type = expression_t<T, 1, op_add>;

  krylov_method() = default;
  krylov_method(const krylov_method&) = delete;
  krylov_method& operator=(const krylov_method&) = delete;
  virtual ~krylov_method() = default;

  /// Begins a cycle on the residual divided by `scale`, which brings its norm near 1 whatever the system's units.
  virtual void start(real_t<T> scale) = 0;
  /// Enqueues the iteration with this number, counted from 0 in each cycle.
  virtual void iterate(std::size_t iteration) = 0;
  /// The solution d after the iterations that were counted.
  virtual correction_type correction(std::size_t iterations) = 0;

  /// The most iterations before a restart.
  virtual std::size_t cycle_length() const { return SIZE_MAX; }
  /// Whether `correction` is cheap enough to show to a monitor within a cycle.
  virtual bool has_iterates() const { return true; }
  /// Whether a cycle that has long made no progress never will.
  virtual bool is_hopeless(std::size_t /*iterations*/) { return false; }
  /// Whether a fresh start may get past a breakdown.
  virtual bool recovers_from_breakdown() const { return true; }
};

}  // namespace danube::detail
DANUBE_COLD_END
