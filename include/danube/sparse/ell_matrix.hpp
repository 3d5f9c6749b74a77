// The sparse matrix whose rows are all padded to one length.
#pragma once

#include <cstddef>

#include "danube/sparse/formats/ell_format.hpp"
#include "danube/sparse/formats/formatted_matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// Entry k of row i lies at `i + k * internal_size1()`. `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class ell_matrix : public detail::formatted_matrix<T, detail::ell_format> {
  using format = detail::ell_format;

 public:
  ell_matrix() = default;
  explicit ell_matrix(const danube::context& ctx) { this->reset(0, 0, ctx); }

  /// The length of the longest row.
  std::size_t maxnnz() const { return this->arrays().widest; }
  /// Padding included.
  std::size_t nnz() const { return this->size1() * maxnnz(); }

  std::size_t internal_size1() const { return this->arrays().height; }
  std::size_t internal_size2() const { return this->size2(); }
  std::size_t internal_maxnnz() const { return maxnnz(); }
  std::size_t internal_nnz() const { return this->arrays().slots; }

  /// The columns.
  backend::mem_handle& handle2() { return this->index_handle(format::columns); }
  const backend::mem_handle& handle2() const { return this->index_handle(format::columns); }
};

}  // namespace danube
DANUBE_COLD_END
