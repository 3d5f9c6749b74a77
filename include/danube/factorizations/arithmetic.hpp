// What the kernels of the dense factorisations share: arithmetic for real and complex elements, and matrix arguments.
#pragma once

#include <cstddef>

#include "danube/device_specific/launch.hpp"
#include "danube/scheduler/view.hpp"

namespace danube::detail {

inline constexpr device_specific::program_source factor_arithmetic{R"cl(
#if IS_COMPLEX
#define FROM_REAL(a) ((T)((a), 0))
static REAL real_part(T a) { return a.x; }
static REAL imaginary_part(T a) { return a.y; }
static T conjugated(T a) { return (T)(a.x, -a.y); }
static REAL largest_part(T a) { return fmax(fabs(a.x), fabs(a.y)); }
static REAL modulus(T a) { return hypot(a.x, a.y); }
static REAL squared_modulus(T a) { return fma(a.x, a.x, a.y * a.y); }
static T plus_product(T c, T a, T b) {
  return (T)(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}
static T reciprocal_near_one(T a) { return conjugated(a) / squared_modulus(a); }
#else
#define FROM_REAL(a) ((T)(a))
static REAL real_part(T a) { return a; }
static REAL imaginary_part(T a) { return 0; }
static T conjugated(T a) { return a; }
static REAL largest_part(T a) { return fabs(a); }
static REAL modulus(T a) { return fabs(a); }
static REAL squared_modulus(T a) { return a * a; }
static T plus_product(T c, T a, T b) { return fma(a, b, c); }
static T reciprocal_near_one(T a) { return 1 / a; }
#endif
static T minus_product(T c, T a, T b) { return plus_product(c, -a, b); }
static bool is_zero(T a) { return real_part(a) == 0 && imaginary_part(a) == 0; }

// A power of two, itself and its reciprocal normal, whose product with the magnitude is below 4. It is at least 1
// unless the magnitude is subnormal or 0.
static REAL scale_for(REAL magnitude) {
#if IS_DOUBLE
  return as_double((long)(2046 - clamp((int)(as_long(magnitude) >> 52) & 2047, 1, 2045)) << 52);
#else
  return as_float((254 - clamp((as_int(magnitude) >> 23) & 255, 1, 253)) << 23);
#endif
}

// A number of any size, prepared for many divisions.
typedef struct { T scaled, reciprocal; REAL scale; } divisor;
static divisor divisor_of(T value) {
  divisor d;
  d.scale = scale_for(largest_part(value));
  d.scaled = value * d.scale;
  d.reciprocal = reciprocal_near_one(d.scaled);
  return d;
}
// One step of refinement makes a quotient exact that can be, so that equal rows cancel to zero.
static T divided(T a, divisor d) {
  a *= d.scale;
  const T estimate = MULTIPLY(a, d.reciprocal);
  return plus_product(estimate, minus_product(a, estimate, d.scaled), d.reciprocal);
}

typedef struct { long offset, row_step, col_step, rows, cols; } window;
#define ENTRY(memory, at, i, j) memory[at.offset + (i) * at.row_step + (j) * at.col_step]
#if CPU_SHAPE
#define SYNC_GLOBAL
#else
#define SYNC_GLOBAL barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
)cl"};

/// The `window` of the kernels. As an argument it must outlive the launch, which a temporary does.
struct kernel_window {
  cl_long offset, row_step, col_step, rows, cols;

  kernel_window(const scheduler::view& of)
      : offset(device_specific::as_long(of.at.offset)),
        row_step(device_specific::as_long(of.at.row_step)),
        col_step(device_specific::as_long(of.at.col_step)),
        rows(device_specific::as_long(of.extent.rows)),
        cols(device_specific::as_long(of.extent.cols)) {}

  void reverse_rows() {
    offset += (rows - 1) * row_step;
    row_step = -row_step;
  }
  void reverse_columns() {
    offset += (cols - 1) * col_step;
    col_step = -col_step;
  }
  operator backend::argument() const { return backend::argument::structure(this, sizeof *this); }
};

constexpr std::size_t smaller_of(std::size_t a, std::size_t b) { return a < b ? a : b; }

/// The rows from `first` on of a vector or matrix, as a matrix.
inline scheduler::view rows_of(const scheduler::view& A, std::size_t first, std::size_t count) {
  return A.block(first, 0, count, A.extent.cols);
}

inline scheduler::view columns_of(const scheduler::view& A, std::size_t first, std::size_t count) {
  return A.block(0, first, A.extent.rows, count);
}

inline scheduler::view diagonal_of(const scheduler::view& A) {
  return A.mapped({scheduler::shape::of_vector(smaller_of(A.extent.rows, A.extent.cols)), {0, 1, 0}, {0, 1, 0}});
}

/// An uninitialised matrix of the type and context of `like`, by columns. Long columns start on cache lines, but not at
/// multiples of a large power of two, which would crowd a row into a few sets of the cache.
DANUBE_OUTLINE scheduler::view work_matrix(const scheduler::view& like, std::size_t rows, std::size_t cols) {
  const std::size_t unit = rows < 128 ? 2 : 16, aligned = device_specific::divide_up(rows, unit) * unit;
  const std::size_t padded = cols <= 1 ? rows : aligned + (aligned % 128 == 0 ? unit : 0);
  const context ctx = like.memory.context().opencl_context();
  return allocate_view(like.type, scheduler::shape::of_matrix(padded, cols), ctx, true).block(0, 0, rows, cols);
}

/// The size of the first part when `size` is halved until the parts are at most `leaf`.
constexpr std::size_t first_half(std::size_t size, std::size_t leaf) {
  return device_specific::divide_up(size, 2 * leaf) * leaf;
}

}  // namespace danube::detail
