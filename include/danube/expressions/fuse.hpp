// Several statements in as few kernels as give the result of running them one after another:
//
//   fuse(let(x) += alpha * p, let(r) -= alpha * q, let(rr) = inner_prod(r, r));
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/expressions/operators.hpp"

namespace danube {

/// An assignment that has not run yet.
struct [[nodiscard]] deferred_assignment : scheduler::assignment {};

namespace detail {

DANUBE_COLD_BEGIN

template <class T, int Rank>
class deferred_target : public compound_assignments<deferred_target<T, Rank>, T, Rank> {
 public:
  explicit deferred_target(scheduler::tree target) : target_(std::move(target)) {}

  template <class X, require<rank_v<X> == Rank> = 0>
  deferred_assignment operator=(const X& x) const {  // NOLINT(misc-unconventional-assign-operator)
    return assign(tree_for<T>(x));
  }

  const scheduler::tree& as_tree() const { return target_; }
  deferred_assignment assign(scheduler::tree value) const { return {scheduler::assign(target_, std::move(value))}; }

 private:
  scheduler::tree target_;
};

DANUBE_COLD_END

DANUBE_OUTLINE void refuse_early_reads(const scheduler::assignment* statements, std::size_t count) {
  for (std::size_t i = 0; i + 1 < count; ++i) {
    const scheduler::view& written = statements[i].target->value;
    if (early_read::any([&](const scheduler::node& read) { return reads(read, written); })) {
      fail<std::logic_error>(
          "fuse: a reduction in the arguments was computed on the host at once, but statement $0 changes its operand; "
          "give it a statement of its own, as in let(s) = inner_prod(x, y), and use s",
          {i + 1});
    }
  }
}

}  // namespace detail

/// The left side of a statement for `fuse`. A vector or matrix must have its size already.
template <class X, detail::require<detail::is_operand_v<X>> = 0>
DANUBE_COLD auto let(X&& target) {
  return detail::deferred_target<detail::element_t<X>, detail::rank_v<X>>(target.as_target());
}

template <class... Statements>
void fuse(deferred_assignment first, Statements... others) {
  const scheduler::assignment statements[] = {std::move(first), std::move(others)...};
  detail::refuse_early_reads(statements, 1 + sizeof...(others));
  device_specific::execute(statements, 1 + sizeof...(others));
}

}  // namespace danube
