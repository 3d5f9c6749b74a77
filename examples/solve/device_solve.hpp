// The solvers and preconditioners behind a plain interface, so that both programs share one compilation of them.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "options.hpp"
#include "progress.hpp"
#include "report.hpp"

namespace solve {

/// `values` in another precision; the same object if there is nothing to convert.
template <class To, class From>
decltype(auto) converted(const std::vector<From>& values) {
  if constexpr (std::is_same_v<To, From>) {
    return values;
  } else {
    std::vector<To> rounded(values.size());
    std::transform(values.begin(), values.end(), rounded.begin(), [](From value) { return static_cast<To>(value); });
    return rounded;
  }
}

/// What the solvers need of a matrix that is spread over processes.
template <class Work>
class spread_matrix {
 public:
  static constexpr bool is_distributed = true;

  virtual danube::scheduler::shape row_shape() const = 0;
  virtual danube::scheduler::shape column_shape() const = 0;
  virtual danube::detail::linear_map<Work> as_map() const = 0;
  virtual danube::detail::linear_map<Work> transposed_map() const = 0;

  /// The whole run is already raised on all processes if it fails on one.
  template <class Task>
  static auto together(const Task& task) {
    return task();
  }

 protected:
  ~spread_matrix() = default;
};

/// One call of a solver.
struct attempt {
  solver_settings settings;
  options& chosen;
  progress_line& progress;
  report& result;
};

template <class Work>
struct on_device {
  using matrix = danube::compressed_matrix<Work>;
  using vector = danube::vector<Work>;

  static held_preconditioner<Work> make_preconditioner(const matrix& A, const options& chosen);

  /// From x, if that is not empty.
  static void solve(const matrix& A, const vector& b, const held_preconditioner<Work>& M, vector& x,
                    const attempt& call);
  static void solve(const spread_matrix<Work>& A, const vector& b, const held_preconditioner<Work>& M, vector& x,
                    const attempt& call);

  /// From zero with the methods that the library picks, the last of which is noted as chosen.
  static void solve_automatically(const matrix& A, const vector& b, vector& x, const attempt& call);
};

extern template struct on_device<float>;
extern template struct on_device<double>;
extern template struct on_device<std::complex<float>>;
extern template struct on_device<std::complex<double>>;

}  // namespace solve
