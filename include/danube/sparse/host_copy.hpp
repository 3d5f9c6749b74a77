// Transfers of sparse matrices between the device and host types of every kind, and their text form.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/sparse/compressed_copy.hpp"
#include "danube/sparse/host_csr.hpp"
#include "danube/sparse/product.hpp"

namespace danube {
namespace detail {

/// Whether the type is a container of maps from columns to values.
template <class Host, class = void>
inline constexpr bool is_map_rows_v = false;
template <class Host>
inline constexpr bool is_map_rows_v<Host, std::void_t<typename Host::value_type::mapped_type>> = true;

/// The matrix has at least `least_cols` columns.
template <class T, class MapRows>
host_csr<T> csr_from_maps(const MapRows& maps, std::size_t least_cols) {
  std::size_t count = 0;
  for (const auto& row : maps) count += row.size();
  require_sparse_sizes(maps.size(), least_cols, count);
  host_csr<T> A{maps.size(), least_cols, std::vector<unsigned>(maps.size() + 1), std::vector<unsigned>(count),
                std::vector<T>(count)};
  std::size_t i = 0, k = 0;
  for (const auto& row : maps) {
    for (const auto& [j, value] : row) {
      A.columns[k] = checked_index("column", j, max_sparse_index - 1);
      A.values[k] = convert<T>(value);
      if (A.columns[k] >= A.cols) A.cols = A.columns[k] + std::size_t{1};
      ++k;
    }
    A.offsets[++i] = static_cast<unsigned>(k);
  }
  return A;
}

template <class Host, class = void>
inline constexpr bool has_iterators_v = false;
template <class Host>
inline constexpr bool has_iterators_v<
    Host, std::void_t<decltype(std::declval<Host&>().begin1()), decltype(std::declval<Host&>().clear())>> = true;

template <class Host, class = void>
inline constexpr bool has_const_iterators_v = false;
template <class Host>
inline constexpr bool has_const_iterators_v<Host, std::void_t<typename Host::const_iterator1>> = true;

/// Whether a host matrix is known to be dense, or can only be read as if it were.
template <class Host>
inline constexpr bool is_dense_host_matrix_v =
    has_traits_v<Host> ? has_dense_traits_v<Host> : !is_map_rows_v<Host> && !has_const_iterators_v<Host>;

/// The entries that are not zero.
template <class T, class Entry>
host_csr<T> csr_from_dense(const scheduler::shape& extent, const Entry& entry) {
  require_sparse_sizes(extent.rows, extent.cols, 0);
  host_csr<T> A{extent.rows, extent.cols, {0}, {}, {}};
  for (std::size_t i = 0; i < A.rows; ++i) {
    for (std::size_t j = 0; j < A.cols; ++j) {
      const T value = as_element<T>(entry(i, j));
      if (value == T()) continue;
      A.columns.push_back(static_cast<unsigned>(j));
      A.values.push_back(value);
    }
    A.offsets.push_back(static_cast<unsigned>(A.values.size()));
  }
  return A;
}

/// The arrays of rows of maps or of a dense matrix.
template <class T, class Host>
host_csr<T> csr_from_host(const Host& host, std::size_t least_cols) {
  if constexpr (is_map_rows_v<Host>) {
    return csr_from_maps<T>(host, least_cols);
  } else if constexpr (has_traits_v<Host>) {
    host_csr<T> A;
    traits_of<Host>::read(host, [&](const auto& entries) {
      A = csr_from_dense<T>(scheduler::shape::of_matrix(entries.rows, entries.cols), entries);
    });
    return A;
  } else {
    return csr_from_dense<T>(host_shape(host), [&](std::size_t i, std::size_t j) { return host_entry(host, i, j); });
  }
}

/// A type with iterators is cleared as uBLAS does it, keeping its shape; of others only the nested containers are known
/// to be dense, and the rest are left as they are.
template <class Host>
void zero_host_matrix(Host& host) {
  if constexpr (has_iterators_v<Host>) {
    host.clear();
  } else if constexpr (!has_two_sizes_v<Host>) {
    for (auto& row : host) {
      for (auto& entry : row) entry = {};
    }
  }
}

template <class T, class Host>
csr_arrays upload_generic(const Host& host, const context& ctx) {
  const scheduler::shape extent = host_shape(host);
  require_sparse_sizes(extent.rows, extent.cols, 0);
  std::vector<unsigned> rows, columns;
  std::vector<T> values;
  for (typename Host::const_iterator1 line = host.begin1(); line != host.end1(); ++line) {
    for (typename Host::const_iterator2 entry = line.begin(); entry != line.end(); ++entry) {
      rows.push_back(checked_index("row", entry.index1(), extent.rows));
      columns.push_back(checked_index("column", entry.index2(), extent.cols));
      values.push_back(convert<T>(*entry));
    }
  }
  return assemble(upload_triplets(element_type_of<T>(), rows.data(), columns.data(), values.data(), values.size(), ctx),
                  extent.rows, extent.cols, ctx);
}

/// Calls `store(i, j, value)` for the entries that are not zero.
template <class T, class Store>
void for_each_nonzero(const host_csr<T>& A, Store store) {
  for (std::size_t i = 0; i < A.rows; ++i) {
    for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      if (A.values[k] != T()) store(i, A.columns[k], A.values[k]);
    }
  }
}

template <class T, class MapRows>
void store_in_maps(const host_csr<T>& A, MapRows& maps) {
  if (maps.size() == 0) maps.resize(A.rows);
  if (maps.size() != A.rows) {
    fail<std::invalid_argument>("size mismatch in copy: $0 rows on the device and $1 on the host",
                                {A.rows, maps.size()});
  }
  using key = typename MapRows::value_type::key_type;
  if (A.cols > 0 && static_cast<std::size_t>(static_cast<key>(A.cols - 1)) != A.cols - 1) {
    fail<std::out_of_range>("the maps' keys cannot number $0 columns", {A.cols});
  }
  for (auto& row : maps) row.clear();
  for_each_nonzero(A,
                   [&](std::size_t i, unsigned j, const T& value) { maps[i].emplace_hint(maps[i].end(), j, value); });
}

template <class T, class Host>
void store_by_entries(const host_csr<T>& A, Host& host) {
  require_host_shape(host_shape(host), scheduler::shape::of_matrix(A.rows, A.cols));
  if constexpr (has_traits_v<Host>) {
    set_to_zero(host);
    traits_of<Host>::write(host, [&](const auto& dense) {
      for_each_nonzero(A, [&](std::size_t i, unsigned j, const T& value) {
        dense(i, j) = as_element<typename traits_of<Host>::value_type>(value);
      });
    });
  } else {
    zero_host_matrix(host);
    for_each_nonzero(A, [&](std::size_t i, unsigned j, const T& value) { host_entry(host, i, j) = value; });
  }
}

}  // namespace detail

