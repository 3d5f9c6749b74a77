// The triangles and diagonal blocks of a square, ordered matrix: first a pattern, by count, scan and fill, and then
// the values on it. New values therefore need only the second step.
#pragma once

#include <cstddef>

#include "danube/sparse/triangular_solve.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

inline constexpr device_specific::program_source entry_arithmetic{R"cl(
#if IS_COMPLEX
#define MAGNITUDE(a) hypot((a).x, (a).y)
#define CONJUGATE(a) ((T)((a).x, -(a).y))
#define REAL_PART(a) (a).x
#define FROM_REAL(a) ((T)((REAL)(a), (REAL)0))
#else
#define MAGNITUDE(a) fabs(a)
#define CONJUGATE(a) (a)
#define REAL_PART(a) (a)
#define FROM_REAL(a) ((T)(a))
#endif
#define PATTERN(name) global const uint* name##_offsets, global const uint* name##_columns
#define MATRIX(name) PATTERN(name), global const T* name##_values
#define PATTERN_OF(name) name##_offsets, name##_columns
#define MATRIX_OF(name) PATTERN_OF(name), name##_values
// Keeps the least row as the largest complement, so that the counter starts from zero.
#define NOTE_ROW(counter, row) atomic_max(counter, ~(uint)(row))

static T entry_at(MATRIX(a), long i, long j) {
  const long end = a_offsets[i + 1], k = first_at_least(a_columns, a_offsets[i], end, j);
  return k < end && a_columns[k] == j ? a_values[k] : (T)(0);
})cl",
                                                                  &scheduled_division};

inline constexpr device_specific::program_source matrix_part_kernels{R"cl(
// Without `columns` it writes the lengths of the rows to `offsets`.
KERNEL select_parts(PATTERN(a), long rows, uint parts, global const uint* block_starts, long blocks, global uint* offsets,
                    global uint* columns) {
  FOR_EACH(i, rows) {
    long begin = a_offsets[i], end = a_offsets[i + 1];
    if (block_starts) {
      const long next = first_at_least(block_starts, 0, blocks, i + 1);
      begin = first_at_least(a_columns, begin, end, block_starts[next - 1]);
      end = first_at_least(a_columns, begin, end, block_starts[next]);
    }
    const long below = first_at_least(a_columns, begin, end, i), above = below + (below < end && a_columns[below] == i);
    if (!(parts & 1)) begin = below;
    if (!(parts & 4)) end = above;
    if (!columns) {
      offsets[i] = (uint)(below - begin + end - above) + (parts >> 1 & 1);
      continue;
    }
    global uint* out = columns + offsets[i];
    for (long k = begin; k < below; ++k) *out++ = a_columns[k];
    if (parts & 2) *out++ = (uint)i;
    for (long k = above; k < end; ++k) *out++ = a_columns[k];
  }
}

KERNEL find_unit_scales(MATRIX(a), long rows, global REAL* scales) {
  FOR_EACH(i, rows) {
    const T diagonal = entry_at(MATRIX_OF(a), i, i);
    REAL size = MAGNITUDE(diagonal);
    if (size == 0) for (uint k = a_offsets[i]; k < a_offsets[i + 1]; ++k) size = fmax(size, MAGNITUDE(a_values[k]));
    scales[i] = size > 0 && isfinite(size) ? 1 / sqrt(size) : 1;
  }
}

KERNEL find_places(global const uint* row_ids, global const uint* columns, long count, PATTERN(a), uint transposes, global uint* places) {
  FOR_EACH(k, count) {
    const uint i = transposes ? columns[k] : row_ids[k], j = transposes ? row_ids[k] : columns[k];
    const long end = a_offsets[i + 1], place = first_at_least(a_columns, a_offsets[i], end, j);
    places[k] = place < end && a_columns[place] == j ? (uint)place : UINT_MAX;
  }
}

KERNEL take_entries(global const uint* row_ids, global const uint* columns, long count, global const uint* places,
                    global const T* a_values, global const REAL* scales, float shift, global T* values) {
  FOR_EACH(k, count) {
    const uint i = row_ids[k], j = columns[k];
    T entry = places[k] == UINT_MAX ? (T)(0) : a_values[places[k]];
    if (scales) entry = entry * scales[i] * scales[j];
    if (i == j && shift != 0) entry = MAGNITUDE(entry) == 0 ? FROM_REAL(shift) : entry * (1 + (REAL)shift);
    values[k] = entry;
  }
})cl",
                                                                     &entry_arithmetic};

