// Additive Schwarz: each rank applies a preconditioner of its own to its part of the matrix (M. Dryja and O. Widlund,
// 1987). The restricted form is that of X.-C. Cai and M. Sarkis (1999).
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "danube/mpi/preconditioner.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {

struct schwarz_tag {
  /// How many layers of neighbouring rows a rank's part has besides its own.
  std::size_t overlap = 0;
  /// Whether a rank keeps only its own entries of its result. That is better, but too unsymmetric for CG and MINRES.
  bool is_restricted = false;
};

namespace detail {

template <class T>
class schwarz_operation final : public distributed_operation {
  using lazy_vector = expression_t<T, 1, op_prod>;

 public:
  template <class Make>
  schwarz_operation(const sparse_matrix<T>& A, const Make& make, const schwarz_tag& tag) : matrix_(A) {
    A.require_square("a preconditioner");
    A.row_shape().spread->require_alike("the settings of a Schwarz preconditioner",
                                        {static_cast<double>(tag.overlap), tag.is_restricted ? 1.0 : 0.0});
    if (tag.overlap > 0) extend(tag);
    const compressed_matrix<T>& part = overlap_ ? overlap_->part : matrix_.local();
    if (part.size1() == 0) return;
    using made = decltype(make(part));
    local_ = any_preconditioner<T>(std::shared_ptr<const made>(new made(make(part))));
  }

  tree lower(schedule& plan, const node& operation, const view* target) const override {
    const tree& r = operation.children[0];
    if (!overlap_) return local_.map(lazy_vector(plan.ready(plan.local(r)))).as_tree();
    plan.add(assign(overlap_->r.as_tree(), overlap_->extension.times(r)));
    plan.add_local(assign(local_part(overlap_->z).as_tree(), local_.map(local_part(overlap_->r)).as_tree()));
    // The work vectors may be used again before the statement is complete.
    const view z = schedule::place_for(operation, target, {});
    plan.add(assign(leaf(with_spread(z, r->extent().spread)), overlap_->contraction.times(overlap_->z.as_tree())));
    return leaf(z);
  }

 private:
  struct overlapping_part {
    compressed_matrix<T> part;
    /// From a vector to the parts of all ranks, one after the other, and back.
    sparse_matrix<T> extension, contraction;
    vector<T> r, z;
  };

  // The part keeps the order of the whole matrix, on which an incomplete factorisation depends.
  void extend(const schwarz_tag& tag) {
    const partition& rows = matrix_.row_partition();
    const context ctx = matrix_.context();
    const host_rows<T> own = matrix_.to_host();
    local_numbering numbers(rows);
    host_rows<T> fetched;
    for (std::size_t layer = 0; layer < tag.overlap; ++layer) {
      const std::size_t before = numbers.size();
      numbers.meet(layer == 0 ? own.columns : fetched.columns);
      if (!rows.ranks().any(numbers.size() > before)) break;
      fetched = fetch_rows(own, rows, numbers.ghosts());
    }
    const std::vector<global_index>& ghosts = numbers.ghosts();
    const std::size_t below = numbers.ghosts_below(), own_end = below + own.rows();
    host_rows<T> ordered, picks, own_picks;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const bool is_own = i >= below && i < own_end;
      const std::size_t place = is_own ? i - below : i < below ? i : i - own.rows();
      ordered.add_row(is_own ? own : fetched, place);
      picks.add(is_own ? rows.first() + place : ghosts[place], T(1));
      if (is_own || !tag.is_restricted) own_picks.add(picks.columns.back(), T(1));
      picks.end_row();
      own_picks.end_row();
    }
    host_csr<T> part;
    append_numbered(part, ordered, numbers);
    for (unsigned& column : part.columns) column = static_cast<unsigned>(numbers.ascending(column));
    const partition parts = partition::by_own_rows(part.rows, rows.ranks());
    overlap_.emplace(overlapping_part{uploaded(part, ctx),
                                      {parts, rows, picks, ctx},
                                      {rows, parts, transposed_rows(own_picks, parts, rows, false), ctx},
                                      make_vector<T>(parts, ctx),
                                      make_vector<T>(parts, ctx)});
  }

  sparse_matrix<T> matrix_;
  std::optional<overlapping_part> overlap_;
  any_preconditioner<T> local_;
};

}  // namespace detail

/// All ranks must construct it; if one's preconditioner throws, all do.
template <class T>
class schwarz_precond : public detail::distributed_preconditioner<T> {
 public:
  /// `make(part)` returns any preconditioner for a `compressed_matrix<T>`, which outlives it. A rank without rows does
  /// not call it.
  template <class Make>
  schwarz_precond(const sparse_matrix<T>& A, const Make& make, const schwarz_tag& tag = {}) {
    A.together([&] { this->use(detail::make_counted<detail::schwarz_operation<T>>(A, make, tag), A); });
  }
};

}  // namespace danube::mpi
DANUBE_COLD_END
