// The one adapter through which host matrices and vectors reach solvers, preconditioners and eigensolvers.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "danube/dense/matrix.hpp"
#include "danube/sparse/compressed_matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

template <class Vector>
using number_t = typename result_of::cpu_value_type<Vector>::type;

/// The element type of a matrix on the device or the host.
template <class Matrix, bool = is_map_rows_v<Matrix>>
struct matrix_element {
  using type = number_t<Matrix>;
};
template <class Matrix>
struct matrix_element<Matrix, true> {
  using type = typename Matrix::value_type::mapped_type;
};

template <class Matrix, class T>
inline constexpr bool is_host_matrix_v = !is_sparse_v<Matrix> && !is_operand_v<Matrix> && !is_matrix_free_v<Matrix, T>;

/// The type of a solution for a right side of type `Vector`.
template <class Vector>
using solution_t =
    std::conditional_t<rank_v<Vector> == 2, matrix<number_t<Vector>>,
                       std::conditional_t<is_operand_v<Vector>, vector<number_t<Vector>>, plain_t<Vector>>>;

/// A vector of any kind on the device. A device vector is not copied.
template <class T, class Vector>
vector<T> on_device(const Vector& x, const context& ctx) {
  if constexpr (is_operand_v<Vector>) {
    return vector<T>(viewed(x.as_tree()));
  } else {
    vector<T> uploaded(0, ctx);
    danube::copy(x, uploaded);
    return uploaded;
  }
}

template <class Vector, class T>
Vector from_device(vector<T>&& x) {
  if constexpr (is_operand_v<Vector>) {
    return Vector(std::move(x));
  } else {
    Vector downloaded = sized_vector<Vector>(x.size());
    danube::copy(x, downloaded);
    return downloaded;
  }
}

/// Rows of maps cannot tell their width: they are at least square, unless they may have `any_shape`.
template <class T, class Matrix>
compressed_matrix<T> sparse_on_device(const Matrix& A, const context& ctx = {}, bool any_shape = false) {
  std::size_t least_cols = 0;
  if constexpr (is_map_rows_v<Matrix>) least_cols = any_shape ? 0 : A.size();
  compressed_matrix<T> uploaded(0, least_cols, ctx);
  danube::copy(A, uploaded);
  return uploaded;
}

/// A host matrix on the device, dense or sparse as it is on the host.
template <class T, class Matrix>
auto matrix_on_device(const Matrix& A, const context& ctx = {}, bool any_shape = false) {
  if constexpr (is_dense_host_matrix_v<Matrix>) {
    matrix_base<T> uploaded(0, 0, true, ctx);
    danube::copy(A, uploaded);
    return matrix_base<T>(uploaded.handle(), uploaded.window());
  } else {
    return sparse_on_device<T>(A, ctx, any_shape);
  }
}

}  // namespace danube::detail
DANUBE_COLD_END
