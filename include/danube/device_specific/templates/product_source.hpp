// The OpenCL C of the dense matrix product, in the shape of a GPU and in that of a CPU.
#pragma once

#include "danube/device_specific/launch.hpp"

namespace danube::device_specific {

// Both factors are seen as lines of terms: A by its rows and B by its columns. Complex numbers are multiplied by parts.
inline constexpr program_source product_problem_source{R"cl(
#define PARTS (1 + IS_COMPLEX)
typedef struct { long offset, line_step, step, batch_step; } strides;
typedef struct {
  union { T value; ulong2 bytes; } alpha, beta;
  strides a, b, c, d;
  long rows, cols, depth, span, part_step, part_of_workspace;
  uint row_tiles, col_tiles, parts, tiles, tile_rows, tile_cols;
  int side, has_addend, a_sign, b_sign;
} problem;
#define OPERANDS const problem p, global const T* A, global const T* B, global T* C, global const T* D
#define AT(X, line, k) ((line) * p.X.line_step + (k) * p.X.step)
// `side` is 1 for the lower triangle, -1 for the upper one, and 0 for all.
#define IS_WANTED(row, col) (p.side * ((row) - (col)) >= 0)
#define IS_ANY_WANTED(top, left, rows, cols) \
  (IS_WANTED((top) + (rows) - 1, left) || IS_WANTED(top, (left) + (cols) - 1))
#if IS_INTEGER
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define MULTIPLY_ADD fma
#endif
static T scaled(T factor, T value) {
#if IS_COMPLEX
  if (factor.y == 0) return factor.x * value;
#endif
  return MULTIPLY(factor, value);
}

// Tiles are dealt in bands of eight rows, so that those in progress share their operands in the cache.
typedef struct { long top, left, begin, end, a, b, c, d; } task;
static task task_of(const problem p, uint tile) {
  const uint layer = tile / (p.row_tiles * p.col_tiles), batch = layer / p.parts, part = layer % p.parts;
  tile %= p.row_tiles * p.col_tiles;
  const uint band = tile / p.col_tiles / 8 * 8, height = min(p.row_tiles - band, 8u);
  tile -= band * p.col_tiles;
  task mine;
  mine.top = (long)(band + tile % height) * p.tile_rows;
  mine.left = (long)(tile / height) * p.tile_cols;
  mine.begin = part * p.span;
  mine.end = min(mine.begin + p.span, p.depth);
  mine.a = p.a.offset + batch * p.a.batch_step + AT(a, mine.top, mine.begin);
  mine.b = p.b.offset + batch * p.b.batch_step + AT(b, mine.left, mine.begin);
  mine.c = p.c.offset + batch * p.c.batch_step + part * p.part_step + AT(c, mine.top, mine.left);
  mine.d = p.d.offset + batch * p.d.batch_step + AT(d, mine.top, mine.left);
  return mine;
}
)cl"};

// Fetches run STAGES - 1 ahead of the arithmetic, and an item loads its next terms while it multiplies the last. The
// tensor cores work in double whatever the element type; a warp of theirs is 8 by 4 items.
inline constexpr program_source gpu_product_source{R"cl(
#undef ITEM
#define ITEM ((int)(get_local_id(0) % GROUP))  // tells the compiler its range
#define a_LINES (SIZE_0 * TILE_0)
#define b_LINES (SIZE_1 * TILE_1)
#if TENSOR
#define SUM double
#define STEP TENSOR
#define TERMS (TENSOR / 4)
#define TERM(n) (ITEM % 4 + 4 * (n))
#define a_HELD TILE_0
#define b_HELD (TILE_1 / 2)
#define FIRST_COL (ITEM / 32 / (SIZE_0 / 8) * 4 * TILE_1)
// Which rows an item holds is free to choose. Runs of neighbours are loaded and stored at once.
#define RUN (a_DEEP || !ALIGNED || IS_COMPLEX || IS_DOUBLE ? 1 : TILE_0 % 4 == 0 ? 4 : 2)
#define a_FURTHER(i) ((i) / RUN * 8 * RUN + (i) % RUN)
#define a_LINE(i) (ITEM / 32 % (SIZE_0 / 8) * 8 * TILE_0 + ITEM % 32 / 4 * RUN + a_FURTHER(i))
#define b_LINE(j) (FIRST_COL + ITEM % 32 / 4 + 8 * (j))
#define COL(j) (FIRST_COL + ITEM % 4 * 2 + (j) / 2 * 8 + (j) % 2)
#define FOUR_SUMS(s) "+d"(s[i][2 * j]), "+d"(s[i][2 * j + 1]), "+d"(s[i + 1][2 * j]), "+d"(s[i + 1][2 * j + 1])
#if TENSOR == 8
#define MMA(s, x, y) asm volatile( \
  "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
  : FOUR_SUMS(s) : "d"((SUM)x[i][0]), "d"((SUM)x[i + 1][0]), "d"((SUM)x[i][1]), "d"((SUM)x[i + 1][1]), \
    "d"((SUM)y[j][0]), "d"((SUM)y[j][1]))
#elif CAPABILITY >= 90
#define MMA(s, x, y) asm volatile( \
  "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
  : FOUR_SUMS(s) : "d"((SUM)x[i][0]), "d"((SUM)x[i + 1][0]), "d"((SUM)y[j][0]))
