// What the Hermitian eigensolver and the singular value decomposition do with their arguments and results.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/matrix.hpp"
#include "danube/eigen/symmetric/divide_and_conquer.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

DANUBE_COLD scheduler::tree times_real(const scheduler::tree& A, double factor) {
  return combine(scheduler::op::multiply, A->type(), A, real_constant(A->type(), factor));
}

/// The power of two that brings a matrix's largest entry near 1, so that no square of the algorithms overflows.
class normalisation {
 public:
  /// Throws if an entry is not finite.
  normalisation(const char* operation, const scheduler::view& A) : is_double_(needs_double(A.type)) {
    const double largest = require_finite(operation, A);
    const int limit = is_double_ ? 1022 : 126;
    std::frexp(largest, &exponent_);
    exponent_ = exponent_ > limit ? limit : exponent_ < -limit ? -limit : exponent_;
  }

  scheduler::tree applied(const scheduler::tree& A) const { return times_real(A, std::ldexp(1.0, -exponent_)); }

  /// The values of the matrix itself. Throws if the element type cannot hold one.
  std::vector<double> undone(const scheduler::view& scaled_values) const {
    std::vector<double> values = read_reals(scaled_values);
    const double largest = is_double_ ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
    for (double& value : values) {
      value = std::ldexp(value, exponent_);
      if (!(std::abs(value) <= largest)) fail<std::overflow_error>("the matrix's norm is too large for its type");
    }
    return values;
  }

 private:
  bool is_double_;
  int exponent_ = 0;
};

/// Real vectors in the matrix's type, with the `reflectors` applied to their rows from `first` on.
DANUBE_COLD scheduler::view reflected(const scheduler::view& real_vectors, const scheduler::view& reflectors,
                                      const scheduler::view& taus, std::size_t first) {
  const std::size_t size = real_vectors.extent.rows;
  scheduler::view vectors = real_vectors;
  if (is_complex(taus.type)) {
    vectors = work_matrix(taus, size, size);
    assign_view(vectors, leaf(real_vectors));
  }
  apply_reflectors(reflectors.block(first, 0, size - first, size - first), taus, rows_of(vectors, first, size - first),
                   false);
  return vectors;
}

/// Throws unless a result of the shape can be given to `target`, a container with the type of `A`'s elements.
template <class Target>
void require_room(const char* name, const Target& target, const scheduler::shape& extent, const scheduler::tree& A) {
  if (target.as_view().extent.empty() && !target.is_view()) return;
  require_same_shape(name, target.as_view().extent, extent);
  scheduler::require_same_context(assign(target.as_tree(), target.as_tree()).target->home, A->home);
}

/// The views are those of two containers, which may be one and the same even if it is empty.
DANUBE_COLD void require_apart(const char* name, const scheduler::view& a, const scheduler::view& b) {
  if (&a == &b || overlap(a, b)) fail<std::invalid_argument>("the results of $0 must not share memory", {name});
}

/// Assigns the result. An empty target takes its shape, and the context of `A`.
template <class T>
void deliver(matrix_base<T>& target, const scheduler::view& result, const scheduler::tree& A) {
  if (target.as_view().extent.empty() && !target.is_view()) {
    target.own(allocate_view(element_type_of<T>(), result.extent, context_of(*A), !target.row_major()));
  }
  if (!result.extent.empty()) assign_view(target.as_tree(), leaf(result));
}

/// Makes `A` the matrix with these values on its diagonal.
DANUBE_COLD void write_diagonal_matrix(const scheduler::view& A, const std::vector<double>& values) {
  if (A.extent.empty()) return;
  const scheduler::view diagonal = allocate_view(real_type(A.type), diagonal_of(A).extent, A.memory.context());
  write_reals(diagonal, values);
  fill_with_zeros(A);
  assign_view(diagonal_of(A), leaf(diagonal));
}

/// The values in the real type of T.
template <class T>
std::vector<real_t<T>> as_reals_of(const std::vector<double>& values) {
  static_assert(std::is_floating_point_v<real_t<T>>, "a matrix of integers cannot be decomposed; convert it first");
  std::vector<real_t<T>> reals(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) reals[i] = static_cast<real_t<T>>(values[i]);
  return reals;
}

}  // namespace danube::detail
DANUBE_COLD_END
