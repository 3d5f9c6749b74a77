// What the dense benchmark asks of a library. All matrices are stored by columns.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <memory>
#include <vector>

#include "peers/peer.hpp"

namespace bench::dense {

enum class job { gemm, lu, cholesky, qr, eigen, svd, nonsymmetric };
enum class element { float32, float64, complex64 };

/// Only a product has another type than float64, or factors that are not square.
struct work {
  job kind = job::gemm;
  element type = element::float64;
  std::size_t rows = 0, cols = 0, depth = 0;
  bool transposes_a = false, transposes_b = false;

  std::size_t a_leading() const { return transposes_a ? depth : rows; }
  std::size_t b_leading() const { return transposes_b ? cols : depth; }
  /// The real numbers in an element.
  std::size_t parts() const { return type == element::complex64 ? 2 : 1; }
};

class library {
 public:
  library() = default;
  library(const library&) = delete;
  library& operator=(const library&) = delete;
  virtual ~library() = default;

  virtual void wait() = 0;
  /// A B, from entries of the work's type that outlive the operation. The outcome is its last column.
  virtual operation multiply(const work& shape, const void* a, const void* b) = 0;
  /// Copies A and decomposes it: with pivots, with eigenvectors, with singular vectors. The outcome is the diagonal of
  /// the triangular factor, the ascending eigenvalues or the descending singular values. Of a nonsymmetric matrix it
  /// finds the eigenvalues alone, and the outcome is their `sorted_moduli`.
  virtual operation decompose(const work& /*shape*/, const host_vector& /*a*/) { return {}; }
};

inline host_vector diagonal_of(const host_vector& square, std::size_t size) {
  host_vector diagonal(size);
  for (std::size_t i = 0; i < size; ++i) diagonal[i] = square[i * (size + 1)];
  return diagonal;
}

inline host_vector sorted_moduli(const std::vector<std::complex<double>>& values) {
  host_vector moduli;
  for (const std::complex<double>& value : values) moduli.push_back(std::abs(value));
  std::sort(moduli.begin(), moduli.end());
  return moduli;
}

/// Stores danube's default device.
std::unique_ptr<library> start_danube(device_choice& device);
std::unique_ptr<library> start_cuda();
std::unique_ptr<library> start_clblast(const device_choice& device);
std::unique_ptr<library> start_openblas();

}  // namespace bench::dense
