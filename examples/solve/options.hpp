// The command line.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "danube/io/output_file.hpp"
#include "methods.hpp"
#include "outcome.hpp"

namespace solve {

struct options {
  std::string matrix;  ///< empty for the built-in problem
  std::string rhs;     ///< empty for A times ones
  std::string output;
  std::string plot;
  std::string spy;
  std::string solver;          ///< empty to follow the matrix
  std::string preconditioner;  ///< likewise
  std::string precision = double_precision::name;
  std::string device;
  double tolerance = 0;
  unsigned max_iterations = 0;  ///< 0 to follow the matrix's size
  unsigned restart = 0;         ///< 0 for the solver's default
  unsigned shadow_dim = 0;      ///< likewise
  unsigned block_size = 0;      ///< 0 for the preconditioner's default
  unsigned grid_side = 64;
  bool write_unconverged = false;
  unsigned overlap = 0;            ///< only with MPI
  bool corrects_coarsely = false;  ///< likewise

  /// Whether the library is to choose the method, and to change it if it must.
  bool is_automatic() const { return solver.empty() && preconditioner.empty() && precision != mixed_precision::name; }

  preconditioner_settings for_preconditioner() const {
    preconditioner_settings settings{false, block_size};
    solvers::select(solver, [&](auto method) { settings.must_be_definite = method.needs_definite_preconditioner; });
    return settings;
  }

  /// The files to write, of which any may be empty.
  std::array<std::string, 3> outputs() const { return {output, plot, spy}; }
};

struct program_traits {
  const char* name;
  bool is_distributed = false;
  bool speaks = true;  ///< false on all ranks but the first
};

/// Nothing if the help was asked for, and printed.
std::optional<options> parse_options(const program_traits& program, int argc, const char* const* argv);

inline bool is_standard_output(const std::string& path) { return path == "/dev/stdout" || path == "/dev/fd/1"; }

/// Where a path leads, even through links to a file that is not there yet.
inline std::filesystem::path destination(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path file = fs::absolute(path, ignored);
  while (fs::is_symlink(file, ignored)) file = file.parent_path() / fs::read_symlink(file, ignored);
  return fs::weakly_canonical(file, ignored);
}

/// Finds the faults of the file names before any time is spent.
inline void check_paths(const options& chosen) {
  if (chosen.matrix == "/dev/stdin" && chosen.rhs == "/dev/stdin") refuse("only one file can be standard input");
  std::vector<std::string> earlier;
  for (const std::string& output : chosen.outputs()) {
    if (output.empty()) continue;
    for (const std::string& input : {chosen.matrix, chosen.rhs}) {
      std::error_code absent;
      if (std::filesystem::equivalent(input, output, absent)) {
        refuse("the output $0 would overwrite the input $1", {output, input});
      }
    }
    danube::io::output_file::check(output);  // refuses a loop of links too
    for (const std::string& other : earlier) {
      if (output != "/dev/null" && destination(other) == destination(output)) {
        refuse("the outputs $0 and $1 are the same file", {other, output});
      }
    }
    earlier.push_back(output);
  }
}

}  // namespace solve
