// Products of a sparse and a dense matrix. Dense times sparse is the same product with everything transposed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "danube/dense/matrix.hpp"
#include "danube/sparse/transpose.hpp"

namespace danube {
namespace detail {

// A team of 2^shift neighbouring items takes one row of A, and each of them WIDE columns of B, a team apart. Teams
// are wide if B lies by rows and single items if it lies by columns, so that neighbours read neighbours either way.
//
// A CPU stays with the same columns for TURNS rows, so as to use up their cache lines.
//
// Rows longer than PIECE are cut at the multiples of PIECE. With `of_pieces`, row i of the result is then the product
// of the piece that begins at entry i PIECE; a second launch, with these as `pieces`, adds them to the start of their
// row.
inline constexpr device_specific::program_source dense_product_kernels{R"cl(
#define PIECE 256
#define WIDE VARIANT
#define TURNS (CPU_SHAPE ? 64 : 1)

KERNEL sparse_times_dense(global const uint* offsets, global const uint* columns, global const T* values, long a_rows,
                          global const T* b, long b_offset, long b_row_step, long b_col_step,
                          global T* c, long c_offset, long c_row_step, long c_col_step, long rows, long cols, uint shift,
                          int of_pieces, global const T* pieces) {
  const long across = (cols - 1) / (WIDE << shift) + 1, down = (rows - 1) / (TURNS * GROUP >> shift) + 1;
  FOR_EACH_TILE(tile, across * down) ROLLED for (int turn = 0; turn < TURNS; ++turn) {
    const long band = across == 1 ? tile : tile / across, i = (band * TURNS + turn) * (GROUP >> shift) + (ITEM >> shift);
    const long j = (tile - band * across) * (WIDE << shift) + (ITEM & ((1 << shift) - 1));
    if (i >= rows || j >= cols) continue;
    const long row = of_pieces ? first_at_least(offsets, 0, a_rows, i * PIECE + 1) - 1 : i;
    long begin = offsets[row], end = offsets[row + 1], piece = 0, last_piece = -1;
    if (of_pieces) {
      if (end - begin <= PIECE) continue;
      begin = i * PIECE;
      end = min(end, begin + PIECE);
    } else if (pieces && end - begin > PIECE) {
      piece = (begin + PIECE - 1) / PIECE;
      last_piece = (end - 1) / PIECE;
      end = piece * PIECE;
    }
    long own[WIDE];
    T total[WIDE];
    UNROLL for (int w = 0; w < WIDE; ++w) { own[w] = min(j + (w << shift), cols - 1); total[w] = 0; }
#define ADD_ROWS(across_b) \
    for (long k = begin; k < end; ++k) \
      UNROLL for (int w = 0; w < WIDE; ++w) total[w] += MULTIPLY(values[k], b[b_offset + columns[k] * b_row_step + (across_b)]);
    if (CPU_SHAPE && b_col_step == 1 && j + WIDE <= cols) { ADD_ROWS(j + w) } else { ADD_ROWS(own[w] * b_col_step) }
    for (; piece <= last_piece; ++piece) UNROLL for (int w = 0; w < WIDE; ++w) total[w] += pieces[piece * cols + own[w]];
    UNROLL for (int w = 0; w < WIDE; ++w)
      if (j + (w << shift) < cols) c[c_offset + i * c_row_step + own[w] * c_col_step] = total[w];
  }
})cl",
                                                                       &index_search};

class sparse_dense_product final : public scheduler::computation {
  using view = scheduler::view;

 public:
  /// If `transposes`, the operand and the result are both seen transposed.
  sparse_dense_product(source_pointer matrix, bool transposes)
      : matrix_(std::move(matrix)), extent_(matrix_->extent()), transposes_(transposes) {}

  /// A B, or with `dense_first` B A.
  DANUBE_OUTLINE static scheduler::tree of(const source_pointer& A, scheduler::tree B, bool dense_first) {
    const scheduler::shape left = dense_first ? B->extent() : A->extent();
    const scheduler::shape right = dense_first ? A->extent() : B->extent();
    if (left.cols != right.rows) fail_shapes("prod", left, right);
    const element_type type = B->type();
    return computed_from(
        *A, type, scheduler::shape::of_matrix(left.rows, right.cols), std::move(B),
        scheduler::make_attachment<sparse_dense_product>(dense_first ? transposed(A) : A, dense_first));
  }

