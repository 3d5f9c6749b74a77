// A text file or pipe, read once from front to back as lines of words and numbers.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/io/file_error.hpp"
#include "danube/io/number_text.hpp"

namespace danube::io::detail {

/// A word of a file, made short and printable for a message.
DANUBE_COLD std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  constexpr const char* hex = "0123456789abcdef";
  std::string quoted = "'";
  for (const char c : word.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    quoted += byte >= ' ' && byte <= '~' ? std::string(1, c) : std::string{'\\', 'x', hex[byte / 16], hex[byte % 16]};
  }
  return quoted + (word.size() > longest ? "...'" : "'");
}

/// Why a file that begins with `start` is not plain text, or null.
DANUBE_COLD const char* why_not_text(std::string_view start) {
  struct signature {
    std::size_t offset;
    std::string_view bytes;
    const char* cause;
  };
  constexpr const char* wide = "the text is UTF-16 or UTF-32; save it as UTF-8 or ASCII";
  static constexpr signature signatures[] = {
      {0, "\x1f\x8b", "the file is compressed with gzip; unpack it, or pipe it through zcat"},
      {0, "BZh", "the file is compressed with bzip2; unpack it, or pipe it through bzcat"},
      {0, "\xfd\x37zXZ", "the file is compressed with xz; unpack it, or pipe it through xzcat"},
      {0, "\x28\xb5\x2f\xfd", "the file is compressed with zstd; unpack it, or pipe it through zstdcat"},
      {0, "PK\x03\x04", "the file is a zip archive; unpack it"},
      {257, {"ustar\0", 6}, "the file is a tar archive; unpack it"},
      {257, {"ustar  \0", 8}, "the file is a tar archive; unpack it"},
      {0, "version https://git-lfs", "the file is a Git LFS pointer; fetch its content with git lfs pull"},
      {0, "\xff\xfe", wide},
      {0, "\xfe\xff", wide},
      {0, {"\0\0\xfe\xff", 4}, wide},
      {0, {"%\0", 2}, wide},
      {0, {"\0%", 2}, wide}};
  for (const auto& [offset, bytes, cause] : signatures) {
    if (start.size() > offset && start.substr(offset, bytes.size()) == bytes) return cause;
  }
  return nullptr;
}

/// Lines end in LF, CRLF or CR and may have any length. A UTF-8 byte-order mark is skipped.
class text_input {
 public:
  explicit text_input(std::string path) : path_(std::move(path)), buffer_(block_size + 1) {
    file_.reset(std::fopen(path_.c_str(), "rb"));
    if (!file_) fail_to("open", path_);
    at_ = lines_end_ = data_end_ = buffer_.data();
    read_block();
    const std::string_view start(at_, static_cast<std::size_t>(data_end_ - at_));
    if (const char* cause = why_not_text(start)) fail("$0", {cause});
    if (start.substr(0, 3) == "\xef\xbb\xbf") at_ += 3;
    if (lines_end_ < at_) lines_end_ = at_;
    if (at_ == lines_end_ && !at_end_) fail("no line ends in the first $0 bytes; this is not text", {block_size});
  }

  const std::string& path() const { return path_; }
  /// The current line, counted from 1; the last one at the end of the file.
  std::size_t line() const { return line_; }

  /// Leaves the current line for the first word of the next line that has one. False at the end of the file.
  bool next_line() {
    do {
      if (in_line_) {
        while (!is_line_end(*at_)) ++at_;
        at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
      }
      in_line_ = at_ != lines_end_ || read_lines();
      if (!in_line_) return false;
      ++line_;
    } while (is_line_end(peek()));
    return true;
  }

  /// Skips blanks and gives the next character of the line, or its line end.
  char peek() {
    while (is_blank(*at_)) ++at_;
    return *at_;
  }

  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

  /// The line's next word, valid until the line is left; empty if there is none.
  std::string_view word() {
    peek();
    const char* const start = at_;
    while (!is_blank(*at_) && !is_line_end(*at_)) ++at_;
    return {start, static_cast<std::size_t>(at_ - start)};
  }

