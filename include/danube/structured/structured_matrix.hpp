// What the circulant, Toeplitz, Hankel and Vandermonde matrices share.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/dense/matrix.hpp"
#include "danube/structured/product.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// A square matrix that stores only the values that define it.
template <class T, unsigned int Alignment, structure Kind>
class structured_matrix {
  static_assert(std::is_floating_point_v<real_t<T>>, "structured matrices need floating-point elements");

 public:
  using value_type = scalar<T>;
  using cpu_value_type = T;
  using size_type = std::size_t;
  using handle_type = backend::mem_handle;

  structured_matrix() = default;
  /// All values are zero.
  structured_matrix(size_type rows, size_type cols, const danube::context& ctx = {})
      : values_(value_count(Kind, square_order(rows, cols)), ctx) {}

  structured_matrix(const structured_matrix& other) : values_(other.values_) {}
  // The keeper goes where the buffer goes, since it knows whether the user can reach that.
  structured_matrix(structured_matrix&& other) noexcept
      : values_(std::move(other.values_)), spectrum_(other.spectrum_) {}  // NOLINT(performance-move-constructor-init)
  ~structured_matrix() = default;

  /// Takes the other's size.
  structured_matrix& operator=(const structured_matrix& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    changing() = vector<T, Alignment>(other.values_);
    return *this;
  }

  size_type size1() const { return order_of(Kind, values_.size()); }
  size_type size2() const { return size1(); }
  size_type internal_size() const { return values_.size(); }
  danube::context context() const { return values_.context(); }
  void switch_memory_context(const danube::context& ctx) { changing().switch_memory_context(ctx); }

  /// What is preserved is the top left corner; of a circulant matrix, the top of the first column.
  void resize(size_type order, bool preserve = true) {
    const size_type count = value_count(Kind, order), old = size1(), kept = old < order ? old : order;
    if (Kind != structure::toeplitz || !preserve || kept == 0 || old == order)
      return changing().resize(count, preserve);
    scheduler::view resized = allocate_zeros(values_.as_view().type, scheduler::shape::of_vector(count), context());
    assign_view(fourier::stretch(resized, order - kept, 2 * kept - 1),
                leaf(fourier::stretch(values_.as_view(), old - kept, 2 * kept - 1)));
    changing().own(std::move(resized));
  }

  /// The defining values. Once they or the handle have been asked for, each product transforms them anew.
  vector<T, Alignment>& elements() { return spectrum_->stop_keeping(), values_; }
  const vector<T, Alignment>& elements() const { return spectrum_->stop_keeping(), values_; }
  const handle_type& handle() const { return elements().handle(); }

  /// y = A x and y = A^T x, without conjugation.
  void apply(const vector_base<T>& x, vector_base<T>& y) const { y.assign(times(x.as_tree())); }
  void apply_transposed(const vector_base<T>& x, vector_base<T>& y) const { y.assign(times(x.as_tree(), true)); }

  // For the library

  scheduler::tree times(const scheduler::tree& x, bool transposed = false) const {
    return structured_product::of(Kind, values_.as_tree(), spectrum_, x, transposed);
  }

  template <class Source>
  void set_from(const Source& source) {
    if constexpr (is_list<Source>(nullptr)) {
      const auto count = static_cast<size_type>(source.size());
      const size_type needed = value_count(Kind, values_.empty() ? order_of(Kind, count) : size1());
      if (count != needed) {
        fail<std::invalid_argument>("a $0 matrix of order $1 is defined by $2 values, not $3",
                                    {name_of(Kind), order_of(Kind, needed), needed, count});
      }
      danube::copy(source, changing());
    } else {
      const scheduler::shape extent = host_shape(source);
      if (!values_.empty()) require_same_shape("copy", extent, scheduler::shape::of_matrix(size1(), size2()));
      const size_type order = square_order(extent.rows, extent.cols);
      std::vector<T> entries(order * order);
      danube::copy(source, as_matrix(entries, order));
      set_from(defining_values(Kind, order, entries));
    }
  }

  template <class Destination>
  void copy_to(Destination& destination) const {
    if constexpr (is_list<Destination>(nullptr)) {
      danube::copy(values_, destination);
    } else {
      std::vector<T> entries = host_entries();
      danube::copy(as_matrix(entries, size1()), destination);
    }
  }

