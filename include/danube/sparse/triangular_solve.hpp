// Forward and backward substitution with one triangle of a sparse matrix.
#pragma once

#include <type_traits>

#include "danube/dense/triangular_tags.hpp"
#include "danube/sparse/level_schedule.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

namespace danube {
namespace detail {

inline constexpr device_specific::program_source scheduled_division{R"cl(
#if !IS_COMPLEX
#define DIVIDE(a, b) ((a) / (b))
#elif IS_DOUBLE
#define DIVIDE quotient_double2
#else
#define DIVIDE quotient_float2
#endif
)cl",
                                                                    &scheduled_rows};

inline constexpr device_specific::program_source substitution_kernel{R"cl(
// Without `diagonal`, it is ones.
KERNEL substitute(SCHEDULE, global const uint* columns, global const T* values, global const T* diagonal,
                  global T* x, long offset, long step) {
  local T shared[GROUP];
  FOR_EACH_TEAM(team) {
    long k = (long)team.begin + team.member;
    T total = 0, given = 0, pivot = 0;
    if (team.leads) {
      given = x[offset + team.row * step];
      if (diagonal) pivot = diagonal[team.row];
    }
#if !CPU_SHAPE
    // The first entries arrive while earlier rows are being solved, and their unknowns are then read side by side.
    uint column[4];
    T value[4], known[4];
#define EACH_FIRST_ENTRY UNROLL for (int n = 0; n < 4; ++n) if (k + n * team.size < team.end)
    EACH_FIRST_ENTRY column[n] = columns[k + n * team.size], value[n] = values[k + n * team.size];
    AWAIT_EARLIER_ROWS;
    EACH_FIRST_ENTRY known[n] = x[offset + column[n] * step];
    EACH_FIRST_ENTRY total += MULTIPLY(value[n], known[n]);
    k += 4 * team.size;
#endif
    for (; k < team.end; k += team.size) total += MULTIPLY(values[k], x[offset + columns[k] * step]);
    SUM_OVER_TEAM(team, total, shared)
    if (team.leads) x[offset + team.row * step] = diagonal ? DIVIDE(given - total, pivot) : given - total;
  }
})cl",
                                                                     &scheduled_division};

/// Solves in place with the triangle of A that the schedule was made for.
DANUBE_OUTLINE void substitute_scheduled(const level_schedule& schedule, const csr_arrays& A,
                                         const backend::mem_handle& diagonal, const scheduler::view& x) {
  using device_specific::as_long;
  schedule.run(substitution_kernel, "substitute", A.type, A.columns, A.values, diagonal, x.memory, as_long(x.at.offset),
               as_long(x.at.row_step));
}

DANUBE_OUTLINE void substitute(const csr_storage& matrix, const scheduler::tree& target, bool lower, bool unit) {
  const scheduler::view x = assign(target, target).target->value;
  require_undistributed("a triangular solve", x.extent);
  const csr_arrays A = ordered_arrays(matrix);
  require_square("a triangular solve", A.rows, A.cols);
  if (A.rows != x.extent.rows) fail_shapes("a triangular solve", A.extent(), x.extent);
  if (A.rows == 0) return;
  scheduler::require_same_context(&A.context(), target->home);
  backend::mem_handle diagonal;
  if (!unit) {
    using kept = counted_value<backend::mem_handle>;
    const auto make = [&] { return make_counted<kept>(nonzero_diagonal(A).memory); };
    diagonal = cached<kept>(matrix, derived::nonzero_diagonal, make)->value;
  }
  substitute_scheduled(*schedule_of(matrix, A, lower), A, diagonal, x);
}

}  // namespace detail

namespace linalg {

/// Replaces x by the solution with the triangle that the tag names; other entries are ignored. A diagonal entry that is
/// needed but zero or missing throws `zero_on_diagonal_exception` and leaves x as it was.
template <class Sparse, class X, bool IsLower, bool IsUnit,
          danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0, danube::detail::require_rank<X, 1> = 0>
void inplace_solve(const Sparse& A, X&& x, danube::detail::triangular_tag<IsLower, IsUnit> /*tag*/) {
  danube::detail::require_element<Sparse, danube::detail::element_t<X>>();
  static_assert(!std::is_integral_v<danube::detail::element_t<X>>, "a triangular solve needs floating-point elements");
  danube::detail::substitute(*A.shared_storage(), x.as_target(), IsLower, IsUnit);
}

template <class Sparse, class X, bool IsLower, bool IsUnit,
          danube::detail::require<danube::detail::is_sparse_v<Sparse>> = 0, danube::detail::require_rank<X, 1> = 0>
auto solve(const Sparse& A, const X& b, danube::detail::triangular_tag<IsLower, IsUnit> tag) {
  vector<danube::detail::element_t<X>> x(b);
  inplace_solve(A, x, tag);
  return x;
}

}  // namespace linalg
}  // namespace danube
