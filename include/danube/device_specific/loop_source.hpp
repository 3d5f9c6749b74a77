// Writes the kernel of a plan: prologue, loop and epilogue.
#pragma once

#include <string>

#include "danube/device_specific/reduction_source.hpp"
#include "danube/device_specific/share_claims.hpp"
#include "danube/device_specific/value_source.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

/// The lines in a CPU's tile: enough to use up the cache lines of an operand that lies the other way.
inline constexpr std::size_t cpu_tile_lines = 16;

/// Which tiles a group of a GPU takes.
enum class dealing : char {
  one_each,
  chunks,    ///< `chunk` neighbouring ones.
  in_turns,  ///< Every `GROUPS`-th.
};

// An item takes LANES entries of a tile. On a GPU they lie a group apart, and are all loaded before any is used. On a
// CPU they are neighbours in one loop that vectorises, each with running totals of its own.
inline constexpr const char* lane_source = R"cl(
#undef GROUP
#define GROUP $5
#define LANES $0
#define HAS_LINES $1
#if CPU_SHAPE
#define EACH_TILE FOR_EACH_TILE(tile, tiles)
#define I (first + lane)
#define ANY_LANE for (int lane = 0; lane < live; ++lane)
#define EACH_LANE INDEPENDENT ANY_LANE
#define HELD ($6 ? lane : 0)
#define HELD_LANES ($6 ? LANES : 1)
#define KEPT lane
#define KEPT_LANES LANES
#if HAS_LINES
#define TILE \
  const long across = (size + LANES - 1) / LANES, first = tile % across * LANES, line = tile / across * $2; \
  const int live = (int)min(size - first, (long)LANES); \
  for (long J = line; J < min(line + $2, lines); ++J)
#else
#define TILE const long first = tile * LANES; const int live = (int)min(size - first, (long)LANES);
#endif
#else
#if $3 == 0
#define EACH_TILE const long tile = GROUP_ID; if (tile < tiles)
#elif $3 == 1
#define EACH_TILE \
  ROLLED for (long turn = GROUP_ID * chunk, end = min(turn + chunk, tiles), tile; tile = $4(turn), turn < end; ++turn)
#else
#define EACH_TILE FOR_EACH_TILE(tile, tiles)
#endif
#if HAS_LINES
#define I first
#define J (line + lane * (GROUP >> shift))
#define LIVE (I < size && J < lines)
#define TILE \
  const long across = ((size - 1) >> shift) + 1, down = tile / across; \
  const long first = ((tile - down * across) << shift) + (ITEM & ((1 << shift) - 1)); \
  const long line = down * (GROUP >> shift) * LANES + (ITEM >> shift);
#else
#define I (first + lane * GROUP)
#define LIVE (I < size)
#define TILE const long first = tile * (GROUP * LANES) + ITEM;
#endif
#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; ++lane) if (LIVE)
#define ANY_LANE EACH_LANE
#define HELD lane
#define HELD_LANES LANES
#define KEPT 0
#define KEPT_LANES 1
#endif
)cl";

// Interrupts a CPU's loop over the lanes, to apply the function $1 to eight entries at a time.
inline constexpr const char* eight_lanes_source = R"cl(
  v_$0[lane] = $2;
  second_$0[lane] = $3;
  }
  for (int lane = live; lane % 8 != 0; ++lane) v_$0[lane] = second_$0[lane] = 2;
  for (int lane = 0; lane < live; lane += 8) vstore8($1_8(vload8(0, v_$0 + lane), vload8(0, second_$0 + lane)), 0, v_$0 + lane);
  EACH_LANE {
)cl";

// Several kernels can share a program: kernel $0 gets names of its own, and leaves no macro behind that another sets.
inline constexpr const char* kernel_frame = R"cl(
#define statements statements_$0
#define fields fields_$0
#define totals totals_$0
#define no_totals no_totals_$0
#define merged merged_$0
#define warp_totals warp_totals_$0
$1
#undef statements
#undef fields
#undef totals
#undef no_totals
#undef merged
#undef warp_totals
#undef LANES
#undef HELD
#undef HELD_LANES
#undef HAS_LINES
#undef EACH_TILE
#undef TILE
#undef I
#undef J
#undef LIVE
)cl";

