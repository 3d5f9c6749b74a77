// The sums of the rows of any matrix expression, and so dense matrix-vector products.
#pragma once

#include <memory>
#include <string>

#include "danube/device_specific/planner.hpp"
#include "danube/device_specific/value_source.hpp"

namespace danube::device_specific {

// $0 is the opening, $1 the prologue and $2 entry I of line J. A row is summed in `parts` parts of `span` columns.
// On a GPU a group is a tile of 2^shift items along a line by the rest across lines.
inline constexpr const char* row_sum_source = R"cl(
#if ALONG_ROWS
#define ENTRY(row, col) (I = (col), J = (row), $2)
#else
#define ENTRY(row, col) (I = (row), J = (col), $2)
#endif
$0#if !CPU_SHAPE
  local T shared[GROUP];
#endif
$1
  const long row_tiles = (rows - 1) / tile_rows + 1;
  FOR_EACH_TILE(tile, row_tiles * parts) {
    const long part = tile / row_tiles, top = (tile - part * row_tiles) * tile_rows;
    const long begin = part * span, end = min(begin + span, cols);
    global T* const result = results + result_offset + part * rows;
    long I, J;
#if CPU_SHAPE && ALONG_ROWS
    for (long row = top; row < min(top + tile_rows, rows); ++row) {
      T total = 0;
      long col = begin;
      if (end - begin >= 32) {
        T kept[32];
        for (int lane = 0; lane < 32; ++lane) kept[lane] = 0;
        for (; col + 32 <= end; col += 32) INDEPENDENT for (int lane = 0; lane < 32; ++lane) kept[lane] += ENTRY(row, col + lane);
        for (int lane = 0; lane < 8; ++lane) total += (kept[lane] + kept[lane + 8]) + (kept[lane + 16] + kept[lane + 24]);
      }
      for (; col < end; ++col) total += ENTRY(row, col);
      result[row * result_step] = total;
    }
#elif CPU_SHAPE
    T kept[CPU_TILE_ROWS];
    const int live = (int)min(rows - top, tile_rows);
    for (int lane = 0; lane < live; ++lane) kept[lane] = 0;
    long col = begin;
    for (; col + 4 <= end; col += 4) INDEPENDENT for (int lane = 0; lane < live; ++lane) {
      T total = kept[lane];
      UNROLL for (int k = 0; k < 4; ++k) total += ENTRY(top + lane, col + k);
      kept[lane] = total;
    }
    for (; col < end; ++col) INDEPENDENT for (int lane = 0; lane < live; ++lane) kept[lane] += ENTRY(top + lane, col);
    for (int lane = 0; lane < live; ++lane) result[(top + lane) * result_step] = kept[lane];
#else
    const int near = ITEM & ((1 << shift) - 1), far = ITEM >> shift;
    const int team = ALONG_ROWS ? 1 << shift : GROUP >> shift, member = ALONG_ROWS ? near : far;
    const long row = top + (ALONG_ROWS ? far : near);
    T total = 0;
    if (row < rows) {
      long col = begin + member;
      for (; col + 7 * team < end; col += 8 * team) {
        T entries[8];
        UNROLL for (int k = 0; k < 8; ++k) entries[k] = ENTRY(row, col + k * team);
        UNROLL for (int k = 0; k < 8; ++k) total += entries[k];
      }
      for (; col < end; col += team) total += ENTRY(row, col);
    }
    for (int width = team / 2; width > 0; width /= 2) {
      if (member >= width && member < 2 * width) shared[ITEM] = total;
      SYNC;
      if (member < width) total += shared[ITEM + (ALONG_ROWS ? width : width << shift)];
    }
    SYNC;
    if (member == 0 && row < rows) result[row * result_step] = total;
#endif
  }
}
)cl";

