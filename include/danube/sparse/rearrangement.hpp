// Scaling and renumbering that prepare a matrix for elimination, on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include "danube/sparse/matching.hpp"
#include "danube/sparse/minimum_degree.hpp"

namespace danube::detail {

/// Turns A into the matrix whose entry (i, j) is `row_scale[r] * A(r, c) * column_scale[c]`, with r = `row_at[i]` and
/// c = `column_at[j]`.
template <class T>
struct rearrangement {
  std::vector<unsigned> row_at, column_at;
  std::vector<real_t<T>> row_scale, column_scale;

  static rearrangement identity(std::size_t size) {
    std::vector<unsigned> indices(size);
    std::iota(indices.begin(), indices.end(), 0U);
    const std::vector<real_t<T>> ones(size, 1);
    return {indices, indices, ones, ones};
  }

  /// Large entries on the diagonal, none above 2 in magnitude, and an order that keeps the factors sparse. The scales
  /// are powers of two, so they round nothing.
  static rearrangement for_elimination(const host_csr<T>& A) {
    const matching matched = max_product_matching(A);
    double shift = 0;  // rows and columns share the range of exponents
    for (std::size_t i = 0; i < A.rows; ++i)
      shift += (matched.log_row_scale[i] - matched.log_column_scale[i]) / static_cast<double>(2 * A.rows);
    rearrangement result = identity(A.rows);
    result.row_at = matched.row_of;
    for (unsigned i = 0; i < A.rows; ++i) {
      result.row_scale[i] = power_of_two_near(matched.log_row_scale[i] - shift);
      result.column_scale[i] = power_of_two_near(matched.log_column_scale[i] + shift);
    }
    const host_csr<T> heavy_diagonal = result.applied_to(A);
    result.column_at = minimum_degree_order(heavy_diagonal.offsets, heavy_diagonal.columns);
    for (std::size_t i = 0; i < A.rows; ++i) result.row_at[i] = matched.row_of[result.column_at[i]];
    return result;
  }

  /// The columns of the result do not ascend.
  host_csr<T> applied_to(const host_csr<T>& A) const {
    std::vector<unsigned> position(A.cols);
    for (unsigned j = 0; j < A.cols; ++j) position[column_at[j]] = j;
    host_csr<T> B = A;
    unsigned next = 0;
    for (std::size_t i = 0; i < A.rows; ++i) {
      const unsigned row = row_at[i];
      for (unsigned k = A.offsets[row]; k < A.offsets[row + 1]; ++k, ++next) {
        B.columns[next] = position[A.columns[k]];
        B.values[next] = row_scale[row] * A.values[k] * column_scale[A.columns[k]];
      }
      B.offsets[i + 1] = next;
    }
    return B;
  }

 private:
  static real_t<T> power_of_two_near(double logarithm) {
    constexpr double widest = 0.6 * std::numeric_limits<real_t<T>>::max_exponent;
    const double exponent = std::round(std::clamp(logarithm / std::log(2.0), -widest, widest));
    return std::ldexp(real_t<T>{1}, static_cast<int>(exponent));
  }
};

}  // namespace danube::detail
