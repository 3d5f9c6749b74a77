// The matrix that is constant along its diagonals.
#pragma once

#include "danube/structured/structured_matrix.hpp"

namespace danube {

/// Entry (i, j) is v[j - i + n - 1], of 2 n - 1 values. `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class toeplitz_matrix
    : public detail::tied_matrix<toeplitz_matrix<T, Alignment>, T, Alignment, detail::structure::toeplitz> {
 public:
  using toeplitz_matrix::tied_matrix::tied_matrix;
};

}  // namespace danube
