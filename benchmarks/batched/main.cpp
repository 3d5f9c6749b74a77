// Times batches beside cuBLAS and cuSOLVER, and beside a loop of ordinary solves, as a Markdown table.
// Usage: bench_batched [libraries [row]...]
// `libraries` is a list such as danube,cuda,loop. A row is a job, a size and optionally a count, such as "dgetrf 32" or
// "sgemm 5 1000". The size of dcg and dbicgstab is the width of a grid with 25 lines.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <exception>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "batched/peer.hpp"
#include "harness/device.hpp"
#include "harness/timing.hpp"
#include "problems/noise.hpp"

namespace bench::batched {
namespace {

constexpr const char* job_names[] = {"gemm", "getrf", "getrs", "potrf", "potrs", "cg", "bicgstab"};
constexpr std::size_t distinct_members = 251, grid_lines = 25;

work parse(const std::string& row, bool is_large) {
  std::istringstream words(row);
  std::string name;
  work shape;
  words >> shape.type >> name >> shape.size;
  const auto* const found = std::find(std::begin(job_names), std::end(job_names), name);
  shape.kind = static_cast<job>(found - job_names);
  if (!(words >> shape.count)) shape.count = (is_large ? 100000U : 10000U) / (shape.is_sparse() ? 10 : 1);
  if (found == std::end(job_names) || shape.size == 0 || shape.count == 0 ||
      std::string(shape.is_sparse() ? "d" : "sdz").find(shape.type) == std::string::npos) {
    throw std::invalid_argument("there is no row \"" + row + '"');
  }
  return shape;
}

std::vector<std::string> all_rows() {
  std::vector<std::string> rows;
  for (const std::string name : {"dgemm", "sgemm", "dgetrf", "sgetrf", "dpotrf", "dgetrs", "dpotrs"}) {
    for (const int size : {5, 8, 13, 16, 24, 32, 48, 64}) rows.push_back(name + ' ' + std::to_string(size));
  }
  rows.insert(rows.end(), {"zgemm 16", "zgetrf 16", "dgetrf 100 10000", "dcg 20", "dbicgstab 20"});
  return rows;
}

host_vector uniform(std::size_t count, std::uint64_t stream) {
  host_vector entries(count);
  for (std::size_t k = 0; k < count; ++k) entries[k] = 2 * noise((stream << 40U) + k) - 1;
  return entries;
}

/// Uniform on [-1, 1); for Cholesky made Hermitian and definite.
operands dense_operands(const work& shape, std::size_t members) {
  const std::size_t n = shape.size, parts = shape.parts();
  operands made{
      uniform(members * n * n * parts, 1), uniform(members * n * parts * (shape.kind == job::gemm ? n : 1), 2), {}};
  if (shape.kind == job::gemm || shape.is_lu()) return made;
  for (double* a = made.a.data(); a != made.a.data() + made.a.size(); a += n * n * parts) {
    for (std::size_t j = 0; j < n; ++j) {
      for (std::size_t i = 0; i <= j; ++i) {
        a[(i + j * n) * parts] = i == j ? 2 * std::sqrt(static_cast<double>(n * parts)) + 1 : a[(j + i * n) * parts];
        if (parts == 2) a[(i + j * n) * 2 + 1] = i == j ? 0 : -a[(j + i * n) * 2 + 1];
      }
    }
  }
  return made;
}

/// Five-point diffusion with random conductances and a little absorption; for BiCGStab with a drift too.
operands sparse_operands(const work& shape, std::size_t members) {
  const std::size_t width = shape.size, n = width * grid_lines;
  operands made{{}, uniform(members * n, 2), {}};
  for (std::size_t member = 0; member < members; ++member) {
    made.pattern.offsets.assign(1, 0);
    made.pattern.columns.clear();
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t left = i % width == 0 ? n : i - 1, right = (i + 1) % width == 0 ? n : i + 1;
      std::size_t diagonal = 0;
      double sum = 0.1;
      for (const std::size_t j : {i - width, left, i, right, i + width}) {
        if (j >= n) continue;
        const double drift = shape.kind == job::bicgstab && j < i ? 0.3 : 0;
        const double weight = j == i ? 0 : 0.5 + drift + edge_noise(member * n + i, member * n + j, members * n);
        if (j == i) diagonal = made.a.size();
        made.pattern.columns.push_back(static_cast<unsigned>(j));
        made.a.push_back(-weight);
        sum += weight;
      }
      made.a[diagonal] = sum;
      made.pattern.offsets.push_back(static_cast<unsigned>(made.pattern.columns.size()));
    }
  }
  made.pattern.values.resize(made.pattern.columns.size());
  return made;
}

/// Checks the result for the last member on the host: A B = C for a product, and A x = b otherwise.
bool is_right(const work& shape, const operands& given, const host_vector& result) {
  const std::size_t n = shape.is_sparse() ? given.pattern.size() : shape.size, parts = shape.parts();
  const std::size_t member = (shape.count - 1) % (given.b.size() / result.size());
  const double *const a = &given.a[member * (shape.is_sparse() ? given.pattern.nonzeros() : n * n * parts)],
                      *const b = &given.b[member * result.size()];
  const double *const factor = shape.kind == job::gemm ? b : result.data(), *const product =
                                                                                factor == b ? result.data() : b;
  const auto at = [&](const double* from, std::size_t k) {
    return std::complex<double>(from[k * parts], parts == 2 ? from[k * 2 + 1] : 0);
  };
  double error = 0, scale = 0;
  for (std::size_t entry = 0; entry < result.size() / parts; ++entry) {
    const std::size_t i = entry % n, first = shape.is_sparse() ? given.pattern.offsets[i] : 0,
                      end = shape.is_sparse() ? given.pattern.offsets[i + 1] : n;
    std::complex<double> rest = at(product, entry);
    for (std::size_t k = first; k < end; ++k) {
      const std::complex<double> term =
          shape.is_sparse() ? a[k] * factor[given.pattern.columns[k]] : at(a, i + k * n) * at(factor, entry - i + k);
      rest -= term;
      if (!shape.is_sparse()) scale += static_cast<double>(n) * std::norm(term);
    }
    error += std::norm(rest);
    scale += std::norm(at(product, entry));
  }
  return std::sqrt(error / scale) < (shape.is_sparse() ? solver_tolerance : shape.type == 's' ? 1e-6 : 2e-15);
}

/// The median of five batches of about 3 ms. Work in place is timed with its restoring, whose own time is subtracted.
double seconds_of(const timed_work& timed) {
  const auto time = [&](const std::function<void()>& call) {
    const double once = time_per_call({1, 1}, call, timed.wait);
    if (once > 0.05) return once;
    return time_per_call({static_cast<int>(std::clamp(0.003 / once, 1.0, 100.0)), 5, 0}, call, timed.wait);
  };
  if (!timed.restore) return time(timed.run);
  return time([&] { timed.restore(), timed.run(); }) - time(timed.restore);
}

/// Prints the milliseconds for the whole batch, of which at most `most` members are timed. Returns whether they are
/// right.
bool print_cell(timed_work (*start)(const work&, const operands&), work shape, std::size_t most = SIZE_MAX) {
  const auto whole = static_cast<double>(shape.count);
  shape.count = std::min(shape.count, most);
  const std::size_t members = std::min(shape.count, distinct_members);
  const operands given = shape.is_sparse() ? sparse_operands(shape, members) : dense_operands(shape, members);
  const timed_work timed = start(shape, given);
  std::printf(" %.3g", 1e3 * seconds_of(timed) * whole / static_cast<double>(shape.count));
  const outcome result = timed.fetch();
  if (result.iterations != 0) std::printf(" (%zu iterations)", result.iterations);
  const bool right = is_right(shape, given, result.values);
  if (!right) std::printf(" WRONG");
  return right;
}

bool print_row(const work& shape, const std::string& libraries, [[maybe_unused]] bool is_large) {
  const auto is_wanted = [&](const char* name) {
    return libraries == "all" || libraries.find(name) != std::string::npos;
  };
  bool right = true;
  std::printf("| %c%s | %zu | %zu |", shape.type, job_names[static_cast<int>(shape.kind)],
              shape.size * (shape.is_sparse() ? grid_lines : 1), shape.count);
  if (is_wanted("danube")) right = print_cell(with_danube, shape);
  std::printf(" |");
  if (shape.is_sparse() && is_wanted("loop")) right = print_cell(with_loop, shape, distinct_members) && right;
#ifdef WITH_CUDA
  if (!shape.is_sparse() && is_wanted("cuda") && is_large) right = print_cell(with_cuda, shape) && right;
#endif
  std::printf(" |\n");
  std::fflush(stdout);
  return right;
}

}  // namespace
}  // namespace bench::batched

int main(int argc, char** argv) try {
  using namespace bench::batched;
  bench::device_choice device;
  start_danube(device);
  const bool is_large = !bench::is_cpu(device.id);
  std::printf("Milliseconds on %s\n\n| Work | Rows | Systems | danube | cuBLAS, cuSOLVER or a loop |\n",
              device.name.c_str());
  std::printf("|---|--:|--:|--:|--:|\n");
  bool all_right = true;
  for (const std::string& row : argc > 2 ? std::vector<std::string>(argv + 2, argv + argc) : all_rows())
    all_right = print_row(parse(row, is_large), argc > 1 ? argv[1] : "all", is_large) && all_right;
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_batched: %s\n", error.what());
  return 2;
}
