// Incomplete factorisations in which set-up and application are both parallel over all rows.
#pragma once

#include <cstddef>

#include "danube/preconditioners/incomplete_factorization.hpp"

namespace danube::linalg {

class chow_patel_tag {
 public:
  chow_patel_tag(std::size_t sweep_count = 3, std::size_t jacobi_steps = 2)
      : sweeps_(sweep_count), jacobi_iters_(jacobi_steps) {}

  /// The fixed-point sweeps that find the factors.
  std::size_t sweeps() const { return sweeps_; }
  void sweeps(std::size_t count) { sweeps_ = count; }

  /// The Jacobi steps that replace each substitution.
  std::size_t jacobi_iters() const { return jacobi_iters_; }
  void jacobi_iters(std::size_t count) { jacobi_iters_ = count; }

 private:
  std::size_t sweeps_, jacobi_iters_;
};

template <class Matrix>
class chow_patel_ilu_precond : public danube::detail::factored_preconditioner<Matrix> {
 public:
  explicit chow_patel_ilu_precond(const Matrix& A, const chow_patel_tag& tag = {})
      : danube::detail::factored_preconditioner<Matrix>(danube::detail::csr_of(A),
                                                        {false, tag.sweeps(), tag.jacobi_iters()}) {}
};

/// For a Hermitian, positive definite matrix, of which it reads the lower triangle.
template <class Matrix>
class chow_patel_icc_precond : public danube::detail::factored_preconditioner<Matrix> {
 public:
  explicit chow_patel_icc_precond(const Matrix& A, const chow_patel_tag& tag = {})
      : danube::detail::factored_preconditioner<Matrix>(danube::detail::csr_of(A),
                                                        {true, tag.sweeps(), tag.jacobi_iters()}) {}
};

}  // namespace danube::linalg
