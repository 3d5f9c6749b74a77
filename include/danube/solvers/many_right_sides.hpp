// Iterative solves with the columns of a dense matrix as right sides. Each column has a method and a solver loop of its
// own, as if it were alone; only their iterations are run together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "danube/solvers/bundled_steps.hpp"
#include "danube/solvers/solve.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// The memory of one system in a bundle. All of them ask for the same things in the same order, and the first takes
/// room for all.
class bundled_workspace final : public workspace {
 public:
  bundled_workspace(const device_specific::bundle_kernels& kernels, std::size_t system,
                    std::vector<scheduler::view>& rooms)
      : kernels_(kernels), system_(system), rooms_(rooms) {}

  scheduler::view take(element_type type, const scheduler::shape& extent, need wanted) override {
    if (system_ == 0) rooms_.push_back(workspace::take(type, kernels_.room_for(extent), wanted));
    const scheduler::view& room = rooms_[taken_++];
    const scheduler::placement at = kernels_.placement_of(extent, wanted != need::nothing);
    return {room.memory, type, extent, {room.at.offset + system_ * at.col_step, at.row_step, 0}};
  }

 private:
  const device_specific::bundle_kernels& kernels_;
  std::size_t system_, taken_ = 0;
  std::vector<scheduler::view>& rooms_;
};

/// Solves for a few columns, whose cycles begin together. One that ends its cycle early waits for the others.
template <class T>
class bundled_solve {
  using view = scheduler::view;

 public:
  using method_maker = std::function<std::unique_ptr<krylov_method<T>>(workspace&)>;

  /// `guesses` may be empty.
  bundled_solve(const linear_system<T>& system, const linalg::solver_tag& tag, const method_maker& make_method,
                bool interleaves, const view& B, const view& guesses)
      : bundle_{{B.extent.cols, interleaves}, {}} {
    const view right_sides = by_columns(B), starts = by_columns(guesses);
    for (std::size_t j = 0; j < B.extent.cols; ++j) {
      column& made = *columns_.emplace_back(std::make_unique<column>(bundle_.kernels, j, rooms_, tag));
      made.b.own(right_sides.column(j));
      if (!starts.extent.empty()) made.guess.own(starts.column(j));
      made.x.own(allocate_zeros(element_type_of<T>(), system.unknown_shape(), system.context));
      made.memory.restart(system.context, false);
      made.method = make_method(made.memory);
      made.loop = std::make_unique<solver_loop<T>>(system, made.b, made.x, *made.method, made.tag, made.memory, made);
    }
  }

  /// Sets the columns of X, and appends their outcomes.
  void run(const view& X, std::vector<linalg::solver_outcome>& outcomes) {
    std::vector<std::size_t> unsolved;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      columns_[j]->method->halt();
      if (columns_[j]->loop->begin(columns_[j]->guess)) unsolved.push_back(j);
    }
    while (!unsolved.empty()) {
      run_cycles(unsolved);
      keep_if(unsolved, [](column& each) { return each.loop->end_cycle(); });
    }
    lists_.clear();
    const view solutions = allocate_view(X.type, X.extent, X.memory.context(), true);
    for (std::size_t j = 0; j < columns_.size(); ++j) assign_view(solutions.column(j), columns_[j]->x.as_tree());
    assign_view(X, leaf(solutions));
    for (const auto& each : columns_) outcomes.push_back(each->tag.outcome());
  }

 private:
  struct column : solve_observer<T> {
    column(const device_specific::bundle_kernels& kernels, std::size_t number, std::vector<view>& rooms,
           const linalg::solver_tag& settings)
        : memory(kernels, number, rooms), tag(settings) {}

    void on_progress(std::size_t /*iteration*/, double /*relative_residual*/) const override {}
    bool on_iterate(const scheduler::tree& /*x*/, double /*relative_residual*/) const override { return false; }

    bundled_workspace memory;
    linalg::solver_tag tag;
    vector<T> b, x, guess;
    std::unique_ptr<krylov_method<T>> method;
    std::unique_ptr<solver_loop<T>> loop;
  };

  static view by_columns(const view& A) {
    return A.extent.empty() || A.at.row_step == 1 ? A : evaluated(leaf(A), A.type, true);
  }

  template <class Test>
  void keep_if(std::vector<std::size_t>& numbers, Test test) {
    numbers.erase(std::remove_if(numbers.begin(), numbers.end(), [&](std::size_t j) { return !test(*columns_[j]); }),
                  numbers.end());
  }

  void run_cycles(const std::vector<std::size_t>& unsolved) {
    bundle_.running = unsolved;
    for (const std::size_t j : unsolved) columns_[j]->loop->begin_cycle();
    for (std::size_t done = 0; !bundle_.running.empty();) {
      std::size_t wanted = 0, allowed = SIZE_MAX;
      for (const std::size_t j : bundle_.running) {
        wanted = std::max(wanted, columns_[j]->loop->next_look());
        allowed = std::min(allowed, columns_[j]->loop->cycle_length());
      }
      for (; done < std::min(wanted, allowed); ++done) iterate(done);
      keep_if(bundle_.running, [](column& each) {
        const bool goes_on = each.loop->look();
        if (!goes_on) each.method->halt();
        return goes_on;
      });
    }
  }

  void iterate(std::size_t iteration) {
    if (columns_.size() == 1) return columns_[0]->method->iterate(iteration);
    run_half(iteration, half::first);
    for (const std::size_t j : bundle_.running) columns_[j]->method->between_halves(iteration);
    run_half(iteration, half::second);
  }

  void run_half(std::size_t iteration, half which) {
    std::vector<const steps*> lists;
    for (const auto& each : columns_) lists.push_back(&each->method->steps_of(iteration, which));
    lists_.try_emplace(lists[0]->statements()[0].value.get(), bundle_, lists).first->second.run();
  }

  bundle bundle_;
  std::vector<view> rooms_;
  std::vector<std::unique_ptr<column>> columns_;
  /// A list may move, and is known by its first value.
  std::map<const scheduler::node*, bundled_steps> lists_;
};

