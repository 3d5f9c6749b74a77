// Runs statements in order with as few kernels as give the same result, storing in temporaries what cannot be
// computed in place.
#pragma once

#include <stdexcept>
#include <utility>

#include "danube/device_specific/distribution.hpp"
#include "danube/device_specific/loop_kernel.hpp"
#include "danube/scheduler/build.hpp"

namespace danube::device_specific {

/// Stands in for the planner's own kernels and temporaries, where each statement stands for those of several systems.
class plan_runner {
 public:
  virtual ~plan_runner() = default;
  virtual scheduler::view temporary(element_type type, const scheduler::shape& extent, const context& ctx) const = 0;
  virtual void run(kernel_plan& plan, const context& ctx, recording* notes) const = 0;
};

class planner {
  using tree = scheduler::tree;
  using node = scheduler::node;
  using op = scheduler::op;

 public:
  /// With a `guard`, a stored scalar, the statements do nothing while it is zero. Only the last may write to it.
  /// A `computation` runs regardless, so its target must then be of no further use.
  explicit planner(const node* guard = nullptr, recording* notes = nullptr, const plan_runner* runner = nullptr)
      : guard_(guard), notes_(notes), runner_(runner) {}

  /// Gives each use of an operand a kernel argument of its own.
  void keep_operands_apart() { plan_.shares_operands = false; }

  /// The statement's trees must live until `flush`.
  DANUBE_OUTLINE void add(const tree& target, const tree& value) {
    refuse_communication(*value);
    if (target->extent().empty()) return;
    const context ctx = target->value.memory.context();
    if (!(ctx == context_)) flush();
    context_ = ctx;
    if (is_ready(*value)) {
      place(*target, *value);
    } else if (value->rank() == 2 && computed_with_scaling(*target, *value)) {
      return;
    } else if (const tree lowered = lower(value, value->rank() > 0, target.get())) {
      place(*target, *lowered);
      alive_.push_back(lowered);
    }
  }

  /// Runs statements of one context, none of them empty, that all read what the operands held before any of them.
  DANUBE_OUTLINE void run_simultaneously(const scheduler::assignment* statements, std::size_t count) {
    flush();
    for (std::size_t i = 0; i < count; ++i) refuse_communication(*statements[i].value);
    if (count == 0 || statements->target->extent().empty()) return;
    context_ = statements->target->value.memory.context();
    detail::sequence<tree> values;
    for (std::size_t i = 0; i < count; ++i) values.push_back(lower(statements[i].value, true));
    flush();
    bool fits = true;
    for (std::size_t i = 0; i < count; ++i) fits = fits && plan_.try_add(*statements[i].target, *values[i], true);
    if (!fits) {
      plan_.clear();
      for (std::size_t i = 0; i < count; ++i) values[i] = copied(values[i]);
      for (std::size_t i = 0; i < count; ++i) place(*statements[i].target, *values[i]);
    }
    flush();
  }

  DANUBE_OUTLINE void flush() {
    if (has_statements())
      runner_ != nullptr ? runner_->run(plan_, context_, notes_) : run_loop(plan_, context_, notes_);
    plan_.clear();
    if (notes_ != nullptr) notes_->keep(alive_);
    alive_.clear();
  }

 private:
  bool has_statements() const { return plan_.used.count > (guard_ != nullptr ? 1 : 0); }

  // Only `execute` hands such values to their distribution.
  static void refuse_communication(const node& value) {
    if (!value.plain && detail::distribution_in(value) != nullptr)
      detail::fail<std::invalid_argument>("a distributed reduction or product must be stored before it is used here");
  }

  static bool is_ready(const node& at) { return at.plain && at.weight <= kernel_plan::max_weight; }

  // The vectors that an expression reads, or a great many if it is too costly to compute at every use.
  DANUBE_OUTLINE static int gathered_vectors(const node& at) {
    if (at.rank() == 0) return 0;
    if (at.code == op::view) return 1;
    int count = scheduler::is_cheap(at.code) || at.code == op::fill ? 0 : 1000;
    for (const tree& child : at.children) count += child ? gathered_vectors(*child) : 0;
    return count;
  }

