// A growing set of orthonormal vectors, as in the Arnoldi and Lanczos processes.
//
// A new vector is orthogonalised in two passes over the basis, as by classical Gram-Schmidt, yet as accurately as by
// repeating that: the first pass also finds a column of the Gram matrix G, and the coefficients c are corrected to
// (2 I - G) c. After K. Swirydowicz et al., "Low synchronization Gram-Schmidt and GMRES algorithms" (2021).
#pragma once

#include <cstddef>

#include "danube/dense/vector.hpp"
#include "danube/scheduler/row_loop.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

inline constexpr device_specific::program_source projection_kernels{R"cl(
#define BATCH 8
#if IS_COMPLEX
#define CONJUGATE(a) ((T)((a).x, -(a).y))
#else
#define CONJUGATE(a) (a)
#endif

// Leaves in shared[k * GROUP] the group's sum of own[k].
static void sum_batch(const T* own, local T* shared) {
  SYNC;
  UNROLL for (int k = 0; k < BATCH; ++k) shared[k * GROUP + ITEM] = own[k];
  ROLLED for (int width = GROUP / 2; width > 0; width /= 2) {
    SYNC;
    for (int at = ITEM; at < BATCH * width; at += GROUP) {
      const int k = at / width, item = at - k * width;
      shared[k * GROUP + item] += shared[k * GROUP + item + width];
    }
  }
  SYNC;
}

// A tile is a chunk of rows of a batch of columns; it finds their products with w and with the last column.
KERNEL project(global const T* basis, long start, long pitch, int count, long size, global const T* w, long w_offset,
               long chunk, long chunks, global T* partials) {
  local T shared[BATCH * GROUP];
  const int batches = (count + BATCH - 1) / BATCH;
  basis += start;
  global const T* const last = basis + (count - 1) * pitch;
  w += w_offset;
  FOR_EACH_TILE(tile, chunks * batches) {
    const int first = (int)(tile % batches) * BATCH, live = min(count - first, BATCH);
    const long begin = tile / batches * chunk, end = min(begin + chunk, size);
    global const T* const columns = basis + first * pitch;
    T sums[2][BATCH];
    UNROLL for (int k = 0; k < BATCH; ++k) sums[0][k] = sums[1][k] = 0;
#if CPU_SHAPE
    for (int k = 0; k < live; ++k) {
      T with_w[64], with_last[64];
      for (int lane = 0; lane < 64; ++lane) with_w[lane] = with_last[lane] = 0;
      for (long i = begin; i < end; i += 64) INDEPENDENT for (int lane = 0; lane < (int)min(end - i, 64L); ++lane) {
        const T entry = CONJUGATE(columns[k * pitch + i + lane]);
        with_w[lane] += MULTIPLY(entry, w[i + lane]);
        with_last[lane] += MULTIPLY(entry, last[i + lane]);
      }
      for (int lane = 0; lane < 64; ++lane) { sums[0][k] += with_w[lane]; sums[1][k] += with_last[lane]; }
    }
#else
    ROLLED for (long i = begin + ITEM; i < end; i += GROUP) {
      i = opaque(i);
      T entries[BATCH];
      UNROLL for (int k = 0; k < BATCH; ++k) entries[k] = columns[min(k, live - 1) * pitch + i];
      UNROLL for (int k = 0; k < BATCH; ++k) {
        sums[0][k] += MULTIPLY(CONJUGATE(entries[k]), w[i]);
        sums[1][k] += MULTIPLY(CONJUGATE(entries[k]), last[i]);
      }
    }
#endif
    UNROLL for (int side = 0; side < 2; ++side) {
      sum_batch(sums[side], shared);
      for (int k = ITEM; k < live; k += GROUP) partials[((first + k) * 2 + side) * chunks + tile / batches] = shared[k * GROUP];
    }
  }
}

// One group. `work` holds the Gram matrix, `capacity` squared, and then the coefficients c.
KERNEL correct_projection(global const T* partials, long chunks, int count, long capacity, global T* work, global T* h, long h_offset) {
  local T shared[GROUP];
  global T* const c = work + capacity * capacity;
  const int team = min(GROUP, 8), member = ITEM % team;
  for (int first = 0; first < 2 * count; first += GROUP / team) {
    const int line = first + ITEM / team;
    T total = 0;
    if (line < 2 * count) _Pragma("unroll 8") for (long k = member; k < chunks; k += team) total += partials[line * chunks + k];
    SYNC;
    shared[ITEM] = total;
    SYNC;
    if (member == 0 && line < 2 * count) {
      for (int k = 1; k < team; ++k) total += shared[ITEM + k];
      if (line % 2 == 0) c[line / 2] = total;
      if (line % 2 == 1) work[line / 2 * capacity + count - 1] = CONJUGATE(total);
      if (line % 2 == 1) work[(count - 1) * capacity + line / 2] = total;
    }
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int i = ITEM; i < count; i += GROUP) {
    T total = 0;
    for (int k = 0; k < count; ++k) total += MULTIPLY(work[k * capacity + i], c[k]);
    h[h_offset + i] = c[i] + (c[i] - total);
  }
})cl"};

inline constexpr const char* combination_source = R"cl(
  basis += start;
