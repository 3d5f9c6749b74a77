// The operations that a statement tree can hold.
#pragma once

#include <cstdint>

namespace danube::scheduler {

enum class op : std::uint8_t {
  // Leaves.
  view,
  constant,
  index,  ///< The position that a view without memory gives each entry.

  // Element-wise and cheap enough to compute again instead of storing.
  cast,
  negate,
  conj,
  real,
  imag,
  is_finite,
  add,
  subtract,
  multiply,
  scale,  ///< Complex times real.
  equal,
  not_equal,
  greater,
  less,
  greater_equal,
  less_equal,
  larger,
  smaller,
  select,

  // Element-wise and costly.
  divide,
  unscale,  ///< Complex over real.
  pow,
  abs,
  sign,
  sqrt,
  rsqrt,
  exp,
  exp2,
  exp10,
  log,
  log2,
  log10,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  erfc,
  ceil,
  floor,
  round,
  trunc,

  // Reductions of all entries to a scalar.
  sum,
  max,
  min,
  norm_2,
  index_of_max,

  // Everything else.
  fill,            ///< A scalar as every entry.
  gather,          ///< The first operand at the positions in the second.
  sparse_product,  ///< A `sparse_operand` times a vector.
  computed,        ///< The result of a `computation`.
  reindex,         ///< The operand, once stored, seen through an `index_map`.
  store,           ///< Found only in kernel plans.
};

constexpr bool is_element_wise(op code) { return code >= op::cast && code <= op::trunc; }
constexpr bool is_cheap(op code) { return code <= op::select; }
constexpr bool is_transcendental(op code) { return code == op::pow || (code >= op::exp && code <= op::erfc); }
constexpr bool is_reduction(op code) { return code >= op::sum && code <= op::index_of_max; }

}  // namespace danube::scheduler
