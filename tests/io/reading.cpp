#include <sys/stat.h>

#include <boost/test/unit_test.hpp>
#include <complex>
#include <cstdint>
#include <limits>
#include <locale>
#include <numeric>
#include <thread>

#include "scratch.hpp"

namespace {

using complex = std::complex<double>;
using namespace std::string_literals;

struct refusal {
  std::string text;
  std::size_t line;
  const char* cause;
};

const std::string general = "matrix coordinate real general\n";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(reading, scratch)

BOOST_AUTO_TEST_CASE(every_variant) {
  const std::pair<const char*, dense_rows<complex>> cases[] = {
      {"matrix coordinate real general\n2 3 2\n2 3 -1.5\n1 2 4\n", {{0, 4, 0}, {0, 0, -1.5}}},
      {"matrix coordinate double general\n1 2 3\n1 2 1\n1 1 5\n1 2 0.5\n", {{5, 1.5}}},
      {"matrix coordinate integer symmetric\n2 2 2\n1 1 3\n2 1 -7\n", {{3, -7}, {-7, 0}}},
      {"matrix coordinate unsigned-integer symmetric\n2 2 1\n1 2 7\n", {{0, 7}, {7, 0}}},
      {"matrix coordinate real symmetric\n3 3 2\n2 1 1\n1 3 2\n", {{0, 1, 2}, {1, 0, 0}, {2, 0, 0}}},
      {"matrix coordinate real skew-symmetric\n2 2 1\n2 1 2.5\n", {{0, -2.5}, {2.5, 0}}},
      {"matrix coordinate real hermitian\n2 2 1\n2 1 2\n", {{0, 2}, {2, 0}}},
      {"matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", {{1, 1}, {1, 0}}},
      {"matrix coordinate complex hermitian\n2 2 2\n2 1 1 2\n2 2 3 0\n", {{0, {1, -2}}, {{1, 2}, 3}}},
      {"matrix coordinate complex symmetric\n2 2 1\n2 1 1 2\n", {{0, {1, 2}}, {{1, 2}, 0}}},
      {"matrix coordinate real general\n2 1 0\n", {{0}, {0}}},
      {"matrix coordinate real general\n0 0 0\n", {}},
      {"matrix array real general\n2 3\n1\n2\n3\n4\n5\n6\n", {{1, 3, 5}, {2, 4, 6}}},
      {"matrix array integer symmetric\n2 2\n1\n2\n3\n", {{1, 2}, {2, 3}}},
      {"matrix array real skew-symmetric\n3 3\n1\n2\n3\n", {{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}},
      {"matrix array real skew-symmetric\n1 1\n", {{0}}},
      {"matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", {{1, {2, -3}}, {{2, 3}, 4}}},
      {"matrix array real general\n0 4000000000\n", {}},
      {"vector array complex general\n2\n1 2\n3 4\n", {{complex(1, 2)}, {complex(3, 4)}}},
      {"vector coordinate real general\n3 1\n2 5\n", {{0}, {5}, {0}}},
      {"vector coordinate pattern general\n2 1\n2\n", {{0}, {1}}}};
  for (const auto& [text, expected] : cases) {
    BOOST_TEST_CONTEXT(text) {
      BOOST_CHECK(read_as<dense_rows<complex>>(market(text)) == expected);
      map_rows<complex> nonzeros(expected.size());
      for (unsigned i = 0; i < expected.size(); ++i) {
        for (unsigned j = 0; j < expected[i].size(); ++j) {
          if (expected[i][j] != 0.0) nonzeros[i][j] = expected[i][j];
        }
      }
      BOOST_CHECK(read_as<map_rows<complex>>(path) == nonzeros);
    }
  }
}

BOOST_AUTO_TEST_CASE(every_way_to_save_one_matrix) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general";
  const std::string files[] = {
      banner + "\r\n2 2 2\r\n1 1 150\r\n2 2 -0.25\r\n",
      banner + "\r2 2 2\r1 1 150\r2 2 -0.25\r",
      "\xef\xbb\xbf" + banner + "\n2 2 2\n1 1 150\n2 2 -0.25",
      "\n  %%MATRIXMARKET  Matrix\tCOORDINATE Real General \n\n\t2 2 2 \n \n1\t1\t150\t\n\n 2 2 -.25\n\n\n",
      banner + "\n%" + std::string(1'000'000, 'x') + "\n%\xe9\n2 2 2 % sizes\n1 1 150 % a\n% b\n2 2 -0.25\n% c",
      banner + "\n2 2 2\n1 1 1.5D+02\n2 2 -2.5d-1\n",
      banner + "\n2 2 2\n+1 01 +1.5+002\n2 2 -2.5-001\n",
      banner + "\n2.0 2e0 2\n1.0000000e+00 1.0000000e+00 150.\n2 2 -25E-2\n"};
  for (const std::string& bytes : files) {
    BOOST_TEST_INFO(bytes.substr(0, 120));
    BOOST_CHECK((read_as<dense_rows<double>>(file(bytes)) == dense_rows<double>{{150, 0}, {0, -0.25}}));
  }
}

BOOST_AUTO_TEST_CASE(the_locale_is_ignored) {
  struct decimal_comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\3"; }
    char do_thousands_sep() const override { return '.'; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new decimal_comma));
  const auto x = read_as<std::vector<double>>(market("vector array real general\n3\n1.234\n1.5D3\n1.5e-400\n"));
  io::write_matrix_market_file(x, path);
  std::locale::global(before);
  BOOST_TEST(content(path) == "%%MatrixMarket matrix array real general\n3 1\n1.234\n1500\n0\n");
}

