// The solvers, preconditioners and precisions on offer. To add one, write its struct and list it in its table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "danube/preconditioners/amg.hpp"
#include "danube/preconditioners/block_ilu.hpp"
#include "danube/preconditioners/block_jacobi.hpp"
#include "danube/preconditioners/chebyshev.hpp"
#include "danube/preconditioners/chow_patel.hpp"
#include "danube/preconditioners/ilu0.hpp"
#include "danube/preconditioners/ilut.hpp"
#include "danube/preconditioners/jacobi.hpp"
#include "danube/preconditioners/row_scaling.hpp"
#include "danube/preconditioners/spai.hpp"
#include "danube/solvers/bicgstab.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/solvers/gmres.hpp"
#include "danube/solvers/idr.hpp"
#include "danube/solvers/lsqr.hpp"
#include "danube/solvers/minres.hpp"
#include "danube/solvers/refinement.hpp"

namespace solve {

namespace linalg = danube::linalg;

/// Choices by name, each of which is a type.
template <class... Choices>
struct table {
  static std::vector<std::string> names() { return {Choices::name...}; }

  /// Calls use(choice) for the choice of that name.
  template <class Use>
  static void select(const std::string& name, Use&& use) {
    ((name == Choices::name ? use(Choices{}) : void()), ...);
  }
};

/// What a solver's tag is made from. Zeros select the solver's own defaults.
struct solver_settings {
  double tolerance = 0;
  std::size_t max_iterations = 0;
  std::size_t restart = 0;
  std::size_t shadow_dim = 0;
};

/// The usual properties of a solver.
struct any_solver {
  static constexpr bool needs_square = true;
  static constexpr bool needs_hermitian = false;
  /// Whether it needs a definite preconditioner even for an indefinite matrix.
  static constexpr bool needs_definite_preconditioner = false;
  static constexpr bool restarts = false;
  /// In mixed precision, the reduction of the residual after which a cycle in float is corrected.
  static constexpr double inner_tolerance = 1e-4;
  static constexpr const char* breakdown_cause = "the matrix may be singular; try another --solver";
};

struct conjugate_gradients : any_solver {
  static constexpr const char* name = "cg";
  static constexpr bool needs_hermitian = true;
  static constexpr double inner_tolerance = 0.1;  // it keeps its direction, so corrections cost it little
  static constexpr const char* breakdown_cause = "the matrix is indefinite or singular; try --solver minres";

  static auto tag(const solver_settings& s) { return linalg::cg_tag(s.tolerance, s.max_iterations); }
};

struct minres : any_solver {
  static constexpr const char* name = "minres";
  static constexpr bool needs_hermitian = true;
  static constexpr bool needs_definite_preconditioner = true;

  static auto tag(const solver_settings& s) { return linalg::minres_tag(s.tolerance, s.max_iterations); }
};

struct bicgstab : any_solver {
  static constexpr const char* name = "bicgstab";
  static constexpr bool restarts = true;

  static auto tag(const solver_settings& s) {
    return linalg::bicgstab_tag(s.tolerance, s.max_iterations, s.restart != 0 ? s.restart : SIZE_MAX);
  }
};

template <class Tag>
struct restarted_gmres : any_solver {
  static constexpr bool restarts = true;
  static constexpr std::size_t default_restart = 30;

  static auto tag(const solver_settings& s) {
    return Tag(s.tolerance, s.max_iterations, s.restart != 0 ? s.restart : default_restart);
  }
};

struct gmres : restarted_gmres<linalg::gmres_tag> {
  static constexpr const char* name = "gmres";
};

struct flexible_gmres : restarted_gmres<linalg::fgmres_tag> {
  static constexpr const char* name = "fgmres";
};

struct idr : any_solver {
  static constexpr const char* name = "idr";

  static auto tag(const solver_settings& s) {
    const std::size_t shadow_dim = s.shadow_dim != 0 ? s.shadow_dim : linalg::idr_tag().shadow_dim();
    return linalg::idr_tag(s.tolerance, s.max_iterations, shadow_dim);
  }
};

struct lsqr : any_solver {
  static constexpr const char* name = "lsqr";
  static constexpr bool needs_square = false;
  static constexpr const char* breakdown_cause = "values left the range of the precision";

  static auto tag(const solver_settings& s) { return linalg::lsqr_tag(s.tolerance, s.max_iterations); }
};

using solvers = table<conjugate_gradients, minres, bicgstab, gmres, flexible_gmres, idr, lsqr>;

/// A preconditioner of any type, so that each solver is compiled once for all of them.
template <class T>
struct held_preconditioner {
  std::shared_ptr<const void> owner;
  danube::detail::linear_map<T> map;

  template <class Preconditioner>
  static held_preconditioner of(const std::shared_ptr<const Preconditioner>& M) {
    return {M, danube::detail::linear_map<T>::of_preconditioner(*M)};
  }

  template <class X>
  auto applied_to(const X& r) const {
    return map(r);
  }
};

/// What a preconditioner's tag is made from.
struct preconditioner_settings {
  bool must_be_definite = false;
  std::size_t block_size = 0;  ///< 0 for the default
};

/// The usual properties of a preconditioner, which is `Preconditioner<Matrix>` with the defaults of `Tag`.
template <template <class> class Preconditioner, class Tag>
struct any_preconditioner {
  static constexpr bool needs_square = true;
  static constexpr bool needs_diagonal = false;
  static constexpr bool needs_hermitian = false;

