// The loop that all iterative solvers share. A method runs in cycles; after each the residual b - A x is computed
// afresh, and that alone decides convergence.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

#include "danube/solvers/krylov_method.hpp"
#include "danube/solvers/solver_tag.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// Whoever wants to hear of a solve as it goes.
template <class T>
class solve_observer {
 public:
  bool wants_every_iteration = false;
  bool wants_iterates = false;

  virtual void on_progress(std::size_t iteration, double relative_residual) const = 0;
  /// Returns whether to stop.
  virtual bool on_iterate(const scheduler::tree& x, double relative_residual) const = 0;

 protected:
  ~solve_observer() = default;
};

template <class T>
class solver_loop {
  using real = real_t<T>;
  using status = linalg::solver_status;
  using state = typename stopping_test<real>::state;

 public:
  DANUBE_COLD solver_loop(const linear_map<T>& A, const linear_map<T>& M, const vector_base<T>& b,
                          const linalg::solver_tag& tag, workspace& memory, const solve_observer<T>& observer)
      : b_(b),
        tag_(tag),
        observer_(observer),
        stop_(memory),
        norms_(memory.new_vector<real>(2)),
        r_(memory.new_vector<T>(b.size())),
        setting{A, M, stop_, memory, r_} {}

  /// Improves `x` and reports to the tag. If the run fails, `x` is the best iterate whose residual was computed.
  DANUBE_COLD void run(krylov_method<T>& method, vector<T>& x) {
    real norm = true_residual(x);
    if (!std::isfinite(norm) || !std::isfinite(b_norm_) || b_norm_ == 0) {
      x.clear();
      const bool finite = std::isfinite(norm) && std::isfinite(b_norm_);
      return tag_.report(finite ? status::converged : status::non_finite_input, 0, finite ? 0 : std::nan(""));
    }
    vector<T> best = same_memory(x);
    real best_norm = norm;
    status verdict = tag_.max_iterations() == 0 ? status::iteration_limit : status::not_run;
    while (verdict == status::not_run && !meets_tolerance(norm)) {
      const real scale = scale_of(norm);
      const std::size_t before = iterations_;
      const status ending = run_cycle(method, x, norm, scale);
      vector<T> next = x + scale * method.correction(iterations_ - before);
      const real next_norm = true_residual(next);
      verdict = judge(method, ending, norm, next_norm);
      // Whoever sets a limit or stops the run wants the last iterate, whose error may be lower though its residual is
      // not.
      const bool is_wanted =
          before == 0 && (verdict == status::iteration_limit || verdict == status::stopped_by_monitor);
      x.fast_swap(next);
      norm = next_norm;
      if (norm < best_norm || is_wanted) {
        same_memory(x).fast_swap(best);
        best_norm = norm;
      }
    }
    x.own(best.as_view());
    tag_.report(meets_tolerance(best_norm) ? status::converged : verdict, iterations_, relative(best_norm));
  }

 private:
  static vector<T> same_memory(const vector<T>& x) { return vector<T>(x.as_view()); }

  // A power of two near the norm, whose inverse is a normal number too.
  static real scale_of(real norm) {
    constexpr real least = std::numeric_limits<real>::min();
    return std::ldexp(real{1}, std::ilogb(std::fmin(std::fmax(norm, least), 1 / least)));
  }

  double relative(real norm) const { return static_cast<double>(norm) / static_cast<double>(b_norm_); }

  bool meets_tolerance(real norm) const {
    return norm == 0 || relative(norm) < tag_.tolerance() || static_cast<double>(norm) <= tag_.abs_tolerance();
  }

  DANUBE_COLD real true_residual(const vector<T>& x) {
    scalar<real> r_norm(norms_.handle(), norms_.start()), b_norm(norms_.handle(), norms_.start() + 1);
    steps list;
    list.add(let(r_) = b_ - setting.A(x))
        .add(let(r_norm) = linalg::norm_2(r_))
        .add(let(b_norm) = linalg::norm_2(b_))
        .run();
    real both[2] = {};
    backend::memory_read(norms_.handle(), norms_.start() * sizeof(real), sizeof both, both);
    b_norm_ = both[1];
    return both[0];
  }

