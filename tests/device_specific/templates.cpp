#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <thread>

#include "common/dense.hpp"
#include "common/profiles.hpp"

using namespace danube;
using namespace danube::device_specific;
using namespace dense_test;
using namespace profile_test;

namespace {

std::string refusal(const profile& shape, expression_type kind, const template_parameters& given) {
  const char* reason = reason_to_refuse(ocl::current_device(), shape, kind, element_type::f64, given);
  return reason != nullptr ? reason : "valid";
}

}  // namespace

BOOST_AUTO_TEST_SUITE(templates)

BOOST_AUTO_TEST_CASE(every_kind_has_a_name_and_valid_parameters) {
  const ocl::device device = ocl::current_device();
  std::set<std::string> names;
  for (int number = 0; number < INVALID_EXPRESSION_TYPE; ++number) {
    const auto kind = static_cast<expression_type>(number);
    names.insert(expression_type_to_string(kind));
    for (int type = 0; type <= static_cast<int>(element_type::c64); ++type) {
      for (std::size_t shape = 0; shape < product_shape_count; ++shape) {
        const auto given =
            parameters_for(device, stored_profile(device), kind, element_type(type), product_shape(shape));
        BOOST_TEST(!reason_to_refuse(device, kind, element_type(type), given));
      }
    }
  }
  BOOST_TEST(names.size() == 10U);
  BOOST_TEST(builtin_database::get_mapped_device_name("NVIDIA H200", ocl::nvidia_id) == "NVIDIA H100");
  BOOST_TEST(builtin_database::get_mapped_device_name("Tahiti", ocl::amd_id) == "Tahiti");
}

