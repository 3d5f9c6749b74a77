// The shapes of the kernels that factorise a tall panel column by column, and their reductions over a group.
//
// A *resident* kernel is one group that keeps the panel in registers. It moves the columns one place to the left at
// each step, so that a loop which is not unrolled can still name its registers. A *streaming* kernel takes panels of
// any height from memory: all steps in one launch if it is one group, and otherwise one step a launch. Both need a
// matrix whose columns are contiguous.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/factorizations/householder.hpp"

namespace danube::detail {

inline constexpr device_specific::program_source panel_functions{R"cl(
// PoCL 3.1 crashes on a function that uses local memory and is not inlined.
#define INLINE static inline __attribute__((always_inline))
#define HAS_REDUX (VARIANT / 4096)
#define ROWS (VARIANT / 64 % 64)
#define WIDTH (VARIANT % 64)
#define EACH_ROW(r) UNROLL for (int r = 0; r < ROWS; ++r)
#define EACH_COLUMN(k) UNROLL for (int k = 0; k < WIDTH; ++k)
#define OWN_ROW(r) ((r) * GROUP + ITEM)
// Rows beyond the panel's are zero, and columns beyond its `width` repeat the last.
#define LOAD_PANEL(x, panel, rows, width, step) { \
    global const T* columns[WIDTH]; \
    EACH_COLUMN(k) columns[k] = (panel) + ITEM + min(k, (width) - 1) * (step); \
    EACH_ROW(r) EACH_COLUMN(k) x[r][k] = 0; \
    EACH_ROW(r) if (OWN_ROW(r) < (rows)) EACH_COLUMN(k) x[r][k] = columns[k][r * GROUP]; \
  }
// After `width` steps the first column has come round to place WIDTH - width.
#define STORE_PANEL(x, panel, rows, width, step) \
  EACH_COLUMN(k) { \
    global T* const column = (panel) + opaque(ITEM + (k - WIDTH + (width)) * (step)); \
    if (k >= WIDTH - (width)) EACH_ROW(r) if (r * GROUP < (rows) - ITEM) column[r * GROUP] = x[r][k]; \
  }

// The rows from `lowest` on among the `chunk` of this group.
#define CHUNK_ROWS(i, lowest, chunk, rows) \
  for (long i = max((long)(lowest), GROUP_ID * (chunk)) + ITEM, end = min((GROUP_ID + 1) * (chunk), rows); i < end; i += GROUP)
#if !CPU_SHAPE
#define INDEPENDENT
#endif
// A CPU takes real entries in blocks of rows, column by column. A row at a time would need masked loads for the columns
// beyond the panel, which are very slow where no memory lies there.
#define BY_BLOCKS (CPU_SHAPE && !IS_COMPLEX)
#define CHUNK_BLOCKS(lowest, chunk, rows) \
  for (long top = max((long)(lowest), GROUP_ID * (chunk)), end = min((GROUP_ID + 1) * (chunk), rows); top < end; top += 512)
#define BLOCK_ROWS(i) INDEPENDENT for (long i = top, bottom = min(top + 512, end); i < bottom; ++i)
// Replaces each entry x of the first column by `multiplier`, and subtracts multiples of that from the others.
#if BY_BLOCKS
#define ELIMINATE(first, columns, lowest, multiplier, multiples) CHUNK_BLOCKS(lowest, chunk, a.rows) { \
    BLOCK_ROWS(i) { const T x = first[i]; first[i] = multiplier; } \
    for (int k = 1; k < columns; ++k) \
      BLOCK_ROWS(i) first[i + k * a.col_step] = minus_product(first[i + k * a.col_step], first[i], multiples[k]); \
  }
#else
#define ELIMINATE(first, columns, lowest, multiplier, multiples) INDEPENDENT CHUNK_ROWS(i, lowest, chunk, a.rows) { \
    T row[WIDTH]; \
    EACH_COLUMN(k) row[k] = k < columns ? first[i + k * a.col_step] : (T)(0); \
    const T x = row[0], own = multiplier; \
    EACH_COLUMN(k) if (k < columns) first[i + k * a.col_step] = k == 0 ? own : minus_product(row[k], own, multiples[k]); \
  }
