// A rank's rows of a sparse matrix on the host, and the ways in which set-up moves them between ranks.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/mpi/partition.hpp"
#include "danube/sparse/host_csr.hpp"

namespace danube::mpi {

/// Compressed sparse rows with global columns, in any order. Duplicates are added.
template <class T>
struct host_rows {
  std::vector<std::size_t> offsets{0};
  std::vector<global_index> columns;
  std::vector<T> values;

  std::size_t rows() const { return offsets.size() - 1; }

  void add(global_index column, T value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_row() { offsets.push_back(columns.size()); }

  /// Appends row i of another.
  void add_row(const host_rows& other, std::size_t i) {
    for (std::size_t k = other.offsets[i]; k < other.offsets[i + 1]; ++k) add(other.columns[k], other.values[k]);
    end_row();
  }
};

template <class T>
struct entry {
  global_index row, column;
  T value;
};

namespace detail {

template <class T>
void check_rows(const host_rows<T>& A, std::size_t rows, global_index cols) {
  if (A.offsets.size() != rows + 1)
    fail<std::invalid_argument>("$0 rows need $1 offsets, not $2", {rows, rows + 1, A.offsets.size()});
  if (A.offsets[0] != 0 || !std::is_sorted(A.offsets.begin(), A.offsets.end()) || A.offsets.back() != A.values.size() ||
      A.columns.size() != A.values.size()) {
    fail<std::invalid_argument>("the offsets must ascend from 0 to the number of values, each of which has a column");
  }
  for (const global_index column : A.columns) require_index("column", column, cols);
}

/// Numbers a rank's own indices from 0, and after them its ghosts: those of other ranks that it has met.
class local_numbering {
 public:
  explicit local_numbering(const partition& owners) : first_(owners.first()), own_(owners.size()) {}

  void meet(const std::vector<global_index>& indices) {
    for (const global_index index : indices) {
      if (index - first_ >= own_) ghosts_.push_back(index);
    }
    std::sort(ghosts_.begin(), ghosts_.end());
    ghosts_.erase(std::unique(ghosts_.begin(), ghosts_.end()), ghosts_.end());
    below_ = static_cast<std::size_t>(std::lower_bound(ghosts_.begin(), ghosts_.end(), first_) - ghosts_.begin());
  }

  /// In ascending order.
  const std::vector<global_index>& ghosts() const { return ghosts_; }
  std::size_t own() const { return own_; }
  std::size_t size() const { return own_ + ghosts_.size(); }

  /// `size()` for an index that was never met.
  std::size_t local(global_index index) const {
    if (index - first_ < own_) return index - first_;
    const auto found = std::lower_bound(ghosts_.begin(), ghosts_.end(), index);
    return found != ghosts_.end() && *found == index ? own_ + static_cast<std::size_t>(found - ghosts_.begin())
                                                     : size();
  }
  global_index global(std::size_t number) const { return number < own_ ? first_ + number : ghosts_[number - own_]; }

  /// The ghosts that come before the own indices.
  std::size_t ghosts_below() const { return below_; }
  /// The place of a local number if all are ordered by their global indices.
  std::size_t ascending(std::size_t number) const {
    return number < own_ ? number + below_ : number < own_ + below_ ? number - own_ : number;
  }

