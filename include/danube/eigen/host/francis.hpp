// Francis's double-shift QR iteration on a small Hessenberg matrix, real or complex, and the reordering of its result.
// A real Schur form keeps a block of two rows for each conjugate pair of eigenvalues; a complex one is triangular.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <utility>

#include "danube/eigen/host/reflector.hpp"

namespace danube::detail::spectral::host {

/// For a real matrix, two real numbers or a conjugate pair.
using shift_pair = std::pair<complex, complex>;

/// What counts as zero in a matrix with a norm near 1, and is still a normal number of the precision.
inline double vanishing(double epsilon) { return epsilon * epsilon * epsilon * epsilon * epsilon; }

/// The matrix (a b; c d) on the diagonal.
template <class W>
struct two_by_two {
  W a, b, c, d;

  static two_by_two at(const small_matrix<W>& H, std::size_t k) {
    return {H(k, k), H(k, k + 1), H(k + 1, k), H(k + 1, k + 1)};
  }

  /// The second is the nearer to d, or of a conjugate pair the one below the real axis.
  shift_pair eigenvalues() const {
    const W half_gap = 0.5 * a - 0.5 * d;
    const double unit = std::max(rough_abs(half_gap), std::sqrt(rough_abs(b)) * std::sqrt(rough_abs(c)));
    if (unit == 0) return {a, d};
    const W p = half_gap / unit, product = times(b / unit, c) / unit;
    const complex root = std::sqrt(complex(times(p, p) + product));
    if (!is_complex_v<W> && root.imag() != 0) return {d + half_gap + unit * root, d + half_gap - unit * root};
    const complex far = std::real(conjugated(p) * root) < 0 ? p - root : p + root;
    return {d + unit * far, d - unit * (product / far)};
  }

