// A V cycle over all ranks. Levels stay distributed until one is small; every rank then has all of that one, and goes
// on with multigrid on its own device.
#pragma once

#include <cmath>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/dense/noise.hpp"
#include "danube/mpi/coarsening.hpp"
#include "danube/mpi/jacobi.hpp"
#include "danube/mpi/preconditioner.hpp"
#include "danube/preconditioners/amg.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi::detail {

/// The coarse level that every rank has in full.
template <class T>
class replicated_level {
 public:
  replicated_level(const partition& rows, const host_rows<T>& own, linalg::amg_tag tag, const context& ctx)
      : rows_(rows), b_(rows.global_size(), ctx), x_(b_.size(), ctx), host_(b_.size() + rows.size()) {
    const communicator& ranks = rows.ranks();
    for (int rank = 0; rank < ranks.size(); ++rank) bytes_.push_back(rows.size(rank) * sizeof(T));
    std::vector<unsigned> lengths;
    for (std::size_t i = 0; i < own.rows(); ++i)
      lengths.push_back(static_cast<unsigned>(own.offsets[i + 1] - own.offsets[i]));
    host_csr<T> A{b_.size(), b_.size(), {0}, {}, ranks.all_gather(own.values)};
    A.columns = ranks.all_gather(std::vector<unsigned>(own.columns.begin(), own.columns.end()));
    for (const unsigned length : ranks.all_gather(lengths)) A.offsets.push_back(A.offsets.back() + length);
    std::vector<std::vector<double>> modes;
    for (const std::vector<double>& mode : tag.get_near_null_space()) modes.push_back(ranks.all_gather(mode));
    tag.set_near_null_space(std::move(modes));
    inverse_ = linalg::amg_precond<compressed_matrix<T>>(uploaded(A, ctx), tag);
  }

  std::size_t levels() const { return inverse_.levels(); }

  /// Adds the solve to the schedule, and returns the distributed solution.
  tree lower(schedule& plan, const vector<T>& b) const {
    plan.then([this, own = b.as_view()] {
      T* const part = host_.data() + b_.size();
      download(leaf(own), part);
      rows_.ranks().team().all_gather(part, host_.data(), bytes_);
      upload(b_.as_view(), host_.data());
    });
    plan.add_local(assign(x_.as_tree(), inverse_.applied_to(b_).as_tree()));
    return leaf(x_.as_view().mapped({rows_.shape(), {rows_.first(), 1, 0}, {}}));
  }

 private:
  partition rows_;
  vector<T> b_, x_;
  mutable std::vector<T> host_;  // all entries, and then this rank's
  std::vector<std::size_t> bytes_;
  linalg::amg_precond<compressed_matrix<T>> inverse_;
};

template <class T>
class cycle final : public distributed_operation {
  using real = real_t<T>;
  using lazy_vector = expression_t<T, 1, op_prod>;

 public:
  /// A `finest_smoother` takes one step before and one after the coarse correction, in place of those in the tag,
  /// which has passed `check_settings`.
  cycle(const sparse_matrix<T>& A, linalg::amg_tag tag, std::size_t most_replicated_rows,
        const any_preconditioner<T>* finest_smoother) {
    for (sparse_matrix<T> matrix = A;;) {
      level& at = levels_.emplace_back(matrix, tag);
      const coarsening<T> coarse(matrix, tag, at.spectral_radius);
      if (levels_.size() == 1 && finest_smoother != nullptr) at.smooth_with(*finest_smoother);
      if (coarse.rows.global_size() == 0) return;
      const context ctx = A.context();
      const partition& rows = matrix.row_partition();
      at.prolongator = sparse_matrix<T>(rows, coarse.rows, coarse.prolongator, ctx).as_map();
      at.restriction = sparse_matrix<T>(coarse.rows, rows, coarse.restriction, ctx).as_map();
      at.coarse_b = make_vector<T>(coarse.rows, ctx);
      tag = coarse.next_tag();
      if (coarse.rows.global_size() <= most_replicated_rows) {
        replicated_.emplace(coarse.rows, coarse.matrix, tag, ctx);
        return;
      }
      at.coarse_x = make_vector<T>(coarse.rows, ctx);
      matrix = sparse_matrix<T>(coarse.rows, coarse.matrix, ctx);
    }
  }

