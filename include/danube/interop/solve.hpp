// `solve(A, b)` without a tag for host matrices.
#pragma once

#include "danube/automatic/solve.hpp"
#include "danube/interop/host_types.hpp"

namespace danube::linalg {

/// Uploads A as a sparse matrix, and solves as for one on the device.
template <
    class Matrix, class RightSide,
    danube::detail::require<danube::detail::has_sparse_traits_v<Matrix> || danube::detail::is_map_rows_v<Matrix>> = 0>
auto solve(const Matrix& A, const RightSide& b) {
  using namespace danube::detail;
  context ctx;
  if constexpr (is_operand_v<RightSide>) ctx = b.context();
  return linalg::solve(sparse_on_device<number_t<RightSide>>(A, ctx), b);
}

}  // namespace danube::linalg
