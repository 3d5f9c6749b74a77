#include "harness/catalogue.hpp"

#include <future>
#include <utility>

#include "problems/matrices.hpp"

namespace bench {
namespace {

using std::to_string;

/// What is done with a matrix.
enum matrix_work : unsigned {
  products = 1,
  plain_cg = 2,
  jacobi_cg = 4,
  mixed_cg = 8,
  general_solvers = 16,
  square = 32,
  preconditioned_cg = 64
};

class catalogue {
 public:
  explicit catalogue(const catalogue_options& options) : options_(options) {
    if (options.standard_problems) add_standard_problems();
    if (options.varied_problems) add_varied_problems();
  }

  std::vector<row> rows() && { return std::move(rows_); }

 private:
  void add_standard_problems() {
    add_vectors(1000);
    add_vectors(count(20000, 8000000, 64000000));
    add_dense_matrix(count(64, 512, 4096));
    add_diffusion(cube(4, 12, 22), stencil::star, plain_cg | jacobi_cg | mixed_cg);
    add_diffusion(cube(6, 30, 100), stencil::star, plain_cg | jacobi_cg | mixed_cg | square | preconditioned_cg);
    add_diffusion(cube(12, 50, 200), stencil::star, products | plain_cg | jacobi_cg | mixed_cg | preconditioned_cg);
    for (const point extent : {cube(4, 12, 22), cube(6, 30, 100), cube(12, 50, 200)})
      add_matrix("conv7_" + name_of(extent), general_solvers, convection, extent, 2.0);
    add_diffusion(cube(10, 50, 128), stencil::box, products);
    add_mesh(pick(16, 64, 128), 1);
    add_mesh(pick(8, 32, 64), 3);
    add_power_law(count(2000, 200000, 2000000), products);
  }

  void add_varied_problems() {
    add_vectors(count(1001, 100003, 1000003));
    add_vectors(count(20011, 5000011, 30000001));
    add_dense_matrix(count(77, 1001, 7001));
    const auto odd_box = pick<point>({13, 9, 11}, {67, 53, 59}, {173, 191, 157});
    const auto plane = pick<point>({43, 31, 1}, {601, 499, 1}, {2999, 2003, 1});
    add_diffusion(odd_box, stencil::star, products | plain_cg | jacobi_cg);
    add_diffusion(cube(9, 43, 101), stencil::box, products | plain_cg);
    add_diffusion(plane, stencil::star, products);
    add_diffusion(plane, stencil::box, products);
    add_matrix("poisson7_" + name_of(odd_box), products, poisson, odd_box);
    const point torus = cube(11, 57, 161), mask = cube(15, 75, 211), grid = cube(12, 55, 150);
    add_matrix("periodic7_" + name_of(torus), products | plain_cg, periodic_diffusion, torus);
    add_matrix("masked7_" + name_of(mask), products | jacobi_cg, masked_diffusion, mask);
    add_matrix("dense_rows7_" + name_of(grid), products, diffusion_with_dense_rows, grid, 3U);
    const std::size_t n = count(1501, 100003, 1500007);
    add_matrix("banded25_" + to_string(n), products, banded, n, 12U);
    add_matrix("random16_" + to_string(n), products, scattered, n, 16U);
    add_matrix("smallworld_" + to_string(2 * n), products, small_world, 2 * n, 4U);
    const std::size_t few = count(809, 5003, 70001);
    add_matrix("random400_" + to_string(few), products, scattered, few, 400U);
    const unsigned scale = pick(10U, 17U, 21U);
    add_matrix("rmat_" + to_string(scale), products, recursive_graph, scale, 16U);
    add_tetrahedra(cube(17, 70, 190), 1, products | plain_cg);
    add_tetrahedra(cube(11, 45, 120), 2, products);
    add_tetrahedra(cube(7, 25, 66), 5, products);
    add_tetrahedra(cube(6, 16, 30), 1, products | plain_cg);
    add_tetrahedra(cube(9, 36, 100), 1, products | square);
    add_diffusion(cube(5, 19, 55), stencil::box, square);
    add_power_law(count(1009, 20011, 300007), products | square);
  }

  template <class T>
  T pick(T tiny, T cpu, T gpu) const {
    if (options_.sizes == problem_sizes::tiny) return tiny;
    return options_.sizes == problem_sizes::cpu ? cpu : gpu;
  }

