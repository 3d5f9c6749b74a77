// What one pass over a square matrix on the device tells about the methods that suit it.
#pragma once

#include <cstddef>
#include <cstring>
#include <stdexcept>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

struct matrix_facts {
  std::size_t rows = 0, cols = 0, entries = 0, longest_row = 0;
  bool is_complex = false, is_on_cpu = false;
  bool is_hermitian = false;  ///< But for the differences that assembly and printing with few digits leave.
  bool has_full_diagonal = false;
  bool has_one_sign = false;         ///< Of the diagonal's real parts, none of which is zero.
  bool has_definite_blocks = false;  ///< No entry exceeds the geometric mean of its two diagonal entries.
  /// Rows whose sum is at least a hundredth of their diagonal entry, as next to a boundary of fixed values.
  std::size_t anchored_rows = 0;
  /// The greatest weight of a row's other entries, over its diagonal.
  double heaviest_row = 0;
  /// The largest magnitude on the diagonal, over the least; and the same among the rows that are not anchored.
  double diagonal_contrast = 0, inner_contrast = 0;

  bool broke_cg = false;  ///< Learnt later, if at all.

  bool is_dominant() const { return heaviest_row <= 1.001; }
  bool looks_definite() const { return is_hermitian && has_one_sign && has_definite_blocks && !broke_cg; }
};

inline constexpr device_specific::program_source fact_finding{R"cl(
#if IS_COMPLEX
#define SIZE(a) hypot((a).x, (a).y)
#define REAL_PART(a) (a).x
#define CONJUGATE(a) (T)((a).x, -(a).y)
#else
#define SIZE fabs
#define REAL_PART(a) (a)
#define CONJUGATE(a) (a)
#endif
#define NOTE(bit, condition) own_facts[FLAWS] |= (condition) ? 1u << (bit) : 0
#define RAISE(fact, value) own_facts[fact] = max(own_facts[fact], value)
enum { FLAWS, ANCHORED, LONGEST, HEAVIEST, LARGEST, LEAST, INNER_LARGEST, INNER_LEAST, FACTS };

// Magnitudes are compared by their bits in float, and the least by its complement. 2^shift items share a row's entries.
KERNEL find_facts(global const uint* offsets, global const uint* columns, global const T* values,
                  global const T* diagonal, long rows, uint shift, global uint* found) {
  local uint shared[FACTS];
  for (int fact = ITEM; fact < FACTS; fact += GROUP) shared[fact] = 0;
  SYNC;
  uint own_facts[FACTS] = {0};
  const REAL unit = SIZE(diagonal[0]);
  FOR_EACH(i, rows) {
    const REAL own = SIZE(diagonal[i]);
    REAL weight = 0;
    T sum = 0;
    for (uint k = offsets[i], end = offsets[i + 1]; k < end; ++k) {
      NOTE(0, !isfinite(SIZE(values[k])));
      weight += SIZE(values[k]);
      sum += values[k];
    }
    NOTE(3, own == 0);
    NOTE(4, REAL_PART(diagonal[i]) <= 0);
    NOTE(5, REAL_PART(diagonal[i]) >= 0);
    const bool is_anchored = SIZE(sum) >= 0.01f * own;
    const uint size = as_uint((float)(own / unit));
    own_facts[ANCHORED] += is_anchored;
    RAISE(LONGEST, offsets[i + 1] - offsets[i]);
    RAISE(HEAVIEST, as_uint(own == 0 ? INFINITY : (float)(weight / own - 1)));
    RAISE(LARGEST, size);
    RAISE(LEAST, ~size);
    RAISE(INNER_LARGEST, is_anchored ? 0 : size);
    RAISE(INNER_LEAST, is_anchored ? 0 : ~size);
  }
  FOR_EACH(item, rows << shift) {
    const uint i = (uint)(item >> shift);
    const REAL root = sqrt(SIZE(diagonal[i]));
    ROLLED for (long k = offsets[i] + (item & ((1 << shift) - 1)); k < offsets[i + 1] && !(own_facts[FLAWS] & 2); k += 1 << shift) {
      const uint j = columns[k];
      uint begin = offsets[j], end = offsets[j + 1];
      ROLLED while (end - begin > 1) {
        const uint middle = begin + (end - begin) / 2;
        if (columns[middle] > i) end = middle; else begin = middle;
      }
      const T mirrored = begin < end && columns[begin] == i ? values[begin] : (T)0;
      const T difference = values[k] - CONJUGATE(mirrored);
      const REAL size = SIZE(values[k]), mean = root * sqrt(SIZE(diagonal[j]));
      NOTE(1, SIZE(difference) > 1e-6f * fmax(size, mean));
      NOTE(2, size > 1.000001f * mean);
    }
  }
#define COMBINE(into, from) \
  atomic_or(into + FLAWS, from[FLAWS]); \
  atomic_add(into + ANCHORED, from[ANCHORED]); \
  UNROLL for (int fact = LONGEST; fact < FACTS; ++fact) atomic_max(into + fact, from[fact]);
  COMBINE(shared, own_facts)
  SYNC;
  if (ITEM == 0) { COMBINE(found, shared) }
})cl"};

/// A is ordered. Of a matrix that is not square only the shape is told. Throws if an entry of a square one is not
/// finite.
DANUBE_COLD matrix_facts facts_of(const csr_arrays& A) {
  matrix_facts facts{A.rows, A.cols, A.nnz, 0, is_complex(A.type)};
  if (A.rows != A.cols || A.rows == 0) return facts;
  const device_specific::profile device = device_specific::profile_of(A.context());
  facts.is_on_cpu = device.is_cpu();
  const scheduler::view diagonal = allocate_view(A.type, scheduler::shape::of_vector(A.rows), A.context());
  write_diagonal(A, diagonal, device_counters<1>(A.context()));
  device_counters<8> counters(A.context());
  const cl_uint shift = device.is_cpu() ? 0 : device_specific::covering_shift(A.nnz / A.rows / 2, 32);
  launch(A.context(), fact_finding, "find_facts", A.type, device.resident_groups_for(A.rows << shift),
         {A.offsets, A.columns, A.values, diagonal.memory, device_specific::as_long(A.rows), shift, counters.memory()});
  const cl_uint* found = counters.read();
  enum flaw : unsigned { not_finite, asymmetry, large_entry, zero, not_positive, not_negative };
  const auto lacks = [found](flaw bit) { return (found[0] >> bit & 1U) == 0; };
  if (!lacks(not_finite)) fail<std::invalid_argument>("the matrix has an infinity or NaN");
  const auto number = [](cl_uint bits) {
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return static_cast<double>(value);
  };
  facts.anchored_rows = found[1];
  facts.longest_row = found[2];
  facts.heaviest_row = number(found[3]);
  facts.diagonal_contrast = number(found[4]) / number(~found[5]);
  facts.inner_contrast = found[6] == 0 ? 1 : number(found[6]) / number(~found[7]);
  facts.is_hermitian = lacks(asymmetry);
  facts.has_full_diagonal = lacks(zero);
  facts.has_one_sign = lacks(not_positive) || lacks(not_negative);
  facts.has_definite_blocks = facts.is_hermitian && lacks(large_entry);
  return facts;
}

}  // namespace danube::detail
DANUBE_COLD_END
