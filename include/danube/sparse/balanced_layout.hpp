// Products from the CSR arrays on a GPU when some rows are very long: every group gets the same amount of work,
// whichever rows it falls in. After D. Merrill and M. Garland, "Merge-based parallel sparse matrix-vector
// multiplication" (2016).
#pragma once

#include "danube/scheduler/row_loop.hpp"
#include "danube/sparse/csr_arrays.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

// Rows and entries form one sequence, in which row i stands at offsets[i] + i and its entries follow. A group takes
// SPAN places of it. What it holds of a row that began earlier is its carry, which the last kernel adds in order.
inline constexpr device_specific::program_source balanced_kernels{R"cl(
#define PER_ITEM 4
#define SPAN (PER_ITEM * GROUP)
#define SPACED(k) ((k) + (k) / PER_ITEM)

KERNEL balance_rows(global const uint* offsets, long rows, long spans, global uint* first_row) {
  FOR_EACH(span, spans + 1) {
    long low = 0, high = rows;
    while (low < high) {
      const long middle = (low + high) / 2;
      if (offsets[middle] + middle < span * SPAN) low = middle + 1; else high = middle;
    }
    first_row[span] = (uint)low;
  }
}

KERNEL balanced_product(global const uint* offsets, global const uint* columns, global const T* values, long rows,
                        global const uint* first_row, global const T* x, long x_offset, long x_step,
                        global T* y, long y_offset, long y_step, global T* carries) {
  local T products[SPAN + GROUP], blocks[GROUP];
  const long top = first_row[GROUP_ID], bottom = first_row[GROUP_ID + 1], window = GROUP_ID * SPAN - top;
  const int count = (int)max(min((GROUP_ID + 1) * SPAN - bottom, (long)offsets[rows]) - window, 0L);
  long row = top - 1 + ITEM, begin = window, end = window;
  if (row >= 0 && row < bottom) { begin = max((long)offsets[row], window); end = offsets[row + 1]; }
  if (count > 0) {
    uint column[PER_ITEM];
    T value[PER_ITEM];
    UNROLL for (int k = 0; k < PER_ITEM; ++k) {
      column[k] = streamed_uint(columns + window + min(k * GROUP + ITEM, count - 1));
      value[k] = STREAMED(values + window + min(k * GROUP + ITEM, count - 1));
    }
    UNROLL for (uint k = 0; k < PER_ITEM; ++k)
      products[SPACED(k * GROUP + ITEM)] = MULTIPLY(value[k], x[x_offset + column[k] * x_step]);
  }
  SYNC;
  T total = 0;
  if (count > 0) UNROLL for (int k = 0; k < PER_ITEM; ++k) total += products[ITEM * (PER_ITEM + 1) + k];
  blocks[ITEM] = total;
  SYNC;
  while (row < bottom) {
    const uint stop = (uint)clamp(end - window, 0L, (long)count);
    uint k = (uint)(begin - window);
    for (total = 0; k < stop && k % PER_ITEM != 0; ++k) total += products[SPACED(k)];
    for (; k + PER_ITEM <= stop; k += PER_ITEM) total += blocks[k / PER_ITEM];
    for (; k < stop; ++k) total += products[SPACED(k)];
    if (row < top) carries[GROUP_ID] = total; else y[y_offset + row * y_step] = total;
    row += GROUP;
    if (row < bottom) { begin = offsets[row]; end = offsets[row + 1]; }
  }
}

// Eight items share the carries of a row, whose number is known from its end, so that few loads wait for each other.
KERNEL add_carries(global const uint* offsets, global const uint* first_row, long spans, global const T* carries,
                   global T* y, long y_offset, long y_step) {
  local T shared[GROUP];
  const int team = min(GROUP, 8);
  const long span = (GROUP_ID * GROUP + ITEM) / team + 1;
  const bool is_first = span < spans && first_row[span - 1] != first_row[min(span, spans)];
  const long row = is_first ? first_row[span] - 1L : 0, last = is_first ? (offsets[row + 1] + row) / SPAN : 0;
  T total = is_first && ITEM % team == 0 ? y[y_offset + row * y_step] : (T)(0);
  ROLLED for (long next = span + ITEM % team; next <= last; next += 16 * team) {
    T carry[16];
    UNROLL for (int k = 0; k < 16; ++k) carry[k] = next + k * team <= last ? carries[next + k * team] : (T)(0);
    UNROLL for (int k = 0; k < 16; ++k) total += carry[k];
  }
  shared[ITEM] = total;
  SYNC;
  if (!is_first || ITEM % team != 0) return;
  for (int k = 1; k < team; ++k) total += shared[ITEM + k];
  y[y_offset + row * y_step] = total;
})cl"};

class balanced_product : public scheduler::computation {
 public:
  /// If the offsets `may_change`, they are read anew for every product.
  DANUBE_COLD balanced_product(csr_arrays arrays, bool may_change) : A_(std::move(arrays)) {
    const std::size_t span = 4 * device_specific::profile_of(A_.context()).group_size;
    spans_ = device_specific::divide_up(A_.rows + A_.nnz, span);
    if (!may_change) first_rows_ = balance();
  }

  void compute(const scheduler::view& y, const scheduler::node& operation) const override {
    using namespace device_specific;
    const context ctx = A_.context();
    const scheduler::view& x = operation.child(0).value;
    const backend::mem_handle first_rows = first_rows_.empty() ? balance() : first_rows_;
    const backend::mem_handle carries = backend::allocate(spans_ * size_of(A_.type), ctx.opencl_context());
    launch(ctx, balanced_kernels, "balanced_product", A_.type, spans_,
           {A_.offsets, A_.columns, A_.values, as_long(A_.rows), first_rows, x.memory, as_long(x.at.offset),
            as_long(x.at.row_step), y.memory, as_long(y.at.offset), as_long(y.at.row_step), carries});
    launch(ctx, balanced_kernels, "add_carries", A_.type, divide_up(8 * spans_, profile_of(ctx).group_size),
           {A_.offsets, first_rows, as_long(spans_), carries, y.memory, as_long(y.at.offset), as_long(y.at.row_step)});
  }

 private:
  DANUBE_COLD backend::mem_handle balance() const {
    using namespace device_specific;
    const context ctx = A_.context();
    backend::mem_handle first_rows = backend::allocate(4 * (spans_ + 1), ctx.opencl_context());
    launch(ctx, balanced_kernels, "balance_rows", A_.type, profile_of(ctx).groups_for(spans_),
           {A_.offsets, as_long(A_.rows), as_long(spans_), first_rows});
    return first_rows;
  }

  csr_arrays A_;
  std::size_t spans_ = 0;
  backend::mem_handle first_rows_;
};

DANUBE_COLD counted_ptr<scheduler::row_loop> balanced_loop(const csr_arrays& A, bool may_change) {
  auto loop = make_counted<scheduler::row_loop>("balanced CSR");
  loop->own_kernels = make_counted<balanced_product>(A, may_change);
  return loop;
}

}  // namespace danube::detail
DANUBE_COLD_END
