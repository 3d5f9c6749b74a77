// Large transfers to and from a discrete device. Its DMA engine is fast only on pinned memory, so the data passes
// through pinned chunks: while one travels, the host copies the next. That copy is the slower part, hence the threads.
#pragma once

#include <cstring>

#include "danube/backend/resources.hpp"

DANUBE_COLD_BEGIN
namespace danube::backend::detail {

/// The host's side of a transfer. `move` copies `bytes` from position `at` of the data to or from `chunk`, and never
/// throws. Several threads call it at once.
struct host_side {
  void* data;
  void (*move)(void* data, std::size_t at, std::size_t bytes, void* chunk);
};

inline void copy_from_array(void* array, std::size_t at, std::size_t bytes, void* chunk) {
  std::memcpy(chunk, static_cast<const char*>(array) + at, bytes);
}

inline void copy_to_array(void* array, std::size_t at, std::size_t bytes, void* chunk) {
  std::memcpy(static_cast<char*>(array) + at, chunk, bytes);
}

class staging_area {
 public:
  static constexpr std::size_t chunk_bytes = std::size_t{2} << 20;
  /// Below this, the driver's own path is as quick.
  static constexpr std::size_t least_bytes = 2 * chunk_bytes;

  /// Moves `bytes` between `host` and `memory` at `offset`, and waits. The queue must be ordered for `memory` already.
  /// Returns false, having done nothing, if there is no pinned memory to be had.
  DANUBE_COLD bool transfer(context_state& owner, cl_command_queue queue, cl_mem memory, std::size_t offset,
                            std::size_t bytes, host_side host, bool to_device) {
    const lock guard(mutex_);
    // A lane's pinned memory takes a millisecond or two to make, which only a large share repays.
    const std::size_t wanted = 1 + bytes / (8 * chunk_bytes), processors = ocl::detail::processor_count();
    std::size_t count = 0;
    while (count < most_lanes && count < wanted && count < processors && pin(count, owner, queue)) ++count;
    if (count == 0) return false;

    lane lanes[most_lanes];
    {
      ocl::detail::helper_thread helpers[most_lanes];
      for (std::size_t i = count; i-- > 0;) {
        lanes[i] = {queue, memory, offset, bytes, host, pinned_[i], i * chunk_bytes, count * chunk_bytes, to_device, 0};
        if (i != 0) helpers[i].run(run, &lanes[i]);
      }
      run(&lanes[0]);
    }
    for (std::size_t i = 0; i < count; ++i) ocl::check(lanes[i].status, "transferring through pinned memory");
    return true;
  }

 private:
  static constexpr std::size_t most_lanes = 8;

  /// One thread's share: the chunks that begin at `first`, `first + step` and so on, through two pinned slots.
  struct lane {
    cl_command_queue queue;
    cl_mem memory;
    std::size_t offset, bytes;
    host_side host;
    char* pinned;
    std::size_t first, step;
    bool to_device;
    cl_int status;
  };

  DANUBE_COLD static void* run(void* data) {
    lane& job = *static_cast<lane*>(data);
    cl_event events[2] = {};
    const auto length_at = [&job](std::size_t at) {
      return job.bytes - at < chunk_bytes ? job.bytes - at : chunk_bytes;
    };
    // Each round finishes the chunk that was started in its slot two rounds ago, then starts another.
    std::size_t slot = 0;
    for (std::size_t at = job.first; at < job.bytes + 2 * job.step; at += job.step, slot ^= 1) {
      char* const pinned = job.pinned + slot * chunk_bytes;
      cl_event& event = events[slot];
      if (event != nullptr) {
        const cl_int waited = clWaitForEvents(1, &event);
        clReleaseEvent(event);
        event = nullptr;
        if (job.status == CL_SUCCESS) job.status = waited;
        const std::size_t earlier = at - 2 * job.step;
        if (!job.to_device && job.status == CL_SUCCESS)
          job.host.move(job.host.data, earlier, length_at(earlier), pinned);
      }
      if (at >= job.bytes || job.status != CL_SUCCESS) continue;
      const std::size_t length = length_at(at), offset = job.offset + at;
      if (job.to_device) {
        job.host.move(job.host.data, at, length, pinned);
        job.status = clEnqueueWriteBuffer(job.queue, job.memory, CL_FALSE, offset, length, pinned, 0, nullptr, &event);
      } else {
        job.status = clEnqueueReadBuffer(job.queue, job.memory, CL_FALSE, offset, length, pinned, 0, nullptr, &event);
      }
      clFlush(job.queue);
    }
    return nullptr;
  }

  /// Makes sure that a lane has its two slots, which stay mapped for good.
  bool pin(std::size_t index, context_state& owner, cl_command_queue queue) {
    if (pinned_[index] != nullptr) return true;
    cl_mem& memory = memory_[index];
    if (memory == nullptr)
      memory = clCreateBuffer(owner.native, CL_MEM_ALLOC_HOST_PTR, 2 * chunk_bytes, nullptr, nullptr);
    if (memory == nullptr) return false;
    pinned_[index] = static_cast<char*>(clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                           2 * chunk_bytes, 0, nullptr, nullptr, nullptr));
    return pinned_[index] != nullptr;
  }

  std::mutex mutex_;
  cl_mem memory_[most_lanes] = {};
  char* pinned_[most_lanes] = {};
};

}  // namespace danube::backend::detail
DANUBE_COLD_END
