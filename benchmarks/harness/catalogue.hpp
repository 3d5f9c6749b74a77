// The rows of the benchmark: which work is done on which problem.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/workloads.hpp"

namespace bench {

/// `tiny` only checks that everything runs.
enum class problem_sizes { tiny, cpu, gpu };

struct catalogue_options {
  problem_sizes sizes = problem_sizes::cpu;
  bool standard_problems = true;
  /// Other sizes and structures, which show whether the speed on the standard problems is general.
  bool varied_problems = false;
  bool single_precision = false;
  bool first_products = false;
  int solves = 1;
};

struct row {
  std::string name;
  /// The workload must not outlive the row. Rows share a matrix, from its first use until the last of them is gone.
  std::function<workload()> make_workload;
};

std::vector<row> list_rows(const catalogue_options& options);

}  // namespace bench
