// The one compilation of all solvers and preconditioners.
#include "device_solve.hpp"

#include "danube/automatic/solve.hpp"

namespace solve {
namespace {

template <class Tag, class Matrix, class Work>
void run_solver(const Tag& tag, const Matrix& A, const danube::vector<Work>& b, const held_preconditioner<Work>& M,
                danube::vector<Work>& x, const attempt& call) {
  linalg::iterative_solver<danube::vector<Work>, Tag> solver(tag);
  solver.set_progress(progress_line::on_iteration, &call.progress);
  solver.keep_history(!call.chosen.plot.empty());
  solver.set_initial_guess(x);
  x = solver(A, b, M.map);
  call.result.add_attempt(solver.tag().status(), solver.tag().iters(), solver.history());
}

template <class Matrix, class Work>
void run_chosen_solver(const Matrix& A, const danube::vector<Work>& b, const held_preconditioner<Work>& M,
                       danube::vector<Work>& x, const attempt& call) {
  precisions::select(call.chosen.precision, [&](auto precision) {
    using chosen_precision = decltype(precision);
    if constexpr (std::is_same_v<typename chosen_precision::real, danube::real_t<Work>>) {
      solvers::select(call.chosen.solver, [&](auto solver) {
        run_solver(make_tag<decltype(solver), chosen_precision>(call.settings), A, b, M, x, call);
      });
    }
  });
}

}  // namespace

template <class Work>
held_preconditioner<Work> on_device<Work>::make_preconditioner(const matrix& A, const options& chosen) try {
  held_preconditioner<Work> M;
  preconditioners::select(chosen.preconditioner,
                          [&](auto choice) { M = choice.make(A, choice.tag(chosen.for_preconditioner())); });
  return M;
} catch (const danube::zero_on_diagonal_exception& error) {
  refuse("$0 does not apply: $1", {chosen.preconditioner, error.what()});
}

template <class Work>
void on_device<Work>::solve(const matrix& A, const vector& b, const held_preconditioner<Work>& M, vector& x,
                            const attempt& call) {
  run_chosen_solver(A, b, M, x, call);
}

template <class Work>
void on_device<Work>::solve(const spread_matrix<Work>& A, const vector& b, const held_preconditioner<Work>& M,
                            vector& x, const attempt& call) {
  run_chosen_solver(A, b, M, x, call);
}

template <class Work>
void on_device<Work>::solve_automatically(const matrix& A, const vector& b, vector& x, const attempt& call) {
  linalg::automatic_solver<Work> solver(A, {call.settings.tolerance, call.settings.max_iterations});
  solver.set_progress(progress_line::on_iteration, &call.progress);
  solver.keep_history(!call.chosen.plot.empty());
  x = solver.best_effort(b);
  const linalg::solve_report& outcome = solver.report();
  call.result.add_attempt(outcome.status, outcome.iterations, solver.history());
  call.result.reasons = to_string(outcome);
  call.chosen.solver = outcome.attempts.back().solver;
  call.chosen.preconditioner = outcome.attempts.back().preconditioner;
}

template struct on_device<float>;
template struct on_device<double>;
template struct on_device<std::complex<float>>;
template struct on_device<std::complex<double>>;

}  // namespace solve
