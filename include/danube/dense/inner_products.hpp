// The inner products of one vector with several others, in one pass over it.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/dense/vector_base.hpp"
#include "danube/support/sequence.hpp"

namespace danube {

/// Views of several vectors.
template <class T>
class vector_tuple {
 public:
  template <class... Others>
  vector_tuple(const vector_base<T>& first, const vector_base<T>& second, const Others&... others)
      : members_{first.as_tree(), second.as_tree(), static_cast<const vector_base<T>&>(others).as_tree()...} {}

  vector_tuple(const std::vector<const vector_base<T>*>& vectors) { add(vectors); }
  vector_tuple(const std::vector<vector_base<T>*>& vectors) { add(vectors); }

  std::size_t size() const { return members_.size(); }
  const std::vector<scheduler::tree>& members() const { return members_; }

 private:
  template <class Pointers>
  void add(const Pointers& vectors) {
    for (const vector_base<T>* member : vectors) {
      if (member == nullptr) detail::fail<std::invalid_argument>("a vector_tuple cannot hold a null pointer");
      members_.push_back(member->as_tree());
    }
  }

  std::vector<scheduler::tree> members_;
};

template <class T, class... Others>
vector_tuple<T> tie(const vector_base<T>& first, const Others&... others) {
  return std::vector<const vector_base<T>*>{&first, &others...};
}

namespace detail {

class inner_products : public scheduler::computation {
 public:
  explicit inner_products(std::vector<scheduler::tree> others) : others_(std::move(others)) {}

  bool takes_expressions() const override { return true; }

  bool reads(const backend::mem_handle& memory) const override {
    for (const scheduler::tree& other : others_) {
      if (scheduler::overlap(other->value.memory, memory)) return true;
    }
    return false;
  }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    sequence<scheduler::assignment> statements;
    for (std::size_t k = 0; k < others_.size(); ++k) {
      statements.push_back(
          assign(leaf(result.mapped({{}, {k}, {}})), inner_product(operation.children[0], others_[k], result.type)));
    }
    device_specific::execute(statements.begin(), statements.size());
  }

 private:
  std::vector<scheduler::tree> others_;
};

}  // namespace detail

namespace linalg {

/// Entry k is `inner_prod(x, y_k)`.
template <class X, class T, danube::detail::require_rank<X, 1> = 0>
auto inner_prod(const X& x, const vector_tuple<T>& ys) {
  using namespace danube::detail;
  static_assert(std::is_same_v<element_t<X>, T>, "an expression may not mix element types");
  const scheduler::tree& first = x.as_tree();
  for (const scheduler::tree& y : ys.members()) {
    require_same_shape("inner_prod", first->extent(), y->extent());
    scheduler::require_same_context(first->home, y->home);
  }
  return expression_t<T, 1, op_inner_prod>(branch(scheduler::op::computed, first->type(),
                                                  scheduler::shape::of_vector(ys.size()), first, {}, {},
                                                  danube::detail::make_counted<inner_products>(ys.members())));
}

}  // namespace linalg
}  // namespace danube
