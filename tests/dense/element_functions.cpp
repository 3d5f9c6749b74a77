#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <climits>
#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <stdexcept>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The entries of each expression, from one fused group so that few kernels are built.
template <class T>
std::vector<std::vector<T>> evaluate_together(const std::vector<scheduler::tree>& expressions) {
  std::vector<vector<T>> results;
  std::vector<scheduler::assignment> statements;
  statements.reserve(expressions.size());
  for (const scheduler::tree& value : expressions) {
    statements.push_back(assign(results.emplace_back(value->extent().rows).as_target(), value));
  }
  device_specific::execute(statements.data(), statements.size());
  return tabulate(results.size(), [&](size_t k) { return entries_of(results[k]); });
}

template <class Exact>
struct function_case {
  const char* name;
  scheduler::tree expression;
  Exact (*reference)(Exact);
};

template <class T, class Exact>
void check_functions(const std::vector<T>& points, const std::vector<function_case<Exact>>& cases, long double ulps) {
  const auto results = evaluate_together<T>(tabulate(cases.size(), [&](size_t k) { return cases[k].expression; }));
  for (size_t k = 0; k < cases.size(); ++k) {
    for (size_t i = 0; i < points.size(); ++i) {
      BOOST_TEST_CONTEXT(cases[k].name << " of " << points[i]) {
        BOOST_TEST(near(results[k][i], cases[k].reference(Exact(points[i])), ulps));
      }
    }
  }
}

}  // namespace

#define AGAINST(name, formula)                                                 \
  {                                                                            \
#name, element_##name(x).as_tree(), [](Exact a) { return Exact(formula); } \
  }
#define STANDARD(name) AGAINST(name, std::name(a))

BOOST_AUTO_TEST_SUITE(element_functions)

BOOST_AUTO_TEST_CASE_TEMPLATE(arithmetic_of_each_type, T, element_types) {
  const std::vector<T> a = sample<T>(300, 1), b = sample<T>(300, 2);
  const vector<T> x = on_device(a), y = on_device(b);
  const scalar<T> two = T(2);
  vector<T> z(300), magnitudes(300), matches(300);
  scalar<T> total;
  fuse(let(z) = -x + 3 * y - element_prod(x, y) * two, let(z) += x * 4 / two, let(total) = sum(z),
       let(magnitudes) = element_abs(element_real(x)), let(matches) = element_eq(x, y) + 2 * element_neq(x, 1));
  const auto expected = tabulate(300, [&](size_t i) { return T(a[i] + T(3) * b[i] - a[i] * b[i] * T(2)); });
  T expected_total = 0;
  for (const T& value : expected) expected_total = T(expected_total + value);
  BOOST_TEST(holds(z, expected));
  BOOST_TEST(static_cast<T>(total) == expected_total);
  const auto as_element = [](double value) { return T(static_cast<real_t<T>>(value)); };
  BOOST_TEST(holds(magnitudes, tabulate(300, [&](size_t i) { return as_element(std::fabs(std::real(a[i]))); })));
  BOOST_TEST(holds(matches, tabulate(300, [&](size_t i) { return as_element((a[i] == b[i]) + 2 * (a[i] != T(1))); })));
}

// OpenCL allows up to 16 ulps, for erf, erfc and pow.
BOOST_AUTO_TEST_CASE_TEMPLATE(real_functions, T, real_types) {
  using Exact = long double;
  using limits = std::numeric_limits<T>;
  std::vector<T> points{limits::min(), limits::max(), -limits::max(), limits::infinity(), limits::quiet_NaN()};
  for (const double point : {0.0, 1e-20, 0.3, -0.5, 1.0, -1.0, 2.5, -3.7, 30.0})
    points.push_back(static_cast<T>(point));
  const vector<T> x = on_device(points);
  check_functions<T, Exact>(points,
                            {STANDARD(abs),
                             STANDARD(fabs),
                             STANDARD(sqrt),
                             STANDARD(exp),
                             STANDARD(exp2),
                             STANDARD(log),
                             STANDARD(log2),
                             STANDARD(log10),
                             STANDARD(sin),
                             STANDARD(cos),
                             STANDARD(tan),
                             STANDARD(asin),
                             STANDARD(acos),
                             STANDARD(atan),
                             STANDARD(sinh),
                             STANDARD(cosh),
                             STANDARD(tanh),
                             STANDARD(asinh),
                             STANDARD(acosh),
                             STANDARD(atanh),
                             STANDARD(erf),
                             STANDARD(erfc),
                             STANDARD(ceil),
                             STANDARD(floor),
                             STANDARD(round),
                             STANDARD(trunc),
                             STANDARD(isfinite),
                             STANDARD(real),
                             STANDARD(imag),
                             AGAINST(conj, a),
                             AGAINST(rsqrt, 1 / std::sqrt(a)),
                             AGAINST(exp10, std::pow(10.0L, a)),
                             AGAINST(sign, a > 0   ? 1
                                           : a < 0 ? -1
                                                   : a),
                             {"pow", element_pow(x, 1.5).as_tree(), [](Exact a) { return std::pow(a, 1.5L); }}},
                            16);
}

