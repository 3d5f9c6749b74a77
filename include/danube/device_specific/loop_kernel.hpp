// Chooses the traversal and the launch sizes of a kernel plan, and runs it.
#pragma once

#include "danube/device_specific/kernel_arguments.hpp"
#include "danube/device_specific/loop_source.hpp"
#include "danube/device_specific/templates/loop_parameters.hpp"
#include "danube/scheduler/build.hpp"

namespace danube::device_specific {

/// One line if every operand runs on from each line into the next.
DANUBE_OUTLINE traversal loop_traversal(const kernel_plan& plan) {
  traversal walk = natural_traversal(plan, plan.used.rows, plan.used.cols);
  for (int i = 0; i < plan.used.count && walk.lines > 1; ++i) {
    const scheduler::placement& at = plan.origin[i]->value.at;
    if (is_placed(plan.code[i]) && walk.line_step(at) != walk.step(at) * walk.size) return walk;
  }
  return {walk.along_rows, false, walk.size * walk.lines, 1};
}

/// How a loop is cut into tiles and dealt to groups. It depends on nothing but sizes, types, the device and its
/// parameters, so that sums are repeatable.
struct tiling {
  /// As many partial results as `backend::zeroed_scratch` holds.
  static constexpr std::size_t max_partials = most_claims;
  static_assert(8 + max_partials * kernel_plan::max_reduction_bytes <= claims_offset);

  std::size_t group_size = 1, lanes = 1, tiles = 0, groups = 1;
  unsigned shift = 0;  ///< On a GPU, a tile is 2^shift entries along a line.
  dealing dealt = dealing::in_turns;
  std::size_t chunk = 1;
  bool has_epilogue = false;
  /// Whether the last group merges the partial results, rather than a second launch.
  bool takes_ticket = false;

  /// Sets the device's group size to that of the kernel's template.
  DANUBE_OUTLINE tiling(const context& ctx, const kernel_plan& plan, const traversal& walk, profile& device) {
    bool has_product = false, crosses_lines = false;
    std::size_t loaded_bytes = 0;
    for (int i = 0; i < plan.used.count; ++i) {
      const instruction& step = plan.code[i];
      const scheduler::placement& at = plan.origin[i]->value.at;
      has_epilogue = has_epilogue || step.when == stage::epilogue;
      has_product = has_product || step.code == scheduler::op::sparse_product;
      if (!is_placed(step) || step.code == scheduler::op::index) continue;
      crosses_lines = crosses_lines || (walk.line_step(at) != 0 && walk.line_step(at) < walk.step(at));
      if (step.code == scheduler::op::view) loaded_bytes += size_of(step.type);
    }
    const expression_type kind = !plan.used.has_loop ? SCALAR_AXPY_TYPE
                                 : has_epilogue      ? REDUCTION_TYPE
                                 : walk.has_lines    ? MATRIX_AXPY_TYPE
                                                     : VECTOR_AXPY_TYPE;
    // A sparse layout is made for the built-in sizes.
    const template_parameters given = has_product ? builtin_loop_parameters(device, kind) : loop_parameters(ctx, kind);
    group_size = device.group_size = given.local_size_0;
    if (device.is_cpu()) {
      cut_for_cpu(walk, device, given, has_product);
    } else {
      lanes = has_product
                  ? 1
                  : std::size_t{1} << covering_shift(given.depth / (loaded_bytes > 0 ? loaded_bytes : 1), given.tile_0);
      cut_for_gpu(walk, device, given, crosses_lines);
    }
    takes_ticket = device.has_device_fence();
    const bool covers_tiles = groups >= tiles && !has_epilogue;
    if (groups > tiles) groups = tiles;
    if (has_epilogue && groups > max_partials) groups = max_partials;
    if (has_product && has_epilogue && !device.is_cpu()) cut_into_chunks(device);
    // Without a loop a kernel needs fewer registers, but PoCL miscompiles a product's barriers under a condition.
    const bool may_drop_loop = has_product ? device.shape == kernel_shape::nvidia : !device.is_cpu();
    if (may_drop_loop && (covers_tiles || (dealt == dealing::chunks && chunk == 1))) dealt = dealing::one_each;
    if (groups == 0) groups = 1;
  }

 private:
  // A product must sweep the matrix once, in order, to find its neighbours' entries in the cache. How many of its
  // groups are resident is unknown, so there are many short ones, which cannot afford a ticket each.
  void cut_into_chunks(const profile& device) {
    chunk = 1 + tiles / 16384;
    dealt = dealing::chunks;
    groups = divide_up(tiles, chunk);
    takes_ticket = takes_ticket && groups <= device.resident_groups() && groups <= max_partials;
  }

  void cut_for_cpu(const traversal& walk, const profile& device, const template_parameters& given, bool has_product) {
    lanes = given.tile_0;
    tiles = divide_up(walk.size, lanes) * divide_up(walk.lines, cpu_tile_lines);
    const std::size_t entries = walk.size * walk.lines;
    groups = entries / (has_product ? 4096 : 16384) + 1;
    if (groups > device.compute_units * given.groups_per_unit) groups = device.compute_units * given.groups_per_unit;
    // Short chunks also keep the rounding error of long sums down.
    if (entries >> 17U > groups) groups = entries >> 17U;
  }

