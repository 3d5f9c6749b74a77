// What the batched LU and Cholesky factorisations share: the status of each system, and solving with the factors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <vector>

#include "danube/batched/dense_batch.hpp"
#include "danube/batched/failure.hpp"
#include "danube/batched/square_frame.hpp"
#include "danube/factorizations/inspection.hpp"

namespace danube {
namespace batched {

/// In the order of the kernels' enumeration.
enum class factor_status : std::uint8_t {
  success,
  singular,               ///< A pivot is zero or lost in rounding.
  not_positive_definite,  ///< A pivot is negative or lost in rounding.
  not_hermitian,
  unstable,  ///< U has grown too much to give accurate solutions, or has overflowed.
  non_finite_input,
};

constexpr const char* to_string(factor_status status) {
  constexpr const char* names[] = {"success",       "singular", "not positive definite",
                                   "not Hermitian", "unstable", "non-finite input"};
  return names[static_cast<int>(status)];
}

}  // namespace batched

namespace detail::batches {

// With an `order` of rows the matrix is L and U, and without one the transpose of Cholesky's L. X may be B.
inline constexpr program_source substitution_source{R"cl(
KERNEL batched_substitution(global T* A, long a_at, long count, int size, global const ushort* order,
                            global const uchar* statuses, global const T* B, window b, global T* X, window x,
                            global T* workspace, int is_lu) {
  DECLARE_MATRICES;
#if STAGED
  local T vectors[SYSTEMS][2 * N + 1];
  local T* const first = vectors[TEAM];
#else
  global T* const first = workspace + GROUP_ID * 2 * N;
#endif
  SPACE T* const second = first + N;
  EACH_SYSTEM {
    FETCH_MATRIX(A)
    const long start = system * N * b.cols;
    const bool has_failed = IS_LIVE && statuses[system] != SUCCESS;
    ROLLED for (long c = 0; c < b.cols; ++c) {
      if (IS_LIVE) EACH_LANE(i, 0, N) first[i] = ENTRY((B + start), b, is_lu ? order[system * N + i] : i, c);
      AWAIT_FETCHES;
      SYNC_GLOBAL;
      ROLLED for (int k = 0; k < N; ++k) {
        const T known = is_lu ? first[k] : divided(first[k], divisor_of(M(k, k)));
        if (LANE == 0) second[k] = known;
        ROLLED EACH_LANE(i, k + 1, N) first[i] = minus_product(first[i], *(is_lu ? &M(i, k) : &M(k, i)), known);
        SETTLE;
      }
      ROLLED for (int k = N - 1; k >= 0; --k) {
        const T known = divided(second[k], divisor_of(M(k, k)));
        if (LANE == 0) first[k] = known;
        ROLLED EACH_LANE(i, 0, k) second[i] = minus_product(second[i], is_lu ? M(i, k) : conjugated(M(i, k)), known);
        SETTLE;
      }
      if (IS_LIVE) EACH_LANE(i, 0, N) ENTRY((X + start), x, i, c) = has_failed ? (T)(NAN) : first[i];
    }
  }
})cl",
                                                    &square_frame_source};

/// The factors of a batch, in memory of their own that never changes.
class stored_factors {
 public:
  batch entries;
  backend::mem_handle order;  ///< Of LU: for each row of the factors, its row in the matrix, in 16 bits.

  /// Queues a kernel that factorises A, and does not wait for it. `option` is the kernel's own.
  DANUBE_OUTLINE stored_factors(const program_source& program, const char* name, const batch& A, bool is_lu,
                                const std::optional<double>& tolerance, cl_int option)
      : entries(allocate_batch(A.type(), A.count, checked_size(A), A.rows, !is_lu, A.context())),
        order(backend::allocate(is_lu ? 2 * A.count * A.rows : 0, A.context())),
        is_lu_(is_lu),
        statuses_(backend::allocate(A.rows == 0 ? 0 : A.count, A.context())) {
    const device_specific::coefficient lost(real_type(A.type()), chosen_tolerance(tolerance, 4, A.type()));
    if (entries.entries.extent.empty()) return;
    square_frame(A, square_frame::work::elimination)
        .launch(program, name,
                {A.entries.memory, as_long(A.entries.at.offset), as_long(A.count), static_cast<cl_int>(A.rows),
                 cl_int{A.by_columns}, entries.entries.memory, order, statuses_,
                 backend::argument(lost.bytes, size_of(real_type(A.type()))), option});
  }

  /// The first call waits for the device.
  DANUBE_OUTLINE const std::vector<batched::factor_status>& statuses() const {
    const std::lock_guard<std::mutex> guard(mutex_);
    if (known_.size() != entries.count) {
      std::vector<batched::factor_status> read(entries.count);
      backend::memory_read(statuses_, 0, statuses_.raw_size(), read.data());
      // Equal neighbours throughout mean that all are as the first.
      has_failures_ =
          read[0] != batched::factor_status::success || std::memcmp(read.data(), read.data() + 1, read.size() - 1) != 0;
      known_.swap(read);
    }
    return known_;
  }

