// The row permutation that maximises the product of the diagonal's magnitudes, and the scaling that comes with it
// (I. Duff and J. Koster, 2001). It is an assignment problem on logarithms, solved by shortest augmenting paths.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "danube/sparse/host_csr.hpp"

namespace danube::detail {

/// With row i times exp(`log_row_scale[i]`) and column j likewise, the entries (`row_of[j]`, j) have magnitude 1 and no
/// entry has more. That holds only if no row is `unmatched`; such rows, which make the matrix singular whatever its
/// values, get the columns that are left over.
struct matching {
  std::vector<unsigned> row_of;
  std::vector<double> log_row_scale, log_column_scale;
  std::size_t unmatched = 0;
};

/// The logarithms of the scales are the dual variables: an entry's cost less those of its row and column is never
/// negative, and is zero if the entry is matched.
template <class Unused>
class assignment_search {
 public:
  /// Entries of infinite cost count as absent.
  assignment_search(const std::vector<unsigned>& offsets, const std::vector<unsigned>& columns,
                    std::vector<double> costs)
      : offsets_(offsets), columns_(columns), costs_(std::move(costs)), size_(offsets.size() - 1) {}

  matching run() && {
    start_duals();
    for (unsigned i = 0; i < size_; ++i) match_if_free(i);
    for (unsigned i = 0; i < size_; ++i) {
      if (column_of_[i] == none) augment(i);
    }
    std::size_t unmatched = 0;
    for (unsigned i = 0, j = 0; i < size_; ++i) {
      if (column_of_[i] != none) continue;
      while (row_of_[j] != none) ++j;
      row_of_[j] = i;
      ++unmatched;
    }
    return {std::move(row_of_), std::move(row_dual_), std::move(column_dual_), unmatched};
  }

 private:
  static constexpr unsigned none = UINT32_MAX;
  static constexpr auto is_farther = [](const auto& a, const auto& b) { return a > b; };

  double slack(unsigned i, unsigned k) const { return costs_[k] - row_dual_[i] - column_dual_[columns_[k]]; }

  void start_duals() {
    for (unsigned i = 0; i < size_; ++i) {
      double least = HUGE_VAL;
      for (unsigned k = offsets_[i]; k < offsets_[i + 1]; ++k) least = std::min(least, costs_[k]);
      row_dual_[i] = least == HUGE_VAL ? 0 : least;
      for (unsigned k = offsets_[i]; k < offsets_[i + 1]; ++k)
        column_dual_[columns_[k]] = std::min(column_dual_[columns_[k]], costs_[k] - row_dual_[i]);
    }
    std::replace(column_dual_.begin(), column_dual_.end(), HUGE_VAL, 0.0);
  }

  // Among equals the diagonal is preferred, which keeps a symmetric pattern so.
  void match_if_free(unsigned i) {
    unsigned chosen = none;
    for (unsigned k = offsets_[i]; k < offsets_[i + 1]; ++k) {
      const unsigned j = columns_[k];
      if (row_of_[j] == none && slack(i, k) <= 0 && (chosen == none || j == i)) chosen = j;
    }
    if (chosen != none) row_of_[column_of_[i] = chosen] = i;
  }

  // Dijkstra's search from a row to the nearest free column, which it returns.
  unsigned search(unsigned root) {
    unsigned goal = none;
    double to_goal = HUGE_VAL, so_far = 0;
    heap_.clear();
    for (unsigned i = root; i != none;) {
      for (unsigned k = offsets_[i]; k < offsets_[i + 1]; ++k) {
        const unsigned j = columns_[k];
        const double distance = so_far + std::max(slack(i, k), 0.0);
        if (!(distance < distance_[j] && distance < to_goal)) continue;
        if (distance_[j] == HUGE_VAL) reached_.push_back(j);
        distance_[j] = distance;
        reached_from_[j] = i;
        if (row_of_[j] == none) {
          goal = j;
          to_goal = distance;
        } else {
          heap_.emplace_back(distance, j);
          std::push_heap(heap_.begin(), heap_.end(), is_farther);
        }
      }
      for (i = none; i == none && !heap_.empty() && heap_.front().first < to_goal; heap_.pop_back()) {
        std::pop_heap(heap_.begin(), heap_.end(), is_farther);
        so_far = heap_.back().first;
        if (so_far == distance_[heap_.back().second]) i = row_of_[heap_.back().second];
      }
    }
    return goal;
  }

  void augment(unsigned root) {
    reached_.clear();
    const unsigned goal = search(root);
    if (goal == none) {
      // No later path can lead through these columns either.
      for (const unsigned j : reached_) distance_[j] = -1;
      return;
    }
    const double length = distance_[goal];
    row_dual_[root] += length;
    for (const unsigned j : reached_) {
      const double gain = length - std::exchange(distance_[j], HUGE_VAL);
      if (gain <= 0) continue;
      column_dual_[j] -= gain;
      row_dual_[row_of_[j]] += gain;
    }
    for (unsigned j = goal; j != none;) {
      row_of_[j] = reached_from_[j];
      std::swap(j, column_of_[row_of_[j]]);
    }
  }

  const std::vector<unsigned>&offsets_, &columns_;
  std::vector<double> costs_;
  std::size_t size_;
  std::vector<unsigned> row_of_ = std::vector<unsigned>(size_, none), column_of_ = row_of_, reached_from_ = row_of_;
  std::vector<double> distance_ = std::vector<double>(size_, HUGE_VAL), row_dual_ = distance_, column_dual_ = distance_;
  std::vector<unsigned> reached_;
  std::vector<std::pair<double, unsigned>> heap_;
};

/// A is square. Zeros, and entries that are not finite, are never matched.
template <class T>
matching max_product_matching(const host_csr<T>& A) {
  std::vector<double> costs(A.values.size());
  for (std::size_t k = 0; k < costs.size(); ++k) {
    const double cost = -std::log(static_cast<double>(std::abs(A.values[k])));
    costs[k] = std::isfinite(cost) ? cost : HUGE_VAL;
  }
  return assignment_search<T>(A.offsets, A.columns, std::move(costs)).run();
}

}  // namespace danube::detail
