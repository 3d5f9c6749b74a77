// Division of each row by its norm.
#pragma once

#include <stdexcept>
#include <string>

#include "danube/preconditioners/matrix_parts.hpp"
#include "danube/preconditioners/preconditioner_base.hpp"

DANUBE_COLD_BEGIN
namespace danube {

struct unknown_norm_exception : std::runtime_error {
  explicit unknown_norm_exception(const std::string& message = "an unknown norm") : std::runtime_error(message) {}
};

namespace detail {

inline constexpr device_specific::program_source row_norm_kernel{R"cl(
KERNEL find_row_norms(MATRIX(a), long rows, uint p, global T* norms, global uint* first_bad) {
  FOR_EACH(i, rows) {
    REAL norm = 0;
    for (uint k = a_offsets[i]; k < a_offsets[i + 1]; ++k) {
      const REAL size = MAGNITUDE(a_values[k]);
      norm = p == 1 ? norm + size : size > norm || size != size ? size : norm;
    }
    REAL squares = 0;
    for (uint k = a_offsets[i]; k < a_offsets[i + 1] && p == 2; ++k) {
      const REAL share = MAGNITUDE(a_values[k]) / norm;
      squares += share * share;
    }
    if (p == 2) norm *= sqrt(squares);
    if (norm == 0 || !isfinite(norm)) NOTE_ROW(first_bad, i);
    norms[i] = FROM_REAL(norm);
  }
})cl",
                                                                 &entry_arithmetic};

/// The p-norms of the rows in the type of A; 0 stands for the maximum norm. Throws if one is zero or not finite.
DANUBE_COLD scheduler::view row_norms(const csr_arrays& A, cl_uint p) {
  scheduler::view norms = allocate_view(A.type, scheduler::shape::of_vector(A.rows), A.context());
  if (A.rows == 0) return norms;
  device_counters<1> first_bad(A.context());
  launch_for(A, row_norm_kernel, "find_row_norms", A.rows,
             {A.offsets, A.columns, A.values, device_specific::as_long(A.rows), p, norms.memory, first_bad.memory()});
  if (const cl_uint found = *first_bad.read())
    fail<zero_on_diagonal_exception>("row $0 (counting from 0) is zero or not finite", {~found});
  return norms;
}

}  // namespace detail

namespace linalg {

class row_scaling_tag {
 public:
  /// 1, 2, or 0 for the maximum norm.
  row_scaling_tag(unsigned p = 2) : norm_(p) {
    if (p > 2) danube::detail::fail<unknown_norm_exception>("row scaling knows the norms 0, 1 and 2, but not $0", {p});
  }
  unsigned norm() const { return norm_; }

 private:
  unsigned norm_;
};

template <class Matrix>
class row_scaling {
  using T = typename danube::detail::matrix_element<Matrix>::type;

 public:
  explicit row_scaling(const Matrix& A, const row_scaling_tag& tag = {}) : tag_(tag) { update(A); }

  /// Takes the norms of a new matrix.
  void update(const Matrix& A) { norms_.own(danube::detail::row_norms(danube::detail::csr_of(A), tag_.norm())); }

  template <class X>
  auto applied_to(const X& r) const {
    return element_div(r, norms_);
  }

  template <class Vector>
  void apply(Vector& v) const {
    danube::detail::apply_in_place<T>(*this, v, norms_.context());
  }

 private:
  row_scaling_tag tag_;
  vector<T> norms_;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
