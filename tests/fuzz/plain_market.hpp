// What a Matrix Market file means, by the plainest reading. It assumes that the file is valid.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "danube/io/matrix_market/header.hpp"

namespace fuzz {

using number = std::complex<double>;
using entry_map = std::map<std::pair<std::size_t, std::size_t>, number>;

/// All numbers outside comments, of which the banner is one.
inline std::vector<double> numbers_in(const std::string& bytes) {
  std::string text;
  bool in_comment = false;
  for (const char c : bytes.substr(bytes.find('%'))) {
    in_comment = c == '%' || (in_comment && c != '\n' && c != '\r');
    if (in_comment) continue;
    const bool follows_digit = !text.empty() && text.back() >= '0' && text.back() <= '9';
    if ((c == '+' || c == '-') && follows_digit) text += 'e';
    text += c == 'd' || c == 'D' || c == 'q' || c == 'Q' ? 'e' : c;
  }
  std::vector<double> numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) numbers.push_back(std::strtod(word.c_str(), nullptr));
  return numbers;
}

/// The sums of the entries and their mirror images, counted from 0.
inline entry_map plain_reading(const std::string& bytes, const danube::io::market_header& header) {
  using namespace danube::io;
  const std::vector<double> numbers = numbers_in(bytes);
  const bool is_vector = header.object == market_object::vector, is_array = header.format == market_format::array;
  std::size_t next = (is_vector ? 1 : 2) + (is_array ? 0 : 1);
  const auto index = [&] { return static_cast<std::size_t>(numbers.at(next++)) - 1; };

  entry_map entries;
  const auto add = [&](std::size_t i, std::size_t j) {
    number value = header.field == market_field::pattern ? 1 : numbers.at(next++);
    if (header.field == market_field::complex) value.imag(numbers.at(next++));
    entries[{i, j}] += value;
    if (i == j || header.symmetry == market_symmetry::general) return;
    if (header.symmetry == market_symmetry::hermitian) value = std::conj(value);
    entries[{j, i}] += header.symmetry == market_symmetry::skew_symmetric ? -value : value;
  };
  for (std::size_t j = 0; next < numbers.size(); ++j) {
    if (is_array) {
      const std::size_t top = header.symmetry == market_symmetry::skew_symmetric ? j + 1 : j;
      for (std::size_t i = header.symmetry == market_symmetry::general ? 0 : top; i < header.rows; ++i) add(i, j);
    } else {
      const std::size_t i = index();
      add(i, is_vector ? 0 : index());
    }
  }
  return entries;
}

}  // namespace fuzz