  static void check_settings(const sparse_matrix<T>& A, const linalg::amg_tag& tag, std::size_t most_replicated_rows) {
    A.require_square("multigrid");
    const auto number = [](auto setting) { return static_cast<double>(static_cast<std::size_t>(setting)); };
    A.row_shape().spread->require_alike(
        "the settings of multigrid",
        {number(most_replicated_rows), number(tag.get_block_size()), number(tag.get_near_null_space().size()),
         number(tag.get_presmooth_steps()), number(tag.get_postsmooth_steps()), number(tag.get_interpolation_method()),
         number(tag.get_smoother()), tag.get_jacobi_weight(), tag.get_strong_connection_threshold()});
    if (tag.is_classical() || tag.get_cycle() != linalg::amg_cycle::v ||
        tag.get_smoother() == linalg::amg_smoother::l1_jacobi || tag.get_coarse_levels() != 0) {
      fail<std::invalid_argument>(
          "distributed multigrid has no classical coarsening, W or K cycle, l1 smoother or limit on its levels");
    }
  }

  std::size_t distributed_levels() const { return levels_.size(); }
  std::size_t levels() const { return levels_.size() + (replicated_ ? replicated_->levels() : 0); }

  tree lower(schedule& plan, const node& operation, const view* target) const override {
    const distribution* const spread = operation.extent().spread;
    const view b = plan.stored(operation.children[0]), x = schedule::place_for(operation, target, b);
    add_cycle(plan, 0, vector<T>(with_spread(b, spread)), vector<T>(with_spread(x, spread)));
    return leaf(x);
  }

 private:
  struct level {
    linear_map<T> A, prolongator, restriction;
    any_preconditioner<T> smoother;
    linalg::amg_smoother kind;
    double jacobi_weight, spectral_radius = 1;
    std::size_t presmooth_steps, postsmooth_steps;
    vector<T> work, coarse_b, coarse_x;

    level(const sparse_matrix<T>& matrix, const linalg::amg_tag& tag)
        : A(matrix.as_map()),
          smoother(std::make_shared<const linalg::jacobi_precond<sparse_matrix<T>>>(matrix)),
          kind(tag.get_smoother()),
          jacobi_weight(tag.get_jacobi_weight()),
          presmooth_steps(tag.get_presmooth_steps()),
          postsmooth_steps(tag.get_postsmooth_steps()),
          work(make_vector<T>(matrix.row_partition(), matrix.context())) {
      estimate_radius();
    }

    void smooth_with(const any_preconditioner<T>& other) {
      smoother = other;
      kind = linalg::amg_smoother::jacobi;
      jacobi_weight = 1;
      presmooth_steps = postsmooth_steps = 1;
      estimate_radius();
      // Without a preconditioner's scale to go by, a weight of 1 means nothing.
      if (spectral_radius < 0.5) jacobi_weight = 1 / spectral_radius;
    }

    // By the power method and a margin.
    void estimate_radius() {
      vector<T> x = noise<T>(work.as_view().extent, 1, work.context());
      real growth = linalg::norm_2(x);
      for (int step = 0; step < 16 && std::isnormal(growth); ++step) {
        work = A(x);
        x = smoother.map(work) / growth;
        growth = linalg::norm_2(x);
      }
      if (!std::isfinite(growth))
        fail<std::invalid_argument>("the matrix or its smoother gives values that are not finite");
      spectral_radius = growth > 0 ? 1.1 * static_cast<double>(growth) : 1;
    }

    real weight(std::size_t step, std::size_t steps) const {
      return static_cast<real>(amg::smoothing_weight(kind, jacobi_weight, spectral_radius, step, steps));
    }
  };

  void add_cycle(schedule& plan, std::size_t index, const vector<T>& b, vector<T> x) const {
    const level& at = levels_[index];
    vector<T> work(at.work.as_view()), coarse_b(at.coarse_b.as_view());
    const auto add_smoothing = [&](std::size_t first, std::size_t steps) {
      for (std::size_t step = first; step < steps; ++step) {
        plan.add(let(work) = at.A(x));
        plan.add(let(x) += at.weight(step, steps) * at.smoother.map(b - work));
      }
    };
    if (at.presmooth_steps == 0) plan.add(assign(x.as_tree(), fill(x.as_view().extent, scheduler::constant(T()))));
    if (at.presmooth_steps > 0) plan.add(let(x) = at.weight(0, at.presmooth_steps) * at.smoother.map(b));
    add_smoothing(1, at.presmooth_steps);
    if (!coarse_b.empty()) {
      plan.add(let(work) = at.A(x));
      plan.add(let(work) = b - work);
      plan.add(let(coarse_b) = at.restriction(work));
      const bool is_last = index + 1 == levels_.size();
      if (!is_last) add_cycle(plan, index + 1, coarse_b, vector<T>(at.coarse_x.as_view()));
      plan.add(let(work) =
                   at.prolongator(lazy_vector(is_last ? replicated_->lower(plan, coarse_b) : at.coarse_x.as_tree())));
      plan.add(let(x) += work);
    }
    add_smoothing(0, at.postsmooth_steps);
  }

  std::deque<level> levels_;
  std::optional<replicated_level<T>> replicated_;
};

}  // namespace danube::mpi::detail
DANUBE_COLD_END
