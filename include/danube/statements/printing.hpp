// The text form of statements: one line for each node.
#pragma once

#include <cstddef>
#include <ostream>

#include "danube/statements/statement.hpp"

DANUBE_COLD_BEGIN
namespace danube::scheduler {

template <std::size_t Count>
const char* name_among(const char* const (&names)[Count], std::size_t value) {
  return names[value < Count ? value : 0];
}

inline std::ostream& operator<<(std::ostream& out, const op_element& operation) {
  const char* const families[] = {"INVALID",          "UNARY",          "BINARY",
                                  "VECTOR_REDUCTION", "ROWS_REDUCTION", "COLUMNS_REDUCTION"};
  return out << "OPERATION_" << name_among(families, operation.type_family) << "_TYPE_FAMILY, OPERATION_"
             << facts_of(operation.type).name << "_TYPE";
}

inline std::ostream& operator<<(std::ostream& out, const lhs_rhs_element& operand) {
  const char* const families[] = {"INVALID_TYPE", "COMPOSITE_OPERATION", "SCALAR_TYPE", "VECTOR_TYPE", "MATRIX_TYPE"};
  const char* const subtypes[] = {"INVALID",           "HOST_SCALAR",  "DEVICE_SCALAR",   "DENSE_VECTOR",
                                  "IMPLICIT_VECTOR",   "DENSE_MATRIX", "IMPLICIT_MATRIX", "COMPRESSED_MATRIX",
                                  "COORDINATE_MATRIX", "ELL_MATRIX",   "HYB_MATRIX",      "EXPRESSION"};
  out << name_among(families, operand.type_family) << "_FAMILY";
  if (operand.type_family == INVALID_TYPE_FAMILY) return out;
  if (operand.type_family == COMPOSITE_OPERATION_FAMILY) return out << " (" << operand.node_index << ')';
  out << ", " << name_among(subtypes, operand.subtype) << "_TYPE";
#define DANUBE_NUMBER(name, suffix, T)                                             \
  if (operand.numeric_type == name##_TYPE) {                                       \
    out << " (" #suffix;                                                           \
    if (operand.subtype == HOST_SCALAR_TYPE) out << ' ' << +operand.host_##suffix; \
    out << ')';                                                                    \
  }
  DANUBE_NODE_NUMBERS(DANUBE_NUMBER)
#undef DANUBE_NUMBER
  return out;
}

inline std::ostream& operator<<(std::ostream& out, const statement_node& at) {
  return out << '(' << at.lhs << "), (" << at.op << "), (" << at.rhs << ')';
}

inline std::ostream& operator<<(std::ostream& out, const statement& given) {
  std::size_t index = 0;
  for (const statement_node& at : given.array()) out << "Node " << index++ << ": " << at << '\n';
  return out;
}

}  // namespace danube::scheduler
DANUBE_COLD_END
