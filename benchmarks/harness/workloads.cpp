#include "harness/workloads.hpp"

#include <cmath>
#include <limits>
#include <memory>

#include "problems/noise.hpp"
#include "problems/parallel.hpp"

namespace bench {
namespace {

constexpr double double_epsilon = std::numeric_limits<double>::epsilon();

/// A sum on the host that knows how far rounding, in any order, can take a device from it.
class reference_sum {
 public:
  reference_sum& add(double term) {
    value_ += term;
    magnitude_ += std::abs(term);
    ++terms_;
    return *this;
  }

  /// Adds each term of `other`, times `factor`.
  void add(double factor, const reference_sum& other) {
    value_ += factor * other.value_;
    magnitude_ += std::abs(factor) * other.magnitude_;
    terms_ += other.terms_;
  }

  double value() const { return value_; }

  /// Rounding errors accumulate like a random walk; the constant leaves room for a few in each term.
  bool agrees_with(double result, double epsilon) const {
    return std::abs(result - value_) <= (8 + 2 * std::sqrt(terms_)) * epsilon * magnitude_;
  }

 private:
  double value_ = 0, magnitude_ = 0, terms_ = 0;
};

/// The check that a result has n entries, entry i agreeing with `expected(i)`.
template <class Expected>
auto each_entry(std::size_t n, Expected expected, double epsilon = double_epsilon) {
  return [=](const host_vector& result) {
    const auto mistakes = [&](std::size_t i) { return expected(i).agrees_with(result[i], epsilon) ? 0.0 : 1.0; };
    return verdict{result.size() == n && parallel_sum(n, mistakes) == 0};
  };
}

reference_sum dense_row_product(const double* row, const host_vector& x) {
  reference_sum sum;
  for (std::size_t j = 0; j < x.size(); ++j) sum.add(row[j] * x[j]);
  return sum;
}

reference_sum sparse_row_product(const csr_matrix& a, std::size_t i, const host_vector& x) {
  reference_sum sum;
  for (unsigned k = a.offsets[i]; k < a.offsets[i + 1]; ++k) sum.add(a.values[k] * x[a.columns[k]]);
  return sum;
}

verdict check_solution(const csr_matrix& a, const host_vector& b, const host_vector& x) {
  if (x.size() != b.size()) return {};
  const auto norm = [&](auto entry) {
    return std::sqrt(parallel_sum(b.size(), [&](std::size_t i) { return std::pow(entry(i), 2); }));
  };
  const double residual = norm([&](std::size_t i) { return b[i] - sparse_row_product(a, i, x).value(); }) /
                          norm([&](std::size_t i) { return b[i]; });
  return {residual <= 1.001 * solver_tolerance, residual};  // the margin is for this residual's own rounding
}

auto operand(std::size_t n, std::uint64_t stream = 1) {
  return std::make_shared<const host_vector>(noise_vector(n, stream));
}

schedule vector_schedule(std::size_t n) { return {n < 100000 ? 500 : 10}; }

double vector_bytes(std::size_t vectors, std::size_t n, std::size_t entry_bytes = sizeof(double)) {
  return static_cast<double>(vectors * n * entry_bytes);
}

double iteration_bytes(const csr_matrix& a, solver method, preconditioner kind) {
  if (method == solver::automatic || kind > preconditioner::jacobi) return 0;  // not modelled
  if (method == solver::bicgstab) return 2 * a.bytes() + vector_bytes(20, a.size());
  if (method == solver::gmres30) return a.bytes() + vector_bytes(37, a.size());
  return a.bytes() + vector_bytes(kind == preconditioner::jacobi ? 13 : 11, a.size());
}

}  // namespace

workload triad_workload(std::size_t n) {
  const auto x = operand(n, 1), y = operand(n, 2);
  const auto expected = [=](std::size_t i) { return reference_sum().add((*x)[i]).add(2 * (*y)[i]); };
  return {[=](peer& library) { return library.triad(*x, *y); }, each_entry(n, expected), vector_schedule(n),
          vector_bytes(3, n)};
}

workload dot_workload(std::size_t n) {
  const auto x = operand(n, 1), y = operand(n, 2);
  const auto expected = [sum = dense_row_product(x->data(), *y)](std::size_t) { return sum; };
  return {[=](peer& library) { return library.dot(*x, *y); }, each_entry(1, expected), vector_schedule(n),
          vector_bytes(2, n)};
}

workload expression_workload(std::size_t n) {
  const auto x = operand(n, 1), y = operand(n, 2), z = operand(n, 3);
  const auto expected = [=](std::size_t i) {
    return reference_sum().add(2 * (*x)[i]).add((*y)[i] * (*z)[i]).add(-std::sin((*x)[i]) / 2);
  };
  return {[=](peer& library) { return library.expression(*x, *y, *z); }, each_entry(n, expected), vector_schedule(n),
          vector_bytes(4, n)};
}

workload gemv_workload(std::size_t n) {
  const auto x = operand(n, 1), a = operand(n * n, 2);
  const auto expected = [=](std::size_t i) { return dense_row_product(a->data() + i * n, *x); };
  return {[=](peer& library) { return library.gemv(*a, *x); }, each_entry(n, expected), schedule{10},
          vector_bytes(n + 2, n)};
}

workload spmv_workload(const csr_matrix& a, precision type) {
  const bool single = type == precision::float32;
  const std::size_t entry_bytes = single ? sizeof(float) : sizeof(double);
  const auto x = operand(a.size());
  const auto expected = [&a, x](std::size_t i) { return sparse_row_product(a, i, *x); };
  return {[&a, x, type](peer& library) { return library.spmv(a, *x, type); },
          each_entry(a.size(), expected, single ? std::numeric_limits<float>::epsilon() : double_epsilon),
          schedule{20},
          a.bytes(entry_bytes) + vector_bytes(2, a.size(), entry_bytes),
          false,
          [&a, type](peer& library) { return library.pack(a, type); }};
}

workload first_products_workload(const csr_matrix& a, int products) {
  workload work = spmv_workload(a, precision::float64);
  work.timing = {products, 3, products};
  work.from_upload = true;
  work.prepare_packing = nullptr;
  return work;
}

workload spgemm_workload(const csr_matrix& a) {
  const auto x = operand(a.size());
  const auto ax = std::make_shared<std::vector<reference_sum>>(a.size());
  parallel_for(a.size(), [&](std::size_t i) { (*ax)[i] = sparse_row_product(a, i, *x); });
  const auto expected = [&a, ax](std::size_t i) {
    reference_sum sum;
    for (unsigned k = a.offsets[i]; k < a.offsets[i + 1]; ++k) sum.add(a.values[k], (*ax)[a.columns[k]]);
    return sum;
  };
  const double multiplications =
      parallel_sum(a.nonzeros(), [&](std::size_t k) { return a.offsets[a.columns[k] + 1] - a.offsets[a.columns[k]]; });
  return {[&a, x](peer& library) { return library.spgemm(a, *x); }, each_entry(a.size(), expected), schedule{1},
          a.bytes() + multiplications * (sizeof(double) + sizeof(unsigned))};
}

workload solve_workload(const csr_matrix& a, solver method, preconditioner kind, int solves) {
  const auto b = operand(a.size());
  return {[&a, b, method, kind](peer& library) { return library.solve(a, *b, method, kind); },
          [&a, b](const host_vector& x) { return check_solution(a, *b, x); }, schedule{1, solves},
          iteration_bytes(a, method, kind)};
}

}  // namespace bench
