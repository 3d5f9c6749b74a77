// Times dense products and decompositions beside cuBLAS, cuSOLVER, CLBlast and OpenBLAS, as a Markdown table.
// Usage: bench_dense [libraries [row]...]
// `libraries` is a list such as danube,cuda. A row is the start of the names to run, such as "dgemm 4096" or svd.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <map>
#include <string>
#include <vector>

#include "dense/peer.hpp"
#include "harness/device.hpp"
#include "harness/timing.hpp"
#include "problems/noise.hpp"

namespace bench::dense {
namespace {

struct contestant {
  const char* name;
  std::unique_ptr<library> calls;
};

std::vector<contestant> start_libraries(const std::string& wanted, device_choice& device) {
  const auto is_wanted = [&](const char* name) { return wanted == "all" || wanted.find(name) != std::string::npos; };
  std::vector<contestant> present;
  std::unique_ptr<library> own = start_danube(device);
  if (is_wanted("danube")) present.push_back({"danube", std::move(own)});
#ifdef WITH_CUDA
  if (is_wanted("cuda") && !is_cpu(device.id)) present.push_back({"cuBLAS, cuSOLVER", start_cuda()});
#endif
#ifdef WITH_OPENBLAS
  if (is_wanted("openblas") && is_cpu(device.id)) present.push_back({"OpenBLAS", start_openblas()});
#endif
#ifdef WITH_CLBLAST
  if (is_wanted("clblast")) present.push_back({"CLBlast", start_clblast(device)});
#endif
  return present;
}

std::vector<work> all_work(bool is_large) {
  const std::size_t big = is_large ? 4096 : 512;
  std::vector<work> rows;
  for (const element type : {element::float64, element::float32}) {
    for (std::size_t n = 64; n <= 2 * big; n *= 2) rows.push_back({job::gemm, type, n, n, n});
    for (const std::size_t n : {std::size_t{97}, big / 12 | 1U, big / 4 + 1, big * 5 / 8 - 1, big - 1})
      rows.push_back({job::gemm, type, n, n, n});
    for (unsigned form = 1; form < 4; ++form) rows.push_back({job::gemm, type, big, big, big, form % 2 == 1, form > 1});
    const std::size_t wide = 2 * big, tall = big * big / 16;
    for (const std::size_t thin : {16U, 128U}) {
      rows.push_back({job::gemm, type, wide, thin, wide});
      rows.push_back({job::gemm, type, thin, wide, wide});
      rows.push_back({job::gemm, type, wide, wide, thin});
    }
    rows.push_back({job::gemm, type, tall, 24, 24});
    rows.push_back({job::gemm, type, 24, 24, tall, true});
  }
  for (const std::size_t n : {big / 8, big}) rows.push_back({job::gemm, element::complex64, n, n, n});
  for (const job kind : {job::lu, job::cholesky, job::qr, job::eigen, job::svd, job::nonsymmetric}) {
    for (const std::size_t n : {big / 8, big * 3 / 8 - 1, big}) rows.push_back({kind, element::float64, n, n, n});
  }
  return rows;
}

std::string name_of(const work& shape) {
  const char* jobs[] = {"gemm ", "lu ", "cholesky ", "qr ", "eigen ", "svd ", "nonsymmetric "};
  std::string name = jobs[static_cast<int>(shape.kind)] + std::to_string(shape.rows);
  if (shape.kind != job::gemm) return name;
  if (shape.cols != shape.rows || shape.depth != shape.rows)
    name += " x " + std::to_string(shape.cols) + " x " + std::to_string(shape.depth);
  if (shape.transposes_a || shape.transposes_b)
    name += {' ', "NT"[shape.transposes_a ? 1 : 0], "NT"[shape.transposes_b ? 1 : 0]};
  return "sdz"[static_cast<int>(shape.type)] + name;
}

/// At least `count` numbers, uniform on [-1, 1]. They last until more are asked for.
template <class Real>
const Real* numbers(std::size_t count) {
  static std::vector<Real> made;
  if (made.size() < count) {
    made = std::vector<Real>(count);
    parallel_for(count, [&](std::size_t k) { made[k] = static_cast<Real>(2 * noise(k + 1) - 1); });
  }
  return made.data();
}

template <class Real>
operation product(library& calls, const work& shape) {
  constexpr std::size_t apart = 4096;
  const Real* const a = numbers<Real>(std::max(shape.rows, shape.cols) * shape.depth * shape.parts() + apart);
  return calls.multiply(shape, a, a + apart);
}

/// Symmetric for the eigenproblem, and also definite for Cholesky.
host_vector square_for(const work& shape) {
  const double* const first = numbers<double>(shape.rows * shape.rows);
  host_vector entries(first, first + shape.rows * shape.rows);
  if (shape.kind != job::cholesky && shape.kind != job::eigen) return entries;
  const std::size_t n = shape.rows;
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t i = 0; i < j; ++i) entries[i + j * n] = entries[j + i * n];
    if (shape.kind == job::cholesky) entries[j + j * n] += 2 * std::sqrt(static_cast<double>(n));
  }
  return entries;
}

