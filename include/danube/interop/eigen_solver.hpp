// Solvers with the interface of Eigen's, so that an Eigen program moves to the device by changing one type.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>

#include "danube/interop/solve.hpp"

namespace danube {
namespace detail {

/// What one solve is asked for, and how it went.
struct solve_request {
  double tolerance;
  std::size_t max_iterations;  ///< 0 for the method's own limit.
};

struct solve_outcome {
  linalg::solver_status status = linalg::solver_status::converged;
  std::size_t iterations = 0;
  double error = 0;
};

/// A Krylov method with a preconditioner that is made from the matrix alone.
template <class T, class Tag, class Preconditioner>
class fixed_method {
 public:
  explicit fixed_method(const compressed_matrix<T>& A) : M_(preconditioner_of(A)) {}

  /// x is the guess, or empty, and then the result.
  solve_outcome solve(const compressed_matrix<T>& A, const vector<T>& b, vector<T>& x, const solve_request& wanted) {
    const std::size_t limit = wanted.max_iterations != 0 ? wanted.max_iterations : 2 * A.size2();
    if (!solver_ || solver_->tag().tolerance() != wanted.tolerance || solver_->tag().max_iterations() != limit)
      solver_.emplace(Tag(wanted.tolerance, limit));
    solver_->set_initial_guess(x);
    x = (*solver_)(A, b, M_);
    return {solver_->tag().status(), solver_->tag().iters(), solver_->tag().error()};
  }

 private:
  static Preconditioner preconditioner_of(const compressed_matrix<T>& A) {
    if constexpr (std::is_same_v<Preconditioner, linalg::no_precond>) {
      return {};
    } else {
      return Preconditioner(A);
    }
  }

  Preconditioner M_;
  std::optional<linalg::iterative_solver<vector<T>, Tag>> solver_;
};

/// The choice of `automatic_solver`. It has no use for a guess.
template <class T>
class chosen_method {
 public:
  explicit chosen_method(const compressed_matrix<T>& /*A*/) {}

  solve_outcome solve(const compressed_matrix<T>& A, const vector<T>& b, vector<T>& x, const solve_request& wanted) {
    try {
      if (!solver_ || settings_.tolerance != wanted.tolerance || settings_.max_iterations != wanted.max_iterations) {
        settings_.tolerance = wanted.tolerance;
        settings_.max_iterations = wanted.max_iterations;
        solver_.emplace(A, settings_);
      }
      x = solver_->best_effort(b);
    } catch (const std::invalid_argument&) {  // sizes and settings have been checked
      x = vector<T>(A.size2());
      return {linalg::solver_status::non_finite_input, 0, 1};
    }
    return {solver_->report().status, solver_->report().iterations, solver_->report().residual};
  }

 private:
  linalg::automatic_settings settings_;
  std::optional<linalg::automatic_solver<T>> solver_;
};

}  // namespace detail

namespace interop {

/// `UpLo` names the triangle that stands for a Hermitian matrix, or both for any matrix. The matrix is copied to the
/// device, so it need not outlive the solver.
template <class Matrix, int UpLo, class Method>
class eigen_solver {
 public:
  using MatrixType = Matrix;
  using Scalar = typename Matrix::Scalar;
  using RealScalar = real_t<Scalar>;

  eigen_solver() = default;
  template <class Derived>
  explicit eigen_solver(const Eigen::EigenBase<Derived>& A) {
    compute(A);
  }

  /// Uploads the matrix and sets up the preconditioner. If that fails, `info()` is `NumericalIssue`.
  template <class Derived>
  eigen_solver& compute(const Eigen::EigenBase<Derived>& A) {
    method_.reset();
    info_ = Eigen::InvalidInput;
    if constexpr (UpLo == (Eigen::Lower | Eigen::Upper)) {
      danube::copy(A.derived(), A_);
    } else {
      detail::require_square("one triangle", static_cast<std::size_t>(A.rows()), static_cast<std::size_t>(A.cols()));
      danube::copy(typename Matrix::PlainObject(A.derived().template selfadjointView<UpLo>()), A_);
    }
    try {
      method_ = std::make_unique<Method>(A_);
      info_ = Eigen::Success;
    } catch (const zero_on_diagonal_exception&) {
      info_ = Eigen::NumericalIssue;
    }
    return *this;
  }

  /// Does nothing: all the work is in `factorize`.
  template <class Derived>
  eigen_solver& analyzePattern(const Eigen::EigenBase<Derived>& /*A*/) {
    info_ = Eigen::Success;
    return *this;
  }

  template <class Derived>
  eigen_solver& factorize(const Eigen::EigenBase<Derived>& A) {
    return compute(A);
  }

  /// Solves for each column of b. Throws unless `compute` has succeeded.
  template <class RightSide>
  auto solve(const Eigen::MatrixBase<RightSide>& b) const {
    return solve_columns(b.eval(), static_cast<const RightSide*>(nullptr));
  }

