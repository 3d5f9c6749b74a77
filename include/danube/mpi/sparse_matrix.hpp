// A sparse matrix whose rows are spread over ranks.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "danube/mpi/distributed_matrix.hpp"
#include "danube/mpi/matrix_parts.hpp"

namespace danube::mpi {
namespace detail {

template <class T>
struct split_rows {
  host_csr<T> interior, boundary;
  std::vector<cl_uint> boundary_rows;

  split_rows(const host_rows<T>& A, const local_numbering& numbers) {
    require_sparse_sizes(A.rows(), numbers.size(), A.values.size());
    interior.rows = A.rows();
    interior.cols = numbers.own();
    interior.columns.reserve(A.values.size());
    interior.values.reserve(A.values.size());
    for (std::size_t i = 0; i < A.rows(); ++i) {
      for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
        const std::size_t column = numbers.local(A.columns[k]);
        host_csr<T>& part = column < numbers.own() ? interior : boundary;
        part.columns.push_back(static_cast<unsigned>(column < numbers.own() ? column : column - numbers.own()));
        part.values.push_back(A.values[k]);
      }
      interior.offsets.push_back(static_cast<unsigned>(interior.values.size()));
      if (boundary.values.size() == boundary.offsets.back()) continue;
      boundary.offsets.push_back(static_cast<unsigned>(boundary.values.size()));
      boundary_rows.push_back(static_cast<cl_uint>(i));
    }
    boundary.rows = boundary_rows.size();
    boundary.cols = numbers.ghosts().size();
  }
};

/// The inverse of `split_rows`. Ordered parts give ordered rows.
template <class T>
host_rows<T> joined_rows(const host_csr<T>& interior, const host_csr<T>& boundary,
                         const std::vector<cl_uint>& boundary_rows, const local_numbering& numbers) {
  host_rows<T> A;
  A.columns.reserve(interior.values.size() + boundary.values.size());
  A.values.reserve(interior.values.size() + boundary.values.size());
  for (std::size_t i = 0, listed = 0, k = 0; i < interior.rows; ++i) {
    const std::size_t end = listed < boundary.rows && boundary_rows[listed] == i ? boundary.offsets[++listed] : k;
    const auto add_ghosts_before = [&](std::size_t bound) {
      for (; k < end && boundary.columns[k] < bound; ++k)
        A.add(numbers.ghosts()[boundary.columns[k]], boundary.values[k]);
    };
    add_ghosts_before(numbers.ghosts_below());
    for (std::size_t own = interior.offsets[i]; own < interior.offsets[i + 1]; ++own)
      A.add(numbers.global(interior.columns[own]), interior.values[own]);
    add_ghosts_before(boundary.cols);
    A.end_row();
  }
  return A;
}

template <class T>
DANUBE_COLD compressed_matrix<T> uploaded(const host_csr<T>& host, const context& ctx) {
  compressed_matrix<T> A(ctx);
  A.set(host);
  return A;
}

}  // namespace detail

DANUBE_COLD_BEGIN

/// It never changes, and copies share it. All ranks must call the constructors, which throw on all or on none. One
/// rank's rows, entries, and own and ghost columns must each be fewer than 2^32.
template <class T>
class sparse_matrix : public detail::distributed_matrix<T> {
  using base = detail::distributed_matrix<T>;

 public:
  /// Each rank gives its own rows.
  sparse_matrix(const partition& rows, const partition& columns, const host_rows<T>& own,
                const danube::context& ctx = {})
      : base(rows, columns) {
    this->together([&] { set(own, ctx); });
  }
  sparse_matrix(const partition& rows, const host_rows<T>& own, const danube::context& ctx = {})
      : sparse_matrix(rows, rows, own, ctx) {}

