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

// Moves p and q on to the next column that their rows share, if there is one before the ends. Long gaps are searched.
static bool meet(global const uint* own_columns, uint* p, uint own_end, global const uint* other_columns, uint* q, uint other_end) {
  ROLLED while (*p < own_end && *q < other_end) {
    const uint left = own_columns[*p], right = other_columns[*q];
    if (left == right) return true;
    if (left < right) *p = own_end - *p > 32 ? first_at_least(own_columns, *p, own_end, right) : *p + 1;
    else *q = other_end - *q > 32 ? first_at_least(other_columns, *q, other_end, left) : *q + 1;
  }
  return false;
}

// Over the columns that row i of `own`, before its entry k, shares with that entry's row of `other`, before `pivot`.
#define FOR_SHARED_COLUMNS(p, q, i, k, pivot) \
  ROLLED for (uint p = own_offsets[i], q = other_offsets[own_columns[k]]; meet(own_columns, &p, k, other_columns, &q, pivot); ++p, ++q)

static T term_of(T own, T other, uint kind) { return MULTIPLY(own, kind == CHOLESKY ? CONJUGATE(other) : other); }

static T row_product(MATRIX(own), MATRIX(other), uint i, uint k, uint pivot, uint kind) {
  T total = 0;
  FOR_SHARED_COLUMNS(p, q, i, k, pivot) total += term_of(own_values[p], other_values[q], kind);
  return total;
}

// Turns an entry of A into that of a factor, given the product of the rows, and returns whether that needed no repair. A
// pivot that is lost in rounding becomes 1, and another entry that is not finite 0.
static bool solve_entry(T* entry, T product, T pivot, bool is_diagonal, uint kind) {
  const T a = *entry, rest = a - product;
  if (!is_diagonal) {
    *entry = kind == TRANSPOSED_UPPER ? rest : DIVIDE(rest, pivot);
    if (isfinite(MAGNITUDE(*entry))) return true;
  } else if (kind != UNIT_LOWER) {
    const REAL size = kind == CHOLESKY ? REAL_PART(rest) : MAGNITUDE(rest);
    *entry = kind == CHOLESKY ? FROM_REAL(sqrt(size)) : rest;
    if (size > 8 * EPSILON * (MAGNITUDE(a) + MAGNITUDE(product))) return true;
  }
  *entry = FROM_REAL(is_diagonal);
  return is_diagonal && kind == UNIT_LOWER;
}

// The plan of an entry is the place of its pivot and two masks of the shared columns, in which bit b stands for the
// entry b + 1 places before it or its pivot. Each of the `words` holds 16 bits of both. The top bits tell a diagonal
// entry, and one whose shared columns are too far back for the masks.
#define REACH (16 * words - 1)
KERNEL plan_sweeps(global const uint* row_ids, long count, PATTERN(own), PATTERN(other), uint words, global uint* plan) {
  FOR_EACH(k, count) {
    const uint i = row_ids[k], pivot = plan[k] = other_offsets[own_columns[k] + 1] - 1;
    ulong own_mask = (ulong)(i == own_columns[k]) << REACH, other_mask = 0;
    FOR_SHARED_COLUMNS(p, q, i, k, pivot) {
      if (k - p > REACH || pivot - q > REACH) {
        other_mask = 1UL << REACH;
        break;
      }
      own_mask |= 1UL << (k - 1 - p);
      other_mask |= 1UL << (pivot - 1 - q);
    }
    for (uint w = 0; w < words; ++w) plan[(w + 1) * count + k] = upsample((ushort)(other_mask >> 16 * w), (ushort)(own_mask >> 16 * w));
  }
}

