// A polynomial that spreads the top of a spectrum, so that a Lanczos step makes the progress of many for the price of
// one orthogonalisation (H. Fang and Y. Saad, 2012).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "danube/support/attributes.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

/// The Chebyshev polynomial of an interval, within which it stays between -1 and 1. It rises above the interval and,
/// since its degree is odd, falls below: the largest eigenvalues stay the largest even if the interval is a bad guess.
struct chebyshev_filter {
  /// The most by which it should amplify an eigenvalue. Rounding errors grow as much.
  static constexpr double largest_gain = 32;

  std::size_t degree = 1;
  double centre = 0, half_width = 1;

  /// The filter of highest degree up to `most` that doubles the eigenvalue `wanted`, for a spectrum from `low` to
  /// `high`; or the identity.
  static chebyshev_filter for_spectrum(double low, double wanted, double high, std::size_t most) {
    for (std::size_t degree = most - (most + 1) % 2; degree >= 5 && degree <= most; degree -= 2) {
      const double half_width = (wanted - low) / (1 + std::cosh(std::acosh(2.0) / static_cast<double>(degree)));
      const chebyshev_filter filter{degree, low + half_width, half_width};
      if (filter(high) <= largest_gain) return filter;
    }
    return {};
  }

  bool is_identity() const { return degree == 1; }

  /// For eigenvalues above the interval.
  double operator()(double eigenvalue) const {
    if (is_identity()) return eigenvalue;
    return std::cosh(static_cast<double>(degree) * std::acosh(std::max((eigenvalue - centre) / half_width, 1.0)));
  }

  /// Values up to 1 give the top of the interval.
  double inverse(double value) const {
    if (is_identity()) return value;
    return centre + half_width * std::cosh(std::acosh(std::max(value, 1.0)) / static_cast<double>(degree));
  }

  /// A bound for the residual of a Ritz pair under the matrix, from its value and residual under the filtered one.
  double residual_bound(double value, double residual) const {
    if (is_identity()) return residual;
    return value > 1 ? residual / (value - 1) * (inverse(value) - centre + half_width) : HUGE_VAL;
  }
};

}  // namespace danube::detail::spectral
DANUBE_COLD_END
