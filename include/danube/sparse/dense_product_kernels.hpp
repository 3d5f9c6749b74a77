// A sparse matrix in CSR times a dense one, on views.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/sparse/csr_source.hpp"

namespace danube::detail {

// A team of 2^SHIFT neighbouring items takes ROWS rows of A that have the same columns, and each item WIDE packs of
// columns of B, a team apart. A pack is one entry or 16 bytes; sizes and steps count packs, except `b_row_bytes`. Teams
// are wide if B lies by rows and single items if it lies by columns, so that neighbours read neighbours either way.
//
// A CPU stays with the same columns for TURNS rows, so as to use up their cache lines.
//
// Rows longer than PIECE are cut at the multiples of PIECE. With `of_pieces`, row i of the result is then the product
// of the piece that begins at entry i PIECE; a second launch, with these as `pieces`, adds them to the start of their
// row.
inline constexpr device_specific::program_source dense_product_kernels{R"cl(
#define PIECE 256
#define WIDE (VARIANT & 31)
#define ROWS (VARIANT >> 5 & 15)
#define SHIFT (VARIANT >> 9 & 7)
#define HAS_PACKS (VARIANT >> 12 & 1)
#define HAS_PIECES (VARIANT >> 13 & 1)
#define TURNS (CPU_SHAPE ? 64 : 1)
#define AT_ONCE (CPU_SHAPE ? 1 : 4)
#if !HAS_PACKS
typedef T pack;
#elif IS_DOUBLE
typedef double2 pack;
#else
typedef float4 pack;
#endif
#if CPU_SHAPE || IS_COMPLEX || IS_INTEGER
#define ADD_PRODUCT(total, entry, factors) total += MULTIPLY(entry, factors)
#else
#define ADD_PRODUCT(total, entry, factors) total = fma((pack)(entry), factors, total)
#endif
#define EACH(name, count) UNROLL for (int name = 0; name < count; ++name)

// Each of four neighbours can load one of the next four entries, a round ahead, and get the others from them.
#define SHARES_LOADS (NVIDIA_SHAPE && ROWS > 1)
#if SHARES_LOADS
static T of_neighbour(T own, int neighbour) {
  union { T value; uint word[(sizeof(T) + 3) / 4]; } other = {own};
  EACH(w, (sizeof(T) + 3) / 4) other.word[w] = exchanged_word(other.word[w], (ITEM ^ neighbour) & 3);
  return other.value;
}
#define FETCH(first) if (first + (ITEM & 3) < length) { \
    next_column = columns[begin + first + (ITEM & 3)]; \
    EACH(r, ROWS) next[r] = values[begin + r * length + first + (ITEM & 3)]; \
  }
#define NEXT_ENTRIES const uint column = next_column; T value[ROWS]; EACH(r, ROWS) value[r] = next[r]; FETCH(k + 4)
#define COLUMN(u) exchanged_word(column, (ITEM ^ u) & 3)
#define VALUE(r, u) of_neighbour(value[r], u)
#else
#define AT(u) (CPU_SHAPE ? (long)begin + k : begin + min(k + u, length - 1))
#define NEXT_ENTRIES T value[AT_ONCE][ROWS]; EACH(u, AT_ONCE) EACH(r, ROWS) value[u][r] = values[AT(u) + r * length];
#define COLUMN(u) columns[AT(u)]
#define VALUE(r, u) value[u][r]
#endif

// Scattered rows of B miss the cache, and a CPU would wait for each in turn.
#if CPU_SHAPE && defined __clang__ && (defined __x86_64__ || defined __aarch64__)
#define FETCH_AHEAD if (b_col_step == 1) { \
    global const char* const coming = (global const char*)(b + b_offset + j) + (ulong)columns[min(AT(0) + 16, last_entry)] * b_row_bytes; \
    EACH(line, (WIDE * sizeof(T) + 63) / 64) __builtin_prefetch(coming + 64 * line); \
  }
#else
#define FETCH_AHEAD
#endif

