// The product of two sparse matrices, and a plan that repeats it for new values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/noise.hpp"
#include "danube/sparse/compressed_matrix.hpp"
#include "danube/sparse/matrix_product_kernels.hpp"
#include "danube/sparse/product_limit.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

/// Finds the row lengths of A B for ordered matrices, and then fills in the product for any values on their patterns.
class sparse_multiplier {
 public:
  sparse_multiplier(const csr_arrays& A, const csr_arrays& B)
      : ctx_(A.context()),
        device_(device_specific::profile_of(ctx_)),
        ways_{static_cast<std::uint16_t>(A.nnz <= 7 * A.rows ? 8 : 16)} {
    using namespace device_specific;
    if (A.cols != B.rows) fail_shapes("prod", A.extent(), B.extent());
    if (A.rows > 0 && B.rows > 0) scheduler::require_same_context(&A.context(), &B.context());
    pattern_ = empty_csr(A.type, A.rows, B.cols, 0, ctx_);
    if (A.nnz == 0 || B.nnz == 0) return;
    if ((A.rows < A.nnz ? A.rows : A.nnz) * (B.nnz / B.rows) > max_sparse_index / 2) refuse_overlong_product(A, B);
    readers_shift_ = covering_shift(B.nnz / B.rows, device_.group_size < 32 ? device_.group_size : 32);

    row_list rest = count_short(A, B);
    for (std::size_t tier = 0; tier < 2 && rest.count > 0 && !device_.is_cpu(); ++tier)
      rest = count_hashed(A, B, tier, rest);
    if (rest.count > 0) count_sorted(A, B, rest);

    const vector_base<cl_uint> lengths(pattern_.offsets, A.rows, 0, 1);
    const cl_ulong entries = linalg::sum(linalg::element_cast<cl_ulong>(lengths));
    require_sparse_sizes(A.rows, B.cols, entries);
    lengths_to_offsets(pattern_.offsets, A.rows);
    pattern_.nnz = entries;
  }

  std::size_t entries() const { return pattern_.nnz; }

  /// From now on the columns of a product are found anew each time, if that costs little: most rows are merged.
  void spare_columns() { keeps_columns_ = 4 * hashed_[0].count > pattern_.rows; }

  /// Calls `visit` with each buffer that it holds between products.
  template <class Visit>
  void for_each_buffer(Visit& visit) const {
    for (const auto* held : {&pattern_.offsets, &pattern_.columns, &hashed_[0].rows, &hashed_[1].rows, &sorted_})
      visit(*held);
  }

  /// The result shares its offsets and columns with the multiplier. The first call must get the constructor's matrices.
  csr_arrays multiply(const csr_arrays& A, const csr_arrays& B) {
    using namespace device_specific;
    csr_arrays C = pattern_;
    if (C.nnz == 0) return C;
    const cl_int writes_columns = C.columns.empty();
    if (writes_columns != 0) C.columns = backend::allocate(4 * C.nnz, ctx_);
    C.values = backend::allocate(size_of(C.type) * C.nnz, ctx_);
    fill_short(A, B, C, writes_columns);
    for (std::size_t tier = 0; tier < 2 && hashed_[tier].count > 0; ++tier) {
      const row_list& list = hashed_[tier];
      launch(ctx_, hashed_rows, "fill_hashed", C.type, groups_for_rows(list.count),
             {A.offsets, A.columns, B.offsets, B.columns, A.values, B.values, C.offsets, C.columns, C.values,
              writes_columns, list.rows, as_long(list.count), readers_shift_},
             hash_variant(tier));
    }
    for (batch& rows : batches_) {
      const csr_arrays part =
          rows.first_result.rows > 0 ? std::exchange(rows.first_result, {}) : sorted_product(A, B, rows);
      launch(ctx_, sorted_rows, "place_rows", C.type, groups_for_rows(part.rows),
             {sorted_, as_long(rows.first), as_long(part.rows), part.offsets, part.columns, part.values, C.offsets,
              C.columns, C.values, writes_columns});
    }
    if (writes_columns != 0 && keeps_columns_) pattern_.columns = C.columns;
    return C;
  }

 private:
  struct row_list {
    backend::mem_handle rows;
    std::size_t count = 0;
  };

  /// Listed rows that are sorted together. Each product takes about 40 bytes meanwhile.
  struct batch {
    static constexpr std::size_t most_products = std::size_t{1} << 25U;
    std::size_t first = 0, longest = 0;
    std::vector<cl_uint> offsets{0};
    csr_arrays first_result;
  };

  // The most products that one item merges. With too few rows to fill a GPU, all wait for the longest merge.
  cl_uint most_merged() const { return pattern_.rows < 128 * device_.compute_units ? 128 : 1024; }

