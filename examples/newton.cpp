// Newton's method for Bratu's problem, -u'' = exp(u) with u = 0 at both ends. No matrix is stored: a kernel of our own
// applies the second difference, and the Jacobian is an operator.
#include <cmath>
#include <cstddef>
#include <danube/danube.hpp>
#include <iostream>

namespace {

using namespace danube;
using namespace danube::linalg;

constexpr std::size_t size = 199;
constexpr double h = 1.0 / (size + 1);

constexpr const char* stencil_source = R"(
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  kernel void second_difference(global const double* x, global double* y, uint size) {
    for (size_t i = get_global_id(0); i < size; i += get_global_size(0))
      y[i] = 2 * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < size ? x[i + 1] : 0);
  })";

struct jacobian {
  ocl::kernel& stencil;
  const vector<double>& u;

  static std::size_t size1() { return size; }

  void apply(const vector_base<double>& x, vector_base<double>& y) const {
    ocl::enqueue(stencil(x, y, cl_uint{size}));
    y -= h * h * element_prod(element_exp(u), x);
  }
};

}  // namespace

int main() {
  if (!ocl::current_device().double_support()) return 77;  // skipped

  ocl::kernel& stencil = ocl::current_context().add_program(stencil_source, "bratu").get_kernel("second_difference");
  vector<double> u(size), residual(size);
  for (int step = 0; step < 10; ++step) {
    ocl::enqueue(stencil(u, residual, cl_uint{size}));
    residual -= h * h * element_exp(u);
    const double misfit = norm_2(residual);
    std::cout << "step " << step << ": residual " << misfit << '\n';
    if (misfit < 1e-13) break;
    const cg_tag tag(1e-6, 1000);
    u -= linalg::solve(jacobian{stencil, u}, residual, tag);
    if (!tag.converged()) return 1;
  }

  // The exact solution has u(1/2) = 2 log cosh(t / 4), where t = sqrt(2) cosh(t / 4).
  double t = 0;
  for (int turn = 0; turn < 50; ++turn) t = std::sqrt(2.0) * std::cosh(t / 4);
  const double middle = u[size / 2], exact = 2 * std::log(std::cosh(t / 4));
  std::cout << "u(1/2) = " << middle << ", exactly " << exact << '\n';
  return std::abs(middle - exact) < h * h ? 0 : 1;
}
