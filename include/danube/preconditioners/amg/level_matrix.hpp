// A matrix as the cycle uses it: each step of a cycle is one product plus up to two vectors, in one launch.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/preconditioners/amg/formulas.hpp"
#include "danube/preconditioners/kept_pattern.hpp"
#include "danube/preconditioners/preconditioner_base.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

// 2^shift items share a row. The same kernel serves every small level, so it is built once. Without `columns` the
// matrix is dense.
inline constexpr device_specific::program_source shared_row_product{R"cl(
KERNEL amg_product(MATRIX, uint shift, T x_factor, global const WORK* x, T u_factor, global const WORK* u,
                   T v_factor, global const WORK* v, global WORK* y) {
#if !CPU_SHAPE
  local T sums[GROUP];
#endif
  const int lanes = 1 << shift, lane = ITEM & (lanes - 1), per_group = GROUP >> shift;
  FOR_EACH_TILE(tile, (rows + per_group - 1) / per_group) {
    const long i = tile * per_group + (ITEM >> shift);
    T total = 0;
    if (i < rows) for (long k = (long)offsets[i] + lane, end = offsets[i + 1]; k < end; k += lanes) total += values[k] * x[columns ? columns[k] : k + rows - end];
#if !CPU_SHAPE
    SYNC;
    sums[ITEM] = total;
    SYNC;
    if (lane == 0) for (int other = 1; other < lanes; ++other) total += sums[ITEM + other];
#endif
    if (lane == 0 && i < rows) y[i] = (WORK)(x_factor * total + (u ? u_factor * u[i] : 0) + (v ? v_factor * v[i] : 0));
  }
})cl",
                                                                    &common_source};

/// A multiple of a vector. With a factor of zero it needs no entries.
struct term {
  double factor = 0;
  view entries{};

  tree as_tree() const { return times(real_constant(entries.type, factor), leaf(entries)); }
};

/// A layout without the arrays that it was packed from.
class packed_rows final : public scheduler::sparse_operand {
 public:
  explicit packed_rows(counted_ptr<const scheduler::row_loop> loop) : loop_(std::move(loop)) {}
  counted_ptr<const scheduler::row_loop> loop_for(const scheduler::node& /*product*/) const override { return loop_; }
  bool reads(const mem_handle& /*memory*/) const override { return false; }

  void add_to(memory_tally& tally) const {
    for (const scheduler::row_loop::parameter& given : loop_->parameters) tally(given.memory);
  }

 private:
  counted_ptr<const scheduler::row_loop> loop_;
};

class level_matrix {
 public:
  level_matrix() = default;

  /// Keeps the arrays as they are. Their values may be wider than the vectors.
  explicit level_matrix(const csr_arrays& A) : arrays_(A) {}

  /// Packs a matrix with enough rows to fill the device at one item for each. `earlier` is empty or has its pattern.
  static level_matrix fastest(const csr_arrays& A, const level_matrix& earlier) {
    level_matrix made(A);
    if (A.rows < 512 * device_specific::profile_of(A.context()).compute_units) return made;
    made.packer_ = earlier.packer_;
    const auto loop = made.packer_.packed(A)->layout();
    made.packed_ = make_counted<packed_rows>(loop);
    if (loop->packed_bytes != 0) made.arrays_.offsets = made.arrays_.columns = made.arrays_.values = {};
    return made;
  }

  std::size_t rows() const { return arrays_.rows; }
  std::size_t entries() const { return arrays_.nnz; }

  void add_to(memory_tally& tally) const {
    tally(arrays_);
    if (packed_) packed_->add_to(tally);
  }

  /// A x + u + v, in a new vector. All vectors start their buffers.
  view product(const term& x, const term& u = {}, const term& v = {}) const {
    using namespace device_specific;
    const context ctx = x.entries.memory.context();
    view y = new_vector(x.entries.type, rows(), ctx);
    if (packed_) {
      tree sum =
          times(real_constant(y.type, x.factor), sparse_product(packed_, arrays_.extent(), ctx, leaf(x.entries)));
      if (u.factor != 0) sum = plus(sum, u.as_tree());
      if (v.factor != 0) sum = plus(sum, v.as_tree());
      assign_view(y, sum);
      return y;
    }
    const profile device = profile_of(ctx);
    const element_type type = arrays_.type;
    const cl_uint shift = covering_shift(entries() / rows() / 4, device.group_size < 32 ? device.group_size : 32);
    launch(ctx, shared_row_product, "amg_product", type,
           device.groups_for(device.is_cpu() ? entries() : rows() << shift),
           {arrays_.offsets, arrays_.columns, arrays_.values, as_long(rows()), shift, number_argument(type, x.factor),
            x.entries.memory, number_argument(type, u.factor), u.entries.memory, number_argument(type, v.factor),
            v.entries.memory, y.memory},
           variant_for(y.type));
    return y;
  }

 private:
  csr_arrays arrays_;
  counted_ptr<const packed_rows> packed_;
  repeated_packer packer_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
