// Every statement here runs at least four times: it is planned twice, and then repeated.
#include <boost/test/unit_test.hpp>
#include <complex>
#include <cstddef>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(known_launches)

BOOST_AUTO_TEST_CASE(a_repeated_statement_takes_new_numbers_and_buffers) {
  for (const double a : {1, 2, 3, 4, 5}) {
    const auto x = on_device(numbers{a, 1}), y = on_device(numbers{2, a});
    const scalar<double> s = 10 * a;
    vector<double> z(2);
    z = a * x - y * (a + 1) + s * x;
    BOOST_TEST(holds(z, {11 * a * a - 2 * (a + 1), 11 * a - a * (a + 1)}));
  }
}

BOOST_AUTO_TEST_CASE(constants_of_different_sizes_keep_their_places) {
  using complex = std::complex<double>;
  const vector<float> x = scalar_vector<float>(2, 1);
  vector<complex> z(2);
  for (const float a : {1.F, 2.F, 3.F, 4.F, 5.F}) {
    z = element_cast<complex>(a * x) * complex(a, 1) + element_cast<complex>(x * (a + 1)) * double{a};
    BOOST_TEST(complex(z[1]) == complex(a * a + (a + 1) * a, a));
  }
}

BOOST_AUTO_TEST_CASE(statements_that_differ_only_in_their_aliasing_are_told_apart) {
  const range head(0, 3), tail(1, 4);
  for (int source = 0; source < 10; ++source) {
    vector<double> x = on_device(numbers{1, 2, 3, 4}), y = on_device(numbers{1, 2, 3, 4});
    project(x, tail) = project(source < 5 ? y : x, head) + project(y, tail);
    BOOST_TEST(holds(x, {1, 3, 5, 7}));
  }
}

BOOST_AUTO_TEST_CASE(views_of_other_places_and_sizes_are_told_apart) {
  const auto x = on_device(numbers{0, 1, 2, 3, 4, 5, 6, 7});
  for (const slice& part : {slice(0, 2, 2), slice(1, 2, 2), slice(1, 3, 2), slice(1, 3, 3)}) {
    for (int run = 0; run < 4; ++run) {
      vector<double> y(part.size());
      y = -project(x, part);
      BOOST_TEST(y[part.size() - 1] == -static_cast<double>(part.start() + part.stride() * (part.size() - 1)));
    }
  }
}

BOOST_AUTO_TEST_CASE(wrapped_memory_may_overlap_where_the_last_operands_did_not) {
  constexpr std::size_t n = 5000;
  numbers host(2 * n, 1);
  for (const std::size_t shift : {n, n, n, n, std::size_t{1}}) {
    host.assign(2 * n, 1);
    vector<double> from(host.data(), MAIN_MEMORY, n), to(host.data() + shift, MAIN_MEMORY, n);
    to = 2.0 * from;
    BOOST_TEST(host[shift + n - 1] == 2);
  }
}

BOOST_AUTO_TEST_CASE(a_statement_is_repeated_in_the_context_of_its_operands) {
  for (const long id : {0L, 71L}) {
    const vector<double> x = scalar_vector<double>(3, 2, context(ocl::get_context(id)));
    for (int run = 0; run < 4; ++run) BOOST_TEST(holds(vector<double>(x + x), {4, 4, 4}));
  }
}

BOOST_AUTO_TEST_SUITE_END()
