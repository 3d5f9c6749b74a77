// The settings of threshold ILU.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/preconditioners/ilu0.hpp"
#include "danube/preconditioners/threshold_lu.hpp"

DANUBE_COLD_BEGIN
namespace danube::linalg {

class ilut_tag : public danube::detail::triangular_solve_options {
 public:
  ilut_tag(unsigned entries_per_row = 20, double drop_tolerance = 1e-4, bool with_level_scheduling = false)
      : level_scheduling_(with_level_scheduling) {
    set_entries_per_row(entries_per_row);
    set_drop_tolerance(drop_tolerance);
  }

  /// The most in a row of L, and in one of U, without the diagonal.
  unsigned get_entries_per_row() const { return static_cast<unsigned>(rule_.entries_per_row); }
  void set_entries_per_row(unsigned count) { rule_.entries_per_row = count; }

  /// Relative to the 2-norm of the row of A.
  double get_drop_tolerance() const { return rule_.drop_tolerance; }
  void set_drop_tolerance(double tolerance) {
    if (!(tolerance >= 0)) danube::detail::fail<std::invalid_argument>("a drop tolerance cannot be negative or NaN");
    rule_.drop_tolerance = tolerance;
  }

  /// Has no effect: substitution is scheduled wherever that pays.
  bool use_level_scheduling() const { return level_scheduling_; }
  void use_level_scheduling(bool use) { level_scheduling_ = use; }

  /// Columns are exchanged where the pivot is below this times the largest entry of its row; 0 at first.
  double pivot_threshold() const { return rule_.pivot_threshold; }
  void pivot_threshold(double threshold) {
    if (!(threshold >= 0 && threshold <= 1))
      danube::detail::fail<std::invalid_argument>("a pivot threshold must be from 0 to 1");
    rule_.pivot_threshold = threshold;
  }

  /// The most entries in both factors together, of which the diagonal is always kept.
  std::size_t max_entries() const { return rule_.max_entries; }
  void max_entries(std::size_t count) { rule_.max_entries = count; }

  /// Whether A first gets large entries on its diagonal, equilibration and a fill-reducing order.
  bool rearranges() const { return rearranges_; }
  void rearranges(bool wanted) { rearranges_ = wanted; }

  // For the library
  const danube::detail::threshold_rule& rule() const { return rule_; }

 private:
  danube::detail::threshold_rule rule_;
  bool level_scheduling_, rearranges_ = false;
};

}  // namespace danube::linalg
DANUBE_COLD_END
