// One step of smoothed aggregation over all ranks. Each rank aggregates its own rows, as multigrid does on one device;
// the smoothing of the prolongator and the Galerkin product then reach across ranks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "danube/mpi/matrix_product.hpp"
#include "danube/preconditioners/amg/hierarchy.hpp"

namespace danube::mpi::detail {

/// A real matrix with the same strong connections.
template <class T>
csr_arrays connections(const compressed_matrix<T>& A) {
  if constexpr (is_complex_v<T>) {
    host_csr<T> host = A.to_host();
    host_csr<real_t<T>> moduli{host.rows, host.cols, std::move(host.offsets), std::move(host.columns), {}};
    for (std::size_t i = 0; i < moduli.rows; ++i) {
      for (std::size_t k = moduli.offsets[i]; k < moduli.offsets[i + 1]; ++k)
        moduli.values.push_back(moduli.columns[k] == i ? std::abs(host.values[k]) : -std::abs(host.values[k]));
    }
    return uploaded(moduli, A.context()).to_csr();
  } else {
    return A.to_csr();
  }
}

/// The near-null-space vectors of a rank's rows, cut into aggregates.
template <class Real>
struct aggregates {
  host_csr<Real> prolongator;
  /// The settings of the next level, with its near-null-space vectors.
  linalg::amg_tag next;

  DANUBE_COLD aggregates(csr_arrays A, linalg::amg_tag tag) : next(tag) {
    amg::check_settings(A, tag);
    const amg::unknowns fine = amg::unknowns_of(A, tag);
    next.set_block_size(fine.width);
    std::vector<std::vector<double>> modes(fine.width > 1 ? fine.width : 0);
    prolongator.rows = A.rows;
    prolongator.offsets.assign(A.rows + 1, 0);
    if (A.rows > 0) {
      const view scales = amg::find_scales(A, {}, false, A.type).factors;
      A = amg::scaled(A, scales.memory, scales.memory, A.type);
      tag.set_interpolation_method(linalg::AMG_INTERPOLATION_METHOD_AGGREGATION);
      if (const amg::interpolation transfer(A, fine, tag); transfer.coarsens()) {
        amg::unknowns coarse;
        const csr_arrays P = transfer.prolongator(A, scales, 1, fine, coarse);
        const view sizes = evaluated(amg::magnitude(leaf(scales)), A.type);
        prolongator = download_csr<Real>(amg::scaled(P, sizes.memory, {}, A.type));
        for (std::size_t c = 0; c < modes.size(); ++c) {
          modes[c].resize(P.cols);
          amg::read_as_doubles({coarse.modes, A.type, shape::of_vector(P.cols), {c * P.cols, 1, 0}}, modes[c].data());
        }
      }
    }
    next.set_near_null_space(std::move(modes));
  }
};

/// I - weight D^-1 A, for rows that begin at `first` and have no duplicates.
template <class T>
host_rows<T> jacobi_iteration(host_rows<T> A, global_index first, double weight) {
  for (std::size_t i = 0; i < A.rows(); ++i) {
    std::size_t diagonal = A.offsets[i];
    while (A.columns[diagonal] != first + i) ++diagonal;
    const T factor = -static_cast<real_t<T>>(weight) / A.values[diagonal];
    for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) A.values[k] *= factor;
    A.values[diagonal] += T(1);
  }
  return A;
}

/// Adds each row's negligible entries to its largest. Weak connections would otherwise fill the coarse matrix.
template <class T>
host_rows<T> truncated(const host_rows<T>& P) {
  host_rows<T> kept;
  for (std::size_t i = 0; i < P.rows(); ++i) {
    std::size_t largest = P.offsets[i];
    for (std::size_t k = largest; k < P.offsets[i + 1]; ++k) {
      if (std::abs(P.values[k]) > std::abs(P.values[largest])) largest = k;
    }
    T rest = 0;
    for (std::size_t k = P.offsets[i]; k < P.offsets[i + 1]; ++k) {
      if (k == largest || 50 * std::abs(P.values[k]) < std::abs(P.values[largest])) {
        rest += P.values[k];
      } else {
        kept.add(P.columns[k], P.values[k]);
      }
    }
    if (largest < P.offsets[i + 1]) kept.add(P.columns[largest], rest);
    kept.end_row();
  }
  return kept;
}

/// An unknown that the prolongator does not use has a zero on the diagonal; it gets a one.
template <class T>
void fill_diagonal(host_rows<T>& A, global_index first) {
  for (std::size_t i = 0; i < A.rows(); ++i) {
    for (std::size_t k = A.offsets[i]; k < A.offsets[i + 1]; ++k) {
      if (A.columns[k] == first + i && A.values[k] == T()) A.values[k] = 1;
    }
  }
}

DANUBE_COLD_BEGIN

/// All ranks must construct it. If `rows` has none, there is no coarser level.
template <class T>
class coarsening {
  const aggregates<real_t<T>> aggregates_;

 public:
  const partition rows;
  host_rows<T> prolongator, restriction, matrix;

  /// A has no zero on its diagonal D, and the radius is that of D^-1 A.
  coarsening(const sparse_matrix<T>& A, const linalg::amg_tag& tag, double spectral_radius)
      : aggregates_(connections(A.local()), tag),
        rows(partition::by_own_rows(aggregates_.prolongator.cols, A.ranks())) {
    if (rows.global_size() == 0) return;
    const partition& fine = A.row_partition();
    const host_rows<T> own = A.to_host(), tentative = tentative_prolongator();
    const auto times = [&](const host_rows<T>& left, const host_rows<T>& right) {
      return multiplied_rows(left, fine, right, rows, A.context());
    };
    host_rows<T> AP;
    bool is_plain = tag.get_interpolation_method() == linalg::AMG_INTERPOLATION_METHOD_AGGREGATION;
    if (!is_plain) {
      prolongator = times(jacobi_iteration(own, fine.first(), 1.5 / spectral_radius), tentative);
      if (next_tag().get_block_size() == 1) prolongator = truncated(prolongator);
      AP = times(own, prolongator);
      // On a graph of small diameter, the coarse levels would be nearly dense.
      const global_index entries = A.ranks().template sum<global_index>(AP.values.size());
      is_plain = entries * tag.get_block_size() > 3 * A.nnz() * next_tag().get_block_size();
    }
    if (is_plain) {
      prolongator = tentative;
      AP = times(own, prolongator);
    }
    restriction = transposed_rows(prolongator, fine, rows, true);
    matrix = times(restriction, AP);
    fill_diagonal(matrix, rows.first());
  }

  const linalg::amg_tag& next_tag() const { return aggregates_.next; }

 private:
  host_rows<T> tentative_prolongator() const {
    const host_csr<real_t<T>>& P = aggregates_.prolongator;
    host_rows<T> made{
        {P.offsets.begin(), P.offsets.end()}, {P.columns.begin(), P.columns.end()}, {P.values.begin(), P.values.end()}};
    const global_index first = rows.first();
    for (global_index& column : made.columns) column += first;
    return made;
  }
};

DANUBE_COLD_END

}  // namespace danube::mpi::detail