  DANUBE_COLD tree temporary_for(const node& value) const {
    if (runner_ != nullptr) return leaf(runner_->temporary(value.type(), value.extent(), context_));
    return leaf(scheduler::allocate_view(value.type(), value.extent(), context_));
  }

  // A temporary that holds the lowered value.
  DANUBE_COLD tree copied(const tree& value) {
    tree result = temporary_for(*value);
    if (!value->extent().empty()) place(*result, *value, true);
    alive_.push_back(value);
    alive_.push_back(result);
    return result;
  }

  DANUBE_TRIVIAL tree stored(const tree& value) { return value->code == op::view ? value : copied(value); }

  DANUBE_OUTLINE static tree rebuilt(const node& at, op code, tree (&children)[3],
                                     detail::counted_ptr<const scheduler::attachment> attached) {
    return branch(code, at.type(), at.extent(), std::move(children[0]), std::move(children[1]), std::move(children[2]),
                  std::move(attached));
  }

  // Returns a tree that one kernel can evaluate, or nothing if the value went straight to `target`.
  DANUBE_OUTLINE tree lower(const tree& value, bool in_loop, const node* target = nullptr) {
    const node& at = *value;
    if (is_ready(at)) return value;
    const bool reduces = scheduler::is_reduction(at.code);
    tree children[3];
    for (int i = 0; i < 3 && at.children[i]; ++i)
      children[i] = lower(at.children[i], in_loop || reduces || at.rank() > 0);

    detail::counted_ptr<const scheduler::attachment> attached = at.attached;
    if (at.code == op::reindex) {
      return leaf(stored(children[0])->value.mapped(static_cast<const scheduler::stored_map&>(*attached).map));
    }
    if (at.code == op::computed)
      return compute(static_cast<const scheduler::computation&>(*attached), at, children, target);
    if (at.code == op::sparse_product) {
      const auto loop = static_cast<const scheduler::sparse_operand&>(*attached).loop_for(at);
      if (loop->own_kernels) return compute(*loop->own_kernels, at, children, target);
      if (gathered_vectors(*children[0]) > loop->gathered_vectors) children[0] = copied(children[0]);
      attached = loop;
    } else if (at.code == op::gather) {
      if (gathered_vectors(*children[0]) > 1) children[0] = copied(children[0]);
    }
    lighten(children);
    const tree lowered = rebuilt(at, at.code, children, std::move(attached));
    return reduces && in_loop ? copied(lowered) : lowered;
  }

  // Stores the heaviest children until their parent fits a kernel.
  DANUBE_OUTLINE void lighten(tree (&children)[3]) {
    for (;;) {
      std::uint32_t weight = 1;
      tree* heaviest = children;
      for (tree& child : children) {
        if (!child) break;
        weight += child->weight;
        if (child->weight > (*heaviest)->weight) heaviest = &child;
      }
      if (weight <= kernel_plan::max_weight) return;
      *heaviest = copied(*heaviest);
    }
  }

  DANUBE_COLD tree compute(const scheduler::computation& kernels, const node& at, tree (&children)[3],
                           const node* target) {
    lighten(children);
    for (tree& child : children) {
      if (child && !(kernels.takes_expressions() && child->plain)) child = stored(child);
    }
    const tree operation = rebuilt(at, op::computed, children, at.attached);
    flush();
    if (notes_ != nullptr) notes_->is_complete = false;
    const bool direct = target != nullptr && !reads(*operation, target->value);
    tree result = direct ? tree() : temporary_for(at);
    const bool is_rehearsal = notes_ != nullptr && notes_->rehearsal != nullptr;
    if (!at.extent().empty() && !is_rehearsal) kernels.compute(direct ? target->value : result->value, *operation);
    return result;
  }

  DANUBE_COLD static scheduler::term as_term(const node& value) {
    scheduler::term found{&value};
    for (;;) {
      const node& at = *found.operand;
      const bool scales = (at.code == op::multiply || at.code == op::scale) && found.factor == nullptr;
      if (at.code == op::negate) {
        found = {&at.child(0), found.factor, !found.is_negated};
      } else if (scales && (at.child(0).code == op::constant || at.child(1).code == op::constant)) {
        const int number = at.child(0).code == op::constant ? 0 : 1;
        found = {&at.child(1 - number), &at.child(number), found.is_negated};
      } else {
        return found;
      }
    }
  }