  /// Whether c is small beside its neighbours, and moves even a small eigenvalue by no more than rounding does
  /// (M. Ahues and F. Tisseur, 1997). `nearby` stands in for a diagonal of zeros. The whole matrix has a norm near 1.
  bool splits(double nearby, double epsilon) const {
    const double below = rough_abs(c), diagonal = rough_abs(a) + rough_abs(d);
    const double tiny = vanishing(epsilon);
    if (below <= tiny) return true;
    if (below > epsilon * (diagonal > 0 ? diagonal : nearby)) return false;
    return below * rough_abs(b) <= std::max(tiny * tiny, epsilon * rough_abs(d) * rough_abs(a - d));
  }
};

[[noreturn]] DANUBE_COLD void fail_to_converge(std::size_t rows) {
  fail<std::runtime_error>("the QR iteration did not converge on a block of $0 rows", {rows});
}

/// Shifts near `entry` that break a cycle, as that of a cyclic permutation. Each `attempt` gives others.
inline shift_pair exceptional_shifts(const complex& entry, double reach, std::size_t attempt) {
  const complex offset = std::polar(reach, 0.7 + static_cast<double>(attempt));
  return {entry + offset, entry + conjugated(offset)};
}

/// A step at row k of a sweep that stops before row `end`. The first step makes a bulge from the shifts,
/// and each later one moves it down a row. Z is multiplied by the transformation.
template <class W>
void move_bulge(small_matrix<W>& H, small_matrix<W>& Z, std::size_t k, bool is_first, std::size_t end,
                const shift_pair& shifts) {
  W v[3] = {};
  const std::size_t size = std::min<std::size_t>(3, end - k);
  if (is_first) {
    // The first column of (H - s)(H - t), over a number that keeps it from underflowing.
    const auto [s, t] = shifts;
    const auto [a, b, c, d] = two_by_two<W>::at(H, k);
    const double unit = rough_abs(a - t) + rough_abs(c) + std::numeric_limits<double>::min();
    v[0] = narrowed<W>((a - s) * ((a - t) / unit)) + b * (c / unit);
    v[1] = narrowed<W>((a - s) + (d - t)) * (c / unit);
    v[2] = size == 3 ? H(k + 2, k + 1) * (c / unit) : W(0);
  } else {
    std::copy_n(&H(k, k - 1), size, v);
  }
  const reflector<W> Q(v, size);
  if (!is_first) Q.write_image(&H(k, k - 1));
  Q.apply_to_rows(H, k, k);
  Q.apply_to_columns(H, k, 0, std::min(k + 4, end));
  Q.apply_to_columns(Z, k, 0, Z.rows());
}

/// Makes the block at row k triangular, with its given eigenvalue first.
template <class W>
void triangularise_block(small_matrix<W>& H, small_matrix<W>& Z, std::size_t k, W eigenvalue) {
  const auto [a, b, c, d] = two_by_two<W>::at(H, k);
  const bool by_first_row = rough_abs(b) + rough_abs(eigenvalue - a) > rough_abs(c) + rough_abs(eigenvalue - d);
  W eigenvector[2] = {by_first_row ? b : eigenvalue - d, by_first_row ? eigenvalue - a : c};
  reflector<W>(eigenvector, 2).transform(H, Z, k, k, k + 2);
  H(k + 1, k) = 0;
}

/// Splits the block at row k, unless it stands for a conjugate pair.
template <class W>
void settle_block(small_matrix<W>& H, small_matrix<W>& Z, std::size_t k) {
  const complex eigenvalue = two_by_two<W>::at(H, k).eigenvalues().first;
  if (is_complex_v<W> || eigenvalue.imag() == 0) triangularise_block(H, Z, k, narrowed<W>(eigenvalue));
}

/// Brings the Hessenberg matrix H to Schur form, and multiplies Z by the transformation.
template <class W>
void reduce_to_schur(small_matrix<W>& H, small_matrix<W>& Z) {
  const auto splits_above = [&H](std::size_t k) {
    const double nearby = (k > 1 ? rough_abs(H(k - 1, k - 2)) : 0) + (k + 1 < H.rows() ? rough_abs(H(k + 1, k)) : 0);
    return two_by_two<W>::at(H, k - 1).splits(nearby, std::numeric_limits<double>::epsilon());
  };
  for (std::size_t end = H.rows(), sweeps = 0; end > 0;) {
    std::size_t first = end - 1;
    while (first > 0 && !splits_above(first)) --first;
    if (first > 0) H(first, first - 1) = 0;
    if (end - first <= 2) {
      if (end - first == 2) settle_block(H, Z, first);
      end = first;
      sweeps = 0;
      continue;
    }
    if (++sweeps > 300 + 30 * H.rows()) fail_to_converge(end - first);
    shift_pair shifts = two_by_two<W>::at(H, end - 2).eigenvalues();
    if (!is_complex_v<W> && shifts.first.imag() == 0) shifts.first = shifts.second;
    if (sweeps % 10 == 0) {
      const std::size_t k = sweeps % 20 == 0 ? first + 2 : end - 1;
      shifts = exceptional_shifts(H(k, k), rough_abs(H(k, k - 1)) + rough_abs(H(k - 1, k - 2)), sweeps);
    }
    for (std::size_t k = first; k + 1 < end; ++k) move_bulge(H, Z, k, k == first, end, shifts);
  }
}

/// The rows of the diagonal block of a Schur form that ends before row `end`.
template <class W>
std::size_t block_before(const small_matrix<W>& T, std::size_t end) {
  return end > 1 && T(end - 1, end - 2) != W(0) ? 2 : 1;
}

/// Writes the eigenvalues of the rows from `first` to before `end` of a Schur form to the same places of `values`.
template <class W>
void read_eigenvalues(const small_matrix<W>& T, std::size_t first, std::size_t end, complex* values) {
  for (; end > first; end -= block_before(T, end)) {
    values[end - 1] = T(end - 1, end - 1);
    if (block_before(T, end) == 1) continue;
    const shift_pair pair = two_by_two<W>::at(T, end - 2).eigenvalues();
    values[end - 2] = pair.first, values[end - 1] = pair.second;
  }
}

/// Columns that span the invariant subspace of the second diagonal block of D = (A C; 0 B), where A has p rows: (X; I)
/// with A X - X B = -C. Blocks that share an eigenvalue give a perturbed solution.
template <class W>
small_matrix<W> second_subspace(const small_matrix<W>& D, std::size_t p) {
  const std::size_t q = D.rows() - p, unknowns = p * q;
  small_matrix<W> system(unknowns, unknowns + 1), basis(p + q, q);
  for (std::size_t at = 0; at < unknowns; ++at) {
    const std::size_t i = at % p, j = at / p;
    for (std::size_t k = 0; k < p; ++k) system(at, k + j * p) += D(i, k);
    for (std::size_t k = 0; k < q; ++k) system(at, i + k * p) -= D(p + k, p + j);
    system(at, unknowns) = -D(i, p + j);
  }
  for (std::size_t k = 0; k < unknowns; ++k) {
    const reflector<W> Q(&system(k, k), unknowns - k);
    Q.apply_to_rows(system, k, k + 1);
    Q.write_image(&system(k, k));
  }
  const double least_pivot = std::numeric_limits<double>::epsilon() * D.largest() + std::numeric_limits<double>::min();
  for (std::size_t k = unknowns; k-- > 0;) {
    const double pivot = rough_abs(system(k, k)) < least_pivot ? least_pivot : std::real(system(k, k));
    const W x = basis(k % p, k / p) = system(k, unknowns) / pivot;
    add_multiple(system.column(unknowns), -x, system.column(k), k);
  }
  for (std::size_t j = 0; j < q; ++j) basis(p + j, j) = 1;
  return basis;
}

/// Exchanges the diagonal blocks of p and q rows from row k of a Schur form, unless that would be inaccurate
/// (Z. Bai and J. Demmel, 1993).
template <class W>
bool exchange_blocks(small_matrix<W>& T, small_matrix<W>& Z, std::size_t k, std::size_t p, std::size_t q) {
  if (p + q == 2) {
    triangularise_block(T, Z, k, T(k + 1, k + 1));
    return true;
  }
  small_matrix<W> trial = T.block(k, k, p + q, p + q), basis = second_subspace(trial, p), none;
  const reflector<W> first(basis.column(0), p + q);
  first.apply_to_rows(basis, 0, 1);
  W idle = 1;
  const reflector<W> second = q == 2 ? reflector<W>(&basis(1, 1), p + 1) : reflector<W>(&idle, 1);
  const double allowed = 10 * std::numeric_limits<double>::epsilon() * trial.largest();
  first.transform(trial, none, 0, 0, p + q);
  second.transform(trial, none, 1, 0, p + q);
  const small_matrix<W> left_over = trial.block(q, 0, p, q);
  if (!left_over.is_finite() || left_over.largest() > allowed) return false;
  first.transform(T, Z, k, k, k + p + q);
  second.transform(T, Z, k + 1, k, k + p + q);
  T.set_block(k + q, k, small_matrix<W>(p, q));
  return true;
}

}  // namespace danube::detail::spectral::host
