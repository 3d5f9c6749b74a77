// The vector, and with it everything that works on vectors.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/dense/gather.hpp"
#include "danube/dense/initializers.hpp"
#include "danube/dense/inner_products.hpp"
#include "danube/dense/scan.hpp"
#include "danube/dense/traits.hpp"
#include "danube/dense/vector_base.hpp"
#include "danube/dense/vector_copy.hpp"
#include "danube/dense/vector_proxy.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class vector : public vector_base<T> {
  using base = vector_base<T>;

 public:
  using typename base::size_type;

  vector() = default;
  explicit vector(size_type size, const danube::context& ctx = {}) : base(size, ctx) {}
  vector(T* host, memory_types domain, size_type size, size_type start = 0, size_type stride = 1)
      : base(host, domain, size, start, stride) {}
  vector(cl_mem memory, size_type size, size_type start = 0, size_type stride = 1)
      : base(memory, size, start, stride) {}
  explicit vector(scheduler::view entries) : base(std::move(entries)) {}

  template <class X, detail::require_rank<X, 1> = 0>
  vector(const X& x) : base(x) {}

  vector(const vector&) = default;
  vector(vector&& other) noexcept : base() { this->exchange_memory(other); }
  ~vector() = default;

  vector& operator=(const vector&) = default;

  /// Takes the other's memory, whatever its size. It copies if either is wrapped, or so that views see the entries.
  vector& operator=(vector&& other) {  // NOLINT(performance-noexcept-move-constructor)
    if (this->is_view() || other.is_view() || !detail::may_take_memory(this->as_view(), other.as_view())) {
      return *this = other;
    }
    vector taken(std::move(other));
    this->exchange_memory(taken);
    return *this;
  }

  template <class X, detail::require_rank<X, 1> = 0>
  vector& operator=(const X& x) {
    base::operator=(x);
    return *this;
  }

  /// New entries, or all if they are not preserved, are zero. A change of size leaves wrapped memory behind.
  void resize(size_type size, bool preserve = true) { resize(size, this->context(), preserve); }

  void resize(size_type size, const danube::context& ctx, bool preserve = true) {
    scheduler::require_undistributed("resize", this->as_view().extent);
    if (size != this->size() || !(ctx == this->context()) || size == 0) {
      this->own(detail::resized(this->as_view(), base::shape_of(size), ctx, false, preserve));
    } else if (!preserve) {
      this->clear();
    }
  }

  /// Exchanges the buffers.
  vector& fast_swap(vector& other) noexcept {
    this->exchange_memory(other);
    return *this;
  }

  void switch_memory_context(const danube::context& ctx) {
    if (!(ctx == this->context()) || this->empty()) this->own(detail::moved_to(this->as_view(), ctx, false));
  }
};

template <class T, unsigned int Alignment>
vector<T, Alignment>& fast_swap(vector<T, Alignment>& x, vector<T, Alignment>& y) noexcept {
  return x.fast_swap(y);
}

/// Exchanges the entries or, if the sizes or OpenCL contexts differ, the buffers.
template <class T, unsigned int Alignment>
void swap(vector<T, Alignment>& x, vector<T, Alignment>& y) {
  if (detail::are_assignable(x.as_view(), y.as_view())) {
    x.swap(y);
  } else {
    x.fast_swap(y);
  }
}

namespace linalg {

/// (x, y) becomes (a x + b y, a y - b x).
template <class X, class Y, class A, class B, danube::detail::require_rank<X, 1> = 0,
          danube::detail::require_rank<Y, 1> = 0>
void plane_rotation(X&& x, Y&& y, const A& a, const B& b) {
  danube::detail::assign_simultaneously(x.as_target(), (a * x + b * y).as_tree(), y.as_target(),
                                        (a * y - b * x).as_tree());
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
