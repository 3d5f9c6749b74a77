// The undirected graph of a sparse pattern.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "danube/sparse/reordering/packed_lists.hpp"

namespace danube::detail::reordering {

/// i and j are neighbours if they differ and (i, j) or (j, i) is in the pattern.
class graph {
 public:
  explicit graph(const packed_lists& rows) {
    const std::size_t size = rows.count();
    const node_ranges ranges(size, rows.nodes.size());
    node_list degrees = large_vector<unsigned>(size);
    const packed_lists distinct = symmetric_closure(rows, ranges, degrees);
    const std::size_t highest = size == 0 ? 0 : *std::max_element(degrees.begin(), degrees.end());
    by_degree_ = packed_lists::collect(highest + 1, ranges, [&](unsigned first, unsigned end, auto add) {
                   for (unsigned i = first; i < end; ++i) add(degrees[i], i);
                 }).nodes;
    neighbours_ = packed_lists::collect(size, ranges, [&](unsigned first, unsigned end, auto add) {
      for (const unsigned* i = by_degree_.data() + first; i < by_degree_.data() + end; ++i) {
        distinct.look_ahead(i, by_degree_.data() + end);
        for (const unsigned j : node_range{distinct[*i].first, distinct[*i].first + degrees[*i]}) add(j, *i);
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
  // The neighbours of node i are the first `degrees[i]` of its list.
  static packed_lists symmetric_closure(const packed_lists& rows, const node_ranges& ranges, node_list& degrees) {
    const std::size_t size = rows.count();
    packed_lists both = packed_lists::collect(size, ranges, [&](unsigned first, unsigned end, auto add) {
      for (unsigned i = first; i < end; ++i) {
        for (const unsigned j : rows[i]) {
          if (j != i) add(i, j), add(j, i);
        }
      }
    });
    ranges.for_each([&](std::size_t /*range*/, unsigned first, unsigned end) {
      std::vector<unsigned char> is_new(size, 1);
      for (unsigned i = first; i < end; ++i) {
        unsigned* const kept = both.nodes.data() + both.starts[i];
        unsigned count = 0;
        for (const unsigned j : both[i]) {
          kept[count] = j;
          count += std::exchange(is_new[j], 0);
        }
        for (const unsigned j : node_range{kept, kept + count}) is_new[j] = 1;
        degrees[i] = count;
      }
    });
    return both;
  }

  packed_lists neighbours_;
  node_list by_degree_;
};

}  // namespace danube::detail::reordering
