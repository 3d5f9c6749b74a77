// Discrete Fourier transforms of any length, on complex containers and on real ones that hold pairs (re, im).
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>

#include "danube/fft/helpers.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// The sides of an array that lies in a vector, slowest first. The vector may hold several, one after the other.
class fft_shape {
 public:
  explicit fft_shape(std::size_t length) : sides_{1, {length, 1, 1}} {}
  explicit fft_shape(std::size_t rows, std::size_t cols) : sides_{2, {rows, cols, 1}} {}
  explicit fft_shape(std::size_t planes, std::size_t rows, std::size_t cols) : sides_{3, {planes, rows, cols}} {}

  const detail::fourier::grid& sides() const { return sides_; }

 private:
  detail::fourier::grid sides_;
};

namespace detail::fourier {

DANUBE_COLD direction direction_of(double sign) {
  if (sign != 1 && sign != -1) fail<std::invalid_argument>("the sign of an FFT's exponent must be -1 or 1");
  return sign < 0 ? direction::forward : direction::backward;
}

/// A vector's stretches of `length` entries, `stride` apart, as the rows of a matrix.
DANUBE_COLD scheduler::view rows_in(const scheduler::view& x, std::size_t rows, std::size_t length,
                                    std::size_t stride) {
  return x.mapped({scheduler::shape::of_matrix(rows, length), {0, stride, 1}, {}});
}

/// The arrays of a vector that holds `batch_num` of them.
DANUBE_COLD grid in_batches(const scheduler::tree& in, std::size_t batch_num) {
  const std::size_t count = complex_shape("fft", in->type(), in->extent()).rows;
  if (batch_num == 0 || count % batch_num != 0) {
    fail<std::invalid_argument>("$0 complex numbers are not a batch of $1 transforms", {count, batch_num});
  }
  return {1, {count / batch_num, 1, 1}};
}

/// A matrix is one array of its own shape.
DANUBE_COLD void transform(const scheduler::tree& in, const scheduler::view& out, const grid& array, direction way) {
  const scheduler::shape extent = complex_shape("fft", in->type(), in->extent());
  complex_output result("fft", out, extent, context_of(*in));
  if (extent.empty()) return;
  std::size_t arrays = extent.rows;
  for (const std::size_t side : array.sides) {
    if (side == 0 || arrays % side != 0) {
      fail<std::invalid_argument>("$0 complex numbers are not a batch of arrays of $1 x $2 x $3",
                                  {extent.rows, array.sides[0], array.sides[1], array.sides[2]});
    }
    arrays /= side;
  }
  const scheduler::view source = complex_input("fft", in);
  result.avoid(source, true);
  if (extent.rank == 2) {
    transform_matrix(source, result.numbers(), way);
  } else {
    const std::size_t points = array.points();
    transform_rows(rows_in(source, arrays, points, points), rows_in(result.numbers(), arrays, points, points), array,
                   way);
  }
  result.finish();
}

template <class Out>
void transform_into(const scheduler::tree& in, Out& out, const grid& array, direction way) {
  write_like("fft", out, in, [&](const scheduler::view& target) { transform(in, target, array, way); });
}

/// Transforms `count` stretches of a vector, and leaves the rest of `out` as it is.
DANUBE_COLD void transform_stretches(const scheduler::tree& in, const scheduler::view& out, std::size_t length,
                                     std::size_t stride, std::size_t count, direction way) {
  if (length == 0 || count == 0) return;
  if (count > 1 && stride < length) {
    fail<std::invalid_argument>("transforms of length $0 that start $1 apart overlap", {length, stride});
  }
  const std::size_t needed = reach(reach(0, stride, count) - 1, 1, length);
  const scheduler::shape extent = complex_shape("fft", out.type, out.extent);
  require_room("fft", needed, complex_shape("fft", in->type(), in->extent()).rows);
  require_room("fft", needed, extent.rows);
  complex_output result("fft", out, extent, context_of(*in));
  const scheduler::view source = complex_input("fft", in);
  result.avoid(source, true);
  result.keep_entries();
  transform_rows(rows_in(source, count, length, stride), rows_in(result.numbers(), count, length, stride),
                 {1, {length, 1, 1}}, way);
  result.finish();
}

}  // namespace detail::fourier

