// Waiting for a CPU device's command without going to sleep at once.
#pragma once

#include <atomic>
#include <cstdint>

#include "danube/ocl/cl.hpp"
#include "danube/ocl/system.hpp"

namespace danube::backend::detail {

/// Waking a thread takes longer than a small reduction, so the host first polls for a moment. On a busy machine, and
/// behind long kernels, that only loses time: the longer a vain poll took, the more waits go without one.
class short_wait {
 public:
  DANUBE_COLD cl_int until(cl_event done, cl_command_queue queue) {
    if (const std::int64_t left = waits_without_poll_.load(std::memory_order_relaxed)) {
      waits_without_poll_.store(left - 1, std::memory_order_relaxed);
    } else if (clFlush(queue) == CL_SUCCESS) {
      poll(done);
    }
    return clWaitForEvents(1, &done);
  }

 private:
  static constexpr std::int64_t longest_poll_us = 60, lost_per_wait_us = 4;

  DANUBE_COLD void poll(cl_event done) {
    const std::int64_t start = ocl::detail::microseconds();
    for (cl_int state = CL_QUEUED; state > CL_COMPLETE;) {
      ocl::detail::yield_processor();
      const std::int64_t spent = ocl::detail::microseconds() - start;
      if (spent > longest_poll_us)
        return waits_without_poll_.store(spent / lost_per_wait_us, std::memory_order_relaxed);
      if (clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr) != CL_SUCCESS) return;
    }
  }

  std::atomic<std::int64_t> waits_without_poll_{0};
};

}  // namespace danube::backend::detail