 private:
  global_index first_;
  std::size_t own_, below_ = 0;
  std::vector<global_index> ghosts_;
};

/// Appends the rows with local numbers for their columns. Columns without one are left out.
template <class T>
void append_numbered(host_csr<T>& to, const host_rows<T>& from, const local_numbering& numbers) {
  to.rows += from.rows();
  to.cols = numbers.size();
  require_sparse_sizes(to.rows, to.cols, to.values.size() + from.values.size());
  to.columns.reserve(to.columns.size() + from.values.size());
  to.values.reserve(to.values.size() + from.values.size());
  for (std::size_t i = 0; i < from.rows(); ++i) {
    for (std::size_t k = from.offsets[i]; k < from.offsets[i + 1]; ++k) {
      const std::size_t column = numbers.local(from.columns[k]);
      if (column == to.cols) continue;
      to.columns.push_back(static_cast<unsigned>(column));
      to.values.push_back(from.values[k]);
    }
    to.offsets.push_back(static_cast<unsigned>(to.values.size()));
  }
}

/// Tells the owners of the ascending indices about them. Returns, for each rank, the local indices that it wants.
inline std::vector<std::vector<std::size_t>> requests_for(const std::vector<global_index>& wanted,
                                                          const partition& owners) {
  std::vector<std::vector<std::size_t>> requests(owners.ranks().count());
  for (const global_index index : wanted) {
    const int owner = owners.owner(index);
    requests[static_cast<std::size_t>(owner)].push_back(index - owners.first(owner));
  }
  return owners.ranks().all_to_all(std::move(requests));
}

/// The entries at the ascending global indices, of a vector of which each rank gives its own part.
template <class T>
std::vector<T> fetch_entries(const std::vector<T>& own, const partition& owners,
                             const std::vector<global_index>& wanted) {
  std::vector<std::vector<T>> replies;
  for (const std::vector<std::size_t>& request : requests_for(wanted, owners)) {
    std::vector<T>& reply = replies.emplace_back();
    for (const std::size_t i : request) reply.push_back(own[i]);
  }
  return joined(owners.ranks().all_to_all(std::move(replies)));
}

/// Sorts lists of entries into `count` rows, the first of which is `first`.
template <class T>
host_rows<T> rows_of(const std::vector<std::vector<entry<T>>>& lists, global_index first, std::size_t count) {
  host_rows<T> A;
  A.offsets.assign(count + 1, 0);
  for (const auto& list : lists) {
    for (const entry<T>& given : list) ++A.offsets[given.row - first + 1];
  }
  std::partial_sum(A.offsets.begin(), A.offsets.end(), A.offsets.begin());
  A.columns.resize(A.offsets.back());
  A.values.resize(A.offsets.back());
  std::vector<std::size_t> next(A.offsets);
  for (const auto& list : lists) {
    for (const entry<T>& given : list) {
      const std::size_t place = next[given.row - first]++;
      A.columns[place] = given.column;
      A.values[place] = given.value;
    }
  }
  return A;
}

struct every_entry {
  bool operator()(global_index /*row*/, global_index /*column*/, int /*asker*/) const { return true; }
};

/// The rows with the ascending global indices, with only those entries that their owner finds needed.
template <class T, class Filter = every_entry>
host_rows<T> fetch_rows(const host_rows<T>& own, const partition& owners, const std::vector<global_index>& wanted,
                        const Filter& is_needed = {}) {
  std::vector<std::vector<entry<T>>> replies;
  for (const std::vector<std::size_t>& request : requests_for(wanted, owners)) {
    const auto asker = static_cast<int>(replies.size());
    std::vector<entry<T>>& reply = replies.emplace_back();
    for (const std::size_t i : request) {
      for (std::size_t k = own.offsets[i]; k < own.offsets[i + 1]; ++k) {
        if (is_needed(owners.first() + i, own.columns[k], asker))
          reply.push_back({owners.first() + i, own.columns[k], own.values[k]});
      }
    }
  }
  replies = owners.ranks().all_to_all(std::move(replies));
  global_index place = 0;
  for (std::vector<entry<T>>& reply : replies) {
    for (entry<T>& given : reply) {
      while (wanted[place] != given.row) ++place;
      given.row = place;
    }
  }
  return rows_of(replies, 0, wanted.size());
}

/// Calls `list(send)`, where `send(entry)` gives an entry to the owner of its row. Returns this rank's rows.
template <class T, class List>
host_rows<T> collected_rows(const partition& rows, const List& list) {
  std::vector<std::vector<entry<T>>> outgoing(rows.ranks().count());
  const global_index first = rows.first(), count = rows.size();
  const int own = rows.ranks().rank();
  list([&](const entry<T>& given) {
    outgoing[static_cast<std::size_t>(given.row - first < count ? own : rows.owner(given.row))].push_back(given);
  });
  return rows_of(rows.ranks().all_to_all(std::move(outgoing)), first, count);
}

/// This rank's rows of the transpose, which are distributed as `columns`.
template <class T>
host_rows<T> transposed_rows(const host_rows<T>& A, const partition& rows, const partition& columns, bool conjugates) {
  return collected_rows<T>(columns, [&, first = rows.first()](const auto& send) {
    for (std::size_t i = 0; i < A.rows(); ++i) {
      for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
        send({A.columns[k], first + i, conjugates ? conjugated(A.values[k]) : A.values[k]});
      }
    }
  });
}

}  // namespace detail
}  // namespace danube::mpi
