// Finds the frequency of a tone with an FFT, then blurs the tone with a Toeplitz matrix and restores it with CG.
#include <cmath>
#include <complex>
#include <cstddef>
#include <danube/fft/fft.hpp>
#include <danube/solvers/cg.hpp>
#include <danube/structured/toeplitz_matrix.hpp>
#include <iostream>
#include <vector>

int main() {
  using namespace danube;
  using namespace danube::linalg;

  const std::size_t n = 1000, frequency = 37;
  std::vector<float> samples(n), diagonals(2 * n - 1);
  for (std::size_t i = 0; i < n; ++i) {
    samples[i] = std::sin(6.2831853f * static_cast<float>(frequency * i % n) / n);
    diagonals[n - 1 - i] = diagonals[n - 1 + i] = std::exp(-static_cast<float>(i));
  }
  vector<float> tone;
  copy(samples, tone);

  vector<std::complex<float>> spectrum;
  real_to_complex(tone, spectrum, n);
  inplace_fft(spectrum);
  const std::size_t peak = index_norm_inf(project(spectrum, range(0, n / 2)));

  toeplitz_matrix<float> blur;
  copy(diagonals, blur);
  const vector<float> blurred = prod(blur, tone);
  const cg_tag tag(1e-5);
  const float error = norm_inf(solve(blur, blurred, tag) - tone);

  std::cout << "frequency " << peak << "; restored to " << error << " in " << tag.iters() << " iterations\n";
  return peak == frequency && error < 1e-3f ? 0 : 1;
}
