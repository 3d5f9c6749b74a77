// `solve(A, b)` without a tag: it chooses a method, and turns to more robust ones while progress is too slow.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/automatic/ladder.hpp"
#include "danube/automatic/report.hpp"
#include "danube/preconditioners/amg.hpp"
#include "danube/preconditioners/ilut.hpp"
#include "danube/preconditioners/jacobi.hpp"
#include "danube/solvers/bicgstab.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/solvers/gmres.hpp"
#include "danube/solvers/lsqr.hpp"
#include "danube/solvers/minres.hpp"

namespace danube::detail {

/// The norm of the residual that rounding alone may leave: epsilon times that of |A| |x|.
template <class T>
double rounding_level(const host_csr<T>& A, const std::vector<T>& x) {
  double norm = 0;
  for (std::size_t i = 0; i < A.rows; ++i) {
    double sum = 0;
    for (unsigned k = A.offsets[i]; k < A.offsets[i + 1]; ++k) sum += rough_abs(A.values[k] * x[A.columns[k]]);
    norm = std::hypot(norm, sum);
  }
  return norm * static_cast<double>(std::numeric_limits<real_t<T>>::epsilon());
}

}  // namespace danube::detail

DANUBE_COLD_BEGIN
namespace danube::linalg {

/// Keeps the method that worked, and its preconditioner, from call to call. It shares the entries of its matrix
/// instead of copying them, and keeps them alive.
template <class T>
class automatic_solver {
  using rung = danube::detail::rung;
  using kind = danube::detail::preconditioner_kind;
  using matrix_type = sparse_transpose<T>;  // which can stand for a matrix of any format, transposed or not
  using map_type = danube::detail::linear_map<T>;

 public:
  using progress_type = void (*)(std::size_t iteration, double relative_residual, void* data);

  template <class Sparse, danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0>
  explicit automatic_solver(const Sparse& A, const automatic_settings& settings = {})
      : settings_(settings), A_(danube::detail::source_of(A)) {
    if (!(settings.tolerance >= 0))
      danube::detail::fail<std::invalid_argument>("a tolerance cannot be negative or NaN");
    if (settings.tolerance == 0) settings_.tolerance = sizeof(real_t<T>) == 4 ? 1e-4 : 1e-8;
    update(A);
  }

  /// Takes a new matrix, or new values of the old one. On the same pattern the preconditioner is only updated.
  template <class Sparse>
  void update(const Sparse& A) {
    static_assert(std::is_same_v<typename Sparse::cpu_value_type, T>, "the matrix has another element type");
    take(matrix_type(danube::detail::source_of(A)));
  }

  /// As those of `iterative_solver`; iterations are counted over all methods.
  void set_progress(progress_type progress, void* data) {
    progress_ = progress;
    progress_data_ = data;
  }
  void keep_history(bool keep = true) { keeps_history_ = keep; }
  const std::vector<double>& history() const { return history_; }

  /// Of the last solve.
  const solve_report& report() const { return report_; }

  /// Solves from zero, or throws `solve_failure`. b is a vector on the device or the host, and so is the result.
  template <class RightSide, danube::detail::require<danube::detail::rank_v<RightSide> != 2> = 0>
  auto operator()(const RightSide& b) {
    auto x = best_effort(b);
    if (!report_.converged()) throw solve_failure(report_);
    return x;
  }

  /// Takes the columns of B in turn.
  template <class RightSides, danube::detail::require_rank<RightSides, 2> = 0>
  matrix<T> operator()(const RightSides& right_sides) {
    using namespace danube::detail;
    const scheduler::view B = viewed(tree_for<T>(right_sides));
    require_system(A_.size1(), A_.size2(), B.extent.rows, true);
    matrix<T> X(A_.size2(), B.extent.cols, context_of(*right_sides.as_tree()));
    for (std::size_t j = 0; j < B.extent.cols; ++j) {
      const vector<T> b(evaluated(leaf(B.column(j)), element_type_of<T>()));
      assign_view(X.as_view().column(j), (*this)(b).as_tree());
    }
    return X;
  }

  /// As a call with one right side, but it returns the best iterate if it fails.
  template <class RightSide>
  auto best_effort(const RightSide& b) {
    using namespace danube::detail;
    return from_device<std::conditional_t<is_operand_v<RightSide>, vector<T>, plain_t<RightSide>>>(
        climb(on_device<T>(b, A_.context())));
  }

