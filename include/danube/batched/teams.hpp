// How the kernels of batches are built and launched. A *team* of LANES neighbouring items works on one system, and a
// group on SYSTEMS of them. On a CPU, team and group are one item.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>

#include "danube/batched/batch.hpp"
#include "danube/factorizations/arithmetic.hpp"

namespace danube::detail::batches {

using device_specific::as_long;
using device_specific::divide_up;
using device_specific::profile;
using device_specific::program_source;

inline constexpr program_source team_source{R"cl(
// PoCL 3.1 crashes on a function that uses local memory and is not inlined.
#define INLINE static inline __attribute__((always_inline))
#if CPU_SHAPE
#ifdef __clang__
#undef INDEPENDENT
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave(disable) vectorize_predicate(enable)")
#endif
#else
#undef ITEM
#define ITEM ((int)(get_local_id(0) % GROUP))  // tells the compiler its range
#define INDEPENDENT
#endif
#define LANE ((int)((uint)ITEM % LANES))
#define TEAM ((int)((uint)ITEM / LANES))
#define EACH_LANE(i, first, end) for (int i = (first) + LANE; i < (end); i += LANES)

// Magnitudes have the order of these bits, in which NaN comes last.
#if IS_DOUBLE
#define BITS_OF(magnitude) (as_ulong(magnitude) & LONG_MAX)
#define MAGNITUDE_OF(bits) as_double(bits)
#else
#define BITS_OF(magnitude) ((ulong)(as_uint(magnitude) & INT_MAX) << 32)
#define MAGNITUDE_OF(bits) as_float((uint)((bits) >> 32))
#endif
static ulong bits_of(T a) { return max(BITS_OF(real_part(a)), BITS_OF(imaginary_part(a))); }

// A team merges its values within warps, and then its PARTS in a room of local memory with ROOM places for each value.
// The whole group must take part, and a barrier must pass before a room is used again.
#define WARP (!NVIDIA_SHAPE ? 1 : LANES < 32 ? LANES : 32)
#define PARTS (LANES / WARP)
#define ROOM (PARTS > 1 ? GROUP / WARP : 1)
#define LAST_PARTS (PARTS > 16 ? 8 : PARTS)
#define EACH_VALUE(count) UNROLL for (int v = 0; v < (count); ++v)
#define PART(room, p) room[v * ROOM + TEAM * PARTS + (p)]
#define GATHER(own, count, room, merged, first, step, end) EACH_VALUE(count) { \
    own[v] = PART(room, first); \
    for (int p = (first) + (step); p < (end); p += (step)) own[v] = merged(own[v], PART(room, p)); \
  }
#define MERGE_PARTS(own, count, room, merged) if (PARTS > 1) { \
    if (LANE % WARP == 0) EACH_VALUE(count) PART(room, LANE / WARP) = own[v]; \
    SYNC; \
    if (PARTS > LAST_PARTS) { \
      if (LANE < LAST_PARTS) { \
        GATHER(own, count, room, merged, LANE, LAST_PARTS, PARTS) \
        EACH_VALUE(count) PART(room, LANE) = own[v]; \
      } \
      SYNC; \
    } \
    GATHER(own, count, room, merged, 0, 1, LAST_PARTS) \
  }
#define ADDED(a, b) ((a) + (b))

#if NVIDIA_SHAPE
static uint warp_max(uint own) {
#if WARP == 32 && CAPABILITY >= 80
  asm volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(own));
#else
  UNROLL for (int distance = WARP / 2; distance > 0; distance /= 2) own = max(own, exchanged_word(own, distance));
#endif
  return own;
}
#endif

INLINE ulong team_max(ulong own, local ulong* room) {
#if NVIDIA_SHAPE
  const uint high = warp_max(own >> 32);
  own = upsample(high, warp_max((uint)(own >> 32) == high ? (uint)own : 0));
#endif
  MERGE_PARTS((&own), 1, room, max)
  return own;
}

// Every item of the team gets the same bits.
INLINE void team_sums(REAL* own, int count, local REAL* room) {
#if NVIDIA_SHAPE
  UNROLL for (int distance = WARP / 2; distance > 0; distance /= 2) EACH_VALUE(count) {
#if IS_DOUBLE
    const ulong bits = as_ulong(own[v]);
    own[v] += as_double(upsample(exchanged_word(bits >> 32, distance), exchanged_word(bits, distance)));
#else
    own[v] += as_float(exchanged_word(as_uint(own[v]), distance));
#endif
  }
#endif
  MERGE_PARTS(own, count, room, ADDED)
}

