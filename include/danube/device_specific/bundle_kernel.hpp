// Runs a kernel plan for several systems at once, as a solve with many right sides needs.
//
// The plan is that of system 0. Scalars and vectors have no use for the `col_step` of their placement, so here it leads
// from each system's entry to the next system's; it is 0 for an operand that they share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "danube/device_specific/planner.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

// On a GPU a team of neighbouring items takes one entry of each system. A CPU takes them in one loop that vectorises.
inline constexpr const char* bundle_macros = R"cl(
#define SYSTEMS $0
#define LANES $1
#if CPU_SHAPE
#define TEAM 1
#define KEPT SYSTEM
#define KEPT_LANES SYSTEMS
#define EACH_SYSTEM for (int SYSTEM = 0; SYSTEM < SYSTEMS; ++SYSTEM)
#define RUNNING_SYSTEMS INDEPENDENT EACH_SYSTEM if (is_running[KEPT])
#define I tile
#define EACH_LANE
#define HELD 0
#else
#define TEAM $2
#define SYSTEM min(ITEM % TEAM, SYSTEMS - 1)
#define KEPT 0
#define KEPT_LANES 1
#define EACH_SYSTEM
#define RUNNING_SYSTEMS if (is_running[KEPT])
#define I ((tile * LANES + lane) * (GROUP / TEAM) + ITEM / TEAM)
#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; ++lane) if (I < size)
#define HELD lane
#endif
)cl";

// $0 declares and $1 computes the prologue, and $2 brings it back. The guard $3 silences one system.
inline constexpr const char* bundle_loop = R"cl(
  int is_running[KEPT_LANES];
$0  EACH_SYSTEM {
$1  is_running[KEPT] = $3 && ITEM % TEAM < SYSTEMS;
  }
  FOR_EACH_TILE(tile, tiles) RUNNING_SYSTEMS {
$2$4  EACH_LANE {
$5  }
  EACH_LANE {
$6  }
  }
)cl";

// Several groups leave their totals in `scratch`, for a second launch of one group.
inline constexpr const char* bundle_finish = R"cl(
  local totals shared[GROUP / 2 + 1];
  global totals* const partial = (global totals*)scratch;
  EACH_SYSTEM {
    const int lane = KEPT;
    totals a = no_totals();
    $0
    if (GROUPS < partials)
      _Pragma("unroll 4") for (int k = ITEM / TEAM; k < partials; k += GROUP / TEAM) a = merged(a, partial[k * SYSTEMS + SYSTEM]);
    MERGE_DOWN_TO(TEAM, a)
    if (ITEM < TEAM && ITEM < SYSTEMS && GROUPS > 1) partial[GROUP_ID * SYSTEMS + SYSTEM] = a;
    if (ITEM < TEAM && GROUPS == 1 && is_running[KEPT]) {
      const totals all = a;
$1$2$3    }
  }
)cl";

class bundle_kernels final : public plan_runner {
 public:
  /// The most systems that a kernel takes.
  static std::size_t most_systems(const context& ctx) {
    const profile device = profile_of(ctx);
    return device.is_cpu() ? 32 : std::min<std::size_t>(32, device.group_size);
  }

  /// Interleaved vectors, which are the quickest, have the systems' entries side by side.
  bundle_kernels(std::size_t systems, bool interleaves) : systems_(systems), interleaves_(interleaves) {}

  std::size_t systems() const { return systems_; }

  /// Where the entries of a scalar or vector lie within `room_for` it.
  scheduler::placement placement_of(const scheduler::shape& extent, bool is_contiguous = false) const {
    if (extent.rank == 0) return {0, 0, 1};
    return interleaves_ && !is_contiguous ? scheduler::placement{0, systems_, 1}
                                          : scheduler::placement{0, 1, extent.rows};
  }
  scheduler::shape room_for(const scheduler::shape& extent) const {
    return scheduler::shape::of_vector(extent.rows * systems_);
  }

  /// The vectors of all systems as columns.
  scheduler::view as_matrix(const scheduler::view& vector) const {
    return {vector.memory, vector.type, scheduler::shape::of_matrix(vector.extent.rows, systems_), vector.at};
  }

  scheduler::view temporary(element_type type, const scheduler::shape& extent, const context& ctx) const override {
    return {allocate_view(type, room_for(extent), ctx).memory, type, extent, placement_of(extent)};
  }

  void run(kernel_plan& plan, const context& ctx, recording* notes) const override {
    const profile device = profile_of(ctx);
    const traversal walk{false, false, plan.used.has_loop ? plan.used.rows : 0, 1};
    const layout form = layout_of(plan, device);
    const std::size_t tiles = divide_up(walk.size, form.lanes * device.group_size / form.team);
    const std::size_t groups = groups_for(tiles, form.has_epilogue, device);

    kernel_arguments arguments(plan, walk, {'b', static_cast<char>(systems_)});
    arguments.add("long", "size", as_long(walk.size));
    const std::size_t tiles_at = arguments.add("long", "tiles", as_long(tiles));
    for (std::size_t k = 0; k < form.far_steps.size(); ++k)
      arguments.add("long", "system_step", as_long(form.far_steps[k]), static_cast<int>(k));
    backend::mem_handle scratch;
    if (form.has_epilogue) {
      if (groups > 1)
        scratch = backend::allocate(groups * systems_ * kernel_plan::max_reduction_bytes, ctx.opencl_context());
      arguments.add("int", "partials", static_cast<cl_int>(groups));
      arguments.add_buffer("global char*", "scratch", scratch);
    }

    const std::string key = std::string(arguments.key()) + form.step_codes;
    backend::compiled_kernel* kernel = backend::find_kernel(ctx, key);
    if (kernel == nullptr)
      kernel = &backend::build_kernel(ctx, key, source(ctx, plan, walk, form, arguments), "bundle",
                                      purpose_of(plan).c_str());
    arguments.launch(*kernel, groups, device, notes);
    if (scratch.empty()) return;
    arguments.replace(tiles_at, as_long(0));
    arguments.launch(*kernel, 1, device, notes);
    if (notes != nullptr) notes->operands.push_back(scheduler::leaf({scratch, element_type::u8, {}, {}}));
  }

