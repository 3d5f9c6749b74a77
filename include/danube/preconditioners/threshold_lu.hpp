// Threshold ILU on the host, row by row, with optional column pivoting (Y. Saad, 1994). If it drops nothing it is a
// complete sparse LU. Diagonal blocks that nothing couples are factored side by side.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/backend/host_threads.hpp"
#include "danube/preconditioners/stacked_rows.hpp"
#include "danube/sparse/host_csr.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

namespace danube::detail {

struct threshold_rule {
  /// Entries up to this times the 2-norm of their row of A are dropped.
  double drop_tolerance = 0;
  /// For L and U each, without the diagonal.
  std::size_t entries_per_row = SIZE_MAX;
  /// Columns are exchanged if the diagonal is below this times the largest entry of its row of U.
  double pivot_threshold = 0;
  /// For both factors together. The diagonal is kept in any case.
  std::size_t max_entries = max_sparse_index;
};

/// L U approximates the matrix whose column k is column `column_at[k]` of A.
template <class T>
struct host_lu {
  host_csr<T> factors;  ///< U, and L without its unit diagonal. Columns ascend.
  std::vector<unsigned> column_at;
  std::vector<unsigned> block_starts;  ///< Of the blocks that are independent, followed by the number of rows.
  std::size_t repaired_pivots = 0;
  bool was_capped = false;  ///< Whether `max_entries` cost an entry.
};

/// The 2-norm, or 1 for a row of zeros. Throws if an entry is not finite.
template <class T>
double row_scale(const host_csr<T>& A, std::size_t i) {
  double largest = 0, squares = 0;
  for (unsigned k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
    const double size = rough_abs(A.values[k]);
    if (!std::isfinite(size)) fail<std::invalid_argument>("row $0 (counting from 0) has an infinity or NaN", {i});
    largest = std::max(largest, size);
  }
  if (largest == 0) return 1;
  for (unsigned k = A.offsets[i]; k < A.offsets[i + 1]; ++k)
    squares += static_cast<double>(std::norm(A.values[k] / static_cast<real_t<T>>(largest)));
  return largest * std::sqrt(squares);
}

/// Makes a finished row of the factors safe to divide by: a pivot lost in rounding is replaced, and a row that has
/// overflowed becomes a multiple of the identity's. Returns whether it had to.
template <class T>
bool repair_row(T* begin, T* pivot, T* end, double scale, double drop_tolerance) {
  constexpr auto epsilon = static_cast<double>(std::numeric_limits<real_t<T>>::epsilon());
  constexpr auto least = static_cast<double>(std::numeric_limits<real_t<T>>::min());
  double size = scale;
  if (std::all_of(begin, end, [](const T& value) { return std::isfinite(rough_abs(value)); })) {
    if (rough_abs(*pivot) > std::max(epsilon * scale, least)) return false;
    size *= std::clamp(drop_tolerance, std::sqrt(epsilon), 1.0);
  } else {
    std::fill(begin, end, T());
  }
  *pivot = convert<T>(std::clamp(size, least, 1 / least));
  return true;
}

template <class T>
class threshold_elimination {
 public:
  /// Takes the diagonal block from `first` to before `last`, and counts rows and columns from `first` until the end.
  threshold_elimination(const host_csr<T>& A, unsigned first, unsigned last, const threshold_rule& rule)
      : A_(A),
        first_(first),
        rows_(last - first),
        rule_(rule),
        work_(rows_),
        seen_in_(rows_, no_row),
        position_(rows_),
        pivot_at_(rows_) {
    std::iota(position_.begin(), position_.end(), 0U);
    lu_.column_at = position_;
    lu_.factors.rows = lu_.factors.cols = rows_;
  }

  host_lu<T> run() && {
    for (row_ = 0; row_ < rows_; ++row_) {
      const double scale = row_scale(A_, first_ + row_), negligible = rule_.drop_tolerance * scale;
      eliminate(negligible);
      choose_pivot();
      for (const unsigned column : right_) {
        const double size = rough_abs(work_[column]);
        if (column != lu_.column_at[row_] && !(size <= negligible)) upper_.push_back(entry_of(column, size));
      }
      limit_fill();
      store_row(scale);
    }
    renumber_columns();
    for (unsigned& column : lu_.factors.columns) column += first_;
    for (unsigned& column : lu_.column_at) column += first_;
    return std::move(lu_);
  }

 private:
  static constexpr unsigned no_row = UINT32_MAX;

  struct entry {
    double size;
    unsigned column;
  };
  static entry entry_of(unsigned column, double size) { return {std::isnan(size) ? HUGE_VAL : size, column}; }

  static constexpr auto is_later = [](unsigned a, unsigned b) { return a > b; };

