// Independent pieces of work, on all of the host's processors.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

#include "danube/ocl/system.hpp"

namespace danube::detail {

/// Calls `work(piece)` for each piece below `count`. If calls throw, the exception of the first such piece is passed
/// on.
template <class Work>
void for_each_in_parallel(std::size_t count, const Work& work) {
  if (count == 1) return work(0);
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

}  // namespace danube::detail
