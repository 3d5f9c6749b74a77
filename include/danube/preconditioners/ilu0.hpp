// ILU(0) and IC(0): elimination that drops all fill.
#pragma once

#include <cstddef>
#include <optional>

#include "danube/preconditioners/incomplete_factorization.hpp"

namespace danube {
namespace detail {

class triangular_solve_options {
 public:
  /// The Jacobi steps that replace each substitution; 0 for exact solves.
  std::size_t approximate_solves() const { return steps_; }
  void approximate_solves(std::size_t count) { steps_ = count; }

  // For the library
  std::optional<std::size_t> jacobi_steps() const { return steps_ > 0 ? std::optional(steps_) : std::nullopt; }

 private:
  std::size_t steps_ = 0;
};

}  // namespace detail

namespace linalg {

class ilu0_tag : public danube::detail::triangular_solve_options {
 public:
  ilu0_tag(bool with_level_scheduling = false) : level_scheduling_(with_level_scheduling) {}

  /// Has no effect: exact solves go by levels wherever the device gains from it.
  bool use_level_scheduling() const { return level_scheduling_; }
  void use_level_scheduling(bool wanted) { level_scheduling_ = wanted; }

 private:
  bool level_scheduling_;
};

class ichol0_tag : public danube::detail::triangular_solve_options {};

template <class Matrix>
class ilu0_precond : public danube::detail::factored_preconditioner<Matrix> {
 public:
  explicit ilu0_precond(const Matrix& A, const ilu0_tag& tag = {})
      : danube::detail::factored_preconditioner<Matrix>(danube::detail::csr_of(A),
                                                        {false, std::nullopt, tag.jacobi_steps()}) {}
};

/// For a Hermitian, positive definite matrix, of which it reads the lower triangle.
template <class Matrix>
class ichol0_precond : public danube::detail::factored_preconditioner<Matrix> {
 public:
  explicit ichol0_precond(const Matrix& A, const ichol0_tag& tag = {})
      : danube::detail::factored_preconditioner<Matrix>(danube::detail::csr_of(A),
                                                        {true, std::nullopt, tag.jacobi_steps()}) {}
};

}  // namespace linalg
}  // namespace danube
