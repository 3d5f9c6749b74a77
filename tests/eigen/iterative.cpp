// Power iteration, Lanczos and LOBPCG, on matrices with known spectra.
#include <boost/mpl/list.hpp>
#include <boost/test/unit_test.hpp>

#include <map>
#include <stdexcept>

#include "danube/eigen/lanczos.hpp"
#include "danube/eigen/lobpcg.hpp"
#include "danube/preconditioners/jacobi.hpp"
#include "eigenpairs.hpp"

namespace {

using namespace eigenpairs;
using namespace danube::linalg;
using rows = std::vector<std::map<unsigned, double>>;
using methods = boost::mpl::list<lanczos_tag, lobpcg_tag>;
constexpr spectrum_end ends[] = {spectrum_end::largest, spectrum_end::smallest};

template <class Tag>
Tag asking_for(size_t count, spectrum_end end) {
  Tag tag;
  tag.num_eigenvalues(count);
  tag.which(end);
  return tag;
}

template <class T = double>
danube::compressed_matrix<T> sparse(const table<>& given, const danube::context& ctx = {}) {
  const table<T> A(given);
  std::vector<std::map<unsigned, T>> entries(A.rows);
  for (unsigned i = 0; i < A.rows; ++i) {
    for (unsigned j = 0; j < A.cols; ++j) {
      if (A(i, j) != T(0)) entries[i][j] = A(i, j);
    }
  }
  danube::compressed_matrix<T> result(A.rows, A.cols, ctx);
  danube::copy(entries, result);
  return result;
}

/// Blocks with `middle` on the diagonal and `beside` next to it.
table<> chains(size_t length, size_t copies, double middle = 2, double beside = -1) {
  return table_of(length * copies, length * copies, [=](size_t i, size_t j) {
    return i == j ? middle : i / length == j / length && (i == j + 1 || j == i + 1) ? beside : 0;
  });
}

numbers repeated(const numbers& values, size_t copies) {
  numbers result;
  for (const double value : values) result.insert(result.end(), copies, value);
  return result;
}

numbers outermost(numbers spectrum, size_t count, spectrum_end end) {
  std::sort(spectrum.begin(), spectrum.end());
  if (end == spectrum_end::largest) std::reverse(spectrum.begin(), spectrum.end());
  spectrum.resize(std::min(count, spectrum.size()));
  return spectrum;
}

/// Solves, and checks the values, the vectors and the residuals that the tag reports.
template <class T = double, class Matrix, class Tag>
void check(const Matrix& on_device, const table<>& given, const numbers& spectrum, const Tag& tag) {
  const table<> A = table<T>(given);
  danube::matrix<T> V;
  const auto values = eig(on_device, V, tag);
  const table<> X = downloaded(V);
  const double rounding = 2 * epsilon<T> * norm_1(A);
  BOOST_TEST(tag.converged());
  BOOST_TEST(distance(values, outermost(spectrum, tag.num_eigenvalues(), tag.which())) <= 64 * rounding);
  BOOST_TEST(orthogonality_ratio<T>(X) < threshold);
  const numbers errors = lengths(residuals(A, X, values));
  BOOST_TEST(distance(errors, tag.residuals()) <= 2 * rounding);
  const double tolerance = tag.tolerance() > 0 ? tag.tolerance() : std::pow(2 * epsilon<T>, 0.75);
  for (size_t j = 0; j < errors.size(); ++j) {
    BOOST_TEST(errors[j] <= tolerance * std::abs(values[j]) + 128 * rounding);
  }
}

struct counted_product {
  const danube::compressed_matrix<double>& A;
  size_t spoilt_call = SIZE_MAX;
  mutable size_t calls = 0;