#if CPU_SHAPE
  EACH_LANE sum[lane] = 0;
  for (int k = 0; k < count; ++k) {
    const T factor = X(k);
    EACH_LANE sum[lane] += MULTIPLY(basis[k * pitch + I], factor);
  }
#else
  EACH_LANE {
    T total = 0;
    ROLLED for (int done = 0; done < count; done += 8) {
      T entries[8];
      UNROLL for (int k = 0; k < 8; ++k) entries[k] = basis[min(done + k, count - 1) * pitch + I];
      UNROLL for (int k = 0; k < 8; ++k) if (done + k < count) total += MULTIPLY(entries[k], X(done + k));
    }
    sum[lane] = total;
  }
#endif
)cl";

template <class T>
class orthogonal_basis {
 public:
  /// The vector that holds a basis.
  static scheduler::shape room_for(std::size_t size, std::size_t capacity) {
    if (capacity > SIZE_MAX / 4096 / pitch_for(size))
      fail<memory_exception>("a basis of $0 vectors of size $1 is too large", {capacity, size});
    return scheduler::shape::of_vector(pitch_for(size) * capacity);
  }

  /// `room` is contiguous, in a buffer that holds nothing but bases.
  orthogonal_basis(const scheduler::view& room, std::size_t size, std::size_t capacity,
                   const distribution* spread = nullptr)
      : memory_(room.memory), start_(room.at.offset), size_(size), capacity_(capacity), spread_(spread) {}

  vector_base<T> operator[](std::size_t index) const {
    return vector_base<T>(checked_view(memory_, type, extent(), {start_ + index * pitch_for(size_), 1, 0}));
  }

  /// The sum of the first vectors, each times its coefficient, as an expression.
  expression_t<T, 1, op_prod> combination(const vector_base<T>& coefficients) const {
    const auto start = static_cast<cl_long>(start_), pitch = static_cast<cl_long>(pitch_for(size_));
    const auto count = static_cast<cl_int>(coefficients.size());
    const auto loop = make_counted<scheduler::row_loop>("basis");
    loop->set_source(combination_source);
    loop->add_buffer(type, "basis", memory_);
    loop->add_number("long", "start", &start, sizeof start);
    loop->add_number("long", "pitch", &pitch, sizeof pitch);
    loop->add_number("int", "count", &count, sizeof count);
    return expression_t<T, 1, op_prod>(branch(scheduler::op::sparse_product, type, extent(), coefficients.as_tree(), {},
                                              {}, make_counted<fixed_loop>(loop), &memory_.context()));
  }

  /// Sets the coefficients whose combination is the part of w in the span of as many vectors. Since the last time with
  /// one vector, the count must have grown one by one. Both arguments are contiguous.
  void project(const vector_base<T>& w, vector_base<T>& coefficients) {
    using namespace device_specific;
    const context& ctx = memory_.context();
    const profile device = profile_of(ctx);
    const std::size_t count = coefficients.size(), batches = divide_up(count, 8);
    const std::size_t least = device.is_cpu() ? 2048 : 2 * device.group_size;
    const std::size_t rows = size_ > 0 ? size_ : 1;  // a process without entries still takes part in the sums
    const std::size_t chunk = least * divide_up(divide_up(rows, least), most_chunks), chunks = divide_up(rows, chunk);
    if (work_.empty()) {
      work_ = backend::allocate(capacity_ * (capacity_ + 1) * sizeof(T), ctx.opencl_context());
      partials_ = backend::allocate(2 * capacity_ * chunks * sizeof(T), ctx.opencl_context());
    }
    launch(ctx, projection_kernels, "project", type, device.is_cpu() ? device.groups_for(rows) : chunks * batches,
           {memory_, as_long(start_), as_long(pitch_for(size_)), static_cast<cl_int>(count), as_long(size_), w.handle(),
            as_long(w.start()), as_long(chunk), as_long(chunks), partials_});
    scheduler::view sums{partials_, type, scheduler::shape::of_matrix(2 * count, chunks), {0, chunks, 1}};
    if (spread_ != nullptr) sums = spread_->sum_rows(sums);
    launch(ctx, projection_kernels, "correct_projection", type, 1,
           {sums.memory, as_long(sums.extent.cols), static_cast<cl_int>(count), as_long(capacity_), work_,
            coefficients.handle(), as_long(coefficients.start())});
  }

 private:
  static constexpr element_type type = element_type_of<T>();
  static constexpr std::size_t most_chunks = 1024;

  scheduler::shape extent() const { return {1, size_, 1, spread_}; }

  // An odd number of cache lines apart, the vectors do not compete for cache sets.
  static std::size_t pitch_for(std::size_t size) { return (device_specific::divide_up(size, 32) | 1U) * 32; }

  struct fixed_loop : scheduler::sparse_operand {
    explicit fixed_loop(counted_ptr<const scheduler::row_loop> fixed) : loop(std::move(fixed)) {}
    counted_ptr<const scheduler::row_loop> loop_for(const scheduler::node& /*product*/) const override { return loop; }
    bool reads(const backend::mem_handle& memory) const override { return loop->reads(memory); }
    counted_ptr<const scheduler::row_loop> loop;
  };

  backend::mem_handle memory_, work_, partials_;
  std::size_t start_, size_, capacity_;
  const distribution* spread_;
};

}  // namespace danube::detail
DANUBE_COLD_END
