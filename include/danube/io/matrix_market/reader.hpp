// Reading a Matrix Market file into a container.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/io/host_containers.hpp"
#include "danube/io/matrix_market/entries.hpp"
#include "danube/io/matrix_market/header.hpp"

namespace danube::io {

struct market_read_options {
  /// The file's first row and column.
  long index_base = 1;
  /// The bytes that the declared shape may cost in the target, beyond 4 KiB for each entry in the file.
  /// This stops a tiny file from claiming all memory.
  std::size_t shape_allowance = std::size_t{1} << 30;
};

/// Reads the header on construction and the entries on request. It opens the file once, so pipes work.
/// Every defect of the file throws file_error and leaves the target as it was.
class market_reader {
 public:
  explicit market_reader(std::string path) : in_(std::move(path)), header_(detail::read_banner(in_)) {
    banner_line_ = in_.line();
    detail::read_sizes(in_, header_);
    size_line_ = in_.line();
  }

  const market_header& header() const { return header_; }
  std::size_t lines_read() const { return in_.line(); }

  /// Gives `target` the file's shape and content. Call it once.
  template <class M>
  void read(M&& target, const market_read_options& options = {}) {
    using container = detail::container<std::remove_reference_t<M>>;
    using T = typename container::value_type;
    check_target(container::traits, is_complex_v<T>, options);
    // The shape is judged after the entries, which must first prove to be there.
    if (header_.format == market_format::coordinate) {
      auto form = read_csr<T>(container::traits, options);
      if constexpr (container::traits.is_sparse) {
        container::store(target, std::move(form));
      } else {
        container::store(target, detail::to_dense(form, container::traits.row_major));
      }
    } else {
      auto form = read_dense<T>(container::traits, options);
      if constexpr (container::traits.is_sparse) {
        container::store(target, detail::to_csr(form));
      } else {
        container::store(target, std::move(form));
      }
    }
  }

  /// In place of `read`, calls `visit(i, j, value)` for each entry as it is listed, counting from 0, and keeps none.
  /// Mirror images, duplicates and the zeros of an array are left to the caller.
  template <class T, class Visit>
  void list_entries(const Visit& visit, const market_read_options& options = {}) {
    const detail::container_traits& traits = detail::container<host_csr<T>>::traits;
    check_target(traits, is_complex_v<T>, options);
    if (header_.format == market_format::coordinate) {
      detail::list_coordinates<T>(in_, header_, options.index_base, visit);
    } else {
      detail::list_array<T>(in_, header_, visit);
    }
    check_shape_cost(traits, sizeof(T), options);
  }

 private:
  template <class T>
  host_csr<T> read_csr(const detail::container_traits& traits, const market_read_options& options) {
    check_entry_count(header_.entries);
    const detail::triplets<T> entries = detail::read_coordinates<T>(in_, header_, options.index_base);
    check_shape_cost(traits, sizeof(T), options);
    check_entry_count(entries.size());  // with the mirror images
    return entries.to_csr(header_.rows, header_.cols);
  }

  template <class T>
  detail::host_dense<T> read_dense(const detail::container_traits& traits, const market_read_options& options) {
    std::vector<T> listed = detail::read_array<T>(in_, header_);
    check_shape_cost(traits, sizeof(T), options);
    return detail::unfold_array(std::move(listed), header_, traits.row_major && !traits.is_sparse);
  }

  DANUBE_COLD void check_target(const detail::container_traits& traits, bool is_complex,
                                const market_read_options& options) {
    const std::string& path = in_.path();
    if (started_) detail::fail_at(path, 0, "the entries have already been read");
    detail::check_index_base(path, options.index_base);
    if (header_.field == market_field::complex && !is_complex) {
      detail::fail_at(path, banner_line_, "the values are complex but the target is real; read into std::complex");
    }
    if (traits.is_vector && header_.rows != 1 && header_.cols != 1 && (header_.rows != 0 || header_.cols != 0)) {
      detail::fail_at(path, size_line_, "a vector needs one row or one column, but this matrix is $0 x $1",
                      {header_.rows, header_.cols});
    }
    if (header_.cols > traits.most_cols) {
      detail::fail_at(path, size_line_, "$0 columns are too many for the target's index type, which allows $1",
                      {header_.cols, traits.most_cols});
    }
    started_ = true;
  }

  DANUBE_COLD void check_entry_count(std::uint64_t count) const {
    if (count > danube::detail::max_sparse_index) {
      detail::fail_at(in_.path(), size_line_, "$0 entries are beyond the limit of 32-bit indices", {count});
    }
  }

  DANUBE_COLD void check_shape_cost(const detail::container_traits& traits, std::size_t value_size,
                                    const market_read_options& options) const {
    constexpr double bytes_per_entry = 4096;
    const auto real = [](auto count) { return static_cast<double>(count); };
    double row_bytes = real(traits.bytes_per_row) + (traits.is_sparse ? 0 : real(header_.cols) * real(value_size));
    // Coordinates pass through row offsets whatever the target.
    if (header_.format == market_format::coordinate) row_bytes = std::max(row_bytes, real(sizeof(unsigned)));
    const double bytes = real(header_.rows) * row_bytes + real(header_.cols) * real(traits.bytes_per_col);
    const double allowed = real(options.shape_allowance) + bytes_per_entry * real(header_.entries);
    if (bytes <= std::min(allowed, real(std::numeric_limits<std::ptrdiff_t>::max()))) return;
    detail::fail_at(in_.path(), size_line_,
                    "a $0 x $1 matrix takes $2 MiB in $3 form, which is out of proportion to its $4 entries; "
                    "if the sizes are right, $5raise shape_allowance",
                    {header_.rows, header_.cols, static_cast<unsigned long long>(bytes / (1 << 20)),
                     traits.is_sparse ? "sparse" : "dense", header_.entries,
                     traits.is_sparse || traits.is_vector ? "" : "read into a sparse type or "});
  }

  detail::text_input in_;
  market_header header_;
  std::size_t banner_line_ = 0;
  std::size_t size_line_ = 0;
  bool started_ = false;
};

}  // namespace danube::io
