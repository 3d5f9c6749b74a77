// The common base of vectors and their ranges and slices.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/dense/entry_proxy.hpp"
#include "danube/dense/index_sets.hpp"
#include "danube/dense/scalar.hpp"
#include "danube/dense/vector_iterator.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// `size()` entries, `stride()` apart from `start()` on, in a buffer of its own or someone else's.
template <class T>
class vector_base : public detail::operand<T, 1>, public detail::compound_assignments<vector_base<T>, T, 1> {
 public:
  using value_type = scalar<T>;
  using cpu_value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using handle_type = backend::mem_handle;
  using iterator = vector_iterator<T>;
  using const_iterator = const_vector_iterator<T>;

  vector_base() = default;

  /// Zeros.
  explicit vector_base(size_type size, const danube::context& ctx = {})
      : view_(detail::allocate_zeros(type, shape_of(size), ctx)) {}

  /// A view of a buffer.
  vector_base(const backend::mem_handle& memory, size_type size, size_type start, size_type stride)
      : vector_base(detail::checked_view(memory, type, shape_of(size), {start, stride, 0})) {}

  /// The user's buffer, retained and not copied.
  vector_base(cl_mem memory, size_type size, size_type start = 0, size_type stride = 1, const danube::context& ctx = {})
      : vector_base(backend::wrap(memory, ctx), size, start, stride) {}

  /// The user's host memory, not copied.
  vector_base(T* host, memory_types domain, size_type size, size_type start = 0, size_type stride = 1)
      : vector_base(detail::wrap_host(host, domain, type, shape_of(size), {start, stride, 0})) {}

  /// A view of the entries.
  explicit vector_base(scheduler::view entries) : view_(std::move(entries)), is_view_(true) {}

  /// A copy in memory of its own.
  vector_base(const vector_base& other) : vector_base() { assign(other.as_tree()); }

  template <class X, detail::require_rank<X, 1> = 0>
  explicit vector_base(const X& x) : view_(detail::evaluated(detail::tree_for<T>(x), type)) {}

  ~vector_base() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  vector_base& operator=(const vector_base& other) { return assign(other.as_tree()); }

  template <class X, detail::require_rank<X, 1> = 0>
  vector_base& operator=(const X& x) {  // NOLINT(misc-unconventional-assign-operator)
    return assign(detail::tree_for<T>(x));
  }

  DANUBE_TRIVIAL size_type size() const { return view_.extent.rows; }
  size_type internal_size() const { return size(); }
  size_type start() const { return view_.at.offset; }
  size_type stride() const { return view_.at.row_step; }
  /// A distributed vector never is, so that all processes agree.
  DANUBE_TRIVIAL bool empty() const { return size() == 0 && view_.extent.spread == nullptr; }

  handle_type& handle() { return view_.memory; }
  const handle_type& handle() const { return view_.memory; }
  memory_types memory_domain() const { return view_.memory.get_active_handle_id(); }
  danube::context context() const { return view_.memory.context(); }

  entry_proxy<T> operator()(size_type i) { return {position(i), view_.memory}; }
  entry_proxy<T> operator[](size_type i) { return (*this)(i); }
  const_entry_proxy<T> operator()(size_type i) const { return {position(i), view_.memory}; }
  const_entry_proxy<T> operator[](size_type i) const { return (*this)(i); }

  iterator begin() { return {view_, 0}; }
  iterator end() { return {view_, size()}; }
  const_iterator begin() const { return {view_, 0}; }
  const_iterator end() const { return {view_, size()}; }

  /// Sets every entry to zero.
  void clear() { detail::fill_with_zeros(view_); }

  /// Exchanges the entries with those of a vector of the same size.
  vector_base& swap(vector_base& other) {
    detail::swap_entries(as_tree(), other.as_tree());
    return *this;
  }

  DANUBE_TRIVIAL const scheduler::view& as_view() const { return view_; }
  DANUBE_TRIVIAL scheduler::tree as_tree() const { return detail::checked_leaf(view_); }
  DANUBE_TRIVIAL scheduler::tree as_target() { return as_tree(); }

  /// An empty vector takes the size and context of the value.
  vector_base& assign(const scheduler::tree& value) {
    if (empty() && !is_view_) {
      view_ = detail::evaluated(value, type);
    } else {
      detail::assign_view(as_tree(), value);
    }
    return *this;
  }

  /// Makes the entries this vector's own memory.
  void own(scheduler::view entries) {
    view_ = std::move(entries);
    is_view_ = false;
  }

  /// Whether the memory is someone else's.
  bool is_view() const { return is_view_; }

 protected:
  static constexpr element_type type = element_type_of<T>();
  static constexpr scheduler::shape shape_of(size_type size) { return scheduler::shape::of_vector(size); }

  void exchange_memory(vector_base& other) noexcept {
    std::swap(view_, other.view_);
    std::swap(is_view_, other.is_view_);
  }

 private:
  size_type position(size_type i) const {
    detail::require_index("entry", i, size());
    return start() + i * stride();
  }

  scheduler::view view_{{}, type, shape_of(0), {0, 1, 0}};
  bool is_view_ = false;
};

/// Exchanges the entries of two vectors of one size.
template <class T>
void swap(vector_base<T>& x, vector_base<T>& y) {
  x.swap(y);
}

}  // namespace danube
DANUBE_COLD_END
