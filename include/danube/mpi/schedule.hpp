// Turns statements on distributed vectors into lists of ordinary statements with communication in between.
//
// A reduction leaves its rank's total in a slot. Scalar statements wait behind it, while vector statements go on until
// one needs a waiting scalar; then one all-reduce serves all slots. Where that happens depends on the statements alone,
// never on a rank's sizes, layouts or kernels, so all ranks agree on it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/mpi/scheduled_work.hpp"
#include "danube/sparse/product.hpp"

namespace danube::mpi::detail {

/// The same entries as those of a distributed vector, or with null as an ordinary one.
inline view with_spread(view entries, const distribution* spread) {
  entries.extent.spread = spread;
  return entries;
}

class schedule;

/// An operation on a distributed vector that knows how it communicates.
class distributed_operation : public scheduler::computation {
 public:
  /// Adds its work to the schedule, and returns this rank's entries of the result. If it stores them, it does so in
  /// `plan.place_for(operation, target, ...)`.
  virtual tree lower(schedule& plan, const node& operation, const view* target) const = 0;

  void compute(const view& /*result*/, const node& /*operation*/) const final {
    fail<std::logic_error>("a distributed operation was given to a single rank");
  }
};

class schedule {
 public:
  /// The guard and the notes are those of `device_specific::execute`. Communication takes place whatever the guard.
  schedule(team& ranks, const node* guard, device_specific::recording* notes)
      : team_(ranks), guard_(retain(guard)), notes_(notes) {}

  /// Runs or rehearses all that was added.
  DANUBE_OUTLINE void finish() {
    settle();
    if (actions_.empty()) {
      for (std::size_t i = 0; notes_ != nullptr && i < open_.size(); ++i) {
        for (const tree& kept : {open_[i].target, open_[i].value}) notes_->operands.push_back(kept);
      }
      return device_specific::execute(open_.begin(), open_.size(), guard_.get(), notes_);
    }
    close_list();
    const auto work = make_counted<scheduled_work>(team_, std::move(actions_), std::move(lists_));
    if (notes_ != nullptr) notes_->substitute = work;
    notes_ != nullptr && notes_->rehearsal != nullptr ? work->rehearse(*notes_->rehearsal) : work->run();
  }

  void add(const assignment& statement) {
    const view target = with_spread(statement.target->value, nullptr);
    const bool is_distributed = statement.target->extent().spread != nullptr;
    if (target.extent.rank > 0 && !is_distributed) settle();
    for (const assignment& earlier : waiting_) {
      if (is_distributed && scheduler::reads(*earlier.value, target))
        fail<std::invalid_argument>("fuse cannot combine a distributed reduction with an entry that it later changes");
    }
    const tree value = local(statement.value, is_distributed ? &target : nullptr);
    if (target.extent.rank == 0 && !slots_.empty()) {
      waiting_.push_back({statement.target, value});
      if (!value->plain) settle();
    } else if (ready(value)->code != op::view || !identical(value->value, target)) {
      add_local({is_distributed ? leaf(target) : statement.target, value});
    }
  }

  /// Completes the reductions so far, and the statements that wait for them.
  DANUBE_OUTLINE void settle() {
    if (slots_.empty()) return;
    then([&ranks = team_, memory = slot_memory_, kinds = std::move(slots_)] {
      std::vector<total> totals(kinds.size());
      backend::memory_read(memory, 0, totals.size() * sizeof(total), totals.data());
      for (std::size_t k = 0; k < totals.size(); ++k) {
        totals[k].code = kinds[k].code;
        totals[k].type = kinds[k].type;
      }
      ranks.all_reduce(totals.data(), totals.size());
      backend::memory_write(memory, 0, totals.size() * sizeof(total), totals.data());
    });
    slots_.clear();
    for (const assignment& statement : waiting_) add_local(statement);
    waiting_.clear();
  }

  // For distributed operations

  /// This rank's part of the value, once the work that this adds has run.
  DANUBE_OUTLINE tree local(const tree& value, const view* target = nullptr) {
    const node& at = *value;
    if (distribution_in(at) == nullptr) return value;
    const shape extent{at.extent().rank, at.extent().rows, at.extent().cols};
    if (at.code == op::view) return leaf(with_spread(at.value, nullptr));
    if (at.code == op::index) return indices(extent, at.value.at);
    if (at.code == op::computed) {
      if (const auto* operation = dynamic_cast<const distributed_operation*>(at.attached.get()))
        return operation->lower(*this, at, target);
      if (takes_distributed_vectors(at)) return called(at, target);
    }
    tree children[3];
    for (int i = 0; i < 3 && at.children[i]; ++i) {
      if (at.child(i).extent().spread != nullptr && !is_element_wise(at.code) && !is_reduction(at.code)) refuse();
      children[i] = local(at.children[i]);
    }
    if (is_reduction(at.code) && at.child(0).extent().spread != nullptr && team_.size() > 1)
      return reduced(at, ready(children[0]));
    return branch(at.code, at.type(), extent, std::move(children[0]), std::move(children[1]), std::move(children[2]),
                  at.attached, at.home);
  }

