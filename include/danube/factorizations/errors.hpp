// The errors of the dense factorisations.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "danube/sparse/zero_on_diagonal.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

template <class Base>
class indexed_error : public Base {
 public:
  /// `$0` in the pattern stands for the index.
  indexed_error(const char* pattern, std::size_t index) : Base(text(pattern, {index})), index_(index) {}

  /// The row or column at which the factorisation failed, counting from 0.
  std::size_t index() const { return index_; }

 private:
  std::size_t index_;
};

}  // namespace detail

/// A triangular factor has a diagonal entry that is zero or no more than a rounding error.
struct singular_matrix_exception : detail::indexed_error<zero_on_diagonal_exception> {
  using indexed_error::indexed_error;
};

struct not_positive_definite_exception : detail::indexed_error<std::runtime_error> {
  using indexed_error::indexed_error;
};

/// Elimination met a zero pivot that it could not exchange, or its factors grew too much to give accurate solutions.
struct unstable_elimination_exception : detail::indexed_error<std::runtime_error> {
  using indexed_error::indexed_error;
};

}  // namespace danube
DANUBE_COLD_END
