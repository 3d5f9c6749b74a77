// A sparse matrix in CSR times a dense one, on views.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "danube/sparse/csr_source.hpp"

namespace danube::detail {

// A team of 2^shift neighbouring items takes ROWS rows of A that have the same columns, and each item WIDE packs of
// PACK columns of B, a team apart. Teams are wide if B lies by rows and single items if it lies by columns, so that
// neighbours read neighbours either way. Sizes and steps across B and C count packs.
//
// A group stays with the same columns for `turns` rounds of rows, so as to use up what it has brought into the cache.
//
// Rows longer than PIECE are cut at the multiples of PIECE. With `of_pieces`, row i of the result is then the product
// of the piece that begins at entry i PIECE; a second launch, with these as `pieces`, adds them to the start of their
// row.
inline constexpr device_specific::program_source dense_product_kernels{R"cl(
#define PIECE 256
#define WIDE (VARIANT & 31)
#define ROWS (VARIANT >> 5 & 15)
#define IS_SHARED (VARIANT >> 10 & 1)
#define AT_ONCE (CPU_SHAPE ? 1 : 4)
#if !(VARIANT >> 9 & 1)
typedef T pack;
#define TIMES MULTIPLY
#elif IS_DOUBLE
typedef double2 pack;
#else
typedef float4 pack;
#endif
#ifndef TIMES
#define TIMES(value, factors) ((value) * (factors))
#endif
#define EACH(name, count) UNROLL for (int name = 0; name < count; ++name)

// Where they share the work, each of four neighbours loads one of the next four entries, and gets the others from them.
#if IS_SHARED
static T of_neighbour(T own, int neighbour) {
  union { T value; uint word[(sizeof(T) + 3) / 4]; } other = {own};
  EACH(w, (sizeof(T) + 3) / 4) other.word[w] = exchanged_word(other.word[w], (ITEM ^ neighbour) & 3);
  return other.value;
}
#define FETCH(first) if (first + ITEM % 4 < length) { \
    next_column = own_columns[first + ITEM % 4]; \
    EACH(r, ROWS) next[r] = own_values[r * length + first + ITEM % 4]; \
  }
#define COLUMN(u) exchanged_word(column, (ITEM ^ u) & 3)
#define VALUE(r, u) of_neighbour(value[r], u)
#else
#define COLUMN(u) own_columns[CPU_SHAPE ? k : min(k + u, length - 1)]
#define VALUE(r, u) own_values[r * length + (CPU_SHAPE ? k : min(k + u, length - 1))]
#endif

KERNEL sparse_times_dense(global const uint* restrict offsets, global const uint* restrict columns,
                          global const T* restrict values, long a_rows,
                          global const pack* restrict b, long b_offset, long b_row_step, long b_col_step,
                          global pack* c, long c_offset, long c_row_step, long c_col_step, long rows, long cols, uint shift,
                          int turns, int of_pieces, global const pack* pieces) {
  const long across = (cols - 1) / (WIDE << shift) + 1, down = (rows - 1) / (ROWS * turns * (GROUP >> shift)) + 1;
  FOR_EACH_TILE(tile, across * down) ROLLED for (int turn = 0; turn < turns; ++turn) {
    const long band = across == 1 ? tile : tile / across;
    const long i = ((band * turns + turn) * (GROUP >> shift) + (ITEM >> shift)) * ROWS;
    const long j = (tile - band * across) * (WIDE << shift) + (ITEM & ((1 << shift) - 1));
    if (!IS_SHARED && (i >= rows || j >= cols)) continue;
    const long row = ROWS == 1 && of_pieces ? first_at_least(offsets, 0, a_rows, i * PIECE + 1) - 1 : min(i, rows - ROWS);
    long begin = offsets[row], end = offsets[row + 1], piece = 0, last_piece = -1;
    if (ROWS == 1 && of_pieces) {
      if (end - begin <= PIECE) continue;
      begin = i * PIECE;
      end = min(end, begin + PIECE);
    } else if (ROWS == 1 && pieces && end - begin > PIECE) {
      piece = (begin + PIECE - 1) / PIECE;
      last_piece = (end - 1) / PIECE;
      end = piece * PIECE;
    }
    const uint length = (uint)(end - begin);
    global const uint* const own_columns = columns + begin;
    global const T* const own_values = values + begin;
    long own[WIDE];
    pack total[ROWS][WIDE];
    EACH(w, WIDE) { own[w] = min(j + (w << shift), cols - 1); EACH(r, ROWS) total[r][w] = 0; }
    uint longest = length;
#if IS_SHARED
    EACH(bit, 3) longest = max(longest, exchanged_word(longest, 4 << bit));
    uint next_column = 0;
    T next[ROWS] = {0};
    FETCH(0)
#define NEXT_ENTRIES const uint column = next_column; T value[ROWS]; EACH(r, ROWS) value[r] = next[r]; FETCH(k + 4)
#else
#define NEXT_ENTRIES
#endif
#define ADD_ROWS(across_b) \
    ROLLED for (uint k = 0; k < longest; k += AT_ONCE) { \
      NEXT_ENTRIES \
      pack factors[AT_ONCE][WIDE]; \
      EACH(u, AT_ONCE) { \
        global const pack* const line = b + b_offset + COLUMN(u) * b_row_step; \
        EACH(w, WIDE) factors[u][w] = line[across_b]; \
      } \
      EACH(u, AT_ONCE) EACH(r, ROWS) { \
        const T entry = VALUE(r, u); \
        if (k + u < length) EACH(w, WIDE) total[r][w] += TIMES(entry, factors[u][w]); \
      } \
    }
    if (CPU_SHAPE && b_col_step == 1 && j + WIDE <= cols) { ADD_ROWS(j + w) } else { ADD_ROWS(own[w] * b_col_step) }
    for (; piece <= last_piece; ++piece) EACH(w, WIDE) total[0][w] += pieces[piece * cols + own[w]];
    EACH(r, ROWS) EACH(w, WIDE)
      if (i < rows && j + (w << shift) < cols) c[c_offset + (i + r) * c_row_step + own[w] * c_col_step] = total[r][w];
  }
})cl",
                                                                       &index_search};

