// The basis of LOBPCG on the device: Ritz vectors, their last moves and new directions, orthonormal in the inner
// product of the mass matrix (J. Duersch, M. Shao, C. Yang and M. Gu, 2018).
#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "danube/eigen/eigen_operator.hpp"
#include "danube/eigen/host/subspace.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

template <class T>
class search_space {
  using small = host::small_matrix<host::wide_t<T>>;

 public:
  /// A null B is the identity.
  search_space(const eigen_operator<T>& A, const eigen_operator<T>* B, std::size_t capacity)
      : A_(A), B_(B), basis_(A.new_block(capacity)), images_(A.new_block(capacity)), spare_(A.new_block(capacity)) {
    if (B != nullptr) masses_ = A.new_block(capacity);
  }

  std::size_t size() const { return size_; }
  /// The vectors, with room for more, and their products with A and B.
  const view& basis() const { return basis_; }
  const view& images() const { return images_; }
  const view& masses() const { return B_ != nullptr ? masses_ : basis_; }
  /// As many vectors again, which last until the space next changes.
  const view& spare() const { return spare_; }

  /// Takes in the `count` vectors that have been written after the basis, but for those that depend on the others.
  /// Returns whether any are left.
  bool expand(std::size_t count) {
    const double epsilon = epsilon_of(basis_.type);
    for (int pass = 0; count > 0; ++pass) {
      const view added = columns_of(basis_, size_, count), all = columns_of(basis_, 0, size_ + count);
      if (B_ != nullptr) B_->apply(added, columns_of(masses_, size_, count));
      // The first pass never suffices. A later one may be the last, and so finds the whole Gram matrix.
      const std::size_t first = pass == 0 ? size_ : 0;
      const small products = inner_products(all, columns_of(masses(), first, size_ + count - first));
      const host::orthonormalisation<host::wide_t<T>> change(products.block(0, size_ - first, size_ + count, count));
      if (pass > 0 && change.independence() > 0.75) {
        gram_ = products;
        A_.apply(added, columns_of(images_, size_, count));
        size_ += count;
        return true;
      }
      if (pass == most_passes) break;
      const small coefficients = change.coefficients(pass == 0 ? 16 * epsilon : std::sqrt(epsilon), pass > 0);
      count = coefficients.cols();
      if (count == 0) break;
      multiply(columns_of(spare_, 0, count), all, coefficients.beside(all));
      copy_entries(columns_of(basis_, size_, count), columns_of(spare_, 0, count));
    }
    return false;
  }

  /// After an expansion, shrinks to the `count` Ritz vectors with the smallest values of `sign` times A, and the moves
  /// of those in `active`. Returns their values for A.
  std::vector<double> contract(std::size_t count, double sign, const std::vector<std::size_t>& active) {
    small projected = inner_products(columns_of(basis_, 0, size_), columns_of(images_, 0, size_));
    host::scale(projected.column(0), host::wide_t<T>(sign), size_ * size_);
    auto pairs = host::rayleigh_ritz(gram_, projected, count, active);
    const view coefficients = pairs.vectors.beside(basis_);
    for (view* const block : {&basis_, &images_, &masses_}) {
      if (block == &masses_ && B_ == nullptr) continue;
      multiply(columns_of(spare_, 0, pairs.vectors.cols()), columns_of(*block, 0, size_), coefficients);
      std::swap(*block, spare_);
    }
    size_ = pairs.vectors.cols();
    for (double& value : pairs.values) value = static_cast<real_t<T>>(sign * value);
    return pairs.values;
  }

  /// Multiplies by A and B afresh, since products that are only recombined gather rounding errors.
  void refresh() {
    A_.apply(columns_of(basis_, 0, size_), columns_of(images_, 0, size_));
    if (B_ != nullptr) B_->apply(columns_of(basis_, 0, size_), columns_of(masses_, 0, size_));
  }

 private:
  static constexpr int most_passes = 5;

  static small inner_products(const view& X, const view& Y) {
    small products(product_of(adjoint(X), Y));
    if (!products.is_finite()) fail_not_finite("a matrix or the preconditioner");
    return products;
  }

  const eigen_operator<T>&A_, *B_;
  view basis_, images_, spare_, masses_;
  std::size_t size_ = 0;
  small gram_;
};

}  // namespace danube::detail::spectral
DANUBE_COLD_END
