// The eigenvectors of a real tridiagonal matrix, and the singular vectors of a bidiagonal one, by divide and conquer
// (Cuppen, 1981). Blocks of one row are merged into blocks of 2, 4, 8 and so on; all merges of a size share launches.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "danube/dense/gemm.hpp"
#include "danube/eigen/symmetric/secular_equation.hpp"
#include "danube/expressions/evaluate.hpp"

namespace danube::detail {

/// The entries of a real vector.
DANUBE_COLD std::vector<double> read_reals(const scheduler::view& entries) {
  std::vector<double> wide(entries.extent.rows);
  std::vector<float> narrow(entries.type == element_type::f32 ? wide.size() : 0);
  download(leaf(entries), narrow.empty() ? static_cast<void*>(wide.data()) : narrow.data());
  std::copy(narrow.begin(), narrow.end(), wide.begin());
  return wide;
}

/// Sets the entries of a real view, column by column.
DANUBE_COLD void write_reals(const scheduler::view& entries, const std::vector<double>& values) {
  if (entries.type == element_type::f64) return upload(entries, values.data(), true);
  std::vector<float> narrow(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) narrow[i] = static_cast<float>(values[i]);
  upload(entries, narrow.data(), true);
}

struct real_decomposition {
  scheduler::view values;       ///< Eigenvalues ascend, and singular values descend.
  scheduler::view left, right;  ///< By columns. Eigenvectors are `right`.
};

/// Multiplies the vectors of blocks of `half` rows by those of their merges, into `spare`, and exchanges the two.
DANUBE_COLD void multiply_blocks(scheduler::view& vectors, const scheduler::view& merges, scheduler::view& spare,
                                 std::size_t half) {
  const std::size_t size = vectors.extent.rows, width = std::min(2 * half, size), rest = size % half;
  const auto multiply = [&](std::size_t first, std::size_t rows, std::size_t blocks) {
    gemm_options options;
    options.batch = blocks;
    options.a_step = options.b_step = options.c_step = rows;
    gemm(spare.block(first, 0, rows, width), 1, vectors.block(first, 0, rows, rows),
         merges.block(first, 0, rows, width), 0, options);
  };
  multiply(0, half, size / half);
  multiply(size - rest, rest, 1);
  std::swap(vectors, spare);
}

/// Decomposes the symmetric tridiagonal matrix or, if `is_singular`, the upper bidiagonal one. It has at least one row,
/// and a norm near 1 or of 0; `off_diagonal[i]` couples i and i + 1.
DANUBE_COLD real_decomposition divide_and_conquer(const std::vector<double>& diagonal,
                                                  const std::vector<double>& off_diagonal, bool is_singular,
                                                  element_type type, const context& ctx) {
  using namespace device_specific;
  using scheduler::shape;
  const std::size_t size = diagonal.size(), step = divide_up(size, 4) * 4;
  // The values of the blocks of one row, and the two ties of each with the next.
  std::vector<double> start(3 * size), signs(size, 1);
  if (is_singular) {
    std::copy(diagonal.begin(), diagonal.end() - 1, start.data() + size);
    std::copy(off_diagonal.begin(), off_diagonal.end(), start.data() + 2 * size);
    start[size - 1] = std::abs(diagonal.back());
  } else {
    std::copy(diagonal.begin(), diagonal.end(), start.begin());
    for (std::size_t i = 0; i + 1 < size; ++i) {
      const double tie = std::abs(off_diagonal[i]);
      start[i] -= tie;
      start[i + 1] -= tie;
      start[size + i] = std::sqrt(tie);
      start[2 * size + i] = std::copysign(start[size + i], off_diagonal[i]);
    }
  }
  const scheduler::view work = allocate_view(type, shape::of_matrix(size, merge_arrays), ctx, true);
  write_reals(work.block(0, 0, size, 3), start);

  const auto square = [&] {
    return allocate_view(type, shape::of_matrix(step, size), ctx, true).block(0, 0, size, size);
  };
  real_decomposition result{work.mapped({shape::of_vector(size), {0, 1, 0}, {}}), {}, square()};
  scheduler::view spare = square(), right_merges = square(), left_merges;
  write_reals(result.right.block(0, 0, size, 1), signs);
  if (is_singular) {
    result.left = square();
    left_merges = square();
    signs.back() = diagonal.back() < 0 ? -1 : 1;
    write_reals(result.left.block(0, 0, size, 1), signs);
  }

  const profile device = profile_of(ctx);
  const program_variant teams{0, static_cast<std::uint16_t>(has_lone_items(device) ? 1 : team_size)};
  const auto n = static_cast<cl_int>(size);
  const cl_int singular = is_singular ? 1 : 0;
  for (std::size_t half = 1; half < size; half *= 2) {
    const std::size_t groups = device.is_cpu() ? device.groups_for(size * half) : size;
    const auto half_size = static_cast<cl_int>(half);
    launch(ctx, merge_kernels, "merge_poles", type, device.is_cpu() ? 1 : divide_up(size, teams.group_size),
           {work.memory, n, half_size, singular, result.right.memory, as_long(step)}, teams);
    for (const char* kernel : {"merge_roots", "merge_weights"}) {
      launch(ctx, merge_kernels, kernel, type, groups, {work.memory, n, half_size, singular}, teams);
    }
    launch(ctx, merge_kernels, "merge_vectors", type, groups,
           {work.memory, n, half_size, singular, right_merges.memory, left_merges.memory, as_long(step),
            cl_int{is_singular && 2 * half >= size}},
           teams);
    multiply_blocks(result.right, right_merges, spare, half);
    if (is_singular) multiply_blocks(result.left, left_merges, spare, half);
  }
  return result;
}

}  // namespace danube::detail
