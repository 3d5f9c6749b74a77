#include <boost/test/unit_test.hpp>
#include <cmath>
#include <initializer_list>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "common/dense.hpp"
#include "danube/device_specific/repeated_statements.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

namespace {

/// Runs the statements, which must be small enough for one group, and counts their kernels.
size_t launches(std::initializer_list<scheduler::assignment> statements) {
  device_specific::recording notes;
  device_specific::execute(statements.begin(), statements.size(), nullptr, &notes);
  BOOST_TEST(notes.is_complete);
  return notes.launches.size();
}

struct operands {
  vector<double> x = on_device(numbers{1, 2, 3}), y = on_device(numbers{4, 5, 6}), z{3};
  scalar<double> s = 2, t = 0;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(fusion)

BOOST_FIXTURE_TEST_CASE(an_element_wise_expression_is_one_launch, operands) {
  const auto A = on_device(host_matrix<>{2, 3, {1, 2, 3, 4, 5, 6}});
  matrix<double, column_major> B(3, 2);
  BOOST_TEST(launches({let(z) = element_prod(x - y, row(A, 1)) / (s * s) + element_fabs(-x)}) == 1U);
  BOOST_TEST(holds(z, {-2, -1.75, -1.5}));
  BOOST_TEST(launches({let(B) += trans(A + A) - s * outer_prod(x, project(y, slice(0, 2, 2)))}) == 1U);
  BOOST_TEST(holds(B, {-6, -4, -12, -14, -18, -24}));
}

BOOST_FIXTURE_TEST_CASE(updates_and_their_reductions_are_one_launch, operands) {
  BOOST_TEST(launches({let(x) += s * y, let(y) -= x, let(t) = inner_prod(x, y), let(s) = t / s + sum(x)}) == 1U);
  BOOST_TEST(holds(y, {-5, -7, -9}));
  BOOST_TEST((t == -264 && s == -96));
}

BOOST_FIXTURE_TEST_CASE(a_scalar_is_seen_by_later_statements_only, operands) {
  BOOST_TEST(launches({let(z) = s * x, let(s) = s + 1, let(x) *= s, let(t) = s, let(s) = 0}) == 1U);
  BOOST_TEST(holds(z, {2, 4, 6}));
  BOOST_TEST(holds(x, {3, 6, 9}));
  BOOST_TEST((t == 3 && s == 0));
}

BOOST_FIXTURE_TEST_CASE(a_reduction_ends_its_kernel_for_those_who_use_it, operands) {
  BOOST_TEST(launches({let(s) = sum(x), let(x) *= s, let(t) = max(x)}) == 2U);
  BOOST_TEST(t == 18);
  BOOST_TEST(launches({let(x) /= min(x)}) == 2U);
  BOOST_TEST(holds(x, {1, 2, 3}));
}

BOOST_FIXTURE_TEST_CASE(only_real_overlap_costs_a_launch, operands) {
  const auto part = [](const vector<double>& of, size_t first, size_t last) { return project(of, range(first, last)); };
  BOOST_TEST(launches({let(part(x, 0, 1)) += part(x, 2, 3), let(part(x, 1, 2)) += part(x, 0, 1)}) == 1U);
  BOOST_TEST(holds(x, {4, 6, 3}));
  BOOST_TEST(launches({let(part(y, 1, 3)) += part(y, 0, 2)}) == 2U);
  BOOST_TEST(holds(y, {4, 9, 11}));
}

BOOST_FIXTURE_TEST_CASE(a_scalar_may_lie_inside_a_vector, operands) {
  scalar<double> middle(x.handle(), 1);
  fuse(let(x) *= middle, let(middle) += sum(x), let(y) = x - middle);
  BOOST_TEST(holds(y, {-14, 0, -10}));
}

BOOST_FIXTURE_TEST_CASE(statements_may_differ_in_size_type_and_context, operands) {
  vector<int> whole(2, main_memory());
  vector<double> there(1, other_context()), none;
  fuse(let(x) += y, let(whole) = project(x, range(1, 3)), let(none) *= 2, let(there) += 1, let(z) = x * sum(whole));
  BOOST_TEST(holds(there, {1}));
  BOOST_TEST(holds(z, {80, 112, 144}));
}

BOOST_FIXTURE_TEST_CASE(a_reduction_read_too_early_is_refused, operands) {
  BOOST_CHECK_THROW(fuse(let(x) += y, let(z) = 2 * sum(x) * y), std::logic_error);
  BOOST_TEST(holds(x, {1, 2, 3}));
  fuse(let(x) += y, let(z) = 2 * sum(y) * x);
  BOOST_TEST(holds(z, {150, 210, 270}));
}

BOOST_FIXTURE_TEST_CASE(huge_expressions_are_split, operands) {
  std::vector<vector<double>> terms;
  auto total = x + y;
  auto norms = s + t;
  for (int k = 1; k <= 500; ++k) {
    total = total + k * terms.emplace_back(x);
    if (k <= 30) norms = norms + norm_2(project(terms.back(), range(1, 2)));
  }
  x = total;
  BOOST_TEST(holds(x, {125255, 250507, 375759}));
  BOOST_TEST(norms == 62);
}

BOOST_FIXTURE_TEST_CASE(repeated_statements_stop_when_their_guard_is_zero, operands) {
  s = 3;
  device_specific::repeated_statements steps(s.as_tree());
  steps.add(let(x) += y).add(let(t) = sum(x)).add(let(z) += t * y).add(let(s) -= 1);
  for (int k = 0; k < 5; ++k) steps.run();
  BOOST_TEST(holds(x, {13, 17, 21}));
  BOOST_TEST(holds(z, {432, 540, 648}));
  BOOST_TEST(s == 0);
}

BOOST_AUTO_TEST_SUITE_END()
