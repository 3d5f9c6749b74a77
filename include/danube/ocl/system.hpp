// Everything that depends on the operating system: Linux, macOS and other POSIX systems.
#pragma once

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#if defined(__linux__)
#include <sys/syscall.h>
#endif

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <string>

#include "danube/support/attributes.hpp"
#include "danube/support/text.hpp"

DANUBE_COLD_BEGIN
namespace danube::ocl::detail {

inline long process_id() { return getpid(); }

inline bool is_main_thread() {
#if defined(__linux__)
  return syscall(SYS_gettid) == getpid();
#elif defined(__APPLE__)
  return pthread_main_np() != 0;
#else
  return false;
#endif
}

inline std::size_t processor_count() {
  const long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count < 1 ? 1 : static_cast<std::size_t>(count);
}

inline void yield_processor() { sched_yield(); }

/// Advises the system to supply memory that has not been touched yet in its large pages.
inline void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t large_page = std::size_t{2} << 20U;
  if (bytes >= 2 * large_page && std::align(large_page, large_page, memory, bytes) != nullptr)
    madvise(memory, bytes / large_page * large_page, MADV_HUGEPAGE);
#endif
}

/// On a clock that never goes back.
inline std::int64_t microseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return std::int64_t{now.tv_sec} * 1000000 + now.tv_nsec / 1000;
}

/// Runs a task on a thread of its own, or at once if none can be started. Destruction waits for it.
class helper_thread {
 public:
  helper_thread() = default;
  helper_thread(const helper_thread&) = delete;
  helper_thread& operator=(const helper_thread&) = delete;
  ~helper_thread() {
    if (started_) pthread_join(thread_, nullptr);
  }

  void run(void* (*task)(void*), void* data) {
    started_ = pthread_create(&thread_, nullptr, task, data) == 0;
    if (!started_) task(data);
  }

 private:
  pthread_t thread_{};
  bool started_ = false;
};

inline bool file_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

/// The library's folder within the one that `variable` names, or else within `usual` in the user's home. It ends in a
/// slash, and is empty if the user has no home.
DANUBE_COLD std::string user_folder(const char* variable, const char* usual) {
  const char* base = std::getenv(variable);
  if (base != nullptr && *base == '/') return danube::detail::text("$0/danube/", {base});
  base = std::getenv("HOME");
  return base != nullptr && *base != '\0' ? danube::detail::text("$0/$1/danube/", {base, usual}) : std::string();
}

#if defined(__APPLE__)
inline std::string user_cache_folder() { return user_folder("XDG_CACHE_HOME", "Library/Caches"); }
inline std::string user_settings_folder() { return user_folder("XDG_CONFIG_HOME", "Library/Application Support"); }
#else
inline std::string user_cache_folder() { return user_folder("XDG_CACHE_HOME", ".cache"); }
inline std::string user_settings_folder() { return user_folder("XDG_CONFIG_HOME", ".config"); }
#endif

DANUBE_COLD_END

/// The contents of a file, cut soon after `enough` bytes; empty if it cannot be read. Not cold: unoptimised, `fread`
/// warns under _FORTIFY_SOURCE.
DANUBE_OUTLINE std::string read_file(const std::string& path, std::size_t enough = std::string::npos) {
  std::string contents;
  if (std::FILE* file = std::fopen(path.c_str(), "rb")) {
    const struct closer {
      std::FILE* file;
      ~closer() { std::fclose(file); }
    } at_the_end{file};
    char block[16384];
    while (const std::size_t count = std::fread(block, 1, sizeof block, file)) {
      if (contents.append(block, count).size() > enough) break;
    }
  }
  return contents;
}

/// Calls `visit(path, bytes, modified, data)` for each regular file whose path begins with `prefix`.
DANUBE_COLD void for_each_file(const std::string& prefix, void (*visit)(const std::string&, std::size_t, long, void*),
                               void* data) {
  const std::string folder = prefix.substr(0, prefix.rfind('/') + 1);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.empty() ? "." : folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string path = danube::detail::text("$0$1", {folder, entry->d_name});
    struct stat facts {};
    if (path.compare(0, prefix.size(), prefix) == 0 && lstat(path.c_str(), &facts) == 0 && S_ISREG(facts.st_mode))
      visit(path, static_cast<std::size_t>(facts.st_size), facts.st_mtime, data);
  }
}

/// Writes a private file whole or not at all, creating its folders. Returns whether it did.
DANUBE_COLD bool replace_file(const std::string& path, const std::string& contents) {
  std::string draft = danube::detail::text("$0.XXXXXX", {path});
  for (char* at = draft.data() + 1; *at != '\0'; ++at) {
    if (*at != '/') continue;
    *at = '\0';
    mkdir(draft.c_str(), 0700);
    *at = '/';
  }
  const int file = mkstemp(draft.data());
  if (file < 0) return false;
  const bool whole = write(file, contents.data(), contents.size()) == static_cast<ssize_t>(contents.size());
  if (close(file) == 0 && whole && std::rename(draft.c_str(), path.c_str()) == 0) return true;
  unlink(draft.c_str());
  return false;
}

}  // namespace danube::ocl::detail