BOOST_AUTO_TEST_CASE(lines_are_counted_across_blocks) {
  constexpr std::size_t count = 50'000;
  for (const char* padding : {"", " ", "  "}) {  // so that some CRLF straddles two blocks
    std::string text = "vector array real general"s + padding + "\r\n" + std::to_string(count) + "\r\n";
    for (std::size_t i = 0; i < count; ++i) text += std::to_string(i % 10) + "\r\n";
    std::vector<double> x;
    BOOST_TEST(io::read_matrix_market_file(x, market(text)) == count + 2);
    BOOST_TEST(std::accumulate(x.begin(), x.end(), 0.0) == 4.5 * count);
  }
}

BOOST_AUTO_TEST_CASE(defects_give_line_and_cause_and_spare_the_target) {
  const refusal cases[] = {
      {"", 1, "ends before the object"},
      {"tensor coordinate real general\n", 1, "unknown object 'tensor'; expected matrix or vector"},
      {"matrix coordinate real\n", 1, "ends before the symmetry"},
      {"matrix coordinate real general sorted\n", 1, "unexpected 'sorted'"},
      {"matrix array pattern general\n1 1\n", 1, "cannot hold a pattern"},
      {"vector array real symmetric\n1\n1\n", 1, "vector cannot have a symmetry"},
      {"matrix coordinate complex general\n1 1 1\n1 1 1 0\n", 1, "complex but the target is real"},
      {general + "% only a comment\n", 2, "ends before the size line"},
      {general + "2 2\n", 2, "ends before the entry count"},
      {general + "2 -2 0\n", 2, "column count -2 is negative"},
      {general + "5000000000 1 0\n", 2, "beyond the limit of 4294967294"},
      {general + "1 1 99999999999999999999\n", 2, "does not fit"},
      {"matrix array real general\n1 1 1\n1\n", 2, "no entry count"},
      {"matrix coordinate real symmetric\n2 3 0\n", 2, "must be square"},
      {general + "2 2 3\n1 1 1\n\n2 2 2", 5, "ends after 2 of its 3 entries"},
      {general + "2 2 1\n1 1 1\n2 2 2\n", 4, "more entries than the 1"},
      {general + "2 2 1\n0 1 1\n", 3, "row 0 is outside the range 1 to 2; Matrix Market counts from 1"},
      {general + "2 2 1\n1 3 1\n", 3, "column 3 is outside"},
      {general + "2 2 1\n4294967297 1 1\n", 3, "row 4294967297 is outside"},
      {general + "0 0 1\n1 1 1\n", 3, "the matrix is empty"},
      {general + "2 2 1\n1 1.5 1\n", 3, "column '1.5' is not a whole number"},
      {general + "2 2 2\n1 1\n2 2 1\n", 3, "ends before the value"},
      {general + "2 2 1\n1 1 1 2\n", 3, "unexpected '2' after the value"},
      {general + "2 2 1\n1 1 1,5\n", 3, "decimal comma"},
      {general + "2 2 1\n1;1;1\n", 3, "spaces between fields"},
      {general + "2 2 1\n1 1 \xe2\x88\x92" + "1\n", 3, "typographic minus"},
      {general + "2 2 1\n1 1 1\0\0\n"s, 3, "'1\\x00\\x00' is not a number"},
      {general + "2 2 1\n1 1 1.5e\n", 3, "not a number"},
      {general + "2 2 1\n1 1 0x10\n", 3, "not a number"},
      {general + "2 2 1\n1 1 +-1\n", 3, "not a number"},
      {general + "2 2 1\n1 1 1e999\n", 3, "does not fit a double"},
      {"matrix coordinate integer general\n1 1 1\n1 1 2.5\n", 3, "not a whole number"},
      {"matrix coordinate pattern general\n1 1 1\n1 1 2\n", 3, "has no value"},
      {"matrix coordinate real symmetric\n2 2 3\n2 1 5\n2 2 1\n1 2 5\n", 5, "lists both (1, 2) and (2, 1)"}};
  const map_rows<double> before{{{7, 1.5}}};
  for (const auto& refused : cases) {
    map_rows<double> target = before;
    check_refused([&] { io::read_matrix_market_file(target, market(refused.text)); }, refused.line, refused.cause);
    BOOST_CHECK(target == before);
  }
}