  void compute(const view& result, const scheduler::node& operation) const override {
    const auto storage = current_of_shape(*matrix_, "prod", extent_);
    const csr_structure structure = storage->structure();
    if (structure.entries == 0) return fill_with_zeros(result);
    const csr_arrays& A = storage->arrays();
    const bool on_gpu = !device_specific::profile_of(A.context()).is_cpu();
    const bool has_long_rows = on_gpu && structure.longest_row > piece;
    view B = oriented(operation.child(0).value);
    // Where B's rows are read often or at random, it pays to put each into one piece of memory first.
    if (on_gpu && !lies_by_rows(B) && B.extent.cols >= 4 && (has_long_rows || structure.entries >= 16 * A.cols)) {
      B = evaluated(leaf(B), B.type);
    }
    view pieces;
    if (has_long_rows) {
      const std::size_t count = device_specific::divide_up(structure.entries, piece);
      pieces = allocate_view(A.type, scheduler::shape::of_matrix(count, B.extent.cols), A.context().opencl_context());
      multiply(A, B, pieces, true, {});
    }
    multiply(A, B, oriented(result), false, pieces.memory);
  }

  bool reads(const backend::mem_handle& memory) const override { return matrix_->reads(memory); }

 private:
  static constexpr std::size_t piece = 256;

  static bool lies_by_rows(const view& B) { return B.at.col_step <= B.at.row_step; }
  view oriented(const view& dense) const { return transposes_ ? transposed(leaf(dense))->value : dense; }

  DANUBE_OUTLINE static void multiply(const csr_arrays& A, const view& B, const view& C, bool of_pieces,
                                      const backend::mem_handle& pieces) {
    using namespace device_specific;
    const profile device = profile_of(A.context());
    const std::size_t rows = C.extent.rows, cols = C.extent.cols;
    const bool has_teams = !device.is_cpu() && lies_by_rows(B);
    const std::uint16_t wide = cols == 1 || (has_teams && cols <= 8) ? 1 : has_teams || cols <= 4 ? 4 : 8;
    const std::size_t widest_team = device.group_size < 32 ? device.group_size : 32;
    const cl_uint shift = has_teams ? covering_shift(divide_up(cols, wide), widest_team) : 0;
    const std::size_t tiles = divide_up(cols, std::size_t{wide} << shift) * divide_up(rows, device.group_size >> shift);
    launch(A.context(), dense_product_kernels, "sparse_times_dense", A.type,
           device.groups_for(tiles * device.group_size),
           {A.offsets, A.columns, A.values, as_long(A.rows), B.memory, as_long(B.at.offset), as_long(B.at.row_step),
            as_long(B.at.col_step), C.memory, as_long(C.at.offset), as_long(C.at.row_step), as_long(C.at.col_step),
            as_long(rows), as_long(cols), shift, cl_int{of_pieces}, pieces},
           {wide});
  }

  source_pointer matrix_;
  scheduler::shape extent_;
  bool transposes_;
};

template <class Sparse, class Dense>
auto sparse_dense_expression(const Sparse& A, const Dense& B, bool dense_first) {
  require_element<Sparse, element_t<Dense>>();
  return expression_t<element_t<Dense>, 2, op_prod>(sparse_dense_product::of(source_of(A), B.as_tree(), dense_first));
}

}  // namespace detail

namespace linalg {

template <class Sparse, class Dense, danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0,
          danube::detail::require_rank<Dense, 2> = 0>
auto prod(const Sparse& A, const Dense& B) {
  return danube::detail::sparse_dense_expression(A, B, false);
}

template <class Dense, class Sparse, danube::detail::require_rank<Dense, 2> = 0,
          danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0>
auto prod(const Dense& B, const Sparse& A) {
  return danube::detail::sparse_dense_expression(A, B, true);
}

}  // namespace linalg
}  // namespace danube
