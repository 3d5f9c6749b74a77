// Triangular solves and their schedules.
#include "danube/sparse/triangular_solve.hpp"

#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <stdexcept>
#include <string>

#include "common/sparse_references.hpp"
#include "danube/sparse/transpose.hpp"

namespace {

using namespace sparse_problems;
using namespace danube::linalg;
using numbers = std::vector<double>;

/// Makes both triangles of the matrix and of its transpose diagonally dominant, with any diagonal that a tag implies.
template <class T>
host_matrix<T> dominant(const host_matrix<T>& A) {
  const auto columns = transposed(A).rows;
  auto result = mapped(A, A, [&](auto& B, auto i, auto j, T value) {
    B(i, j) = value / static_cast<danube::real_t<T>>(2 * (A.rows[i].size() + columns[j].size()));
  });
  const auto diagonal = random_vector<T>(A.cols);
  for (std::size_t i = 0; i < A.cols; ++i) result(i, i) = T(2) + diagonal[i];
  return result;
}

template <class Tag, class T>
host_matrix<T> triangle(const host_matrix<T>& A) {
  return mapped(A, {A.cols, A.cols}, [](auto& B, auto i, auto j, T value) {
    if (i == j) B(i, j) = Tag::is_unit ? T(1) : value;
    if (Tag::is_lower ? j < i : j > i) B(i, j) = value;
  });
}

template <class Tag, class T>
void check_solves(const host_matrix<T>& host) {
  const auto A = uploaded(host);
  const auto b = random_vector<T>(host.cols, 5);
  const double bound = 4 * std::numeric_limits<danube::real_t<T>>::epsilon();
  const auto x = downloaded(solve(A, uploaded(b), Tag()));
  BOOST_TEST(relative_residual(triangle<Tag>(host), x, b) <= bound);
  BOOST_TEST(same_bits(downloaded(solve(A, uploaded(b), Tag())), x));
  BOOST_TEST(relative_residual(triangle<Tag>(transposed(host)), downloaded(solve(trans(A), uploaded(b), Tag())), b) <=
             bound);
}

danube::compressed_matrix<double> two_by_two() {
  host_matrix<double> host(2, 2);
  host.rows = {{{0, 2.0}, {1, 100.0}}, {{0, 1.0}, {1, 4.0}}};
  return uploaded(host);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(triangular_solve)

using element_types = boost::mpl::list<double, float, complex>;

BOOST_AUTO_TEST_CASE_TEMPLATE(every_tag_on_chains_grids_and_hubs, T, element_types) {
  for (const auto& pattern : {banded<T>(1, {}, symmetry::none), banded<T>(300, {1, 2}, symmetry::none),
                              diffusion<T>(20), scattered<T>(200, 200, 10, 90, 200), with_hubs<T>(3000, 3000)}) {
    const auto host = dominant(pattern);
    check_solves<lower_tag>(host);
    check_solves<upper_tag>(host);
    check_solves<unit_lower_tag>(host);
    check_solves<unit_upper_tag>(host);
  }
}

BOOST_AUTO_TEST_CASE(tags_have_names) {
  BOOST_TEST(lower_tag::name() == "lower");
  BOOST_TEST(upper_tag::name() == "upper");
  BOOST_TEST(unit_lower_tag::name() == "unit_lower");
  BOOST_TEST(unit_upper_tag::name() == "unit_upper");
}

BOOST_AUTO_TEST_CASE(works_in_a_view_and_follows_new_values) {
  auto A = two_by_two();
  auto x = uploaded(numbers{7, 2, 7, 9});
  inplace_solve(A, project(x, danube::slice(1, 2, 2)), lower_tag());
  BOOST_TEST(downloaded(x) == (numbers{7, 1, 7, 2}));

  const auto schedule = [&] { return danube::detail::schedule_of(*A.shared_storage(), A.to_csr(), true); };
  const auto before = schedule();
  A.set_values(uploaded(numbers{1, 100, 3, 2}));
  BOOST_TEST(downloaded(solve(A, uploaded(numbers{1, 9}), lower_tag())) == (numbers{1, 3}));
  BOOST_TEST((schedule() == before));
  A = uploaded(banded<double>(3, {}, symmetry::none));
  BOOST_TEST(downloaded(solve(A, uploaded(numbers{1, 2, 3}), lower_tag())) == (numbers{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(a_zero_on_the_diagonal_is_named) {
  const auto names_row_1 = [](const std::exception& error) {
    return std::string(error.what()).find("row 1 ") != std::string::npos;
  };
  auto A = two_by_two();
  auto x = uploaded(numbers{2, 9});
  BOOST_TEST(downloaded(solve(A, x, lower_tag())) == (numbers{1, 2}));
  A(1, 1) = 0;
  BOOST_CHECK_EXCEPTION(inplace_solve(A, x, lower_tag()), danube::zero_on_diagonal_exception, names_row_1);
  danube::copy(rows_of(A), A);
  BOOST_CHECK_EXCEPTION(inplace_solve(trans(A), x, upper_tag()), danube::zero_on_diagonal_exception, names_row_1);
  BOOST_TEST(downloaded(x) == (numbers{2, 9}));
  BOOST_TEST(downloaded(solve(A, x, unit_lower_tag())) == (numbers{2, 7}));
}

BOOST_AUTO_TEST_CASE(shapes_are_checked) {
  using matrix = danube::compressed_matrix<double>;
  danube::vector<double> x(3);
  BOOST_CHECK_THROW(inplace_solve(two_by_two(), x, lower_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_solve(matrix(3, 4), x, unit_lower_tag()), std::invalid_argument);
  BOOST_TEST(solve(matrix(), danube::vector<double>(), upper_tag()).empty());
  BOOST_TEST(downloaded(solve(matrix(2, 2), uploaded(numbers{1, 2}), unit_upper_tag())) == (numbers{1, 2}));
}

BOOST_AUTO_TEST_CASE(many_wide_and_narrow_levels) {
  // Each row depends on two of the level before it, and the last one on all.
  std::vector<std::size_t> starts{0};
  for (std::size_t level = 0; level < 60; ++level) starts.push_back(starts.back() + (level % 7 < 2 ? 3 : 1500));
  for (std::size_t level = 0; level < 5000; ++level) starts.push_back(starts.back() + 1);
  host_matrix<double> A(starts.back(), starts.back());
  for (std::size_t level = 1; level + 1 < starts.size(); ++level) {
    const std::size_t first = starts[level - 1], width = starts[level] - first;
    for (std::size_t i = starts[level]; i < starts[level + 1]; ++i)
      A(i, first + i % width) = A(i, first + 7 * i % width) = 1;
  }
  for (std::size_t j = 0; j < A.cols; ++j) A(A.cols - 1, j) = 1;
  check_solves<lower_tag>(dominant(A));
  check_solves<unit_upper_tag>(dominant(transposed(A)));
}

BOOST_AUTO_TEST_CASE(the_device_finds_the_levels_of_the_host) {
  using namespace danube::detail;
  const auto device = danube::device_specific::profile_of({});
  for (const auto& pattern : {banded<double>(1, {}, symmetry::none), diffusion<double>(40),
                              scattered<double>(200, 200, 10, 90, 200), with_hubs<double>(3000, 3000)}) {
    const csr_arrays A = uploaded(pattern).to_csr();
    for (const bool lower : {true, false}) {
      const row_levels expected = host_level_search(A, lower).by_levels(device.group_size);
      const std::size_t count = expected.widths.size();
      const row_levels found = levels_on_device(A, lower, count).value();
      BOOST_TEST(found.widths == expected.widths);
      BOOST_TEST(found.team_shifts == expected.team_shifts);
      BOOST_TEST(read_array<cl_uint>(found.rows, 3 * A.rows) == read_array<cl_uint>(expected.rows, 3 * A.rows));
      BOOST_TEST(levels_on_device(A, lower, count + 50).value().widths == expected.widths);
      BOOST_TEST((count == 1 || !levels_on_device(A, lower, count - 1)));
    }
  }
  // The device gives up on the smaller grid.
  for (const std::size_t side : {300U, 360U})
    BOOST_TEST(levels_of(uploaded(diffusion<double>(side)).to_csr(), true).widths.size() == 2 * side - 1);
}

BOOST_AUTO_TEST_CASE(narrow_levels_share_a_step) {
  const auto steps = [](const host_matrix<double>& host) {
    return danube::detail::level_schedule(uploaded(host).to_csr(), true).steps();
  };
  // Two wide levels, and then a chain.
  host_matrix<double> A(4100, 4100);
  for (std::size_t i = 2000; i < 4100; ++i) A(i, i < 4000 ? i - 2000 : i - 1) = 1;
  BOOST_TEST(steps(A) == (danube::device_specific::profile_of({}).is_cpu() ? 1U : 3U));
  BOOST_TEST(steps(diffusion<double>(20)) == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
