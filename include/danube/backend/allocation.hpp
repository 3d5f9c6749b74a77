// Making buffers: from the pool, from the driver, or around the user's memory.
#pragma once

#include <cstdint>
#include <new>

#include "danube/backend/mem_handle.hpp"

namespace danube::backend {
namespace detail {

/// The most recently used idle buffer that is at most a quarter too large.
inline buffer_record* reuse(buffer_pool& pool, std::size_t capacity) {
  const lock guard(pool.mutex);
  for (std::size_t i = pool.idle_count; i-- > 0;) {
    const std::size_t offered = pool.idle[i]->capacity;
    if (offered >= capacity && offered - capacity <= capacity / 4) {
      pool.live_bytes += offered;
      return pool.remove(i);
    }
  }
  return nullptr;
}

/// Asks the driver for `record.capacity` bytes.
DANUBE_COLD cl_int create_device_memory(buffer_record& record, queue_state& queue) {
  cl_int status = CL_SUCCESS;
  record.set_memory(clCreateBuffer(record.owner->native, CL_MEM_READ_WRITE, record.capacity, nullptr, &status));
  record.root = record.memory;
  // GPU drivers reserve nothing until first use, so a large buffer is touched while a failure can still be mended.
  if (status == CL_SUCCESS && record.capacity >= std::size_t{1} << 20 && !queue.owner.target.is_cpu()) {
    const cl_uint zero = 0;
    status = clEnqueueFillBuffer(queue.raw(), ocl::detail::claim(record, queue), &zero, sizeof zero, 0, sizeof zero, 0,
                                 nullptr, nullptr);
    ocl::detail::settle(queue);
  }
  return status;
}

DANUBE_COLD mem_handle allocate_from_driver(std::size_t bytes, std::size_t capacity, const danube::context& where) {
  context_state& state = where.state();
  queue_state& queue = state.current_queue();
  const ocl::device& target = queue.owner.target;
  buffer_pool& pool = resources_of(state).pool;
  cl_ulong total = 0;
  for (const ocl::device& member : state.devices) total += member.global_mem_size();

  // Rounding up must not pass the device's limit.
  if (bytes <= target.max_mem_alloc_size() && capacity > target.max_mem_alloc_size()) capacity = bytes;

  mem_handle result(new buffer_record(where));
  buffer_record& record = *result.record();
  record.capacity = capacity;
  cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  std::size_t live = 0;
  for (const bool last_try : {false, true}) {
    bool fits = false;
    {
      const lock guard(pool.mutex);
      if (pool.most_idle_bytes == 0) {
        pool.most_idle_bytes = static_cast<std::size_t>(total / (target.host_unified_memory() ? 16 : 4));
      }
      live = pool.live_bytes;
      fits = capacity <= target.global_mem_size() && live + capacity <= total;
      if (!fits) break;
      pool.shrink_to(last_try ? 0 : static_cast<std::size_t>(total - live - capacity), buffer_pool::most_idle_buffers);
    }
    // Released buffers are only freed once the work on them is done.
    if (last_try) state.finish_queues();
    status = create_device_memory(record, queue);
    if (status == CL_SUCCESS) {
      const lock guard(pool.mutex);
      pool.live_bytes += capacity;
      record.pool = &pool;
      record.bytes = bytes;
      return result;
    }
  }
  fail<memory_exception>(
      "cannot allocate $0 bytes on $1 ($2): it has $3 MiB, of which danube uses $4 MiB, and promises buffers of up to "
      "$5 MiB",
      {bytes, target.name(), ocl::detail::status_name(status), target.global_mem_size() >> 20, live >> 20,
       target.max_mem_alloc_size() >> 20});
}

/// Makes `record` stand for `bytes` of host memory.
inline void place_on_host(buffer_record& record, void* host, std::size_t bytes) {
  record.host = static_cast<char*>(host);
  record.bytes = record.capacity = bytes;
  record.origin = reinterpret_cast<std::uintptr_t>(host);
}

DANUBE_COLD mem_handle allocate_on_host(std::size_t bytes, const danube::context& where) {
  mem_handle result(new buffer_record(where));
  if (bytes == 0) return result;
  void* const host = bytes > PTRDIFF_MAX ? nullptr : ::operator new(bytes, buffer_record::host_alignment, std::nothrow);
  if (host == nullptr) fail<memory_exception>("cannot allocate $0 bytes of host memory", {bytes});
  place_on_host(*result.record(), host, bytes);
  result.record()->owns_host = true;
  return result;
}

}  // namespace detail

/// Uninitialised memory. Zero bytes need no device. Throws `memory_exception` if the bytes cannot be had.
DANUBE_OUTLINE mem_handle allocate(std::size_t bytes, const danube::context& where) {
  if (bytes == 0 || where.memory_type() == MAIN_MEMORY) return detail::allocate_on_host(bytes, where);
  constexpr std::size_t granule = 256;
  const std::size_t capacity = bytes > SIZE_MAX - granule ? bytes : (bytes + granule - 1) / granule * granule;
  detail::buffer_record* const record = detail::reuse(detail::resources_of(where.state()).pool, capacity);
  if (record == nullptr) return detail::allocate_from_driver(bytes, capacity, where);
  record->bytes = bytes;
  return mem_handle(record);
}

/// Retains the user's buffer. It lives in `where` if that has its cl_context, else in any context that has.
DANUBE_COLD mem_handle wrap(cl_mem memory, const danube::context& where) {
  mem_handle result(new detail::buffer_record(where.opencl_context()));
  if (memory != nullptr) detail::adopt_memory(*result.record(), memory);
  return result;
}

/// MAIN_MEMORY on the user's pointer, which may have any alignment and is never freed.
DANUBE_OUTLINE mem_handle wrap(void* host, std::size_t bytes, const danube::context& where) {
  if (host == nullptr && bytes != 0) detail::fail<memory_exception>("cannot wrap $0 bytes at a null pointer", {bytes});
  mem_handle result(new detail::buffer_record({MAIN_MEMORY, where.opencl_context()}));
  if (bytes != 0) detail::place_on_host(*result.record(), host, bytes);
  result.record()->exposed.store(true);
  return result;
}

/// An estimate: the current device's memory, less the buffers of this context that are in use.
DANUBE_COLD std::size_t available_memory(const danube::context& where) {
  const cl_ulong total = where.state().current_device().target.global_mem_size();
  detail::buffer_pool& pool = detail::resources_of(where.state()).pool;
  const detail::lock guard(pool.mutex);
  return total > pool.live_bytes ? static_cast<std::size_t>(total - pool.live_bytes) : 0;
}

/// Returns the pool's idle buffers to the driver.
inline void release_idle_memory(const danube::context& where = {}) {
  detail::resources_of(where.state()).pool.release_idle();
}

}  // namespace danube::backend
