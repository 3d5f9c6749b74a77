// A product A B that is repeated on the same patterns. With several near-null-space vectors, the rows of B, and so
// those of the product, consist of whole runs of neighbouring columns. Both are then held with one index for each run,
// which divides the searching by the runs' width.
#pragma once

#include <cstddef>

#include "danube/preconditioners/amg/formulas.hpp"
#include "danube/sparse/matrix_product.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

inline constexpr std::size_t widest_run = 8;

inline constexpr device_specific::program_source run_kernels{R"cl(
#define WIDEST_RUN 8
#define FOR_RUN(c) UNROLL for (uint c = 0; c < WIDEST_RUN; ++c)

// Runs of `from` indices become runs of `to`.
KERNEL amg_resize_runs(global const uint* offsets, global const uint* columns, long rows, long count, uint from, uint to,
                       global uint* new_offsets, global uint* new_columns) {
  FOR_EACH(i, rows + 1) new_offsets[i] = offsets[i] / from * to;
  FOR_EACH(k, count) new_columns[k] = columns[(uint)k / to * from] / from * to + (uint)k % to;
}

// 2^shift items share a run of the product, and look for it in each row of B that A's row names. A CPU instead goes
// through those rows once, and finds each run's place in a table, or by a search after a collision.
KERNEL amg_multiply_runs(global const uint* offsets, global const uint* columns, global const T* values, long rows,
                         global const uint* b_offsets, global const uint* b_columns, global const T* b_values,
                         global const uint* c_offsets, global const uint* c_columns, long runs, uint width, uint shift,
                         global T* c_values) {
#if CPU_SHAPE
#define PLACE(column) places[(column) * 0x9e3779b1u >> 22]
  uint places[1024];
  FOR_EACH(i, rows) {
    const long top = c_offsets[i], end = c_offsets[i + 1];
    IN_ORDER for (long p = top; p < end; ++p) PLACE(c_columns[p]) = (uint)p;
    for (long p = top * width; p < end * width; ++p) c_values[p] = 0;
    ROLLED for (long k = offsets[i], k_end = offsets[i + 1]; k < k_end; ++k) {
      const T factor = values[k];
      ROLLED for (long q = b_offsets[columns[k]], q_end = b_offsets[columns[k] + 1]; q < q_end; ++q) {
        long p = PLACE(b_columns[q]);
        if (c_columns[p] != b_columns[q]) p = first_at_least(c_columns, top, end, b_columns[q]);
        FOR_RUN(c) if (c < width) c_values[p * width + c] += factor * b_values[q * width + c];
      }
    }
  }
#else
  local T sums[WIDEST_RUN][GROUP];
  const int lanes = 1 << shift, lane = ITEM & (lanes - 1), per_group = GROUP >> shift;
  FOR_EACH_TILE(tile, (runs + per_group - 1) / per_group) {
    const long run = tile * per_group + (ITEM >> shift), own = min(run, runs - 1);
    const long i = first_at_least(c_offsets, 0, rows, own + 1) - 1;
    const uint column = c_columns[own];
    T total[WIDEST_RUN] = {0};
    ROLLED for (long k = (long)offsets[i] + lane, end = offsets[i + 1]; k < end; k += lanes) {
      uint place = b_offsets[columns[k]], left = b_offsets[columns[k] + 1] - place;
      ROLLED for (; left > 1; left -= left / 2) place += b_columns[place + left / 2] <= column ? left / 2 : 0;
      if (left == 1 && b_columns[place] == column) FOR_RUN(c) if (c < width) total[c] += values[k] * b_values[(long)place * width + c];
    }
    SYNC;
    FOR_RUN(c) sums[c][ITEM] = total[c];
    SYNC;
    for (uint c = lane; c < width && run < runs; c += lanes) {
      T sum = 0;
      for (int other = 0; other < lanes; ++other) sum += sums[c][ITEM - lane + other];
      c_values[run * width + c] = sum;
    }
  }
#endif
})cl",
                                                             &index_search};

/// The pattern of A with runs of `to` indices for its runs of `from`.
inline csr_arrays resized_runs(const csr_arrays& A, std::size_t from, std::size_t to) {
  const context ctx = A.context();
  const std::size_t cols = A.cols / from * to, count = A.nnz / from * to;
  require_sparse_sizes(A.rows, cols, count);
  csr_arrays resized{
      A.type, A.rows, cols, count, backend::allocate(4 * (A.rows + 1), ctx), backend::allocate(4 * count, ctx), {}};
  launch_for(A, run_kernels, "amg_resize_runs", count,
             {A.offsets, A.columns, as_long(A.rows), as_long(count), static_cast<cl_uint>(from),
              static_cast<cl_uint>(to), resized.offsets, resized.columns});
  return resized;
}

/// B and the product have `width` values for each of their indices.
class run_product {
 public:
  /// Unless it `keeps_columns`, it may find them anew for each product to save memory.
  run_product(const csr_arrays& A, const csr_arrays& B, std::size_t width, bool keeps_columns)
      : multiplier_(A, B), width_(width) {
    if (width == 1 && !keeps_columns) multiplier_.spare_columns();
  }

  std::size_t entries() const { return multiplier_.entries() * width_; }

  /// Only the first call changes the object, and it must get the constructor's matrices.
  csr_arrays operator()(const csr_arrays& A, const csr_arrays& B) {
    using namespace device_specific;
    if (width_ == 1 || entries() == 0) return multiplier_.multiply(A, B);
    if (pattern_.rows == 0) (pattern_ = multiplier_.multiply(A, B)).values = {};
    csr_arrays C = pattern_;
    C.values = new_vector(A.type, entries(), A.context()).memory;
    // Rows are shared only as far as it takes to fill the device.
    const profile device = profile_of(A.context());
    const std::size_t items = 2 * device.resident_groups() * device.group_size;
    const cl_uint shift = covering_shift(items / C.nnz, device.group_size < 32 ? device.group_size : 32);
    launch_for(A, run_kernels, "amg_multiply_runs", device.is_cpu() ? A.nnz : C.nnz << shift,
               {A.offsets, A.columns, A.values, as_long(A.rows), B.offsets, B.columns, B.values, C.offsets, C.columns,
                as_long(C.nnz), static_cast<cl_uint>(width_), shift, C.values});
    return C;
  }

  void add_to(memory_tally& tally) const { multiplier_.for_each_buffer(tally); }

 private:
  sparse_multiplier multiplier_;
  std::size_t width_;
  csr_arrays pattern_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
