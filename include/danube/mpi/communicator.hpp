// The ranks that share distributed objects, and their collective operations on host data.
#pragma once

#include <cstddef>
#include <numeric>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/mpi/team.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {
namespace detail {

template <class Item>
std::vector<Item> joined(const std::vector<std::vector<Item>>& lists) {
  std::vector<Item> all;
  for (const std::vector<Item>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace detail

/// A handle of one word. The library communicates on duplicates, so its messages never meet the program's. All ranks
/// must call the members that communicate, and the first constructor for their group.
class communicator {
 public:
  communicator(MPI_Comm ranks = MPI_COMM_WORLD) : team_(&detail::team::of(ranks)) {}

  int rank() const { return team_->rank(); }
  int size() const { return team_->size(); }
  const traffic& sent() const { return team_->sent(); }

  /// Returns `work()` on all ranks, or throws a `shared_error` on all if it throws on any. The work may communicate.
  template <class Work>
  auto together(const Work& work) const {
    if constexpr (std::is_void_v<decltype(work())>) {
      team_->guarded([&] {
        work();
        team_->meet();
      });
    } else {
      std::optional<decltype(work())> result;
      together([&] { result.emplace(work()); });
      return std::move(*result);
    }
  }

  /// Of floating-point numbers or 64-bit integers. The result has the same bits on all ranks.
  template <class T>
  T sum(T own) const {
    return reduced(scheduler::op::sum, own);
  }
  template <class T>
  T max(T own) const {
    static_assert(!is_complex_v<T>, "complex numbers have no order");
    return reduced(scheduler::op::max, own);
  }
  template <class T>
  T min(T own) const {
    static_assert(!is_complex_v<T>, "complex numbers have no order");
    return reduced(scheduler::op::min, own);
  }
  /// Replaces each number by its sum, in one all-reduce.
  template <class T>
  void sum_each(std::vector<T>& numbers) const {
    reduce(scheduler::op::sum, numbers.data(), numbers.size());
  }
  bool any(bool own) const { return max<std::int64_t>(own ? 1 : 0) != 0; }

  /// The items of all ranks, in the order of the ranks.
  template <class Item>
  std::vector<Item> all_gather(const std::vector<Item>& own) const {
    static_assert(std::is_trivially_copyable_v<Item>);
    std::vector<Item> all;
    team_->guarded([&] {
      const std::size_t own_bytes = own.size() * sizeof(Item);
      std::vector<std::size_t> bytes(count());
      team_->all_gather(&own_bytes, bytes.data(), std::vector<std::size_t>(count(), sizeof own_bytes));
      all.resize(std::accumulate(bytes.begin(), bytes.end(), std::size_t{0}) / sizeof(Item));
      team_->all_gather(own.data(), all.data(), bytes);
    });
    return all;
  }

  /// The same on the root, and nothing on the others.
  template <class Item>
  std::vector<Item> gather(std::vector<Item> own, int root = 0) const {
    return together([&] {
      std::vector<std::vector<Item>> outgoing(count());
      outgoing[checked(root)].swap(own);
      return detail::joined(all_to_all(std::move(outgoing)));
    });
  }

  /// Sends `outgoing[r]` to rank r, and returns what each rank has sent to this one.
  template <class Item>
  std::vector<std::vector<Item>> all_to_all(std::vector<std::vector<Item>> outgoing) const {
    static_assert(std::is_trivially_copyable_v<Item>);
    std::vector<std::vector<Item>> incoming;
    team_->guarded([&] {
      if (outgoing.size() != count()) detail::fail<std::invalid_argument>("all_to_all needs a list for each rank");
      incoming.resize(count());
      incoming[static_cast<std::size_t>(rank())].swap(outgoing[static_cast<std::size_t>(rank())]);
      std::vector<std::uint64_t> sending, arriving(count());
      for (const std::vector<Item>& items : outgoing) sending.push_back(items.size());
      team_->when_all_are_here([&](MPI_Comm ranks) {
        return MPI_Alltoall(sending.data(), 1, MPI_UINT64_T, arriving.data(), 1, MPI_UINT64_T, ranks);
      });
      std::vector<detail::message> in, out;
      for (std::size_t r = 0; r < count(); ++r) {
        if (arriving[r] != 0) incoming[r].resize(arriving[r]);
        in.push_back({static_cast<int>(r), incoming[r].data(), arriving[r] * sizeof(Item)});
        out.push_back({static_cast<int>(r), outgoing[r].data(), sending[r] * sizeof(Item)});
      }
      team_->exchange(in, out);
    });
    return incoming;
  }

  friend bool operator==(const communicator& a, const communicator& b) { return a.team_ == b.team_; }
  friend bool operator!=(const communicator& a, const communicator& b) { return a.team_ != b.team_; }

  // For the library

  detail::team& team() const { return *team_; }
  std::size_t count() const { return static_cast<std::size_t>(size()); }
  std::size_t checked(int rank) const {
    if (rank < 0 || rank >= size())
      detail::fail<std::out_of_range>("rank $0 is out of range: there are $1", {rank, size()});
    return static_cast<std::size_t>(rank);
  }

 private:
  template <class T>
  T reduced(scheduler::op code, T own) const {
    reduce(code, &own, 1);
    return own;
  }

  template <class T>
  void reduce(scheduler::op code, T* numbers, std::size_t length) const {
    static_assert(!std::is_integral_v<T> || sizeof(T) == 8, "integers are reduced in 64 bits");
    team_->guarded([&] {
      std::vector<detail::total> totals;
      for (std::size_t k = 0; k < length; ++k) totals.push_back(detail::total::of(code, numbers[k]));
      team_->all_reduce(totals.data(), length);
      for (std::size_t k = 0; k < length; ++k) numbers[k] = totals[k].as<T>();
    });
  }

  detail::team* team_;
};

}  // namespace danube::mpi
DANUBE_COLD_END
