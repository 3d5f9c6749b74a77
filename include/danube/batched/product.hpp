// Products of the members of dense batches.
#pragma once

#include <complex>
#include <cstddef>
#include <stdexcept>
#include <utility>

#include "danube/batched/dense_batch.hpp"
#include "danube/batched/teams.hpp"
#include "danube/dense/gemm.hpp"

namespace danube {
namespace detail::batches {

// C is stored by rows. A factor is DEEP if the terms of a sum are neighbours in memory.
inline constexpr program_source product_macros{R"cl(
#define PRODUCT_OPERANDS global const T* A, long a_at, global const T* B, long b_at, global T* C, long c_at, long count, T alpha, T beta
#define TERM(X, index, k) (X##_CONJUGATED ? conjugated(READ(X, index, k)) : READ(X, index, k))
#define RESULT(sum, c) (HAS_ADDEND ? plus_product(MULTIPLY(beta, c), alpha, sum) : MULTIPLY(alpha, sum))
)cl",
                                               &team_source};

// On a GPU a team is a_ITEMS by b_ITEMS items, each with a tile of a_TILE rows of A by b_TILE columns of B.
// Those of an item come in runs, which it reads at once. Tiles may reach beyond C, where they multiply any bits.
inline constexpr program_source small_product_source{R"cl(
#define INDEX(X, item, n) (((n) / X##_RUN * X##_ITEMS + (item)) * X##_RUN + (n) % X##_RUN)
#define READ(X, index, k) X##_own[X##_DEEP ? (index) * X##_LINE_STEP + (k) : (k) * X##_LINE_STEP + (index)]
#define EACH_SUM UNROLL for (int i = 0; i < a_TILE; ++i) UNROLL for (int j = 0; j < b_TILE; ++j)
#define FACTORS_END (SYSTEMS * (a_AREA + b_AREA))
// Without an addend, C takes the place of the factors.
#define c_START (HAS_ADDEND ? FACTORS_END : 0)
#define c_END (c_START + SYSTEMS * c_AREA)

KERNEL batched_product(PRODUCT_OPERANDS) {
  local T staged[c_END > FACTORS_END ? c_END : FACTORS_END] __attribute__((aligned(128)));
  const int live = LIVE(count), team = min(TEAM, SYSTEMS - 1), down = LANE / b_ITEMS, across = LANE % b_ITEMS;
  FETCH(a, staged, A + a_at, live)
  FETCH(b, staged + SYSTEMS * a_AREA, B + b_at, live)
  if (HAS_ADDEND) FETCH(c, staged + c_START, C + c_at, live)
  AWAIT_FETCHES;
  SYNC;

  local const T *const a_own = staged + team * a_AREA, *const b_own = staged + SYSTEMS * a_AREA + team * b_AREA;
  T sums[a_TILE][b_TILE];
  EACH_SUM sums[i][j] = 0;
  if (TEAM < live) _Pragma("unroll 8") for (int k = 0; k < DEPTH; ++k) {
    EACH_SUM sums[i][j] = plus_product(sums[i][j], TERM(a, INDEX(a, down, i), k), TERM(b, INDEX(b, across, j), k));
  }
  SYNC;
  if (TEAM < live) EACH_SUM {
    local T* const c = staged + c_START + team * c_AREA + INDEX(a, down, i) * c_LINE_STEP + INDEX(b, across, j);
    *c = RESULT(sums[i][j], *c);
  }
  SYNC;
  STORE(c, C + c_at, staged + c_START, live)
})cl",
                                                     &product_macros};