/// Copies rows of maps, a type with `host_traits`, one with `size1()`, `size2()` and iterators as in uBLAS, or what is
/// not zero in a dense matrix. Maps cannot tell their number of columns: it is that of the destination or, if that is
/// too small, one more than the largest index.
template <class Host, class Sparse,
          detail::require<detail::is_sparse_v<Sparse> && detail::rank_v<Host><0> = 0> void copy(const Host& host,
                                                                                                Sparse& A) {
  using T = typename Sparse::cpu_value_type;
  if constexpr (detail::is_sparse_v<Host>) {
    using Given = typename Host::cpu_value_type;
    detail::csr_arrays entries = detail::duplicated(host.to_csr(), A.context());
    if constexpr (!std::is_same_v<Given, T>) {
      const vector<T> converted = vector_base<Given>(entries.values, entries.nnz, 0, 1);
      entries.type = element_type_of<T>();
      entries.values = converted.handle();
    }
    A.assign(entries);
  } else if constexpr (detail::has_sparse_traits_v<Host>) {
    host_traits<Host>::read(host, [&](const auto& arrays) {
      A.assign(detail::upload_compressed<T>(arrays, host_traits<Host>::by_rows(), A.context()));
    });
  } else if constexpr (!detail::has_const_iterators_v<Host>) {
    const host_csr<T> rows = detail::csr_from_host<T>(host, A.size2());
    A.assign(detail::upload_csr(element_type_of<T>(), rows.offsets.data(), rows.columns.data(), rows.values.data(),
                                rows.rows, rows.cols, rows.values.size(), A.context()));
  } else {
    A.assign(detail::upload_generic<T>(host, A.context()));
  }
}

/// Replaces the contents of rows of maps, or of a sparse type with `host_traits`, which are resized if they have no
/// rows; or of anything of the same shape with a writable `(i, j)`. Stored zeros are left out.
template <class Sparse, class Host,
          detail::require<detail::is_sparse_v<Sparse> && !detail::is_sparse_v<Host> && detail::rank_v<Host><0> = 0> void
              copy(const Sparse& A, Host&& host) {
  using T = typename Sparse::cpu_value_type;
  const detail::csr_arrays entries = A.to_csr();
  if constexpr (detail::has_sparse_traits_v<Host>) {
    const scheduler::shape extent = detail::host_shape(host);
    if (extent.rows != 0) require_same_shape("copy", extent, entries.extent());
    detail::download_compressed<T>(entries, host);
  } else if constexpr (detail::is_map_rows_v<std::decay_t<Host>>) {
    detail::store_in_maps(detail::download_csr<T>(entries), host);
  } else {
    detail::store_by_entries(detail::download_csr<T>(entries), host);
  }
}

/// Writes the shape and then one entry a line.
template <class Char, class Traits, class Sparse, detail::require<detail::is_sparse_v<Sparse>> = 0>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const Sparse& A) {
  const auto rows = detail::download_csr<typename Sparse::cpu_value_type>(A.to_csr());
  out << "sparse matrix of size (" << rows.rows << ", " << rows.cols << ") with " << rows.values.size()
      << " entries:\n";
  for (std::size_t i = 0; i < rows.rows; ++i) {
    for (std::size_t k = rows.offsets[i]; k < rows.offsets[i + 1]; ++k) {
      out << "  (" << i << ", " << rows.columns[k] << ")\t" << +rows.values[k] << '\n';
    }
  }
  return out;
}

}  // namespace danube
