#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <stdexcept>
#include <string>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(scalars)

BOOST_AUTO_TEST_CASE_TEMPLATE(hold_a_value_of_each_type, T, element_types) {
  static_assert(std::is_same_v<typename vector<T>::value_type::value_type, T>);
  const scalar<T> unset, three = T(3);
  scalar<T> copied = three;
  BOOST_TEST((unset == T(0) && copied == T(3)));
  copied = T(5);
  BOOST_TEST((three == T(3) && copied != three));
  copied = unset;
  BOOST_TEST((copied == T(0)));
}

BOOST_AUTO_TEST_CASE(mix_with_entries_reductions_and_numbers) {
  vector<double> x = on_device(numbers{3, -4});
  const vector<double>& fixed = x;
  scalar<double> s = 2, t = norm_2(x);
  const double cases[][2] = {{s + t, 7},
                             {1 - s, -1},
                             {s * x[0], 6},
                             {fixed(1) / s, -2},
                             {-s, -2},
                             {-norm_2(x), -5},
                             {-x[1], 4},
                             {norm_2(x) / s + 0.5f, 3},
                             {inner_prod(x, x) / norm_2(x), 5},
                             {x[0] * x[1] + norm_1(x), -5},
                             {std::fabs(s - t), 3},
                             {std::fabs(x[1]), 4},
                             {std::abs(sum(x)), 1},
                             {std::sqrt(inner_prod(x, x)), 5},
                             {std::pow(s, 3), 8},
                             {std::max(s, t), 5},
                             {std::max<double>(norm_1(x), t), 7},
                             {std::max(std::fabs(x[0]), std::fabs(s)), 3},
                             {s < t ? norm_1(x) : 0.0, 7},
                             {x[0] > s ? x[1] : 1.0, -4},
                             {norm_inf(x) == 4 ? s : t, 2}};
  for (size_t i = 0; i < std::size(cases); ++i) BOOST_TEST(cases[i][0] == cases[i][1], "case " << i);

  double host = 1;
  host += s;
  host *= norm_2(x);
  host -= x[0];
  BOOST_TEST(host == 12);
  s += t;
  s -= x[0];
  s *= 3;
  s /= norm_inf(x);
  BOOST_TEST(s == 3);
  x[0] = s + 1;
  x[1] *= t;
  x(1) += x[0];
  x(1) /= 2;
  x[0] -= sum(x);
  BOOST_TEST(holds(x, {8, -8}));
}

BOOST_AUTO_TEST_CASE(complex_values_mix_with_host_numbers) {
  const complex i(0, 1);
  vector<complex> x = on_device<complex>({{3, 0}, {0, 4}});
  const scalar<complex> s = i;
  complex z = 1;
  z += inner_prod(x, x);
  z -= x[1];
  z *= s;
  z /= scalar<double>(2);
  BOOST_TEST(z == complex(2, 13));
  BOOST_TEST((i * norm_2(x) == complex(0, 5) && -x[1] == -4.0 * i && s * i == -1 && x[0] != s));
  x[0] *= i;
  BOOST_TEST(holds(x, {{0, 3}, {0, 4}}));
}

BOOST_AUTO_TEST_CASE(results_have_the_documented_types) {
  const vector<float> x;
  const scalar<double> s;
  using std::is_same_v;
  static_assert(is_same_v<decltype(2.0 * x * s)::cpu_value_type, float>);
  static_assert(is_same_v<decltype(complex(1, 1) * x)::cpu_value_type, std::complex<float>>);
  static_assert(is_same_v<decltype(scalar<float>() * s)::cpu_value_type, double>);
  static_assert(is_same_v<decltype(2 * norm_2(x)), float>);
  static_assert(is_same_v<decltype(norm_2(vector<complex>()))::value_type, double>);
  BOOST_TEST(scalar<int>(scalar<double>(-2.75)) == -2);
}

BOOST_AUTO_TEST_CASE(print_and_parse_as_numbers) {
  const vector<double> x = on_device(numbers{3, -4});
  scalar<char> small;
  std::istringstream in("65");
  in >> small;
  std::ostringstream out;
  out << small << ' ' << x[1] << ' ' << norm_2(x) << ' ' << scalar<complex>(complex(1, 2));
  BOOST_TEST(out.str() == "65 -4 5 (1,2)");
  char text[32];
  std::snprintf(text, sizeof text, "%g %d", static_cast<double>(norm_2(x)), static_cast<int>(small));
  BOOST_TEST(std::string(text) == "5 65");
}

BOOST_AUTO_TEST_CASE(swap_in_every_spelling) {
  scalar<double> a = 1, b = 2;
  linalg::swap(a, b);
  BOOST_TEST((a == 2 && b == 1));
  swap(a, b);
  BOOST_TEST((a == 1 && b == 2));
  std::swap(a, b);
  BOOST_TEST((a == 2 && b == 1));
}

BOOST_AUTO_TEST_CASE(follow_their_context) {
  scalar<double> there(4, other_context()), unset;
  unset = there;
  BOOST_TEST((traits::context(unset) == other_context()));
  there = scalar<double>();
  BOOST_TEST((there == 0 && there.context() == other_context()));
  BOOST_CHECK_THROW(there += scalar<double>(1), std::invalid_argument);
  switch_memory_context(unset, main_memory());
  BOOST_TEST(*host_based::detail::extract_raw_pointer<double>(unset) == 4);
}

BOOST_AUTO_TEST_CASE(wrap_a_buffer) {
  const vector<double> x = on_device(numbers{1, 2});
  scalar<double> first(x.handle().opencl_handle().get(), 1);
  first += 6;
  BOOST_TEST(holds(x, {7, 2}));
  BOOST_CHECK_THROW(scalar<double>(x.handle(), 2), std::out_of_range);
}

BOOST_AUTO_TEST_SUITE_END()
