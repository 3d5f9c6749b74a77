// Files written by other programs, from the folder that DANUBE_TEST_DATA names.
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <complex>
#include <cstdlib>

#include "scratch.hpp"

namespace {

namespace fs = std::filesystem;
using complex = std::complex<double>;
using csr = danube::host_csr<complex>;
using table_row = std::map<std::string, std::string>;

fs::path test_data() {
  const char* folder = std::getenv("DANUBE_TEST_DATA");
  return folder != nullptr ? folder : "";
}

boost::test_tools::assertion_result has_test_data(boost::unit_test::test_unit_id /*unit*/) {
  boost::test_tools::assertion_result result(!test_data().empty());
  result.message() << "DANUBE_TEST_DATA is not set";
  return result;
}

std::vector<table_row> read_table(const fs::path& path) {
  std::ifstream file(path);
  std::string names;
  std::getline(file, names);
  std::vector<table_row> table;
  for (std::string line; std::getline(file, line);) {
    std::istringstream keys(names);
    std::istringstream cells(line);
    table.emplace_back();
    for (std::string key; keys >> key;) cells >> table.back()[key];
  }
  BOOST_REQUIRE_MESSAGE(!table.empty(), "nothing in " << path);
  return table;
}

/// The checksum is the sum of A x for x_j = 1 + j mod 7.
void check_figures(const csr& A, const table_row& expected) {
  BOOST_TEST(A.rows == std::stoul(expected.at("rows")));
  BOOST_TEST(A.cols == std::stoul(expected.at("cols")));
  if (expected.count("nnz") != 0) BOOST_TEST(A.values.size() == std::stoul(expected.at("nnz")));
  double squares = 0;
  complex checksum = 0;
  for (std::size_t k = 0; k < A.values.size(); ++k) {
    squares += std::norm(A.values[k]);
    checksum += A.values[k] * (1.0 + A.columns[k] % 7);
  }
  const double norm = std::stod(expected.at("frobenius"));
  BOOST_TEST(std::abs(std::sqrt(squares) - norm) <= 1e-12 * norm);
  const complex expected_checksum(std::stod(expected.at("checksum_re")), std::stod(expected.at("checksum_im")));
  BOOST_TEST(std::abs(checksum - expected_checksum) <= 1e-10 * norm);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(collections, scratch, *boost::unit_test::precondition(has_test_data))

BOOST_AUTO_TEST_CASE(valid_files) {
  for (const table_row& row : read_table(test_data() / "format/expected.tsv")) {
    BOOST_TEST_CONTEXT(row.at("file")) {
      const std::string name = test_data() / "format/valid" / row.at("file");
      check_figures(read_as<csr>(name), row);
      io::write_matrix_market_file(read_as<dense_rows<complex>>(name), path);
      check_figures(read_as<csr>(path), row);
    }
  }
}

BOOST_AUTO_TEST_CASE(invalid_files) {
  for (const auto& entry : fs::directory_iterator(test_data() / "format/invalid")) {
    BOOST_TEST_INFO(entry.path());
    BOOST_CHECK_EXCEPTION(read_as<csr>(entry.path()), io::file_error, [](const io::file_error& error) {
      BOOST_TEST_MESSAGE(error.what());
      return error.line() > 0 && !error.cause().empty();
    });
  }
}

BOOST_AUTO_TEST_CASE(real_matrices_read_and_survive_their_own_banner) {
  for (const table_row& row : read_table(test_data() / "matrices/expected.tsv")) {
    BOOST_TEST_CONTEXT(row.at("name")) {
      io::market_reader reader(test_data() / "matrices" / (row.at("name") + ".mtx"));
      csr A;
      reader.read(A);
      check_figures(A, row);

      io::market_write_options options;
      options.field = reader.header().field;
      options.symmetry = reader.header().symmetry;
      io::write_matrix_market_file(A, path, options);
      const csr again = read_as<csr>(path);
      BOOST_CHECK(again.offsets == A.offsets && again.columns == A.columns && again.values == A.values);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
