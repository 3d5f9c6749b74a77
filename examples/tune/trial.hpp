// A piece of work for one template, whose result the host can check exactly.
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <functional>
#include <random>
#include <vector>

#include "danube/dense/matrix.hpp"

namespace tune {

namespace device = danube::device_specific;
using danube::element_type;
using device::expression_type;
using device::template_parameters;

struct sizes {
  std::size_t rows, cols, depth;
};

/// Operands hold small whole numbers, so every sum is exact in any order. A result R is judged by u^T R v for random
/// weights u and v, which takes the host no more time than reading the operands (Freivalds' check).
class trial {
 public:
  /// With `adds`, a product is added to a third operand.
  trial(expression_type kind, element_type type, sizes size, bool adds = false) : kind_(kind), type_(type) {
    if (device::is_matrix_product(kind)) {
      set_up_product(size, adds);
    } else {
      set_up_statement(size);
    }
  }

  /// Starts the work with valid parameters.
  void run(const template_parameters& given) const { run_(given); }

  bool is_right_with(const template_parameters& given) const {
    danube::detail::assign_view(result_, fill(result_.extent, danube::scheduler::constant(NAN)));
    run(given);
    host_matrix entries{result_.extent.rows, result_.extent.cols, parts(), {}};
    entries.numbers.resize(entries.rows * entries.cols * parts());
    danube::detail::download(cast(host_type(), leaf(result_)), entries.numbers.data(), true);
    return weighed(entries) == expected_;
  }

 private:
  using exact = std::complex<double>;
  using view = danube::scheduler::view;
  using shape = danube::scheduler::shape;

  /// By columns, with a complex entry's parts side by side.
  struct host_matrix {
    std::size_t rows, cols, parts;
    std::vector<float> numbers;

    exact operator()(std::size_t i, std::size_t j) const {
      const float* entry = &numbers[(i + j * rows) * parts];
      return {entry[0], parts == 2 ? entry[1] : 0};
    }
  };

  std::size_t parts() const { return is_complex(type_) ? 2 : 1; }
  element_type host_type() const { return is_complex(type_) ? element_type::c32 : element_type::f32; }

  host_matrix sample(std::size_t rows, std::size_t cols) {
    host_matrix entries{rows, cols, parts(), std::vector<float>(rows * cols * parts())};
    for (float& number : entries.numbers) number = static_cast<float>(random_() % 5) - 2;
    return entries;
  }

  view uploaded(const host_matrix& entries, bool by_columns = true) const {
    const view given = allocate_view(host_type(), shape::of_matrix(entries.rows, entries.cols), context_, true);
    danube::detail::upload(given, entries.numbers.data(), true);
    return danube::detail::evaluated(leaf(given), type_, by_columns);
  }

  static view first_column(const view& matrix) {
    return matrix.mapped({shape::of_vector(matrix.extent.rows), {0, 1, 0}, {}});
  }

  void draw_weights(std::size_t rows, std::size_t cols) {
    u_.resize(rows);
    v_.resize(cols);
    for (std::vector<double>* weights : {&u_, &v_}) {
      for (double& weight : *weights) weight = static_cast<double>(1 + random_() % 1000);
    }
  }

  exact weighed_column(const host_matrix& entries, std::size_t j) const {
    exact sum = 0;
    for (std::size_t i = 0; i < entries.rows; ++i) sum += u_[i] * entries(i, j);
    return sum;
  }

  exact weighed(const host_matrix& entries) const {
    exact sum = 0;
    for (std::size_t j = 0; j < entries.cols; ++j) sum += v_[j] * weighed_column(entries, j);
    return sum;
  }

  exact weighed_product(const host_matrix& A, const host_matrix& B) const {
    std::vector<exact> right(B.rows);
    for (std::size_t j = 0; j < B.cols; ++j) {
      for (std::size_t k = 0; k < B.rows; ++k) right[k] += B(k, j) * v_[j];
    }
    exact sum = 0;
    for (std::size_t k = 0; k < B.rows; ++k) sum += weighed_column(A, k) * right[k];
    return sum;
  }

  void set_up_product(sizes size, bool adds) {
    const host_matrix a = sample(size.rows, size.depth), b = sample(size.depth, size.cols);
    const host_matrix d = sample(adds ? size.rows : 0, adds ? size.cols : 0);
    draw_weights(size.rows, size.cols);
    expected_ = weighed_product(a, b) + weighed(d);
    result_ = allocate_view(type_, shape::of_matrix(size.rows, size.cols), context_, true);
    run_ = [A = uploaded(a, !lies_along_depth(kind_, 0)), B = uploaded(b, lies_along_depth(kind_, 1)), D = uploaded(d),
            C = result_, one = device::coefficient(type_, 1), adds](const template_parameters& given) {
      danube::detail::planned_product(C, one, A, B, one, adds ? &D : nullptr, {}).run(given);
    };
  }

  void set_up_statement(sizes size) {
    const danube::scheduler::tree value =
        kind_ <= device::MATRIX_AXPY_TYPE ? sum_of_two(size) : product_with_vector(size);
    result_ = allocate_view(type_, value->extent(), context_, true);
    run_ = [value, target = leaf(result_), kind = kind_, ctx = context_](const template_parameters& given) {
      template_parameters& current = device::loop_parameters(ctx, kind);
      const template_parameters usual = std::exchange(current, given);
      const std::shared_ptr<void> restore(nullptr, [&](void*) { current = usual; });
      device::execute(target, value);
    };
  }

  danube::scheduler::tree sum_of_two(sizes size) {
    const bool has_lines = kind_ == device::MATRIX_AXPY_TYPE;
    const std::size_t rows = has_lines ? size.rows : kind_ == device::VECTOR_AXPY_TYPE ? size.rows * size.cols : 1;
    const std::size_t cols = has_lines ? size.cols : 1;
    draw_weights(rows, cols);
    // A row to spare keeps the columns from running on as one vector.
    u_.push_back(0);
    const auto operand = [&] {
      const host_matrix entries = sample(rows + 1, cols);
      expected_ += weighed(entries);
      const view block = uploaded(entries).block(0, 0, rows, cols);
      return leaf(has_lines ? block : kind_ == device::VECTOR_AXPY_TYPE ? first_column(block) : block.mapped({}));
    };
    return element_wise(danube::scheduler::op::add, type_, operand(), operand());
  }

  danube::scheduler::tree product_with_vector(sizes size) {
    using danube::scheduler::op;
    const bool is_inner = kind_ == device::REDUCTION_TYPE;
    const host_matrix a = sample(is_inner ? 1 : size.rows, is_inner ? size.rows * size.cols : size.cols),
                      x = sample(a.cols, 1);
    draw_weights(a.rows, 1);
    expected_ = weighed_product(a, x);
    const view A = uploaded(a, kind_ != device::ROW_WISE_REDUCTION_Tx_TYPE), X = first_column(uploaded(x));
    if (!is_inner) return danube::detail::dense_product(leaf(A), leaf(X), type_);
    return reduction(op::sum, type_, element_wise(op::multiply, type_, leaf(first_column(A.transposed())), leaf(X)));
  }

  expression_type kind_;
  element_type type_;
  danube::context context_;
  std::minstd_rand random_{1};
  std::vector<double> u_, v_;
  exact expected_ = 0;
  view result_;
  std::function<void(const template_parameters&)> run_;
};

}  // namespace tune
