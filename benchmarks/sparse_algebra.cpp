// The times of the sparse formats and the sparse algebra, each also as a multiple of one product from the CSR arrays.
// Usage: bench_sparse_algebra [grid side, default 100]. Both matrices have the cube of that many rows.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "danube/danube.hpp"
#include "danube/tools/matrix_generation.hpp"
#include "danube/tools/timer.hpp"

namespace {

using namespace danube::linalg;
using csr = danube::compressed_matrix<double>;
using indices = danube::vector<unsigned>;
using numbers = danube::vector<double>;
using work = std::function<void()>;

double seconds_for_each(int runs, const work& run) {
  danube::backend::finish();
  const danube::tools::timer clock;
  for (int k = 0; k < runs; ++k) run();
  danube::backend::finish();
  return clock.get() / runs;
}

/// The best of three batches, after a run that builds the kernels; of slow work, a single run.
double seconds(const work& run) {
  seconds_for_each(1, run);
  const double estimate = seconds_for_each(1, run);
  if (estimate > 0.03) return estimate;
  const int runs = static_cast<int>(std::clamp(0.01 / estimate, 1.0, 50.0));
  return std::min({seconds_for_each(runs, run), seconds_for_each(runs, run), seconds_for_each(runs, run)});
}

template <class T>
danube::vector<T> uploaded(const std::vector<T>& host) {
  danube::vector<T> x;
  danube::copy(host, x);
  return x;
}

/// A full diagonal, and entries whose rows and columns both follow a power law, with the hubs scattered.
csr power_law(std::size_t size) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  const auto node = [&] {
    const auto rank = static_cast<std::size_t>(std::pow(uniform(random), 3) * static_cast<double>(size));
    return static_cast<unsigned>(rank * 2654435761U % size);
  };
  std::vector<unsigned> rows(8 * size);
  std::vector<unsigned> columns(8 * size);
  std::vector<double> values(8 * size);
  for (std::size_t k = 0; k < values.size(); ++k) {
    rows[k] = k < size ? static_cast<unsigned>(k) : node();
    columns[k] = k < size ? rows[k] : node();
    values[k] = k < size ? 1 : uniform(random) / static_cast<double>(size);
  }
  csr A;
  A.set_triplets(rows.data(), columns.data(), values.data(), size, size, values.size());
  return A;
}

class table {
 public:
  table(const char* name, const csr& A)
      : A_(A), x_(danube::scalar_vector<double>(A.size2(), 1)), y_(danube::zero_vector<double>(A.size1())) {
    csr unpacked = A;
    unpacked.handle();
    unit_ = seconds([&] { y_ = prod(unpacked, x_); });
    std::printf("\n%s: %zu rows, %zu entries\n%-44s %12s %10s\n", name, A.size1(), A.nnz(), "", "microseconds",
                "products");
    print("product, CSR arrays", unit_);
    A.pack();
    row(std::string("product, ") + A.layout_name(), [&] { y_ = prod(A_, x_); });
  }

  /// ELL is left out where it would be nearly all padding.
  void formats() {
    format<danube::coordinate_matrix<double>>("COO");
    format<danube::compressed_compressed_matrix<double>>("doubly compressed CSR");
    if (A_.shared_storage()->structure().longest_row * A_.size1() < 10 * A_.nnz()) {
      format<danube::ell_matrix<double>>("ELL");
    }
    format<danube::sliced_ell_matrix<double>>("sliced ELL");
    format<danube::hyb_matrix<double>>("HYB");
  }

  void algebra() {
    csr C;
    row("transpose", [&] { C = trans(A_); });
    const csr B = C;
    row("product with the transpose", [&] { y_ = prod(trans(A_), x_); });
    row("sum with another pattern", [&] { C = A_ + B; });
    row("multiple", [&] { C = 2 * A_; });
    row("multiple in place", [&] { C *= -1; });
    row("scaling on both sides", [&] { C = scale(x_, A_, x_); });
    row("diagonal", [&] { y_ = diag(A_); });
    std::vector<unsigned> order(A_.size1());
    std::iota(order.begin(), order.end(), 0U);
    std::shuffle(order.begin(), order.end(), std::mt19937(2));
    const indices new_index = uploaded(order);
    row("random symmetric permutation", [&] { C = permute(A_, new_index); });
  }

