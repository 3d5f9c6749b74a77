// The sums of the rows of any matrix expression, and so dense matrix-vector products.
#pragma once

#include <string>

#include "danube/device_specific/planner.hpp"
#include "danube/device_specific/templates/loop_parameters.hpp"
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
      if (end - begin >= TILE) {
        T kept[TILE];
        for (int lane = 0; lane < TILE; ++lane) kept[lane] = 0;
        for (; col + TILE <= end; col += TILE) INDEPENDENT for (int lane = 0; lane < TILE; ++lane) kept[lane] += ENTRY(row, col + lane);
        for (int lane = 0; lane < TILE / 4; ++lane) {
          total += (kept[lane] + kept[lane + TILE / 4]) + (kept[lane + TILE / 2] + kept[lane + 3 * TILE / 4]);
        }
      }
      for (; col < end; ++col) total += ENTRY(row, col);
      result[row * result_step] = total;
    }
#elif CPU_SHAPE
    T kept[TILE];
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
      for (; col + (TILE - 1) * team < end; col += TILE * team) {
        T entries[TILE];
        UNROLL for (int k = 0; k < TILE; ++k) entries[k] = ENTRY(row, col + k * team);
        UNROLL for (int k = 0; k < TILE; ++k) total += entries[k];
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
  struct row_tiling {
    unsigned shift = 0;
    std::size_t tile_rows = 1, parts = 1, span = 0;
  };

  // Few long rows are cut into parts, so that the whole device has work.
  static row_tiling cut_rows(const scheduler::shape& extent, bool along_rows, const profile& device,
                             const template_parameters& given) {
    row_tiling cut;
    std::size_t team = 1;
    if (device.is_cpu()) {
      cut.tile_rows = along_rows ? 8 : given.tile_0;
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
    const std::size_t wanted = device.compute_units * given.groups_per_unit / divide_up(extent.rows, cut.tile_rows);
    cut.parts = useful < wanted ? useful : wanted;
    if (cut.parts < 3) cut.parts = 1;
    cut.span = divide_up(divide_up(extent.cols, cut.parts), 32 * team) * 32 * team;
    return cut;
  }

  DANUBE_COLD static std::string source(const context& ctx, const kernel_plan& plan, const traversal& walk, int root,
                                        const kernel_arguments& arguments, const template_parameters& given) {
    function_library functions;
    value_source values(ctx, plan, walk, functions);
    std::string prologue = values.pointers();
    for (int value = 0; value < plan.used.count; ++value) {
      if (plan.code[value].when == stage::prologue) values.define(prologue, value);
    }
    const std::string kernel =
        detail::text(row_sum_source, {arguments.opening("row_sums"), prologue, values.from_memory(root, "I")});
    return detail::text("$0#define T $1\n#define ALONG_ROWS $2\n#define TILE $3\n#undef GROUP\n#define GROUP $4\n$5$6",
                        {prelude(ctx), opencl_name(plan.code[root].type), walk.along_rows, given.tile_0,
                         given.local_size_0, functions.source(), kernel});
  }

  DANUBE_OUTLINE static void sum_rows(const scheduler::view& result, const scheduler::node& matrix) {
    const context ctx = result.memory.context();
    const scheduler::shape& extent = matrix.extent();
    kernel_plan plan;
    const int root = plan.evaluate(matrix);
    const traversal walk = natural_traversal(plan, extent.rows, extent.cols);
    const template_parameters given =
        loop_parameters(ctx, walk.along_rows ? ROW_WISE_REDUCTION_Tx_TYPE : ROW_WISE_REDUCTION_Nx_TYPE);
    profile device = profile_of(ctx);
    device.group_size = given.local_size_0;
    const row_tiling cut = cut_rows(extent, walk.along_rows, device, given);
    const scheduler::view sums =
        cut.parts == 1 ? result
                       : allocate_view(result.type, scheduler::shape::of_matrix(extent.rows, cut.parts), ctx, true);

    kernel_arguments arguments(
        plan, walk,
        {'r', walk.along_rows, static_cast<char>(root), static_cast<char>(covering_shift(given.tile_0, given.tile_0)),
         static_cast<char>(covering_shift(device.group_size, device.group_size))});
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
      kernel =
          &backend::build_kernel(ctx, arguments.key(), source(ctx, plan, walk, root, arguments, given), "row_sums");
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
                detail::make_counted<row_sum_kernels>());
}

}  // namespace danube::device_specific
