// Whatever parameters pass validation, and so may come from a stored profile, give the right product.
#include <boost/test/unit_test.hpp>

#include "common/dense.hpp"
#include "common/seeds.hpp"
#include "danube/device_specific/templates/profiles.hpp"

namespace {

using namespace dense_test;
using namespace danube::device_specific;

template_parameters any_valid(expression_type kind, danube::element_type type, seeded::dice& random) {
  const auto any = [&] { return random.one_of({1U, 1U, 2U, 2U, 3U, 4U, 4U, 6U, 8U, 8U, 16U, 32U, 64U, 1000U}); };
  for (;;) {
    const template_parameters given{any(),
                                    any(),
                                    any(),
                                    any(),
                                    any(),
                                    any(),
                                    fetching_policy_type(random.below(3)),
                                    any(),
                                    random.one_of({0U, 4U, 8U}),
                                    any()};
    if (reason_to_refuse(danube::ocl::current_device(), kind, type, given) == nullptr) return given;
  }
}

template <class T>
void check_product(unsigned seed) {
  seeded::dice random(seed);
  const auto any_layout = [&](const host_matrix<T>& values) {
    danube::matrix_base<T> A(values.rows, values.cols, random.one_in(2));
    danube::copy(values, A);
    return A;
  };
  const size_t unit = random.one_of({1U, 16U}), rows = unit * random.between(1, 80 / unit);
  const size_t cols = unit * random.between(1, 80 / unit), depth = unit * random.between(1, 200 / unit);
  const host_matrix<T> a = sample_matrix<T>(rows, depth, seed), b = sample_matrix<T>(depth, cols, seed + 1);
  const auto A = any_layout(a), B = any_layout(b), C = any_layout(sample_matrix<T>(rows, cols, seed));

  constexpr danube::element_type type = danube::element_type_of<T>();
  auto product = danube::detail::planned_product(C.as_view(), {type, 1}, A.as_view(), B.as_view(), {}, nullptr, {});
  const template_parameters given = any_valid(product.kind(), type, random);
  product.run(given);
  const auto expected = tabulate(rows, cols, [&](size_t i, size_t j) {
    T total = 0;
    for (size_t k = 0; k < depth; ++k) total = T(total + a(i, k) * b(k, j));
    return total;
  });
  BOOST_TEST_CONTEXT("seed " << seed << ", " << stored_profile::line(opencl_name(type), given)) {
    BOOST_TEST(holds(C, expected));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(random_parameters)

BOOST_AUTO_TEST_CASE(valid_ones_give_the_right_product) {
  constexpr void (*checks[])(unsigned) = {check_product<double>, check_product<std::complex<float>>,
                                          check_product<float>, check_product<short>};
  for (const unsigned seed : seeded::seeds(2)) checks[seed % 4](seed);
}

BOOST_AUTO_TEST_SUITE_END()