  size_t size1() const { return A.size1(); }
  void apply(const danube::vector_base<double>& x, danube::vector_base<double>& y) const {
    y = prod(A, x);
    if (calls++ == spoilt_call) y[0] += 1e-7;
  }
};

/// Makes all directions the same but for a trace.
struct nearly_singular {
  void apply(danube::vector<double>& v) const { v = 1e-9 * v + norm_2(v); }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(iterative_eigensolvers)

BOOST_AUTO_TEST_CASE_TEMPLATE(repeated_eigenvalues_keep_their_multiplicity, Tag, methods) {
  // The Krylov spaces of short chains run out, and those of long ones need restarts and a filter.
  for (const size_t length : {4U, 90U}) {
    for (const spectrum_end end : ends) {
      const table<> A = chains(length, 3);
      Tag tag = asking_for<Tag>(5, end);
      if constexpr (std::is_same_v<Tag, lanczos_tag>) tag.krylov_size(length == 4 ? 0 : 30);
      check(sparse(A), A, repeated(second_difference_values(length), 3), tag);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(special_spectra, Tag, methods) {
  numbers clustered = geometric(40, 10), deficient(40), extreme = geometric(40, 10), indefinite = extreme;
  for (size_t i = 0; i < 6; ++i) clustered[i] = 1 + 1e-6 * static_cast<double>(i);
  deficient[3] = deficient[7] = 5;
  for (double& value : extreme) value *= 1e-200;
  for (double& value : indefinite) value = (value - 0.9) * 1e200;
  const numbers spectra[] = {{}, {-3}, {1, 2}, numbers(9), numbers(30, 2), clustered, deficient, extreme, indefinite};
  for (const numbers& spectrum : spectra) {
    for (const spectrum_end end : ends) {
      BOOST_TEST_CONTEXT("spectrum " << &spectrum - spectra << ", end " << static_cast<int>(end)) {
        const table<> plain = diagonal(spectrum, spectrum.size(), spectrum.size());
        const table<> A = end == spectrum_end::largest ? plain : with_eigenvalues<double>(spectrum);
        Tag tag = asking_for<Tag>(4, end);
        tag.tolerance(1e-12);
        check(uploaded<double>(A), A, spectrum, tag);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(hermitian_in_single_precision, Tag, methods) {
  using T = std::complex<float>;
  const numbers spectrum = repeated(geometric(30, 100), 2);
  const table<> A = with_eigenvalues<T>(spectrum);
  check<T>(uploaded<T>(A), A, spectrum, asking_for<Tag>(3, spectrum_end::largest));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(operators_of_every_kind, Tag, methods) {
  const table<> A = chains(40, 1);
  const numbers spectrum = second_difference_values(40), exact = outermost(spectrum, 2, spectrum_end::largest);
  const Tag tag = asking_for<Tag>(2, spectrum_end::largest);
  const auto stored = sparse(A);
  const counted_product product{stored};
  BOOST_TEST(distance(eig(product, tag), exact) < 1e-13);
  if constexpr (std::is_same_v<Tag, lanczos_tag>) BOOST_TEST(product.calls == tag.iters() + 4);

  rows on_host(40);
  danube::copy(stored, on_host);
  table<double> host_vectors(40, 2);
  BOOST_TEST(distance(eig(on_host, host_vectors, tag), exact) < 1e-13);
  BOOST_TEST(norm_1(residuals(A, host_vectors, exact)) < 1e-6);

  // Only the first columns of a view are written.
  danube::matrix<double> wide(40, 5);
  eig(stored, project(wide, danube::range(0, 40), danube::range(1, 5)), tag);
  BOOST_TEST(distance(lengths(downloaded(wide)), numbers{0, 1, 1, 0, 0}) < 1e-14);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(failure_is_reported, Tag, methods) {
  const table<> A = chains(90, 1);
  Tag tag = asking_for<Tag>(3, spectrum_end::smallest);
  for (const size_t limit : {0U, 7U}) {
    tag.max_iterations(limit);
    danube::matrix<double> V;
    const numbers values = eig(sparse(A), V, tag);
    BOOST_TEST((tag.status() == solver_status::iteration_limit));
    BOOST_TEST(values.size() == 3);
    BOOST_TEST(distance(lengths(residuals(A, downloaded(V), values)), tag.residuals()) < 1e-14);
  }
  tag.max_iterations(100);
  eig(uploaded<double>(random_matrix<double>(20, 20)), tag);
  BOOST_TEST(!tag.converged());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(bad_input, Tag, methods) {
  table<> A = chains(6, 1);
  Tag tag = asking_for<Tag>(2, spectrum_end::largest);
  danube::matrix<double> V(6, 2), narrow(6, 1), foreign(6, 2, danube::ocl::get_context(71));
  BOOST_CHECK_THROW(eig(V, tag), std::invalid_argument);
  BOOST_CHECK_THROW(eig(sparse(A), narrow, tag), std::invalid_argument);
  BOOST_CHECK_THROW(eig(sparse(A), foreign, tag), std::invalid_argument);
  BOOST_CHECK_THROW(tag.tolerance(-1), std::invalid_argument);
  A(2, 2) = NAN;
  BOOST_CHECK_THROW(eig(uploaded<double>(A), V, tag), std::invalid_argument);
  BOOST_TEST((tag.status() == solver_status::not_run));
  BOOST_TEST(norm_1(downloaded(V)) == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_wrong_product_is_noticed_and_mended, Tag, methods) {
  const table<> A = chains(40, 1);
  const auto stored = sparse(A);
  Tag tag = asking_for<Tag>(2, spectrum_end::largest);
  tag.tolerance(1e-12);
  check(counted_product{stored, 8}, A, second_difference_values(40), tag);
}

BOOST_AUTO_TEST_CASE(lanczos_finds_an_outlier_that_its_start_hides) {
  // The eigenvector of 5, in the first two rows, is orthogonal to the first start. The filter is made without it.
  const auto start = danube::detail::noise<double>(2, 1, {});
  const double x[] = {start[1], -start[0]};
  table<> A = chains(200, 1);
  A(1, 2) = A(2, 1) = 0;
  for (size_t k = 0; k < 4; ++k) A(k / 2, k % 2) = 5 * x[k / 2] * x[k % 2] / (x[0] * x[0] + x[1] * x[1]);
  numbers spectrum = second_difference_values(198);
  spectrum.push_back(5);
  check(sparse(A), A, spectrum, lanczos_tag(spectrum_end::largest, 2));
}

BOOST_AUTO_TEST_CASE(lanczos_keeps_its_vectors_orthogonal_at_a_loose_tolerance) {
  // A later run's Krylov space nearly runs out, and little but the errors of the locked vectors is left of a product.
  numbers spectrum;
  for (const number entry : random_matrix<double>(25, 1, 0).entries) {
    spectrum.push_back(1000 + std::round(20 * entry.real()) / 40);
  }
  lanczos_tag tag(spectrum_end::largest, 16);
  tag.tolerance(1e-4);
  danube::matrix<double> V;
  eig(uploaded<double>(diagonal(spectrum, 25, 25)), V, tag);
  BOOST_TEST(orthogonality_ratio<double>(downloaded(V)) < threshold);
}

BOOST_AUTO_TEST_CASE(lobpcg_with_a_mass_matrix) {
  // Linear finite elements for a string: both matrices have the eigenvectors of the second difference.
  const table<> A = chains(50, 1), B = chains(50, 1, 4, 1);
  numbers spectrum = second_difference_values(50);
  for (double& value : spectrum) value /= 6 - value;
  const lobpcg_tag tag(4, 1e-10);
  danube::matrix<double> V;
  const numbers values = eig(sparse(A), sparse(B), V, tag);
  const table<> X = downloaded(V), BX = product(B, X);
  BOOST_TEST(tag.converged());
  BOOST_TEST(distance(values, outermost(spectrum, 4, spectrum_end::smallest)) < 1e-15);
  BOOST_TEST(norm_1(difference(product(adjoint(X), BX), identity(4))) < 1e-14);
  BOOST_TEST(norm_1(difference(product(A, X), product(BX, diagonal(values, 4, 4)))) < 1e-10);
  BOOST_CHECK_THROW(eig(sparse(A), sparse(chains(50, 1, 0, 1)), V, tag), std::invalid_argument);
  BOOST_CHECK_THROW(eig(sparse(A), sparse(chains(49, 1)), V, tag), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(lobpcg_with_preconditioners_and_guesses) {
  const auto A = sparse(graded(chains(100, 1, 4, 1), 0.1, 0.1));
  lobpcg_tag tag(3);
  danube::matrix<double> V;
  const numbers plain = eig(A, tag);
  const size_t plain_iterations = tag.iters();
  BOOST_TEST(tag.converged());
  BOOST_TEST(distance(eig(A, V, tag, jacobi_precond(A)), plain) < 1e-10);
  BOOST_TEST(tag.converged());
  BOOST_TEST(tag.iters() < plain_iterations / 2);

  tag.has_initial_guess(true);
  BOOST_TEST(distance(eig(A, V, tag), plain) < 1e-10);
  BOOST_TEST(tag.iters() < 3);
  V = danube::scalar_matrix<double>(100, 3, 1);
  BOOST_TEST(distance(eig(A, V, tag, jacobi_precond(A)), plain) < 1e-10);

  const numbers values = eig(sparse(chains(30, 1)), lobpcg_tag(3), nearly_singular());
  BOOST_TEST(distance(values, outermost(second_difference_values(30), 3, spectrum_end::smallest)) < 1e-14);
}

BOOST_AUTO_TEST_CASE(power_iteration_keeps_the_sign) {
  const power_iter_tag tag(1e-14);
  for (const double dominant : {-3.0, 3e200}) {
    const table<> A = with_eigenvalues<double>({1, dominant, -dominant / 1.5, 0, dominant});
    danube::vector<double> x;
    const double value = eig(uploaded<double>(A), tag, x);
    table<double> X(5, 1);
    danube::copy(x, X.entries);
    BOOST_TEST(tag.converged());
    BOOST_TEST(value / dominant == 1, boost::test_tools::tolerance(1e-13));
    BOOST_TEST(lengths(X)[0] == 1, boost::test_tools::tolerance(1e-15));
    BOOST_TEST(lengths(residuals(A, X, numbers{value}))[0] <= 1e-7 * std::abs(value));
  }
  table<> triangular = triangle(random_matrix<number>(6, 6), true);
  triangular(3, 3) = number(-1, 3);
  BOOST_TEST(std::abs(number(eig(uploaded<std::complex<float>>(triangular), tag)) - triangular(3, 3)) < 1e-3);
}

BOOST_AUTO_TEST_CASE(power_iteration_without_a_dominant_eigenvalue) {
  const power_iter_tag tag(1e-12, 400);
  // A path has the eigenvalues 2 cos(k pi / 7), in pairs of opposite sign.
  BOOST_TEST(eig(uploaded<double>(chains(6, 1, 0, 1)), tag) == 2 - second_difference_values(6)[0],
             boost::test_tools::tolerance(1e-10));
  BOOST_TEST(tag.converged());
  for (const table<>& nilpotent : {table<>(0, 0), table<>(3, 3), triangle(chains(5, 1, 0, 1), true)}) {
    numbers x;
    BOOST_TEST(eig(uploaded<double>(nilpotent), tag, x) == 0);
    BOOST_TEST(tag.converged());
    if (!x.empty()) BOOST_TEST(*std::max_element(x.begin(), x.end()) > 0.5);
  }
  eig(uploaded<double>(table_of(2, 2, [](size_t i, size_t j) { return i == j ? 0 : i < j ? 1 : -1; })), tag);
  BOOST_TEST((tag.status() == solver_status::iteration_limit));
  BOOST_TEST(tag.iters() == 400);
  BOOST_CHECK_THROW(eig(uploaded<double>(scaled(chains(5, 1), NAN)), tag), std::invalid_argument);
}

BOOST_AUTO_TEST_SUITE_END()
