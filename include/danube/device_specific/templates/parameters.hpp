// The kinds of kernel template, and the parameters that fit one to a device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "danube/support/numbers.hpp"

namespace danube::device_specific {

/// N is an operand that is stored by columns and T one that is stored by rows, in a product whose result is stored by
/// columns. A result that is stored by rows is computed as its transpose.
enum expression_type {
  SCALAR_AXPY_TYPE,
  VECTOR_AXPY_TYPE,
  MATRIX_AXPY_TYPE,
  REDUCTION_TYPE,
  ROW_WISE_REDUCTION_Nx_TYPE,
  ROW_WISE_REDUCTION_Tx_TYPE,
  MATRIX_PRODUCT_NN_TYPE,
  MATRIX_PRODUCT_TN_TYPE,
  MATRIX_PRODUCT_NT_TYPE,
  MATRIX_PRODUCT_TT_TYPE,
  INVALID_EXPRESSION_TYPE
};

inline const char* expression_type_to_string(expression_type kind) {
  static constexpr const char* names[] = {
      "scalar_axpy",           "vector_axpy",       "matrix_axpy",       "reduction",         "row_wise_reduction_Nx",
      "row_wise_reduction_Tx", "matrix_product_NN", "matrix_product_TN", "matrix_product_NT", "matrix_product_TT"};
  return static_cast<unsigned>(kind) < INVALID_EXPRESSION_TYPE ? names[kind] : "invalid";
}

constexpr bool is_matrix_product(expression_type kind) {
  return kind >= MATRIX_PRODUCT_NN_TYPE && kind <= MATRIX_PRODUCT_TT_TYPE;
}

/// Whether the product's operand, 0 or 1, has neighbours in memory along the sum's index.
constexpr bool lies_along_depth(expression_type product, int operand) {
  const int transposes = product - MATRIX_PRODUCT_NN_TYPE;
  return operand == 0 ? (transposes & 1) != 0 : (transposes & 2) == 0;
}

/// How a product's operands reach the registers.
enum fetching_policy_type : std::uint32_t {
  FETCH_FROM_GLOBAL,  ///< Each item reads its own.
  FETCH_FROM_LOCAL,   ///< A group stages them in local memory; on a CPU it packs them.
  FETCH_ASYNC,        ///< As local, with copies that bypass the registers. NVIDIA's Ampere and later.
};

/// A device has a matrix product for each of these shapes of result, and runs whichever should finish first.
enum class product_shape : std::uint8_t { large, medium, small, tall, wide };
inline constexpr const char* product_shape_names[] = {"large", "medium", "small", "tall", "wide"};
inline constexpr std::size_t product_shape_count = 5;

/// A group has `local_size_0` by `local_size_1` items, and each takes `tile_0` by `tile_1` entries of the result. On a
/// CPU one thread plays a product's items in turn. Templates other than the product have one dimension.
struct template_parameters {
  std::uint32_t simd_width = 1;  ///< The entries in one load; on a CPU, the real numbers in one register.
  std::uint32_t local_size_0 = 1, local_size_1 = 1;
  std::uint32_t tile_0 = 1, tile_1 = 1;
  std::uint32_t depth = 1;  ///< What is fetched at a time: the terms of a product's sums, the bytes of a loop's item.
  fetching_policy_type fetching_policy = FETCH_FROM_GLOBAL;
  std::uint32_t stages = 1;           ///< The fetches that local memory holds at once.
  std::uint32_t tensor_depth = 0;     ///< The terms in one instruction of the fp64 tensor cores, or 0 for none.
  std::uint32_t groups_per_unit = 1;  ///< The groups that a sum, or a CPU's work, is cut into for each compute unit.

  std::size_t group_size() const { return std::size_t{local_size_0} * local_size_1; }
  std::size_t rows() const { return std::size_t{local_size_0} * tile_0; }
  std::size_t cols() const { return std::size_t{local_size_1} * tile_1; }

  bool operator==(const template_parameters& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
  bool operator!=(const template_parameters& other) const { return !(*this == other); }
};

}  // namespace danube::device_specific