  std::size_t count(std::size_t tiny, std::size_t cpu, std::size_t gpu) const { return pick(tiny, cpu, gpu); }

  point cube(int tiny, int cpu, int gpu) const {
    const int side = pick(tiny, cpu, gpu);
    return {side, side, side};
  }

  static std::string name_of(point extent) {
    if (extent.x == extent.y && extent.x == extent.z) return to_string(extent.x);
    return to_string(extent.x) + "x" + to_string(extent.y) + (extent.z == 1 ? "" : "x" + to_string(extent.z));
  }

  void add_vectors(std::size_t n) {
    rows_.push_back({"triad " + to_string(n), [n] { return triad_workload(n); }});
    rows_.push_back({"dot " + to_string(n), [n] { return dot_workload(n); }});
    rows_.push_back({"expression " + to_string(n), [n] { return expression_workload(n); }});
  }

  void add_dense_matrix(std::size_t n) {
    rows_.push_back({"dgemv " + to_string(n), [n] { return gemv_workload(n); }});
  }

  void add_diffusion(point extent, stencil shape, unsigned work) {
    const int dimensions = extent.z == 1 ? 2 : 3;
    const int points = shape == stencil::star ? 2 * dimensions + 1 : (dimensions == 2 ? 9 : 27);
    add_matrix("diff" + to_string(points) + "_" + name_of(extent), work, diffusion, extent, shape);
  }

  void add_mesh(int side, std::size_t unknowns) {
    add_matrix("mesh" + to_string(unknowns) + "_" + to_string(side), products | plain_cg | preconditioned_cg,
               irregular_mesh, side, unknowns);
  }

  void add_tetrahedra(point extent, std::size_t unknowns, unsigned work) {
    add_matrix("tet" + to_string(unknowns) + "_" + name_of(extent), work, tetrahedral_mesh, extent, unknowns);
  }

  void add_power_law(std::size_t n, unsigned work) { add_matrix("powerlaw_" + to_string(n), work, power_law, n); }

  /// The matrix is `generate(arguments...)`, called when a row first needs it.
  template <class Generate, class... Arguments>
  void add_matrix(const std::string& name, unsigned work, Generate generate, Arguments... arguments) {
    const std::shared_future<csr_matrix> matrix = std::async(std::launch::deferred, generate, arguments...);
    const auto add = [&](const char* operation, auto make, auto... options) {
      rows_.push_back({operation + (" " + name), [=] { return make(matrix.get(), options...); }});
    };
    if ((work & products) != 0) {
      add("spmv", spmv_workload, precision::float64);
      if (options_.single_precision) add("sspmv", spmv_workload, precision::float32);
      if (options_.first_products) {
        add("spmv_first", first_products_workload, 1);
        add("spmv_first10", first_products_workload, 10);
      }
    }
    if ((work & square) != 0) add("spgemm", spgemm_workload);
    const auto add_solve = [&](unsigned flags, const char* operation, solver method, preconditioner kind) {
      if ((work & flags) != 0) add(operation, solve_workload, method, kind, options_.solves);
    };
    add_solve(plain_cg, "cg", solver::cg, preconditioner::none);
    add_solve(jacobi_cg, "cg+jacobi", solver::cg, preconditioner::jacobi);
    add_solve(mixed_cg, "mixed_cg", solver::mixed_cg, preconditioner::none);
    add_solve(general_solvers, "bicgstab", solver::bicgstab, preconditioner::none);
    add_solve(general_solvers, "gmres30", solver::gmres30, preconditioner::none);
    add_solve(preconditioned_cg, "cg+chow_patel", solver::cg, preconditioner::chow_patel);
    add_solve(preconditioned_cg, "cg+amg", solver::cg, preconditioner::amg);
    add_solve(general_solvers, "bicgstab+chow_patel", solver::bicgstab, preconditioner::chow_patel);
    add_solve(preconditioned_cg | general_solvers, "automatic", solver::automatic, preconditioner::none);
  }

  catalogue_options options_;
  std::vector<row> rows_;
};

}  // namespace

std::vector<row> list_rows(const catalogue_options& options) { return catalogue(options).rows(); }

}  // namespace bench