  void cut_for_gpu(const traversal& walk, const profile& device, const template_parameters& given, bool crosses_lines) {
    if (walk.has_lines) {
      const std::size_t widest = crosses_lines && walk.lines > 8 && device.group_size > 16 ? 16 : device.group_size;
      shift = covering_shift(walk.size, widest);
      tiles =
          divide_up(walk.size, std::size_t{1} << shift) * divide_up(walk.lines, (device.group_size >> shift) * lanes);
    } else {
      tiles = divide_up(walk.size, device.group_size * lanes);
    }
    // A group for each tile streams best, but a group that must hand on its totals should take many.
    groups = has_epilogue ? device.compute_units * given.groups_per_unit : (std::size_t{1} << 31U) / device.group_size;
  }
};

/// What a profile calls the plan's kernel.
DANUBE_COLD std::string purpose_of(const kernel_plan& plan) {
  int read = 0, written = 0, reductions = 0;
  std::string products;
  for (int i = 0; i < plan.used.count; ++i) {
    const instruction& step = plan.code[i];
    read += step.when == stage::loop && step.code == scheduler::op::view ? 1 : 0;
    written += step.when == stage::loop && step.code == scheduler::op::store ? 1 : 0;
    reductions += scheduler::is_reduction(step.code) ? 1 : 0;
    if (step.code == scheduler::op::sparse_product)
      detail::append(products, ", product with $0", {kernel_plan::loop_of(*plan.origin[i]).name});
  }
  const char* const pattern =
      reductions > 0 ? "expression: reads $0, writes $1$3, reduces $2" : "expression: reads $0, writes $1$3";
  return detail::text(plan.used.has_loop ? pattern : "expression of scalars", {read, written, reductions, products});
}

/// Returns null in a rehearsal, which builds the kernel later.
DANUBE_COLD backend::compiled_kernel* build_loop(const context& ctx, const kernel_plan& plan, const traversal& walk,
                                                 const tiling& cut, const kernel_arguments& arguments,
                                                 recording* notes) {
  kernel_batch alone(ctx);
  kernel_batch& batch = notes != nullptr && notes->rehearsal != nullptr ? *notes->rehearsal : alone;
  if (!batch.has(arguments.key())) {
    batch.add(arguments.key(),
              loop_source(ctx, plan, walk, batch.functions)
                  .write(ctx, arguments, cut.group_size, cut.lanes, cut.has_epilogue, cut.dealt),
              purpose_of(plan));
  }
  alone.build();
  if (&batch == &alone) return backend::find_kernel(ctx, arguments.key());
  notes->is_complete = false;
  return nullptr;
}

DANUBE_OUTLINE void run_loop(kernel_plan& plan, const context& ctx, recording* notes) {
  profile device = profile_of(ctx);
  const traversal walk = loop_traversal(plan);
  const tiling cut(ctx, plan, walk, device);
  kernel_arguments arguments(
      plan, walk,
      {'l', walk.has_lines, plan.used.has_loop, static_cast<char>(cut.lanes), static_cast<char>(cut.lanes >> 8U),
       static_cast<char>(covering_shift(cut.group_size, cut.group_size)), static_cast<char>(cut.dealt)});
  arguments.add("long", "size", as_long(walk.size));
  const std::size_t tiles_at = arguments.add("long", "tiles", as_long(cut.tiles));
  if (walk.has_lines) {
    arguments.add("long", "lines", as_long(walk.lines));
    arguments.add("uint", "shift", cut.shift);
  }
  if (cut.dealt == dealing::chunks) arguments.add("long", "chunk", as_long(cut.chunk));
  const bool has_partials = cut.has_epilogue && cut.groups > 1;
  const bool launches_twice = has_partials && !cut.takes_ticket;
  backend::mem_handle scratch;
  const std::size_t second_groups = device.has_device_fence() ? divide_up(cut.groups, 2 * device.group_size) : 1;
  if (launches_twice)
    scratch =
        backend::allocate(8 + (cut.groups + second_groups) * kernel_plan::max_reduction_bytes, ctx.opencl_context());
  if (cut.has_epilogue) {
    arguments.add("int", "partials", static_cast<cl_int>(cut.groups));
    arguments.add("int", "takes_ticket", cl_int{cut.takes_ticket});
    arguments.add_buffer("global char*", "scratch",
                         has_partials && !launches_twice ? backend::zeroed_scratch(ctx) : scratch);
  }

  backend::compiled_kernel* kernel = backend::find_kernel(ctx, arguments.key());
  if (kernel == nullptr) kernel = build_loop(ctx, plan, walk, cut, arguments, notes);
  if (kernel == nullptr) return;
  arguments.launch(*kernel, cut.groups, device, notes);
  if (launches_twice) {
    arguments.replace(tiles_at, as_long(0));
    arguments.launch(*kernel, second_groups, device, notes);
    if (notes != nullptr) notes->operands.push_back(scheduler::leaf({scratch, element_type::u8, {}, {}}));
  }
}

}  // namespace danube::device_specific
