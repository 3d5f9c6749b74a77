// New values on the pattern of a sparse matrix: multiples of it, and its products with diagonal matrices.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// The values of ordered arrays as a vector.
template <class T>
vector_base<T> values_of(const csr_arrays& A) {
  return vector_base<T>(packed_view(A.values, A.type, A.nnz));
}

/// A copy of the matrix whose values are the vector expression `revalue(values, arrays)`.
template <class Sparse, class Revalue>
auto revalued(const Sparse& matrix, Revalue revalue) {
  using T = typename Sparse::cpu_value_type;
  const auto storage = matrix.shared_storage();
  const csr_structure structure = storage->structure();
  const csr_arrays A = ordered_csr(storage->arrays(), structure);
  const csr_arrays result = with_pattern_of(A);
  values_of<T>(result) = revalue(values_of<T>(A), A);
  return matrix_of<T>(result, structure.ordered ? structure : inspect(result));
}

/// Gives the matrix the values `revalue(values)`, in its own buffer if it is a `compressed_matrix`.
template <class Sparse, class Revalue>
void revalue_in_place(Sparse& A, Revalue revalue) {
  A.assign(revalued(A, [&](const auto& values, const csr_arrays&) { return revalue(values); }).to_csr());
}

template <class T, unsigned int Alignment, class Revalue>
void revalue_in_place(compressed_matrix<T, Alignment>& A, Revalue revalue) {
  A.set_values(revalue(values_of<T>(A.shared_storage()->arrays())));
}

/// For each entry, the factor of its row or its column.
template <class Factors>
auto entry_factors(const Factors& factors, const csr_arrays& A, bool of_rows) {
  using T = element_t<Factors>;
  if (factors.size() != (of_rows ? A.rows : A.cols)) {
    fail_shapes(of_rows ? "scale_rows" : "scale_columns", A.extent(), factors.as_tree()->extent());
  }
  const scheduler::view indices = packed_view(of_rows ? row_ids_of(A, A.nnz) : A.columns, element_type::u32, A.nnz);
  return expression_t<T, 1, op_gather>(
      branch(scheduler::op::gather, element_type_of<T>(), indices.extent, factors.as_tree(), leaf(indices)));
}

template <class Sparse, class Factor, int Rank = 0>
using require_scaling = require<is_sparse_v<Sparse> && rank_v<Factor> == Rank>;

}  // namespace detail

template <class Sparse, detail::require<detail::is_sparse_v<Sparse>> = 0>
auto operator-(const Sparse& A) {
  return detail::revalued(A, [](const auto& values, const auto& /*arrays*/) { return -values; });
}

/// The factor is a host number, a `scalar` or a scalar expression.
template <class Sparse, class Factor, detail::require_scaling<Sparse, Factor> = 0>
auto operator*(const Sparse& A, const Factor& factor) {
  return detail::revalued(A, [&](const auto& values, const auto& /*arrays*/) { return values * factor; });
}

template <class Factor, class Sparse, detail::require_scaling<Sparse, Factor> = 0>
auto operator*(const Factor& factor, const Sparse& A) {
  return A * factor;
}

template <class Sparse, class Factor, detail::require_scaling<Sparse, Factor> = 0>
auto operator/(const Sparse& A, const Factor& divisor) {
  return detail::revalued(A, [&](const auto& values, const auto& /*arrays*/) { return values / divisor; });
}

template <class Sparse, class Factor, detail::require_scaling<Sparse, Factor> = 0>
Sparse& operator*=(Sparse& A, const Factor& factor) {
  detail::revalue_in_place(A, [&](const auto& values) { return values * factor; });
  return A;
}

template <class Sparse, class Factor, detail::require_scaling<Sparse, Factor> = 0>
Sparse& operator/=(Sparse& A, const Factor& divisor) {
  detail::revalue_in_place(A, [&](const auto& values) { return values / divisor; });
  return A;
}

namespace linalg {

/// diag(left) A
template <class Left, class Sparse, danube::detail::require_scaling<Sparse, Left, 1> = 0>
auto scale_rows(const Left& left, const Sparse& A) {
  return danube::detail::revalued(A, [&](const auto& values, const danube::detail::csr_arrays& arrays) {
    return element_prod(entry_factors(left, arrays, true), values);
  });
}

/// A diag(right)
template <class Sparse, class Right, danube::detail::require_scaling<Sparse, Right, 1> = 0>
auto scale_columns(const Sparse& A, const Right& right) {
  return danube::detail::revalued(A, [&](const auto& values, const danube::detail::csr_arrays& arrays) {
    return element_prod(values, entry_factors(right, arrays, false));
  });
}

/// diag(left) A diag(right). The factors are multiplied first, so that a symmetric scaling keeps symmetry exactly.
template <class Left, class Sparse, class Right, danube::detail::require_scaling<Sparse, Left, 1> = 0,
          danube::detail::require_rank<Right, 1> = 0>
auto scale(const Left& left, const Sparse& A, const Right& right) {
  return danube::detail::revalued(A, [&](const auto& values, const danube::detail::csr_arrays& arrays) {
    return element_prod(element_prod(entry_factors(left, arrays, true), entry_factors(right, arrays, false)), values);
  });
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
