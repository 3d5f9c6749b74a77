// `prod`, `inner_prod`, norms and extremes of host containers, for generic code. They run on the host, since a transfer
// would take longer, and give what they give on the device: NaN entries give NaN, and `inner_prod` conjugates.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/dense/traits.hpp"
#include "danube/interop/host_types.hpp"

namespace danube {
namespace detail {

template <class X>
auto entry_of(const X& x, std::size_t i, int /*preferred*/) -> decltype(x(i)) {
  return x(i);
}
template <class X>
auto entry_of(const X& x, std::size_t i, long /*otherwise*/) -> decltype(x[i]) {
  return x[i];
}

/// The element type of a host vector: one with `host_traits`, or with `size()` and numbers at `(i)` or `[i]`.
template <class X, bool = has_traits_v<X>, class = void>
struct host_vector {};
template <class X>
struct host_vector<X, true, std::enable_if_t<traits_of<X>::is_vector && !traits_of<X>::is_sparse>> {
  using element = typename traits_of<X>::value_type;
};
template <class X>
struct host_vector<X, false,
                   std::enable_if_t<std::is_integral_v<decltype(std::declval<const X&>().size())> &&
                                    is_number_v<std::decay_t<decltype(entry_of(std::declval<const X&>(), 0, 0))>>>> {
  using element = std::decay_t<decltype(entry_of(std::declval<const X&>(), 0, 0))>;
};

/// An Eigen or Armadillo expression may be a vector without its type saying so.
template <class X>
struct host_vector<X, true, std::enable_if_t<!traits_of<X>::is_vector && !traits_of<X>::is_sparse && !is_ublas_v<X>>> {
  using element = typename traits_of<X>::value_type;
};

template <class X>
using host_element_t = typename std::enable_if_t < rank_v<X><0, host_vector<X>>::element;

/// Calls `use(size, entry)`, where `entry(i)` gives an entry.
template <class X, class Use>
void with_entries(const X& x, Use use) {
  const std::size_t size = size_of_vector(x);
  if constexpr (has_traits_v<X>) {
    traits_of<X>::read(x, [&](const auto& entries) {
      use(size, [column = as_column(entries, size)](std::size_t i) { return column(i, 0); });
    });
  } else {
    use(size, [&](std::size_t i) -> host_element_t<X> { return entry_of(x, i, 0); });
  }
}

template <class X, class Total, class Step>
Total folded(const X& x, Total total, Step step) {
  with_entries(x, [&](std::size_t size, const auto& entry) {
    for (std::size_t i = 0; i < size; ++i) total = step(total, entry(i));
  });
  return total;
}

/// The type in which sums of T are taken.
template <class T>
using wide_t = std::conditional_t<std::is_same_v<real_t<T>, float>, with_precision_t<T, double>, T>;

template <class T>
real_t<T> magnitude_of(const T& value) {
  if constexpr (std::is_unsigned_v<T>) {
    return value;
  } else {
    return static_cast<real_t<T>>(std::abs(value));
  }
}

/// `value` if it beats the best so far or is NaN.
template <bool Largest, class T>
T extreme_of(const T& best, const T& value) {
  return (Largest ? value > best : value < best) || std::isnan(value) ? value : best;
}

template <bool Largest, class X>
auto host_extreme(const X& x) {
  using T = host_element_t<X>;
  using limits = std::numeric_limits<T>;
  static_assert(!is_complex_v<T>, "complex numbers have no order");
  const T highest = limits::has_infinity ? limits::infinity() : limits::max();
  const T lowest = limits::has_infinity ? static_cast<T>(-highest) : limits::lowest();
  return folded(x, Largest ? lowest : highest, extreme_of<Largest, T>);
}

template <class Matrix>
auto stored_values(const Matrix& A) {
  std::vector<typename result_of::value_type<Matrix>::type> values;
  if constexpr (has_sparse_traits_v<Matrix>) {
    traits_of<Matrix>::read(A, [&](const auto& lines) { values.assign(lines.values, lines.values + lines.nnz); });
  } else if constexpr (has_traits_v<Matrix>) {
    traits_of<Matrix>::read(A, [&](const auto& entries) {
      values.resize(entries.rows * entries.cols);
      convert_array(entries, packed_array(values.data(), entries.rows, entries.cols, runs_by_columns(entries)));
    });
  } else {
    for (auto line = A.begin1(); line != A.end1(); ++line) {
      for (const auto& value : line) values.push_back(value);
    }
  }
  return values;
}

/// Whether `prod` is that of the operands' own library.
template <class A, class B>
inline constexpr bool share_library_v = (is_eigen_v<A> && is_eigen_v<B>) || (is_armadillo_v<A> && is_armadillo_v<B>) ||
                                        (is_ublas_matrix_v<A> && is_ublas_v<B>);

template <class X, class = void>
struct ublas_temporary {
  template <class Value>
  static Value of(const Value& value) {
    return value;
  }
};
template <class X>
struct ublas_temporary<X, std::enable_if_t<is_ublas_dense_v<X>>> {
  template <class Value>
  static X of(const Value& value) {
    return X(value);
  }
};

template <class X>
scheduler::shape factor_shape(const X& x) {
  if constexpr (is_ublas_v<X> && !is_ublas_matrix_v<X>) {
    return scheduler::shape::of_vector(x.size());
  } else {
    return host_shape(x);
  }
}

template <class Left, class Right>
auto library_product(const Left& A, const Right& B) {
  const scheduler::shape left = factor_shape(A), right = factor_shape(B);
  if (left.cols != right.rows) scheduler::fail_shapes("prod", left, right);
  if constexpr (is_ublas_v<Left>) {
    return ublas_temporary<Right>::of(prod(A, B));
  } else {
    using plain = plain_t<decltype(A * B)>;
    return std::conditional_t < is_armadillo_v<Right> && traits_of<Right>::is_vector && !traits_of<Right>::is_sparse,
           plain_t<Right>, plain > (A * B);
  }
}

/// A row is a map from columns to values, or holds all its entries.
template <class Row, class Vector>
auto row_product(const Row& row, const Vector& x) {
  using T = wide_t<host_element_t<Vector>>;
  T total{};
  if constexpr (is_number_v<typename Row::value_type>) {
    using scheduler::shape;
    require_same_shape("prod", shape::of_vector(row.size()), shape::of_vector(x.size()));
    for (std::size_t j = 0; j < row.size(); ++j) total = static_cast<T>(total + convert<T>(row[j]) * convert<T>(x[j]));
  } else {
    for (const auto& [column, value] : row) {
      const auto j = static_cast<std::size_t>(column);
      require_index("column", j, x.size());
      total = static_cast<T>(total + convert<T>(value) * convert<T>(x[j]));
    }
  }
  return static_cast<host_element_t<Vector>>(total);
}

}  // namespace detail

namespace linalg {

template <class X, class Y, class T = danube::detail::host_element_t<X>, class = danube::detail::host_element_t<Y>>
T inner_prod(const X& x, const Y& y) {
  using namespace danube::detail;
  using wide = wide_t<T>;
  wide total{};
  with_entries(x, [&](std::size_t size, const auto& left) {
    with_entries(y, [&](std::size_t other_size, const auto& right) {
      require_same_shape("inner_prod", scheduler::shape::of_vector(size), scheduler::shape::of_vector(other_size));
      for (std::size_t i = 0; i < size; ++i) {
        total = static_cast<wide>(total + conjugated(convert<wide>(left(i))) * convert<wide>(right(i)));
      }
    });
  });
  return static_cast<T>(total);
}

template <class X, class T = danube::detail::host_element_t<X>>
real_t<T> norm_1(const X& x) {
  using wide = danube::detail::wide_t<real_t<T>>;
  return static_cast<real_t<T>>(danube::detail::folded(x, wide(), [](wide total, const T& value) {
    return static_cast<wide>(total + danube::detail::magnitude_of(value));
  }));
}

template <class X, class T = danube::detail::host_element_t<X>>
real_t<T> norm_inf(const X& x) {
  using namespace danube::detail;
  return folded(x, real_t<T>(),
                [](real_t<T> best, const T& value) { return extreme_of<true>(best, magnitude_of(value)); });
}

/// Accurate whenever the norm itself is representable.
template <class X, class T = danube::detail::host_element_t<X>>
real_t<T> norm_2(const X& x) {
  using namespace danube::detail;
  using real = std::common_type_t<real_t<T>, double>;
  const auto norm_in_units = [&](real unit) {
    return unit * std::sqrt(folded(x, real(), [unit](real total, const T& value) {
             const auto re = static_cast<real>(std::real(value)) / unit,
                        im = static_cast<real>(std::imag(value)) / unit;
             return total + re * re + im * im;
           }));
  };
  const real plain = norm_in_units(1);
  if (plain > real(1e-140) && plain < real(1e140)) return static_cast<real_t<T>>(plain);
  const real_t<T> largest = linalg::norm_inf(x);
  return largest > 0 && std::isfinite(largest) ? static_cast<real_t<T>>(norm_in_units(static_cast<real>(largest)))
                                               : largest;
}

template <class Matrix, danube::detail::require<danube::detail::has_traits_v<Matrix> ||
                                                danube::detail::is_ublas_matrix_v<Matrix>> = 0>
auto norm_frobenius(const Matrix& A) {
  return linalg::norm_2(danube::detail::stored_values(A));
}

// The empty pack lets Armadillo's own `max` and `min` win where both are visible.
template <class X, class... None, class T = danube::detail::host_element_t<X>,
          danube::detail::require<sizeof...(None) == 0> = 0>
T max(const X& x, const None&... /*none*/) {
  return danube::detail::host_extreme<true>(x);
}

template <class X, class... None, class T = danube::detail::host_element_t<X>,
          danube::detail::require<sizeof...(None) == 0> = 0>
T min(const X& x, const None&... /*none*/) {
  return danube::detail::host_extreme<false>(x);
}

/// The product of two operands of Eigen, of Armadillo or of uBLAS.
template <class Left, class Right, danube::detail::require<danube::detail::share_library_v<Left, Right>> = 0>
auto prod(const Left& A, const Right& B) {
  return danube::detail::library_product(A, B);
}

/// The product of a container of rows, which are maps or vectors, and a standard vector.
template <class Rows, class Vector, class = typename Rows::value_type::const_iterator,
          class = danube::detail::host_element_t<Vector>>
Vector prod(const Rows& A, const Vector& x) {
  Vector y = danube::detail::sized_vector<Vector>(A.size());
  for (std::size_t i = 0; i < A.size(); ++i) y[i] = danube::detail::row_product(A[i], x);
  return y;
}

}  // namespace linalg
}  // namespace danube
