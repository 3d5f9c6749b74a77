// Standard containers and those of uBLAS.
#include <array>
#include <boost/test/unit_test.hpp>
#include <complex>
#include <map>

#include "danube/interop/ublas_if_installed.hpp"
#include "interop/checks.hpp"

#ifdef BOOST_UBLAS_INLINE
#include <boost/numeric/ublas/symmetric.hpp>
#endif

using namespace interop_test;

BOOST_AUTO_TEST_SUITE(standard_containers)

BOOST_AUTO_TEST_CASE(vectors) { check_vectors<numbers, std::vector<float>>(); }

BOOST_AUTO_TEST_CASE(solves) {
  check_solve<std::vector<std::map<unsigned, double>>, numbers>();
  check_solve<table, numbers>();
}

BOOST_AUTO_TEST_CASE(functions_behave_as_on_the_device) {
  using namespace danube::linalg;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const numbers& x : {numbers{nan, 1}, numbers{1, nan}})
    BOOST_TEST((std::isnan(max(x)) && std::isnan(min(x)) && std::isnan(norm_inf(x)) && std::isnan(norm_2(x))));
  BOOST_TEST(max(numbers()) == static_cast<double>(max(danube::vector<double>())));
  BOOST_TEST(norm_2(numbers()) == 0);
  for (const int exponent : {-1060, 1000})
    BOOST_TEST(norm_2(numbers{std::ldexp(3.0, exponent), std::ldexp(4.0, exponent)}) == std::ldexp(5.0, exponent));
  BOOST_TEST(norm_2(std::array<int, 2>{3, -4}) == 5);
  const std::vector<std::complex<float>> z{{3, 4}};
  BOOST_TEST((inner_prod(z, z) == std::complex<float>(25) && norm_1(z) == 5 && norm_2(z) == 5));
}

BOOST_AUTO_TEST_SUITE_END()

#ifdef BOOST_UBLAS_INLINE
BOOST_AUTO_TEST_SUITE(ublas_containers)

namespace ublas = boost::numeric::ublas;

BOOST_AUTO_TEST_CASE(vectors) { check_vectors<ublas::vector<double>, ublas::vector<float>>(); }

BOOST_AUTO_TEST_CASE(dense) {
  check_dense<std::size_t, ublas::matrix<double>>();
  check_dense<std::size_t, ublas::matrix<float, ublas::column_major>>();
}

BOOST_AUTO_TEST_CASE(sparse) {
  const auto set = [](auto& A, std::size_t i, std::size_t j, float value) { A(i, j) = value; };
  const auto stored = [](const auto& A) { return A.nnz(); };
  check_sparse<std::size_t, ublas::compressed_matrix<double>>(set, stored);
  check_sparse<std::size_t, ublas::compressed_matrix<float, ublas::column_major>>(set, stored);
}

BOOST_AUTO_TEST_CASE(solves) { check_solve<ublas::compressed_matrix<double>, ublas::vector<double>>(); }

BOOST_AUTO_TEST_CASE(other_types_go_by_entries) {
  auto x = three<ublas::vector<double>>(3);
  BOOST_TEST(sent(ublas::subrange(x, 1, 3)) == "[2](-4,12)");
  BOOST_TEST(danube::linalg::norm_2(x + x) == 26);
  ublas::symmetric_matrix<double> packed(2, 2);
  packed(0, 0) = 1;
  packed(1, 0) = 2;
  packed(1, 1) = 3;
  BOOST_TEST(sent<danube::matrix<double>>(packed) == "[2,2]((1,2),(2,3))");
  BOOST_TEST(danube::linalg::norm_frobenius(packed) == std::sqrt(18.0));
  const ublas::matrix<double> full(packed);
  check_entries<std::size_t>(danube::linalg::prod(full, full), {{5, 8}, {8, 13}});
  BOOST_TEST(sent_as_sparse(ublas::mapped_matrix<double>(full)) == (table{{1, 2}, {2, 3}}));
}

BOOST_AUTO_TEST_SUITE_END()
#endif
