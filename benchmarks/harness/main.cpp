// danube-bench: times danube and its peers on the same problems, on one device, in one run.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/catalogue.hpp"
#include "harness/contestants.hpp"
#include "harness/device.hpp"
#include "harness/measurement.hpp"
#include "harness/report.hpp"

namespace bench {
namespace {

struct options {
  std::vector<std::string> patterns, peers;
  std::string sizes, problems = "standard";
  catalogue_options catalogue;
  bool list = false;
};

void declare_options(CLI::App& app, options& chosen) {
  app.add_option("rows", chosen.patterns, "Only the rows whose names match one of these regular expressions");
  app.add_option("--peers", chosen.peers, "Libraries, separated by commas (default: all that suit the device)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"danube", "viennacl", "cuda", "eigen"}));
  app.add_option("--sizes", chosen.sizes, "Problem sizes (default: by the type of the device)")
      ->check(CLI::IsMember({"gpu", "cpu", "tiny"}));
  app.add_option("--problems", chosen.problems, "The standard problems, others of varied size and structure, or both")
      ->check(CLI::IsMember({"standard", "varied", "all"}))
      ->capture_default_str();
  app.add_flag("--float", chosen.catalogue.single_precision, "Add sparse products in single precision (sspmv)");
  app.add_flag("--first", chosen.catalogue.first_products,
               "Add the first product with a matrix (spmv_first) and the total of the first ten (spmv_first10)");
  app.add_option("--solves", chosen.catalogue.solves, "Report the median of this many solves, after a first one")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_flag("--list", chosen.list, "Print the names of the rows and run nothing");
  app.footer("DANUBE_DEVICE chooses the device. The exit status is 1 if the first library fails or is wrong in a row.");
}

problem_sizes choose_sizes(const std::string& name, cl_device_id device) {
  if (name == "tiny") return problem_sizes::tiny;
  return name == "cpu" || (name.empty() && is_cpu(device)) ? problem_sizes::cpu : problem_sizes::gpu;
}

std::vector<row> choose_rows(const options& chosen, problem_sizes sizes) {
  catalogue_options wanted = chosen.catalogue;
  wanted.sizes = sizes;
  wanted.standard_problems = chosen.problems != "varied";
  wanted.varied_problems = chosen.problems != "standard";
  std::vector<row> rows = list_rows(wanted);
  const std::vector<std::regex> patterns(chosen.patterns.begin(), chosen.patterns.end());
  const auto unwanted = [&](const row& candidate) {
    const auto matches = [&](const std::regex& pattern) { return std::regex_search(candidate.name, pattern); };
    return !patterns.empty() && std::none_of(patterns.begin(), patterns.end(), matches);
  };
  rows.erase(std::remove_if(rows.begin(), rows.end(), unwanted), rows.end());
  if (rows.empty()) throw std::runtime_error("no row matches; --list prints their names");
  return rows;
}

/// As large as the longest vectors of each size.
std::size_t bandwidth_array_bytes(problem_sizes sizes) {
  constexpr std::size_t mebibyte = 1 << 20;
  if (sizes == problem_sizes::tiny) return mebibyte;
  return (sizes == problem_sizes::cpu ? 64 : 512) * mebibyte;
}

int run(const options& chosen) {
  const line_up contestants = start_contestants(chosen.peers);
  if (contestants.present.empty()) throw std::runtime_error("absent: " + contestants.absent.front());
  const problem_sizes sizes = choose_sizes(chosen.sizes, contestants.device.id);
  std::vector<row> rows = choose_rows(chosen, sizes);
  std::size_t longest_name = 0;
  for (const row& next : rows) {
    longest_name = std::max(longest_name, next.name.size());
    if (chosen.list) std::cout << next.name << '\n';
  }
  if (chosen.list) return 0;

  const report table(contestants, measure_bandwidth(contestants.device.id, bandwidth_array_bytes(sizes)), longest_name);
  bool faulty = false;
  for (row& next : rows) {
    const row current = std::move(next);  // frees a matrix after its last row
    const workload work = current.make_workload();
    std::vector<measurement> figures;
    figures.reserve(contestants.present.size());
    for (const contestant& entrant : contestants.present) figures.push_back(measure(*entrant.library, work));
    table.print_row(current.name, figures);
    faulty = faulty || figures.front().faulty();
  }
  return faulty ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  CLI::App app("Times danube and its peers on the same problems.");
  bench::options chosen;
  bench::declare_options(app, chosen);
  CLI11_PARSE(app, argc, argv);
  return bench::run(chosen);
} catch (const std::exception& error) {
  std::cerr << "danube-bench: " << error.what() << '\n';
  return 2;
}
