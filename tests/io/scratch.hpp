// Files for the tests of the io layer.
#pragma once

#include <boost/test/unit_test.hpp>
#include <map>
#include <string>
#include <vector>

#include "common/scratch.hpp"
#include "danube/io/matrix_market.hpp"

namespace io = danube::io;

template <class T>
using dense_rows = std::vector<std::vector<T>>;
template <class T, class Index = unsigned>
using map_rows = std::vector<std::map<Index, T>>;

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
