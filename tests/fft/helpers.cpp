#include <boost/test/unit_test.hpp>
#include <stdexcept>
#include <vector>

#include "danube/fft/fft.hpp"
#include "fft/accuracy.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(helpers)

BOOST_AUTO_TEST_CASE(convolution_by_sums_by_transforms_and_by_padded_transforms) {
  for (const size_t n : {1U, 37U, 128U, 67U}) {
    const std::vector<complex> a = noise<complex>(n, 1), b = noise<complex>(n, 2);
    const std::vector<exact> expected = tabulate(n, [&](size_t i) {
      exact sum;
      for (size_t j = 0; j < n; ++j) sum += exact(a[(i + n - j) % n]) * exact(b[j]);
      return sum;
    });
    vector<complex> x = on_device(a), y = on_device(b), z;
    convolve(x, y, z);
    BOOST_TEST(agrees(entries_of(z), expected, 4));
    BOOST_TEST(holds(x, a));
    convolve_i(x, y, y);
    BOOST_TEST(holds(y, entries_of(z)));
  }
}

BOOST_AUTO_TEST_CASE(products_of_pairs) {
  vector<double> a = on_device(numbers{1, 2, 3, 4}), b = on_device(numbers{0, 1, 2, 0}), c, longer(6);
  convolve(a, b, c);
  BOOST_TEST(holds(c, {4, 9, -2, 7}));
  multiply_complex(a, b, a);
  BOOST_TEST(holds(a, {-2, 1, 6, 8}));
  normalize(a);
  BOOST_TEST(holds(a, {-1, 0.5, 3, 4}));
  BOOST_CHECK_THROW(convolve(a, longer, c), std::invalid_argument);
  BOOST_CHECK_THROW(multiply_complex(a, b, longer), std::invalid_argument);
  BOOST_CHECK_THROW(convolve(a, vector<double>(4, other_context()), c), std::invalid_argument);
  BOOST_CHECK_THROW(normalize(project(a, range(0, 3))), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(between_real_and_complex) {
  vector<double> x = on_device(numbers{1, 2, 3, 4, 5, 6, 7}), parts;
  vector<complex> z;
  real_to_complex(x, z, 2);
  BOOST_TEST(holds(z, {1, 2}));
  complex_to_real(z, parts, 2);
  BOOST_TEST(holds(parts, {1, 2}));
  real_to_complex(x, x, 3);
  BOOST_TEST(holds(x, {1, 0, 2, 0, 3, 0, 7}));
  complex_to_real(x, x, 3);
  BOOST_CHECK_THROW(real_to_complex(x, x, 4), std::out_of_range);
  BOOST_CHECK_THROW(complex_to_real(x, parts, 3), std::out_of_range);
  BOOST_TEST(holds(x, {1, 2, 3, 0, 3, 0, 7}));
}

BOOST_AUTO_TEST_CASE(reversal) {
  vector<double> x = on_device(numbers{1, 2, 3, 4, 5});
  reverse(x);
  BOOST_TEST(holds(x, {5, 4, 3, 2, 1}));
  reverse(project(x, slice(1, 2, 2)));
  BOOST_TEST(holds(x, {5, 2, 3, 4, 1}));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(transposes_of_pairs, Layout, layouts) {
  matrix<double, Layout> A = on_device<Layout>(host_matrix<>{2, 6, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}}), B;
  const numbers expected{1, 2, 7, 8, 3, 4, 9, 10, 5, 6, 11, 12};
  transpose(A, B);
  BOOST_TEST((B.size1() == 3 && holds(B, expected)));
  BOOST_CHECK_THROW(transpose(A, A), std::invalid_argument);
  BOOST_CHECK_THROW(transpose(project(A, range(0, 2), range(0, 6))), std::invalid_argument);
  transpose(A);
  BOOST_TEST((A.size1() == 3 && holds(A, expected)));
  transpose(project(A, range(1, 3), range(0, 4)));
  BOOST_TEST(holds(A, {1, 2, 7, 8, 3, 4, 5, 6, 9, 10, 11, 12}));
}

BOOST_AUTO_TEST_SUITE_END()