KERNEL sweep_factor(global const uint* row_ids, long count, uint words, global const uint* plan, global const T* a,
                    MATRIX(own), MATRIX(other), uint kind, uint has_products, global T* next, global uint* first_repair) {
  FOR_EACH(k, count) {
    const uint pivot = plan[k];
    T entry = a[k], product = 0;
    ulong own_mask = 0, other_mask = 0;
    UNROLL for (uint w = 0; w < 4; ++w) {
      const uint word = w < words ? plan[(w + 1) * count + k] : 0;
      own_mask |= (ulong)(word & 0xffff) << 16 * w;
      other_mask |= (ulong)(word >> 16) << 16 * w;
    }
    const bool is_diagonal = own_mask >> REACH;
    own_mask &= ~(1UL << REACH);
    if (has_products && other_mask >> REACH) {
      product = row_product(MATRIX_OF(own), MATRIX_OF(other), row_ids[k], k, pivot, kind);
    } else if (has_products) {
      ROLLED while (own_mask != 0) {
        const uint p = 63 - (uint)clz(own_mask), q = 63 - (uint)clz(other_mask);
        product += term_of(own_values[k - 1 - p], other_values[pivot - 1 - q], kind);
        own_mask ^= 1UL << p;
        other_mask ^= 1UL << q;
      }
    }
    // A zero pivot comes from A itself, and stands for the 1 that repairs it.
    T divisor = kind == TRANSPOSED_UPPER ? FROM_REAL(1) : other_values[pivot];
    if (has_products && REAL_PART(divisor) == 0 && MAGNITUDE(divisor) == 0) divisor = FROM_REAL(1);
    if (!solve_entry(&entry, product, divisor, is_diagonal, kind))
      NOTE_ROW(first_repair, kind == TRANSPOSED_UPPER ? own_columns[k] : row_ids[k]);
    next[k] = entry;
  }
}

static void solve_in_place(PATTERN(own), global T* own_values, MATRIX(other), uint i, uint k, uint kind, global uint* first_repair) {
  const uint j = own_columns[k], pivot = other_offsets[j + 1] - 1;
  T entry = own_values[k];
  if (!solve_entry(&entry, row_product(MATRIX_OF(own), MATRIX_OF(other), i, k, pivot, kind), other_values[pivot], i == j, kind))
    NOTE_ROW(first_repair, kind == TRANSPOSED_UPPER ? j : i);
  own_values[k] = entry;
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
    const T scaled = i == row_ids[k] ? own_values[k + i] : entry_at(MATRIX_OF(own), i, j);
    const T entry = DIVIDE(scaled, own_values[own_offsets[j + 1] - 1]) * scales[j] / scales[i];
    values[k] = conjugates ? CONJUGATE(entry) : entry;
  }
  if (pivots) FOR_EACH(i, rows)
    pivots[i] = MULTIPLY(own_values[own_offsets[i + 1] - 1], other_values[other_offsets[i + 1] - 1]) / scales[i] / scales[i];
})cl",
                                                                &entry_arithmetic};

/// Sweeps a factor of one pattern against another. Which entries meet in each equation is found once.
class factor_sweeper {
 public:
  /// The patterns have rows.
  factor_sweeper(const entry_pattern& own, const csr_arrays& other, factor_kind kind) : own_(own), kind_(kind) {
    const csr_arrays& L = own.arrays();
    // Masks reach over two and a half rows of the mean length.
    while (words_ < 4 && 32 * L.rows * words_ < 5 * (L.nnz > other.nnz ? L.nnz : other.nnz)) ++words_;
    plan_ = backend::allocate(4 * (words_ + std::size_t{1}) * L.nnz, L.context());
    launch_for(L, factor_kernels, "plan_sweeps", L.nnz,
               {own.row_ids(), device_specific::as_long(L.nnz), L.offsets, L.columns, other.offsets, other.columns,
                words_, plan_});
  }

  /// The next iterate of the factor `own`, whose entries of A are `a`. Without `has_products` it is a first guess.
  csr_arrays swept(const backend::mem_handle& a, const csr_arrays& own, const csr_arrays& other,
                   const device_counters<1>& first_repair, bool has_products = true) const {
    csr_arrays next = own_.new_matrix();
    launch_for(own, factor_kernels, "sweep_factor", own.nnz,
               {own_.row_ids(), device_specific::as_long(own.nnz), words_, plan_, a, own.offsets, own.columns,
                own.values, other.offsets, other.columns, other.values, static_cast<cl_uint>(kind_),
                cl_uint{has_products}, next.values, first_repair.memory()});
    return next;
  }

 private:
  entry_pattern own_;
  factor_kind kind_;
  cl_uint words_ = 1;
  backend::mem_handle plan_;
};

}  // namespace danube::detail
DANUBE_COLD_END
