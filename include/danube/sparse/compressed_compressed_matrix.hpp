// The sparse matrix in compressed sparse rows of which only those with entries are stored.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/sparse/formats/formatted_matrix.hpp"
#include "danube/sparse/formats/listed_rows.hpp"

DANUBE_COLD_BEGIN
namespace danube {

template <class T>
class compressed_compressed_matrix : public detail::formatted_matrix<T, detail::doubly_compressed_format> {
  using format = detail::doubly_compressed_format;

 public:
  compressed_compressed_matrix() = default;
  explicit compressed_compressed_matrix(const danube::context& ctx) : compressed_compressed_matrix(0, 0, ctx) {}
  compressed_compressed_matrix(std::size_t rows, std::size_t cols, const danube::context& ctx) {
    this->reset(rows, cols, ctx);
  }

  /// A matrix of zeros whose buffers have room for so many rows and entries.
  compressed_compressed_matrix(std::size_t rows, std::size_t cols, std::size_t nonzero_rows = 0, std::size_t nnz = 0,
                               const danube::context& ctx = {}) {
    const detail::csr_arrays room = detail::empty_csr(this->type, nonzero_rows, cols, nnz, ctx);
    this->storage().reset(with_rows(
        room, detail::allocate_zeros(element_type::u32, scheduler::shape::of_vector(nonzero_rows), ctx).memory, rows));
  }

  /// The user's buffers, checked and retained but not copied.
  compressed_compressed_matrix(cl_mem offsets, cl_mem row_ids, cl_mem columns, cl_mem values, std::size_t rows,
                               std::size_t cols, std::size_t nonzero_rows, std::size_t nnz) {
    const format users = with_rows({this->type, nonzero_rows, cols, nnz, backend::wrap(offsets, {}),
                                    backend::wrap(columns, {}), backend::wrap(values, {})},
                                   backend::wrap(row_ids, {}), rows);
    users.entries();
    this->storage().reset(users, true);
  }

  /// Copies the arrays from the host. Rows and entries may be unsorted, and duplicates are added.
  void set(const void* offsets, const void* row_ids, const void* columns, const T* values, std::size_t rows,
           std::size_t cols, std::size_t nonzero_rows, std::size_t nnz) {
    detail::require_sparse_sizes(nonzero_rows, cols, nnz);
    const unsigned end =
        nonzero_rows == 0 || offsets == nullptr ? 0 : static_cast<const unsigned*>(offsets)[nonzero_rows];
    if (end != nnz) {
      detail::fail<std::invalid_argument>("the last row ends at offset $0, but there are $1 entries", {end, nnz});
    }
    const danube::context ctx = this->context();
    const backend::mem_handle ids = backend::allocate(4 * nonzero_rows, ctx);
    backend::memory_write(ids, 0, ids.raw_size(), row_ids);
    this->assign(
        with_rows(detail::upload_csr(this->type, offsets, columns, values, nonzero_rows, cols, nnz, ctx), ids, rows)
            .entries());
  }

  std::size_t nnz() const { return this->arrays().nnz; }
  /// The number of stored rows.
  std::size_t nnz1() const { return this->arrays().stored_rows; }

  /// The offsets of the stored rows, the columns, and the numbers of the stored rows.
  backend::mem_handle& handle1() { return this->index_handle(format::offsets); }
  const backend::mem_handle& handle1() const { return this->index_handle(format::offsets); }
  backend::mem_handle& handle2() { return this->index_handle(format::columns); }
  const backend::mem_handle& handle2() const { return this->index_handle(format::columns); }
  backend::mem_handle& handle3() { return this->index_handle(format::row_ids); }
  const backend::mem_handle& handle3() const { return this->index_handle(format::row_ids); }

 private:
  static format with_rows(const detail::csr_arrays& stored, const backend::mem_handle& ids, std::size_t rows) {
    detail::require_sparse_sizes(rows, stored.cols, stored.nnz);
    if (stored.rows > rows) {
      detail::fail<std::invalid_argument>("a matrix of $0 rows cannot have $1 that are not empty", {rows, stored.rows});
    }
    return {{stored.type, rows, stored.cols, stored.values, {stored.offsets, stored.columns, ids}},
            stored.rows,
            stored.nnz};
  }
};

}  // namespace danube
DANUBE_COLD_END
