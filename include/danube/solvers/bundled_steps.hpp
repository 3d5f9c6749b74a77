// The same list of statements of several systems as one list, in which their products with a matrix are one product.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#include "danube/device_specific/bundle_kernel.hpp"
#include "danube/solvers/stopping_test.hpp"
#include "danube/sparse/dense_product.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// Systems that iterate together, and which of them still do.
struct bundle {
  device_specific::bundle_kernels kernels;
  std::vector<std::size_t> running;
};

/// Merges the trees that play one part in each system into a tree for `bundle_kernels`.
class tree_merger {
  using tree = scheduler::tree;
  using view = scheduler::view;
  using op = scheduler::op;

 public:
  using twins = std::vector<tree>;

  explicit tree_merger(const bundle& systems) : bundle_(systems) {}

  /// What the trees so far had: a product with a shared matrix, and a part that each system must evaluate alone.
  bool found_product = false, found_misfit = false;

  tree merged(const twins& trees) {
    const scheduler::node& first = *trees[0];
    if (first.code == op::view) return merged_views(trees);
    if (first.code == op::constant && all(trees, [&](const tree& twin) {
          return std::memcmp(twin->constant, first.constant, sizeof first.constant) == 0;
        }))
      return trees[0];
    if (scheduler::is_element_wise(first.code) || scheduler::is_reduction(first.code) || first.code == op::fill) {
      tree children[3];
      for (int i = 0; i < 3 && first.children[i]; ++i) children[i] = merged(children_of(trees, i));
      return branch(first.code, first.type(), first.extent(), children[0], children[1], children[2]);
    }
    if (tree product = sparse_product(trees)) return product;
    if (tree product = dense_product(trees)) return product;
    const bool has_one_vector = first.code == op::computed && first.children[0] && !first.children[1] &&
                                first.rank() == 1 && first.child(0).rank() == 1;
    return has_one_vector ? computed_in_turn(trees) : evaluated_in_turn(trees);
  }

 private:
  /// Sets the columns of a result from those of an operand, if there is one.
  using matrix_function = std::function<void(const view& result, const view& operand)>;

  class on_columns final : public scheduler::computation {
   public:
    on_columns(const bundle& systems, matrix_function work) : bundle_(systems), work_(std::move(work)) {}

    void compute(const view& result, const scheduler::node& operation) const override {
      const auto& kernels = bundle_.kernels;
      work_(kernels.as_matrix(result), operation.children[0] ? kernels.as_matrix(operation.child(0).value) : view());
    }

   private:
    const bundle& bundle_;
    matrix_function work_;
  };

  template <class Test>
  static bool all(const twins& trees, Test test) {
    return std::all_of(trees.begin(), trees.end(), test);
  }

  static twins children_of(const twins& trees, int index) {
    twins children;
    for (const tree& twin : trees) children.push_back(twin->children[index]);
    return children;
  }

  tree computed(const scheduler::node& like, tree operand, matrix_function work) const {
    return branch(op::computed, like.type(), like.extent(), std::move(operand), {}, {},
                  make_counted<on_columns>(bundle_, std::move(work)));
  }

  tree merged_views(const twins& trees) {
    view expected = trees[0]->value;
    const std::size_t next = trees[1]->value.at.offset, step = next - std::min(next, expected.at.offset);
    for (const tree& twin : trees) {
      if (!identical(twin->value, expected)) return evaluated_in_turn(trees);
      expected.at.offset += step;
    }
    expected.at = {trees[0]->value.at.offset, expected.at.row_step, step};
    return leaf(expected);
  }

  tree sparse_product(const twins& trees) {
    const scheduler::node& first = *trees[0];
    const counted_ptr<const csr_storage> A(dynamic_cast<const csr_storage*>(first.attached.get()));
    if (!A || !all(trees, [&](const tree& twin) { return twin->attached == A; })) return {};
    found_product = true;
    return computed(first, merged(children_of(trees, 0)),
                    [A](const view& C, const view& B) { multiply_dense(*A, B, C); });
  }

