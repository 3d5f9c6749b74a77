// The OpenCL C of reductions. All those of one kernel share a struct of running totals, which is merged in a fixed
// order: over an item's lanes, over a group, and over the groups' partial results.
#pragma once

#include <string>

#include "danube/device_specific/value_source.hpp"

DANUBE_COLD_BEGIN
namespace danube::device_specific {

/// A reduction keeps up to three totals. In `merge` they are $0 to $2 and take in $3 to $5; in `add` they take in the
/// entry $3. $6 is their type, $7 and $8 its lowest and highest value, $9 a prefix of constants.
struct reduction_form {
  int totals;
  const char* start[3];
  const char* add;
  const char* merge;
  const char* result;
};

// In the order of scheduler::op, from op::sum. A NaN wins every comparison.
inline constexpr reduction_form reduction_forms[] = {
    {1, {"0"}, nullptr, "$0 += $3;", "$0"},
    {1, {"$7"}, nullptr, "$0 = $3 > $0 || $3 != $3 ? $3 : $0;", "$0"},
    {1, {"$8"}, nullptr, "$0 = $3 < $0 || $3 != $3 ? $3 : $0;", "$0"},
    // J. L. Blue, "A portable Fortran program to find the Euclidean norm of a vector" (1978): tiny, ordinary and huge
    // entries are scaled and summed apart.
    {3,
     {"0", "0", "0"},
     "{ const $6 m = fabs($3); const bool tiny = m < $9_TINY, huge = m > $9_HUGE;"
     " const $6 s = m * (tiny ? $9_UP : huge ? $9_DOWN : 1), square = s * s;"
     " $0 += tiny ? square : 0; $1 += tiny || huge ? 0 : square; $2 += huge ? square : 0; }",
     "$0 += $3; $1 += $4; $2 += $5;",
     "$2 != 0 ? sqrt($2 + $1 * $9_DOWN * $9_DOWN) * $9_UP"
     " : $1 != 0 ? sqrt($1 + $0 * $9_DOWN * $9_DOWN) : sqrt($0) * $9_DOWN"},
    {2,
     {"$7", "LONG_MAX"},
     nullptr,
     "if ($0 != $0 ? $3 != $3 && $4 < $1 : $3 != $3 || $3 > $0 || ($3 == $0 && $4 < $1)) { $0 = $3; $1 = $4; }",
     "$1 == LONG_MAX ? 0 : $1"},
};

inline constexpr const char* totals_source = R"cl(
#define FLOAT_TINY 0x1p-44f
#define FLOAT_HUGE 0x1p44f
#define FLOAT_UP 0x1p88f
#define FLOAT_DOWN 0x1p-88f
#define DOUBLE_TINY 0x1p-400
#define DOUBLE_HUGE 0x1p400
#define DOUBLE_UP 0x1p600
#define DOUBLE_DOWN 0x1p-600
typedef struct { $0 } fields;
#define WORDS ((int)((sizeof(fields) + 7) / 8))
typedef union { fields of; ulong word[WORDS]; } totals;
static totals no_totals(void) { totals a; UNROLL for (int w = 0; w < WORDS; ++w) a.word[w] = 0; $1 return a; }
static totals merged(totals a, totals b) { $2 return a; }

// Item i < `team` gets the totals of every `team`-th item from there on, through GROUP / 2 shared ones.
#define MERGE_DOWN_TO(team, a) \
  for (int width = GROUP / 2; width >= team; width /= 2) { \
    if (ITEM >= width && ITEM < 2 * width) shared[ITEM - width] = a; \
    SYNC; \
    if (ITEM < width) a = merged(a, shared[ITEM]); \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
  }
// Item 0 gets the totals of the group.
#if NVIDIA_SHAPE
#define DECLARE_SHARED_TOTALS local totals shared[GROUP / 32]; local int is_last;
static totals warp_totals(totals a, int width) {
  ROLLED for (int distance = width / 2; distance > 0; distance /= 2) {
    totals b;
    UNROLL for (int w = 0; w < WORDS; ++w)
      asm volatile("{ .reg .b32 l, h; mov.b64 {l, h}, %1; shfl.sync.down.b32 l, l, %2, 31, -1;"
                   "  shfl.sync.down.b32 h, h, %2, 31, -1; mov.b64 %0, {l, h}; }"
                   : "=l"(b.word[w]) : "l"(a.word[w]), "r"(distance));
    a = merged(a, b);
  }
  return a;
}
#define MERGE_GROUP(a) \
  a = warp_totals(a, 32); \
  if (ITEM % 32 == 0) shared[ITEM / 32] = a; \
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
  if (ITEM < 32) a = warp_totals(shared[ITEM % (GROUP / 32)], GROUP / 32);
#elif CPU_SHAPE
#define DECLARE_SHARED_TOTALS local int is_last;
#define MERGE_GROUP(a)
#else
#define DECLARE_SHARED_TOTALS local totals shared[GROUP / 2 + 1];
#define MERGE_GROUP(a) MERGE_DOWN_TO(1, a)
#endif
)cl";

// The `partials` groups of a launch leave their totals in `scratch`. If `takes_ticket`, its first word counts the
// groups that are done, and the last of them merges the totals: no group ever waits. Otherwise a second launch, without
// tiles, merges them; if that has several groups, they in turn take tickets.
inline constexpr const char* finish_source = R"cl(
  totals all = no_totals();
  for (int lane = 0; lane < KEPT_LANES; ++lane) { totals a = no_totals(); $0 all = merged(all, a); }
  const bool is_second_launch = GROUPS < partials;
  volatile global ulong* partial = (volatile global ulong*)scratch + 1;
  int count = is_second_launch ? partials : 0, own_group = (int)GROUP_ID, groups = (int)GROUPS;
