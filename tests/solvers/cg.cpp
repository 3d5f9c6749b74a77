// CG against the textbook recurrence, and the verdicts of the solver loop.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <numeric>

#include "common/sparse_problems.hpp"
#include "danube/danube.hpp"

namespace {

using namespace sparse_problems;
using namespace danube::linalg;
using matrix = danube::compressed_matrix<double>;
using vector = danube::vector<double>;

/// The iterates of preconditioned CG as every textbook has it, until the residual meets the tolerance.
std::vector<std::vector<double>> textbook_cg(host_matrix<double> A, const std::vector<double>& b, bool jacobi,
                                             double tolerance) {
  const auto dot = [](const auto& u, const auto& v) { return std::inner_product(u.begin(), u.end(), v.begin(), 0.0); };
  std::vector<std::vector<double>> iterates;
  std::vector<double> x(b.size());
  auto r = b, z = x, p = x, q = x;  // NOLINT(readability-isolate-declaration)
  for (double last_rz = 1; dot(r, r) > tolerance * tolerance * dot(b, b); iterates.push_back(x)) {
    for (std::size_t i = 0; i < b.size(); ++i) z[i] = jacobi ? r[i] / A(i, i) : r[i];
    const double rz = dot(r, z);
    for (std::size_t i = 0; i < b.size(); ++i) p[i] = z[i] + rz / last_rz * p[i];
    for (std::size_t i = 0; i < b.size(); ++i) {
      q[i] = 0;
      for (const auto& [j, value] : A.rows[i]) q[i] += value * p[j];
    }
    const double alpha = rz / dot(p, q);
    for (std::size_t i = 0; i < b.size(); ++i) x[i] += alpha * p[i], r[i] -= alpha * q[i];
    last_rz = rz;
  }
  return iterates;
}

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

bool is_finite(const vector& x) { return std::isfinite(static_cast<double>(norm_inf(x))); }

struct problem {
  host_matrix<double> host = diffusion<double>(30);
  std::vector<double> right_side = random_vector<double>(900);
  matrix A = uploaded(host);
  vector b = uploaded(right_side);

