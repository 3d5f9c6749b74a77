// Conversions for the formats that list the numbers of their rows: for each entry, or for each row that has entries.
#pragma once

#include <cstddef>

#include "danube/sparse/formats/format_storage.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

inline constexpr device_specific::program_source listed_row_kernels{R"cl(
// Without `starts`, each id stands for one entry. The offsets are of no use if the ids are found to be `disordered`.
KERNEL offsets_of_listed_rows(global const uint* ids, global const uint* starts, long count, long rows, global uint* offsets,
                              global uint* disordered) {
  FOR_EACH(k, count) if (ids[k] >= rows || (k > 0 && ids[k] < ids[k - 1])) *disordered = 1;
  FOR_EACH(i, rows + 1) {
    const long k = first_at_least(ids, 0, count, i);
    offsets[i] = starts ? starts[k] : (uint)k;
  }
}

KERNEL mark_filled_rows(global const uint* offsets, long rows, global uint* places) {
  FOR_EACH(i, rows) places[i] = offsets[i + 1] != offsets[i];
}

KERNEL list_filled_rows(global const uint* offsets, long rows, global const uint* places, global uint* ids, global uint* starts) {
  FOR_EACH(i, rows) {
    if (places[i + 1] == places[i]) continue;
    ids[places[i]] = (uint)i;
    starts[places[i] + 1] = offsets[i + 1];
  }
})cl",
                                                                    &index_search};

/// Gives A, which has rows, the offsets that `count` ids imply. Returns false if they descend or are out of range.
DANUBE_COLD bool find_offsets(csr_arrays& A, const backend::mem_handle& ids, const backend::mem_handle& starts,
                              std::size_t count) {
  using device_specific::as_long;
  device_counters<1> disordered(A.context());
  launch_for(A, listed_row_kernels, "offsets_of_listed_rows", count > A.rows ? count : A.rows,
             {ids, starts, as_long(count), as_long(A.rows), A.offsets, disordered.memory()});
  return *disordered.read() == 0;
}

struct coordinate_format : format_arrays {
  static constexpr int coordinates = 0;
  static constexpr bool has_loop = false;

  std::size_t nnz = 0;

  DANUBE_COLD void fill(const csr_arrays& A, const csr_structure& /*structure*/) {
    nnz = A.nnz;
    values = A.values;
    indices[coordinates] = backend::allocate(8 * nnz, A.context());
    if (nnz == 0) return;
    const scheduler::tree row_ids = leaf(packed_view(row_ids_of(A, nnz), element_type::u32, nnz));
    assign_view(coordinate(0), row_ids);
    assign_view(coordinate(1), leaf(packed_view(A.columns, element_type::u32, nnz)));
  }

  DANUBE_COLD csr_arrays entries() const {
    if (nnz == 0) return zeros();
    require_room(values, type, nnz);
    require_room(indices[coordinates], element_type::u32, 2 * nnz);
    const backend::mem_handle row_ids = evaluated(leaf(coordinate(0)), element_type::u32).memory;
    csr_arrays A = zeros();
    A.nnz = nnz;
    A.columns = evaluated(leaf(coordinate(1)), element_type::u32).memory;
    A.values = values;
    if (rows > 0 && find_offsets(A, row_ids, {}, nnz)) return A;
    return assemble({type, nnz, row_ids, A.columns, values}, rows, cols, context());
  }

  /// Makes the buffers hold `count` entries, of which those that are new are zeros at (0, 0).
  DANUBE_COLD void reserve(std::size_t count) {
    require_sparse_sizes(rows, cols, count);
    const backend::mem_handle pairs = new_indices(2 * count);
    const backend::mem_handle larger = allocate_zeros(type, scheduler::shape::of_vector(count), context()).memory;
    backend::memory_copy(indices[coordinates], pairs, 0, 0, 8 * nnz);
    backend::memory_copy(values, larger, 0, 0, size_of(type) * nnz);
    indices[coordinates] = pairs;
    values = larger;
  }

 private:
  scheduler::view coordinate(std::size_t axis) const {
    return {indices[coordinates], element_type::u32, scheduler::shape::of_vector(nnz), {axis, 2, 0}};
  }
};

struct doubly_compressed_format : format_arrays {
  static constexpr int offsets = 0, columns = 1, row_ids = 2;
  static constexpr bool has_loop = false;

  std::size_t stored_rows = 0, nnz = 0;

  DANUBE_COLD void fill(const csr_arrays& A, const csr_structure& /*structure*/) {
    using device_specific::as_long;
    nnz = A.nnz;
    values = A.values;
    indices[columns] = A.columns;
    stored_rows = 0;
    if (nnz == 0) return allocate_rows();
    const backend::mem_handle places = backend::allocate(4 * (rows + 1), context());
    launch_for(A, listed_row_kernels, "mark_filled_rows", rows, {A.offsets, as_long(rows), places});
    lengths_to_offsets(places, rows);
    stored_rows = read_index(places, rows);
    allocate_rows();
    launch_for(A, listed_row_kernels, "list_filled_rows", rows,
               {A.offsets, as_long(rows), places, indices[row_ids], indices[offsets]});
  }

  DANUBE_COLD csr_arrays entries() const {
    if (stored_rows == 0) return zeros();
    require_room(indices[row_ids], element_type::u32, stored_rows);
    const csr_arrays stored{type, stored_rows, cols, nnz, indices[offsets], indices[columns], values};
    const std::size_t count = inspect(stored).entries;
    csr_arrays A = stored;
    A.rows = rows;
    A.offsets = zeros().offsets;
    if (rows > 0 && find_offsets(A, indices[row_ids], stored.offsets, stored_rows)) return A;
    const scheduler::tree ids = leaf(packed_view(indices[row_ids], element_type::u32, stored_rows));
    const scheduler::tree places = leaf(packed_view(row_ids_of(stored, count), element_type::u32, count));
    const scheduler::tree row_of = branch(scheduler::op::gather, element_type::u32, places->extent(), ids, places);
    return assemble({type, count, evaluated(row_of, element_type::u32).memory, stored.columns, values}, rows, cols,
                    context());
  }

  /// Zero-filled ids and offsets for the `stored_rows`.
  void allocate_rows() {
    indices[offsets] = new_indices(rows == 0 ? 0 : stored_rows + 1);
    indices[row_ids] = new_indices(stored_rows);
  }
};

}  // namespace danube::detail
DANUBE_COLD_END