class loop_source {
 public:
  DANUBE_COLD loop_source(const context& ctx, const kernel_plan& plan, const traversal& walk,
                          function_library& functions)
      : plan_(plan), walk_(walk), values_(ctx, plan, walk, functions) {}
  ~loop_source() = default;

  DANUBE_COLD std::string write(const context& ctx, const kernel_arguments& arguments, std::size_t group_size,
                                std::size_t lanes, bool has_epilogue, dealing tiles) {
    mark_needed();
    values_.holds_all = profile_of(ctx).is_cpu() && has_function_of_eight();
    for (int value = 0; value < plan_.used.count; ++value) place(value);
    if (plan_.guard != kernel_plan::refused) detail::append(prologue_, "  if (v_$0 == 0) return;\n", {plan_.guard});
    std::string out;
    detail::append(out, lane_source,
                   {lanes, walk_.has_lines, cpu_tile_lines, static_cast<int>(tiles), has_few_pointers() ? "opaque" : "",
                    group_size, values_.holds_all});
    if (has_epilogue) out += reductions_.definitions();
    // Only a kernel with an epilogue has the scratch buffer.
    const bool claims = has_epilogue && plan_.used.has_loop && profile_of(ctx).is_cpu();
    if (claims) detail::append(out, claim_source, {most_claims, claims_offset});
    out += arguments.opening("statements");
    if (local_bytes_ > 0) detail::append(out, "  local ulong2 staging[$0];\n", {divide_up(local_bytes_, 16)});
    if (has_epilogue) out += "  DECLARE_SHARED_TOTALS\n";
    detail::append(out, "$0$1$2", {values_.pointers(), prologue_, reductions_.accumulators});
    if (claims) out += claim_begin;
    if (plan_.used.has_loop) {
      const char* cpu_order = "  EACH_TILE { TILE {\n$0$1  EACH_LANE {\n$2$3  }\n  } }\n";
      const char* gpu_order = "  EACH_TILE { TILE {\n$0  EACH_LANE {\n$2  }\n$1  EACH_LANE {\n$3  }\n  } }\n";
      detail::append(out, profile_of(ctx).is_cpu() ? cpu_order : gpu_order, {held_, products_, loads_, loop_});
    }
    if (has_epilogue) {
      detail::append(out, "$4$0  if (ITEM != 0) return;\n$1$2$3",
                     {reductions_.finish(), reductions_.results, epilogue_, scalar_stores_, late_loads_});
    }
    if (claims) out += claim_end;
    out += "}\n";
    return out;
  }

 private:
  // Whether the prelude's `opaque` is safe in the loop.
  DANUBE_COLD bool has_few_pointers() const {
    int pointers = 0;
    for (int value = 0; value < plan_.used.count; ++value) pointers += is_placed(plan_.code[value]) ? 1 : 0;
    return pointers <= 12;
  }

  DANUBE_COLD bool has_function_of_eight() const {
    for (int value = 0; value < plan_.used.count; ++value) {
      const instruction& step = plan_.code[value];
      if (step.when == stage::loop && takes_eight_entries(step.code, step.type)) return true;
    }
    return false;
  }

  // Finds what the loop needs at its own index. The operand of a gather is instead computed where it is read, and a
  // scalar that only the epilogue needs is loaded after the loop, rather than hold a register.
  DANUBE_COLD void mark_needed() {
    using scheduler::op;
    bool gathered[kernel_plan::capacity] = {};
    if (plan_.guard != kernel_plan::refused) needed_[plan_.guard] = true;
    for (int value = plan_.used.count - 1; value >= 0; --value) {
      const instruction& step = plan_.code[value];
      const bool is_root = (step.code == op::store && step.when == stage::loop) || scheduler::is_reduction(step.code);
      needed_[value] = needed_[value] || is_root || (gathered[value] && step.when == stage::prologue);
      for (int k = 0; k < step.operand_count; ++k) {
        const bool gathers = k == 0 && (step.code == op::gather || step.code == op::sparse_product);
        if (gathered[value] || (needed_[value] && gathers)) gathered[step.operands[k]] = true;
        if (needed_[value] && !gathers) needed_[step.operands[k]] = true;
      }
    }
  }

