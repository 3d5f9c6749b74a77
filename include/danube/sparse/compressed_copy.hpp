// Transfers between the device and compressed rows or columns on the host. Columns become rows on the device.
#pragma once

#include <cstddef>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/host_traits.hpp"
#include "danube/sparse/assembly.hpp"
#include "danube/sparse/host_csr.hpp"

namespace danube::detail {

/// The ordered transpose of arrays in any order. Throws unless they hold a matrix.
DANUBE_COLD csr_arrays with_sides_exchanged(const csr_arrays& A) {
  const std::size_t entries = inspect(A).entries;
  return assemble({A.type, entries, A.columns, row_ids_of(A, entries), A.values}, A.cols, A.rows, A.context());
}

template <class T, class Index, class Given>
csr_arrays upload_compressed(const host_compressed<const Index, const Given>& A, bool by_rows, const context& ctx) {
  require_sparse_sizes(A.rows, A.cols, A.nnz);
  const std::size_t lines = by_rows ? A.rows : A.cols, length = by_rows ? A.cols : A.rows;
  const void* values = A.values;
  std::vector<T> converted;
  if constexpr (!std::is_same_v<T, Given>) {
    converted.resize(A.nnz);
    convert_array(packed_array(A.values, A.nnz, 1, true), packed_array(converted.data(), A.nnz, 1, true));
    values = converted.data();
  }
  const csr_arrays stored =
      upload_csr(element_type_of<T>(), narrowed_indices("offset", A.offsets, lines + 1, A.nnz + 1).data(),
                 narrowed_indices("index", A.indices, A.nnz, length).data(), values, lines, length, A.nnz, ctx);
  return by_rows ? stored : with_sides_exchanged(stored);
}

/// Reads the first elements T of a buffer.
template <class T, class Wanted>
void download_front(const backend::mem_handle& memory, Wanted* host, std::size_t count) {
  const scheduler::view front{memory, element_type_of<T>(), scheduler::shape::of_vector(count), {0, 1, 0}};
  if (count > 0) download_array<T>(leaf(front), packed_array(host, count, 1, true));
}

template <class Index>
void download_indices(const backend::mem_handle& memory, Index* host, std::size_t count) {
  download_front<std::conditional_t<sizeof(Index) == 4, Index, unsigned>>(memory, host, count);
}

/// Returns the number of entries that are left.
template <class Index, class T>
std::size_t drop_zeros(const host_compressed<Index, T>& A, std::size_t lines) {
  std::size_t kept = 0;
  while (kept < A.nnz && A.values[kept] != T()) ++kept;
  for (std::size_t line = 1, k = kept; line <= lines && kept < A.nnz; ++line) {
    if (static_cast<std::size_t>(A.offsets[line]) < k) continue;
    for (; k < static_cast<std::size_t>(A.offsets[line]); ++k) {
      if (A.values[k] == T()) continue;
      A.indices[kept] = A.indices[k];
      A.values[kept++] = A.values[k];
    }
    A.offsets[line] = static_cast<Index>(kept);
  }
  return kept;
}

/// Throws unless a host type can number the rows, the columns and the entries.
template <class Index>
void require_index_room(std::size_t rows, std::size_t cols, std::size_t nnz) {
  constexpr auto most = static_cast<std::size_t>(std::numeric_limits<Index>::max());
  if (rows > most || cols > most || nnz > most) {
    fail<std::out_of_range>("a matrix of $0 x $1 with $2 entries is too large for the host matrix's index type",
                            {rows, cols, nnz});
  }
}

/// Replaces a host matrix with sparse traits by ordered arrays of elements T, without their zeros.
template <class T, class Host>
void download_compressed(const csr_arrays& A, Host& host) {
  using traits = traits_of<Host>;
  require_index_room<typename traits::index_type>(A.rows, A.cols, A.nnz);
  const csr_arrays stored = traits::by_rows() ? A : with_sides_exchanged(A);
  traits::write(host, A.rows, A.cols, stored.nnz, [&](const auto& to) {
    to.offsets[0] = 0;
    if (stored.rows > 0) download_indices(stored.offsets, to.offsets, stored.rows + 1);
    download_indices(stored.columns, to.indices, stored.nnz);
    download_front<T>(stored.values, to.values, stored.nnz);
    return drop_zeros(to, stored.rows);
  });
}

}  // namespace danube::detail
