// The `host_traits` of Armadillo's types. They are recognised by their members, so Armadillo need not be included
// first, or at all.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/dense/host_traits.hpp"

namespace danube {
namespace detail {

/// `Mat` or `SpMat`.
template <class X>
using armadillo_value_t = std::decay_t<decltype(std::declval<const X&>().eval())>;

template <class X, class = void>
inline constexpr bool is_armadillo_v = false;
template <class X>
inline constexpr bool is_armadillo_v<X, std::void_t<typename X::pod_type, decltype(X::is_col), armadillo_value_t<X>>> =
    true;

template <class X, class = void>
inline constexpr bool is_armadillo_sparse_v = false;
template <class X>
inline constexpr bool is_armadillo_sparse_v<X, std::void_t<decltype(armadillo_value_t<X>::col_ptrs)>> = true;

template <class X>
struct armadillo_traits {
  using value_type = typename X::elem_type;
  static constexpr bool is_stored = std::is_base_of_v<armadillo_value_t<X>, X>;
  using plain_type = std::conditional_t<is_stored, X, armadillo_value_t<X>>;
  using index_type = std::remove_const_t<decltype(armadillo_value_t<X>::n_rows)>;
  static constexpr bool is_vector = X::is_col || X::is_row;
  static constexpr bool is_sparse = is_armadillo_sparse_v<X>;

  static std::pair<std::size_t, std::size_t> shape(const X& x) {
    const auto extent = size(x);
    return {static_cast<std::size_t>(extent.n_rows), static_cast<std::size_t>(extent.n_cols)};
  }
};

template <class X>
struct armadillo_dense_traits : armadillo_traits<X> {
  using base = armadillo_traits<X>;

  template <class Use>
  static void read(const X& x, Use use) {
    const auto& stored = x.eval();
    use(packed_array(stored.memptr(), stored.n_rows, stored.n_cols, true));
  }

  template <class Fill>
  static void write(X& x, Fill fill) {
    if constexpr (base::is_stored) {
      fill(packed_array(x.memptr(), x.n_rows, x.n_cols, true));
    } else {
      auto staged = x.eval();
      host_traits<decltype(staged)>::write(staged, fill);
      x = staged;
    }
  }

  static void resize(X& x, std::size_t rows, std::size_t cols) {
    using index = typename base::index_type;
    if (base::is_vector && rows > 1 && cols > 1)
      fail<std::invalid_argument>("a vector cannot have $0 x $1 entries", {rows, cols});
    if constexpr (base::is_vector) {
      x.set_size(static_cast<index>(rows) * static_cast<index>(cols));
    } else {
      x.set_size(static_cast<index>(rows), static_cast<index>(cols));
    }
  }
};

template <class X>
struct armadillo_sparse_traits : armadillo_traits<X> {
  using T = typename X::elem_type;
  using index = typename armadillo_traits<X>::index_type;

  static bool by_rows() { return false; }

  template <class Use>
  static void read(const X& x, Use use) {
    const auto& A = x.eval();
    A.sync();  // entries that were set one by one wait in a cache
    use(host_compressed<const index, const T>{A.n_rows, A.n_cols, A.n_nonzero, A.col_ptrs, A.row_indices, A.values});
  }

  template <class Fill>
  static void write(X& x, std::size_t rows, std::size_t cols, std::size_t nnz, Fill fill) {
    x.zeros(static_cast<index>(rows), static_cast<index>(cols));
    x.mem_resize(static_cast<index>(nnz));
    const std::size_t used = fill(host_compressed<index, T>{
        rows, cols, nnz, const_cast<index*>(x.col_ptrs), const_cast<index*>(x.row_indices), const_cast<T*>(x.values)});
    x.mem_resize(static_cast<index>(used));
  }
};

}  // namespace detail

template <class X>
struct host_traits<X, std::enable_if_t<detail::is_armadillo_v<X>>>
    : std::conditional_t<detail::is_armadillo_sparse_v<X>, detail::armadillo_sparse_traits<X>,
                         detail::armadillo_dense_traits<X>> {};

}  // namespace danube