  void admit(unsigned column) {
    seen_in_[column] = row_;
    work_[column] = T();
    if (position_[column] >= row_) return right_.push_back(column);
    pending_.push_back(position_[column]);
    std::push_heap(pending_.begin(), pending_.end(), is_later);
  }

  void subtract(T factor, const host_csr<T>& from, unsigned begin, unsigned end, unsigned origin = 0) {
    const unsigned *const columns = from.columns.data(), *const seen_in = seen_in_.data(), row = row_;
    const T* const values = from.values.data();
    T* const work = work_.data();
    for (unsigned k = begin; k < end; ++k) {
      const unsigned column = columns[k] - origin;
      if (seen_in[column] != row) admit(column);
      work[column] -= factor * values[k];
    }
  }

  // An entry of L is judged before the division by its pivot, when it is what dropping it would change in A.
  void eliminate(double negligible) {
    right_.clear();
    lower_.clear();
    upper_.clear();
    admit(lu_.column_at[row_]);
    subtract(T(-1), A_, A_.offsets[first_ + row_], A_.offsets[first_ + row_ + 1], first_);
    while (!pending_.empty()) {
      std::pop_heap(pending_.begin(), pending_.end(), is_later);
      const unsigned k = pending_.back(), column = lu_.column_at[k];
      pending_.pop_back();
      const double size = rough_abs(work_[column]);
      if (size <= negligible) continue;
      lower_.push_back(entry_of(column, size));
      work_[column] /= lu_.factors.values[pivot_at_[k]];
      subtract(work_[column], lu_.factors, pivot_at_[k] + 1, lu_.factors.offsets[k + 1]);
    }
  }

  void choose_pivot() {
    if (rule_.pivot_threshold == 0) return;
    const unsigned own = lu_.column_at[row_];
    unsigned best = own;
    for (const unsigned column : right_) best = rough_abs(work_[column]) > rough_abs(work_[best]) ? column : best;
    if (!(rough_abs(work_[own]) < rule_.pivot_threshold * rough_abs(work_[best]))) return;
    std::swap(lu_.column_at[row_], lu_.column_at[position_[best]]);
    std::swap(position_[own], position_[best]);
  }

  static void keep_largest(std::vector<entry>& entries, std::size_t count) {
    if (entries.size() <= count) return;
    std::nth_element(
        entries.begin(), entries.begin() + static_cast<std::ptrdiff_t>(count), entries.end(),
        [](const entry& a, const entry& b) { return a.size != b.size ? a.size > b.size : a.column < b.column; });
    entries.resize(count);
  }

  // A row may take an even share of the room that is left, so short rows save up for the long ones that follow.
  void limit_fill() {
    keep_largest(lower_, rule_.entries_per_row);
    keep_largest(upper_, rule_.entries_per_row);
    const std::size_t room = std::clamp(rule_.max_entries, rows_, max_sparse_index) - lu_.factors.values.size();
    const std::size_t share = room / (rows_ - row_) - 1;
    if (lower_.size() + upper_.size() <= share) return;
    lu_.was_capped = true;
    keep_largest(lower_, share - std::min(upper_.size(), share / 2));
    keep_largest(upper_, share - lower_.size());
  }

  void store_row(double scale) {
    host_csr<T>& F = lu_.factors;
    const auto store = [&](unsigned column) {
      F.columns.push_back(column);
      F.values.push_back(work_[column]);
    };
    for (const entry& kept : lower_) store(kept.column);
    pivot_at_[row_] = static_cast<unsigned>(F.values.size());
    store(lu_.column_at[row_]);
    for (const entry& kept : upper_) store(kept.column);
    F.offsets.push_back(static_cast<unsigned>(F.values.size()));
    T* const values = F.values.data();
    lu_.repaired_pivots += repair_row(values + F.offsets[row_], values + pivot_at_[row_], values + F.values.size(),
                                      scale, rule_.drop_tolerance);
  }

  // Until all pivots are known, the factors name the columns of A.
  void renumber_columns() {
    host_csr<T>& F = lu_.factors;
    for (std::size_t i = 0; i < F.rows; ++i) {
      const unsigned begin = F.offsets[i], end = F.offsets[i + 1];
      for (unsigned k = begin; k < end; ++k) work_[F.columns[k] = position_[F.columns[k]]] = F.values[k];
      std::sort(F.columns.data() + begin, F.columns.data() + end);
      for (unsigned k = begin; k < end; ++k) F.values[k] = work_[F.columns[k]];
    }
  }