  static bool takes_scaling(const node& at) {
    return at.code == op::computed && static_cast<const scheduler::computation&>(*at.attached).takes_scaling();
  }

  // Runs `target = a * computation + b * view` as the computation alone, if it can do that.
  DANUBE_COLD bool computed_with_scaling(const node& target, const node& value) {
    const bool is_sum = value.code == op::add || value.code == op::subtract;
    scheduler::term own = as_term(is_sum ? value.child(0) : value), addend;
    if (is_sum) {
      addend = as_term(value.child(1));
      addend.is_negated = addend.is_negated != (value.code == op::subtract);
      if (!takes_scaling(*own.operand)) std::swap(own, addend);
      const node& added = *addend.operand;
      if (added.code != op::view || added.rank() != 2) return false;
      if (!identical(added.value, target.value) && overlap(added.value, target.value)) return false;
    }
    const node& at = *own.operand;
    if (guard_ != nullptr || notes_ != nullptr || !takes_scaling(at) || reads(at, target.value)) return false;
    tree children[3];
    for (int i = 0; i < 3 && at.children[i]; ++i) {
      children[i] = lower(at.children[i], true);
      if (!children[i]->plain) children[i] = stored(children[i]);
    }
    const tree operation = rebuilt(at, op::computed, children, at.attached);
    flush();
    static_cast<const scheduler::computation&>(*at.attached).compute_scaled(target.value, *operation, own, addend);
    return true;
  }

  bool try_add(const node& target, const node& value) {
    if (plan_.used.count == 0 && guard_ != nullptr) plan_.guard = plan_.evaluate(*guard_);
    return plan_.try_add(target, value);
  }

  // Adds a lowered statement to the open kernel or the next one.
  DANUBE_OUTLINE void place(const node& target, const node& value, bool target_is_new = false) {
    if (try_add(target, value)) return;
    if (has_statements()) {
      flush();
      if (try_add(target, value)) return;
    }
    place_in_steps(target, value, target_is_new);
  }

  // For a statement that reads its target at other indices, or that no single kernel can hold.
  DANUBE_COLD void place_in_steps(const node& target, const node& value, bool target_is_new) {
    tree simpler;
    if (!target_is_new && target.rank() > 0 && reads(value, target.value)) {
      simpler = temporary_for(value);
      place(*simpler, value, true);
      alive_.push_back(simpler);
    } else {
      tree children[3];
      for (int i = 0; i < 3 && value.children[i]; ++i) children[i] = stored(value.children[i]);
      simpler = rebuilt(value, value.code, children, value.attached);
    }
    place(target, *simpler, target_is_new);
    alive_.push_back(simpler);
  }

  const node* guard_;
  recording* notes_;
  const plan_runner* runner_;
  context context_;
  kernel_plan plan_;
  /// The trees that the planner has made and the open kernel points into.
  detail::sequence<tree> alive_;
};

DANUBE_OUTLINE void execute(const scheduler::assignment* statements, std::size_t count,
                            const scheduler::node* guard = nullptr, recording* notes = nullptr,
                            const plan_runner* runner = nullptr) {
  for (std::size_t i = 0; i < count; ++i) {
    const scheduler::node& value = *statements[i].value;
    const detail::distribution* const spread = value.plain ? nullptr : detail::distribution_in(value);
    if (spread != nullptr) return spread->execute(statements, count, guard, notes);
  }
  planner kernels(guard, notes, runner);
  for (std::size_t i = 0; i < count; ++i) kernels.add(statements[i].target, statements[i].value);
  kernels.flush();
}

/// Runs `target = value`.
DANUBE_OUTLINE void execute(scheduler::tree target, scheduler::tree value) {
  const scheduler::assignment statement = scheduler::assign(std::move(target), std::move(value));
  execute(&statement, 1);
}

}  // namespace danube::device_specific
