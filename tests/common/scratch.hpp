// A temporary folder for a test's files.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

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
