// A fill-reducing order: approximate minimum degree (P. Amestoy, T. Davis and I. Duff, 1996).
//
// In the quotient graph an eliminated node lives on as an element, which stands for the clique of its variables.
// Variables with the same neighbours are merged into one of greater weight.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace danube::detail {

template <class Unused>
class quotient_graph {
  using list = std::vector<unsigned>;

 public:
  quotient_graph(const list& offsets, const list& columns)
      : nodes_(offsets.size() - 1), first_of_degree_(nodes_.size() + 1, none) {
    for (unsigned i = 0; i < nodes_.size(); ++i) {
      for (unsigned k = offsets[i]; k < offsets[i + 1]; ++k) {
        if (columns[k] == i) continue;
        nodes_[i].variables.push_back(columns[k]);
        nodes_[columns[k]].variables.push_back(i);
      }
    }
    // Dense rows would make the time quadratic, and belong at the end anyway.
    const double dense = std::max(16.0, 10 * std::sqrt(static_cast<double>(nodes_.size())));
    for (unsigned i = 0; i < nodes_.size(); ++i) {
      ++stamp_;
      keep_if(nodes_[i].variables, [&](unsigned j) { return std::exchange(nodes_[j].mark, stamp_) != stamp_; });
      if (static_cast<double>(nodes_[i].variables.size()) <= dense) continue;
      dense_.push_back(i);
      retire(i);
    }
    for (unsigned i = 0; i < nodes_.size(); ++i) {
      if (!is_variable(i)) continue;
      keep_if(nodes_[i].variables, [&](unsigned j) { return is_variable(j); });
      nodes_[i].degree = static_cast<unsigned>(nodes_[i].variables.size());
      enqueue(i);
    }
  }

  list order() && {
    while (weight_left() > 0) {
      while (first_of_degree_[least_degree_] == none) ++least_degree_;
      eliminate(first_of_degree_[least_degree_]);
    }
    order_.insert(order_.end(), dense_.begin(), dense_.end());
    return std::move(order_);
  }

 private:
  static constexpr unsigned none = UINT32_MAX;
  enum class role : std::uint8_t { variable, element, gone };

  struct node {
    list variables, elements;
    std::size_t mark = 0;
    unsigned weight = 1;
    unsigned degree = 0;   // of a variable, a bound on the weight of its neighbours; of an element, its weight
    unsigned outside = 0;  // of an element, its weight outside the newest element
    unsigned previous = none, next = none;            // among the variables of its degree
    unsigned next_merged = none, last_merged = none;  // the chain of variables that it stands for
    role kind = role::variable;
  };

  template <class Keep>
  static void keep_if(list& entries, Keep keep) {
    std::size_t kept = 0;
    for (const unsigned entry : entries) {
      if (keep(entry)) entries[kept++] = entry;
    }
    entries.resize(kept);
  }

  bool is_variable(unsigned i) const { return nodes_[i].kind == role::variable; }
  unsigned weight_left() const { return static_cast<unsigned>(nodes_.size() - dense_.size() - order_.size()); }

  void retire(unsigned i) {
    nodes_[i].kind = role::gone;
    list().swap(nodes_[i].variables);
    list().swap(nodes_[i].elements);
  }

  void enqueue(unsigned i) {
    node& own = nodes_[i];
    own.previous = none;
    own.next = std::exchange(first_of_degree_[own.degree], i);
    if (own.next != none) nodes_[own.next].previous = i;
    least_degree_ = std::min(least_degree_, own.degree);
  }

  void dequeue(unsigned i) {
    const node& own = nodes_[i];
    (own.previous == none ? first_of_degree_[own.degree] : nodes_[own.previous].next) = own.next;
    if (own.next != none) nodes_[own.next].previous = own.previous;
  }

  void emit(unsigned i) {
    for (unsigned merged = i; merged != none; merged = nodes_[merged].next_merged) order_.push_back(merged);
    retire(i);
  }

