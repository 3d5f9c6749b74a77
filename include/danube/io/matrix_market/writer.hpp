// Writing a host form as a Matrix Market file.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "danube/io/host_forms.hpp"
#include "danube/io/matrix_market/header.hpp"
#include "danube/io/output_file.hpp"

namespace danube::io {

/// Choices that the data does not satisfy are errors; only `pattern` drops anything.
struct market_write_options {
  market_object object = market_object::matrix;
  /// By default coordinate for sparse containers and for patterns, else array.
  std::optional<market_format> format;
  /// By default that of the element type.
  std::optional<market_field> field;
  /// With a symmetry, only the lower triangle is listed.
  market_symmetry symmetry = market_symmetry::general;
  /// The file's first row and column.
  long index_base = 1;
  /// Lines for the header, without the leading %.
  std::string comment;
};

namespace detail {

/// Collects lines of numbers into large writes.
class line_writer {
 public:
  explicit line_writer(output_file& file) : file_(file), buffer_(block_size + longest_line), at_(buffer_.data()) {}

  /// Floating-point numbers get the fewest digits that read back exactly.
  template <class Number>
  void put(Number number) {
    at_ = std::to_chars(at_, at_ + longest_number, number).ptr;
    *at_++ = ' ';
  }

  void end_line() {
    at_[-1] = '\n';
    if (at_ >= buffer_.data() + block_size) flush();
  }

  void flush() {
    file_.write({buffer_.data(), static_cast<std::size_t>(at_ - buffer_.data())});
    at_ = buffer_.data();
  }

 private:
  static constexpr std::size_t block_size = std::size_t{1} << 17;
  static constexpr std::size_t longest_number = 63;
  static constexpr std::size_t longest_line = 4 * (longest_number + 1);

