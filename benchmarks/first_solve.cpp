// A ten-line CG program in ViennaCL's API. first_solve.sh times its compilation and its cold start.
#include <cstdio>
#include <viennacl/compressed_matrix.hpp>
#include <viennacl/linalg/cg.hpp>
#include <viennacl/tools/timer.hpp>
#include <viennacl/vector.hpp>

int main() {
  viennacl::tools::timer program, solve;
  program.start();
  const unsigned n = 100;
  std::vector<std::map<unsigned, double>> rows(n);
  for (unsigned i = 0; i < n; ++i) rows[i] = {{(i + n - 1) % n, -1}, {i, 2.5 + i % 7}, {(i + 1) % n, -1}};
  viennacl::compressed_matrix<double> a;
  viennacl::copy(rows, a);
  const viennacl::vector<double> b = viennacl::scalar_vector<double>(n, 1);
  const viennacl::linalg::cg_tag tag(1e-8);
  solve.start();
  const viennacl::vector<double> x = viennacl::linalg::solve(a, b, tag);
  viennacl::backend::finish();
  std::printf("first solve %.3f s, all of main %.3f s, %u iterations on %s\n", solve.get(), program.get(),
              static_cast<unsigned>(tag.iters()), viennacl::ocl::current_device().name().c_str());
  return tag.error() <= 1e-8 ? 0 : 1;
}
