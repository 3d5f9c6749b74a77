#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/hard_problems.hpp"
#include "danube/preconditioners/amg.hpp"
#include "danube/solvers/cg.hpp"

namespace amg_tests {

using namespace danube::linalg;
using namespace sparse_problems;
using amg = amg_precond<danube::compressed_matrix<double>>;
using host = host_matrix<double>;
using values = std::vector<double>;

/// Diffusion on a square grid, whose left wall is held with the given weight.
template <class Weight>
host grid(std::size_t side, Weight weight, double wall = 1) {
  host A(side * side, side * side);
  const auto couple = [&](std::size_t i, std::size_t j) {
    const double w = weight(i, j);
    A(i, j) = A(j, i) = -w;
    A(i, i) += w;
    A(j, j) += w;
  };
  for (std::size_t i = 0; i < side * side; ++i) {
    if ((i + 1) % side != 0) couple(i, i + 1);
    if (i + side < side * side) couple(i, i + side);
    if (i % side == 0) A(i, i) += wall;
  }
  return A;
}

host poisson(std::size_t side, double wall = 1) {
  return grid(
      side, [](std::size_t, std::size_t) { return 1.0; }, wall);
}

/// A beam of 24 x 4 x 4 nodes, joined by springs to their 26 neighbours and held at one end.
struct beam {
  static constexpr std::size_t nodes = 384;
  host A{3 * nodes, 3 * nodes};
  std::vector<values> rigid_modes{6, values(3 * nodes)};