  void assembly() {
    const danube::host_csr<double> host = A_.to_host();
    std::vector<unsigned> rows;
    for (unsigned i = 0; i < host.rows; ++i) rows.resize(host.offsets[i + 1], i);
    const indices row_of = uploaded(rows);
    const indices column_of = uploaded(host.columns);
    const numbers values = uploaded(host.values);
    csr C;
    row("assembly", [&] { C = danube::assemble(row_of, column_of, values, host.rows, host.cols); });
    const danube::sparse_assembler<double> assembler(row_of, column_of, host.rows, host.cols);
    row("assembly of new values", [&] { C = assembler(values); });
    row("set_values from the device", [&] { C.set_values(values); });
  }

  template <class Layout>
  void dense_products(const std::string& layout) {
    for (const std::size_t width : {8U, 32U}) {
      const std::string dense = std::to_string(width) + " " + layout;
      const danube::matrix<double, Layout> B(A_.size2(), width);
      danube::matrix<double, Layout> C(A_.size1(), width);
      row("sparse times dense, " + dense, [&] { C = prod(A_, B); });
      const danube::matrix<double, Layout> D(width, A_.size1());
      danube::matrix<double, Layout> E(width, A_.size2());
      row("dense times sparse, " + dense, [&] { E = prod(D, A_); });
    }
  }

  /// On a corner of the matrix, since the whole would not fit.
  void dense_copies() {
    csr corner = A_;
    const std::size_t side = std::min<std::size_t>(A_.size1(), 3000);
    corner.resize(side, side);
    danube::matrix<double> dense(side, side);
    row("to dense, " + std::to_string(side) + " rows and columns", [&] { danube::copy(corner, dense); });
    row("from dense, the same", [&] { danube::copy(dense, corner); });
  }

  void triangular_solves() {
    row("lower solve", [&] { y_ = solve(A_, x_, lower_tag()); });
    row("upper solve", [&] { y_ = solve(A_, x_, upper_tag()); });
    row("first lower solve, with a copy of the matrix", [&] { y_ = solve(csr(A_), x_, lower_tag()); });
  }

 private:
  template <class Sparse>
  void format(const std::string& name) {
    Sparse B;
    row("CSR to " + name, [&] { danube::copy(A_, B); });
    csr back;
    row(name + " to CSR", [&] { danube::copy(B, back); });
    row("product, " + name, [&] { y_ = prod(B, x_); });
  }

  void print(const std::string& what, double time) const {
    std::printf("%-44s %12.1f %10.2f\n", what.c_str(), time * 1e6, time / unit_);
    std::fflush(stdout);
  }
  void row(const std::string& what, const work& run) const { print(what, seconds(run)); }

  const csr& A_;
  numbers x_, y_;
  double unit_ = 0;
};

void measure(const char* name, const csr& A) {
  table times(name, A);
  times.formats();
  times.algebra();
  times.assembly();
  times.dense_products<danube::row_major>("by rows");
  times.dense_products<danube::column_major>("by columns");
  times.dense_copies();
  times.triangular_solves();
}

}  // namespace

int main(int argc, char** argv) try {
  const long side = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 100;
  if (argc > 2 || side < 1 || side > 600) {
    std::fprintf(stderr, "usage: %s [grid side from 1 to 600]\n", argv[0]);
    return 2;
  }
  std::printf("%s, double\n", danube::ocl::current_device().name().c_str());
  const auto points = static_cast<std::size_t>(side);
  csr stencil;
  danube::tools::generate_fdm_laplace(stencil, points, points, points);
  measure("seven-point stencil", stencil);
  measure("power law", power_law(stencil.size1()));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
