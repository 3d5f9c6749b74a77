// ELL for the first entries of every row, and CSR for those that overflow (N. Bell and M. Garland, 2009).
#pragma once

#include <cstddef>
#include <utility>

#include "danube/sparse/formats/ell_format.hpp"
#include "danube/sparse/formats/row_parts.hpp"
#include "danube/sparse/sums.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// The sum of the products of both parts, which is one kernel unless the overflow has very long rows.
class hyb_product final : public scheduler::computation {
  using loop_pointer = counted_ptr<const scheduler::row_loop>;

 public:
  hyb_product(loop_pointer ell, const csr_arrays& overflow)
      : ell_(make_counted<fixed_loop>(std::move(ell))), overflow_(inspected_storage(overflow)) {}

  void compute(const scheduler::view& y, const scheduler::node& operation) const override {
    const csr_arrays& A = overflow_->arrays();
    const scheduler::tree& x = operation.children[0];
    assign_view(y, element_wise(scheduler::op::add, y.type, sparse_product(ell_, A.extent(), A.context(), x),
                                sparse_product(overflow_, A.extent(), A.context(), x)));
  }

 private:
  struct fixed_loop final : scheduler::sparse_operand {
    explicit fixed_loop(loop_pointer given) : loop(std::move(given)) {}
    loop_pointer loop_for(const scheduler::node& /*product*/) const override { return loop; }
    loop_pointer loop;
  };

  counted_ptr<const scheduler::sparse_operand> ell_;
  counted_ptr<const csr_storage> overflow_;
};

struct hyb_format : ell_format {
  static constexpr int overflow_offsets = 3, overflow_columns = 4, overflow_values = 5;

  double threshold = 0.8;  ///< The share of rows that must fit the ELL part.
  std::size_t overflow_nnz = 0;

  DANUBE_COLD void fill(const csr_arrays& A, const csr_structure& structure) {
    fill_to_width(A, least_width(A, structure.longest_row));
    const csr_arrays rest = widest == structure.longest_row ? zeros() : row_parts(A, rows, cols, widest);
    overflow_nnz = rest.nnz;
    indices[overflow_offsets] = rest.offsets;
    indices[overflow_columns] = rest.columns;
    indices[overflow_values] = rest.values;
  }

  DANUBE_COLD csr_arrays entries() const {
    csr_arrays front = ell_format::entries();
    if (overflow_nnz == 0) return front;
    return csr_sum(ordered_csr(front, inspect(front)), ordered_csr(overflow(), inspect(overflow())), false);
  }

  DANUBE_COLD counted_ptr<const scheduler::row_loop> loop() const {
    counted_ptr<const scheduler::row_loop> ell = ell_format::loop();
    if (!ell || overflow_nnz == 0) return ell;
    auto both = make_counted<scheduler::row_loop>("HYB");
    both->own_kernels = make_counted<hyb_product>(std::move(ell), overflow());
    return both;
  }

 private:
  csr_arrays overflow() const {
    return {
        type, rows, cols, overflow_nnz, indices[overflow_offsets], indices[overflow_columns], indices[overflow_values]};
  }

  // Bisects, counting the rows that fit on the device.
  DANUBE_COLD std::size_t least_width(const csr_arrays& A, std::size_t longest_row) const {
    using scheduler::op;
    constexpr element_type index = element_type::u32;
    scheduler::view ends = packed_view(A.offsets, index, rows);
    ends.at.offset = 1;
    const scheduler::tree lengths =
        element_wise(op::subtract, index, leaf(ends), leaf(packed_view(A.offsets, index, rows)));
    std::size_t low = 0, high = longest_row;
    while (low < high) {
      const auto middle = static_cast<cl_uint>((low + high) / 2);
      const scheduler::tree fits = element_wise(op::less_equal, index, lengths, scheduler::constant(middle));
      if (read_scalar<cl_uint>(reduction(op::sum, index, fits)) / static_cast<double>(rows) >= threshold) {
        high = middle;
      } else {
        low = middle + std::size_t{1};
      }
    }
    return low;
  }
};

}  // namespace danube::detail
DANUBE_COLD_END
