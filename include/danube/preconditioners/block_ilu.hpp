// An incomplete factorisation of the diagonal blocks alone, which have fewer levels than the whole matrix.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/preconditioners/ilu0.hpp"
#include "danube/preconditioners/ilut.hpp"
#include "danube/preconditioners/kept_pattern.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

using row_ranges = std::vector<std::pair<std::size_t, std::size_t>>;

DANUBE_COLD row_ranges even_ranges(std::size_t rows, std::size_t count) {
  if (count == 0) fail<std::invalid_argument>("there must be at least one block");
  row_ranges ranges(count < rows ? count : rows);
  for (std::size_t k = 0; k < ranges.size(); ++k)
    ranges[k] = {k * rows / ranges.size(), (k + 1) * rows / ranges.size()};
  return ranges;
}

DANUBE_COLD entry_pattern diagonal_blocks(const csr_arrays& A, const row_ranges& blocks) {
  std::vector<cl_uint> starts(1);
  bool fits = true;
  for (const auto& [begin, end] : blocks) {
    fits = fits && begin == starts.back() && begin <= end && end <= A.rows;
    starts.push_back(static_cast<cl_uint>(end));
  }
  if (!fits || starts.back() != A.rows)
    fail<std::invalid_argument>("the blocks must follow one another from row 0 to row $0", {A.rows});
  return entry_pattern(selected_pattern(A, lower_part | diagonal_part | upper_part,
                                        uploaded_view(starts, A.context()).memory, blocks.size()));
}

}  // namespace detail

namespace linalg {

/// `Tag` is `ilu0_tag` or `ilut_tag`.
template <class Matrix, class Tag>
class block_ilu_precond {
  using T = typename danube::detail::matrix_element<Matrix>::type;
  using factors = std::conditional_t<std::is_same_v<Tag, ilu0_tag>, ilu0_precond<compressed_matrix<T>>,
                                     ilut_precond<compressed_matrix<T>>>;

 public:
  /// Half-open ranges of rows, in ascending order and without gaps.
  using index_vector_type = danube::detail::row_ranges;
  static constexpr bool is_costly = true;

  block_ilu_precond(const Matrix& A, const Tag& tag, std::size_t num_blocks = 8)
      : block_ilu_precond(A, tag, danube::detail::even_ranges(traits::size1(A), num_blocks)) {}
  block_ilu_precond(const Matrix& A, const Tag& tag, const index_vector_type& blocks)
      : block_ilu_precond(blocks, danube::detail::csr_of(A), tag) {}

  /// Takes new values on the same pattern.
  void update(const Matrix& A) { factors_.update(blocks_of(pattern_.checked(danube::detail::csr_of(A)))); }

  template <class X>
  auto applied_to(const X& r) const {
    return factors_.applied_to(r);
  }

  template <class Vector>
  void apply(Vector& v) const {
    factors_.apply(v);
  }

 private:
  block_ilu_precond(const index_vector_type& blocks, const danube::detail::csr_arrays& A, const Tag& tag)
      : pattern_(A),
        blocks_(danube::detail::diagonal_blocks(A, blocks)),
        places_(blocks_.places_in(A)),
        factors_(blocks_of(A), tag) {}

  compressed_matrix<T> blocks_of(const danube::detail::csr_arrays& A) const {
    return danube::detail::matrix_of<T>(blocks_.entries_of(A, places_));
  }

  danube::detail::kept_pattern pattern_;
  danube::detail::entry_pattern blocks_;
  backend::mem_handle places_;
  factors factors_;
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
