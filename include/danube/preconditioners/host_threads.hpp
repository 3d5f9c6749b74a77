// Independent pieces of a set-up, on all of the host's processors.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

#include "danube/ocl/system.hpp"
#include "danube/sparse/host_csr.hpp"

namespace danube::detail {

/// Calls `work(piece)` for each piece below `count`. If calls throw, the exception of the first such piece is passed
/// on.
template <class Work>
void for_each_in_parallel(std::size_t count, const Work& work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next{0};
  auto take_pieces = [&] {
    for (std::size_t piece = next++; piece < count; piece = next++) {
      try {
        work(piece);
      } catch (...) {
        failures[piece] = std::current_exception();
        next = count;
      }
    }
  };
  const auto start = [](void* task) -> void* { return (*static_cast<decltype(take_pieces)*>(task))(), nullptr; };
  if (count > 0) {
    std::vector<ocl::detail::helper_thread> helpers(std::min(count, ocl::detail::processor_count()) - 1);
    for (ocl::detail::helper_thread& helper : helpers) helper.run(start, &take_pieces);
    take_pieces();
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

/// The square matrix whose rows are those of the pieces, one below the other.
template <class T>
host_csr<T> stacked(std::vector<host_csr<T>> pieces, std::size_t rows) {
  if (pieces.size() == 1) {
    pieces[0].rows = pieces[0].cols = rows;
    return std::move(pieces[0]);
  }
  std::size_t entries = 0;
  for (const host_csr<T>& piece : pieces) entries += piece.values.size();
  require_sparse_sizes(rows, rows, entries);
  host_csr<T> whole{rows, rows, {0}, {}, {}};
  whole.columns.reserve(entries);
  whole.values.reserve(entries);
  for (host_csr<T>& piece : pieces) {
    const unsigned start = whole.offsets.back();
    for (std::size_t i = 1; i < piece.offsets.size(); ++i) whole.offsets.push_back(start + piece.offsets[i]);
    whole.columns.insert(whole.columns.end(), piece.columns.begin(), piece.columns.end());
    whole.values.insert(whole.values.end(), piece.values.begin(), piece.values.end());
    piece = {};
  }
  return whole;
}

}  // namespace danube::detail
