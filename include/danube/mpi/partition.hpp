// Which rank has which rows: each has a range of consecutive ones, in the order of the ranks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/mpi/communicator.hpp"
#include "danube/mpi/distribution.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {
namespace detail {

class row_ranges final : public team_distribution {
 public:
  /// The one object for these ranges.
  static const row_ranges& of(const communicator& ranks, std::vector<global_index> starts) {
    static const row_ranges* newest = nullptr;
    for (const row_ranges* known = newest; known != nullptr; known = known->older_) {
      if (known->ranks == ranks && known->starts == starts) return *known;
    }
    return *(newest = new row_ranges(ranks, std::move(starts), newest));
  }

  const communicator ranks;
  /// The first row of each rank, and then the number of rows.
  const std::vector<global_index> starts;

 private:
  row_ranges(const communicator& members, std::vector<global_index> firsts, const row_ranges* older)
      : team_distribution(members.team()), ranks(members), starts(std::move(firsts)), older_(older) {
    first = starts[static_cast<std::size_t>(ranks.rank())];
    total = starts.back();
  }

  const row_ranges* older_;
};

}  // namespace detail

/// A handle of one word. Partitions with the same ranges are equal, however they were made.
class partition {
 public:
  /// Shares as equal as whole blocks allow. All ranks must call it, with the same numbers.
  static partition evenly(global_index rows, const communicator& ranks = {}, std::size_t block = 1) {
    return ranks.together([&] {
      if (block == 0) detail::fail<std::invalid_argument>("the block size must be positive");
      const global_index blocks = rows / block, share = blocks / ranks.count(), spare = blocks % ranks.count();
      const auto rank = static_cast<global_index>(ranks.rank());
      const global_index rest = rank + 1 == ranks.count() ? rows % block : 0;
      const partition made = by_own_rows((share + (rank < spare ? 1 : 0)) * block + rest, ranks);
      if (ranks.min(rows) != ranks.max(rows))
        detail::fail<std::invalid_argument>("the number of rows must be the same on all ranks");
      return made;
    });
  }

  /// Each rank says how many rows it has, which may be none. All ranks must call it.
  static partition by_own_rows(std::size_t rows, const communicator& ranks = {}) {
    return ranks.together([&] {
      std::vector<global_index> starts{0};
      for (const std::size_t count : ranks.all_gather(std::vector<std::size_t>{rows})) {
        if (count > INT64_MAX - starts.back()) detail::fail<std::length_error>("a partition has fewer than 2^63 rows");
        starts.push_back(starts.back() + count);
      }
      return partition(detail::row_ranges::of(ranks, std::move(starts)));
    });
  }

  /// That of a distributed vector or vector expression.
  template <class X, detail::require_rank<X, 1> = 0>
  static partition of(const X& x) {
    const detail::distribution* const spread = x.as_tree()->extent().spread;
    if (spread == nullptr) detail::fail<std::invalid_argument>("the vector is not distributed");
    return partition(static_cast<const detail::row_ranges&>(*spread));
  }

  const communicator& ranks() const { return ranges_->ranks; }
  global_index global_size() const { return ranges_->total; }
  /// This rank's first row, and its number of rows.
  global_index first() const { return ranges_->first; }
  std::size_t size() const { return size(ranks().rank()); }
  bool owns(global_index row) const { return row - first() < size(); }

  global_index first(int rank) const { return ranges_->starts[ranks().checked(rank)]; }
  std::size_t size(int rank) const { return ranges_->starts[ranks().checked(rank) + 1] - first(rank); }
  int owner(global_index row) const {
    detail::require_index("row", row, global_size());
    const std::vector<global_index>& starts = ranges_->starts;
    return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), row) - starts.begin()) - 1;
  }

  friend bool operator==(const partition& a, const partition& b) { return a.ranges_ == b.ranges_; }
  friend bool operator!=(const partition& a, const partition& b) { return a.ranges_ != b.ranges_; }

  // For the library

  scheduler::shape shape() const { return {1, size(), 1, ranges_}; }

 private:
  explicit partition(const detail::row_ranges& ranges) : ranges_(&ranges) {}

  const detail::row_ranges* ranges_;
};

}  // namespace danube::mpi
DANUBE_COLD_END
