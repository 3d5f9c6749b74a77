// Vectors whose entries are spread over ranks. They are ordinary vectors whose shape names a partition, which copies,
// expressions and solutions inherit.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/dense/vector.hpp"
#include "danube/mpi/partition.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {
namespace detail {

/// This rank's part of the root's entries.
template <class T>
std::vector<T> scattered(const partition& rows, const std::vector<T>& whole, int root) {
  const communicator& ranks = rows.ranks();
  std::vector<std::vector<T>> parts(ranks.count());
  const std::size_t source = ranks.checked(root);
  if (ranks.rank() == root && whole.size() != rows.global_size())
    fail<std::invalid_argument>("$0 entries were given for $1 rows", {whole.size(), rows.global_size()});
  for (int rank = 0; ranks.rank() == root && rank < ranks.size(); ++rank) {
    const T* const first = whole.data() + rows.first(rank);
    parts[ranks.checked(rank)].assign(first, first + rows.size(rank));
  }
  return std::move(ranks.all_to_all(std::move(parts))[source]);
}

}  // namespace detail

/// Zeros. All ranks must call it.
template <class T>
vector<T> make_vector(const partition& rows, const context& ctx = {}) {
  return rows.ranks().together([&] {
    vector<T> x;
    x.own(detail::allocate_zeros(element_type_of<T>(), rows.shape(), ctx));
    return x;
  });
}

/// Each rank gives its own entries.
template <class T>
vector<T> make_vector(const partition& rows, const std::vector<T>& own, const context& ctx = {}) {
  return rows.ranks().together([&] {
    if (own.size() != rows.size())
      detail::fail<std::invalid_argument>("$0 entries were given for $1 rows", {own.size(), rows.size()});
    vector<T> x = make_vector<T>(rows, ctx);
    detail::upload(x.as_view(), own.data());
    return x;
  });
}

/// This rank's entries as an ordinary vector, without a copy.
template <class T>
vector<T> local_part(const vector_base<T>& x) {
  return vector<T>(detail::with_spread(x.as_view(), nullptr));
}

/// The ordinary vectors of all ranks as one distributed vector, without a copy. All ranks must call it.
template <class T>
vector<T> as_distributed(const partition& rows, const vector_base<T>& own) {
  return rows.ranks().together([&] {
    require_same_shape("as_distributed", scheduler::shape::of_vector(rows.size()), own.as_view().extent);
    return vector<T>(detail::with_spread(own.as_view(), rows.shape().spread));
  });
}

/// All entries on the rank `root`, and none on the others. All ranks must call it.
template <class X, detail::require_rank<X, 1> = 0>
auto gather(const X& x, int root = 0) {
  using T = detail::element_t<X>;
  const partition rows = partition::of(x);
  return rows.ranks().together([&] {
    std::vector<T> own(rows.size());
    detail::download(x.as_tree(), own.data());
    return rows.ranks().gather(std::move(own), root);
  });
}

/// The inverse of `gather`: only the root's entries are read. All ranks must call it.
template <class T>
vector<T> scatter(const partition& rows, const std::vector<T>& whole, int root = 0, const context& ctx = {}) {
  return rows.ranks().together([&] { return make_vector(rows, detail::scattered(rows, whole, root), ctx); });
}

/// All entries on every rank. All ranks must call it.
template <class X, detail::require_rank<X, 1> = 0>
auto all_gather(const X& x) {
  const partition rows = partition::of(x);
  return rows.ranks().together([&] {
    std::vector<detail::element_t<X>> own(rows.size());
    detail::download(x.as_tree(), own.data());
    return rows.ranks().all_gather(own);
  });
}

}  // namespace danube::mpi
DANUBE_COLD_END
