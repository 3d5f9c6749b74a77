#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <complex>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <random>
#include <thread>

#include "scratch.hpp"

namespace {

namespace fs = std::filesystem;
using complex = std::complex<double>;
using field = io::market_field;
using format = io::market_format;
using symmetry = io::market_symmetry;

io::market_write_options with(format layout, std::optional<field> values, symmetry kind = symmetry::general) {
  io::market_write_options options;
  options.format = layout;
  options.field = values;
  options.symmetry = kind;
  return options;
}

struct written : scratch {
  /// The file after the banner's first word.
  template <class M>
  std::string text_of(const M& A, const io::market_write_options& options = {}) const {
    io::write_matrix_market_file(A, path, options);
    return content(path).substr(std::strlen("%%MatrixMarket "));
  }

  template <class M>
  void check_unwritable(const M& A, const io::market_write_options& options, const char* cause) const {
    file("old");
    check_refused([&] { io::write_matrix_market_file(A, path, options); }, 0, cause);
    BOOST_TEST(content(path) == "old");
    BOOST_TEST(file_count() == 1);
  }
};

void write_text(const std::string& path, const std::string& text) {
  io::output_file file(path);
  file.write(text);
  file.commit();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(writing, written)

BOOST_AUTO_TEST_CASE(defaults_follow_the_container) {
  BOOST_TEST(text_of(map_rows<double>{{{1, 0.1}}, {{0, 0.0}}}) ==
             "matrix coordinate real general\n2 2 2\n1 2 0.1\n2 1 0\n");
  BOOST_TEST(text_of(map_rows<double>{{{2, 1e300}}}) == "matrix coordinate real general\n1 3 1\n1 3 1e+300\n");
  BOOST_TEST(text_of(dense_rows<signed char>{{1, -2}, {3, 4}}) == "matrix array integer general\n2 2\n1\n3\n-2\n4\n");
  BOOST_TEST(text_of(std::vector<complex>{{1, -0.5}}) == "matrix array complex general\n1 1\n1 -0.5\n");
  BOOST_TEST(text_of(map_rows<double>{}) == "matrix coordinate real general\n0 0 0\n");
}

BOOST_AUTO_TEST_CASE(every_variant) {
  const dense_rows<complex> symmetric{{1, 2}, {2, 0}};
  const dense_rows<complex> skew{{0, -2}, {2, 0}};
  const dense_rows<complex> hermitian{{1, {2, -3}}, {{2, 3}, 0}};
  BOOST_TEST(text_of(symmetric, with(format::coordinate, field::integer, symmetry::symmetric)) ==
             "matrix coordinate integer symmetric\n2 2 2\n1 1 1\n2 1 2\n");
  BOOST_TEST(text_of(symmetric, with(format::coordinate, field::pattern, symmetry::symmetric)) ==
             "matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n");
  BOOST_TEST(text_of(symmetric, with(format::array, field::double_precision, symmetry::hermitian)) ==
             "matrix array double symmetric\n2 2\n1\n2\n0\n");
  BOOST_TEST(text_of(skew, with(format::array, field::real, symmetry::skew_symmetric)) ==
             "matrix array real skew-symmetric\n2 2\n2\n");
  BOOST_TEST(text_of(hermitian, with(format::coordinate, {}, symmetry::hermitian)) ==
             "matrix coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n");

  const map_rows<double> stored_zeros{{{0, 0.0}, {1, -1e15}}, {{0, 1e15}}};
  BOOST_TEST(text_of(stored_zeros, with(format::coordinate, field::integer, symmetry::skew_symmetric)) ==
             "matrix coordinate integer skew-symmetric\n2 2 1\n2 1 1000000000000000\n");
  BOOST_TEST(text_of(stored_zeros, with(format::array, field::complex)) ==
             "matrix array complex general\n2 2\n0 0\n1e+15 0\n-1e+15 0\n0 0\n");

  io::market_write_options options;
  options.object = io::market_object::vector;
  BOOST_TEST(text_of(std::vector<double>{0, 7}, options) == "vector array real general\n2\n0\n7\n");
  options.format = format::coordinate;
  options.index_base = 0;
  options.comment = "two\r\n\nlines\n";
  BOOST_TEST(text_of(std::vector<double>{0, 7}, options) ==
             "vector coordinate real general\n% two\n%\n% lines\n2 1\n1 7\n");
}

BOOST_AUTO_TEST_CASE(false_claims_are_refused) {
  const map_rows<double> upper{{{1, 2.5}}, {}};
  check_unwritable(upper, with(format::coordinate, {}, symmetry::symmetric), "compare the entries (1, 2) and (2, 1)");
  check_unwritable(upper, with(format::coordinate, field::pattern, symmetry::symmetric), "not symmetric");
  check_unwritable(upper, with(format::coordinate, field::pattern, symmetry::skew_symmetric), "no signs");
  check_unwritable(upper, with(format::coordinate, field::integer), "entry (1, 2) is not a whole number");
  check_unwritable(upper, with(format::array, field::pattern), "cannot hold a pattern");
  check_unwritable(std::vector<double>{1e19}, with(format::array, field::integer), "of 64 bits");
  check_unwritable(std::vector<double>{1}, with(format::array, {}, symmetry::skew_symmetric), "diagonal entry (1, 1)");
  check_unwritable(std::vector<double>{1, 2}, with(format::array, {}, symmetry::symmetric), "must be square");
  check_unwritable(std::vector<complex>{{1, 1}}, with(format::array, {}, symmetry::hermitian), "not hermitian");
  check_unwritable(std::vector<complex>{{1, 1}}, with(format::array, field::real), "imaginary part");
  check_unwritable(dense_rows<signed char>{{0, -128}, {-128, 0}}, with(format::array, {}, symmetry::skew_symmetric),
                   "not skew-symmetric");
  io::market_write_options as_vector;
  as_vector.object = io::market_object::vector;
  check_unwritable(upper, as_vector, "one column");
}

BOOST_AUTO_TEST_CASE(numbers_survive_bit_for_bit) {
  using limits = std::numeric_limits<double>;
  std::vector<double> x{0.0, -0.0, limits::denorm_min(), limits::min(), limits::max(), limits::lowest()};
  x.insert(x.end(), {limits::infinity(), -limits::infinity(), limits::quiet_NaN(), -limits::quiet_NaN()});
  std::mt19937_64 random;
  while (x.size() < 20'000) {
    const std::uint64_t bits = random() >> (x.size() % 8 == 0 ? 12 : 0);  // subnormals too
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    if (!std::isnan(value)) x.push_back(value);
  }
  io::write_matrix_market_file(x, path);
  const auto y = read_as<std::vector<double>>(path);
  BOOST_REQUIRE(y.size() == x.size());
  BOOST_TEST(std::memcmp(x.data(), y.data(), x.size() * sizeof(double)) == 0);

  const std::vector<std::int64_t> integers{std::numeric_limits<std::int64_t>::min(), (std::int64_t{1} << 53) + 1};
  io::write_matrix_market_file(integers, path);
  BOOST_CHECK(read_as<std::vector<std::int64_t>>(path) == integers);
}

BOOST_AUTO_TEST_CASE(nothing_changes_before_commit) {
  file("old");
  {
    io::output_file abandoned(path);
    abandoned.write(std::string(1 << 20, 'x'));
    BOOST_TEST(content(path) == "old");
  }
  io::output_file::check(folder / "new");
  BOOST_TEST(content(path) == "old");
  BOOST_TEST(file_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_failed_write_keeps_the_old_file) {
  file("old");
  rlimit before{};
  BOOST_REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const std::size_t size : {200U, 200'000U}) {  // fails on closing; fails on writing
    std::string cause;
    const rlimit small{100, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    try {
      write_text(path, std::string(size, 'x'));
    } catch (const io::file_error& error) {
      cause = error.cause();
    }
    setrlimit(RLIMIT_FSIZE, &before);
    BOOST_TEST(cause == "cannot write: File too large");
    BOOST_TEST(content(path) == "old");
    BOOST_TEST(file_count() == 1);
  }
  std::signal(SIGXFSZ, handler);
}

BOOST_AUTO_TEST_CASE(links_and_permissions_are_kept) {
  const fs::path link = folder / "link";
  fs::create_symlink("A.mtx", link);
  write_text(link, "through a dangling link");
  BOOST_TEST(content(path) == "through a dangling link");
  const fs::perms mode = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(path, mode);
  write_text(link, "new");
  BOOST_TEST(content(path) == "new");
  BOOST_CHECK(fs::is_symlink(link) && fs::status(path).permissions() == mode);
}

BOOST_AUTO_TEST_CASE(streams_are_written_in_place) {
  const std::string pipe = folder / "pipe";
  BOOST_REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  io::output_file::check(pipe);  // would block if it opened the pipe
  std::string received;
  std::thread sink([&] { received = content(pipe); });
  write_text(pipe, "piped");
  sink.join();
  BOOST_TEST(received == "piped");
  BOOST_CHECK(fs::is_fifo(pipe));

  const io::detail::file_handle log(std::fopen(file("log: ").c_str(), "a"));
  write_text("/dev/fd/" + std::to_string(fileno(log.get())), "more");
  BOOST_TEST(content(path) == "log: more");
}

BOOST_AUTO_TEST_CASE(impossible_targets) {
  check_refused([&] { io::output_file::check(folder); }, 0, "directory");
  check_refused([&] { io::output_file::check(folder / "absent" / "x"); }, 0, "No such file");
  check_refused([&] { io::output_file::check(folder / std::string(300, 'x')); }, 0, "too long");
  check_refused([&] { io::output_file::check(""); }, 0, "empty");
  fs::create_symlink("loop", folder / "loop");
  check_refused([&] { io::output_file::check(folder / "loop"); }, 0, "links");
  if (geteuid() != 0) {
    fs::permissions(file("protected"), fs::perms::owner_read);
    check_refused([&] { write_text(path, "new"); }, 0, "Permission denied");
  }
}

BOOST_AUTO_TEST_SUITE_END()
