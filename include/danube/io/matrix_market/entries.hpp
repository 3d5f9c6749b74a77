// The entries of a Matrix Market file. Memory grows with what has been read, never with what the header promises.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/io/host_forms.hpp"
#include "danube/io/matrix_market/header.hpp"

namespace danube::io::detail {

/// As many of the declared entries as the file has room for; none for a pipe.
inline std::size_t plausible_entries(const text_input& in, const market_header& header) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(in.path(), error);
  const std::uintmax_t shortest_line = header.format == market_format::array ? 2 : 4;
  return error ? 0 : std::min<std::uintmax_t>(header.entries, bytes / shortest_line);
}

/// Calls read_entry() on each of the declared lines, and checks that there are no others.
template <class ReadEntry>
void read_entry_lines(text_input& in, const market_header& header, ReadEntry&& read_entry) {
  const char* const after = header.field == market_field::pattern   ? "an entry of a pattern, which has no value"
                            : header.field == market_field::complex ? "the imaginary part"
                                                                    : "the value";
  for (std::uint64_t count = 0; count < header.entries; ++count) {
    if (!next_data_line(in)) in.fail("the file ends after $0 of its $1 entries", {count, header.entries});
    read_entry();
    expect_line_end(in, after);
  }
  if (next_data_line(in)) in.fail("more entries than the $0 that the size line declares", {header.entries});
}

template <class T>
T read_value(text_input& in, market_field field) {
  using real = real_t<T>;
  if (field == market_field::pattern) return T(1);
  const real value = field == market_field::integer ? in.whole_number<real>("value") : in.number<real>("value");
  if constexpr (is_complex_v<T>) {
    if (field == market_field::complex) return {value, in.number<real>("imaginary part")};
  }
  return value;
}

/// Refuses an off-diagonal value whose mirror image T cannot hold.
template <class T>
void check_mirror(const text_input& in, T value, market_symmetry symmetry) {
  if constexpr (std::is_integral_v<T>) {
    if (!mirrored(value, symmetry)) {
      in.fail("skew symmetry needs the negative of $0, which does not fit $1", {value, number_name<T>()});
    }
  }
}

[[noreturn]] DANUBE_COLD void refuse_index(const text_input& in, const char* name, std::int64_t index,
                                           std::size_t count, std::int64_t base) {
  if (count == 0) in.fail("the $0 $1 is out of range: the matrix is empty", {name, index});
  in.fail("the $0 $1 is outside the range $2 to $3$4",
          {name, index, base, base + static_cast<std::int64_t>(count) - 1,
           index == 0 && base == 1 ? "; Matrix Market counts from 1" : ""});
}

inline unsigned read_index(text_input& in, const char* name, std::size_t count, std::int64_t base) {
  const auto index = in.number<std::int64_t>(name);
  if (index < base || static_cast<std::uint64_t>(index - base) >= count) refuse_index(in, name, index, count, base);
  return static_cast<unsigned>(index - base);
}

[[noreturn]] DANUBE_COLD void refuse_both_triangles(const std::string& path, std::size_t line, market_symmetry symmetry,
                                                    std::int64_t i, std::int64_t j) {
  fail_at(path, line, "a $0 file lists both ($1, $2) and ($2, $1); list one triangle, or change the banner to general",
          {word_for(symmetry), i, j});
}

/// A file with a symmetry may list an entry in either triangle, but not in both: mirroring would then double it.
class triangle_check {
 public:
  void note(unsigned i, unsigned j, std::size_t line) {
    if (!started_) is_lower_ = i > j;
    started_ = true;
    if ((i > j) != is_lower_) strays_.push_back({{i, j}, line});
  }

  void finish(const text_input& in, const std::vector<unsigned>& rows, const std::vector<unsigned>& cols,
              market_symmetry symmetry, std::int64_t base) {
    if (strays_.empty()) return;
    std::sort(strays_.begin(), strays_.end());
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const position mirror{cols[k], rows[k]};
      const auto found = std::lower_bound(strays_.begin(), strays_.end(), stray{mirror, 0});
      if (found == strays_.end() || found->first != mirror) continue;
      refuse_both_triangles(in.path(), found->second, symmetry, base + mirror.first, base + mirror.second);
    }
  }

 private:
  using position = std::pair<unsigned, unsigned>;
  using stray = std::pair<position, std::size_t>;  // with its line

  std::vector<stray> strays_;  // the entries outside the first one's triangle
  bool started_ = false;
  bool is_lower_ = false;
};

/// Adds `term` to `sum` unless the result is beyond T.
template <class T>
bool add_in_range(T& sum, T term) {
  if constexpr (std::is_integral_v<T>) {
    if (term > 0 ? sum > std::numeric_limits<T>::max() - term : sum < std::numeric_limits<T>::min() - term)
      return false;
    sum = static_cast<T>(sum + term);
    return true;
  } else {
    const auto is_finite = [](T x) { return std::isfinite(std::real(x)) && std::isfinite(std::imag(x)); };
    const bool were_finite = is_finite(sum) && is_finite(term);
    sum += term;
    return !were_finite || is_finite(sum);
  }
}

