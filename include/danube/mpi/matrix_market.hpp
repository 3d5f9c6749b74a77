// Matrix Market files as distributed matrices and vectors. Rank 0 reads, so pipes work, and passes a matrix on in
// pieces: no rank ever holds more than its own rows and one piece.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "danube/io/matrix_market.hpp"
#include "danube/mpi/sparse_matrix.hpp"

namespace danube::mpi {

/// All ranks must make the same calls. A defect of the file throws `io::file_error` on all of them.
class market_reader {
 public:
  explicit market_reader(std::string path, const communicator& ranks = {}) : path_(std::move(path)), ranks_(ranks) {
    ranks_.together([&] {
      std::vector<io::market_header> read;
      if (ranks_.rank() == 0) read.push_back(file_.emplace(path_).header());
      header_ = ranks_.all_gather(read)[0];
    });
  }

  const io::market_header& header() const { return header_; }

  /// This rank's rows. Call either this or `read_entries`, once.
  template <class T>
  host_rows<T> read_rows(const partition& rows, const io::market_read_options& options = {}) {
    return ranks_.together([&] {
      if (rows.global_size() != header_.rows || rows.ranks() != ranks_)
        detail::fail<std::invalid_argument>("the partition is not one of the file's $0 rows", {header_.rows});
      pieces<T> entries(rows);
      if (file_) list_entries(entries, options);
      while (entries.pass_on(false)) continue;
      check_triangles(entries, options.index_base);
      entries.own.push_back(std::move(entries.mirrors));
      return detail::rows_of(entries.own, rows.first(), rows.size());
    });
  }

  /// This rank's entries of a vector, which rank 0 holds in full for a moment.
  template <class T>
  std::vector<T> read_entries(const partition& rows, const io::market_read_options& options = {}) {
    return ranks_.together([&] {
      std::vector<T> whole;
      if (file_) file_->read(whole, options);
      return detail::scattered(rows, whole, 0);
    });
  }

 private:
  template <class T>
  struct pieces {
    static constexpr std::size_t most_entries = std::size_t{1} << 16U;

    struct listed_entry {
      entry<T> given;
      std::size_t mirrored_line;  // 0 unless it is a mirror image
    };

    explicit pieces(const partition& owners) : rows(owners), outgoing(owners.ranks().count()) {}

    void send(const entry<T>& given, std::size_t mirrored_line) {
      outgoing[static_cast<std::size_t>(rows.owner(given.row))].push_back({given, mirrored_line});
      if (++count % most_entries == 0) pass_on(true);
    }

    /// Returns whether more follow.
    bool pass_on(bool has_more) {
      const communicator& ranks = rows.ranks();
      std::vector<entry<T>>& listed = own.emplace_back();
      const auto arrived = ranks.all_to_all(std::exchange(outgoing, decltype(outgoing)(ranks.count())));
      for (const auto& [given, mirrored_line] : arrived[0]) {
        (mirrored_line == 0 ? listed : mirrors).push_back(given);
        if (mirrored_line != 0) mirrored_lines.push_back(mirrored_line);
      }
      return ranks.any(has_more);
    }

    partition rows;
    std::size_t count = 0;
    bool has_lower = false, has_upper = false;
    std::vector<std::vector<listed_entry>> outgoing;
    std::vector<std::vector<entry<T>>> own;
    std::vector<entry<T>> mirrors;
    std::vector<std::size_t> mirrored_lines;
  };

  template <class T>
  void list_entries(pieces<T>& entries, const io::market_read_options& options) {
    const auto visit = [&](std::size_t i, std::size_t j, T value) {
      if (header_.format == io::market_format::array && value == T()) return;
      entries.send({i, j, value}, 0);
      if (header_.symmetry == io::market_symmetry::general || i == j) return;
      (i > j ? entries.has_lower : entries.has_upper) = true;
      entries.send({j, i, *io::detail::mirrored(value, header_.symmetry)}, file_->lines_read());
    };
    file_->list_entries<T>(visit, options);
  }

  // An entry that is listed on both sides of the diagonal meets its own mirror image.
  template <class T>
  void check_triangles(const pieces<T>& entries, long base) const {
    if (!ranks_.any(entries.has_lower && entries.has_upper)) return;
    std::vector<std::pair<global_index, global_index>> listed;
    for (const auto& piece : entries.own) {
      for (const entry<T>& given : piece) listed.emplace_back(given.row, given.column);
    }
    std::sort(listed.begin(), listed.end());
    for (std::size_t k = 0; k < entries.mirrors.size(); ++k) {
      const entry<T>& mirror = entries.mirrors[k];
      if (!std::binary_search(listed.begin(), listed.end(), std::pair(mirror.row, mirror.column))) continue;
      io::detail::refuse_both_triangles(path_, entries.mirrored_lines[k], header_.symmetry,
                                        base + static_cast<std::int64_t>(mirror.column),
                                        base + static_cast<std::int64_t>(mirror.row));
    }
  }

  std::string path_;
  communicator ranks_;
  std::optional<io::market_reader> file_;  // on rank 0
  io::market_header header_;
};

/// The file's matrix, with its rows and columns dealt evenly.
template <class T>
sparse_matrix<T> read_matrix_market_file(const std::string& path, const communicator& ranks = {},
                                         const context& ctx = {}) {
  market_reader reader(path, ranks);
  const partition rows = partition::evenly(reader.header().rows, ranks);
  const partition columns = partition::evenly(reader.header().cols, ranks);
  return {rows, columns, reader.read_rows<T>(rows), ctx};
}

}  // namespace danube::mpi
