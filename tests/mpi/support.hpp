// Every rank makes the whole of a small problem on the host, and takes its own rows of it.
#pragma once

#include <boost/test/unit_test.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "common/sparse_problems.hpp"
#include "danube/mpi/mpi.hpp"

namespace mpi_support {

namespace mpi = danube::mpi;
using namespace sparse_problems;

/// Even; uneven; with the first rank empty; with the last rank empty and a single row on the first.
inline std::vector<mpi::partition> partitions(std::size_t rows, const mpi::communicator& ranks = {}) {
  const auto count = static_cast<std::size_t>(ranks.size()), rank = static_cast<std::size_t>(ranks.rank());
  if (count == 1) return {mpi::partition::evenly(rows, ranks)};
  const auto by = [&](auto start) {
    return mpi::partition::by_own_rows((rank + 1 == count ? rows : start(rank + 1)) - (rank == 0 ? 0 : start(rank)),
                                       ranks);
  };
  return {mpi::partition::evenly(rows, ranks), by([&](std::size_t r) { return rows * r * r / (count * count); }),
          by([&](std::size_t r) { return rows * (r - 1) / (count - 1); }),
          by([&](std::size_t r) { return r + 1 == count ? rows : 1 + rows * (r - 1) / count; })};
}

template <class T>
mpi::sparse_matrix<T> distributed(const host_matrix<T>& A, const mpi::partition& rows, const mpi::partition& columns) {
  mpi::host_rows<T> own;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& row = A.rows[rows.first() + i];
    for (auto entry = row.rbegin(); entry != row.rend(); ++entry) own.add(entry->first, entry->second);
    own.end_row();
  }
  return {rows, columns, own};
}

template <class T>
mpi::sparse_matrix<T> distributed(const host_matrix<T>& A, const mpi::partition& rows) {
  return distributed(A, rows, rows);
}

template <class T>
danube::vector<T> distributed(const std::vector<T>& x, const mpi::partition& rows) {
  return mpi::scatter(rows, x);
}

/// Whether the work throws an `Error` whose message contains the text.
template <class Error, class Work>
boost::test_tools::predicate_result raises(const std::string& text, const Work& work) {
  boost::test_tools::predicate_result result(false);
  try {
    work();
    result.message() << "nothing was thrown";
  } catch (const Error& error) {
    result = std::string(error.what()).find(text) != std::string::npos;
    result.message() << "the message is: " << error.what();
  }
  return result;
}

}  // namespace mpi_support
