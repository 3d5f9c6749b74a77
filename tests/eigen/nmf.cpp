// Nonnegative matrix factorisation, against its formulas on the host.
#include <boost/test/unit_test.hpp>

#include <stdexcept>

#include "danube/eigen/nmf.hpp"
#include "eigenpairs.hpp"

namespace {

using namespace eigenpairs;
using namespace danube::linalg;

table<> nonnegative(size_t rows, size_t cols, unsigned seed) {
  const table<> A = random_matrix<double>(rows, cols, seed);
  return table_of(rows, cols, [&](size_t i, size_t j) { return std::abs(A(i, j)); });
}

table<> updated(const table<>& F, const table<>& above, const table<>& below) {
  return table_of(F.rows, F.cols, [&](size_t i, size_t j) { return F(i, j) * above(i, j) / below(i, j); });
}

double frobenius(const table<>& A) {
  return lengths(table_of(A.entries.size(), 1, [&](size_t k, size_t) { return A.entries[k]; }))[0];
}

}  // namespace

BOOST_AUTO_TEST_SUITE(nonnegative_factorization)

BOOST_AUTO_TEST_CASE(follows_the_multiplicative_updates) {
  const table<> V = scaled(nonnegative(13, 9, 1), 100);
  table<> W = scaled(nonnegative(13, 4, 2), 0.01), H = nonnegative(4, 9, 3);
  auto left = uploaded<double>(W), right = uploaded<double>(H);
  const nmf_config config(0, 0, 6, 2);
  nmf(uploaded<double>(V), left, right, config);

  numbers errors;
  for (int step = 1; step <= 6; ++step) {
    H = updated(H, product(adjoint(W), V), product(adjoint(W), product(W, H)));
    W = updated(W, product(V, adjoint(H)), product(product(W, H), adjoint(H)));
    if (step % 2 == 1 || step == 6) errors.push_back(frobenius(difference(V, product(W, H))));
  }
  for (size_t k = errors.size(); k-- > 0;) errors[k] /= errors[0];
  BOOST_TEST(factorization_ratio<double>(W, downloaded(left)) < threshold);
  BOOST_TEST(factorization_ratio<double>(H, downloaded(right)) < threshold);
  BOOST_TEST(distance(config.relative_errors(), errors) < 1e-14);
  BOOST_TEST(config.iters() == 6);
  BOOST_TEST((config.status() == solver_status::iteration_limit));
}

BOOST_AUTO_TEST_CASE(recovers_a_product_at_any_scale) {
  table<> exact = product(nonnegative(8, 2, 1), nonnegative(2, 7, 2));
  for (size_t j = 0; j < 7; ++j) exact(3, j) = 0;
  for (const double scale : {1e-250, 1e250}) {
    auto W = uploaded<double>(nonnegative(8, 2, 3)), H = uploaded<double>(nonnegative(2, 7, 4));
    const nmf_config config(1e-2);
    nmf(uploaded<double>(scaled(exact, scale)), W, H, config);
    BOOST_TEST((config.status() == solver_status::converged));
    BOOST_TEST(frobenius(difference(scaled(product(downloaded(W), downloaded(H)), 1 / scale), exact)) < 1e-2);
  }
}

BOOST_AUTO_TEST_CASE(zeros_start_as_ones) {
  const auto V = uploaded<double>(nonnegative(5, 4, 1));
  danube::matrix<double> W(5, 1), H(1, 4);
  danube::matrix<double> w = danube::scalar_matrix<double>(5, 1, 1), h = danube::scalar_matrix<double>(1, 4, 1);
  const nmf_config config(1e-4, 1e-5, 10000, 10);
  nmf(V, W, H, config);
  nmf(V, w, h, config);
  BOOST_TEST(distance(downloaded(W).entries, downloaded(w).entries) == 0);
  BOOST_TEST((config.status() == solver_status::stagnation));
  BOOST_TEST(config.iters() == 31);
  nmf(danube::matrix<double>(5, 4), W, H, config);
  BOOST_TEST(norm_1(downloaded(W)) + norm_1(downloaded(H)) == 0);
}

BOOST_AUTO_TEST_CASE(bad_input) {
  const table<> start = nonnegative(3, 3, 1);
  auto V = uploaded<double>(start), W = V, H = V;
  danube::matrix<double> narrow(3, 2);
  BOOST_CHECK_THROW(nmf(V, narrow, H), std::invalid_argument);
  BOOST_CHECK_THROW(nmf(V, W, W), std::invalid_argument);
  BOOST_CHECK_THROW(nmf_config().check_after_steps(0), std::invalid_argument);
  for (const double entry : {-1.0, double{NAN}, HUGE_VAL}) {
    V(1, 1) = entry;
    BOOST_CHECK_THROW(nmf(V, W, H), std::invalid_argument);
  }
  BOOST_TEST(distance(downloaded(W).entries, start.entries) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
