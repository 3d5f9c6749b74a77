// The lowest and highest modes of a square membrane, and the complex eigenvalues of a small dense matrix.
#include <cmath>
#include <complex>
#include <cstddef>
#include <danube/eigen/lanczos.hpp>
#include <danube/eigen/lobpcg.hpp>
#include <danube/eigen/nonsymmetric.hpp>
#include <danube/preconditioners/amg.hpp>
#include <danube/tools/matrix_generation.hpp>
#include <iostream>
#include <vector>

namespace {

using namespace danube;
using namespace danube::linalg;

constexpr std::size_t side = 40;

/// The eigenvalue of the mode with so many half waves in each direction.
double mode(int across, int down) {
  const double step = std::acos(-1.0) / (side + 1);
  return 4 - 2 * std::cos(across * step) - 2 * std::cos(down * step);
}

bool is_right(const char* method, const std::vector<double>& values, const eigen_tag& tag,
              const std::vector<double>& exact) {
  std::cout << method << ": " << to_string(tag.status()) << " after " << tag.iters() << " iterations\n";
  bool agree = tag.converged();
  for (std::size_t k = 0; k < values.size(); ++k) {
    std::cout << "  " << values[k] << ", residual " << tag.residuals()[k] << '\n';
    agree &= std::abs(values[k] - exact[k]) < 1e-10;
  }
  return agree;
}

}  // namespace

int main() {
  if (!ocl::current_device().double_support()) {
    std::cout << "This example needs a device with double precision.\n";
    return 77;  // skipped
  }

  compressed_matrix<double> A;
  tools::generate_fdm_laplace(A, side, side);

  // The second eigenvalue from either end is a double one, and comes twice.
  const lanczos_tag highest(spectrum_end::largest, 3);
  bool all_right = is_right("Lanczos", eig(A, highest), highest, {mode(40, 40), mode(39, 40), mode(40, 39)});

  const lobpcg_tag lowest(3);
  matrix<double> modes;
  all_right &= is_right("LOBPCG", eig(A, modes, lowest, amg_precond(A)), lowest, {mode(1, 1), mode(1, 2), mode(2, 1)});

  // A cyclic shift of three entries has the cube roots of 1.
  matrix<double> shift;
  copy(std::vector<std::vector<double>>{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}, shift);
  std::cout << "A cyclic shift:\n";
  for (const std::complex<double> value : general_eigenvalues(shift)) {
    std::cout << "  " << value << '\n';
    all_right &= std::abs(value * value * value - 1.0) < 1e-14;
  }
  return all_right ? 0 : 1;
}
