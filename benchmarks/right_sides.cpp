// Times one solve with many right sides beside a loop of single solves, as a Markdown table of milliseconds.
// Usage: bench_right_sides [cg|cg+jacobi|cg+amg|bicgstab|gmres30 problem columns]...
#include <cstddef>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "danube/danube.hpp"
#include "harness/timing.hpp"
#include "problems/names.hpp"
#include "problems/noise.hpp"

namespace {

using namespace danube::linalg;
using sparse = danube::compressed_matrix<double>;

double milliseconds(const std::function<void()>& work, int warm_up_calls) {
  return 1e3 * bench::time_per_call({1, 1, warm_up_calls}, work, [] { danube::backend::finish(); });
}

template <class Tag, class Preconditioner = no_precond>
void print_times(const sparse& A, const danube::matrix<double>& B, const Tag& tag, const Preconditioner& M = {}) {
  std::vector<danube::vector<double>> columns;
  for (std::size_t j = 0; j < B.size2(); ++j) columns.emplace_back(column(B, j));
  const iterative_solver<danube::vector<double>, Tag> solver(tag);
  solver(A, columns[0], M);
  const double one_by_one = milliseconds(
      [&] {
        for (const auto& b : columns) solver(A, b, M);
      },
      0);
  danube::matrix<double> X;
  const double together = milliseconds([&] { X = solve(A, B, tag, M); }, 1);
  for (std::size_t j = 0; j < B.size2(); ++j) {
    const danube::vector<double> x = column(X, j);
    const double residual = norm_2(columns[j] - prod(A, x)) / norm_2(columns[j]);
    if (!(residual < 1.1 * tag.tolerance())) throw std::runtime_error("a column was not solved");
  }
  danube::matrix<double> product = X;
  const auto multiply = [&] {
    for (int call = 0; call < 10; ++call) product = prod(A, X);
  };
  std::printf(" %zu | %.3g | %.4g | %.4g | %.2f |\n", tag.iters(), milliseconds(multiply, 1) / 10, together, one_by_one,
              one_by_one / together);
}

void print_row(const std::string& method, const std::string& problem, std::size_t count) {
  const bench::csr_matrix host = bench::problem_name(problem).generated();
  sparse A;
  A.set(host.offsets.data(), host.columns.data(), host.values.data(), host.size(), host.size(), host.nonzeros());
  const std::vector<double> entries = bench::noise_vector(host.size() * count);
  danube::matrix<double> B(host.size(), count);
  danube::fast_copy(entries.data(), entries.data() + entries.size(), B);
  std::printf("| %s %s | %zu |", method.c_str(), problem.c_str(), count);
  const cg_tag cg(1e-8, 20000);
  if (method == "cg") return print_times(A, B, cg);
  if (method == "cg+jacobi") return print_times(A, B, cg, jacobi_precond(A));
  if (method == "cg+amg") return print_times(A, B, cg, amg_precond(A));
  if (method == "bicgstab") return print_times(A, B, bicgstab_tag(1e-8, 20000));
  if (method == "gmres30") return print_times(A, B, gmres_tag(1e-8, 20000, 30));
  throw std::invalid_argument("no method is called " + method);
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) {
    words = {"cg",        "mesh3_64",  "16",      "cg",        "mesh3_64", "4",        "cg",       "mesh3_64",
             "27",        "cg+jacobi", "tet1_60", "16",        "cg",       "diff7_22", "16",       "cg",
             "diff7_100", "16",        "cg+amg",  "diff7_100", "16",       "gmres30",  "conv7_50", "16",
             "gmres30",   "mesh3_32",  "16",      "bicgstab",  "conv7_50", "16"};
  }
  if (words.size() % 3 != 0) throw std::invalid_argument("each row needs a method, a problem and its columns");
  std::printf(
      "%s\n\n| Work | Columns | Iterations | One product | Together | One by one | Ratio |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n",
      danube::ocl::current_device().name().c_str());
  for (std::size_t i = 0; i < words.size(); i += 3) print_row(words[i], words[i + 1], std::stoul(words[i + 2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_right_sides: %s\n", error.what());
  return 1;
}
