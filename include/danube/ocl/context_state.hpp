// What all copies of an ocl::context share. It lives for good, so nothing that points to it can dangle.
#pragma once

#include <string>
#include <vector>

#include "danube/ocl/command_queue.hpp"
#include "danube/ocl/device_selection.hpp"
#include "danube/ocl/program_cache.hpp"
#include "danube/support/sequence.hpp"

namespace danube::ocl::detail {

/// A place where a higher layer keeps an object of its own, made at first use.
class attachment {
 public:
  template <class T, class... Arguments>
  T& get(Arguments&... arguments) {
    void* const object = object_.load(std::memory_order_acquire);
    return object != nullptr ? *static_cast<T*>(object) : make<T>(arguments...);
  }

 private:
  template <class T, class... Arguments>
  DANUBE_COLD T& make(Arguments&... arguments) {
    const lock guard(global_mutex());
    if (object_.load() == nullptr) object_.store(new T(arguments...));
    return *static_cast<T*>(object_.load());
  }

  std::atomic<void*> object_{nullptr};
};

struct queue_state;
struct program_entry;

struct device_state {
  device target;
  std::size_t queue_count = 0;
  std::atomic<queue_state*> current_queue{nullptr};

  queue_state& queue() const { return *current_queue.load(std::memory_order_acquire); }
};

struct queue_state {
  command_queue queue;
  device_state& owner;
  std::size_t index;  // among the device's queues
  bool out_of_order;
  attachment backend{};
  queue_state* next = nullptr;

  cl_command_queue raw() const { return queue.handle().get(); }
};

struct context_state;
inline permanent_list<context_state> context_states;
inline void drain_before_exit_handlers();

/// A context is configured, then opened (it has its devices and its cl_context), then ready (each device has a queue).
struct context_state {
  const context* self = nullptr;
  context_state* next = nullptr;
  bool forbidden = false;  // stands in for the implicit context under VIENNACL_NO_CURRENT_CONTEXT

  // Guarded by `setup_mutex`. The devices and `native` do not change once `opened` is set.
  std::mutex setup_mutex;
  device_wishes wishes;
  std::string build_options;
  std::string cache_path;
  bool cache_path_set = false;
  program_entry* programs = nullptr;
  std::vector<device> devices;
  device_state* device_states = nullptr;
  handle<cl_context> native;
  long process = 0;

  std::atomic<bool> opened{false};
  std::atomic<device_state*> current{nullptr};  // null until ready
  permanent_list<queue_state> queues;

  std::mutex submission_mutex;  // spans argument binding, the ordering of queues and the enqueue call
  std::mutex host_mutex;        // spans a launch on host memory
  attachment backend;

  device_state& current_device() {
    device_state* const ready = current.load(std::memory_order_acquire);
    return ready != nullptr ? *ready : make_ready();
  }
  queue_state& current_queue() { return current_device().queue(); }

  /// Waits for every queue, and returns the first error.
  DANUBE_COLD cl_int finish_queues() const {
    cl_int status = CL_SUCCESS;
    for (const queue_state* at = queues.first(); at != nullptr; at = at->next) {
      const cl_int result = clFinish(at->raw());
      if (status == CL_SUCCESS) status = result;
    }
    return status;
  }

  DANUBE_COLD std::string effective_cache_path() {
    const lock guard(setup_mutex);
    return cache_path_set ? text("$0", {cache_path}) : default_cache_path();
  }

  // The caller of the next four functions holds `setup_mutex`.

  DANUBE_COLD void open() {
    if (opened.load()) return;
    if (forbidden) fail<invalid_context>("VIENNACL_NO_CURRENT_CONTEXT forbids the implicit context: pass a context");
    if (drivers_gone.load()) {
      fail<device_not_available>("a context is first used while the program exits, after the drivers have shut down");
    }
    if (devices.empty()) select_devices(wishes).swap(devices);
    danube::detail::sequence<cl_device_id> ids;
    for (const device& member : devices) ids.push_back(member.id());
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                reinterpret_cast<cl_context_properties>(devices[0].platform()), 0};
    cl_int status = CL_SUCCESS;
    cl_context created =
        clCreateContext(properties, static_cast<cl_uint>(ids.size()), ids.begin(), nullptr, nullptr, &status);
    check(status, "creating an OpenCL context");
    open_on(handle<cl_context>(created, self));
  }

  DANUBE_COLD void open_on(handle<cl_context> created) {
    for (const device& member : devices) {
      if (!member.has_opencl_1_2())
        fail<invalid_device>("danube needs OpenCL 1.2, but $0 has $1", {member.name(), member.version()});
    }
    platforms();  // which watches for the drivers' end
    device_states = new device_state[devices.size()];
    for (std::size_t i = 0; i < devices.size(); ++i) device_states[i].target = devices[i];
    native.swap(created);
    process = process_id();
    opened.store(true);
    drain_before_exit_handlers();
  }

  DANUBE_COLD queue_state& add_queue(device_state& owner, handle<cl_command_queue> queue) {
    const auto properties = query<cl_command_queue_properties>(clGetCommandQueueInfo, queue.get(), CL_QUEUE_PROPERTIES);
    const bool out_of_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    queue_state& added = queues.add(new queue_state{std::move(queue), owner, owner.queue_count, out_of_order});
    if (owner.queue_count++ == 0) owner.current_queue.store(&added);
    return added;
  }

  DANUBE_COLD void create_queue(device_state& owner) {
#ifdef VIENNACL_PROFILING_ENABLED
    const cl_command_queue_properties properties = CL_QUEUE_PROFILING_ENABLE;
#else
    const cl_command_queue_properties properties = 0;
#endif
    cl_int status = CL_SUCCESS;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    cl_command_queue queue = clCreateCommandQueue(native, owner.target.id(), properties, &status);
#pragma GCC diagnostic pop
    check(status, "creating a command queue");
    add_queue(owner, handle<cl_command_queue>(queue, self));
  }

 private:
  DANUBE_COLD device_state& make_ready() {
    const lock guard(setup_mutex);
    open();
    for (std::size_t i = 0; i < devices.size(); ++i) {
      if (device_states[i].queue_count == 0) create_queue(device_states[i]);
    }
    if (current.load() == nullptr) current.store(device_states);
    return *current.load();
  }
};

// A driver that is torn down while it compiles or runs a kernel crashes, so all queues are drained when exit begins,
// and from then on every command is waited for.

DANUBE_COLD void begin_exit() {
  exiting.store(true);
  for (const context_state* at = context_states.first(); at != nullptr; at = at->next) {
    // A forked child has the queues but not the driver's threads.
    if (at->opened.load() && at->process == process_id()) at->finish_queues();
  }
}

DANUBE_COLD void before_driver_teardown() {
  begin_exit();
  compilers_gone.store(true);
}

/// Exit handlers run newest first, and drivers register theirs as late as when they first compile or run a kernel.
/// Called after each such moment, this keeps the drain ahead of them whichever thread calls exit.
inline void drain_before_exit_handlers() { std::atexit(before_driver_teardown); }

/// The thread-local objects of the main thread are destroyed before any exit handler runs.
DANUBE_COLD bool drain_when_main_thread_ends() {
  struct guard {
    ~guard() { begin_exit(); }
  };
  if (!is_main_thread()) return false;
  static thread_local const guard at_thread_end;
  return true;
}

inline const bool main_thread_drains = drain_when_main_thread_ends();

}  // namespace danube::ocl::detail
