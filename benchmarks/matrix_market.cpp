// Matrix Market throughput between a file and a compressed_matrix, in MB of file per second of this process's CPU
// time (user and system). Usage: bench_matrix_market [grid side, default 80]
#include "danube/io/matrix_market.hpp"

#include <algorithm>
#include <complex>
#include <cstdio>
#include <ctime>
#include <exception>
#include <filesystem>
#include <random>
#include <string>

#include "danube/tools/matrix_generation.hpp"

namespace {

namespace io = danube::io;

template <class Work>
double least_cpu_seconds(Work work) {
  double least = 1e300;
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

/// On the seven-point stencil times `scale`, which sets the length of the numbers.
template <class T>
void measure(const char* name, std::size_t side, T scale, const io::market_write_options& options) {
  danube::host_csr<T> stencil;
  danube::tools::generate_fdm_laplace(stencil, side, side, side);
  for (T& value : stencil.values) value *= scale;
  danube::compressed_matrix<T> A;
  A.set(stencil);

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("danube-bench-" + std::to_string(std::random_device()()) + ".mtx");
  const double writing = least_cpu_seconds([&] { io::write_matrix_market_file(A, path.string(), options); });
  const double reading = least_cpu_seconds([&] {
    danube::compressed_matrix<T> B;
    io::read_matrix_market_file(B, path.string());
    danube::backend::finish();
  });
  const double megabytes = static_cast<double>(std::filesystem::file_size(path)) / 1e6;
  std::filesystem::remove(path);
  std::printf("%-32s %8.1f %12.0f %12.0f\n", name, megabytes, megabytes / reading, megabytes / writing);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::size_t side = argc > 1 ? std::stoul(argv[1]) : 80;
  constexpr double long_number = 0.12345678901234568;
  io::market_write_options symmetric;
  symmetric.symmetry = io::market_symmetry::symmetric;
  io::market_write_options pattern;
  pattern.field = io::market_field::pattern;

  std::printf("%-32s %8s %12s %12s\n", "file", "MB", "read MB/s", "write MB/s");
  measure("real general, 17 digits", side, long_number, {});
  measure("real symmetric, 17 digits", side, long_number, symmetric);
  measure("real general, 1 digit", side, 1.0, {});
  measure("real symmetric, 1 digit", side, 1.0, symmetric);
  measure("pattern general", side, 1.0, pattern);
  measure("complex general, 17 digits", side, std::complex<double>(long_number, -long_number), {});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
