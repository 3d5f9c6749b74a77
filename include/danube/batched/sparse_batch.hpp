// A batch of square sparse matrices that share one pattern, and its product with a batch of vectors.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/batched/dense_batch.hpp"
#include "danube/batched/teams.hpp"
#include "danube/sparse/compressed_matrix.hpp"

namespace danube {
namespace detail::batches {

/// The offsets and columns of CSR in memory of their own, checked. Its `values` are the columns again.
DANUBE_COLD csr_arrays upload_pattern(const std::vector<unsigned>& offsets, const std::vector<unsigned>& columns,
                                      const batch& values) {
  if (offsets.empty() || offsets.back() != columns.size() || values.rows != columns.size()) {
    fail<std::invalid_argument>(
        "the last offset of a pattern, its $0 columns and the $1 values of each member must agree",
        {columns.size(), values.rows});
  }
  const std::size_t rows = offsets.size() - 1;
  if (rows > std::size_t{1} << 30U) fail<std::length_error>("a sparse batch can have 2^30 rows, not $0", {rows});
  csr_arrays pattern{element_type::u32, rows, rows, columns.size(), {}, {}, {}};
  backend::memory_create(pattern.offsets, 4 * offsets.size(), values.context(), offsets.data());
  backend::memory_create(pattern.columns, 4 * columns.size(), values.context(), columns.data());
  pattern.values = pattern.columns;
  inspect(pattern);
  return pattern;
}

inline constexpr program_source sparse_product_source{R"cl(
KERNEL batched_sparse_product(global const uint* offsets, global const uint* columns, long rows, global const T* values,
                              long values_at, global const T* X, long x_at, global T* Y, long count) {
  const long entries = offsets[rows];
  FOR_EACH(at, count * rows) {
    const long system = at / rows, i = at - system * rows;
    T sum = 0;
    for (uint k = offsets[i]; k < offsets[i + 1]; ++k)
      sum = plus_product(sum, values[values_at + system * entries + k], X[x_at + system * rows + columns[k]]);
    Y[at] = sum;
  }
})cl",
                                                      &factor_arithmetic};

DANUBE_COLD batch sparse_product_of(const csr_arrays& pattern, const batch& values, const batch& x) {
  require_members("a product with a sparse batch", x, values.count, pattern.rows, pattern.context());
  batch y = allocate_batch(x.type(), x.count, x.rows, 1, false, x.context());
  if (y.entries.extent.empty()) return y;
  launch(y.context(), sparse_product_source, "batched_sparse_product", y.type(),
         device_specific::profile_of(y.context()).groups_for(y.entries.extent.rows),
         {pattern.offsets, pattern.columns, as_long(pattern.rows), values.entries.memory,
          as_long(values.entries.at.offset), x.entries.memory, as_long(x.entries.at.offset), y.entries.memory,
          as_long(x.count)});
  return y;
}

}  // namespace detail::batches

DANUBE_COLD_BEGIN
namespace batched {

/// Each member of `values()` holds the entries of one matrix, in the order of the pattern's columns.
template <class T>
class sparse_batch {
 public:
  sparse_batch() : sparse_batch({0}, {}, {}) {}

  /// From CSR arrays on the host. The columns of a row may come in any order, and duplicates are added.
  sparse_batch(const std::vector<unsigned>& offsets, const std::vector<unsigned>& columns, vector_batch<T> values)
      : pattern_(danube::detail::batches::upload_pattern(offsets, columns, values.as_batch())),
        values_(std::move(values)) {}

  /// With the pattern that a matrix has now, in which the columns of each row ascend.
  template <class Other, unsigned Alignment>
  sparse_batch(const compressed_matrix<Other, Alignment>& pattern, vector_batch<T> values)
      : sparse_batch(square(pattern.to_host()), std::move(values)) {}

  std::size_t count() const { return values_.count(); }
  std::size_t size1() const { return pattern_.rows; }
  std::size_t size2() const { return pattern_.rows; }
  /// Of each member.
  std::size_t nnz() const { return pattern_.nnz; }
  danube::context context() const { return pattern_.context(); }

  /// They may be changed, and so may their count.
  vector_batch<T>& values() { return values_; }
  const vector_batch<T>& values() const { return values_; }

  // For the library

  const danube::detail::csr_arrays& pattern() const {
    danube::detail::require_members("a sparse batch", values_.as_batch(), count(), nnz(), context());
    return pattern_;
  }

 private:
  template <class Other>
  sparse_batch(const host_csr<Other>& pattern, vector_batch<T> values)
      : sparse_batch(pattern.offsets, pattern.columns, std::move(values)) {}

  template <class Other>
  static const host_csr<Other>& square(const host_csr<Other>& pattern) {
    if (pattern.rows != pattern.cols) {
      danube::detail::fail<std::invalid_argument>("a sparse batch must be square, not $0 x $1",
                                                  {pattern.rows, pattern.cols});
    }
    return pattern;
  }

  danube::detail::csr_arrays pattern_;
  vector_batch<T> values_;
};

template <class T>
vector_batch<T> prod(const sparse_batch<T>& A, const vector_batch<T>& x) {
  return vector_batch<T>(danube::detail::batches::sparse_product_of(A.pattern(), A.values().as_batch(), x.as_batch()));
}

}  // namespace batched
DANUBE_COLD_END
}  // namespace danube