BOOST_AUTO_TEST_CASE(built_in_rows_fit_their_devices) {
  for (const auto& row : builtin_database::product_rows) {
    const profile shape = row.name != nullptr         ? gpu_with(1024, 224 << 10, 90)
                          : row.family == ocl::ampere ? gpu_with(1024, 48 << 10, 80)
                                                      : gpu_with(256, 32 << 10);
    for (int number = 0; number < 4 * 12; ++number) {
      const auto type = element_type(number / 4);
      if ((row.types & builtin_database::bit(type)) == 0) continue;
      for (const template_parameters& given : row.for_shape) {
        const char* reason = reason_to_refuse(ocl::current_device(), shape,
                                              expression_type(MATRIX_PRODUCT_NN_TYPE + number % 4), type, given);
        BOOST_TEST(!reason, "row " << &row - builtin_database::product_rows << ": " << (reason ? reason : ""));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_refusal_gives_its_reason) {
  const profile small = gpu_with(64, 16 << 10), hopper = gpu_with(1024, 224 << 10, 90);
  const struct {
    profile shape;
    template_parameters given;
    const char* reason;
  } cases[] = {
      {small, {2, 8, 8, 4, 4, 8, FETCH_FROM_LOCAL, 2}, "valid"},
      {small, {2, 8, 8, 8, 8, 16, FETCH_FROM_LOCAL, 2}, "local memory"},
      {small, {2, 16, 8, 4, 4, 8, FETCH_FROM_LOCAL, 2}, "work-group size is beyond"},
      {small, {1, 1, 65536, 1, 1, 8}, "a local size is beyond"},
      {hopper, {1, 8, 6, 4, 4, 8}, "warp"},
      {small, {3, 8, 8, 3, 3, 8}, "SIMD width"},
      {small, {4, 8, 8, 4, 4, 8}, "SIMD width"},
      {small, {2, 8, 8, 3, 4, 8}, "multiples of the SIMD width"},
      {small, {1, 8, 8, 3, 4, 8, FETCH_FROM_LOCAL, 2}, "does not divide"},
      {small, {2, 8, 8, 4, 4, 8, FETCH_ASYNC, 2}, "fetching policy"},
      {small, {2, 8, 8, 4, 4, 8, fetching_policy_type(7), 2}, "fetching policy"},
      {small, {2, 8, 8, 4, 4, 8, FETCH_FROM_LOCAL, 2, 4}, "tensor cores"},
      {small, {1, 8, 8, 4, 4, 7}, "depth"},
      {small, {1, 8, 8, 16, 16, 8}, "registers"},
      {small, {1, 8, 0, 4, 4, 8}, "between 1 and"},
      {hopper, {2, 16, 16, 8, 8, 16, FETCH_ASYNC, 4, 8}, "valid"},
      {hopper, {2, 16, 8, 2, 2, 32, FETCH_ASYNC, 3, 8}, "independent sums"},
      {hopper, {2, 16, 16, 8, 8, 32, FETCH_ASYNC, 4, 8}, "local memory"},
  };
  for (const auto& [shape, given, reason] : cases) {
    const std::string said = refusal(shape, MATRIX_PRODUCT_NN_TYPE, given);
    BOOST_TEST(said.find(reason) != std::string::npos, said << " instead of " << reason);
  }
  BOOST_TEST(refusal(small, REDUCTION_TYPE, {1, 64, 1, 2}) == "valid");
  BOOST_TEST(refusal(small, REDUCTION_TYPE, {1, 48, 1, 2}) != "valid");
  BOOST_TEST(refusal(small, INVALID_EXPRESSION_TYPE, {}) != "valid");
}

BOOST_AUTO_TEST_CASE(other_parameters_give_the_same_product) {
  const template_parameters candidates[] = {
      {2, 3, 2, 6, 5, 7, FETCH_FROM_LOCAL},         {1, 8, 4, 3, 1, 2},
      {2, 8, 8, 4, 2, 8, FETCH_FROM_LOCAL, 2},      {2, 16, 8, 4, 4, 8, FETCH_ASYNC, 3},
      {2, 16, 4, 2, 8, 8, FETCH_FROM_GLOBAL, 1, 4}, {2, 8, 8, 4, 4, 16, FETCH_FROM_LOCAL, 2, 8}};
  const host_matrix<> a = sample_matrix(70, 46, 1), b = sample_matrix(46, 38, 2);
  const auto A = on_device<column_major>(a), B = on_device<column_major>(b);
  const numbers expected = tabulate(70, 38, [&](size_t i, size_t j) {
    double sum = 0;
    for (size_t k = 0; k < 46; ++k) sum += a(i, k) * b(k, j);
    return sum;
  });
  int tried = 0;
  for (const template_parameters& given : candidates) {
    if (reason_to_refuse(ocl::current_device(), MATRIX_PRODUCT_NN_TYPE, element_type::f64, given) != nullptr) continue;
    const matrix<double, column_major> C(70, 38);
    danube::detail::planned_product(C.as_view(), {element_type::f64, 1}, A.as_view(), B.as_view(), {}, nullptr, {})
        .run(given);
    BOOST_TEST(holds(C, expected));
    ++tried;
  }
  BOOST_TEST(tried > 0);
}

// Faults in the order of a kernel's instructions show only when many groups compete for each compute unit.
BOOST_AUTO_TEST_CASE(every_built_in_product_on_a_busy_gpu,
                     *boost::unit_test::precondition([](auto) { return ocl::current_device().is_gpu(); })) {
  const ocl::device device = ocl::current_device();
  const vector<float> whole_numbers = on_device(sample<float>(2 * 1280 * 1280, 1));
  for (const element_type type : {element_type::f32, element_type::f64, element_type::c32, element_type::c64}) {
    const scheduler::view parts = danube::detail::evaluated(whole_numbers.as_tree(), real_type(type));
    for (const size_t n : {size_t{1264}, size_t{1263}}) {
      const scheduler::view by_columns{parts.memory, type, scheduler::shape::of_matrix(n, n), {0, 1, n}};
      const scheduler::view C = allocate_view(type, by_columns.extent, {}, true);
      const scheduler::view expected = allocate_view(type, by_columns.extent, {}, true);
      for (unsigned layouts = 0; layouts < 4; ++layouts) {
        const auto A = (layouts & 1U) != 0 ? by_columns.transposed() : by_columns;
        const auto B = (layouts & 2U) != 0 ? by_columns.transposed() : by_columns;
        danube::detail::planned_product(expected, {type, 1}, A, B, {}, nullptr, {}).run({1, 8, 8, 2, 2, 2});
        for (std::size_t shape = 0; shape < product_shape_count; ++shape) {
          auto product = danube::detail::planned_product(C, {type, 1}, A, B, {}, nullptr, {});
          danube::detail::fill_with_zeros(C);
          product.run(builtin_database::for_product(device, product.kind(), type, product_shape(shape)));
          const auto differs = element_wise(scheduler::op::not_equal, type, leaf(C), leaf(expected));
          const auto count = reduction(scheduler::op::sum, element_type::c32, cast(element_type::c32, differs));
          BOOST_TEST(danube::detail::read_scalar<std::complex<float>>(count) == 0.0F,
                     opencl_name(type) << ' ' << n << " in layouts " << layouts << ", " << product_shape_names[shape]);
        }
      }
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_stored_profile_is_found_and_used, profile_folder) {
  const template_parameters loop{1, cpu ? 1U : 32U, 1, cpu ? 8U : 2U, 1, 64, FETCH_FROM_GLOBAL, 1, 0, 3};
  std::string lines = stored_profile::line("matrix_product_NN double large", {3, 1, 1, 1, 1, 1});
  for (int kind = 0; kind < loop_template_count; ++kind)
    lines += stored_profile::line(expression_type_to_string(expression_type(kind)), loop);
  stored_profile(device).save(lines);
  BOOST_TEST((parameters_for(device, stored_profile(device), MATRIX_PRODUCT_NN_TYPE, element_type::f64, {}) ==
              builtin_database::for_product(device, MATRIX_PRODUCT_NN_TYPE, element_type::f64, {})));

  // A thread reads the profile at its first statement.
  const host_matrix<> a = sample_matrix(150, 333, 1);
  numbers by_rows, by_columns, doubled;
  template_parameters used;
  double total = 0;
  std::thread([&] {
    const matrix<double> A = on_device(a);
    by_rows = entries_of(linalg::row_sum(A));
    by_columns = entries_of(linalg::row_sum(on_device<column_major>(a)));
    doubled = entries_of(matrix<double, column_major>(A + A));
    total = linalg::sum(on_device(a.entries));
    used = loop_parameters(A.context(), REDUCTION_TYPE);
  }).join();
  const numbers sums = tabulate(150, [&](size_t i) { return std::accumulate(&a(i, 0), &a(i, 0) + 333, 0.0); });
  BOOST_TEST((used == loop));
  BOOST_TEST(same(by_rows, sums));
  BOOST_TEST(same(by_columns, sums));
  BOOST_TEST(same(doubled, tabulate(a.entries.size(), [&](size_t k) { return 2 * a.entries[k]; })));
  BOOST_TEST(total == std::accumulate(sums.begin(), sums.end(), 0.0));
}

BOOST_FIXTURE_TEST_CASE(only_a_whole_profile_of_this_device_counts, profile_folder) {
  using condition = stored_profile::condition;
  BOOST_TEST((stored_profile(device).state() == condition::absent));
  std::istringstream name(device.name());
  std::string owner = "device";
  for (std::string word; name >> word;) owner += ' ' + word;
  const char* shapes[] = {" shape cpu", " shape gpu", " shape nvidia"};
  owner += " vendor " + std::to_string(device.vendor_id()) + shapes[static_cast<int>(choose_profile(device).shape)];
  const std::string entry = " reduction 1 64 1 8 1 32 0 1 0 5",
                    first_version = sealed("danube profile 1 " + owner + entry);

  template_parameters found;
  BOOST_TEST(holding(first_version).find("reduction", found));
  BOOST_TEST((found == template_parameters{1, 64, 1, 8, 1, 32, FETCH_FROM_GLOBAL, 1, 0, 5}));
  BOOST_TEST(!holding(first_version).find("vector_axpy", found));
  std::string from_windows = "\xEF\xBB\xBF";
  for (const char letter : first_version) from_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  BOOST_TEST(holding(from_windows).find("reduction", found));

  BOOST_TEST(
      (holding(sealed("danube profile 1 device Other vendor 1 shape gpu" + entry)).state() == condition::foreign));
  BOOST_TEST((holding(sealed("danube profile 2 " + owner + entry)).state() == condition::newer));
  BOOST_TEST(!holding(sealed("danube profile 1 " + owner + " reduction 1 64")).find("reduction", found));
  const std::string all_but_last = "danube profile 1 " + owner + entry.substr(0, entry.size() - 2);
  for (const char* last : {" 5.5", " +5", " -18446744073709551611", " 4294967301"})
    BOOST_TEST(!holding(sealed(all_but_last + last)).find("reduction", found));
  BOOST_TEST((holding(std::string(3 << 20, 'x')).state() == condition::damaged));
  BOOST_TEST((holding(first_version + std::string(3 << 20, ' ') + 'x').state() == condition::damaged));
  for (std::size_t at = 0; at + 1 < first_version.size(); ++at) {
    std::string changed = first_version;
    changed[at] = changed[at] == '7' ? '8' : '7';
    BOOST_TEST(!holding(changed).find("reduction", found));
    BOOST_TEST(!holding(first_version.substr(0, at)).find("reduction", found));
  }
}

BOOST_AUTO_TEST_SUITE_END()
