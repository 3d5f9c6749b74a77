// Chases a chain of bulges through one window of a Hessenberg matrix. They lie three rows apart, so all move at once.
#pragma once

#include <cstddef>

#include "danube/eigen/blocks.hpp"
#include "danube/eigen/teams.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::spectral {

// One group, with room for VARIANT bulges. At each time the first bulge takes its step at that row of the window.
// A step at row 0 makes a bulge, and one at the row before the last removes it.
inline constexpr device_specific::program_source bulge_chase{R"cl(
#define SIDE (6 * VARIANT + 4)
#define PITCH (SIDE + 1)
#define SHARERS (GROUP / VARIANT > 0 ? GROUP / VARIANT : 1)
#define EACH_BULGE ROLLED for (int b = ITEM / SHARERS, k = time - 3 * b; b < count; b += GROUP / SHARERS, k = time - 3 * b) if (IS_UNDER_WAY(k))
#define EACH_SHARE(i, first, end) INDEPENDENT for (int i = (first) + ITEM % SHARERS; i < (end); i += SHARERS)
#define IS_UNDER_WAY(k) (k >= 0 && k + 1 < size)
#define EACH_ENTRY ROLLED for (int j = TEAM; j < size; j += TEAMS) for (int i = LANE; i < size; i += LANES)

// I - tau v v^H with v = (1, v1, v2).
typedef struct { T tau, v1, v2; } small_reflector;

// The first column of (H - s)(H - t) + g^2, over a number that keeps it from underflowing. `shifts` holds s, t and g.
static void first_bulge(T* x, local const T* H, global const T* shifts) {
  const T a = H[0], c = H[1], b = H[PITCH], d = H[PITCH + 1], s = shifts[0], t = shifts[1], g = shifts[2];
  const REAL scale = scale_for(largest_part(a - t) + largest_part(c) + largest_part(g));
  x[0] = MULTIPLY(a - s, (a - t) * scale) + MULTIPLY(g, g * scale) + MULTIPLY(b, c * scale);
  x[1] = MULTIPLY((a - s) + (d - t), c * scale);
  x[2] = MULTIPLY(H[PITCH + 2], c * scale);
}

// Multiplies the row of three entries, `step` apart, by the reflector.
static inline __attribute__((always_inline)) void reflect(local T* x, int step, small_reflector q) {
  const T x0 = x[0], x1 = x[step], x2 = x[2 * step];
  const T share = MULTIPLY(q.tau, plus_product(plus_product(x0, x1, q.v1), x2, q.v2));
  x[0] = x0 - share;
  x[step] = minus_product(x1, share, conjugated(q.v1));
  x[2 * step] = minus_product(x2, share, conjugated(q.v2));
}

KERNEL chase_bulges(global T* A, window a, global T* transformation, global const T* shifts, int count, int first_time, int end_time) {
  // A row and a column of zeros let a bulge's last step be like the others.
  local T H[PITCH * PITCH], U[PITCH * PITCH];
  local small_reflector reflectors[VARIANT];
  const int size = VARYING((int)a.rows);
  count = VARYING(count), first_time = VARYING(first_time);
  for (int e = ITEM; e < VARYING(PITCH * PITCH); e += GROUP) H[e] = 0, U[e] = FROM_REAL(e % (PITCH + 1) == 0 ? 1 : 0);
  SYNC;
  EACH_ENTRY H[i + j * PITCH] = ENTRY(A, a, i, j);
  SYNC;
  ROLLED for (int time = first_time; time < end_time; ++time) {
    ROLLED for (int b = ITEM, k = time - 3 * b; b < count; b += GROUP, k = time - 3 * b) if (IS_UNDER_WAY(k)) {
      local T* const bulge = H + k + max(k - 1, 0) * PITCH;
      T x[3] = {bulge[0], bulge[1], bulge[2]};
      if (k == 0) first_bulge(x, H, shifts + 3 * b);
      const REAL scale = scale_for(fmax(largest_part(x[0]), fmax(largest_part(x[1]), largest_part(x[2]))));
      const reflector h = make_reflector(x[0], squared_modulus(x[1] * scale) + squared_modulus(x[2] * scale), scale);
      const small_reflector q = {h.tau, reflector_entry(x[1], h), reflector_entry(x[2], h)};
      reflectors[b] = q;
      if (k > 0) bulge[0] = FROM_REAL(h.beta), bulge[1] = bulge[2] = 0;
    }
    SYNC;
    EACH_BULGE {
      const small_reflector q = reflectors[b], adjoint = {conjugated(q.tau), conjugated(q.v1), conjugated(q.v2)};
      EACH_SHARE(j, k, size) reflect(H + k + j * PITCH, 1, adjoint);
      // Each bulge before this one has added two subdiagonals to U.
      EACH_SHARE(i, max(first_time - 3 * b, 0), min(size, k + 3 + 2 * b)) reflect(U + i + k * PITCH, PITCH, q);
    }
    SYNC;
    EACH_BULGE {
      const small_reflector q = reflectors[b];
      EACH_SHARE(i, 0, min(size, k + 4)) reflect(H + i + k * PITCH, PITCH, q);
    }
    SYNC;
  }
  EACH_ENTRY ENTRY(A, a, i, j) = H[i + j * PITCH], transformation[i + j * size] = U[i + j * PITCH];
})cl",
                                                             &team_functions};

/// The longest chain whose window fits the device's local memory.
class bulge_chain {
 public:
  explicit bulge_chain(const view& like)
      : context_(like.memory.context()), device_(device_specific::profile_of(context_)) {
    const auto bytes = [&] {
      return (2 * (window_size() + 1) * (window_size() + 1) + 3 * length_) * size_of(like.type);
    };
    for (length_ = device_.is_cpu() ? 12 : 16; length_ > 1 && bytes() + 1024 > device_.local_bytes;) --length_;
  }

  std::size_t length() const { return length_; }
  std::size_t window_size() const { return 6 * length_ + 4; }

  /// Takes the steps from `first_time` to before `end_time` within the window H, and returns their transformation. The
  /// times count from the window's top. `shifts` has a column (s, t, g) for each bulge.
  view chase(const view& H, const view& shifts, std::size_t first_time, std::size_t end_time) const {
    view U = new_columns(H, H.extent.rows, H.extent.rows);
    launch(context_, bulge_chase, "chase_bulges", H.type, 1,
           {H.memory, kernel_window(H), U.memory, shifts.memory, static_cast<cl_int>(shifts.extent.cols),
            static_cast<cl_int>(first_time), static_cast<cl_int>(end_time)},
           lone_group(device_, length_, 512));
    return U;
  }

 private:
  context context_;
  device_specific::profile device_;
  std::size_t length_ = 1;
};

}  // namespace danube::detail::spectral
DANUBE_COLD_END