  std::size_t groups_for_rows(std::size_t rows) const {
    const std::size_t most = device_.is_cpu() ? device_.resident_groups() : std::size_t{1} << 20U;
    return rows < most ? rows : most;
  }

  // The large tables fill the 132 bytes of local memory that the profile leaves each item of a usual group.
  device_specific::program_variant hash_variant(std::size_t tier) const {
    const std::size_t large = device_.group_size * (size_of(pattern_.type) > 8 ? 4 : 8);
    const std::size_t columns = tier == 0 ? large / 8 : large;
    return {static_cast<std::uint16_t>(columns > 4 ? columns : 4), static_cast<std::uint16_t>(tier == 0 ? 32 : 128)};
  }

  static constexpr device_specific::program_variant cpu_table{2048};

  // The first tier. Returns the rows that did not fit.
  row_list count_short(const csr_arrays& A, const csr_arrays& B) const {
    using namespace device_specific;
    device_counters<1> listed(ctx_);
    const backend::mem_handle rest = backend::allocate(4 * A.rows, ctx_);
    if (device_.is_cpu()) {
      launch(ctx_, cpu_rows, "count_on_cpu", A.type, device_.groups_for(A.nnz + B.nnz),
             {A.offsets, A.columns, B.offsets, B.columns, as_long(A.rows), pattern_.offsets, rest, listed.memory()},
             cpu_table);
    } else {
      launch(ctx_, merged_rows, "count_merged", A.type, device_.groups_for(A.rows),
             {A.offsets, A.columns, B.offsets, B.columns, as_long(A.rows), most_merged(), pattern_.offsets, rest,
              listed.memory()},
             ways_);
    }
    return {rest, *listed.read()};
  }

  void fill_short(const csr_arrays& A, const csr_arrays& B, const csr_arrays& C, cl_int writes_columns) const {
    using namespace device_specific;
    if (device_.is_cpu()) {
      launch(ctx_, cpu_rows, "fill_on_cpu", C.type, device_.groups_for(A.nnz + B.nnz),
             {A.offsets, A.columns, B.offsets, B.columns, A.values, B.values, C.offsets, C.columns, C.values,
              writes_columns, as_long(A.rows)},
             cpu_table);
    } else {
      launch(ctx_, merged_rows, "fill_merged", C.type, device_.groups_for(A.rows),
             {A.offsets, A.columns, B.offsets, B.columns, A.values, B.values, C.offsets, C.columns, C.values,
              writes_columns, as_long(A.rows), most_merged()},
             ways_);
    }
  }

  // Returns the rows that did not fit.
  row_list count_hashed(const csr_arrays& A, const csr_arrays& B, std::size_t tier, const row_list& list) {
    using namespace device_specific;
    device_counters<1> listed(ctx_);
    const backend::mem_handle next = backend::allocate(4 * list.count, ctx_);
    launch(ctx_, hashed_rows, "count_hashed", A.type, groups_for_rows(list.count),
           {A.offsets, A.columns, B.offsets, B.columns, list.rows, as_long(list.count), readers_shift_,
            pattern_.offsets, next, listed.memory()},
           hash_variant(tier));
    hashed_[tier] = list;
    return {next, *listed.read()};
  }

  void count_sorted(const csr_arrays& A, const csr_arrays& B, const row_list& list) {
    using namespace device_specific;
    sorted_ = list.rows;
    const vector<cl_uint> counts(list.count, ctx_);
    launch(ctx_, sorted_rows, "count_products", A.type, groups_for_rows(list.count),
           {A.offsets, A.columns, B.offsets, B.columns, sorted_, as_long(list.count), counts.handle()});
    std::vector<cl_uint> products(list.count);
    download(counts.as_tree(), products.data());
    std::size_t all_products = 0;
    for (std::size_t i = 0; i < list.count; ++i) {
      all_products += products[i];
      if (i == 0 || std::size_t{batches_.back().offsets.back()} + products[i] > batch::most_products)
        batches_.emplace_back().first = i;
      batch& rows = batches_.back();
      rows.offsets.push_back(rows.offsets.back() + products[i]);
      if (products[i] > rows.longest) rows.longest = products[i];
    }
    if (all_products > max_sparse_index) refuse_overlong_product(A, B);
    std::size_t entries = 0;
    for (batch& rows : batches_) {
      const csr_arrays& part = rows.first_result = sorted_product(A, B, rows);
      require_sparse_sizes(A.rows, B.cols, entries += part.nnz);
      launch(ctx_, sorted_rows, "place_lengths", A.type, device_.groups_for(part.rows),
             {sorted_, as_long(rows.first), as_long(part.rows), part.offsets, pattern_.offsets});
    }
  }

