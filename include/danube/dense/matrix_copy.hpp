// Transfers of dense matrices between the host and the device, and their text form.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/matrix_base.hpp"
#include "danube/dense/vector_copy.hpp"

namespace danube {
namespace detail {

/// A host matrix has `size1()`, `size2()` and `(i, j)`, or is a container of rows, or has `host_traits`.
template <class Host, class = void>
inline constexpr bool has_two_sizes_v = false;
template <class Host>
inline constexpr bool has_two_sizes_v<Host, std::void_t<decltype(std::declval<const Host&>().size2())>> = true;

template <class Host>
scheduler::shape host_shape(const Host& host) {
  if constexpr (has_traits_v<Host>) {
    const auto [rows, cols] = traits_of<Host>::shape(host);
    return scheduler::shape::of_matrix(rows, cols);
  } else if constexpr (has_two_sizes_v<Host>) {
    return scheduler::shape::of_matrix(static_cast<std::size_t>(host.size1()), static_cast<std::size_t>(host.size2()));
  } else {
    const std::size_t cols = host.size() == 0 ? 0 : host[0].size();
    for (std::size_t i = 0; i < host.size(); ++i) {
      if (host[i].size() != cols) {
        fail<std::invalid_argument>("row $0 of the host matrix has $1 entries, but row 0 has $2",
                                    {i, host[i].size(), cols});
      }
    }
    return scheduler::shape::of_matrix(host.size(), cols);
  }
}

template <class Host>
decltype(auto) host_entry(Host& host, std::size_t i, std::size_t j) {
  if constexpr (has_two_sizes_v<Host>) {
    return host(i, j);
  } else {
    return host[i][j];
  }
}

/// Whether reading an entry cannot throw.
template <class Host, class = void>
inline constexpr bool is_plain_entry_v = false;
template <class Host>
inline constexpr bool is_plain_entry_v<Host, std::enable_if_t<noexcept(std::declval<const Host&>()[0][0])>> =
    !has_two_sizes_v<Host> && is_number_v<std::decay_t<decltype(std::declval<const Host&>()[0][0])>>;

/// Whether several threads can read or write different entries.
template <class Host>
inline constexpr bool has_separate_entries_v = false;
template <class T>
inline constexpr bool has_separate_entries_v<std::vector<std::vector<T>>> = is_number_v<T> && !std::is_same_v<T, bool>;

/// A container of no rows cannot tell its number of columns.
inline void require_host_shape(const scheduler::shape& host, const scheduler::shape& device) {
  if (host.rows != 0 || device.rows != 0) require_same_shape("copy", host, device);
}

template <class Source, class T>
void copy_matrix_to_device(const Source& source, matrix_base<T>& destination) {
  const scheduler::shape extent = host_shape(source);
  const bool resizes = destination.as_view().extent.empty() && !destination.is_view();
  if (!resizes) require_host_shape(extent, destination.as_view().extent);
  const scheduler::view target =
      resizes ? allocate_view(element_type_of<T>(), extent, destination.context(), !destination.row_major())
              : destination.as_view();
  if constexpr (is_operand_v<Source>) {
    copy_entries(target, viewed(tree_for<T>(source)));
  } else if constexpr (has_dense_traits_v<Source>) {
    traits_of<Source>::read(source, [&](const auto& A) { upload_array<T>(target, A); });
  } else {
    upload_entries<T, has_separate_entries_v<Source>>(
        target, false, [&](std::size_t i, std::size_t j) noexcept(is_plain_entry_v<Source>) {
          return as_element<T>(host_entry(source, i, j));
        });
  }
  if (resizes) destination.own(target);
}

template <class T, class Host>
void copy_matrix_to_host(const scheduler::tree& source, Host& host) {
  require_host_shape(host_shape(host), source->extent());
  if constexpr (has_dense_traits_v<Host>) {
    traits_of<Host>::write(host, [&](const auto& A) { download_array<T>(source, A); });
  } else {
    download_entries<T, has_separate_entries_v<Host>>(source, false, [&](std::size_t i, std::size_t j, const T& value) {
      using entry = std::decay_t<decltype(host_entry(host, i, j))>;
      host_entry(host, i, j) = as_element<std::conditional_t<is_number_v<entry>, entry, T>>(value);
    });
  }
}

/// The whole array behind a matrix, as far as its buffer goes.
template <class T>
std::size_t image_size(const matrix_base<T>& A) {
  const std::size_t held = A.handle().raw_size() / sizeof(T);
  return A.internal_size() < held ? A.internal_size() : held;
}

}  // namespace detail

/// The shapes must agree, except that an empty device matrix is resized.
template <class Source, class Destination,
          detail::require<(detail::rank_v<Source> == 2 && !detail::is_sparse_v<Destination>) ||
                          (detail::rank_v<Destination> == 2 && !detail::is_sparse_v<Source>)> = 0>
void copy(const Source& source, Destination&& destination) {
  if constexpr (detail::is_operand_v<Destination>) {
    detail::copy_matrix_to_device(source, destination);
  } else {
    detail::copy_matrix_to_host<detail::element_t<Source>>(source.as_tree(), destination);
  }
}

/// Writes the raw image of `internal_size()` entries, or its front.
template <class T>
void fast_copy(const T* first, const T* last, matrix_base<T>& A) {
  const auto count = static_cast<std::size_t>(last - first);
  if (count > A.internal_size()) {
    detail::fail<std::out_of_range>("$0 entries do not fit into a matrix of internal size $1",
                                    {count, A.internal_size()});
  }
  const std::size_t size = detail::image_size(A);
  if (count > 0) backend::memory_write(A.handle(), 0, (count < size ? count : size) * sizeof(T), first);
}

/// Reads the raw image of `internal_size()` entries.
template <class T>
void fast_copy(const matrix_base<T>& A, T* host) {
  if (A.internal_size() > 0) backend::memory_read(A.handle(), 0, detail::image_size(A) * sizeof(T), host);
}

/// Writes `[2,2]((1,2),(3,4))`.
template <class Char, class Traits, class X, detail::require_rank<X, 2> = 0>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const X& x) {
  std::vector<detail::element_t<X>> entries(x.size1() * x.size2());
  detail::download(x.as_tree(), entries.data());
  out << '[' << x.size1() << ',' << x.size2() << "](";
  for (std::size_t i = 0; i < x.size1(); ++i) {
    if (i > 0) out << ',';
    detail::print_entries(out, entries.data() + i * x.size2(), x.size2());
  }
  return out << ')';
}

}  // namespace danube
