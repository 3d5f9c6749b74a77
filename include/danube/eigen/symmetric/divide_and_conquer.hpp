// The eigenproblem of a real tridiagonal matrix, and the singular value problem of a bidiagonal one, by divide and
// conquer (Cuppen, 1981). Blocks of one row are merged into blocks of 2, 4, 8 and so on; all merges of a size share
// launches.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "danube/dense/gemm.hpp"
#include "danube/eigen/symmetric/secular_equation.hpp"
#include "danube/factorizations/inspection.hpp"

namespace danube::detail {

/// The entries of a real vector.
DANUBE_COLD std::vector<double> read_reals(const scheduler::view& entries) {
  const host_entries read(leaf(entries));
  std::vector<double> values(read.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = read.real(i);
  return values;
}

/// Sets the entries of a real view, column by column.
DANUBE_COLD void write_reals(const scheduler::view& entries, const std::vector<double>& values) {
  if (entries.type == element_type::f64) return upload(entries, values.data(), true);
  std::vector<float> narrow(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) narrow[i] = static_cast<float>(values[i]);
  upload(entries, narrow.data(), true);
}

/// The vectors of all blocks. Those of a block are the first columns of its rows.
class block_vectors {
 public:
  block_vectors() = default;

  /// Blocks of one row, whose vectors are the `signs`.
  DANUBE_COLD block_vectors(const scheduler::view& like, const std::vector<double>& signs)
      : vectors(work_matrix(like, signs.size(), signs.size())), merges(work_matrix(like, signs.size(), signs.size())) {
    write_reals(columns_of(vectors, 0, 1), signs);
  }

  /// Multiplies the vectors of the blocks of `half` rows by those of their merges, by way of a `spare` matrix.
  DANUBE_COLD void merge(std::size_t half, scheduler::view& spare) {
    const std::size_t size = vectors.extent.rows, width = smaller_of(2 * half, size), rest = size % half;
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

  scheduler::view vectors, merges;
};

/// The arrays of `merge_kernels` for blocks of one row.
DANUBE_COLD std::vector<double> first_blocks(const std::vector<double>& diagonal,
                                             const std::vector<double>& off_diagonal, bool is_bidiagonal) {
  const std::size_t size = diagonal.size();
  std::vector<double> arrays(5 * size, 1);
  double *const values = arrays.data(), *const first_ties = values + size, *const second_ties = first_ties + size;
  double torn = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const bool is_last = i + 1 == size;
    const double entry = diagonal[i], beside = is_last ? 0 : off_diagonal[i];
    if (is_bidiagonal) {
      values[i] = is_last ? std::abs(entry) : 0;
      first_ties[i] = is_last ? 0 : entry;
      second_ties[i] = beside;
    } else {
      values[i] = entry - torn - std::abs(beside);
      torn = std::abs(beside);
      first_ties[i] = std::sqrt(torn);
      second_ties[i] = std::copysign(first_ties[i], beside);
    }
  }
  return arrays;
}

struct real_decomposition {
  scheduler::view values;       ///< Eigenvalues ascend, and singular values descend.
  scheduler::view left, right;  ///< Eigenvectors are `right`.
};

/// Decomposes the symmetric tridiagonal or the upper bidiagonal matrix. It has at least one row, and a norm near 1 or
/// of 0; `off_diagonal[i]` couples i and i + 1. The values have the same bits with and without vectors.
DANUBE_COLD real_decomposition divide_and_conquer(const std::vector<double>& diagonal,
                                                  const std::vector<double>& off_diagonal, bool is_bidiagonal,
                                                  element_type type, const context& ctx, bool has_vectors = true) {
  using namespace device_specific;
  const std::size_t size = diagonal.size();
  const scheduler::view work = allocate_view(type, scheduler::shape::of_matrix(size, merge_arrays), ctx, true);
  write_reals(columns_of(work, 0, 5), first_blocks(diagonal, off_diagonal, is_bidiagonal));
  const bool has_left = has_vectors && is_bidiagonal;
  std::vector<double> signs(size, 1);
  block_vectors right = has_vectors ? block_vectors(work, signs) : block_vectors();
  signs.back() = diagonal.back() < 0 ? -1 : 1;
  block_vectors left = has_left ? block_vectors(work, signs) : block_vectors();
  scheduler::view spare = has_vectors ? work_matrix(work, size, size) : scheduler::view();

  const profile device = profile_of(ctx);
  const program_variant teams{0, static_cast<std::uint16_t>(has_lone_items(device) ? 1 : team_size)};
  const auto n = static_cast<cl_int>(size);
  const cl_int singular = is_bidiagonal ? 1 : 0;
  for (std::size_t half = 1; half < size; half *= 2) {
    const std::size_t groups = device.is_cpu() ? device.groups_for(size * half) : size;
    const auto half_size = static_cast<cl_int>(half);
    launch(ctx, merge_kernels, "merge_poles", type, device.is_cpu() ? 1 : divide_up(size, teams.group_size),
           {work.memory, n, half_size, singular}, teams);
    for (const char* kernel : {"merge_roots", "merge_weights"}) {
      launch(ctx, merge_kernels, kernel, type, groups, {work.memory, n, half_size, singular}, teams);
    }
    launch(ctx, merge_kernels, "merge_vectors", type, groups,
           {work.memory, n, half_size, singular, right.merges.memory, left.merges.memory,
            as_long(right.merges.at.col_step), cl_int{is_bidiagonal && 2 * half >= size}},
           teams);
    if (has_vectors) right.merge(half, spare);
    if (has_left) left.merge(half, spare);
  }
  return {work.mapped({scheduler::shape::of_vector(size), {0, 1, 0}, {}}), left.vectors, right.vectors};
}

}  // namespace danube::detail
