// Random numbers for tests and examples. They come from std::rand, so std::srand makes them repeat.
#pragma once

#include <cmath>
#include <cstdlib>

namespace danube::tools {

/// Uniform on [0, 1].
template <class T>
class uniform_random_numbers {
 public:
  T operator()() const { return static_cast<T>(std::rand() / static_cast<double>(RAND_MAX)); }
};

/// Normally distributed, by the transform of Box and Muller.
template <class T>
class normal_random_numbers {
 public:
  normal_random_numbers(T mean = 0, T sigma = 1) : mean_(mean), sigma_(sigma) {}

  T operator()() const {
    constexpr double two_pi = 6.283185307179586;
    const double radius = std::sqrt(-2 * std::log(open_uniform()));
    const double standard = radius * std::cos(two_pi * open_uniform());
    return static_cast<T>(static_cast<double>(mean_) + static_cast<double>(sigma_) * standard);
  }

 private:
  /// Uniform on (0, 1), where the logarithm is finite.
  static double open_uniform() { return (std::rand() + 0.5) / (RAND_MAX + 1.0); }

  T mean_;
  T sigma_;
};

}  // namespace danube::tools
