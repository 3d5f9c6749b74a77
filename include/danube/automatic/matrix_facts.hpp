// What one pass over a square matrix on the device tells about the methods that suit it.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

struct matrix_facts {
  std::size_t rows = 0, cols = 0;
  bool is_complex = false, is_on_cpu = false;
  std::size_t bandwidth = 0;  ///< The greatest distance of an entry from the diagonal.
  bool is_hermitian = false;  ///< But for the differences that assembly and printing with few digits leave.
  bool has_full_diagonal = false;
  bool has_one_sign = false;          ///< Of the diagonal's real parts, none of which is zero.
  bool has_definite_blocks = false;   ///< No entry exceeds the geometric mean of its two diagonal entries.
  bool is_dominant = false;           ///< No row's other entries outweigh its diagonal.
  bool is_strongly_dominant = false;  ///< In every row they weigh under 0.99 of it, so Jacobi converges quickly.

  bool broke_cg = false;  ///< Learnt later, if at all.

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
#define NOTE(bit, condition) flaws |= (condition) ? 1u << (bit) : 0

// `found` gets the flaws as bits, and the bandwidth.
KERNEL find_facts(global const uint* offsets, global const uint* columns, global const T* values,
                  global const T* diagonal, long rows, global uint* found) {
  local uint shared[2];
  if (ITEM == 0) shared[0] = shared[1] = 0;
  SYNC;
  uint flaws = 0, bandwidth = 0;
  FOR_EACH(i, rows) {
    const REAL own = SIZE(diagonal[i]), root = sqrt(own);
    REAL others = 0;
    ROLLED for (uint k = offsets[i]; k < offsets[i + 1]; ++k) {
      const uint j = columns[k];
      const REAL size = SIZE(values[k]);
      NOTE(0, !isfinite(size));
      others += j == i ? 0 : size;
      bandwidth = max(bandwidth, j > i ? j - (uint)i : (uint)i - j);
      if (flaws & 2) continue;
      uint begin = offsets[j], end = offsets[j + 1];
      ROLLED while (end - begin > 1) {
        const uint middle = begin + (end - begin) / 2;
        if (columns[middle] > i) end = middle; else begin = middle;
      }
      const T mirrored = begin < end && columns[begin] == i ? values[begin] : (T)0;
      const T difference = values[k] - CONJUGATE(mirrored);
      const REAL mean = root * sqrt(SIZE(diagonal[j]));
      NOTE(1, SIZE(difference) > 1e-6f * fmax(size, mean));
      NOTE(2, size > 1.000001f * mean);
    }
    NOTE(3, own == 0);
    NOTE(4, REAL_PART(diagonal[i]) <= 0);
    NOTE(5, REAL_PART(diagonal[i]) >= 0);
    NOTE(6, others > 1.001f * own);
    NOTE(7, others >= 0.99f * own);
  }
  atomic_or(shared, flaws);
  atomic_max(shared + 1, bandwidth);
  SYNC;
  if (ITEM != 0) return;
  atomic_or(found, shared[0]);
  atomic_max(found + 1, shared[1]);
})cl"};

/// A is ordered. Of a matrix that is not square only the shape is told. Throws if an entry of a square one is not
/// finite.
DANUBE_COLD matrix_facts facts_of(const csr_arrays& A) {
  matrix_facts facts{A.rows, A.cols, is_complex(A.type)};
  if (A.rows != A.cols || A.rows == 0) return facts;
  facts.is_on_cpu = device_specific::profile_of(A.context()).is_cpu();
  const scheduler::view diagonal = allocate_view(A.type, scheduler::shape::of_vector(A.rows), A.context());
  write_diagonal(A, diagonal, device_counters<1>(A.context()));
  device_counters<2> counters(A.context());
  launch_for(A, fact_finding, "find_facts", A.rows,
             {A.offsets, A.columns, A.values, diagonal.memory, device_specific::as_long(A.rows), counters.memory()});
  const cl_uint* found = counters.read();
  enum flaw : unsigned { not_finite, asymmetry, large_entry, zero, not_positive, not_negative, outweighed, balanced };
  const auto lacks = [found](flaw bit) { return (found[0] >> bit & 1U) == 0; };
  if (!lacks(not_finite)) fail<std::invalid_argument>("the matrix has an infinity or NaN");
  facts.bandwidth = found[1];
  facts.is_hermitian = lacks(asymmetry);
  facts.has_full_diagonal = lacks(zero);
  facts.has_one_sign = lacks(not_positive) || lacks(not_negative);
  facts.has_definite_blocks = facts.is_hermitian && lacks(large_entry);
  facts.is_dominant = lacks(outweighed);
  facts.is_strongly_dominant = lacks(balanced);
  return facts;
}

}  // namespace danube::detail
DANUBE_COLD_END
