// Where the kernels of the batched factorisations keep a square matrix, and who works on it.
//
// A *staged* matrix lies in local memory, and its kernel is built for its size. A small one is also *in registers*,
// ROWS rows for each item of its team. Any other matrix is worked on in global memory, by one build for all sizes.
#pragma once

#include <cstddef>

#include "danube/batched/teams.hpp"

namespace danube::detail::batches {

// A kernel has the arguments A, a_at, count and size. Within EACH_SYSTEM, M(i, j) is an entry of the team's matrix.
// The last group may have teams without a system, which compute with any bits and store nothing.
inline constexpr program_source square_frame_source{R"cl(
enum { SUCCESS, SINGULAR, NOT_POSITIVE_DEFINITE, NOT_HERMITIAN, UNSTABLE, NON_FINITE_INPUT };
#define IS_LIVE (system < count)
#if STAGED
#define N a_LINES
#define SPACE local
#define SETTLE SYNC
#define M(i, j) matrix[(i) * f_LINE_STEP + (j)]
#define DECLARE_MATRICES local T staged[SYSTEMS * f_AREA] __attribute__((aligned(128)))
#define EACH_SYSTEM const long system = FIRST_SYSTEM + TEAM;
#define FETCH_MATRIX(factors) \
  local T* const matrix = staged + TEAM * f_AREA; \
  FETCH(a, staged, A + a_at, LIVE(count))
#define LOAD_MATRIX(factors) FETCH_MATRIX(factors) AWAIT_FETCHES; SYNC
#define STORE_MATRIX(factors) SYNC; STORE(f, factors, staged, LIVE(count))
#else
#define N size
#define SPACE global
#define SETTLE SYNC_GLOBAL
#define M(i, j) matrix[(long)(i) * N + (j)]
#define DECLARE_MATRICES
#define EACH_SYSTEM FOR_EACH_TILE(system, count)
#define FETCH_MATRIX(factors) global T* const matrix = factors + system * N * N;
#define LOAD_MATRIX(factors) \
  FETCH_MATRIX(factors) \
  global const T* const given = A + a_at + system * N * N; \
  if (by_columns) { \
    EACH_ROW_FROM(i, 0) EACH_COLUMN_FROM(j, 0) M(i, j) = given[(long)j * N + i]; \
  } else { \
    INDEPENDENT for (long e = ITEM; e < (long)N * N; e += GROUP) matrix[e] = given[e]; \
  } \
  SETTLE
#define STORE_MATRIX(factors) SETTLE
#endif

// A team shares the entries of a block with these two loops.
#define ACROSS (LANES < 32 ? LANES : 32)
#define EACH_ROW_FROM(i, first) for (int i = (first) + LANE / ACROSS; i < N; i += LANES / ACROSS)
#define EACH_COLUMN_FROM(j, first) INDEPENDENT for (int j = (first) + LANE % ACROSS; j < N; j += ACROSS)

// In registers, x[r] is row OWN_ROW(r), and a matrix that is stored by columns is staged as its transpose.
#if ROWS
#define OWN_ROW(r) ((r) * LANES + LANE)
#define EACH_HELD(r) UNROLL for (int r = 0; r < ROWS; ++r)
#define EACH_OWN_ROW(i) EACH_HELD(r) if (OWN_ROW(r) < N) for (int i = OWN_ROW(r), once = 1; once; once = 0)
#define EACH_INDEX(j) UNROLL for (int j = 0; j < N; ++j)
#define GIVEN(i, j) (TRANSPOSED ? M(j, i) : M(i, j))
// Declares row i of M from column `first` on, and reads it in whole units.
#define READ_ROW(row, i, first) \
  T row[f_LINE_STEP]; \
  EACH_INDEX(at) if (at % f_UNIT == 0 && at + f_UNIT > (first)) { \
    union { UNIT whole; T entry[f_UNIT]; } read = {*(local const UNIT*)&M(i, at)}; \
    UNROLL for (int e = 0; e < f_UNIT; ++e) row[at + e] = read.entry[e]; \
  }
#if f_UNIT == 1
#define UNIT T
#elif IS_DOUBLE
#define UNIT double2
#else
#define UNIT float4
#endif
#else
#define GIVEN(i, j) M(i, j)
#define EACH_OWN_ROW(i) EACH_LANE(i, 0, N)
#define EACH_INDEX(j) for (int j = 0; j < N; ++j)
#endif
)cl",
                                                    &team_source};

