// Sparse, dense, matrix-free and host matrices as one type, so that each eigensolver is compiled once for an element
// type.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/eigen/blocks.hpp"
#include "danube/eigen/eigen_tag.hpp"
#include "danube/solvers/host_operands.hpp"
#include "danube/solvers/linear_map.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

/// The first of the candidates for whose vectors the matrix has `apply`, or else the type of its entries.
template <class Matrix, class... Candidates>
struct first_applicable : matrix_element<Matrix> {};
template <class Matrix, class First, class... Others>
struct first_applicable<Matrix, First, Others...>
    : std::conditional_t<is_matrix_free_v<Matrix, First>, std::enable_if<true, First>,
                         first_applicable<Matrix, Others...>> {};

template <class Matrix>
using operator_element_t =
    typename first_applicable<Matrix, double, float, std::complex<double>, std::complex<float>>::type;

/// The element type of a problem whose eigenvectors go to `Vectors`, which decides if it is on the device.
template <class Matrix, class Vectors>
using problem_element_t = std::conditional_t<is_operand_v<Vectors>, element_t<Vectors>, operator_element_t<Matrix>>;

[[noreturn]] DANUBE_COLD void fail_not_finite(const char* source = "the matrix") {
  fail<std::invalid_argument>("a product with $0 is not finite", {source});
}

/// Refers to a matrix-free operator, which must outlive it.
template <class T>
class eigen_operator {
  static_assert(std::is_floating_point_v<real_t<T>>, "eigenvalues need floating-point elements");

 public:
  /// Vectors are to be in the matrix's context, or in `otherwise` if it has none.
  template <class Matrix>
  eigen_operator(const Matrix& A, const danube::context& otherwise) : context_(otherwise) {
    if constexpr (is_host_matrix_v<Matrix, T>) {
      *this = eigen_operator(matrix_on_device<T>(A, otherwise), otherwise);
    } else {
      size_ = static_cast<std::size_t>(A.size1());
      if constexpr (has_two_sizes_v<Matrix>) square_size(size_, static_cast<std::size_t>(A.size2()));
      if constexpr (has_context_v<Matrix>) context_ = A.context();
      if constexpr (is_operand_v<Matrix>) {
        static_assert(std::is_same_v<element_t<Matrix>, T>, "the matrices differ in element type");
        dense_ = leaf(viewed(A.as_tree()));
      } else {
        map_ = linear_map<T>::of_matrix(A);
      }
    }
  }

  std::size_t size() const { return size_; }
  const danube::context& context() const { return context_; }
  /// The sparse matrix behind it, or null.
  const csr_storage* storage() const { return map_.storage(); }

  /// Uninitialised vectors of its size, each starting a cache line.
  view new_block(std::size_t count) const {
    const auto padded = scheduler::shape::of_matrix(device_specific::divide_up(size_, 32) * 32, count);
    return allocate_view(element_type_of<T>(), padded, context_, true).block(0, 0, size_, count);
  }

  expression_t<T, 1, op_prod> operator()(const vector_base<T>& x) const {
    return dense_ ? expression_t<T, 1, op_prod>(dense_product(dense_, x.as_tree(), element_type_of<T>())) : map_(x);
  }

  /// Y = A X.
  void apply(const view& X, const view& Y) const {
    if (dense_) return multiply(Y, dense_->value, X);
    for (std::size_t j = 0; j < X.extent.cols; ++j) {
      vector_base<T>(Y.column(j)) = map_(vector_base<T>(X.column(j)));
    }
  }

 private:
  linear_map<T> map_;
  scheduler::tree dense_;
  std::size_t size_ = 0;
  danube::context context_;
};

/// The room for eigenvectors that nobody wants.
DANUBE_COLD view no_vectors() { return {{}, {}, scheduler::shape::of_matrix(0, 0), {}}; }

/// The context of a result on the device, else the default.
template <class Result>
context home_of(const Result& result) {
  if constexpr (is_operand_v<Result>) return result.context();
  return {};
}

/// Returns the eigenvalues of `solve(room)`, which writes their vectors to `room` last of all, and puts those into V: a
/// matrix of the device or the host.
template <class T, class Vectors, class Solve>
std::vector<real_t<T>> with_vectors(const eigen_operator<T>& A, Vectors& V, const spectrum_tag& tag,
                                    const Solve& solve) {
  if constexpr (is_operand_v<Vectors>) {
    const view room = room_for_vectors<T>(V, A.size(), std::min(tag.num_eigenvalues(), A.size()), A.context());
    const std::vector<double> values = solve(room);
    adopt_vectors<T>(V, room);
    return rounded<real_t<T>>(values);
  } else {
    matrix_base<T> uploaded(0, 0, true, A.context());
    danube::copy(V, uploaded);
    matrix_base<T> of_fixed_size(uploaded.handle(), uploaded.window());
    std::vector<real_t<T>> values = with_vectors(A, of_fixed_size, tag, solve);
    danube::copy(uploaded, V);
    return values;
  }
}

}  // namespace danube::detail::spectral
DANUBE_COLD_END
