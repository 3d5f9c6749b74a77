// Sparse approximate inverses: found on the host, and applied on the device as products alone.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/preconditioners/inverse_rows.hpp"
#include "danube/preconditioners/stored_inverse.hpp"
#include "danube/sparse/scaling.hpp"
#include "danube/sparse/transpose.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

// NOLINTBEGIN(readability-identifier-naming)
class inverse_options {
 public:
  inverse_options(const inverse_search& search, bool is_static, bool is_right)
      : search_(search), is_static_(is_static), is_right_(is_right) {}

  double getResidualNormThreshold() const { return search_.goal; }
  void setResidualNormThreshold(double value) { search_.goal = value; }
  std::size_t getIterationLimit() const { return search_.pattern_updates; }
  void setIterationLimit(std::size_t value) { search_.pattern_updates = value; }
  bool getIsStatic() const { return is_static_; }
  void setIsStatic(bool value) { is_static_ = value; }
  bool getIsRight() const { return is_right_; }
  void setIsRight(bool value) { is_right_ = value; }

  // For the library
  inverse_search search() const {
    return {search_.goal, is_static_ ? 0 : search_.pattern_updates, search_.least_residual_entry};
  }

 protected:
  double least_residual_entry() const { return search_.least_residual_entry; }
  void least_residual_entry(double value) { search_.least_residual_entry = value; }

 private:
  inverse_search search_;
  bool is_static_, is_right_;
};
// NOLINTEND(readability-identifier-naming)

template <class T>
csr_arrays approximate_inverse(const csr_arrays& A, const inverse_options& options, bool factored) {
  require_square("a preconditioner", A.rows, A.cols);
  host_csr<T> rows = download_csr<T>(A);
  host_csr<T> columns = download_csr<T>(transposed_csr(A));
  const bool by_columns = options.getIsRight() && !factored;
  if (by_columns) std::swap(rows, columns);
  compressed_matrix<T> M(A.context());
  M.set(inverse_rows<T>(std::move(rows), std::move(columns), options.search()).inverse(factored));
  return by_columns ? transposed_csr(M.to_csr()) : M.to_csr();
}

}  // namespace detail

namespace linalg {

class spai_tag : public danube::detail::inverse_options {
 public:
  spai_tag(double residual_norm_threshold = 1e-3, std::size_t iteration_limit = 5, double residual_threshold = 1e-2,
           bool is_static = false, bool is_right = false)
      : inverse_options({residual_norm_threshold, iteration_limit, residual_threshold}, is_static, is_right) {}

  // NOLINTBEGIN(readability-identifier-naming)
  double getResidualThreshold() const { return least_residual_entry(); }
  void setResidualThreshold(double value) { least_residual_entry(value); }
  // NOLINTEND(readability-identifier-naming)
};

class fspai_tag : public danube::detail::inverse_options {
 public:
  fspai_tag(double residual_norm_threshold = 1e-3, std::size_t iteration_limit = 5, bool is_static = false,
            bool is_right = false)
      : inverse_options({residual_norm_threshold, iteration_limit, 0}, is_static, is_right) {}
};

template <class Matrix>
class spai_precond : public danube::detail::stored_inverse<typename danube::detail::matrix_element<Matrix>::type> {
  using T = typename danube::detail::matrix_element<Matrix>::type;

 public:
  explicit spai_precond(const Matrix& A, const spai_tag& tag = {}) : tag_(tag) { update(A); }

  /// Starts afresh on a new matrix.
  void update(const Matrix& A) {
    this->use(danube::detail::approximate_inverse<T>(danube::detail::csr_of(A), tag_, false));
  }

 private:
  spai_tag tag_;
};

/// L L^H near the inverse of a Hermitian, positive definite matrix.
template <class Matrix>
class fspai_precond {
  using T = typename danube::detail::matrix_element<Matrix>::type;

 public:
  explicit fspai_precond(const Matrix& A, const fspai_tag& tag = {}) : tag_(tag) { update(A); }

  /// Starts afresh on a new matrix.
  void update(const Matrix& A) {
    using namespace danube::detail;
    const csr_arrays transposed_factor = approximate_inverse<T>(csr_of(A), tag_, true);
    factor_.assign(transposed_csr(transposed_factor));
    adjoint_.assign(transposed_factor);
    if constexpr (is_complex_v<T>) adjoint_.set_values(element_conj(values_of<T>(transposed_factor)));
    factor_.pack();
    adjoint_.pack();
  }

  template <class X>
  auto applied_to(const X& r) const {
    return linalg::prod(factor_, linalg::prod(adjoint_, r));
  }

  template <class Vector>
  void apply(Vector& v) const {
    danube::detail::apply_in_place<T>(*this, v, factor_.context());
  }

 private:
  fspai_tag tag_;
  compressed_matrix<T> factor_, adjoint_;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
