// Times every operation of the library as a share of the device's limit, and lists the worst.
// Usage: bench_sweep [--profile] [regular expression for "operation, form, type" [entries]...]
#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <iostream>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/dense/matrix.hpp"
#include "danube/dense/matrix_product.hpp"
#include "danube/tools/profile.hpp"
#include "harness/device.hpp"
#include "harness/timing.hpp"
#include "sweep/sheet.hpp"

namespace {

/// The median of three batches of about 10 ms, after a call that builds the kernels; of slow work, the quicker of two
/// calls.
double seconds_of(const std::function<void()>& run) {
  const auto wait = [] { danube::backend::finish(); };
  double estimate = bench::time_per_call({1, 1}, run, wait);
  if (estimate > 0.05) estimate = std::min(estimate, bench::time_per_call({1, 1, 0}, run, wait));
  if (estimate > 0.05) return estimate;
  return bench::time_per_call({static_cast<int>(std::clamp(0.01 / estimate, 1.0, 200.0)), 3, 0}, run, wait);
}

struct device_limits {
  device_limits() : is_cpu(bench::is_cpu(danube::ocl::current_device().id())) {
    bytes_per_second = bench::measure_bandwidth(danube::ocl::current_device().id(), (is_cpu ? 128U : 512U) << 20U);
    transfer_speed = is_cpu ? bytes_per_second : bench::measure_transfers(danube::ocl::current_device().id());
    const std::size_t side = is_cpu ? 1024 : 4096;
    const danube::matrix<double> A(side, side);
    danube::matrix<double> C(side, side);
    flops_per_second =
        2 * static_cast<double>(side * side * side) / seconds_of([&] { C = danube::linalg::prod(A, A); });
    danube::vector<double> x(1);
    launch_seconds = seconds_of([&] { x *= 2; });
  }

  double least_seconds(sweep::cost least) const {
    return launch_seconds + std::max({least.bytes / bytes_per_second, least.flops / flops_per_second,
                                      least.transferred / transfer_speed});
  }

  bool is_cpu;
  double bytes_per_second = 0, transfer_speed = 0, flops_per_second = 0, launch_seconds = 0;
};

class printed_sheet : public sweep::sheet {
 public:
  printed_sheet(const device_limits& limits, const std::string& wanted, bool profiles)
      : limits_(limits), wanted_(wanted), profiles_(profiles) {}

  void row(const std::string& operation, sweep::cost least, const std::function<void()>& run) override {
    const std::string name = operation + ", " + form + ", " + type;
    if (!std::regex_search(name, wanted_)) return;
    const double seconds = seconds_of(run);
    rows_.push_back({name, seconds, limits_.least_seconds(least) / seconds});
    print(rows_.back());
    if (!profiles_) return;
    const danube::tools::profile profile;
    run();
    std::cout << profile << std::endl;
  }

  void time_all(std::size_t entries) {
    std::printf("\n%zu entries\n\n%s", entries, heading);
    rows_.clear();
    sweep::time_operations(*this, entries);
    std::sort(rows_.begin(), rows_.end(), [](const figure& a, const figure& b) { return a.share < b.share; });
    if (rows_.size() <= worst_count) return;
    std::printf("\nThe worst of these\n\n%s", heading);
    std::for_each_n(rows_.begin(), worst_count, print);
  }

 private:
  struct figure {
    std::string name;
    double seconds, share;
  };
  static constexpr std::size_t worst_count = 20;
  static constexpr const char* heading = "| Operation | Milliseconds | Share of the limit |\n|---|--:|--:|\n";

  static void print(const figure& timed) {
    std::printf("| %s | %.3g | %.1f%% |\n", timed.name.c_str(), 1e3 * timed.seconds, 100 * timed.share);
    std::fflush(stdout);
  }

  const device_limits& limits_;
  std::regex wanted_;
  bool profiles_;
  std::vector<figure> rows_;
};

}  // namespace

int main(int argc, char** argv) try {
  const bool profiles = argc > 1 && argv[1] == std::string("--profile");
  const int filter = profiles ? 2 : 1;
  std::vector<std::size_t> sizes;
  for (int k = filter + 1; k < argc; ++k) sizes.push_back(std::stoul(argv[k]));
  if (std::any_of(sizes.begin(), sizes.end(), [](std::size_t size) { return size < 1000 || size > 1000000000; }))
    throw std::invalid_argument("a size is from a thousand to a thousand million entries");
  const device_limits limits;
  if (sizes.empty()) sizes = {1024, 1000003, 10000030};
  std::printf("%s: %.1f GB/s, %.1f GB/s from the host, %.0f GFLOP/s, %.1f us a launch\n",
              danube::ocl::current_device().name().c_str(), limits.bytes_per_second / 1e9, limits.transfer_speed / 1e9,
              limits.flops_per_second / 1e9, limits.launch_seconds * 1e6);
  printed_sheet out(limits, argc > filter ? argv[filter] : "", profiles);
  for (const std::size_t entries : sizes) out.time_all(entries);
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_sweep: %s\n", error.what());
  return 1;
}
