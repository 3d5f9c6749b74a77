// Multigrid for a complex matrix works on its real form, in which an entry is a block of 2 x 2. A complex vector
// already lies in memory as that form needs it. Each row is first turned so that its diagonal entry is positive.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/preconditioners/amg/cycle.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

inline constexpr device_specific::program_source real_form_kernel{R"cl(
// `phases` comes in as the diagonal.
KERNEL amg_real_form(MATRIX, global T* phases, global uint* real_offsets, global uint2* real_columns, global T* real_values,
                     global uint* first_bad) {
  FOR_EACH(i, rows) {
    const T phase = phases[i] = (T)(phases[i].x, -phases[i].y) / hypot(phases[i].x, phases[i].y);
    const long begin = offsets[i], end = offsets[i + 1];
    if (i == 0) real_offsets[0] = 0;
    real_offsets[2 * i + 1] = (uint)(2 * (begin + end));
    real_offsets[2 * i + 2] = (uint)(4 * end);
    REAL sum = 0;
    for (long k = begin; k < end; ++k) {
      const T entry = MULTIPLY(phase, values[k]);
      sum += fabs(entry.x) + fabs(entry.y);
      real_columns[begin + k] = real_columns[end + k] = (uint2)(2 * columns[k], 2 * columns[k] + 1);
      real_values[begin + k] = (T)(entry.x, -entry.y);
      real_values[end + k] = entry.yx;
    }
    if (!isfinite(sum)) atomic_max(first_bad, ~(uint)i);
  }
})cl",
                                                                  &common_source};

class complex_multigrid final : public scheduler::computation {
 public:
  complex_multigrid(const csr_arrays& A, const linalg::amg_tag& tag, const complex_multigrid* earlier)
      : phases_(nonzero_diagonal(A)),
        real_(real_form(A), real_settings(A, tag), earlier != nullptr ? &earlier->real_ : nullptr) {}

  const hierarchy& grids() const { return real_.grids(); }

  void compute(const view& result, const scheduler::node& operation) const override {
    const auto as_real = [](const view& x) { return packed_view(x.memory, real_type(x.type), 2 * x.extent.rows); };
    const view r = evaluated(times(leaf(phases_), operation.children[0]), result.type);
    const view z = new_vector(r.type, r.extent.rows, r.memory.context());
    real_.apply(leaf(as_real(r)), as_real(z));
    assign_view(result, leaf(z));
  }

 private:
  csr_arrays real_form(const csr_arrays& A) const {
    csr_arrays form = allocate_csr(real_type(A.type), 2 * A.rows, 2 * A.rows, 4 * A.nnz, A.context());
    if (A.rows == 0) return form;
    device_counters<1> first_bad(A.context());
    launch_over_rows(A, real_form_kernel, "amg_real_form",
                     {A.offsets, A.columns, A.values, as_long(A.rows), phases_.memory, form.offsets, form.columns,
                      form.values, first_bad.memory()});
    if (const cl_uint found = *first_bad.read()) refuse_row_without_sum(~found);
    return form;
  }

  // Each vector v stands for v and i v, so that the cycle is linear over the complex numbers too.
  static linalg::amg_tag real_settings(const csr_arrays& A, linalg::amg_tag tag) {
    check_settings(A, tag);
    if (tag.is_classical()) fail<std::invalid_argument>("a complex matrix needs aggregation, not classical coarsening");
    std::vector<std::vector<double>> modes;
    for (const std::vector<double>& given : tag.get_near_null_space()) {
      for (std::size_t part = 0; part < 2; ++part) {
        std::vector<double>& mode = modes.emplace_back(2 * given.size());
        for (std::size_t i = 0; i < given.size(); ++i) mode[2 * i + part] = given[i];
      }
    }
    tag.set_near_null_space(std::move(modes));
    tag.set_block_size(2 * tag.get_block_size());
    return tag;
  }

  view phases_;
  multigrid real_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
