// CG and BiCGStab on sparse batches. Every outcome is held against a residual that the host computes.
#include "danube/batched/krylov.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

#include "support.hpp"

namespace {

using namespace batch_test;
using danube::linalg::bicgstab_tag;
using danube::linalg::cg_tag;
using danube::linalg::jacobi_tag;
using outcomes = std::vector<danube::linalg::solver_outcome>;

/// Tridiagonal systems. Each row lists its diagonal entry first, so its columns do not ascend.
template <class T = double>
struct chains {
  size_t n;
  std::vector<unsigned> offsets{0}, columns;
  tables values, b;

  explicit chains(size_t rows) : n(rows) {
    for (size_t i = 0; i < n; ++i) {
      for (const size_t j : {i, i - 1, i + 1}) {
        if (j < n) columns.push_back(static_cast<unsigned>(j));
      }
      offsets.push_back(static_cast<unsigned>(columns.size()));
    }
  }

  /// Adds the matrix of the values `entry(i, j)`, with a random right side of about that scale.
  template <class Entry>
  chains& add(Entry entry, double scale = 1) {
    table<> made(columns.size(), 1);
    for (size_t i = 0; i < n; ++i) {
      for (size_t k = offsets[i]; k < offsets[i + 1]; ++k) made(k, 0) = entry(i, columns[k]);
    }
    values.push_back(table<T>(made));
    b.push_back(table<T>(scaled(random_matrix<T>(n, 1, static_cast<unsigned>(b.size())), scale)));
    return *this;
  }

  chains& add(number below, number diagonal, number above, double scale = 1) {
    return add([=](size_t i, size_t j) { return i == j ? diagonal : i > j ? below : above; }, scale);
  }

  sparse_batch<T> matrices() const { return {offsets, columns, vectors_on_device<T>(values)}; }

  double residual(size_t system, const table<>& x) const {
    long double rr = 0, bb = 0;
    for (size_t i = 0; i < n; ++i) {
      using exact = std::complex<long double>;
      exact r = b[system](i, 0);
      bb += std::norm(r);
      for (size_t k = offsets[i]; k < offsets[i + 1]; ++k) r -= exact(values[system](k, 0)) * exact(x(columns[k], 0));
      rr += std::norm(r);
    }
    return rr == 0 ? 0 : static_cast<double>(std::sqrt(rr / bb));
  }

