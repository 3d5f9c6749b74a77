// Iteration counts of danube's solvers beside Eigen's, as a Markdown table. Usage: bench_iteration_counts A.mtx...
//
// Each system has b = A times ones and must reach a residual of 1e-8, recomputed here. Counts depend on rounding, so
// each is the median and the range of several runs, in which the last bits of b differ.
#include <Eigen/Sparse>
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <exception>
#include <filesystem>
#include <functional>
#include <iostream>
#include <limits>
#include <stdexcept>
#include <string>
#include <unsupported/Eigen/IterativeSolvers>
#include <utility>
#include <vector>

#include "danube/danube.hpp"
#include "danube/io/matrix_market.hpp"
#include "problems/noise.hpp"

namespace {

namespace linalg = danube::linalg;

constexpr double tolerance = 1e-8;
constexpr std::size_t limit = 10000, failed = limit + 1, runs = 25, restart = 30;

/// The sorted counts of one library.
struct counts {
  std::vector<std::size_t> all;

  /// `solve(run)` gives a count, or `failed`. Gives up if the first few runs all fail.
  explicit counts(const std::function<std::size_t(std::size_t)>& solve) {
    const auto is_hopeless = [&] { return all.size() == 4 && *std::min_element(all.begin(), all.end()) == failed; };
    while (all.size() < runs && !is_hopeless()) all.push_back(solve(all.size()));
    std::sort(all.begin(), all.end());
  }

  std::size_t median() const { return all[all.size() / 2]; }

  std::string text() const {
    const auto word = [](std::size_t count) { return count == failed ? "fails" : std::to_string(count); };
    return word(median()) + (all.front() == all.back() ? "" : " (" + word(all.front()) + "–" + word(all.back()) + ")");
  }
};

template <class T>
class comparison {
  using matrix = Eigen::SparseMatrix<T, Eigen::RowMajor>;
  using vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  static constexpr int whole = Eigen::Lower | Eigen::Upper;

 public:
  comparison(std::string name, const danube::host_csr<T>& host) : name_(std::move(name)) {
    device_.set(host);
    const std::vector<int> offsets(host.offsets.begin(), host.offsets.end());
    const std::vector<int> columns(host.columns.begin(), host.columns.end());
    a_ = Eigen::Map<const matrix>(Eigen::Index(host.rows), Eigen::Index(host.cols), offsets.back(), offsets.data(),
                                  columns.data(), host.values.data());
  }

  void print() const {
    if (a_.rows() != a_.cols()) {
      return print_row("LSQR", linalg::lsqr_tag(tolerance, limit), linalg::no_precond(),
                       eigen<Eigen::LeastSquaresConjugateGradient<matrix, divider>>(vector::Ones(a_.cols())));
    }
    print_square("", vector::Ones(a_.rows()), linalg::no_precond());
    const vector d = a_.diagonal();
    if ((d.array() != T(0)).all()) print_square(" + Jacobi", d, linalg::jacobi_precond(device_));
  }

 private:
  /// Eigen's solvers count in different ways, and BiCGStab forgets its count at a restart. So their preconditioner does
  /// the counting.
  struct divider : Eigen::IdentityPreconditioner {
    vector diagonal;
    mutable std::size_t calls = 0;

    vector solve(const vector& r) const { return ++calls, r.cwiseQuotient(diagonal); }
  };

  struct attempt {
    vector x;
    std::size_t iterations;
    bool claims_success;
  };
  using peer = std::function<attempt(const vector& b, double goal)>;

  /// M divides by d.
  template <class Preconditioner>
  void print_square(const std::string& suffix, const vector& d, const Preconditioner& M) const {
    if (matrix(a_ - matrix(a_.adjoint())).norm() == 0) {
      const bool looks_definite = (vector(a_.diagonal()).real().array() > 0).all();
      if (looks_definite) {
        print_row("CG" + suffix, linalg::cg_tag(tolerance, limit), M,
                  eigen<Eigen::ConjugateGradient<matrix, whole, divider>>(d));
      }
      if constexpr (!danube::is_complex_v<T>) {  // Eigen's MINRES is real
        if ((d.array() > 0).all()) {
          print_row("MINRES" + suffix, linalg::minres_tag(tolerance, limit), M,
                    eigen<Eigen::MINRES<matrix, whole, divider>>(d, 1, 1));
        }
      }
      if (looks_definite) return;
    }
    print_row("BiCGStab" + suffix, linalg::bicgstab_tag(tolerance, limit, limit), M,
              eigen<Eigen::BiCGSTAB<matrix, divider>>(d, 2));
    print_row("GMRES(30)" + suffix, linalg::gmres_tag(tolerance, limit, restart), M, eigen_gmres(d));
    // Both libraries have four shadow vectors by default.
    print_row("IDR(4)" + suffix, linalg::idr_tag(tolerance, limit), M, eigen<Eigen::IDRS<matrix, divider>>(d));
  }

