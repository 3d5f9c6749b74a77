// The settings of algebraic multigrid.
#pragma once

#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "danube/backend/context.hpp"
#include "danube/support/text.hpp"

DANUBE_COLD_BEGIN
namespace danube::linalg {

/// `ONEPASS` is classical coarsening. The other two are the same parallel aggregation.
enum amg_coarsening_method {
  AMG_COARSENING_METHOD_ONEPASS = 1,
  AMG_COARSENING_METHOD_AGGREGATION,
  AMG_COARSENING_METHOD_MIS2_AGGREGATION
};

enum amg_interpolation_method {
  AMG_INTERPOLATION_METHOD_DIRECT = 1,
  AMG_INTERPOLATION_METHOD_AGGREGATION,
  AMG_INTERPOLATION_METHOD_SMOOTHED_AGGREGATION
};

enum class amg_smoother { chebyshev, jacobi, l1_jacobi };

/// The K cycle is not a linear map, and so needs flexible GMRES.
enum class amg_cycle { v, w, k };

/// For programs that catch it. A level that will not coarsen is smoothed instead, so the library never throws it.
class amg_coarse_problem_too_large_exception : public std::runtime_error {
 public:
  amg_coarse_problem_too_large_exception(const std::string& message, std::size_t coarse_points)
      : std::runtime_error(message), coarse_points_(coarse_points) {}
  std::size_t coarse_points() const { return coarse_points_; }

 private:
  std::size_t coarse_points_;
};

class amg_tag {
 public:
  /// Classical coarsening and direct interpolation go together: choosing either gives both.
  void set_coarsening_method(amg_coarsening_method method) { coarsening_ = method; }
  amg_coarsening_method get_coarsening_method() const { return coarsening_; }
  void set_interpolation_method(amg_interpolation_method method) { interpolation_ = method; }
  amg_interpolation_method get_interpolation_method() const { return interpolation_; }
  bool is_classical() const {
    return coarsening_ == AMG_COARSENING_METHOD_ONEPASS || interpolation_ == AMG_INTERPOLATION_METHOD_DIRECT;
  }

  /// A connection is strong if it is at least this share of its row's strongest.
  void set_strong_connection_threshold(double threshold) {
    require(threshold >= 0 && threshold <= 1, "the threshold for strong connections must be from 0 to 1");
    threshold_ = threshold;
  }
  double get_strong_connection_threshold() const { return threshold_; }

  void set_smoother(amg_smoother smoother) { smoother_ = smoother; }
  amg_smoother get_smoother() const { return smoother_; }

  /// Also replaces the Chebyshev smoother, which has no weight, by Jacobi. A level lowers a weight that is unstable.
  void set_jacobi_weight(double weight) {
    require(weight > 0 && std::isfinite(weight), "the Jacobi weight must be positive and finite");
    jacobi_weight_ = weight;
    if (smoother_ == amg_smoother::chebyshev) smoother_ = amg_smoother::jacobi;
  }
  double get_jacobi_weight() const { return jacobi_weight_; }

  /// CG and MINRES need as many steps after the coarse correction as before it.
  void set_presmooth_steps(std::size_t steps) { presmooth_steps_ = steps; }
  std::size_t get_presmooth_steps() const { return presmooth_steps_; }
  void set_postsmooth_steps(std::size_t steps) { postsmooth_steps_ = steps; }
  std::size_t get_postsmooth_steps() const { return postsmooth_steps_; }

  void set_cycle(amg_cycle cycle) { cycle_ = cycle; }
  amg_cycle get_cycle() const { return cycle_; }

  /// The most levels below the finest; 0 stands for 20.
  void set_coarse_levels(std::size_t levels) { coarse_levels_ = levels; }
  std::size_t get_coarse_levels() const { return coarse_levels_; }

  /// Coarsening ends at a level with no more rows than this, and than 1024.
  void set_coarsening_cutoff(std::size_t rows) { cutoff_ = rows; }
  std::size_t get_coarsening_cutoff() const { return cutoff_; }

  /// Whether the cycle runs in float. The set-up always has the matrix's precision.
  void set_mixed_precision(bool is_mixed) { is_mixed_ = is_mixed; }
  bool get_mixed_precision() const { return is_mixed_; }

  /// The number of consecutive unknowns that belong to one node.
  void set_block_size(std::size_t unknowns) {
    require(unknowns > 0, "the block size must be positive");
    block_size_ = unknowns;
  }
  std::size_t get_block_size() const { return block_size_; }

  /// Vectors that the matrix maps to nearly zero, such as rigid-body modes. Without any, they are the constants in each
  /// unknown of a node.
  void set_near_null_space(std::vector<std::vector<double>> vectors) { near_null_space_ = std::move(vectors); }
  const std::vector<std::vector<double>>& get_near_null_space() const { return near_null_space_; }

  /// Both are only kept: set-up and cycle run where the matrix is.
  void set_setup_context(const context& ctx) { setup_context_ = ctx; }
  const context& get_setup_context() const { return setup_context_; }
  void set_target_context(const context& ctx) { target_context_ = ctx; }
  const context& get_target_context() const { return target_context_; }

 private:
  static void require(bool holds, const char* message) {
    if (!holds) danube::detail::fail<std::invalid_argument>(message);
  }

  amg_coarsening_method coarsening_ = AMG_COARSENING_METHOD_MIS2_AGGREGATION;
  amg_interpolation_method interpolation_ = AMG_INTERPOLATION_METHOD_SMOOTHED_AGGREGATION;
  amg_smoother smoother_ = amg_smoother::chebyshev;
  amg_cycle cycle_ = amg_cycle::v;
  double threshold_ = 0.25, jacobi_weight_ = 1;
  std::size_t presmooth_steps_ = 2, postsmooth_steps_ = 2, coarse_levels_ = 0, cutoff_ = 300, block_size_ = 1;
  bool is_mixed_ = true;
  std::vector<std::vector<double>> near_null_space_;
  context setup_context_, target_context_;
};

}  // namespace danube::linalg
DANUBE_COLD_END
