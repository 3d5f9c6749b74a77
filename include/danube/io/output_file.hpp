// An output file that appears whole or not at all.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "danube/io/file_error.hpp"

namespace danube::io {

/// Writes to a temporary file beside the target, which commit() renames; without that call nothing changes.
/// Symbolic links are followed, and a replaced file keeps its permissions. Pipes, devices and open descriptors
/// (/dev/stdout, /dev/fd/3) cannot be replaced, so they are appended to. Failures throw file_error.
class output_file {
 public:
  explicit output_file(std::string path) : path_(std::move(path)), target_(file_to_replace(path_)) {
    if (!target_.empty()) {
      open_temporary();
    } else if (path_ != "/dev/stdout") {
      file_.reset(std::fopen(path_.c_str(), "ab"));
      if (!file_) detail::fail_to("write", path_);
    }
  }

  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  ~output_file() {
    file_.reset();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  /// Throws if `path` could not be written now. It changes nothing, and does not open pipes or devices.
  static void check(const std::string& path) {
    if (!file_to_replace(path).empty()) const output_file trial(path);
  }

  void write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stream()) != bytes.size()) detail::fail_to("write", path_);
  }

  /// Ends the output.
  void commit() {
    committed_ = true;
    if ((file_ ? std::fclose(file_.release()) : std::fflush(stdout)) != 0) detail::fail_to("write", path_);
    if (temporary_.empty()) return;
    std::error_code error;
    std::filesystem::rename(temporary_, target_, error);
    if (error) detail::fail_to("replace", path_, error);
    temporary_.clear();
  }

 private:
  /// The regular file, present or not, that `path` leads to; empty if it leads to a stream.
  static std::filesystem::path file_to_replace(const std::string& path) {
    namespace fs = std::filesystem;
    if (path.empty()) detail::fail_at(path, 0, "cannot write: the file name is empty");
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (!fs::status_known(status)) detail::fail_to("write", path, error);  // a loop of links, for one
    if (fs::is_directory(status)) detail::fail_to("write", path, std::make_error_code(std::errc::is_a_directory));
    if (fs::is_other(status)) return {};
    fs::path file = path;
    while (fs::is_symlink(file, error)) {
      if (fs::canonical(file.parent_path(), error).string().rfind("/proc/", 0) == 0) return {};  // a descriptor
      file = file.parent_path() / fs::read_symlink(file, error);
    }
    return file;
  }

  void open_temporary() {
    namespace fs = std::filesystem;
    std::error_code error;
    const fs::file_status replaced = fs::status(target_, error);
    // Renaming would succeed over a write-protected file.
    if (fs::exists(replaced) && !detail::file_handle(std::fopen(path_.c_str(), "ab"))) detail::fail_to("write", path_);

    static std::atomic<unsigned> serial{0};
    do {
      const auto now = std::chrono::system_clock::now().time_since_epoch().count();
      temporary_ = target_.parent_path() / detail::text(".danube-$0-$1.tmp", {now, serial++});
      file_.reset(std::fopen(temporary_.string().c_str(), "wbx"));
    } while (!file_ && errno == EEXIST);
    if (!file_) detail::fail_to("write", path_);
    // Some file systems have no permissions to set.
    if (fs::exists(replaced)) fs::permissions(temporary_, replaced.permissions(), error);
  }

  std::FILE* stream() const {
    if (committed_) detail::fail_at(path_, 0, "cannot write: the file is already complete");
    return file_ ? file_.get() : stdout;
  }

  std::string path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  detail::file_handle file_;  // null for the program's own stdout, whose buffer and position must be shared
  bool committed_ = false;
};

}  // namespace danube::io
