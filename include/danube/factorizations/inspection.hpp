// What the factorisations check in their operands and results.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/matrix.hpp"
#include "danube/factorizations/arithmetic.hpp"
#include "danube/factorizations/errors.hpp"

namespace danube::detail {

constexpr double epsilon_of(element_type type) {
  return needs_double(type) ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
}

template <class T>
DANUBE_TRIVIAL constexpr element_type factor_type() {
  static_assert(!std::is_integral_v<T>, "factorisations and triangular solves need floating-point elements");
  return element_type_of<T>();
}

/// The entries of a floating-point value, by columns.
class host_entries {
 public:
  host_entries() = default;
  DANUBE_COLD explicit host_entries(const scheduler::tree& value)
      : size_(value->extent().rows * value->extent().cols), is_complex_(is_complex(value->type())) {
    const std::size_t count = is_complex_ ? 2 * size_ : size_;
    parts_.resize(count);
    if (needs_double(value->type())) {
      download(value, parts_.data(), true);
    } else {
      std::vector<float> floats(count);
      download(value, floats.data(), true);
      parts_.assign(floats.begin(), floats.end());
    }
  }

  std::size_t size() const { return size_; }
  double real(std::size_t i) const { return parts_[is_complex_ ? 2 * i : i]; }
  double imag(std::size_t i) const { return is_complex_ ? parts_[2 * i + 1] : 0; }
  double modulus(std::size_t i) const { return imag(i) != 0 ? std::hypot(real(i), imag(i)) : std::fabs(real(i)); }

 private:
  std::size_t size_ = 0;
  bool is_complex_ = false;
  std::vector<double> parts_;
};

inline scheduler::tree conjugate_of(const scheduler::tree& A) {
  return is_complex(A->type()) ? element_wise(scheduler::op::conj, A->type(), A) : A;
}

inline scheduler::tree adjoint_of(const scheduler::tree& A) { return conjugate_of(transposed(A)); }

/// The value in a new `work_matrix`.
DANUBE_COLD scheduler::view working_copy(const scheduler::tree& A) {
  const scheduler::view like = allocate_view(A->type(), scheduler::shape::of_vector(0), context_of(*A));
  scheduler::view copy = work_matrix(like, A->extent().rows, A->extent().cols);
  assign_view(copy, A);
  return copy;
}

DANUBE_COLD double largest_magnitude(const scheduler::tree& A) {
  if (A->extent().empty()) return 0;
  return host_entries(reduction(scheduler::op::max, real_type(A->type()), magnitudes(A))).real(0);
}

/// The first entry of a real vector that is above `limit` or no number. It is read only if there is one.
DANUBE_COLD std::optional<std::size_t> first_beyond(const scheduler::view& x, double limit) {
  if (largest_magnitude(leaf(x)) <= limit) return {};
  const host_entries entries(leaf(x));
  std::size_t i = 0;
  while (entries.modulus(i) <= limit) ++i;
  return i;
}

/// Throws unless all entries are finite, and returns the largest magnitude.
DANUBE_COLD double require_finite(const char* operation, const scheduler::view& A) {
  const double largest = largest_magnitude(leaf(A));
  if (!std::isfinite(largest)) fail<std::invalid_argument>("$0 was given an entry that is not finite", {operation});
  return largest;
}

/// A factor that leaves room for sums of magnitudes around `largest`.
inline double headroom_for(double largest, element_type type) {
  return largest > (needs_double(type) ? 0x1p512 : 0x1p64) ? 0x1p-40 : 1;
}

DANUBE_COLD scheduler::tree entry_products(const scheduler::tree& a, const scheduler::tree& b) {
  return element_wise(scheduler::op::multiply, a->type(), a, b);
}

DANUBE_COLD scheduler::tree scaled_magnitudes(const scheduler::view& A, double factor) {
  return entry_products(magnitudes(leaf(A)), real_constant(A.type, factor));
}

/// For each row i of a real matrix, the sum of the entries whose column j makes `relation(i, j)` true.
DANUBE_COLD scheduler::tree sums_where(scheduler::op relation, const scheduler::tree& A) {
  const scheduler::tree holds =
      element_wise(relation, element_type::i64, indices(A->extent(), {0, 1, 0}), indices(A->extent(), {0, 0, 1}));
  return device_specific::row_sums(
      element_wise(scheduler::op::select, A->type(), holds, A, real_constant(A->type(), 0)));
}

/// The first entries of column j, as a vector.
inline scheduler::view column_vector(const scheduler::view& A, std::size_t j, std::size_t size) {
  return rows_of(A, 0, size).column(j);
}

/// The tolerance that the user gave, or `usual` epsilons.
DANUBE_COLD double chosen_tolerance(const std::optional<double>& given, double usual, element_type type) {
  if (given && !(*given >= 0 && *given < 1)) fail<std::invalid_argument>("a tolerance must be at least 0 and below 1");
  return given ? *given : usual * epsilon_of(type);
}

/// Throws unless B can be overwritten, has `rows` rows, and lives where A does.
DANUBE_COLD scheduler::view right_side(const char* operation, const scheduler::view& A, std::size_t rows,
                                       const scheduler::tree& B) {
  if (B->code != scheduler::op::view) {
    fail<std::invalid_argument>("$0 in place needs a vector, a matrix or a view of one, not an expression",
                                {operation});
  }
  require_undistributed(operation, B->extent());
  if (B->extent().rows != rows) fail_shapes(operation, A.extent, B->extent());
  if (!A.extent.empty() && !B->extent().empty()) scheduler::require_same_context(&A.memory.context(), B->home);
  return assign(B, B).target->value;
}

template <class X, class = void>
inline constexpr bool is_container_v = false;
template <class X>
inline constexpr bool is_container_v<X, std::void_t<decltype(std::declval<X&>().as_target())>> = true;

/// The tree of a container of elements T, or of an expression such as `trans(B)`, that is to be overwritten.
template <class T, class X>
scheduler::tree overwritten(X& B) {
  static_assert(is_operand_v<X> && std::is_same_v<element_t<X>, T>, "the operands must have one element type");
  if constexpr (is_container_v<std::remove_const_t<X>>) {
    return B.as_target();
  } else {
    return B.as_tree();
  }
}

/// The container for a solution with the right side X.
template <class T, class X>
using dense_solution_t = std::conditional_t<rank_v<X> == 1, vector<T>, matrix<T>>;

template <class X>
using require_right_side = require<is_operand_v<X> && (rank_v<X> > 0)>;

}  // namespace danube::detail