#else
#define MMA(s, x, y) asm volatile( \
  "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};" \
  "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};" \
  : FOUR_SUMS(s) : "d"((SUM)x[i][0]), "d"((SUM)x[i + 1][0]), "d"((SUM)y[j][0]))
#endif
#define UPDATE(s, x, y) UNROLL for (int j = 0; j < b_HELD; ++j) UNROLL for (int i = 0; i < TILE_0; i += 2) MMA(s, x, y)
#else
#define SUM REAL
#define RUN 1
#define STEP 1
#define TERMS 1
#define TERM(n) 0
#define a_HELD TILE_0
#define b_HELD TILE_1
#define a_FURTHER(i) ((i) / SIMD * SIZE_0 * SIMD + (i) % SIMD)
#define a_LINE(i) (ITEM % SIZE_0 * SIMD + a_FURTHER(i))
#define b_LINE(j) (((j) / SIMD * SIZE_1 + ITEM / SIZE_0) * SIMD + (j) % SIMD)
#define COL b_LINE
#define UPDATE(s, x, y) UNROLL for (int j = 0; j < TILE_1; ++j) UNROLL for (int i = 0; i < TILE_0; ++i) \
  s[i][j] = MULTIPLY_ADD(x[i][0], y[j][0], s[i][j])
#endif
#define STEPS (DEPTH / STEP)

// In local memory, padding keeps the items of a warp in different banks. With less alignment, copies split their reads.
#define KEEPS_ORDER(X) (X##_DEEP && TENSOR)
#define PLACE(X, line, k) (KEEPS_ORDER(X) ? (line) * X##_PITCH + (k) : (k) * X##_PITCH + (line))
#define AREA(X) (X##_PITCH * (KEEPS_ORDER(X) ? X##_LINES : DEPTH))

// A fetch goes NEAR entries along memory by FAR across it, in packets of WIDTH.
#define WIDTH(X) (FETCH == 2 && X##_DEEP && !TENSOR ? 1 : ALIGNED ? SIMD : 1)
#define NEAR(X) (X##_DEEP ? DEPTH : X##_LINES)
#define FAR(X) (X##_DEEP ? X##_LINES : DEPTH)
#define DOWN(X) (GROUP * WIDTH(X) / NEAR(X))
#define PASSES(X) ((FAR(X) + DOWN(X) - 1) / DOWN(X))
#define MY_NEAR(X) (ITEM % (NEAR(X) / WIDTH(X)) * WIDTH(X))
#define MY_FAR(X, pass) (ITEM / (NEAR(X) / WIDTH(X)) + (pass) * DOWN(X))
#define MY_LINE(X, pass) (X##_DEEP ? MY_FAR(X, pass) : MY_NEAR(X))
#define MY_TERM(X, pass) (X##_DEEP ? MY_NEAR(X) : MY_FAR(X, pass))
#define EACH_PASS(X) UNROLL for (int pass = 0; pass < PASSES(X); ++pass) if (FAR(X) % DOWN(X) == 0 || MY_FAR(X, pass) < FAR(X))
#define SOURCE(X) (X##_from + pass * DOWN(X) * (X##_DEEP ? p.X.line_step : p.X.step))
#define EXISTS(X) (MY_LINE(X, pass) < X##_lines && MY_TERM(X, pass) < terms)
#define TARGET(X, stage) (X##_staged + (stage) * AREA(X) + PLACE(X, MY_LINE(X, pass), MY_TERM(X, pass)))
typedef struct __attribute__((aligned(WIDTH(a) * sizeof(T)))) { T entry[WIDTH(a)]; } a_packet;
typedef struct __attribute__((aligned(WIDTH(b) * sizeof(T)))) { T entry[WIDTH(b)]; } b_packet;
typedef struct __attribute__((aligned(RUN * sizeof(T)))) { T entry[RUN]; } c_packet;