#endif
// Each group leaves a record for the next step, and one more holds the row of that step. Two sets alternate.
#define RECORD(exchange, step, group) (exchange + ((step) % 2 * (GROUPS + 1) + (group)) * WIDTH)
#define CANDIDATE(candidates, step, group) candidates[(step) % 2 * GROUPS + (group)]

// Magnitudes are compared by their bits, which puts NaN last. A key of 0 is no entry.
typedef struct { ulong key; int row; } candidate;
#if IS_DOUBLE
#define KEY_OF(magnitude) ((as_ulong(magnitude) & LONG_MAX) + 1)
#define LEADING_WORD(magnitude) ((uint)(as_ulong(magnitude) >> 32) & INT_MAX)
#define SCALE_FOR_WORD(word) scale_for(as_double((ulong)(word) << 32))
#else
#define KEY_OF(magnitude) ((ulong)(as_uint(magnitude) & INT_MAX) + 1)
#define LEADING_WORD(magnitude) (as_uint(magnitude) & INT_MAX)
#define SCALE_FOR_WORD(word) scale_for(as_float((uint)(word)))
#endif
static candidate candidate_of(ulong key, int row) {
  candidate made;
  made.key = key;
  made.row = row;
  return made;
}
static candidate better(candidate a, candidate b) {
  const bool wins = (b.key > a.key) | ((b.key == a.key) & (b.row < a.row));
  return candidate_of(wins ? b.key : a.key, wins ? b.row : a.row);
}

// `group_best`, `group_max` and `group_sum` give every item the result. A barrier must pass before `shared` is used again.
#define TEAM (GROUP > 16 ? GROUP / 16 : 1)
#if CPU_SHAPE
#define SHARED_PLACES 1
INLINE candidate group_best(candidate own, local candidate* shared) { return own; }
INLINE uint group_max(uint own, local uint* shared) { return own; }
#elif NVIDIA_SHAPE
#define SHARED_PLACES (GROUP / 32)
static uint warp_max(uint own) {
#if HAS_REDUX
  asm volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(own));
#else
  UNROLL for (int distance = 16; distance > 0; distance /= 2) own = max(own, exchanged_word(own, distance));
#endif
  return own;
}
static candidate warp_best(candidate own) {
  const uint high = warp_max(own.key >> 32), low = warp_max(own.key >> 32 == high ? (uint)own.key : 0);
  const ulong key = (ulong)high << 32 | low;
  return candidate_of(key, ~warp_max(own.key == key ? ~own.row : 0));
}
INLINE candidate group_best(candidate own, local candidate* shared) {
  own = warp_best(own);
  if (ITEM % 32 == 0) shared[ITEM / 32] = own;
  SYNC;
  return warp_best(shared[ITEM % SHARED_PLACES]);
}
INLINE uint group_max(uint own, local uint* shared) {
  own = warp_max(own);
  if (ITEM % 32 == 0) shared[ITEM / 32] = own;
  SYNC;
  return warp_max(shared[ITEM % SHARED_PLACES]);
}
INLINE T group_sum(T own, local T* shared) {
  UNROLL for (int distance = 16; distance > 0; distance /= 2) {
    union { T value; int words[sizeof(T) / 4]; } other;
    other.value = own;
    UNROLL for (int w = 0; w < sizeof(T) / 4; ++w) other.words[w] = exchanged_word(other.words[w], distance);
    own += other.value;
  }
  if (ITEM % 32 == 0) shared[ITEM / 32] = own;
  SYNC;
  T halves[2] = {0, 0};
  UNROLL for (int warp = 0; warp < SHARED_PLACES; ++warp) halves[warp % 2] += shared[warp];
  return halves[0] + halves[1];
}
#else
#define SHARED_PLACES GROUP
#define REDUCE_GROUP(merged) \
  shared[ITEM] = own; \
  SYNC; \
  if (ITEM < TEAM) { \
    for (int t = ITEM + TEAM; t < GROUP; t += TEAM) own = merged; \
    shared[ITEM] = own; \
  } \
  SYNC; \
  own = shared[0]; \
  for (int t = 1; t < TEAM; ++t) own = merged; \
  return own
