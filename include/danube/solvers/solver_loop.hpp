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
  /// `x` comes in as zeros. If the solve fails it is the best iterate whose residual was computed.
  solver_loop(const linear_system<T>& system, const vector<T>& b, vector<T>& x, krylov_method<T>& method,
              const linalg::solver_tag& tag, workspace& memory, const solve_observer<T>& observer)
      : system_(system),
        b_(b),
        x_(x),
        method_(method),
        tag_(tag),
        observer_(observer),
        norm_(memory.new_scalar<real>()) {}

  /// Solves from the guess, which may be empty, and reports to the tag. The other members are its parts, for whoever
  /// runs the iterations of several loops together.
  void run(const vector<T>& guess) {
    build_kernels();
    for (bool goes_on = begin(guess); goes_on; goes_on = end_cycle()) {
      begin_cycle();
      do {
        for (std::size_t k = done_; k < next_look(); ++k) method_.iterate(k);
      } while (look());
    }
  }

  /// Returns whether a cycle is needed.
  bool begin(const vector<T>& guess) {
    // The product with zeros also finds any entry of A that is not finite.
    now_ = measure(true);
    if (!guess.empty() && b_norm_ != 0) {
      backend::memory_copy(guess.handle(), x_.handle(), guess.start() * sizeof(T), 0, x_.size() * sizeof(T));
      now_ = measure();
    }
    if (!std::isfinite(now_.norm) || !std::isfinite(b_norm_)) {
      x_.clear();
      tag_.report(status::non_finite_input, 0, std::nan(""));
      return false;
    }
    best_x_ = x_.as_view();
    best_ = now_;
    return goes_on(tag_.max_iterations() == 0 ? status::iteration_limit : status::not_run);
  }

  void begin_cycle() {
    length_ = tag_.max_iterations() - iterations_;
    if (method_.cycle_length() < length_) length_ = method_.cycle_length();
    if (stopping_test<real>::longest_cycle < length_) length_ = stopping_test<real>::longest_cycle;
    choose_reduction();
    scale_ = scale_of(now_.norm);
    hundred_ago_ = now_.distance / scale_;
    state_ = {1, 1, 0, hundred_ago_, hundred_ago_ * static_cast<real>(reduction_), hundred_ago_, 0};
    done_ = 0;
    batch_ = observer_.wants_every_iteration || system_.A.is_opaque() || system_.M.is_opaque() ? 1 : 12;
    method_.start(1 / scale_, state_);
  }

  /// The iterations that this cycle may take, and those after which it would like to be looked at.
  std::size_t cycle_length() const { return length_; }
  std::size_t next_look() const { return done_ + batch_ < length_ ? done_ + batch_ : length_; }

  /// Waits for the iterations so far, and returns whether the cycle goes on.
  bool look() {
    const state earlier = std::exchange(state_, method_.look());
    const std::size_t before = std::exchange(done_, static_cast<std::size_t>(state_.iterations));
    iterations_ += done_ - before;
    ending_ = ending_after(before);
    if (batch_ > 1 && ending_ == status::not_run) batch_ = next_batch(earlier, state_);
    return ending_ == status::not_run && done_ < length_;
  }

  /// Corrects x, and returns whether another cycle is needed.
  bool end_cycle() {
    x_.own(evaluated(corrected(), element_type_of<T>()));
    const measures earlier = std::exchange(now_, measure());
    const status verdict = judge(ending_, earlier.distance, now_.distance);
    // Whoever sets a limit or stops the run wants the last iterate: its error may be lower though its residual is not.
    const bool is_wanted =
        iterations_ == done_ && (verdict == status::iteration_limit || verdict == status::stopped_by_monitor);
    if (now_.distance < best_.distance || is_wanted) {
      best_x_ = x_.as_view();
      best_ = now_;
    }
    return goes_on(verdict);
  }

 private:
  static constexpr std::size_t telling_length = 200;

  struct measures {
    real norm, distance;
  };

  // If not, it reports.
  bool goes_on(status verdict) {
    if (verdict == status::not_run && !meets_tolerance(now_)) return true;
    x_.own(best_x_);
    tag_.report(meets_tolerance(best_) ? status::converged : verdict, iterations_, relative(best_.norm));
    return false;
  }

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

  void build_kernels() {
    device_specific::kernel_batch batch(system_.context);
    method_.rehearse(batch);
    if (!batch.empty()) {
      residual_steps(x_, method_.residual()).rehearse(batch);
      const vector<T> next(allocate_view(element_type_of<T>(), system_.unknown_shape(), system_.context));
      if (method_.has_iterates()) steps().add(assign(next.as_tree(), corrected())).rehearse(batch);
    }
    batch.build();
  }

  real residual_norm(const vector<T>& x, vector<T>& r) {
    residual_steps(x, r).run();
    return read_scalar<real>(norm_.as_tree());
  }

  measures measure(bool is_zero = false) {
    const real norm = residual_norm(x_, method_.residual());
    if (is_zero) b_norm_ = norm;
    return {norm, std::isfinite(norm) ? method_.distance(norm, b_norm_) : norm};
  }

  scheduler::tree corrected() { return (x_ + scale_ * method_.correction(done_)).as_tree(); }

  // Once the true residual has denied the recurrence, cycles aim lower, to get clear of rounding, but stay short, to
  // notice soon that they cannot.
  void choose_reduction() {
    const double needed =
        std::fmax(tag_.tolerance() / relative(now_.distance), tag_.abs_tolerance() / static_cast<double>(now_.norm));
    reduction_ = std::fmax(was_denied_ ? std::fmax(needed / 4, 1e-3) : needed, method_.best_reduction());
    aims_at_tolerance_ = reduction_ <= needed;
  }

  // Why the cycle ends, going by its recurrence; `not_run` if it goes on, or it is simply time for a restart.
  status ending_after(std::size_t before) {
    const double estimate = static_cast<double>(state_.residual) * relative(scale_);
    if (done_ > before) {
      observer_.on_progress(iterations_, estimate);
      const bool has_iterate = state_.running == 0 || done_ == length_ || method_.has_iterates();
      if (observer_.wants_iterates && has_iterate && observer_.on_iterate(corrected(), estimate))
        return status::stopped_by_monitor;
    }
    if (state_.running == 0) return state_.healthy != 0 ? status::converged : status::breakdown;
    if (done_ / 100 == before / 100) return status::not_run;
    if (method_.is_hopeless(done_, static_cast<std::size_t>(state_.iterations - state_.best_iteration)))
      return status::breakdown;
    const bool is_slow = 2 * state_.best_residual > std::exchange(hundred_ago_, state_.best_residual);
    return is_slow && has_drifted() ? status::converged : status::not_run;
  }

  // Whether the recurrence has lost touch with the true residual, as it does when the matrix is singular.
  bool has_drifted() {
    if (system_.all_rows() != system_.all_unknowns()) return false;
    const vector<T> iterate(evaluated(corrected(), element_type_of<T>()));
    vector<T> residual(allocate_view(element_type_of<T>(), system_.row_shape(), system_.context));
    return !(residual_norm(iterate, residual) < 10 * (state_.residual * scale_));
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
    // A residual that may rise on its way says little after a short cycle.
    const bool is_telling = ending != status::not_run || method_.minimises_residual() || done_ >= telling_length;
    const double weight = is_telling ? 1 : static_cast<double>(done_) / telling_length;
    idle_cycles_ = static_cast<double>(next / lowest_) < gain ? 0 : idle_cycles_ + weight;
    if (idle_cycles_ < 3) return status::not_run;
    return ending == status::breakdown ? ending : status::stagnation;
  }

  const linear_system<T>& system_;
  const vector<T>& b_;
  vector<T>& x_;
  krylov_method<T>& method_;
  const linalg::solver_tag& tag_;
  const solve_observer<T>& observer_;
  scalar<real> norm_;
  measures now_{}, best_{};
  scheduler::view best_x_;
  real b_norm_ = 0, lowest_ = 0;
  double reduction_ = 1, idle_cycles_ = 0;
  std::size_t iterations_ = 0;
  bool aims_at_tolerance_ = false, was_denied_ = false;

  // Of the current cycle.
  state state_{};
  status ending_ = status::not_run;
  real scale_ = 1, hundred_ago_ = 0;
  std::size_t length_ = 0, done_ = 0, batch_ = 1;
};

}  // namespace danube::detail
DANUBE_COLD_END