  const host_csr<T>& A_;
  unsigned first_;
  std::size_t rows_;
  threshold_rule rule_;
  host_lu<T> lu_;
  unsigned row_ = 0;
  std::vector<T> work_;                       // the current row, by column of A
  std::vector<unsigned> seen_in_, position_;  // by column of A
  std::vector<unsigned> pivot_at_;            // by row
  std::vector<unsigned> pending_;             // a heap of the positions still to eliminate
  std::vector<unsigned> right_;               // the current row's columns from the diagonal on
  std::vector<entry> lower_, upper_;
};

/// Where A falls into diagonal blocks that are each worth a thread, followed by the number of rows.
template <class T>
std::vector<unsigned> independent_blocks(const host_csr<T>& A) {
  constexpr unsigned least_rows = 256;
  const auto rows = static_cast<unsigned>(A.rows);
  std::vector<unsigned> reach(rows), starts{0};
  for (unsigned i = 0; i < rows; ++i) {
    for (unsigned k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      const auto [low, high] = std::minmax(i, A.columns[k]);
      reach[low] = std::max(reach[low], high);
    }
  }
  for (unsigned i = 1, coupled = 0; i < rows; ++i) {
    coupled = std::max(coupled, reach[i - 1]);
    if (coupled < i && i - starts.back() >= least_rows) starts.push_back(i);
  }
  starts.push_back(rows);
  return starts;
}

/// The columns of A may come in any order. Throws if A is not square or not finite.
template <class T>
host_lu<T> threshold_lu(const host_csr<T>& A, const threshold_rule& rule) {
  require_square("a factorisation", A.rows, A.cols);
  // Under a cap, each row's share depends on all rows before it.
  const std::vector<unsigned> starts = rule.max_entries < max_sparse_index
                                           ? std::vector<unsigned>{0, static_cast<unsigned>(A.rows)}
                                           : independent_blocks(A);
  std::vector<host_lu<T>> blocks(starts.size() - 1);
  for_each_in_parallel(blocks.size(), [&](std::size_t b) {
    blocks[b] = threshold_elimination<T>(A, starts[b], starts[b + 1], rule).run();
  });
  host_lu<T> lu{{}, {}, starts};
  std::vector<host_csr<T>> factors;
  for (host_lu<T>& block : blocks) {
    factors.push_back(std::move(block.factors));
    lu.column_at.insert(lu.column_at.end(), block.column_at.begin(), block.column_at.end());
    lu.repaired_pivots += block.repaired_pivots;
    lu.was_capped = lu.was_capped || block.was_capped;
  }
  lu.factors = stacked(std::move(factors), A.rows);
  return lu;
}

/// Factors another matrix with the pattern and the pivots of `lu`. Whatever falls outside that pattern is dropped.
template <class T>
void refactor(host_lu<T>& lu, const host_csr<T>& A, double drop_tolerance) {
  host_csr<T>& F = lu.factors;
  if (A.rows != F.rows || A.cols != F.cols)
    fail<std::invalid_argument>("an update needs a matrix of $0 x $0, not $1 x $2", {F.rows, A.rows, A.cols});
  std::vector<unsigned> position(F.rows), pivot_at(F.rows);
  for (unsigned k = 0; k < F.rows; ++k) position[lu.column_at[k]] = k;
  std::vector<T> row(F.rows);  // outside the current row's pattern it holds rubbish, which is never read
  T *const work = row.data(), *const values = F.values.data();
  const unsigned *const offsets = F.offsets.data(), *const columns = F.columns.data();
  const auto factor_row = [&](std::size_t i) {
    const double scale = row_scale(A, i);
    for (unsigned k = offsets[i]; k < offsets[i + 1]; ++k) work[columns[k]] = T();
    for (unsigned k = A.offsets[i]; k < A.offsets[i + 1]; ++k) work[position[A.columns[k]]] += A.values[k];
    unsigned k = offsets[i];
    for (; columns[k] < i; ++k) {
      const unsigned j = columns[k];
      const T factor = values[k] = work[j] / values[pivot_at[j]];
      for (unsigned at = pivot_at[j] + 1; at < offsets[j + 1]; ++at) work[columns[at]] -= factor * values[at];
    }
    for (pivot_at[i] = k; k < offsets[i + 1]; ++k) values[k] = work[columns[k]];
    return repair_row(values + offsets[i], values + pivot_at[i], values + k, scale, drop_tolerance);
  };
  std::atomic<std::size_t> repaired{0};
  for_each_in_parallel(lu.block_starts.size() - 1, [&](std::size_t block) {
    for (unsigned i = lu.block_starts[block]; i < lu.block_starts[block + 1]; ++i) {
      if (factor_row(i)) ++repaired;
    }
  });
  lu.repaired_pivots = repaired;
}

}  // namespace danube::detail
