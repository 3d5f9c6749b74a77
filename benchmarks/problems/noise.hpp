// Reproducible numbers that depend only on their index, so that any core can produce any part of a problem.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "problems/parallel.hpp"

namespace bench {

/// Uniform on [0, 1), by a SplitMix64-style scramble of the key.
inline double noise(std::uint64_t key) {
  key ^= key >> 30;
  key *= 0xBF58476D1CE4E5B9;
  key += 0x9E3779B97F4A7C15;
  key ^= key >> 27;
  key *= 0x94D049BB133111EB;
  key ^= key >> 31;
  return static_cast<double>(key >> 11) * 0x1p-53;
}

/// The same number for (i, j) as for (j, i), among n nodes.
inline double edge_noise(std::uint64_t i, std::uint64_t j, std::uint64_t n) {
  return noise(i < j ? i * n + j : j * n + i);
}

/// Uniform on [-0.25, 0.75). Different streams are independent.
inline std::vector<double> noise_vector(std::size_t n, std::uint64_t stream = 1) {
  std::vector<double> entries(n);
  parallel_for(n, [&](std::size_t i) { entries[i] = noise((stream << 40) + i) - 0.25; });
  return entries;
}

}  // namespace bench
