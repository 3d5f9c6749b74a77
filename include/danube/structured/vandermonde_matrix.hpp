// The matrix whose rows are the powers of its nodes.
#pragma once

#include <cstddef>

#include "danube/structured/structured_matrix.hpp"

namespace danube {

/// Entry (i, j) is v[i]^j. `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class vandermonde_matrix : public detail::structured_matrix<T, Alignment, detail::structure::vandermonde> {
 public:
  using vandermonde_matrix::structured_matrix::structured_matrix;

  /// The node of row i.
  entry_proxy<T> operator()(std::size_t i) { return this->changing()[i]; }
  const_entry_proxy<T> operator()(std::size_t i) const { return this->values()[i]; }

  /// Const so that assigning to a complex entry, which would do nothing, does not compile.
  std::conditional_t<is_complex_v<T>, const T, T> operator()(std::size_t i, std::size_t j) const {
    return detail::whole_power<T>(this->values()[this->index_of(i, j)], j);
  }
};

}  // namespace danube
