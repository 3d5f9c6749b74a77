// Joins the rows that several threads of a set-up have made.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "danube/sparse/host_csr.hpp"

namespace danube::detail {

/// The square matrix whose rows are those of the pieces, one below the other.
template <class T>
host_csr<T> stacked(std::vector<host_csr<T>> pieces, std::size_t rows) {
  if (pieces.size() == 1) {
    pieces[0].rows = pieces[0].cols = rows;
    return std::move(pieces[0]);
  }
  std::size_t entries = 0;
  for (const host_csr<T>& piece : pieces) entries += piece.values.size();
  require_sparse_sizes(rows, rows, entries);
  host_csr<T> whole{rows, rows, {0}, {}, {}};
  whole.columns.reserve(entries);
  whole.values.reserve(entries);
  for (host_csr<T>& piece : pieces) {
    const unsigned start = whole.offsets.back();
    for (std::size_t i = 1; i < piece.offsets.size(); ++i) whole.offsets.push_back(start + piece.offsets[i]);
    whole.columns.insert(whole.columns.end(), piece.columns.begin(), piece.columns.end());
    whole.values.insert(whole.values.end(), piece.values.begin(), piece.values.end());
    piece = {};
  }
  return whole;
}

}  // namespace danube::detail