#if CPU_SHAPE || NVIDIA_SHAPE
  ROLLED for (;;) {
#endif
    ROLLED for (int k = own_group * GROUP + ITEM; k < count; k += groups * GROUP) {
      totals a;
      UNROLL for (int w = 0; w < WORDS; ++w) a.word[w] = partial[w * count + k];
      all = merged(all, a);
    }
    MERGE_GROUP(all)
    partial += WORDS * count;
    if (groups > 1 && ITEM == 0) {
      UNROLL for (int w = 0; w < WORDS; ++w) partial[w * groups + own_group] = all.word[w];
      if (own_group == 0 && !takes_ticket && !is_second_launch) *(global uint*)scratch = 0;
    }
#if CPU_SHAPE || NVIDIA_SHAPE
    if (groups == 1 || !(takes_ticket || is_second_launch)) break;
    if (ITEM == 0) {
      is_last = take_ticket((global uint*)scratch) == groups - 1;
      if (is_last) *(global uint*)scratch = 0;
    }
    SYNC;
    if (!is_last) break;
    count = groups;
    own_group = 0;
    groups = 1;
    all = no_totals();
  }
#endif
  if (groups > 1) return;
)cl";

/// The parts of a kernel's source that its reductions contribute.
class reduction_source {
 public:
  std::string accumulators;  ///< Before the loop.
  std::string results;       ///< At the start of the epilogue.

  /// Adds the reduction `value`, and appends to `loop` the statement that takes in one entry.
  DANUBE_COLD void add(const kernel_plan& plan, int value, const std::string& entry, std::string& loop) {
    using scheduler::op;
    const instruction& step = plan.code[value];
    const reduction_form& form = reduction_forms[static_cast<int>(step.code) - static_cast<int>(op::sum)];
    const element_type operand = plan.code[step.operands[0]].type;
    value_ = value;
    type_ = step.code == op::norm_2 ? step.type : operand;
    for (int k = 0; k < form.totals; ++k) {
      const char* type = step.code == op::index_of_max && k == 1 ? "long" : opencl_name(type_);
      std::string start;
      write(start, form.start[k], "", "");
      detail::append(fields_, "$0 total_$1_$2; ", {type, value, k});
      detail::append(starts_, "a.of.total_$0_$1 = $2; ", {value, k, start});
      detail::append(lanes_, "a.of.total_$0_$1 = total_$0_$1[lane]; ", {value, k});
      detail::append(accumulators,
                     "  $0 total_$1_$2[KEPT_LANES];\n"
                     "  for (int lane = 0; lane < KEPT_LANES; ++lane) total_$1_$2[lane] = $3;\n",
                     {type, value, k, start});
    }
    write(merges_, form.merge, "a.of.total_$0_$1", "b.of.total_$0_$1");
    const bool by_parts = is_complex(operand) && !is_complex(type_);
    for (int part = 0; part <= (by_parts ? 1 : 0); ++part) {
      detail::append(loop, "  { const $0 taken_0 = $1$2; const long taken_1 = I; ",
                     {opencl_name(type_), entry, by_parts ? (part == 0 ? ".x" : ".y") : ""});
      write(loop, form.add != nullptr ? form.add : form.merge, "total_$0_$1[KEPT]", "taken_$1");
      loop += " }\n";
    }
    detail::append(results, "  const $0 v_$1 = ", {opencl_name(step.type), value});
    write(results, form.result, "all.of.total_$0_$1", "");
    results += ";\n";
  }

  DANUBE_COLD std::string definitions() const {
    return detail::text(totals_source, {fields_.empty() ? "int none;" : fields_.c_str(), starts_, merges_});
  }
  /// Sets the totals `a` from the accumulators of `lane`.
  const std::string& lane_totals() const { return lanes_; }
  DANUBE_COLD std::string finish() const { return detail::text(finish_source, {lanes_}); }

 private:
  // Fills a form's holes. The totals are named by patterns with holes for the reduction and the total's number.
  DANUBE_COLD void write(std::string& out, const char* pattern, const char* own, const char* other) const {
    static constexpr const char* lowest[] = {"SCHAR_MIN", "0", "SHRT_MIN", "0", "INT_MIN", "0", "LONG_MIN", "0"};
    static constexpr const char* highest[] = {"SCHAR_MAX", "UCHAR_MAX", "SHRT_MAX", "USHRT_MAX",
                                              "INT_MAX",   "UINT_MAX",  "LONG_MAX", "ULONG_MAX"};
    std::string names[6];
    for (int k = 0; k < 6; ++k) detail::append(names[k], k < 3 ? own : other, {value_, k % 3});
    const auto at = static_cast<int>(type_);
    detail::append(out, pattern,
                   {names[0], names[1], names[2], names[3], names[4], names[5], opencl_name(type_),
                    is_integer(type_) ? lowest[at] : "-INFINITY", is_integer(type_) ? highest[at] : "INFINITY",
                    needs_double(type_) ? "DOUBLE" : "FLOAT"});
  }

  std::string fields_, starts_, merges_, lanes_;
  int value_ = 0;
  element_type type_ = element_type::f32;
};

}  // namespace danube::device_specific
DANUBE_COLD_END
