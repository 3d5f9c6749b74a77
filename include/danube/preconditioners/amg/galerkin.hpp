// The coarse matrix R A P, where R is the transpose of P. All that follows from the patterns is found once.
#pragma once

#include <cstddef>
#include <memory>

#include "danube/preconditioners/amg/run_product.hpp"
#include "danube/sparse/transpose.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

inline constexpr device_specific::program_source transposition_kernel{R"cl(
// The values of the transpose on its known pattern, which has the `rows`; 2^shift items share each.
KERNEL amg_transpose(MATRIX, uint shift, global const uint* r_offsets, global const uint* r_columns, global T* r_values) {
  FOR_EACH(item, rows << shift) {
    const long i = item >> shift;
    for (long k = r_offsets[i] + (item & ((1 << shift) - 1)), end = r_offsets[i + 1]; k < end; k += 1 << shift) {
      uint place = offsets[r_columns[k]];
      ROLLED for (uint left = offsets[r_columns[k] + 1] - place; left > 1; left -= left / 2)
        place += columns[place + left / 2] <= i ? left / 2 : 0;
      r_values[k] = values[place];
    }
  }
})cl",
                                                                      &common_source};

class galerkin_product {
 public:
  struct result {
    csr_arrays restriction, coarse;
  };

  /// Plans for these matrices, which the next product must then get, and returns the entries of A P.
  /// The rows of P consist of runs of `width` columns.
  std::size_t prepare(const csr_arrays& A, const csr_arrays& P, std::size_t width) {
    width_ = width <= widest_run ? width : 1;
    left_.reset();
    if (width_ > 1) prolongator_runs_ = resized_runs(P, width_, 1);
    right_ = std::make_unique<run_product>(A, on_pattern(prolongator_runs_, P), width_, false);
    return right_->entries();
  }

  /// Only the first call after `prepare` changes the object. Later ones must have the same patterns.
  result operator()(const csr_arrays& A, const csr_arrays& P) {
    const bool is_first = !left_;
    const csr_arrays R = is_first ? first_transpose(P) : transpose(P);
    const csr_arrays AP = (*right_)(A, on_pattern(prolongator_runs_, P));
    if (is_first) left_ = std::make_unique<run_product>(R, AP, width_, true);
    const csr_arrays coarse = (*left_)(R, AP);
    if (is_first && width_ > 1) coarse_pattern_ = resized_runs(coarse, 1, width_);
    return {R, on_pattern(coarse_pattern_, coarse)};
  }

  void add_to(memory_tally& tally) const {
    for (const csr_arrays* held : {&pattern_, &prolongator_runs_, &coarse_pattern_}) tally(*held);
    right_->add_to(tally);
    left_->add_to(tally);
  }

 private:
  // The values of A under other indices, if there are any.
  static csr_arrays on_pattern(csr_arrays pattern, const csr_arrays& A) {
    pattern.values = A.values;
    return pattern.rows > 0 ? pattern : A;
  }

  csr_arrays first_transpose(const csr_arrays& P) {
    csr_arrays R = transposed_csr(P);
    pattern_ = R;
    pattern_.values = {};
    return R;
  }

  csr_arrays transpose(const csr_arrays& P) const {
    csr_arrays R = pattern_;
    R.values = new_vector(P.type, P.nnz, P.context()).memory;
    const cl_uint shift =
        device_specific::covering_shift(R.nnz / R.rows, device_specific::profile_of(P.context()).group_size);
    launch_for(P, transposition_kernel, "amg_transpose", R.rows << shift,
               {P.offsets, P.columns, P.values, as_long(R.rows), shift, R.offsets, R.columns, R.values});
    return R;
  }

  csr_arrays pattern_;
  std::size_t width_ = 1;
  csr_arrays prolongator_runs_, coarse_pattern_;  // Only for a width above 1.
  std::unique_ptr<run_product> right_, left_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
