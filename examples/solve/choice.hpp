// Which methods suit a system: choosing one, and refusing one that does not. Messages count rows and columns from 1, as
// the files do.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "linear_system.hpp"
#include "methods.hpp"
#include "options.hpp"
#include "outcome.hpp"

namespace solve {

template <class T>
constexpr const char* hermitian_word = danube::is_complex_v<T> ? "hermitian" : "symmetric";

/// Refuses values that are not finite, or beyond `largest`, the limit of the working precision.
template <class T>
void check_values(const linear_system<T>& system, const options& chosen, double largest) {
  const auto fault = [&](T value) -> const char* {
    if (std::abs(std::real(value)) <= largest && std::abs(std::imag(value)) <= largest) return nullptr;
    const bool is_finite = std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
    return is_finite ? "is too large for this precision; use --precision double" : "is not finite";
  };
  for_each_entry(system.A, [&](std::size_t i, std::size_t j, T value) {
    if (const char* cause = fault(value)) refuse("$0: entry ($1, $2) $3", {system.name, i + 1, j + 1, cause});
  });
  for (std::size_t i = 0; i < system.b.size(); ++i) {
    if (const char* cause = fault(system.b[i])) {
      refuse("$0: entry $1 $2", {chosen.rhs.empty() ? "A times ones" : chosen.rhs, i + 1, cause});
    }
  }
}

/// Why a square matrix is not Hermitian, if it is not. Lets through the differences that assembly and printing with few
/// digits leave.
template <class T>
std::optional<std::string> asymmetry(const danube::host_csr<T>& A) {
  using danube::detail::text;
  constexpr double slack = 1e-6;
  const auto root_of_diagonal = [&](std::size_t i) { return std::sqrt(std::abs(value_at(A, i, i))); };
  std::optional<std::string> cause;
  bool has_lower = false, has_upper = false;
  for_each_entry(A, [&](std::size_t i, std::size_t j, T value) {
    has_lower = has_lower || i > j;
    has_upper = has_upper || i < j;
    if (cause) return;
    const T expected = conjugate(value_at(A, j, i));
    if (value == expected) return;
    const double scale = std::max(std::abs(value), root_of_diagonal(i) * root_of_diagonal(j));
    if (std::abs(value - expected) <= slack * scale) return;
    cause =
        text(i == j ? "entry ($0, $0) is not real" : "the entries ($0, $1) and ($1, $0) do not match", {i + 1, j + 1});
  });
  if (cause && has_lower != has_upper) return text("it is triangular; should its banner say $0?", {hermitian_word<T>});
  return cause;
}

/// Whether a Hermitian matrix has a diagonal of one sign, and no principal 2 x 2 block that is indefinite.
template <class T>
bool looks_definite(const danube::host_csr<T>& A) {
  const double sign = std::real(value_at(A, 0, 0)) < 0 ? -1 : 1;
  std::vector<double> roots(A.rows);
  for (std::size_t i = 0; i < A.rows; ++i) {
    const double diagonal = sign * std::real(value_at(A, i, i));
    if (diagonal <= 0) return false;
    roots[i] = std::sqrt(diagonal);
  }
  bool is_bounded = true;
  for_each_entry(A, [&](std::size_t i, std::size_t j, T value) {
    is_bounded = is_bounded && std::abs(value) <= 1.000001 * roots[i] * roots[j];
  });
  return is_bounded;
}

/// Counted from 1, or 0 if there is none.
template <class T>
std::size_t row_with_zero_diagonal(const danube::host_csr<T>& A) {
  for (std::size_t i = 0; i < A.rows; ++i) {
    if (value_at(A, i, i) == T()) return i + 1;
  }
  return 0;
}

/// Fills in the solver and returns the reason.
template <class T>
std::string choose_solver(const danube::host_csr<T>& A, options& chosen) {
  using danube::detail::text;
  const auto choose = [&](const char* name, const std::string& reason) {
    chosen.solver = name;
    return text("$0, as the matrix is $1", {name, reason});
  };
  if (A.rows != A.cols) return choose(lsqr::name, "not square");
  if (const auto cause = asymmetry(A)) return choose(idr::name, text("not $0 ($1)", {hermitian_word<T>, *cause}));
  if (!looks_definite(A)) return choose(minres::name, text("$0 but not definite", {hermitian_word<T>}));
  return choose(conjugate_gradients::name, text("$0 and looks definite", {hermitian_word<T>}));
}

template <class T>
void check_square(const linear_system<T>& system, const options& chosen) {
  const auto& A = system.A;
  if (A.rows != A.cols) {
    refuse("$0: the matrix is $1 x $2, not square; use --solver lsqr", {system.name, A.rows, A.cols});
  }
  if (const auto empty = std::adjacent_find(A.offsets.begin(), A.offsets.end()); empty != A.offsets.end()) {
    refuse("$0: row $1 has no entries, so the matrix is singular and $2 does not apply",
           {system.name, empty - A.offsets.begin() + 1,
            chosen.solver.empty() ? "the automatic choice" : chosen.solver.c_str()});
  }
}

template <class T>
void check_right_side(const linear_system<T>& system, const options& chosen) {
  if (chosen.rhs.empty() && std::all_of(system.b.begin(), system.b.end(), [](T value) { return value == T(); })) {
    refuse("$0: A times ones is zero; give a right-hand side with --rhs", {system.name});
  }
}

template <class T>
void check_hermitian(const linear_system<T>& system, const std::string& method) {
  if (const auto cause = asymmetry(system.A))
    refuse("$0: $1 needs a $2 matrix, but $3", {system.name, method, hermitian_word<T>, *cause});
}

/// Unless the run is automatic, fills in the solver and the preconditioner where the user left them open. Refuses those
/// that do not apply, and returns the reasons for what it chose.
template <class T>
std::string settle_method(const linear_system<T>& system, options& chosen) {
  if (chosen.is_automatic()) {
    if (system.A.rows == system.A.cols) check_square(system, chosen);
    check_right_side(system, chosen);
    return "";
  }
  std::string reasons = chosen.solver.empty() ? choose_solver(system.A, chosen) : "";
  bool needs_square = false, needs_hermitian = false;
  solvers::select(chosen.solver, [&](auto solver) {
    needs_square = solver.needs_square;
    needs_hermitian = solver.needs_hermitian && reasons.empty();
  });
  if (needs_square) check_square(system, chosen);
  if (needs_hermitian) check_hermitian(system, chosen.solver);
  check_right_side(system, chosen);

  const std::size_t zero_row = needs_square ? row_with_zero_diagonal(system.A) : 0;
  if (chosen.preconditioner.empty()) {
    chosen.preconditioner = needs_square && zero_row == 0 ? jacobi::name : no_preconditioner::name;
    if (zero_row != 0) {
      reasons += danube::detail::text("$0no jacobi, as the diagonal is zero in row $1",
                                      {reasons.empty() ? "" : "; ", zero_row});
    }
  }
  preconditioners::select(chosen.preconditioner, [&](auto choice) {
    if (choice.needs_square && !needs_square) refuse("$0 does not apply to $1", {choice.name, chosen.solver});
    if (choice.needs_hermitian) check_hermitian(system, choice.name);
    if (choice.needs_diagonal && zero_row != 0) {
      refuse("$0: the diagonal is zero in row $1, so $2 does not apply; try --preconditioner none",
             {system.name, zero_row, choice.name});
    }
  });
  if (chosen.preconditioner == multigrid::name && chosen.block_size != 0 && system.A.rows % chosen.block_size != 0)
    refuse("$0: --block-size $1 does not divide the $2 rows", {system.name, chosen.block_size, system.A.rows});
  return reasons;
}

}  // namespace solve
