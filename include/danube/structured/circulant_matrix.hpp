// The matrix whose columns are rotations of the first.
#pragma once

#include "danube/structured/structured_matrix.hpp"

namespace danube {

/// Entry (i, j) is v[(i - j) mod n]. `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class circulant_matrix
    : public detail::tied_matrix<circulant_matrix<T, Alignment>, T, Alignment, detail::structure::circulant> {
 public:
  using circulant_matrix::tied_matrix::tied_matrix;
};

}  // namespace danube
