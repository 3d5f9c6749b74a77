// Files for the tests of the io layer.
#pragma once

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "danube/io/matrix_market.hpp"

namespace io = danube::io;

template <class T>
using dense_rows = std::vector<std::vector<T>>;
template <class T, class Index = unsigned>
using map_rows = std::vector<std::map<Index, T>>;

/// A fixture: a folder that lasts for one test, with a default file in it.
struct scratch {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("danube-test-" + std::to_string(std::random_device()()));
  const std::string path = folder / "A.mtx";

  scratch() { std::filesystem::create_directory(folder); }
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() { std::filesystem::remove_all(folder); }

  const std::string& file(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  /// `rest` follows the banner's first word.
  const std::string& market(const std::string& rest) const { return file("%%MatrixMarket " + rest); }

  static std::string content(const std::string& name) {
    std::ostringstream bytes;
    bytes << std::ifstream(name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  long file_count() const { return std::distance(std::filesystem::directory_iterator(folder), {}); }
};

template <class M>
M read_as(const std::string& path) {
  M target;
  io::read_matrix_market_file(target, path);
  return target;
}

/// Checks that `action` throws a file_error for `line` whose cause contains `cause`.
template <class Action>
void check_refused(Action action, std::size_t line, const std::string& cause) {
  try {
    action();
    BOOST_ERROR("accepted instead of: " << cause);
  } catch (const io::file_error& error) {
    BOOST_CHECK_MESSAGE(error.line() == line && error.cause().find(cause) != std::string::npos,
                        "got \"" << error.what() << "\" instead of line " << line << ": " << cause);
  }
}

template <class M>
void check_unreadable(const std::string& path, std::size_t line, const std::string& cause) {
  check_refused([&] { read_as<M>(path); }, line, cause);
}
