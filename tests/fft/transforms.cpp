#include <boost/test/unit_test.hpp>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "danube/fft/fft.hpp"
#include "fft/accuracy.hpp"

using namespace dense_test;
using namespace danube;
using namespace danube::linalg;

namespace {

using exact_values = std::vector<exact>;

// Splits off the smallest factor, so a prime length gets the plain sum.
exact_values reference_line(const exact* x, size_t n, size_t step, const exact_values& roots) {
  if (n == 1) return {*x};
  size_t factor = 2;
  while (n % factor != 0) ++factor;
  exact_values result(n);
  for (size_t j = 0; j < factor; ++j) {
    const exact_values part = reference_line(x + j * step, n / factor, step * factor, roots);
    for (size_t k = 0; k < n; ++k) result[k] += part[k % part.size()] * roots[j * k % n * (roots.size() / n)];
  }
  return result;
}

exact_values reference(exact_values x, const std::vector<size_t>& sides, int sign = -1) {
  size_t inner = 1;
  for (auto side = sides.rbegin(); side != sides.rend(); inner *= *side++) {
    const size_t n = *side;
    const exact_values roots = tabulate(n, [&](size_t k) { return std::polar(1.0L, sign * 2 * M_PIl * k / n); });
    for (size_t line = 0; line < x.size() / n; ++line) {
      exact* const first = &x[line / inner * inner * n + line % inner];
      const exact_values result = reference_line(first, n, inner, roots);
      for (size_t k = 0; k < n; ++k) first[k * inner] = result[k];
    }
  }
  return x;
}

long double allowed(size_t length) { return 1 + std::log2(static_cast<long double>(length)) / 4; }

std::vector<complex> paired(const numbers& parts) {
  return tabulate(parts.size() / 2, [&](size_t i) { return complex(parts[2 * i], parts[2 * i + 1]); });
}

exact_values reference(const numbers& parts, const std::vector<size_t>& sides, int sign = -1) {
  return reference(widened(paired(parts)), sides, sign);
}

template <class T>
void check_arrays(const std::vector<size_t>& sides, size_t batch) {
  size_t points = 1;
  for (const size_t side : sides) points *= side;
  BOOST_TEST_INFO_SCOPE(batch << " arrays of " << points << " points, the last side " << sides.back());
  const fft_shape shape = sides.size() == 1   ? fft_shape(sides[0])
                          : sides.size() == 2 ? fft_shape(sides[0], sides[1])
                                              : fft_shape(sides[0], sides[1], sides[2]);
  const std::vector<T> host = noise<T>(points * batch);
  vector<T> x = on_device(host), y;
  fft(x, y, shape);
  BOOST_TEST(holds(x, host));
  BOOST_TEST(agrees(entries_of(y), reference(widened(host), sides), allowed(points)));
  inplace_fft(x, shape);
  BOOST_TEST(holds(x, entries_of(y)));
  inplace_ifft(x, shape);
  BOOST_TEST(agrees(entries_of(x), widened(host), 1.5L * allowed(points)));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(transforms)

BOOST_AUTO_TEST_CASE(lengths_of_one_pass) {
  for (const size_t length : {1U, 2U, 31U, 105U, 143U, 360U, 1024U}) check_arrays<complex>({length}, 5);
  check_arrays<std::complex<float>>({360}, 11);
}

BOOST_AUTO_TEST_CASE(lengths_of_several_passes) {
  check_arrays<complex>({size_t{125} * 81}, 3);
  check_arrays<std::complex<float>>({16384}, 1);
}

BOOST_AUTO_TEST_CASE(lengths_with_large_prime_factors) {
  check_arrays<complex>({37}, 9);
  check_arrays<std::complex<float>>({size_t{41} * 163}, 2);
}

// A sum of few waves has a known transform, which saves computing one in long double.
BOOST_AUTO_TEST_CASE(a_length_of_three_passes) {
  const size_t n = size_t{1} << 21U, first = 1234567, second = 77;
  vector<complex> x(n), y;
  x[first] = complex(1, 2);
  x[second] = 3;
  inplace_fft(x);
  const std::vector<complex> result = entries_of(x);
  const auto wave = [&](size_t k) { return std::polar(1.0L, -2 * M_PIl * (k % n) / n); };
  BOOST_TEST(agrees(
      tabulate(n / 997, [&](size_t i) { return result[997 * i]; }),
      tabulate(n / 997, [&](size_t i) { return exact(1, 2) * wave(997 * i * first) + 3.0L * wave(997 * i * second); }),
      allowed(n)));
  ifft(x, y);
  y[first] -= complex(1, 2);
  y[second] -= 3;
  BOOST_TEST(norm_2(y) < allowed(n) * 1e-15L);
}

BOOST_AUTO_TEST_CASE(several_dimensions) {
  check_arrays<complex>({3, 4, 6}, 2);
  check_arrays<complex>({37, 6}, 3);
  check_arrays<complex>({2304, 6}, 2);
}

BOOST_AUTO_TEST_CASE(pairs_in_real_vectors_and_their_views) {
  const numbers host = noise<double>(40);
  for (const slice& part : {slice(0, 1, 12), slice(4, 1, 12), slice(3, 1, 12), slice(2, 3, 12)}) {
    vector<double> x = on_device(host), y;
    const numbers before = entries_of(project(x, part));
    fft(project(x, part), y, 1, 1.0);
    BOOST_TEST(agrees(paired(entries_of(y)), reference(before, {6}, 1), 2));
    inplace_fft(project(x, part), 1, 1.0);
    numbers expected = host;
    for (size_t i = 0; i < 12; ++i) expected[part[i]] = y[i];
    BOOST_TEST(holds(x, expected));
  }
}

BOOST_AUTO_TEST_CASE(batches_expressions_overlaps_and_host_memory) {
  numbers host = noise<double>(36);
  const exact_values expected = reference(host, {6});
  const vector<double> x = on_device(host);
  vector<complex> y, wide(40);
  fft(x + x - x, y, 3);
  BOOST_TEST(agrees(entries_of(y), expected, 2));
  vector<double> back;
  ifft(y, back, 3);
  BOOST_TEST(agrees(entries_of(back), widened(host), 3));

  project(wide, slice(1, 2, 18)) = on_device(paired(host));
  fft(project(wide, slice(1, 2, 18)), project(wide, range(3, 21)), 3);
  BOOST_TEST(holds(project(wide, range(3, 21)), entries_of(y)));

  vector<double> wrapped(host.data(), MAIN_MEMORY, host.size());
  inplace_fft(wrapped, 3);
  BOOST_TEST(same(paired(host), entries_of(y)));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(matrices, Layout, layouts) {
  const host_matrix<> host{4, 12, noise<double>(48)};
  const exact_values expected = reference(host.entries, {4, 6});
  matrix<double, Layout> A = on_device<Layout>(host), B, large(7, 16);
  fft(A, B);
  BOOST_TEST(agrees(paired(entries_of(B)), expected, 2));
  inplace_ifft(B);
  BOOST_TEST(agrees(entries_of(B), widened(host.entries), 3));

  auto block = project(large, range(1, 5), range(2, 14));
  block = A;
  inplace_fft(block);
  BOOST_TEST(agrees(paired(entries_of(block)), expected, 2));
  block.clear();
  BOOST_TEST(holds(large, numbers(size_t{7} * 16)));

  matrix<complex, Layout> C;
  fft(A, C, 1.0);
  BOOST_TEST(agrees(entries_of(C), reference(host.entries, {4, 6}, 1), 2));
}

BOOST_AUTO_TEST_CASE(stretches_leave_their_gaps_alone) {
  const numbers host = noise<double>(30);
  vector<double> x = on_device(host), y = scalar_vector<double>(31, 7);
  auto odd_start = project(y, range(1, 31));
  direct(x, odd_start, 6, 8, 2);
  radix2(x, 6, 8, 2);
  const numbers in_place = entries_of(x), apart = entries_of(odd_start);
  for (size_t i = 0; i < 30; ++i) {
    const bool is_gap = i % 16 >= 12;
    BOOST_TEST(apart[i] == (is_gap ? 7 : in_place[i]));
    BOOST_TEST((in_place[i] == host[i]) == is_gap);
  }
  BOOST_TEST(agrees(paired(numbers(&apart[16], &apart[28])), reference(numbers(&host[16], &host[28]), {6}), 2));

  vector<double> z;
  bluestein(project(x, range(0, 12)), z, 0);
  BOOST_TEST(agrees(paired(entries_of(z)), reference(numbers(&in_place[0], &in_place[12]), {6}), 2));
}

BOOST_AUTO_TEST_CASE(bad_input_throws_and_changes_nothing) {
  const numbers host = noise<double>(12);
  vector<double> x = on_device(host), odd(11), longer(14), there(12, other_context()), empty;
  BOOST_CHECK_THROW(inplace_fft(odd), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_fft(x, 0), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_fft(x, 4), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_fft(x, 1, 0.5), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_fft(x, fft_shape(2, 2)), std::invalid_argument);
  BOOST_CHECK_THROW(inplace_fft(x, fft_shape(3, 0)), std::invalid_argument);
  BOOST_CHECK_THROW(fft(x, empty, fft_shape(size_t{1} << 32U, size_t{1} << 32U)), std::invalid_argument);
  BOOST_CHECK_THROW(fft(longer, x), std::invalid_argument);
  BOOST_CHECK_THROW(fft(there, x), std::invalid_argument);
  BOOST_CHECK_THROW(fft(x, vector_base<double>(x.handle(), 12, 0, 0)), std::invalid_argument);
  BOOST_CHECK_THROW(radix2(x, 3, 2, 2), std::invalid_argument);
  BOOST_CHECK_THROW(radix2(x, 3, 4, 2), std::out_of_range);
  BOOST_CHECK_THROW(radix2(x, 3, SIZE_MAX, 3), std::out_of_range);
  BOOST_CHECK_THROW(inplace_fft(matrix<double>(2, 3)), std::invalid_argument);
  BOOST_TEST(holds(x, host));
  inplace_fft(empty);
  BOOST_TEST(empty.empty());
}

BOOST_AUTO_TEST_CASE(threads_share_plans_that_are_released_meanwhile) {
  const std::vector<complex> host = noise<complex>(size_t{37} * 9);
  vector<complex> expected, results[2];
  fft(on_device(host), expected, 9);
  const auto repeat = [&](vector<complex>& result) {
    for (int i = 0; i < 20; ++i) fft(on_device(host), result, 9), release_fft_plans();
  };
  std::thread other(repeat, std::ref(results[0]));
  repeat(results[1]);
  other.join();
  for (const vector<complex>& result : results) BOOST_TEST(holds(result, entries_of(expected)));
}

BOOST_AUTO_TEST_CASE(the_cache_of_plans_is_bounded) {
  using namespace danube::detail::fourier;
  const auto one = std::make_shared<const plan>(context(), element_type::c64, 360, true);
  const auto name = [](size_t length) {
    return plan_cache::key{nullptr, ocl::current_device().id(), length, element_type::c64, true};
  };
  plan_cache cache;
  for (size_t length = 1; length <= 65; ++length) {
    cache.add(name(length), one, SIZE_MAX);
    BOOST_TEST(cache.find(name(1)) == one);
  }
  BOOST_TEST(!cache.find(name(2)));
  BOOST_TEST(one.use_count() == 1 + 64);
  cache.add(name(100), one, one->bytes() * 16 * 3);
  BOOST_TEST(one.use_count() == 1 + 3);
  cache.add(name(101), one, one->bytes());
  BOOST_TEST(!cache.find(name(101)));
}

BOOST_AUTO_TEST_SUITE_END()
