// The lazy results of operators. Their types name the element type and the last operation only, so they do not nest.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "danube/expressions/early_read.hpp"
#include "danube/expressions/evaluate.hpp"
#include "danube/expressions/operand.hpp"

DANUBE_COLD_BEGIN
namespace danube {

template <class T>
class scalar;
template <class T>
class vector_base;
template <class T>
class matrix_base;

struct op_add {};
struct op_sub {};
struct op_mult {};
struct op_div {};
struct op_flip_sign {};
struct op_element {};
struct op_prod {};
struct op_trans {};
struct op_row {};
struct op_column {};
struct op_matrix_diag {};
struct op_vector_diag {};
struct op_gather {};
struct op_row_sum {};
struct op_col_sum {};

namespace detail {

struct reduces {};

template <class T, int Rank>
class expression : public operand<T, Rank> {
 public:
  using cpu_value_type = T;
  using size_type = std::size_t;

  DANUBE_TRIVIAL explicit expression(scheduler::tree root) : root_(std::move(root)) {}
  DANUBE_TRIVIAL const scheduler::tree& as_tree() const { return root_; }
  danube::context context() const { return context_of(*root_); }

 private:
  scheduler::tree root_;
};

}  // namespace detail

struct op_inner_prod : detail::reduces {};
struct op_norm_1 : detail::reduces {};
struct op_norm_2 : detail::reduces {};
struct op_norm_inf : detail::reduces {};
struct op_norm_frobenius : detail::reduces {};
struct op_max : detail::reduces {};
struct op_min : detail::reduces {};
struct op_sum : detail::reduces {};

// Assignment makes a variable stand for another expression. `row(A, 0) = row(B, 0)` would do nothing, so it must not
// compile.
#define DANUBE_REBINDS_ONLY_VARIABLES(name)                                         \
  ~name() = default;                                                                \
  name(const name&) = default;                                                      \
  name(name&&) noexcept = default;         /* NOLINT(bugprone-macro-parentheses) */ \
  name& operator=(const name&)& = default; /* NOLINT(bugprone-macro-parentheses) */

template <class LHS, class RHS, class OP>
class scalar_expression : public detail::expression<typename LHS::cpu_value_type, 0> {
  using T = typename LHS::cpu_value_type;

 public:
  using value_type = T;

  DANUBE_TRIVIAL explicit scalar_expression(scheduler::tree root) : detail::expression<T, 0>(std::move(root)) {}
  DANUBE_REBINDS_ONLY_VARIABLES(scalar_expression)

  operator T() const& { return detail::read_scalar<T>(this->as_tree()); }
  operator T() const&& {
    read_.record(*this->as_tree());
    return detail::read_scalar<T>(this->as_tree());
  }

 private:
  mutable detail::early_read read_;
};

template <class LHS, class RHS, class OP>
class vector_expression : public detail::expression<typename LHS::cpu_value_type, 1> {
 public:
  using value_type = scalar<typename LHS::cpu_value_type>;

  DANUBE_TRIVIAL explicit vector_expression(scheduler::tree root)
      : detail::expression<typename LHS::cpu_value_type, 1>(std::move(root)) {}
  DANUBE_REBINDS_ONLY_VARIABLES(vector_expression)

  std::size_t size() const { return this->as_tree()->extent().rows; }
};

template <class LHS, class RHS, class OP>
class matrix_expression : public detail::expression<typename LHS::cpu_value_type, 2> {
 public:
  using value_type = scalar<typename LHS::cpu_value_type>;

  DANUBE_TRIVIAL explicit matrix_expression(scheduler::tree root)
      : detail::expression<typename LHS::cpu_value_type, 2>(std::move(root)) {}
  DANUBE_REBINDS_ONLY_VARIABLES(matrix_expression)

  std::size_t size1() const { return this->as_tree()->extent().rows; }
  std::size_t size2() const { return this->as_tree()->extent().cols; }
};

#undef DANUBE_REBINDS_ONLY_VARIABLES

namespace detail {

template <class T, int Rank, class OP>
using expression_t =
    std::conditional_t<Rank == 0, scalar_expression<const scalar<T>, const scalar<T>, OP>,
                       std::conditional_t<Rank == 1, vector_expression<const vector_base<T>, const vector_base<T>, OP>,
                                          matrix_expression<const matrix_base<T>, const matrix_base<T>, OP>>>;

/// Whether X is the direct result of a reduction.
template <class X>
inline constexpr bool is_reduction_v = false;
template <class LHS, class RHS, class OP>
inline constexpr bool is_reduction_v<scalar_expression<LHS, RHS, OP>> = std::is_base_of_v<reduces, OP>;

}  // namespace detail
}  // namespace danube
DANUBE_COLD_END