// Each takes several built-in functions of up to 6 ulps.
BOOST_AUTO_TEST_CASE_TEMPLATE(complex_functions_on_both_sides_of_their_cuts, Real, real_types) {
  using Exact = exact;
  using T = std::complex<Real>;
  std::vector<T> points;
  for (const complex point :
       {complex(2, 0), {0, 2}, {0.5, 0}, {0, 0.5}, {0.6, 0.8}, {3, 1.25}, {1e-20, 3e-21}, {1, 1e-5}}) {
    for (const complex turned : {point, -point, std::conj(point), -std::conj(point)}) points.emplace_back(turned);
  }
  const vector<T> x = on_device(points);
  check_functions<T, Exact>(
      points,
      {STANDARD(abs),
       STANDARD(conj),
       STANDARD(real),
       STANDARD(imag),
       STANDARD(sqrt),
       STANDARD(exp),
       STANDARD(log),
       STANDARD(log10),
       STANDARD(sin),
       STANDARD(cos),
       STANDARD(tan),
       STANDARD(asin),
       STANDARD(acos),
       STANDARD(atan),
       STANDARD(sinh),
       STANDARD(cosh),
       STANDARD(tanh),
       STANDARD(asinh),
       STANDARD(acosh),
       STANDARD(atanh),
       AGAINST(rsqrt, 1.0L / std::sqrt(a)),
       AGAINST(log2, std::log(a) / std::log(2.0L)),
       AGAINST(exp2, std::exp(a * std::log(2.0L))),
       AGAINST(exp10, std::exp(a * std::log(10.0L))),
       AGAINST(sign, a / std::abs(a)),
       AGAINST(isfinite, std::isfinite(std::abs(a))),
       {"cube", element_pow(x, 3).as_tree(), [](Exact a) { return a * a * a; }},
       {"pow", element_pow(T(2, 1), x).as_tree(), [](Exact a) { return std::pow(Exact(2, 1), a); }}},
      16);
}

BOOST_AUTO_TEST_CASE(complex_functions_at_the_ends_of_the_range) {
  using Exact = exact;
  const double huge = std::numeric_limits<double>::max(), tiny = std::numeric_limits<double>::min();
  const std::vector<complex> points{{huge, huge}, {-huge, 1}, {1, -huge}, {1e200, -1e200}, {tiny, tiny}, {-tiny, 0}};
  const vector<complex> x = on_device(points);
  check_functions<complex, Exact>(
      points,
      {STANDARD(abs),
       STANDARD(sqrt),
       STANDARD(log),
       STANDARD(tanh),
       STANDARD(asin),
       STANDARD(acos),
       STANDARD(asinh),
       STANDARD(acosh),
       STANDARD(atanh),
       AGAINST(sign, a / std::abs(a)),
       {"quotient", element_div(element_conj(x), x).as_tree(), [](Exact a) { return std::conj(a) / a; }}},
      16);
}

