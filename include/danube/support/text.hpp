// Text with numbered holes, for messages and kernel source.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "danube/support/attributes.hpp"

namespace danube::detail {

/// A string or an integer to be written into a hole. It refers to the string and must not outlive it.
class text_piece {
 public:
  DANUBE_TRIVIAL text_piece(const char* chars) : chars_(chars), length_(std::string_view::npos) {}
  DANUBE_TRIVIAL text_piece(std::string_view chars)
      : chars_(chars.empty() ? "" : chars.data()), length_(chars.size()) {}
  DANUBE_TRIVIAL text_piece(const std::string& chars) : chars_(chars.data()), length_(chars.size()) {}
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  DANUBE_TRIVIAL text_piece(Integer number)
      : length_(static_cast<unsigned long long>(number)), is_signed_(std::is_signed_v<Integer>) {}

  DANUBE_COLD void append_to(std::string& out) const {
    if (chars_ == nullptr) {
      char digits[24];
      if (is_signed_) {
        std::snprintf(digits, sizeof digits, "%lld", static_cast<long long>(length_));
      } else {
        std::snprintf(digits, sizeof digits, "%llu", length_);
      }
      out.append(digits);
    } else if (length_ == std::string_view::npos) {
      out.append(chars_);
    } else {
      out.append(chars_, length_);
    }
  }

 private:
  const char* chars_ = nullptr;
  unsigned long long length_;  // or the number, if there are no characters
  bool is_signed_ = false;
};

using text_pieces = std::initializer_list<text_piece>;

/// Appends `pattern` with `$0` to `$9` replaced by the pieces. The pieces themselves are never searched for holes.
DANUBE_COLD void append(std::string& out, const char* pattern, text_pieces pieces = {}) {
  for (const char* at = pattern; *at != '\0'; ++at) {
    const auto hole = static_cast<std::size_t>(at[1] - '0');
    if (*at == '$' && hole < pieces.size()) {
      pieces.begin()[hole].append_to(out);
      ++at;
    } else {
      out.append(at, 1);
    }
  }
}

DANUBE_COLD std::string text(const char* pattern, text_pieces pieces = {}) {
  std::string out;
  append(out, pattern, pieces);
  return out;
}

/// Throws `Error` with the message `text(pattern, pieces)`.
template <class Error>
[[noreturn]] DANUBE_COLD void fail(const char* pattern, text_pieces pieces = {}) {
  throw Error(text(pattern, pieces));
}

}  // namespace danube::detail