  double residual_of(const vector& x) const { return relative_residual(host, downloaded(x), right_side); }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(cg, problem)

BOOST_AUTO_TEST_CASE(follows_the_textbook) {
  const cg_tag plain(1e-9, 1000);
  BOOST_TEST(residual_of(solve(A, b, plain)) < 1e-9);
  BOOST_TEST(plain.iters() == textbook_cg(host, right_side, false, 1e-9).size());
  const jacobi_precond<matrix> M(A, jacobi_tag());
  const auto iterates = textbook_cg(host, right_side, true, 1e-9);
  for (const std::size_t limit : {0U, 1U, 2U, 13U, 40U}) {
    const cg_tag tag(1e-9, limit);
    const vector x = solve(A, b, tag, M);
    BOOST_CHECK(tag.status() == solver_status::iteration_limit);
    BOOST_TEST(tag.iters() == limit);
    BOOST_TEST(tag.error() == residual_of(x), boost::test_tools::tolerance(1e-9));
    BOOST_TEST(distance(downloaded(x), limit == 0 ? std::vector<double>(900) : iterates[limit - 1]) < 1e-10);
  }
  const cg_tag just_enough(1e-9, iterates.size());
  solve(A, b, just_enough, M);
  BOOST_TEST(just_enough.converged());
}

using other_types = boost::mpl::list<float, complex>;
BOOST_AUTO_TEST_CASE_TEMPLATE(other_element_types, T, other_types) {
  const auto own = diffusion<T>(20);
  const auto own_b = random_vector<T>(400);
  const auto device = uploaded(own);
  const cg_tag tag(danube::is_complex_v<T> ? 1e-11 : 1e-4, 1000);
  const auto x = solve(device, uploaded(own_b), tag, jacobi_precond<danube::compressed_matrix<T>>(device));
  BOOST_TEST(tag.converged());
  BOOST_TEST(relative_residual(own, downloaded(x), own_b) < tag.tolerance());
}

BOOST_AUTO_TEST_CASE(large_systems_in_every_layout_are_repeatable) {
  for (const std::size_t extra : {0U, 3U, 4000U}) {
    auto large = diffusion<double>(extra == 3 ? 350 : 150);
    const std::size_t n = large.cols;
    for (std::size_t i = 0; i < n; ++i) large(i, i) += 1;
    for (std::size_t k = 1; k < (extra == 3 ? n - 2000 : extra); ++k) {
      const std::size_t i = extra == 3 ? k : 0;
      const std::size_t j = extra == 3 ? k + 400 + k * k % 997 : 3 * k + 200;
      large(i, j) = large(j, i) = -1e-3;
    }
    const auto own_b = random_vector<double>(n);
    const matrix device = uploaded(large);
    const cg_tag tag;
    const auto x = downloaded(solve(device, uploaded(own_b), tag));
    BOOST_TEST(relative_residual(large, x, own_b) < 1e-8);
    BOOST_TEST(same_bits(downloaded(solve(device, uploaded(own_b), tag)), x));
  }
}

BOOST_AUTO_TEST_CASE(a_tolerance_beyond_the_precision_stagnates_early) {
  for (const double tolerance : {0.0, 1e-30, 1e-17}) {
    const cg_tag tag(tolerance, 1000000);
    const vector x = solve(A, b, tag);
    BOOST_CHECK(tag.status() == solver_status::stagnation);
    BOOST_TEST(tag.iters() < 1000U);
    BOOST_TEST(residual_of(x) < 1e-13);
  }
}

BOOST_AUTO_TEST_CASE(hopeless_systems_stop_at_once) {
  auto indefinite = host;
  for (std::size_t i = 0; i < 900; ++i) indefinite(i, i) -= 5;
  auto singular = host;
  for (std::size_t i = 0; i < 900; ++i) {
    singular(i, i) = 0;
    for (const auto& [j, value] : host.rows[i]) singular(i, i) -= j == i ? 0 : value;
  }
  const vector positive = element_abs(b);
  for (const auto& hopeless : {indefinite, singular, diffusion<double>(30, 20), host_matrix<double>(900, 900)}) {
    const cg_tag tag(1e-8, 1000000);
    const vector x = solve(uploaded(hopeless), positive, tag);
    BOOST_CHECK(tag.status() == solver_status::breakdown);
    BOOST_TEST(tag.iters() < 400U);
    BOOST_TEST(tag.error() <= 1);
    BOOST_TEST(is_finite(x));
  }
}

BOOST_AUTO_TEST_CASE(a_long_plateau_is_not_hopeless) {
  host_matrix<double> chain(1000, 1000);
  for (std::size_t i = 0; i < 1000; ++i) {
    chain(i, i) = 2;
    if (i > 0) chain(i, i - 1) = chain(i - 1, i) = -1;
  }
  const cg_tag tag(1e-8, 5000);
  solve(uploaded(chain), vector(danube::scalar_vector<double>(1000, 1)), tag);
  BOOST_TEST(tag.converged());
  BOOST_TEST(tag.iters() == 500U);
}

BOOST_AUTO_TEST_CASE(non_finite_input_is_reported_before_any_iteration) {
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    matrix bad_A = A;
    vector bad_b = b;
    bad_A(5, 6) = bad;
    bad_b[899] = bad;
    const cg_tag tag;
    BOOST_TEST(is_finite(solve(bad_A, b, tag)));
    BOOST_CHECK(tag.status() == solver_status::non_finite_input);
    BOOST_TEST(is_finite(solve(A, bad_b, tag)));
    BOOST_CHECK(tag.status() == solver_status::non_finite_input);
    BOOST_TEST(tag.iters() == 0U);
  }
}

BOOST_AUTO_TEST_CASE(nothing_to_do) {
  cg_tag tag;
  BOOST_TEST(solve(matrix(), vector(), tag).empty());
  BOOST_TEST(tag.converged());
  BOOST_TEST(static_cast<double>(norm_inf(solve(A, vector(900), tag))) == 0);
  BOOST_TEST((tag.converged() && tag.error() == 0));
  tag.abs_tolerance(1e3);
  BOOST_TEST(static_cast<double>(norm_inf(solve(A, b, tag))) == 0);
  BOOST_TEST((tag.converged() && tag.iters() == 0));
  tag.abs_tolerance(1e-3);
  BOOST_TEST(residual_of(solve(A, b, tag)) * norm_2(b) <= 1e-3);
  BOOST_TEST(tag.error() > 1e-6);
}

BOOST_AUTO_TEST_CASE(bad_arguments_throw) {
  BOOST_CHECK_THROW(solve(A, vector(899), cg_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(solve(matrix(900, 901), b, cg_tag()), std::invalid_argument);
  BOOST_CHECK_THROW(solve(A, b, cg_tag(), jacobi_precond<matrix>(uploaded(diffusion<double>(3)))),
                    std::invalid_argument);
  BOOST_CHECK_THROW(cg_tag(-1), std::invalid_argument);
  BOOST_CHECK_THROW(cg_tag(std::nan("")), std::invalid_argument);
  cg_solver<vector> solver{cg_tag()};
  solver.set_initial_guess(vector(5));
  BOOST_CHECK_THROW(solver(A, b), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(guess_monitor_and_history) {
  cg_solver<vector> solver(cg_tag(1e-9, 1000));
  const vector rough = solve(A, b, cg_tag(1e-4, 1000));
  solver(A, b);
  const std::size_t from_zero = solver.tag().iters();
  solver.set_initial_guess(rough);
  solver.keep_history();
  BOOST_TEST(residual_of(solver(A, b)) < 1e-9);
  BOOST_TEST(solver.tag().iters() < from_zero);
  BOOST_TEST(solver.history().size() == solver.tag().iters());
  BOOST_TEST(solver.history().back() == solver.tag().error(), boost::test_tools::tolerance(1e-3));

  std::vector<std::pair<vector, double>> seen;
  solver.set_monitor(
      [](const vector& y, double error, void* data) {
        auto& all = *static_cast<decltype(seen)*>(data);
        all.emplace_back(y, error);
        return all.size() == 5;
      },
      &seen);
  const vector x = solver(A, b);
  BOOST_CHECK(solver.tag().status() == solver_status::stopped_by_monitor);
  BOOST_TEST(solver.tag().iters() == 5U);
  for (const auto& [y, error] : seen) BOOST_TEST(error == residual_of(rough + y), boost::test_tools::tolerance(1e-6));
  BOOST_TEST(distance(downloaded(x), downloaded(rough + seen.back().first)) < 1e-13);
}

BOOST_AUTO_TEST_CASE(users_operators_and_preconditioners) {
  struct free_operator {
    const matrix& A;
    mutable std::size_t calls = 0;
    std::size_t size1() const { return A.size1(); }
    void apply(const danube::vector_base<double>& x, danube::vector_base<double>& y) const {
      BOOST_REQUIRE((x.start() == 0 && y.start() == 0 && x.handle() != y.handle()));
      ++calls;
      y = prod(A, x);
    }
  };
  struct halving {
    static void apply(vector& v) { v = vector(v / 2); }
  };
  const cg_tag reference(1e-8, 1000);
  const cg_tag tag(1e-8, 1000);
  solve(A, b, reference);
  const free_operator product{A};
  BOOST_TEST(residual_of(solve(product, b, tag, halving())) < 1e-8);
  BOOST_TEST(tag.iters() == reference.iters());
  BOOST_TEST(product.calls == tag.iters() + 2);
}

BOOST_AUTO_TEST_CASE(dense_matrices_views_and_host_types) {
  const cg_tag tag(1e-8, 1000);
  danube::matrix<double> dense(900, 900);
  std::vector<std::vector<double>> entries(900, std::vector<double>(900));
  danube::copy(A, entries);
  danube::copy(entries, dense);
  vector spaced(1800);
  project(spaced, danube::slice(1, 2, 900)) = b;
  BOOST_TEST(residual_of(solve(dense, project(spaced, danube::slice(1, 2, 900)), tag)) < 1e-8);
  BOOST_TEST(residual_of(solve(A, 2 * b, tag) / 2) < 1e-8);
  const std::vector<double> x = solve(host.rows, right_side, tag, jacobi_precond<decltype(host.rows)>(host.rows));
  BOOST_TEST(relative_residual(host, x, right_side) < 1e-8);
}

BOOST_AUTO_TEST_CASE(a_shared_matrix_is_packed_afresh_for_each_solve) {
  danube::vector_base<double> values(A.handle(), A.nnz(), 0, 1);
  const cg_tag tag(1e-8, 1000);
  BOOST_TEST(residual_of(solve(A, b, tag)) < 1e-8);
  values *= 4;
  BOOST_TEST(residual_of(4 * solve(A, b, tag)) < 1e-8);
}

BOOST_AUTO_TEST_SUITE_END()
