// The command line.
#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "danube/io/number_text.hpp"
#include "danube/io/output_file.hpp"
#include "methods.hpp"
#include "outcome.hpp"

namespace solve {

struct options {
  std::string matrix;  ///< empty for the built-in problem
  std::string rhs;     ///< empty for A times ones
  std::string output;
  std::string solver = solvers::names().front();
  std::string preconditioner = preconditioners::names().front();
  std::string precision = precisions::names().front();
  std::string device;
  double tolerance = 0;
  unsigned max_iterations = 0;  ///< 0 to follow the matrix's size
  unsigned grid_side = 64;
  bool write_unconverged = false;
};

/// Decimal only: CLI11 by itself reads 010 as octal and lets -1 wrap around.
inline unsigned parse_count(const char* option, const std::string& word) {
  unsigned count = 0;
  std::string spelling = word;
  if (danube::io::detail::parse_number(spelling, true, count) != danube::io::detail::number_fault::none || count == 0) {
    refuse("$0 takes a whole number from 1 to $1, not '$2'", {option, std::numeric_limits<unsigned>::max(), word});
  }
  return count;
}

inline double parse_tolerance(const std::string& word) {
  double tolerance = 0;
  std::string spelling = word;
  danube::io::detail::parse_number(spelling, false, tolerance);
  if (!(tolerance > 0 && tolerance < 1)) refuse("--tol takes a number between 0 and 1, such as 1e-8, not '$0'", {word});
  return tolerance;
}

/// Nothing if the help was asked for, and printed.
DANUBE_COLD std::optional<options> parse_options(const char* program, int argc, const char* const* argv) {
  CLI::App app("Solves the sparse linear system A x = b on an OpenCL device.", program);
  app.footer(
      "Files are in the Matrix Market format, real or complex; - is standard input or output.\n"
      "Exit status: 0 converged, 1 not converged, 2 bad input, 3 device or system failure.");
  app.get_formatter()->column_width(28);

  const auto add = [&](const char* name, std::string& word, const char* kind, const std::string& help) {
    return app.add_option(name, word, help)->type_name(kind);
  };
  const auto add_choice = [&](const char* name, std::string& word, const std::vector<std::string>& names) {
    std::string list;
    for (const std::string& choice : names) list += list.empty() ? choice + " (default)" : ", " + choice;
    add(name, word, "NAME", list)->check([names, list](const std::string& given) {
      for (const std::string& choice : names) {
        if (given == choice) return std::string();
      }
      return "'" + given + "' is none of " + list;
    });
  };

  options chosen;
  std::string tolerance;
  std::string max_iterations;
  std::string side;
  CLI::Option* matrix = add("matrix", chosen.matrix, "FILE", "A (default: a 3-D Poisson problem)");
  CLI::Option* rhs = add("--rhs", chosen.rhs, "FILE", "b (default: A times ones)");
  CLI::Option* output = add("-o,--output", chosen.output, "FILE", "Write x there if it converged");
  add("--tol", tolerance, "NUMBER", "Goal for |b-Ax|/|b| (default: 1e-8; float: 1e-4)");
  add("--max-iterations", max_iterations, "N", "Default: 10 per row, at least 10000");
  add_choice("--solver", chosen.solver, solvers::names());
  add_choice("--preconditioner", chosen.preconditioner, preconditioners::names());
  add_choice("--precision", chosen.precision, precisions::names());
  add("--device", chosen.device, "DEVICE", "Index or part of a name; see danube-info");
  add("--size", side, "N", "Side of the built-in grid (default: " + std::to_string(chosen.grid_side) + ")")
      ->excludes(matrix);
  app.add_flag("--write-unconverged", chosen.write_unconverged, "Write x in any case, marked as such")->needs(output);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse("$0 (see --help)", {error.what()});
  }

  // An empty name is usually an unset shell variable, and must not select the default.
  const auto settle_path = [](const CLI::Option* option, std::string& path, const char* stream) {
    if (option->count() != 0 && path.empty()) refuse("$0: the file name is empty", {option->get_name()});
    if (path == "-") path = stream;
  };
  settle_path(matrix, chosen.matrix, "/dev/stdin");
  settle_path(rhs, chosen.rhs, "/dev/stdin");
  settle_path(output, chosen.output, "/dev/stdout");
  precisions::select(chosen.precision, [&](auto precision) { chosen.tolerance = precision.default_tolerance; });
  if (app.count("--tol") != 0) chosen.tolerance = parse_tolerance(tolerance);
  if (app.count("--max-iterations") != 0) chosen.max_iterations = parse_count("--max-iterations", max_iterations);
  if (app.count("--size") != 0) chosen.grid_side = parse_count("--size", side);
  return chosen;
}

/// Finds the faults of the file names before any time is spent.
inline void check_paths(const options& chosen) {
  if (chosen.matrix == "/dev/stdin" && chosen.rhs == "/dev/stdin") refuse("only one file can be standard input");
  if (chosen.output.empty()) return;
  for (const std::string& input : {chosen.matrix, chosen.rhs}) {
    std::error_code absent;
    if (std::filesystem::equivalent(input, chosen.output, absent)) {
      refuse("the output $0 would overwrite the input $1", {chosen.output, input});
    }
  }
  danube::io::output_file::check(chosen.output);
}

}  // namespace solve
