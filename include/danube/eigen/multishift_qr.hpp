// The QR iteration on a large Hessenberg matrix, with chains of small bulges and aggressive early deflation (K. Braman,
// R. Byers and R. Mathias, 2002). Both work on one window of the diagonal at a time, the chains on the device and the
// deflation on the host. The device applies the window's transformation to all else.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "danube/eigen/bulge_chain.hpp"
#include "danube/eigen/hessenberg_reduction.hpp"
#include "danube/eigen/host/francis.hpp"

namespace danube::detail::spectral {

template <class W>
class multishift_qr {
  using small = host::small_matrix<W>;

 public:
  /// H is a Hessenberg matrix with a norm near 1.
  explicit multishift_qr(const similarity& A) : A_(A), chain_(A.both), values_(A.size()), end_(A.size()) {}

  /// Returns the eigenvalues, a conjugate pair with its upper member first. If there is a Z, H becomes the Schur form
  /// with them in this order.
  DANUBE_COLD std::vector<host::complex> run() {
    for (std::size_t in_vain = 0; end_ > 0;) {
      const W spike = find_block();
      const std::size_t top = end_ - window_size(), old_end = end_;
      deflate(top, spike);
      in_vain = end_ < old_end ? 0 : in_vain + 1;
      if (in_vain > 300) host::fail_to_converge(end_ - first_);
      // After a good harvest, another is likely without a sweep.
      if (end_ - first_ <= whole_block || 4 * (old_end - end_) > old_end - top) continue;
      const std::vector<host::shift_pair> shifts = choose_shifts(top, spike, in_vain);
      for (std::size_t done = 0; done < shifts.size(); done += chain_.length()) {
        chase(shifts.data() + done, std::min(chain_.length(), shifts.size() - done));
      }
    }
    return values_;
  }

 private:
  /// A block of up to so many rows is left to the host.
  static constexpr std::size_t whole_block = 48;

  std::size_t window_size() const {
    const std::size_t rows = end_ - first_;
    const auto usual = static_cast<std::size_t>(std::sqrt(static_cast<double>(A_.size())));
    return rows <= whole_block ? rows : std::min(rows, std::clamp<std::size_t>(usual, 24, 128));
  }

  /// Sets `first_` to the start of the last block that does not split. Returns the entry to the left of its window.
  DANUBE_COLD W find_block() {
    const auto band = [this](std::ptrdiff_t k) {
      const view open = A_.h(0, 0, end_, end_);
      return small(open.mapped(diagonal_map(open.extent, k)));
    };
    const small below = band(-1), diagonal = band(0), above = band(1);
    for (first_ = end_ - 1; first_ > 0; --first_) {
      const std::size_t k = first_ - 1;
      const double nearby = (k > 0 ? rough_abs(below(k - 1, 0)) : 0) + (k + 2 < end_ ? rough_abs(below(k + 1, 0)) : 0);
      if (host::two_by_two<W>{diagonal(k, 0), above(k, 0), below(k, 0), diagonal(k + 1, 0)}.splits(nearby, epsilon_)) {
        if (below(k, 0) != W(0)) fill_with_zeros(A_.h(first_, k, 1, 1));
        break;
      }
    }
    const std::size_t top = end_ - window_size();
    return top > first_ ? below(top - 1, 0) : W(0);
  }

