// Solves with a matrix of right sides, against residuals on the host and solves of single columns.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include "common/sparse_problems.hpp"
#include "danube/danube.hpp"

namespace {

using namespace sparse_problems;
using namespace danube::linalg;

template <class T>
using columns = std::vector<std::vector<T>>;

constexpr std::size_t side = 12;
constexpr std::size_t size = side * side;

/// Of very different sizes.
template <class T>
columns<T> random_columns(std::size_t rows, std::size_t count) {
  columns<T> B;
  for (unsigned j = 0; j < count; ++j) {
    B.push_back(random_vector<T>(rows, j + 1));
    for (T& entry : B.back()) entry *= static_cast<danube::real_t<T>>(std::pow(1e6, static_cast<int>(j % 3) - 1));
  }
  return B;
}

template <class T>
danube::matrix<T> side_by_side(const columns<T>& host) {
  danube::matrix<T> transposed;
  danube::copy(host, transposed);
  return trans(transposed);
}

template <class T>
columns<T> columns_of(const danube::matrix_base<T>& X) {
  columns<T> host(X.size2(), std::vector<T>(X.size1()));
  danube::copy(danube::matrix<T>(trans(X)), host);
  return host;
}

/// Checks that every column is solved, and that the tag tells the truth.
template <class T>
void check_solved(const host_matrix<T>& A, const danube::matrix_base<T>& X, const columns<T>& B,
                  const solver_tag& tag) {
  const columns<T> solutions = columns_of(X);
  BOOST_REQUIRE(solutions.size() == B.size() && tag.columns() == B.size());
  BOOST_TEST(tag.converged());
  for (std::size_t j = 0; j < B.size(); ++j) {
    const double residual = relative_residual(A, solutions[j], B[j]);
    BOOST_TEST(residual < tag.tolerance());
    BOOST_TEST(std::abs(tag.outcome(j).error - residual) <= 0.1 * tag.tolerance());
    BOOST_TEST((tag.outcome(j).converged() && tag.outcome(j).iterations <= tag.iters()));
  }
}

struct refined_gmres_tag : refinement_tag<gmres_tag> {
  refined_gmres_tag(double tolerance, std::size_t limit) : refinement_tag(gmres_tag(1e-4), tolerance, limit) {}
};
struct short_idr_tag : idr_tag {
  short_idr_tag(double tolerance, std::size_t limit) : idr_tag(tolerance, limit, 2) {}
};

using methods = boost::mpl::list<cg_tag, bicgstab_tag, gmres_tag, minres_tag, short_idr_tag, lsqr_tag,
                                 mixed_precision_cg_tag, refined_gmres_tag>;

}  // namespace

BOOST_AUTO_TEST_SUITE(many_right_sides)

BOOST_AUTO_TEST_CASE_TEMPLATE(each_column_fares_as_it_would_alone, Tag, methods) {
  const auto host = diffusion<double>(side);
  const auto A = uploaded(host);
  auto B = random_columns<double>(size, 3);
  B[1].assign(size, 1);
  const Tag tag(1e-9, 5000), alone(1e-9, 5000);
  check_solved(host, solve(A, side_by_side(B), tag), B, tag);
  for (std::size_t j = 0; j < B.size(); ++j) {
    solve(A, uploaded(B[j]), alone);
    BOOST_TEST(static_cast<double>(tag.outcome(j).iterations) == static_cast<double>(alone.iters()),
               boost::test_tools::tolerance(0.15));
  }

  const auto solved = columns_of(solve(A, side_by_side(B), tag));
  B[0].assign(size, 0);
  B[1][7] = std::nan("");
  const auto X = columns_of(solve(A, side_by_side(B), tag));
  BOOST_TEST((tag.outcome(0).converged() && tag.outcome(0).iterations == 0 && X[0] == B[0]));
  BOOST_TEST((tag.outcome(1).status == solver_status::non_finite_input && X[1] == B[0]));
  BOOST_TEST((tag.outcome(2).converged() && same_bits(X[2], solved[2])));
  BOOST_TEST((tag.status() == solver_status::non_finite_input && std::isnan(tag.error())));

  const Tag limited(1e-14, 23);
  solve(A, side_by_side(random_columns<double>(size, 3)), limited);
  for (std::size_t j = 0; j < 3; ++j)
    BOOST_TEST((limited.outcome(j).status == solver_status::iteration_limit && limited.outcome(j).iterations == 23));
}

BOOST_AUTO_TEST_CASE(a_column_that_cannot_be_solved_spoils_no_other) {
  auto host = diffusion<double>(side);
  for (auto& row : host.rows) row.erase(5);
  host.rows[5].clear();
  auto B = random_columns<double>(size, 3);
  B[0][5] = B[2][5] = 0;
  const cg_tag tag(1e-9, 100000);
  const auto X = columns_of(solve(uploaded(host), side_by_side(B), tag));
  BOOST_TEST((!tag.converged() && !tag.outcome(1).converged() && tag.iters() < 5000));
  BOOST_TEST(tag.outcome(1).error == relative_residual(host, X[1], B[1]), boost::test_tools::tolerance(1e-6));
  for (const std::size_t j : {0U, 2U})
    BOOST_TEST((tag.outcome(j).converged() && relative_residual(host, X[j], B[j]) < 1e-9));
}

