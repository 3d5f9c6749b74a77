// The packed layout for stencils and bands: whole diagonals, with no column indices. Of a symmetric or Hermitian
// matrix only the upper triangle is kept; its mirror image is read again from the cache.
#pragma once

#include <cstddef>
#include <string>

#include "danube/scheduler/row_loop.hpp"
#include "danube/sparse/csr_layout.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

// A place without an entry holds minus zero, and is skipped, since zero times infinity is not zero. An entry that is
// minus zero is stored as zero, which changes no sum.
inline constexpr device_specific::program_source absent_entries{R"cl(
#undef ABSENT
#undef IS_ENTRY
#undef CONJUGATE
#if IS_INTEGER
#define IS_ENTRY(a) true
#elif IS_COMPLEX && IS_DOUBLE
#define IS_ENTRY(a) (as_long((a).x) != LONG_MIN)
#elif IS_COMPLEX
#define IS_ENTRY(a) (as_int((a).x) != INT_MIN)
#elif IS_DOUBLE
#define IS_ENTRY(a) (as_long(a) != LONG_MIN)
#else
#define IS_ENTRY(a) (as_int(a) != INT_MIN)
#endif
#define ABSENT ((T)((REAL)-0.0f))
#if IS_COMPLEX
#define CONJUGATE(a) ((T)((a).x, -(a).y))
#else
#define CONJUGATE(a) (a)
#endif
)cl"};

inline constexpr device_specific::program_source diagonal_packing{R"cl(
KERNEL fill_diagonals(global const uint* offsets, global const uint* columns, global const T* values, long rows,
                      global const int* distances, int below, int count, long pitch, global T* lower, global T* upper) {
  FOR_EACH(i, rows) {
    uint k = offsets[i];
    const uint end = offsets[i + 1];
    const bool is_full = end - k == count;
    // Several loads at a time use up a sector before it leaves the cache.
    ROLLED for (int first = 0; first < count; first += 4) {
      T entry[4];
      UNROLL for (int j = 0; j < 4; ++j) {
        entry[j] = ABSENT;
        if (k < end && (is_full || columns[k] == i + distances[first + j])) entry[j] = values[k++] + (T)(0);
      }
      UNROLL for (int j = 0, d = first; j < 4; ++j, ++d)
        if (d < count) *(d < below ? lower + d * pitch + i : upper + (d - below) * pitch + i) = entry[j];
    }
  }
}

// Sets bit 0 of `broken` unless the lower diagonals mirror the upper ones, and bit 1 unless they do so conjugated.
KERNEL compare_diagonals(long rows, global const int* distances, int below, int count, long pitch, global const T* lower,
                         global const T* upper, global uint* broken) {
  local uint shared;
  if (ITEM == 0) shared = 0;
  SYNC;
  uint bits = 0;
  FOR_EACH(i, rows) {
    ROLLED for (int d = 0; d < below; ++d) {
      if (i + distances[d] < 0) continue;
      const T own = lower[d * pitch + i], mirror = upper[(count - 1 - d - below) * pitch + i + distances[d]];
      if (IS_ENTRY(own) != IS_ENTRY(mirror)) bits = 3;
#if IS_COMPLEX
      bits |= (own.x != mirror.x || own.y != mirror.y) | (own.x != mirror.x || own.y != -mirror.y) << 1;
#else
      if (own != mirror) bits = 3;
#endif
    }
  }
  if (bits != 0) atomic_or(&shared, bits);
  SYNC;
  if (ITEM == 0 && shared != 0) atomic_or(broken, shared);
})cl",
                                                                  &absent_entries};

// $0 is the terms, and $1 and $2 the least and greatest distance. Away from the edges a CPU needs no clamping, and
// its loads become vectors.
inline constexpr const char* diagonal_loop_source = R"cl(
#define TERM(entry, distance, present) { \
    const INDEX j = COLUMN(i + distance); const T a = entry; const T term = MULTIPLY(a, X(j)); \
    total += (present) & IS_ENTRY(a) ? term : (T)(0); }
#if CPU_SHAPE
#define INDEX long
#define COLUMN(j) (j)
#define INSIDE(j) true
  if (first + $1 >= 0 && first + live + $2 <= cols) {
    EACH_LANE { const INDEX i = I; T total = 0; $0 sum[lane] = total; }
  } else
#undef INDEX
#undef COLUMN
#undef INSIDE
#endif
#define INDEX uint
#define COLUMN(j) min(j, cols - 1u)
#define INSIDE(j) ((int)(j) >= 0)
  ANY_LANE { const INDEX i = I; T total = 0; $0 sum[lane] = total; }
#undef COLUMN
#undef INSIDE
#undef INDEX
#undef TERM
)cl";

