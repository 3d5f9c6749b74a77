// The eigenvectors of a complex upper triangular matrix, by back substitution for all of them at once.
#pragma once

#include <algorithm>
#include <cstddef>

#include "danube/device_specific/launch.hpp"
#include "danube/eigen/blocks.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

// An item finds the rows from `top` to before `end` of one vector. They hold, on entry, the products of these rows of
// the matrix with the later rows of the vector. A vector that is about to grow large is scaled down as a whole.
inline constexpr device_specific::program_source back_substitution_kernel{R"cl(
KERNEL substitute_eigenvectors(global const T* t, global T* vectors, long size, long top, long end, REAL least_pivot) {
  FOR_EACH(column, size - top) {
    const long k = top + column;
    global T* const x = vectors + k;
    if (k < end) x[k * size] = (T)(1, 0);
    for (long i = min(k, end) - 1; i >= top; --i) {
      T sum = x[i * size], pivot = t[k * size + k] - t[i * size + i];
      for (long j = i + 1; j < min(k + 1, end); ++j) sum += MULTIPLY(t[j * size + i], x[j * size]);
      if (hypot(pivot.x, pivot.y) < least_pivot) pivot = (T)(least_pivot, 0);
      const REAL above = hypot(sum.x, sum.y);
      REAL below = hypot(pivot.x, pivot.y);
      const T turn = (T)(pivot.x, -pivot.y) / below;
      if (above > 0x1p20f * below) {
        for (long j = top; j <= k; ++j) x[j * size] *= below / above;
        below = above;
      }
      x[i * size] = MULTIPLY(sum / below, turn);
    }
  }
})cl"};

/// T is packed by columns, with a norm near 1. Eigenvalues that are nearer than `least_gap` are taken to be that far
/// apart. The vectors have a largest entry between 1 and 2^20.
DANUBE_COLD view triangular_eigenvectors(const view& T, double least_gap) {
  using namespace device_specific;
  const std::size_t size = T.extent.rows, block = 32;
  const context ctx = T.memory.context();
  view X = allocate_zeros(T.type, T.extent, ctx);
  const auto gap =
      needs_double(T.type) ? backend::argument(least_gap) : backend::argument(static_cast<float>(least_gap));
  for (std::size_t end = size; end > 0;) {
    const std::size_t rows = std::min(block, end), top = end - rows, later = size - end;
    copy_entries(X.block(top, end, rows, later),
                 product_of(T.block(top, end, rows, later), X.block(end, end, later, later)));
    launch(ctx, back_substitution_kernel, "substitute_eigenvectors", T.type, profile_of(ctx).groups_for(size - top),
           {T.memory, X.memory, as_long(size), as_long(top), as_long(end), gap});
    end = top;
  }
  return X;
}

}  // namespace danube::detail::spectral
DANUBE_COLD_END
