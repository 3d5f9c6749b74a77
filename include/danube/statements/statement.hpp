// An assignment as an object, made from an expression or from nodes, that can be run any number of times.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/statements/from_nodes.hpp"
#include "danube/statements/to_nodes.hpp"

DANUBE_COLD_BEGIN
namespace danube {

struct op_assign {
  static constexpr auto node_type = scheduler::OPERATION_BINARY_ASSIGN_TYPE;
};
struct op_inplace_add {
  static constexpr auto node_type = scheduler::OPERATION_BINARY_INPLACE_ADD_TYPE;
};
struct op_inplace_sub {
  static constexpr auto node_type = scheduler::OPERATION_BINARY_INPLACE_SUB_TYPE;
};

namespace scheduler {

class statement {
 public:
  using value_type = statement_node;
  using size_type = std::size_t;
  using container_type = std::vector<statement_node>;

  /// The root is node 0. The nodes are checked, and their objects looked at, whenever the statement runs.
  statement(const container_type& nodes) : state_(std::make_shared<state>()), read_(node_reader::read) {
    state_->given = nodes;
  }

  /// Checks the sizes now and, like a stored expression, keeps the operands' memory.
  template <class Target, class Operation, class Value, detail::require<detail::is_operand_v<Target>> = 0>
  statement(Target&& target, Operation /*operation*/, const Value& value) : state_(std::make_shared<state>()) {
    static_assert(detail::rank_v<Value> == detail::rank_v<Target>, "both sides must be scalars, vectors or matrices");
    state_->how = Operation::node_type;
    state_->value = detail::tree_for<detail::element_t<Target>>(value);
    state_->ready = assignment_for(state_->how, target.as_target(), state_->value);
  }

  /// The nodes of an expression point to views of its operands, which live as long as any copy of the statement.
  const container_type& array() const {
    if (read_ != nullptr) return state_->given;
    const std::lock_guard<std::mutex> lock(state_->mutex);
    if (!state_->written)
      state_->written = std::make_shared<node_writer>(state_->ready.target, state_->how, state_->value);
    return state_->written->nodes();
  }

  size_type root() const { return 0; }

  assignment as_assignment() const { return read_ != nullptr ? read_(state_->given) : state_->ready; }

 private:
  struct state {
    container_type given;
    operation_node_type how = OPERATION_INVALID_TYPE;
    tree value;
    assignment ready;
    std::mutex mutex;
    std::shared_ptr<const node_writer> written;
  };

  std::shared_ptr<state> state_;
  /// Called through a pointer, so that only programs that build nodes compile it.
  assignment (*read_)(const container_type&) = nullptr;
};

inline void execute(const statement& given) {
  const assignment ready = given.as_assignment();
  detail::assign_view(ready.target, ready.value);
}

}  // namespace scheduler
}  // namespace danube
DANUBE_COLD_END
