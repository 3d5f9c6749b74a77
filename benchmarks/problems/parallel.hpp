// Host loops on all cores. Their threads end with the loop, so that none competes with a measurement.
#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace bench {

/// Splits [0, n) into one interval per core and returns each `work(begin, end)`, in order.
template <class Work>
auto map_intervals(std::size_t n, Work work) {
  using result = decltype(work(n, n));
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<result>> running(cores);
  for (std::size_t core = 0; core < cores; ++core)
    running[core] = std::async(std::launch::async, work, n * core / cores, n * (core + 1) / cores);
  std::vector<result> results(cores);
  std::transform(running.begin(), running.end(), results.begin(), [](auto& part) { return part.get(); });
  return results;
}

/// The sum of `term(i)` over [0, n).
template <class Term>
double parallel_sum(std::size_t n, Term term) {
  const auto add_up = [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += term(i);
    return sum;
  };
  double total = 0;
  for (const double part : map_intervals(n, add_up)) total += part;
  return total;
}

/// Calls `work(i)` for each i in [0, n).
template <class Work>
void parallel_for(std::size_t n, Work work) {
  parallel_sum(n, [&](std::size_t i) { return work(i), 0.0; });
}

}  // namespace bench
