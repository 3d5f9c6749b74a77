// Times forward complex transforms, and prints a Markdown table of milliseconds.
//
// usage: bench_fft [danube] [vkfft] [cufft] [workload]...
// A workload is d or s for the precision, then sides and a batch: d1048576, s512x512, d4099*1024.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <danube/ocl/backend.hpp>
#include <exception>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "fft/contestant.hpp"
#include "harness/timing.hpp"

namespace bench::fft {
namespace {

const char* const usual_workloads[] = {"d1024",       "d1048576",    "d16777216",   "d1000000",     "d64*262144",
                                       "d1024*16384", "d4096*4096",  "d1000*16384", "d1009*16384",  "d65537*64",
                                       "d1000003",    "d1024x1024",  "d4096x4096",  "d256x256x256", "s1048576",
                                       "s16777216",   "s1024*16384", "s1000003",    "s4096x4096"};

workload parse(const std::string& name) {
  workload work;
  std::istringstream text(name);
  char mark = 0;
  text >> mark;
  work.is_double = mark == 'd';
  bool valid = mark == 'd' || mark == 's';
  for (mark = 'x'; valid && mark == 'x' && work.sides.size() < 3; text >> mark) {
    valid = static_cast<bool>(text >> work.sides.emplace_back());
    mark = 0;
  }
  if (mark == '*' && text >> work.batch) mark = 0;
  if (!valid || mark != 0 || !text.eof() || work.points() == 0) {
    throw std::invalid_argument(name + " is no workload, and no library of this build");
  }
  return work;
}

/// Noise in [-1, 1), which later workloads share.
template <class Real>
const std::complex<Real>* noise(std::size_t points) {
  static std::vector<std::complex<Real>> values;
  static unsigned long long state = 1;
  const auto next = [] {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<Real>(state >> 11U) * static_cast<Real>(0x1p-52) - 1;
  };
  while (values.size() < points) values.push_back({next(), next()});
  return values.data();
}

/// Entry (k, k, k), each k modulo its side, of the last array's transform; and its place in the result.
template <class Real>
std::pair<std::complex<double>, std::size_t> summed_entry(const workload& work, const std::complex<Real>* input,
                                                          std::size_t k) {
  const std::size_t points = work.points() / work.batch, start = work.points() - points;
  std::vector<std::complex<double>> sums(input + start, input + start + points);
  std::size_t place = start;
  for (auto side = work.sides.rbegin(); side != work.sides.rend(); ++side) {
    const std::size_t n = *side, count = sums.size() / n;
    place += k % n * (points / sums.size());
    const auto root = [&](std::size_t j) { return std::polar(1.0, -2 * M_PI * double(j * k % n) / double(n)); };
    const std::complex<double> step = root(1);
    std::complex<double> factor;
    for (std::size_t line = 0; line < count; ++line) {
      std::complex<double> sum;
      for (std::size_t j = 0; j < n; ++j) sum += sums[line * n + j] * (factor = j % 64 == 0 ? root(j) : factor * step);
      sums[line] = sum;
    }
    sums.resize(count);
  }
  return {sums[0], place};
}

/// Returns whether danube's result, if it ran, was right.
template <class Real>
bool print_row(const workload& work, const std::vector<std::string>& libraries) {
  const std::complex<Real>* const input = noise<Real>(work.points());
  const auto [expected, place] = summed_entry(work, input, 1234567);
  const double tolerance = (work.is_double ? 1e-11 : 1e-4) * std::sqrt(double(work.points()) / double(work.batch));
  bool passed = true;
  for (const std::string& library : libraries) {
    bool right = false;
    try {
      const prepared transform = contestants().at(library)(work, input);
      const double once = time_per_call({1, 1, 1}, transform.run, transform.wait);
      const int calls = static_cast<int>(std::clamp(0.005 / once, 1.0, 200.0));
      const double seconds = time_per_call({calls, 5, 1}, transform.run, transform.wait);
      std::complex<Real> entry;
      transform.read(place * sizeof entry, sizeof entry, &entry);
      right = std::abs(std::complex<double>(entry) - expected) <= tolerance;
      std::printf(" %.3g%s |", 1e3 * seconds, right ? "" : " (wrong)");
    } catch (const std::exception& error) {
      std::printf(" %s |", error.what());
    }
    passed = passed && (right || library != "danube");
  }
  return passed;
}

int run(const std::vector<std::string>& arguments) {
  std::vector<std::string> libraries, names;
  for (const std::string& word : arguments) (contestants().count(word) != 0 ? libraries : names).push_back(word);
  if (names.empty()) names.assign(std::begin(usual_workloads), std::end(usual_workloads));
  if (libraries.empty()) {
    for (const auto& library : contestants()) libraries.push_back(library.first);
  }
  for (const std::string& name : names) parse(name);
  std::printf("%s\n\n| workload |", danube::ocl::current_device().name().c_str());
  for (const std::string& library : libraries) std::printf(" %s |", library.c_str());
  std::printf("\n|");
  for (std::size_t column = 0; column <= libraries.size(); ++column) std::printf("---|");
  bool passed = true;
  for (const std::string& name : names) {
    std::printf("\n| %s |", name.c_str());
    const workload work = parse(name);
    passed = (work.is_double ? print_row<double>(work, libraries) : print_row<float>(work, libraries)) && passed;
    std::fflush(stdout);
  }
  std::printf("\n");
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace bench::fft

int main(int argc, char** argv) try {
  return bench::fft::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_fft: %s\n", error.what());
  return 2;
}