  static Tag tag(const preconditioner_settings& /*s*/) { return Tag(); }

  template <class T>
  static held_preconditioner<T> make(const danube::compressed_matrix<T>& A, const Tag& tag) {
    return held_preconditioner<T>::of(std::make_shared<const Preconditioner<danube::compressed_matrix<T>>>(A, tag));
  }
};

struct jacobi : any_preconditioner<linalg::jacobi_precond, linalg::jacobi_tag> {
  static constexpr const char* name = "jacobi";
  static constexpr bool needs_diagonal = true;

  static auto tag(const preconditioner_settings& s) {
    return s.must_be_definite ? linalg::jacobi_tag::absolute() : linalg::jacobi_tag();
  }
};

struct multigrid : any_preconditioner<linalg::amg_precond, linalg::amg_tag> {
  static constexpr const char* name = "amg";
  static constexpr bool needs_diagonal = true;

  static auto tag(const preconditioner_settings& s) {
    linalg::amg_tag made;
    if (s.block_size != 0) made.set_block_size(s.block_size);
    return made;
  }
};

struct ilu0 : any_preconditioner<linalg::ilu0_precond, linalg::ilu0_tag> {
  static constexpr const char* name = "ilu0";
};

struct ichol0 : any_preconditioner<linalg::ichol0_precond, linalg::ichol0_tag> {
  static constexpr const char* name = "ichol0";
  static constexpr bool needs_hermitian = true;
};

struct chow_patel_ilu : any_preconditioner<linalg::chow_patel_ilu_precond, linalg::chow_patel_tag> {
  static constexpr const char* name = "chow-patel-ilu";
};

struct chow_patel_icc : any_preconditioner<linalg::chow_patel_icc_precond, linalg::chow_patel_tag> {
  static constexpr const char* name = "chow-patel-icc";
  static constexpr bool needs_hermitian = true;
};

struct ilut : any_preconditioner<linalg::ilut_precond, linalg::ilut_tag> {
  static constexpr const char* name = "ilut";
};

template <class Matrix>
using block_ilu0_precond = linalg::block_ilu_precond<Matrix, linalg::ilu0_tag>;

struct block_ilu : any_preconditioner<block_ilu0_precond, linalg::ilu0_tag> {
  static constexpr const char* name = "block-ilu";
};

struct block_jacobi : any_preconditioner<linalg::block_jacobi_precond, linalg::block_jacobi_tag> {
  static constexpr const char* name = "block-jacobi";

  static auto tag(const preconditioner_settings& s) {
    return s.block_size != 0 ? linalg::block_jacobi_tag(s.block_size) : linalg::block_jacobi_tag();
  }
};

struct spai : any_preconditioner<linalg::spai_precond, linalg::spai_tag> {
  static constexpr const char* name = "spai";
};

struct fspai : any_preconditioner<linalg::fspai_precond, linalg::fspai_tag> {
  static constexpr const char* name = "fspai";
  static constexpr bool needs_hermitian = true;
};

struct chebyshev : any_preconditioner<linalg::chebyshev_precond, linalg::chebyshev_tag> {
  static constexpr const char* name = "chebyshev";
  static constexpr bool needs_diagonal = true;
};

struct row_scaling : any_preconditioner<linalg::row_scaling, linalg::row_scaling_tag> {
  static constexpr const char* name = "row-scaling";
};

struct no_preconditioner {
  static constexpr const char* name = "none";
  static constexpr bool needs_square = false, needs_diagonal = false, needs_hermitian = false;

  static linalg::no_precond tag(const preconditioner_settings& /*s*/) { return {}; }

  template <class T>
  static held_preconditioner<T> make(const danube::compressed_matrix<T>& /*A*/, linalg::no_precond /*tag*/) {
    return {};
  }
};

using preconditioners = table<jacobi, multigrid, ilu0, ichol0, chow_patel_ilu, chow_patel_icc, ilut, block_ilu,
                              block_jacobi, spai, fspai, chebyshev, row_scaling, no_preconditioner>;

struct double_precision {
  static constexpr const char* name = "double";
  static constexpr double default_tolerance = 1e-8;
  static constexpr bool refines = false;
  using real = double;
};

struct single_precision {
  static constexpr const char* name = "float";
  // Merely rounding A and x to float leaves a residual of up to 1e-5 in ordinary problems.
  static constexpr double default_tolerance = 1e-4;
  static constexpr bool refines = false;
  using real = float;
};

/// Iterations in float, corrected in double.
struct mixed_precision : double_precision {
  static constexpr const char* name = "mixed";
  static constexpr bool refines = true;
};

using precisions = table<double_precision, single_precision, mixed_precision>;

template <class Solver, class Precision>
auto make_tag(const solver_settings& settings) {
  if constexpr (Precision::refines) {
    const auto inner = Solver::tag({Solver::inner_tolerance, SIZE_MAX, settings.restart, settings.shadow_dim});
    return linalg::refinement_tag(inner, settings.tolerance, settings.max_iterations);
  } else {
    return Solver::tag(settings);
  }
}

}  // namespace solve
