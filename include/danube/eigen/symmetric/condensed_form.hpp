// The Householder reductions of a Hermitian matrix to a real tridiagonal one, and of a square to a real bidiagonal one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/dense/gemm.hpp"
#include "danube/eigen/symmetric/divide_and_conquer.hpp"
#include "danube/eigen/symmetric/reduction_step.hpp"
#include "danube/expressions/evaluate.hpp"

namespace danube::detail {

/// The matrix is Q T Q^H with T tridiagonal, or Q B P^H with B upper bidiagonal.
struct condensed_form {
  std::vector<double> diagonal, off_diagonal;
  /// Both as in LAPACK. Q's reflectors are the columns below the condensed matrix, and P's the rows beside it, without
  /// conjugation. Empty unless they were asked for.
  scheduler::view reflectors, left_taus, right_taus;
};

/// `count` entries of a vector, `step` apart from `first` on.
inline scheduler::view every(const scheduler::view& of, std::size_t step, std::size_t first, std::size_t count) {
  return of.mapped({scheduler::shape::of_vector(count), {first, step, 0}, {}});
}

/// The square of zeros, by columns, in whose top left corner `condense` takes a matrix.
DANUBE_COLD scheduler::view padded_square(const scheduler::view& like, std::size_t size) {
  const context ctx = like.memory.context().opencl_context();
  const std::size_t padded = device_specific::divide_up(size, team_size) * team_size;
  return allocate_zeros(like.type, scheduler::shape::of_matrix(padded, padded), ctx, true);
}

/// Divides the steps of a reduction into tiles, and lays out their workspace: two pairs of panels, then the results of
/// the even and of the odd steps. Smaller tiles fill more of the device, but each computes its stretches of x anew.
class reduction_layout {
 public:
  DANUBE_COLD reduction_layout(const device_specific::profile& device, std::size_t padded_size, bool is_hermitian)
      : size_(padded_size),
        smallest_tile_(has_lone_items(device) ? 128 : team_size),
        largest_tile_(has_lone_items(device) ? 512 : device.group_size),
        wanted_groups_(std::max<std::size_t>(2 * device.compute_units, 9)),
        is_hermitian_(is_hermitian),
        most_bands_(device_specific::divide_up(size_, largest_tile_)) {
    while (groups(most_bands_ + 1) <= wanted_groups_) ++most_bands_;
    if (entries() > INT32_MAX) fail<std::length_error>("a matrix of $0 rows is too large to reduce", {size_});
  }

  std::size_t entries() const { return start_of_results(2); }
  std::int32_t panel(std::size_t pair, bool is_right) const {
    return narrow((2 * pair + (is_right ? 1 : 0)) * reduction_panel_width * size_);
  }

  /// For the step `number`, whose x begins at `pivot`.
  DANUBE_OUTLINE step_results results(std::size_t number, std::size_t pivot) const {
    using device_specific::divide_up;
    const std::size_t origin = std::min(pivot / team_size * team_size, size_ - team_size);
    std::size_t tile = smallest_tile_;
    while (tile < largest_tile_ && groups(divide_up(size_ - origin, tile)) > wanted_groups_) tile += team_size;
    const std::size_t bands = divide_up(size_ - origin, tile), x = start_of_results(number % 2);
    const std::size_t products = x + size_, dots = products + (most_bands_ + 1) * size_;
    return {narrow(origin),
            narrow(tile),
            narrow(bands),
            narrow(groups(bands) - bands),
            narrow(x),
            narrow(products),
            narrow(is_hermitian_ ? bands + 1 : bands),
            narrow(dots),
            narrow(dots + most_bands_ * reduction_panel_width)};
  }

  static std::int32_t narrow(std::size_t value) { return static_cast<std::int32_t>(value); }

 private:
  std::size_t groups(std::size_t bands) const {
    return bands + (is_hermitian_ ? bands * (bands + 1) / 2 : bands * bands);
  }
  std::size_t start_of_results(std::size_t parity) const {
    const std::size_t totals = device_specific::divide_up(groups(most_bands_), team_size) * team_size;
    return 4 * reduction_panel_width * size_ +
           parity * ((most_bands_ + 2) * size_ + most_bands_ * reduction_panel_width + totals);
  }

