// The process-wide registry of contexts, keyed by number.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "danube/ocl/context.hpp"
#include "danube/ocl/enqueue.hpp"

namespace danube::ocl {

struct gpu_tag {};
struct cpu_tag {};
struct accelerator_tag {};
struct default_tag {};

namespace detail {

struct registry_entry {
  long id;
  context value;
  registry_entry* next = nullptr;
};

inline permanent_list<registry_entry> registry;
inline std::atomic<void*> current_entry{nullptr};  // null until needed, and then number 0

/// The entry of that number, made if need be. This does not start OpenCL.
DANUBE_COLD registry_entry& registered(long id) {
  static auto* const mutex = new std::mutex;
  const lock guard(*mutex);
  for (registry_entry* at = registry.first(); at != nullptr; at = at->next) {
    if (at->id == id) return *at;
  }
  return registry.add(new registry_entry{id, {}});
}

/// The context of objects that were given none. This does not start OpenCL.
DANUBE_OUTLINE context& implicit_context() {
#ifdef VIENNACL_NO_CURRENT_CONTEXT
  static context* const unusable = [] {
    auto* const made = new context;
    made->state().forbidden = true;
    return made;
  }();
  return *unusable;
#else
  void* entry = current_entry.load(std::memory_order_acquire);
  if (entry == nullptr) {
    void* const first = &registered(0);
    if (current_entry.compare_exchange_strong(entry, first)) entry = first;
  }
  return static_cast<registry_entry*>(entry)->value;
#endif
}

inline context& started(context& lazy) {
  lazy.current_device();
  return lazy;
}

/// Adopts a cl_context and queues of it; `queue_devices[i]` is the device of `queues[i]`. Changes nothing on an error.
DANUBE_COLD void adopt(long id, cl_context native, std::vector<device> devices, const cl_device_id* queue_devices,
                       const cl_command_queue* queues, std::size_t queue_count) {
  context_state& state = registered(id).value.state();
  const lock guard(state.setup_mutex);
  for (std::size_t i = 0; i < queue_count; ++i) {
    if (!contains(devices, queue_devices[i])) fail<invalid_device>("a queue was given for a device that was not");
    require_queue_of(native, queue_devices[i], queues[i]);
    if (find_queue(state, queues[i]) == nullptr) require_unopened(state, "setup_context");
  }
  adopt_context(state, native, std::move(devices));
  for (std::size_t i = 0; i < queue_count; ++i) adopt_queue(state, queue_devices[i], queues[i]);
}

}  // namespace detail

// Selection. The current context is shared by all threads.

inline context& current_context() { return detail::started(detail::implicit_context()); }
inline context& get_context(long id) { return detail::started(detail::registered(id).value); }
inline void switch_context(long id) { detail::current_entry.store(&detail::registered(id)); }

inline const device& current_device() { return current_context().current_device(); }
inline void switch_device(const device& target) { current_context().switch_device(target); }

inline command_queue& get_queue() { return current_context().get_queue(); }
inline command_queue& get_queue(cl_device_id id, std::size_t index = 0) {
  return current_context().get_queue(id, index);
}
inline command_queue& get_queue(const device& target, std::size_t index = 0) { return get_queue(target.id(), index); }

inline kernel& get_kernel(const std::string& program_name, const std::string& kernel_name) {
  return current_context().get_kernel(program_name, kernel_name);
}

// Configuration. Once a context is in use, a call that would change it throws `invalid_operation`.

inline void set_context_platform_index(long id, std::size_t index) {
  detail::registered(id).value.platform_index(index);
}
inline void set_context_device_num(long id, std::size_t count) {
  detail::registered(id).value.default_device_num(count);
}
inline void set_context_device_type(long id, cl_device_type type) {
  detail::registered(id).value.default_device_type(type);
}
inline void set_context_device_type(long id, gpu_tag) { set_context_device_type(id, CL_DEVICE_TYPE_GPU); }
inline void set_context_device_type(long id, cpu_tag) { set_context_device_type(id, CL_DEVICE_TYPE_CPU); }
inline void set_context_device_type(long id, default_tag) { set_context_device_type(id, CL_DEVICE_TYPE_DEFAULT); }
inline void set_context_device_type(long id, accelerator_tag) {
  set_context_device_type(id, CL_DEVICE_TYPE_ACCELERATOR);
}

DANUBE_COLD void setup_context(long id, const std::vector<cl_device_id>& ids) {
  std::vector<device> devices = detail::to_devices(ids.data(), ids.size());
  detail::context_state& state = detail::registered(id).value.state();
  const detail::lock guard(state.setup_mutex);
  if (detail::same_devices(state.devices, devices)) return;
  detail::require_unopened(state, "setup_context");
  state.devices.swap(devices);
}

inline void setup_context(long id, const device& target) {
  std::vector<cl_device_id> ids(1);
  ids[0] = target.id();
  setup_context(id, ids);
}

// These adopt the user's objects and retain them; the user still releases their own references.

inline void setup_context(long id, cl_context native, cl_device_id target, cl_command_queue queue) {
  detail::adopt(id, native, detail::to_devices(&target, 1), &target, &queue, 1);
}

/// With one queue for each device.
template <class Queue = cl_command_queue>
void setup_context(long id, cl_context native, const std::vector<cl_device_id>& ids, const std::vector<Queue>& queues) {
  if (queues.size() != ids.size()) {
    detail::fail<invalid_value>("setup_context got $0 devices but $1 queues", {ids.size(), queues.size()});
  }
  detail::adopt(id, native, detail::to_devices(ids.data(), ids.size()), ids.data(), queues.data(), queues.size());
}

/// With any number of queues for each device.
template <class Device, class Queue>
void setup_context(long id, cl_context native, const std::vector<cl_device_id>& ids,
                   const std::map<Device, std::vector<Queue>>& queues) {
  std::vector<Device> queue_devices;
  std::vector<Queue> all;
  for (const auto& [target, list] : queues) {
    queue_devices.insert(queue_devices.end(), list.size(), target);
    all.insert(all.end(), list.begin(), list.end());
  }
  detail::adopt(id, native, detail::to_devices(ids.data(), ids.size()), queue_devices.data(), all.data(), all.size());
}

/// Registers `added` under a number whose context is not in use yet. No other thread may use that number meanwhile.
inline void add_context(long id, const context& added) {
  context& entry = detail::registered(id).value;
  if (entry == added) return;
  const detail::lock guard(entry.state().setup_mutex);
  detail::require_unopened(entry.state(), "add_context");
  entry = added;
}

/// The registry under its other spelling.
template <bool = false>
class backend {
 public:
  static ocl::context& context(long id) { return get_context(id); }
  static ocl::context& current_context() { return ocl::current_context(); }
  static void switch_context(long id) { ocl::switch_context(id); }
  static command_queue& get_queue() { return ocl::get_queue(); }
  static void add_context(long id, const ocl::context& added) { ocl::add_context(id, added); }
  template <class... Arguments>
  static void setup_context(long id, const Arguments&... arguments) {
    ocl::setup_context(id, arguments...);
  }
  template <class Type>
  static void set_context_device_type(long id, Type type) {
    ocl::set_context_device_type(id, type);
  }
  static void set_context_device_num(long id, std::size_t count) { ocl::set_context_device_num(id, count); }
  static void set_context_platform_index(long id, std::size_t index) { ocl::set_context_platform_index(id, index); }
};

}  // namespace danube::ocl
