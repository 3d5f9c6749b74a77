// The solvers, preconditioners and precisions on offer. To add one, write its struct and list it in its table.
#pragma once

#include <string>
#include <vector>

#include "danube/preconditioners/jacobi.hpp"
#include "danube/solvers/cg.hpp"

namespace solve {

/// Choices by name; the first is the default. They are types, so that a solver can fuse with its preconditioner.
template <class... Choices>
struct table {
  static std::vector<std::string> names() { return {Choices::name...}; }

  /// Calls use(choice) for the choice of that name.
  template <class Use>
  static void select(const std::string& name, Use&& use) {
    ((name == Choices::name ? use(Choices{}) : void()), ...);
  }
};

struct conjugate_gradients {
  static constexpr const char* name = "cg";
  static constexpr bool needs_hermitian = true;
  static constexpr const char* breakdown_cause = "the matrix or the preconditioner is indefinite or singular";

  template <class Vector>
  static auto make(double tolerance, unsigned max_iterations) {
    return danube::linalg::cg_solver<Vector>(danube::linalg::cg_tag(tolerance, max_iterations));
  }
};

using solvers = table<conjugate_gradients>;

struct jacobi {
  static constexpr const char* name = "jacobi";
  static constexpr bool needs_diagonal = true;

  template <class Matrix>
  static auto make(const Matrix& A) {
    return danube::linalg::jacobi_precond<Matrix>(A, danube::linalg::jacobi_tag());
  }
};

struct no_preconditioner {
  static constexpr const char* name = "none";
  static constexpr bool needs_diagonal = false;

  template <class Matrix>
  static auto make(const Matrix& /*A*/) {
    return danube::linalg::no_precond();
  }
};

using preconditioners = table<jacobi, no_preconditioner>;

struct double_precision {
  static constexpr const char* name = "double";
  static constexpr double default_tolerance = 1e-8;
  using real = double;
};

struct single_precision {
  static constexpr const char* name = "float";
  // Merely rounding A and x to float leaves a residual of up to 1e-5 in ordinary problems.
  static constexpr double default_tolerance = 1e-4;
  using real = float;
};

using precisions = table<double_precision, single_precision>;

}  // namespace solve
