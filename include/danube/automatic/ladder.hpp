// The methods to try on a matrix, from the cheapest to the most robust, and how long to stay with each.
#pragma once

#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "danube/automatic/matrix_facts.hpp"
#include "danube/support/sequence.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

enum class krylov_kind : std::uint8_t { cg, minres, bicgstab, gmres, lsqr };
enum class preconditioner_kind : std::uint8_t { none, jacobi, amg, ilut };

constexpr const char* name_of(krylov_kind kind) {
  constexpr const char* names[] = {"cg", "minres", "bicgstab", "gmres", "lsqr"};
  return names[static_cast<int>(kind)];
}

constexpr const char* name_of(preconditioner_kind kind) {
  constexpr const char* names[] = {"none", "jacobi", "amg", "ilut"};
  return names[static_cast<int>(kind)];
}

struct fill_level {
  unsigned entries_per_row = 0;
  double drop_tolerance = 0, pivot_threshold = 0;
};

struct rung {
  krylov_kind solver;
  preconditioner_kind preconditioner;
  /// The iterations after which progress is judged. They cost roughly as much as setting up the next rung.
  std::size_t round;
  fill_level fill = {};

  bool is_factored() const { return preconditioner == preconditioner_kind::ilut; }

  /// Whether the next round is worth running, if the last of those `done` took the residual from `before` to `after`.
  static bool deserves_round(std::size_t done, double before, double after, double goal) {
    constexpr double most_rounds = 4;
    return after < before &&
           std::log(after / goal) <= (most_rounds - static_cast<double>(done)) * std::log(before / after);
  }
};

/// Below this many rows a factorisation is cheap, even a complete one.
inline constexpr std::size_t large_system_rows = 20000;

/// On a CPU the factorisations run as fast as the device, and have far fewer kernels to build.
DANUBE_COLD bool suits_multigrid(const matrix_facts& A) {
  if (A.is_complex || A.is_strongly_dominant || A.rows < (A.is_on_cpu ? 10 : 1) * large_system_rows) return false;
  return A.is_hermitian ? A.looks_definite() : A.has_one_sign && A.is_dominant;
}

/// Jacobi's iterations grow with the diameter of the graph, which is at least the rows over the bandwidth. Multigrid
/// has a set-up to repay.
DANUBE_COLD bool starts_with_multigrid(const matrix_facts& A) {
  return A.rows >= 2000000 || (A.rows >= 200000 && A.rows >= 150 * A.bandwidth);
}

DANUBE_COLD sequence<rung> ladder_for(const matrix_facts& A) {
  using kind = preconditioner_kind;
  sequence<rung> ladder;
  if (A.rows != A.cols) {
    ladder.push_back({krylov_kind::lsqr, kind::none, SIZE_MAX});
    return ladder;
  }
  const bool is_large = A.rows >= large_system_rows;
  const krylov_kind solver = A.looks_definite() ? krylov_kind::cg
                             : A.is_hermitian   ? krylov_kind::minres
                                                : krylov_kind::bicgstab;
  rung plain{solver, A.has_full_diagonal ? kind::jacobi : kind::none,
             1000 + static_cast<std::size_t>(3 * std::sqrt(static_cast<double>(A.rows)))};
  if (suits_multigrid(A)) {
    if (!starts_with_multigrid(A)) ladder.push_back({solver, kind::jacobi, 600});
    ladder.push_back({solver, kind::amg, 150});
    if (!A.is_hermitian && starts_with_multigrid(A)) ladder.push_back(plain);
  } else if (is_large || A.has_full_diagonal || A.rows == 0) {
    ladder.push_back(plain);
  }
  constexpr fill_level levels[] = {{100, 1e-3, 0.01}, {500, 1e-5, 0.01}, {UINT_MAX, 1e-10, 0.01}, {UINT_MAX, 0, 0.5}};
  for (const fill_level& fill : levels) ladder.push_back({krylov_kind::gmres, kind::ilut, is_large ? 150U : 50U, fill});
  // For when the factors do not fit in memory.
  plain.round = SIZE_MAX;
  ladder.push_back(plain);
  return ladder;
}

/// What the choice rests on, to follow "the matrix is".
DANUBE_COLD const char* description_of(const matrix_facts& A) {
  if (A.rows != A.cols) return "not square";
  if (A.looks_definite()) return A.is_complex ? "hermitian and looks definite" : "symmetric and looks definite";
  if (!A.has_full_diagonal) return "zero somewhere on its diagonal";
  if (A.is_hermitian) return A.is_complex ? "hermitian but not definite" : "symmetric but not definite";
  return A.is_complex ? "not hermitian" : "not symmetric";
}

}  // namespace danube::detail
DANUBE_COLD_END
