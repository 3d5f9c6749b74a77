// Threshold ILU on the host, row by row, with optional column pivoting (Y. Saad, 1994). If it drops nothing it is a
// complete sparse LU.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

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
  std::size_t repaired_pivots = 0;
  bool was_capped = false;  ///< Whether `max_entries` cost an entry.
};

/// Within a factor of 1.42 of the absolute value, and much quicker.
template <class T>
double rough_size(const T& value) {
  return static_cast<double>(std::abs(std::real(value)) + std::abs(std::imag(value)));
}

/// The 2-norm, or 1 for a row of zeros. Throws if an entry is not finite.
template <class T>
double row_scale(const host_csr<T>& A, std::size_t i) {
  double largest = 0, squares = 0;
  for (unsigned k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
    const double size = rough_size(A.values[k]);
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
  if (std::all_of(begin, end, [](const T& value) { return std::isfinite(rough_size(value)); })) {
    if (rough_size(*pivot) > std::max(epsilon * scale, least)) return false;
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
  threshold_elimination(const host_csr<T>& A, const threshold_rule& rule)
      : A_(A), rule_(rule), work_(A.rows), seen_in_(A.rows, no_row), position_(A.rows), pivot_at_(A.rows) {
    std::iota(position_.begin(), position_.end(), 0U);
    lu_.column_at = position_;
    lu_.factors.rows = lu_.factors.cols = A.rows;
  }

  host_lu<T> run() && {
    for (row_ = 0; row_ < A_.rows; ++row_) {
      const double scale = row_scale(A_, row_), negligible = rule_.drop_tolerance * scale;
      eliminate(negligible);
      choose_pivot();
      for (const unsigned column : right_) {
        const double size = rough_size(work_[column]);
        if (column != lu_.column_at[row_] && !(size <= negligible)) upper_.push_back(entry_of(column, size));
      }
      limit_fill();
      store_row(scale);
    }
    renumber_columns();
    return std::move(lu_);
  }

 private:
  static constexpr unsigned no_row = UINT32_MAX;

  struct entry {
    double size;
    unsigned column;
  };
  static entry entry_of(unsigned column, double size) { return {std::isnan(size) ? HUGE_VAL : size, column}; }

  void admit(unsigned column) {
    seen_in_[column] = row_;
    work_[column] = T();
    if (position_[column] >= row_) return right_.push_back(column);
    pending_.push_back(position_[column]);
    std::push_heap(pending_.begin(), pending_.end(), std::greater<>());
  }

  void subtract(T factor, const host_csr<T>& from, unsigned begin, unsigned end) {
    const unsigned *const columns = from.columns.data(), *const seen_in = seen_in_.data(), row = row_;
    const T* const values = from.values.data();
    T* const work = work_.data();
    for (unsigned k = begin; k < end; ++k) {
      if (seen_in[columns[k]] != row) admit(columns[k]);
      work[columns[k]] -= factor * values[k];
    }
  }

  // An entry of L is judged before the division by its pivot, when it is what dropping it would change in A.
  void eliminate(double negligible) {
    right_.clear();
    lower_.clear();
    upper_.clear();
    admit(lu_.column_at[row_]);
    subtract(T(-1), A_, A_.offsets[row_], A_.offsets[row_ + 1]);
    while (!pending_.empty()) {
      std::pop_heap(pending_.begin(), pending_.end(), std::greater<>());
      const unsigned k = pending_.back(), column = lu_.column_at[k];
      pending_.pop_back();
      const double size = rough_size(work_[column]);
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
    for (const unsigned column : right_) best = rough_size(work_[column]) > rough_size(work_[best]) ? column : best;
    if (!(rough_size(work_[own]) < rule_.pivot_threshold * rough_size(work_[best]))) return;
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
    const std::size_t room = std::clamp(rule_.max_entries, A_.rows, max_sparse_index) - lu_.factors.values.size();
    const std::size_t share = room / (A_.rows - row_) - 1;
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

/// The columns of A may come in any order. Throws if A is not square or not finite.
template <class T>
host_lu<T> threshold_lu(const host_csr<T>& A, const threshold_rule& rule) {
  require_square("a factorisation", A.rows, A.cols);
  return threshold_elimination<T>(A, rule).run();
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
  lu.repaired_pivots = 0;
  for (std::size_t i = 0; i < F.rows; ++i) {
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
    lu.repaired_pivots += repair_row(values + offsets[i], values + pivot_at[i], values + k, scale, drop_tolerance);
  }
}

}  // namespace danube::detail
