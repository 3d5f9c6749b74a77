// A rank's share of the system on the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "danube/mpi/matrix_market.hpp"
#include "danube/tools/matrix_generation.hpp"
#include "linear_system.hpp"

namespace solve {

namespace mpi = danube::mpi;

template <class T>
class distributed_system final : public linear_system<T> {
  using base = linear_system<T>;
  using typename base::wide;

 public:
  const mpi::communicator ranks;
  const mpi::partition row_partition, column_partition;

  distributed_system(const options& chosen, input_files<mpi::market_reader>& files)
      : base(chosen, files),
        row_partition(mpi::partition::evenly(files.rows, ranks, block_size(chosen))),
        column_partition(mpi::partition::evenly(files.cols, ranks, block_size(chosen))) {
    keep(files.matrix ? files.matrix->read_rows<T>(row_partition) : generated(chosen.grid_side));
    if (files.rhs) this->b = files.rhs->read_entries<T>(row_partition);
    if (!files.rhs) this->use_row_sums_as_b(row_partition.size());
  }

  template <class Work>
  mpi::host_rows<Work> own_rows() const {
    mpi::host_rows<Work> own;
    this->for_own_entries(
        [&](std::size_t /*i*/, std::size_t j, T value) { own.add(columns_[j], static_cast<Work>(value)); });
    const unsigned* const offsets = this->A.offsets.data() + this->first_own;
    for (std::size_t i = 1; i <= row_partition.size(); ++i) own.offsets.push_back(offsets[i] - offsets[0]);
    return own;
  }

  std::size_t row_number(std::size_t i) const override { return is_square() ? columns_[i] : row_partition.first() + i; }
  std::size_t column_number(std::size_t j) const override { return columns_[j]; }
  std::vector<long double> of_all(long double own) const override { return ranks.all_gather(std::vector{own}); }

  std::string first_text(const std::string& own) const override {
    const bool is_first = ranks.min<std::int64_t>(own.empty() ? ranks.size() : ranks.rank()) == ranks.rank();
    const std::vector<char> letters =
        ranks.all_gather(std::vector<char>(own.begin(), is_first ? own.end() : own.begin()));
    return {letters.begin(), letters.end()};
  }

  void add_up(std::vector<std::size_t>& counts) const override { ranks.sum_each(counts); }

  std::vector<T> for_columns(const std::vector<T>& x) const override {
    return mpi::detail::fetch_entries(x, column_partition, columns_);
  }

  std::vector<wide> column_sums(std::vector<wide> terms) const override {
    const mpi::host_rows<wide> arrived = mpi::detail::collected_rows<wide>(column_partition, [&](const auto& send) {
      for (std::size_t j = 0; j < terms.size(); ++j) send({columns_[j], 0, terms[j]});
    });
    std::vector<wide> sums(arrived.rows());
    for (std::size_t j = 0; j < sums.size(); ++j) {
      for (std::size_t k = arrived.offsets[j]; k < arrived.offsets[j + 1]; ++k) sums[j] += arrived.values[k];
    }
    return sums;
  }

 private:
  // No block is split between ranks.
  static std::size_t block_size(const options& chosen) {
    if (chosen.block_size != 0) return chosen.block_size;
    return chosen.preconditioner == block_jacobi::name ? linalg::block_jacobi_tag().block_size() : 1;
  }

  bool is_square() const { return this->rows == this->cols; }

  mpi::host_rows<T> generated(std::size_t side) const {
    if (row_partition.size() > danube::detail::max_sparse_index / 7)
      refuse("--size: $0 rows on one rank are beyond the limit of 32-bit indices", {row_partition.size()});
    mpi::host_rows<T> own;
    const auto add = [&](std::size_t column, int value) { own.add(column, T(value)); };
    for (std::size_t i = 0; i < row_partition.size(); ++i) {
      danube::detail::list_stencil_row({side, side, side}, 6, row_partition.first() + i, add);
      own.end_row();
    }
    return own;
  }

  // Of a square matrix, also keeps what the checks need of the ghosts' rows: the diagonal and the own columns.
  void keep(const mpi::host_rows<T>& own) {
    mpi::detail::local_numbering numbers(column_partition);
    numbers.meet(own.columns);
    const std::vector<mpi::global_index>& ghosts = numbers.ghosts();
    const std::size_t below = numbers.ghosts_below();
    columns_.resize(numbers.size());
    for (std::size_t j = 0; j < columns_.size(); ++j) columns_[numbers.ascending(j)] = numbers.global(j);
    this->first_own = is_square() ? below : 0;

    danube::io::detail::triplets<T> entries;
    entries.reserve(own.values.size());
    for (std::size_t i = 0; i < own.rows(); ++i) {
      for (std::size_t k = own.offsets[i]; k < own.offsets[i + 1]; ++k)
        entries.add(this->first_own + i, numbers.ascending(numbers.local(own.columns[k])), own.values[k]);
    }
    if (is_square()) {
      const auto is_needed = [&](mpi::global_index row, mpi::global_index column, int asker) {
        return column == row || row_partition.owner(column) == asker;
      };
      const mpi::host_rows<T> fetched = mpi::detail::fetch_rows(own, row_partition, ghosts, is_needed);
      for (std::size_t i = 0; i < fetched.rows(); ++i) {
        for (std::size_t k = fetched.offsets[i]; k < fetched.offsets[i + 1]; ++k) {
          entries.add(numbers.ascending(numbers.own() + i), numbers.ascending(numbers.local(fetched.columns[k])),
                      fetched.values[k]);
        }
      }
    }
    this->A = entries.to_csr(is_square() ? columns_.size() : own.rows(), columns_.size());
  }

  std::vector<mpi::global_index> columns_;  // those of A in the whole, ascending
};

}  // namespace solve
