// Elimination without pivoting in a tall panel, for LU and for Cholesky.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/factorizations/substitution.hpp"

namespace danube::detail {

// A pivot that is zero, or for Cholesky not positive, spreads NaN to later columns only.
inline constexpr device_specific::program_source unpivoted_elimination{R"cl(
#define WIDTH (VARIANT / 2)
#define HERMITIAN (VARIANT % 2)
#if CPU_SHAPE
// The top square alone.
KERNEL eliminate_panel(global T* A, window a, global uint* counter) {
  const int width = a.cols;
  for (int j = 0; j < width; ++j) {
    const int top = HERMITIAN ? j : 0;
    T x[WIDTH];
    for (int i = top; i < width; ++i) x[i] = ENTRY(A, a, i, j);
    for (int k = 0; k < j; ++k) {
      const T factor = HERMITIAN ? conjugated(ENTRY(A, a, j, k)) : x[k];
      for (int i = max(top, k + 1); i < width; ++i) x[i] = minus_product(x[i], ENTRY(A, a, i, k), factor);
    }
    if (HERMITIAN) x[j] = FROM_REAL(real_part(x[j]) > 0 ? sqrt(real_part(x[j])) : NAN);
    const divisor pivot = divisor_of(x[j]);
    for (int i = top; i < width; ++i) ENTRY(A, a, i, j) = i > j ? divided(x[i], pivot) : x[i];
  }
}
#else
// An item holds one row, and moves it one place to the left at each step. Every group eliminates in the top square as well
// as in its own rows; the last to have read the square writes it.
KERNEL eliminate_panel(global T* A, window a, global uint* counter) {
  local T pivot_rows[2][WIDTH] __attribute__((aligned(16)));
  local int is_last;
  const int width = a.cols;
  const long row = ITEM < WIDTH ? ITEM : ITEM + GROUP_ID * (GROUP - WIDTH);
  global T* own = &ENTRY(A, a, min(row, a.rows - 1), 0);
  global T* const upper = &ENTRY(A, a, 0, ITEM);
  global const T* at = own;
  T x[WIDTH];
  UNROLL for (int k = 0; k < WIDTH; ++k, at += k < width ? a.col_step : 0) x[k] = *at;
  SYNC_GLOBAL;
  if (ITEM == 0) is_last = GROUPS == 1 || take_ticket(counter) == GROUPS - 1;
  SYNC_GLOBAL;
  const bool writes = row < a.rows && (ITEM >= WIDTH || is_last);
  if (ITEM == 0 && is_last) *counter = 0;
  UNROLL for (int done = 0; done < WIDTH; done += 16) {
    ROLLED for (int j = done; j < min(done + 16, width); ++j, own += a.col_step) {
      local T* const pivot_row = pivot_rows[j % 2];
#if HERMITIAN
      if (ITEM >= j && ITEM < WIDTH) pivot_row[ITEM - j] = conjugated(x[0]);
      SYNC;
      const REAL pivot = real_part(pivot_row[0]), inverse_root = rsqrt(pivot > 0 ? pivot : NAN);
      const T entry = (ITEM == j ? FROM_REAL(pivot) : x[0]) * inverse_root, multiplier = entry * inverse_root;
      if (writes && ITEM >= j) *own = entry;
#else
      if (ITEM == j) UNROLL for (int k = 0; k < WIDTH; ++k) if (k < WIDTH - done) pivot_row[k] = x[k];
      SYNC;
      const T multiplier = divided(x[0], divisor_of(pivot_row[0]));
      if (writes && ITEM > j) *own = multiplier;
      if (writes && ITEM >= j && ITEM < width) upper[j * a.row_step] = pivot_row[ITEM - j];
#endif
      UNROLL for (int k = 1; k < WIDTH; ++k) if (k < WIDTH - done) x[k - 1] = minus_product(x[k], multiplier, pivot_row[k]);
    }
  }
}
#endif
)cl",
                                                                       &factor_arithmetic};

/// Factorises the panels of one matrix, one after the other.
class unpivoted_panels {
 public:
  DANUBE_OUTLINE unpivoted_panels(const scheduler::view& A, bool hermitian)
      : hermitian_(hermitian),
        device_(device_specific::profile_of(A.memory.context())),
        counter_(backend::allocate(sizeof(cl_uint), A.memory.context().opencl_context())) {
    const bool many_registers = device_.is_cpu() || device_.nvidia_capability >= 35;
    width_ = (many_registers ? 64U : 32U) / (size_of(A.type) > 8 ? 2U : 1U);
    if (!device_.is_cpu() && A.extent.rows > group_size()) backend::memory_fill_zero(counter_, 0, sizeof(cl_uint));
  }

  /// The most columns of a panel.
  std::size_t width() const { return width_; }

  /// The panel has no more columns than rows.
  DANUBE_OUTLINE void factor(const scheduler::view& A) const {
    const std::size_t rows = A.extent.rows, cols = A.extent.cols;
    const bool is_one_group = device_.is_cpu() || rows <= group_size();
    launch(A.memory.context(), unpivoted_elimination, "eliminate_panel", A.type,
           is_one_group ? 1 : device_specific::divide_up(rows - width_, group_size() - width_),
           {A.memory, kernel_window(A), counter_},
           {static_cast<std::uint16_t>(2 * width_ + (hermitian_ ? 1 : 0)), static_cast<std::uint16_t>(group_size())});
    if (!device_.is_cpu()) return;
    const scheduler::view top = rows_of(A, 0, cols);
    solve_triangular(hermitian_ ? top : top.transposed(), rows_of(A, cols, rows - cols).transposed(),
                     {true, false, hermitian_});
  }

 private:
  std::size_t group_size() const { return smaller_of(device_.group_size, 128); }

  bool hermitian_;
  device_specific::profile device_;
  backend::mem_handle counter_;
  std::size_t width_;
};

}  // namespace danube::detail
