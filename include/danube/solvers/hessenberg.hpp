// The small least-squares problem of GMRES, kept triangular by plane rotations on the host.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <vector>

#include "danube/support/numbers.hpp"

namespace danube::detail {

template <class T>
class hessenberg_problem {
  using real = real_t<T>;

 public:
  /// Begins again with the right side `norm` times the first unit vector.
  void reset(real norm) {
    triangle_.clear();
    rotations_.clear();
    right_side_.assign(1, norm);
  }

  std::size_t size() const { return rotations_.size(); }
  real residual() const { return std::abs(right_side_.back()); }

  /// Appends a column of `size() + 2` entries, the last of them real, unless it is not finite or depends on the others.
  bool append(T* column) {
    const std::size_t k = size();
    real length = 0;
    for (std::size_t i = 0; i < k + 2; ++i) length = std::hypot(length, std::abs(column[i]));
    for (std::size_t i = 0; i < k; ++i) rotations_[i].apply(column[i], column[i + 1]);
    const real diagonal = std::hypot(std::abs(column[k]), std::abs(column[k + 1]));
    if (!(diagonal > std::numeric_limits<real>::epsilon() * length)) return false;
    rotations_.push_back({column[k] / diagonal, std::real(column[k + 1]) / diagonal});
    column[k] = diagonal;
    triangle_.insert(triangle_.end(), column, column + k + 1);
    right_side_.emplace_back();
    rotations_[k].apply(right_side_[k], right_side_[k + 1]);
    return true;
  }

  std::vector<T> solution() const {
    std::vector<T> y(right_side_.begin(), right_side_.end() - 1);
    for (std::size_t k = size(); k-- > 0;) {
      const T* column = triangle_.data() + k * (k + 1) / 2;
      y[k] /= std::real(column[k]);
      for (std::size_t i = 0; i < k; ++i) y[i] -= column[i] * y[k];
    }
    return y;
  }

 private:
  struct rotation {
    T cosine;
    real sine;

    void apply(T& upper, T& lower) const {
      const T rotated = conjugated(cosine) * upper + sine * lower;
      lower = cosine * lower - sine * upper;
      upper = rotated;
    }
  };

  std::vector<T> triangle_, right_side_;
  std::vector<rotation> rotations_;
};

}  // namespace danube::detail