  // A dense matrix times a vector is the row sums of its entries times the vector, which is repeated as every row.
  tree dense_product(const twins& trees) {
    const scheduler::node& first = *trees[0];
    if (dynamic_cast<const device_specific::row_sum_kernels*>(first.attached.get()) == nullptr) return {};
    if (first.child(0).code != op::multiply) return {};
    const tree A = first.child(0).children[0];
    twins vectors;
    for (const tree& products : children_of(trees, 0)) {
      const scheduler::node &matrix = products->child(0), &rows = products->child(1);
      if (matrix.code != op::view || !identical(matrix.value, A->value)) return {};
      if (rows.code == op::view && rows.value.at.row_step == 0) {
        vectors.push_back(leaf(rows.value.transposed().column(0)));
      } else if (rows.code == op::reindex && rows.child(0).rank() == 1 &&
                 static_cast<const scheduler::stored_map&>(*rows.attached).map.row.row_step == 0) {
        vectors.push_back(rows.children[0]);
      } else {
        return {};
      }
    }
    found_product = true;
    return computed(first, merged(vectors), [A](const view& C, const view& B) { gemm(C, 1, A->value, B, 0); });
  }

  // Gives each running system contiguous room for its column of C.
  static void fill_in_turn(const bundle& systems, const view& C,
                           const std::function<void(std::size_t, const view&)>& fill) {
    const view room = allocate_view(C.type, C.extent, C.memory.context(), true);
    for (const std::size_t system : systems.running) fill(system, room.column(system));
    assign_view(C, leaf(room));
  }

  // Such as a preconditioner with kernels of its own.
  tree computed_in_turn(const twins& trees) {
    const bundle& systems = bundle_;
    return computed(*trees[0], merged(children_of(trees, 0)), [&systems, trees](const view& C, const view& B) {
      const view operands = B.at.row_step == 1 ? B : evaluated(leaf(B), B.type, true);
      fill_in_turn(systems, C, [&](std::size_t system, const view& result) {
        const scheduler::node& own = *trees[system];
        assign_view(result, branch(op::computed, own.type(), own.extent(), leaf(operands.column(system)), {}, {},
                                   own.attached));
      });
    });
  }

  tree evaluated_in_turn(const twins& trees) {
    found_misfit = true;
    const bundle& systems = bundle_;
    return computed(*trees[0], {}, [&systems, trees](const view& C, const view& /*none*/) {
      fill_in_turn(systems, C, [&](std::size_t system, view result) {
        result.extent = trees[system]->extent();
        assign_view(result, trees[system]);
      });
    });
  }

  const bundle& bundle_;
};

/// A statement runs for all systems at once if its operands lie at even distances, or if that spares reading a matrix
/// again. Otherwise each running system takes its turn.
class bundled_steps {
 public:
  bundled_steps(const bundle& systems, const std::vector<const steps*>& lists) : bundle_(systems) {
    const auto of_each = [&](const auto& pick) {
      tree_merger::twins trees;
      for (const steps* list : lists) trees.push_back(pick(*list));
      return trees;
    };
    scheduler::tree guard;
    if (lists[0]->guard()) guard = tree_merger(systems).merged(of_each([](const steps& list) { return list.guard(); }));
    for (std::size_t i = 0; i < lists[0]->statements().size(); ++i) {
      tree_merger merger(systems);
      const auto target = merger.merged(of_each([&](const steps& list) { return list.statements()[i].target; }));
      const bool has_target = !merger.found_misfit;
      const auto value = merger.merged(of_each([&](const steps& list) { return list.statements()[i].value; }));
      if (has_target && (merger.found_product || !merger.found_misfit)) {
        if (runs_.empty() || runs_.back().size() != 1) runs_.emplace_back().emplace_back(guard, &systems.kernels);
        runs_.back()[0].add({target, value});
      } else {
        add_for_each(lists, i);
      }
    }
  }

  void run() {
    for (std::vector<steps>& lists : runs_) {
      if (lists.size() == 1) {
        lists[0].run();
      } else {
        for (const std::size_t system : bundle_.running) lists[system].run();
      }
    }
  }

 private:
  void add_for_each(const std::vector<const steps*>& lists, std::size_t statement) {
    if (runs_.empty() || runs_.back().size() == 1) {
      runs_.emplace_back();
      for (const steps* list : lists) runs_.back().emplace_back(list->guard());
    }
    for (std::size_t system = 0; system < lists.size(); ++system)
      runs_.back()[system].add(lists[system]->statements()[statement]);
  }

  const bundle& bundle_;
  /// Each is one list for all systems, or one for each of the two or more.
  std::vector<std::vector<steps>> runs_;
};

}  // namespace danube::detail
DANUBE_COLD_END
