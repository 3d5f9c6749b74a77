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

/// About how many products with A a Krylov method needs without multigrid. Information crosses one layer of a mesh for
/// each, so they go with its depth: the rows for each anchored one. Long rows reach farther, and jumps in the
/// coefficients add small eigenvalues. Dominance bounds the condition, by Gershgorin's theorem.
DANUBE_COLD double expected_products(const matrix_facts& A) {
  const double depth = static_cast<double>(A.rows) / (static_cast<double>(A.anchored_rows) + 1);
  const double by_depth = (A.entries <= 8 * A.rows ? 22 : 13) * depth * std::fmax(1, std::log10(A.inner_contrast) / 2);
  return A.heaviest_row < 1 ? std::fmin(by_depth, 6 / std::sqrt(1 - A.heaviest_row)) : by_depth;
}

/// How many such products take as long as multigrid with its set-up. On a GPU, launches make that more for a small
/// matrix.
DANUBE_COLD double products_to_repay_multigrid(const matrix_facts& A) {
  const double products = A.is_on_cpu ? 600 : 170 + 230 / (1 + static_cast<double>(A.entries) / 3e6);
  return A.is_hermitian ? products : 1.6 * products;
}

/// On a CPU the factorisations run as fast as the device, and have far fewer kernels to build.
DANUBE_COLD bool suits_multigrid(const matrix_facts& A) {
  if (A.is_complex || A.heaviest_row < 0.99 || A.rows < (A.is_on_cpu ? 10 : 1) * large_system_rows) return false;
  return A.is_hermitian ? A.looks_definite() : A.has_one_sign && A.is_dominant();
}

/// Without their near-null-space vectors, multigrid gains little on systems such as elasticity, whose rows far outweigh
/// their diagonal.
DANUBE_COLD bool resembles_diffusion(const matrix_facts& A) { return A.heaviest_row <= 2; }

/// Hubs make a graph shallow, however few of its rows are anchored.
DANUBE_COLD bool starts_with_multigrid(const matrix_facts& A) {
  const bool has_hubs = A.longest_row > 50 * (A.entries / A.rows);
  return resembles_diffusion(A) && !has_hubs && expected_products(A) > products_to_repay_multigrid(A);
}

/// Jacobi costs CG and MINRES little, but BiCGStab a quarter more, which an even diagonal does not repay.
DANUBE_COLD bool gains_from_jacobi(const matrix_facts& A) {
  const bool is_even = !A.is_complex && A.has_one_sign && A.diagonal_contrast <= 2.5;
  return A.has_full_diagonal && (A.is_hermitian || !is_even);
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
  rung plain{solver, gains_from_jacobi(A) ? kind::jacobi : kind::none,
             1000 + static_cast<std::size_t>(3 * std::sqrt(static_cast<double>(A.rows)))};
  if (suits_multigrid(A)) {
    const auto round = static_cast<std::size_t>((A.is_hermitian ? 1.5 : 0.75) * products_to_repay_multigrid(A));
    if (!starts_with_multigrid(A))
      ladder.push_back({solver, plain.preconditioner, resembles_diffusion(A) ? round : plain.round});
    ladder.push_back({solver, kind::amg, 150});
    if (!A.is_hermitian) ladder.push_back(plain);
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