  template <class RightSide, class Guess>
  auto solveWithGuess(const Eigen::MatrixBase<RightSide>& b, const Eigen::MatrixBase<Guess>& guess) const {
    require_same_shape("the initial guess", detail::host_shape(guess.derived()),
                       scheduler::shape::of_matrix(A_.size2(), static_cast<std::size_t>(b.cols())));
    return solve_columns(b.eval(), &guess.derived());
  }

  /// `Success` means that the residual of every column, computed afresh, meets the tolerance.
  Eigen::ComputationInfo info() const { return info_; }
  /// The most iterations and the largest relative residual among the columns of the last solve.
  Eigen::Index iterations() const { return static_cast<Eigen::Index>(worst_.iterations); }
  RealScalar error() const { return static_cast<RealScalar>(worst_.error); }

  Eigen::Index rows() const { return static_cast<Eigen::Index>(A_.size1()); }
  Eigen::Index cols() const { return static_cast<Eigen::Index>(A_.size2()); }

  RealScalar tolerance() const { return static_cast<RealScalar>(wanted_.tolerance); }
  eigen_solver& setTolerance(double tolerance) {
    if (!(tolerance > 0)) detail::fail<std::invalid_argument>("a tolerance must be positive");
    wanted_.tolerance = tolerance;
    return *this;
  }

  /// Without a positive limit, a Krylov method takes twice the number of columns.
  Eigen::Index maxIterations() const {
    return wanted_.max_iterations != 0 ? static_cast<Eigen::Index>(wanted_.max_iterations) : 2 * cols();
  }
  eigen_solver& setMaxIterations(Eigen::Index limit) {
    wanted_.max_iterations = limit > 0 ? static_cast<std::size_t>(limit) : 0;
    return *this;
  }

 private:
  template <class RightSide, class Guess>
  auto solve_columns(const RightSide& b, const Guess* guess) const {
    if (!method_) detail::fail<std::logic_error>("solve needs a compute that has succeeded");
    detail::require_system(A_.size1(), A_.size2(), static_cast<std::size_t>(b.rows()), true);
    Eigen::Matrix<Scalar, Eigen::Dynamic, RightSide::ColsAtCompileTime> solution(cols(), b.cols());
    info_ = Eigen::Success;
    worst_ = {};
    for (Eigen::Index j = 0; j < b.cols(); ++j) {
      vector<Scalar> x(0, A_.context());
      if (guess != nullptr) danube::copy(guess->col(j), x);
      note(method_->solve(A_, detail::on_device<Scalar>(b.col(j), A_.context()), x, wanted_));
      danube::copy(x, solution.col(j));
    }
    return solution;
  }

  void note(const detail::solve_outcome& outcome) const {
    using status = linalg::solver_status;
    worst_.iterations = std::max(worst_.iterations, outcome.iterations);
    if (outcome.error > worst_.error || std::isnan(outcome.error)) worst_.error = outcome.error;
    if (outcome.status == status::converged || info_ != Eigen::Success) return;
    info_ = outcome.status == status::breakdown          ? Eigen::NumericalIssue
            : outcome.status == status::non_finite_input ? Eigen::InvalidInput
                                                         : Eigen::NoConvergence;
  }

  compressed_matrix<Scalar> A_;
  std::unique_ptr<Method> method_;
  detail::solve_request wanted_{sizeof(RealScalar) == 4 ? 1e-4 : 1e-8, 0};
  mutable detail::solve_outcome worst_;
  mutable Eigen::ComputationInfo info_ = Eigen::InvalidInput;
};

/// For `Eigen::ConjugateGradient`. As there, only the lower triangle is read unless `UpLo` says otherwise.
template <class Matrix, int UpLo = Eigen::Lower,
          class Preconditioner = linalg::jacobi_precond<compressed_matrix<typename Matrix::Scalar>>>
using conjugate_gradient =
    eigen_solver<Matrix, UpLo, detail::fixed_method<typename Matrix::Scalar, linalg::cg_tag, Preconditioner>>;

/// For `Eigen::BiCGSTAB`.
template <class Matrix, class Preconditioner = linalg::jacobi_precond<compressed_matrix<typename Matrix::Scalar>>>
using bicgstab = eigen_solver<Matrix, Eigen::Lower | Eigen::Upper,
                              detail::fixed_method<typename Matrix::Scalar, linalg::bicgstab_tag, Preconditioner>>;

/// For any of Eigen's sparse solvers: it chooses a method by itself.
template <class Matrix, int UpLo = Eigen::Lower | Eigen::Upper>
using sparse_solver = eigen_solver<Matrix, UpLo, detail::chosen_method<typename Matrix::Scalar>>;

}  // namespace interop
}  // namespace danube