BOOST_AUTO_TEST_CASE(complex_powers_overflow_only_in_the_parts_that_do) {
  const vector<complex> x = on_device<complex>({{2000, 0}, {1024.25, 1.125}});
  const auto powers = evaluate_together<complex>({element_exp2(x).as_tree(), element_exp10(x).as_tree()});
  for (const auto& power : powers) BOOST_TEST(power[0] == complex(infinity, 0));
  BOOST_TEST(near(powers[0][1], std::polar(std::exp2(1024.25L), 1.125L * std::log(2.0L)), 16));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(moduli_of_every_size, Real, real_types) {
  using limits = std::numeric_limits<Real>;
  std::vector<std::complex<Real>> points;
  for (int exponent = limits::min_exponent; exponent < limits::max_exponent - 3; ++exponent) {
    for (const Real other : {Real(0), Real(1e-5), Real(-4.1)})
      points.emplace_back(std::ldexp(Real(3.3), exponent), std::ldexp(other, exponent));
  }
  const size_t finite = points.size();
  points.insert(points.end(),
                {{limits::quiet_NaN(), -limits::infinity()}, {limits::max(), limits::max()}, {1, limits::quiet_NaN()}});
  const auto moduli = entries_of(element_abs(on_device(points)));
  for (size_t i = 0; i < finite; ++i) BOOST_TEST(near(moduli[i], std::abs(exact(points[i])), 4));
  BOOST_TEST((std::isinf(moduli[finite]) && std::isinf(moduli[finite + 1]) && std::isnan(moduli[finite + 2])));
}

// A CPU interrupts its loop for these functions, and takes eight entries at a time.
BOOST_AUTO_TEST_CASE(nested_functions_have_the_same_bits_in_every_kernel) {
  const auto formula = [](const auto& x) { return element_pow(2 + element_sin(x), element_exp(-x)) - element_log(x); };
  for (const size_t size : {1U, 7U, 8U, 133U, 1001U}) {
    const numbers host = tabulate(size, [](size_t i) { return 0.1 + 0.004 * static_cast<double>(i); });
    vector<double> x = on_device(host);
    const vector<double> one = scalar_vector<double>(1, 1);
    const numbers in_rows = entries_of(row_sum(formula(outer_prod(x, one))));
    scalar<double> largest;
    fuse(let(x) = formula(x), let(largest) = max(x));
    BOOST_TEST(holds(x, in_rows));
    BOOST_TEST(static_cast<double>(largest) == in_rows[0]);
    for (size_t i = 0; i < size; ++i) {
      const long double a = host[i];
      BOOST_TEST(std::abs(in_rows[i] - (std::pow(2 + std::sin(a), std::exp(-a)) - std::log(a))) < 1e-14L);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(extreme_entries_do_not_disturb_their_neighbours, T, real_types) {
  using limits = std::numeric_limits<T>;
  std::mt19937 random(1);
  const auto draw = [&](size_t /*position*/) {
    const T special[] = {0, 2, -3, limits::denorm_min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
    const int reach = random() % 4 == 0 ? limits::max_exponent : random() % 2 == 0 ? 60 : 4;
    const int exponent = std::uniform_int_distribution(-reach, reach)(random);
    return random() % 8 == 0 ? special[random() % std::size(special)]
                             : std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random), exponent);
  };
  const std::vector<T> a = tabulate(20000, draw), b = tabulate(a.size(), draw);
  const vector<T> x = on_device(a), y = on_device(b);
  const auto results = evaluate_together<T>(
      {element_sin(x).as_tree(), element_cos(x).as_tree(), element_tan(x).as_tree(), element_pow(x, y).as_tree()});
  for (size_t i = 0; i < a.size(); ++i) {
    const long double at = a[i], expected[] = {std::sin(at), std::cos(at), std::tan(at), std::pow(at, b[i])};
    for (size_t k = 0; k < results.size(); ++k) {
      if (!near(results[k][i], expected[k], 16)) BOOST_ERROR("function " << k << " of " << a[i] << " and " << b[i]);
    }
  }
}

BOOST_AUTO_TEST_CASE(squares_among_other_powers) {
  const vector<double> x = on_device(numbers{0.1, -3, 4, 0.7}), powers = on_device(numbers{2, 2, 0, 2});
  BOOST_TEST(holds(element_pow(x, powers), {0.1 * 0.1, 9, 1, 0.7 * 0.7}));
  BOOST_TEST(holds(element_pow(x, powers * 0 + 2), {0.1 * 0.1, 9, 16, 0.7 * 0.7}));
}

BOOST_AUTO_TEST_CASE(comparisons_and_choices) {
  const vector<double> x = on_device(numbers{1, 2, 3, not_a_number}), y = on_device(numbers{2, 2, 2, 2});
  const std::pair<scheduler::tree, numbers> cases[] = {
      {element_less(x, y).as_tree(), {1, 0, 0, 0}},
      {element_leq(x, 2).as_tree(), {1, 1, 0, 0}},
      {element_greater(2, x).as_tree(), {1, 0, 0, 0}},
      {element_geq(x, y[0]).as_tree(), {0, 1, 1, 0}},
      {element_neq(x, x).as_tree(), {0, 0, 0, 1}},
      {element_max(y, x).as_tree(), {2, 2, 3, not_a_number}},
      {element_min(x, y).as_tree(), {1, 2, 2, not_a_number}},
      {element_div(6, x).as_tree(), {6, 3, 2, not_a_number}},
      {(x + 1).as_tree(), {2, 3, 4, not_a_number}},
      {element_select(element_isfinite(x), x, -1).as_tree(), {1, 2, 3, -1}},
      {element_select(x - y, 7, 8).as_tree(), {7, 8, 7, 7}}};
  const auto results = evaluate_together<double>(tabulate(std::size(cases), [&](size_t k) { return cases[k].first; }));
  for (size_t k = 0; k < results.size(); ++k) BOOST_TEST(same(results[k], cases[k].second), "case " << k);
}

BOOST_AUTO_TEST_CASE(integers_neither_trap_nor_round_their_factors) {
  vector<int> x = on_device<int>({7, -7, INT_MIN, 2});
  const vector<int> y = on_device<int>({2, 2, -1, 0});
  const std::pair<scheduler::tree, std::vector<int>> cases[] = {
      {element_div(x, y).as_tree(), {3, -3, INT_MIN, 0}},
      {(x * 0.5).as_tree(), {3, -3, INT_MIN / 2, 1}},
      {(x / size_t{2}).as_tree(), {3, -3, INT_MIN / 2, 1}},
      {(x / scalar<unsigned>(7)).as_tree(), {1, -1, INT_MIN / 7, 0}},
      {element_less(x, 2.5).as_tree(), {0, 1, 1, 1}},
      {element_less(x, size_t{1} << 40U).as_tree(), {1, 1, 1, 1}},
      {element_pow(x, y).as_tree(), {49, 49, 0, 1}},
      {element_sign(x).as_tree(), {1, -1, -1, 1}},
      {element_floor(x).as_tree(), {7, -7, INT_MIN, 2}}};
  const auto results = evaluate_together<int>(tabulate(std::size(cases), [&](size_t k) { return cases[k].first; }));
  for (size_t k = 0; k < results.size(); ++k) BOOST_TEST(same(results[k], cases[k].second), "case " << k);
  BOOST_CHECK_THROW(x /= 0, std::domain_error);
  BOOST_CHECK_THROW(x[0] /= 0, std::domain_error);
  x[2] /= -1;
  x[3] = 1e30;
  BOOST_TEST(holds(x, {7, -7, INT_MIN, INT_MAX}));
}

BOOST_AUTO_TEST_CASE(assignment_converts_and_saturates) {
  const numbers host{-2.9, 300.5, infinity, not_a_number};
  const vector<double> x = on_device(host);
  vector<unsigned char> bytes = x, copied(4);
  copy(host, copied);
  BOOST_TEST(holds(bytes, {0, 255, 255, 0}));
  BOOST_TEST(holds(copied, {0, 255, 255, 0}));
  BOOST_TEST(holds(element_cast<long>(x), {-2, 300, LONG_MAX, 0}));
  vector<std::complex<float>> z = bytes;
  z += 1;
  BOOST_TEST(holds(z, {1, 256, 256, 1}));
  const matrix<short, column_major> A = on_device(host_matrix<float>{2, 2, {1.5, 2, -3.5, 4}});
  BOOST_TEST(holds(A, {1, 2, -3, 4}));
}

BOOST_AUTO_TEST_SUITE_END()