KERNEL sparse_times_dense(global const uint* restrict offsets, global const uint* restrict columns,
                          global const T* restrict values, long a_rows,
                          global const pack* restrict b, long b_offset, uint b_row_bytes, long b_col_step,
                          global pack* restrict c, long c_offset, long c_row_step, long c_col_step, long rows, long cols,
                          int of_pieces, global const pack* pieces) {
  const long across = (cols - 1) / (WIDE << SHIFT) + 1, down = (rows - 1) / (ROWS * TURNS * (GROUP >> SHIFT)) + 1;
#if CPU_SHAPE
  const long last_entry = offsets[a_rows] - 1L;
#endif
  FOR_EACH_TILE(tile, across * down) ROLLED for (int turn = 0; turn < TURNS; ++turn) {
    const long band = across == 1 ? tile : tile / across;
    const long i = ((band * TURNS + turn) * (GROUP >> SHIFT) + (ITEM >> SHIFT)) * ROWS;
    const long j = (tile - band * across) * (WIDE << SHIFT) + (ITEM & ((1 << SHIFT) - 1));
    if (!SHARES_LOADS && (i >= rows || j >= cols)) continue;
    const long row = HAS_PIECES && of_pieces ? first_at_least(offsets, 0, a_rows, i * PIECE + 1) - 1 : min(i, rows - ROWS);
    uint begin = offsets[row], length = offsets[row + 1] - begin;
    long piece = 0, last_piece = -1;
    if (HAS_PIECES && length > PIECE) {
      const long end = (long)begin + length;
      if (of_pieces) {
        begin = (uint)(i * PIECE);
        length = (uint)min(end - begin, (long)PIECE);
      } else {
        piece = (begin + (PIECE - 1L)) / PIECE;
        last_piece = (end - 1) / PIECE;
        length = (uint)(piece * PIECE - begin);
      }
    } else if (HAS_PIECES && of_pieces) {
      continue;
    }
#define OWN(w) min(j + (w << SHIFT), cols - 1)
    pack total[ROWS][WIDE];
    EACH(r, ROWS) EACH(w, WIDE) total[r][w] = 0;
    uint longest = length;
#if SHARES_LOADS
    EACH(bit, 5 - SHIFT) longest = max(longest, exchanged_word(longest, 1 << (SHIFT + bit)));
    uint next_column = 0;
    T next[ROWS] = {0};
    FETCH(0)
#endif
#define ADD_ROWS(across_b) \
    ROLLED for (uint k = 0; k < longest; k += AT_ONCE) { \
      NEXT_ENTRIES \
      pack factors[AT_ONCE][WIDE]; \
      FETCH_AHEAD \
      EACH(u, AT_ONCE) { \
        const ulong down_b = (ulong)COLUMN(u) * b_row_bytes; \
        EACH(w, WIDE) factors[u][w] = *(global const pack*)((global const char*)(b + b_offset + (across_b)) + down_b); \
      } \
      EACH(u, AT_ONCE) EACH(r, ROWS) { \
        const T entry = VALUE(r, u); \
        if (u == 0 && !SHARES_LOADS || k + u < length) EACH(w, WIDE) ADD_PRODUCT(total[r][w], entry, factors[u][w]); \
      } \
    }
    if (CPU_SHAPE && b_col_step == 1 && j + WIDE <= cols) { ADD_ROWS(j + w) } else { ADD_ROWS(OWN(w) * b_col_step) }
    for (; piece <= last_piece; ++piece) EACH(w, WIDE) total[0][w] += pieces[piece * cols + OWN(w)];
    EACH(r, ROWS) EACH(w, WIDE) if (i < rows && j + (w << SHIFT) < cols)
      c[c_offset + (i + r) * c_row_step + (j + (w << SHIFT)) * c_col_step] = total[r][w];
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
  const auto kept = cached<counted_value<std::size_t>>(matrix, derived::alike_rows, [&] {
    device_counters<1> differ(A.context());
    launch_for(A, row_comparison, "compare_rows", A.rows,
               {A.offsets, A.columns, device_specific::as_long(A.rows), cl_uint{structure.run}, differ.memory()});
    return make_counted<counted_value<std::size_t>>(*differ.read() == 0 ? structure.run : 1);
  });
  return kept->value;
}

inline bool lies_by_rows(const scheduler::view& B) { return B.at.col_step <= B.at.row_step; }

/// Whether the rows consist of aligned packs of so many entries. Drivers align a buffer, but the host need not.
inline bool has_packs(const scheduler::view& B, std::size_t pack) {
  return B.at.col_step == 1 && (B.at.offset | B.at.row_step | B.extent.cols) % pack == 0 &&
         B.memory.record()->origin % 16 == 0;
}

/// The constants of the kernel, for one product.
struct dense_product_shape {
  std::size_t rows, pack = 1, wide = 1, shift = 0;
  bool has_pieces;

  DANUBE_COLD dense_product_shape(const csr_storage& A, const csr_structure& structure, const scheduler::view& B,
                                  const scheduler::view& C, bool has_long_rows)
      : has_pieces(has_long_rows) {
    using namespace device_specific;
    const profile device = profile_of(A.arrays().context());
    const std::size_t cols = C.extent.cols;
    // Finding the rows that are alike takes a pass over the columns, which a shared matrix would need every time.
    const bool gains =
        device.shape != kernel_shape::gpu && lies_by_rows(B) && cols > 1 && !has_pieces && !A.is_shared();
    rows = gains ? alike_rows(A, structure) : 1;
    if (device.is_cpu() || !lies_by_rows(B)) {
      wide = std::size_t{1} << covering_shift(cols, lies_by_rows(B) ? 16 : 8);
      return;
    }
    const std::size_t fitting = is_integer(B.type) || is_complex(B.type) ? 1 : 16 / size_of(B.type);
    if (cols >= 4 * fitting && has_packs(B, fitting) && has_packs(C, fitting)) pack = fitting;
    const std::size_t packs = cols / pack;
    if (pack * size_of(B.type) == 16) {
      wide = packs < (rows > 1 ? 8 : 16) ? 1 : 2;
    } else {
      wide = packs < 8 ? 1 : packs < 16 ? 2 : 4;
    }
    const std::size_t team = divide_up(packs, wide);
    shift = covering_shift(rows > 1 && team < 4 ? 4 : team, device.group_size < 32 ? device.group_size : 32);
  }

  std::uint16_t variant() const {
    return static_cast<std::uint16_t>(wide | rows << 5U | shift << 9U | (pack > 1 ? 4096 : 0) |
                                      (has_pieces ? 8192 : 0));
  }
};

DANUBE_COLD void launch_dense_product(const csr_arrays& A, const dense_product_shape& form, const scheduler::view& B,
                                      const scheduler::view& C, bool of_pieces, const backend::mem_handle& pieces) {
  using namespace device_specific;
  const profile device = profile_of(A.context());
  const std::size_t rows = C.extent.rows, cols = C.extent.cols / form.pack;
  const std::size_t tiles = divide_up(cols, form.wide << form.shift) *
                            divide_up(rows, device.is_cpu() ? 1 : form.rows * (device.group_size >> form.shift));
  launch(A.context(), dense_product_kernels, "sparse_times_dense", A.type, device.groups_for(tiles * device.group_size),
         {A.offsets, A.columns, A.values, as_long(A.rows), B.memory, as_long(B.at.offset / form.pack),
          static_cast<cl_uint>(B.at.row_step * size_of(B.type)), as_long(B.at.col_step), C.memory,
          as_long(C.at.offset / form.pack), as_long(C.at.row_step / form.pack), as_long(C.at.col_step), as_long(rows),
          as_long(cols), cl_int{of_pieces}, pieces},
         {form.variant()});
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
  if (!lies_by_rows(B) && B.extent.cols >= 4 && (has_long_rows || structure.entries >= (on_gpu ? 16 : 4) * A.cols))
    B = evaluated(leaf(B), B.type);
  if (B.at.row_step > UINT32_MAX / size_of(B.type)) B = evaluated(leaf(B), B.type, true);
  const dense_product_shape form(matrix, structure, B, C, has_long_rows);
  scheduler::view pieces;
  if (has_long_rows) {
    const std::size_t count = device_specific::divide_up(structure.entries, piece);
    pieces = allocate_view(A.type, scheduler::shape::of_matrix(count, B.extent.cols), A.context().opencl_context());
    launch_dense_product(A, form, B, pieces, true, {});
  }
  launch_dense_product(A, form, B, C, false, pieces.memory);
}

}  // namespace danube::detail
