// The residual over the iterations, on a logarithmic axis.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "options.hpp"
#include "report.hpp"
#include "svg.hpp"

namespace solve {

class convergence_plot : public svg_picture {
 public:
  convergence_plot(const options& chosen, const report& result)
      : svg_picture(bottom + 80, result.problem, subtitle(chosen, result)),
        iterations_(std::max<std::size_t>(result.iterations, 1)) {
    for (const double estimate : result.history) include(estimate);
    include(chosen.tolerance / 2);
    include(result.distance());
    draw_axes(result.slope ? "least of residual and slope" : "|b - A x| / |b|");
    line(margin, y_of(chosen.tolerance), right - margin, 0, tolerance_style);
    draw_history(result.history);
    draw_mark(x_of(result.iterations), y_of(result.distance()));

    constexpr double legend = bottom + 60;
    line(margin, legend, 24, 0, history_style);
    label(margin + 30, legend + 4, "start", "the solver's estimate");
    line(margin + 190, legend, 24, 0, tolerance_style);
    label(margin + 220, legend + 4, "start", format_number("tolerance %g", chosen.tolerance));
    draw_mark(margin + 380, legend);
    label(margin + 392, legend + 4, "start", format_number("true value for the result, %.2e", result.distance()));
  }

 private:
  static constexpr double right = width - 40, top = heading_height, bottom = 420;
  static constexpr const char* history_style =
      R"(fill="none" stroke="#1f5fa8" stroke-width="1.5" stroke-linejoin="round")";
  static constexpr const char* tolerance_style = R"(stroke="#2a8a4a" stroke-width="1.5" stroke-dasharray="6 4")";

  static std::string subtitle(const options& chosen, const report& result) {
    return danube::detail::text("$0, preconditioner $1, $2; $3 $4; $5",
                                {chosen.solver, chosen.preconditioner, chosen.precision, result.iterations,
                                 result.iterations == 1 ? "iteration" : "iterations", status_text(result)});
  }

  /// Widens the axis, unless the value can only lie on its edge.
  void include(double value) {
    if (!(value > 0) || !std::isfinite(value)) return;
    lowest_ = std::min(lowest_, static_cast<int>(std::floor(std::log10(value))));
    highest_ = std::max(highest_, static_cast<int>(std::ceil(std::log10(value))));
  }

  double x_of(std::size_t iteration) const {
    return margin + (right - margin) * static_cast<double>(iteration) / static_cast<double>(iterations_);
  }
  double y_of_power(double power) const { return top + (bottom - top) * (highest_ - power) / (highest_ - lowest_); }
  double y_of(double value) const { return std::fmin(std::fmax(y_of_power(std::log10(value)), top), bottom); }

  void draw_axes(const char* quantity) {
    constexpr const char* grid_style = R"(stroke="#e4e4e4")";
    const auto decades = static_cast<int>(tick_step(static_cast<std::size_t>(highest_ - lowest_), 12));
    for (int power = highest_ - highest_ % decades; power >= lowest_; power -= decades) {
      line(margin, y_of_power(power), right - margin, 0, grid_style);
      label(margin - 8, y_of_power(power) + 4, "end", power == 0 ? "1" : "1e" + std::to_string(power));
    }
    for (std::size_t iteration = 0; iteration <= iterations_; iteration += tick_step(iterations_, 8)) {
      line(x_of(iteration), top, 0, bottom - top, grid_style);
      label(x_of(iteration), bottom + 18, "middle", std::to_string(iteration));
    }
    frame(margin, top, right - margin, bottom - top);
    label((margin + right) / 2, bottom + 38, "middle", "iteration");
    add(R"svg(<text transform="translate(22 $0) rotate(-90)" text-anchor="middle">$1</text>)svg",
        {number((top + bottom) / 2), quantity});
  }

  // Of the iterations that share a pixel's width, only the extremes and the last are drawn.
  void draw_history(const std::vector<double>& history) {
    std::string points = number(x_of(0)) + ',' + number(y_of(1));
    const std::size_t group = history.size() / static_cast<std::size_t>(right - margin) + 1;
    for (std::size_t first = 0; first < history.size(); first += group) {
      const std::size_t end = std::min(first + group, history.size());
      const auto [low, high] = std::minmax_element(history.data() + first, history.data() + end);
      for (std::size_t k = first; k < end; ++k) {
        if (&history[k] == low || &history[k] == high || k + 1 == history.size())
          points += ' ' + number(x_of(k + 1)) + ',' + number(y_of(history[k]));
      }
    }
    add(R"svg(<polyline points="$0" $1/>)svg", {points, history_style});
  }

  void draw_mark(double x, double y) {
    add(R"svg(<circle cx="$0" cy="$1" r="4.5" fill="#d1410c" stroke="white"/>)svg", {number(x), number(y)});
  }

  std::size_t iterations_;
  /// The powers of ten at the ends of the axis.
  int lowest_ = -1, highest_ = 0;
};

}  // namespace solve