/// out_k = sum of in_j exp(sign 2 pi i j k / n), for each of `batch_num` consecutive stretches. An empty `out` is
/// resized, and `out` may be `in`.
template <class In, class Out, detail::require_rank<In, 1> = 0, detail::require_rank<Out, 1> = 0>
void fft(const In& in, Out&& out, std::size_t batch_num = 1, double sign = -1) {
  using namespace detail::fourier;
  const scheduler::tree source = input_for<Out>(in);
  transform_into(source, out, in_batches(source, batch_num), direction_of(sign));
}

/// Undoes `fft`: the sign is +1, and the result is divided by the length of one transform.
template <class In, class Out, detail::require_rank<In, 1> = 0, detail::require_rank<Out, 1> = 0>
void ifft(const In& in, Out&& out, std::size_t batch_num = 1) {
  using namespace detail::fourier;
  const scheduler::tree source = input_for<Out>(in);
  transform_into(source, out, in_batches(source, batch_num), direction::inverse);
}

/// Transforms each array in the vector along all its sides.
template <class In, class Out, detail::require_rank<In, 1> = 0, detail::require_rank<Out, 1> = 0>
void fft(const In& in, Out&& out, const fft_shape& shape, double sign = -1) {
  using namespace detail::fourier;
  transform_into(input_for<Out>(in), out, shape.sides(), direction_of(sign));
}

template <class In, class Out, detail::require_rank<In, 1> = 0, detail::require_rank<Out, 1> = 0>
void ifft(const In& in, Out&& out, const fft_shape& shape) {
  using namespace detail::fourier;
  transform_into(input_for<Out>(in), out, shape.sides(), direction::inverse);
}

/// The two-dimensional transform. A real matrix has two columns for each complex one.
template <class In, class Out, detail::require_rank<In, 2> = 0, detail::require_rank<Out, 2> = 0>
void fft(const In& in, Out&& out, double sign = -1) {
  using namespace detail::fourier;
  transform_into(input_for<Out>(in), out, {}, direction_of(sign));
}

template <class In, class Out, detail::require_rank<In, 2> = 0, detail::require_rank<Out, 2> = 0>
void ifft(const In& in, Out&& out) {
  using namespace detail::fourier;
  transform_into(input_for<Out>(in), out, {}, direction::inverse);
}

template <class X, detail::require_rank<X, 1> = 0>
void inplace_fft(X&& x, std::size_t batch_num = 1, double sign = -1) {
  danube::fft(x, x, batch_num, sign);
}

template <class X, detail::require_rank<X, 1> = 0>
void inplace_ifft(X&& x, std::size_t batch_num = 1) {
  danube::ifft(x, x, batch_num);
}

template <class X, detail::require_rank<X, 1> = 0>
void inplace_fft(X&& x, const fft_shape& shape, double sign = -1) {
  danube::fft(x, x, shape, sign);
}

template <class X, detail::require_rank<X, 1> = 0>
void inplace_ifft(X&& x, const fft_shape& shape) {
  danube::ifft(x, x, shape);
}

template <class X, detail::require_rank<X, 2> = 0>
void inplace_fft(X&& x, double sign = -1) {
  danube::fft(x, x, sign);
}

template <class X, detail::require_rank<X, 2> = 0>
void inplace_ifft(X&& x) {
  danube::ifft(x, x);
}

/// Frees the tables that are kept for lengths used before. They are made again when they are needed.
inline void release_fft_plans() { detail::fourier::plan_cache::instance().clear(); }

namespace linalg {

/// `fft`, which picks its algorithm by the length. A batch of 0 counts as 1.
template <class In, class Out, danube::detail::require_rank<In, 1> = 0>
void bluestein(const In& in, Out&& out, std::size_t batch_num = 1) {
  danube::fft(in, out, batch_num == 0 ? 1 : batch_num);
}

/// `fft` of `batch_num` stretches of n complex numbers that start `stride` apart. Other entries stay as they are.
template <class In, class Out, danube::detail::require_rank<In, 1> = 0, danube::detail::require_rank<Out, 1> = 0>
void direct(const In& in, Out&& out, std::size_t n, std::size_t stride, std::size_t batch_num, double sign = -1) {
  using namespace danube::detail::fourier;
  transform_stretches(input_for<Out>(in), out.as_target()->value, n, stride, batch_num, direction_of(sign));
}

/// `direct` in place. n need not be a power of two.
template <class X, danube::detail::require_rank<X, 1> = 0>
void radix2(X&& x, std::size_t n, std::size_t stride, std::size_t batch_num, double sign = -1) {
  linalg::direct(x, x, n, stride, batch_num, sign);
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
