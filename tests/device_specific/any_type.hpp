// The public operations on an element type that is chosen at run time, so that one model serves all twelve.
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include "common/dense.hpp"
#include "device_specific/whole_arithmetic.hpp"

namespace dense_test {

using danube::scheduler::tree;

// clang-format off
enum class operation {
  add, subtract, multiply, negate, triple, conj, real, equal, select, divide, magnitude, larger, less,
  sum, inner_prod, max, min, norm_1, norm_inf, rounded_norm_2,
  gather, row, column, diagonal, row_sum, column_sum, matrix_vector,
  trans, with_diagonal, outer_prod, matrix_matrix, convert
};
// clang-format on

/// Some of the indices of one axis: the `inner` ones of the `outer` ones.
struct nested_part {
  danube::slice outer, inner;

  size_t start() const { return outer.start() + outer.stride() * inner.start(); }
  size_t stride() const { return outer.stride() * inner.stride(); }
};

class any_buffer {
 public:
  virtual ~any_buffer() = default;
  virtual verdict holds(const std::vector<whole>& expected) const = 0;

  virtual tree scalar_at(size_t position) const = 0;
  virtual tree vector_at(const nested_part& part) const = 0;
  /// A part of the matrix of `rows` x `cols` entries that begins the buffer.
  virtual tree matrix_at(size_t rows, size_t cols, bool by_rows, const nested_part& down,
                         const nested_part& across) const = 0;

  /// The operands have this buffer's type, but for the positions of `gather` and the operand of `convert`.
  virtual tree apply(operation code, const tree& a, const tree& b, const tree& c, long number) const = 0;
};

template <class T>
class typed_buffer final : public any_buffer {
 public:
  explicit typed_buffer(const std::vector<whole>& values) : memory_(on_device(elements(values))) {}

  verdict holds(const std::vector<whole>& expected) const override {
    const std::vector<T> found = entries_of(memory_), wanted = elements(expected);
    return found == wanted ? verdict(true) : same(found, wanted);
  }

  tree scalar_at(size_t position) const override { return danube::scalar<T>(memory_.handle(), position).as_tree(); }
  tree vector_at(const nested_part& part) const override {
    return project(project(memory_, part.outer), part.inner).as_tree();
  }
  tree matrix_at(size_t rows, size_t cols, bool by_rows, const nested_part& down,
                 const nested_part& across) const override {
    const danube::matrix_base<T> all(memory_.handle(), rows, 0, 1, rows, cols, 0, 1, cols, by_rows);
    return project(project(all, down.outer, across.outer), down.inner, across.inner).as_tree();
  }

  // Element-wise operations and reductions take their shapes from the trees, so a vector stands for any rank.
  tree apply(operation code, const tree& a, const tree& b, const tree& c, long number) const override {
    using namespace danube::linalg;
    const expression<T, 1> x(a), y(b), z(c);
    const expression<T, 2> A(a), B(b);
    switch (code) {
      case operation::add: return (x + y).as_tree();
      case operation::subtract: return (x - y).as_tree();
      case operation::multiply: return element_prod(x, y).as_tree();
      case operation::negate: return (-x).as_tree();
      case operation::triple: return (3 * x).as_tree();
      case operation::conj: return element_conj(x).as_tree();
      case operation::real: return converted(element_real(x).as_tree());
      case operation::equal: return element_eq(x, y).as_tree();
      case operation::select: return element_select(x, y, z).as_tree();
      case operation::divide: return element_div(x, y).as_tree();
      case operation::sum: return sum(x).as_tree();
      case operation::inner_prod: return inner_prod(x, y).as_tree();
      case operation::rounded_norm_2: return converted(element_round(norm_2(x)).as_tree());
      case operation::gather: return gather(x, expression<unsigned, 1>(b)).as_tree();
      case operation::row: return row(A, size_t(number)).as_tree();
      case operation::column: return column(A, size_t(number)).as_tree();
      case operation::diagonal: return diag(A, number).as_tree();
      case operation::row_sum: return row_sum(A).as_tree();
      case operation::column_sum: return column_sum(A).as_tree();
      case operation::matrix_vector: return prod(A, y).as_tree();
      case operation::trans: return trans(A).as_tree();
      case operation::with_diagonal: return diag(x, number).as_tree();
      case operation::outer_prod: return outer_prod(x, y).as_tree();
      case operation::matrix_matrix: return prod(A, B).as_tree();
      case operation::convert: return converted(a);
      default: return ordered(code, x, y);
    }
  }

 private:
  template <class Element, int Rank>
  using expression = danube::detail::expression_t<Element, Rank, danube::op_element>;

  static tree converted(const tree& a) { return danube::scheduler::cast(danube::element_type_of<T>(), a); }

  static tree ordered(operation code, const expression<T, 1>& x, const expression<T, 1>& y) {
    using namespace danube::linalg;
    if constexpr (!danube::is_complex_v<T>) {
      switch (code) {
        case operation::magnitude: return element_abs(x).as_tree();
        case operation::larger: return element_max(x, y).as_tree();
        case operation::less: return element_less(x, y).as_tree();
        case operation::max: return max(x).as_tree();
        case operation::min: return min(x).as_tree();
        case operation::norm_1: return norm_1(x).as_tree();
        case operation::norm_inf: return norm_inf(x).as_tree();
        default: break;
      }
    }
    throw std::logic_error("the element type lacks this operation");
  }

  static std::vector<T> elements(const std::vector<whole>& values) {
    std::vector<T> result(values.size());
    auto* part = reinterpret_cast<danube::real_t<T>*>(result.data());
    for (const whole *next = values.data(), *end = next + values.size(); next != end; ++next) {
      *part++ = static_cast<danube::real_t<T>>(next->re);
      if constexpr (danube::is_complex_v<T>) *part++ = static_cast<danube::real_t<T>>(next->im);
    }
    return result;
  }

  danube::vector<T> memory_;
};

template <size_t Index = 0>
std::unique_ptr<any_buffer> buffer_of(danube::element_type type, const std::vector<whole>& values) {
  using T = std::tuple_element_t<Index, element_types>;
  if constexpr (Index + 1 < std::tuple_size_v<element_types>) {
    if (type != danube::element_type_of<T>()) return buffer_of<Index + 1>(type, values);
  }
  return std::make_unique<typed_buffer<T>>(values);
}

}  // namespace dense_test
