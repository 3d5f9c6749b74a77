// The common base of dense matrices and their ranges and slices.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "danube/dense/entry_proxy.hpp"
#include "danube/dense/index_sets.hpp"
#include "danube/dense/scalar.hpp"

namespace danube {

struct row_major {
  static constexpr std::size_t mem_index(std::size_t i, std::size_t j, std::size_t /*internal1*/,
                                         std::size_t internal2) {
    return i * internal2 + j;
  }
};

struct column_major {
  static constexpr std::size_t mem_index(std::size_t i, std::size_t j, std::size_t internal1,
                                         std::size_t /*internal2*/) {
    return i + j * internal1;
  }
};

template <class Layout>
struct is_row_major : std::is_same<Layout, row_major> {};

namespace detail {

/// Which rows and columns of an `internal1` by `internal2` array a matrix is.
struct matrix_window {
  slice rows, cols;
  std::size_t internal1 = 0, internal2 = 0;
  bool by_rows = true;

  static matrix_window whole(std::size_t rows, std::size_t cols, bool by_rows) {
    return {{0, 1, rows}, {0, 1, cols}, rows, cols, by_rows};
  }

  scheduler::shape extent() const { return scheduler::shape::of_matrix(rows.size(), cols.size()); }

  scheduler::placement at() const {
    const scheduler::placement array =
        by_rows ? scheduler::placement{0, internal2, 1} : scheduler::placement{0, 1, internal1};
    return scheduler::index_map{extent(), {rows.start(), rows.stride(), 0}, {cols.start(), 0, cols.stride()}}.apply(
        array);
  }

  /// Throws unless the rows and columns lie within an array that can be addressed.
  DANUBE_OUTLINE const matrix_window& checked() const {
    slice(0, 1, internal1).select(rows);
    slice(0, 1, internal2).select(cols);
    if (internal2 != 0 && internal1 > SIZE_MAX / 16 / internal2) {
      fail<std::out_of_range>("an array of $0 x $1 entries cannot be addressed", {internal1, internal2});
    }
    return *this;
  }
};

}  // namespace detail

template <class T>
class matrix_base : public detail::operand<T, 2>, public detail::compound_assignments<matrix_base<T>, T, 2> {
 public:
  using value_type = scalar<T>;
  using cpu_value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using handle_type = backend::mem_handle;

  matrix_base() = default;
  explicit matrix_base(bool by_rows) { window_.by_rows = by_rows; }

  /// Zeros.
  matrix_base(size_type rows, size_type cols, bool by_rows, const danube::context& ctx = {}) : matrix_base(by_rows) {
    own(detail::allocate_zeros(type, scheduler::shape::of_matrix(rows, cols), ctx, !by_rows));
  }

  /// A view of a buffer.
  matrix_base(const backend::mem_handle& memory, const detail::matrix_window& window)
      : view_(detail::checked_view(memory, type, window.checked().extent(), window.at())),
        window_(window),
        is_view_(true) {}

  matrix_base(const backend::mem_handle& memory, size_type size1, size_type start1, size_type stride1,
              size_type internal1, size_type size2, size_type start2, size_type stride2, size_type internal2,
              bool by_rows)
      : matrix_base(memory, {{start1, stride1, size1}, {start2, stride2, size2}, internal1, internal2, by_rows}) {}

  /// The user's buffer, retained and not copied.
  matrix_base(cl_mem memory, const danube::context& ctx, size_type size1, size_type start1, size_type stride1,
              size_type internal1, size_type size2, size_type start2, size_type stride2, size_type internal2,
              bool by_rows)
      : matrix_base(backend::wrap(memory, ctx), size1, start1, stride1, internal1, size2, start2, stride2, internal2,
                    by_rows) {}