// A group moves the members of block X for its `live` systems between global and local memory; see `staged_block`.
// What it has fetched can be read after AWAIT_FETCHES and a barrier.
#define SIZE(X) (X##_LINES * X##_LENGTH)
#define PLACE(X, e) ((e) / SIZE(X) * X##_AREA + (e) % SIZE(X) / X##_LENGTH * X##_LINE_STEP + (e) % X##_LENGTH * X##_STEP)
#define EACH_PACKET(X, live, action) \
  _Pragma("unroll 16") for (int pass = 0; pass < (SYSTEMS * SIZE(X) / X##_PACKET + GROUP - 1) / GROUP; ++pass) { \
    const uint e = (pass * GROUP + ITEM) * X##_PACKET; \
    if (e < (live) * SIZE(X)) { action; } \
  }
#define COPY_PACKET(X, to_space, to, from_space, from) \
  if (X##_PACKET > 1) *(to_space uint4*)(to) = *(from_space const uint4*)(from); else *(to) = *(from)
#if CAPABILITY >= 80
#define COPY_ASYNC(caching, bytes, to, from) asm volatile("cp.async." caching ".shared.global.L2::256B [%0], [%1], %2;" \
  :: "r"((uint)(ulong)(to)), "l"(from), "n"(bytes) : "memory")
#define FETCH_PACKET(X, to, from) \
  if (X##_PACKET * sizeof(T) == 16) COPY_ASYNC("cg", 16, to, from); else COPY_ASYNC("ca", sizeof(T), to, from)
#define AWAIT_FETCHES asm volatile("cp.async.wait_all;" ::: "memory")
#else
#define FETCH_PACKET(X, to, from) COPY_PACKET(X, local, to, global, from)
#define AWAIT_FETCHES
#endif
#define FIRST_SYSTEM (GROUP_ID * SYSTEMS)
#define LIVE(count) ((int)min((count) - FIRST_SYSTEM, (long)SYSTEMS))
#define IN_BATCH(X, memory) (X##_REPEATS ? (memory) + e % SIZE(X) : (memory) + FIRST_SYSTEM * SIZE(X) + e)
#define FETCH(X, staged, memory, live) EACH_PACKET(X, live, FETCH_PACKET(X, (staged) + PLACE(X, e), IN_BATCH(X, memory)))
#define STORE(X, memory, staged, live) EACH_PACKET(X, live, COPY_PACKET(X, global, IN_BATCH(X, memory), local, (staged) + PLACE(X, e)))
)cl",
                                            &factor_arithmetic};

/// One build of a kernel: its group's size, and the macros that it sees.
class kernel_build {
 public:
  DANUBE_OUTLINE kernel_build(const context& ctx, element_type type, std::size_t group, std::size_t lanes,
                              std::size_t systems)
      : context_(ctx), type_(type), group_(group) {
    define({{"LANES", lanes},
            {"SYSTEMS", systems},
            {"CAPABILITY", static_cast<std::size_t>(device_specific::profile_of(ctx).nvidia_capability)}});
  }

  struct macro {
    const char* name;
    std::size_t value;
  };

  /// A kernel must define the same names in the same order, as far as earlier values do not tell its builds apart.
  DANUBE_OUTLINE void define(std::initializer_list<macro> macros, const char* prefix = "") {
    for (const macro& each : macros) {
      prefixes_[count_] = prefix;
      names_[count_] = each.name;
      values_[count_++] = each.value;
    }
  }

  DANUBE_OUTLINE void launch(const program_source& program, const char* name, std::size_t groups,
                             std::initializer_list<backend::argument> arguments) const {
    std::string key = text("b$0 $1 $2 ", {name, opencl_name(type_), group_});
    key.append(reinterpret_cast<const char*>(values_), count_ * sizeof values_[0]);
    backend::compiled_kernel* kernel = backend::find_kernel(context_, key);
    if (kernel == nullptr) kernel = &backend::build_kernel(context_, key, source(program), name);
    backend::launch(*kernel, groups, group_, arguments.begin(), arguments.size());
  }

 private:
  DANUBE_COLD std::string source(const program_source& program) const {
    std::string macros;
    for (std::size_t i = 0; i < count_; ++i) append(macros, "#define $0$1 $2\n", {prefixes_[i], names_[i], values_[i]});
    return complete_source(context_, program, type_, {0, static_cast<std::uint16_t>(group_)}, macros);
  }

  static constexpr std::size_t most_macros = 48;
  const context& context_;
  element_type type_;
  std::size_t group_, count_ = 0, values_[most_macros] = {};
  const char *prefixes_[most_macros] = {}, *names_[most_macros] = {};
};

/// The items of a warp, or of its like on other GPUs, which is the smallest group worth launching.
inline std::size_t smallest_group(const profile& device) {
  return device.nvidia_capability != 0 ? 32 : smaller_of(64, device.group_size);
}

/// The local memory of a room for `values` numbers of 8 bytes, and a little for alignment.
inline std::size_t room_bytes(const profile& device, std::size_t group, std::size_t values) {
  return 8 * values * (device.nvidia_capability != 0 ? divide_up(group, 32) : group) + 256;
}

/// How the members of a batch, each `lines` lines of `length` entries, lie in local memory.
struct staged_block {
  std::size_t lines, length;
  std::size_t unit;    ///< Lines start at multiples of so many entries.
  std::size_t packet;  ///< The entries that are copied at once.
  std::size_t line_step, step = 1, area;
  bool repeats = false;  ///< Whether the batch has one member for all systems.

  /// There is room for `held_lines` of `held_length`. Odd numbers of units keep neighbouring lines and members in
  /// different banks. If `is_wide`, a unit is 16 bytes.
  DANUBE_OUTLINE staged_block(const batch& members, std::size_t held_lines, std::size_t held_length, bool is_wide)
      : lines(members.by_columns ? members.cols : members.rows),
        length(members.by_columns ? members.rows : members.cols),
        unit(is_wide ? 16 / size_of(members.type()) : 1),
        packet(length % unit == 0 && members.entries.at.offset % unit == 0 ? unit : 1),
        line_step((divide_up(held_length, unit) | 1U) * unit),
        area((held_lines * line_step / unit | 1U) * unit) {}

  /// For square members, whose lines are then staged as columns.
  void transpose() {
    step = line_step;
    line_step = packet = 1;
  }

  void define(kernel_build& build, const char* prefix) const {
    build.define({{"LINES", lines},
                  {"LENGTH", length},
                  {"UNIT", unit},
                  {"PACKET", packet},
                  {"LINE_STEP", line_step},
                  {"STEP", step},
                  {"AREA", area},
                  {"REPEATS", repeats}},
                 prefix);
  }
};

}  // namespace danube::detail::batches
