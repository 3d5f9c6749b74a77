// What every command goes through, so that it runs after the earlier commands on its buffers, whatever their queue.
#pragma once

#include <cstdint>
#include <cstring>

#include "danube/ocl/context_state.hpp"
#include "danube/ocl/observer.hpp"

namespace danube::ocl::detail {

/// Memory that kernels can work on.
struct buffer : counted {
  context_state* owner = nullptr;
  std::size_t bytes = 0;
  handle<cl_mem> memory;              // null if there are no bytes, and for host memory until its first launch
  std::uint64_t serial = 0;           // stands for `memory`; unlike its address, it is never reused
  queue_state* last_queue = nullptr;  // guarded by the owner's submission mutex
  char* host = nullptr;               // set if the contents live in host memory
  bool mirrored = false;              // whether `memory` is a copy of the host memory, and not that memory itself

  /// Answers the driver's refusal to serve host memory: frees idle buffers or, if that has been `tried`, throws.
  virtual void make_room(cl_int status, bool tried) = 0;

  DANUBE_COLD void set_memory(cl_mem owned) {
    static std::atomic<std::uint64_t> last_serial{0};
    memory = handle<cl_mem>(owned, owner->self);
    serial = ++last_serial;
  }
};

DANUBE_COLD bool is_intel_cpu_runtime(const device& target) {
  char vendor[256] = {};
  if (target.is_cpu()) clGetPlatformInfo(target.platform(), CL_PLATFORM_VENDOR, sizeof vendor - 1, vendor, nullptr);
  return std::strstr(vendor, "Intel") != nullptr;
}

/// Intel's CPU runtime looks up every launch in a static table, and crashes once that is destroyed.
DANUBE_COLD void require_kernels_at_exit(const queue_state& queue) {
  if (!drivers_gone.load() || !is_intel_cpu_runtime(queue.owner.target)) return;
  fail<device_not_available>(
      "a kernel is needed while the program exits, after Intel's CPU runtime has shut down: call ocl::get_platforms() "
      "in the constructor of the static object that computes in its destructor");
}

/// The right to enqueue one command. No blocking call may be made while it is held.
class submission {
 public:
  submission(context_state& owner, queue_state& queue) : guard_(owner.submission_mutex), queue_(queue) {
    if (queue.out_of_order) check(clEnqueueBarrierWithWaitList(queue.raw(), 0, nullptr, nullptr), "ordering a queue");
  }

  /// Declares that the command uses `operand`.
  cl_mem use(buffer& operand) {
    if (operand.last_queue != &queue_) take_over(operand);
    return operand.memory.get();
  }

 private:
  DANUBE_COLD void take_over(buffer& operand) {
    if (const queue_state* earlier = operand.last_queue) {
      cl_event marker = nullptr;
      check(clEnqueueMarkerWithWaitList(earlier->raw(), 0, nullptr, &marker), "ordering two queues");
      // A barrier on a marker that was never sent would wait for ever.
      cl_int status = clFlush(earlier->raw());
      if (status == CL_SUCCESS) status = clEnqueueBarrierWithWaitList(queue_.raw(), 1, &marker, nullptr);
      clReleaseEvent(marker);
      check(status, "ordering two queues");
    }
    operand.last_queue = &queue_;
  }

  lock guard_;
  queue_state& queue_;
};

/// Orders `queue` behind the work on `operand`, for a blocking call that follows.
DANUBE_COLD cl_mem claim(buffer& operand, queue_state& queue) { return submission(*operand.owner, queue).use(operand); }

/// To be called after a command that was not waited for: during exit nothing may stay pending.
inline void settle(const queue_state& queue) {
  if (exiting.load(std::memory_order_relaxed)) clFinish(queue.raw());
}

/// To be called after a kernel's first launch, which is when CPU drivers compile it, on a thread of their own.
DANUBE_COLD void settle_first_launch(const queue_state& queue) {
  const cl_int status = queue.owner.target.is_cpu() ? clFinish(queue.raw()) : CL_SUCCESS;
  drain_before_exit_handlers();
  check(status, "running a kernel");
}

}  // namespace danube::ocl::detail
