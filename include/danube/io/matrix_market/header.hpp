// The banner and the size line of a Matrix Market file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "danube/io/text_input.hpp"
#include "danube/sparse/csr_arrays.hpp"

namespace danube::io {

enum class market_object { matrix, vector };
enum class market_format { coordinate, array };
/// `double_precision` is the banner's "double", another name for "real".
enum class market_field { real, double_precision, integer, complex, pattern };
enum class market_symmetry { general, symmetric, skew_symmetric, hermitian };

struct market_header {
  market_object object = market_object::matrix;
  market_format format = market_format::coordinate;
  market_field field = market_field::real;
  market_symmetry symmetry = market_symmetry::general;
  std::size_t rows = 0;
  std::size_t cols = 0;       ///< 1 for a vector
  std::uint64_t entries = 0;  ///< as listed in the file, before mirroring
};

namespace detail {

inline constexpr unsigned longest_side = danube::detail::max_sparse_index - 1;

// In the order of the enumerators.
inline constexpr const char* object_words[] = {"matrix", "vector"};
inline constexpr const char* format_words[] = {"coordinate", "array"};
inline constexpr const char* field_words[] = {"real", "double", "integer", "complex", "pattern"};
inline constexpr const char* symmetry_words[] = {"general", "symmetric", "skew-symmetric", "hermitian"};

inline const char* word_for(market_symmetry symmetry) { return symmetry_words[static_cast<int>(symmetry)]; }

/// The first row of column `col` that an array file lists.
inline std::size_t first_listed_row(market_symmetry symmetry, std::size_t col) {
  return symmetry == market_symmetry::general ? 0 : symmetry == market_symmetry::skew_symmetric ? col + 1 : col;
}

/// Why no file can have this banner, or null.
inline const char* banner_conflict(const market_header& header) {
  if (header.format == market_format::array && header.field == market_field::pattern) {
    return "the array format cannot hold a pattern";
  }
  if (header.object == market_object::vector && header.symmetry != market_symmetry::general) {
    return "a vector cannot have a symmetry";
  }
  return nullptr;
}

inline void check_index_base(const std::string& path, long index_base) {
  if (index_base < 0 || index_base > std::numeric_limits<std::int32_t>::max()) {
    fail_at(path, 0, "the index base $0 is out of range; the usual ones are 0 and 1", {index_base});
  }
}

inline std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

/// Moves to the next line that is neither blank nor a comment.
inline bool next_data_line(text_input& in) {
  while (in.next_line()) {
    if (in.peek() != '%') return true;
  }
  return false;
}

/// Refuses anything but a comment in the rest of the line.
inline void expect_line_end(text_input& in, const char* after) {
  const char next = in.peek();
  if (!text_input::is_line_end(next) && next != '%') in.fail("unexpected $0 after $1", {quote(in.word()), after});
}

template <std::size_t Count>
int read_banner_word(text_input& in, const char* name, const char* const (&words)[Count]) {
  const std::string_view written = in.word();
  std::string word = lower_case(written);
  if (word == "unsigned-integer") word = "integer";  // SciPy's addition
  std::string choices;
  for (std::size_t i = 0; i < Count; ++i) {
    if (word == words[i]) return static_cast<int>(i);
    choices += text(i == 0 ? "$0" : i + 1 < Count ? ", $0" : " or $0", {words[i]});
  }
  if (word.empty()) in.fail("the banner ends before the $0 ($1)", {name, choices});
  in.fail("unknown $0 $1; expected $2", {name, quote(written), choices});
}

DANUBE_COLD market_header read_banner(text_input& in) {
  if (!in.next_line()) in.fail("the file is empty");
  const std::string_view first = in.word();
  if (const std::string word = lower_case(first); word != "%%matrixmarket" && word != "%matrixmarket") {
    if (first.find("\xc2\xa0") != std::string_view::npos) in.fail("the file has no-break spaces; use plain ones");
    in.fail("not a Matrix Market file: it begins with $0 instead of '%%MatrixMarket'", {quote(first)});
  }
  market_header header;
  header.object = static_cast<market_object>(read_banner_word(in, "object", object_words));
  header.format = static_cast<market_format>(read_banner_word(in, "format", format_words));
  header.field = static_cast<market_field>(read_banner_word(in, "field", field_words));
  header.symmetry = static_cast<market_symmetry>(read_banner_word(in, "symmetry", symmetry_words));
  expect_line_end(in, "the banner");
  if (const char* conflict = banner_conflict(header)) in.fail("$0", {conflict});
  return header;
}

inline std::uint64_t read_count(text_input& in, const char* name, std::int64_t most) {
  const auto count = in.number<std::int64_t>(name);
  if (count < 0) in.fail("the $0 $1 is negative", {name, count});
  if (count > most) in.fail("the $0 $1 is beyond the limit of $2", {name, count, most});
  return static_cast<std::uint64_t>(count);
}

DANUBE_COLD void read_sizes(text_input& in, market_header& header) {
  if (!next_data_line(in)) in.fail("the file ends before the size line");
  const bool is_vector = header.object == market_object::vector;
  const std::uint64_t rows = read_count(in, is_vector ? "length" : "row count", longest_side);
  const std::uint64_t cols = is_vector ? 1 : read_count(in, "column count", longest_side);
  header.rows = rows;
  header.cols = cols;
  if (header.symmetry != market_symmetry::general && rows != cols) {
    in.fail("a $0 matrix must be square, not $1 x $2", {word_for(header.symmetry), rows, cols});
  }
  if (header.format == market_format::coordinate) {
    header.entries = read_count(in, "entry count", std::numeric_limits<std::int64_t>::max());
    expect_line_end(in, "the sizes");
    return;
  }
  expect_line_end(in, "the sizes of an array, which has no entry count");
  const std::uint64_t side = rows - std::min<std::uint64_t>(rows, first_listed_row(header.symmetry, 0));
  header.entries = header.symmetry == market_symmetry::general ? rows * cols : side * (side + 1) / 2;
}

/// The banner, each line of `comment`, and the size line.
DANUBE_COLD std::string header_text(const market_header& header, std::string_view comment) {
  std::string out = text("%%MatrixMarket $0 $1 $2 $3\n",
                         {object_words[static_cast<int>(header.object)], format_words[static_cast<int>(header.format)],
                          field_words[static_cast<int>(header.field)], word_for(header.symmetry)});
  while (!comment.empty()) {
    const std::string_view line = comment.substr(0, comment.find_first_of("\r\n"));
    out += text(line.empty() ? "%\n" : "% $0\n", {line});
    comment.remove_prefix(line.size());
    comment.remove_prefix(comment.substr(0, 2) == "\r\n" ? 2 : comment.empty() ? 0 : 1);
  }
  out += text(header.object == market_object::vector ? "$0" : "$0 $1", {header.rows, header.cols});
  return out + text(header.format == market_format::coordinate ? " $0\n" : "\n", {header.entries});
}

}  // namespace detail
}  // namespace danube::io