  /// Any rank may give any entries, in any order. Duplicates are added.
  sparse_matrix(const partition& rows, const partition& columns, const std::vector<entry<T>>& entries,
                const danube::context& ctx = {})
      : base(rows, columns) {
    const auto list = [&](const auto& send) {
      for (const entry<T>& given : entries) send(given);
    };
    this->together([&] { set(detail::collected_rows<T>(rows, list), ctx); });
  }
  sparse_matrix(const partition& rows, const std::vector<entry<T>>& entries, const danube::context& ctx = {})
      : sparse_matrix(rows, rows, entries, ctx) {}

  // Without moves, a matrix is never left without its parts.
  sparse_matrix(const sparse_matrix&) = default;
  sparse_matrix& operator=(const sparse_matrix&) = default;
  ~sparse_matrix() = default;

  /// The entries of all ranks.
  global_index nnz() const { return held_->entries; }
  danube::context context() const { return held_->context; }

  /// The entries in this rank's own rows and columns, numbered from 0.
  const compressed_matrix<T>& local() const { return held_->interior; }
  /// How many entries of a vector this rank gets from others in a product.
  std::size_t ghosts() const { return held_->parts->pattern().numbers.ghosts().size(); }

  /// This rank's rows, with ascending columns.
  host_rows<T> to_host() const {
    const detail::matrix_pattern& pattern = held_->parts->pattern();
    std::vector<cl_uint> listed(pattern.boundary_rows.extent.rows);
    detail::download(leaf(pattern.boundary_rows), listed.data());
    return detail::joined_rows(local().to_host(), detail::download_csr<T>(held_->parts->boundary().arrays()), listed,
                               pattern.numbers);
  }

  /// The transpose, without conjugation. It is made at the first call, which all ranks must make, and then kept.
  friend sparse_matrix trans(const sparse_matrix& A) { return A.transposed(); }

  // For the library

  scheduler::tree times(const scheduler::tree& x) const { return held_->parts->times(x); }

  detail::linear_map<T> as_map() const {
    held_->parts->pack();
    return detail::linear_map<T>::of_parts(held_->parts);
  }
  detail::linear_map<T> transposed_map() const { return transposed().as_map(); }

 private:
  struct contents {
    danube::context context;
    compressed_matrix<T> interior;
    detail::counted_ptr<const detail::matrix_parts> parts{};
    global_index entries = 0;
    std::unique_ptr<const sparse_matrix> transpose{};
  };

  void set(const host_rows<T>& own, const danube::context& ctx) {
    const partition &rows = this->row_partition(), &columns = this->column_partition();
    detail::check_rows(own, rows.size(), columns.global_size());
    detail::local_numbering numbers(columns);
    numbers.meet(own.columns);
    const detail::split_rows<T> split(own, numbers);
    held_ = std::make_shared<contents>(contents{ctx, detail::uploaded(split.interior, ctx)});
    const compressed_matrix<T> boundary = detail::uploaded(split.boundary, ctx);
    const scheduler::view listed = allocate_view(element_type::u32, scheduler::shape::of_vector(boundary.size1()), ctx);
    detail::upload(listed, split.boundary_rows.data());
    const auto pattern = std::make_shared<detail::matrix_pattern>(
        detail::matrix_pattern{rows, columns, numbers, {columns, numbers.ghosts(), ctx}, listed});
    held_->parts =
        detail::make_counted<detail::matrix_parts>(pattern, local().shared_storage(), boundary.shared_storage(), ctx);
    held_->entries = this->ranks().template sum<global_index>(local().nnz() + boundary.nnz());
  }

  sparse_matrix transposed() const {
    const partition &rows = this->row_partition(), &columns = this->column_partition();
    if (!held_->transpose) {
      held_->transpose = this->together([&] {
        return std::make_unique<sparse_matrix>(columns, rows, detail::transposed_rows(to_host(), rows, columns, false),
                                               context());
      });
    }
    return *held_->transpose;
  }

  std::shared_ptr<contents> held_;
};

DANUBE_COLD_END

}  // namespace danube::mpi
