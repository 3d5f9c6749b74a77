#include "harness/report.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

constexpr int time_width = 9, share_width = 4, ratio_width = 6;

std::string fixed(double value, int decimals, int width) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << std::setw(width) << value;
  return text.str();
}

/// At least three significant digits, without an exponent.
std::string rounded(double value, int width) {
  return fixed(value, std::max(0, 2 - static_cast<int>(std::floor(std::log10(value)))), width);
}

}  // namespace

report::report(const line_up& contestants, double bandwidth, std::size_t longest_row_name)
    : bandwidth_(bandwidth), widths_{longest_row_name} {
  std::cout << "Device: " << contestants.device.name << "\nBandwidth: " << rounded(bandwidth / 1e9, 0)
            << " GB/s (triad in plain OpenCL)\n";
  for (const std::string& absentee : contestants.absent) std::cout << "Absent: " << absentee << '\n';
  std::cout << "Cells: milliseconds, share of that bandwidth, and time relative to " << contestants.present.front().name
            << ". Every result is checked on the host.\n"
            << byte_model << '\n';

  std::vector<std::string> titles{"work"};
  for (const contestant& next : contestants.present) {
    widths_.push_back(time_width + share_width + 2 + (libraries_.empty() ? 0 : ratio_width + 2));
    libraries_.push_back(next.name);
    titles.push_back(next.name);
  }
  titles.emplace_back("iterations and true residual, packing, faults");
  widths_.push_back(0);
  print_line(titles);
  std::vector<std::string> rules(titles.size(), "---");
  print_line(rules, '-');
}

void report::print_row(const std::string& name, const std::vector<measurement>& figures) const {
  std::vector<std::string> cells{name};
  for (const measurement& figure : figures)
    cells.push_back(cell(figure, &figure == &figures.front() ? nullptr : &figures.front()));
  cells.push_back(notes(figures));
  print_line(cells);
}

std::string report::cell(const measurement& figure, const measurement* baseline) const {
  if (!figure.timed()) return "";
  const std::string share = fixed(100 * figure.bytes / figure.seconds / bandwidth_, 0, share_width) + '%';
  std::string text =
      rounded(1e3 * figure.seconds, time_width) + ' ' + (figure.bytes > 0 ? share : std::string(share.size(), ' '));
  if (baseline != nullptr && baseline->timed())
    text += ' ' + fixed(figure.seconds / baseline->seconds, 2, ratio_width) + 'x';
  return text;
}

std::string report::notes(const std::vector<measurement>& figures) const {
  std::ostringstream text;
  const auto next_note = [&]() -> std::ostream& { return text << (text.tellp() > 0 ? "; " : ""); };
  for (const measurement& figure : figures)
    if (figure.iterations > 0)
      next_note() << figure.iterations << ' ' << std::scientific << std::setprecision(2) << figure.result.residual;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const measurement& figure = figures[i];
    if (const packing_cost& cost = figure.packed; !cost.layout.empty()) {
      next_note() << cost.layout << ", " << fixed(cost.seconds / cost.plain_product_seconds, 1, 0) << " products of "
                  << rounded(1e3 * cost.plain_product_seconds, 0) << " ms, " << fixed(cost.bytes_over_csr, 2, 0)
                  << "x memory";
    }
    if (!figure.faulty()) continue;
    next_note() << libraries_[i];
    if (!figure.error.empty())
      text << " FAILED: " << figure.error.substr(0, figure.error.find('\n'));
    else
      text << (figure.iterations > 0 ? " MISSED THE TOLERANCE" : " IS WRONG");
  }
  return text.str();
}

void report::print_line(const std::vector<std::string>& cells, char fill) const {
  for (std::size_t i = 0; i < cells.size(); ++i)
    std::cout << "| " << std::left << std::setfill(fill) << std::setw(static_cast<int>(widths_[i])) << cells[i] << ' ';
  std::cout << '|' << std::endl;
}

}  // namespace bench