  /// Writes `[2,2]((1,2),(3,1))`.
  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      const structured_matrix& A) {
    std::vector<T> entries = A.host_entries();
    return out << A.as_matrix(entries, A.size1());
  }

 protected:
  /// The values, for a change that the library makes.
  vector<T, Alignment>& changing() { return spectrum_->forget(), values_; }
  const vector<T, Alignment>& values() const { return values_; }

  size_type index_of(size_type i, size_type j) const {
    require_index("row", i, size1());
    require_index("column", j, size2());
    return value_index(Kind, size1(), i, j);
  }

 private:
  template <class X>
  static constexpr bool is_list(const void* /*preferred less*/) {
    return rank_v<X> == 1;
  }
  template <class X, require<std::is_same_v<X, std::vector<typename X::value_type, typename X::allocator_type>>> = 0>
  static constexpr bool is_list(std::nullptr_t) {
    return is_number_v<typename X::value_type>;
  }

  static size_type square_order(size_type rows, size_type cols) {
    if (rows != cols) fail<std::invalid_argument>("a $0 matrix is square, not $1 x $2", {name_of(Kind), rows, cols});
    return rows;
  }

  std::vector<T> host_entries() const {
    std::vector<T> host(values_.size());
    danube::copy(values_, host);
    return dense_form(Kind, host);
  }

  matrix_base<T> as_matrix(std::vector<T>& entries, size_type order) const {
    return {backend::wrap(entries.data(), entries.size() * sizeof(T), context()),
            matrix_window::whole(order, order, true)};
  }

  vector<T, Alignment> values_;
  std::shared_ptr<spectrum_keeper> spectrum_{new spectrum_keeper};
};

/// A structured matrix whose entries are its values.
template <class Derived, class T, unsigned int Alignment, structure Kind>
class tied_matrix : public structured_matrix<T, Alignment, Kind> {
 public:
  using structured_matrix<T, Alignment, Kind>::structured_matrix;

  /// Writing an entry changes all that are tied to it.
  entry_proxy<T> operator()(std::size_t i, std::size_t j) { return this->changing()[this->index_of(i, j)]; }
  const_entry_proxy<T> operator()(std::size_t i, std::size_t j) const { return this->values()[this->index_of(i, j)]; }

  Derived& operator+=(const Derived& other) {
    this->changing() += static_cast<const tied_matrix&>(other).values();
    return static_cast<Derived&>(*this);
  }
};

template <class T, unsigned int Alignment, structure Kind>
std::true_type is_structured(const structured_matrix<T, Alignment, Kind>*);
std::false_type is_structured(const void*);
template <class X>
using require_structured = require<decltype(is_structured(static_cast<X*>(nullptr)))::value>;

}  // namespace detail

// The overloads below spell out the matrix's template, so that they are chosen over those for any type.

/// From the defining values, in a `std::vector` or a device vector, or from a dense matrix, which must have the
/// structure. An empty matrix is resized.
template <class Source, template <class, unsigned int> class Matrix, class T, unsigned int Alignment,
          detail::require_structured<Matrix<T, Alignment>> = 0>
void copy(const Source& source, Matrix<T, Alignment>& A) {
  A.set_from(source);
}

/// To the defining values or a dense matrix.
template <class Destination, template <class, unsigned int> class Matrix, class T, unsigned int Alignment,
          detail::require_structured<Matrix<T, Alignment>> = 0>
void copy(const Matrix<T, Alignment>& A, Destination&& destination) {
  A.copy_to(destination);
}

namespace linalg {

template <template <class, unsigned int> class Matrix, class T, unsigned int Alignment, class X,
          danube::detail::require_structured<Matrix<T, Alignment>> = 0, danube::detail::require_rank<X, 1> = 0>
auto prod(const Matrix<T, Alignment>& A, const X& x) {
  static_assert(std::is_same_v<T, danube::detail::element_t<X>>,
                "an expression may not mix element types; convert with linalg::element_cast<T>");
  return danube::detail::expression_t<T, 1, op_prod>(A.times(x.as_tree()));
}

template <template <class, unsigned int> class Matrix, class T, unsigned int Alignment, class X,
          danube::detail::require_structured<Matrix<T, Alignment>> = 0, danube::detail::require_rank<X, 1> = 0>
auto prod(Matrix<T, Alignment>& A, const X& x) {
  return linalg::prod(std::as_const(A), x);
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
