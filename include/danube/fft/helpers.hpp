// Convolution, and the operations on complex data that go with transforms.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>

#include "danube/fft/operands.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail::fourier {

inline constexpr device_specific::program_source reversal_kernel{R"cl(
KERNEL reverse_entries(long size, global T* x, long offset, long step) {
  FOR_EACH(i, size / 2) {
    const long front = offset + i * step, back = offset + (size - 1 - i) * step;
    const T kept = x[front];
    x[front] = x[back];
    x[back] = kept;
  }
})cl"};

DANUBE_COLD void reverse_entries(const scheduler::view& x) {
  using namespace device_specific;
  const std::size_t size = x.extent.rows;
  if (size < 2 || x.at.row_step == 0) return;
  const context& ctx = x.memory.context();
  launch(ctx, reversal_kernel, "reverse_entries", x.type, profile_of(ctx).groups_for(size / 2),
         {as_long(size), x.memory, as_long(x.at.offset), as_long(x.at.row_step)});
}

DANUBE_COLD void require_room(const char* operation, std::size_t needed, std::size_t given) {
  if (needed > given) fail<std::out_of_range>("$0 needs $1 numbers, but a vector has $2", {operation, needed, given});
}

/// The product of two vectors of complex numbers: entry by entry, or their circular convolution.
DANUBE_COLD void multiply(const scheduler::tree& a, const scheduler::tree& b, const scheduler::view& out,
                          bool convolves) {
  const char* const operation = convolves ? "convolve" : "multiply_complex";
  const scheduler::shape extent = complex_shape(operation, a->type(), a->extent());
  require_same_shape(operation, extent, complex_shape(operation, b->type(), b->extent()));
  scheduler::require_same_context(a->home, b->home);
  complex_output result(operation, out, extent, context_of(*a));
  if (extent.empty()) return;
  const scheduler::view left = complex_input(operation, a), right = complex_input(operation, b);
  if (convolves) {
    result.avoid(left, false);
    result.avoid(right, false);
    convolver(structure::circulant, extent.rows, left).multiply(right, result.numbers(), false);
  } else {
    assign_view(result.numbers(), element_wise(scheduler::op::multiply, left.type, leaf(left), leaf(right)));
  }
  result.finish();
}

template <class A, class B, class Out>
void multiply_into(const A& a, const B& b, Out& out, bool convolves) {
  const scheduler::tree left = input_for<Out>(a), right = input_for<Out>(b);
  write_like("a complex product", out, left,
             [&](const scheduler::view& target) { multiply(left, right, target, convolves); });
}

/// The real (0) or imaginary (1) parts of the first `count` complex numbers of a vector.
DANUBE_COLD scheduler::view part_of(const char* operation, const scheduler::view& x, std::size_t part,
                                    std::size_t count) {
  const scheduler::view parts = parts_of(x);
  require_room(operation, count, parts.extent.rows);
  return parts.mapped({scheduler::shape::of_vector(count), {0, 1, 0}, {part, 0, 0}});
}

DANUBE_COLD void real_to_complex(const scheduler::view& in, const scheduler::view& out, std::size_t count) {
  require_room("real_to_complex", count, in.extent.rows);
  assign_view(part_of("real_to_complex", out, 0, count), leaf(stretch(in, 0, count)));
  fill_with_zeros(part_of("real_to_complex", out, 1, count));
}

DANUBE_COLD void complex_to_real(const scheduler::view& in, const scheduler::view& out, std::size_t count) {
  require_room("complex_to_real", count, out.extent.rows);
  assign_view(stretch(out, 0, count), leaf(part_of("complex_to_real", in, 0, count)));
}

/// The shape in which elements of the type hold the transpose.
DANUBE_COLD scheduler::shape transposed_shape(element_type type, const scheduler::tree& in) {
  const scheduler::shape extent = complex_shape("transpose", in->type(), in->extent());
  return stored_shape(type, scheduler::shape::of_matrix(extent.cols, extent.rows));
}

DANUBE_COLD void transpose(const scheduler::tree& in, const scheduler::view& out) {
  complex_output result("transpose", out, transposed_shape(complex_type(out.type), in), context_of(*in));
  if (out.extent.empty()) return;
  assign_view(result.numbers(), leaf(complex_input("transpose", in).transposed()));
  result.finish();
}

}  // namespace detail::fourier