 private:
  void take(const matrix_type& A) {
    using namespace danube::detail;
    matrix_facts facts = facts_of(A.to_csr());
    facts.broke_cg = facts_.broke_cg && facts.rows == facts_.rows;
    sequence<rung> ladder = ladder_for(facts);
    bool keeps_rung = step_ < ladder.size() && ladder.size() == ladder_.size() && facts.rows == facts_.rows &&
                      ladder[step_].solver == ladder_[step_].solver &&
                      ladder[step_].preconditioner == ladder_[step_].preconditioner;
    A_ = A;
    facts_ = facts;
    ladder_.swap(ladder);
    jacobi_.reset();
    try {
      if (keeps_rung && amg_) amg_->update(A_);
      if (keeps_rung && ilut_) ilut_->update(A_);
    } catch (const std::exception&) {  // another pattern, or values that do not suit; a fresh set-up decides
      keeps_rung = false;
    }
    is_updated_ = amg_ || ilut_;
    if (!keeps_rung) move_to(0);
  }

  void move_to(std::size_t step) {
    step_ = step;
    is_updated_ = false;
    jacobi_.reset();
    amg_.reset();
    ilut_.reset();
  }

  std::size_t iterations_left() const {
    const std::size_t usual = std::max<std::size_t>(10000, 10 * std::max(facts_.rows, facts_.cols));
    return (settings_.max_iterations != 0 ? settings_.max_iterations : usual) - report_.iterations;
  }

  vector<T> climb(const vector<T>& b) {
    danube::detail::require_system(A_.size1(), A_.size2(), b.size(), true);
    report_ = {};
    report_.matrix = description_of(facts_);
    history_.clear();
    vector<T> x;  // empty while nothing beats zero
    for (std::size_t next = step_; next < ladder_.size(); next = next_step(x, b)) {
      if (!report_.attempts.empty()) move_to(next);
      attempt(ladder_[step_], b, x);
      if (report_.converged()) return x;
    }
    move_to(0);
    if (iterations_left() > 0 && report_.status == solver_status::iteration_limit)
      report_.status = solver_status::stagnation;
    if (x.empty()) return vector<T>(A_.size2(), b.context());
    return x;
  }

  // The rung to try after this one has failed; one beyond the ladder to give up.
  std::size_t next_step(const vector<T>& x, const vector<T>& b) {
    const std::size_t last = ladder_.size() - 1;
    if (iterations_left() == 0 || step_ == last) return last + 1;
    if (is_updated_) return step_;
    if (facts_.looks_definite() && !ilut_ && report_.status == solver_status::breakdown) {
      facts_.broke_cg = true;
      ladder_ = ladder_for(facts_);
      return 0;
    }
    if (!ladder_[step_].is_factored()) return is_limited_by_rounding(x, b) ? last + 1 : step_ + 1;
    if (report_.hit_memory_cap) return last;
    return step_ + 1 == last ? last + 1 : step_ + 1;
  }

  // Whether a costly set-up would be in vain.
  bool is_limited_by_rounding(const vector<T>& x, const vector<T>& b) const {
    using namespace danube::detail;
    if (facts_.rows < large_system_rows || x.empty() || report_.status != solver_status::stagnation) return false;
    const auto b_norm = static_cast<double>(read_scalar<real_t<T>>(norm_2(b).as_tree()));
    std::vector<T> on_host(x.size());
    danube::copy(x, on_host);
    return report_.residual * b_norm <= rounding_level(download_csr<T>(A_.to_csr()), on_host);
  }

  // Returns whether the rung's preconditioner could be made.
  bool set_up(const rung& method) {
    if (method.preconditioner == kind::jacobi && !jacobi_)
      jacobi_.emplace(A_, jacobi_tag{method.solver == danube::detail::krylov_kind::minres});
    if constexpr (!is_complex_v<T>) {
      try {
        if (method.preconditioner == kind::amg && !amg_) amg_.emplace(A_, amg_tag());
      } catch (const std::runtime_error&) {  // the levels overflow, or do not fit in memory
        return false;
      }
    }
    if (method.is_factored() && !ilut_) {
      ilut_tag tag(method.fill.entries_per_row, method.fill.drop_tolerance);
      tag.rearranges(true);
      tag.pivot_threshold(method.fill.pivot_threshold);
      tag.max_entries(std::min(settings_.memory_cap, backend::available_memory(A_.context()) / 4) / (sizeof(T) + 4));
      ilut_.emplace(A_, tag);
    }
    return true;
  }

