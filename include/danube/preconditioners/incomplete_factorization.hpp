// Incomplete LU and Cholesky factorisations without fill. They work on S A S, whose diagonal has magnitude 1, and
// start again with a larger diagonal if a pivot fails (T. Manteuffel, 1980).
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "danube/preconditioners/factor_kernels.hpp"
#include "danube/preconditioners/kept_pattern.hpp"
#include "danube/preconditioners/triangular_factors.hpp"
#include "danube/sparse/transpose.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

struct factorization_method {
  bool is_cholesky;
  std::optional<std::size_t> sweeps;        ///< None for elimination by levels.
  std::optional<std::size_t> jacobi_steps;  ///< None for substitution.
};

/// All that follows from the pattern of A.
class incomplete_factorization {
 public:
  incomplete_factorization(const csr_arrays& A, const factorization_method& method)
      : method_(method),
        pattern_(A),
        below_(selected_pattern(A, lower_part)),
        above_(method.is_cholesky ? transposed_pattern(below_) : selected_pattern(A, upper_part)),
        lower_(selected_pattern(A, lower_part | diagonal_part)),
        upper_(method.is_cholesky
                   ? lower_
                   : entry_pattern(selected_pattern(transposed_pattern(above_), lower_part | diagonal_part))) {
    if (A.rows == 0) return;
    lower_in_matrix_ = lower_.places_in(A);
    if (!method.is_cholesky) upper_in_matrix_ = upper_.places_in(A, true);
    if (!(method.sweeps && method.jacobi_steps))
      schedules_ = make_counted<ldu_schedules>(below_.arrays(), above_.arrays());
    if (!method.sweeps && !suits_sweeps(A)) return;
    lower_sweeper_.emplace(lower_, upper_.arrays(), lower_kind());
    if (!method.is_cholesky) upper_sweeper_.emplace(upper_, lower_.arrays(), factor_kind::transposed_upper);
  }

  const factorization_method& method() const { return method_; }
  const kept_pattern& pattern() const { return pattern_; }
  const counted_ptr<const ldu_schedules>& schedules() const { return schedules_; }

  /// The factors, and the shift of the diagonal that they needed.
  std::pair<ldu_factors, float> factors_of(const csr_arrays& A) const {
    if (A.rows == 0) return {};
    const backend::mem_handle scales = unit_scales(A);
    for (float shift = 0;; shift = shift == 0 ? first_shift : 4 * shift) {
      factor_pair factors;
      factors.lower = lower_.entries_of(A, lower_in_matrix_, scales, shift);
      factors.upper = method_.is_cholesky ? factors.lower : upper_.entries_of(A, upper_in_matrix_, scales, shift);
      const cl_uint repaired = method_.sweeps ? sweep(factors) : eliminate(factors);
      if (repaired == 0) return {unscaled(factors, scales), shift};
      if (shift >= last_shift) {
        fail<zero_on_diagonal_exception>(
            "the incomplete factorisation fails in row $0 (counting from 0) even with a larger diagonal: an entry is "
            "not finite$1",
            {~repaired, method_.is_cholesky ? ", or the matrix is not positive definite" : ""});
      }
    }
  }

 private:
  static constexpr float first_shift = 1.0F / 1024, last_shift = 4096;
  /// Sweeps usually settle within the first number, and are given up after the second.
  static constexpr std::size_t usual_sweeps = 64, most_sweeps = 256;

  /// L and the transpose of U, which for Cholesky is L again.
  struct factor_pair {
    csr_arrays lower, upper;
  };

  static csr_arrays transposed_pattern(const entry_pattern& pattern) { return transposed_csr(pattern.new_matrix()); }

  factor_kind lower_kind() const { return method_.is_cholesky ? factor_kind::cholesky : factor_kind::unit_lower; }

  // Whether the levels take longer than the usual sweeps. The times are microseconds on a large GPU.
  bool suits_sweeps(const csr_arrays& A) const {
    const auto entries = static_cast<double>(A.nnz), length = entries / static_cast<double>(A.rows);
    const double by_levels = 0.4 * length * length * static_cast<double>(schedules_->lower.levels());
    const auto units = static_cast<double>(device_specific::profile_of(A.context()).compute_units);
    return by_levels > usual_sweeps * (10 + entries * (length + 10) / (8000 * units));
  }

  factor_pair swept(const factor_pair& a, const factor_pair& last, const device_counters<1>& first_repair,
                    bool has_products) const {
    const csr_arrays L = lower_sweeper_->swept(a.lower.values, last.lower, last.upper, first_repair, has_products);
    if (method_.is_cholesky) return {L, L};
    return {L, upper_sweeper_->swept(a.upper.values, last.upper, last.lower, first_repair, has_products)};
  }

  // U begins as A's upper triangle itself.
  factor_pair first_guess(const factor_pair& a, const device_counters<1>& first_repair) const {
    const csr_arrays L = lower_sweeper_->swept(a.lower.values, a.lower, a.upper, first_repair, false);
    return {L, method_.is_cholesky ? L : a.upper};
  }