// Within a run, the columns follow from the first.
inline constexpr device_specific::program_source row_comparison{R"cl(
KERNEL compare_rows(global const uint* offsets, global const uint* columns, long rows, uint run, global uint* differ) {
  bool same = true;
  FOR_EACH(i, rows) if (i % run != 0) {
    const uint above = offsets[i - 1], begin = offsets[i], length = offsets[i + 1] - begin;
    same &= length == begin - above;
    for (uint k = 0; k < length && same; k += run) same = columns[begin + k] == columns[above + k];
  }
  if (!same && *differ == 0) atomic_or(differ, 1);
})cl"};

/// How many rows at a time have the same columns, as those of a node with several unknowns do.
DANUBE_COLD std::size_t alike_rows(const csr_storage& matrix, const csr_structure& structure) {
  const csr_arrays& A = matrix.arrays();
  if (structure.run == 1 || A.rows % structure.run != 0) return 1;
  return *cached<std::size_t>(matrix, derived::alike_rows, [&] {
    device_counters<1> differ(A.context());
    launch_for(A, row_comparison, "compare_rows", A.rows,
               {A.offsets, A.columns, device_specific::as_long(A.rows), cl_uint{structure.run}, differ.memory()});
    return std::make_shared<std::size_t>(*differ.read() == 0 ? structure.run : 1);
  });
}

inline bool lies_by_rows(const scheduler::view& B) { return B.at.col_step <= B.at.row_step; }

/// Whether the rows consist of aligned packs of so many entries. Drivers align a buffer, but the host need not.
inline bool has_packs(const scheduler::view& B, std::size_t pack) {
  return B.at.col_step == 1 && (B.at.offset | B.at.row_step | B.extent.cols) % pack == 0 &&
         B.memory.record()->origin % 16 == 0;
}

