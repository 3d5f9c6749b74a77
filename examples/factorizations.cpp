// Fits a polynomial to points in three ways: by QR, and from the normal equations by Cholesky and by LU.
#include <cstddef>
#include <danube/factorizations/cholesky.hpp>
#include <danube/factorizations/lu.hpp>
#include <danube/factorizations/qr.hpp>
#include <iostream>
#include <vector>

int main() {
  using namespace danube;
  using namespace danube::linalg;

  const std::size_t points = 200, terms = 4;
  std::vector<std::vector<float>> powers(points, std::vector<float>(terms, 1));
  for (std::size_t i = 0; i < points; ++i) {
    for (std::size_t j = 1; j < terms; ++j) powers[i][j] = powers[i][j - 1] * (static_cast<float>(i) / 100 - 1);
  }
  matrix<float> A;
  vector<float> wanted;
  copy(powers, A);
  copy(std::vector<float>{1, -2, 0.5, 3}, wanted);
  const vector<float> b = prod(A, wanted);

  const vector<float> by_qr = least_squares(A, b);

  const matrix<float> normal = prod(trans(A), A);
  const cholesky_factorization cholesky(normal);  // factorise once, solve often
  const vector<float> by_cholesky = cholesky.solve(prod(trans(A), b));
  const vector<float> by_lu = solve(normal, prod(trans(A), b));
  std::cout << "coefficients " << by_qr << "\nlog det of the normal matrix " << cholesky.log_determinant() << '\n';

  project(A, range(0, points), range(2, 3)) = project(A, range(0, points), range(1, 2));
  try {
    least_squares(A, b);
    return 1;
  } catch (const singular_matrix_exception& error) {
    std::cout << "with column " << error.index() << " repeated: " << error.what() << '\n';
  }

  const float error = norm_inf(by_qr - wanted) + norm_inf(by_cholesky - wanted) + norm_inf(by_lu - wanted);
  return error < 1e-3f ? 0 : 1;
}