  /// The user's host memory, not copied.
  matrix_base(T* host, memory_types domain, size_type size1, size_type start1, size_type stride1, size_type internal1,
              size_type size2, size_type start2, size_type stride2, size_type internal2, bool by_rows)
      : matrix_base(host, domain, {{start1, stride1, size1}, {start2, stride2, size2}, internal1, internal2, by_rows}) {
  }

  /// A copy in memory of its own.
  matrix_base(const matrix_base& other) : matrix_base(other.row_major()) { assign(other.as_tree()); }

  template <class X, detail::require_rank<X, 2> = 0>
  explicit matrix_base(const X& x) {
    if constexpr (std::is_base_of_v<matrix_base<detail::element_t<X>>, X>) window_.by_rows = x.row_major();
    assign(detail::tree_for<T>(x));
  }

  ~matrix_base() = default;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  matrix_base& operator=(const matrix_base& other) { return assign(other.as_tree()); }

  template <class X, detail::require_rank<X, 2> = 0>
  matrix_base& operator=(const X& x) {  // NOLINT(misc-unconventional-assign-operator)
    return assign(detail::tree_for<T>(x));
  }

  size_type size1() const { return view_.extent.rows; }
  size_type size2() const { return view_.extent.cols; }
  size_type internal_size1() const { return window_.internal1; }
  size_type internal_size2() const { return window_.internal2; }
  size_type internal_size() const { return window_.internal1 * window_.internal2; }
  size_type start1() const { return window_.rows.start(); }
  size_type start2() const { return window_.cols.start(); }
  size_type stride1() const { return window_.rows.stride(); }
  size_type stride2() const { return window_.cols.stride(); }
  bool row_major() const { return window_.by_rows; }

  handle_type& handle() { return view_.memory; }
  const handle_type& handle() const { return view_.memory; }
  memory_types memory_domain() const { return view_.memory.get_active_handle_id(); }
  danube::context context() const { return view_.memory.context(); }

  entry_proxy<T> operator()(size_type i, size_type j) { return {position(i, j), view_.memory}; }
  const_entry_proxy<T> operator()(size_type i, size_type j) const { return {position(i, j), view_.memory}; }

  /// Sets every entry to zero.
  void clear() { detail::fill_with_zeros(view_); }

  const detail::matrix_window& window() const { return window_; }
  const scheduler::view& as_view() const { return view_; }
  scheduler::tree as_tree() const { return detail::checked_leaf(view_); }
  scheduler::tree as_target() { return as_tree(); }

  /// An empty matrix takes the shape and context of the value, and keeps its layout.
  matrix_base& assign(const scheduler::tree& value) {
    if (view_.extent.empty() && !is_view_) {
      own(detail::evaluated(value, type, !row_major()));
    } else {
      detail::assign_view(as_tree(), value);
    }
    return *this;
  }

  /// Makes the entries, packed in this matrix's layout, its own memory.
  void own(scheduler::view entries) {
    window_ = detail::matrix_window::whole(entries.extent.rows, entries.extent.cols, row_major());
    view_ = std::move(entries);
    is_view_ = false;
  }

  /// Whether the memory is someone else's.
  bool is_view() const { return is_view_; }

 protected:
  static constexpr element_type type = element_type_of<T>();

  matrix_base(T* host, memory_types domain, const detail::matrix_window& window)
      : matrix_base(detail::wrap_host(host, domain, type, window.checked().extent(), window.at()).memory, window) {}

  void exchange_memory(matrix_base& other) noexcept {
    std::swap(view_, other.view_);
    std::swap(window_, other.window_);
    std::swap(is_view_, other.is_view_);
  }

 private:
  size_type position(size_type i, size_type j) const {
    detail::require_index("row", i, size1());
    detail::require_index("column", j, size2());
    return view_.at.offset + i * view_.at.row_step + j * view_.at.col_step;
  }

  scheduler::view view_{{}, type, scheduler::shape::of_matrix(0, 0), {}};
  detail::matrix_window window_;
  bool is_view_ = false;
};

}  // namespace danube
