// The exception for a file that cannot be read or written.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>

#include "danube/support/text.hpp"

namespace danube::io {

/// what() reads "path:line: cause", or "path: cause" where no single line is at fault.
class file_error : public std::runtime_error {
 public:
  file_error(const std::string& path, std::size_t line, const std::string& cause)
      : std::runtime_error(danube::detail::text(line == 0 ? "$0: $2" : "$0:$1: $2", {path, line, cause})),
        path_(path),
        cause_(cause),
        line_(line) {}

  const std::string& path() const { return path_; }
  /// Counted from 1; 0 if no single line is at fault.
  std::size_t line() const { return line_; }
  const std::string& cause() const { return cause_; }

 private:
  std::string path_;
  std::string cause_;
  std::size_t line_;
};

namespace detail {

using danube::detail::text;
using danube::detail::text_pieces;

[[noreturn]] DANUBE_COLD void fail_at(const std::string& path, std::size_t line, const char* pattern,
                                      text_pieces pieces = {}) {
  throw file_error(path, line, text(pattern, pieces));
}

/// Reports a failed system call, by default the last one.
[[noreturn]] DANUBE_COLD void fail_to(const char* action, const std::string& path,
                                      std::error_code error = {errno, std::generic_category()}) {
  fail_at(path, 0, "cannot $0: $1", {action, error.message()});
}

struct file_closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using file_handle = std::unique_ptr<std::FILE, file_closer>;

}  // namespace detail
}  // namespace danube::io
