// The eigenvalues of a symmetric tridiagonal matrix by bisection with Sturm counts, each on its own.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/vector.hpp"
#include "danube/eigen/tridiagonal_ql.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

// The search runs over the floating-point numbers in their order rather than over the real line. It thus ends after a
// known number of rounds at two neighbouring numbers, however small the eigenvalue. All searches follow one tree of
// points, so the results ascend even where rounding makes the counts fall.
//
// A team of 2^shift items tries as many points in a round. A CPU takes LANES eigenvalues at a time instead.
inline constexpr device_specific::program_source bisection_kernels{R"cl(
#define LANES (CPU_SHAPE ? 32 : 1)
#define EACH_LANE for (int lane = 0; lane < LANES; ++lane)
#if IS_DOUBLE
#define LEAST_PIVOT DBL_MIN
#define BOUND as_long(4.0)
#define MAGNITUDE(key) as_double(abs(key))
#else
#define LEAST_PIVOT FLT_MIN
#define BOUND ((long)as_int(4.0f))
#define MAGNITUDE(key) as_float((uint)abs(key))
#endif
static T number_of(long key) { return key < 0 ? -MAGNITUDE(key) : MAGNITUDE(key); }

KERNEL scale_tridiagonal(global const T* d, long d_offset, long d_step, global const T* e, long e_offset, long e_step,
                         long size, int exponent, global T* rows) {
  FOR_EACH(i, size) {
    const T coupling = i == 0 ? 0 : ldexp(e[e_offset + (i - 1) * e_step], -exponent);
    rows[2 * i] = ldexp(d[d_offset + i * d_step], -exponent);
    rows[2 * i + 1] = coupling * coupling;
  }
}

KERNEL bisect_tridiagonal(global const T* rows, long size, int exponent, long first, long count, uint shift,
                          global T* out, long out_offset, long out_step) {
  local int lies_above[GROUP * LANES];
  const int team = 1 << shift, member = ITEM & (team - 1);
  const long own = (GROUP_ID * (GROUP >> shift) + (ITEM >> shift)) * LANES;
  long below[LANES];
  EACH_LANE below[lane] = -BOUND;
  // The eigenvalue is above `below` by at most `width` numbers.
  ROLLED for (ulong width = 2 * (ulong)BOUND; width > 1;) {
    width = (width + team) / (team + 1);
    T point[LANES], pivot[LANES];
    long passed[LANES];
    EACH_LANE {
      point[lane] = number_of(min(below[lane] + (long)((member + 1) * width), BOUND));
      pivot[lane] = 1;
      passed[lane] = 0;
    }
#if !CPU_SHAPE
#pragma unroll 8
#endif
    for (long i = 0; i < size; ++i) {
      const T entry = rows[2 * i], square = rows[2 * i + 1];
#if CPU_SHAPE
      INDEPENDENT
#endif
      EACH_LANE {
        const T next = (entry - point[lane]) - square / pivot[lane];
        passed[lane] += next < LEAST_PIVOT;
        pivot[lane] = fabs(next) < LEAST_PIVOT ? -LEAST_PIVOT : next;
      }
    }
    SYNC;
    EACH_LANE lies_above[ITEM * LANES + lane] = passed[lane] <= first + own + lane;
    SYNC;
    EACH_LANE for (int k = 0; k < team; ++k) below[lane] += lies_above[(ITEM - member + k) * LANES + lane] * width;
  }
  EACH_LANE if (member == 0 && own + lane < count) {
    const T value = number_of(below[lane] + 1);
    out[out_offset + (own + lane) * out_step] = fabs(value) <= LEAST_PIVOT ? 0 : ldexp(value, exponent);
  }
})cl"};

