// What a method gives the solver loop: one cycle of iterations on A d = r, starting from d = 0.
#pragma once

#include <cstddef>
#include <limits>

#include "danube/solvers/linear_map.hpp"
#include "danube/solvers/stopping_test.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// The system to solve.
template <class T>
struct linear_system {
  const linear_map<T>& A;
  const linear_map<T>& transposed;  ///< Of A; set only for a least-squares method.
  const linear_map<T>& M;           ///< Applies the inverse of the preconditioner.
  danube::context context;
  std::size_t rows, unknowns;  ///< Those of this process, if they are spread over several.
  const distribution *row_spread = nullptr, *unknown_spread = nullptr;
  /// What the methods of several right sides derive from the system, and share.
  mutable counted_ptr<const scheduler::attachment> derived{};

  DANUBE_TRIVIAL scheduler::shape row_shape() const { return {1, rows, 1, row_spread}; }
  DANUBE_TRIVIAL scheduler::shape unknown_shape() const { return {1, unknowns, 1, unknown_spread}; }
  // Whatever steers a method must go by these, which are the same on all processes.
  DANUBE_TRIVIAL std::size_t all_rows() const { return total_size(row_shape()); }
  DANUBE_TRIVIAL std::size_t all_unknowns() const { return total_size(unknown_shape()); }
};

template <class T>
class krylov_method {
 public:
  using real = real_t<T>;
  using state = typename stopping_test<real>::state;
  using correction_type = expression_t<T, 1, op_add>;

  /// Whether the vectors of several systems may have their entries side by side.
  static constexpr bool interleaves = true;

  krylov_method(const linear_system<T>& system, workspace& memory)
      : system_(system), memory_(memory), stop_(memory), r_(memory.new_vector<T>(system.rows, system.row_spread)) {}
  krylov_method(const krylov_method&) = delete;
  krylov_method& operator=(const krylov_method&) = delete;
  virtual ~krylov_method() = default;

  /// Where the loop puts the residual before a cycle.
  vector<T>& residual() { return r_; }

  /// Rehearses the statements of the iterations, so that their kernels are built together.
  virtual void rehearse(device_specific::kernel_batch& batch) = 0;
  /// Begins a cycle on the residual times `shrink`, which brings its norm near 1 whatever the system's units.
  virtual void start(real shrink, const state& first) = 0;
  /// Half of the iteration with this number, counted from 0 in each cycle.
  virtual steps& steps_of(std::size_t iteration, half which) = 0;
  /// Enqueues what is no statement.
  virtual void between_halves(std::size_t /*iteration*/) {}

  void iterate(std::size_t iteration) {
    steps_of(iteration, half::first).run();
    between_halves(iteration);
    steps_of(iteration, half::second).run();
  }
  /// Ends the cycle on the device, so that the iterations of other systems leave its correction alone.
  virtual void halt() { stop_.start({}); }
  /// Waits for the iterations so far.
  virtual state look() { return stop_.read(); }
  /// The solution d after the iterations that were counted.
  virtual correction_type correction(std::size_t iterations) = 0;

  /// What must fall below the tolerance times the norm of b: for a square system, the norm of the residual.
  virtual real distance(real residual_norm, real /*b_norm*/) { return residual_norm; }
  /// The most iterations before a restart.
  virtual std::size_t cycle_length() const { return SIZE_MAX; }
  /// Whether a cycle leaves the least residual that it can, so that one without gain is followed by more of the kind.
  virtual bool minimises_residual() const { return false; }
  /// The most by which one cycle should try to reduce the residual.
  virtual double best_reduction() const { return std::numeric_limits<real>::epsilon(); }
  /// Whether `correction` is cheap enough to show to a monitor within a cycle.
  virtual bool has_iterates() const { return true; }
  /// Whether the cycle, which has made no progress in its last `stalled` iterations, is in vain.
  virtual bool is_hopeless(std::size_t /*iterations*/, std::size_t /*stalled*/) { return false; }
  /// Whether a fresh start may get past a breakdown.
  virtual bool recovers_from_breakdown() const { return true; }

 protected:
  vector<T> new_vector() const { return memory_.new_vector<T>(system_.unknowns, system_.unknown_spread); }
  scalar<T> new_scalar() const { return memory_.new_scalar<T>(); }
  scalar<real> new_real() const { return memory_.new_scalar<real>(); }

  /// Room for the preconditioner's image of x, which without one is x itself.
  vector<T> image_of(const vector<T>& x) const {
    return system_.M.is_identity() ? vector<T>(x.as_view()) : new_vector();
  }
  void precondition(steps& list, vector<T>& image, const vector<T>& x) const {
    if (!system_.M.is_identity()) list.add(let(image) = system_.M(x));
  }

  const linear_system<T>& system_;
  workspace& memory_;
  const stopping_test<real> stop_;
  vector<T> r_;
};

}  // namespace danube::detail
DANUBE_COLD_END
