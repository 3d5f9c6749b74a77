// The sparse matrix in blocks of rows, each padded to a length of its own.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/sparse/formats/ell_format.hpp"
#include "danube/sparse/formats/formatted_matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// Entry k of a block's row r lies at the block's start plus `r + k * rows_per_block()`. Rows keep their order.
/// `Index` has no effect: all indices have 32 bits.
template <class T, class Index = unsigned int>
class sliced_ell_matrix : public detail::formatted_matrix<T, detail::sliced_ell_format> {
  using format = detail::sliced_ell_format;

 public:
  sliced_ell_matrix() = default;
  explicit sliced_ell_matrix(const danube::context& ctx) : sliced_ell_matrix(0, 0, 0, ctx) {}

  /// 0 rows per block stands for 32.
  sliced_ell_matrix(std::size_t rows, std::size_t cols, std::size_t rows_per_block = 0,
                    const danube::context& ctx = {}) {
    if (rows_per_block > detail::max_sparse_index) {
      detail::fail<std::length_error>("$0 rows per block are beyond the limit of 32-bit indices", {rows_per_block});
    }
    if (rows_per_block != 0) this->storage().settings().height = rows_per_block;
    this->reset(rows, cols, ctx);
  }

  std::size_t rows_per_block() const { return this->arrays().height; }

  /// The widths of the blocks, the columns, and the starts of the blocks followed by the end of the last.
  backend::mem_handle& handle1() { return this->index_handle(format::widths); }
  const backend::mem_handle& handle1() const { return this->index_handle(format::widths); }
  backend::mem_handle& handle2() { return this->index_handle(format::columns); }
  const backend::mem_handle& handle2() const { return this->index_handle(format::columns); }
  backend::mem_handle& handle3() { return this->index_handle(format::starts); }
  const backend::mem_handle& handle3() const { return this->index_handle(format::starts); }
};

}  // namespace danube
DANUBE_COLD_END