  // Runs rounds of one method from the best iterate, x, while they promise to reach the tolerance soon.
  void attempt(const rung& method, const vector<T>& b, vector<T>& x) {
    const std::size_t earlier = report_.iterations;
    report_.status = solver_status::breakdown;
    bool goes_on = set_up(method);
    for (std::size_t rounds = 1; goes_on; ++rounds) {
      const double before = report_.residual;
      run_round(method, std::min(method.round, iterations_left()), b, x);
      // Multigrid is set up too quickly to be worth waiting for.
      const bool has_quick_successor = step_ + 1 < ladder_.size() && ladder_[step_ + 1].preconditioner == kind::amg;
      goes_on =
          report_.status == solver_status::iteration_limit && iterations_left() > 0 &&
          rung::deserves_round(rounds + (has_quick_successor ? 2 : 0), before, report_.residual, settings_.tolerance);
    }
    report_.hit_memory_cap = report_.hit_memory_cap || (ilut_ && ilut_->was_capped());
    report_.attempts.push_back({name_of(method.solver), name_of(method.preconditioner), method.fill.drop_tolerance,
                                ilut_ ? ilut_->entries() : 0, report_.iterations - earlier, report_.residual,
                                report_.status});
  }

  void run_round(const rung& method, std::size_t limit, const vector<T>& b, vector<T>& x) {
    using danube::detail::krylov_kind;
    constexpr std::size_t krylov_dim = 50;
    const double goal = settings_.tolerance;
    switch (method.solver) {
      case krylov_kind::cg: return run(cg_tag(goal, limit), b, x);
      case krylov_kind::minres: return run(minres_tag(goal, limit), b, x);
      case krylov_kind::bicgstab: return run(bicgstab_tag(goal, limit, SIZE_MAX), b, x);
      case krylov_kind::gmres: return run(gmres_tag(goal, limit, krylov_dim), b, x);
      case krylov_kind::lsqr: return run(lsqr_tag(goal, limit), b, x);
    }
  }

  map_type preconditioner() const {
    if (amg_) return map_type::of_preconditioner(*amg_);
    if (ilut_) return map_type::of_preconditioner(*ilut_);
    return jacobi_ ? map_type::of_preconditioner(*jacobi_) : map_type();
  }

  template <class Tag>
  void run(const Tag& tag, const vector<T>& b, vector<T>& x) {
    iterative_solver<vector<T>, Tag> solver(tag);
    if (!x.empty()) solver.set_initial_guess(x);
    if (progress_ != nullptr) solver.set_progress(pass_on_progress, this);
    solver.keep_history(keeps_history_);
    vector<T> reached = solver(A_, b, preconditioner());
    note_round(solver.tag(), solver.history(), reached, x);
  }

  void note_round(const solver_tag& outcome, const std::vector<double>& estimates, vector<T>& reached, vector<T>& x) {
    if (outcome.status() == solver_status::non_finite_input)
      danube::detail::fail<std::invalid_argument>("the system has an infinity or NaN, or its norm overflows");
    history_.insert(history_.end(), estimates.begin(), estimates.end());
    report_.iterations += outcome.iters();
    report_.status = outcome.status();
    if (!outcome.converged() && !(outcome.error() < report_.residual)) return;
    report_.residual = outcome.error();
    x.fast_swap(reached);
  }

  static void pass_on_progress(std::size_t iteration, double relative_residual, void* data) {
    const auto& self = *static_cast<const automatic_solver*>(data);
    self.progress_(self.report_.iterations + iteration, relative_residual, self.progress_data_);
  }

  automatic_settings settings_;
  matrix_type A_;
  danube::detail::matrix_facts facts_;
  danube::detail::sequence<rung> ladder_;
  std::size_t step_ = 0;
  std::optional<jacobi_precond<matrix_type>> jacobi_;
  // No ladder of a complex matrix has multigrid.
  std::optional<std::conditional_t<is_complex_v<T>, jacobi_precond<matrix_type>, amg_precond<matrix_type>>> amg_;
  std::optional<ilut_precond<matrix_type>> ilut_;
  bool is_updated_ = false;  // the preconditioner has the structure that suited earlier values
  solve_report report_;
  progress_type progress_ = nullptr;
  void* progress_data_ = nullptr;
  bool keeps_history_ = false;
  std::vector<double> history_;
};

template <class Sparse>
automatic_solver(const Sparse&, const automatic_settings& = {}) -> automatic_solver<typename Sparse::cpu_value_type>;

/// Solves A x = b, in the least-squares sense if A is not square, or throws `solve_failure`.
template <class Sparse, class RightSide, danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0>
auto solve(const Sparse& A, const RightSide& b) {
  return automatic_solver<typename Sparse::cpu_value_type>(A)(b);
}

}  // namespace danube::linalg
DANUBE_COLD_END
