// Where a program's time on the device goes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "danube/ocl/observer.hpp"
#include "danube/tools/timer.hpp"

namespace danube::tools {

/// While it lives, it times the kernels, transfers and builds of the thread that made it. It waits for each of them, so
/// the program runs slower, and each time includes the latency of a launch.
class profile final : ocl::detail::observer {
 public:
  struct entry {
    ocl::activity kind;
    std::string name;  ///< Of a kernel; an expression is named after what it does.
    std::size_t calls = 0, bytes = 0;
    double seconds = 0;
  };

  profile() = default;

  /// The most time comes first.
  std::vector<entry> entries() const {
    std::vector<entry> sorted = entries_;
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const entry& a, const entry& b) { return a.seconds > b.seconds; });
    return sorted;
  }

  void clear() { entries_.clear(); }

  friend std::ostream& operator<<(std::ostream& out, const profile& given) {
    constexpr const char* kinds[] = {"kernel", "build", "upload", "download", "copy", "clear"};
    std::ostringstream table;
    table << "        ms     calls         MB  what\n" << std::fixed << std::setprecision(3);
    for (const entry& each : given.entries()) {
      table << std::setw(10) << 1e3 * each.seconds << std::setw(10) << each.calls << std::setw(11);
      each.bytes == 0 ? table << "" : table << 1e-6 * static_cast<double>(each.bytes);
      table << "  " << kinds[static_cast<int>(each.kind)] << (each.name.empty() ? "" : " ") << each.name << '\n';
    }
    return out << table.str();
  }

 private:
  // A failure of the queue is left for the program's next wait to report.
  static void wait_for(const ocl::detail::command& given) {
    if (given.queue != nullptr) clFinish(given.queue);
  }

  void before(const ocl::detail::command& next) override {
    const auto is_same = [&](const entry& known) { return known.kind == next.kind && known.name == next.name; };
    open_ = static_cast<std::size_t>(std::find_if(entries_.begin(), entries_.end(), is_same) - entries_.begin());
    if (open_ == entries_.size()) entries_.push_back({next.kind, std::string(next.name)});
    wait_for(next);
    clock_.start();
  }

  void after(const ocl::detail::command& last) noexcept override {
    wait_for(last);
    entry& total = entries_[open_];
    total.seconds += clock_.get();
    total.bytes += last.bytes;
    ++total.calls;
  }

  std::vector<entry> entries_;
  std::size_t open_ = 0;
  timer clock_;
};

}  // namespace danube::tools
