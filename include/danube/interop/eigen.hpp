// The `host_traits` of Eigen's types. They are recognised by their members, so Eigen need not be included first, or
// at all.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/dense/host_traits.hpp"

namespace danube {
namespace detail {

template <class X, class = void>
inline constexpr bool is_eigen_v = false;
template <class X>
inline constexpr bool is_eigen_v<X, std::void_t<typename X::PlainObject, decltype(X::IsVectorAtCompileTime)>> = true;

template <class X, class = void>
inline constexpr bool is_eigen_sparse_v = false;
template <class X>
inline constexpr bool
    is_eigen_sparse_v<X, std::void_t<decltype(std::declval<const typename X::PlainObject&>().outerIndexPtr())>> = true;

template <class X>
struct eigen_traits {
  using value_type = std::remove_const_t<typename X::Scalar>;
  using plain_type = std::remove_const_t<typename X::PlainObject>;
  static constexpr bool is_vector = X::IsVectorAtCompileTime != 0;
  static constexpr bool is_sparse = is_eigen_sparse_v<X>;

  static std::pair<std::size_t, std::size_t> shape(const X& x) {
    return {static_cast<std::size_t>(x.rows()), static_cast<std::size_t>(x.cols())};
  }

 protected:
  static constexpr unsigned direct_access_bit = 0x40, compressed_access_bit = 0x400;
  static constexpr bool has_flag(unsigned bit) { return (static_cast<unsigned>(X::Flags) & bit) != 0; }
};

template <class X>
struct eigen_dense_traits : eigen_traits<X> {
  using base = eigen_traits<X>;
  using plain = typename base::plain_type;

  template <class Use>
  static void read(const X& x, Use use) {
    if constexpr (base::has_flag(base::direct_access_bit)) {
      use(array_of<const typename base::value_type>(x));
    } else {
      host_traits<plain>::read(plain(x), use);
    }
  }

  template <class Fill>
  static void write(X& x, Fill fill) {
    if constexpr (base::has_flag(base::direct_access_bit)) {
      fill(array_of<typename base::value_type>(x));
    } else {
      plain staged(x);
      host_traits<plain>::write(staged, fill);
      x = staged;
    }
  }

  static void resize(X& x, std::size_t rows, std::size_t cols) {
    const bool is_row = X::RowsAtCompileTime == 1 && (rows == 1 || cols == 1);
    const auto wanted_rows = static_cast<std::ptrdiff_t>(is_row ? 1 : rows);
    const auto wanted_cols = static_cast<std::ptrdiff_t>(is_row ? rows * cols : cols);
    const auto fits = [](std::ptrdiff_t size, int fixed, int most) {
      return (fixed < 0 || size == fixed) && (most < 0 || size <= most);
    };
    if (!fits(wanted_rows, X::RowsAtCompileTime, X::MaxRowsAtCompileTime) ||
        !fits(wanted_cols, X::ColsAtCompileTime, X::MaxColsAtCompileTime)) {
      fail<std::invalid_argument>("this Eigen type cannot have $0 x $1 entries", {rows, cols});
    }
    x.resize(wanted_rows, wanted_cols);
  }

 private:
  template <class T, class Held>
  static host_array<T> array_of(Held& x) {
    const auto [rows, cols] = base::shape(x);
    return {x.data(), rows, cols, x.rowStride(), x.colStride()};
  }
};

template <class X>
struct eigen_sparse_traits : eigen_traits<X> {
  using base = eigen_traits<X>;
  using T = typename base::value_type;
  using index_type = typename X::StorageIndex;

  static constexpr bool by_rows() { return X::IsRowMajor != 0; }

  /// Expressions, blocks and matrices with room between their lines are compressed into a copy first.
  template <class Use>
  static void read(const X& x, Use use) {
    if constexpr (base::has_flag(base::compressed_access_bit)) {
      if (x.isCompressed() && x.outerIndexPtr() != nullptr && x.outerIndexPtr()[0] == 0) return use(arrays_of(x));
    }
    typename base::plain_type compressed(x);
    compressed.makeCompressed();
    use(arrays_of(compressed));
  }

  template <class Fill>
  static void write(X& x, std::size_t rows, std::size_t cols, std::size_t nnz, Fill fill) {
    x.resize(static_cast<std::ptrdiff_t>(rows), static_cast<std::ptrdiff_t>(cols));
    x.resizeNonZeros(static_cast<std::ptrdiff_t>(nnz));
    const std::size_t used =
        fill(host_compressed<index_type, T>{rows, cols, nnz, x.outerIndexPtr(), x.innerIndexPtr(), x.valuePtr()});
    x.resizeNonZeros(static_cast<std::ptrdiff_t>(used));
  }

 private:
  template <class Held>
  static host_compressed<const index_type, const T> arrays_of(const Held& x) {
    static_assert((Held::IsRowMajor != 0) == by_rows(), "an expression and its value differ in storage order");
    const auto [rows, cols] = eigen_traits<Held>::shape(x);
    const auto nnz = static_cast<std::size_t>(x.outerIndexPtr()[x.outerSize()]);
    return {rows, cols, nnz, x.outerIndexPtr(), x.innerIndexPtr(), x.valuePtr()};
  }
};

}  // namespace detail

template <class X>
struct host_traits<X, std::enable_if_t<detail::is_eigen_v<X> && !detail::is_eigen_sparse_v<X>>>
    : detail::eigen_dense_traits<X> {};

template <class X>
struct host_traits<X, std::enable_if_t<detail::is_eigen_sparse_v<X> && X::IsVectorAtCompileTime == 0>>
    : detail::eigen_sparse_traits<X> {};

}  // namespace danube
