// Giving a context the user's devices, cl_context and queues. The caller holds the context's setup mutex.
#pragma once

#include <vector>

#include "danube/ocl/context_state.hpp"

namespace danube::ocl::detail {

inline void require_unopened(const context_state& state, const char* change) {
  if (state.opened.load()) {
    fail<invalid_operation>("$0 must precede the first use of the context, which already runs on $1",
                            {change, state.devices[0].name()});
  }
}

inline bool contains(const std::vector<device>& devices, cl_device_id id) {
  for (const device& member : devices) {
    if (member == id) return true;
  }
  return false;
}

/// Adds a device to a list, unless it is there already.
DANUBE_COLD void join(std::vector<device>& devices, const device& added) {
  cl_platform_id platform = added.platform();
  if (!devices.empty() && devices[0].platform() != platform) {
    fail<invalid_device>("$0 and $1 belong to different platforms and cannot share a context",
                         {devices[0].name(), added.name()});
  }
  if (!contains(devices, added.id())) devices.push_back(added);
}

DANUBE_COLD std::vector<device> to_devices(const cl_device_id* ids, std::size_t count) {
  if (count == 0) fail<invalid_value>("a context needs at least one device");
  std::vector<device> devices;
  for (std::size_t i = 0; i < count; ++i) join(devices, device(ids[i]));
  return devices;
}

inline bool same_devices(const std::vector<device>& left, const std::vector<device>& right) {
  bool same = left.size() == right.size();
  for (std::size_t i = 0; same && i < left.size(); ++i) same = left[i] == right[i];
  return same;
}

DANUBE_COLD device_state& state_of(const context_state& state, cl_device_id id) {
  for (std::size_t i = 0; i < state.devices.size(); ++i) {
    if (state.devices[i] == id) return state.device_states[i];
  }
  fail<invalid_device>("the device $0 is not part of this context", {device(id).name()});
}

inline queue_state* find_queue(const context_state& state, cl_command_queue queue) {
  queue_state* at = state.queues.first();
  while (at != nullptr && at->raw() != queue) at = at->next;
  return at;
}

DANUBE_COLD void require_queue_of(cl_context native, cl_device_id id, cl_command_queue queue) {
  if (query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != native ||
      query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) != id) {
    fail<invalid_command_queue>("the queue given for $0 belongs to another context or device", {device(id).name()});
  }
}

/// Adds the user's queue to an opened context, unless it is there already.
DANUBE_COLD queue_state& adopt_queue(context_state& state, cl_device_id id, cl_command_queue queue) {
  require_queue_of(state.native, id, queue);
  queue_state* const known = find_queue(state, queue);
  return known != nullptr ? *known : state.add_queue(state_of(state, id), retained(queue, state.self));
}

/// Opens a context on the user's cl_context, with the given devices of it or, if there are none, with all.
DANUBE_COLD void adopt_context(context_state& state, cl_context native, std::vector<device> devices) {
  std::vector<cl_device_id> ids(query<cl_uint>(clGetContextInfo, native, CL_CONTEXT_NUM_DEVICES));
  check(clGetContextInfo(native, CL_CONTEXT_DEVICES, ids.size() * sizeof(cl_device_id), ids.data(), nullptr),
        "listing the devices of a context");
  std::vector<device> members = to_devices(ids.data(), ids.size());
  if (devices.empty()) devices.swap(members);
  for (const device& wanted : devices) {
    if (!members.empty() && !contains(members, wanted.id())) {
      fail<invalid_device>("the device $0 is not part of the given cl_context", {wanted.name()});
    }
  }
  if (state.native.get() == native && same_devices(state.devices, devices)) return;
  require_unopened(state, "adopting a cl_context");
  state.devices.swap(devices);
  state.open_on(retained(native, state.self));
}

}  // namespace danube::ocl::detail