BOOST_AUTO_TEST_CASE(other_kinds_of_file_are_named) {
  const refusal cases[] = {{"", 1, "empty"},
                           {"\xef\xbb\xbf", 1, "empty"},
                           {"\x1f\x8b\x08\0"s, 1, "gzip"},
                           {"\xfd"s + "7zXZ", 1, "xz"},
                           {"PK\3\4", 1, "zip"},
                           {std::string(257, 'a') + "ustar\0"s, 1, "tar"},
                           {"\xff\xfe%\0%\0"s, 1, "UTF-16"},
                           {"%\0%\0M\0"s, 1, "UTF-16"},
                           {"%%MatrixMarket\xc2\xa0matrix\n", 1, "no-break spaces"},
                           {"<!DOCTYPE html>\n", 1, "begins with '<!DOCTYPE' instead of '%%MatrixMarket'"}};
  for (const auto& refused : cases) check_unreadable<map_rows<double>>(file(refused.text), refused.line, refused.cause);
  check_unreadable<map_rows<double>>("/dev/zero", 1, "not text");
  check_unreadable<map_rows<double>>(folder, 0, "directory");
  check_unreadable<map_rows<double>>(folder / "absent", 0, "No such file");
}

BOOST_AUTO_TEST_CASE(the_error_names_its_place) {
  const io::file_error error("A.mtx", 7, "a cause");
  BOOST_TEST(error.what() == "A.mtx:7: a cause"s);
  BOOST_TEST(error.path() == "A.mtx");
  BOOST_TEST(io::file_error("A.mtx", 0, "a cause").what() == "A.mtx: a cause"s);
}

BOOST_AUTO_TEST_CASE(values_must_fit_the_element_type) {
  using wide = std::numeric_limits<std::int64_t>;
  const auto one = [&](const std::string& value) { return market("vector array real general\n1\n" + value); };
  BOOST_TEST(read_as<std::vector<std::int64_t>>(one("9223372036854775807"))[0] == wide::max());
  BOOST_TEST(read_as<std::vector<std::int64_t>>(one("-9.223372036854775808e18"))[0] == wide::min());
  BOOST_TEST(read_as<std::vector<std::int64_t>>(one("9007199254740993.00"))[0] == 9007199254740993);
  BOOST_TEST(read_as<std::vector<std::int64_t>>(one("1200e-2"))[0] == 12);
  BOOST_TEST(read_as<std::vector<std::uint64_t>>(one("18446744073709551615"))[0] == ~std::uint64_t{0});
  BOOST_TEST(read_as<std::vector<std::uint64_t>>(one("-0.0"))[0] == 0U);
  BOOST_TEST(read_as<std::vector<signed char>>(one("-128"))[0] == -128);
  BOOST_TEST(read_as<std::vector<float>>(one("1e-60"))[0] == 0.0F);
  // Rounded once; through double it would tie and round down.
  BOOST_TEST(read_as<std::vector<float>>(one("16777217.0000000001"))[0] == 16777218.0F);

  check_unreadable<std::vector<float>>(one("1e300"), 3, "'1e300' does not fit a float");
  check_unreadable<std::vector<signed char>>(one("300"), 3, "does not fit a signed 8-bit integer");
  check_unreadable<std::vector<signed char>>(one("2.5"), 3, "not a whole number");
  check_unreadable<std::vector<std::int64_t>>(one("nan"), 3, "not a whole number");
  check_unreadable<std::vector<std::int64_t>>(one("1e99999999999999999999"), 3, "does not fit");
  check_unreadable<std::vector<std::uint64_t>>(one("-1"), 3, "does not fit an unsigned 64-bit integer");
  check_unreadable<std::vector<signed char>>(market("vector coordinate integer general\n2 3\n2 100\n1 1\n2 28\n"), 0,
                                             "sum of the entries at (2, 1)");
  check_unreadable<std::vector<float>>(market("vector coordinate real general\n1 2\n1 3e38\n1 3e38\n"), 0, "sum");
  check_unreadable<dense_rows<signed char>>(market("matrix array integer skew-symmetric\n2 2\n-128\n"), 3, "negative");
  check_unreadable<dense_rows<std::uint64_t>>(market("matrix coordinate integer skew-symmetric\n2 2 1\n2 1 1\n"), 3,
                                              "negative of 1");
}

