// The promises that all solvers make.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include "common/sparse_problems.hpp"
#include "danube/danube.hpp"

namespace {

using namespace sparse_problems;
using namespace danube::linalg;
using matrix = danube::compressed_matrix<double>;
using vector = danube::vector<double>;

struct refined_gmres_tag : refinement_tag<gmres_tag> {
  refined_gmres_tag(double tolerance, std::size_t limit) : refinement_tag(gmres_tag(1e-4), tolerance, limit) {}
};

using methods = boost::mpl::list<cg_tag, bicgstab_tag, gmres_tag, fgmres_tag, minres_tag, idr_tag, lsqr_tag,
                                 mixed_precision_cg_tag, refined_gmres_tag>;

/// Convection for the methods that take it.
template <class Tag>
constexpr double wind =
    std::is_same_v<Tag, cg_tag> || std::is_same_v<Tag, minres_tag> || std::is_same_v<Tag, mixed_precision_cg_tag> ? 0
                                                                                                                  : 1.5;

constexpr std::size_t side = 12;
constexpr std::size_t size = side * side;

/// Solves, and checks that the tag tells the truth.
template <class T, class Tag, class Preconditioner = no_precond>
solver_status honest_solve(const host_matrix<T>& A, const std::vector<T>& b, const Tag& tag,
                           const Preconditioner& M = {}) {
  const auto x = downloaded(solve(uploaded(A), uploaded(b), tag, M));
  const double residual = relative_residual(A, x, b);
  BOOST_TEST(std::isfinite(residual));
  BOOST_TEST(std::abs(tag.error() - residual) <= 1e-3 * residual + 1e-13);
  BOOST_TEST((!tag.converged() || residual < tag.tolerance()));
  BOOST_TEST(tag.iters() <= tag.max_iterations());
  return tag.status();
}

template <class T>
auto jacobi_of(const host_matrix<T>& A) {
  return jacobi_precond<danube::compressed_matrix<T>>(uploaded(A));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(every_method)

BOOST_AUTO_TEST_CASE_TEMPLATE(units_and_signs_change_nothing, Tag, methods) {
  const Tag tag(1e-9, 5000);
  for (const bool preconditioned : {false, true}) {
    std::size_t usual = 0;
    for (const auto& [a_scale, b_scale] :
         {std::pair{1.0, 1.0}, {-1.0, 1.0}, {1e100, 1e-100}, {1e-100, 1e100}, {1e100, 1e100}}) {
      const auto A = diffusion<double>(side, wind<Tag>, a_scale);
      auto b = random_vector<double>(size);
      for (double& entry : b) entry *= b_scale;
      BOOST_TEST_CONTEXT(a_scale << " " << b_scale << " " << preconditioned) {
        BOOST_CHECK((preconditioned ? honest_solve(A, b, tag, jacobi_of(A)) : honest_solve(A, b, tag)) ==
                    solver_status::converged);
        if (usual == 0) usual = tag.iters();
        BOOST_TEST((4 * tag.iters() < 5 * usual && 4 * usual < 5 * tag.iters()));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(complex_systems, Tag, methods) {
  auto A = diffusion<complex>(side, wind<Tag>);
  for (std::size_t i = 0; i < size; ++i) A(i, i) += complex(0, wind<Tag>);
  BOOST_CHECK(honest_solve(A, random_vector<complex>(size), Tag(1e-9, 5000)) == solver_status::converged);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(little_or_nothing_to_do, Tag, methods) {
  const Tag tag(1e-9, 100);
  for (const std::size_t n : {1U, 2U, 64U}) {
    host_matrix<double> twice(n, n);
    for (std::size_t i = 0; i < n; ++i) twice(i, i) = 2;
    BOOST_CHECK(honest_solve(twice, std::vector<double>(n, 1), tag) == solver_status::converged);
    BOOST_TEST(tag.iters() <= 2U);
    BOOST_CHECK(honest_solve(twice, random_vector<double>(n), tag, jacobi_of(twice)) == solver_status::converged);
    BOOST_TEST(static_cast<double>(norm_inf(solve(uploaded(twice), vector(n), tag))) == 0);
    BOOST_TEST((tag.converged() && tag.iters() == 0));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(limits_hold_exactly, Tag, methods) {
  const auto A = diffusion<double>(side, wind<Tag>);
  for (const std::size_t limit : {0U, 1U, 7U, 23U}) {
    const Tag tag(1e-14, limit);
    BOOST_CHECK(honest_solve(A, random_vector<double>(size), tag) == solver_status::iteration_limit);
    BOOST_TEST(tag.iters() == limit);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(what_cannot_be_solved_ends_early_and_finite, Tag, methods) {
  const Tag tag(1e-9, 1000000);
  const auto b = random_vector<double>(size);
  auto singular = diffusion<double>(side);
  for (auto& row : singular.rows) row.erase(5);
  singular.rows[5].clear();
  for (const auto& A : {singular, host_matrix<double>(size, size)}) {
    BOOST_CHECK(honest_solve(A, b, tag) != solver_status::converged);
    BOOST_TEST(tag.iters() < 5000U);
    BOOST_TEST(tag.error() <= 1);
  }
  const Tag impossible(0, 1000000);
  BOOST_CHECK(honest_solve(diffusion<double>(side, wind<Tag>), b, impossible) == solver_status::stagnation);
  BOOST_TEST(impossible.error() < 1e-13);
  BOOST_TEST(impossible.iters() < 20000U);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_solver_object_repeats_itself_with_or_without_watching, Tag, methods) {
  const auto host = diffusion<double>(side, wind<Tag>);
  const auto right_side = random_vector<double>(size);
  const matrix A = uploaded(host);
  const vector b = uploaded(right_side);
  iterative_solver<vector, Tag> solver(Tag(1e-9, 5000));
  const auto x = downloaded(solver(A, b));
  const std::size_t iterations = solver.tag().iters();
  solver.keep_history();
  std::size_t calls = 0;
  solver.set_monitor(
      [](const vector& /*y*/, double /*error*/, void* count) { return ++*static_cast<std::size_t*>(count) == 0; },
      &calls);
  BOOST_TEST(same_bits(downloaded(solver(A, b)), x));
  BOOST_TEST(solver.history().size() == iterations);
  BOOST_TEST(solver.history().back() < 2e-9);
  BOOST_TEST((calls > 0 && calls <= iterations));

  solver.set_initial_guess(uploaded(x));
  BOOST_TEST(same_bits(downloaded(solver(A, b)), x));
  BOOST_TEST((solver.tag().converged() && solver.tag().iters() == 0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_solver_object_takes_no_memory_from_the_driver_on_later_calls, Tag, methods) {
  // Buffers from the driver are numbered in order.
  const auto next_buffer_number = [] {
    danube::backend::detail::buffer_record probe{danube::context()};
    probe.set_memory(nullptr);
    return probe.serial;
  };
  const matrix A = uploaded(diffusion<double>(side, wind<Tag>));
  const vector b = uploaded(random_vector<double>(size));
  iterative_solver<vector, Tag> solver(Tag(1e-9, 5000));
  solver(A, b);
  const auto before = next_buffer_number();
  solver(A, b);
  solver(A, b);
  BOOST_TEST(solver.tag().converged());
  BOOST_TEST(next_buffer_number() == before + 1);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_users_own_operator_and_preconditioner, Tag, methods) {
  struct free_operator {
    matrix A;
    std::size_t size1() const { return A.size1(); }
    std::size_t size2() const { return A.size2(); }
    void apply(const danube::vector_base<double>& x, danube::vector_base<double>& y) const { y = prod(A, x); }
    void apply_transposed(const danube::vector_base<double>& x, danube::vector_base<double>& y) const {
      y = prod(trans(A), x);
    }
  };
  struct third {
    static void apply(vector& v) { v /= 3; }
  };
  const auto host = diffusion<double>(side, wind<Tag>);
  const auto b = random_vector<double>(size);
  const Tag tag(1e-9, 5000);
  BOOST_TEST(relative_residual(host, downloaded(solve(free_operator{uploaded(host)}, uploaded(b), tag, third())), b) <
             1e-9);
}

BOOST_AUTO_TEST_SUITE_END()
