// `solve` and the solver classes, for every method and for device and host types alike.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/solvers/host_operands.hpp"
#include "danube/solvers/solver_loop.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

DANUBE_OUTLINE void require_system(std::size_t rows, std::size_t cols, std::size_t right_side, bool any_shape) {
  if (rows != cols && !any_shape)
    fail<std::invalid_argument>("this solver needs a square matrix, not one of $0 x $1; LSQR takes any", {rows, cols});
  if (rows != right_side)
    scheduler::fail_shapes("solve", scheduler::shape::of_matrix(rows, cols), scheduler::shape::of_vector(right_side));
}

/// Returns `work(system)`, if the shapes suit the method of `Tag`.
template <class T, class Tag, class Matrix, class Preconditioner, class Work>
auto with_system(const Matrix& A, const Preconditioner& M, std::size_t right_side, const context& ctx, Work work) {
  const auto rows = static_cast<std::size_t>(A.size1());
  std::size_t cols = rows;
  if constexpr (has_two_sizes_v<Matrix>) cols = static_cast<std::size_t>(A.size2());
  require_system(rows, cols, right_side, Tag::is_least_squares);
  const linear_map<T> map = linear_map<T>::of_matrix(A), preconditioner = linear_map<T>::of_preconditioner(M);
  if constexpr (Tag::is_least_squares) {
    return work({map, Tag::template transposed<T>(A), preconditioner, ctx, rows, cols});
  } else {
    return work({map, map, preconditioner, ctx, rows, cols});
  }
}

/// A preconditioner for host vectors as one for device vectors.
template <class Vector, class Preconditioner>
struct applied_on_host {
  const Preconditioner& preconditioner;

  void apply(vector<number_t<Vector>>& v) const {
    Vector host = sized_vector<Vector>(v.size());
    danube::copy(v, host);
    preconditioner.apply(host);
    danube::copy(host, v);
  }
};

}  // namespace detail

namespace linalg {

/// Solves with the method of `Tag`, and keeps its workspace from call to call. `Vector` may be a host vector.
template <class Vector, class Tag>
class iterative_solver : danube::detail::solve_observer<danube::detail::number_t<Vector>> {
  using T = danube::detail::number_t<Vector>;
  static_assert(std::is_floating_point_v<real_t<T>>, "iterative solvers need floating-point elements");
  static_assert(danube::detail::rank_v<Vector> != 2,
                "several right sides need a danube::matrix, and <danube/solvers/many_right_sides.hpp>");

 public:
  using numeric_type = T;
  using monitor_type = bool (*)(const Vector& iterate, real_t<T> relative_residual, void* data);
  using progress_type = void (*)(std::size_t iteration, double relative_residual, void* data);

  explicit iterative_solver(const Tag& tag) : tag_(tag) {}

  /// The solver's own copy, which tells how the last solve went.
  const Tag& tag() const { return tag_; }

  /// The start of all later solves; an empty vector stands for zero.
  void set_initial_guess(const Vector& x) {
    vector<T> own(0, context_for(x, x));
    if constexpr (danube::detail::is_operand_v<Vector>) {
      own.own(danube::detail::moved_to(x.as_view(), x.context(), false));
    } else {
      danube::copy(x, own);
    }
    guess_.fast_swap(own);
  }

  /// Called after every iteration with the iterate less the initial guess; true stops the run.
  void set_monitor(monitor_type monitor, void* data) {
    monitor_ = monitor;
    monitor_data_ = data;
    show_ = &iterative_solver::show;
    this->wants_iterates = monitor != nullptr;
    this->wants_every_iteration = this->wants_iterates || note_ != nullptr;
  }

  /// Called every few iterations, at no cost to the solve.
  void set_progress(progress_type progress, void* data) {
    progress_ = progress;
    progress_data_ = data;
  }

  /// Whether to note the residual of every iteration, for which the host must wait for each.
  void keep_history(bool keep = true) {
    note_ = keep ? &iterative_solver::note : nullptr;
    this->wants_every_iteration = this->wants_iterates || keep;
  }

  /// Entry k is the method's estimate of the relative residual after iteration k + 1 of the last solve.
  const std::vector<double>& history() const { return history_; }

  template <class Matrix, class RightSide, class Preconditioner = no_precond>
  Vector operator()(const Matrix& A, const RightSide& b, const Preconditioner& M = {}) const {
    using namespace danube::detail;
    if constexpr (is_distributed_v<Matrix>) {
      static_assert(is_operand_v<Vector> && is_operand_v<RightSide>, "a distributed matrix needs distributed vectors");
      return A.together([&] { return run_distributed(A, b, M); });
    } else if constexpr (is_host_matrix_v<Matrix, T>) {
      return (*this)(matrix_on_device<T>(A, context_for(b, b), Tag::is_least_squares), b, M);
    } else if constexpr (!is_operand_v<Vector> && !is_lazy_v<Preconditioner, T> &&
                         !std::is_same_v<Preconditioner, no_precond>) {
      return run(A, b, applied_on_host<Vector, Preconditioner>{M});
    } else {
      return run(A, b, M);
    }
  }

