// A strided window on a buffer: the one description of scalars, vectors, matrices and their proxies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/backend/memory.hpp"
#include "danube/support/numbers.hpp"

namespace danube::detail {
class distribution;
}  // namespace danube::detail

namespace danube::scheduler {

/// A scalar has rank 0 and one entry; a vector has rank 1 and one column.
struct shape {
  std::uint8_t rank = 0;
  std::size_t rows = 1, cols = 1;
  /// Set for a vector that is spread over processes, of which this one has `rows` entries.
  const detail::distribution* spread = nullptr;

  static constexpr shape of_vector(std::size_t size) { return {1, size, 1}; }
  static constexpr shape of_matrix(std::size_t rows, std::size_t cols) { return {2, rows, cols}; }

  constexpr bool empty() const { return rows == 0 || cols == 0; }
  constexpr bool operator==(const shape& other) const {
    return rank == other.rank && rows == other.rows && cols == other.cols && spread == other.spread;
  }
  constexpr bool operator!=(const shape& other) const { return !(*this == other); }
};

/// Entry (i, j) lies `offset + i * row_step + j * col_step` elements into the buffer.
struct placement {
  std::size_t offset = 0, row_step = 0, col_step = 0;
};

/// Entry (i, j) of a result of shape `to` is entry (`row.offset + i * row.row_step + j * row.col_step`, the same of
/// `col`) of the source. Transposes, rows, diagonals, slices and broadcasts are all such maps.
struct index_map {
  shape to;
  placement row, col;

  constexpr placement apply(const placement& source) const {
    return {source.offset + row.offset * source.row_step + col.offset * source.col_step,
            row.row_step * source.row_step + col.row_step * source.col_step,
            row.col_step * source.row_step + col.col_step * source.col_step};
  }
};

struct view {
  backend::mem_handle memory;
  element_type type = element_type::f32;
  shape extent;
  placement at;

  /// One past the last element that a non-empty view reaches.
  std::size_t end() const { return at.offset + (extent.rows - 1) * at.row_step + (extent.cols - 1) * at.col_step + 1; }

  bool is_contiguous_vector() const { return extent.cols == 1 && (at.row_step == 1 || extent.rows <= 1); }
  DANUBE_TRIVIAL view mapped(const index_map& map) const { return {memory, type, map.to, map.apply(at)}; }

  /// The matrix of `rows` by `cols` entries from entry (`row`, `col`) on, unchecked.
  view block(std::size_t row, std::size_t col, std::size_t rows, std::size_t cols) const {
    return mapped({shape::of_matrix(rows, cols), {row, 1, 0}, {col, 0, 1}});
  }
  /// Column j as a vector, unchecked.
  view column(std::size_t j) const { return mapped({shape::of_vector(extent.rows), {0, 1, 0}, {j, 0, 0}}); }
  view transposed() const { return mapped({shape::of_matrix(extent.cols, extent.rows), {0, 0, 1}, {0, 1, 0}}); }
};

/// Whether each entry of one view is the entry of the other at the same index.
inline bool identical(const view& a, const view& b) {
  return a.memory == b.memory && a.type == b.type && a.extent == b.extent && a.at.offset == b.at.offset &&
         a.at.row_step == b.at.row_step && a.at.col_step == b.at.col_step;
}

inline bool overlap(const backend::mem_handle& a, const backend::mem_handle& b) { return a == b || a.may_overlap(b); }

/// Whether two views may share an entry.
DANUBE_OUTLINE bool overlap(const view& a, const view& b) {
  if (!(a.memory == b.memory)) return a.memory.may_overlap(b.memory);
  if (a.extent.empty() || b.extent.empty()) return false;
  const std::size_t a_size = size_of(a.type), b_size = size_of(b.type);
  return a.at.offset * a_size < b.end() * b_size && b.at.offset * b_size < a.end() * a_size;
}

/// Throws unless the bytes of so many entries can be counted, whatever their type.
DANUBE_OUTLINE void require_addressable(const shape& extent) {
  if (extent.cols != 0 && extent.rows > SIZE_MAX / 16 / extent.cols) {
    detail::fail<memory_exception>("$0 x $1 entries are more than can be addressed", {extent.rows, extent.cols});
  }
}

/// Uninitialised memory for the shape, by rows unless `by_columns`.
DANUBE_OUTLINE view allocate_view(element_type type, const shape& extent, const context& ctx, bool by_columns = false) {
  require_addressable(extent);
  if (needs_double(type) && !extent.empty()) {
    ocl::DOUBLE_PRECISION_CHECKER<double>::apply(ctx.opencl_context());
  }
  placement at;
  if (extent.rank == 1) at = {0, 1, 0};
  if (extent.rank == 2) at = by_columns ? placement{0, 1, extent.rows} : placement{0, extent.cols, 1};
  return {backend::allocate(extent.rows * extent.cols * size_of(type), ctx), type, extent, at};
}

}  // namespace danube::scheduler
