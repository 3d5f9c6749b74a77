// The `host_traits` of uBLAS's `vector`, `matrix` and `compressed_matrix`. They are recognised by their members, so
// uBLAS need not be included first, or at all. Its other types are read through `(i, j)` or their iterators.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/dense/host_traits.hpp"

namespace danube {
namespace detail {

template <class X, class = void>
inline constexpr bool is_ublas_v = false;
template <class X>
inline constexpr bool is_ublas_v<X, std::void_t<typename X::const_closure_type, typename X::expression_type>> = true;

/// Whether a container keeps all its entries in one array, as its temporary vectors do.
template <class X, class = void>
inline constexpr bool is_ublas_dense_v = false;
template <class X>
inline constexpr bool
    is_ublas_dense_v<X, std::enable_if_t<std::is_same_v<typename X::array_type::value_type, typename X::value_type> &&
                                         std::is_same_v<typename X::storage_category,
                                                        typename X::vector_temporary_type::storage_category>>> =
        is_number_v<typename X::value_type>&& is_ublas_v<X>;

template <class X, class = void>
inline constexpr bool is_ublas_matrix_v = false;
template <class X>
inline constexpr bool is_ublas_matrix_v<X, std::void_t<typename X::orientation_category>> = is_ublas_v<X>;

template <class Array>
auto* first_of(Array& array) {
  return array.size() == 0 ? nullptr : &array[0];
}

template <class X, bool IsVector>
struct ublas_dense_traits {
  using value_type = typename X::value_type;
  using plain_type = X;
  static constexpr bool is_vector = IsVector, is_sparse = false;

  static std::pair<std::size_t, std::size_t> shape(const X& x) {
    if constexpr (IsVector) {
      return {x.size(), 1};
    } else {
      return {x.size1(), x.size2()};
    }
  }

  template <class Use>
  static void read(const X& x, Use use) {
    use(array_of(x));
  }

  template <class Fill>
  static void write(X& x, Fill fill) {
    fill(array_of(x));
  }

  static void resize(X& x, std::size_t rows, std::size_t cols) {
    if constexpr (IsVector) {
      x.resize(rows * cols, false);
    } else {
      x.resize(rows, cols, false);
    }
  }

 private:
  template <class Held>
  static auto array_of(Held& x) {
    const auto [rows, cols] = shape(x);
    bool by_columns = true;
    if constexpr (!IsVector) by_columns = rows > 1 && cols > 1 && &x(1, 0) == &x(0, 0) + 1;
    return packed_array(first_of(x.data()), rows, cols, by_columns);
  }
};

template <class X, class Layout>
struct ublas_sparse_traits {
  using value_type = typename X::value_type;
  using plain_type = X;
  using index_type = typename X::index_array_type::value_type;
  static constexpr bool is_vector = false, is_sparse = true;

  static bool by_rows() { return Layout::fast_j(); }
  static std::pair<std::size_t, std::size_t> shape(const X& x) { return {x.size1(), x.size2()}; }

  /// The offsets of empty lines at the end are not stored.
  template <class Use>
  static void read(const X& x, Use use) {
    const index_type* const filled = first_of(x.index1_data());
    std::vector<index_type> offsets(filled, filled + x.filled1());
    offsets.resize(lines_of(x) + 1, static_cast<index_type>(x.nnz()));
    use(host_compressed<const index_type, const value_type>{x.size1(), x.size2(), x.nnz(), offsets.data(),
                                                            first_of(x.index2_data()), first_of(x.value_data())});
  }

  template <class Fill>
  static void write(X& x, std::size_t rows, std::size_t cols, std::size_t nnz, Fill fill) {
    X made(static_cast<index_type>(rows), static_cast<index_type>(cols), static_cast<index_type>(nnz));
    const std::size_t used = fill(host_compressed<index_type, value_type>{
        rows, cols, nnz, first_of(made.index1_data()), first_of(made.index2_data()), first_of(made.value_data())});
    made.set_filled(lines_of(made) + 1, used);
    x.swap(made);
  }

 private:
  static std::size_t lines_of(const X& x) { return by_rows() ? x.size1() : x.size2(); }
};

}  // namespace detail

template <class X>
struct host_traits<X, std::enable_if_t<detail::is_ublas_dense_v<X>>>
    : detail::ublas_dense_traits<X, !detail::is_ublas_matrix_v<X>> {};

template <template <class, class, std::size_t, class, class> class Matrix, class T, class Layout, class Indices,
          class Values>
struct host_traits<Matrix<T, Layout, 0, Indices, Values>,
                   std::void_t<decltype(std::declval<Matrix<T, Layout, 0, Indices, Values>&>().filled1())>>
    : detail::ublas_sparse_traits<Matrix<T, Layout, 0, Indices, Values>, Layout> {};

}  // namespace danube
