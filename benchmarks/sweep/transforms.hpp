// Fourier transforms, the matrices built on them, and batches.
#pragma once

#include <complex>
#include <string>

#include "danube/batched/batched.hpp"
#include "sweep/operands.hpp"

namespace sweep {

/// A complex transform of `length` points, over so many points in all.
inline cost transforming(std::size_t points, std::size_t length, double times = 1) {
  return {times * 32 * real(points), times * 5 * real(points) * std::log2(real(length))};
}

inline void time_transforms(sheet& out, std::size_t size) {
  using complex = std::complex<double>;
  out.form = "vector";
  const vector<complex> x = sample<complex>(size);
  vector<complex> y(size);
  out.row("fft", transforming(size, size), [&] { fft(x, y); });
  out.row("convolve", transforming(size, size, 3), [&] { convolve(x, x, y); });
  out.row("reverse", moving<complex>(2 * real(size)), [&] { reverse(y); });
  const auto time_shape = [&](const std::string& name, const fft_shape& shape, std::size_t points) {
    const range whole(0, size / points * points);
    auto results = project(y, whole);
    out.row("fft " + name, transforming(whole.size(), points), [&] { fft(project(x, whole), results, shape); });
  };
  for (const std::size_t length : {8U, 97U, 1000U})
    time_shape("of length " + std::to_string(length), fft_shape(length), length);
  const std::size_t side = side_of(size, 2) / 8 * 8 - 8, edge = side_of(size, 3) / 4 * 4;
  time_shape("in two dimensions", fft_shape(side, side), side * side);
  time_shape("in three dimensions", fft_shape(edge, edge, edge), edge * edge * edge);
}

template <class T>
void time_structured(sheet& out, std::size_t entries) {
  out.form = "vector";
  const std::size_t size = entries / 4, nodes = side_of(entries, 2);
  circulant_matrix<T> circulant;
  toeplitz_matrix<T> toeplitz;
  vandermonde_matrix<T> vandermonde;
  const vector<T> x = sample<T>(size), few = sample<T>(nodes) / 2.1;
  copy(x, circulant);
  copy(sample<T>(2 * size - 1), toeplitz);
  copy(few, vandermonde);
  vector<T> y(size), values(nodes);
  const double transforms = is_real<T> ? 1 : 2;
  out.row("circulant product", transforming(size, size, transforms), [&] { y = prod(circulant, x); });
  out.row("Toeplitz product", transforming(2 * size, 2 * size, transforms), [&] { y = prod(toeplitz, x); });
  out.row("Vandermonde product", moving<T>(3 * real(nodes), 2 * real(entries)),
          [&] { values = prod(vandermonde, few); });
}

template <class T>
void time_batches(sheet& out, std::size_t entries, std::size_t size) {
  out.form = "batch of size " + std::to_string(size);
  const std::size_t count = entries / (size * size) + 1;
  const double all = real(count * size * size), work = all * real(size);
  vector<T> values = sample<T>(count * size * size) - 1, right_sides = sample<T>(count * size);
  const batched::matrix_batch<T> A(values, count, size, size), definite = prod(A, adjoint(A));
  const batched::vector_batch<T> b(right_sides, count, size);
  batched::matrix_batch<T> C(count, size, size);
  const batched::lu_factorization<T> lu(A);
  out.row("product", moving<T>(3 * all, 2 * work), [&] { gemm(1, A, definite, 0, C); });
  out.row("product with a vector", moving<T>(all), [&] { static_cast<void>(prod(A, b)); });
  out.row("LU", moving<T>(2 * all, 2 * work / 3), [&] { static_cast<void>(batched::lu_factorization<T>(A)); });
  out.row("solve with LU", moving<T>(all), [&] { static_cast<void>(lu.best_effort(b)); });
  out.row("Cholesky", moving<T>(2 * all, work / 3),
          [&] { static_cast<void>(batched::cholesky_factorization<T>(definite)); });
}

}  // namespace sweep