BOOST_AUTO_TEST_CASE(any_number_of_columns) {
  const auto host = diffusion<double>(60);
  const auto A = uploaded(host);
  const cg_tag tag(1e-6, 5000);
  for (const std::size_t count : {1U, 35U}) {
    const auto B = random_columns<double>(A.size1(), count);
    check_solved(host, solve(A, side_by_side(B), tag), B, tag);
  }
  BOOST_TEST(solve(A, danube::matrix<double>(A.size1(), 0), tag).size1() == A.size1());
  BOOST_TEST((tag.converged() && tag.columns() == 0));
  BOOST_CHECK_THROW(tag.outcome(0), std::out_of_range);
  BOOST_TEST(solve(danube::compressed_matrix<double>(), danube::matrix<double>(0, 2), tag).size2() == 2U);
  BOOST_TEST((tag.converged() && tag.columns() == 2));
  BOOST_CHECK_THROW(solve(A, danube::matrix<double>(5, 2), tag), std::invalid_argument);
  BOOST_CHECK(tag.status() == solver_status::not_run);
}

BOOST_AUTO_TEST_CASE(short_rows_that_are_solved_in_turn) {
  const auto host = diffusion<double>(70);
  const auto B = random_columns<double>(host.cols, 3);
  const gmres_tag tag(1e-3, 5000);
  check_solved(host, solve(uploaded(host), side_by_side(B), tag), B, tag);
}

BOOST_AUTO_TEST_CASE(preconditioners_of_every_kind) {
  struct third {
    static void apply(danube::vector<double>& v) { v /= 3; }
  };
  const auto host = diffusion<double>(side);
  const auto A = uploaded(host);
  const auto B = random_columns<double>(size, 3);
  const auto on_device = side_by_side(B);
  const cg_tag cg(1e-9, 500);
  check_solved(host, solve(A, on_device, cg, jacobi_precond(A)), B, cg);
  const std::size_t with_jacobi = cg.iters();
  check_solved(host, solve(A, on_device, cg, third()), B, cg);
  check_solved(host, solve(A, on_device, cg, fspai_precond(A, fspai_tag())), B, cg);
  BOOST_TEST(cg.iters() < with_jacobi);
  check_solved(host, solve(A, on_device, cg, ichol0_precond(A)), B, cg);
  BOOST_TEST(2 * cg.iters() < with_jacobi);
  const fgmres_tag fgmres(1e-9, 500, 5);
  check_solved(host, solve(A, on_device, fgmres, ichol0_precond(A)), B, fgmres);
}

BOOST_AUTO_TEST_CASE(dense_matrices_and_operators) {
  struct free_operator {
    danube::compressed_matrix<double> A;
    std::size_t size1() const { return A.size1(); }
    void apply(const danube::vector_base<double>& x, danube::vector_base<double>& y) const { y = prod(A, x); }
  };
  const auto host = diffusion<double>(side, 1.5);
  const auto B = random_columns<double>(size, 3);
  danube::matrix<double> dense;
  danube::copy(uploaded(host), dense);
  const bicgstab_tag tag(1e-9, 500, 10);
  check_solved(host, solve(dense, side_by_side(B), tag), B, tag);
  check_solved(host, solve(free_operator{uploaded(host)}, side_by_side(B), tag), B, tag);
}

BOOST_AUTO_TEST_CASE(complex_floats) {
  using number = std::complex<float>;
  const auto host = diffusion<number>(side);
  const auto B = random_columns<number>(size, 2);
  const cg_tag tag(1e-4, 500);
  check_solved(host, solve(uploaded(host), side_by_side(B), tag), B, tag);
}

BOOST_AUTO_TEST_CASE(a_solver_object_starts_from_its_guesses) {
  const auto host = diffusion<double>(side);
  const auto A = uploaded(host);
  const auto B = random_columns<double>(size, 3);
  const danube::matrix<double, danube::column_major> by_columns = side_by_side(B);
  cg_solver<danube::matrix<double>> solver(cg_tag(1e-9, 500));
  danube::matrix<double> X = solver(A, by_columns);
  project(X, danube::range(0, size), danube::range(1, 2)) *= 2;
  solver.set_initial_guess(X);
  check_solved(host, solver(A, by_columns), B, solver.tag());
  BOOST_TEST((solver.tag().outcome(0).iterations == 0 && solver.tag().outcome(1).iterations > 0));
  solver.set_initial_guess(danube::matrix<double>(size, 2));
  BOOST_CHECK_THROW(solver(A, by_columns), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(without_a_tag) {
  const auto host = diffusion<double>(side);
  const auto B = random_columns<double>(size, 2);
  const auto X = columns_of(solve(uploaded(host), side_by_side(B)));
  for (std::size_t j = 0; j < B.size(); ++j) BOOST_TEST(relative_residual(host, X[j], B[j]) < 1e-8);
}

BOOST_AUTO_TEST_SUITE_END()
