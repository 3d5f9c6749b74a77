#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <utility>
#include <vector>

#include "common/dense.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

BOOST_AUTO_TEST_SUITE(vectors)

BOOST_AUTO_TEST_CASE(start_as_zeros_in_used_memory) {
  BOOST_TEST(holds(on_device(numbers{1, 2, 3}), {1, 2, 3}));
  const vector<double, 16> x(3);
  BOOST_TEST(holds(x, {0, 0, 0}));
  BOOST_TEST((x.internal_size() >= 3 && x.start() == 0 && x.stride() == 1 && !x.empty()));
  BOOST_TEST(holds(vector_base<double>(2), {0, 0}));
  BOOST_CHECK_THROW(vector<double>(SIZE_MAX / 4), memory_exception);
  BOOST_CHECK_THROW(x[3], std::out_of_range);
}

BOOST_AUTO_TEST_CASE(initializers_fill_and_choose_the_context) {
  vector<double> x = unit_vector<double>(3, 1, main_memory());
  BOOST_TEST(holds(x, {0, 1, 0}));
  x = scalar_vector<double>(3, 2.5);
  BOOST_TEST(holds(x, {2.5, 2.5, 2.5}));
  project(x, range(1, 3)) = zero_vector<double>(2);
  BOOST_TEST(holds(x, {2.5, 0, 0}));
  BOOST_TEST(x.memory_domain() == MAIN_MEMORY);
  BOOST_CHECK_THROW(unit_vector<double>(3, 3), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(wrap_host_memory) {
  numbers host{1, 2, 3, 4, 5};
  vector<double> odd(host.data(), MAIN_MEMORY, 2, 1, 2);
  odd *= 10;
  BOOST_TEST(same(host, {1, 20, 3, 40, 5}));
  host[1] = 7;
  BOOST_TEST(sum(odd) == 47);
  odd = on_device(numbers{8, 9});
  odd.resize(3);
  odd[0] = -1;
  BOOST_TEST(same(host, {1, 8, 3, 9, 5}));
  BOOST_TEST(holds(odd, {-1, 9, 0}));

  vector<double> front(host.data(), MAIN_MEMORY, 4), back(host.data() + 1, MAIN_MEMORY, 4);
  back += front;
  BOOST_TEST(same(host, {1, 9, 11, 12, 14}));
  BOOST_CHECK_THROW(vector<double>(host.data(), CUDA_MEMORY, 1), cuda_not_available_exception);
  BOOST_CHECK_THROW(vector<double>(host.data(), OPENCL_MEMORY, 1), memory_exception);
}

BOOST_AUTO_TEST_CASE(wrap_and_retain_a_buffer) {
  numbers host{1, 2, 3, 4};
  auto buffer = ocl::current_context().create_memory(CL_MEM_READ_WRITE, host);
  vector<double> all(buffer.get(), 4), even(buffer, 2, 0, 2);
  const vector_base<double> last(buffer.get(), 1, 3), middle(all.handle(), 2, 1, 1);
  BOOST_CHECK_THROW(vector<double>(buffer.get(), 5), std::out_of_range);
  BOOST_CHECK_THROW(vector<double>(buffer.get(), 3, 0, SIZE_MAX / 2 + 1), std::out_of_range);
  buffer = {};
  even *= 10;
  BOOST_TEST(holds(all, {10, 2, 30, 4}));
  BOOST_TEST(holds(last, {4}));
  BOOST_TEST(holds(middle, {2, 30}));
}

BOOST_AUTO_TEST_CASE(refuse_a_replaced_buffer_that_is_too_short) {
  vector<double> x(1000), y(1000);
  backend::memory_create(x.handle(), 8, x.context());
  BOOST_CHECK_THROW(x = 2 * y, std::out_of_range);
  BOOST_CHECK_THROW(y = 2 * x, std::out_of_range);
}

BOOST_AUTO_TEST_CASE(a_long_range_is_cleared_alone) {
  vector<double> x = scalar_vector<double>(200003, 1);
  project(x, range(1, 200001)).clear();
  BOOST_TEST(holds(x, tabulate(200003, [](size_t i) { return i == 0 || i > 200000 ? 1.0 : 0.0; })));
}

BOOST_AUTO_TEST_CASE(resize_and_clear) {
  vector<double> x = on_device(numbers{1, 2, 3});
  x.resize(5);
  BOOST_TEST(holds(x, {1, 2, 3, 0, 0}));
  x.resize(2, other_context());
  BOOST_TEST(holds(x, {1, 2}));
  x.resize(2, false);
  BOOST_TEST(holds(x, {0, 0}));
  x.resize(0);
  BOOST_TEST((x.empty() && x.context() == other_context()));
  x = on_device(numbers{1, 2, 3});
  project(x, slice(0, 2, 2)).clear();
  BOOST_TEST(holds(x, {0, 2, 0}));
  x.clear();
  BOOST_TEST(holds(x, {0, 0, 0}));
}

BOOST_AUTO_TEST_CASE(results_live_where_their_operands_do) {
  for (const context& ctx : {main_memory(), other_context()}) {
    vector<double> x = on_device(numbers{3, 4}, ctx), y = x + x, copied = x, assigned;
    copied += x;
    assigned = x;
    const scalar<double> length = norm_2(x);
    for (const context& found : {y.context(), copied.context(), assigned.context(), length.context()}) {
      BOOST_TEST((found == ctx));
    }
    switch_memory_context(y, context());
    BOOST_TEST((traits::context(y) == context() && length == 5));
    BOOST_TEST(holds(y, {6, 8}));
  }
  BOOST_CHECK_THROW(vector<double>(2) + vector<double>(2, other_context()), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(ranges_and_slices_nest_and_write_through) {
  vector<double> x = on_device(tabulate(12, [](size_t i) { return static_cast<double>(i); }));
  vector_slice<vector<double>> odd(x, slice(1, 2, 6));
  const vector_range<vector_slice<vector<double>>> inner(odd, range(1, 5));
  BOOST_TEST(holds(inner, {3, 5, 7, 9}));
  vector_slice<vector<double>> deepest = project(project(odd, range(1, 5)), slice(1, 2, 2)), alias = deepest;
  BOOST_TEST((deepest.start() == 5 && deepest.stride() == 4 && deepest[1] == 9));
  alias *= 10;
  project(x, range(0, 2)) = deepest;
  project(x, range(10, 12)) = project(std::as_const(x), range(2, 4));
  BOOST_TEST(holds(x, {50, 90, 2, 3, 4, 50, 6, 7, 8, 90, 2, 3}));

  vector<double> own = deepest;
  own.clear();
  BOOST_TEST(holds(deepest, {50, 90}));
  BOOST_TEST(holds(project(x, slice(2, 0, 3)), {2, 2, 2}));
  BOOST_TEST(project(odd, range(6, 6)).empty());
  BOOST_CHECK_THROW(project(x, slice(2, 0, 2)) = own, std::invalid_argument);
  BOOST_CHECK_THROW(project(x, range(0, 0)) = own, std::invalid_argument);
  BOOST_CHECK_THROW(project(odd, range(0, 7)), std::out_of_range);
  BOOST_CHECK_THROW(project(x, slice(1, SIZE_MAX, 2)), std::out_of_range);
  BOOST_CHECK_THROW(range(2, 1), std::invalid_argument);
  BOOST_TEST((range(2, 5)[1] == 3 && slice(1, 3, 4)(2) == 7 && range(2, 5) == range(2, 5)));
}

BOOST_AUTO_TEST_CASE(swaps_exchange_entries_or_buffers) {
  using std::swap;
  vector<double> x = on_device(numbers{1, 2}), y = on_device(numbers{3, 4});
  auto first = project(x, range(0, 1)), second = project(x, range(1, 2));
  swap(x, y);
  BOOST_TEST(holds(first, {3}));
  swap(first, second);
  BOOST_TEST(holds(x, {4, 3}));
  std::swap(first, second);
  BOOST_TEST(holds(x, {3, 4}));
  const backend::mem_handle buffer = x.handle();
  fast_swap(x, y);
  BOOST_TEST((y.handle() == buffer));
  vector<double> elsewhere(2, other_context());
  swap(x, elsewhere);
  BOOST_TEST(holds(elsewhere, {1, 2}));
  BOOST_CHECK_THROW(y.swap(first), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(moves_take_the_memory_unless_a_view_would_notice) {
  static_assert(std::is_nothrow_move_constructible_v<vector<double>>);
  vector<double> x = on_device(numbers{1, 2}), y(2);
  const backend::mem_handle buffer = x.handle();
  y = std::move(x);
  BOOST_TEST((y.handle() == buffer));
  const auto view = project(y, range(1, 2));
  y = on_device(numbers{5, 6});
  BOOST_TEST(holds(view, {6}));
  y = on_device(numbers{7, 8, 9});
  BOOST_TEST(holds(y, {7, 8, 9}));
  BOOST_TEST(holds(view, {6}));
}

BOOST_AUTO_TEST_CASE(live_in_standard_containers) {
  std::vector<vector<double>> all;
  for (const size_t size : {3U, 1U, 2U, 2U, 4U}) {
    all.push_back(on_device(numbers(size, static_cast<double>(size)), all.size() == 3 ? other_context() : context()));
  }
  const auto view = project(all[0], range(0, 1));
  all.erase(all.begin());
  std::swap(all[0], all[3]);
  std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
  all.erase(all.begin() + 1);
  const std::vector<vector<double>> copies = all;
  BOOST_TEST(holds(copies[0], {1}));
  BOOST_TEST(holds(copies[1], {2, 2}));
  BOOST_TEST(holds(copies[2], {4, 4, 4, 4}));
  BOOST_TEST(holds(view, {3}));
}

BOOST_AUTO_TEST_CASE(stored_expressions_keep_their_operands_and_read_them_late) {
  vector<double> x = on_device(numbers{1, 2});
  auto total = x + on_device(numbers{10, 20});
  auto length = norm_1(x);
  x[0] = 5;
  BOOST_TEST(holds(total, {15, 22}));
  BOOST_TEST(length == 7);
  total = x + x;
  length = norm_1(vector<double>(total));
  x.resize(7);
  BOOST_TEST(holds(total, {10, 4}));
  BOOST_TEST(length == 14);
}

BOOST_AUTO_TEST_CASE(empty_vectors_work) {
  vector<double> x, y(0), z = x + y;
  z += 2 * x;
  z.clear();
  swap(x, y);
  plane_rotation(x, y, 1, 2);
  BOOST_TEST((z.empty() && z.begin() == z.end()));
  const vector<double> full = on_device(numbers{1, 2});
  x = full + full;
  BOOST_TEST(holds(x, {2, 4}));
}

BOOST_AUTO_TEST_CASE(size_errors_leave_the_operands_alone) {
  vector<double> x = on_device(numbers{1, 2}), longer(3), none;
  BOOST_CHECK_THROW(x = longer, std::invalid_argument);
  BOOST_CHECK_THROW(x = none, std::invalid_argument);
  BOOST_CHECK_THROW(x += longer, std::invalid_argument);
  BOOST_CHECK_THROW(none -= x, std::invalid_argument);
  BOOST_CHECK_THROW(inner_prod(x, longer), std::invalid_argument);
  BOOST_CHECK_THROW(plane_rotation(x, longer, 1, 2), std::invalid_argument);
  BOOST_CHECK_THROW(fuse(let(x) *= 2, let(longer) = x), std::invalid_argument);
  BOOST_TEST(holds(x, {1, 2}));
  BOOST_TEST(none.empty());
}

BOOST_AUTO_TEST_CASE(plane_rotation_reads_the_old_values) {
  vector<double> x = on_device(numbers{1, 2, 3, 4});
  plane_rotation(project(x, range(0, 2)), project(x, range(2, 4)), 2, scalar<double>(3));
  BOOST_TEST(holds(x, {11, 16, 3, 2}));
  plane_rotation(project(x, slice(0, 2, 2)), project(x, slice(1, 2, 2)), 0, 1);
  BOOST_TEST(holds(x, {16, -11, 2, -3}));
}

BOOST_AUTO_TEST_CASE(print_in_brackets) {
  const vector<double> x = on_device(numbers{1, 2, 3});
  std::ostringstream out;
  out << x << x + x << vector<float>() << on_device<char>({65});
  BOOST_TEST(out.str() == "[3](1,2,3)[3](2,4,6)[0]()[1](65)");
}

BOOST_AUTO_TEST_CASE(traits_treat_host_and_device_alike) {
  static_assert(std::is_same_v<result_of::value_type<vector<float>>::type, scalar<float>>);
  static_assert(std::is_same_v<result_of::cpu_value_type<const matrix<float>>::type, float>);
  static_assert(std::is_same_v<result_of::cpu_value_type<std::vector<numbers>>::type, double>);
  numbers host{1, 2};
  vector<double> x = on_device(host);
  matrix<double> A;
  traits::resize(A, 2, 3);
  BOOST_TEST((traits::size(x) == 2 && traits::size(host) == 2 && traits::size1(A) == 2 && traits::size2(A) == 3));
  BOOST_TEST((traits::active_handle_id(x) == OPENCL_MEMORY && traits::active_handle_id(host) == MAIN_MEMORY));
  BOOST_TEST((traits::handle(x) == x.handle() && traits::opencl_handle(x).get() == x.handle().opencl_handle().get()));
  traits::clear(x);
  traits::clear(host);
  BOOST_TEST(holds(x, {0, 0}));
  BOOST_TEST(same(host, {0, 0}));
}

BOOST_AUTO_TEST_SUITE_END()
