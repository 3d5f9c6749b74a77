// The rows of sparse approximate inverses, found on the host. Each minimises a quadratic form over a pattern that grows
// by the entries that promise most (M. Grote and T. Huckle, 1997; T. Huckle, 2003).
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/backend/host_threads.hpp"
#include "danube/preconditioners/stacked_rows.hpp"
#include "danube/sparse/host_csr.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

namespace danube::detail {

struct inverse_search {
  double goal;
  std::size_t pattern_updates;
  double least_residual_entry;
};

/// Solves G(J, J) x = b(J) for a Hermitian G while J grows, by extending a Cholesky factor.
template <class W>
class growing_system {
 public:
  bool has_tried(unsigned index) const { return std::find(tried_.begin(), tried_.end(), index) != tried_.end(); }

  /// Leaves the index out if G would not stay definite.
  template <class Gram>
  void add(unsigned index, const Gram& G, W b) {
    tried_.push_back(index);
    const double diagonal = std::real(G(index, index));
    double rest = diagonal;
    std::vector<W> row;
    for (std::size_t k = 0; k < indices_.size(); ++k) {
      W entry = G(index, indices_[k]);
      for (std::size_t j = 0; j < k; ++j) entry -= row[j] * conjugated(factor_[k][j]);
      row.push_back(entry / factor_[k][k]);
      rest -= std::norm(row[k]);
      b -= row[k] * forward_[k];
    }
    if (!(rest > 1e-12 * std::abs(diagonal))) return;
    row.push_back(std::sqrt(rest));
    forward_.push_back(b / row.back());
    factor_.push_back(std::move(row));
    indices_.push_back(index);
  }

  std::map<unsigned, W> solution() const {
    std::map<unsigned, W> x;
    std::vector<W> rest = forward_;
    for (std::size_t k = rest.size(); k-- > 0;) {
      const W entry = x[indices_[k]] = rest[k] / factor_[k][k];
      for (std::size_t j = 0; j < k; ++j) rest[j] -= conjugated(factor_[k][j]) * entry;
    }
    return x;
  }

 private:
  std::vector<unsigned> indices_, tried_;
  std::vector<std::vector<W>> factor_;
  std::vector<W> forward_;
};

template <class T>
class inverse_rows {
  using wide = with_precision_t<T, double>;
  using system = growing_system<wide>;
  using sparse_row = std::map<unsigned, wide>;
  using candidates = std::vector<std::pair<double, unsigned>>;  ///< Each with its gain.

 public:
  inverse_rows(host_csr<T> A, host_csr<T> transposed, const inverse_search& search)
      : A_(std::move(A)), transposed_(std::move(transposed)), search_(search) {}

  /// M with M A near I or, if `factored`, the lower triangle M with conj(M) A M^T near I.
  host_csr<T> inverse(bool factored) const {
    std::vector<host_csr<T>> pieces((A_.rows + rows_per_piece - 1) / rows_per_piece);
    for_each_in_parallel(pieces.size(),
                         [&](std::size_t piece) { pieces[piece] = rows_of_inverse(piece * rows_per_piece, factored); });
    return stacked(std::move(pieces), A_.rows);
  }

 private:
  static constexpr std::size_t most_first_entries = 64, entries_per_update = 5, rows_per_piece = 128;

  host_csr<T> rows_of_inverse(std::size_t first, bool factored) const {
    host_csr<T> M;
    for (auto i = static_cast<unsigned>(first); i < std::min(first + rows_per_piece, A_.rows); ++i) {
      double size = 0;
      for (const auto& [j, value] : factored ? factor_row(i) : inverse_row(i)) {
        M.columns.push_back(j);
        M.values.push_back(static_cast<T>(value));
        size += static_cast<double>(std::abs(M.values.back()));
      }
      if (size == 0 || !std::isfinite(size)) {
        fail<zero_on_diagonal_exception>("row $0 (counting from 0) of the approximate inverse is zero or not finite$1",
                                         {i, factored ? "; the matrix must be positive definite" : ""});
      }
      M.offsets.push_back(static_cast<unsigned>(M.columns.size()));
    }
    return M;
  }

