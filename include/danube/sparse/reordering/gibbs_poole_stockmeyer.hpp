// The ordering of N. Gibbs, W. Poole and P. Stockmeyer (1976). It merges the level structures of both ends of a
// pseudo-diameter into a narrower one, and numbers that level by level.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "danube/sparse/reordering/level_structure.hpp"

namespace danube::detail::reordering {

class gibbs_poole_stockmeyer {
 public:
  static node_list new_indices(const graph& pattern) {
    gibbs_poole_stockmeyer method(pattern);
    return numbered_by_components(pattern, [&](unsigned start) { return method.order_of(start); });
  }

 private:
  explicit gibbs_poole_stockmeyer(const graph& pattern)
      : graph_(pattern), search_(pattern), level_(large_vector(pattern.size(), none)), is_taken_(pattern.size()) {
    for (node_list& levels : choices_) levels = large_vector<unsigned>(pattern.size());
  }

  node_list order_of(unsigned start) {
    auto [near, far] = search_.diameter_from(start);
    if (far.count() != near.count()) return std::move(far.nodes);
    if (graph_.degree(far.root()) < graph_.degree(near.root())) std::swap(near, far);
    const auto depth = static_cast<unsigned>(near.count());
    for (unsigned level = 0; level < depth; ++level) {
      for (const unsigned node : near[level]) choices_[0][node] = level;
      for (const unsigned node : far[level]) choices_[1][node] = depth - 1 - level;
    }
    merge_levels(near.nodes, depth, far.width() < near.width());
    return numbered_by_levels(near.nodes, depth);
  }

  // A node on whose level both structures agree keeps it. The others form pieces, each of which follows one structure:
  // the one that keeps the levels narrower, the largest piece choosing first.
  void merge_levels(const node_list& component, unsigned depth, bool prefers_far) {
    std::vector<std::size_t> widths(depth);
    for (const unsigned node : component) {
      if (choices_[0][node] == choices_[1][node]) ++widths[level_[node] = choices_[0][node]];
    }
    const packed_lists pieces = undecided_pieces(component);
    std::vector<std::size_t> by_size(pieces.count());
    std::iota(by_size.begin(), by_size.end(), std::size_t{0});
    std::stable_sort(by_size.begin(), by_size.end(),
                     [&](std::size_t a, std::size_t b) { return pieces[a].size() > pieces[b].size(); });
    for (const std::size_t piece : by_size) {
      std::size_t widest[2] = {};
      for (int side = 0; side < 2; ++side) {
        for (const unsigned node : pieces[piece]) widest[side] = std::max(widest[side], ++widths[choices_[side][node]]);
        for (const unsigned node : pieces[piece]) --widths[choices_[side][node]];
      }
      const node_list& chosen = choices_[widest[1] < widest[0] || (widest[1] == widest[0] && prefers_far) ? 1 : 0];
      for (const unsigned node : pieces[piece]) ++widths[level_[node] = chosen[node]];
    }
  }

  // Marks their nodes with level 0.
  packed_lists undecided_pieces(const node_list& component) {
    packed_lists pieces;
    const auto take = [&](unsigned node) {
      if (level_[node] != none) return;
      level_[node] = 0;
      pieces.nodes.push_back(node);
    };
    for (const unsigned first : component) {
      take(first);
      for (std::size_t next = pieces.starts.back(); next < pieces.nodes.size(); ++next) {
        graph_.look_ahead(&pieces.nodes[next], pieces.nodes.data() + pieces.nodes.size());
        for (const unsigned node : graph_.neighbours(pieces.nodes[next])) take(node);
      }
      if (pieces.nodes.size() > pieces.starts.back()) pieces.close_list();
    }
    return pieces;
  }

  // A level begins with the neighbours of the one before, goes on with its own nodes' neighbours, and takes the node of
  // lowest degree whenever those run out.
  node_list numbered_by_levels(node_list& component, unsigned depth) {
    node_list order;
    order.reserve(component.size());
    const auto take = [&](unsigned node, unsigned level) {
      if (level_[node] == level && std::exchange(is_taken_[node], char{1}) == 0) order.push_back(node);
    };
    take(component[0], 0);
    graph_.sort_by_degree(component);
    const packed_lists levels =
        packed_lists::collect(depth, {component.size(), component.size()}, [&](unsigned first, unsigned end, auto add) {
          for (unsigned k = first; k < end; ++k) add(level_[component[k]], component[k]);
        });
    for (unsigned level = 0; level < depth; ++level) {
      std::size_t next = levels.starts[level == 0 ? 0 : level - 1];
      for (const unsigned fresh : levels[level]) {
        for (; next < order.size(); ++next) {
          graph_.look_ahead(&order[next], order.data() + order.size());
          for (const unsigned node : graph_.neighbours(order[next])) take(node, level);
        }
        take(fresh, level);
      }
    }
    return order;
  }

  const graph& graph_;
  searcher search_;
  /// Each node's level in the structure of either end, both counted from the near one.
  node_list choices_[2];
  node_list level_;
  std::vector<char> is_taken_;
};

}  // namespace danube::detail::reordering