  DANUBE_OUTLINE std::vector<std::size_t> failures() const {
    const std::vector<batched::factor_status>& all = statuses();
    std::vector<std::size_t> failed;
    for (std::size_t i = 0; has_failures_ && i < all.size(); ++i) {
      if (all[i] != batched::factor_status::success) failed.push_back(i);
    }
    return failed;
  }

  DANUBE_COLD void require_success() const {
    const std::vector<std::size_t> failed = failures();
    if (!failed.empty()) throw batched::batch_failure(failed, entries.count, to_string(known_[failed[0]]));
  }

  DANUBE_COLD void require_right_sides(const batch& B) const {
    require_members("a solve with a batch", B, entries.count, entries.rows, entries.context());
  }

  /// X is B, or has its shape and other memory.
  DANUBE_OUTLINE void substitute(const batch& B, const batch& X) const {
    if (B.entries.extent.empty()) return;
    const square_frame frame(entries, square_frame::work::substitution);
    const backend::mem_handle workspace = backend::allocate(
        frame.is_staged() ? 0 : frame.groups() * 2 * B.rows * size_of(B.type()), entries.context().opencl_context());
    frame.launch(substitution_source, "batched_substitution",
                 {entries.entries.memory, as_long(0), as_long(B.count), static_cast<cl_int>(B.rows), order, statuses_,
                  B.entries.memory, kernel_window(B.member(0)), X.entries.memory, kernel_window(X.member(0)), workspace,
                  cl_int{is_lu_}});
  }

  DANUBE_COLD batch solutions(const batch& B) const {
    require_right_sides(B);
    batch X = allocate_batch(B.type(), B.count, B.rows, B.cols, B.by_columns, B.context());
    substitute(B, X);
    return X;
  }

 private:
  DANUBE_COLD static std::size_t checked_size(const batch& A) {
    if (A.rows != A.cols)
      fail<std::invalid_argument>("a batch to be factorised must be square, not $0 x $1", {A.rows, A.cols});
    if (A.rows > largest_square)
      fail<std::length_error>("a batch to be factorised can have $0 rows, not $1", {largest_square, A.rows});
    return A.rows;
  }

  bool is_lu_;
  backend::mem_handle statuses_;
  mutable std::mutex mutex_;
  mutable std::vector<batched::factor_status> known_;
  mutable bool has_failures_ = false;
};

}  // namespace detail::batches

DANUBE_COLD_BEGIN
namespace batched {

/// Copies share the factors. Making one does not wait for the device; the first look at a status does. A right side is
/// a `vector_batch` or a `matrix_batch`, and its solution has its type.
template <class T>
class factorization {
  template <class Batch>
  using require_batch = danube::detail::require<std::is_base_of_v<dense_batch<T>, Batch>>;

 public:
  factorization(const factorization&) = default;
  factorization& operator=(const factorization&) = default;
  ~factorization() = default;

  std::size_t count() const { return factors_->entries.count; }
  std::size_t size() const { return factors_->entries.rows; }

  factor_status status(std::size_t system) const {
    danube::detail::require_index("system", system, count());
    return factors_->statuses()[system];
  }
  /// The systems whose status is not `success`, ascending.
  std::vector<std::size_t> failures() const { return factors_->failures(); }

  /// Throws `batch_failure` if any system has failed.
  template <class Batch, require_batch<Batch> = 0>
  Batch solve(const Batch& B) const {
    Batch X = best_effort(B);
    factors_->require_success();
    return X;
  }

  /// As `solve`. If it throws, B is as it was.
  void inplace_solve(dense_batch<T>& B) const {
    factors_->require_right_sides(B.as_batch());
    factors_->require_success();
    factors_->substitute(B.as_batch(), B.as_batch());
  }

  /// The solutions of the systems that have failed are all NaN. It does not wait for the device.
  template <class Batch, require_batch<Batch> = 0>
  [[nodiscard]] Batch best_effort(const Batch& B) const {
    return Batch(factors_->solutions(B.as_batch()));
  }

 protected:
  factorization(const device_specific::program_source& program, const char* name, const dense_batch<T>& A, bool is_lu,
                const std::optional<double>& tolerance, cl_int option)
      : factors_(std::make_shared<const danube::detail::batches::stored_factors>(program, name, A.as_batch(), is_lu,
                                                                                 tolerance, option)) {}

  std::shared_ptr<const danube::detail::batches::stored_factors> factors_;
};

}  // namespace batched
DANUBE_COLD_END
}  // namespace danube