  output_file& file_;
  std::vector<char> buffer_;
  char* at_;
};

template <class T>
auto real_part(T value) {
  if constexpr (is_complex_v<T>) {
    return value.real();
  } else {
    return value;
  }
}

template <class T>
void put_value(line_writer& out, T value, market_field field) {
  if (field == market_field::pattern) return;
  if (field == market_field::integer && !std::is_integral_v<T>) {
    out.put(static_cast<std::int64_t>(real_part(value)));
  } else {
    out.put(real_part(value));
  }
  if (field == market_field::complex) out.put(std::imag(value));
}

/// Why `field` cannot hold `value`, or null.
template <class T>
const char* field_conflict(T value, market_field field) {
  if (field == market_field::pattern || field == market_field::complex) return nullptr;
  if (std::imag(value) != 0) return "has an imaginary part";
  if constexpr (!std::is_integral_v<T>) {
    const auto real = real_part(value);
    if (field == market_field::integer && !(std::trunc(real) == real && real >= -0x1p63F && real < 0x1p63F)) {
      return "is not a whole number of 64 bits";
    }
  }
  return nullptr;
}

/// Equality, under which NaN matches NaN.
template <class T>
bool same_value(T a, T b) {
  if constexpr (is_complex_v<T>) {
    return same_value(a.real(), b.real()) && same_value(a.imag(), b.imag());
  } else {
    return a == b || (std::isnan(a) && std::isnan(b));
  }
}

/// The header for a matrix of this shape, but for its entry count.
DANUBE_COLD market_header choose_header(const std::string& path, std::size_t rows, std::size_t cols, bool is_sparse,
                                        market_field own_field, const market_write_options& options) {
  check_index_base(path, options.index_base);
  market_header header;
  header.object = options.object;
  header.field = options.field.value_or(own_field);
  const bool is_pattern = header.field == market_field::pattern;
  header.format = options.format.value_or(is_sparse || is_pattern ? market_format::coordinate : market_format::array);
  header.symmetry = options.symmetry;
  // The format keeps the word "hermitian" for complex values.
  if (header.symmetry == market_symmetry::hermitian && header.field != market_field::complex) {
    header.symmetry = market_symmetry::symmetric;
  }
  header.rows = rows;
  header.cols = cols;
  if (const char* conflict = banner_conflict(header)) fail_at(path, 0, "$0", {conflict});
  if (is_pattern && header.symmetry == market_symmetry::skew_symmetric) {
    fail_at(path, 0, "a pattern has no signs, so it cannot be skew-symmetric");
  }
  if (header.object == market_object::vector && cols != 1) {
    fail_at(path, 0, "a vector has one column, but this matrix is $0 x $1", {rows, cols});
  }
  if (header.symmetry != market_symmetry::general && rows != cols) {
    fail_at(path, 0, "a $0 matrix must be square, not $1 x $2", {word_for(options.symmetry), rows, cols});
  }
  if (std::max(rows, cols) > longest_side) {
    fail_at(path, 0, "a $0 x $1 matrix is beyond the limit of 32-bit indices", {rows, cols});
  }
  return header;
}

/// Whether (j, i) holds what the header's symmetry makes of the entry at (i, j).
template <class Form, class T>
bool has_mirror_image(const Form& A, std::size_t i, std::size_t j, T value, const market_header& header) {
  if (header.field == market_field::pattern) return find_entry(A, j, i) != nullptr;
  if (header.symmetry == market_symmetry::skew_symmetric && i == j) return value == T();
  const std::optional<T> expected = mirrored(value, header.symmetry);
  return expected && same_value(*expected, value_at(A, j, i));
}

/// Checks each entry against the header, and counts those that a coordinate file lists.
template <class Form>
std::uint64_t check_entries(const Form& A, const std::string& path, const market_header& header, std::uint64_t base) {
  std::uint64_t listed = 0;
  for_each_entry(A, [&](std::size_t i, std::size_t j, auto value) {
    if (const char* conflict = field_conflict(value, header.field)) {
      fail_at(path, 0, "cannot write the field $0: entry ($1, $2) $3",
              {field_words[static_cast<int>(header.field)], base + i, base + j, conflict});
    }
    if (header.symmetry != market_symmetry::general && !has_mirror_image(A, i, j, value, header)) {
      fail_at(path, 0,
              i == j ? "the matrix is not $0: see the diagonal entry ($1, $2)"
                     : "the matrix is not $0: compare the entries ($1, $2) and ($2, $1)",
              {word_for(header.symmetry), base + i, base + j});
    }
    if (i >= first_listed_row(header.symmetry, j)) ++listed;
  });
  return listed;
}

template <template <class> class Form, class T>
void write_form(const Form<T>& A, const std::string& path, const market_write_options& options) {
  constexpr market_field own_field = is_complex_v<T>         ? market_field::complex
                                     : std::is_integral_v<T> ? market_field::integer
                                                             : market_field::real;
  market_header header = choose_header(path, A.rows, A.cols, std::is_same_v<Form<T>, host_csr<T>>, own_field, options);
  const auto base = static_cast<std::uint64_t>(options.index_base);
  header.entries = check_entries(A, path, header, base);

  output_file file(path);
  file.write(header_text(header, options.comment));
  line_writer out(file);
  if (header.format == market_format::coordinate) {
    for_each_entry(A, [&](std::size_t i, std::size_t j, T value) {
      if (i < first_listed_row(header.symmetry, j)) return;
      out.put(base + i);
      if (header.object == market_object::matrix) out.put(base + j);
      put_value(out, value, header.field);
      out.end_line();
    });
  } else if (A.rows != 0) {
    for (std::size_t j = 0; j < A.cols; ++j) {
      for (std::size_t i = first_listed_row(header.symmetry, j); i < A.rows; ++i) {
        put_value(out, value_at(A, i, j), header.field);
        out.end_line();
      }
    }
  }
  out.flush();
  file.commit();
}

}  // namespace detail
}  // namespace danube::io
