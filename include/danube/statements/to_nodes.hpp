// Describes a tree as an array of nodes. What has no such form becomes one operand of `EXPRESSION_TYPE`.
#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "danube/dense/matrix_product.hpp"
#include "danube/device_specific/row_sum.hpp"
#include "danube/statements/nodes.hpp"

DANUBE_COLD_BEGIN
namespace danube::scheduler {

/// Owns the nodes and the objects that they point to, which are views of the operands.
class node_writer {
 public:
  node_writer(const tree& target, operation_node_type how, const tree& value) {
    add({OPERATION_BINARY_TYPE_FAMILY, how}, target, value);
  }

  const std::vector<statement_node>& nodes() const { return nodes_; }

 private:
  lhs_rhs_element add(op_element what, const tree& a, const tree& b = {}) {
    lhs_rhs_element made;
    made.type_family = COMPOSITE_OPERATION_FAMILY;
    made.node_index = nodes_.size();
    nodes_.emplace_back();
    const statement_node filled{operand(a), what, b ? operand(b) : lhs_rhs_element()};
    nodes_[made.node_index] = filled;
    return made;
  }

  lhs_rhs_element add(operation_node_type type, const tree& a, const tree& b = {}) {
    return add({b ? OPERATION_BINARY_TYPE_FAMILY : OPERATION_UNARY_TYPE_FAMILY, type}, a, b);
  }

  lhs_rhs_element operand(const tree& value) {
    std::optional<lhs_rhs_element> made;
    bool has_complex = is_complex(value->type());
    for (const tree& child : value->children) has_complex = has_complex || (child && is_complex(child->type()));
    if (!has_complex) {
      made = is_element_wise(value->code) ? entry_by_entry(*value)
             : value->children[0]         ? whole(*value)
                                          : stored(*value);
    }
    if (made) return *made;
    lhs_rhs_element opaque = of_kind(*value, EXPRESSION_TYPE);
    opaque.expression = keep<tree>(value);
    return opaque;
  }

  std::optional<lhs_rhs_element> entry_by_entry(const node& at) {
    const tree &a = at.children[0], &b = at.children[1];
    const bool has_scalar = b && (a->rank() == 0 || b->rank() == 0);
    if (has_scalar && at.code == op::multiply) return add(OPERATION_BINARY_MULT_TYPE, a, b);
    if (has_scalar && at.code == op::divide) return add(OPERATION_BINARY_DIV_TYPE, a, b);
    if (at.code == op::abs && is_integer(at.type())) return add(OPERATION_UNARY_ABS_TYPE, a);
    const unsigned char zero[16] = {};
    if (at.code == op::larger && a->code == op::max && a->child(0).code == op::abs &&
        is_real_vector(a->child(0).child(0)) && b->code == op::constant &&
        std::memcmp(b->constant, zero, sizeof zero) == 0) {
      return add(OPERATION_UNARY_NORM_INF_TYPE, a->child(0).children[0]);
    }
    for (const node_operation& known : node_operations) {
      if (known.code == at.code && (at.code != op::cast || known.cast_to == at.type())) return add(known.type, a, b);
    }
    return std::nullopt;
  }

  static bool is_real_vector(const node& at) { return at.rank() == 1 && !is_complex(at.type()); }

  std::optional<lhs_rhs_element> whole(const node& at) {
    const tree& a = at.children[0];
    if (at.code == op::max || at.code == op::min)
      return add(at.code == op::max ? OPERATION_UNARY_MAX_TYPE : OPERATION_UNARY_MIN_TYPE, a);
    if (at.code == op::norm_2 && a->rank() == 1) return add(OPERATION_UNARY_NORM_2_TYPE, a);
    if (at.code == op::sum) {
      if (a->code == op::abs && is_real_vector(a->child(0))) return add(OPERATION_UNARY_NORM_1_TYPE, a->children[0]);
      if (a->code == op::multiply && a->child(0).rank() == 1 && a->child(1).rank() == 1)
        return add(OPERATION_BINARY_INNER_PROD_TYPE, a->children[0], a->children[1]);
      return add({OPERATION_VECTOR_REDUCTION_TYPE_FAMILY, OPERATION_BINARY_ADD_TYPE}, a);
    }
    if (dynamic_cast<const detail::dense_matrix_product*>(at.attached.get()) != nullptr)
      return add(OPERATION_BINARY_MAT_MAT_PROD_TYPE, a, at.children[1]);
    if (dynamic_cast<const device_specific::row_sum_kernels*>(at.attached.get()) == nullptr) return std::nullopt;
    if (a->code == op::multiply && a->child(0).rank() == 2) {
      if (const tree x = repeated_row(a->child(1))) return add(OPERATION_BINARY_MAT_VEC_PROD_TYPE, a->children[0], x);
    }
    return add({OPERATION_ROWS_REDUCTION_TYPE_FAMILY, OPERATION_BINARY_ADD_TYPE}, a);
  }