  csr_arrays sorted_product(const csr_arrays& A, const csr_arrays& B, const batch& rows) const {
    using namespace device_specific;
    const std::size_t count = rows.offsets.size() - 1, products = rows.offsets.back();
    if (products == 0) return empty_csr(A.type, count, B.cols, 0, ctx_);
    csr_arrays expanded{A.type, count, B.cols, products, {}, {}, backend::allocate(size_of(A.type) * products, ctx_)};
    backend::memory_create(expanded.offsets, 4 * (count + 1), ctx_, rows.offsets.data());
    const backend::mem_handle keys = backend::allocate(8 * products, ctx_);
    launch(ctx_, sorted_rows, "expand_products", A.type, groups_for_rows(count),
           {A.offsets, A.columns, B.offsets, B.columns, A.values, B.values, sorted_, as_long(rows.first),
            as_long(count), expanded.offsets, keys, expanded.values});
    return keyed_entries(expanded, keys).sort(rows.longest).add_duplicates();
  }

  context ctx_;
  device_specific::profile device_;
  device_specific::program_variant ways_;
  cl_uint readers_shift_ = 0;
  bool keeps_columns_ = true;
  csr_arrays pattern_;
  row_list hashed_[2];
  backend::mem_handle sorted_;
  std::vector<batch> batches_;
};

/// A hash of the shape and the positions of the entries.
DANUBE_COLD cl_ulong pattern_hash(const csr_arrays& A) {
  using namespace linalg;
  const auto hash = [](const backend::mem_handle& memory, std::size_t count) -> cl_ulong {
    const auto entry = element_cast<cl_ulong>(vector_base<cl_uint>(memory, count, 0, 1));
    return count == 0 ? 0 : static_cast<cl_ulong>(sum(scrambled(counting(count) * (cl_ulong{1} << 32U) + entry)));
  };
  return hash(A.offsets, A.rows == 0 ? 0 : A.rows + 1) * 3 + hash(A.columns, A.nnz) + A.cols;
}

template <class Left, class Right>
using require_sparse_pair = require<is_sparse_v<Left> && is_sparse_v<Right>>;

template <class T, class Sparse>
csr_arrays factor_of(const Sparse& A) {
  static_assert(std::is_same_v<typename Sparse::cpu_value_type, T>, "an expression may not mix element types");
  return A.to_csr();
}

}  // namespace detail

namespace linalg {

/// Every position that some pair of entries reaches is stored, even where their products cancel.
template <class Left, class Right, danube::detail::require_sparse_pair<Left, Right> = 0>
auto prod(const Left& A, const Right& B) {
  using T = typename Left::cpu_value_type;
  using namespace danube::detail;
  const csr_arrays left = factor_of<T>(A), right = factor_of<T>(B);
  compressed_matrix<T> C;
  C.assign(sparse_multiplier(left, right).multiply(left, right));
  return C;
}

/// The symbolic phase of a sparse product, kept for products of other matrices with the same patterns.
template <class T>
class sparse_product_plan {
 public:
  template <class Left, class Right, danube::detail::require_sparse_pair<Left, Right> = 0>
  sparse_product_plan(const Left& A, const Right& B)
      : sparse_product_plan(danube::detail::factor_of<T>(A), danube::detail::factor_of<T>(B)) {}

  /// Throws unless the matrices have the patterns that the plan was made for.
  template <class Left, class Right, danube::detail::require_sparse_pair<Left, Right> = 0>
  compressed_matrix<T> operator()(const Left& A, const Right& B) {
    using namespace danube::detail;
    const csr_arrays left = factor_of<T>(A), right = factor_of<T>(B);
    if (pattern_hash(left) != hashes_[0] || pattern_hash(right) != hashes_[1]) {
      fail<std::invalid_argument>("the matrices do not have the patterns for which this product was planned");
    }
    csr_arrays product = multiplier_.multiply(left, right);
    product.offsets = backend::duplicate(product.offsets, product.context());
    product.columns = backend::duplicate(product.columns, product.context());
    compressed_matrix<T> C;
    C.assign(product, structure_);
    return C;
  }

 private:
  sparse_product_plan(const danube::detail::csr_arrays& left, const danube::detail::csr_arrays& right)
      : multiplier_(left, right),
        structure_(inspect(multiplier_.multiply(left, right))),
        hashes_{pattern_hash(left), pattern_hash(right)} {}

  danube::detail::sparse_multiplier multiplier_;
  danube::detail::csr_structure structure_;
  cl_ulong hashes_[2];
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
