// CG and BiCGStab on a batch of sparse systems, all solved in one launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "danube/batched/failure.hpp"
#include "danube/batched/krylov_source.hpp"
#include "danube/batched/sparse_batch.hpp"
#include "danube/preconditioners/jacobi.hpp"
#include "danube/solvers/bicgstab.hpp"
#include "danube/solvers/cg.hpp"

namespace danube {
namespace detail::batches {

struct krylov_settings {
  const linalg::solver_tag& tag;
  bool is_cg;
  std::size_t restart;
  cl_int jacobi;  ///< 0 without, and negative with magnitudes.

  std::size_t vectors() const { return (is_cg ? 4U : 7U) + (jacobi != 0 ? 1U : 0U); }
};

inline cl_int jacobi_of(const linalg::no_precond& /*none*/) { return 0; }
inline cl_int jacobi_of(const linalg::jacobi_tag& tag) { return tag.takes_magnitudes ? -1 : 1; }
inline krylov_settings settings_of(const linalg::cg_tag& tag, cl_int jacobi) { return {tag, true, SIZE_MAX, jacobi}; }
inline krylov_settings settings_of(const linalg::bicgstab_tag& tag, cl_int jacobi) {
  return {tag, false, tag.max_iterations_before_restart(), jacobi};
}

/// Rounds up to a multiple of 512 with about four binary digits, so that systems of similar sizes share a kernel.
constexpr std::size_t rounded_room(std::size_t entries) {
  std::size_t unit = 512;
  while (entries > 16 * unit) unit *= 2;
  return (entries / unit + 1) * unit;
}

/// Chooses the size of a group, and what it keeps in local memory.
struct krylov_frame {
  std::size_t group = 1, groups, vector_room = 0, matrix_room = 0, row_room = 0;

  DANUBE_COLD krylov_frame(const profile& device, const csr_arrays& pattern, const batch& b, std::size_t vectors)
      : groups(smaller_of(b.count, device.resident_groups())) {
    if (device.is_cpu()) return;
    const bool is_nvidia = device.nvidia_capability != 0;
    const std::size_t most = is_nvidia ? smaller_of(512, device.largest_group) : smaller_of(128, device.group_size);
    group = std::size_t{1} << device_specific::covering_shift(divide_up(pattern.rows, 4), most);
    if (group < smallest_group(device)) group = smallest_group(device);
    const std::size_t bytes = size_of(b.type()), held = rounded_room(vectors * pattern.rows);
    const std::size_t used = room_bytes(device, group, 7) + bytes * held;
    if (used > device.local_bytes) return;
    vector_room = held;
    groups = b.count;
    const std::size_t entries = rounded_room(pattern.nnz), rows = rounded_room(pattern.rows);
    if (entries > UINT16_MAX || used + (bytes + 2) * entries + 2 * rows > device.local_bytes) return;
    matrix_room = entries;
    row_room = rows;
  }
};

/// Queues the solves, and returns the buffer of their outcomes, each `outcome_bytes` long. x is not empty.
DANUBE_COLD backend::mem_handle launch_krylov(const csr_arrays& pattern, const batch& values, const batch& b,
                                              const batch& x, const krylov_settings& settings,
                                              std::size_t outcome_bytes) {
  const context ctx = pattern.context().opencl_context();
  const krylov_frame frame(device_specific::profile_of(ctx), pattern, b, settings.vectors());
  const batch workspace =
      allocate_batch(b.type(), frame.groups, b.rows, frame.vector_room != 0 ? 1 : 1 + settings.vectors(), true, ctx);
  backend::mem_handle outcomes = backend::allocate(b.count * outcome_bytes, ctx);
  const element_type real = real_type(b.type());
  const device_specific::coefficient relative(real, settings.tag.tolerance()),
      absolute(real, settings.tag.abs_tolerance());
  const auto clamped = [](std::size_t count) { return static_cast<cl_uint>(smaller_of(count, INT32_MAX)); };

  kernel_build build(ctx, b.type(), frame.group, frame.group, 1);
  build.define({{"IS_CG", settings.is_cg},
                {"VECTOR_ROOM", frame.vector_room},
                {"MATRIX_ROOM", frame.matrix_room},
                {"ROW_ROOM", frame.row_room}});
  build.launch(krylov_source, "batched_krylov", frame.groups,
               {pattern.offsets, pattern.columns, static_cast<cl_int>(b.rows), values.entries.memory,
                as_long(values.entries.at.offset), b.entries.memory, as_long(b.entries.at.offset), x.entries.memory,
                as_long(x.entries.at.offset), as_long(b.count), workspace.entries.memory,
                static_cast<cl_int>(settings.vectors()), outcomes, backend::argument(relative.bytes, size_of(real)),
                backend::argument(absolute.bytes, size_of(real)), clamped(settings.tag.max_iterations()),
                clamped(settings.restart), settings.jacobi});
  return outcomes;
}

template <class Real>
std::vector<linalg::solver_outcome> iterate(const csr_arrays& pattern, const batch& values, const batch& b,
                                            const batch& x, const krylov_settings& settings) {
  struct kernel_outcome {
    Real error;
    cl_uint iterations, status;
  };
  for (const batch* operand : {&b, &x})
    require_members("a solve with a sparse batch", *operand, values.count, pattern.rows, pattern.context());
  std::vector<linalg::solver_outcome> outcomes(b.count, {linalg::solver_status::converged, 0, 0});
  if (!b.entries.extent.empty()) {
    std::vector<kernel_outcome> read(b.count);
    backend::memory_read(launch_krylov(pattern, values.apart_from(x), b.apart_from(x), x, settings, sizeof read[0]), 0,
                         b.count * sizeof read[0], read.data());
    for (std::size_t i = 0; i < b.count; ++i)
      outcomes[i] = {static_cast<linalg::solver_status>(read[i].status), read[i].iterations, read[i].error};
  }
  settings.tag.report(outcomes.data(), outcomes.size());
  return outcomes;
}

DANUBE_COLD void require_convergence(const std::vector<linalg::solver_outcome>& outcomes) {
  std::vector<std::size_t> failed;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i].converged()) failed.push_back(i);
  }
  if (!failed.empty()) throw batched::batch_failure(failed, outcomes.size(), to_string(outcomes[failed[0]].status));
}

