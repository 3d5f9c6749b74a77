// The undirected graph of a sparse pattern, its level structures, and the ends of its pseudo-diameters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "danube/support/attributes.hpp"

namespace danube::detail::reordering {

using node_list = std::vector<unsigned>;
inline constexpr unsigned none = UINT32_MAX;

struct node_range {
  const unsigned *first, *last;

  const unsigned* begin() const { return first; }
  const unsigned* end() const { return last; }
  std::size_t size() const { return static_cast<std::size_t>(last - first); }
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

  /// `produce(add)` calls `add(list, node)`, in the same way twice. Each list keeps that order.
  template <class Produce>
  static packed_lists collect(std::size_t count, Produce produce) {
    packed_lists made{std::vector<std::size_t>(count + 2), {}};
    produce([&](std::size_t list, unsigned /*node*/) { ++made.starts[list + 2]; });
    std::partial_sum(made.starts.begin(), made.starts.end(), made.starts.begin());
    made.nodes.resize(made.starts.back());
    produce([&](std::size_t list, unsigned node) { made.nodes[made.starts[list + 1]++] = node; });
    made.starts.pop_back();
    return made;
  }
};

/// i and j are neighbours if they differ and (i, j) or (j, i) is in the pattern.
class graph {
 public:
  explicit graph(const packed_lists& rows) {
    const packed_lists distinct = symmetric_closure(rows);
    const std::size_t size = rows.count();
    by_degree_ = packed_lists::collect(size, [&](auto add) {
                   for (unsigned i = 0; i < size; ++i) add(distinct[i].size(), i);
                 }).nodes;
    neighbours_ = packed_lists::collect(size, [&](auto add) {
      for (const unsigned& i : by_degree_) {
        distinct.look_ahead(&i, by_degree_.data() + size);
        for (const unsigned j : distinct[i]) add(j, i);
      }
    });
  }

  std::size_t size() const { return by_degree_.size(); }
  std::size_t degree(unsigned node) const { return neighbours_[node].size(); }
  /// Both in the order of ascending degree, and of index among equal degrees.
  node_range neighbours(unsigned node) const { return neighbours_[node]; }
  DANUBE_TRIVIAL void look_ahead(const unsigned* next, const unsigned* end) const { neighbours_.look_ahead(next, end); }
  const node_list& by_degree() const { return by_degree_; }

  bool precedes(unsigned a, unsigned b) const { return std::pair(degree(a), a) < std::pair(degree(b), b); }

  /// Picking a large part of the nodes from all of them takes less than comparing.
  void sort_by_degree(node_list& nodes) const {
    if (nodes.size() < size() / 16)
      return std::sort(nodes.begin(), nodes.end(), [&](unsigned a, unsigned b) { return precedes(a, b); });
    std::vector<unsigned char> is_given(size());
    for (const unsigned node : nodes) is_given[node] = 1;
    std::copy_if(by_degree_.begin(), by_degree_.end(), nodes.begin(), [&](unsigned node) { return is_given[node]; });
  }

 private:
  static packed_lists symmetric_closure(const packed_lists& rows) {
    const std::size_t size = rows.count();
    const packed_lists columns = packed_lists::collect(size, [&](auto add) {
      for (unsigned i = 0; i < size; ++i) {
        for (const unsigned j : rows[i]) add(j, i);
      }
    });
    packed_lists both{std::vector<std::size_t>(size + 1), node_list(2 * rows.nodes.size() + 1)};
    node_list seen_from(size, none);
    std::size_t count = 0;
    for (unsigned i = 0; i < size; ++i) {
      seen_from[i] = i;
      for (const node_range& line : {rows[i], columns[i]}) {
        for (const unsigned j : line) {
          both.nodes[count] = j;
          count += std::exchange(seen_from[j], i) != i ? 1U : 0U;
        }
      }
      both.starts[i + 1] = count;
    }
    both.nodes.resize(count);
    return both;
  }

  packed_lists neighbours_;
  node_list by_degree_;
};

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
class searcher {
 public:
  explicit searcher(const graph& searched)
      : graph_(searched), is_new_(searched.size(), 1), found_(searched.size() + 1) {}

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
    levels.nodes.assign(found, found + levels.starts.back());
    for (const unsigned node : levels.nodes) is_new[node] = 1;
    return levels;
  }

  /// Two structures of one depth whose roots lie in each other's last levels (Gibbs, Poole and Stockmeyer, 1976). Only
  /// a few roots are tried, a few times over, and so the far one may be deeper.
  std::pair<level_structure, level_structure> diameter_from(unsigned start) {
    constexpr int most_rounds = 6;
    level_structure near = levels_from(start);
    for (int round = 1;; ++round) {
      level_structure far;
      for (const unsigned root : candidates_among(near[near.count() - 1])) {
        level_structure tried = levels_from(root);
        if (tried.count() > far.count() || (tried.count() == far.count() && tried.width() < far.width()))
          far = std::move(tried);
        if (far.count() > near.count()) break;
      }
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
  std::vector<unsigned char> is_new_;
  node_list found_;
};

/// The new index of each node. `order_of(start)` gives the component of a node of its lowest degree, in its new order.
template <class Order>
node_list numbered_by_components(const graph& numbered, Order order_of) {
  node_list new_index(numbered.size(), none);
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