  DANUBE_COLD void place(int value) {
    using scheduler::op;
    const instruction& step = plan_.code[value];
    if (step.code == op::store) {
      detail::append(step.when == stage::loop ? loop_ : scalar_stores_, "  $0 = $1;\n",
                     {values_.entry(value, "I"), values_.variable(step.operands[0])});
    } else if (scheduler::is_reduction(step.code)) {
      reductions_.add(plan_, value, values_.variable(step.operands[0]), loop_);
    } else if (step.when != stage::loop) {
      values_.define(needed_[value] ? prologue_ : step.code == op::view ? late_loads_ : epilogue_, value);
    } else if (!needed_[value]) {
      return;
    } else if (step.code == op::view) {
      detail::append(held_, "  $0 v_$1[HELD_LANES];\n", {opencl_name(step.type), value});
      detail::append(loads_, "  v_$0[HELD] = $1;\n", {value, values_.entry(value, "I")});
    } else if (step.code == op::sparse_product) {
      place_product(value);
    } else if (values_.holds_all) {
      place_held(value);
    } else {
      values_.define(loop_, value);
    }
  }

  DANUBE_COLD void place_held(int value) {
    const instruction& step = plan_.code[value];
    const bool takes_eight = takes_eight_entries(step.code, step.type);
    detail::append(held_, takes_eight ? "  $0 v_$1[LANES], second_$1[LANES];\n" : "  $0 v_$1[LANES];\n",
                   {opencl_name(step.type), value});
    if (!takes_eight) return detail::append(loop_, "  v_$0[lane] = $1;\n", {value, values_.from_operands(value)});
    detail::append(loop_, eight_lanes_source,
                   {value, values_.function_of(step), values_.variable(step.operands[0]),
                    values_.variable(step.operands[step.operand_count - 1])});
  }

  DANUBE_COLD void place_product(int value) {
    const instruction& step = plan_.code[value];
    const scheduler::row_loop& rows = kernel_plan::loop_of(*plan_.origin[value]);
    if (rows.local_bytes > local_bytes_) local_bytes_ = rows.local_bytes;
    detail::append(products_, "  $0 v_$1[LANES];\n  {\n$2#define sum v_$1\n#define X(j) $3\n",
                   {opencl_name(step.type), value, type_macros(step.type, values_.functions),
                    values_.from_memory(step.operands[0], "j")});
    for (const auto& given : rows.parameters)
      detail::append(products_, "  $0 $1 = $1_$2;\n", {given.type, given.name, value});
    detail::append(products_, "$0\n#undef X\n#undef sum\n$1  }\n", {rows.source, end_of_type_macros});
  }

  const kernel_plan& plan_;
  const traversal& walk_;
  value_source values_;
  reduction_source reductions_;
  bool needed_[kernel_plan::capacity] = {};
  std::size_t local_bytes_ = 0;
  std::string prologue_, held_, products_, loads_, loop_, late_loads_, epilogue_, scalar_stores_;
};

/// Loop kernels that are built as one program, which takes a driver much less time than one program each.
class kernel_batch {
 public:
  explicit kernel_batch(const context& ctx) : context_(ctx) {}

  function_library functions;

  bool empty() const { return keys_.empty(); }
  bool has(std::string_view key) const {
    for (const std::string& known : keys_) {
      if (key == known) return true;
    }
    return false;
  }

  void add(std::string_view key, const std::string& kernel, std::string purpose) {
    purposes_.push_back(std::move(purpose));
    detail::append(kernels_, kernel_frame, {keys_.size(), kernel});
    keys_.push_back(detail::text("$0", {key}));
  }

  void build() const {
    if (keys_.empty()) return;
    const std::string source = detail::text("$0$1$2", {prelude(context_), functions.source(), kernels_});
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      backend::build_kernel(context_, keys_[i], source, detail::text("statements_$0", {i}).c_str(),
                            purposes_[i].c_str());
    }
  }

 private:
  context context_;
  std::string kernels_;
  detail::sequence<std::string> keys_, purposes_;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