  wide entry(unsigned i, unsigned j) const {
    const unsigned* const columns = A_.columns.data();
    const auto k =
        static_cast<std::size_t>(std::lower_bound(columns + A_.offsets[i], columns + A_.offsets[i + 1], j) - columns);
    return k < A_.offsets[i + 1] && columns[k] == j ? wide(A_.values[k]) : wide();
  }

  /// x^T B
  static sparse_row combination(const sparse_row& x, const host_csr<T>& B) {
    sparse_row sum;
    for (const auto& [i, factor] : x) {
      for (unsigned k = B.offsets[i]; k < B.offsets[i + 1]; ++k) sum[B.columns[k]] += factor * wide(B.values[k]);
    }
    return sum;
  }

  // The pattern starts from column i of A. `gains_of(x)` says what would improve x, and is empty if x will do.
  template <class Gram, class Right, class Gains>
  sparse_row minimised(unsigned i, std::size_t bound, const Gram& G, const Right& b, const Gains& gains_of) const {
    system equations;
    candidates gains;
    for (const auto& [j, value] : combination({{i, 1}}, transposed_)) gains.emplace_back(std::abs(value), j);
    for (std::size_t update = 0;; ++update) {
      const auto is_useless = [&](const auto& one) {
        return one.second >= bound || !(one.first > 0) || equations.has_tried(one.second);
      };
      gains.erase(std::remove_if(gains.begin(), gains.end(), is_useless), gains.end());
      std::sort(gains.rbegin(), gains.rend());
      gains.resize(std::min(gains.size(), update == 0 ? most_first_entries : entries_per_update));
      for (const auto& chosen : gains) equations.add(chosen.second, G, b(chosen.second));
      if (gains.empty() || update == search_.pattern_updates) return equations.solution();
      gains = gains_of(equations.solution());
    }
  }

  sparse_row inverse_row(unsigned i) const {
    const auto G = [&](unsigned j, unsigned other) {
      wide sum = 0;
      for (unsigned k = A_.offsets[j]; k < A_.offsets[j + 1]; ++k)
        sum += conjugated(wide(A_.values[k])) * entry(other, A_.columns[k]);
      return sum;
    };
    const auto gains_of = [&](const sparse_row& x) {
      sparse_row residual = combination(x, A_);
      residual[i] -= 1;
      sparse_row large;
      double squares = 0;
      for (const auto& [j, value] : residual) {
        squares += std::norm(value);
        if (std::abs(value) > search_.least_residual_entry) large[j] = conjugated(value);
      }
      candidates gains;
      if (std::sqrt(squares) < search_.goal) return gains;
      for (const auto& [j, slope] : combination(large, transposed_))
        gains.emplace_back(std::norm(slope) / std::real(G(j, j)), j);
      return gains;
    };
    return minimised(
        i, A_.rows, G, [&](unsigned j) { return conjugated(entry(j, i)); }, gains_of);
  }

  sparse_row factor_row(unsigned i) const {
    const auto G = [&](unsigned j, unsigned k) { return entry(j, k); };
    const auto gains_of = [&](sparse_row x) {
      x[i] = 1;
      sparse_row image = combination(x, transposed_);
      const double energy = std::real(image[i]);
      candidates gains;
      for (const auto& [j, slope] : image) {
        const double gain = std::norm(slope) / std::real(entry(j, j)) / energy;
        if (gain > search_.goal) gains.emplace_back(gain, j);
      }
      return gains;
    };
    sparse_row x = minimised(
        i, i, G, [&](unsigned j) { return -entry(j, i); }, gains_of);
    x[i] = 1;
    const double norm = std::sqrt(std::real(combination(x, transposed_)[i]));
    for (auto& one : x) one.second /= norm;
    return x;
  }

  host_csr<T> A_, transposed_;
  inverse_search search_;
};

}  // namespace danube::detail
