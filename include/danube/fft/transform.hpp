// Transforms of any length along the axes of complex arrays.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "danube/fft/passes.hpp"

namespace danube::detail::fourier {

// Bluestein (1970): with c_k = exp(-pi i k^2 / n), the transform of x is c . (conj(c) * (c . x)).
inline constexpr device_specific::program_source chirp_kernel{R"cl(
KERNEL fft_chirp(long n, global const T* roots, uint shift, global T* chirp, global T* filter) {
  FOR_EACH(k, n) {
    const uint exponent = k * k % (2 * n);
    T c;
    ROOT(c, exponent, roots, shift)
    chirp[k] = c;
    filter[n - 1 - k] = filter[n - 1 + k] = (T)(c.x, -c.y);
  }
})cl",
                                                              &root_functions};

/// The entries of a real or complex vector as one line, with zeros after them.
DANUBE_OUTLINE lines window_on(const scheduler::view& x) {
  using device_specific::as_long;
  const ending kind = is_complex(x.type) ? ending::window : ending::real_window;
  return {x.memory, as_long(x.at.offset), as_long(x.at.row_step), {0, 0}, kind, 0, x.extent.rows};
}

/// The transform of a vector that is padded to the plan's length.
DANUBE_COLD backend::mem_handle spectrum_of(const plan& with, const scheduler::view& x) {
  job work;
  work.in = window_on(x);
  work.out = workspace_for(x.memory.context(), with, work);
  run(with, work);
  return work.out.memory;
}

DANUBE_COLD std::shared_ptr<const plan> make_plan(const context& ctx, element_type type, std::size_t length,
                                                  bool is_contiguous) {
  using namespace device_specific;
  const bool smooth = is_smooth(length);
  const auto made = std::make_shared<plan>(ctx, type, smooth ? length : padded_length(2 * length - 1), is_contiguous);
  if (smooth) return made;
  const root_table roots(ctx, type, 2 * length);
  const scheduler::view filter =
      scheduler::allocate_view(type, scheduler::shape::of_vector(2 * length - 1), ctx.opencl_context());
  made->chirp = backend::allocate(length * size_of(type), ctx.opencl_context());
  launch(ctx, chirp_kernel, "fft_chirp", type, profile_of(ctx).groups_for(length),
         {as_long(length), roots.memory, roots.shift, made->chirp, filter.memory});
  made->chirp_spectrum = spectrum_of(*made, filter);
  return made;
}

DANUBE_OUTLINE std::shared_ptr<const plan> plan_for(const context& ctx, element_type type, std::size_t length,
                                                    bool is_contiguous) {
  const ocl::device& device = ctx.opencl_context().current_device();
  const plan_cache::key name{&ctx.state(), device.id(), length, type, is_contiguous};
  std::shared_ptr<const plan> found = plan_cache::instance().find(name);
  if (found) return found;
  found = make_plan(ctx, type, length, is_contiguous);
  plan_cache::instance().add(name, found, static_cast<std::size_t>(device.global_mem_size()));
  return found;
}

/// Runs a job without a spectrum on whole lines of any positive length.
DANUBE_OUTLINE void transform_lines(element_type type, std::size_t length, job work) {
  const auto with = plan_for(work.out.memory.context(), type, length, work.in.is_contiguous(work.all));
  if (with->length != length) {
    work.in.kind = work.out.kind = ending::chirped_window;
    work.in.count = work.out.count = length;
    work.out.first = length - 1;
    work.scale /= static_cast<double>(with->length);
    work.spectrum = with->chirp_spectrum;
  }
  run(*with, work);
}

/// The sides of an array, slowest first, and how many of them are transformed.
struct grid {
  unsigned rank = 1;
  std::size_t sides[3] = {1, 1, 1};

  std::size_t points() const { return sides[0] * sides[1] * sides[2]; }
};

enum class direction : unsigned char { forward, backward, inverse };

/// Each row of the complex views holds an array. They are not empty, and are identical or apart.
DANUBE_OUTLINE void transform_rows(const scheduler::view& in, const scheduler::view& out, const grid& array,
                                   direction way) {
  using device_specific::as_long;
  const std::size_t points = array.points();
  std::size_t inner = 1;
  for (unsigned axis = array.rank; axis-- > 0; inner *= array.sides[axis]) {
    const std::size_t length = array.sides[axis], outer = points / (inner * length);
    // Several arrays of more than one side follow one another without gaps.
    const auto lines_of = [&](const scheduler::view& of) -> lines {
      const cl_long step = as_long(of.at.col_step);
      const cl_long next = outer > 1 ? as_long(inner * length) * step : as_long(of.at.row_step);
      return {of.memory, as_long(of.at.offset), as_long(inner) * step, {inner > 1 ? step : next, next}};
    };
    const std::size_t blocks = outer * out.extent.rows;
    job work;
    work.in = lines_of(axis + 1 == array.rank ? in : out);
    work.out = lines_of(out);
    work.all = inner > 1 ? batch{{inner, blocks}} : batch{{blocks, 1}};
    work.backward = way != direction::forward;
    work.scale = way == direction::inverse ? 1 / static_cast<double>(length) : 1;
    transform_lines(out.type, length, std::move(work));
  }
}

/// The two-dimensional transform of a complex matrix.
DANUBE_OUTLINE void transform_matrix(const scheduler::view& in, const scheduler::view& out, direction way) {
  transform_rows(in, out, {1, {out.extent.cols, 1, 1}}, way);
  transform_rows(out.transposed(), out.transposed(), {1, {out.extent.rows, 1, 1}}, way);
}

}  // namespace danube::detail::fourier