  template <class Solver>
  peer eigen(const vector& d, std::size_t calls_per_iteration = 1, std::size_t first_calls = 0) const {
    return [=](const vector& b, double goal) {
      Solver solver(a_);
      solver.setTolerance(goal).setMaxIterations(limit).preconditioner().diagonal = d;
      const vector x = solver.solve(b);
      return attempt{x, (solver.preconditioner().calls - first_calls) / calls_per_iteration,
                     solver.info() == Eigen::Success};
    };
  }

  /// On A with its columns divided by d, as in danube. A preconditioner would divide the rows.
  peer eigen_gmres(const vector& d) const {
    return [scaled = matrix(a_ * d.cwiseInverse().asDiagonal()), d](const vector& b, double goal) {
      Eigen::GMRES<matrix, Eigen::IdentityPreconditioner> solver(scaled);
      solver.setTolerance(goal).setMaxIterations(limit).set_restart(restart);
      const vector x = solver.solve(b);
      return attempt{x.cwiseQuotient(d), static_cast<std::size_t>(solver.iterations()),
                     solver.info() == Eigen::Success};
    };
  }

  vector right_side(std::size_t run) const {
    vector b = a_ * vector::Ones(a_.cols());
    for (Eigen::Index i = 0; run > 0 && i < b.size(); ++i) {
      const double wobble = bench::noise((run << 32) + static_cast<std::size_t>(i)) - 0.5;
      b[i] *= 1 + 4 * std::numeric_limits<double>::epsilon() * wobble;
    }
    return b;
  }

  bool is_solution(const vector& x, const vector& b) const { return (b - a_ * x).norm() <= tolerance * b.norm(); }

  template <class Tag, class Preconditioner>
  void print_row(const std::string& method, const Tag& tag, const Preconditioner& M, const peer& other) const {
    const counts ours([&](std::size_t run) {
      const vector b = right_side(run);
      std::vector<T> x = linalg::solve(device_, std::vector<T>(b.begin(), b.end()), tag, M);
      return is_solution(vector::Map(x.data(), a_.cols()), b) ? tag.iters() : failed;
    });
    // A peer that stops too early, going by the true residual, starts again with a lower goal.
    const counts theirs([&](std::size_t run) {
      const vector b = right_side(run);
      for (int halvings = 0; halvings < 20; ++halvings) {
        const attempt result = other(b, std::ldexp(tolerance, -halvings));
        if (is_solution(result.x, b)) return std::min(result.iterations, failed);
        if (!result.claims_success) break;
      }
      return failed;
    });
    std::cout << "| " << name_ << " | " << method << " | " << ours.text() << " | " << theirs.text() << " | ";
    if (ours.median() != failed && theirs.median() != failed)
      std::cout << static_cast<double>(ours.median()) / static_cast<double>(theirs.median());
    else if (ours.median() == failed)
      std::cout << "(" << linalg::to_string(tag.status()) << ")";
    std::cout << " |" << std::endl;
  }

  std::string name_;
  danube::compressed_matrix<T> device_;
  matrix a_;
};

template <class T>
void compare(const std::filesystem::path& path, danube::io::market_reader& file) {
  danube::host_csr<T> host;
  file.read(host);
  comparison<T>(path.stem().string(), host).print();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("give one or more Matrix Market files");
  std::cout.precision(2);
  std::cout << std::fixed << "| Matrix | Method | danube | Eigen | Ratio |\n|---|---|---|---|---|\n";
  for (int i = 1; i < argc; ++i) {
    danube::io::market_reader file(argv[i]);
    if (file.header().field == danube::io::market_field::complex)
      compare<std::complex<double>>(argv[i], file);
    else
      compare<double>(argv[i], file);
  }
} catch (const std::exception& error) {
  std::cerr << "bench_iteration_counts: " << error.what() << '\n';
  return 2;
}
