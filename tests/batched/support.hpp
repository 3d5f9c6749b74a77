// Transfers that the tests of batches share.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <vector>

#include "common/dense_checks.hpp"
#include "danube/batched/dense_batch.hpp"
#include "danube/batched/failure.hpp"

namespace batch_test {

using namespace dense_checks;
using namespace danube::batched;
using danube::column_major;
using danube::row_major;
using tables = std::vector<table<>>;
using indices = std::vector<size_t>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The members `make(k)`, rounded to T.
template <class T, class Make>
tables members(size_t count, Make make) {
  tables made;
  for (unsigned k = 0; k < count; ++k) made.push_back(table<T>(make(k)));
  return made;
}

template <class T>
tables random_members(size_t count, size_t rows, size_t cols, unsigned seed = 1) {
  return members<T>(count, [&](unsigned k) { return random_matrix<T>(rows, cols, 1000 * seed + k); });
}

template <class T, class Layout = row_major>
std::vector<T> packed(const tables& host) {
  std::vector<T> entries;
  for (const table<>& given : host) {
    const table<T> A(given);
    const size_t start = entries.size();
    entries.resize(start + A.entries.size());
    for (size_t k = 0; k < A.entries.size(); ++k)
      entries[start + Layout::mem_index(k / A.cols, k % A.cols, A.rows, A.cols)] = A.entries[k];
  }
  return entries;
}

template <class T = double, class Layout = row_major>
matrix_batch<T, Layout> on_device(const tables& host) {
  return {packed<T, Layout>(host), host.size(), host.at(0).rows, host.at(0).cols};
}

/// The members have one column.
template <class T = double>
vector_batch<T> vectors_on_device(const tables& host) {
  return {packed<T>(host), host.size(), host.at(0).rows};
}

template <class T>
std::vector<T> entries_of(const dense_batch<T>& batch) {
  std::vector<T> entries;
  danube::copy(batch, entries);
  return entries;
}

template <class Layout, class T>
tables unpacked(const dense_batch<T>& batch) {
  const std::vector<T> entries = entries_of(batch);
  const size_t rows = batch.size1(), cols = batch.size2();
  return members<T>(batch.count(), [&](size_t k) {
    return table_of(rows, cols,
                    [&](size_t i, size_t j) { return entries[k * rows * cols + Layout::mem_index(i, j, rows, cols)]; });
  });
}

template <class T, class Layout>
tables on_host(const matrix_batch<T, Layout>& batch) {
  return unpacked<Layout>(batch);
}

template <class T>
tables on_host(const vector_batch<T>& batch) {
  return unpacked<row_major>(batch);
}

inline bool is_all_nan(const table<>& A) {
  return std::all_of(A.entries.begin(), A.entries.end(), [](number entry) { return std::isnan(entry.real()); });
}

/// The systems that the action's `batch_failure` names.
template <class Action>
indices failing_systems(Action action) {
  try {
    action();
  } catch (const batch_failure& error) {
    return error.systems();
  }
  return {};
}

}  // namespace batch_test
