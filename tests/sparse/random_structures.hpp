// Random sparse matrices of small whole numbers, whose sums and products are exact in any order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "common/seeds.hpp"
#include "common/sparse_references.hpp"

namespace sparse_problems {

enum class structure { scattered, banded, symmetric_band, blocks, hubs, uneven, nearly_empty, local, count };

/// Integers are positive, since the ELL formats take their zeros for padding.
template <class T>
T whole_value(seeded::dice& random) {
  const auto part = [&] {
    return static_cast<danube::real_t<T>>(static_cast<int>(random.between(1, 3)) - (std::is_integral_v<T> ? 0 : 2)) * 2;
  };
  T value = part() + 1;
  if constexpr (danube::is_complex_v<T>) value.imag(part());
  return value;
}

/// A list of entries, which may repeat positions, and the matrix of their sums.
template <class T>
class random_matrix {
  using size_t = std::size_t;

 public:
  struct triplet {
    size_t row, col;
    T value;
  };

  host_matrix<T> sums;
  std::vector<triplet> entries;

  random_matrix(structure kind, size_t rows, size_t cols, seeded::dice& random) : sums(rows, cols), random_(random) {
    if (rows == 0 || cols == 0) return;
    switch (kind) {
      case structure::scattered: add_rows(random.one_of({1U, 3U, 12U}), cols); break;
      case structure::local: add_rows(rows > 1000 ? 9 : 40, random.between(1, 60)); break;
      case structure::banded: add_band(); break;
      case structure::symmetric_band: add_symmetric_band(); break;
      case structure::blocks: add_blocks(random.between(2, rows > 1000 ? 3 : 8)); break;
      case structure::hubs: add_hubs(); break;
      case structure::uneven: add_uneven_rows(); break;
      default: add_anywhere(random.below(4));
    }
    random.shuffle(entries);
  }

 private:
  size_t rows() const { return sums.rows.size(); }

  void add(size_t i, size_t j, T value) {
    if (i >= rows() || j >= sums.cols) return;
    entries.push_back({i, j, value});
    sums(i, j) += value;
  }
  void add(size_t i, size_t j) { add(i, j, whole_value<T>(random_)); }

  void add_anywhere(size_t count) {
    for (; count > 0; --count) {
      const size_t i = random_.below(rows());
      add(i, random_.below(sums.cols));
    }
  }

  // One stretch of rows stays empty.
  void add_rows(size_t longest, size_t reach) {
    const size_t gap = random_.below(rows()), gap_end = gap + random_.below(rows() / 2 + 1);
    for (size_t i = 0; i < rows(); ++i) {
      for (size_t left = i >= gap && i < gap_end ? 0 : random_.below(longest + 1); left > 0; --left) {
        add(i, (i * sums.cols / rows() + random_.below(reach)) % sums.cols);
      }
    }
  }

  // Three diagonals, since each number of them has kernels of its own.
  void add_band() {
    const size_t above = random_.between(1, sums.cols / 4 + 1), below = random_.between(1, rows() / 4 + 1);
    const size_t holes = random_.one_of({8U, 1000000U});
    for (size_t i = 0; i < rows(); ++i) {
      for (const size_t j : {i - below, i, i + above}) {
        if (!random_.one_in(holes)) add(i, j);
      }
    }
  }

  // Symmetric or Hermitian, but half of the time for the values of a single pair.
  void add_symmetric_band() {
    const size_t far = random_.between(2, rows() / 4 + 2);
    const bool conjugates = random_.one_in(2);
    for (size_t i = 0; i < rows(); ++i) {
      add(i, i, T(4));
      for (const size_t j : {i + 1, i + far}) {
        if (random_.one_in(10)) continue;
        const T value = whole_value<T>(random_);
        add(i, j, value);
        add(j, i, conjugates ? conjugate(value) : value);
      }
    }
    const size_t odd = random_.below(rows());
    if (random_.one_in(2)) return;
    add(odd, odd + 1, T(8));
    add(odd + 1, odd, T(24));
  }

  void add_blocks(size_t side) {
    for (size_t top = 0; top < rows() && side <= sums.cols; top += side) {
      for (size_t left = random_.below(4); left > 0; --left) {
        const size_t first = (top + random_.below(200)) / side % (sums.cols / side) * side;
        for (size_t k = 0; k < side * side; ++k) add(top + k / side, first + k % side);
      }
    }
  }

  void add_hubs() {
    add_rows(3, sums.cols);
    const size_t full_row = random_.one_of({size_t{0}, random_.below(rows()), rows() - 1});
    for (size_t j = 0; j < sums.cols; ++j) add(full_row, j);
    const size_t full_column = random_.below(2 * sums.cols);
    for (size_t i = 0; i < rows(); ++i) add(i, full_column);
  }

  void add_uneven_rows() {
    for (size_t i = 0; i < rows(); ++i) {
      for (size_t left = 600 / random_.between(1, 900); left > 0; --left) add(i, random_.below(sums.cols));
    }
  }

  seeded::dice& random_;
};

}  // namespace sparse_problems
