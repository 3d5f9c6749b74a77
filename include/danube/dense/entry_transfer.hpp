// Transfers entry by entry, through a block of host memory that stays in the cache.
#pragma once

#include <cstddef>
#include <vector>

#include "danube/backend/large_vector.hpp"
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

/// How the entries of a host container may be visited.
enum class entry_access {
  all_at_once,  ///< It may throw, so a write to the device begins only when all entries are known.
  in_order,
  in_parallel
};

/// Transfers a packed view part by part. `move(i, j, value)` copies an entry to or from `value`. Exposed memory
/// goes at once, since it may be that of the host's container.
template <class T, entry_access Access, class Move>
void transfer_entries(const scheduler::view& packed, bool by_columns, bool to_device, Move move) {
  auto move_part = [&](std::size_t first, std::size_t count, T* block) {
    for_packed_entries(packed.extent.rows, packed.extent.cols, by_columns, first, count,
                       [&](std::size_t k, std::size_t i, std::size_t j) { move(i, j, block[k]); });
  };
  if constexpr (Access == entry_access::in_parallel) {
    const auto move_chunk = [](void* part, std::size_t at, std::size_t bytes, void* chunk) {
      (*static_cast<decltype(move_part)*>(part))(at / sizeof(T), bytes / sizeof(T), static_cast<T*>(chunk));
    };
    if (backend::detail::transfer_scattered(packed.memory, first_byte(packed), byte_count(packed),
                                            {&move_part, move_chunk}, to_device))
      return;
  }
  const std::size_t size = packed.extent.rows * packed.extent.cols;
  const bool is_whole =
      Access == entry_access::all_at_once || byte_count(packed) <= entry_block_bytes || packed.memory.exposed();
  std::vector<T> block = large_vector<T>(is_whole ? size : entry_block_bytes / sizeof(T));
  for (std::size_t first = 0; first < size; first += block.size()) {
    const std::size_t count = size - first < block.size() ? size - first : block.size();
    const std::size_t offset = first_byte(packed) + first * sizeof(T);
    if (!to_device) backend::memory_read(packed.memory, offset, count * sizeof(T), block.data());
    move_part(first, count, block.data());
    if (to_device) backend::memory_write(packed.memory, offset, count * sizeof(T), block.data());
  }
}

/// Sets a view of elements T to `entry(i, j)`, which is called from several threads if it `IsParallel`.
template <class T, bool IsParallel = false, class Entry>
void upload_entries(const scheduler::view& target, bool by_columns, Entry entry) {
  if (target.extent.empty()) return;
  constexpr entry_access access = !noexcept(entry(0, 0)) ? entry_access::all_at_once
                                  : IsParallel           ? entry_access::in_parallel
                                                         : entry_access::in_order;
  const scheduler::view packed = packed_room(target, by_columns);
  transfer_entries<T, access>(packed, by_columns, true,
                              [&](std::size_t i, std::size_t j, T& value) { value = entry(i, j); });
  if (!identical(target, packed)) assign_view(target, leaf(packed));
}

/// Calls `store(i, j, entry)` for the entries of a vector or matrix of elements T: in the given order, or from several
/// threads if it `IsParallel`.
template <class T, bool IsParallel = false, class Store>
void download_entries(const scheduler::tree& value, bool by_columns, Store store) {
  if (has_nothing_to_download(*value)) return;
  constexpr entry_access access = IsParallel ? entry_access::in_parallel : entry_access::in_order;
  transfer_entries<T, access>(packed_value(value, by_columns), by_columns, false, store);
}

}  // namespace danube::detail