// A CPU keeps a piece of a row of C in its registers. The pieces are powers of two, which compilers vectorise.
inline constexpr program_source tiny_product_source{R"cl(
#define READ(X, index, k) X##_own[X##_DEEP ? (index) * DEPTH + (k) : (k) * X##_COUNT + (index)]
#define EACH_OF_PIECE UNROLL for (int j = 0; j < b_COUNT; ++j) if (j >= (b_COUNT & -2 * piece) && j < (b_COUNT & -piece))
KERNEL batched_tiny_product(PRODUCT_OPERANDS) {
  FOR_EACH(system, count) {
    global const T* const a_own = A + a_at + (a_REPEATS ? 0 : system * a_COUNT * DEPTH);
    global const T* const b_own = B + b_at + (b_REPEATS ? 0 : system * b_COUNT * DEPTH);
    ROLLED for (int i = 0; i < a_COUNT; ++i) UNROLL for (int piece = 16; piece > 0; piece /= 2) if (b_COUNT & piece) {
      T sums[b_COUNT];
      EACH_OF_PIECE sums[j] = 0;
      ROLLED for (long k = 0; k < DEPTH; ++k) EACH_OF_PIECE sums[j] = plus_product(sums[j], TERM(a, i, k), TERM(b, j, k));
      global T* const c = C + c_at + (system * a_COUNT + i) * b_COUNT;
      EACH_OF_PIECE c[j] = RESULT(sums[j], c[j]);
    }
  }
})cl",
                                                    &product_macros};

/// How a team shares the rows of a factor.
struct tiled_factor {
  std::size_t items, tile, held;
  staged_block block;
  std::size_t run;

  DANUBE_OUTLINE tiled_factor(const batch& factor, std::size_t widest, std::size_t count)
      : items(divide_up(factor.rows, widest)),
        tile(divide_up(factor.rows, items)),
        held(items * tile),
        block(factor, factor.by_columns ? factor.cols : held, factor.by_columns ? held : factor.cols, true),
        run(factor.by_columns && tile % block.unit == 0 ? block.unit : 1) {
    block.repeats = factor.count != count;
  }

  DANUBE_OUTLINE void define(kernel_build& build, const char* prefix) const {
    build.define({{"ITEMS", items}, {"TILE", tile}, {"RUN", run}}, prefix);
    block.define(build, prefix);
  }
};

/// C = alpha A trans(B) + beta C by a kernel that is built for the sizes. C is stored by rows, and not empty.
struct small_product {
  std::complex<double> alpha, beta;
  batch A, B, C;

  /// Returns false, having done nothing, if the members are so large that the ordinary product is the quicker way.
  DANUBE_OUTLINE bool run() const {
    const profile device = device_specific::profile_of(C.context());
    return A.cols != 0 && A.cols <= 128 && (device.is_cpu() ? run_on_cpu(device) : run_on_gpu(device));
  }

  DANUBE_OUTLINE bool run_on_cpu(const profile& device) const {
    if (C.rows > 64 || C.cols > 16) return false;
    kernel_build build(C.context(), C.type(), 1, 1, 1);
    build.define({{"a_COUNT", C.rows},
                  {"b_COUNT", C.cols},
                  {"a_REPEATS", A.count != C.count},
                  {"b_REPEATS", B.count != C.count}});
    launch(build, tiny_product_source, "batched_tiny_product", device.groups_for(C.entries.extent.rows));
    return true;
  }

  DANUBE_OUTLINE bool run_on_gpu(const profile& device) const {
    if (C.member_size() > 1600) return false;
    const bool is_tiny = C.member_size() <= 64;
    const std::size_t widest = smaller_of(C.rows, C.cols) <= 2 ? 1 : is_tiny ? 2 : 4;
    const tiled_factor a(A, smaller_of(widest, needs_double(C.type()) ? 2 : 4), C.count), b(B, widest, C.count);
    const staged_block c(C, a.held, b.held, true);
    const std::size_t lanes = a.items * b.items, factors = a.block.area + b.block.area;
    const std::size_t bytes = size_of(C.type()) * (beta != 0.0        ? factors + c.area
                                                   : factors > c.area ? factors
                                                                      : c.area);
    if (lanes > device.group_size || bytes > device.local_bytes) return false;

    // Small groups overlap each other's waits best.
    const std::size_t unit = smallest_group(device), budget = smaller_of(device.local_bytes, 24 << 10);
    const std::size_t fitting = smaller_of(smaller_of(is_tiny ? 128 : 64, device.group_size) / lanes, budget / bytes);
    const std::size_t systems = fitting == 0 ? 1 : fitting;
    kernel_build build(C.context(), C.type(), divide_up(systems * lanes, unit) * unit, lanes, systems);
    a.define(build, "a_");
    b.define(build, "b_");
    c.define(build, "c_");
    launch(build, small_product_source, "batched_product", divide_up(C.count, systems));
    return true;
  }

