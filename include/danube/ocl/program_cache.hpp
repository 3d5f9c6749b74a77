// Compiled programs on disk. A file holds its whole key, the binary and a checksum; any defect makes it a miss.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "danube/ocl/device.hpp"
#include "danube/ocl/system.hpp"
#include "danube/support/sequence.hpp"

namespace danube::ocl::detail {

DANUBE_OUTLINE std::uint64_t hash_bytes(std::string_view bytes) {
  const auto mix = [](std::uint64_t hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
  };
  std::uint64_t hash = bytes.size(), word = 0;
  std::size_t at = 0;
  for (; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    hash = mix(hash, word);
  }
  for (word = 0; at < bytes.size(); ++at) word = word << 8 | static_cast<unsigned char>(bytes[at]);
  return mix(hash, word);
}

DANUBE_COLD_BEGIN

/// What the names of cache files begin with; empty if there is to be no cache.
DANUBE_COLD std::string default_cache_path() {
  if (const char* folder = std::getenv("DANUBE_CACHE_DIR")) return text(*folder == '\0' ? "" : "$0/", {folder});
  if (const char* prefix = std::getenv("VIENNACL_CACHE_PATH")) return text("$0", {prefix});
  return user_cache_folder();
}

inline constexpr std::string_view cache_file_start = "danube program 1\n";
inline constexpr std::size_t most_cache_bytes = std::size_t{512} << 20U;
inline constexpr unsigned stores_between_trims = 32;

/// If the cache's files take more than `most_bytes`, removes the oldest until a quarter of that is free. The folder may
/// be the user's, so only files with the cache's names and first line count.
DANUBE_COLD void trim_cache(const std::string& prefix, std::size_t most_bytes) {
  struct file {
    std::string path;
    std::size_t bytes;
    long modified;
  };
  struct listing {
    std::size_t name_start, bytes = 0;
    danube::detail::sequence<file> files{};
  } found{prefix.size()};
  const auto note = [](const std::string& path, std::size_t bytes, long modified, void* data) {
    listing& all = *static_cast<listing*>(data);
    const char* const name = path.c_str() + all.name_start;
    const std::size_t digits = std::strspn(name, "0123456789");
    if (digits == 0 || std::strncmp(name + digits, ".bin", 4) != 0) return;
    all.files.push_back({path, bytes, modified});
    all.bytes += bytes;
  };
  for_each_file(prefix, note, &found);
  if (found.bytes <= most_bytes) return;
  for (std::size_t left = found.files.size(); left > 0 && found.bytes > most_bytes / 4 * 3; --left) {
    file* oldest = &found.files[0];
    for (std::size_t i = 1; i < left; ++i)
      oldest = found.files[i].modified < oldest->modified ? &found.files[i] : oldest;
    if (read_file(oldest->path, 0).compare(0, cache_file_start.size(), cache_file_start) == 0)
      std::remove(oldest->path.c_str());
    found.bytes -= oldest->bytes;
    *oldest = found.files[left - 1];
  }
}

class cache_entry {
 public:
  DANUBE_COLD cache_entry(const std::string& prefix, const device& target, const std::string& options,
                          const std::string& source)
      : key_(text("$6$0\n$1\n$2\n$3\n$4\n$5", {target.name(), target.version(), target.driver_version(), options,
                                               source.size(), source, cache_file_start})),
        prefix_(prefix),
        path_(text("$0$1.bin", {prefix, hash_bytes(key_)})) {}

  /// The binary; empty on a miss.
  DANUBE_COLD std::string load() const {
    std::string contents = read_file(path_);
    std::uint64_t checksum = 0;
    if (contents.size() <= key_.size() + sizeof checksum) return {};
    const std::size_t length = contents.size() - sizeof checksum;
    std::memcpy(&checksum, contents.data() + length, sizeof checksum);
    if (checksum != hash_bytes({contents.data(), length})) return {};
    if (std::memcmp(contents.data(), key_.data(), key_.size()) != 0) return {};
    return text("$0", {std::string_view(contents.data() + key_.size(), length - key_.size())});
  }

  /// Whether there is a file, with or without a binary.
  DANUBE_COLD bool is_known() const { return file_exists(path_); }

  DANUBE_COLD void store(const std::string& binary) const {
    std::string contents = text("$0$1", {key_, binary});
    const std::uint64_t checksum = hash_bytes(contents);
    contents.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
    static std::atomic<unsigned> stores{0};
    if (replace_file(path_, contents) && stores++ % stores_between_trims == 0) trim_cache(prefix_, most_cache_bytes);
  }

 private:
  std::string key_, prefix_, path_;
};

}  // namespace danube::ocl::detail
DANUBE_COLD_END
