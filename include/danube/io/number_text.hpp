// Numbers in the spellings that std::from_chars alone does not take. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

#include "danube/support/attributes.hpp"

namespace danube::io::detail {

enum class number_fault { none, malformed, not_whole, out_of_range };

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Drops a leading plus and rewrites Fortran's exponents: 1.5D+02, 1.5Q+02, and 1.5-102 without a letter.
inline void respell_number(std::string& number) {
  if (number.size() > 1 && number[0] == '+' && number[1] != '-') number.erase(0, 1);
  for (char& c : number) {
    if (c == 'D' || c == 'd' || c == 'Q' || c == 'q') c = 'e';
  }
  if (number.size() > 5) {
    const std::size_t sign = number.size() - 4;
    if ((number[sign] == '+' || number[sign] == '-') && is_digit(number[sign - 1]) && number.find('.') < sign) {
      number.insert(sign, 1, 'e');
    }
  }
}

/// A well-formed decimal number as sign and digits ("-1.50e2" gives "-150"), or nothing unless it is whole.
/// Working on the text keeps all 64 bits of an integer.
DANUBE_OUTLINE std::optional<std::string> whole_digits(std::string_view number) {
  const std::string_view mantissa = number.substr(0, number.find_first_of("eE"));
  if (mantissa.find_first_not_of("-.0123456789") != std::string_view::npos) return std::nullopt;  // inf, nan

  constexpr long long huge = 1'000'000'000'000;
  long long exponent = 0;
  for (const char c : number.substr(mantissa.size())) {
    if (is_digit(c)) exponent = std::min(huge, exponent * 10 + (c - '0'));
  }
  if (number.find('-', mantissa.size()) != std::string_view::npos) exponent = -exponent;

  std::string digits;
  bool after_point = false;
  for (const char c : mantissa) {
    if (is_digit(c)) digits += c;
    if (after_point) --exponent;
    if (c == '.') after_point = true;
  }
  for (; !digits.empty() && digits.back() == '0'; ++exponent) digits.pop_back();
  if (digits.empty()) return "0";
  if (exponent < 0) return std::nullopt;
  digits.append(static_cast<std::size_t>(std::min(exponent, 20LL)), '0');  // 20 zeros overflow every integer type
  return number[0] == '-' ? "-" + digits : digits;
}

/// Converts the whole of `number`, which it may respell. Integer types take whole numbers only; floating-point
/// types round, to zero if need be, but never to infinity.
template <class T>
number_fault parse_number(std::string& number, bool must_be_whole, T& value) {
  respell_number(number);
  const char* const end = number.data() + number.size();
  std::conditional_t<std::is_integral_v<T>, double, T> real{};
  const auto [stop, error] = std::from_chars(number.data(), end, real);
  if (error == std::errc::invalid_argument || stop != end) return number_fault::malformed;

  if constexpr (std::is_integral_v<T>) {
    const auto digits = whole_digits(number);
    if (!digits) return number_fault::not_whole;
    if (std::from_chars(digits->data(), digits->data() + digits->size(), value).ec != std::errc()) {
      return number_fault::out_of_range;
    }
  } else {
    if (must_be_whole && !whole_digits(number)) return number_fault::not_whole;
    if (error == std::errc::result_out_of_range) {  // from_chars does not tell underflow from overflow
      std::istringstream stream(number);
      stream.imbue(std::locale::classic());
      stream >> real;
      if (std::abs(real) > 1) return number_fault::out_of_range;
    }
    value = real;
  }
  return number_fault::none;
}

/// T as messages call it.
template <class T>
constexpr const char* number_name() {
  if constexpr (std::is_integral_v<T>) {
    constexpr const char* names[2][4] = {
        {"an unsigned 8-bit integer", "an unsigned 16-bit integer", "an unsigned 32-bit integer",
         "an unsigned 64-bit integer"},
        {"a signed 8-bit integer", "a signed 16-bit integer", "a signed 32-bit integer", "a signed 64-bit integer"}};
    return names[std::is_signed_v<T> ? 1 : 0][sizeof(T) == 8 ? 3 : sizeof(T) / 2];
  } else {
    return std::is_same_v<T, float> ? "a float" : std::is_same_v<T, double> ? "a double" : "a long double";
  }
}

}  // namespace danube::io::detail