  void eliminate(unsigned pivot) {
    dequeue(pivot);
    list clique = absorb_neighbours(pivot);
    emit(pivot);
    weigh_elements_outside(clique);
    hashes_.clear();
    for (const unsigned i : clique) prune(i, pivot);
    merge_twins();
    keep_if(clique, [&](unsigned i) { return is_variable(i); });
    unsigned weight = 0;
    for (const unsigned i : clique) weight += nodes_[i].weight;
    for (const unsigned i : clique) {
      nodes_[i].degree = std::min(nodes_[i].degree, weight_left() - weight) + weight - nodes_[i].weight;
      enqueue(i);
    }
    nodes_[pivot].kind = role::element;
    nodes_[pivot].degree = weight;
    nodes_[pivot].variables.swap(clique);
  }

  // Returns the variables that the pivot reaches, and marks them.
  list absorb_neighbours(unsigned pivot) {
    list clique;
    nodes_[pivot].mark = ++stamp_;
    const auto take = [&](const list& variables) {
      for (const unsigned i : variables) {
        if (!is_variable(i) || std::exchange(nodes_[i].mark, stamp_) == stamp_) continue;
        clique.push_back(i);
        dequeue(i);
      }
    };
    take(nodes_[pivot].variables);
    for (const unsigned element : nodes_[pivot].elements) {
      take(nodes_[element].variables);
      retire(element);
    }
    return clique;
  }

  void weigh_elements_outside(const list& clique) {
    for (const unsigned i : clique) {
      for (const unsigned e : nodes_[i].elements) {
        node& element = nodes_[e];
        if (std::exchange(element.mark, stamp_) != stamp_) element.outside = element.degree;
        element.outside -= nodes_[i].weight;
      }
    }
  }

  // Drops the neighbours that the new element covers, and bounds the weight of the others. With no others the variable
  // is eliminated at once.
  void prune(unsigned i, unsigned pivot) {
    node& own = nodes_[i];
    std::size_t degree = 0;
    unsigned hash = 0;
    const auto count = [&](unsigned neighbour, unsigned weight) {
      degree += weight;
      hash += neighbour;
      return true;
    };
    keep_if(own.elements, [&](unsigned e) {
      if (nodes_[e].kind == role::element && nodes_[e].outside == 0) retire(e);
      return nodes_[e].kind == role::element && count(e, nodes_[e].outside);
    });
    keep_if(own.variables,
            [&](unsigned j) { return is_variable(j) && nodes_[j].mark != stamp_ && count(j, nodes_[j].weight); });
    if (degree == 0) return emit(i);
    own.degree = static_cast<unsigned>(std::min<std::size_t>(own.degree, degree));
    own.elements.push_back(pivot);
    hashes_.push_back(std::uint64_t{hash} << 32U | i);
  }

  void merge_twins() {
    std::sort(hashes_.begin(), hashes_.end());
    for (std::size_t a = 0; a < hashes_.size(); ++a) {
      const auto i = static_cast<unsigned>(hashes_[a]);
      for (std::size_t b = a + 1; is_variable(i) && b < hashes_.size() && hashes_[b] >> 32U == hashes_[a] >> 32U; ++b) {
        const auto j = static_cast<unsigned>(hashes_[b]);
        if (!is_variable(j) || !are_same(nodes_[i].elements, nodes_[j].elements) ||
            !are_same(nodes_[i].variables, nodes_[j].variables)) {
          continue;
        }
        nodes_[last_merged(i)].next_merged = j;
        nodes_[i].last_merged = last_merged(j);
        nodes_[i].weight += nodes_[j].weight;
        retire(j);
      }
    }
  }

  unsigned last_merged(unsigned i) const { return nodes_[i].last_merged == none ? i : nodes_[i].last_merged; }

  bool are_same(const list& a, const list& b) {
    if (a.size() != b.size()) return false;
    ++stamp_;
    for (const unsigned i : a) nodes_[i].mark = stamp_;
    return std::all_of(b.begin(), b.end(), [&](unsigned i) { return nodes_[i].mark == stamp_; });
  }

  std::vector<node> nodes_;
  list first_of_degree_, dense_, order_;
  std::vector<std::uint64_t> hashes_;  // of each variable's neighbours, above its index
  std::size_t stamp_ = 0;
  unsigned least_degree_ = 0;
};

/// The indices of a square pattern, which is made symmetric first, in the order in which to eliminate them.
template <class Unused = void>
std::vector<unsigned> minimum_degree_order(const std::vector<unsigned>& offsets, const std::vector<unsigned>& columns) {
  return quotient_graph<Unused>(offsets, columns).order();
}

}  // namespace danube::detail
