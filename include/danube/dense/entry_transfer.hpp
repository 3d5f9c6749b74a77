// Transfers entry by entry, through a block of host memory that stays in the cache.
#pragma once

#include <cstddef>
#include <vector>

#include "danube/expressions/evaluate.hpp"

namespace danube::detail {

/// Calls `visit(k, i, j)` for each k below `count`, where (i, j) is entry `first + k` in the given order.
template <class Visit>
void for_packed_entries(std::size_t rows, std::size_t cols, bool by_columns, std::size_t first, std::size_t count,
                        Visit visit) {
  if (count == 0) return;
  const std::size_t length = by_columns ? rows : cols;
  for (std::size_t k = 0, line = first / length, start = first % length; k < count; ++line, start = 0) {
    const std::size_t run = length - start < count - k ? length - start : count - k;
    if (by_columns) {
      for (std::size_t m = 0; m < run; ++m) visit(k + m, start + m, line);
    } else {
      for (std::size_t m = 0; m < run; ++m) visit(k + m, line, start + m);
    }
    k += run;
  }
}

inline constexpr std::size_t entry_block_bytes = std::size_t{4} << 20U;

/// Calls `use(first, count, block)` for consecutive parts of a packed view, with room for `count` entries. Exposed
/// memory goes at once, since it may be that of the host's container.
template <class T, class Use>
void for_entry_blocks(const scheduler::view& packed, bool at_once, Use use) {
  const std::size_t size = packed.extent.rows * packed.extent.cols;
  const bool is_whole = at_once || byte_count(packed) <= entry_block_bytes || packed.memory.exposed();
  std::vector<T> block(is_whole ? size : entry_block_bytes / sizeof(T));
  for (std::size_t first = 0; first < size; first += block.size())
    use(first, size - first < block.size() ? size - first : block.size(), block.data());
}

/// Sets a view of elements T to `entry(i, j)`. If that may throw, nothing is written before all entries are known.
template <class T, class Entry>
void upload_entries(const scheduler::view& target, bool by_columns, Entry entry) {
  if (target.extent.empty()) return;
  const scheduler::view packed = packed_room(target, by_columns);
  for_entry_blocks<T>(packed, !noexcept(entry(0, 0)), [&](std::size_t first, std::size_t count, T* block) {
    for_packed_entries(packed.extent.rows, packed.extent.cols, by_columns, first, count,
                       [&](std::size_t k, std::size_t i, std::size_t j) { block[k] = entry(i, j); });
    backend::memory_write(packed.memory, first_byte(packed) + first * sizeof(T), count * sizeof(T), block);
  });
  if (!identical(target, packed)) assign_view(target, leaf(packed));
}

/// Calls `store(i, j, entry)` for the entries of a vector or matrix of elements T, in the given order.
template <class T, class Store>
void download_entries(const scheduler::tree& value, bool by_columns, Store store) {
  if (has_nothing_to_download(*value)) return;
  const scheduler::view packed = packed_value(value, by_columns);
  for_entry_blocks<T>(packed, false, [&](std::size_t first, std::size_t count, T* block) {
    backend::memory_read(packed.memory, first_byte(packed) + first * sizeof(T), count * sizeof(T), block);
    for_packed_entries(packed.extent.rows, packed.extent.cols, by_columns, first, count,
                       [&](std::size_t k, std::size_t i, std::size_t j) { store(i, j, block[k]); });
  });
}

}  // namespace danube::detail
