// Products of structured matrices with vectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "danube/structured/structure.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

// A CPU runs Horner's rule for several rows at once, to overlap their latencies. In the transpose, an item takes eight
// neighbouring powers of each node.
inline constexpr device_specific::program_source vandermonde_kernels{R"cl(
#define OPERANDS long n, global const T* v, long v_offset, long v_step, global const T* x, long x_offset, long x_step, \
                 global T* y, long y_offset, long y_step
#define EACH(k, count) UNROLL for (int k = 0; k < (count); ++k)
#define ROWS (CPU_SHAPE ? 8 : 1)
KERNEL vandermonde_product(OPERANDS) {
  FOR_EACH(block, (n + ROWS - 1) / ROWS) {
    T node[ROWS], sum[ROWS];
    EACH(k, ROWS) node[k] = v[v_offset + min(block * ROWS + k, n - 1) * v_step], sum[k] = x[x_offset + (n - 1) * x_step];
    for (long j = n - 2; j >= 0; --j) EACH(k, ROWS) sum[k] = MULTIPLY(sum[k], node[k]) + x[x_offset + j * x_step];
    EACH(k, ROWS) if (block * ROWS + k < n) y[y_offset + (block * ROWS + k) * y_step] = sum[k];
  }
}

KERNEL vandermonde_transposed_product(OPERANDS) {
  FOR_EACH(block, (n + 7) / 8) {
    T sum[8];
    EACH(k, 8) sum[k] = 0;
    for (long i = 0; i < n; ++i) {
      const T node = v[v_offset + i * v_step];
      T term = x[x_offset + i * x_step], square = node;
      for (long bits = 8 * block; bits != 0; bits >>= 1, square = MULTIPLY(square, square))
        if (bits & 1) term = MULTIPLY(term, square);
      EACH(k, 8) sum[k] += term, term = MULTIPLY(term, node);
    }
    EACH(k, 8) if (8 * block + k < n) y[y_offset + (8 * block + k) * y_step] = sum[k];
  }
})cl"};

DANUBE_COLD void vandermonde_product(const scheduler::view& nodes, const scheduler::view& x, const scheduler::view& y,
                                     bool transposed) {
  using namespace device_specific;
  const context& ctx = y.memory.context();
  const profile device = profile_of(ctx);
  const std::size_t n = y.extent.rows;
  launch(ctx, vandermonde_kernels, transposed ? "vandermonde_transposed_product" : "vandermonde_product", y.type,
         device.groups_for(device.is_cpu() ? n * n : n),
         {as_long(n), nodes.memory, as_long(nodes.at.offset), as_long(nodes.at.row_step), x.memory,
          as_long(x.at.offset), as_long(x.at.row_step), y.memory, as_long(y.at.offset), as_long(y.at.row_step)});
}

/// Keeps the spectrum of a matrix's values for as long as they cannot have changed unnoticed.
class spectrum_keeper {
 public:
  /// The values are about to change.
  DANUBE_COLD void forget() {
    const ocl::detail::lock guard(mutex_);
    kept_ = nullptr;
  }

  /// The user can change the values at any time from now on.
  DANUBE_COLD void stop_keeping() {
    const ocl::detail::lock guard(mutex_);
    kept_ = nullptr;
    keeps_ = false;
  }

  DANUBE_COLD std::shared_ptr<const fourier::convolver> of(structure kind, std::size_t order,
                                                           const scheduler::view& values) {
    const ocl::detail::lock guard(mutex_);
    const bool keeps = keeps_ && !values.memory.exposed();
    if (keeps && kept_ && identical(kept_->values(), values) && writes_ == values.memory.writes()) return kept_;
    kept_ = nullptr;
    writes_ = values.memory.writes();
    std::shared_ptr<const fourier::convolver> made(new fourier::convolver(kind, order, values));
    if (keeps) kept_ = made;
    return made;
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const fourier::convolver> kept_;
  std::uint64_t writes_ = 0;
  bool keeps_ = true;
};

/// Its children are the vector and the matrix's values.
class structured_product : public scheduler::computation {
 public:
  structured_product(structure kind, std::shared_ptr<spectrum_keeper> spectrum, bool transposed)
      : spectrum_(std::move(spectrum)), kind_(kind), transposed_(transposed) {}

  DANUBE_COLD static scheduler::tree of(structure kind, const scheduler::tree& values,
                                        const std::shared_ptr<spectrum_keeper>& spectrum, const scheduler::tree& x,
                                        bool transposed) {
    const std::size_t order = order_of(kind, values->extent().rows);
    if (x->extent().rows != order) fail_shapes("prod", scheduler::shape::of_matrix(order, order), x->extent());
    return branch(scheduler::op::computed, x->type(), x->extent(), x, values, {},
                  make_counted<structured_product>(kind, spectrum, transposed));
  }

  void compute(const scheduler::view& result, const scheduler::node& operation) const override {
    const std::size_t order = result.extent.rows;
    const scheduler::view& x = operation.child(0).value;
    const scheduler::view values = fourier::stretch(operation.child(1).value, 0, value_count(kind_, order));
    if (kind_ == structure::vandermonde) return vandermonde_product(values, x, result, transposed_);
    spectrum_->of(kind_, order, values)->multiply(x, result, transposed_);
  }

 private:
  std::shared_ptr<spectrum_keeper> spectrum_;
  structure kind_;
  bool transposed_;
};

}  // namespace danube::detail
DANUBE_COLD_END
