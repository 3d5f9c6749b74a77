// Parses the command line.
#include "options.hpp"

#include <CLI/CLI.hpp>
#include <limits>

#include "danube/io/number_text.hpp"

namespace solve {
namespace {

/// Decimal only: CLI11 by itself reads 010 as octal and lets -1 wrap around.
unsigned parse_count(const char* option, const std::string& word,
                     unsigned most = std::numeric_limits<unsigned>::max()) {
  unsigned count = 0;
  std::string spelling = word;
  if (danube::io::detail::parse_number(spelling, true, count) != danube::io::detail::number_fault::none || count == 0 ||
      count > most) {
    refuse("$0 takes a whole number from 1 to $1, not '$2'", {option, most, word});
  }
  return count;
}

double parse_tolerance(const std::string& word) {
  double tolerance = 0;
  std::string spelling = word;
  danube::io::detail::parse_number(spelling, false, tolerance);
  if (!(tolerance > 0 && tolerance < 1)) refuse("--tol takes a number between 0 and 1, such as 1e-8, not '$0'", {word});
  return tolerance;
}

}  // namespace

std::optional<options> parse_options(const program_traits& program, int argc, const char* const* argv) {
  CLI::App app(program.is_distributed
                   ? "Solves the sparse linear system A x = b with an OpenCL device for each MPI rank."
                   : "Solves the sparse linear system A x = b on an OpenCL device.",
               program.name);
  app.footer(
      "Files are in the Matrix Market format, real or complex; - is standard input or output.\n"
      "Exit status: 0 converged, 1 not converged, 2 bad input, 3 device or system failure.");
  app.get_formatter()->column_width(28);

  const auto add = [&](const char* name, std::string& word, const char* kind, const std::string& help) {
    return app.add_option(name, word, help)->type_name(kind);
  };
  const auto add_choice = [&](const char* name, std::string& word, const std::vector<std::string>& names,
                              const char* remark) {
    std::string list;
    for (const std::string& choice : names) list += (list.empty() ? "" : ", ") + choice;
    add(name, word, "NAME", list + remark)->check([names, list](const std::string& given) {
      for (const std::string& choice : names) {
        if (given == choice) return std::string();
      }
      return "'" + given + "' is none of " + list;
    });
  };

  options chosen;
  std::string tolerance;
  std::string max_iterations;
  std::string restart;
  std::string shadow_dim;
  std::string block_size;
  std::string side;
  CLI::Option* matrix = add("matrix", chosen.matrix, "FILE", "A (default: a 3-D Poisson problem)");
  CLI::Option* rhs = add("--rhs", chosen.rhs, "FILE", "b (default: A times ones)");
  CLI::Option* output = add("-o,--output", chosen.output, "FILE", "Write x there if it converged");
  CLI::Option* plot = add("--plot", chosen.plot, "FILE", "Draw the convergence there, as SVG");
  CLI::Option* spy = add("--spy", chosen.spy, "FILE", "Draw the pattern of A there, as SVG");
  add("--tol", tolerance, "NUMBER", "Goal for |b-Ax|/|b| (default: 1e-8; float: 1e-4)");
  add("--max-iterations", max_iterations, "N", "Default: 10 per row or column, at least 10000");
  add_choice(
      "--solver", chosen.solver, solvers::names(),
      program.is_distributed ? "\n(default: by the matrix)" : "\n(default: by the matrix, and changed if too slow)");
  add("--restart", restart, "N", "For gmres, fgmres (default: 30), bicgstab (never)");
  add("--shadow-dim", shadow_dim, "N", "For idr (default: 4)");
  add_choice("--preconditioner", chosen.preconditioner, preconditioners::names(),
             "\n(default: likewise; with --solver, jacobi)");
  add("--block-size", block_size, "N", "Unknowns of a node, for amg (default: 1), block-jacobi (4)");
  add_choice("--precision", chosen.precision, precisions::names(), " (default: double)");
  add("--device", chosen.device, "DEVICE", "Index or part of a name; see danube-info");
  add("--size", side, "N", "Side of the built-in grid (default: " + std::to_string(chosen.grid_side) + ")")
      ->excludes(matrix);
  app.add_flag("--write-unconverged", chosen.write_unconverged, "Write x in any case, marked as such")->needs(output);
  std::string overlap;
  if (program.is_distributed) {
    add("--overlap", overlap, "N", "Layers of other ranks' rows in a preconditioner (default: 0)");
    app.add_flag("--coarse-correction", chosen.corrects_coarsely, "Add the coarse levels of multigrid to it");
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (program.speaks) app.exit(request);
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
  settle_path(plot, chosen.plot, "/dev/stdout");
  settle_path(spy, chosen.spy, "/dev/stdout");
  precisions::select(chosen.precision, [&](auto precision) { chosen.tolerance = precision.default_tolerance; });
  if (app.count("--tol") != 0) chosen.tolerance = parse_tolerance(tolerance);
  if (app.count("--max-iterations") != 0) chosen.max_iterations = parse_count("--max-iterations", max_iterations);
  if (app.count("--size") != 0) chosen.grid_side = parse_count("--size", side);
  if (app.count("--restart") != 0) {
    chosen.restart = parse_count("--restart", restart);
    bool restarts = false;
    solvers::select(chosen.solver, [&](auto solver) { restarts = solver.restarts; });
    if (!restarts) refuse("--restart needs --solver gmres, fgmres or bicgstab");
  }
  if (app.count("--shadow-dim") != 0) {
    chosen.shadow_dim = parse_count("--shadow-dim", shadow_dim, linalg::idr_tag::max_shadow_dim);
    if (chosen.solver != idr::name) refuse("--shadow-dim needs --solver idr");
  }
  if (app.count("--block-size") != 0) {
    chosen.block_size = parse_count("--block-size", block_size, 64);
    if (chosen.preconditioner != multigrid::name && chosen.preconditioner != block_jacobi::name)
      refuse("--block-size needs --preconditioner amg or block-jacobi");
  }
  if (program.is_distributed && app.count("--overlap") != 0 && overlap != "0")
    chosen.overlap = parse_count("--overlap", overlap);
  if ((chosen.overlap != 0 || chosen.corrects_coarsely) &&
      (chosen.preconditioner.empty() || chosen.preconditioner == no_preconditioner::name))
    refuse("--overlap and --coarse-correction need a --preconditioner");
  return chosen;
}

}  // namespace solve