  /// The line's next word as a number; messages call it `name`.
  template <class T>
  T number(const char* name) {
    T value{};
    return plain_number(value) ? value : any_number<T>(name, false);
  }

  /// The same for a number that must be whole even if T has fractions.
  template <class T>
  T whole_number(const char* name) {
    std::conditional_t<std::is_integral_v<T>, T, std::int64_t> value{};
    return plain_number(value) ? static_cast<T>(value) : any_number<T>(name, true);
  }

  [[noreturn]] void fail(const char* pattern, text_pieces pieces = {}) const {
    fail_at(path_, line_ == 0 ? 1 : line_, pattern, pieces);
  }

 private:
  static constexpr std::size_t block_size = std::size_t{1} << 17;

  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  template <class T>
  bool plain_number(T& value) {
    peek();
    const auto [stop, error] = std::from_chars(at_, lines_end_, value);
    if (error != std::errc() || !(is_blank(*stop) || is_line_end(*stop))) return false;
    at_ = stop;
    return true;
  }

  template <class T>
  DANUBE_OUTLINE T any_number(const char* name, bool must_be_whole) {
    const std::string_view written = word();
    T value{};
    const number_fault fault = parse_number(spelling_.assign(written), must_be_whole, value);
    if (fault != number_fault::none) refuse_number(name, written, fault, number_name<T>());
    return value;
  }

  [[noreturn]] DANUBE_COLD void refuse_number(const char* name, std::string_view written, number_fault fault,
                                              const char* type) const {
    if (written.empty()) fail("the line ends before the $0", {name});
    const std::string subject = text("the $0 $1", {name, quote(written)});
    if (fault == number_fault::not_whole) fail("$0 is not a whole number", {subject});
    if (fault == number_fault::out_of_range) fail("$0 does not fit $1", {subject, type});
    if (written.find_first_of(",;") != std::string_view::npos) {
      fail("$0 is not a number: use a point for a decimal comma, no thousands separators, and spaces between fields",
           {subject});
    }
    for (const char c : written) {
      if (static_cast<unsigned char>(c) > 127) {
        fail("$0 is not a number: it has a non-ASCII character, such as a typographic minus or a no-break space",
             {subject});
      }
    }
    fail("$0 is not a number", {subject});
  }

  /// Reads on until the buffer holds a complete line. False if none is left.
  DANUBE_OUTLINE bool read_lines() {
    while (at_ == lines_end_ && !at_end_) read_block();
    return at_ != lines_end_;
  }

  /// Moves the unread bytes to the front of the buffer and fills the rest.
  void read_block() {
    const auto kept = static_cast<std::size_t>(data_end_ - at_);
    std::memmove(buffer_.data(), at_, kept);
    if (kept > buffer_.size() / 2) buffer_.resize(2 * buffer_.size());
    char* const start = buffer_.data();
    const std::size_t room = buffer_.size() - 1 - kept;
    const std::size_t count = std::fread(start + kept, 1, room, file_.get());
    if (std::ferror(file_.get()) != 0) fail_to("read", path_);
    char* end = start + kept + count;
    at_end_ = count < room;
    if (at_end_ && end != start && end[-1] != '\n') *end++ = '\n';
    at_ = start;
    lines_end_ = data_end_ = end;
    if (end != start && end[-1] == '\r') --lines_end_;  // its LF may be in the next block
    while (lines_end_ != start && !is_line_end(lines_end_[-1])) --lines_end_;
  }

  std::string path_;
  file_handle file_;
  std::vector<char> buffer_;
  const char* at_ = nullptr;
  const char* lines_end_ = nullptr;  // just after the last complete line, so that scans need no bounds check
  const char* data_end_ = nullptr;
  std::string spelling_;
  std::size_t line_ = 0;
  bool in_line_ = false;
  bool at_end_ = false;
};

}  // namespace danube::io::detail