#if FETCH == 0
#define DECLARE(X, memory) global const T* X##_from = memory + mine.X;
#define READ(X, line, k) (line < X##_lines && k < remaining - (step == STEPS - 1) * DEPTH \
  ? X##_from[AT(X, line, k + (step == STEPS - 1) * DEPTH)] : (T)(0))
#else
#define DECLARE(X, memory) \
  local T X##_staged[STAGES * AREA(X)] __attribute__((aligned(128))); \
  X##_packet X##_passing[PASSES(X)]; \
  global const T* X##_from = memory + mine.X + AT(X, MY_LINE(X, 0), MY_TERM(X, 0));
#define READ(X, line, k) X##_staged[stage * AREA(X) + PLACE(X, line, k)]
#endif

#if FETCH == 2
// The first-level cache pays only where many narrow tiles read the same operand.
#define COPY_ASYNC(X, caching) asm volatile("cp.async." caching ".shared.global [%0], [%1], %2, %3;" \
  :: "r"(target), "l"(SOURCE(X)), "n"(sizeof(X##_packet)), "r"(bytes) : "memory")
#define COPY(X, stage) EACH_PASS(X) { \
  const uint target = (uint)(ulong)TARGET(X, stage), bytes = EXISTS(X) ? sizeof(X##_packet) : 0; \
  if (sizeof(X##_packet) == 16 && a_LINES >= 64 && b_LINES >= 64) COPY_ASYNC(X, "cg"); else COPY_ASYNC(X, "ca"); \
}
#define COMMIT asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT(stage) asm volatile("cp.async.wait_group %0;" :: "n"(STAGES - 2) : "memory"); SYNC
#else
#define COPY(X, stage) EACH_PASS(X) { \
  UNROLL for (int e = 0; e < WIDTH(X); ++e) X##_passing[pass].entry[e] = 0; \
  if (EXISTS(X)) X##_passing[pass] = *(global const X##_packet*)SOURCE(X); \
}
#define COMMIT
#define STORE(X, stage) EACH_PASS(X) UNROLL for (int e = 0; e < WIDTH(X); ++e) \
  TARGET(X, stage)[e * (X##_DEEP ? PLACE(X, 0, 1) : 1)] = X##_passing[pass].entry[e]
#define AWAIT(stage) STORE(a, stage); STORE(b, stage); SYNC
#endif
#define ADVANCE a_from += DEPTH * p.a.step; b_from += DEPTH * p.b.step
#define FETCH_INTO(stage, ahead) { \
  const int terms = (int)clamp(remaining - (ahead) * DEPTH, 0l, (long)DEPTH); \
  COPY(a, stage) COPY(b, stage) COMMIT; ADVANCE; \
}

#if IS_COMPLEX
#define HOLD(X, i, n, entry) \
  X##_held[next % 2][0][i][n] = entry.x; X##_held[next % 2][1][i][n] = p.X##_sign < 0 ? -entry.y : entry.y
#define MULTIPLY_HELD \
  UPDATE(sums[0], a_held[step % 2][0], b_held[step % 2][0]); UPDATE(sums[1], a_held[step % 2][0], b_held[step % 2][1]); \
  UPDATE(sums[0], -a_held[step % 2][1], b_held[step % 2][1]); UPDATE(sums[1], a_held[step % 2][1], b_held[step % 2][0]);
#else
#define HOLD(X, i, n, entry) X##_held[next % 2][0][i][n] = entry
#define MULTIPLY_HELD UPDATE(sums[0], a_held[step % 2][0], b_held[step % 2][0]);
#endif
#define LOAD(X) UNROLL for (int i = 0; i < X##_HELD; ++i) UNROLL for (int n = 0; n < TERMS; ++n) { \
  const int line = X##_LINE(i), k = next * STEP + TERM(n); \
  const T entry = READ(X, line, k); \
  HOLD(X, i, n, entry); \
}
#define EACH_SUM UNROLL for (int j = 0; j < TILE_1; ++j) UNROLL for (int i = 0; i < TILE_0; ++i)

KERNEL matrix_product(OPERANDS) {
  const task mine = task_of(p, get_group_id(0));
  const int a_lines = (int)min(p.rows - mine.top, (long)a_LINES), b_lines = (int)min(p.cols - mine.left, (long)b_LINES);
  const bool is_wanted = IS_ANY_WANTED(mine.top, mine.left, a_LINES, b_LINES);
#if NVIDIA_SHAPE
  if (!is_wanted) return;
#endif
  long remaining = is_wanted ? mine.end - mine.begin : 0;
  DECLARE(a, A)
  DECLARE(b, B)
  REAL a_held[2][PARTS][a_HELD][TERMS], b_held[2][PARTS][b_HELD][TERMS];
  SUM sums[PARTS][TILE_0][TILE_1];
  EACH_SUM sums[0][i][j] = sums[PARTS - 1][i][j] = 0;

  int stage = 0;
#if FETCH
  UNROLL for (int ahead = 0; ahead < STAGES - 1; ++ahead) FETCH_INTO(ahead, ahead)
  AWAIT(0);
#endif
  {
    const int step = -1, next = 0;
    LOAD(a) LOAD(b)
  }
  ROLLED do {
    UNROLL for (int step = 0; step < STEPS - 1; ++step) {
      const int next = step + 1;
      LOAD(a) LOAD(b)
#if FETCH
      if (step == 0) FETCH_INTO(stage == 0 ? STAGES - 1 : stage - 1, STAGES - 1)
#endif
      MULTIPLY_HELD
    }
    const int step = STEPS - 1, next = 0;
#if FETCH
    stage = stage == STAGES - 1 ? 0 : stage + 1;
    AWAIT(stage);
#endif
    LOAD(a) LOAD(b)
    MULTIPLY_HELD
#if !FETCH
    ADVANCE;
#endif
    remaining -= DEPTH;
  } while (remaining > 0);
#if FETCH == 2
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif

  // D may be C, so all of it is read before any is written: then the reads overlap.
  T results[TILE_0][TILE_1];
#if IS_COMPLEX
  EACH_SUM results[i][j] = scaled(p.alpha.value, (T)((REAL)sums[0][i][j], (REAL)sums[1][i][j]));
#else
  EACH_SUM results[i][j] = scaled(p.alpha.value, (T)sums[0][i][j]);
#endif
  C += mine.c, D += mine.d;
  const int diagonal = (int)clamp(mine.left - mine.top, -0x10000l, 0x10000l);
  if (TILE_0 * TILE_1 > 4 && a_lines == a_LINES && p.c.line_step == 1 && p.d.line_step == 1 &&
      IS_WANTED(0, b_LINES - 1 + diagonal) && IS_WANTED(a_LINES - 1, diagonal)) {
    if (p.has_addend) EACH_SUM
      results[i][j] += scaled(p.beta.value, COL(j) < b_lines ? (D + a_LINE(0) + COL(j) * p.d.step)[a_FURTHER(i)] : (T)(0));
    if (RUN > 1 && ((ulong)C / sizeof(T) | p.c.step) % RUN == 0) {
      EACH_SUM if (i % RUN == 0 && COL(j) < b_lines) {
        c_packet packet;
        UNROLL for (int e = 0; e < RUN; ++e) packet.entry[e] = results[i + e][j];
        *(global c_packet*)(C + a_LINE(0) + COL(j) * p.c.step + a_FURTHER(i)) = packet;
      }
    } else {
      EACH_SUM if (COL(j) < b_lines) (C + a_LINE(0) + COL(j) * p.c.step)[a_FURTHER(i)] = results[i][j];
    }
    return;
  }
  if (p.has_addend) EACH_SUM {
    results[i][j] += scaled(p.beta.value, a_LINE(i) < a_lines && COL(j) < b_lines ? D[AT(d, a_LINE(i), COL(j))] : (T)(0));
  }
  EACH_SUM if (a_LINE(i) < a_lines && COL(j) < b_lines && IS_WANTED(a_LINE(i), COL(j) + diagonal)) {
    C[AT(c, a_LINE(i), COL(j))] = results[i][j];
  }
}
)cl",
                                                   &product_problem_source};

// After K. Goto and R. van de Geijn, "Anatomy of high-performance matrix multiplication" (2008): a block of A is packed
// in slivers of TILE_0 rows, and each meets TILE_1 columns of B in registers. A complex sliver counts as a real one of
// twice the rows, and is multiplied by each part of B.
inline constexpr program_source cpu_product_source{R"cl(
#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define VECTOR JOIN(REAL, SIMD)
#if IS_COMPLEX
#define ONE ((T)(1, 0))
#else
#define ONE ((T)1)
#endif
#define VECTORS (TILE_0 * PARTS / SIMD)
#define EACH_VECTOR UNROLL for (int v = 0; v < VECTORS; ++v)
#define EACH_SUM UNROLL for (int j = 0; j < TILE_1 * PARTS; ++j) EACH_VECTOR
typedef VECTOR unaligned_vector __attribute__((aligned(sizeof(REAL))));
#define VECTOR_AT(address, v) ((global unaligned_vector*)(address))[v]

static void pack(global T* restrict packed, global const T* restrict A, long line_step, long step, int rows, int terms) {
  const int whole = line_step == 1 ? rows / TILE_0 * TILE_0 : 0;
  for (int k = 0; k < terms; ++k) for (int top = 0; top < whole; top += TILE_0) {
    EACH_VECTOR VECTOR_AT(packed + top * terms + k * TILE_0, v) = VECTOR_AT(A + top + k * step, v);
  }
  for (int top = whole; top < rows; top += TILE_0) {
    global T* const sliver = packed + top * terms;
    const int live = min(rows - top, TILE_0);
    if (live < TILE_0) for (int k = 0; k < terms * VECTORS; ++k) VECTOR_AT(sliver, k) = 0;
    int i = 0;
    for (; i + 4 <= live; i += 4) ROLLED for (int k = 0; k < terms; ++k) {
      UNROLL for (int n = i; n < i + 4; ++n) sliver[k * TILE_0 + n] = A[(top + n) * line_step + k * step];
    }
    for (; i < live; ++i) ROLLED for (int k = 0; k < terms; ++k) sliver[k * TILE_0 + i] = A[(top + i) * line_step + k * step];
  }
}

KERNEL matrix_product(OPERANDS, global T* workspace) {
  global T* const a_packed = workspace + GROUP_ID * p.part_of_workspace;
  global T* const b_packed = a_packed + p.tile_rows * min(p.span, (long)DEPTH);
  for (uint tile = GROUP_ID; tile < p.tiles; tile += GROUPS) {
    const task mine = task_of(p, tile);
    const int rows = (int)min(p.rows - mine.top, (long)p.tile_rows), cols = (int)min(p.cols - mine.left, (long)p.tile_cols);
    if (!IS_ANY_WANTED(mine.top, mine.left, rows, cols)) continue;
    for (long done = 0; done == 0 || done < mine.end - mine.begin; done += DEPTH) {
      const int terms = (int)min(mine.end - mine.begin - done, (long)DEPTH);
      pack(a_packed, A + mine.a + done * p.a.step, p.a.line_step, p.a.step, rows, terms);
      // After the first terms the result itself is the addend.
      const bool adds = done > 0 || p.has_addend;
      const T beta = done > 0 ? ONE : p.beta.value;
      global const T* const addend = done > 0 ? C + mine.c : D + mine.d;
      const long addend_line_step = done > 0 ? p.c.line_step : p.d.line_step, addend_step = done > 0 ? p.c.step : p.d.step;

      for (int left = 0; left < cols; left += TILE_1) {
        const int live_cols = min(cols - left, TILE_1);
        global const T* b = B + mine.b + AT(b, left, done);
        long b_line_step = p.b.line_step, b_step = p.b.step;
        if (live_cols < TILE_1 || (b_step != 1 && rows > TILE_0)) {
          ROLLED for (int k = 0; k < terms; ++k) UNROLL for (int j = 0; j < TILE_1; ++j) {
            b_packed[k * TILE_1 + j] = b[AT(b, min(j, live_cols - 1), k)];
          }
          b = b_packed, b_line_step = 1, b_step = TILE_1;
        }
        for (int top = 0; top < rows; top += TILE_0) {
          const long row = mine.top + top, col = mine.left + left;
          if (!IS_ANY_WANTED(row, col, TILE_0, TILE_1)) continue;
          VECTOR sums[TILE_1 * PARTS][VECTORS];
          EACH_SUM sums[j][v] = 0;
          global const T* const sliver = a_packed + top * terms;
          ROLLED for (long k = 0; k < terms; ++k) EACH_SUM {
            const VECTOR factor = ((global const REAL*)(b + j / PARTS * b_line_step + k * b_step))[j % PARTS];
            sums[j][v] = MULTIPLY_ADD(VECTOR_AT(sliver + k * TILE_0, v), factor, sums[j][v]);
          }
          global T* const c = C + mine.c + AT(c, top, left);
          global const T* const d = addend + top * addend_line_step + left * addend_step;
#if !IS_COMPLEX
          if (rows - top >= TILE_0 && p.c.line_step == 1 && addend_line_step == 1 &&
              IS_WANTED(row, col + TILE_1 - 1) && IS_WANTED(row + TILE_0 - 1, col)) {
            EACH_SUM if (j < live_cols) {
              VECTOR result = p.alpha.value * sums[j][v];
              if (adds) result += beta * VECTOR_AT(d + j * addend_step, v);
              VECTOR_AT(c + j * p.c.step, v) = result;
            }
            continue;
          }
#endif
          union { VECTOR vectors[TILE_1 * PARTS][VECTORS]; T entries[TILE_1 * PARTS][TILE_0]; } stored;
          EACH_SUM stored.vectors[j][v] = sums[j][v];
          ROLLED for (int j = 0; j < live_cols; ++j) ROLLED for (int i = 0; i < min(rows - top, TILE_0); ++i) {
            if (!IS_WANTED(row + i, col + j)) continue;
#if IS_COMPLEX
            const T x = stored.entries[2 * j][i], y = stored.entries[2 * j + 1][i] * (REAL)p.b_sign;
            T result = scaled(p.alpha.value, (T)(x.x - p.a_sign * y.y, p.a_sign * x.y + y.x));
#else
            T result = scaled(p.alpha.value, stored.entries[j][i]);
#endif
            if (adds) result += scaled(beta, d[i * addend_line_step + j * addend_step]);
            c[AT(c, i, j)] = result;
          }
        }
      }
    }
  }
}
)cl",
                                                   &product_problem_source};

