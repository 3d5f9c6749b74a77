// Where a matrix has its entries. They are counted in a bounded grid of cells, so the file is small for any matrix.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include "linear_system.hpp"
#include "svg.hpp"

namespace solve {

class sparsity_picture : public svg_picture {
 public:
  template <class T>
  explicit sparsity_picture(const linear_system<T>& system)
      : sparsity_picture(system.name, axis(system.rows, system.cols), axis(system.cols, system.rows),
                         system.entries()) {
    system.for_own_entries([&](std::size_t i, std::size_t j, T /*value*/) {
      ++counts_[system.row_number(i) / down_.per_cell * across_.cells + system.column_number(j) / across_.per_cell];
    });
    system.add_up(counts_);
    fullest_ = *std::max_element(counts_.begin(), counts_.end());
    for (std::size_t shade = 0; shade < std::size(shades); ++shade) draw_cells(shade);
    draw_axes();
    if (fullest_ > 1) draw_legend();
  }

 private:
  static constexpr const char* shades[] = {"#9cbfe3", "#5b93cc", "#2a63a5", "#0b2f5e"};
  static constexpr double top = heading_height, longest_side = 600, shortest_side = 60, least_cell = 3;

  /// The picture keeps the matrix's proportions, unless a side would get too short to see.
  struct axis {
    std::size_t size;
    double pixels;
    std::size_t per_cell, cells;

    axis(std::size_t own_size, std::size_t other_size)
        : size(own_size),
          pixels(std::clamp(longest_side * static_cast<double>(size) / static_cast<double>(other_size), shortest_side,
                            longest_side)),
          per_cell((size - 1) / static_cast<std::size_t>(pixels / least_cell) + 1),
          cells((size - 1) / per_cell + 1) {}

    double cell_pixels() const { return pixels / static_cast<double>(cells); }
    /// The middle of a row or column, counted from 1.
    double position(std::size_t index) const {
      return (static_cast<double>(index) - 0.5) / static_cast<double>(per_cell) * cell_pixels();
    }

    template <class Draw>
    void for_each_tick(Draw draw) const {
      const std::size_t step = tick_step(size, static_cast<std::size_t>(pixels / 75) + 1);
      draw(position(1), "1");
      for (std::size_t index = std::max<std::size_t>(step, 2); index <= size; index += step)
        draw(position(index), std::to_string(index));
    }
  };

  sparsity_picture(const std::string& name, const axis& down, const axis& across, std::size_t entries)
      : svg_picture(top + down.pixels + 60, name, subtitle(down, across, entries)),
        down_(down),
        across_(across),
        counts_(down.cells * across.cells) {}

  static std::string subtitle(const axis& down, const axis& across, std::size_t entries) {
    const bool is_binned = down.per_cell > 1 || across.per_cell > 1;
    return danube::detail::text(is_binned ? "$0 x $1, $2 entries; a cell covers $3 x $4" : "$0 x $1, $2 entries",
                                {down.size, across.size, entries, down.per_cell, across.per_cell});
  }

  /// The least count of a shade. They rise geometrically up to the fullest cell, which has the darkest shade.
  std::size_t threshold(std::size_t shade) const {
    if (shade == std::size(shades)) return fullest_ + 1;
    const double exponent = static_cast<double>(shade) / static_cast<double>(std::size(shades));
    return static_cast<std::size_t>(
        std::ceil(std::pow(static_cast<double>(std::max<std::size_t>(fullest_, 1)), exponent)));
  }

  // Each run of cells in a row is a stroke, one cell thick.
  void draw_cells(std::size_t shade) {
    const std::size_t least = threshold(shade), beyond = threshold(shade + 1);
    const auto has_shade = [&](std::size_t count) { return count >= least && count < beyond; };
    std::string path;
    for (std::size_t i = 0; i < down_.cells; ++i) {
      const std::size_t *const row = counts_.data() + i * across_.cells, *const end = row + across_.cells;
      const std::size_t* pen = row;
      for (const std::size_t* run = row; (run = std::find_if(pen, end, has_shade)) != end;) {
        const std::size_t* const run_end = std::find_if_not(run, end, has_shade);
        path += danube::detail::text(pen == row ? "M$0 $2.5h$1" : "m$0 0h$1", {run - pen, run_end - run, i});
        pen = run_end;
      }
    }
    if (path.empty()) return;
    add(R"svg(<path transform="translate($0 $1) scale($2 $3)" stroke="$4" shape-rendering="crispEdges" d="$5"/>)svg",
        {number(margin), number(top), number(across_.cell_pixels()), number(down_.cell_pixels()), shades[shade], path});
  }

  void draw_axes() {
    constexpr const char* tick_style = R"(stroke="#888")";
    frame(margin, top, across_.pixels, down_.pixels);
    down_.for_each_tick([&](double at, const std::string& index) {
      line(margin, top + at, -4, 0, tick_style);
      label(margin - 8, top + at + 4, "end", index);
    });
    across_.for_each_tick([&](double at, const std::string& index) {
      line(margin + at, top + down_.pixels, 0, 4, tick_style);
      label(margin + at, top + down_.pixels + 18, "middle", index);
    });
  }

  void draw_legend() {
    const double y = top + down_.pixels + 42;
    label(margin, y + 4, "start", "entries in a cell:");
    double x = margin + 110;
    for (std::size_t shade = 0; shade < std::size(shades); ++shade) {
      const std::size_t least = threshold(shade), most = threshold(shade + 1) - 1;
      if (least > most) continue;
      add(R"svg(<path d="M$0 $1h12" stroke="$2" stroke-width="12"/>)svg", {number(x), number(y), shades[shade]});
      label(x + 16, y + 4, "start", danube::detail::text(least == most ? "$0" : "$0 to $1", {least, most}));
      x += 125;
    }
  }

  axis down_, across_;
  std::vector<std::size_t> counts_;
  std::size_t fullest_ = 0;
};

}  // namespace solve
