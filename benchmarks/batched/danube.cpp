// danube, through its public interface.
#include <complex>
#include <memory>
#include <optional>

#include "batched/peer.hpp"
#include "danube/batched/batched.hpp"

namespace bench::batched {
namespace {

namespace db = danube::batched;
namespace la = danube::linalg;

template <class T>
using matrices = db::matrix_batch<T, danube::column_major>;

void wait() { danube::backend::finish(); }

template <class Batch, class... Sizes>
std::shared_ptr<Batch> repeated(const host_vector& entries, std::size_t count, Sizes... sizes) {
  auto members = std::make_shared<Batch>(count, sizes...);
  using real = danube::real_t<typename decltype(members->entries())::cpu_value_type>;
  const danube::backend::mem_handle memory = members->entries().handle();
  danube::backend::memory_write(memory, 0, entries.size() * sizeof(real), converted<real>(entries).data());
  repeat(entries.size() * sizeof(real), memory.raw_size(),
         [&](std::size_t to, std::size_t bytes) { danube::backend::memory_copy(memory, memory, 0, to, bytes); });
  return members;
}

template <class T>
outcome last_member(const db::dense_batch<T>& members, std::size_t iterations = 0) {
  const std::size_t bytes = members.size1() * members.size2() * sizeof(T);
  std::vector<danube::real_t<T>> parts(bytes / sizeof(danube::real_t<T>));
  danube::backend::memory_read(members.entries().handle(), (members.count() - 1) * bytes, bytes, parts.data());
  return {converted<double>(parts), iterations};
}

template <class T, class Factorization>
timed_work factorization(const work& shape, const operands& given) {
  const auto A = repeated<matrices<T>>(given.a, shape.count, shape.size, shape.size);
  const auto b = repeated<db::vector_batch<T>>(given.b, shape.count, shape.size);
  const auto factors = std::make_shared<std::optional<Factorization>>(*A);
  const auto fetch = [=] { return last_member((*factors)->best_effort(*b)); };
  if (shape.times_solve()) return {[=] { static_cast<void>((*factors)->best_effort(*b)); }, wait, fetch};
  return {[=] { factors->emplace(*A); }, wait, fetch};
}

template <class T>
timed_work dense(const work& shape, const operands& given) {
  if (shape.is_lu()) return factorization<T, db::lu_factorization<T>>(shape, given);
  if (shape.kind != job::gemm) return factorization<T, db::cholesky_factorization<T>>(shape, given);
  const auto A = repeated<matrices<T>>(given.a, shape.count, shape.size, shape.size),
             B = repeated<matrices<T>>(given.b, shape.count, shape.size, shape.size),
             C = std::make_shared<matrices<T>>(shape.count, shape.size, shape.size);
  return {[=] { db::gemm(1, *A, *B, 0, *C); }, wait, [=] { return last_member(*C); }};
}

template <class Tag>
timed_work sparse(const work& shape, const operands& given) {
  using vectors = db::vector_batch<double>;
  const csr_matrix& pattern = given.pattern;
  const auto A = std::make_shared<db::sparse_batch<double>>(
      pattern.offsets, pattern.columns, std::move(*repeated<vectors>(given.a, shape.count, pattern.nonzeros())));
  const auto b = repeated<vectors>(given.b, shape.count, pattern.size()), x = std::make_shared<vectors>();
  const auto tag = std::make_shared<Tag>(solver_tolerance, iteration_limit);
  return {[=] { *x = db::solve(*A, *b, *tag, la::jacobi_tag()); }, wait, [=] { return last_member(*x, tag->iters()); }};
}

// The values are on the device, and the matrix, the preconditioner and the solver's workspace are reused.
template <class Tag>
timed_work loop(const work& shape, const operands& given) {
  using vectors = db::vector_batch<double>;
  using matrix = danube::compressed_matrix<double>;
  const csr_matrix& pattern = given.pattern;
  const auto values = repeated<vectors>(given.a, shape.count, pattern.nonzeros()),
             b = repeated<vectors>(given.b, shape.count, pattern.size()), x = std::make_shared<vectors>(*b);
  const auto A = std::make_shared<matrix>();
  A->set(pattern.offsets.data(), pattern.columns.data(), given.a.data(), pattern.size(), pattern.size(),
         pattern.nonzeros());
  const auto M = std::make_shared<la::jacobi_precond<matrix>>(*A);
  const auto solver =
      std::make_shared<la::iterative_solver<danube::vector<double>, Tag>>(Tag(solver_tolerance, iteration_limit));
  const auto run = [=] {
    for (std::size_t k = 0; k < x->count(); ++k) {
      A->set_values((*values)[k]);
      M->update(*A);
      (*x)[k] = (*solver)(*A, (*b)[k], *M);
    }
  };
  return {run, wait, [=] { return last_member(*x, solver->tag().iters()); }};
}

}  // namespace

void start_danube(device_choice& device) {
  device = {danube::ocl::current_device().id(), danube::ocl::current_device().name()};
}

timed_work with_danube(const work& shape, const operands& given) {
  if (shape.kind == job::cg) return sparse<la::cg_tag>(shape, given);
  if (shape.kind == job::bicgstab) return sparse<la::bicgstab_tag>(shape, given);
  if (shape.type == 's') return dense<float>(shape, given);
  return shape.type == 'd' ? dense<double>(shape, given) : dense<std::complex<double>>(shape, given);
}

timed_work with_loop(const work& shape, const operands& given) {
  return shape.kind == job::cg ? loop<la::cg_tag>(shape, given) : loop<la::bicgstab_tag>(shape, given);
}

}  // namespace bench::batched
