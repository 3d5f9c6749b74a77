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
  solve_observer() = default;
  solve_observer(const solve_observer&) = default;
  solve_observer& operator=(const solve_observer&) = default;
  virtual ~solve_observer() = default;
};

template <class T>
class solver_loop {
  using real = real_t<T>;
  using status = linalg::solver_status;
  using state = typename stopping_test<real>::state;

 public:
  solver_loop(const linear_system<T>& system, const vector<T>& b, krylov_method<T>& method,
              const linalg::solver_tag& tag, workspace& memory, const solve_observer<T>& observer)
      : system_(system),
        b_(b),
        method_(method),
        tag_(tag),
        observer_(observer),
        memory_(memory),
        norm_(memory.new_scalar<real>()) {}

  /// Solves from the guess, which may be empty, and reports to the tag. `x` comes in as zeros. If the run fails it is
  /// the best iterate whose residual was computed.
  void run(vector<T>& x, const vector<T>& guess) {
    build_kernels(x);
    // The product with zeros also finds any entry of A that is not finite.
    measures now = measure(x, true);
    if (!guess.empty() && b_norm_ != 0) {
      backend::memory_copy(guess.handle(), x.handle(), 0, 0, x.size() * sizeof(T));
      now = measure(x);
    }
    if (!std::isfinite(now.norm) || !std::isfinite(b_norm_)) {
      x.clear();
      return tag_.report(status::non_finite_input, 0, std::nan(""));
    }
    scheduler::view best_x = x.as_view();
    measures best = now;
    status verdict = tag_.max_iterations() == 0 ? status::iteration_limit : status::not_run;
    while (verdict == status::not_run && !meets_tolerance(now)) {
      const real scale = scale_of(now.norm);
      const std::size_t before = iterations_;
      const status ending = run_cycle(x, now, scale);
      x.own(evaluated(corrected(x, scale, iterations_ - before), element_type_of<T>()));
      const measures next = measure(x);
      verdict = judge(ending, now.distance, next.distance);
      // Whoever sets a limit or stops the run wants the last iterate: its error may be lower though its residual is
      // not.
      const bool is_wanted =
          before == 0 && (verdict == status::iteration_limit || verdict == status::stopped_by_monitor);
      now = next;
      if (now.distance < best.distance || is_wanted) {
        best_x = x.as_view();
        best = now;
      }
    }
    x.own(best_x);
    tag_.report(meets_tolerance(best) ? status::converged : verdict, iterations_, relative(best.norm));
  }

 private:
  struct measures {
    real norm, distance;
  };

  // A power of two near the norm, whose inverse is a normal number too.
  static real scale_of(real norm) {
    constexpr real least = std::numeric_limits<real>::min();
    return std::ldexp(real{1}, std::ilogb(std::fmin(std::fmax(norm, least), 1 / least)));
  }

  double relative(real norm) const { return norm == 0 ? 0 : static_cast<double>(norm) / static_cast<double>(b_norm_); }

  bool meets_tolerance(const measures& of) const {
    return of.distance == 0 || relative(of.distance) < tag_.tolerance() ||
           static_cast<double>(of.norm) <= tag_.abs_tolerance();
  }

  steps residual_steps(const vector<T>& x, vector<T>& r) {
    steps list;
    list.add(let(r) = b_ - system_.A(x)).add(let(norm_) = linalg::norm_2(r));
    return list;
  }

  void build_kernels(vector<T>& x) {
    device_specific::kernel_batch batch(system_.context);
    method_.rehearse(batch);
    if (!batch.empty()) {
      residual_steps(x, method_.residual()).rehearse(batch);
      const vector<T> next(allocate_view(element_type_of<T>(), system_.unknown_shape(), system_.context));
      if (method_.has_iterates()) steps().add(assign(next.as_tree(), corrected(x, 1, 0))).rehearse(batch);
    }
    batch.build();
  }

  real residual_norm(const vector<T>& x, vector<T>& r) {
    residual_steps(x, r).run();
    return read_scalar<real>(norm_.as_tree());
  }

  measures measure(const vector<T>& x, bool is_zero = false) {
    const real norm = residual_norm(x, method_.residual());
    if (is_zero) b_norm_ = norm;
    return {norm, std::isfinite(norm) ? method_.distance(norm, b_norm_) : norm};
  }

  scheduler::tree corrected(const vector<T>& x, real scale, std::size_t iterations) {
    return (x + scale * method_.correction(iterations)).as_tree();
  }

  // Once the true residual has denied the recurrence, cycles aim lower, to get clear of rounding, but stay short, to
  // notice soon that they cannot.
  void choose_reduction(const measures& now) {
    const double needed =
        std::fmax(tag_.tolerance() / relative(now.distance), tag_.abs_tolerance() / static_cast<double>(now.norm));
    reduction_ = std::fmax(was_denied_ ? std::fmax(needed / 4, 1e-3) : needed, method_.best_reduction());
    aims_at_tolerance_ = reduction_ <= needed;
  }