  // These turn the entries of A into factors, and return the complement of the first row that was repaired, or 0.
  cl_uint sweep(factor_pair& factors) const {
    const factor_pair a = factors;
    device_counters<1> early_repair(a.lower.context()), last_repair(a.lower.context());
    for (std::size_t done = 0; done < *method_.sweeps; ++done)
      factors = done == 0 ? first_guess(a, early_repair) : swept(a, factors, early_repair, true);
    factors = swept(a, factors, last_repair, method_.sweeps > 0U);
    return *last_repair.read();
  }

  // A sweep that changes no bit has found the very factors that the levels would, often in far fewer steps.
  cl_uint eliminate(factor_pair& factors) const {
    const context ctx = factors.lower.context();
    const device_counters<1> early_repair(ctx);
    factor_pair last = factors;
    for (std::size_t done = 0; lower_sweeper_ && done < most_sweeps; ++done) {
      if (done % 8 != 7) {
        last = done == 0 ? first_guess(factors, early_repair) : swept(factors, last, early_repair, true);
        continue;
      }
      device_counters<1> repair(ctx), differ(ctx);
      const factor_pair next = swept(factors, last, repair, true);
      compare_words(next.lower, next.lower.values, last.lower.values, next.lower.values.raw_size(), differ);
      compare_words(next.upper, next.upper.values, last.upper.values, next.upper.values.raw_size(), differ);
      last = next;
      if (*differ.read() != 0) continue;
      factors = last;
      return *repair.read();
    }
    return eliminate_by_levels(factors);
  }

  cl_uint eliminate_by_levels(const factor_pair& factors) const {
    const csr_arrays& L = factors.lower;
    const csr_arrays& U = factors.upper;
    device_counters<1> first_repair(L.context());
    suited(schedules_, below_.arrays(), above_.arrays())
        ->lower.run_by_steps(factor_kernels, "factor_by_levels", L.type, L.offsets, L.columns, L.values, U.offsets,
                             U.columns, U.values, above_.arrays().offsets, above_.arrays().columns,
                             static_cast<cl_uint>(lower_kind()), first_repair.memory());
    return *first_repair.read();
  }

  ldu_factors unscaled(const factor_pair& factors, const backend::mem_handle& scales) const {
    using device_specific::as_long;
    const csr_arrays& L = factors.lower;
    const auto triangle = [&](const entry_pattern& pattern, const csr_arrays& own, bool conjugates,
                              const backend::mem_handle& pivots) {
      csr_arrays result = pattern.new_matrix();
      launch_for(L, factor_kernels, "unscale_factor", result.nnz > L.rows ? result.nnz : L.rows,
                 {pattern.row_ids(), result.columns, as_long(result.nnz), own.offsets, own.columns, own.values,
                  factors.upper.offsets, factors.upper.columns, factors.upper.values, as_long(L.rows), scales,
                  cl_uint{conjugates}, result.values, pivots});
      return result;
    };
    const backend::mem_handle pivots = backend::allocate(size_of(L.type) * L.rows, L.context());
    return {triangle(below_, L, false, pivots), pivots, triangle(above_, factors.upper, method_.is_cholesky, {})};
  }

  factorization_method method_;
  kept_pattern pattern_;
  entry_pattern below_, above_, lower_, upper_;
  backend::mem_handle lower_in_matrix_, upper_in_matrix_;  ///< The places of their entries.
  std::optional<factor_sweeper> lower_sweeper_, upper_sweeper_;
  counted_ptr<const ldu_schedules> schedules_;
};

template <class Matrix, class T = typename matrix_element<Matrix>::type>
class factored_preconditioner : public computed_preconditioner<T> {
  static_assert(!std::is_integral_v<T>, "a factorisation needs floating-point elements");

 public:
  /// Takes new values on the same pattern. If it throws, nothing has changed.
  void update(const Matrix& A) { factor(factorization_->pattern().checked(csr_of(A))); }

  /// The fraction by which the diagonal was enlarged to repair a pivot; 0 if none failed.
  double diagonal_shift() const { return shift_; }

 protected:
  factored_preconditioner(const csr_arrays& A, const factorization_method& method)
      : factorization_(std::make_shared<incomplete_factorization>(A, method)),
        analysis_{factorization_->schedules(), {}, {}} {
    factor(A);
  }

 private:
  void factor(const csr_arrays& A) {
    const auto [factors, shift] = factorization_->factors_of(A);
    this->use(make_counted<triangular_factors<T>>(factors, factorization_->method().jacobi_steps, analysis_), A);
    shift_ = static_cast<double>(shift);
  }

  std::shared_ptr<const incomplete_factorization> factorization_;
  ldu_analysis analysis_;
  double shift_ = 0;
};

}  // namespace danube::detail
DANUBE_COLD_END
