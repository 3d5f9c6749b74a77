// A statement as an array of plain nodes, which programs can build and read at run time.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "danube/dense/matrix_base.hpp"
#include "danube/dense/vector_base.hpp"
#include "danube/sparse/compressed_matrix.hpp"
#include "danube/sparse/coordinate_matrix.hpp"
#include "danube/sparse/ell_matrix.hpp"
#include "danube/sparse/hyb_matrix.hpp"

// clang-format off
// X(name in the node, operation in the tree), for the element-wise operations.
#define DANUBE_UNARY_NODES(X) \
  X(MINUS, negate) X(FABS, abs) X(ABS, abs) X(SIGN, sign) X(CEIL, ceil) X(FLOOR, floor) X(ROUND, round) \
  X(TRUNC, trunc) X(SQRT, sqrt) X(RSQRT, rsqrt) X(EXP, exp) X(EXP2, exp2) X(EXP10, exp10) X(LOG, log) X(LOG2, log2) \
  X(LOG10, log10) X(SIN, sin) X(COS, cos) X(TAN, tan) X(ASIN, asin) X(ACOS, acos) X(ATAN, atan) X(SINH, sinh) \
  X(COSH, cosh) X(TANH, tanh) X(ASINH, asinh) X(ACOSH, acosh) X(ATANH, atanh) X(ERF, erf) X(ERFC, erfc)
#define DANUBE_BINARY_NODES(X) \
  X(ADD, add) X(SUB, subtract) X(ELEMENT_PROD, multiply) X(ELEMENT_DIV, divide) X(MULT, multiply) X(DIV, divide) \
  X(ELEMENT_POW, pow) X(ELEMENT_EQ, equal) X(ELEMENT_NEQ, not_equal) X(ELEMENT_GREATER, greater) \
  X(ELEMENT_GEQ, greater_equal) X(ELEMENT_LESS, less) X(ELEMENT_LEQ, less_equal) X(ELEMENT_MAX, larger) \
  X(ELEMENT_MIN, smaller) X(ELEMENT_FMAX, larger) X(ELEMENT_FMIN, smaller)

// X(name), for the others.
#define DANUBE_OTHER_NODES(X) \
  X(UNARY_CAST_HALF) X(UNARY_TRANS) X(UNARY_NORM_1) X(UNARY_NORM_2) X(UNARY_NORM_INF) X(UNARY_MAX) X(UNARY_MIN) \
  X(BINARY_ASSIGN) X(BINARY_INPLACE_ADD) X(BINARY_INPLACE_SUB) X(BINARY_MAT_VEC_PROD) X(BINARY_MAT_MAT_PROD) \
  X(BINARY_INNER_PROD) X(BINARY_MATRIX_DIAG) X(BINARY_VECTOR_DIAG) X(BINARY_MATRIX_ROW) X(BINARY_MATRIX_COLUMN) \
  X(BINARY_ACCESS) X(BINARY_ELEMENT_ARGFMAX) X(BINARY_ELEMENT_ARGFMIN) X(BINARY_ELEMENT_ARGMAX) \
  X(BINARY_ELEMENT_ARGMIN)

// X(name in enumerators, name in payloads, type).
#define DANUBE_NODE_NUMBERS(X) \
  X(CHAR, char, char) X(UCHAR, uchar, unsigned char) X(SHORT, short, short) X(USHORT, ushort, unsigned short) \
  X(INT, int, int) X(UINT, uint, unsigned int) X(LONG, long, long) X(ULONG, ulong, unsigned long) \
  X(FLOAT, float, float) X(DOUBLE, double, double)

// X(name in enumerators, name of the format).
#define DANUBE_NODE_FORMATS(X) X(COMPRESSED, compressed) X(COORDINATE, coordinate) X(ELL, ell) X(HYB, hyb)
// clang-format on