/// Sums of these say which entries to select.
enum sparse_part : cl_uint { lower_part = 1, diagonal_part = 2, upper_part = 4 };

/// A pattern that entry-wise kernels run over. It shares its arrays with the matrices made on it.
class entry_pattern {
 public:
  explicit entry_pattern(const csr_arrays& A) : arrays_(A), row_ids_(row_ids_of(A, A.nnz)) { arrays_.values = {}; }

  const csr_arrays& arrays() const { return arrays_; }
  const backend::mem_handle& row_ids() const { return row_ids_; }

  /// A matrix with uninitialised values.
  csr_arrays new_matrix() const {
    csr_arrays A = arrays_;
    A.values = backend::allocate(size_of(A.type) * A.nnz, A.context());
    return A;
  }

  /// Where each entry lies among those of A, or with `transposes` its mirror image. An absent one has the largest
  /// index.
  backend::mem_handle places_in(const csr_arrays& A, bool transposes = false) const {
    backend::mem_handle places = backend::allocate(4 * arrays_.nnz, A.context());
    if (arrays_.nnz == 0) return places;
    launch_for(A, matrix_part_kernels, "find_places", arrays_.nnz,
               {row_ids_, arrays_.columns, device_specific::as_long(arrays_.nnz), A.offsets, A.columns,
                cl_uint{transposes}, places});
    return places;
  }

  /// The entries of A at those places, with zeros for the absent. With `scales` S they are those of S A S. A `shift`
  /// multiplies the diagonal by 1 + shift, and takes the place of its zeros.
  csr_arrays entries_of(const csr_arrays& A, const backend::mem_handle& places, const backend::mem_handle& scales = {},
                        float shift = 0) const {
    csr_arrays result = new_matrix();
    if (result.nnz == 0) return result;
    launch_for(A, matrix_part_kernels, "take_entries", result.nnz,
               {row_ids_, result.columns, device_specific::as_long(result.nnz), places, A.values, scales, shift,
                result.values});
    return result;
  }

 private:
  csr_arrays arrays_;
  backend::mem_handle row_ids_;
};

/// Those parts of A, with uninitialised values. The diagonal is whole even if A's is not. If there are `block_starts`,
/// ascending from 0 and followed by the number of rows, entries outside the diagonal blocks are left out.
DANUBE_COLD csr_arrays selected_pattern(const csr_arrays& A, cl_uint parts,
                                        const backend::mem_handle& block_starts = {}, std::size_t blocks = 0) {
  using device_specific::as_long;
  require_square("a preconditioner", A.rows, A.cols);
  if (A.rows == 0) return A;
  require_sparse_sizes(A.rows, A.cols, A.nnz + A.rows);
  const backend::mem_handle offsets = backend::allocate(4 * (A.rows + 1), A.context());
  const auto select = [&](const backend::mem_handle& columns) {
    launch_for(A, matrix_part_kernels, "select_parts", A.rows,
               {A.offsets, A.columns, as_long(A.rows), parts, block_starts, as_long(blocks), offsets, columns});
  };
  select({});
  lengths_to_offsets(offsets, A.rows);
  csr_arrays result = csr_under(offsets, A, A.rows, A.cols);
  if (result.nnz > 0) select(result.columns);
  return result;
}

/// The real factors S that give S A S a diagonal of magnitude 1. A row's largest entry stands in for a zero.
DANUBE_COLD backend::mem_handle unit_scales(const csr_arrays& A) {
  backend::mem_handle scales = backend::allocate(size_of(real_type(A.type)) * A.rows, A.context());
  if (A.rows == 0) return scales;
  launch_for(A, matrix_part_kernels, "find_unit_scales", A.rows,
             {A.offsets, A.columns, A.values, device_specific::as_long(A.rows), scales});
  return scales;
}

}  // namespace danube::detail
DANUBE_COLD_END