/// Row indices travel in 16 bits beside a pivot's magnitude.
inline constexpr std::size_t largest_square = 65535;

class square_frame {
 public:
  enum class work { elimination, substitution };

  /// The members of A are square and not empty.
  DANUBE_OUTLINE square_frame(const batch& A, work kind)
      : A_(A),
        device_(device_specific::profile_of(A.context())),
        given_(A, A.rows, A.rows, kind == work::elimination && (A.rows > 4 || A.rows % 2 == 0)),
        factors_(given_) {
    const std::size_t n = A.rows, bytes = size_of(A.type());
    factors_.packet = n % factors_.unit == 0 ? factors_.unit : 1;
    if (device_.is_cpu()) return;

    const bool is_nvidia = device_.nvidia_capability != 0;
    const std::size_t covering = std::size_t{1} << device_specific::covering_shift(n, device_.group_size);
    const bool fits_registers = n <= covering && n <= (is_nvidia ? 64U : 32U) && n * bytes <= (is_nvidia ? 512U : 256U);
    if (kind == work::substitution) {
      lanes_ = covering > 2 && n <= 16 ? covering / 2 : covering;
    } else if (fits_registers) {
      // Fewer lanes repeat less of the work on pivots, but each needs more registers.
      const std::size_t most_rows = smaller_of(4, (is_nvidia ? 256 : 128) / (n * bytes));
      lanes_ = covering;
      while (lanes_ > 1 && divide_up(n, lanes_ / 2) <= most_rows) lanes_ /= 2;
      rows_ = divide_up(n, lanes_);
    } else {
      lanes_ = device_.group_size;
    }

    const std::size_t each = bytes * (factors_.area + (kind == work::substitution ? 2 * (n | 1U) : 0));
    const auto fits = [&] { return each * systems() + room_bytes(device_, group_, 1) <= device_.local_bytes; };
    group_ = lanes_ > smallest_group(device_) ? lanes_ : smallest_group(device_);
    while (group_ > lanes_ && !fits()) group_ /= 2;
    is_staged_ = fits();
    if (kind == work::elimination && rows_ == 0 && A.by_columns) given_.transpose();
    if (is_staged_) return;
    rows_ = 0;
    if (kind == work::elimination) group_ = lanes_ = device_.group_size;
  }

  bool is_staged() const { return is_staged_; }

  std::size_t groups() const {
    if (is_staged_) return divide_up(A_.count, systems());
    return smaller_of(A_.count,
                      device_.is_cpu() ? device_.groups_for(A_.entries.extent.rows) : device_.resident_groups());
  }

  DANUBE_OUTLINE void launch(const program_source& program, const char* name,
                             std::initializer_list<backend::argument> arguments) const {
    kernel_build build(A_.context(), A_.type(), group_, lanes_, systems());
    build.define({{"STAGED", is_staged_}, {"ROWS", rows_}, {"TRANSPOSED", rows_ != 0 && A_.by_columns}});
    if (is_staged_) {
      given_.define(build, "a_");
      factors_.define(build, "f_");
    }
    build.launch(program, name, groups(), arguments);
  }

 private:
  std::size_t systems() const { return group_ / lanes_; }

  const batch& A_;
  profile device_;
  staged_block given_, factors_;
  std::size_t group_ = 1, lanes_ = 1, rows_ = 0;
  bool is_staged_ = false;
};

}  // namespace danube::detail::batches
