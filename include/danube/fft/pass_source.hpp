// The kernel of one pass over memory, which transforms many lines of one length.
//
// A group takes a tile of lines through the stages of a decimation in frequency. The first stage reads from global
// memory and the last writes to it; between them the tile stays in place in local memory, so a stage needs one barrier.
// A filtering pass goes on from its last stage: it multiplies by a spectrum and runs the stages backwards. On a CPU a
// value is a vector that holds one point of each of several lines.
#pragma once

#include <cstdint>
#include <string>

#include "danube/device_specific/launch.hpp"
#include "danube/fft/tiling.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::fourier {

/// What the kernel reads or writes. All but `whole` are zero outside a window of positions.
enum class ending : std::uint8_t { whole, window, real_window, chirped_window };

/// Everything that the source depends on. Its bytes are the kernel's key.
struct pass_kernel {
  char family = 'F';
  element_type type = element_type::c32;
  ending in = ending::whole, out = ending::whole;
  /// Whether neighbouring items take neighbouring points of a line, rather than neighbouring lines.
  bool reads_along = false, writes_along = false;
  /// Whether another pass follows, so that point k of a line is multiplied by root number k * index.
  bool twiddles = false;
  bool filters = false;
  std::uint16_t length = 0;
  factors radices;
  tile held{};
};

/// The kernel's `layout`. A line's number has four digits, and its addresses and its index are sums over them.
/// Point i of a line has the position `index + i * spread` in the whole transform.
struct pass_layout {
  cl_long in_offset, out_offset, in_step, out_step, in_steps[4], out_steps[4];
  cl_uint index_steps[4], counts[4], reciprocals[4], shifts[4];
  cl_uint lines, spread, in_count, out_first, out_count, root_shift;
};

// A table of roots holds w^k - 1 for k < 2^shift, and then w^(k 2^shift). The product so rounds only once more.
inline constexpr device_specific::program_source root_functions{R"cl(
#define INLINED static inline __attribute__((always_inline))
#ifndef LANES
#define LANES 1
#define C T
#endif
#if LANES == 1
#define RE xx
#define IM yy
#define over_i(a) swapped(a)
INLINED C swapped(C a) { return (C)(a.y, -a.x); }
#define GATHER(result, value) { const int lane = 0; result = value; }
#define SCATTER(values, statement) { const int lane = 0; const T value = values; statement; }
#else
typedef union { C all; T one[LANES]; } lanes;
#define GATHER(result, value) { lanes u; UNROLL for (int lane = 0; lane < LANES; ++lane) u.one[lane] = value; result = u.all; }
#define SCATTER(values, statement) \
  { lanes u; u.all = values; UNROLL for (int lane = 0; lane < LANES; ++lane) { const T value = u.one[lane]; statement; } }
#if LANES == 4
#define RE s00224466
#define IM s11335577
INLINED C over_i(C a) { return a.s10325476 * (C)(1, -1, 1, -1, 1, -1, 1, -1); }
#else
#define RE s0022446688aaccee
#define IM s1133557799bbddff
INLINED C over_i(C a) { return a.s1032547698badcfe * (C)(1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1); }
#endif
#endif
INLINED C turn(C a, C cosine, C sine) { return fma(a, cosine, -over_i(a) * sine); }
INLINED C times(C a, C b) { return turn(a, b.RE, b.IM); }
#define ROOT(result, exponent, roots, shift) { \
  C fine, coarse; \
  GATHER(fine, roots[(exponent) & ((1U << shift) - 1)]) \
  GATHER(coarse, roots[((exponent) >> shift) + (1U << shift)]) \
  result = coarse + times(coarse, fine); }
)cl"};

inline constexpr const char* pass_functions = R"cl(
#define FIXED(n) ((REAL)(n) * 0x1p-62f)
#define WIDTH (SLOTS * LANES)
typedef struct {
  long in_offset, out_offset, in_step, out_step, in_steps[4], out_steps[4];
  uint index_steps[4], counts[4], reciprocals[4], shifts[4];
  uint lines, spread, in_count, out_first, out_count, root_shift;
} layout;
typedef struct { long in, out; uint index; } line;

// Lines past the end repeat the last one.
INLINED line line_at(const layout at, uint number) {
  line found = {at.in_offset, at.out_offset, 0};
  number = min(number, at.lines - 1);
  UNROLL for (int d = 0; d < 4; ++d) {
    const uint rest = d == 3 ? 0 : (mul_hi(number, at.reciprocals[d]) + number) >> at.shifts[d];
    const uint digit = number - rest * at.counts[d];
    found.in += digit * at.in_steps[d];
    found.out += digit * at.out_steps[d];
    found.index += digit * at.index_steps[d];
    number = rest;
  }
  return found;
}

