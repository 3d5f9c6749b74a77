// Builds a matrix from a description of its rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "problems/csr_matrix.hpp"
#include "problems/parallel.hpp"

namespace bench {

/// One row under construction. Its columns are distinct, in any order.
class row_builder {
 public:
  void add(std::size_t column, double value) { entries_.push_back({static_cast<unsigned>(column), value}); }

  /// An edge of a graph Laplacian: -weight off the diagonal and +weight on it.
  void couple(std::size_t column, double weight) {
    add(column, -weight);
    diagonal_ += weight;
  }

  /// An edge to a node whose value is fixed.
  void ground(double weight) { diagonal_ += weight; }

  /// Becomes the last row of `matrix`, where it has number `row`, and starts afresh.
  void move_to(csr_matrix& matrix, std::size_t row) {
    if (diagonal_ != 0) add(row, diagonal_);
    std::sort(entries_.begin(), entries_.end(), [](const entry& a, const entry& b) { return a.column < b.column; });
    for (const entry& next : entries_) {
      matrix.columns.push_back(next.column);
      matrix.values.push_back(next.value);
    }
    matrix.offsets.push_back(static_cast<unsigned>(matrix.nonzeros()));
    entries_.clear();
    diagonal_ = 0;
  }

 private:
  struct entry {
    unsigned column;
    double value;
  };
  std::vector<entry> entries_;
  double diagonal_ = 0;
};

/// The rows of all parts, one below the other.
inline csr_matrix stack_rows(const std::vector<csr_matrix>& parts) {
  csr_matrix whole;
  std::vector<unsigned> starts;
  for (const csr_matrix& part : parts) {
    starts.push_back(whole.offsets.back());
    for (std::size_t i = 1; i <= part.size(); ++i) whole.offsets.push_back(starts.back() + part.offsets[i]);
  }
  whole.columns.resize(whole.offsets.back());
  whole.values.resize(whole.offsets.back());
  parallel_for(parts.size(), [&](std::size_t p) {
    std::copy(parts[p].columns.begin(), parts[p].columns.end(), whole.columns.begin() + starts[p]);
    std::copy(parts[p].values.begin(), parts[p].values.end(), whole.values.begin() + starts[p]);
  });
  return whole;
}

/// The matrix whose row i is what `describe(i, row_builder&)` makes of it. Rows are built on all cores.
template <class Describe>
csr_matrix assemble(std::size_t n, Describe describe) {
  return stack_rows(map_intervals(n, [&](std::size_t begin, std::size_t end) {
    csr_matrix part;
    row_builder row;
    for (std::size_t i = begin; i < end; ++i) {
      describe(i, row);
      row.move_to(part, i);
    }
    return part;
  }));
}

}  // namespace bench