template <class Tag>
using require_solver_tag = require<std::is_base_of_v<linalg::solver_tag, Tag>>;

}  // namespace detail::batches

DANUBE_COLD_BEGIN
namespace batched {

/// Improves the guesses in x, and returns each system's outcome. A system that fails gets its best iterate, or zeros if
/// its input is not finite. The tag is a `cg_tag` or a `bicgstab_tag`; M is `jacobi_tag()` if there is one.
template <class T, class Tag, class Preconditioner = linalg::no_precond>
[[nodiscard]] std::vector<linalg::solver_outcome> best_effort(const sparse_batch<T>& A, const vector_batch<T>& b,
                                                              vector_batch<T>& x, const Tag& tag,
                                                              const Preconditioner& M = {}) {
  namespace batches = danube::detail::batches;
  static_assert(std::is_same_v<Tag, linalg::cg_tag> || std::is_same_v<Tag, linalg::bicgstab_tag>,
                "a sparse batch is solved with a cg_tag or a bicgstab_tag");
  tag.report(linalg::solver_status::not_run, 0, 0);
  return batches::iterate<real_t<T>>(A.pattern(), A.values().as_batch(), b.as_batch(), x.as_batch(),
                                     batches::settings_of(tag, batches::jacobi_of(M)));
}

/// Solves from the guesses. Throws `batch_failure` unless every system converges.
template <class T, class Tag, class Preconditioner = linalg::no_precond,
          danube::detail::batches::require_solver_tag<Tag> = 0>
vector_batch<T> solve(const sparse_batch<T>& A, const vector_batch<T>& b, const vector_batch<T>& guess, const Tag& tag,
                      const Preconditioner& M = {}) {
  vector_batch<T> x(guess);
  danube::detail::batches::require_convergence(best_effort(A, b, x, tag, M));
  return x;
}

/// Solves from zero. Throws `batch_failure` unless every system converges.
template <class T, class Tag, class Preconditioner = linalg::no_precond,
          danube::detail::batches::require_solver_tag<Tag> = 0>
vector_batch<T> solve(const sparse_batch<T>& A, const vector_batch<T>& b, const Tag& tag,
                      const Preconditioner& M = {}) {
  vector_batch<T> x(b.count(), b.size(), b.context());
  danube::detail::batches::require_convergence(best_effort(A, b, x, tag, M));
  return x;
}

}  // namespace batched
DANUBE_COLD_END
}  // namespace danube
