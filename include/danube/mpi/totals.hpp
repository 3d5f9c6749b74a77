// A rank's share of a reduction. Each says how it is merged, so that one all-reduce serves any mixture of them.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>

#include "danube/mpi/api.hpp"
#include "danube/scheduler/operation.hpp"
#include "danube/support/numbers.hpp"

namespace danube::mpi::detail {

/// Kernels write `value` and `position` in an array of these.
struct total {
  /// The code of a total that met one of another kind.
  static constexpr scheduler::op mismatched = scheduler::op::store;

  alignas(8) unsigned char value[16] = {};
  std::int64_t position = 0;  ///< For `op::index_of_max`.
  /// A reduction, or `op::view` for a total that only makes the ranks meet.
  scheduler::op code = scheduler::op::view;
  element_type type = element_type::i64;  ///< Integers have 64 bits.

  template <class T>
  static total of(scheduler::op code, T number) {
    total made{{}, 0, code, element_type_of<T>()};
    std::memcpy(made.value, &number, sizeof number);
    return made;
  }

  template <class T>
  T as() const {
    T number;
    std::memcpy(static_cast<void*>(&number), value, sizeof number);
    return number;
  }
};
static_assert(sizeof(total) == 32, "offsets of every element type must fit the stride");

/// As in a kernel, a NaN wins every comparison and the first of equal entries has the position.
template <class T>
total merged_as(const total& lower, const total& higher) {
  using scheduler::op;
  const T a = lower.as<T>(), b = higher.as<T>();
  if constexpr (std::is_integral_v<T>) {
    if (lower.code == op::sum)
      return total::of(op::sum, static_cast<T>(lower.as<std::uint64_t>() + higher.as<std::uint64_t>()));
  }
  if constexpr (is_complex_v<T>) {
    return total::of(op::sum, a + b);
  } else {
    if (lower.code == op::sum) return total::of(op::sum, a + b);
    if (std::isnan(a)) return lower;
    if (std::isnan(b)) return higher;
    if (lower.code == op::norm_2) return total::of(op::norm_2, static_cast<T>(std::hypot(a, b)));
    return (lower.code == op::min ? b < a : b > a) ? higher : lower;
  }
}

/// `lower` stands for lower ranks than `higher`.
inline total merged(const total& lower, const total& higher) {
  if (lower.code != higher.code || lower.type != higher.type) return {{}, 0, total::mismatched};
  if (!scheduler::is_reduction(lower.code)) return lower;
  switch (lower.type) {
    case element_type::i64: return merged_as<std::int64_t>(lower, higher);
    case element_type::f32: return merged_as<float>(lower, higher);
    case element_type::f64: return merged_as<double>(lower, higher);
    case element_type::c32: return merged_as<std::complex<float>>(lower, higher);
    case element_type::c64: return merged_as<std::complex<double>>(lower, higher);
    default: return merged_as<std::uint64_t>(lower, higher);
  }
}

/// An `MPI_User_function`.
inline void merge_totals(void* lower, void* higher, int* count, MPI_Datatype* /*type*/) {
  for (int k = 0; k < *count; ++k)
    static_cast<total*>(higher)[k] = merged(static_cast<total*>(lower)[k], static_cast<total*>(higher)[k]);
}

}  // namespace danube::mpi::detail
