// Products straight from the CSR arrays, for rows of moderate length.
//
// Every layout that may stand in for this one adds a row's products in the order of its entries, starting from zero.
// A product therefore has the same bits before and after packing.
#pragma once

#include "danube/scheduler/row_loop.hpp"
#include "danube/sparse/csr_arrays.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

// On a GPU the group reads its rows' entries side by side, $0 for each item at a time, and leaves the products in local
// memory, spaced out against bank conflicts, for each row's own item to add.
inline constexpr const char* csr_loop_source = R"cl(
#if CPU_SHAPE
  ANY_LANE {
    T total = 0;
    IN_ORDER for (long k = offsets[I], end = offsets[I + 1]; k < end; ++k) total += MULTIPLY(values[k], X(columns[k]));
    sum[lane] = total;
  }
#else
  local T* const products = (local T*)staging;
  const long top = first - ITEM, tile_end = offsets[min(top + GROUP, size)];
  const long begin = offsets[min(first, size)], end = offsets[min(first + 1, size)];
  T total = 0;
  ROLLED for (long window = offsets[top]; window < tile_end; window += $0 * GROUP) {
    const int last = (int)min(tile_end - window, (long)($0 * GROUP)) - 1;
    uint column[$0];
    T product[$0];
    UNROLL for (int k = 0; k < $0; ++k) {
      column[k] = (columns + window)[min(k * GROUP + ITEM, last)];
      product[k] = (values + window)[min(k * GROUP + ITEM, last)];
    }
    UNROLL for (int k = 0; k < $0; ++k) product[k] = MULTIPLY(product[k], X(column[k]));
    SYNC;
    UNROLL for (uint k = 0; k < $0; ++k) products[k * GROUP + ITEM + (k * GROUP + ITEM) / 16] = product[k];
    SYNC;
    const uint stop = (uint)clamp(end - window, 0L, last + 1L);
    for (uint k = (uint)clamp(begin - window, 0L, last + 1L); k < stop; ++k) total += products[k + k / 16];
  }
  sum[0] = total;
#endif
)cl";

/// Below this many entries a product takes less time than a launch, so that reading extra vectors costs nothing.
inline constexpr std::size_t launch_bound_entries = 1U << 19U;

DANUBE_COLD counted_ptr<scheduler::row_loop> csr_loop(const csr_arrays& A) {
  const device_specific::profile device = device_specific::profile_of(A.context());
  const std::size_t per_item = size_of(A.type) > 8 ? 2 : 4;
  auto loop = make_counted<scheduler::row_loop>("CSR");
  loop->set_source(text(csr_loop_source, {per_item}));
  loop->add_buffer(element_type::u32, "offsets", A.offsets);
  loop->add_buffer(element_type::u32, "columns", A.columns);
  loop->add_buffer(A.type, "values", A.values);
  if (!device.is_cpu()) loop->local_bytes = (per_item * device.group_size * 17 / 16 + 1) * size_of(A.type);
  loop->gathered_vectors = A.nnz < (device.is_cpu() ? launch_bound_entries / 32 : launch_bound_entries) ? 3 : 1;
  return loop;
}

}  // namespace danube::detail
DANUBE_COLD_END
