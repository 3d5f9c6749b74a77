// How each kind of host container is filled from, and emptied into, a host form.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/io/host_forms.hpp"
#include "danube/sparse/compressed_copy.hpp"
#include "danube/sparse/matrix_adapter.hpp"

namespace danube::io::detail {

/// What a container can hold, and what its shape alone costs.
struct container_traits {
  bool is_sparse = false;
  bool is_vector = false;
  bool row_major = true;  ///< the layout in which a dense container wants its values
  std::size_t bytes_per_row = 0;
  std::size_t most_cols = std::numeric_limits<std::size_t>::max();
  std::size_t bytes_per_col = 0;
};

constexpr container_traits sparse_traits(std::size_t bytes_per_row) { return {true, false, true, bytes_per_row}; }
constexpr container_traits dense_traits(bool row_major, std::size_t bytes_per_row = 0) {
  return {false, false, row_major, bytes_per_row};
}
inline constexpr container_traits vector_traits{false, true};
/// May be compressed along either side.
inline constexpr container_traits unknown_sparse_traits{true, false, true, 16, longest_side, 16};

/// Specialised for each kind of container, with
///   value_type, traits,
///   store(M, form)   replaces shape and content; takes a host_csr if traits.is_sparse, else a host_dense
///   load(M)          gives either form.
template <class M, class = void>
struct container;

/// Refuses an entry that lies outside its own matrix.
inline void check_position(std::size_t i, std::size_t j, std::size_t rows, std::size_t cols) {
  if (i >= rows || j >= cols) {
    danube::detail::fail<std::invalid_argument>("entry ($0, $1) is outside the $2 x $3 matrix", {i, j, rows, cols});
  }
}

/// From anything with the row and entry iterators of uBLAS.
template <class T, class M>
host_csr<T> load_by_iterators(const M& A) {
  const auto rows = static_cast<std::size_t>(A.size1());
  const auto cols = static_cast<std::size_t>(A.size2());
  triplets<T> entries;
  for (auto row = A.begin1(); row != A.end1(); ++row) {
    for (auto entry = row.begin(); entry != row.end(); ++entry) {
      const auto i = static_cast<std::size_t>(entry.index1());
      const auto j = static_cast<std::size_t>(entry.index2());
      check_position(i, j, rows, cols);
      entries.add(i, j, *entry);
    }
  }
  return entries.to_csr(rows, cols);
}

template <class T>
struct container<host_csr<T>> {
  using value_type = T;
  static constexpr container_traits traits = sparse_traits(sizeof(unsigned));
  static void store(host_csr<T>& A, host_csr<T>&& form) { A = std::move(form); }

  /// The caller's arrays need be neither sorted nor free of duplicates.
  static host_csr<T> load(const host_csr<T>& A) {
    if (A.offsets.size() != A.rows + 1 || !std::is_sorted(A.offsets.begin(), A.offsets.end()) ||
        A.offsets.back() > std::min(A.columns.size(), A.values.size())) {
      throw std::invalid_argument("the row offsets do not match the rows, columns and values");
    }
    triplets<T> entries;
    entries.reserve(A.values.size());
    for_each_entry(A, [&](std::size_t i, std::size_t j, const T& value) {
      check_position(i, j, A.rows, A.cols);
      entries.add(i, j, value);
    });
    return entries.to_csr(A.rows, A.cols);
  }
};

template <class Index, class T>
struct container<std::vector<std::map<Index, T>>> {
  using value_type = T;
  using map_rows = std::vector<std::map<Index, T>>;
  static constexpr container_traits traits{true, false, true, sizeof(std::map<Index, T>),
                                           std::min<std::size_t>(std::numeric_limits<Index>::max(), longest_side) + 1};

  static void store(map_rows& A, host_csr<T>&& form) {
    map_rows rows(form.rows);
    for_each_entry(form, [&](std::size_t i, std::size_t j, const T& value) {
      rows[i].emplace_hint(rows[i].end(), static_cast<Index>(j), value);
    });
    A.swap(rows);
  }

  /// Maps have no column count: the matrix is square, or as much wider as its entries need.
  static host_csr<T> load(const map_rows& A) {
    std::size_t cols = A.size();
    for (const auto& row : A) {
      if (!row.empty()) cols = std::max(cols, static_cast<std::size_t>(row.rbegin()->first) + 1);
    }
    return load_by_iterators<T>(tools::const_sparse_matrix_adapter<T, Index>(A, A.size(), cols));
  }
};

template <class T, class Index>
struct container<tools::sparse_matrix_adapter<T, Index>> {
  using value_type = T;
  using adapted = container<std::vector<std::map<Index, T>>>;
  static constexpr container_traits traits = adapted::traits;

  static void store(tools::sparse_matrix_adapter<T, Index>& A, host_csr<T>&& form) {
    const std::size_t cols = form.cols;
    adapted::store(A.rows(), std::move(form));
    A.resize(A.rows().size(), cols);
  }
  static host_csr<T> load(const tools::sparse_matrix_adapter<T, Index>& A) { return load_by_iterators<T>(A); }
};

template <class T>
struct container<std::vector<T>, std::enable_if_t<is_number_v<T>>> {
  using value_type = T;
  static constexpr container_traits traits = vector_traits;
  static void store(std::vector<T>& x, host_dense<T>&& form) { x = std::move(form.values); }

  static host_dense<T> load(const std::vector<T>& x) {
    host_dense<T> form(x.size(), 1);
    form.values = x;
    return form;
  }
};

template <class T>
struct container<std::vector<std::vector<T>>> {
  using value_type = T;
  static constexpr container_traits traits = dense_traits(true, sizeof(std::vector<T>));