namespace linalg {

/// The circular convolution of two complex vectors of one length: out_i = sum of a_(i - j mod n) b_j.
template <class A, class B, class Out, danube::detail::require_rank<A, 1> = 0, danube::detail::require_rank<B, 1> = 0>
void convolve(const A& a, const B& b, Out&& out) {
  danube::detail::fourier::multiply_into(a, b, out, true);
}

/// `convolve`, for programs that no longer need a and b.
template <class A, class B, class Out, danube::detail::require_rank<A, 1> = 0, danube::detail::require_rank<B, 1> = 0>
void convolve_i(const A& a, const B& b, Out&& out) {
  linalg::convolve(a, b, out);
}

/// The complex product, entry by entry.
template <class A, class B, class Out, danube::detail::require_rank<A, 1> = 0, danube::detail::require_rank<B, 1> = 0>
void multiply_complex(const A& a, const B& b, Out&& out) {
  danube::detail::fourier::multiply_into(a, b, out, false);
}

/// Divides by the number of complex values.
template <class X, danube::detail::require_rank<X, 1> = 0>
void normalize(X&& x) {
  using namespace danube::detail;
  const scheduler::tree entries = fourier::input_for<X>(x);
  const std::size_t count = fourier::complex_shape("normalize", entries->type(), entries->extent()).rows;
  if (count > 0) x /= static_cast<real_t<element_t<X>>>(count);
}

/// The first n entries of a real vector become the first n complex numbers of `out`.
template <class In, class Out, danube::detail::require_rank<In, 1> = 0, danube::detail::require_rank<Out, 1> = 0>
void real_to_complex(const In& in, Out&& out, std::size_t n) {
  using namespace danube::detail;
  static_assert(!is_complex_v<element_t<In>>, "real_to_complex takes a real vector");
  const scheduler::tree source = fourier::input_for<Out>(in);
  fourier::write_result(out, fourier::stored_shape(out.as_view().type, scheduler::shape::of_vector(n)), source,
                        [&](const scheduler::view& target) { fourier::real_to_complex(viewed(source), target, n); });
}

/// The real parts of the first n complex numbers become the first n entries of `out`.
template <class In, class Out, danube::detail::require_rank<In, 1> = 0, danube::detail::require_rank<Out, 1> = 0>
void complex_to_real(const In& in, Out&& out, std::size_t n) {
  using namespace danube::detail;
  static_assert(!is_complex_v<element_t<Out>>, "complex_to_real writes a real vector");
  const scheduler::tree source = fourier::input_for<Out>(in);
  fourier::write_result(out, scheduler::shape::of_vector(n), source,
                        [&](const scheduler::view& target) { fourier::complex_to_real(viewed(source), target, n); });
}

/// Reverses the order of the entries. Those of a real vector count singly, not as pairs.
template <class X, danube::detail::require_rank<X, 1> = 0>
void reverse(X&& x) {
  danube::detail::fourier::reverse_entries(x.as_target()->value);
}

/// The transpose, without conjugation. As pairs, a real r x 2c matrix becomes one of c x 2r.
template <class In, class Out, danube::detail::require_rank<In, 2> = 0, danube::detail::require_rank<Out, 2> = 0>
void transpose(const In& in, Out&& out) {
  using namespace danube::detail::fourier;
  const scheduler::tree source = input_for<Out>(in);
  write_result(out, transposed_shape(out.as_view().type, source), source,
               [&](const scheduler::view& target) { danube::detail::fourier::transpose(source, target); });
}

/// In place. A matrix that changes its shape gets new memory, which a view cannot.
template <class X, danube::detail::require_rank<X, 2> = 0>
void transpose(X&& x) {
  const scheduler::view& entries = x.as_view();
  if (x.is_view() || danube::detail::fourier::transposed_shape(entries.type, x.as_tree()) == entries.extent) {
    return linalg::transpose(x, x);
  }
  matrix_base<danube::detail::element_t<X>> result(x.row_major());
  linalg::transpose(x, result);
  x.own(result.as_view());
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