  // A cycle cannot gain more digits than the precision has. Once the true residual has denied the recurrence, cycles
  // aim lower, to get clear of rounding, but stay short, to notice soon that they cannot.
  double wanted_reduction(real norm) const {
    const double needed =
        std::fmax(tag_.tolerance() / relative(norm), tag_.abs_tolerance() / static_cast<double>(norm));
    return was_denied_ ? std::fmax(needed / 4, 1e-3)
                       : std::fmax(needed, static_cast<double>(std::numeric_limits<real>::epsilon()));
  }

  // Returns why the cycle ended, going by its recurrence; `not_run` if it is simply time for a restart.
  DANUBE_COLD status run_cycle(krylov_method<T>& method, const vector<T>& x, real norm, real scale) {
    std::size_t length = tag_.max_iterations() - iterations_;
    for (const std::size_t bound : {method.cycle_length(), stopping_test<real>::longest_cycle})
      length = bound < length ? bound : length;
    const std::size_t before = iterations_;
    state now = stop_.start(norm / scale, norm / scale * static_cast<real>(wanted_reduction(norm)));
    method.start(scale);
    for (std::size_t done = 0, batch = first_batch(); done < length;) {
      const state earlier = now;
      for (std::size_t k = done; k < done + batch && k < length; ++k) method.iterate(k);
      now = stop_.read();
      const bool advanced = now.iterations > earlier.iterations;
      done = static_cast<std::size_t>(now.iterations);
      iterations_ = before + done;
      const double estimate = static_cast<double>(now.residual) * relative(scale);
      if (advanced) observer_.on_progress(iterations_, estimate);
      if (advanced && observer_.wants_iterates && (now.running == 0 || done == length || method.has_iterates()) &&
          observer_.on_iterate((x + scale * method.correction(done)).as_tree(), estimate)) {
        return status::stopped_by_monitor;
      }
      if (now.running == 0) return now.healthy != 0 ? status::converged : status::breakdown;
      if (now.iterations - now.best_iteration >= 100 && method.is_hopeless(done)) return status::breakdown;
      if (batch > 1) batch = next_batch(earlier, now);
    }
    return status::not_run;
  }

  std::size_t first_batch() const {
    return observer_.wants_every_iteration || setting.A.is_opaque() || setting.M.is_opaque() ? 1 : 8;
  }

  // The iterations that the recent rate of convergence says are left, within bounds.
  static std::size_t next_batch(const state& earlier, const state& now) {
    const double gained = std::log(static_cast<double>(earlier.best_residual / now.best_residual));
    const double left = std::log(static_cast<double>(now.best_residual / now.target));
    const double predicted = static_cast<double>(now.iterations - earlier.iterations) * left / gained + 2;
    return static_cast<std::size_t>(std::fmin(predicted, std::fmin(64.0, 3.0 * static_cast<double>(now.iterations))));
  }

  // Returns `not_run` if the solve goes on.
  DANUBE_COLD status judge(const krylov_method<T>& method, status ending, real norm, real next_norm) {
    if (!std::isfinite(next_norm)) return status::breakdown;
    if (ending == status::stopped_by_monitor) return ending;
    // A breakdown after a great gain is underflow, which the next cycle's scaling mends.
    if (ending == status::breakdown && !method.recovers_from_breakdown() && next_norm > norm / 1000) return ending;
    if (iterations_ >= tag_.max_iterations()) return status::iteration_limit;
    was_denied_ = was_denied_ || ending == status::converged;
    if (lowest_norm_ == 0 || norm < lowest_norm_) lowest_norm_ = norm;
    const real gain = ending == status::not_run ? static_cast<real>(0.9999) : static_cast<real>(0.7);
    idle_cycles_ = next_norm < gain * lowest_norm_ ? 0 : idle_cycles_ + 1;
    if (idle_cycles_ < 3) return status::not_run;
    return ending == status::breakdown ? ending : status::stagnation;
  }

  const vector_base<T>& b_;
  const linalg::solver_tag& tag_;
  const solve_observer<T>& observer_;
  stopping_test<real> stop_;
  vector<real> norms_;
  vector<T> r_;
  real b_norm_ = 0, lowest_norm_ = 0;
  std::size_t iterations_ = 0;
  int idle_cycles_ = 0;
  bool was_denied_ = false;

 public:
  const solve_setting<T> setting;
};

}  // namespace danube::detail
DANUBE_COLD_END
