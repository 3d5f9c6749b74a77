// The sparse matrix as a list of entries with their rows and columns.
#pragma once

#include <cstddef>

#include "danube/sparse/formats/formatted_matrix.hpp"
#include "danube/sparse/formats/listed_rows.hpp"
#include "danube/sparse/formats/row_parts.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// `Alignment` has no effect.
template <class T, unsigned int Alignment = 128>
class coordinate_matrix : public detail::formatted_matrix<T, detail::coordinate_format> {
  using format = detail::coordinate_format;

 public:
  coordinate_matrix() = default;
  explicit coordinate_matrix(const danube::context& ctx) : coordinate_matrix(0, 0, ctx) {}
  coordinate_matrix(std::size_t rows, std::size_t cols, const danube::context& ctx) { this->reset(rows, cols, ctx); }

  /// `nnz` zeros at (0, 0), to be overwritten through the handles.
  coordinate_matrix(std::size_t rows, std::size_t cols, std::size_t nnz = 0, const danube::context& ctx = {})
      : coordinate_matrix(rows, cols, ctx) {
    if (rows > 0 && cols > 0) grow(nnz, nnz);
  }

  std::size_t nnz() const { return this->arrays().nnz; }
  /// The entries that the buffers have room for.
  std::size_t internal_nnz() const { return this->arrays().values.raw_size() / sizeof(T); }

  /// The row and the column of each entry in turn. Entries may be written in any order, and duplicates add up.
  backend::mem_handle& handle12() { return this->index_handle(format::coordinates); }
  const backend::mem_handle& handle12() const { return this->index_handle(format::coordinates); }

  /// Makes the buffers large enough for `count` entries, without changing `nnz()`.
  void reserve(std::size_t count) {
    if (count > internal_nnz()) grow(count, nnz());
  }

  void resize(std::size_t rows, std::size_t cols, bool preserve = true) {
    if (!preserve) return this->reset(rows, cols, this->context());
    if (rows != this->size1() || cols != this->size2()) this->assign(detail::row_parts(this->to_csr(), rows, cols));
  }

 private:
  void grow(std::size_t room, std::size_t count) {
    format larger = this->arrays();
    larger.reserve(room);
    larger.nnz = count;
    this->storage().reset(larger);
  }
};

}  // namespace danube
DANUBE_COLD_END