  /// Settles if the local value needs a slot or a waiting scalar.
  tree ready(tree value) {
    if (slots_.empty()) return value;
    bool must_wait =
        scheduler::reads(*value, {slot_memory_, element_type::u8, shape::of_vector(slot_memory_.raw_size()), {0, 1}});
    for (const assignment& earlier : waiting_) must_wait = must_wait || scheduler::reads(*value, earlier.target->value);
    if (must_wait) settle();
    return value;
  }

  /// This rank's part of the value, in memory.
  view stored(const tree& value) {
    const tree part = ready(local(value));
    if (part->code == op::view) return part->value;
    view temporary = allocate_view(part->type(), part->extent(), context_of(*value));
    add_local({leaf(temporary), part});
    return temporary;
  }

  /// The target if there is one and it is apart from the operand, or else new memory.
  static view place_for(const node& operation, const view* target, const view& operand) {
    if (target != nullptr && !overlap(*target, operand)) return *target;
    return with_spread(allocate_view(operation.type(), operation.extent(), context_of(operation)), nullptr);
  }

  /// The statement must not read a waiting scalar.
  void add_local(assignment statement) { open_.push_back(std::move(statement)); }

  /// A list for an action to run.
  local_work& new_list() { return *lists_.emplace_back(std::make_unique<local_work>(guard_, notes_ != nullptr)); }

  /// Adds an action, which follows all statements that are not waiting.
  void then(std::function<void()> action) {
    close_list();
    actions_.push_back(std::move(action));
  }

 private:
  static constexpr std::size_t most_slots = 64;

  [[noreturn]] DANUBE_COLD static void refuse() {
    fail<std::invalid_argument>(
        "this operation would see only one rank's entries of a distributed vector; use mpi::sparse_matrix, "
        "mpi::matrix_free or mpi::schwarz_precond, or ask for mpi::local_part");
  }

  void close_list() {
    if (open_.empty()) return;
    local_work& list = new_list();
    for (const assignment& statement : open_) list.add(statement);
    open_.clear();
    actions_.emplace_back([&list] { list.run(); });
  }

  template <class... Ts>
  static bool is_user_code(const node& at) {
    return ((dynamic_cast<const user_computation<Ts>*>(at.attached.get()) != nullptr) || ...);
  }

  // Those that are written in statements themselves. An operator whose result is not distributed knows of no ranks.
  static bool takes_distributed_vectors(const node& at) {
    if (dynamic_cast<const inner_products*>(at.attached.get()) != nullptr) return true;
    return at.extent().spread != nullptr && is_user_code<float, double, std::complex<float>, std::complex<double>>(at);
  }

  DANUBE_COLD tree called(const node& at, const view* target) {
    const view operand = stored(at.children[0]);
    settle();
    const view result = place_for(at, target, operand);
    const tree operation = branch(op::computed, at.type(), at.extent(),
                                  leaf(with_spread(operand, at.child(0).extent().spread)), {}, {}, at.attached);
    then([operation, whole = with_spread(result, at.extent().spread)] {
      static_cast<const scheduler::computation&>(*operation->attached).compute(whole, *operation);
    });
    return leaf(result);
  }

  DANUBE_OUTLINE tree reduced(const node& at, const tree& operand) {
    if (slots_.size() == most_slots) settle();
    if (slots_.empty()) slot_memory_ = backend::allocate(most_slots * sizeof(total), context_of(at).opencl_context());
    const bool finds_position = at.code == op::index_of_max;
    const tree own =
        finds_position ? reduction(op::max, operand->type(), operand) : reduction(at.code, at.type(), operand);
    element_type type = own->type();
    if (is_integer(type)) type = is_unsigned(type) ? element_type::u64 : element_type::i64;
    const auto field = [&](element_type of, std::size_t byte) {
      return leaf(view{slot_memory_, of, {}, {(slots_.size() * sizeof(total) + byte) / size_of(of)}});
    };
    tree result = field(type, offsetof(total, value));
    add_local({result, cast(type, own)});
    if (finds_position) {
      result = field(element_type::i64, offsetof(total, position));
      const tree first = scheduler::constant(static_cast<cl_long>(at.child(0).extent().spread->first));
      add_local({result, element_wise(op::add, at.type(), reduction(at.code, at.type(), operand), first)});
    }
    slots_.push_back({{}, 0, at.code, type});
    return cast(at.type(), result);
  }

  team& team_;
  tree guard_;
  device_specific::recording* notes_;
  std::vector<std::function<void()>> actions_;
  std::vector<std::unique_ptr<local_work>> lists_;
  sequence<assignment> open_;
  /// The kinds of the reductions that are not complete yet, and the memory of their totals.
  std::vector<total> slots_;
  backend::mem_handle slot_memory_;
  std::vector<assignment> waiting_;
};

}  // namespace danube::mpi::detail
