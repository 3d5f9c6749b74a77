// A rank's rows of a distributed matrix on its device, and their product with a vector.
//
// The interior is the entries in the rank's own columns. It is an ordinary matrix, with whatever layout suits it, and
// is multiplied while the ghosts travel. The boundary is the other entries, in only those rows that have any.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "danube/mpi/halo.hpp"
#include "danube/solvers/linear_map.hpp"

namespace danube::mpi::detail {

inline constexpr device_specific::program_source boundary_kernel{R"cl(
KERNEL add_boundary_rows(long count, global const uint* rows, global const T* sums, global T* y, long offset, long step) {
  FOR_EACH(k, count) y[offset + rows[k] * step] += sums[k];
})cl"};

/// What matrices of one pattern share.
struct matrix_pattern {
  partition rows, columns;
  local_numbering numbers;
  halo_pattern exchanges;
  view boundary_rows;
};

class matrix_parts final : public distributed_storage {
  using storage = counted_ptr<const csr_storage>;

 public:
  DANUBE_COLD matrix_parts(std::shared_ptr<const matrix_pattern> pattern, storage interior, storage boundary,
                           const context& ctx)
      : pattern_(std::move(pattern)),
        interior_(std::move(interior)),
        boundary_(std::move(boundary)),
        context_(backend::detail::permanent(ctx)),
        halo_(pattern_->exchanges, interior_->arrays().type, ctx),
        sums_(allocate_view(interior_->arrays().type, pattern_->boundary_rows.extent, ctx)) {}

  const matrix_pattern& pattern() const { return *pattern_; }
  const csr_storage& boundary() const { return *boundary_; }

  void pack() const {
    interior_->pack();
    boundary_->pack();
  }

  tree times(const tree& x) const override {
    require_same_shape("prod", columns_, x->extent());
    return branch(op::computed, x->type(), rows_, x, {}, {}, make_counted<product>(*this), &context_);
  }

  counted_ptr<const attachment> converted(conversion convert, double factor) const override {
    return make_counted<matrix_parts>(pattern_, convert(*interior_, factor), convert(*boundary_, factor), context_);
  }

 private:
  struct product final : distributed_operation {
    explicit product(const matrix_parts& matrix) : parts(&matrix) {}
    tree lower(schedule& plan, const node& operation, const view* target) const override {
      return parts->lower(plan, operation, target);
    }
    counted_ptr<const matrix_parts> parts;
  };

  tree local_product(const storage& part, const tree& x) const {
    return sparse_product(part, part->arrays().extent(), context_, x);
  }

  tree lower(schedule& plan, const node& operation, const view* target) const {
    if (!pattern_->exchanges.is_needed) return local_product(interior_, plan.ready(plan.local(operation.children[0])));
    const view x = plan.stored(operation.children[0]), y = schedule::place_for(operation, target, x);
    plan.add_local(halo_.packing(x));
    local_work &interior = plan.new_list(), &boundary = plan.new_list();
    interior.add({leaf(y), local_product(interior_, leaf(x))});
    boundary.add({leaf(sums_), local_product(boundary_, leaf(halo_.ghosts()))});
    plan.then([self = counted_ptr<const matrix_parts>(this), &interior, &boundary, y] {
      self->halo_.exchange(interior);
      boundary.run();
      self->add_sums(y);
    });
    return leaf(y);
  }

  void add_sums(const view& y) const {
    using namespace device_specific;
    const std::size_t count = sums_.extent.rows;
    if (count == 0) return;
    launch(context_, boundary_kernel, "add_boundary_rows", y.type, profile_of(context_).groups_for(count),
           {as_long(count), pattern_->boundary_rows.memory, sums_.memory, y.memory, as_long(y.at.offset),
            as_long(y.at.row_step)});
  }

  std::shared_ptr<const matrix_pattern> pattern_;
  storage interior_, boundary_;
  const context& context_;
  shape rows_ = pattern_->rows.shape(), columns_ = pattern_->columns.shape();
  halo halo_;
  view sums_;
};

}  // namespace danube::mpi::detail
