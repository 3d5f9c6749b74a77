// The seeds and the random choices of property tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace seeded {

/// The first `usual_count` seeds, unless `DANUBE_TEST_SEEDS=first-last` asks for others.
inline std::vector<unsigned> seeds(unsigned usual_count) {
  unsigned first = 0, last = usual_count - 1;
  if (const char* wanted = std::getenv("DANUBE_TEST_SEEDS")) {
    std::istringstream range(wanted);
    if (!(range >> first) || range.get() != '-' || !(range >> last) || !range.eof() || last < first) {
      throw std::invalid_argument("DANUBE_TEST_SEEDS must be a range such as 100-199, or 7-7 for one seed");
    }
  }
  std::vector<unsigned> all(last - first + std::size_t{1});
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// Choices that are the same with every standard library, and quick without optimisation.
class dice {
 public:
  explicit dice(std::uint64_t seed) : state_(seed * 0x9e3779b97f4a7c15U + 1) {}

  std::size_t below(std::size_t count) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::size_t>((state_ >> 32U) * count >> 32U);
  }
  std::size_t between(std::size_t low, std::size_t high) { return low + below(high - low + 1); }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (std::size_t left = values.size(); left > 1; --left) std::swap(values[left - 1], values[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace seeded