  // The vector of which the matrix has one copy in each row, if it is such a matrix.
  static tree repeated_row(const node& at) {
    if (at.rank() != 2) return {};
    const shape extent = shape::of_vector(at.extent().cols);
    if (at.code == op::view && at.value.at.row_step == 0) return leaf(at.value.mapped({extent, {}, {0, 1, 0}}));
    if (at.code != op::reindex || at.child(0).extent() != extent) return {};
    const placement& from = static_cast<const stored_map&>(*at.attached).map.row;
    return from.offset == 0 && from.row_step == 0 && from.col_step == 1 ? at.children[0] : tree();
  }

  // The view as a window on an array whose lines are as long as its larger step.
  static std::optional<detail::matrix_window> window_of(const view& entries) {
    for (const bool by_rows : {true, false}) {
      const view lines = by_rows ? entries : entries.transposed();
      const std::size_t length = lines.at.row_step;
      if (length == 0 || lines.extent.empty()) continue;
      const slice outer(lines.at.offset / length, 1, lines.extent.rows),
          inner(lines.at.offset % length, lines.at.col_step, lines.extent.cols);
      if (inner[inner.size() - 1] >= length) continue;
      const std::size_t count = outer.start() + outer.size();
      return by_rows ? detail::matrix_window{outer, inner, count, length, true}
                     : detail::matrix_window{inner, outer, length, count, false};
    }
    return std::nullopt;
  }

  std::optional<lhs_rhs_element> stored(const node& at) {
    if (at.code != op::view && at.code != op::constant) return std::nullopt;
    const view& entries = at.value;
    const std::optional<detail::matrix_window> window = at.rank() == 2 ? window_of(entries) : std::nullopt;
    if (at.rank() == 2 && !window) return std::nullopt;
    constexpr statement_node_subtype subtypes[] = {DEVICE_SCALAR_TYPE, DENSE_VECTOR_TYPE, DENSE_MATRIX_TYPE};
    lhs_rhs_element made = of_kind(at, at.code == op::constant ? HOST_SCALAR_TYPE : subtypes[at.rank()]);
    // NOLINTBEGIN(bugprone-macro-parentheses)
#define DANUBE_DENSE(name, suffix, T)                                                                                  \
  if (made.numeric_type == name##_TYPE) {                                                                              \
    if (made.subtype == HOST_SCALAR_TYPE) made.host_##suffix = number_in<T>(at);                                       \
    if (made.subtype == DEVICE_SCALAR_TYPE) made.scalar_##suffix = keep<scalar<T>>(entries.memory, entries.at.offset); \
    if (made.subtype == DENSE_VECTOR_TYPE) made.vector_##suffix = keep<vector_base<T>>(entries);                       \
    if (made.subtype == DENSE_MATRIX_TYPE) made.matrix_##suffix = keep<matrix_base<T>>(entries.memory, *window);       \
    return made;                                                                                                       \
  }
    // NOLINTEND(bugprone-macro-parentheses)
    DANUBE_NODE_NUMBERS(DANUBE_DENSE)
#undef DANUBE_DENSE
    return std::nullopt;
  }

  static lhs_rhs_element of_kind(const node& at, statement_node_subtype subtype) {
    constexpr statement_node_type_family families[] = {SCALAR_TYPE_FAMILY, VECTOR_TYPE_FAMILY, MATRIX_TYPE_FAMILY};
    lhs_rhs_element made;
    made.type_family = families[at.rank()];
    made.subtype = subtype;
#define DANUBE_NUMBER(name, suffix, T) \
  if (at.type() == element_type_of<T>()) made.numeric_type = name##_TYPE;
    DANUBE_NODE_NUMBERS(DANUBE_NUMBER)
#undef DANUBE_NUMBER
    return made;
  }

  template <class T>
  static T number_in(const node& at) {
    T number;
    std::memcpy(&number, at.constant, sizeof number);
    return number;
  }

  template <class Object, class... Arguments>
  Object* keep(const Arguments&... arguments) {
    const auto held = detail::make_counted<detail::counted_value<Object>>(arguments...);
    kept_.push_back(held);
    return &held->value;
  }

  std::vector<statement_node> nodes_;
  std::vector<detail::counted_ptr<const detail::counted>> kept_;
};

}  // namespace danube::scheduler
DANUBE_COLD_END
