// An estimate of the norm of a matrix that is known only by its products.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "danube/dense/vector.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// A lower bound on the 1-norm of a square matrix M, and seldom below a third of it; not finite if a product is not.
/// `apply(x, adjoint)` replaces x by M x or M^H x. See Higham, "Accuracy and Stability of Numerical Algorithms", 15.3.
template <class T, class Apply>
double estimate_norm_1(std::size_t size, const context& ctx, const Apply& apply) {
  using real = real_t<T>;
  vector<T> x = scalar_vector<T>(size, T(1 / static_cast<real>(size)), ctx);
  const auto norm_of_product = [&] {
    apply(x, false);
    return static_cast<double>(static_cast<real>(linalg::norm_1(x)));
  };
  double best = norm_of_product();
  for (int step = 0; step < 4 && std::isfinite(best); ++step) {
    x = linalg::element_sign(x);
    apply(x, true);
    x = unit_vector<T>(size, linalg::index_norm_inf(x), ctx);
    const double norm = norm_of_product();
    if (norm <= best) break;
    best = norm;
  }
  // A vector that catches the matrices which mislead the ascent.
  std::vector<T> alternating(size);
  for (std::size_t i = 0; i < size; ++i) {
    alternating[i] = static_cast<real>(i % 2 == 0 ? 1 : -1) * (1 + static_cast<real>(i) / static_cast<real>(size));
  }
  upload(x.as_view(), alternating.data());
  const double last = norm_of_product() / (1.5 * static_cast<double>(size));
  return last > best ? last : best;
}

}  // namespace danube::detail
DANUBE_COLD_END
