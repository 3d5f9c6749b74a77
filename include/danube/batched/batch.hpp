// Matrices of one shape that follow each other in a buffer, whatever their element type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "danube/dense/storage.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// Each member is packed, by rows or by columns. A vector has one column.
struct batch {
  scheduler::view entries;  ///< Of all members, as a contiguous vector.
  std::size_t count = 0, rows = 0, cols = 0;
  bool by_columns = false, is_conjugated = false;

  std::size_t member_size() const { return rows * cols; }
  std::size_t row_step() const { return by_columns ? 1 : cols; }
  std::size_t col_step() const { return by_columns ? rows : 1; }
  element_type type() const { return entries.type; }
  const danube::context& context() const { return entries.memory.context(); }
  bool has_shape_of(const batch& other) const {
    return count == other.count && rows == other.rows && cols == other.cols;
  }

  scheduler::view member(std::size_t index) const {
    return {entries.memory,
            type(),
            scheduler::shape::of_matrix(rows, cols),
            {entries.at.offset + index * member_size(), row_step(), col_step()}};
  }

  batch transposed() const { return {entries, count, cols, rows, !by_columns, is_conjugated}; }

  /// The same members in new memory.
  batch duplicated() const {
    return {moved_to(entries, context(), false), count, rows, cols, by_columns, is_conjugated};
  }

  /// These members, in memory that does not change when the target is written.
  batch apart_from(const batch& target) const { return overlap(entries, target.entries) ? duplicated() : *this; }
};

DANUBE_COLD scheduler::shape entries_of_batch(std::size_t count, std::size_t rows, std::size_t cols) {
  constexpr std::size_t most = SIZE_MAX / 16;
  if (cols != 0 && rows != 0 && (rows > most / cols || count > most / cols / rows)) {
    fail<memory_exception>("$0 members of $1 x $2 entries are more than can be addressed", {count, rows, cols});
  }
  return scheduler::shape::of_vector(count * rows * cols);
}

/// Uninitialised members.
DANUBE_COLD batch allocate_batch(element_type type, std::size_t count, std::size_t rows, std::size_t cols,
                                 bool by_columns, const context& ctx) {
  return {allocate_view(type, entries_of_batch(count, rows, cols), ctx), count, rows, cols, by_columns};
}

DANUBE_COLD void require_entries(const batch& members, std::size_t given) {
  if (given == entries_of_batch(members.count, members.rows, members.cols).rows) return;
  fail<std::invalid_argument>("$0 members of $1 x $2 entries cannot be made from $3 entries",
                              {members.count, members.rows, members.cols, given});
}

DANUBE_COLD void require_same_context(const char* operation, const context& a, const context& b) {
  if (&a.state() != &b.state())
    fail<std::invalid_argument>("the operands of $0 live in different OpenCL contexts", {operation});
}

/// Throws unless `given` has a member with `rows` rows for each of `count` systems that live in `home`.
DANUBE_COLD void require_members(const char* operation, const batch& given, std::size_t count, std::size_t rows,
                                 const context& home) {
  if (given.count != count || given.rows != rows) {
    fail<std::invalid_argument>("$0 needs $1 members of $2 rows, not $3 of $4",
                                {operation, count, rows, given.count, given.rows});
  }
  if (!given.entries.extent.empty()) require_same_context(operation, given.context(), home);
}

}  // namespace danube::detail
DANUBE_COLD_END