  DANUBE_OUTLINE void launch(kernel_build& build, const program_source& program, const char* name,
                             std::size_t groups) const {
    build.define({{"DEPTH", A.cols}, {"HAS_ADDEND", beta != 0.0}});
    build.define({{"DEEP", !A.by_columns}, {"CONJUGATED", A.is_conjugated}}, "a_");
    build.define({{"DEEP", !B.by_columns}, {"CONJUGATED", B.is_conjugated}}, "b_");
    const device_specific::coefficient scale(C.type(), alpha), addend_scale(C.type(), beta);
    build.launch(
        program, name, groups,
        {A.entries.memory, as_long(A.entries.at.offset), B.entries.memory, as_long(B.entries.at.offset),
         C.entries.memory, as_long(C.entries.at.offset), as_long(C.count),
         backend::argument(scale.bytes, size_of(C.type())), backend::argument(addend_scale.bytes, size_of(C.type()))});
  }
};

/// The number of products, after checking that the factors suit each other.
DANUBE_COLD std::size_t count_of_products(const batch& A, const batch& B) {
  if (A.cols != B.rows) {
    fail<std::invalid_argument>("members of $0 x $1 cannot be multiplied by members of $2 x $3",
                                {A.rows, A.cols, B.rows, B.cols});
  }
  if (A.count != B.count && A.count != 1 && B.count != 1)
    fail<std::invalid_argument>("a batch of $0 cannot be multiplied by a batch of $1", {A.count, B.count});
  return A.count == 1 ? B.count : A.count;
}

DANUBE_OUTLINE void multiply(std::complex<double> alpha, batch A, batch B, std::complex<double> beta, const batch& C) {
  const std::size_t count = count_of_products(A, B);
  if (C.count != count || C.rows != A.rows || C.cols != B.cols) {
    fail<std::invalid_argument>("$0 products of $1 x $2 do not fit $3 members of $4 x $5",
                                {count, A.rows, B.cols, C.count, C.rows, C.cols});
  }
  if (C.entries.extent.empty()) return;
  for (const batch* factor : {&A, &B}) {
    if (A.cols != 0) require_same_context("a product of batches", factor->context(), C.context());
  }
  A = A.apart_from(C);
  B = B.apart_from(C);
  if (alpha == 0.0) A.cols = B.rows = 0;
  const small_product by_rows = C.by_columns ? small_product{alpha, beta, B.transposed(), A, C.transposed()}
                                             : small_product{alpha, beta, A, B.transposed(), C};
  if (by_rows.run()) return;
  const auto step = [](const batch& members) { return members.count == 1 ? 0 : members.member_size(); };
  gemm(C.member(0), alpha, A.member(0), B.member(0), beta,
       {A.is_conjugated, B.is_conjugated, matrix_part::whole, count, step(A), step(B), step(C)});
}

DANUBE_COLD batch product_of(const batch& A, const batch& B) {
  batch C = allocate_batch(A.type(), count_of_products(A, B), A.rows, B.cols, false, B.context());
  multiply(1, A, B, 0, C);
  return C;
}

}  // namespace detail::batches

namespace batched {

/// C = alpha A B + beta C for each member. A factor with one member serves for all. C is not read if beta is 0, nor
/// are the factors if alpha is. The operands may share memory.
template <class T>
void gemm(typename vector_base<T>::cpu_value_type alpha, const batch_operand<T>& A, const batch_operand<T>& B,
          typename vector_base<T>::cpu_value_type beta, dense_batch<T>& C) {
  danube::detail::batches::multiply(std::complex<double>(alpha), A.as_batch(), B.as_batch(), std::complex<double>(beta),
                                    C.as_batch());
}

template <class T>
matrix_batch<T> prod(const batch_operand<T>& A, const batch_operand<T>& B) {
  return matrix_batch<T>(danube::detail::batches::product_of(A.as_batch(), B.as_batch()));
}

template <class T>
vector_batch<T> prod(const batch_operand<T>& A, const vector_batch<T>& x) {
  return vector_batch<T>(danube::detail::batches::product_of(A.as_batch(), x.as_batch()));
}

}  // namespace batched
}  // namespace danube
