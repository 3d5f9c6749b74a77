// A number that lives on the device.
#pragma once

#include <iosfwd>
#include <utility>

#include "danube/dense/storage.hpp"
#include "danube/expressions/fuse.hpp"
#include "danube/expressions/reductions.hpp"

DANUBE_COLD_BEGIN
namespace danube {

template <class T>
class scalar : public detail::operand<T, 0>, public detail::compound_assignments<scalar<T>, T, 0> {
 public:
  using value_type = T;
  using cpu_value_type = T;
  using size_type = std::size_t;
  using handle_type = backend::mem_handle;

  /// Zero. It takes the context of the first value assigned to it, or else the default one.
  scalar() = default;

  scalar(T value, const danube::context& ctx = {}) : view_(scheduler::allocate_view(type, {}, ctx)) {
    detail::upload(view_, &value);
  }

  template <class X, detail::require<detail::rank_v<X> == 0> = 0>
  scalar(const X& x) {
    *this = x;
  }

  /// The first element of the user's buffer.
  explicit scalar(cl_mem memory, size_type /*size*/)
      : view_(detail::checked_view(backend::wrap(memory, {}), type, {}, {})) {}

  /// The element `offset` of a buffer that other objects may share.
  scalar(const backend::mem_handle& memory, size_type offset)
      : view_(detail::checked_view(memory, type, {}, {offset})) {}

  scalar(const scalar& other) : detail::operand<T, 0>(), detail::compound_assignments<scalar, T, 0>() { *this = other; }
  scalar(scalar&&) noexcept = default;
  ~scalar() = default;

  scalar& operator=(const scalar& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    if (!other.view_.memory.empty()) return assign(other.as_tree());
    return view_.memory.empty() ? *this : *this = T();
  }

  template <class X, detail::require<detail::rank_v<X> == 0> = 0>
  scalar& operator=(const X& x) {
    const scheduler::tree value = detail::tree_for<T>(x);
    if (value->code != scheduler::op::constant || value->type() != type) return assign(value);
    if (view_.memory.empty()) view_ = scheduler::allocate_view(type, {}, {});
    detail::upload(view_, value->constant);
    return *this;
  }

  operator T() const { return view_.memory.empty() ? T() : detail::read_scalar<T>(as_tree()); }

  handle_type& handle() { return stored().memory; }
  const handle_type& handle() const { return stored().memory; }
  danube::context context() const { return view_.memory.context(); }
  void switch_memory_context(const danube::context& ctx) { view_ = scalar(static_cast<T>(*this), ctx).view_; }

  DANUBE_TRIVIAL scheduler::tree as_tree() const { return detail::checked_leaf(stored()); }
  DANUBE_TRIVIAL scheduler::tree as_target() { return as_tree(); }

  scalar& assign(const scheduler::tree& value) {
    if (view_.memory.empty()) {
      view_ = detail::evaluated(value, type);
    } else {
      detail::assign_view(as_tree(), value);
    }
    return *this;
  }

 private:
  static constexpr element_type type = element_type_of<T>();

  scheduler::view& stored() const {
    if (view_.memory.empty()) view_ = detail::allocate_zeros(type, {}, {});
    return view_;
  }

  mutable scheduler::view view_;
};

/// Exchanges the values.
template <class T>
void swap(scalar<T>& a, scalar<T>& b) {
  detail::swap_entries(a.as_tree(), b.as_tree());
}

namespace linalg {
using danube::swap;  // NOLINT(misc-unused-using-decls)
}  // namespace linalg

template <class Char, class Traits, class X, detail::require<detail::rank_v<X> == 0 && !is_number_v<X>> = 0>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const X& x) {
  const detail::element_t<X> value = x;
  return out << +value;
}

template <class Char, class Traits, class T>
std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, scalar<T>& x) {
  decltype(+T()) value{};
  if (in >> value) x = value;
  return in;
}

}  // namespace danube
DANUBE_COLD_END
