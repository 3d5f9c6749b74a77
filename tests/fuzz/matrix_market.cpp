// The properties of the Matrix Market reader on any bytes.
#include "danube/io/matrix_market.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/scratch.hpp"
#include "fuzz/plain_market.hpp"
#include "fuzz/target.hpp"

namespace fuzz {
namespace {

namespace io = danube::io;

template <class M>
struct reading {
  M target;
  io::market_header header;
};

/// The entries that are not zero.
template <class M>
entry_map entries_of(const M& A) {
  entry_map entries;
  io::detail::for_each_entry(io::detail::container<M>::load(A), [&](std::size_t i, std::size_t j, auto value) {
    if (value != decltype(value)()) entries[{i, j}] = {std::real(value), std::imag(value)};
  });
  return entries;
}

bool same(const entry_map& a, const entry_map& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return x.first == y.first && io::detail::same_value(x.second, y.second);
  });
}

class market_file {
 public:
  market_file(const scratch& files, const std::string& bytes) : files_(files), bytes_(bytes) { files.file(bytes); }

  /// Nothing if the file is refused as documented. `target` holds something else at first.
  template <class M>
  std::optional<reading<M>> read(M target) const {
    constexpr std::size_t allowance = 16 << 10, buffers = 1 << 20;
    const entry_map before = entries_of(target);
    try {
      const memory_budget budget(buffers + 4 * (allowance + 4096 * (bytes_.size() / 2)));
      io::market_reader reader(files_.path);
      reader.read(target, {1, allowance});
      return reading<M>{std::move(target), reader.header()};
    } catch (const io::file_error& error) {
      const auto ends = std::count_if(bytes_.begin(), bytes_.end(), [](char c) { return c == '\n' || c == '\r'; });
      const std::string& cause = error.cause();
      require(error.line() <= std::size_t(ends) + 1, "an error names a line of the file");
      require(
          cause.size() < 400 && std::all_of(cause.begin(), cause.end(), [](char c) { return c >= ' ' && c <= '~'; }),
          "a message is one short printable line");
      require(same(entries_of(target), before), "a refused file leaves the target as it was");
      return std::nullopt;
    }
  }

 private:
  const scratch& files_;
  const std::string& bytes_;
};

template <class M>
void check_round_trip(const M& A, const std::string& path, const io::market_write_options& options = {}) {
  io::write_matrix_market_file(A, path, options);
  M again;
  io::read_matrix_market_file(again, path, io::market_read_options{1, std::size_t{1} << 30U});
  require(same(entries_of(again), entries_of(A)), "what is written reads back the same");
}

// The file's own banner suits its matrix, but for what the reader forgives on the diagonal and in a pattern.
void check_own_banner(const reading<danube::host_csr<number>>& read, const std::string& path) {
  const io::market_header& header = read.header;
  if (header.field == io::market_field::pattern || header.field == io::market_field::integer) return;
  for (const auto& [at, value] : entries_of(read.target)) {
    if (at.first != at.second) continue;
    if (header.symmetry == io::market_symmetry::skew_symmetric) return;
    if (header.symmetry == io::market_symmetry::hermitian && value.imag() != 0) return;
  }
  check_round_trip(read.target, path, {header.object, header.format, header.field, header.symmetry, 1, "a\r\n% b"});
}

// Blanks before the banner put the end of the reader's first block anywhere in the file.
void check_across_blocks(const scratch& files, const std::string& bytes, const entry_map& expected) {
  const std::size_t start = bytes.find('%'), block = 1 << 17;
  const std::size_t cut = std::hash<std::string>()(bytes) % (bytes.size() - start) % (block / 2);
  const std::string shifted = std::string(block - cut - 1, ' ') + '\n' + bytes.substr(start);
  const auto read = market_file(files, shifted).read(danube::host_csr<number>());
  require(read && same(entries_of(read->target), expected), "the place of a block's end does not matter");
}

bool check_file(const std::string& bytes) {
  static const scratch files, copies;
  const market_file file(files, bytes);
  const auto widest = file.read(danube::host_csr<number>{1, 1, {0, 1}, {0}, {7}});
  const auto floats = file.read(std::vector<std::vector<float>>{{7}});
  const auto shorts = file.read(std::vector<std::map<unsigned char, short>>{{{0, 7}}});
  const auto longs = file.read(std::vector<unsigned long>{7});
  if (floats) check_round_trip(floats->target, copies.path);
  if (longs) check_round_trip(longs->target, copies.path);
  require(widest || !shorts, "complex doubles can hold what 16-bit integers can");
  if (!widest) return false;

  entry_map expected = plain_reading(bytes, widest->header);
  for (auto at = expected.begin(); at != expected.end();) at = at->second == 0.0 ? expected.erase(at) : std::next(at);
  require(io::detail::is_ordered(widest->target), "columns ascend");
  require(same(entries_of(widest->target), expected), "the result is that of a plain reading");
  require(!shorts || same(entries_of(shorts->target), expected), "integers are exact");
  check_round_trip(widest->target, copies.path);
  check_own_banner(*widest, copies.path);
  check_across_blocks(files, bytes, expected);
  return true;
}

}  // namespace

const target& matrix_market() {
  // clang-format off
  static const target made{"matrix_market", check_file,
      {"%%MatrixMarket matrix coordinate real general\n% note\n3 4 5\n1 1 1.5\n3 4 -2e3\n1 1 0.25\n2 3 1.5D+02\n3 1 4\n",
       "%%MatrixMarket matrix coordinate integer symmetric\n4 4 4\n1 1 2\n3 1 -7\n2 4 300\n3 1 1.0\n",
       "%%MatrixMarket matrix coordinate complex hermitian\r\n3 3 3\r\n1 1 2 0\r\n2 1 1 -1\r\n3 2 0 1.5-102\r\n",
       "%%MatrixMarket matrix coordinate pattern skew-symmetric\n3 3 2\n2 1\n3 1",
       "%%MatrixMarket matrix array real general\n2 3\n1\n0\n-3.5\ninf\n\n5 % five\n6\n",
       "%%MatrixMarket matrix array complex symmetric\n2 2\n1 2\n3 4\n5 6\n",
       "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n-3\n",
       "\xef\xbb\xbf%%MatrixMarket vector coordinate double general\r5 2\r2 +1\r5 7\r",
       "%%MatrixMarket vector array integer general\n3\n1\n18446744073709551615\n3\n",
       "%%MatrixMarket matrix coordinate real general\n0 0 0\n"},
      {"matrix", "vector", "coordinate", "array", "real", "integer", "complex", "pattern", "general", "symmetric",
       "skew-symmetric", "hermitian", "%", "\r", "\n", "\t", "-", "+", ".", "e", "D", ",", "0", "-0", "-1", "1.0", "256",
       "257", "4096", "32767", "-32768", "65536", "100000000", "4294967294", "4294967295", "4294967296",
       "9223372036854775807", "-9223372036854775808", "1e19", "3e38", "1.7e308", "1e400", "5e-324", "1e-400",
       "1e99999999999999999999", "nan", "-inf", "0x10"}};
  // clang-format on
  return made;
}

}  // namespace fuzz
