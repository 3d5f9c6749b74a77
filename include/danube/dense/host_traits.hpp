// How the containers of other libraries tell where their entries lie, and the transfer of such arrays.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>

#include "danube/dense/entry_transfer.hpp"
#include "danube/expressions/operand.hpp"

namespace danube {

/// Dense entries on the host. A vector is one column or one row.
template <class T>
struct host_array {
  T* data;
  std::size_t rows, cols;
  std::ptrdiff_t row_step, col_step;

  T& operator()(std::size_t i, std::size_t j) const {
    return data[static_cast<std::ptrdiff_t>(i) * row_step + static_cast<std::ptrdiff_t>(j) * col_step];
  }
};

/// Compressed rows or columns on the host, with one offset more than there are of them.
template <class Index, class T>
struct host_compressed {
  std::size_t rows, cols, nnz;
  Index *offsets, *indices;
  T* values;
};

/// Specialised in interop/ for the types of other libraries, with
///   value_type, is_vector, is_sparse,
///   plain_type         the container that can hold such a value,
///   shape(x)           a pair of the numbers of rows and columns,
///   read(x, use)       calls `use` with a `host_array` or `host_compressed` of constant entries.
/// A dense type adds
///   write(x, fill)     calls `fill` with a `host_array` of x's shape, whose entries become those of x,
///   resize(x, rows, cols), if it is a plain type; a vector takes rows times cols entries.
/// A sparse type adds index_type, by_rows() and
///   write(x, rows, cols, nnz, fill)  calls `fill` with room for `nnz` entries; it returns how many it has used.
template <class X, class = void>
struct host_traits {};

namespace detail {

template <class X>
using traits_of = host_traits<std::decay_t<X>>;

template <class X, class = void>
inline constexpr bool has_traits_v = false;
template <class X>
inline constexpr bool has_traits_v<X, std::void_t<typename traits_of<X>::value_type>> = true;

template <class X, class = void>
inline constexpr bool has_sparse_traits_v = false;
template <class X>
inline constexpr bool has_sparse_traits_v<X, std::enable_if_t<traits_of<X>::is_sparse>> = true;

template <class X>
inline constexpr bool has_dense_traits_v = has_traits_v<X> && !has_sparse_traits_v<X>;

/// The number of entries of a vector.
template <class X>
std::size_t size_of_vector(const X& x) {
  if constexpr (has_traits_v<X>) {
    const auto [rows, cols] = traits_of<X>::shape(x);
    if (rows > 1 && cols > 1) fail<std::invalid_argument>("a host matrix of $0 x $1 is no vector", {rows, cols});
    return rows * cols;
  } else {
    return static_cast<std::size_t>(std::size(x));
  }
}

template <class X, class = void>
struct plain_of {
  using type = X;
};
template <class X>
struct plain_of<X, std::enable_if_t<has_traits_v<X>>> {
  using type = typename traits_of<X>::plain_type;
};

/// The container that can hold the value of a host view or expression.
template <class X>
using plain_t = typename plain_of<X>::type;

template <class Vector>
Vector sized_vector(std::size_t size) {
  if constexpr (has_traits_v<Vector>) {
    Vector made;
    traits_of<Vector>::resize(made, size, 1);
    return made;
  } else {
    return Vector(size);
  }
}

/// The first entries of a column or a row, as a column.
template <class T>
host_array<T> as_column(const host_array<T>& x, std::size_t size) {
  return {x.data, size, 1, x.cols == 1 ? x.row_step : x.col_step, 0};
}

/// Whether neighbours in memory are rather those of a column.
template <class T>
bool runs_by_columns(const host_array<T>& A) {
  return A.cols == 1 || (A.rows > 1 && A.row_step < A.col_step);
}

template <class T>
host_array<T> packed_array(T* data, std::size_t rows, std::size_t cols, bool by_columns) {
  return {data, rows, cols, by_columns ? 1 : static_cast<std::ptrdiff_t>(cols),
          by_columns ? static_cast<std::ptrdiff_t>(rows) : 1};
}

template <class T>
bool is_packed(const host_array<T>& A) {
  const host_array<T> packed = packed_array(A.data, A.rows, A.cols, runs_by_columns(A));
  return (A.rows <= 1 || A.row_step == packed.row_step) && (A.cols <= 1 || A.col_step == packed.col_step);
}

template <class From, class To>
void convert_array(const host_array<From>& from, const host_array<To>& to) {
  require_storable<To, std::remove_const_t<From>>();
  for_packed_entries(to.rows, to.cols, runs_by_columns(to), 0, to.rows * to.cols,
                     [&](std::size_t /*k*/, std::size_t i, std::size_t j) { to(i, j) = as_element<To>(from(i, j)); });
}

/// Gives a sparse matrix the shape, and no entries.
template <class Host>
void make_empty(Host& host, std::size_t rows, std::size_t cols) {
  traits_of<Host>::write(host, rows, cols, 0, [](const auto& A) {
    for (std::size_t line = 0; line <= (traits_of<Host>::by_rows() ? A.rows : A.cols); ++line) A.offsets[line] = 0;
    return A.nnz;
  });
}

template <class Host>
void set_to_zero(Host& host) {
  using traits = traits_of<Host>;
  if constexpr (traits::is_sparse) {
    const auto [rows, cols] = traits::shape(host);
    make_empty(host, rows, cols);
  } else {
    const typename traits::value_type zero{};
    traits::write(host, [&](const auto& A) {
      convert_array(host_array<decltype(zero)>{&zero, A.rows, A.cols, 0, 0}, A);
    });
  }
}

/// Sets a view of elements T from an array of its shape.
template <class T, class Given>
void upload_array(const scheduler::view& target, const host_array<const Given>& A) {
  const bool by_columns = runs_by_columns(A);
  if (std::is_same_v<T, Given> && is_packed(A)) return upload(target, A.data, by_columns);
  require_storable<T, Given>();
  upload_entries<T, true>(target, by_columns,
                          [&](std::size_t i, std::size_t j) noexcept { return as_element<T>(A(i, j)); });
}

/// Sets an array from a value of its shape with elements T.
template <class T, class Wanted>
void download_array(const scheduler::tree& source, const host_array<Wanted>& A) {
  const bool by_columns = runs_by_columns(A);
  if (std::is_same_v<T, Wanted> && is_packed(A)) return download(source, A.data, by_columns);
  require_storable<Wanted, T>();
  download_entries<T, true>(source, by_columns,
                            [&](std::size_t i, std::size_t j, const T& entry) { A(i, j) = as_element<Wanted>(entry); });
}

}  // namespace detail
}  // namespace danube