class row_sum_kernels : public scheduler::computation {
 public:
  bool takes_expressions() const override { return true; }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    sum_rows(result, operation.child(0));
  }

 private:
  static constexpr std::size_t cpu_tile_rows = 512;

  struct row_tiling {
    unsigned shift = 0;
    std::size_t tile_rows = 1, parts = 1, span = 0;
  };

  // Few long rows are cut into parts, so that the whole device has work.
  static row_tiling cut_rows(const scheduler::shape& extent, bool along_rows, const profile& device) {
    row_tiling cut;
    std::size_t team = 1;
    if (device.is_cpu()) {
      cut.tile_rows = along_rows ? 8 : cpu_tile_rows;
    } else if (along_rows) {
      cut.shift = covering_shift(extent.cols < 64 ? extent.cols / 2 : 32 + extent.cols / 32, device.group_size);
      team = std::size_t{1} << cut.shift;
      cut.tile_rows = device.group_size / team;
    } else {
      const std::size_t widest = extent.cols > 64 && device.group_size > 32 ? 32 : device.group_size;
      cut.shift = covering_shift(extent.rows, widest);
      cut.tile_rows = std::size_t{1} << cut.shift;
      team = device.group_size / cut.tile_rows;
    }
    const std::size_t useful = extent.cols / (device.is_cpu() ? 1024 : 32 * team);
    const std::size_t wanted = device.resident_groups() / divide_up(extent.rows, cut.tile_rows);
    cut.parts = useful < wanted ? useful : wanted;
    if (cut.parts < 3) cut.parts = 1;
    cut.span = divide_up(divide_up(extent.cols, cut.parts), 32 * team) * 32 * team;
    return cut;
  }

  DANUBE_COLD static std::string source(const context& ctx, const kernel_plan& plan, const traversal& walk, int root,
                                        const kernel_arguments& arguments) {
    function_library functions;
    value_source values(ctx, plan, walk, functions);
    std::string prologue = values.pointers();
    for (int value = 0; value < plan.used.count; ++value) {
      if (plan.code[value].when == stage::prologue) values.define(prologue, value);
    }
    const std::string kernel =
        detail::text(row_sum_source, {arguments.opening("row_sums"), prologue, values.from_memory(root, "I")});
    return detail::text(
        "$0#define T $1\n#define ALONG_ROWS $2\n#define CPU_TILE_ROWS $3\n$4$5",
        {prelude(ctx), opencl_name(plan.code[root].type), walk.along_rows, cpu_tile_rows, functions.source(), kernel});
  }

  DANUBE_OUTLINE static void sum_rows(const scheduler::view& result, const scheduler::node& matrix) {
    const context ctx = result.memory.context();
    const profile device = profile_of(ctx);
    const scheduler::shape& extent = matrix.extent();
    kernel_plan plan;
    const int root = plan.evaluate(matrix);
    const traversal walk = natural_traversal(plan, extent.rows, extent.cols);
    const row_tiling cut = cut_rows(extent, walk.along_rows, device);
    const scheduler::view sums =
        cut.parts == 1 ? result
                       : allocate_view(result.type, scheduler::shape::of_matrix(extent.rows, cut.parts), ctx, true);

    kernel_arguments arguments(plan, walk, {'r', walk.along_rows, static_cast<char>(root)});
    arguments.add_buffer("global T*", "results", sums.memory);
    arguments.add("long", "result_offset", as_long(sums.at.offset));
    arguments.add("long", "result_step", as_long(sums.at.row_step));
    arguments.add("long", "rows", as_long(extent.rows));
    arguments.add("long", "cols", as_long(extent.cols));
    arguments.add("long", "tile_rows", as_long(cut.tile_rows));
    arguments.add("long", "parts", as_long(cut.parts));
    arguments.add("long", "span", as_long(cut.span));
    arguments.add("uint", "shift", cut.shift);
    backend::compiled_kernel* kernel = backend::find_kernel(ctx, arguments.key());
    if (kernel == nullptr) {
      kernel = &backend::build_kernel(ctx, arguments.key(), source(ctx, plan, walk, root, arguments), "row_sums");
    }
    const std::size_t tiles = divide_up(extent.rows, cut.tile_rows) * cut.parts;
    const std::size_t most = device.is_cpu() ? device.groups_for(extent.rows * extent.cols / 4) : std::size_t{1} << 20U;
    arguments.launch(*kernel, tiles < most ? tiles : most, device);
    if (cut.parts > 1) sum_rows(result, *leaf(sums));
  }
};

DANUBE_OUTLINE scheduler::tree row_sums(scheduler::tree matrix) {
  const element_type type = matrix->type();
  const auto extent = scheduler::shape::of_vector(matrix->extent().rows);
  return branch(scheduler::op::computed, type, extent, std::move(matrix), {}, {},
                scheduler::make_attachment<row_sum_kernels>());
}

}  // namespace danube::device_specific