/// Sets `out` to the eigenvalues in ascending order, from number `first` on. The views are real vectors of one type and
/// context; `off_diagonal` is one shorter than `diagonal`, and `out` may overlap either.
DANUBE_COLD void bisect(const scheduler::view& diagonal, const scheduler::view& off_diagonal,
                        const scheduler::view& out, std::size_t first = 0) {
  using namespace device_specific;
  const std::size_t size = diagonal.extent.rows, count = out.extent.rows;
  if (count == 0) return;
  const element_type type = diagonal.type;
  const auto largest_of = [type](const scheduler::view& x) {
    const scheduler::tree value = reduction(scheduler::op::max, type, magnitudes(leaf(x)));
    const double largest = needs_double(type) ? read_scalar<double>(value) : read_scalar<float>(value);
    if (!std::isfinite(largest)) fail<std::invalid_argument>("the tridiagonal matrix has an entry that is not finite");
    return largest;
  };
  cl_int exponent = 0;
  std::frexp(std::fmax(largest_of(diagonal), size > 1 ? largest_of(off_diagonal) : 0), &exponent);

  const context ctx = out.memory.context();
  const profile device = profile_of(ctx);
  const backend::mem_handle rows = backend::allocate(2 * size * size_of(type), ctx.opencl_context());
  launch(ctx, bisection_kernels, "scale_tridiagonal", type, device.groups_for(size),
         {diagonal.memory, as_long(diagonal.at.offset), as_long(diagonal.at.row_step), off_diagonal.memory,
          as_long(off_diagonal.at.offset), as_long(off_diagonal.at.row_step), as_long(size), exponent, rows});
  // Larger teams do more work in fewer rounds, which pays until a compute unit has about 256 items. Small groups spread
  // evenly over the units.
  const std::size_t group_size = device.group_size < 64 ? device.group_size : 64;
  const cl_uint shift = covering_shift(divide_up(180 * device.compute_units, count), group_size);
  launch(ctx, bisection_kernels, "bisect_tridiagonal", type,
         divide_up(count, device.is_cpu() ? 32 : group_size >> shift),
         {rows, as_long(size), exponent, as_long(first), as_long(count), shift, out.memory, as_long(out.at.offset),
          as_long(out.at.row_step)},
         {0, static_cast<std::uint16_t>(group_size)});
}

/// The eigenvalues with the numbers in `wanted`, for an off-diagonal of either length.
DANUBE_COLD scheduler::view bisected(const scheduler::view& diagonal, const scheduler::view& off_diagonal,
                                     const range& wanted) {
  const std::size_t size = diagonal.extent.rows, unused = unused_couplings(size, off_diagonal.extent.rows);
  slice(0, 1, size).select(wanted);
  const context ctx = diagonal.memory.context();
  if (size > 1) scheduler::require_same_context(&ctx, &off_diagonal.memory.context());
  scheduler::view values = allocate_view(diagonal.type, scheduler::shape::of_vector(wanted.size()), ctx);
  const scheduler::index_map couplings{
      scheduler::shape::of_vector(off_diagonal.extent.rows - unused), {unused, 1, 0}, {}};
  bisect(diagonal, size > 1 ? off_diagonal.mapped(couplings) : diagonal, values, wanted.start());
  return values;
}

/// A vector of the host or the device as a view. A host vector goes to the context of `beside`, if that has one.
template <class T, class Vector, class Other>
scheduler::view real_entries(const Vector& x, const Other& beside) {
  static_assert(std::is_floating_point_v<T>, "a tridiagonal matrix for bisection has entries of float or double");
  if constexpr (is_operand_v<Vector>) {
    return viewed(cast(element_type_of<T>(), tree_for<T>(x)));
  } else {
    context ctx;
    if constexpr (is_operand_v<Other>) ctx = beside.context();
    vector<T> uploaded(0, ctx);
    danube::copy(x, uploaded);
    return uploaded.as_view();
  }
}

}  // namespace detail

namespace linalg {

/// The eigenvalues whose places in ascending order are in `wanted`. The vectors are on the host or the device. `e[i]`
/// couples rows i - 1 and i if `e` is as long as `d`, and rows i and i + 1 if it is one shorter.
template <class Diagonal, class OffDiagonal>
auto bisect(const Diagonal& d, const OffDiagonal& e, const range& wanted) {
  using namespace danube::detail;
  using T = typename result_of::cpu_value_type<Diagonal>::type;
  const scheduler::view values = bisected(real_entries<T>(d, e), real_entries<T>(e, d), wanted);
  std::vector<T> result(wanted.size());
  download(leaf(values), result.data());
  return result;
}

/// All eigenvalues in ascending order.
template <class Diagonal, class OffDiagonal>
auto bisect(const Diagonal& d, const OffDiagonal& e) {
  return bisect(d, e, range(0, d.size()));
}

/// Writes all eigenvalues to a vector of the host or the device, which is empty or as long as `d`. Returns true, since
/// every failure throws.
template <class Diagonal, class OffDiagonal, class Values,
          danube::detail::require<!std::is_base_of_v<slice, std::decay_t<Values>>> = 0>
bool bisect(const Diagonal& d, const OffDiagonal& e, Values&& eigenvalues) {
  using namespace danube::detail;
  using T = typename result_of::cpu_value_type<Diagonal>::type;
  const vector<T> values(bisected(real_entries<T>(d, e), real_entries<T>(e, d), range(0, d.size())));
  if (eigenvalues.size() != 0) {
    require_same_shape("bisect", values.as_view().extent, scheduler::shape::of_vector(eigenvalues.size()));
  } else if constexpr (!is_operand_v<Values>) {
    eigenvalues.resize(values.size());
  }
  danube::copy(values, eigenvalues);
  return true;
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