  /// Brings the window from row `top` to Schur form, which spreads the entry to its left into a spike. Eigenvalues with
  /// a negligible part of the spike are done; the others move up, and return to Hessenberg form.
  void deflate(std::size_t top, W spike) {
    const std::size_t size = end_ - top;
    small T(A_.h(top, top, size, size)), U(size, size, 1);
    host::reduce_to_schur(T, U);
    std::size_t open = size;
    for (std::size_t kept = 0; kept < open;) {
      const std::size_t rows = host::block_before(T, open);
      std::size_t at = open - rows;
      const double tip = rough_abs(spike) * U.block(0, at, 1, rows).largest();
      host::read_eigenvalues(T, at, open, &values_[top]);
      const double magnitude = std::abs(values_[top + at]);
      if (tip <= std::max(host::vanishing(epsilon_), epsilon_ * (magnitude > 0 ? magnitude : rough_abs(spike)))) {
        if (rows == 2) host::settle_block(T, U, at);
        open = at;
        continue;
      }
      while (at > kept) {
        const std::size_t before = host::block_before(T, at);
        if (!host::exchange_blocks(T, U, at - before, before, rows)) break;
        at -= before;
      }
      kept = at + rows;
    }
    host::read_eigenvalues(T, 0, size, &values_[top]);
    if (open == size) return;

    // Index 0 stands for the column of the spike.
    small bordered(size + 1, size + 1), vectors(size, size + 1);
    bordered.set_block(1, 1, T);
    vectors.set_block(0, 1, U);
    for (std::size_t i = 0; i < open; ++i) bordered(i + 1, 0) = spike * conjugated(U(0, i));
    host::reduce_to_hessenberg(bordered, vectors, open + 1);
    if (top > first_) bordered.block(1, 0, 1, 1).write_to(A_.h(top, top - 1, 1, 1));
    bordered.block(1, 1, size, size).write_to(A_.h(top, top, size, size));
    transform_beside_window(top, vectors.block(0, 1, size, size).beside(A_.both));
    end_ = top + open;
  }

  /// The eigenvalues of the window that have not deflated.
  std::vector<host::shift_pair> choose_shifts(std::size_t top, W spike, std::size_t in_vain) const {
    std::vector<host::shift_pair> shifts;
    const host::complex* single = nullptr;
    for (std::size_t i = top; i < end_; ++i) {
      if (in_vain % 6 == 5) {
        const host::complex centre = is_complex_v<W> ? values_[i] : values_[i].real();
        shifts.push_back(host::exceptional_shifts(centre, rough_abs(spike), in_vain + i));
      } else if (!is_complex_v<W> && values_[i].imag() != 0) {
        shifts.emplace_back(values_[i], values_[i + 1]);
        ++i;
      } else if (single != nullptr) {
        shifts.emplace_back(*std::exchange(single, nullptr), values_[i]);
      } else {
        single = &values_[i];
      }
    }
    return shifts;
  }

  /// Chases one bulge for each pair of shifts down the block.
  DANUBE_COLD void chase(const host::shift_pair* shifts, std::size_t count) const {
    small numbers(3, count);
    for (std::size_t k = 0; k < count; ++k) {
      numbers(0, k) = narrowed<W>(shifts[k].first);
      numbers(1, k) = narrowed<W>(shifts[k].second);
      if (!is_complex_v<W>) numbers(2, k) = shifts[k].first.imag();
    }
    const view on_device = numbers.beside(A_.both);
    const std::size_t lag = 3 * (count - 1), end_time = end_ - 1 + lag;
    for (std::size_t time = first_; time < end_time;) {
      const std::size_t top = std::max(time, first_ + lag + 1) - lag - 1;
      const std::size_t size = std::min(end_ - top, chain_.window_size());
      const std::size_t stop = top + size == end_ ? end_time : top + size - 3;
      transform_beside_window(top, chain_.chase(A_.h(top, top, size, size), on_device, time - top, stop - top));
      time = stop;
    }
  }

  /// Applies the transformation U of the window from row `top` to the rest of its rows and columns.
  DANUBE_COLD void transform_beside_window(std::size_t top, const view& U) const {
    const std::size_t size = U.extent.rows, next = top + size;
    const bool whole = A_.rows_of_z() > 0;
    const view above = whole ? A_.above(top, top, size) : A_.h(first_, top, top - first_, size);
    const view right = A_.h(top, next, size, (whole ? A_.size() : end_) - next);
    copy_entries(above, product_of(above, U));
    copy_entries(right, product_of(adjoint(U), right));
  }

  const similarity& A_;
  const bulge_chain chain_;
  const double epsilon_ = epsilon_of(A_.both.type);
  std::vector<host::complex> values_;
  std::size_t first_ = 0, end_;  ///< The rows of the block in work. All later ones are done.
};

}  // namespace danube::detail::spectral
