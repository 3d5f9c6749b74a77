// Builds statement trees. Shapes and contexts are checked here, before anything runs.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>

#include "danube/scheduler/node.hpp"
#include "danube/support/text.hpp"

namespace danube::scheduler {

DANUBE_COLD std::string describe(const shape& extent) {
  const char* patterns[] = {"a scalar", "a vector of size $0", "a $0 x $1 matrix",
                            "a distributed vector whose partition gives this rank $0 entries"};
  return detail::text(patterns[extent.spread != nullptr ? 3 : extent.rank], {extent.rows, extent.cols});
}

[[noreturn]] DANUBE_COLD void fail_shapes(const char* operation, const shape& a, const shape& b) {
  detail::fail<std::invalid_argument>("size mismatch in $0: $1 and $2", {operation, describe(a), describe(b)});
}

inline void require_same_shape(const char* operation, const shape& a, const shape& b) {
  if (a != b) fail_shapes(operation, a, b);
}

/// For an operation that would see only this process's entries of a distributed vector.
DANUBE_OUTLINE void require_undistributed(const char* operation, const shape& extent) {
  if (extent.spread != nullptr) detail::fail<std::invalid_argument>("$0 takes no distributed vector", {operation});
}

DANUBE_OUTLINE void require_same_context(const context* a, const context* b) {
  if (a == b || a == nullptr || b == nullptr || &a->state() == &b->state()) return;
  detail::fail<std::invalid_argument>(
      "the operands live in different OpenCL contexts; move one with switch_memory_context");
}

/// The caller hands it to a tree before anything can throw.
DANUBE_OUTLINE node* new_node(op code, element_type type, const shape& extent) {
  // Initializers, outer products and strides of 0 need no memory, so no allocation has judged their shapes.
  if ((extent.rows | extent.cols) >> 29U != 0) require_addressable(extent);
  node* const made = new node;
  made->code = code;
  made->value.type = type;
  made->value.extent = extent;
  return made;
}

DANUBE_OUTLINE tree leaf(const view& operand) {
  node* const made = new_node(op::view, operand.type, operand.extent);
  tree result(made);
  backend::mem_handle(operand.memory).swap(made->value.memory);
  made->value.at = operand.at;
  if (!operand.extent.empty() || !made->value.memory.empty() || operand.extent.spread != nullptr)
    made->home = &made->value.memory.context();
  return result;
}

DANUBE_OUTLINE tree constant(element_type type, const void* bytes) {
  node* const made = new_node(op::constant, type, {});
  std::memcpy(made->constant, bytes, size_of(type));
  return tree(made);
}

template <class T>
DANUBE_TRIVIAL tree constant(const T& value) {
  return constant(element_type_of<T>(), &value);
}

/// Entry (i, j) is the 64-bit integer `at.offset + i * at.row_step + j * at.col_step`.
DANUBE_OUTLINE tree indices(const shape& extent, const placement& at) {
  node* const made = new_node(op::index, element_type::i64, extent);
  made->value.at = at;
  return tree(made);
}

/// The new node with the children, which it takes.
DANUBE_OUTLINE tree with_children(node* made, tree& a, tree& b, tree& c) {
  tree result(made);
  made->plain = is_element_wise(made->code) || made->code == op::fill;
  made->children[0].swap(a);
  made->children[1].swap(b);
  made->children[2].swap(c);
  for (const tree& child : made->children) {
    if (!child) break;
    if (made->home == nullptr) {
      made->home = child->home;
    } else if (child->home != nullptr && child->home != made->home) {
      require_same_context(made->home, child->home);
      // The result lives where its first vector or matrix does, rather than with a scalar factor.
      if (made->children[0]->rank() < child->rank()) made->home = child->home;
    }
    made->plain = made->plain && child->plain;
    made->weight += child->weight;
  }
  if (made->weight > 1U << 24U) made->weight = 1U << 24U;
  return result;
}

/// Any node with children.
DANUBE_OUTLINE tree branch(op code, element_type type, const shape& extent, tree a, tree b = {}, tree c = {}) {
  return with_children(new_node(code, type, extent), a, b, c);
}

/// `home` is where the attachment's own operand lives, if it has one.
DANUBE_OUTLINE tree branch(op code, element_type type, const shape& extent, tree a, tree b, tree c,
                           detail::counted_ptr<const attachment> attached, const context* home = nullptr) {
  node* const made = new_node(code, type, extent);
  made->attached.swap(attached);
  made->home = home;
  return with_children(made, a, b, c);
}

inline const shape& joint_shape(const shape& so_far, const tree& operand) {
  if (!operand || operand->rank() == 0) return so_far;
  if (so_far.rank != 0) require_same_shape("an element-wise operation", so_far, operand->extent());
  return operand->extent();
}

/// An element-wise operation; scalars stand for every entry.
DANUBE_OUTLINE tree element_wise(op code, element_type type, tree a, tree b = {}, tree c = {}) {
  return with_children(new_node(code, type, joint_shape(joint_shape(a->extent(), b), c)), a, b, c);
}

DANUBE_OUTLINE tree cast(element_type type, tree operand) {
  if (operand->type() == type) return operand;
  return element_wise(op::cast, type, std::move(operand));
}

/// The scalar as every entry of the shape.
DANUBE_OUTLINE tree fill(const shape& extent, tree scalar) {
  const element_type type = scalar->type();
  return branch(op::fill, type, extent, std::move(scalar));
}

DANUBE_OUTLINE tree reduction(op code, element_type type, tree operand) {
  return branch(code, type, {}, std::move(operand));
}

/// Marks a tree that was just built: its value belongs in `ctx` unless it meets an operand with memory.
DANUBE_COLD tree preferring(const context& ctx, tree fresh) {
  const_cast<node&>(*fresh).value.memory = backend::allocate(0, ctx);
  return fresh;
}

class stored_map : public attachment {
 public:
  explicit stored_map(const index_map& stored) : map(stored) {}
  index_map map;
};

/// The operand seen through the map once it has been stored, so that entries used many times are computed once.
DANUBE_OUTLINE tree reindex_stored(tree operand, const index_map& map) {
  require_undistributed("a matrix expression", operand->extent());
  if (operand->code == op::view) return leaf(operand->value.mapped(map));
  const element_type type = operand->type();
  return branch(op::reindex, type, map.to, std::move(operand), {}, {}, detail::make_counted<stored_map>(map));
}

/// The operand seen through the map, which moves down to the leaves and so costs nothing.
DANUBE_OUTLINE tree reindex(const tree& operand, const index_map& map) {
  if (!operand || operand->rank() == 0) return operand;
  const node& at = *operand;
  require_undistributed("a matrix expression", at.extent());
  if (at.code == op::index) return indices(map.to, map.apply(at.value.at));
  if (!is_element_wise(at.code) && at.code != op::fill) return reindex_stored(operand, map);
  return branch(at.code, at.type(), map.to, reindex(at.children[0], map), reindex(at.children[1], map),
                reindex(at.children[2], map));
}

/// `target = value` with the value converted to the target's type.
DANUBE_OUTLINE assignment assign(tree target, tree value) {
  require_same_shape("an assignment", target->extent(), value->extent());
  require_same_context(target->home, value->home);
  const view& to = target->value;
  if ((to.extent.rows > 1 && to.at.row_step == 0 && to.extent.cols > 0) ||
      (to.extent.cols > 1 && to.at.col_step == 0 && to.extent.rows > 0)) {
    detail::fail<std::invalid_argument>("cannot assign to a view of stride 0, whose entries coincide");
  }
  const element_type type = target->type();
  return {std::move(target), cast(type, std::move(value))};
}

/// Where the value of the node belongs.
DANUBE_OUTLINE context context_of(const node& operand) {
  return operand.home != nullptr ? *operand.home : operand.value.memory.context();
}

}  // namespace danube::scheduler
