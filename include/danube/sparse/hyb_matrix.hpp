// The sparse matrix with the start of every row in ELL form, and the rest in compressed sparse rows.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/sparse/formats/formatted_matrix.hpp"
#include "danube/sparse/formats/hyb_format.hpp"

DANUBE_COLD_BEGIN
namespace danube {

/// `handle()` holds the values of the ELL part, laid out as in an `ell_matrix`. `Alignment` has no effect.
template <class T, unsigned int Alignment = 1>
class hyb_matrix : public detail::formatted_matrix<T, detail::hyb_format> {
  using format = detail::hyb_format;

 public:
  hyb_matrix() = default;
  explicit hyb_matrix(const danube::context& ctx) { this->reset(0, 0, ctx); }

  /// The share of rows that must fit the ELL part. A new one takes effect when the matrix is next filled.
  double csr_threshold() const { return this->arrays().threshold; }
  void csr_threshold(double share) {
    if (!(share >= 0 && share <= 1)) detail::fail<std::invalid_argument>("csr_threshold must be from 0 to 1");
    this->storage().settings().threshold = share;
  }

  /// The width of the ELL part.
  std::size_t ell_nnz() const { return this->arrays().widest; }
  std::size_t csr_nnz() const { return this->arrays().overflow_nnz; }

  std::size_t internal_size1() const { return this->arrays().height; }
  std::size_t internal_size2() const { return this->size2(); }
  std::size_t internal_ellnnz() const { return ell_nnz(); }

  /// The columns of the ELL part, and the offsets, columns and values of the CSR part.
  backend::mem_handle& handle2() { return this->index_handle(format::columns); }
  const backend::mem_handle& handle2() const { return this->index_handle(format::columns); }
  backend::mem_handle& handle3() { return this->index_handle(format::overflow_offsets); }
  const backend::mem_handle& handle3() const { return this->index_handle(format::overflow_offsets); }
  backend::mem_handle& handle4() { return this->index_handle(format::overflow_columns); }
  const backend::mem_handle& handle4() const { return this->index_handle(format::overflow_columns); }
  backend::mem_handle& handle5() { return this->index_handle(format::overflow_values); }
  const backend::mem_handle& handle5() const { return this->index_handle(format::overflow_values); }
};

}  // namespace danube
DANUBE_COLD_END
