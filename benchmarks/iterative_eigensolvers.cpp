// The times of Lanczos, LOBPCG, bisection, the nonsymmetric eigensolver and NMF, in double precision.
// Usage: bench_iterative_eigensolvers [tiny]
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "danube/eigen/bisection.hpp"
#include "danube/eigen/lanczos.hpp"
#include "danube/eigen/lobpcg.hpp"
#include "danube/eigen/nmf.hpp"
#include "danube/eigen/nonsymmetric.hpp"
#include "danube/preconditioners/amg.hpp"
#include "danube/tools/matrix_generation.hpp"
#include "harness/timing.hpp"

namespace {

using namespace danube;
using namespace danube::linalg;

double milliseconds(const std::function<void()>& run) {
  return 1e3 * bench::time_per_call({1, 3, 1}, run, [] { backend::finish(); });
}

/// Entries between -1 and 1.
matrix<double> random_matrix(std::size_t rows, std::size_t cols) {
  const vector<double> entries = danube::detail::noise<double>(rows * cols, rows + 3 * cols, {});
  return matrix_base<double>(entries.handle(), danube::detail::matrix_window::whole(rows, cols, true));
}

void time_sparse(const char* name, const compressed_matrix<double>& A) {
  matrix<double, column_major> V;
  const auto show = [&](const char* method, const eigen_tag& tag, const std::function<void()>& run) {
    const double time = milliseconds(run);
    std::printf("%s, %s of %zu rows: %.1f ms, %s after %zu iterations\n", method, name, A.size1(), time,
                to_string(tag.status()), tag.iters());
  };
  const lanczos_tag lanczos(spectrum_end::smallest, 10);
  show("Lanczos", lanczos, [&] { eig(A, V, lanczos); });
  const lobpcg_tag lobpcg(10);
  show("LOBPCG with multigrid and its set-up", lobpcg, [&] { eig(A, V, lobpcg, amg_precond(A)); });
}

void time_bisection(std::size_t size) {
  const vector<double> d = scalar_vector<double>(size, 2), e = scalar_vector<double>(size, -1);
  std::printf("bisect, %zu rows: %.1f ms\n", size, milliseconds([&] { bisect(d, e); }));
}

void time_nonsymmetric(std::size_t size) {
  const matrix<double> A = random_matrix(size, size);
  matrix<std::complex<double>> V;
  std::printf("general_eigenvalues, %zu rows: %.0f ms\n", size, milliseconds([&] { general_eigenvalues(A); }));
  std::printf("general_eigenvectors, %zu rows: %.0f ms\n", size, milliseconds([&] { general_eigenvectors(A, V); }));
}

void time_nmf(std::size_t size, std::size_t rank) {
  const matrix<double> V = element_abs(random_matrix(size, size));
  matrix<double> W = element_abs(random_matrix(size, rank)), H = element_abs(random_matrix(rank, size));
  const double time = milliseconds([&] { nmf(V, W, H, nmf_config(0, 0, 100)); });
  std::printf("nmf, %zu rows and columns, rank %zu, 100 steps: %.1f ms\n", size, rank, time);
}

}  // namespace

int main(int count, char** arguments) {
  const std::size_t scale = count > 1 && arguments[1] == std::string("tiny") ? 1 : 10;
  std::printf("%s\n", ocl::current_device().name().c_str());
  compressed_matrix<double> A;
  tools::generate_fdm_laplace(A, 10 * scale, 10 * scale, 10 * scale);
  time_sparse("3D Laplacian", A);
  tools::generate_fdm_laplace(A, 100 * scale, 100 * scale);
  time_sparse("2D Laplacian", A);
  time_bisection(1000 * scale);
  time_nonsymmetric(100 * scale);
  time_nmf(800 * scale, 64);
}
