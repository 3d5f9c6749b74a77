// The diagonal as a divisor, and the error for a zero on it.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "danube/sparse/csr_arrays.hpp"

namespace danube {

struct zero_on_diagonal_exception : std::runtime_error {
  explicit zero_on_diagonal_exception(const std::string& message = "a zero on the diagonal")
      : std::runtime_error(message) {}
};

namespace detail {

DANUBE_COLD void require_square(const char* operation, std::size_t rows, std::size_t cols) {
  if (rows != cols)
    fail<std::invalid_argument>("$0 needs a square matrix, not one of $1 x $2", {operation, rows, cols});
}

/// The diagonal of an ordered, square matrix. Throws, naming the first row, if an entry of it is zero or missing.
/// The message counts rows from `first_row`.
DANUBE_COLD scheduler::view nonzero_diagonal(const csr_arrays& A, std::size_t first_row = 0) {
  require_square("a preconditioner", A.rows, A.cols);
  scheduler::view diagonal = allocate_view(A.type, scheduler::shape::of_vector(A.rows), A.context());
  if (A.rows == 0) return diagonal;
  device_counters<1> first_zero(A.context());
  write_diagonal(A, diagonal, first_zero);
  if (const cl_uint found = *first_zero.read()) {
    fail<zero_on_diagonal_exception>("the diagonal entry of row $0 (counting from 0) is zero or missing",
                                     {first_row + ~found});
  }
  return diagonal;
}

}  // namespace detail
}  // namespace danube
