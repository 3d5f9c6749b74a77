// Reading and writing a vector at the positions that an index vector holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>

#include "danube/dense/vector_base.hpp"
#include "danube/device_specific/launch.hpp"

namespace danube {
namespace detail {

/// Stores indices, and throws unless all are below a bound.
class checked_indices : public scheduler::computation {
 public:
  explicit checked_indices(std::size_t bound) : bound_(bound) {}

  static scheduler::tree of(const scheduler::tree& indices, std::size_t bound) {
    return branch(scheduler::op::computed, bound > UINT32_MAX ? element_type::u64 : element_type::u32,
                  indices->extent(), indices, {}, {}, make_counted<checked_indices>(bound));
  }

  bool takes_expressions() const override { return true; }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    const scheduler::tree& indices = operation.children[0];
    const scheduler::tree largest = leaf(scheduler::allocate_view(element_type::u64, {}, result.memory.context()));
    const scheduler::assignment statements[] = {
        assign(leaf(result), indices),
        assign(largest, reduction(scheduler::op::max, element_type::u64, cast(element_type::u64, indices)))};
    device_specific::execute(statements, 2);
    const auto worst = read_scalar<cl_ulong>(largest);
    if (worst < bound_) return;
    fail<std::out_of_range>(
        "index $0 is out of range: the vector has $1 entries",
        {is_unsigned(indices->type()) ? text_piece(worst) : text_piece(static_cast<cl_long>(worst)), bound_});
  }

 private:
  std::size_t bound_;
};

// Of several values for one position the last wins, which the first two kernels settle. Without them, one item writes
// all.
inline constexpr device_specific::program_source scatter_kernels{R"cl(
#define INDEX(i) (wide ? ((global const ulong*)indices)[i] : indices[i])
KERNEL scatter_reset(global const uint* indices, int wide, long count, global uint* winner) {
  FOR_EACH(i, count) atomic_xchg(winner + INDEX(i), 0);
}
KERNEL scatter_claim(global const uint* indices, int wide, long count, global uint* winner) {
  FOR_EACH(i, count) atomic_max(winner + INDEX(i), (uint)i);
}
KERNEL scatter_write(global const uint* indices, int wide, long count, global const uint* winner,
                     global const T* values, long values_offset, long values_step, global T* out, long offset, long step) {
  FOR_EACH(i, count) if (!winner || winner[INDEX(i)] == i) out[offset + INDEX(i) * step] = values[values_offset + i * values_step];
})cl"};

DANUBE_OUTLINE void scatter(const scheduler::tree& values, const scheduler::tree& positions,
                            const scheduler::tree& target) {
  using namespace device_specific;
  const scheduler::view out = assign(target, target).target->value;
  for (const scheduler::shape& extent : {out.extent, values->extent()}) require_undistributed("scatter", extent);
  require_same_shape("scatter", values->extent(), positions->extent());
  scheduler::require_same_context(values->home, target->home);
  scheduler::require_same_context(positions->home, target->home);
  const std::size_t count = values->extent().rows;
  if (count == 0) return;
  if (count > UINT32_MAX) fail<std::length_error>("scatter takes fewer than 2^32 values, not $0", {count});
  const context ctx = out.memory.context();
  const scheduler::tree checked = checked_indices::of(positions, out.extent.rows);
  const scheduler::view indices = allocate_view(checked->type(), checked->extent(), ctx);
  assign_view(indices, checked);
  scheduler::view in = values->value;
  if (values->code != scheduler::op::view || in.type != out.type || overlap(in, out)) {
    in = allocate_view(out.type, values->extent(), ctx);
    assign_view(in, values);
  }
  const profile device = profile_of(ctx);
  // The atomic operations take as long as 16 plain writes.
  const bool in_turn = device.is_cpu() && device.compute_units <= 16;
  const backend::mem_handle winner = backend::allocate(in_turn ? 0 : out.extent.rows * sizeof(cl_uint), ctx);
  const std::size_t groups = in_turn ? 1 : device.groups_for(count);
  const cl_int wide = indices.type == element_type::u64;
  for (const char* kernel : {"scatter_reset", "scatter_claim"}) {
    if (!in_turn)
      launch(ctx, scatter_kernels, kernel, out.type, groups, {indices.memory, wide, as_long(count), winner});
  }
  launch(ctx, scatter_kernels, "scatter_write", out.type, groups,
         {indices.memory, wide, as_long(count), winner, in.memory, as_long(in.at.offset), as_long(in.at.row_step),
          out.memory, as_long(out.at.offset), as_long(out.at.row_step)});
}

template <class Indices>
using require_indices = require<rank_v<Indices> == 1 && std::is_integral_v<element_t<Indices>>>;

}  // namespace detail

namespace linalg {

/// Entry i is `x[indices[i]]`. An index out of range throws when the expression is evaluated.
template <class X, class Indices, danube::detail::require_rank<X, 1> = 0, danube::detail::require_indices<Indices> = 0>
auto gather(const X& x, const Indices& indices) {
  using namespace danube::detail;
  using T = element_t<X>;
  return expression_t<T, 1, op_gather>(branch(scheduler::op::gather, element_type_of<T>(),
                                              scheduler::shape::of_vector(indices.size()), x.as_tree(),
                                              checked_indices::of(indices.as_tree(), x.size())));
}

/// Sets `y[indices[i]] = values[i]` for each i in turn. An index out of range throws and leaves `y` as it was.
template <class Values, class Indices, class Y, danube::detail::require_rank<Values, 1> = 0,
          danube::detail::require_indices<Indices> = 0, danube::detail::require_rank<Y, 1> = 0>
void scatter(const Values& values, const Indices& indices, Y&& y) {
  using namespace danube::detail;
  danube::detail::scatter(tree_for<element_t<Y>>(values), indices.as_tree(), y.as_target());
}

}  // namespace linalg
}  // namespace danube
