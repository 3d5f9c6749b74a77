// The matrix that is constant along its antidiagonals.
#pragma once

#include "danube/structured/structured_matrix.hpp"

namespace danube {

/// Entry (i, j) is v[i + j], of 2 n - 1 values. `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class hankel_matrix : public detail::tied_matrix<hankel_matrix<T, Alignment>, T, Alignment, detail::structure::hankel> {
 public:
  using hankel_matrix::tied_matrix::tied_matrix;
};

}  // namespace danube
