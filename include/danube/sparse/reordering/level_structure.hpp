// The level structures of a graph, and the ends of its pseudo-diameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "danube/sparse/reordering/graph.hpp"

namespace danube::detail::reordering {

/// The nodes of one component by their distance from a root. Their order is that of Cuthill and McKee.
struct level_structure : packed_lists {
  std::size_t bandwidth = 0;  ///< Of the component, if it is numbered in this order.

  unsigned root() const { return nodes[0]; }

  std::size_t width() const {
    std::size_t widest = 0;
    for (std::size_t level = 0; level < count(); ++level) widest = std::max(widest, (*this)[level].size());
    return widest;
  }
};

/// Every search takes time in proportion to its component alone.
class breadth_first_search {
 public:
  explicit breadth_first_search(const graph& searched)
      : graph_(searched), is_new_(searched.size(), 1), found_(large_vector<unsigned>(searched.size() + 1)) {}

  level_structure levels_from(unsigned root) {
    level_structure levels;
    unsigned* const found = found_.data();
    unsigned char* const is_new = is_new_.data();
    std::size_t bandwidth = 0;
    found[0] = root;
    is_new[root] = 0;
    for (std::size_t next = 0, count = 1; next < count;) {
      levels.starts.push_back(count);
      for (const std::size_t end = count; next < end; ++next) {
        graph_.look_ahead(found + next, found + count);
        // Without a branch, which could not be predicted.
        for (const unsigned j : graph_.neighbours(found[next])) {
          found[count] = j;
          count += std::exchange(is_new[j], 0);
        }
        // A node's earliest neighbour is the one that found it.
        bandwidth = std::max(bandwidth, count - 1 - next);
      }
    }
    levels.bandwidth = bandwidth;
    levels.nodes = large_vector<unsigned>(levels.starts.back());
    std::copy_n(found, levels.nodes.size(), levels.nodes.begin());
    for (const unsigned node : levels.nodes) is_new[node] = 1;
    return levels;
  }

 private:
  const graph& graph_;
  std::vector<unsigned char> is_new_;
  node_list found_;
};

class searcher {
 public:
  explicit searcher(const graph& searched) : graph_(searched) { searches_.emplace_back(searched); }

  /// Passes the structure of each root to `take`, in order, until that returns false. The roots lie in a component of
  /// `size` nodes; a large one is searched from several at once.
  template <class Take>
  void from_each(const node_list& roots, std::size_t size, Take take) {
    constexpr std::size_t least_size = 8192, most_threads = 16;
    const std::size_t threads = size < least_size ? 1 : std::min(most_threads, ocl::detail::processor_count());
    for (std::size_t done = 0; done < roots.size(); done += threads) {
      std::vector<level_structure> found(std::min(threads, roots.size() - done));
      while (searches_.size() < found.size()) searches_.emplace_back(graph_);
      for_each_in_parallel(found.size(), [&](std::size_t k) { found[k] = searches_[k].levels_from(roots[done + k]); });
      for (level_structure& levels : found) {
        if (!take(std::move(levels))) return;
      }
    }
  }

  /// Two structures of one depth whose roots lie in each other's last levels (Gibbs, Poole and Stockmeyer, 1976). Only
  /// a few roots are tried, a few times over, and so the far one may be deeper.
  std::pair<level_structure, level_structure> diameter_from(unsigned start) {
    constexpr int most_rounds = 6;
    level_structure near = searches_[0].levels_from(start);
    for (int round = 1;; ++round) {
      level_structure far;
      from_each(candidates_among(near[near.count() - 1]), near.nodes.size(), [&](level_structure&& tried) {
        if (tried.count() > far.count() || (tried.count() == far.count() && tried.width() < far.width()))
          far = std::move(tried);
        return far.count() <= near.count();
      });
      if (far.count() == near.count() || round == most_rounds) return {std::move(near), std::move(far)};
      near = std::move(far);
    }
  }

 private:
  // One node for each of the lowest degrees.
  node_list candidates_among(node_range level) const {
    constexpr std::size_t most = 5;
    node_list nodes;
    for (const unsigned node : level) {
      const std::size_t degree = graph_.degree(node);
      const auto place =
          std::find_if(nodes.begin(), nodes.end(), [&](unsigned n) { return graph_.degree(n) >= degree; });
      if (place != nodes.end() && graph_.degree(*place) == degree) {
        *place = std::min(*place, node);
      } else {
        nodes.insert(place, node);
        if (nodes.size() > most) nodes.pop_back();
      }
    }
    return nodes;
  }

  const graph& graph_;
  std::vector<breadth_first_search> searches_;
};

/// The new index of each node. `order_of(start)` gives the component of a node of its lowest degree, in its new order.
template <class Order>
node_list numbered_by_components(const graph& numbered, Order order_of) {
  node_list new_index = large_vector(numbered.size(), none);
  unsigned next = 0;
  for (const unsigned start : numbered.by_degree()) {
    if (new_index[start] != none) continue;
    if (numbered.degree(start) == 0) {
      new_index[start] = next++;
    } else {
      for (const unsigned node : order_of(start)) new_index[node] = next++;
    }
  }
  return new_index;
}

}  // namespace danube::detail::reordering
