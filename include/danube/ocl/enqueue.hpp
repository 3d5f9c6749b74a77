// Launching a user's kernel.
#pragma once

#include "danube/ocl/context.hpp"

namespace danube::ocl {

/// Launches on the current queue of the kernel's context. Returns at once, unless an argument is in host memory.
inline void enqueue(kernel& launched) { launched.launch(launched.context().state().current_queue()); }

/// Launches on the given queue, which joins the kernel's context if it is not part of it yet.
inline void enqueue(kernel& launched, const command_queue& queue) {
  detail::context_state& state = launched.context().state();
  cl_command_queue raw = queue.handle();
  if (detail::find_queue(state, raw) == nullptr) {
    launched.context().add_queue(detail::query<cl_device_id>(clGetCommandQueueInfo, raw, CL_QUEUE_DEVICE), raw);
  }
  launched.launch(*detail::find_queue(state, raw));
}

}  // namespace danube::ocl
