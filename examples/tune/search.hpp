// The search for one template's parameters: a climb from the present ones over random neighbours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <vector>

#include "danube/tools/timer.hpp"
#include "trial.hpp"

namespace tune {

/// An entry of the profile.
struct slot {
  expression_type kind;
  element_type type;
  device::product_shape shape;
};

inline double seconds_per_run(const trial& work, const template_parameters& given, int runs) {
  danube::backend::finish();
  const danube::tools::timer clock;
  for (int run = 0; run < runs; ++run) work.run(given);
  danube::backend::finish();
  return clock.get() / runs;
}

/// The side, up to 4096, of the first square product that takes the device two milliseconds.
inline std::size_t telling_size(element_type type) {
  const danube::ocl::device& target = danube::ocl::current_device();
  const auto given = device::builtin_database::for_product(target, device::MATRIX_PRODUCT_NN_TYPE, type, {});
  std::size_t size = 128;
  for (; size < 4096 && 64 * size * size * size_of(type) < target.global_mem_size(); size *= 2) {
    const trial work(device::MATRIX_PRODUCT_NN_TYPE, type, {size, size, size});
    work.run(given);
    if (std::min(seconds_per_run(work, given, 1), seconds_per_run(work, given, 1)) > 2e-3) break;
  }
  return size;
}

class search {
 public:
  search(slot tuned, const template_parameters& start, std::size_t size)
      : slot_(tuned), work_(tuned.kind, tuned.type, sizes_for(tuned, size)), first_(start), best_(start), seen_{start} {
    work_.run(start);
    runs_ = static_cast<int>(std::clamp(3e-3 / seconds_per_run(work_, start, 1), 1.0, 200.0));
    seconds_ = std::min(seconds_per_run(work_, start, runs_), seconds_per_run(work_, start, runs_));
  }

  const template_parameters& best() const { return best_; }
  std::size_t tried() const { return seen_.size() - 1; }
  std::size_t failed() const { return failed_; }
  double seconds() const { return seconds_; }
  /// How many times as fast the best parameters are as the first.
  double gain() const { return best_ == first_ ? 1 : race(best_, first_).second / race(best_, first_).first; }

  /// Adopts the candidate if it is valid, right and clearly faster.
  void consider(const template_parameters& candidate) {
    if (!is_new_and_valid(candidate)) return;
    seen_.push_back(candidate);
    try {
      if (!work_.is_right_with(candidate)) {
        ++failed_;
      } else if (seconds_per_run(work_, candidate, runs_) < 1.2 * seconds_ && wins(candidate) && wins(candidate)) {
        if (handles_edges(candidate)) {
          best_ = candidate;
          seconds_ = race(best_, best_).first;
        } else {
          ++failed_;
        }
      }
    } catch (const danube::ocl::error&) {  // the driver cannot build or launch it
      ++failed_;
    }
  }

  /// Nothing once no untried neighbour turns up.
  std::optional<template_parameters> neighbour() {
    for (int attempt = 0; attempt < 2000; ++attempt) {
      template_parameters candidate = best_;
      for (auto changes = 1 + random_() % 3; changes > 0; --changes) change(candidate);
      if (is_new_and_valid(candidate) && suits_shape(candidate)) return candidate;
    }
    return std::nullopt;
  }

 private:
  static sizes sizes_for(slot tuned, std::size_t size) {
    if (!device::is_matrix_product(tuned.kind))
      return {std::max<std::size_t>(size, 2048), std::max<std::size_t>(size, 2048), 1};
    const std::size_t medium = std::max<std::size_t>(size / 4, 96), small = std::max<std::size_t>(size / 8, 64);
    const sizes by_shape[] = {
        {size, size, size}, {medium, medium, medium}, {small, small, small}, {size, 16, size}, {16, size, size}};
    return by_shape[static_cast<std::size_t>(tuned.shape)];
  }

  bool is_new_and_valid(const template_parameters& candidate) const {
    return std::find(seen_.begin(), seen_.end(), candidate) == seen_.end() &&
           reason_to_refuse(target_, slot_.kind, slot_.type, candidate) == nullptr;
  }

