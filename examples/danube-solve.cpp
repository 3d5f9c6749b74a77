// danube-solve: solves a sparse linear system from Matrix Market files. See docs/danube-solve.md.
#include <stdexcept>
#include <vector>

#include "danube/tools/matrix_generation.hpp"
#include "solve/run.hpp"

namespace solve {
namespace {

struct one_device {
  using reader = danube::io::market_reader;
  static constexpr program_traits traits{"danube-solve"};

  template <class T>
  struct system : linear_system<T> {
    system(const options& chosen, input_files<reader>& files) : linear_system<T>(chosen, files) {
      files.matrix ? files.matrix->read(this->A) : generate(chosen.grid_side);
      files.rhs ? files.rhs->read(this->b) : this->use_row_sums_as_b(this->rows);
    }

    void generate(unsigned side) try {
      danube::tools::generate_fdm_laplace(this->A, side, side, side);
    } catch (const std::length_error& error) {
      refuse("--size: $0", {error.what()});
    }
  };

  template <class Work>
  struct problem {
    danube::compressed_matrix<Work> A;
    danube::vector<Work> b;
    held_preconditioner<Work> M;

    template <class T>
    problem(const linear_system<T>& given, const options& chosen, report& /*result*/) : b(given.rows) {
      A.set(given.A.offsets.data(), given.A.columns.data(), converted<Work>(given.A.values).data(), given.rows,
            given.cols, given.A.values.size());
      danube::fast_copy(converted<Work>(given.b), b);
      M = on_device<Work>::make_preconditioner(A, chosen);
    }

    void solve(danube::vector<Work>& x, const attempt& call) const {
      call.result.is_automatic ? on_device<Work>::solve_automatically(A, b, x, call)
                               : on_device<Work>::solve(A, b, M, x, call);
    }

    const char* layout_name() const { return A.layout_name(); }
  };

  static danube::ocl::device device(const options& chosen) { return chosen_device(chosen); }

  template <class T>
  static std::vector<T> whole(std::vector<T> x) {
    return x;
  }
};

}  // namespace
}  // namespace solve

int main(int argc, char** argv) try { return solve::run(solve::one_device(), argc, argv); } catch (...) {
  return solve::report_failure(solve::one_device::traits.name);
}
