#include <boost/test/unit_test.hpp>
#include <complex>

#include "danube/dense/matrix_proxy.hpp"
#include "danube/dense/vector_proxy.hpp"
#include "danube/tools/matrix_generation.hpp"
#include "scratch.hpp"

namespace {

using complex = std::complex<double>;

const std::string banner = "%%MatrixMarket matrix ";
const std::string coordinates = banner + "coordinate real general\n2 3 3\n1 1 1\n1 2 3\n2 3 6\n";
const std::string array = banner + "array real general\n2 3\n1\n0\n3\n0\n0\n6\n";

struct round_trips : scratch {
  template <class M>
  std::string text_of(const M& A) const {
    io::write_matrix_market_file(A, path);
    return content(path);
  }

  template <class Layout>
  void check_dense() const {
    for (const std::string& text : {coordinates, array}) {
      danube::matrix<double, Layout> A(5, 1);
      io::read_matrix_market_file(A, file(text));
      dense_rows<double> host(2, std::vector<double>(3));
      danube::copy(A, host);
      BOOST_CHECK((host == dense_rows<double>{{1, 3, 0}, {0, 0, 6}}));
      BOOST_TEST(text_of(A) == array);
      BOOST_TEST(text_of(danube::project(A, danube::slice(0, 1, 2), danube::slice(0, 2, 2))) ==
                 banner + "array real general\n2 2\n1\n0\n0\n6\n");
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(device_containers, round_trips)

BOOST_AUTO_TEST_CASE(sparse) {
  for (const std::string& text : {coordinates, array}) {
    danube::compressed_matrix<double> A(7, 7);
    io::read_matrix_market_file(A, file(text));
    const auto host = A.to_host();
    BOOST_CHECK(host.rows == 2 && host.cols == 3 && host.offsets == (std::vector<unsigned>{0, 2, 3}));
    BOOST_CHECK(host.columns == (std::vector<unsigned>{0, 1, 2}) && host.values == (std::vector<double>{1, 3, 6}));
    BOOST_TEST(text_of(A) == coordinates);
  }
  BOOST_TEST(text_of(read_as<danube::compressed_matrix<complex>>(
                 market("matrix coordinate complex hermitian\n2 2 2\n2 1 1 1\n2 1 0 1\n"))) ==
             banner + "coordinate complex general\n2 2 2\n1 2 1 -2\n2 1 1 2\n");
}

BOOST_AUTO_TEST_CASE(dense_in_both_layouts) {
  check_dense<danube::row_major>();
  check_dense<danube::column_major>();
}

BOOST_AUTO_TEST_CASE(vectors) {
  danube::vector<double> x(9);
  io::read_matrix_market_file(x, market("vector coordinate integer general\n4 2\n4 7\n2 5\n"));
  BOOST_REQUIRE(x.size() == 4U);
  std::vector<double> host(4);
  danube::copy(x, host);
  BOOST_CHECK((host == std::vector<double>{0, 5, 0, 7}));
  BOOST_TEST(text_of(danube::project(x, danube::slice(1, 2, 2))) == banner + "array real general\n2 1\n5\n7\n");
}

BOOST_AUTO_TEST_CASE(empty_objects) {
  const std::string no_entries = banner + "coordinate real general\n3 2 0\n";
  BOOST_TEST(text_of(read_as<danube::compressed_matrix<double>>(file(no_entries))) == no_entries);
  BOOST_TEST(text_of(danube::compressed_matrix<double>()) == banner + "coordinate real general\n0 0 0\n");
  const std::string no_rows = banner + "array real general\n0 1\n";
  BOOST_TEST(text_of(read_as<danube::matrix<double>>(file(no_rows))) == no_rows);
  BOOST_TEST(text_of(read_as<danube::vector<double>>(file(no_rows))) == no_rows);
}

BOOST_AUTO_TEST_CASE(targets_stay_in_their_memory) {
  const danube::context host(danube::MAIN_MEMORY);
  danube::vector<double> x(1, host);
  danube::matrix<double> A(1, 1, host);
  danube::compressed_matrix<double> S(host);
  market("vector array real general\n2\n1\n2\n");
  io::read_matrix_market_file(x, path);
  io::read_matrix_market_file(A, path);
  io::read_matrix_market_file(S, path);
  for (const danube::context& where : {x.context(), A.context(), S.context()}) {
    BOOST_CHECK(where.memory_type() == danube::MAIN_MEMORY);
  }
}

BOOST_AUTO_TEST_CASE(refusals_spare_the_target) {
  auto S = read_as<danube::compressed_matrix<double>>(file(coordinates));
  auto A = read_as<danube::matrix<double>>(path);
  market("matrix coordinate real general\n4000000000 4000000000 1\n1 1 1\n");
  check_refused([&] { io::read_matrix_market_file(S, path); }, 2, "out of proportion");
  check_refused([&] { io::read_matrix_market_file(A, path); }, 2, "out of proportion");
  BOOST_TEST(text_of(S) == coordinates);
  BOOST_TEST(text_of(A) == array);
  check_unreadable<danube::vector<double>>(market("vector coordinate real general\n4000000000 0\n"), 2, "proportion");
}

BOOST_AUTO_TEST_CASE(generated_on_the_device) {
  danube::compressed_matrix<double> A;
  danube::tools::generate_fdm_laplace(A, 2, 1);
  BOOST_TEST(text_of(A) == banner + "coordinate real general\n2 2 4\n1 1 4\n1 2 -1\n2 1 -1\n2 2 4\n");
}

BOOST_AUTO_TEST_SUITE_END()
