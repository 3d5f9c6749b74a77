// The sparse matrix in compressed sparse rows. It chooses by itself how its products read it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>

#include "danube/sparse/assembly.hpp"
#include "danube/sparse/csr_editing.hpp"
#include "danube/sparse/csr_storage.hpp"
#include "danube/sparse/host_copy.hpp"
#include "danube/sparse/host_csr.hpp"
#include "danube/sparse/product.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class compressed_matrix : public detail::sparse_matrix<T> {
 public:
  using size_type = std::size_t;
  using handle_type = backend::mem_handle;

  compressed_matrix() = default;
  explicit compressed_matrix(const danube::context& ctx) : compressed_matrix(0, 0, ctx) {}
  compressed_matrix(size_type rows, size_type cols, const danube::context& ctx)
      : compressed_matrix(rows, cols, 0, ctx) {}

  /// A matrix of zeros whose buffers have room for `nnz` entries.
  compressed_matrix(size_type rows, size_type cols, size_type nnz = 0, const danube::context& ctx = {}) {
    storage().reset(detail::empty_csr(type, rows, cols, nnz, ctx), {});
  }

  /// The user's buffers, checked and retained but not copied.
  compressed_matrix(cl_mem offsets, cl_mem columns, cl_mem values, size_type rows, size_type cols, size_type nnz) {
    wrap({type, rows, cols, nnz, backend::wrap(offsets, {}), backend::wrap(columns, {}), backend::wrap(values, {})});
  }

  /// The user's host arrays, checked but not copied.
  compressed_matrix(unsigned* offsets, unsigned* columns, T* values, memory_types domain, size_type rows,
                    size_type cols, size_type nnz) {
    detail::require_sparse_sizes(rows, cols, nnz);
    const auto wrapped = [domain](void* host, element_type element, size_type count) {
      return detail::wrap_host(host, domain, element, scheduler::shape::of_vector(count), {0, 1, 0}).memory;
    };
    wrap({type, rows, cols, nnz, wrapped(offsets, element_type::u32, rows + 1),
          wrapped(columns, element_type::u32, nnz), wrapped(values, type, nnz)});
  }

  compressed_matrix(const compressed_matrix& other) : detail::sparse_matrix<T>() { *this = other; }
  compressed_matrix(compressed_matrix&&) noexcept = default;
  ~compressed_matrix() = default;

  /// Takes the other's shape, context and entries.
  compressed_matrix& operator=(const compressed_matrix& other) {
    if (this != &other) assign_copy(other, other.context());
    return *this;
  }

  compressed_matrix& operator=(compressed_matrix&& other) {     // NOLINT(performance-noexcept-move-constructor)
    if (storage_ && !storage_->unique()) return *this = other;  // a stored expression must see the new entries
    storage_ = std::exchange(other.storage_, nullptr);
    return *this;
  }

  /// Copies CSR arrays from the host. Entries may be unsorted, and duplicates are added.
  void set(const void* offsets, const void* columns, const T* values, size_type rows, size_type cols, size_type nnz) {
    detail::require_sparse_sizes(rows, cols, nnz);
    if (rows > 0 && offsets != nullptr && static_cast<const unsigned*>(offsets)[rows] != nnz) {
      detail::fail<std::invalid_argument>("the last row ends at offset $0, but there are $1 entries",
                                          {static_cast<const unsigned*>(offsets)[rows], nnz});
    }
    assign(detail::upload_csr(type, offsets, columns, values, rows, cols, nnz, context()));
  }

  /// Copies entries in any order from the host. Duplicates are added.
  template <class Index>
  void set_triplets(const Index* row_of, const Index* column_of, const T* values, size_type rows, size_type cols,
                    size_type count) {
    detail::require_sparse_sizes(rows, cols, count);
    const detail::narrowed_indices narrow_rows("row", row_of, count, rows),
        narrow_columns("column", column_of, count, cols);
    assign(detail::assemble(
        detail::upload_triplets(type, narrow_rows.data(), narrow_columns.data(), values, count, context()), rows, cols,
        context()));
  }

  /// Replaces the `nnz()` values, in the order of the CSR arrays, and keeps the pattern and what is known of it.
  void set_values(const T* values) { backend::memory_write(arrays().values, 0, sizeof(T) * nnz(), values); }

  template <class X, detail::require_rank<X, 1> = 0>
  void set_values(const X& values) {
    detail::assign_view(detail::checked_view(arrays().values, type, scheduler::shape::of_vector(nnz()), {0, 1, 0}),
                        detail::tree_for<T>(values));
    storage().values_have_changed();
  }

  size_type size1() const { return arrays().rows; }
  size_type size2() const { return arrays().cols; }
  size_type nnz() const { return arrays().nnz; }
  danube::context context() const { return arrays().context(); }
  memory_types memory_context() const { return arrays().offsets.get_active_handle_id(); }

  /// The buffers of row offsets, columns and values. Once one has been asked for, the matrix assumes that they may
  /// change at any time, and packs itself only for the length of a solve.
  handle_type& handle1() { return storage().hand_out(true).offsets; }
  handle_type& handle2() { return storage().hand_out(true).columns; }
  handle_type& handle() { return storage().hand_out(false).values; }
  const handle_type& handle1() const { return storage().hand_out(true).offsets; }
  const handle_type& handle2() const { return storage().hand_out(true).columns; }
  const handle_type& handle() const { return storage().hand_out(false).values; }

  /// Checks the buffers after the user has written to them.
  void generate_row_block_information() { storage().structure(); }

  /// Drops the entries and keeps the shape.
  void clear() { storage().reset(detail::empty_csr(type, size1(), size2(), 0, context()), {}); }

  /// Makes the buffers large enough for `count` entries, without changing `nnz()`.
  void reserve(size_type count, bool preserve = true) {
    if (count <= arrays().columns.raw_size() / 4) return;
    detail::csr_arrays larger = detail::empty_csr(type, size1(), size2(), count, context());
    larger.nnz = preserve ? nnz() : 0;
    if (preserve) detail::copy_csr(arrays(), larger);
    storage().reset(larger, preserve ? storage().structure() : detail::csr_structure());
  }

  void resize(size_type rows, size_type cols, bool preserve = true) {
    if (!preserve || nnz() == 0 || rows == 0)
      return storage().reset(detail::empty_csr(type, rows, cols, 0, context()), {});
    if (rows != size1() || cols != size2()) assign(detail::cropped(to_csr(), rows, cols));
  }

  /// The entry, inserted as zero if it is absent. An insertion rebuilds the matrix and ends the life of earlier
  /// proxies.
  entry_proxy<T> operator()(size_type i, size_type j) {
    if (!storage().structure().ordered) assign(to_csr());
    const auto [position, found] = detail::find_entry(arrays(), i, j);
    if (!found) assign(detail::with_entry(to_csr(), i, j, position));
    return {position, arrays().values};
  }

  T operator()(size_type i, size_type j) const {
    const detail::csr_arrays A = to_csr();
    const auto [position, found] = detail::find_entry(A, i, j);
    return found ? const_entry_proxy<T>(position, A.values) : T();
  }

  void switch_memory_context(const danube::context& ctx) {
    if (!(ctx == context()) || size1() == 0) assign_copy(*this, ctx);
  }

  /// Chooses the quickest layout for products now, rather than after the first few.
  void pack() const { storage().pack(); }
  const char* layout_name() const { return size1() == 0 ? "CSR" : storage().layout()->name; }
  /// The device memory that the packed layout takes besides the CSR arrays.
  size_type packed_bytes() const { return size1() == 0 ? 0 : storage().layout()->packed_bytes; }

  /// The entries with ascending columns in each row.
  host_csr<T> to_host() const { return detail::download_csr<T>(to_csr()); }
  void set(const host_csr<T>& host) {
    if (host.offsets.size() != host.rows + 1 || host.columns.size() != host.values.size()) {
      detail::fail<std::invalid_argument>("a host_csr needs one offset more than rows, and a column for each value");
    }
    set(host.offsets.data(), host.columns.data(), host.values.data(), host.rows, host.cols, host.values.size());
  }

  // For the library

  /// Ordered arrays, which may be the matrix's own.
  detail::csr_arrays to_csr() const { return detail::ordered_csr(arrays(), storage().structure()); }

  /// Takes arrays that nobody else holds.
  void assign(const detail::csr_arrays& fresh) { storage().check_and_reset(fresh); }

  /// The same for ordered arrays whose structure is known.
  void assign(const detail::csr_arrays& fresh, const detail::csr_structure& structure) {
    storage().reset(fresh, structure);
  }

  DANUBE_TRIVIAL scheduler::tree times(const scheduler::tree& x) const {
    return detail::sparse_product(shared_storage(), arrays().extent(), context(), x);
  }

  detail::counted_ptr<const detail::csr_storage> shared_storage() const {
    storage();
    return storage_;
  }

 private:
  static constexpr element_type type = element_type_of<T>();

  detail::csr_storage& storage() const {
    if (!storage_) storage_ = detail::new_csr_storage(type);
    return *storage_;
  }
  const detail::csr_arrays& arrays() const { return storage().arrays(); }

  void wrap(const detail::csr_arrays& users) {
    detail::require_sparse_sizes(users.rows, users.cols, users.nnz);
    storage().reset(users, detail::inspect(users), true);
  }

  void assign_copy(const compressed_matrix& source, const danube::context& ctx) {
    const detail::csr_structure structure = source.storage().structure();
    storage().reset(detail::duplicated(source.arrays(), ctx), structure);
  }

  /// Null only after a move.
  mutable detail::counted_ptr<detail::csr_storage> storage_ = detail::new_csr_storage(type);
};

/// Copies CSR arrays with any integer types of index.
template <class Offset, class Index, class T, unsigned int Alignment>
void copy(const Offset* offsets, const Index* columns, const T* values, std::size_t rows, std::size_t cols,
          std::size_t nnz, compressed_matrix<T, Alignment>& A) {
  detail::require_sparse_sizes(rows, cols, nnz);
  A.set(detail::narrowed_indices("offset", offsets, rows + 1, nnz + 1).data(),
        detail::narrowed_indices("column", columns, nnz, cols).data(), values, rows, cols, nnz);
}

}  // namespace danube
DANUBE_COLD_END
