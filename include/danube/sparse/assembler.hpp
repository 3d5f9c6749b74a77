// Assembly from triplets in device vectors, once or again and again with new values.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

// The triplets of entry e are `order[starts[e]]` up to `order[starts[e + 1] - 1]`.
inline constexpr device_specific::program_source assembler_kernels{R"cl(
KERNEL plan_sums(global const uint* offsets, long rows, global const ulong* keys, global const uint* places, long count,
                 global uint* order, global uint* starts, global uint* new_offsets, global uint* new_columns) {
  FOR_EACH(i, rows + 1) new_offsets[i] = places[offsets[i]];
  FOR_EACH(k, count) {
    order[k] = (uint)keys[k];
    if (k == 0) starts[places[count]] = (uint)count;
    if (places[k + 1] == places[k]) continue;
    starts[places[k]] = (uint)k;
    new_columns[places[k]] = (uint)(keys[k] >> 32);
  }
}

KERNEL repeat_sums(global const uint* order, global const uint* starts, long entries, global const T* given, long offset,
                   long step, global T* values) {
  FOR_EACH(e, entries) {
    T total = given[offset + order[starts[e]] * step];
    for (long k = starts[e] + 1L, end = starts[e + 1]; k < end; ++k) total += given[offset + order[k] * step];
    values[e] = total;
  }
})cl"};

/// Which triplets make up each entry of a pattern.
class assembly_plan {
 public:
  DANUBE_COLD assembly_plan(element_type type, const scheduler::tree& row_of, const scheduler::tree& column_of,
                            std::size_t rows, std::size_t cols)
      : count_(row_of->extent().rows) {
    using device_specific::as_long;
    require_same_shape("assembly", row_of->extent(), column_of->extent());
    require_sparse_sizes(rows, cols, count_);
    const context ctx = context_of(*row_of);
    if (count_ == 0) {
      pattern_ = empty_csr(type, rows, cols, 0, ctx);
      return;
    }
    const keyed_entries sorted = sorted_triplets({type,
                                                  count_,
                                                  checked_index_array("row", row_of, rows, ctx),
                                                  checked_index_array("column", column_of, cols, ctx),
                                                  {}},
                                                 rows, cols, ctx);
    const backend::mem_handle places = sorted.distinct_places();
    pattern_ = allocate_csr(type, rows, cols, read_index(places, count_), ctx);
    order_ = backend::allocate(4 * count_, ctx);
    starts_ = backend::allocate(4 * (pattern_.nnz + 1), ctx);
    launch_for(pattern_, assembler_kernels, "plan_sums", count_ + rows,
               {sorted.arrays().offsets, as_long(rows), sorted.keys(), places, as_long(count_), order_, starts_,
                pattern_.offsets, pattern_.columns});
    structure_ = inspect(pattern_);
    pattern_.values = {};
  }

  /// The offsets and columns; it has no values.
  const csr_arrays& pattern() const { return pattern_; }
  const csr_structure& structure() const { return structure_; }

  /// New arrays with the sums of the triplets' values.
  DANUBE_COLD csr_arrays assembled(const scheduler::tree& values) const {
    using device_specific::as_long;
    require_same_shape("assembly", scheduler::shape::of_vector(count_), values->extent());
    csr_arrays A = with_pattern_of(pattern_);
    if (count_ == 0) return A;
    scheduler::require_same_context(&A.context(), values->home);
    const scheduler::view given = viewed(cast(A.type, values));
    launch_for(A, assembler_kernels, "repeat_sums", A.nnz,
               {order_, starts_, as_long(A.nnz), given.memory, as_long(given.at.offset), as_long(given.at.row_step),
                A.values});
    return A;
  }

 private:
  std::size_t count_;
  csr_arrays pattern_;
  csr_structure structure_;
  backend::mem_handle order_, starts_;
};

}  // namespace detail

/// Sorts the positions of triplets once, and then makes a matrix of each vector of values for them. Values at one
/// position are added in the order given.
template <class T>
class sparse_assembler {
 public:
  /// The indices are vectors of any integer type. One that is out of range throws.
  template <class Rows, class Columns, detail::require_indices<Rows> = 0, detail::require_indices<Columns> = 0>
  sparse_assembler(const Rows& row_of, const Columns& column_of, std::size_t rows, std::size_t cols)
      : plan_(element_type_of<T>(), row_of.as_tree(), column_of.as_tree(), rows, cols) {}

  std::size_t size1() const { return plan_.pattern().rows; }
  std::size_t size2() const { return plan_.pattern().cols; }
  std::size_t nnz() const { return plan_.pattern().nnz; }

  template <class Values, detail::require_rank<Values, 1> = 0>
  compressed_matrix<T> operator()(const Values& values) const {
    return detail::matrix_of<T>(plan_.assembled(detail::tree_for<T>(values)), plan_.structure());
  }

 private:
  detail::assembly_plan plan_;
};

/// The `rows` x `cols` matrix with `values[k]` at (`row_of[k]`, `column_of[k]`). Duplicates are added.
template <class Rows, class Columns, class Values, detail::require_rank<Values, 1> = 0>
auto assemble(const Rows& row_of, const Columns& column_of, const Values& values, std::size_t rows, std::size_t cols) {
  return sparse_assembler<detail::element_t<Values>>(row_of, column_of, rows, cols)(values);
}

}  // namespace danube
DANUBE_COLD_END