  // The shapes of a GPU's products must stay apart, or sizes between the timed ones would lose theirs.
  bool suits_shape(const template_parameters& candidate) const {
    if (!device::is_matrix_product(slot_.kind) || is_cpu_) return true;
    const auto usual = device::builtin_database::for_product(target_, slot_.kind, slot_.type, slot_.shape);
    const auto is_near = [](std::size_t a, std::size_t b) { return a <= 2 * b && b <= 2 * a; };
    return is_near(candidate.rows(), usual.rows()) && is_near(candidate.cols(), usual.cols());
  }

  void change(template_parameters& given) {
    const bool up = random_() % 2 == 0, is_product = device::is_matrix_product(slot_.kind);
    const auto rescale = [](std::uint32_t& size, bool larger) { size = larger ? 2 * size : size / 2; };
    const auto step = [&](std::uint32_t& size, std::uint32_t by) { size = up ? size + by : size - by; };
    std::vector<std::function<void()>> changes;
    if (slot_.kind != device::SCALAR_AXPY_TYPE) changes.emplace_back([&] { rescale(given.tile_0, up); });
    if (is_product || !is_cpu_) changes.emplace_back([&] { rescale(given.local_size_0, up); });
    if (is_product || (!is_cpu_ && slot_.kind >= device::VECTOR_AXPY_TYPE && slot_.kind <= device::REDUCTION_TYPE)) {
      changes.emplace_back([&] { rescale(given.depth, up); });
    }
    if (slot_.kind >= device::REDUCTION_TYPE || is_cpu_)
      changes.emplace_back([&] { rescale(given.groups_per_unit, up); });
    if (is_product) {
      changes.emplace_back([&] { rescale(given.local_size_1, up); });
      changes.emplace_back([&] { rescale(given.simd_width, up); });
      changes.emplace_back([&] { rescale(given.tile_1, up); });
    }
    if (is_product && is_cpu_) {
      changes.emplace_back([&] { step(given.tile_0, given.simd_width); });
      changes.emplace_back([&] { step(given.tile_1, 2); });
    } else if (is_product) {
      changes.emplace_back([&] { rescale(given.local_size_0, up), rescale(given.tile_0, !up); });
      changes.emplace_back([&] { rescale(given.local_size_1, up), rescale(given.tile_1, !up); });
      changes.emplace_back([&] { given.tensor_depth = static_cast<std::uint32_t>(random_() % 3 * 4); });
      changes.emplace_back([&] {
        given.fetching_policy = static_cast<device::fetching_policy_type>(random_() % 3);
        given.stages = given.fetching_policy + 1 + (given.fetching_policy == device::FETCH_ASYNC && up ? 1U : 0U);
      });
    }
    changes[random_() % changes.size()]();
  }

  /// The best times of two parameter sets that take turns, so that a change of clock rate or load meets both.
  std::pair<double, double> race(const template_parameters& one, const template_parameters& other) const {
    std::pair<double, double> seconds(INFINITY, INFINITY);
    for (int turn = 0; turn < 3; ++turn) {
      seconds.first = std::min(seconds.first, seconds_per_run(work_, one, runs_));
      seconds.second = std::min(seconds.second, seconds_per_run(work_, other, runs_));
    }
    return seconds;
  }

  bool wins(const template_parameters& candidate) const {
    const auto [own, other] = race(candidate, best_);
    return own < 0.98 * other;
  }

  // Ragged tiles with and without alignment, and sums that are cut into parts.
  bool handles_edges(const template_parameters& candidate) const {
    const sizes awkward[] = {{528, 272, 80}, {131, 77, 53}, {32, 16, 8208}};
    return std::all_of(std::begin(awkward), std::end(awkward),
                       [&](sizes size) { return trial(slot_.kind, slot_.type, size, true).is_right_with(candidate); });
  }

  danube::ocl::device target_ = danube::ocl::current_device();
  bool is_cpu_ = device::choose_profile(target_).is_cpu();
  slot slot_;
  trial work_;
  template_parameters first_, best_;
  std::vector<template_parameters> seen_;
  std::size_t failed_ = 0;
  int runs_ = 1;
  double seconds_ = 0;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace tune
