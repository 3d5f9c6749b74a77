// The equations (L U)_ij = a_ij on a fixed pattern, solved by fixed-point sweeps over all entries at once (E. Chow and
// A. Patel, 2015) or exactly, level by level. L and the transpose of U are both lower triangles whose rows end in their
// diagonal, so each equation takes the product of two rows. For Cholesky, U is the adjoint of L.
#pragma once

#include <cstddef>

#include "danube/preconditioners/matrix_parts.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

enum class factor_kind : cl_uint { unit_lower, transposed_upper, cholesky };

inline constexpr device_specific::program_source factor_kernels{R"cl(
enum { UNIT_LOWER, TRANSPOSED_UPPER, CHOLESKY };

// The product of row i of `own`, before its entry k, with that entry's row of `other`. The shorter of the two is walked.
static T row_product(MATRIX(own), MATRIX(other), uint i, uint k, uint kind) {
  const uint j = own_columns[k], other_end = other_offsets[j + 1] - 1;
  uint p = own_offsets[i], q = other_offsets[j];
  T total = 0;
  ROLLED while (p < k && q < other_end) {
    const uint left = own_columns[p], right = other_columns[q];
    if (left == right) {
      const T a = own_values[p++], b = other_values[q++];
      total += MULTIPLY(a, kind == CHOLESKY ? CONJUGATE(b) : b);
    } else if (left < right) {
      p = k - p > 32 ? first_at_least(own_columns, p, k, right) : p + 1;
    } else {
      q = other_end - q > 32 ? first_at_least(other_columns, q, other_end, left) : q + 1;
    }
  }
  return total;
}

// Entry (i, j) of a factor, given a_ij and the product of the rows. A pivot that is lost in rounding becomes 1, another
// entry that is not finite 0, and either is noted.
static T solved_entry(T a, T product, MATRIX(other), uint i, uint j, uint kind, global uint* first_repair) {
  T entry = a - product;
  if (i != j) {
    if (kind != TRANSPOSED_UPPER) entry = DIVIDE(entry, other_values[other_offsets[j + 1] - 1]);
    if (isfinite(MAGNITUDE(entry))) return entry;
  } else {
    if (kind == UNIT_LOWER) return FROM_REAL(1);
    const REAL size = kind == CHOLESKY ? REAL_PART(entry) : MAGNITUDE(entry);
    if (size > 8 * EPSILON * (MAGNITUDE(a) + MAGNITUDE(product))) return kind == CHOLESKY ? FROM_REAL(sqrt(size)) : entry;
  }
  NOTE_ROW(first_repair, kind == TRANSPOSED_UPPER ? j : i);
  return FROM_REAL(i == j);
}

KERNEL sweep_factor(global const uint* row_ids, long count, global const T* a, MATRIX(own), MATRIX(other), uint kind,
                    uint has_products, global T* next, global uint* first_repair) {
  FOR_EACH(k, count) {
    const uint i = row_ids[k];
    const T product = has_products ? row_product(MATRIX_OF(own), MATRIX_OF(other), i, k, kind) : (T)(0);
    next[k] = solved_entry(a[k], product, MATRIX_OF(other), i, own_columns[k], kind, first_repair);
  }
}

static void solve_in_place(PATTERN(own), global T* own_values, MATRIX(other), uint i, uint k, uint kind, global uint* first_repair) {
  own_values[k] = solved_entry(own_values[k], row_product(MATRIX_OF(own), MATRIX_OF(other), i, k, kind), MATRIX_OF(other),
                               i, own_columns[k], kind, first_repair);
}

// The factors come in holding A. `above` is the strict pattern of U by rows.
KERNEL factor_by_levels(SCHEDULE, PATTERN(l), global T* l_values, PATTERN(u), global T* u_values, PATTERN(above), uint kind,
                        global uint* first_repair) {
  FOR_EACH_TEAM(team) {
    const uint i = team.row;
    if (team.leads) {
      for (uint k = l_offsets[i]; k < l_offsets[i + 1]; ++k) solve_in_place(MATRIX_OF(l), MATRIX_OF(u), i, k, kind, first_repair);
      if (kind != CHOLESKY) for (uint k = above_offsets[i]; k <= above_offsets[i + 1]; ++k) {
        const uint j = k < above_offsets[i + 1] ? above_columns[k] : i;
        const uint at = (uint)first_at_least(u_columns, u_offsets[j], u_offsets[j + 1], i);
        solve_in_place(MATRIX_OF(u), MATRIX_OF(l), j, at, TRANSPOSED_UPPER, first_repair);
      }
    }
  }
}

// A strict triangle of (I + L) D (I + U), from the factor of S A S. The lower one comes with D.
KERNEL unscale_factor(global const uint* row_ids, global const uint* columns, long count, MATRIX(own), MATRIX(other), long rows,
                      global const REAL* scales, uint conjugates, global T* values, global T* pivots) {
  FOR_EACH(k, count) {
    const uint i = max(row_ids[k], columns[k]), j = min(row_ids[k], columns[k]);
    const T entry = DIVIDE(entry_at(MATRIX_OF(own), i, j), own_values[own_offsets[j + 1] - 1]) * scales[j] / scales[i];
    values[k] = conjugates ? CONJUGATE(entry) : entry;
  }
  if (pivots) FOR_EACH(i, rows)
    pivots[i] = MULTIPLY(own_values[own_offsets[i + 1] - 1], other_values[other_offsets[i + 1] - 1]) / scales[i] / scales[i];
})cl",
                                                                &entry_arithmetic};

/// The next iterate of the factor `own`, whose entries of A are `a`. Without `has_products` it is a first guess.
DANUBE_COLD csr_arrays swept(const entry_pattern& pattern, const backend::mem_handle& a, const csr_arrays& own,
                             const csr_arrays& other, factor_kind kind, const device_counters<1>& first_repair,
                             bool has_products = true) {
  csr_arrays next = pattern.new_matrix();
  launch_for(own, factor_kernels, "sweep_factor", own.nnz,
             {pattern.row_ids(), device_specific::as_long(own.nnz), a, own.offsets, own.columns, own.values,
              other.offsets, other.columns, other.values, static_cast<cl_uint>(kind), cl_uint{has_products},
              next.values, first_repair.memory()});
  return next;
}

}  // namespace danube::detail
DANUBE_COLD_END
