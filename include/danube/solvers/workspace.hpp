// The device memory of a solve, which a solver object keeps from call to call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "danube/dense/vector.hpp"
#include "danube/support/sequence.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

class workspace {
 public:
  workspace() = default;
  /// A copy starts without memory, so that two solvers never share any.
  workspace(const workspace& /*other*/) {}
  workspace& operator=(const workspace& /*other*/) { return *this; }  // NOLINT(*-self-assignment)
  virtual ~workspace() = default;

  /// Hands out the same memory again from the start. Small objects share buffers unless they must be `apart`: the
  /// driver's work for a launch, which bounds a small solve, grows with the number of buffers.
  DANUBE_COLD void restart(const context& ctx, bool apart) {
    if (!(ctx == context_)) buffers_.clear();
    context_ = ctx;
    apart_ = apart;
    next_ = 0;
    shared_ = {};
    shared_used_ = 0;
  }

  /// Among several systems a vector may have a stride, unless it is to be contiguous. One that is apart is also in a
  /// buffer that nothing else shares.
  enum class need { nothing, contiguous, apart };

  /// An uninitialised scalar or vector.
  virtual scheduler::view take(element_type type, const scheduler::shape& extent, need wanted) {
    const std::size_t bytes = (extent.rows * size_of(type) + 255) / 256 * 256;
    const scheduler::placement at{0, extent.rank, 0};
    if (wanted == need::apart || bytes > shared_bytes / 4 || (apart_ && extent.rank > 0))
      return {next_buffer(bytes), type, extent, at};
    if (shared_.empty() || shared_used_ + bytes > shared_bytes) {
      shared_ = next_buffer(shared_bytes);
      shared_used_ = 0;
    }
    shared_used_ += bytes;
    return {shared_, type, extent, {(shared_used_ - bytes) / size_of(type), at.row_step, 0}};
  }

  template <class T>
  vector<T> new_vector(std::size_t size, const distribution* spread = nullptr) {
    return vector<T>(take(element_type_of<T>(), {1, size, 1, spread}, need::nothing));
  }

  /// A row of scalars, which the host may read and write in one piece.
  template <class T>
  vector<T> new_numbers(std::size_t count) {
    return vector<T>(take(element_type_of<T>(), scheduler::shape::of_vector(count), need::contiguous));
  }

  template <class T>
  scalar<T> new_scalar() {
    const scheduler::view place = take(element_type_of<T>(), {}, need::nothing);
    return {place.memory, place.at.offset};
  }

 private:
  static constexpr std::size_t shared_bytes = std::size_t{8} << 20U;

  DANUBE_COLD backend::mem_handle next_buffer(std::size_t bytes) {
    if (next_ == buffers_.size()) buffers_.push_back({});
    backend::mem_handle& buffer = buffers_[next_++];
    if (buffer.raw_size() != bytes || bytes == 0) {
      buffer = {};
      buffer = backend::allocate(bytes, context_);
    }
    return buffer;
  }

  sequence<backend::mem_handle> buffers_;
  backend::mem_handle shared_;
  context context_;
  std::size_t next_ = 0, shared_used_ = 0;
  bool apart_ = false;
};

}  // namespace danube::detail
DANUBE_COLD_END
