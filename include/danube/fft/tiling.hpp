// How a length is split into passes and a pass into stages, and how many lines a group takes, on each device.
#pragma once

#include <cstddef>
#include <cstdint>

#include "danube/device_specific/profile.hpp"
#include "danube/fft/butterfly_source.hpp"

namespace danube::detail::fourier {

/// Kernels count the points of a line, and the lines, in 32 bits.
inline constexpr std::size_t most_points = std::size_t{1} << 31U;

/// Followed by zeros.
struct factors {
  std::uint16_t values[16] = {};

  DANUBE_TRIVIAL unsigned count() const {
    unsigned used = 0;
    while (values[used] != 0) ++used;
    return used;
  }
};

/// Whether a positive length is a product of radices.
DANUBE_OUTLINE bool is_smooth(std::size_t length) {
  for (unsigned factor = 2; factor <= largest_prime_radix && length > 1; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

/// A smooth length of at least `least` and at most a quarter more. There are few of them, and so few kernels.
DANUBE_OUTLINE std::size_t padded_length(std::size_t least) {
  std::size_t unit = 1;
  while (8 * unit < least) unit *= 2;
  return unit * device_specific::divide_up(least, unit);
}

/// Writes n as `parts` factors that are at most `bound`, and prime if they exceed `most`. The largest is least.
DANUBE_COLD bool split_into(std::size_t n, unsigned parts, unsigned most, unsigned bound, std::uint16_t* found) {
  if (parts == 0) return n == 1;
  for (unsigned factor = 1; factor <= bound; ++factor) {
    if (n % factor != 0 || (factor > most && smallest_factor(factor) != factor)) continue;
    std::size_t reach = 1;
    for (unsigned part = 0; part < parts && reach < n; ++part) reach *= factor;
    if (reach < n || !split_into(n / factor, parts - 1, most, factor, found + 1)) continue;
    *found = static_cast<std::uint16_t>(factor);
    return true;
  }
  return false;
}

/// The fewest factors of a smooth length that are prime or at most `most`, largest first and as alike as they can be.
DANUBE_COLD factors split(std::size_t length, unsigned most) {
  factors found;
  const unsigned bound = most > largest_prime_radix ? most : largest_prime_radix;
  for (unsigned parts = 1; !split_into(length, parts, most, bound, found.values);) ++parts;
  return found;
}

/// The lines that a group holds in local memory, `lanes` of them to a slot.
struct tile {
  std::uint16_t lanes, slots;
  std::uint16_t pitch;  ///< From one slot to the next.
  std::uint16_t group_size;
};

/// The sizes that suit a device and a complex type.
class tiling {
 public:
  DANUBE_COLD tiling(const context& ctx, element_type type)
      : device_(device_specific::profile_of(ctx)), point_bytes_(static_cast<unsigned>(size_of(type))) {
    const std::size_t usable = device_.shape == device_specific::kernel_shape::gpu ? 36 << 10 : 272 << 10;
    local_bytes_ = static_cast<unsigned>(device_.local_bytes < usable ? device_.local_bytes : usable);
    lanes_ = device_.is_cpu() ? burst_bytes / point_bytes_ : 1;
  }

  /// The lengths of the passes over memory. Lines whose points lie apart must be taken several at a time.
  DANUBE_COLD factors passes(std::size_t length, bool is_contiguous) const {
    if (is_contiguous && length <= longest(lanes_ * point_bytes_, 16384)) return split(length, 16384);
    const factors usual = split(length, longest(burst_bytes, 1024));
    if (!is_nvidia()) return usual;
    // On an H100 it pays to save a pass by moving half a burst at a time, unless that takes five stages.
    const factors fewer = split(length, longest(burst_bytes / 2, 4096));
    for (unsigned i = 0; i < fewer.count(); ++i) {
      if (stages(fewer.values[i], false).count() > 4) return usual;
    }
    return fewer;
  }

  /// The radices of a pass. So that a GPU reads whole bursts, several items share a short contiguous line; where one
  /// butterfly takes it all, stages of radix 1 copy it in and out.
  DANUBE_COLD factors stages(unsigned length, bool is_contiguous) const {
    if (device_.is_cpu()) return split(length, 8);
    const factors radices = split(length, !is_contiguous || length > 32 ? 16 : length > 16 ? 8 : 4);
    return is_contiguous && length > 2 && radices.count() == 1 ? factors{{1, radices.values[0], 1}} : radices;
  }

  /// `across` says that neighbouring items read or write neighbouring lines. The passes of a convolution compute more,
  /// and do better in smaller tiles.
  DANUBE_OUTLINE tile tile_for(unsigned length, unsigned first_radix, std::size_t lines, bool across,
                               bool convolves) const {
    const unsigned fewest = across ? burst_bytes / point_bytes_ : lanes_;
    unsigned width = across ? 4 * fewest : fewest;
    while (2 * width * length <= 2048) width *= 2;
    const unsigned ample_bytes = device_.is_cpu() ? local_bytes_ : (convolves ? 32U : 64U) << 10U;
    const std::size_t busy_groups = device_.is_cpu() ? 1 : 2 * device_.compute_units;
    while (width > fewest && (width * length * point_bytes_ > ample_bytes || lines < width * busy_groups)) width /= 2;
    for (;; width /= 2) {
      const unsigned slots = width / lanes_, pitch = pitch_for(length, first_radix, slots, across);
      const unsigned bytes = width * pitch * point_bytes_;
      if (slots > 1 && bytes > local_bytes_) continue;
      // There are registers for a group of twice the size if it works in float, or has a compute unit to itself.
      const bool is_large = is_nvidia() && first_radix <= 16 && (point_bytes_ == 8 || bytes > 112 << 10);
      return {static_cast<std::uint16_t>(lanes_), static_cast<std::uint16_t>(slots), static_cast<std::uint16_t>(pitch),
              static_cast<std::uint16_t>(group_size_for(slots * length / first_radix, is_large))};
    }
  }

  /// A slot has a gap after each of the first stage's parts, if that makes their distance odd.
  static constexpr unsigned gap(unsigned length, unsigned first_radix) { return 1 - length / first_radix % 2; }

  bool is_nvidia() const { return device_.shape == device_specific::kernel_shape::nvidia; }

  std::size_t groups_for(std::size_t tiles) const {
    return device_.is_cpu() && tiles > device_.resident_groups() ? device_.resident_groups() : tiles;
  }

 private:
  /// The least that is worth moving in one piece, and a CPU's vector.
  static constexpr unsigned burst_bytes = 64;
  static constexpr unsigned most_padding = 64;

  DANUBE_COLD unsigned longest(unsigned slot_bytes, unsigned at_most) const {
    const unsigned room = local_bytes_ / slot_bytes;
    return room < 2 * most_padding ? most_padding : room - most_padding < at_most ? room - most_padding : at_most;
  }

  // Neighbouring slots start in different banks.
  unsigned pitch_for(unsigned length, unsigned first_radix, unsigned slots, bool across) const {
    unsigned pitch = length + first_radix * gap(length, first_radix);
    const unsigned banks = 128 / point_bytes_, apart = slots < banks ? banks / slots : 1;
    while (across && pitch % (2 * apart) != apart) ++pitch;
    return pitch;
  }

  std::size_t group_size_for(std::size_t butterflies, bool is_large) const {
    using device_specific::divide_up;
    const std::size_t most = is_large ? 2 * device_.group_size : device_.group_size;
    const std::size_t wanted = 32 * divide_up(divide_up(butterflies, divide_up(butterflies, most)), 32);
    return wanted < most ? wanted : most;
  }

  device_specific::profile device_;
  unsigned point_bytes_, local_bytes_ = 0, lanes_ = 1;
};

}  // namespace danube::detail::fourier