  // Returns why the cycle ended, going by its recurrence; `not_run` if it is simply time for a restart.
  status run_cycle(const vector<T>& x, const measures& from, real scale) {
    std::size_t length = tag_.max_iterations() - iterations_;
    if (method_.cycle_length() < length) length = method_.cycle_length();
    if (stopping_test<real>::longest_cycle < length) length = stopping_test<real>::longest_cycle;
    const std::size_t before = iterations_;
    choose_reduction(from);
    const real first = from.distance / scale;
    state now{1, 1, 0, first, first * static_cast<real>(reduction_), first, 0};
    real hundred_ago = first;
    method_.start(1 / scale, now);
    for (std::size_t done = 0, batch = first_batch(); done < length;) {
      const state earlier = now;
      for (std::size_t k = done; k < done + batch && k < length; ++k) method_.iterate(k);
      now = method_.look();
      const bool advanced = now.iterations > earlier.iterations;
      done = static_cast<std::size_t>(now.iterations);
      iterations_ = before + done;
      const double estimate = static_cast<double>(now.residual) * relative(scale);
      if (advanced) observer_.on_progress(iterations_, estimate);
      if (advanced && observer_.wants_iterates && (now.running == 0 || done == length || method_.has_iterates()) &&
          observer_.on_iterate(corrected(x, scale, done), estimate)) {
        return status::stopped_by_monitor;
      }
      if (now.running == 0) return now.healthy != 0 ? status::converged : status::breakdown;
      if (done / 100 > static_cast<std::size_t>(earlier.iterations) / 100) {
        if (method_.is_hopeless(done, static_cast<std::size_t>(now.iterations - now.best_iteration)))
          return status::breakdown;
        const bool is_slow = 2 * now.best_residual > hundred_ago;
        hundred_ago = now.best_residual;
        if (is_slow && has_drifted(corrected(x, scale, done), now.residual * scale)) return status::converged;
      }
      if (batch > 1) batch = next_batch(earlier, now);
    }
    return status::not_run;
  }

  // Whether the recurrence has lost touch with the true residual, as it does when the matrix is singular.
  bool has_drifted(const scheduler::tree& iterate, real estimate) {
    if (system_.all_rows() != system_.all_unknowns()) return false;
    if (spare_.empty()) memory_.new_vector<T>(system_.rows, system_.row_spread).fast_swap(spare_);
    return !(residual_norm(vector<T>(evaluated(iterate, element_type_of<T>())), spare_) < 10 * estimate);
  }

  std::size_t first_batch() const {
    return observer_.wants_every_iteration || system_.A.is_opaque() || system_.M.is_opaque() ? 1 : 12;
  }

  // The iterations that the recent rate of convergence says are left, within bounds.
  static std::size_t next_batch(const state& earlier, const state& now) {
    const double gained = std::log(static_cast<double>(earlier.best_residual / now.best_residual));
    const double left = std::log(static_cast<double>(now.best_residual / now.target));
    const double predicted = static_cast<double>(now.iterations - earlier.iterations) * left / gained + 2;
    return static_cast<std::size_t>(std::fmin(predicted, std::fmin(64.0, 3.0 * static_cast<double>(now.iterations))));
  }

  // Returns `not_run` if the solve goes on.
  status judge(status ending, real distance, real next) {
    if (!std::isfinite(next)) return status::breakdown;
    if (ending == status::stopped_by_monitor) return ending;
    // A breakdown after a great gain is underflow, which the next cycle's scaling mends.
    if (ending == status::breakdown && !method_.recovers_from_breakdown() && next > distance / 1000) return ending;
    if (iterations_ >= tag_.max_iterations()) return status::iteration_limit;
    const bool fell_short = aims_at_tolerance_ || static_cast<double>(next / distance) > 10 * reduction_;
    was_denied_ = was_denied_ || (ending == status::converged && fell_short);
    if (lowest_ == 0 || distance < lowest_) lowest_ = distance;
    const double gain = ending == status::not_run ? 0.9999 : std::fmax(0.7, (1 + reduction_) / 2);
    idle_cycles_ = static_cast<double>(next / lowest_) < gain ? 0 : idle_cycles_ + 1;
    if (idle_cycles_ < 3) return status::not_run;
    return ending == status::breakdown ? ending : status::stagnation;
  }

  const linear_system<T>& system_;
  const vector<T>& b_;
  krylov_method<T>& method_;
  const linalg::solver_tag& tag_;
  const solve_observer<T>& observer_;
  workspace& memory_;
  scalar<real> norm_;
  vector<T> spare_;
  real b_norm_ = 0, lowest_ = 0;
  double reduction_ = 1;
  std::size_t iterations_ = 0;
  int idle_cycles_ = 0;
  bool aims_at_tolerance_ = false, was_denied_ = false;
};

}  // namespace danube::detail
DANUBE_COLD_END