INLINED T read_point(global const T* in, long place, bool inside) {
  if (IN != WHOLE && !inside) return (T)(0, 0);
  return IN == REAL_WINDOW ? (T)(((global const REAL*)in)[place], 0) : in[place];
}

INLINED void write_point(global T* out, long place, bool inside, T value) {
  if (OUT != WHOLE && !inside) return;
  if (OUT == REAL_WINDOW) ((global REAL*)out)[place] = value.x; else out[place] = value;
}

#define POSITION(i) (here[lane].index + (i) * at.spread)
#if CPU_SHAPE
#define FIND_LINES const line* const here = lines + slot * LANES;
#define END_STAGE
#else
// In place, an item writes what another has read.
#define END_STAGE barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define FIND_LINES const line here[1] = {line_at(at, first_line + slot)};
#endif
)cl";

inline constexpr const char* pass_head = R"cl(
KERNEL fft_pass(const layout at, global const T* in, global T* out, T in_factor, T out_factor, global const T* twiddles,
                global const T* roots, global const T* chirp, global const T* spectrum) {
  local C tile[$0];
  C in_factors, out_factors, conjugation;
  GATHER(in_factors, in_factor) GATHER(out_factors, out_factor) GATHER(conjugation, ((T)(1, -1)))
#if CPU_SHAPE
  FOR_EACH_TILE(number, (at.lines + WIDTH - 1L) / WIDTH) {
    const uint first_line = number * WIDTH;
    line lines[WIDTH];
    ROLLED for (uint i = 0; i < WIDTH; ++i) lines[i] = line_at(at, first_line + i);
#else
  {
    const uint first_line = get_group_id(0) * WIDTH;
#endif
)cl";

// Butterfly j of a line has the points `first + r * apart` of its slot; as the first or last stage, it has the points
// `j + r * per_line` of the line.
inline constexpr const char* stage_head = R"cl(
  $0 for (uint round = 0; round < (SLOTS * LENGTH / $1 + GROUP - 1) / GROUP; ++round) {
    enum { radix = $1, per_line = LENGTH / radix, apart = $2, step = $3, part = LENGTH / FIRST_RADIX };
    const uint id = round * GROUP + ITEM;
    if (SLOTS * per_line % GROUP != 0 && id >= SLOTS * per_line) continue;
    const uint slot = $4 ? id / per_line : id % SLOTS, j = $4 ? id % per_line : id / SLOTS, first = $5;
    local C* const held = tile + slot * PITCH + first + first / part * GAP;
    FIND_LINES
    C v[radix];
)cl";

inline constexpr const char* read_input = R"cl(
    UNROLL for (int r = 0; r < radix; ++r) {
      const uint i = j + r * per_line;
      GATHER(v[r], read_point(in, here[lane].in + i * at.in_step, POSITION(i) < at.in_count))
      v[r] *= in_factors;
#if IN == CHIRPED_WINDOW
      C weight;
      GATHER(weight, chirp[min(POSITION(i), at.in_count - 1)])
      v[r] = times(v[r], weight);
#endif
    }
)cl";

inline constexpr const char* read_tile = "    UNROLL for (int r = 0; r < radix; ++r) v[r] = held[r * step];\n";
inline constexpr const char* write_tile = "    UNROLL for (int r = 0; r < radix; ++r) held[r * step] = v[r];\n";

// A GPU loads the first factors and every fourth, and multiplies two of those for each of the others.
inline constexpr const char* apply_twiddles = R"cl(
    C low[4], high;
    UNROLL for (int r = 1; r < radix; ++r) {
      const T w = twiddles[$0 + r * apart + j % apart];
#if CPU_SHAPE
      v[r] = turn(v[r], (C)(w.x), (C)(w.y));
#else
      if (r < 4) low[r] = w; else if (r % 4 == 0) high = w;
      v[r] = times(v[r], r < 4 || r % 4 == 0 ? w : times(low[r % 4], high));
#endif
    }
)cl";

// The conjugate makes the forward stages that follow an inverse transform.
inline constexpr const char* apply_spectrum = R"cl(
    UNROLL for (int r = 0; r < radix; ++r) {
      C weight;
      GATHER(weight, spectrum[POSITION(j + r * per_line)])
      v[r] = times(v[r], weight) * conjugation;
    }
)cl";

