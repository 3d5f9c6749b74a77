// Turns an array of nodes into the tree that the same expression would build.
#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "danube/dense/matrix_functions.hpp"
#include "danube/dense/matrix_product.hpp"
#include "danube/statements/nodes.hpp"

DANUBE_COLD_BEGIN
namespace danube::scheduler {

/// `target = value`, `+=` or `-=` as a plain assignment.
inline assignment assignment_for(operation_node_type how, const tree& target, const tree& value) {
  if (how == OPERATION_BINARY_ASSIGN_TYPE) return assign(target, value);
  const op code = how == OPERATION_BINARY_INPLACE_ADD_TYPE ? op::add : op::subtract;
  return assign(target, detail::combine(code, target->type(), target, value));
}

class node_reader {
 public:
  /// Throws `statement_not_supported_exception` for nodes without a meaning, and as an expression would for operands
  /// that do not fit.
  static assignment read(const std::vector<statement_node>& nodes) {
    if (nodes.empty()) refuse("there are no nodes");
    const statement_node& root = nodes[0];
    const operation_node_type how = root.op.type;
    if (how != OPERATION_BINARY_ASSIGN_TYPE && how != OPERATION_BINARY_INPLACE_ADD_TYPE &&
        how != OPERATION_BINARY_INPLACE_SUB_TYPE) {
      refuse("node 0 must be an assignment, not $0", {facts_of(how).name});
    }
    node_reader reader(nodes);
    const tree target = reader.operand(root.lhs);
    if (target->code != op::view) refuse("only a scalar, a vector or a matrix on the device can be assigned to");
    return assignment_for(how, target, beside(target->type(), reader.operand(root.rhs)));
  }

 private:
  explicit node_reader(const std::vector<statement_node>& nodes)
      : nodes_(nodes), values_(nodes.size()), is_entered_(nodes.size()) {}

  [[noreturn]] static void refuse(const char* reason, detail::text_pieces pieces = {}) {
    detail::fail<statement_not_supported_exception>("the statement is not supported: $0",
                                                    {detail::text(reason, pieces)});
  }

  template <class Object>
  static const Object& pointed(const Object* object) {
    if (object == nullptr) refuse("an operand is a null pointer");
    return *object;
  }

