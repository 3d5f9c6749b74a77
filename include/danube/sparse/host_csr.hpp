// Compressed sparse rows on the host: the form in which every other host format reaches the device.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/backend/large_vector.hpp"
#include "danube/sparse/csr_arrays.hpp"

namespace danube {

template <class T>
struct host_csr {
  std::size_t rows = 0, cols = 0;
  std::vector<unsigned> offsets{0}, columns;
  std::vector<T> values;
};

namespace detail {

/// An index of any integer type as an unsigned one, if it is below `bound`.
template <class Index>
unsigned checked_index(const char* what, Index index, std::size_t bound) {
  static_assert(std::is_integral_v<Index>, "indices are integers");
  if (static_cast<std::size_t>(index) >= bound) {  // NOLINT(bugprone-signed-char-misuse)
    fail<std::out_of_range>("$0 $1 is out of range: it must be from 0 to below $2", {what, index, bound});
  }
  return static_cast<unsigned>(index);
}

/// Host indices of any integer type as 32-bit ones. Those that have that size already are checked on the device.
template <class Index>
class narrowed_indices {
 public:
  narrowed_indices(const char* what, const Index* indices, std::size_t count, std::size_t bound) : data_(indices) {
    static_assert(std::is_integral_v<Index>, "indices are integers");
    if (sizeof(Index) == 4 || indices == nullptr) return;
    converted_ = large_vector<unsigned>(count);
    for (std::size_t k = 0; k < count; ++k) converted_[k] = checked_index(what, indices[k], bound);
    data_ = converted_.data();
  }
  const void* data() const { return data_; }

 private:
  std::vector<unsigned> converted_;
  const void* data_;
};

template <class T>
host_csr<T> download_csr(const csr_arrays& A) {
  return {A.rows, A.cols, A.rows > 0 ? read_array<unsigned>(A.offsets, A.rows + 1) : std::vector<unsigned>(1),
          read_array<unsigned>(A.columns, A.nnz), read_array<T>(A.values, A.nnz)};
}

DANUBE_COLD csr_arrays upload_csr(element_type type, const void* offsets, const void* columns, const void* values,
                                  std::size_t rows, std::size_t cols, std::size_t nnz, const context& ctx) {
  csr_arrays A = allocate_csr(type, rows, cols, nnz, ctx);
  backend::memory_write(A.offsets, 0, A.offsets.raw_size(), offsets);
  backend::memory_write(A.columns, 0, A.columns.raw_size(), columns);
  backend::memory_write(A.values, 0, A.values.raw_size(), values);
  return A;
}

}  // namespace detail
}  // namespace danube