  std::size_t size_, smallest_tile_, largest_tile_, wanted_groups_;
  bool is_hermitian_;
  std::size_t most_bands_;
};

/// Subtracts a pair of panels from the matrix, from row and column `origin` on.
DANUBE_OUTLINE void apply_panels(const scheduler::view& matrix, const scheduler::view& work, std::size_t pair,
                                 std::size_t origin, bool is_hermitian) {
  constexpr std::size_t width = reduction_panel_width;
  const std::size_t step = matrix.extent.rows, size = step - origin;
  const scheduler::view panels = work.mapped({scheduler::shape::of_matrix(step, 4 * width), {0, 1, step}, {}});
  gemm_options options;
  options.conjugate_b = true;
  options.written = is_hermitian ? matrix_part::lower : matrix_part::whole;
  gemm(matrix.block(origin, origin, size, size), -1, panels.block(origin, 2 * pair * width, size, width),
       panels.block(origin, (2 * pair + 1) * width, size, width).transposed(), 1, options);
}

/// Reduces, and destroys, the matrix of `size` > 0 rows in a `padded_square`. Its largest entry must be near 1. Of a
/// Hermitian one only the lower triangle counts.
DANUBE_OUTLINE condensed_form condense(const scheduler::view& matrix, std::size_t size, bool is_hermitian,
                                       bool keeps_reflectors) {
  using scheduler::shape;
  const auto narrow = reduction_layout::narrow;
  const context ctx = matrix.memory.context();
  const device_specific::profile device = device_specific::profile_of(ctx);
  const device_specific::program_variant variant{0, static_cast<std::uint16_t>(has_lone_items(device) ? 1 : 0)};
  const reduction_layout layout(device, matrix.extent.rows, is_hermitian);
  const std::size_t launches = is_hermitian ? size : 2 * size;
  const scheduler::view work = allocate_zeros(matrix.type, shape::of_vector(layout.entries()), ctx);
  const scheduler::view taus = allocate_view(matrix.type, shape::of_vector(launches), ctx);
  const scheduler::view condensed = allocate_view(real_type(matrix.type), shape::of_vector(2 * launches), ctx);
  condensed_form form;
  if (keeps_reflectors) form.reflectors = allocate_view(matrix.type, matrix.extent, ctx, true).block(0, 0, size, size);

  // The first step finds the zeros of the workspace, and so completes a reflection that changes nothing.
  reduction_step step{};
  step.size = narrow(size);
  step.padded_size = narrow(matrix.extent.rows);
  step.now = layout.results(1, 0);
  std::size_t pair = 0;
  for (std::size_t number = 0; number < launches; ++number) {
    const bool is_row = !is_hermitian && number % 2 == 1;
    const std::size_t next_pivot = is_hermitian ? number + 1 : (number + 1) / 2;
    step.kind = is_hermitian ? reduced_vector::hermitian_column : is_row ? reduced_vector::row : reduced_vector::column;
    step.number = narrow(number);
    step.pivot = std::exchange(step.next_pivot, narrow(next_pivot));
    step.before = std::exchange(step.now, layout.results(number, next_pivot));
    step.left = layout.panel(pair, is_row);
    step.right = layout.panel(pair, !is_row);
    step.is_applied = step.width == narrow(reduction_panel_width) ? 1 : 0;
    if (step.is_applied != 0) {
      apply_panels(matrix, work, pair, static_cast<std::size_t>(step.before.origin), is_hermitian);
      pair = 1 - pair;
    }
    step.next_left = layout.panel(pair, is_row);
    step.next_right = layout.panel(pair, !is_row);
    step.next_column = step.is_applied != 0 ? 0 : step.width;
    launch(ctx, reduction_step_kernel, "condense_step", matrix.type,
           static_cast<std::size_t>(step.now.bands) + static_cast<std::size_t>(step.now.tiles),
           {backend::argument::structure(&step, sizeof step), matrix.memory, work.memory, form.reflectors.memory,
            taus.memory, condensed.memory},
           variant);
    step.width = step.next_column + (is_hermitian ? 2 : 1);
  }
  // The reflector of step t has its tau at t, and beta at 2 t; the first step has none.
  const std::vector<double> numbers = read_reals(condensed);
  const std::size_t row_steps = launches / size;
  form.diagonal.resize(size);
  form.off_diagonal.resize(size - 1);
  for (std::size_t i = 0; i < size; ++i) {
    form.diagonal[i] = numbers[row_steps * (2 * i + 1)];
    if (i > 0) form.off_diagonal[i - 1] = numbers[row_steps * 2 * i];
  }
  form.left_taus = every(taus, row_steps, 1, is_hermitian ? size - 1 : size);
  if (!is_hermitian) form.right_taus = every(taus, 2, 2, size - 1);
  return form;
}

}  // namespace danube::detail
