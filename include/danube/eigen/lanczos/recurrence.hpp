// The steps of a Lanczos process on the device, each orthogonalised against all vectors so far.
#pragma once

#include <cstddef>
#include <vector>

#include "danube/device_specific/repeated_statements.hpp"
#include "danube/eigen/eigen_operator.hpp"
#include "danube/eigen/lanczos/chebyshev_filter.hpp"
#include "danube/solvers/scalar_formulas.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

/// Runs on a polynomial in `sign` times A. The columns of the basis before the first step's hold locked eigenvectors.
template <class T>
class lanczos_recurrence {
  using real = real_t<T>;
  using steps = device_specific::repeated_statements;

 public:
  lanczos_recurrence(const eigen_operator<T>& A, double sign, std::size_t capacity)
      : A_(A),
        sign_(sign),
        basis_(A.new_block(capacity)),
        coefficients_(2 * capacity + 1, A.context()),
        overlaps_(capacity, A.context()) {}

  const view& basis() const { return basis_; }

  /// Begins again at column `first`, from the part of `start` that is orthogonal to those before.
  void begin(std::size_t first, const vector<T>& start, const chebyshev_filter& filter) {
    locked_ = first;
    degree_ = filter.degree;
    const double slope = sign_ / filter.half_width, offset = filter.centre / filter.half_width;
    first_product_ = {};
    two_products_ = {};
    first_product_.add(let(w_) = slope * A_(u_) - offset * u_);
    two_products_.add(let(u_) = 2 * slope * A_(w_) - 2 * offset * w_ - u_);
    two_products_.add(let(w_) = 2 * slope * A_(u_) - 2 * offset * u_ - w_);
    w_ = start;
    for (int pass = 0; pass < 2; ++pass) orthogonalise(first);
    couple(first, 0);
  }

  /// Sets the coupling of column j to the one before.
  void couple(std::size_t j, double coupling) { coefficients_[2 * j] = static_cast<real>(coupling); }

  /// Enqueues the step that fills column j.
  void step(std::size_t j) {
    using namespace linalg;
    vector_base<T> v(basis_.column(j));
    const vector_base<T> previous(basis_.column(j > 0 ? j - 1 : 0));
    const scalar<real> coupling(coefficients_.handle(), 2 * j);
    scalar<real> diagonal(coefficients_.handle(), 2 * j + 1);
    fuse(let(u_) = inverse_length_ * w_, let(v) = u_);
    first_product_.run();
    for (std::size_t degree = 1; degree < degree_; degree += 2) two_products_.run();
    // With the large terms gone, one pass over the basis is as good as two. They lie along the last two vectors, and
    // along the locked ones, which are eigenvectors only within the tolerance.
    fuse(let(w_) -= coupling * previous, let(diagonal) = element_real(inner_prod(v, w_)), let(w_) -= diagonal * v);
    if (locked_ > 0) w_ -= projection(locked_);
    orthogonalise(j + 1);
  }

  /// For each of the steps, its diagonal entry and its coupling to the next.
  std::vector<real> read(std::size_t first, std::size_t count) const {
    std::vector<real> entries(2 * count);
    backend::memory_read(coefficients_.handle(), (2 * first + 1) * sizeof(real), 2 * count * sizeof(real),
                         entries.data());
    return entries;
  }

 private:
  /// The part of w in the span of the first columns.
  const vector<T>& projection(std::size_t count) {
    const expression_t<T, 2, op_element> V(leaf(columns_of(basis_, 0, count)));
    vector_base<T> overlaps(overlaps_.handle(), count, 0, 1);
    if (count == 0) {
      u_.clear();
    } else {
      overlaps = linalg::prod(linalg::element_conj(trans(V)), w_);
      u_ = linalg::prod(V, overlaps);
    }
    return u_;
  }

  void orthogonalise(std::size_t count) {
    scalar<real> length(coefficients_.handle(), 2 * count);
    fuse(let(w_) -= projection(count), let(length) = linalg::norm_2(w_),
         let(inverse_length_) = inverse_or_zero(length));
  }

  const eigen_operator<T>& A_;
  double sign_;
  std::size_t degree_ = 1, locked_ = 0;
  view basis_;
  vector<real> coefficients_;  ///< For each column its coupling to the one before, then its diagonal entry.
  vector<T> overlaps_;
  vector<T> w_{A_.size(), A_.context()};  ///< Between steps, the next vector times its length.
  vector<T> u_{A_.size(), A_.context()};
  scalar<real> inverse_length_{0, A_.context()};
  steps first_product_, two_products_;
};

}  // namespace danube::detail::spectral
DANUBE_COLD_END
