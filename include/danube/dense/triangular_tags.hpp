// Which triangle of a matrix a triangular solve reads.
#pragma once

namespace danube {
namespace detail {

/// With `IsUnit` the diagonal is not read, and counts as ones.
template <bool IsLower, bool IsUnit>
struct triangular_tag {
  static constexpr bool is_lower = IsLower, is_unit = IsUnit;

  static constexpr const char* name() {
    if (IsUnit) return IsLower ? "unit_lower" : "unit_upper";
    return IsLower ? "lower" : "upper";
  }
};

}  // namespace detail

namespace linalg {

struct lower_tag : danube::detail::triangular_tag<true, false> {};
struct upper_tag : danube::detail::triangular_tag<false, false> {};
struct unit_lower_tag : danube::detail::triangular_tag<true, true> {};
struct unit_upper_tag : danube::detail::triangular_tag<false, true> {};

}  // namespace linalg
}  // namespace danube