  static void store(std::vector<std::vector<T>>& A, host_dense<T>&& form) {
    std::vector<std::vector<T>> rows(form.rows);
    for (auto& row : rows) row.resize(form.cols);
    for_each_position(form, [&](std::size_t i, std::size_t j, const T& value) { rows[i][j] = value; });
    A.swap(rows);
  }

  static host_dense<T> load(const std::vector<std::vector<T>>& A) {
    host_dense<T> form(A.size(), A.empty() ? 0 : A[0].size());
    for (std::size_t i = 0; i < form.rows; ++i) {
      if (A[i].size() != form.cols) {
        danube::detail::fail<std::invalid_argument>("row $0 has $1 values but row 0 has $2",
                                                    {i, A[i].size(), form.cols});
      }
      for (std::size_t j = 0; j < form.cols; ++j) form(i, j) = A[i][j];
    }
    return form;
  }
};

/// Dense types with `host_traits`.
template <class M>
struct container<M, std::enable_if_t<danube::detail::has_dense_traits_v<M>>> {
  using access = host_traits<M>;
  using value_type = typename access::value_type;
  static constexpr container_traits traits = access::is_vector ? vector_traits : dense_traits(false);

  static void store(M& A, host_dense<value_type>&& form) {
    access::resize(A, form.rows, form.cols);
    access::write(A, [&](const auto& entries) {
      danube::detail::convert_array(
          danube::detail::packed_array(form.values.data(), entries.rows, entries.cols, !form.row_major), entries);
    });
  }

  static host_dense<value_type> load(const M& A) {
    host_dense<value_type> form(0, 0);
    access::read(A, [&](const auto& entries) {
      form = {entries.rows, entries.cols};
      danube::detail::convert_array(entries,
                                    danube::detail::packed_array(form.values.data(), form.rows, form.cols, true));
    });
    return form;
  }
};

/// Sparse types with `host_traits`.
template <class M>
struct container<M, std::enable_if_t<danube::detail::has_sparse_traits_v<M>>> {
  using access = host_traits<M>;
  using value_type = typename access::value_type;
  using index = typename access::index_type;
  static constexpr container_traits traits = unknown_sparse_traits;

  static void store(M& A, host_csr<value_type>&& form) {
    danube::detail::require_index_room<index>(form.rows, form.cols, form.values.size());
    const host_csr<value_type> lines = access::by_rows() ? std::move(form) : transposed(form);
    const std::size_t rows = access::by_rows() ? lines.rows : lines.cols, cols = lines.rows + lines.cols - rows;
    access::write(A, rows, cols, lines.values.size(), [&](const auto& to) {
      const auto narrow = [](unsigned i) { return static_cast<index>(i); };
      std::transform(lines.offsets.begin(), lines.offsets.end(), to.offsets, narrow);
      std::transform(lines.columns.begin(), lines.columns.end(), to.indices, narrow);
      std::copy(lines.values.begin(), lines.values.end(), to.values);
      return to.nnz;
    });
  }

  static host_csr<value_type> load(const M& A) {
    host_csr<value_type> form;
    access::read(A, [&](const auto& from) {
      triplets<value_type> entries;
      for (std::size_t line = 0; line < (access::by_rows() ? from.rows : from.cols); ++line) {
        for (index k = from.offsets[line]; k < from.offsets[line + 1]; ++k) {
          const auto other = static_cast<std::size_t>(from.indices[k]);
          const std::size_t i = access::by_rows() ? line : other, j = access::by_rows() ? other : line;
          check_position(i, j, from.rows, from.cols);
          entries.add(i, j, from.values[k]);
        }
      }
      form = entries.to_csr(from.rows, from.cols);
    });
    return form;
  }
};

template <class M, template <class> class Use, class = void>
inline constexpr bool allows = false;
template <class M, template <class> class Use>
inline constexpr bool allows<M, Use, std::void_t<Use<M>>> = true;

template <class M>
using use_nnz = decltype(std::declval<const M&>().nnz());
template <class M>
using use_iterators = decltype(std::declval<const M&>().begin1());
template <class M>
using use_discarding_resize = decltype(std::declval<M&>().resize(0U, 0U, false));

template <class M, bool = allows<M, use_iterators>>
struct element_of {
  using type = std::decay_t<decltype(std::declval<const M&>()(0U, 0U))>;
};
template <class M>
struct element_of<M, true> {
  using type = std::decay_t<decltype(*std::declval<const M&>().begin1().begin())>;
};

/// Any other type is taken for a matrix in the manner of uBLAS: size1(), size2(), and (i, j) or iterators; to be
/// read into, also resize(). One with nnz() is sparse and needs clear() too.
template <class M, class>
struct container {
  using value_type = typename element_of<M>::type;
  static constexpr container_traits traits = allows<M, use_nnz> ? unknown_sparse_traits : dense_traits(true);

  template <class Form>
  static void store(M& A, Form&& form) {
    if constexpr (allows<M, use_discarding_resize>) {
      A.resize(form.rows, form.cols, false);
    } else {
      A.resize(form.rows, form.cols);
    }
    const auto assign = [&](std::size_t i, std::size_t j, const value_type& value) { A(i, j) = value; };
    if constexpr (traits.is_sparse) {
      A.clear();
      for_each_entry(form, assign);
    } else {
      for_each_position(form, assign);
    }
  }

  static auto load(const M& A) {
    if constexpr (allows<M, use_iterators>) {
      return load_by_iterators<value_type>(A);
    } else {
      host_dense<value_type> form(A.size1(), A.size2(), true);
      for (std::size_t i = 0; i < form.rows; ++i) {
        for (std::size_t j = 0; j < form.cols; ++j) form(i, j) = A(i, j);
      }
      return form;
    }
  }
};

}  // namespace danube::io::detail