BOOST_AUTO_TEST_CASE(empty_promises_cost_nothing) {
  check_unreadable<map_rows<double>>(market(general + "9 9 4294967295\n1 1 1\n"), 3, "ends after 1 of");
  check_unreadable<map_rows<double>>(market(general + "9 9 4294967296\n1 1 1\n"), 2, "limit of 32-bit indices");
  check_unreadable<dense_rows<double>>(market("matrix array real general\n4000000000 4000000000\n1\n"), 3,
                                       "ends after");
  check_unreadable<dense_rows<double>>(market("matrix array real general\n4000000000 0\n"), 2, "out of proportion");
  check_unreadable<std::vector<double>>(market("vector coordinate real general\n4000000000 0\n"), 2, "proportion");
  check_unreadable<dense_rows<double>>(market(general + "100000 100000 1\n1 1 1\n"), 2, "read into a sparse type");
  market(general + "4000000000 4000000000 1\n1 1 1\n");
  check_unreadable<map_rows<double>>(path, 2, "out of proportion");
  check_unreadable<dense_rows<double>>(path, 2, "out of proportion");
  check_unreadable<danube::host_csr<double>>(path, 2, "out of proportion");

  const auto wide = read_as<map_rows<double>>(market(general + "1 4294967294 1\n1 4294967294 2\n"));
  BOOST_CHECK((wide == map_rows<double>{{{4294967293U, 2.0}}}));

  std::vector<double> x;
  market("vector coordinate real general\n1000 0\n");
  check_refused([&] { io::read_matrix_market_file(x, path, {1, 7999}); }, 2, "shape_allowance");
  io::read_matrix_market_file(x, path, {1, 8000});
  BOOST_TEST(x.size() == 1000U);
}

BOOST_AUTO_TEST_CASE(index_base) {
  map_rows<double> A;
  io::read_matrix_market_file(A, market(general + "2 2 1\n0 1 3\n"), 0);
  BOOST_CHECK((A == map_rows<double>{{{1, 3.0}}, {}}));
  check_refused([&] { io::read_matrix_market_file(A, market(general + "2 2 1\n2 1 3\n"), 0); }, 3, "range 0 to 1");
  check_refused([&] { io::read_matrix_market_file(A, path, -1); }, 0, "index base");
}

BOOST_AUTO_TEST_CASE(header_then_entries_from_a_pipe) {
  BOOST_REQUIRE(mkfifo(path.c_str(), 0600) == 0);
  std::thread source([&] { market("matrix coordinate complex hermitian\n2 2 1\n2 1 1 2\n"); });
  io::market_reader reader(path);
  source.join();
  const io::market_header& header = reader.header();
  BOOST_CHECK(header.object == io::market_object::matrix && header.format == io::market_format::coordinate);
  BOOST_CHECK(header.field == io::market_field::complex && header.symmetry == io::market_symmetry::hermitian);
  BOOST_CHECK(header.rows == 2 && header.cols == 2 && header.entries == 1);

  map_rows<double> real;
  check_refused([&] { reader.read(real); }, 1, "complex");
  map_rows<complex> A;
  reader.read(A);
  BOOST_CHECK((A == map_rows<complex>{{{1, {1, -2}}}, {{0, {1, 2}}}}));
  check_refused([&] { reader.read(A); }, 0, "already been read");
}

BOOST_AUTO_TEST_SUITE_END()