/// Signs are left out, since QR's are a matter of convention.
bool agree(const host_vector& a, const host_vector& b, element type) {
  double largest = 0;
  for (const double entry : a) largest = std::max(largest, std::abs(entry));
  const double tolerance = largest * (type == element::float32 ? 1e-3 : 1e-9);
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [&](double x, double y) { return std::abs(std::abs(x) - std::abs(y)) <= tolerance; });
}

/// Batches take about 10 ms.
double seconds_of(const operation& timed, library& calls) {
  const auto wait = [&] { calls.wait(); };
  const double once = time_per_call({1, 1}, timed.run, wait);
  if (once > 0.1) return once;
  return time_per_call({static_cast<int>(std::clamp(0.01 / once, 1.0, 300.0)), once > 0.01 ? 3 : 5, 0}, timed.run,
                       wait);
}

/// Returns whether all libraries gave the same result.
bool print_row(const work& shape, const std::vector<contestant>& present) {
  const host_vector square = shape.kind == job::gemm ? host_vector() : square_for(shape);
  host_vector first;
  bool all_agree = true;
  std::printf("| %s |", name_of(shape).c_str());
  for (const contestant& each : present) {
    const operation timed = shape.kind != job::gemm          ? each.calls->decompose(shape, square)
                            : shape.type == element::float32 ? product<float>(*each.calls, shape)
                                                             : product<double>(*each.calls, shape);
    if (timed.run) {
      std::printf(" %.3g", 1e3 * seconds_of(timed, *each.calls));
      const host_vector result = timed.fetch().values;
      if (first.empty()) first = result;
      if (!agree(first, result, shape.type)) all_agree = false, std::printf(" DIFFERS");
    }
    std::printf(" |");
  }
  std::printf("\n");
  std::fflush(stdout);
  return all_agree;
}

}  // namespace
}  // namespace bench::dense

int main(int argc, char** argv) try {
  using namespace bench::dense;
  bench::device_choice device;
  const std::vector<contestant> present = start_libraries(argc > 1 ? argv[1] : "all", device);
  std::printf("Milliseconds on %s\n\n| Work |", device.name.c_str());
  for (const contestant& each : present) std::printf(" %s |", each.name);
  std::printf("\n|---|");
  for (std::size_t i = 0; i < present.size(); ++i) std::printf("--:|");
  std::printf("\n");
  bool all_agree = true;
  for (const work& shape : all_work(!bench::is_cpu(device.id))) {
    const auto names_it = [&](const char* start) { return name_of(shape).rfind(start, 0) == 0; };
    if (argc <= 2 || std::any_of(argv + 2, argv + argc, names_it)) all_agree = print_row(shape, present) && all_agree;
  }
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_dense: %s\n", error.what());
  return 2;
}
