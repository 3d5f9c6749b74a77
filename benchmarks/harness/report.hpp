// Prints the figures as a Markdown table that also reads well in a terminal, each row as soon as it is known.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "harness/contestants.hpp"
#include "harness/measurement.hpp"

namespace bench {

class report {
 public:
  /// Prints the device, the legend and the column titles. `bandwidth` is in bytes per second.
  report(const line_up& contestants, double bandwidth, std::size_t longest_row_name);

  /// One figure for each library that is present.
  void print_row(const std::string& name, const std::vector<measurement>& figures) const;

 private:
  std::string cell(const measurement& figure, const measurement* baseline) const;
  std::string notes(const std::vector<measurement>& figures) const;
  void print_line(const std::vector<std::string>& cells, char fill = ' ') const;

  double bandwidth_;
  std::vector<std::string> libraries_;
  std::vector<std::size_t> widths_;
};

}  // namespace bench