  static std::array<double, 3> position(std::size_t node) {
    const std::size_t x = node / 16, y = node / 4 % 4, z = node % 4;
    return {static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
  }

  beam() {
    for (std::size_t i = 0; i < nodes; ++i) {
      for (std::size_t j = 0; j < nodes; ++j) add_spring(i, j);
      for (std::size_t c = 0; c < 3; ++c) {
        if (i < 16) A(3 * i + c, 3 * i + c) += 10;
        rigid_modes[c][3 * i + c] = 1;
        rigid_modes[3 + c][3 * i + c] = -position(i)[(c + 1) % 3];
        rigid_modes[3 + c][3 * i + (c + 1) % 3] = position(i)[c];
      }
    }
  }

  void add_spring(std::size_t i, std::size_t j) {
    std::array<double, 3> along{};
    for (std::size_t c = 0; c < 3; ++c) along[c] = position(i)[c] - position(j)[c];
    const double square = std::inner_product(along.begin(), along.end(), along.begin(), 0.0);
    for (std::size_t k = 0; k < 9 && i != j && square <= 3; ++k) {
      const double stiffness = along[k / 3] * along[k % 3] / square;
      A(3 * i + k / 3, 3 * j + k % 3) = -stiffness;
      A(3 * i + k / 3, 3 * i + k % 3) += stiffness;
    }
  }
};

values product(const host& A, const values& x) {
  values y(x.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (const auto& [j, value] : A.rows[i]) y[i] += value * x[j];
  }
  return y;
}

double dot(const values& x, const values& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); }

values applied(const amg& M, values v) {
  M.apply(v);
  return v;
}

/// The iterations of flexible CG on the host to a true residual of 1e-8, or 200.
std::size_t iterations(const host& A, const amg& M) {
  const values b = product(A, random_vector<double>(A.cols));
  values x(A.cols), r = b, p(A.cols), q(A.cols);
  std::size_t count = 0;
  for (; count < 200 && !(relative_residual(A, x, b) < 1e-8); ++count) {
    const values z = applied(M, r);
    const double beta = count == 0 ? 0 : -dot(z, q) / dot(p, q);
    for (std::size_t i = 0; i < x.size(); ++i) p[i] = z[i] + beta * p[i];
    q = product(A, p);
    const double alpha = dot(p, r) / dot(p, q);
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
  }
  return count;
}

amg_tag deep() {
  amg_tag tag;
  tag.set_coarsening_cutoff(20);
  return tag;
}

template <class Value>
amg_tag with(void (amg_tag::*set)(Value), std::common_type_t<Value> value, amg_tag tag = deep()) {
  (tag.*set)(value);
  return tag;
}

std::size_t iterations(const host& A, const amg_tag& tag = deep()) { return iterations(A, amg(uploaded(A), tag)); }

BOOST_AUTO_TEST_SUITE(multigrid)

BOOST_AUTO_TEST_CASE(serves_the_solver_in_few_iterations) {
  const host A = diffusion<double>(80);
  const auto matrix = uploaded(A);
  const values b = random_vector<double>(A.cols);
  amg M;
  M = amg(matrix, amg_tag());
  M.setup();
  const cg_tag tag(1e-10);
  BOOST_TEST(relative_residual(A, downloaded(solve(matrix, uploaded(b), tag, M)), b) < 1e-10);
  BOOST_TEST(tag.iters() <= 20U);
  BOOST_TEST(M.levels() == 3U);
  BOOST_TEST(M.size(0) == A.cols);
  BOOST_CHECK_THROW(M.size(3), std::out_of_range);
  std::ostringstream table;
  table << M;
  BOOST_TEST(table.str().find("6400       31680  cycle") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(every_variant_is_symmetric_repeatable_and_converges) {
  const host A = diffusion<double>(30);
  const auto matrix = uploaded(A);
  const values x = random_vector<double>(A.cols, 1), y = random_vector<double>(A.cols, 2);
  const amg_tag plain = with(&amg_tag::set_interpolation_method, AMG_INTERPOLATION_METHOD_AGGREGATION);
  for (const amg_tag& tag :
       {deep(), plain, with(&amg_tag::set_coarsening_method, AMG_COARSENING_METHOD_ONEPASS),
        with(&amg_tag::set_jacobi_weight, 5), with(&amg_tag::set_smoother, amg_smoother::l1_jacobi),
        with(&amg_tag::set_cycle, amg_cycle::w), with(&amg_tag::set_coarse_levels, 1),
        with(&amg_tag::set_presmooth_steps, 7, with(&amg_tag::set_postsmooth_steps, 7))}) {
    amg M(matrix, tag);
    const values Mx = applied(M, x), My = applied(M, y);
    BOOST_TEST(std::abs(dot(y, Mx) - dot(x, My)) < 1e-6 * std::sqrt(dot(x, Mx) * dot(y, My)));
    BOOST_TEST(same_bits(applied(amg(matrix, tag), x), Mx));
    BOOST_TEST(iterations(A, M) <= 30U);
    M.update(matrix);
    BOOST_TEST(same_bits(applied(M, x), Mx));
  }
  for (const amg_cycle cycle : {amg_cycle::w, amg_cycle::k})
    BOOST_TEST(iterations(A, with(&amg_tag::set_cycle, cycle, plain)) < iterations(A, plain));
  BOOST_TEST(iterations(A, with(&amg_tag::set_presmooth_steps, 0)) <= 40U);
}

BOOST_AUTO_TEST_CASE(hard_coefficients) {
  constexpr std::size_t side = 30;
  const auto is_island = [](std::size_t i) { return i % side / 6 % 2 == 1 && i / side / 6 % 2 == 1; };
  BOOST_TEST(iterations(grid(side, [](std::size_t i, std::size_t j) { return j == i + 1 ? 1 : 1e-4; })) <= 15U);
  BOOST_TEST(iterations(grid(
                 side, [&](std::size_t i, std::size_t j) { return is_island(i) && is_island(j) ? 1e6 : 1; })) <= 15U);
  BOOST_TEST(iterations(poisson(side, 0)) <= 15U);  // Singular
}

BOOST_AUTO_TEST_CASE(units_and_sign_do_not_matter) {
  const values x = random_vector<double>(900);
  const values expected = applied(amg(uploaded(diffusion<double>(30)), deep()), x);
  for (const double unit : {std::ldexp(1.0, 600), -std::ldexp(1.0, -600)}) {
    values found = applied(amg(uploaded(diffusion<double>(30, 0, unit)), deep()), x);
    for (double& entry : found) entry *= unit;
    BOOST_TEST(same_bits(found, expected));
  }
  BOOST_TEST(applied(amg(uploaded(poisson(30))), values(900)) == values(900));
}

BOOST_AUTO_TEST_CASE(rigid_body_modes_help_elasticity) {
  const beam problem;
  const amg_tag blocks = with(&amg_tag::set_block_size, 3);
  const std::size_t with_modes =
      iterations(problem.A, with(&amg_tag::set_near_null_space, problem.rigid_modes, blocks));
  BOOST_TEST(with_modes <= 15U);
  BOOST_TEST(with_modes < iterations(problem.A, blocks));
  const std::vector<values> dependent(2, values(900, 1));
  BOOST_TEST(iterations(poisson(30), with(&amg_tag::set_near_null_space, dependent)) <= 15U);
}

// The longest rows of the product have more runs than a CPU's table has places.
BOOST_AUTO_TEST_CASE(a_product_by_runs_equals_the_plain_one) {
  namespace detail = danube::detail;
  constexpr std::size_t width = 3;
  const host left = scattered<double>(9, 60, 0, 60, 60), right = scattered<double>(60, 9000, 0, 200, 9000, width);
  const detail::csr_arrays A = uploaded(left).to_csr(), B = uploaded(right).to_csr();
  detail::csr_arrays runs = detail::amg::resized_runs(B, width, 1);
  runs.values = B.values;
  const detail::csr_arrays by_runs = detail::amg::run_product(A, runs, width, true)(A, runs);
  detail::csr_arrays entries = detail::amg::resized_runs(by_runs, 1, width);
  entries.values = by_runs.values;
  const auto C = detail::download_csr<double>(entries);
  std::size_t wrong = 0, longest = 0;
  for (std::size_t i = 0; i < C.rows; ++i) {
    std::map<unsigned, double> row;
    for (const auto& [k, a] : left.rows[i]) {
      for (const auto& [j, b] : right.rows[k]) row[j] += a * b;
    }
    BOOST_REQUIRE_EQUAL(C.offsets[i + 1] - C.offsets[i], row.size());
    for (std::size_t k = C.offsets[i]; k < C.offsets[i + 1]; ++k)
      wrong += std::abs(C.values[k] - row.at(C.columns[k])) < 1e-13 ? 0U : 1U;
    longest = std::max(longest, row.size() / width);
  }
  BOOST_TEST(wrong == 0U);
  BOOST_TEST(longest > 1024U);
}

BOOST_AUTO_TEST_CASE(small_matrices_are_inverted) {
  const host A = diffusion<double>(9, 3);
  const values b = random_vector<double>(A.cols);
  const amg M(uploaded(A), with(&amg_tag::set_mixed_precision, false, {}));
  BOOST_TEST(M.levels() == 1U);
  BOOST_TEST(relative_residual(A, applied(M, b), b) < 1e-13);
  BOOST_TEST(amg(danube::compressed_matrix<double>()).levels() == 0U);
}

BOOST_AUTO_TEST_CASE(the_last_level_pivots) {
  // Each pair of rows has a negligible diagonal beside a large entry, and the pairs straddle the panels.
  host A = diffusion<double>(9, 3);
  for (std::size_t i = 1; i < A.cols; i += 2) {
    A(i, i + 1) = A(i + 1, i) = A(i, i) = A(i + 1, i + 1) = 10;
    A(i, (i + 40) % A.cols) = 7;
  }
  A.rows[1].erase(0);
  const values b = random_vector<double>(A.cols);
  const amg_tag exact = with(&amg_tag::set_mixed_precision, false, {});
  BOOST_TEST(relative_residual(A, applied(amg(uploaded(A), exact), b), b) < 1e-10);
}

BOOST_AUTO_TEST_CASE(single_precision) {
  const auto A = diffusion<float>(30);
  const auto matrix = uploaded(A);
  const auto b = random_vector<float>(A.cols);
  const amg_precond M(matrix);
  const cg_tag tag(1e-4);
  BOOST_TEST(relative_residual(A, downloaded(solve(matrix, uploaded(b), tag, M)), b) < 1.1e-4);
  BOOST_TEST(M.levels() == 2U);
  BOOST_TEST(tag.iters() <= 8U);
}

BOOST_AUTO_TEST_CASE(complex_matrices) {
  const auto b = random_vector<complex>(400);
  // The error that is left after stationary iterations.
  const auto residual_with = [&](const auto& M, const host_matrix<complex>& A) {
    std::vector<complex> x(A.cols);
    for (int step = 0; step < 25; ++step) {
      std::vector<complex> r = b;
      for (std::size_t i = 0; i < A.cols; ++i) {
        for (const auto& [j, value] : A.rows[i]) r[i] -= value * x[j];
      }
      M.apply(r);
      for (std::size_t i = 0; i < A.cols; ++i) x[i] += r[i];
    }
    return relative_residual(A, x, b);
  };
  host_matrix<complex> A = diffusion<complex>(20);
  amg_precond M(uploaded(A));
  BOOST_TEST((M.levels() == 2U && M.size(0) == 400U));
  BOOST_TEST(residual_with(M, A) < 1e-8);
  A = helmholtz<complex>(20, {0, 0.05});
  for (auto& row : A.rows) {
    for (auto& entry : row) entry.second *= complex(0, 1);
  }
  M.update(uploaded(A));
  BOOST_TEST(residual_with(M, A) < 1e-8);
  const amg_tag classical = with(&amg_tag::set_coarsening_method, AMG_COARSENING_METHOD_ONEPASS);
  BOOST_CHECK_THROW(amg_precond(uploaded(A), classical).setup(), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(a_matrix_that_will_not_coarsen_is_smoothed) {
  host A(1100, 1100);
  for (std::size_t i = 0; i < A.cols; ++i) A(i, i) = static_cast<double>(1 + i);
  const amg M(uploaded(A));
  BOOST_TEST(M.levels() == 1U);
  BOOST_TEST(iterations(A, M) <= 2U);
}

BOOST_AUTO_TEST_CASE(a_random_graph_does_not_fill_in) {
  host A(3000, 3000);
  std::mt19937 random(1);
  for (std::size_t edge = 0; edge < 4 * A.cols; ++edge) {
    const std::size_t i = edge / 4, j = random() % A.cols;
    const double weight = std::pow(10, random_value<double>(random));
    A(i, i) += weight + 1e-5;
    A(j, j) += weight;
    A(i, j) -= weight;
    A(j, i) -= weight;
  }
  const auto matrix = uploaded(A);
  const amg_tag classical = with(&amg_tag::set_coarsening_method, AMG_COARSENING_METHOD_ONEPASS, {});
  for (const amg_tag& tag : {amg_tag(), classical}) {
    const amg M(matrix, tag);
    BOOST_TEST(M.bytes() < matrix.nnz() * 12 * 3);
    BOOST_TEST(iterations(A, M) <= 15U);
  }
}

BOOST_AUTO_TEST_CASE(bytes_is_the_memory_that_it_holds) {
  const auto matrix = uploaded(diffusion<double>(80));
  std::optional<amg> M(std::in_place, matrix);
  const std::size_t bytes = M->bytes(), available = danube::backend::available_memory(matrix.context());
  M.reset();
  // The pool may hand out a buffer that is a quarter too large.
  const std::size_t freed = danube::backend::available_memory(matrix.context()) - available;
  BOOST_TEST((bytes <= freed && freed < bytes + bytes / 4 + 16384));
}

BOOST_AUTO_TEST_CASE(a_negligible_diagonal_gives_finite_results) {
  host A = poisson(30);
  for (const double diagonal : {1.0, 1e-20, 1e-60}) {
    for (std::size_t i = 0; i < A.cols; i += 2) A(i, i) = diagonal;
    const values x = applied(amg(uploaded(A)), random_vector<double>(A.cols));
    BOOST_TEST(std::isfinite(std::accumulate(x.begin(), x.end(), 0.0)));
  }
}

BOOST_AUTO_TEST_CASE(update_follows_the_matrix_and_leaves_copies_alone) {
  const host first = poisson(30), second = diffusion<double>(30, 0, 1e3), other = poisson(20);
  amg M(uploaded(first), deep());
  const amg copy = M;
  const values x = random_vector<double>(900), before = applied(M, x);
  M.update(uploaded(second));
  BOOST_TEST(M.size(1) == copy.size(1));
  BOOST_TEST(iterations(second, M) <= 15U);
  BOOST_TEST(same_bits(applied(copy, x), before));
  M.update(uploaded(other));
  BOOST_TEST(iterations(other, M) <= 15U);
}

BOOST_AUTO_TEST_CASE(packed_levels_follow_an_update_that_breaks_symmetry) {
  const auto with_wind = [](double wind) {
    host A = diffusion<double>(80, wind);
    for (std::size_t i = 0; i < A.cols; ++i) A(i, i) += 6;
    return A;
  };
  const auto symmetric = uploaded(with_wind(0));
  const values x = random_vector<double>(6400);
  amg M(symmetric, with(&amg_tag::set_presmooth_steps, 8, with(&amg_tag::set_postsmooth_steps, 8, {})));
  const values before = applied(M, x);
  M.update(uploaded(with_wind(3)));
  BOOST_TEST(relative_residual(with_wind(3), applied(M, x), x) < 0.03);
  M.update(symmetric);
  BOOST_TEST(same_bits(applied(M, x), before));
}

BOOST_AUTO_TEST_CASE(bad_input_throws) {
  host A = poisson(5);
  const auto matrix = uploaded(A);
  const amg_tag blocks = with(&amg_tag::set_block_size, 5);
  for (const amg_tag& tag : {with(&amg_tag::set_block_size, 2), with(&amg_tag::set_near_null_space, {values(3)}),
                             with(&amg_tag::set_near_null_space, {values(25, HUGE_VAL)}),
                             with(&amg_tag::set_interpolation_method, AMG_INTERPOLATION_METHOD_DIRECT, blocks),
                             with(&amg_tag::set_presmooth_steps, 0, with(&amg_tag::set_postsmooth_steps, 0))}) {
    BOOST_CHECK_THROW(amg(matrix, tag), std::invalid_argument);
  }
  BOOST_CHECK_THROW(amg_tag().set_strong_connection_threshold(2), std::invalid_argument);
  BOOST_CHECK_THROW(amg{uploaded(scattered<double>(4, 6, 1, 2, 3))}, std::invalid_argument);
  amg M(matrix);
  BOOST_CHECK_THROW(applied(M, values(3)), std::exception);
  A(7, 7) = 0;
  BOOST_CHECK_THROW(M.update(uploaded(A)), danube::zero_on_diagonal_exception);
  A(7, 7) = std::numeric_limits<double>::quiet_NaN();
  BOOST_CHECK_THROW(M.update(uploaded(A)), std::invalid_argument);
  BOOST_TEST(iterations(poisson(5), M) <= 2U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace amg_tests
