// The levels of algebraic multigrid, and how they are set up.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/preconditioners/amg/dense_inverse.hpp"
#include "danube/preconditioners/amg/galerkin.hpp"
#include "danube/preconditioners/amg/interpolation.hpp"
#include "danube/preconditioners/amg/scaling.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

/// What leads from a level to the next, and stays the same when the values change.
struct coarsening_plan {
  interpolation transfer;
  galerkin_product product;
};

/// The last level has no transfers, and an inverse if it is small. The transfers include the next level's scales.
struct level {
  std::size_t rows = 0, entries = 0;
  level_matrix A, prolongator, restriction, inverse;
  double spectral_radius = 0;
  std::shared_ptr<coarsening_plan> plan;
};

/// It never changes once it is built.
class hierarchy {
 public:
  /// A is ordered. If `earlier`, which had the same tag, is of the same pattern, its plans are used again.
  hierarchy(const csr_arrays& A, const linalg::amg_tag& tag, const hierarchy* earlier)
      : work_(tag.get_mixed_precision() ? element_type::f32 : A.type), matrix_bytes_(A.bytes()) {
    check(A, tag);
    if (A.rows == 0) return;
    if (A.nnz == 0) nonzero_diagonal(A);
    pattern_hash_ = pattern_hash(A);
    const bool is_same = earlier != nullptr && earlier->rows() == A.rows && earlier->pattern_hash_ == pattern_hash_ &&
                         earlier->scales_.memory.context() == A.context();
    build(A, tag, is_same ? earlier : nullptr);
  }

  const sequence<level>& levels() const { return levels_; }
  std::size_t rows() const { return levels_.empty() ? 0 : levels_[0].rows; }
  /// The factors that scale the finest level.
  const view& scales() const { return scales_; }
  /// The element type of the cycle.
  element_type work() const { return work_; }

  std::size_t bytes() const {
    std::size_t total = scales_.memory.raw_size();
    for (const level& at : levels_) {
      total += at.A.bytes() + at.prolongator.bytes() + at.restriction.bytes() + at.inverse.bytes();
      if (at.plan) total += at.plan->transfer.bytes() + at.plan->product.bytes();
    }
    return total;
  }

  std::string description() const {
    std::string out = "level        rows     entries  solved by\n";
    char line[128];
    std::size_t entries = 0;
    for (std::size_t index = 0; index < levels_.size(); ++index) {
      const level& at = levels_[index];
      const char* last = at.inverse.rows() > 0 ? "dense inverse" : "smoothing alone";
      std::snprintf(line, sizeof line, "%5zu %11zu %11zu  %s\n", index, at.rows, at.entries, at.plan ? "cycle" : last);
      out += line;
      entries += at.entries;
    }
    if (levels_.empty()) return out;
    std::snprintf(line, sizeof line, "operator complexity %.2f, %zu bytes (%.2f times the matrix)\n",
                  static_cast<double>(entries) / static_cast<double>(levels_[0].entries), bytes(),
                  static_cast<double>(bytes()) / static_cast<double>(matrix_bytes_));
    return out + line;
  }

 private:
  static void check(const csr_arrays& A, const linalg::amg_tag& tag) {
    using std::invalid_argument;
    require_square("multigrid", A.rows, A.cols);
    if (A.rows % tag.get_block_size() != 0) {
      fail<invalid_argument>("the block size $0 does not divide the $1 rows", {tag.get_block_size(), A.rows});
    }
    if (tag.get_presmooth_steps() == 0 && tag.get_postsmooth_steps() == 0) {
      fail<invalid_argument>("multigrid needs at least one smoothing step");
    }
    if (tag.is_classical() && (tag.get_block_size() > 1 || !tag.get_near_null_space().empty())) {
      fail<invalid_argument>("blocks and near-null-space vectors need aggregation, not classical coarsening");
    }
  }

