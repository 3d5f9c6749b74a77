// What the factorisation objects have in common.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>

#include "danube/factorizations/householder.hpp"
#include "danube/factorizations/inspection.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// A product of any number of finite factors, which neither overflows nor underflows on the way.
class long_product {
 public:
  void multiply(double real, double imag) {
    const int exponent = binary_exponent(real, imag);
    fraction_ *= shifted({real, imag}, -exponent);
    const int excess = binary_exponent(fraction_.real(), fraction_.imag());
    fraction_ = shifted(fraction_, -excess);
    exponent_ += exponent + excess;
  }

  std::complex<double> value() const {
    return shifted(fraction_, static_cast<int>(std::fmax(-5000, std::fmin(5000, exponent_))));
  }
  std::complex<double> sign() const { return fraction_ == 0.0 ? 0.0 : fraction_ / std::abs(fraction_); }
  double log_modulus() const { return std::log(std::abs(fraction_)) + exponent_ * std::log(2.0); }

 private:
  static int binary_exponent(double real, double imag) {
    return real == 0 && imag == 0 ? 0 : std::ilogb(std::fmax(std::fabs(real), std::fabs(imag)));
  }
  static std::complex<double> shifted(std::complex<double> value, int exponent) {
    return {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
  }

  std::complex<double> fraction_ = 1;
  double exponent_ = 0;
};

/// The factors of a matrix, in memory of their own that never changes.
struct stored_factors {
  context home;  ///< Of the matrix, and so of the results.
  scheduler::view entries;

  explicit stored_factors(const scheduler::tree& A) : home(context_of(*A)), entries(working_copy(A)) {}

  std::size_t rows() const { return entries.extent.rows; }
  std::size_t cols() const { return entries.extent.cols; }
  std::size_t steps() const { return smaller_of(rows(), cols()); }
};

/// `Factors` derives from `stored_factors`, and does the work.
template <class T, class Factors>
class factorization_base {
 public:
  std::size_t size1() const { return factors_.rows(); }
  std::size_t size2() const { return factors_.cols(); }

 protected:
  template <class... Arguments>
  explicit factorization_base(const scheduler::tree& A, const Arguments&... arguments)
      : factors_(cast(factor_type<T>(), A), arguments...) {}

  /// A trapezoid of the factors; no triangle gives the identity.
  matrix<T> part(std::size_t rows, std::size_t cols, matrix_part which, bool unit) const {
    matrix<T> result(rows, cols, factors_.home);
    copy_triangle(result.as_view(), factors_.entries, which, unit);
    return result;
  }

  Factors factors_;
};

/// For `Factors` that solve with a square matrix in place.
template <class T, class Factors>
class square_solver : public factorization_base<T, Factors> {
 public:
  /// Replaces B, a vector, a matrix or `trans` of one, by the solution of A X = B.
  template <class X, require_right_side<X> = 0>
  void inplace_solve(X&& B) const {
    this->factors_.solve(overwritten<T>(B));
  }

  template <class X, require_right_side<X> = 0>
  dense_solution_t<T, X> solve(const X& B) const {
    dense_solution_t<T, X> solution(B);
    inplace_solve(solution);
    return solution;
  }

  matrix<T> inverse() const {
    matrix<T> result = this->part(this->size1(), this->size1(), matrix_part::whole, true);
    inplace_solve(result);
    return result;
  }

  /// Infinite or 0 if it lies beyond the range of T.
  T determinant() const { return narrowed<T>(this->factors_.determinant().value()); }

  /// The natural logarithm of the determinant's modulus.
  real_t<T> log_determinant() const { return static_cast<real_t<T>>(this->factors_.determinant().log_modulus()); }

  /// The determinant over its modulus, or 0.
  T determinant_sign() const { return narrowed<T>(this->factors_.determinant().sign()); }

 protected:
  using factorization_base<T, Factors>::factorization_base;
};

}  // namespace danube::detail
DANUBE_COLD_END
