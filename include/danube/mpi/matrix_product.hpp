// The product of two distributed sparse matrices. A rank fetches the rows of B that its rows of A reach, and then
// multiplies on its device.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>

#include "danube/mpi/sparse_matrix.hpp"
#include "danube/sparse/matrix_product.hpp"

namespace danube {
namespace mpi::detail {

/// This rank's rows of A B. The rows of B are distributed as `inner`, and its columns as `columns`.
template <class T>
host_rows<T> multiplied_rows(const host_rows<T>& A, const partition& inner, const host_rows<T>& B,
                             const partition& columns, const context& ctx) {
  local_numbering reached(inner), results(columns);
  reached.meet(A.columns);
  const host_rows<T> fetched = fetch_rows(B, inner, reached.ghosts());
  results.meet(B.columns);
  results.meet(fetched.columns);
  host_csr<T> left, right;
  append_numbered(left, A, reached);
  append_numbered(right, B, results);
  append_numbered(right, fetched, results);
  host_csr<T> product = linalg::prod(uploaded(left, ctx), uploaded(right, ctx)).to_host();

  host_rows<T> C{{product.offsets.begin(), product.offsets.end()}, {}, std::move(product.values)};
  C.columns.reserve(C.values.size());
  for (const unsigned column : product.columns) C.columns.push_back(results.global(column));
  return C;
}

}  // namespace mpi::detail

namespace linalg {

/// All ranks must call it.
template <class T>
mpi::sparse_matrix<T> prod(const mpi::sparse_matrix<T>& A, const mpi::sparse_matrix<T>& B) {
  return A.together([&] {
    if (A.column_partition() != B.row_partition())
      danube::detail::fail<std::invalid_argument>("prod needs the columns of A distributed as the rows of B are");
    return mpi::sparse_matrix<T>(
        A.row_partition(), B.column_partition(),
        mpi::detail::multiplied_rows(A.to_host(), B.row_partition(), B.to_host(), B.column_partition(), A.context()),
        A.context());
  });
}

}  // namespace linalg
}  // namespace danube