  tree operand(const lhs_rhs_element& given) {
    if (given.type_family == COMPOSITE_OPERATION_FAMILY) return value_of(given.node_index);
    if (given.subtype == EXPRESSION_TYPE && pointed(given.expression)) return *given.expression;
    const auto is = [&](statement_node_type_family family, statement_node_subtype subtype) {
      return given.type_family == family && given.subtype == subtype;
    };
#define DANUBE_DENSE(name, suffix, T)                                                                \
  if (given.numeric_type == name##_TYPE) {                                                           \
    if (is(SCALAR_TYPE_FAMILY, HOST_SCALAR_TYPE)) return constant(given.host_##suffix);              \
    if (is(SCALAR_TYPE_FAMILY, DEVICE_SCALAR_TYPE)) return pointed(given.scalar_##suffix).as_tree(); \
    if (is(VECTOR_TYPE_FAMILY, DENSE_VECTOR_TYPE)) return pointed(given.vector_##suffix).as_tree();  \
    if (is(MATRIX_TYPE_FAMILY, DENSE_MATRIX_TYPE)) return pointed(given.matrix_##suffix).as_tree();  \
  }
    DANUBE_NODE_NUMBERS(DANUBE_DENSE)
#undef DANUBE_DENSE
    refuse("an operand's family, subtype and numeric type name nothing that can stand there");
  }

  tree operand(const lhs_rhs_element& given, int rank, const statement_node& user) {
    tree value = operand(given);
    if (value->rank() != rank) refuse("$0 cannot take $1", {facts_of(user.op.type).name, describe(value->extent())});
    return value;
  }

  tree value_of(std::size_t index) {
    if (index >= nodes_.size()) refuse("there is no node $0", {index});
    if (values_[index]) return values_[index];
    if (is_entered_[index] != 0) refuse("node $0 is its own operand", {index});
    is_entered_[index] = 1;
    const statement_node& at = nodes_[index];
    const bool reduces = at.op.type_family > OPERATION_BINARY_TYPE_FAMILY;
    return values_[index] = reduces ? reduced(at) : facts_of(at.op.type).operands > 0 ? entry_by_entry(at) : other(at);
  }

  // A host double beside floats becomes a float, so that the statement needs no double support.
  static tree beside(element_type type, const tree& value) {
    if (value->code != op::constant || value->type() != element_type::f64 || type != element_type::f32) return value;
    double number = 0;
    std::memcpy(&number, value->constant, sizeof number);
    return constant(static_cast<float>(number));
  }

  // A vector or matrix decides over a scalar, and that over a host number.
  static element_type joint_type(const node& a, const node& b) {
    if (a.rank() > 0 && b.rank() > 0 && a.type() != b.type()) refuse("it mixes element types without a cast");
    const int a_weight = a.rank() + (a.code != op::constant), b_weight = b.rank() + (b.code != op::constant);
    return a_weight > b_weight || (a_weight == b_weight && a.type() > b.type()) ? a.type() : b.type();
  }

  tree entry_by_entry(const statement_node& at) {
    const node_operation& what = facts_of(at.op.type);
    const tree a = operand(at.lhs);
    if (is_complex(a->type())) refuse("$0 cannot take complex numbers", {what.name});
    if (what.code == op::cast) return cast(what.cast_to, a);
    if (what.operands == 1) {
      if (is_integer(a->type()) && what.code >= op::sqrt && what.code <= op::erfc)
        refuse("$0 cannot take integers", {what.name});
      return element_wise(what.code, a->type(), a);
    }
    const tree b = operand(at.rhs);
    if (is_complex(b->type())) refuse("$0 cannot take complex numbers", {what.name});
    const bool scales = what.type == OPERATION_BINARY_MULT_TYPE || what.type == OPERATION_BINARY_DIV_TYPE;
    if (scales && a->rank() > 0 && b->rank() > 0) refuse("$0 needs a scalar on one side", {what.name});
    const element_type type = joint_type(*a, *b);
    return detail::combine(what.code, type, beside(type, a), beside(type, b));
  }

  static tree total(op code, const tree& entries) {
    if (entries->rank() == 0 || (is_complex(entries->type()) && code != op::sum))
      refuse("this reduction cannot take $0", {entries->rank() == 0 ? "a scalar" : "complex numbers"});
    return reduction(code, entries->type(), entries);
  }

  tree reduced(const statement_node& at) {
    const op code = facts_of(at.op.type).code;
    if (at.op.type_family == OPERATION_VECTOR_REDUCTION_TYPE_FAMILY) {
      if (code == op::add) return total(op::sum, operand(at.lhs));
      if (code == op::larger || code == op::smaller)
        return total(code == op::larger ? op::max : op::min, operand(at.lhs));
    } else if (code == op::add) {
      const tree A = operand(at.lhs, 2, at);
      return device_specific::row_sums(
          at.op.type_family == OPERATION_ROWS_REDUCTION_TYPE_FAMILY ? A : detail::transposed(A));
    }
    refuse("there is no such reduction by $0", {facts_of(at.op.type).name});
  }

  template <class Sparse>
  static tree sparse_times(const Sparse* A, const tree& x) {
    if (x->type() != element_type_of<typename Sparse::cpu_value_type>())
      refuse("it mixes element types without a cast");
    return pointed(A).times(x);
  }

  tree matrix_times_vector(const statement_node& at) {
    const tree x = operand(at.rhs, 1, at);
    const lhs_rhs_element& A = at.lhs;
#define DANUBE_SPARSE(name, format)                                                      \
  if (A.type_family == MATRIX_TYPE_FAMILY && A.subtype == name##_MATRIX_TYPE) {          \
    if (A.numeric_type == FLOAT_TYPE) return sparse_times(A.format##_matrix_float, x);   \
    if (A.numeric_type == DOUBLE_TYPE) return sparse_times(A.format##_matrix_double, x); \
  }
    DANUBE_NODE_FORMATS(DANUBE_SPARSE)
#undef DANUBE_SPARSE
    const tree dense = operand(A, 2, at);
    return detail::dense_product(dense, x, joint_type(*dense, *x));
  }

  static std::ptrdiff_t host_index(const lhs_rhs_element& given) {
    if (given.type_family == SCALAR_TYPE_FAMILY && given.subtype == HOST_SCALAR_TYPE) {
      if (given.numeric_type == INT_TYPE) return given.host_int;
      if (given.numeric_type == UINT_TYPE) return static_cast<std::ptrdiff_t>(given.host_uint);
      if (given.numeric_type == LONG_TYPE) return given.host_long;
      if (given.numeric_type == ULONG_TYPE) return static_cast<std::ptrdiff_t>(given.host_ulong);
    }
    refuse("an index must be an int or a long on the host");
  }

  tree line_of(const tree& A, const statement_node& at, const char* what) {
    const auto i = static_cast<std::size_t>(host_index(at.rhs));
    detail::require_index(what, i, A->extent().rows);
    return reindex(A, {shape::of_vector(A->extent().cols), {i, 0, 0}, {0, 1, 0}});
  }

  tree other(const statement_node& at) {
    switch (at.op.type) {
      case OPERATION_UNARY_TRANS_TYPE: return detail::transposed(operand(at.lhs, 2, at));
      case OPERATION_UNARY_MAX_TYPE: return total(op::max, operand(at.lhs));
      case OPERATION_UNARY_MIN_TYPE: return total(op::min, operand(at.lhs));
      case OPERATION_UNARY_NORM_1_TYPE: return total(op::sum, absolute(operand(at.lhs, 1, at)));
      case OPERATION_UNARY_NORM_2_TYPE: return detail::euclidean_norm(operand(at.lhs, 1, at));
      case OPERATION_UNARY_NORM_INF_TYPE: {
        const tree largest = total(op::max, absolute(operand(at.lhs, 1, at)));
        const unsigned char zero[16] = {};
        return element_wise(op::larger, largest->type(), largest, constant(largest->type(), zero));
      }
      case OPERATION_BINARY_INNER_PROD_TYPE: {
        const tree x = operand(at.lhs, 1, at), y = operand(at.rhs, 1, at);
        return detail::inner_product(x, y, joint_type(*x, *y));
      }
      case OPERATION_BINARY_MAT_VEC_PROD_TYPE: return matrix_times_vector(at);
      case OPERATION_BINARY_MAT_MAT_PROD_TYPE: {
        const tree A = operand(at.lhs, 2, at), B = operand(at.rhs, 2, at);
        return detail::dense_matrix_product_of(A, B, joint_type(*A, *B));
      }
      case OPERATION_BINARY_MATRIX_ROW_TYPE: return line_of(operand(at.lhs, 2, at), at, "row");
      case OPERATION_BINARY_MATRIX_COLUMN_TYPE:
        return line_of(detail::transposed(operand(at.lhs, 2, at)), at, "column");
      case OPERATION_BINARY_MATRIX_DIAG_TYPE: {
        const tree A = operand(at.lhs, 2, at);
        return reindex(A, detail::diagonal_map(A->extent(), host_index(at.rhs)));
      }
      case OPERATION_BINARY_VECTOR_DIAG_TYPE: return detail::with_diagonal(operand(at.lhs, 1, at), host_index(at.rhs));
      default: refuse("$0 cannot stand inside an expression", {facts_of(at.op.type).name});
    }
  }

  static tree absolute(const tree& x) { return element_wise(op::abs, real_type(x->type()), x); }

  const std::vector<statement_node>& nodes_;
  std::vector<tree> values_;
  std::vector<char> is_entered_;
};

}  // namespace danube::scheduler
DANUBE_COLD_END