 private:
  struct layout {
    std::size_t team = 1, lanes = 1;
    bool has_epilogue = false;
    /// For each instruction its step between systems if that is 0 or 1, and otherwise 2 plus its place in `far_steps`.
    std::string step_codes;
    std::vector<std::size_t> far_steps;
  };

  static bool is_access(const instruction& step) {
    return step.code == scheduler::op::view || step.code == scheduler::op::store;
  }

  layout layout_of(const kernel_plan& plan, const profile& device) const {
    layout form;
    std::size_t loaded_bytes = 1;
    for (int i = 0; i < plan.used.count; ++i) {
      const instruction& step = plan.code[i];
      form.has_epilogue = form.has_epilogue || step.when == stage::epilogue;
      if (step.code == scheduler::op::view && step.when == stage::loop) loaded_bytes += size_of(step.type);
      std::size_t code = is_access(step) ? plan.origin[i]->value.at.col_step : 0;
      if (code > 1) {
        auto& known = form.far_steps;
        const auto place = static_cast<std::size_t>(std::find(known.begin(), known.end(), code) - known.begin());
        if (place == known.size()) known.push_back(code);
        code = 2 + place;
      }
      form.step_codes += static_cast<char>(code);
    }
    if (device.is_cpu()) return form;
    form.team = std::size_t{1} << covering_shift(systems_, device.group_size);
    form.lanes = std::size_t{1} << covering_shift(128 / loaded_bytes, 8);
    return form;
  }

  // Short chunks keep the rounding error of a CPU's long sums down.
  std::size_t groups_for(std::size_t tiles, bool has_epilogue, const profile& device) const {
    if (device.is_cpu()) return std::max(device.groups_for(tiles * systems_ / 4), tiles >> 12U);
    return std::clamp<std::size_t>(tiles, 1, has_epilogue ? 4 * device.compute_units : std::size_t{1} << 22U);
  }

  std::string source(const context& ctx, const kernel_plan& plan, const traversal& walk, const layout& form,
                     const kernel_arguments& arguments) const {
    using detail::append;
    function_library functions;
    value_source values(ctx, plan, walk, functions);
    reduction_source reductions;
    std::string pointers, kept, prologue, restored, held, loads, loop, epilogue;
    for (int i = 0; i < plan.used.count; ++i) {
      const instruction& step = plan.code[i];
      const char* const type = opencl_name(step.type);
      const int code = static_cast<unsigned char>(form.step_codes[static_cast<std::size_t>(i)]);
      if (is_access(step)) {
        append(pointers, "#define at_$0 ((global $1*)(buffer_$2 + offset_$0) + SYSTEM * $3)\n",
               {i, type, step.buffer, detail::text(code < 2 ? "$0" : "system_step_$1", {code, code - 2})});
      }
      if (step.code == scheduler::op::store) {
        append(step.when == stage::loop ? loop : epilogue, "  $0 = $1;\n",
               {values.entry(i, "I"), values.variable(step.operands[0])});
      } else if (scheduler::is_reduction(step.code)) {
        reductions.add(plan, i, values.variable(step.operands[0]), loop);
      } else if (step.when == stage::prologue && step.code != scheduler::op::constant) {
        append(kept, "  $0 kept_$1[KEPT_LANES];\n", {type, i});
        values.define(prologue, i);
        append(prologue, "  kept_$0[KEPT] = v_$0;\n", {i});
        append(restored, "  const $0 v_$1 = kept_$1[KEPT];\n", {type, i});
      } else if (step.code == scheduler::op::view) {
        append(held, "  $0 v_$1[LANES];\n", {type, i});
        append(loads, "  v_$0[HELD] = $1;\n", {i, values.entry(i, "I")});
      } else {
        values.define(step.when == stage::loop ? loop : epilogue, i);
      }
    }
    std::string body = detail::text(bundle_macros, {systems_, form.lanes, form.team});
    append(body, "$0$1$2$3",
           {reductions.definitions(), pointers, arguments.opening("bundle"), reductions.accumulators});
    const std::string runs = plan.guard == kernel_plan::refused ? "1" : detail::text("v_$0 != 0", {plan.guard});
    append(body, bundle_loop, {kept, prologue, restored, runs, held, loads, loop});
    if (form.has_epilogue)
      append(body, bundle_finish, {reductions.lane_totals(), restored, reductions.results, epilogue});
    return detail::text("$0$1$2}\n", {prelude(ctx), functions.source(), body});
  }

  std::size_t systems_;
  bool interleaves_;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
