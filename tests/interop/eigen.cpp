// Eigen's containers and the solvers with its interface, if it is installed.
#if __has_include(<Eigen/SparseCore>)

#include <Eigen/SparseCore>
#include <boost/test/unit_test.hpp>
#include <complex>

#include "danube/interop/eigen_solver.hpp"
#include "interop/checks.hpp"

using namespace interop_test;

namespace {

using by_columns = Eigen::SparseMatrix<double>;
using by_rows = Eigen::SparseMatrix<float, Eigen::RowMajor, long>;

by_columns laplacian(std::size_t nx, std::size_t ny) {
  by_columns A;
  danube::tools::generate_fdm_laplace(A, nx, ny);
  return A;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(eigen_containers)

BOOST_AUTO_TEST_CASE(vectors) { check_vectors<Eigen::VectorXd, Eigen::RowVectorXf>(); }

BOOST_AUTO_TEST_CASE(dense) { check_dense<Eigen::Index, Eigen::MatrixXd>(); }

BOOST_AUTO_TEST_CASE(sparse) {
  const auto set = [](auto& A, int i, int j, float value) { A.insert(i, j) = value; };
  const auto stored = [](const auto& A) { return A.nonZeros(); };
  check_sparse<Eigen::Index, by_columns>(set, stored);
  check_sparse<Eigen::Index, by_rows>(set, stored);
  Eigen::SparseMatrix<double, Eigen::RowMajor, short> narrow;
  BOOST_CHECK_THROW(danube::copy(danube::compressed_matrix<double>(1, 40000), narrow), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(solves) {
  check_solve<by_columns, Eigen::VectorXd>();
  const auto b = three<Eigen::VectorXd>(3);
  check_solution(danube::linalg::solve(laplacian(3, 1), b.head(3)));
}

BOOST_AUTO_TEST_CASE(views_and_expressions) {
  double values[] = {1, 2, 3, 4, 5, 6};
  Eigen::Map<Eigen::Matrix<double, 2, 3, Eigen::RowMajor>> A(values);
  BOOST_TEST(sent(A.col(1)) == "[2](2,5)");
  BOOST_TEST(sent<danube::matrix<double>>(A.rightCols(2)) == "[2,2]((2,3),(5,6))");
  BOOST_TEST(sent(2 * A.row(0)) == "[3](2,4,6)");
  danube::copy(danube::vector<double>(2), A.col(1));
  check_entries<Eigen::Index>(A, {{1, 0, 3}, {4, 0, 6}});
  BOOST_CHECK_THROW(sent(A), std::invalid_argument);

  const by_columns S = A.sparseView();
  BOOST_TEST(sent_as_sparse(S.transpose()) == (table{{1, 4}, {0, 0}, {3, 6}}));
  BOOST_TEST(sent_as_sparse(S.rightCols(2)) == (table{{0, 3}, {0, 6}}));

  const int offsets[] = {0, 1}, outside[] = {2};
  BOOST_CHECK_THROW(sent_as_sparse(Eigen::Map<const by_columns>(2, 1, 1, offsets, outside, values)), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(conjugate_gradient_reads_one_triangle_and_reports) {
  const by_columns A = laplacian(6, 5), lower = A.triangularView<Eigen::Lower>();
  const Eigen::MatrixXd B = Eigen::MatrixXd::Identity(30, 2);
  danube::interop::conjugate_gradient<by_columns> solver;
  BOOST_CHECK_THROW(solver.solve(B), std::logic_error);
  BOOST_TEST(solver.compute(lower).info() == Eigen::Success);
  const Eigen::MatrixXd X = solver.solve(B);
  BOOST_TEST((solver.info() == Eigen::Success && solver.iterations() > 2 && solver.error() <= 1e-8));
  BOOST_TEST((A * X - B).norm() < 2e-8);
  BOOST_TEST((solver.solveWithGuess(B, X) == X && solver.iterations() == 0));
  BOOST_CHECK_THROW(solver.solve(Eigen::VectorXd(3)), std::invalid_argument);

  solver.setMaxIterations(2).solve(B);
  BOOST_TEST((solver.info() == Eigen::NoConvergence && solver.iterations() == 2));
  solver.solve(B * std::numeric_limits<double>::quiet_NaN());
  BOOST_TEST(solver.info() == Eigen::InvalidInput);
  BOOST_TEST(solver.compute(by_columns(30, 30)).info() == Eigen::NumericalIssue);
}

BOOST_AUTO_TEST_CASE(unsymmetric_systems) {
  by_columns A = laplacian(6, 5);
  A.coeffRef(0, 1) = 1;
  const Eigen::VectorXd b = Eigen::VectorXd::Ones(30);
  danube::interop::bicgstab<by_columns> fixed(A);
  BOOST_TEST((A * fixed.setTolerance(1e-12).solve(b) - b).norm() <= 1e-12 * b.norm());
  danube::interop::sparse_solver<by_columns> chosen;
  chosen.analyzePattern(A).factorize(A);
  BOOST_TEST((A * chosen.solve(b) - b).norm() <= 1e-8 * b.norm());
  BOOST_TEST((fixed.info() == Eigen::Success && chosen.info() == Eigen::Success));
}

BOOST_AUTO_TEST_SUITE_END()

#endif
