// Lists of a graph's nodes in one array.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "danube/backend/host_threads.hpp"
#include "danube/backend/large_vector.hpp"

namespace danube::detail::reordering {

using node_list = std::vector<unsigned>;
inline constexpr unsigned none = UINT32_MAX;

struct node_range {
  const unsigned *first, *last;

  const unsigned* begin() const { return first; }
  const unsigned* end() const { return last; }
  std::size_t size() const { return static_cast<std::size_t>(last - first); }
};

/// The nodes from 0 to before `size`, in a range for each of the threads that work on `entries` repays. A thread may
/// hold a word for each node.
class node_ranges {
 public:
  node_ranges(std::size_t size, std::size_t entries) : size_(size) {
    constexpr std::size_t most = 16, least_entries = 32768;
    const std::size_t useful = std::min(2 * entries / (size + 1), entries / least_entries);
    if (useful > 1) count_ = std::min({useful, most, ocl::detail::processor_count()});
  }

  std::size_t count() const { return count_; }

  /// Calls `work(range, first, end)` for all ranges at once.
  template <class Work>
  void for_each(const Work& work) const {
    const auto start = [&](std::size_t range) { return static_cast<unsigned>(size_ * range / count_); };
    for_each_in_parallel(count_, [&](std::size_t range) { work(range, start(range), start(range + 1)); });
  }

 private:
  std::size_t size_, count_ = 1;
};

/// Lists of nodes, one after another.
struct packed_lists {
  std::vector<std::size_t> starts{0};
  node_list nodes;

  std::size_t count() const { return starts.size() - 1; }
  node_range operator[](std::size_t i) const { return {nodes.data() + starts[i], nodes.data() + starts[i + 1]}; }

  /// Fetches what a walk over the lists with these numbers will soon read, since it may jump anywhere.
  DANUBE_TRIVIAL void look_ahead(const unsigned* next, const unsigned* end) const {
    constexpr std::ptrdiff_t lead = 8;
    if (end - next > 2 * lead) DANUBE_PREFETCH(starts.data() + next[2 * lead]);
    if (end - next > lead) DANUBE_PREFETCH(nodes.data() + starts[next[lead]]);
  }

  void close_list() { starts.push_back(nodes.size()); }

  /// `produce(first, end, add)` calls `add(list, node)`, in the same way twice for each range. A list keeps the order
  /// of the ranges and of the calls, and is shorter than 2^32.
  template <class Produce>
  static packed_lists collect(std::size_t count, const node_ranges& ranges, Produce produce) {
    std::vector<node_list> places(ranges.count());
    ranges.for_each([&](std::size_t range, unsigned first, unsigned end) {
      unsigned* const own = (places[range] = large_vector<unsigned>(count)).data();
      produce(first, end, [own](std::size_t list, unsigned /*node*/) { ++own[list]; });
    });
    packed_lists made{large_vector<std::size_t>(count + 1), {}};
    node_ranges(count, count * ranges.count()).for_each([&](std::size_t /*range*/, unsigned first, unsigned end) {
      for (node_list& own : places) {
        for (std::size_t list = first; list < end; ++list)
          made.starts[list + 1] += std::exchange(own[list], static_cast<unsigned>(made.starts[list + 1]));
      }
    });
    std::partial_sum(made.starts.begin(), made.starts.end(), made.starts.begin());
    made.nodes = large_vector<unsigned>(made.starts.back());
    ranges.for_each([&](std::size_t range, unsigned first, unsigned end) {
      produce(first, end,
              [own = places[range].data(), starts = made.starts.data(), nodes = made.nodes.data()](
                  std::size_t list, unsigned node) { nodes[starts[list] + own[list]++] = node; });
    });
    return made;
  }
};

}  // namespace danube::detail::reordering
