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
  using danube::detail::text;
  const auto fault = [&](T value) -> const char* {
    if (std::abs(std::real(value)) <= largest && std::abs(std::imag(value)) <= largest) return nullptr;
    const bool is_finite = std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
    return is_finite ? "is too large for this precision; use --precision double" : "is not finite";
  };
  std::string found;
  system.for_own_entries([&](std::size_t i, std::size_t j, T value) {
    if (const char* cause = fault(value); cause != nullptr && found.empty())
      found =
          text("$0: entry ($1, $2) $3", {system.name, system.row_number(i) + 1, system.column_number(j) + 1, cause});
  });
  found = system.first_text(found);
  for (std::size_t i = 0; i < system.b.size() && found.empty(); ++i) {
    if (const char* cause = fault(system.b[i])) {
      found = text("$0: entry $1 $2", {chosen.rhs.empty() ? "A times ones" : chosen.rhs,
                                       system.row_number(system.first_own + i) + 1, cause});
    }
  }
  found = system.first_text(found);
  if (!found.empty()) refuse("$0", {found});
}

/// Why a square matrix is not Hermitian, if it is not. Lets through the differences that assembly and printing with few
/// digits leave.
template <class T>
std::optional<std::string> asymmetry(const linear_system<T>& system) {
  using danube::detail::text;
  constexpr double slack = 1e-6;
  const danube::host_csr<T>& A = system.A;
  const auto root_of_diagonal = [&](std::size_t i) { return std::sqrt(std::abs(value_at(A, i, i))); };
  std::string cause;
  bool has_lower = false, has_upper = false;
  system.for_own_entries([&](std::size_t i, std::size_t j, T value) {
    has_lower = has_lower || i > j;
    has_upper = has_upper || i < j;
    if (!cause.empty()) return;
    const T expected = conjugate(value_at(A, j, i));
    if (value == expected) return;
    const double scale = std::max(std::abs(value), root_of_diagonal(i) * root_of_diagonal(j));
    if (std::abs(value - expected) <= slack * scale) return;
    cause = text(i == j ? "entry ($0, $0) is not real" : "the entries ($0, $1) and ($1, $0) do not match",
                 {system.row_number(i) + 1, system.row_number(j) + 1});
  });
  cause = system.first_text(cause);
  if (cause.empty()) return std::nullopt;
  has_lower = system.anywhere(has_lower);
  if (has_lower != system.anywhere(has_upper))
    return text("it is triangular; should its banner say $0?", {hermitian_word<T>});
  return cause;
}

/// Whether a Hermitian matrix has a diagonal of one sign, and no principal 2 x 2 block that is indefinite.
template <class T>
bool looks_definite(const linear_system<T>& system) {
  std::vector<double> roots(system.A.rows);
  bool is_positive = true, is_negative = true, is_bounded = true;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    const double diagonal = std::real(value_at(system.A, i, i));
    is_positive = is_positive && diagonal > 0;
    is_negative = is_negative && diagonal < 0;
    roots[i] = std::sqrt(std::abs(diagonal));
  }
  system.for_own_entries([&](std::size_t i, std::size_t j, T value) {
    is_bounded = is_bounded && std::abs(value) <= 1.000001 * roots[i] * roots[j];
  });
  return !system.anywhere(!is_bounded) && (!system.anywhere(!is_positive) || !system.anywhere(!is_negative));
}

/// Fills in the solver and returns the reason.
template <class T>
std::string choose_solver(const linear_system<T>& system, options& chosen) {
  using danube::detail::text;
  const auto choose = [&](const char* name, const std::string& reason) {
    chosen.solver = name;
    return text("$0, as the matrix is $1", {name, reason});
  };
  if (system.rows != system.cols) return choose(lsqr::name, "not square");
  if (const auto cause = asymmetry(system)) return choose(idr::name, text("not $0 ($1)", {hermitian_word<T>, *cause}));
  if (!looks_definite(system)) return choose(minres::name, text("$0 but not definite", {hermitian_word<T>}));
  return choose(conjugate_gradients::name, text("$0 and looks definite", {hermitian_word<T>}));
}

template <class T>
void check_square(const linear_system<T>& system, const options& chosen) {
  if (system.rows != system.cols) {
    refuse("$0: the matrix is $1 x $2, not square; use --solver lsqr", {system.name, system.rows, system.cols});
  }
  const std::string empty =
      system.first_row_where([&](std::size_t i) { return system.A.offsets[i] == system.A.offsets[i + 1]; });
  if (!empty.empty()) {
    refuse("$0: row $1 has no entries, so the matrix is singular and $2 does not apply",
           {system.name, empty, chosen.solver.empty() ? "the automatic choice" : chosen.solver.c_str()});
  }
}

template <class T>
void check_right_side(const linear_system<T>& system, const options& chosen) {
  const bool has_entry = std::any_of(system.b.begin(), system.b.end(), [](T value) { return value != T(); });
  if (chosen.rhs.empty() && !system.anywhere(has_entry)) {
    refuse("$0: A times ones is zero; give a right-hand side with --rhs", {system.name});
  }
}

template <class T>
void check_hermitian(const linear_system<T>& system, const std::string& method) {
  if (const auto cause = asymmetry(system))
    refuse("$0: $1 needs a $2 matrix, but $3", {system.name, method, hermitian_word<T>, *cause});
}

/// Fills in the solver and the preconditioner where the user left them open, unless the library may choose both.
/// Refuses those that do not apply, and returns the reasons for what it chose.
template <class T>
std::string settle_method(const linear_system<T>& system, options& chosen, bool library_may_choose) {
  const bool is_open = chosen.is_automatic();
  if (is_open && library_may_choose) {
    if (system.rows == system.cols) check_square(system, chosen);
    check_right_side(system, chosen);
    return "";
  }
  std::string reasons = chosen.solver.empty() ? choose_solver(system, chosen) : "";
  bool needs_square = false, needs_hermitian = false;
  solvers::select(chosen.solver, [&](auto solver) {
    needs_square = solver.needs_square;
    needs_hermitian = solver.needs_hermitian && reasons.empty();
  });
  if (needs_square) check_square(system, chosen);
  if (needs_hermitian) check_hermitian(system, chosen.solver);
  check_right_side(system, chosen);

  const std::string zero_row =
      system.first_row_where([&](std::size_t i) { return needs_square && value_at(system.A, i, i) == T(); });
  if (chosen.preconditioner.empty()) {
    chosen.preconditioner = needs_square && zero_row.empty() ? jacobi::name : no_preconditioner::name;
    if (is_open && chosen.solver == conjugate_gradients::name) chosen.preconditioner = multigrid::name;
    if (!zero_row.empty()) {
      reasons += danube::detail::text("$0no jacobi, as the diagonal is zero in row $1",
                                      {reasons.empty() ? "" : "; ", zero_row});
    }
  }
  preconditioners::select(chosen.preconditioner, [&](auto choice) {
    if (choice.needs_square && !needs_square) refuse("$0 does not apply to $1", {choice.name, chosen.solver});
    if (choice.needs_hermitian) check_hermitian(system, choice.name);
    if (choice.needs_diagonal && !zero_row.empty()) {
      refuse("$0: the diagonal is zero in row $1, so $2 does not apply; try --preconditioner none",
             {system.name, zero_row, choice.name});
    }
  });
  if (chosen.preconditioner == multigrid::name && chosen.block_size != 0 && system.rows % chosen.block_size != 0)
    refuse("$0: --block-size $1 does not divide the $2 rows", {system.name, chosen.block_size, system.rows});
  return reasons;
}

}  // namespace solve
