// The levels of algebraic multigrid, and how they are set up.
#pragma once

#include <cfloat>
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

namespace danube::detail::amg {

/// The place of the first entry that is NaN or larger in magnitude than `largest`, or else the size.
DANUBE_OUTLINE std::size_t first_beyond(const std::vector<double>& entries, double largest) {
  std::size_t i = 0;
  while (i < entries.size() && std::abs(entries[i]) <= largest) ++i;
  return i;
}

}  // namespace danube::detail::amg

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

inline void check_settings(const csr_arrays& A, const linalg::amg_tag& tag) {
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
  for (std::size_t c = 0; c < tag.get_near_null_space().size(); ++c) {
    const std::size_t size = tag.get_near_null_space()[c].size();
    if (size != A.rows)
      fail<invalid_argument>("near-null-space vector $0 has $1 entries, but the matrix has $2 rows", {c, size, A.rows});
  }
}

inline mem_handle uploaded_modes(const csr_arrays& A, const std::vector<std::vector<double>>& given) {
  mem_handle modes = new_vector(A.type, A.rows * given.size(), A.context()).memory;
  const std::size_t bytes = A.rows * size_of(A.type);
  const double largest = A.type == element_type::f32 ? static_cast<double>(FLT_MAX) : DBL_MAX;
  for (std::size_t c = 0; c < given.size(); ++c) {
    if (const std::size_t i = first_beyond(given[c], largest); i < A.rows)
      fail<std::invalid_argument>("entry $0 of near-null-space vector $1 is not finite", {i, c});
    std::vector<float> narrow;
    if (A.type == element_type::f32) narrow.assign(given[c].begin(), given[c].end());
    const void* const entries = narrow.empty() ? static_cast<const void*>(given[c].data()) : narrow.data();
    backend::memory_write(modes, c * bytes, bytes, entries);
  }
  return modes;
}

/// Those of the finest level. The tag's vectors are uploaded unless they are there already.
inline unknowns unknowns_of(const csr_arrays& A, const linalg::amg_tag& tag, const mem_handle& uploaded = {}) {
  const auto& given = tag.get_near_null_space();
  if (given.empty()) return {tag.get_block_size(), tag.get_block_size(), {}};
  return {tag.get_block_size(), given.size(), uploaded.empty() ? uploaded_modes(A, given) : uploaded};
}

/// It never changes once it is built.
class hierarchy {
 public:
  /// A is ordered. If `earlier`, which had the same tag, is of the same pattern, its plans are used again.
  hierarchy(const csr_arrays& A, const linalg::amg_tag& tag, const hierarchy* earlier)
      : work_(tag.get_mixed_precision() ? element_type::f32 : A.type), matrix_bytes_(A.bytes()) {
    check_settings(A, tag);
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
    memory_tally tally;
    tally(scales_.memory);
    tally(modes_);
    for (const level& at : levels_) {
      for (const level_matrix* matrix : {&at.A, &at.prolongator, &at.restriction, &at.inverse}) matrix->add_to(tally);
      if (!at.plan) continue;
      at.plan->transfer.add_to(tally);
      at.plan->product.add_to(tally);
    }
    return tally.bytes();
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
  bool wants_coarser(const linalg::amg_tag& tag, const hierarchy* earlier) const {
    if (earlier != nullptr) return levels_.size() < earlier->levels_.size();
    const std::size_t rows = levels_[levels_.size() - 1].rows;
    return (rows > tag.get_coarsening_cutoff() || rows > most_dense_rows) &&
           levels_.size() <= (tag.get_coarse_levels() == 0 ? 20 : tag.get_coarse_levels());
  }

  void build(csr_arrays A, const linalg::amg_tag& tag, const hierarchy* earlier) {
    const bool by_row_sums = tag.get_smoother() == linalg::amg_smoother::l1_jacobi;
    unknowns meaning = unknowns_of(A, tag, earlier != nullptr ? earlier->modes_ : mem_handle());
    modes_ = meaning.modes;
    level_scales scales = find_scales(A, {}, by_row_sums, work_);
    scales_ = scales.factors;
    A.offsets = backend::duplicate(A.offsets, A.context());
    A.columns = backend::duplicate(A.columns, A.context());
    const level none;
    for (;;) {
      const level& before = earlier != nullptr ? earlier->levels_[levels_.size()] : none;
      level& at = levels_.push_back({});
      at.rows = A.rows;
      at.entries = A.nnz;
      const csr_arrays narrow = scaled(csr_arrays(A), scales.factors.memory, scales.factors.memory, work_, &A);
      if (wants_coarser(tag, earlier)) {
        at.plan = earlier != nullptr
                      ? before.plan
                      : std::make_shared<coarsening_plan>(coarsening_plan{interpolation(A, meaning, tag), {}});
        if (!at.plan->transfer.coarsens()) at.plan.reset();
      }
      if (!at.plan && A.rows <= most_dense_rows) at.inverse = level_matrix(dense_inverse(A, rows()));
      if (at.inverse.rows() > 0) return;
      at.A = level_matrix::fastest(narrow, before.A);
      at.spectral_radius = spectral_radius(at.A, scales, work_);
      if (!at.plan) return;

      const unknowns fine = meaning;
      interpolation& transfer = at.plan->transfer;
      csr_arrays P;
      galerkin_product::result next;
      for (;; transfer.make_plain(A)) {
        P = transfer.prolongator(A, scales.factors, at.spectral_radius, fine, meaning);
        if (earlier == nullptr && transfer.fills_in(A, at.plan->product.prepare(A, P, fine.width), false)) continue;
        next = at.plan->product(A, P);
        if (!transfer.fills_in(A, next.coarse.nnz, true)) break;
      }
      A = next.coarse;
      scales = find_scales(A, next.restriction, by_row_sums, work_);
      at.prolongator = level_matrix::fastest(scaled(P, {}, scales.factors.memory, work_), before.prolongator);
      at.restriction =
          level_matrix::fastest(scaled(next.restriction, scales.factors.memory, {}, work_), before.restriction);
    }
  }

  element_type work_;
  std::size_t matrix_bytes_;
  cl_ulong pattern_hash_ = 0;
  view scales_{};
  mem_handle modes_;
  sequence<level> levels_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