class diagonal_packer {
 public:
  /// Finds the diagonals of an ordered matrix.
  DANUBE_COLD void inspect(const csr_arrays& A, const csr_structure& structure) {
    using namespace device_specific;
    const context ctx = A.context().opencl_context();
    if (structure.longest_row > most || A.rows >= 1U << 30U || A.cols >= 1U << 30U) return;
    device_counters<slots + 1> table(ctx);
    launch(ctx, csr_inspection, "find_diagonals", A.type, profile_of(ctx).resident_groups_for(A.rows),
           {A.offsets, A.columns, as_long(A.rows), table.memory()});
    const cl_uint* found = table.read();
    for (int slot = 0; slot < slots && found[slots] == 0; ++slot) {
      if (found[slot] != 0) insert(static_cast<cl_int>(found[slot] - 0x80000000U));
    }
    // An odd number of cache lines apart, the diagonals do not compete for cache sets.
    pitch_ = (divide_up(A.rows, 32) | 1U) * 32;
  }

  /// A matrix with the inspected pattern, packed, if that takes at most `most_bytes`; else null.
  DANUBE_COLD counted_ptr<scheduler::row_loop> pack(const csr_arrays& A, std::size_t most_bytes) const {
    using namespace device_specific;
    const context ctx = A.context().opencl_context();
    const auto entries = [this](int diagonals) { return static_cast<std::size_t>(diagonals) * pitch_; };
    const std::size_t width = size_of(A.type);
    const bool may_mirror = A.rows == A.cols && has_mirrored_distances();
    if (count_ == 0 || count_ > most || entries(count_) > UINT32_MAX ||
        width * entries(may_mirror ? count_ - below_ : count_) > most_bytes)
      return nullptr;
    backend::mem_handle distances;
    backend::memory_create(distances, sizeof distances_, ctx, distances_);
    const backend::mem_handle lower = backend::allocate(width * entries(below_), ctx),
                              upper = backend::allocate(width * entries(count_ - below_), ctx);
    launch(ctx, diagonal_packing, "fill_diagonals", A.type, profile_of(ctx).groups_for(A.rows),
           {A.offsets, A.columns, A.values, as_long(A.rows), distances, below_, count_, as_long(pitch_), lower, upper});
    cl_uint broken = 3;
    if (may_mirror) {
      device_counters<1> flags(ctx);
      launch(ctx, diagonal_packing, "compare_diagonals", A.type, profile_of(ctx).resident_groups_for(A.rows),
             {as_long(A.rows), distances, below_, count_, as_long(pitch_), lower, upper, flags.memory()});
      broken = *flags.read();
    }
    if (broken == 3 && width * entries(count_) > most_bytes) return nullptr;
    return loop(A, broken, lower, upper);
  }

 private:
  static constexpr int slots = 64, most = 48;

  void insert(cl_int distance) {
    int at = count_++;
    for (; at > 0 && distances_[at - 1] > distance; --at) distances_[at] = distances_[at - 1];
    distances_[at] = distance;
    below_ += distance < 0 ? 1 : 0;
  }

  bool has_mirrored_distances() const {
    bool mirrored = below_ > 0;
    for (int d = 0; d < count_; ++d) mirrored = mirrored && distances_[d] == -distances_[count_ - 1 - d];
    return mirrored;
  }

  // The distances are arguments, so that one kernel serves a stencil on grids of every size.
  DANUBE_COLD counted_ptr<scheduler::row_loop> loop(const csr_arrays& A, cl_uint broken,
                                                    const backend::mem_handle& lower,
                                                    const backend::mem_handle& upper) const {
    const bool mirrors = broken != 3;
    auto rows = make_counted<scheduler::row_loop>(mirrors ? "upper diagonals" : "diagonals");
    const auto distance = [](int d) { return text("distances$0.s$1", {d / 4, d % 4}); };
    std::string terms;
    for (int d = 0; d < count_; ++d) {
      if (d >= below_ || !mirrors) {
        append(terms, "TERM($0[$1 * pitch + i], $2, true)\n",
               {d < below_ ? "lower" : "upper", d < below_ ? d : d - below_, distance(d)});
      } else {
        append(terms, "TERM($0(upper[$1 * pitch + j]), $2, INSIDE(i + $2))\n",
               {(broken & 1U) != 0 ? "CONJUGATE" : "", count_ - 1 - d - below_, distance(d)});
      }
      if (d % 4 == 0) rows->add_number("int4", text("distances$0", {d / 4}), distances_ + d, 16);
    }
    rows->set_source(
        text("$0$1", {absent_entries.text, text(diagonal_loop_source, {terms, distance(0), distance(count_ - 1)})}));
    const auto pitch = static_cast<cl_uint>(pitch_);
    const auto cols = static_cast<cl_int>(A.cols);
    rows->add_number("uint", "pitch", &pitch, sizeof pitch);
    rows->add_number("int", "cols", &cols, sizeof cols);
    rows->add_buffer(A.type, "upper", upper);
    if (!mirrors) rows->add_buffer(A.type, "lower", lower);
    rows->packed_bytes = upper.raw_size() + (mirrors ? 0 : lower.raw_size());
    rows->gathered_vectors = count_ > 9 && A.nnz >= launch_bound_entries ? 1 : 2;
    return rows;
  }

  cl_int distances_[slots] = {};
  cl_int count_ = 0, below_ = 0;
  std::size_t pitch_ = 0;
};

}  // namespace danube::detail
DANUBE_COLD_END
