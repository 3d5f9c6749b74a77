// Transfers of sparse matrices between the device and rows of maps or any generic host type, and their text form.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/sparse/assembly.hpp"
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

}  // namespace detail

/// Copies rows of maps, or any type with `size1()`, `size2()` and iterators as in uBLAS. Maps cannot tell their number
/// of columns: it is that of the destination or, if that is too small, one more than the largest index.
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
  } else if constexpr (detail::is_map_rows_v<Host>) {
    const host_csr<T> rows = detail::csr_from_maps<T>(host, A.size2());
    A.assign(detail::upload_csr(element_type_of<T>(), rows.offsets.data(), rows.columns.data(), rows.values.data(),
                                rows.rows, rows.cols, rows.values.size(), A.context()));
  } else {
    A.assign(detail::upload_generic<T>(host, A.context()));
  }
}

/// Replaces the contents of rows of maps, which are resized if there are none, or of anything of the same shape with a
/// writable `(i, j)`. Stored zeros are left out.
template <class Sparse, class Host,
          detail::require<detail::is_sparse_v<Sparse> && !detail::is_sparse_v<Host> && detail::rank_v<Host><0> = 0> void
              copy(const Sparse& A, Host&& host) {
  using T = typename Sparse::cpu_value_type;
  using host_type = std::decay_t<Host>;
  const host_csr<T> rows = detail::download_csr<T>(A.to_csr());
  if constexpr (detail::is_map_rows_v<host_type>) {
    if (host.size() == 0) host.resize(rows.rows);
    if (host.size() != rows.rows) {
      detail::fail<std::invalid_argument>("size mismatch in copy: $0 rows on the device and $1 on the host",
                                          {rows.rows, host.size()});
    }
    using key = typename host_type::value_type::key_type;
    if (rows.cols > 0 && static_cast<std::size_t>(static_cast<key>(rows.cols - 1)) != rows.cols - 1) {
      detail::fail<std::out_of_range>("the maps' keys cannot number $0 columns", {rows.cols});
    }
    for (auto& row : host) row.clear();
  } else {
    detail::require_host_shape(detail::host_shape(host), scheduler::shape::of_matrix(rows.rows, rows.cols));
    detail::zero_host_matrix(host);
  }
  for (std::size_t i = 0; i < rows.rows; ++i) {
    for (std::size_t k = rows.offsets[i]; k < rows.offsets[i + 1]; ++k) {
      if (rows.values[k] == T()) continue;
      if constexpr (detail::is_map_rows_v<host_type>) {
        host[i].emplace_hint(host[i].end(), rows.columns[k], rows.values[k]);
      } else {
        detail::host_entry(host, i, rows.columns[k]) = rows.values[k];
      }
    }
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
