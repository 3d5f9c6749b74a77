// Products with the matrices that convolve: circulant, Toeplitz and Hankel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "danube/expressions/evaluate.hpp"
#include "danube/fft/transform.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// Entry (i, j) of the matrix is v[(i - j) mod n], v[j - i + n - 1], v[i + j] or v[i]^j. The first three convolve.
enum class structure : std::uint8_t { circulant, toeplitz, hankel, vandermonde };

namespace fourier {

inline constexpr device_specific::program_source direct_convolution_kernel{R"cl(
KERNEL convolve_directly(long n, int kind, global const T* v, long v_offset, long v_step, global const T* x,
                         long x_offset, long x_step, global T* y, long y_offset, long y_step) {
  FOR_EACH(i, n) {
    T sum = 0;
    for (long j = 0; j < n; ++j) {
      const long k = kind == 0 ? i - j + (i < j ? n : 0) : kind == 1 ? j - i + n - 1 : i + j;
      sum += MULTIPLY(v[v_offset + k * v_step], x[x_offset + j * x_step]);
    }
    y[y_offset + i * y_step] = sum;
  }
})cl"};

constexpr element_type complex_type(element_type type) {
  return needs_double(type) ? element_type::c64 : element_type::c32;
}

/// `count` entries of a vector from `first` on.
DANUBE_COLD scheduler::view stretch(const scheduler::view& x, std::size_t first, std::size_t count) {
  return x.mapped({scheduler::shape::of_vector(count), {first, 1, 0}, {}});
}

/// One matrix of order n > 0, ready for products until its values v change.
class convolver {
 public:
  /// Up to this order products are plain sums, which take no longer and are accurate entry by entry.
  static constexpr std::size_t largest_direct_order = 64;

  DANUBE_COLD convolver(structure kind, std::size_t order, const scheduler::view& values)
      : kind_(kind), order_(order), values_(values) {
    if (order <= largest_direct_order) return;
    const bool wraps = kind == structure::circulant && is_smooth(order);
    length_ = wraps ? order : padded_length(2 * order - 1);
    first_ = wraps ? 0 : order - 1;
    spectrum_ = spectrum_of(*its_plan(), kind == structure::circulant && !wraps ? unwrapped() : values);
  }

  const scheduler::view& values() const { return values_; }

  /// y = A x or A^T x, for vectors of the values' type. y overlaps neither them nor x.
  DANUBE_COLD void multiply(const scheduler::view& x, const scheduler::view& y, bool transposed) const {
    // With J the reversal, A^T = J A J for these two.
    const bool mirrored = transposed && kind_ != structure::hankel;
    job work;
    work.in = window_on(x);
    work.out = window_on(y);
    if (mirrored) reverse(work.in), reverse(work.out);
    if (spectrum_.empty()) return multiply_directly(work.in, work.out);
    // A Hankel product is the middle of the convolution of v with J x, and a Toeplitz product is J times that.
    if (kind_ != structure::circulant) reverse(work.in);
    if (kind_ == structure::toeplitz) reverse(work.out);
    work.out.first = first_;
    work.scale = 1 / static_cast<double>(length_);
    work.spectrum = spectrum_;
    run(*its_plan(), work);
  }

 private:
  static void reverse(lines& x) {
    x.offset += (device_specific::as_long(x.count) - 1) * x.step;
    x.step = -x.step;
  }

  std::shared_ptr<const plan> its_plan() const {
    return plan_for(values_.memory.context(), complex_type(values_.type), length_, true);
  }

  // The values of a circulant matrix for i - j from 1 - n to n - 1.
  scheduler::view unwrapped() const {
    scheduler::view all = allocate_view(values_.type, scheduler::shape::of_vector(2 * order_ - 1),
                                        values_.memory.context().opencl_context());
    assign_view(stretch(all, 0, order_ - 1), leaf(stretch(values_, 1, order_ - 1)));
    assign_view(stretch(all, order_ - 1, order_), leaf(values_));
    return all;
  }

  void multiply_directly(const lines& x, const lines& y) const {
    using namespace device_specific;
    const context& ctx = y.memory.context();
    launch(ctx, direct_convolution_kernel, "convolve_directly", values_.type, profile_of(ctx).groups_for(order_),
           {as_long(order_), static_cast<cl_int>(kind_), values_.memory, as_long(values_.at.offset),
            as_long(values_.at.row_step), x.memory, x.offset, x.step, y.memory, y.offset, y.step});
  }

  structure kind_;
  std::size_t order_, length_ = 0, first_ = 0;
  scheduler::view values_;
  backend::mem_handle spectrum_;
};

}  // namespace fourier
}  // namespace danube::detail
DANUBE_COLD_END