  /// Solves from zero, and checks the statuses and that the reported errors are the true ones.
  template <class Tag, class... Preconditioner>
  outcomes check(const std::vector<std::string>& expected, const Tag& tag, Preconditioner... M) const {
    vector_batch<T> x(b.size(), n);
    outcomes found = best_effort(matrices(), vectors_on_device<T>(b), x, tag, M...);
    const tables solutions = on_host(x);
    for (size_t k = 0; k < b.size(); ++k) {
      BOOST_TEST_INFO_SCOPE("system " << k << " of " << n << " rows");
      BOOST_TEST(to_string(found[k].status) == expected[k % expected.size()]);
      BOOST_TEST(found[k].iterations <= tag.max_iterations());
      if (found[k].status == danube::linalg::solver_status::non_finite_input) {
        BOOST_TEST((std::isnan(found[k].error) && norm_1(solutions[k]) == 0));
        continue;
      }
      const double actual = residual(k, solutions[k]);
      BOOST_TEST(std::abs(found[k].error - actual) <= threshold * epsilon<T> * (1 + actual));
      if (found[k].converged()) BOOST_TEST(actual < tag.tolerance());
    }
    return found;
  }
};

const std::vector<std::string> all_converge{"converged"};
constexpr size_t rows = 52;

BOOST_AUTO_TEST_SUITE(krylov)

BOOST_AUTO_TEST_CASE(each_system_takes_its_own_iterations) {
  chains systems(rows);
  for (int k = 0; k < 20; ++k) systems.add(-1, 2.05 + k, -1);
  const cg_tag tag(1e-10);
  const outcomes found = systems.check(all_converge, tag);
  // The bound of the theory, for eigenvalues within 2 of the diagonal.
  for (size_t k = 0; k < 20; ++k) {
    const double root = std::sqrt((4.05 + static_cast<double>(k)) / (0.05 + static_cast<double>(k)));
    BOOST_TEST(static_cast<double>(found[k].iterations) <=
               1 + std::log(2e10 * root) / std::log((root + 1) / (root - 1)));
  }
  BOOST_TEST((tag.converged() && tag.iters() == found[0].iterations && tag.error() < 1e-10));
  const auto solved = [&] { return entries_of(solve(systems.matrices(), vectors_on_device(systems.b), tag)); };
  BOOST_TEST(solved() == solved());
}

BOOST_AUTO_TEST_CASE(complex_systems_beyond_local_memory) {
  const size_t room = std::min<size_t>(danube::device_specific::profile_of({}).local_bytes, 2U << 20U);
  chains<number>(room / 16 / 7 + 1).add({1, 1}, {9, 3}, -2).add(1, {0, 5}, 1).check(all_converge, bicgstab_tag());
  // Only the vectors fit.
  chains<std::complex<float>> hermitian(room / 64 + 1);
  hermitian.add({1, 1}, 5, {1, -1}).add({0, 1}, -4, {0, -1}).check(all_converge, cg_tag(1e-5), jacobi_tag());
}

BOOST_AUTO_TEST_CASE(jacobi_undoes_a_grading) {
  chains systems(rows);
  systems.add([](size_t i, size_t j) { return (i == j ? 4 : -1) * std::pow(1.1, static_cast<double>(i + j)); });
  systems.check({"iteration limit"}, cg_tag(1e-8, 30));
  systems.check(all_converge, cg_tag(1e-8, 30), jacobi_tag());
  systems.check(all_converge, bicgstab_tag(1e-8, 30), jacobi_tag::absolute());
}

BOOST_AUTO_TEST_CASE(extreme_scales) {
  chains systems(rows);
  for (const auto& [of_a, of_b] : {std::pair{1e-300, 1e-300},
                                   {1e305, 1e305},
                                   {1e-290, 1.0},
                                   {1e290, 1.0},
                                   {1.0, 1e-300},
                                   {1.0, 1e305},
                                   {1e-310, 1e-310}})
    systems.add(-of_a, 3 * of_a, -of_a, of_b);
  systems.check(all_converge, cg_tag());
  systems.check(all_converge, bicgstab_tag(), jacobi_tag());
  // No double is near enough to this solution.
  chains(rows).add(-1, 3, -1, 1e-320).check({"stagnation"}, cg_tag());
}

BOOST_AUTO_TEST_CASE(exact_early_convergence) {
  chains systems(rows);
  systems.add(0, 2, 0).add(-1, 3, -1, 0).b[0] = table_of(rows, 1, [](size_t i, size_t) { return double(i); });
  for (const outcomes& found : {systems.check(all_converge, cg_tag()), systems.check(all_converge, bicgstab_tag())})
    BOOST_TEST((found[0].iterations == 1 && found[1].iterations == 0 && found[0].error == 0 && found[1].error == 0));
}

BOOST_AUTO_TEST_CASE(a_failed_system_spoils_no_other) {
  chains systems(rows);
  systems.add(-1, 3, -1).add(-1, not_a_number, -1).add(-1, 3, -1, infinity).add(0, 0, 0).add(1, -3, 1);
  const std::vector<std::string> expected{"converged", "non-finite input", "non-finite input", "breakdown",
                                          "converged"};
  const cg_tag tag;
  systems.check(expected, tag);
  BOOST_TEST(to_string(tag.status()) == expected[1]);
  systems.check(expected, tag, jacobi_tag());
  systems.check(expected, bicgstab_tag());
  BOOST_TEST(failing_systems([&] { solve(systems.matrices(), vectors_on_device(systems.b), tag); }) ==
             (indices{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(hopeless_solves_end_without_a_limit) {
  chains(rows).add(-1, 2.5, -1).check({"stagnation"}, cg_tag(1e-30, SIZE_MAX));
  chains(rows).add(-1, 2.5, -0.5).check({"stagnation"}, bicgstab_tag(0, SIZE_MAX));
  chains(rows).add(-1, 0.5, -1).check({"breakdown"}, cg_tag(1e-8, SIZE_MAX));
  chains singular(rows);
  singular.add([](size_t i, size_t j) { return i != j ? -1 : i == 0 || i + 1 == rows ? 1 : 2; });
  vector_batch<double> x(1, rows);
  const auto b = vectors_on_device(singular.b);
  for (const outcomes& found : {best_effort(singular.matrices(), b, x, cg_tag(1e-8, SIZE_MAX)),
                                best_effort(singular.matrices(), b, x, bicgstab_tag(1e-8, SIZE_MAX, SIZE_MAX))})
    BOOST_TEST((!found[0].converged() && found[0].error <= 1));
}

BOOST_AUTO_TEST_CASE(bicgstab_restarts) {
  chains systems(rows);
  systems.add(-1.5, 2.6, -0.5).check(all_converge, bicgstab_tag(1e-10, 400, 3));
  // The first residual is orthogonal to its image.
  chains exchange(rows);
  exchange.add([](size_t i, size_t j) { return i > 1 || j > 1 ? double(i == j) : double(i != j); }, 0).b[0](0, 0) = 1;
  exchange.check(all_converge, bicgstab_tag());
}

BOOST_AUTO_TEST_CASE(guesses_and_absolute_tolerances) {
  chains systems(rows);
  const auto A = systems.add(-1, 3, -1).add(-1, 4, -1).matrices();
  auto b = vectors_on_device(systems.b);
  cg_tag tag;
  auto x = solve(A, b, tag);
  BOOST_TEST(entries_of(solve(A, b, x, tag)) == entries_of(x));
  BOOST_TEST(tag.iters() == 0U);
  x[1][3] = not_a_number;
  BOOST_TEST(failing_systems([&] { solve(A, b, x, tag); }) == indices{1});
  tag.abs_tolerance(1e-2);
  BOOST_TEST(best_effort(A, b, b, tag)[0].converged());
  const double error = systems.residual(0, on_host(b)[0]);
  BOOST_TEST((error > 1e-4 && error < 1e-2));
}

BOOST_AUTO_TEST_CASE(the_pattern_of_a_matrix_and_products) {
  danube::compressed_matrix<double> pattern;
  pattern.set({2, 2, {0, 2, 3}, {0, 1, 1}, {1, 1, 1}});
  sparse_batch<double> A(pattern, {std::vector<double>{1, 2, 3, 4, 5, 6}, 2, 3});
  const vector_batch<double> x(std::vector<double>{1, 10, 100, 1000}, 2, 2);
  BOOST_TEST(entries_of(prod(A, x)) == (std::vector<double>{21, 30, 5400, 6000}));
  A.values() = vector_batch<double>(2, 4);
  BOOST_CHECK_THROW(prod(A, x), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(bad_and_empty_operands) {
  using sparse = sparse_batch<double>;
  using vectors = vector_batch<double>;
  BOOST_CHECK_THROW(sparse({0, 1, 2}, {0, 2}, vectors(3, 2)), std::out_of_range);
  BOOST_CHECK_THROW(sparse({0, 3, 2}, {0, 1}, vectors(3, 2)), std::out_of_range);
  BOOST_CHECK_THROW(sparse({0, 1, 2}, {0, 1}, vectors(3, 3)), std::invalid_argument);
  BOOST_CHECK_THROW(sparse({}, {}, vectors()), std::invalid_argument);
  BOOST_CHECK_THROW(sparse(danube::compressed_matrix<double>(2, 3), vectors()), std::invalid_argument);
  const sparse A({0, 1, 2}, {0, 1}, vectors(3, 2));
  BOOST_CHECK_THROW(solve(A, vectors(2, 2), cg_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(solve(A, vectors(3, 2), vectors(3, 1), cg_tag()), std::invalid_argument);
  const vectors ones(std::vector<double>{1, 1}, 2, 1);
  BOOST_TEST(failing_systems([&] { solve(sparse({0, 0}, {}, vectors(2, 0)), ones, cg_tag()); }) == (indices{0, 1}));
  BOOST_TEST(entries_of(solve(sparse({0, 1}, {0}, ones), ones, cg_tag())) == entries_of(ones));
  BOOST_TEST(solve(sparse(), vectors(), cg_tag()).count() == 0U);
  BOOST_TEST(solve(sparse({0}, {}, vectors(3, 0)), vectors(3, 0), bicgstab_tag()).count() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
