// The operations on vectors.
#pragma once

#include "sweep/operands.hpp"

namespace sweep {

template <class T>
void time_element_functions(sheet& out, vector_base<T>& z, const vector_base<T>& x, const vector_base<T>& y) {
  const cost unary = moving<T>(2 * real(x.size())), binary = moving<T>(3 * real(x.size()));
  out.row("element_prod", binary, [&] { z = element_prod(x, y); });
  out.row("element_div", binary, [&] { z = element_div(x, y); });
  out.row("element_eq", binary, [&] { z = element_eq(x, y); });
  out.row("element_select", binary, [&] { z = element_select(x, y, x); });
  out.row("element_pow", binary, [&] { z = element_pow(x, y); });
  out.row("element_pow by 2", unary, [&] { z = element_pow(x, 2); });
  out.row("element_abs", unary, [&] { z = element_abs(x); });
  out.row("element_sign", unary, [&] { z = element_sign(x); });
  out.row("element_sqrt", unary, [&] { z = element_sqrt(x); });
  out.row("element_exp", unary, [&] { z = element_exp(x); });
  out.row("element_log", unary, [&] { z = element_log(x); });
  out.row("element_sin", unary, [&] { z = element_sin(x); });
  out.row("element_atan", unary, [&] { z = element_atan(x); });
  out.row("element_tanh", unary, [&] { z = element_tanh(x); });
  if constexpr (is_real<T>) {
    out.row("element_max", binary, [&] { z = element_max(x, y); });
    out.row("element_floor", unary, [&] { z = element_floor(x); });
    out.row("element_erf", unary, [&] { z = element_erf(x); });
    out.row("element_cast to int", unary, [&] { z = element_cast<int>(x); });
  }
}

template <class T>
void time_reductions(sheet& out, const vector_base<T>& x, const vector_base<T>& y, const vector_base<T>& z) {
  const double n = real(x.size());
  scalar<T> s = T();
  vector<T> products(2);
  out.row("sum", moving<T>(n), [&] { s = sum(x); });
  out.row("inner_prod", moving<T>(2 * n), [&] { s = inner_prod(x, y); });
  out.row("inner_prod with two", moving<T>(3 * n), [&] { products = inner_prod(x, tie(y, z)); });
  out.row("norm_1", moving<T>(n), [&] { s = norm_1(x); });
  out.row("norm_2", moving<T>(n), [&] { s = norm_2(x); });
  out.row("norm_inf", moving<T>(n), [&] { s = norm_inf(x); });
  out.row("index_norm_inf", moving<T>(n), [&] { static_cast<void>(index_norm_inf(x)); });
  if constexpr (is_real<T>) out.row("max", moving<T>(n), [&] { s = max(x); });
}

/// With a stride above 1 the vectors are slices.
template <class T>
void time_vectors(sheet& out, std::size_t size, std::size_t stride) {
  out.form = stride == 1 ? "vector" : "slice";
  vector<T> whole_x = sample<T>(size * stride, 1), whole_y = sample<T>(size * stride, 2), whole_z(size * stride);
  const slice part(stride - 1, stride, size);
  auto x = project(whole_x, part), y = project(whole_y, part), z = project(whole_z, part);
  const double n = real(size);
  const scalar<T> factor = T(0.5);
  out.row("clear", moving<T>(n), [&] { z.clear(); });
  out.row("fill", moving<T>(n), [&] { z = scalar_vector<T>(size, 1); });
  out.row("assignment", moving<T>(2 * n), [&] { z = x; });
  out.row("construction", moving<T>(2 * n), [&] { static_cast<void>(vector<T>(x)); });
  out.row("triad", moving<T>(3 * n), [&] { z = x + factor * y; });
  out.row("division by a scalar", moving<T>(2 * n), [&] { z = x / factor; });
  out.row("swap", moving<T>(4 * n), [&] { swap(x, y); });
  out.row("inclusive_scan", moving<T>(2 * n), [&] { inclusive_scan(x, z); });
  time_element_functions<T>(out, z, x, y);
  time_reductions<T>(out, x, y, z);
  const vector<unsigned> places = random_permutation(size);
  out.row("gather at random", moving<T>(2.5 * n), [&] { z = gather(x, places); });
  out.row("scatter at random", moving<T>(2.5 * n), [&] { scatter(x, places, z); });
  out.row("plane_rotation", moving<T>(4 * n), [&] { plane_rotation(x, y, 0.6, 0.8); });
  std::vector<T> host(size);
  out.row("copy to the host", transferring(moving<T>(n)), [&] { copy(x, host); });
  out.row("copy from the host", transferring(moving<T>(n)), [&] { copy(host, z); });
}

}  // namespace sweep