// A holds the partial sums, by columns and `part_step` apart. A team of 2^shift items adds those of one entry.
inline constexpr program_source product_parts_source{R"cl(
KERNEL add_product_parts(OPERANDS, uint shift) {
  local T shared[GROUP];
  const int across = GROUP >> shift, member = ITEM / across;
  FOR_EACH_TILE(tile, (p.part_step + across - 1) / across) {
    const long entry = tile * across + ITEM % across;
    T total = 0;
    if (entry < p.part_step) {
      _Pragma("unroll 4") for (uint part = member; part < p.parts; part += 1 << shift) total += A[entry + part * p.part_step];
    }
    SYNC;
    shared[ITEM] = total;
    SYNC;
    const long line = entry / p.rows, row = entry - line * p.rows, batch = line / p.cols, col = line - batch * p.cols;
    if (member == 0 && entry < p.part_step && IS_WANTED(row, col)) {
      for (int other = 1; other < 1 << shift; ++other) total += shared[ITEM + other * across];
      total = scaled(p.alpha.value, total);
      if (p.has_addend) total += scaled(p.beta.value, D[p.d.offset + batch * p.d.batch_step + AT(d, row, col)]);
      C[p.c.offset + batch * p.c.batch_step + AT(c, row, col)] = total;
    }
  }
}
)cl",
                                                     &product_problem_source};

}  // namespace danube::device_specific