/// Refuses duplicates whose sum overflows T.
template <class T>
void check_sums(const text_input& in, const triplets<T>& entries, std::int64_t base) {
  double bound = 0;
  for (const T& value : entries.values) {
    bound += static_cast<double>(std::abs(std::real(value)) + std::abs(std::imag(value)));
  }
  if (bound < static_cast<double>(std::numeric_limits<real_t<T>>::max()) / 2) return;

  std::vector<std::pair<std::uint64_t, std::size_t>> order(entries.size());  // position, then place in the file
  for (std::size_t k = 0; k < order.size(); ++k) order[k] = {std::uint64_t{entries.rows[k]} << 32 | entries.cols[k], k};
  std::sort(order.begin(), order.end());
  T sum{};
  for (std::size_t n = 0; n < order.size(); ++n) {
    const std::size_t k = order[n].second;
    if (n > 0 && order[n].first != order[n - 1].first) sum = T();
    if (!add_in_range(sum, entries.values[k])) {
      fail_at(in.path(), 0, "the sum of the entries at ($0, $1) does not fit $2",
              {base + entries.rows[k], base + entries.cols[k], number_name<real_t<T>>()});
    }
  }
}

/// Calls `visit(i, j, value)` for each entry that a coordinate file lists.
template <class T, class Visit>
void list_coordinates(text_input& in, const market_header& header, std::int64_t base, const Visit& visit) {
  const bool is_vector = header.object == market_object::vector;
  read_entry_lines(in, header, [&] {
    const unsigned i = read_index(in, is_vector ? "index" : "row", header.rows, base);
    const unsigned j = is_vector ? 0 : read_index(in, "column", header.cols, base);
    const T value = read_value<T>(in, header.field);
    if (i != j) check_mirror(in, value, header.symmetry);
    visit(i, j, value);
  });
}

/// The same for an array file.
template <class T, class Visit>
void list_array(text_input& in, const market_header& header, const Visit& visit) {
  std::size_t i = first_listed_row(header.symmetry, 0), j = 0;
  read_entry_lines(in, header, [&] {
    const T value = read_value<T>(in, header.field);
    check_mirror(in, value, header.symmetry);
    visit(i, j, value);
    if (++i == header.rows) i = first_listed_row(header.symmetry, ++j);
  });
}

/// The entries of a coordinate file and their mirror images.
template <class T>
triplets<T> read_coordinates(text_input& in, const market_header& header, std::int64_t base) {
  const bool has_symmetry = header.symmetry != market_symmetry::general;
  triplets<T> entries;
  entries.reserve(plausible_entries(in, header) * (has_symmetry ? 2 : 1));
  triangle_check triangles;
  list_coordinates<T>(in, header, base, [&](unsigned i, unsigned j, T value) {
    if (has_symmetry && i != j) triangles.note(i, j, in.line());
    entries.add(i, j, value);
  });
  triangles.finish(in, entries.rows, entries.cols, header.symmetry, base);
  for (std::size_t k = 0, listed = has_symmetry ? entries.size() : 0; k < listed; ++k) {
    if (entries.rows[k] == entries.cols[k]) continue;
    entries.add(entries.cols[k], entries.rows[k], *mirrored(entries.values[k], header.symmetry));
  }
  check_sums(in, entries, base);
  return entries;
}

/// The values of an array file, as listed.
template <class T>
std::vector<T> read_array(text_input& in, const market_header& header) {
  std::vector<T> values;
  values.reserve(plausible_entries(in, header));
  list_array<T>(in, header, [&](std::size_t /*i*/, std::size_t /*j*/, T value) { values.push_back(value); });
  return values;
}

/// The whole matrix of an array file.
template <class T>
host_dense<T> unfold_array(std::vector<T>&& listed, const market_header& header, bool row_major) {
  const bool has_symmetry = header.symmetry != market_symmetry::general;
  if (!has_symmetry && (!row_major || header.rows <= 1 || header.cols <= 1)) {
    host_dense<T> A(0, 0, row_major);
    A.rows = header.rows;
    A.cols = header.cols;
    A.values = std::move(listed);
    return A;
  }
  host_dense<T> A(header.rows, header.cols, row_major);
  auto value = listed.cbegin();
  for (std::size_t j = 0; j < A.cols; ++j) {
    for (std::size_t i = first_listed_row(header.symmetry, j); i < A.rows; ++i, ++value) {
      A(i, j) = *value;
      if (has_symmetry && i != j) A(j, i) = *mirrored(*value, header.symmetry);
    }
  }
  return A;
}

}  // namespace danube::io::detail
