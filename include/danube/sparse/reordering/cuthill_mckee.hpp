// The ordering of E. Cuthill and J. McKee (1969): breadth first, with neighbours by ascending degree.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "danube/sparse/reordering/level_structure.hpp"

namespace danube::detail::reordering {

/// Up to `most` nodes, evenly spread over the list, whose degree is within the share `reach` of the range of degrees.
inline node_list low_degree_roots(const graph& pattern, const node_list& component, double reach, std::size_t most) {
  if (most == 0) return {};
  const auto [lowest, highest] = std::minmax_element(component.begin(), component.end(),
                                                     [&](unsigned a, unsigned b) { return pattern.precedes(a, b); });
  const std::size_t least = pattern.degree(*lowest);
  const auto bound = least + static_cast<std::size_t>(reach * static_cast<double>(pattern.degree(*highest) - least));
  node_list roots;
  for (const unsigned node : component) {
    if (pattern.degree(node) <= bound) roots.push_back(node);
  }
  if (roots.size() <= most) return roots;
  node_list spread(most);
  for (std::size_t k = 0; k < most; ++k) spread[k] = roots[(2 * k + 1) * roots.size() / (2 * most)];
  return spread;
}

/// Each component takes the narrowest ordering among those from the ends of a pseudo-diameter and from further roots.
inline node_list cuthill_mckee(const graph& pattern, double reach, std::size_t further_roots) {
  searcher search(pattern);
  return numbered_by_components(pattern, [&](unsigned start) {
    auto ends = search.diameter_from(start);
    level_structure best = std::move(ends.first);
    const auto consider = [&](level_structure&& levels) {
      if (levels.bandwidth < best.bandwidth) best = std::move(levels);
      return true;
    };
    consider(std::move(ends.second));
    search.from_each(low_degree_roots(pattern, best.nodes, reach, further_roots), best.nodes.size(), consider);
    return std::move(best.nodes);
  });
}

}  // namespace danube::detail::reordering
