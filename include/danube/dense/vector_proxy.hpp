// Ranges and slices of vectors. Copying one gives another view; assigning to one writes the entries.
#pragma once

#include <type_traits>

#include "danube/dense/index_sets.hpp"
#include "danube/dense/vector_base.hpp"

namespace danube {
namespace detail {

template <class T>
scheduler::view part_of(const vector_base<T>& whole, const slice& part) {
  slice(0, 1, whole.size()).select(part);
  return whole.as_view().mapped({scheduler::shape::of_vector(part.size()), {part.start(), part.stride(), 0}, {}});
}

template <class Vector, class Indices>
class vector_proxy : public vector_base<typename Vector::cpu_value_type> {
  using base = vector_base<typename Vector::cpu_value_type>;

 public:
  using viewed_type = Vector;

  vector_proxy(const base& whole, const Indices& part) : base(part_of(whole, part)) {}
  vector_proxy(const vector_proxy& other) : base(other.as_view()) {}  // NOLINT(bugprone-copy-constructor-init)
  vector_proxy& operator=(const vector_proxy&) = default;
  using base::operator=;
  ~vector_proxy() = default;
};

/// The container behind any depth of proxies.
template <class X, class = void>
struct viewed_container {
  using type = X;
};
template <class X>
struct viewed_container<X, std::void_t<typename X::viewed_type>> {
  using type = typename X::viewed_type;
};

}  // namespace detail

template <class Vector>
class vector_range : public detail::vector_proxy<Vector, range> {
 public:
  using detail::vector_proxy<Vector, range>::vector_proxy;
  using detail::vector_proxy<Vector, range>::operator=;
};

template <class Vector>
class vector_slice : public detail::vector_proxy<Vector, slice> {
 public:
  using detail::vector_proxy<Vector, slice>::vector_proxy;
  using detail::vector_proxy<Vector, slice>::operator=;
};

// These exchange the entries. The general std::swap would lose some, since its temporary is only another view.
namespace view_swaps {

template <class Vector>
void swap(vector_range<Vector>& x, vector_range<Vector>& y) {
  x.swap(y);
}

template <class Vector>
void swap(vector_slice<Vector>& x, vector_slice<Vector>& y) {
  x.swap(y);
}

}  // namespace view_swaps
using view_swaps::swap;  // NOLINT(misc-unused-using-decls)

template <class Vector, detail::require_rank<Vector, 1> = 0>
vector_range<typename detail::viewed_container<Vector>::type> project(const Vector& whole, const range& part) {
  return {whole, part};
}

template <class Vector, detail::require_rank<Vector, 1> = 0>
vector_slice<typename detail::viewed_container<Vector>::type> project(const Vector& whole, const slice& part) {
  return {whole, part};
}

template <class Vector>
vector_slice<Vector> project(const vector_slice<Vector>& whole, const range& part) {
  return {whole, part};
}

}  // namespace danube

// For calls that spell out std::swap.
namespace std {
using danube::view_swaps::swap;  // NOLINT(misc-unused-using-decls)
}  // namespace std
