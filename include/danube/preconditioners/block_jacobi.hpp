// The inverses of small, dense diagonal blocks, as one sparse matrix whose product fuses with a solver's work.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/preconditioners/matrix_parts.hpp"
#include "danube/preconditioners/stored_inverse.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

inline constexpr device_specific::program_source block_inversion{R"cl(
#define EXCHANGE(x, y) { const T held = x; x = y; y = held; }

// Gauss-Jordan elimination in place. Until the end a block's columns hold its row exchanges.
KERNEL invert_blocks(MATRIX(a), long rows, long width, global uint* offsets, global uint* columns, global T* values,
                     global uint* first_bad) {
  FOR_EACH(block, (rows + width - 1) / width) {
    const long first = block * width, n = min(width, rows - first);
    global T* const b = values + first * width;
    global uint* const own = columns + first * width;
    for (long k = 0; k < n * n; ++k) b[k] = entry_at(MATRIX_OF(a), first + k / n, first + k % n);
    for (long k = 0; k < n; ++k) {
      long best = k;
      for (long i = k + 1; i < n; ++i) if (MAGNITUDE(b[i * n + k]) > MAGNITUDE(b[best * n + k])) best = i;
      own[k] = (uint)best;
      for (long j = 0; j < n; ++j) EXCHANGE(b[k * n + j], b[best * n + j])
      const T pivot = b[k * n + k];
      b[k * n + k] = FROM_REAL(1);
      for (long j = 0; j < n; ++j) b[k * n + j] = DIVIDE(b[k * n + j], pivot);
      for (long i = 0; i < n; ++i) {
        if (i == k) continue;
        const T factor = b[i * n + k];
        b[i * n + k] = 0;
        for (long j = 0; j < n; ++j) b[i * n + j] -= MULTIPLY(factor, b[k * n + j]);
      }
    }
    for (long k = n; k-- > 0;) for (long i = 0; i < n; ++i) EXCHANGE(b[i * n + k], b[i * n + own[k]])
    for (long k = 0; k < n * n; ++k) {
      own[k] = (uint)(first + k % n);
      if (!isfinite(MAGNITUDE(b[k]))) NOTE_ROW(first_bad, first);
    }
    for (long i = 1; i <= n; ++i) offsets[first + i] = (uint)(first * width + i * n);
  }
})cl",
                                                                 &entry_arithmetic};

DANUBE_COLD csr_arrays inverted_blocks(const csr_arrays& A, std::size_t width) {
  using device_specific::as_long;
  require_square("a preconditioner", A.rows, A.cols);
  const std::size_t rest = A.rows % width;
  csr_arrays inverse = empty_csr(A.type, A.rows, A.rows, (A.rows - rest) * width + rest * rest, A.context());
  if (A.rows == 0) return inverse;
  device_counters<1> first_bad(A.context());
  launch_for(A, block_inversion, "invert_blocks", A.rows / width + 1,
             {A.offsets, A.columns, A.values, as_long(A.rows), as_long(width), inverse.offsets, inverse.columns,
              inverse.values, first_bad.memory()});
  if (const cl_uint found = *first_bad.read())
    fail<zero_on_diagonal_exception>("the block from row $0 (counting from 0) is singular or not finite", {~found});
  return inverse;
}

}  // namespace detail

namespace linalg {

class block_jacobi_tag {
 public:
  /// The last block may have fewer rows.
  explicit block_jacobi_tag(std::size_t rows = 4) : block_size_(rows) {
    if (rows == 0 || rows > 64)
      danube::detail::fail<std::invalid_argument>("a block has from 1 to 64 rows, not $0", {rows});
  }
  std::size_t block_size() const { return block_size_; }

 private:
  std::size_t block_size_;
};

template <class Matrix>
class block_jacobi_precond
    : public danube::detail::stored_inverse<typename danube::detail::matrix_element<Matrix>::type> {
 public:
  explicit block_jacobi_precond(const Matrix& A, const block_jacobi_tag& tag = block_jacobi_tag()) : tag_(tag) {
    update(A);
  }

  /// Takes the blocks of a new matrix.
  void update(const Matrix& A) {
    this->use(danube::detail::inverted_blocks(danube::detail::csr_of(A), tag_.block_size()));
  }

 private:
  block_jacobi_tag tag_;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
