// What the memory layer keeps for each context, and the record of one buffer.
#pragma once

#include <cstdint>
#include <cstring>
#include <new>

#include "danube/backend/context.hpp"

namespace danube::backend::detail {

class buffer_record;

/// Idle device buffers, oldest first, and the count of those in use. Creating a buffer costs a GPU about 100 us.
struct buffer_pool {
  static constexpr std::size_t most_idle_buffers = 256;
  std::mutex mutex;
  buffer_record* idle[most_idle_buffers];
  std::size_t idle_count = 0, idle_bytes = 0, live_bytes = 0;
  std::size_t most_idle_bytes = 0;

  DANUBE_COLD void release_idle() {
    const lock guard(mutex);
    shrink_to(0, 0);
  }

  // The caller holds the mutex.
  inline buffer_record* remove(std::size_t index) noexcept;
  DANUBE_OUTLINE void shrink_to(std::size_t bytes, std::size_t count) noexcept;
};

struct context_resources {
  DANUBE_COLD explicit context_resources(context_state& state)
      : on_device(*state.self), on_host(MAIN_MEMORY, *state.self) {}

  const danube::context on_device, on_host;
  buffer_pool pool;
  ocl::detail::attachment kernels, staging;
};

inline context_resources& resources_of(context_state& state) { return state.backend.get<context_resources>(state); }

/// A copy of `where` that is never destroyed.
DANUBE_OUTLINE const danube::context& permanent(const danube::context& where) {
  const context_resources& resources = resources_of(where.state());
  return where.memory_type() == MAIN_MEMORY ? resources.on_host : resources.on_device;
}

/// What the copies of a mem_handle share.
class buffer_record final : public ocl::detail::buffer {
 public:
  static constexpr std::align_val_t host_alignment{128};

  DANUBE_COLD explicit buffer_record(const danube::context& home) : where(&permanent(home)) { owner = &home.state(); }
  DANUBE_COLD ~buffer_record() override {
    memory = nullptr;
    if (owns_host) ::operator delete(host, host_alignment);
  }

  const danube::context* where;
  std::size_t capacity = 0;     // the bytes there are, of which `bytes` were asked for
  buffer_pool* pool = nullptr;  // set if the pool counts this buffer
  bool owns_host = false;
  std::atomic<bool> exposed{false};
  std::atomic<std::uint64_t> writes{0};

  // Where the bytes lie, to tell overlaps: at an offset in a root cl_mem, or, without one, at a host address.
  cl_mem root = nullptr;
  std::uintptr_t origin = 0;

  // The user gets `lent` and may assign to it. `follow_lent` is set from then on, and adopts what was assigned.
  ocl::handle<cl_mem> lent;
  std::atomic<void (*)(buffer_record&)> follow_lent{nullptr};

  ocl::detail::counted_ptr<buffer_record> relabelled;  // the record that switch_active_handle_id has set aside

  /// Takes the buffer out of the pool's count.
  DANUBE_COLD void leave_pool() noexcept {
    if (pool == nullptr) return;
    const lock guard(pool->mutex);
    pool->live_bytes -= capacity;
    pool = nullptr;
  }

 private:
  DANUBE_COLD void make_room(cl_int status, bool tried) override {
    if (tried) {
      fail<memory_exception>("cannot bring $0 bytes of host memory to the device ($1)",
                             {bytes, ocl::detail::status_name(status)});
    }
    resources_of(*owner).pool.release_idle();
    owner->finish_queues();
  }

  DANUBE_OUTLINE void dispose() noexcept override {
    if (pool == nullptr || exposed.load() || capacity > pool->most_idle_bytes) {
      leave_pool();
      delete this;
      return;
    }
    const lock guard(pool->mutex);
    pool->live_bytes -= capacity;
    pool->shrink_to(pool->most_idle_bytes - capacity, buffer_pool::most_idle_buffers - 1);
    pool->idle[pool->idle_count++] = this;
    pool->idle_bytes += capacity;
  }
};

inline buffer_record* buffer_pool::remove(std::size_t index) noexcept {
  buffer_record* const record = idle[index];
  std::memmove(idle + index, idle + index + 1, (--idle_count - index) * sizeof(void*));
  idle_bytes -= record->capacity;
  return record;
}

void buffer_pool::shrink_to(std::size_t bytes, std::size_t count) noexcept {
  while (idle_bytes > bytes || idle_count > count) delete remove(0);
}

}  // namespace danube::backend::detail