/// Together, the columns save reading the matrix and launching, but their vectors no longer fit a cache. That is a loss
/// if the rows are short, unless a GPU can run the whole iteration for all of them.
template <class T>
bool is_quicker_in_turn(const linear_system<T>& system, bool interleaves) {
  const csr_storage* const A = system.A.storage();
  if (A == nullptr || system.rows < 4096 || A->arrays().nnz >= (interleaves ? 12 : 24) * system.rows) return false;
  return !interleaves || system.M.is_opaque() || device_specific::profile_of(system.context).is_cpu();
}

/// Takes as many columns at a time as the kernels and the memory allow.
template <class T>
void solve_columns(const linear_system<T>& system, const linalg::solver_tag& tag,
                   const typename bundled_solve<T>::method_maker& make_method, bool interleaves,
                   const scheduler::view& B, const scheduler::view& guesses, const scheduler::view& X) {
  std::vector<linalg::solver_outcome> outcomes;
  if (B.extent.rows == 0) outcomes.resize(B.extent.cols, {linalg::solver_status::converged, 0, 0});
  std::size_t most = device_specific::bundle_kernels::most_systems(system.context);
  if (is_quicker_in_turn(system, interleaves)) most = 1;
  while (outcomes.size() < B.extent.cols) {
    const std::size_t first = outcomes.size(), count = std::min(most, B.extent.cols - first);
    const auto part = [&](const scheduler::view& A) { return A.block(0, first, A.extent.rows, count); };
    try {
      bundled_solve<T>(system, tag, make_method, interleaves, part(B), part(guesses)).run(part(X), outcomes);
    } catch (const memory_exception&) {
      if (count == 1) throw;
      most = count / 2;
    }
  }
  tag.report(outcomes.data(), outcomes.size());
}

}  // namespace detail

namespace linalg {

/// Solves A X = B for all columns of B together. The tag tells how each went.
template <class T, class Layout, unsigned int Alignment, class Tag>
class iterative_solver<matrix<T, Layout, Alignment>, Tag> {
  using result_type = matrix<T, Layout, Alignment>;
  using method = typename Tag::template method<T>;

 public:
  explicit iterative_solver(const Tag& tag) : tag_(tag) {}

  const Tag& tag() const { return tag_; }

  /// The starts of all later solves, one in each column; an empty matrix stands for zeros.
  template <class Guess, danube::detail::require_rank<Guess, 2> = 0>
  void set_initial_guess(const Guess& X) {
    guesses_ = danube::detail::evaluated(danube::detail::tree_for<T>(X), element_type_of<T>(), true);
  }

  template <class Matrix, class RightSides, class Preconditioner = no_precond>
  result_type operator()(const Matrix& A, const RightSides& right_sides, const Preconditioner& M = {}) const {
    using namespace danube::detail;
    static_assert(!is_distributed_v<Matrix>, "a distributed matrix takes one right side at a time");
    static_assert(std::is_same_v<element_t<RightSides>, T>, "the right sides have another element type");
    const context ctx = context_of(*right_sides.as_tree());
    if constexpr (is_host_matrix_v<Matrix, T>) {
      return (*this)(matrix_on_device<T>(A, ctx, Tag::is_least_squares), right_sides, M);
    } else {
      tag_.report(solver_status::not_run, 0, 0);
      const scheduler::view B = viewed(right_sides.as_tree());
      result_type X;
      with_system<T, Tag>(A, M, B.extent.rows, ctx, [&](const linear_system<T>& system) {
        X = result_type(system.unknowns, B.extent.cols, ctx);
        scheduler::view guesses = X.as_view().block(0, 0, 0, B.extent.cols);
        if (!guesses_.extent.empty()) {
          require_same_shape("the initial guess", guesses_.extent, X.as_view().extent);
          guesses = guesses_;
        }
        const auto make_method = [&](workspace& memory) { return std::make_unique<method>(system, memory, tag_); };
        solve_columns<T>(system, tag_, make_method, method::interleaves, B, guesses, X.as_view());
      });
      return X;
    }
  }

 private:
  Tag tag_;
  scheduler::view guesses_{{}, element_type_of<T>(), scheduler::shape::of_matrix(0, 0), {}};
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