namespace danube::scheduler {

/// The nodes describe no statement, or one that has no meaning for its types.
class statement_not_supported_exception : public std::runtime_error {
 public:
  explicit statement_not_supported_exception(const std::string& reason = "the statement is not supported")
      : std::runtime_error(reason) {}
};

enum operation_node_type_family {
  OPERATION_INVALID_TYPE_FAMILY,
  OPERATION_UNARY_TYPE_FAMILY,
  OPERATION_BINARY_TYPE_FAMILY,
  OPERATION_VECTOR_REDUCTION_TYPE_FAMILY,  ///< Of all entries of `lhs` by a binary operation.
  OPERATION_ROWS_REDUCTION_TYPE_FAMILY,
  OPERATION_COLUMNS_REDUCTION_TYPE_FAMILY,
};

#define DANUBE_UNARY(name, code) OPERATION_UNARY_##name##_TYPE,
#define DANUBE_BINARY(name, code) OPERATION_BINARY_##name##_TYPE,
#define DANUBE_CAST(name, suffix, T) OPERATION_UNARY_CAST_##name##_TYPE,
#define DANUBE_OTHER(name) OPERATION_##name##_TYPE,
enum operation_node_type {
  OPERATION_INVALID_TYPE,
  DANUBE_UNARY_NODES(DANUBE_UNARY) DANUBE_BINARY_NODES(DANUBE_BINARY) DANUBE_NODE_NUMBERS(DANUBE_CAST)
      DANUBE_OTHER_NODES(DANUBE_OTHER)
};
#undef DANUBE_UNARY
#undef DANUBE_BINARY
#undef DANUBE_CAST
#undef DANUBE_OTHER

enum statement_node_type_family {
  INVALID_TYPE_FAMILY,
  COMPOSITE_OPERATION_FAMILY,
  SCALAR_TYPE_FAMILY,
  VECTOR_TYPE_FAMILY,
  MATRIX_TYPE_FAMILY,
};

enum statement_node_subtype {
  INVALID_SUBTYPE,
  HOST_SCALAR_TYPE,
  DEVICE_SCALAR_TYPE,
  DENSE_VECTOR_TYPE,
  IMPLICIT_VECTOR_TYPE,
  DENSE_MATRIX_TYPE,
  IMPLICIT_MATRIX_TYPE,
  COMPRESSED_MATRIX_TYPE,
  COORDINATE_MATRIX_TYPE,
  ELL_MATRIX_TYPE,
  HYB_MATRIX_TYPE,
  EXPRESSION_TYPE,  ///< Any tree, in `expression`.
};

enum statement_node_numeric_type {
  INVALID_NUMERIC_TYPE,
  CHAR_TYPE,
  UCHAR_TYPE,
  SHORT_TYPE,
  USHORT_TYPE,
  INT_TYPE,
  UINT_TYPE,
  LONG_TYPE,
  ULONG_TYPE,
  HALF_TYPE,
  FLOAT_TYPE,
  DOUBLE_TYPE,
};

/// An operand: another node, a host number, or a pointer to an object that must outlive the statement.
struct lhs_rhs_element {
  statement_node_type_family type_family = INVALID_TYPE_FAMILY;
  statement_node_subtype subtype = INVALID_SUBTYPE;
  statement_node_numeric_type numeric_type = INVALID_NUMERIC_TYPE;

  // NOLINTBEGIN(bugprone-macro-parentheses)
#define DANUBE_DENSE(name, suffix, T) \
  T host_##suffix;                    \
  scalar<T>* scalar_##suffix;         \
  vector_base<T>* vector_##suffix;    \
  matrix_base<T>* matrix_##suffix;
#define DANUBE_SPARSE(name, format)              \
  format##_matrix<float>* format##_matrix_float; \
  format##_matrix<double>* format##_matrix_double;
  // NOLINTEND(bugprone-macro-parentheses)
  union {
    std::size_t node_index = 0;
    const tree* expression;
    DANUBE_NODE_NUMBERS(DANUBE_DENSE)
    DANUBE_NODE_FORMATS(DANUBE_SPARSE)
  };
#undef DANUBE_DENSE
#undef DANUBE_SPARSE
};

struct op_element {
  operation_node_type_family type_family = OPERATION_INVALID_TYPE_FAMILY;
  operation_node_type type = OPERATION_INVALID_TYPE;
};

/// A unary operation reads `lhs`.
struct statement_node {
  lhs_rhs_element lhs;
  op_element op;
  lhs_rhs_element rhs;
};

/// What is known of each operation of a node.
struct node_operation {
  operation_node_type type;
  const char* name;
  op code = op::view;  ///< That of an element-wise operation or a cast.
  int operands = 0;    ///< Likewise.
  element_type cast_to = element_type::f32;
};

#define DANUBE_UNARY(name, code) {OPERATION_UNARY_##name##_TYPE, "UNARY_" #name, op::code, 1},
#define DANUBE_BINARY(name, code) {OPERATION_BINARY_##name##_TYPE, "BINARY_" #name, op::code, 2},
#define DANUBE_CAST(name, suffix, T) \
  {OPERATION_UNARY_CAST_##name##_TYPE, "UNARY_CAST_" #name, op::cast, 1, element_type_of<T>()},
#define DANUBE_OTHER(name) {OPERATION_##name##_TYPE, #name},
inline constexpr node_operation node_operations[] = {{OPERATION_INVALID_TYPE, "INVALID"},
                                                     DANUBE_UNARY_NODES(DANUBE_UNARY) DANUBE_BINARY_NODES(DANUBE_BINARY)
                                                         DANUBE_NODE_NUMBERS(DANUBE_CAST)
                                                             DANUBE_OTHER_NODES(DANUBE_OTHER)};
#undef DANUBE_UNARY
#undef DANUBE_BINARY
#undef DANUBE_CAST
#undef DANUBE_OTHER

inline const node_operation& facts_of(operation_node_type type) {
  for (const node_operation& known : node_operations) {
    if (known.type == type) return known;
  }
  return node_operations[0];
}

}  // namespace danube::scheduler