INLINE candidate group_best(candidate own, local candidate* shared) { REDUCE_GROUP(better(own, shared[t])); }
INLINE uint group_max(uint own, local uint* shared) { REDUCE_GROUP(max(own, shared[t])); }
INLINE T group_sum(T own, local T* shared) { REDUCE_GROUP(own + shared[t]); }
#endif
)cl",
                                                                 &reflector_functions};

/// The widest block that is factorised by resident panels alone, with one group to update each of its columns.
inline constexpr std::size_t resident_block_width = 128;

/// The build of a panel kernel whose items hold `rows` by `width` entries.
inline device_specific::program_variant panel_variant(const device_specific::profile& device, std::size_t rows,
                                                      std::size_t width) {
  return {static_cast<std::uint16_t>((device.nvidia_capability >= 80 ? 4096 : 0) + 64 * rows + width)};
}

struct resident_shape {
  std::size_t width = 0;
  device_specific::program_variant variant;

  /// Whether there is a resident kernel.
  explicit operator bool() const { return width > 1; }
};

/// The most columns whose sums over a group fit into local memory.
constexpr std::size_t streaming_width(element_type type) { return size_of(type) > 8 ? 8 : 16; }

/// The widest shape that holds the rows of A, and one more column.
DANUBE_OUTLINE resident_shape resident_shape_for(const scheduler::view& A, std::size_t widest) {
  const device_specific::profile device = device_specific::profile_of(A.memory.context());
  if (device.is_cpu()) return {};
  const bool many_registers = device.nvidia_capability >= 35;
  const std::size_t entries = (many_registers ? 896 : 256) / (size_of(A.type) < 8 ? 8 : size_of(A.type));
  for (const std::size_t rows : {2U, 4U, 8U, 12U, 16U, 24U, 32U}) {
    if (rows * device.group_size < A.extent.rows || rows > entries) continue;
    const std::size_t width = smaller_of(entries / rows - 1, widest);
    return {width, panel_variant(device, rows, width)};
  }
  return {};
}

/// Launches a streaming kernel for all steps of the panel. `results` takes one value for each, from `first_result` on.
DANUBE_OUTLINE void stream_panel(const device_specific::program_source& program, const char* name,
                                 const scheduler::view& A, const backend::mem_handle& results,
                                 std::size_t first_result) {
  using namespace device_specific;
  const context ctx = A.memory.context().opencl_context();
  const profile device = profile_of(ctx);
  const std::size_t width = streaming_width(A.type), unit = device.is_cpu() ? 8192 : device.group_size;
  const std::size_t chunk = unit * divide_up(A.extent.rows, unit * device.compute_units * (device.is_cpu() ? 1 : 2));
  const std::size_t groups = divide_up(A.extent.rows, chunk), step_count = A.extent.cols + 1,
                    at_once = groups == 1 ? step_count : 1;
  const backend::mem_handle exchange = backend::allocate(2 * (groups + 1) * width * size_of(A.type), ctx),
                            candidates = backend::allocate(2 * groups * 2 * sizeof(cl_ulong), ctx);
  for (std::size_t step = 0; step < step_count; step += at_once) {
    launch(ctx, program, name, A.type, groups,
           {A.memory, kernel_window(A), results, as_long(first_result), exchange, candidates, as_long(chunk),
            static_cast<cl_int>(step), static_cast<cl_int>(at_once)},
           panel_variant(device, 0, width));
  }
}

/// The width of the blocks into which a blocked factorisation cuts `cols` columns, which are more than a `leaf`.
constexpr std::size_t block_width(std::size_t cols, std::size_t leaf, std::size_t widest) {
  return smaller_of(first_half(cols, leaf), widest);
}

}  // namespace danube::detail