  template <class T>
  static mem_handle uploaded_modes(const std::vector<std::vector<double>>& given, const csr_arrays& A) {
    std::vector<T> modes(A.rows * given.size());
    for (std::size_t c = 0; c < given.size(); ++c) {
      if (given[c].size() != A.rows) {
        fail<std::invalid_argument>("near-null-space vector $0 has $1 entries, but the matrix has $2 rows",
                                    {c, given[c].size(), A.rows});
      }
      for (std::size_t i = 0; i < A.rows; ++i) {
        if (!std::isfinite(modes[i * given.size() + c] = static_cast<T>(given[c][i])))
          fail<std::invalid_argument>("entry $0 of near-null-space vector $1 is not finite", {i, c});
      }
    }
    const view memory = new_vector(A.type, modes.size(), A.context());
    upload(memory, modes.data());
    return memory.memory;
  }

  static unknowns finest_unknowns(const csr_arrays& A, const linalg::amg_tag& tag) {
    const auto& given = tag.get_near_null_space();
    if (given.empty()) return {tag.get_block_size(), tag.get_block_size(), {}};
    return {tag.get_block_size(), given.size(),
            A.type == element_type::f32 ? uploaded_modes<float>(given, A) : uploaded_modes<double>(given, A)};
  }

  bool wants_coarser(const linalg::amg_tag& tag, const hierarchy* earlier) const {
    if (earlier != nullptr) return levels_.size() < earlier->levels_.size();
    const std::size_t rows = levels_[levels_.size() - 1].rows;
    return (rows > tag.get_coarsening_cutoff() || rows > most_dense_rows) &&
           levels_.size() <= (tag.get_coarse_levels() == 0 ? 20 : tag.get_coarse_levels());
  }

  void build(csr_arrays A, const linalg::amg_tag& tag, const hierarchy* earlier) {
    const bool by_row_sums = tag.get_smoother() == linalg::amg_smoother::l1_jacobi;
    unknowns meaning = finest_unknowns(A, tag);
    level_scales scales = find_scales(A, {}, by_row_sums, work_);
    scales_ = scales.factors;
    A.offsets = backend::duplicate(A.offsets, A.context());
    A.columns = backend::duplicate(A.columns, A.context());
    for (;;) {
      level& at = levels_.push_back({});
      at.rows = A.rows;
      at.entries = A.nnz;
      const csr_arrays narrow = scaled(csr_arrays(A), scales.factors.memory, scales.factors.memory, work_, &A);
      if (wants_coarser(tag, earlier)) {
        at.plan = earlier != nullptr
                      ? earlier->levels_[levels_.size() - 1].plan
                      : std::make_shared<coarsening_plan>(coarsening_plan{interpolation(A, meaning, tag), {}});
        if (!at.plan->transfer.coarsens()) at.plan.reset();
      }
      if (!at.plan && A.rows <= most_dense_rows) at.inverse = level_matrix(dense_inverse(A, rows()));
      if (at.inverse.rows() > 0) return;
      at.A = level_matrix::fastest(narrow);
      at.spectral_radius = spectral_radius(at.A, scales, work_);
      if (!at.plan) return;

      const unknowns fine = meaning;
      csr_arrays P;
      do {
        P = at.plan->transfer.prolongator(A, scales.factors, at.spectral_radius, fine, meaning);
      } while (earlier == nullptr && at.plan->transfer.yields_to_fill(A, at.plan->product.prepare(A, P)));
      const galerkin_product::result next = at.plan->product(A, P);
      A = next.coarse;
      scales = find_scales(A, next.restriction, by_row_sums, work_);
      at.prolongator = level_matrix::fastest(scaled(P, {}, scales.factors.memory, work_));
      at.restriction = level_matrix::fastest(scaled(next.restriction, scales.factors.memory, {}, work_));
    }
  }

  element_type work_;
  std::size_t matrix_bytes_;
  cl_ulong pattern_hash_ = 0;
  view scales_{};
  sequence<level> levels_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
