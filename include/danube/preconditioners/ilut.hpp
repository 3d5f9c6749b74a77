// The threshold ILU preconditioner: factored on the host, applied on the device.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "danube/preconditioners/ilut_tag.hpp"
#include "danube/preconditioners/kept_pattern.hpp"
#include "danube/preconditioners/triangular_factors.hpp"
#include "danube/sparse/rearrangement.hpp"

namespace danube::detail {

/// The strict lower triangle, or the strict upper one with its rows divided by their pivots, which it notes.
template <class T>
host_csr<T> unit_triangle(const host_csr<T>& F, bool lower, std::vector<T>& pivots) {
  host_csr<T> part{F.rows, F.cols, F.offsets, F.columns, F.values};
  unsigned next = 0;
  for (std::size_t i = 0; i < F.rows; ++i) {
    unsigned pivot = F.offsets[i];
    while (F.columns[pivot] != i) ++pivot;
    pivots[i] = F.values[pivot];
    for (unsigned k = lower ? F.offsets[i] : pivot + 1; k < (lower ? pivot : F.offsets[i + 1]); ++k, ++next) {
      part.columns[next] = F.columns[k];
      part.values[next] = lower ? F.values[k] : F.values[k] / pivots[i];
    }
    part.offsets[i + 1] = next;
  }
  return part;
}

}  // namespace danube::detail

DANUBE_COLD_BEGIN
namespace danube {
namespace detail {

template <class T>
scheduler::view uploaded_view(const std::vector<T>& host, const context& ctx) {
  scheduler::view place = allocate_view(element_type_of<T>(), scheduler::shape::of_vector(host.size()), ctx);
  backend::memory_write(place.memory, 0, sizeof(T) * host.size(), host.data());
  return place;
}

/// The inverse of A, given that of a rearrangement of it whose columns were then exchanged as in `exchanged`.
template <class T>
class rearranged_inverse final : public scheduler::computation {
 public:
  rearranged_inverse(counted_ptr<const scheduler::computation> inner, const rearrangement<T>& layout,
                     const std::vector<unsigned>& exchanged, const context& ctx)
      : inner_(std::move(inner)) {
    std::vector<unsigned> position(exchanged.size());
    std::vector<real_t<T>> row_scale(exchanged.size());
    for (unsigned k = 0; k < exchanged.size(); ++k) {
      position[layout.column_at[exchanged[k]]] = k;
      row_scale[k] = layout.row_scale[layout.row_at[k]];
    }
    in_ = {uploaded_view(layout.row_at, ctx), uploaded_view(row_scale, ctx)};
    out_ = {uploaded_view(position, ctx), uploaded_view(layout.column_scale, ctx)};
  }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    const scheduler::tree r = in_.of(operation.children[0]);
    assign_view(result, out_.of(branch(scheduler::op::computed, r->type(), r->extent(), r, {}, {}, inner_)));
  }

 private:
  struct scaled_gather {
    scheduler::view indices, scales;

    scheduler::tree of(const scheduler::tree& x) const {
      const expression_t<T, 1, op_gather> picked(
          branch(scheduler::op::gather, x->type(), x->extent(), x, leaf(indices)));
      return linalg::element_prod(picked, vector<real_t<T>>(scales)).as_tree();
    }
  };

  counted_ptr<const scheduler::computation> inner_;
  scaled_gather in_, out_;
};

template <class T>
class threshold_preconditioner : public computed_preconditioner<T> {
 public:
  static constexpr bool is_costly = true;

  threshold_preconditioner(const csr_arrays& A, const linalg::ilut_tag& tag) : tag_(tag), pattern_(A) {
    host_csr<T> host = download_csr<T>(A);
    if (tag.rearranges()) {
      layout_ = rearrangement<T>::for_elimination(host);
    } else if (tag.pivot_threshold() > 0) {
      layout_ = rearrangement<T>::identity(A.rows);
    }
    rearrange(host);
    lu_ = threshold_lu(host, tag.rule());
    upload_factors(A);
  }

  /// Of both factors together.
  std::size_t entries() const { return lu_.factors.values.size(); }
  /// The rows whose pivot was zero, or lost in rounding, and has been replaced.
  std::size_t repaired_pivots() const { return lu_.repaired_pivots; }
  /// Whether the tag's `max_entries` cost an entry.
  bool was_capped() const { return lu_.was_capped; }

 protected:
  void refactor_from(const csr_arrays& A) {
    host_csr<T> host = download_csr<T>(pattern_.checked(A));
    rearrange(host);
    refactor(lu_, host, tag_.get_drop_tolerance());
    upload_factors(A);
  }

 private:
  bool is_rearranged() const { return !layout_.row_at.empty(); }
  void rearrange(host_csr<T>& A) const {
    if (is_rearranged()) A = layout_.applied_to(A);
  }

  void upload_factors(const csr_arrays& A) {
    std::vector<T> pivots(A.rows);
    const auto triangle = [&](bool lower) {
      const host_csr<T> part = unit_triangle(lu_.factors, lower, pivots);
      return upload_csr(A.type, part.offsets.data(), part.columns.data(), part.values.data(), A.rows, A.rows,
                        part.offsets.back(), A.context());
    };
    ldu_factors factors{triangle(true), {}, triangle(false)};
    factors.pivots = uploaded_view(pivots, A.context()).memory;
    counted_ptr<const scheduler::computation> inverse =
        make_counted<triangular_factors<T>>(factors, tag_.jacobi_steps(), analysis_);
    if (is_rearranged()) inverse = make_counted<rearranged_inverse<T>>(inverse, layout_, lu_.column_at, A.context());
    this->use(inverse, A);
  }

  linalg::ilut_tag tag_;
  kept_pattern pattern_;
  rearrangement<T> layout_;
  host_lu<T> lu_;
  ldu_analysis analysis_;
};

}  // namespace detail

namespace linalg {

/// A pivot that is zero or missing is repaired. Throws if A is not square or not finite.
template <class Matrix>
class ilut_precond
    : public danube::detail::threshold_preconditioner<typename danube::detail::matrix_element<Matrix>::type> {
 public:
  explicit ilut_precond(const Matrix& A, const ilut_tag& tag = {})
      : ilut_precond::threshold_preconditioner(danube::detail::csr_of(A), tag) {}

  /// Takes new values on the same pattern. The factors keep their pattern, order, scaling and exchanges.
  void update(const Matrix& A) { this->refactor_from(danube::detail::csr_of(A)); }
};

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