 private:
  template <class Matrix, class RightSide>
  static context context_for(const Matrix& A, const RightSide& b) {
    if constexpr (danube::detail::is_operand_v<RightSide>) {
      return b.context();
    } else if constexpr (danube::detail::has_context_v<Matrix>) {
      return A.context();
    } else {
      return {};
    }
  }

  template <class Matrix, class RightSide, class Preconditioner>
  Vector run(const Matrix& A, const RightSide& right_side, const Preconditioner& M) const {
    using namespace danube::detail;
    tag_.report(solver_status::not_run, 0, 0);
    const vector<T> b = on_device<T>(right_side, context_for(A, right_side));
    require_undistributed("a solve with a matrix that is not distributed", b.as_view().extent);
    return from_device<Vector>(with_system<T, Tag>(
        A, M, b.size(), b.context(), [&](const linear_system<T>& system) { return run_method(system, b); }));
  }

  template <class Matrix, class RightSide, class Preconditioner>
  Vector run_distributed(const Matrix& A, const RightSide& right_side, const Preconditioner& M) const {
    using namespace danube::detail;
    tag_.report(solver_status::not_run, 0, 0);
    const vector<T> b = on_device<T>(right_side, right_side.context());
    const scheduler::shape rows = A.row_shape(), cols = A.column_shape();
    require_system(total_size(rows), total_size(cols), total_size(b.as_view().extent), Tag::is_least_squares);
    require_same_shape("solve", rows, b.as_view().extent);
    if (!Tag::is_least_squares && rows != cols)
      fail<std::invalid_argument>("this solver needs one partition for both rows and columns");
    const linear_map<T> map = A.as_map(), preconditioner = linear_map<T>::of_preconditioner(M);
    rows.spread->require_alike(
        "the tolerances, limit, initial guess, monitor and history of a solver",
        {tag_.tolerance(), tag_.abs_tolerance(), static_cast<double>(tag_.max_iterations()), guess_.empty() ? 0.0 : 1.0,
         (note_ != nullptr ? 1.0 : 0) + (monitor_ != nullptr ? 2 : 0), preconditioner.is_opaque() ? 1.0 : 0.0});
    linear_map<T> transposed;
    if constexpr (Tag::is_least_squares) transposed = Tag::template transposed<T>(A);
    return from_device<Vector>(
        run_method({map, transposed, preconditioner, b.context(), rows.rows, cols.rows, rows.spread, cols.spread}, b));
  }

  vector<T> run_method(const danube::detail::linear_system<T>& system, const vector<T>& b) const {
    vector<T> x;
    x.own(danube::detail::allocate_zeros(element_type_of<T>(), system.unknown_shape(), system.context));
    if (!guess_.empty()) require_same_shape("the initial guess", guess_.as_view().extent, x.as_view().extent);
    history_.clear();
    if (system.all_rows() == 0) {
      tag_.report(solver_status::converged, 0, 0);
      return x;
    }
    memory_.restart(system.context, system.A.is_opaque() || system.M.is_opaque());
    typename Tag::template method<T> method(system, memory_, tag_);
    danube::detail::solver_loop<T>(system, b, x, method, tag_, memory_, *this).run(guess_);
    return x;
  }

  void on_progress(std::size_t iteration, double relative_residual) const override {
    if (note_ != nullptr) (this->*note_)(relative_residual);
    if (progress_ != nullptr) progress_(iteration, relative_residual, progress_data_);
  }

  bool on_iterate(const scheduler::tree& x, double relative_residual) const override {
    return (this->*show_)(x, relative_residual);
  }

  // These two are called through pointers, so that only the programs that ask for them compile them.

  void note(double relative_residual) const { history_.push_back(relative_residual); }

  bool show(const scheduler::tree& x, double relative_residual) const {
    vector<T> iterate;
    iterate.assign(x);
    if (!guess_.empty()) {
      guess_.switch_memory_context(iterate.context());
      iterate -= guess_;
    }
    const bool stops = monitor_(danube::detail::from_device<Vector>(std::move(iterate)),
                                static_cast<real_t<T>>(relative_residual), monitor_data_);
    return x->extent().spread != nullptr ? x->extent().spread->is_true_anywhere(stops) : stops;
  }

  Tag tag_;
  mutable vector<T> guess_;
  monitor_type monitor_ = nullptr;
  progress_type progress_ = nullptr;
  void *monitor_data_ = nullptr, *progress_data_ = nullptr;
  void (iterative_solver::*note_)(double) const = nullptr;
  bool (iterative_solver::*show_)(const scheduler::tree&, double) const = nullptr;
  mutable std::vector<double> history_;
  mutable danube::detail::workspace memory_;
};

/// Solves A x = b from zero. Failing to converge is reported in the tag, not thrown.
template <class Matrix, class RightSide, class Tag, class Preconditioner = no_precond,
          danube::detail::require<std::is_base_of_v<solver_tag, Tag>> = 0>
auto solve(const Matrix& A, const RightSide& b, const Tag& tag, const Preconditioner& M = {}) {
  using result = danube::detail::solution_t<RightSide>;
  tag.report(solver_status::not_run, 0, 0);
  const iterative_solver<result, Tag> solver(tag);
  result x = solver(A, b, M);
  tag.report_as(solver.tag());
  return x;
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