inline constexpr const char* write_output = R"cl(
    C near[4], far;
    UNROLL for (int r = 0; r < radix; ++r) {
      const uint k = j + r * per_line;
#if TWIDDLES
      if (r < 4) ROOT(near[r], here[lane].index * k, roots, at.root_shift)
      else if (r % 4 == 0) ROOT(far, here[lane].index * (r * per_line), roots, at.root_shift)
      v[r] = times(v[r], r < 4 ? near[r] : times(near[r % 4], far));
#else
#if OUT == CHIRPED_WINDOW
      GATHER(far, chirp[min(POSITION(k) - at.out_first, at.out_count - 1)])
      v[r] = times(v[r] * conjugation, far);
#endif
      v[r] *= out_factors;
#endif
      SCATTER(v[r], write_point(out, here[lane].out + k * at.out_step, POSITION(k) - at.out_first < at.out_count, value))
    }
)cl";

class pass_writer {
 public:
  DANUBE_COLD static std::string source(const context& ctx, const pass_kernel& kernel) {
    const tile& held = kernel.held;
    const std::uint16_t* const radices = kernel.radices.values;
    const unsigned stages = kernel.radices.count();
    const std::string settings =
        text(
            "#define LANES $0\n#define C $1$2\n#define SLOTS $3\n#define PITCH $4\n#define LENGTH $5\n"
            "#define FIRST_RADIX $6\n#define GAP $7\n",
            {held.lanes, opencl_name(real_type(kernel.type)), 2 * held.lanes, held.slots, held.pitch, kernel.length,
             radices[0], tiling::gap(kernel.length, radices[0])}) +
        text(
            "#define WHOLE 0\n#define REAL_WINDOW 2\n#define CHIRPED_WINDOW 3\n"
            "#define IN $0\n#define OUT $1\n#define TWIDDLES $2\n",
            {static_cast<int>(kernel.in), static_cast<int>(kernel.out), kernel.twiddles});
    pass_writer writer(kernel, device_specific::profile_of(ctx).shape == device_specific::kernel_shape::nvidia);
    writer.text_ = text("$0$1$2", {settings, root_functions.text, pass_functions});
    std::uint32_t written = 0;
    for (unsigned stage = 0; stage < stages; written |= 1U << radices[stage++]) {
      if ((written >> radices[stage] & 1U) == 0) writer.text_ += butterfly_writer::source(radices[stage]);
    }
    append(writer.text_, pass_head, {stages > 1 ? "SLOTS * PITCH" : "1"});
    for (unsigned stage = 0; stage < stages; ++stage) writer.write_stage(stage, false);
    for (unsigned stage = stages - 1; kernel.filters && stage-- > 0;) writer.write_stage(stage, true);
    writer.text_ += "  }\n}\n";
    return device_specific::complete_source(ctx, {writer.text_.c_str()}, kernel.type, {0, held.group_size});
  }

 private:
  pass_writer(const pass_kernel& kernel, bool unrolls) : kernel_(kernel), unrolls_(unrolls) {}

  void write_stage(unsigned stage, bool backwards) {
    const std::uint16_t* const radices = kernel_.radices.values;
    const unsigned radix = radices[stage];
    // The last stage takes its butterflies in the order of their results, which is that of their digits reversed.
    std::string reversed = text("0");
    unsigned span = kernel_.length, table = 0;
    for (unsigned before = 0; before < stage; ++before) {
      append(reversed, " + j / $0 % $1 * $2", {kernel_.length / span, radices[before], span / radices[before]});
      table += span;
      span /= radices[before];
    }
    const bool is_first = stage == 0, is_last = radices[stage + 1] == 0, has_twiddles = span > radix;
    const bool writes = kernel_.filters ? is_first && (backwards || is_last) : is_last;
    const bool reads = is_first && !backwards;
    append(text_, stage_head,
           {unrolls_ ? "UNROLL" : "ROLLED", radix, span / radix, is_first ? "apart + GAP" : "apart",
            writes && !reads ? kernel_.writes_along : kernel_.reads_along,
            is_last ? reversed.c_str() : "j / apart * apart * radix + j % apart"});
    if (writes) text_ += "    if (first_line + slot * LANES >= at.lines) continue;\n";
    text_ += reads ? read_input : read_tile;
    if (backwards && has_twiddles) append(text_, apply_twiddles, {table});
    append(text_, "    butterfly_$0(v);\n", {radix});
    if (!backwards && has_twiddles) append(text_, apply_twiddles, {table});
    if (is_last && kernel_.filters) append(text_, "$0    butterfly_$1(v);\n", {apply_spectrum, radix});
    append(text_, writes ? "$0  }\n" : "$1  }\n  END_STAGE;\n", {write_output, write_tile});
  }

  const pass_kernel& kernel_;
  bool unrolls_;
  std::string text_;
};

}  // namespace danube::detail::fourier
DANUBE_COLD_END
