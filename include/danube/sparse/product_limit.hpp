// Refuses a sparse product that is sure to exceed the 32-bit indices, without computing any of it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <vector>

#include "danube/sparse/csr_arrays.hpp"

namespace danube::detail {

/// A row of A B is at least as long as each row of B that it names. This reads the patterns back, so it is for
/// products that are known to be huge.
DANUBE_OUTLINE void refuse_overlong_product(const csr_arrays& A, const csr_arrays& B) {
  const auto indices = [](const backend::mem_handle& memory, std::size_t count) {
    std::vector<unsigned> host(count);
    backend::memory_read(memory, 0, 4 * count, host.data());
    return host;
  };
  const auto offsets = indices(A.offsets, A.rows + 1), named = indices(A.columns, A.nnz);
  const auto starts = indices(B.offsets, B.rows + 1);
  std::size_t least = 0;
  for (std::size_t i = 0; i < A.rows; ++i) {
    unsigned longest = 0;
    for (std::size_t k = offsets[i]; k < offsets[i + 1]; ++k) {
      const unsigned length = starts[named[k] + 1] - starts[named[k]];
      if (length > longest) longest = length;
    }
    least += longest;
  }
  if (least <= max_sparse_index) return;
  fail<std::length_error>("a sparse product of $0 x $1 with at least $2 entries is beyond the limit of 32-bit indices",
                          {A.rows, B.cols, least});
}

}  // namespace danube::detail
