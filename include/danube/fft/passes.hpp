// Runs a plan's passes over a batch of lines, in Stockham's order: each pass reads [i][rest][done] and writes
// [rest][k][done], so the result needs no reordering and the last pass can work in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

#include "danube/fft/pass_source.hpp"
#include "danube/fft/plan.hpp"
#include "danube/scheduler/view.hpp"

namespace danube::detail::fourier {

/// The lines of a transform form a table with these sides.
struct batch {
  std::size_t counts[2] = {1, 1};
};

/// Point p of line (i, j) lies at `offset + p * step + i * line_steps[0] + j * line_steps[1]`. Unless `kind` is
/// `whole`, there are `count` points, which stand for the positions from `first` on; an input's `first` is 0.
struct lines {
  backend::mem_handle memory;
  cl_long offset = 0, step = 1, line_steps[2] = {0, 0};
  ending kind = ending::whole;
  std::size_t first = 0, count = 0;

  bool is_contiguous(const batch& all) const {
    return all.counts[0] == 1 || (step < 0 ? -step : step) <= line_steps[0];
  }
};

/// out = scale * F in, or with a spectrum scale * F^H (spectrum . F in). `backward` conjugates `in` and `out`.
struct job {
  lines in, out;
  batch all;
  bool backward = false;
  double scale = 1;
  backend::mem_handle spectrum;
};

/// One digit of a line's number.
struct digit {
  std::size_t count;
  cl_long in_step, out_step;
  std::size_t index_step;
};

DANUBE_TRIVIAL bool is_nearer(cl_long a, cl_long b) { return (a < 0 ? -a : a) < (b < 0 ? -b : b); }

/// Orders the digits so that neighbouring lines are neighbours in the input. Kernels divide by a count as Granlund and
/// Montgomery do (1994).
DANUBE_OUTLINE void set_digits(pass_layout& at, digit (&digits)[4]) {
  at.lines = 1;
  for (int d = 0; d < 4; ++d) {
    for (int later = d + 1; later < 4; ++later) {
      if (digits[later].count > 1 && (digits[d].count == 1 || is_nearer(digits[later].in_step, digits[d].in_step)))
        std::swap(digits[d], digits[later]);
    }
    const std::uint64_t count = digits[d].count;
    if (count > most_points / at.lines) fail<std::length_error>("an FFT has more lines than the limit of 2^31");
    at.lines *= at.counts[d] = static_cast<cl_uint>(count);
    at.shifts[d] = device_specific::covering_shift(count, most_points);
    at.reciprocals[d] = static_cast<cl_uint>((((std::uint64_t{1} << at.shifts[d]) - count) << 32U) / count + 1);
    at.in_steps[d] = digits[d].in_step;
    at.out_steps[d] = digits[d].out_step;
    at.index_steps[d] = static_cast<cl_uint>(digits[d].index_step);
  }
}

DANUBE_OUTLINE backend::argument factor_argument(element_type type, double scale, bool conjugates) {
  const double wide[] = {scale, conjugates ? -scale : scale};
  const float narrow[] = {static_cast<float>(wide[0]), static_cast<float>(wide[1])};
  return needs_double(type) ? backend::argument(wide, sizeof wide) : backend::argument(narrow, sizeof narrow);
}

/// Where a pass stands in its job.
struct progress {
  std::size_t done;  ///< The product of the lengths of the transform's earlier passes.
  bool is_first, filters;
};

DANUBE_OUTLINE void run_pass(const context& ctx, const plan& with, const pass& step, const job& work, const lines& in,
                             const lines& out, const progress& now) {
  const std::size_t spread = with.length / step.length, rest = spread / now.done;
  const auto done = static_cast<cl_long>(now.done);
  digit digits[4] = {{now.done, in.step, out.step, rest == 1},
                     {rest, done * in.step, done * step.length * out.step, now.done},
                     {work.all.counts[0], in.line_steps[0], out.line_steps[0], 0},
                     {work.all.counts[1], in.line_steps[1], out.line_steps[1], 0}};
  pass_layout at{};
  set_digits(at, digits);
  at.in_offset = in.offset;
  at.out_offset = out.offset - static_cast<cl_long>(out.first) * out.step;
  at.in_step = static_cast<cl_long>(spread) * in.step;
  at.out_step = done * out.step;
  at.spread = static_cast<cl_uint>(spread);
  at.in_count = static_cast<cl_uint>(in.count);
  at.out_first = static_cast<cl_uint>(out.first);
  at.out_count = static_cast<cl_uint>(out.count);
  at.root_shift = with.roots.shift;

  pass_kernel kernel;
  kernel.type = with.type;
  kernel.in = in.kind;
  kernel.out = out.kind;
  kernel.reads_along = at.lines == 1 || is_nearer(at.in_step, at.in_steps[0]);
  kernel.writes_along = at.lines == 1 || is_nearer(at.out_step, at.out_steps[0]);
  kernel.twiddles = rest > 1;
  kernel.filters = now.filters;
  kernel.length = static_cast<std::uint16_t>(step.length);
  kernel.radices = step.radices;
  kernel.held = with.sizes.tile_for(step.length, step.radices.values[0], at.lines,
                                    !kernel.reads_along || !kernel.writes_along, !work.spectrum.empty());
  static_assert(std::has_unique_object_representations_v<pass_kernel>);
  const std::string_view key(reinterpret_cast<const char*>(&kernel), sizeof kernel);
  backend::compiled_kernel* compiled = backend::find_kernel(ctx, key);
  if (compiled == nullptr) compiled = &backend::build_kernel(ctx, key, pass_writer::source(ctx, kernel), "fft_pass");

  // A filtered result arrives conjugated, which a chirped ending undoes itself.
  const bool conjugated = !work.spectrum.empty() && out.kind != ending::chirped_window;
  const backend::argument arguments[] = {backend::argument::structure(&at, sizeof at),
                                         in.memory,
                                         out.memory,
                                         factor_argument(with.type, 1, now.is_first && work.backward),
                                         factor_argument(with.type, work.scale, work.backward != conjugated),
                                         step.twiddles,
                                         with.roots.memory,
                                         with.chirp,
                                         work.spectrum};
  const std::size_t tiles = device_specific::divide_up(at.lines, std::size_t{kernel.held.slots} * kernel.held.lanes);
  backend::launch(*compiled, with.sizes.groups_for(tiles), kernel.held.group_size, arguments, std::size(arguments));
}

/// Packed memory for the job's lines, in the order of its input.
DANUBE_OUTLINE lines workspace_for(const context& ctx, const plan& with, const job& work) {
  const auto length = static_cast<cl_long>(with.length), across = static_cast<cl_long>(work.all.counts[0]);
  const auto extent = scheduler::shape::of_matrix(work.all.counts[0] * work.all.counts[1], with.length);
  const bool contiguous = work.in.is_contiguous(work.all);
  return {scheduler::allocate_view(with.type, extent, ctx.opencl_context()).memory,
          0,
          contiguous ? 1 : across,
          {contiguous ? length : 1, length * across}};
}

/// The input and the output are the same lines or lie apart. With a spectrum, the last pass of the transform is also
/// the first of the inverse, which takes the lengths in reverse.
DANUBE_OUTLINE void run(const plan& with, const job& work) {
  const context& ctx = work.out.memory.context();
  const std::size_t last = with.passes.size() - 1, total = work.spectrum.empty() ? last + 1 : 2 * last + 1;
  lines spaces[2];
  const lines* in = &work.in;
  std::size_t done = 1;
  for (std::size_t i = 0; i < total; ++i) {
    const bool fits_output =
        work.out.kind == ending::whole && (i > 0 || !scheduler::overlap(in->memory, work.out.memory));
    const bool to_output = i + 1 == total || (i + 2 == total && fits_output);
    if (!to_output && spaces[i % 2].memory.empty()) spaces[i % 2] = workspace_for(ctx, with, work);
    const lines& out = to_output ? work.out : spaces[i % 2];
    const pass& step = with.passes[i <= last ? i : 2 * last - i];
    const bool filters = i == last && !work.spectrum.empty();
    if (filters) done = 1;
    run_pass(ctx, with, step, work, *in, out, {done, i == 0, filters});
    done *= step.length;
    in = &out;
  }
}

}  // namespace danube::detail::fourier