/// The constants of the kernel, for one product.
struct dense_product_shape {
  std::size_t pack = 1, wide = 1, turns = 1;
  cl_uint shift = 0;

  DANUBE_COLD dense_product_shape(const device_specific::profile& device, const scheduler::view& B,
                                  const scheduler::view& C) {
    using device_specific::covering_shift;
    if (device.is_cpu()) turns = 64;
    if (device.is_cpu() || !lies_by_rows(B)) {
      wide = std::size_t{1} << covering_shift(C.extent.cols, lies_by_rows(B) ? 16 : 8);
      return;
    }
    const std::size_t fitting = is_integer(B.type) ? 1 : 16 / size_of(B.type);
    if (!is_complex(B.type) && has_packs(B, fitting) && has_packs(C, fitting)) pack = fitting;
    const std::size_t packs = C.extent.cols / pack;
    wide = packs < 8 ? 1 : packs < 16 || pack * size_of(B.type) == 16 ? 2 : 4;
    shift = covering_shift(device_specific::divide_up(packs, wide), device.group_size < 32 ? device.group_size : 32);
  }
};

DANUBE_COLD void launch_dense_product(const csr_arrays& A, std::size_t alike, const scheduler::view& B,
                                      const scheduler::view& C, bool of_pieces, const backend::mem_handle& pieces) {
  using namespace device_specific;
  const profile device = profile_of(A.context());
  const auto [pack, wide, turns, shift] = dense_product_shape(device, B, C);
  const bool is_shared = device.shape == kernel_shape::nvidia && alike > 1 && shift >= 2;
  const std::size_t rows = C.extent.rows, cols = C.extent.cols / pack;
  const std::size_t tiles =
      divide_up(cols, wide << shift) * divide_up(rows, alike * turns * (device.group_size >> shift));
  launch(A.context(), dense_product_kernels, "sparse_times_dense", A.type,
         device.groups_for(tiles * (device.is_cpu() ? turns * alike : device.group_size)),
         {A.offsets, A.columns, A.values, as_long(A.rows), B.memory, as_long(B.at.offset / pack),
          as_long(B.at.row_step / pack), as_long(B.at.col_step), C.memory, as_long(C.at.offset / pack),
          as_long(C.at.row_step / pack), as_long(C.at.col_step), as_long(rows), as_long(cols), shift,
          static_cast<cl_int>(turns), cl_int{of_pieces}, pieces},
         {static_cast<std::uint16_t>(wide | alike << 5U | (pack > 1 ? 512 : 0) | (is_shared ? 1024 : 0))});
}

/// C = A B, for a C that is not empty and overlaps neither.
DANUBE_COLD void multiply_dense(const csr_storage& matrix, scheduler::view B, const scheduler::view& C) {
  constexpr std::size_t piece = 256;
  const csr_structure structure = matrix.structure();
  if (structure.entries == 0) return fill_with_zeros(C);
  const csr_arrays& A = matrix.arrays();
  const bool on_gpu = !device_specific::profile_of(A.context()).is_cpu();
  const bool has_long_rows = on_gpu && structure.longest_row > piece;
  // Where B's rows are read often or at random, it pays to put each into one piece of memory first.
  if (on_gpu && !lies_by_rows(B) && B.extent.cols >= 4 && (has_long_rows || structure.entries >= 16 * A.cols)) {
    B = evaluated(leaf(B), B.type);
  }
  scheduler::view pieces;
  if (has_long_rows) {
    const std::size_t count = device_specific::divide_up(structure.entries, piece);
    pieces = allocate_view(A.type, scheduler::shape::of_matrix(count, B.extent.cols), A.context().opencl_context());
    launch_dense_product(A, 1, B, pieces, true, {});
  }
  const bool seeks_alike = !has_long_rows && lies_by_rows(B) && B.extent.cols >= 4 && !matrix.is_shared();
  launch_dense_product(A, seeks_alike ? alike_rows(matrix, structure) : 1, B, C, false, pieces.memory);
}

}  // namespace danube::detail
