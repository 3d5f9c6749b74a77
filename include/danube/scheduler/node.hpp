// The plain, immutable tree that every expression builds. It shares ownership of its operands' memory, so a stored
// expression never dangles.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "danube/scheduler/node_memory.hpp"
#include "danube/scheduler/operation.hpp"
#include "danube/scheduler/view.hpp"
#include "danube/support/counted.hpp"

namespace danube::scheduler {

struct node;
class row_loop;

const node* retain(const node* shared) noexcept;
void release(const node* shared) noexcept;

/// A shared pointer to a node. It is one word, and its counting is compiled once instead of at every operator.
class tree {
 public:
  tree() = default;
  /// Takes over a new node.
  explicit tree(const node* root) noexcept : root_(root) {}
  DANUBE_TRIVIAL tree(const tree& other) noexcept : root_(retain(other.root_)) {}
  DANUBE_TRIVIAL tree(tree&& other) noexcept : root_(other.root_) { other.root_ = nullptr; }
  DANUBE_TRIVIAL tree& operator=(tree other) noexcept {
    swap(other);
    return *this;
  }
  DANUBE_TRIVIAL ~tree() {
    if (root_ != nullptr) release(root_);
  }

  DANUBE_TRIVIAL void swap(tree& other) noexcept {
    const node* const mine = root_;
    root_ = other.root_;
    other.root_ = mine;
  }

  DANUBE_TRIVIAL explicit operator bool() const { return root_ != nullptr; }
  DANUBE_TRIVIAL const node& operator*() const { return *root_; }
  DANUBE_TRIVIAL const node* operator->() const { return root_; }
  DANUBE_TRIVIAL const node* get() const { return root_; }

 private:
  const node* root_ = nullptr;
};

/// What a node holds besides its children.
class attachment : public detail::counted {
 public:
  /// Whether an operand that the attachment holds may lie in the buffer.
  virtual bool reads(const backend::mem_handle& /*memory*/) const { return false; }
};

/// An operand times a host number.
struct term {
  const node* operand = nullptr;
  const node* factor = nullptr;  ///< A constant of the operand's type or its real type; null for 1.
  bool is_negated = false;
};

/// An operation with kernels of its own.
class computation : public attachment {
 public:
  /// Sets `result` from the node's children, none of which it overlaps.
  virtual void compute(const view& result, const node& operation) const = 0;
  /// Whether the children may be any plain trees; otherwise they are views.
  virtual bool takes_expressions() const { return false; }

  /// Whether the operation has `compute_scaled`.
  virtual bool takes_scaling() const { return false; }
  /// As `compute`, scaled as `own` says, plus a view if `addend` has one. That is `result`, or does not overlap it.
  virtual void compute_scaled(const view& /*result*/, const node& /*operation*/, const term& /*own*/,
                              const term& /*addend*/) const {}
};

/// A sparse matrix as a factor.
class sparse_operand : public attachment {
 public:
  /// The loop for one product of this node. It throws if the matrix no longer has the node's shape.
  virtual detail::counted_ptr<const row_loop> loop_for(const node& product) const = 0;
};

struct node {
  /// For `op::view` the operand itself. Other nodes use its type and extent; `op::index` also its placement.
  view value;
  op code = op::view;
  /// Whether any kernel can evaluate the node in place: it holds only leaves and element-wise operations.
  bool plain = true;
  /// The number of nodes, which stops growing at a large value.
  std::uint32_t weight = 1;
  tree children[3];
  /// Where the operands live; null if none has memory.
  const context* home = nullptr;
  detail::counted_ptr<const attachment> attached;
  /// The bytes of `op::constant`.
  alignas(8) unsigned char constant[16] = {};
  mutable std::atomic<std::size_t> owners{1};

  static void* operator new(std::size_t bytes) { return spare_blocks::take(bytes); }
  static void operator delete(void* block) noexcept { spare_blocks::give_back(block); }

  DANUBE_TRIVIAL element_type type() const { return value.type; }
  DANUBE_TRIVIAL const shape& extent() const { return value.extent; }
  DANUBE_TRIVIAL int rank() const { return value.extent.rank; }
  DANUBE_TRIVIAL const node& child(int i) const { return *children[i]; }
};

DANUBE_OUTLINE const node* retain(const node* shared) noexcept {
  if (shared != nullptr) shared->owners.fetch_add(1, std::memory_order_relaxed);
  return shared;
}

// A sole owner, the usual case, needs no atomic update.
DANUBE_OUTLINE void release(const node* shared) noexcept {
  if (shared->owners.load(std::memory_order_acquire) == 1 ||
      shared->owners.fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete shared;
}

/// Whether evaluating the node may read an entry of the view.
DANUBE_OUTLINE bool reads(const node& at, const view& entries) {
  if (at.code == op::view) return overlap(at.value, entries);
  for (const tree& child : at.children) {
    if (child && reads(*child, entries)) return true;
  }
  return at.attached && at.attached->reads(entries.memory);
}

/// `target = value`, where the target is an `op::view` of the value's type and shape.
struct assignment {
  tree target, value;
};

}  // namespace danube::scheduler
