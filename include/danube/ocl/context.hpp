// An OpenCL context with its devices, queues and programs.
#pragma once

#include <string>
#include <vector>

#include "danube/ocl/context_setup.hpp"
#include "danube/ocl/program.hpp"

namespace danube::ocl {

/// A handle of one word: copies are the same context, which lives until the process ends. It starts OpenCL at its
/// first use; its devices can be chosen only before that. Every member may be called from any thread.
class context {
 public:
  using is_opencl_context = void;

  /// A new context, outside the registry.
  DANUBE_COLD context() : state_(new detail::context_state) {
    state_->self = new context(*this);
    const detail::lock guard(detail::global_mutex());
    detail::context_states.add(state_);
  }

  bool operator==(const context& other) const { return state_ == other.state_; }
  bool operator!=(const context& other) const { return state_ != other.state_; }
  bool operator<(const context& other) const {
    return reinterpret_cast<std::uintptr_t>(state_) < reinterpret_cast<std::uintptr_t>(other.state_);
  }

  // Configuration

  std::size_t platform_index() const {
    const detail::lock guard(state_->setup_mutex);
    for (cl_uint i = 0; state_->opened.load() && i < detail::platforms().count; ++i) {
      if (detail::platforms().ids[i] == state_->devices[0].platform()) return i;
    }
    return state_->wishes.platform_index == detail::device_wishes::any_platform ? 0 : state_->wishes.platform_index;
  }
  cl_device_type default_device_type() const { return read(state_->wishes.type); }
  std::size_t default_device_num() const { return read(state_->wishes.count); }
  void platform_index(std::size_t index) const { wish(state_->wishes.platform_index, index, "choosing a platform"); }
  void default_device_type(cl_device_type type) const { wish(state_->wishes.type, type, "choosing a device type"); }
  /// The most devices that the context takes.
  void default_device_num(std::size_t count) const {
    if (count == 0) detail::fail<invalid_value>("a context needs at least one device");
    wish(state_->wishes.count, count, "choosing a number of devices");
  }

  /// Options for the programs added from now on. The library's own kernels do not get them.
  std::string build_options() const { return read(state_->build_options); }
  void build_options(const std::string& options) const {
    const detail::lock guard(state_->setup_mutex);
    state_->build_options = options;
  }

  /// What the names of cached binaries begin with; empty for no cache.
  std::string cache_path() const { return state_->effective_cache_path(); }
  void cache_path(const std::string& prefix) const {
    const detail::lock guard(state_->setup_mutex);
    state_->cache_path = prefix;
    state_->cache_path_set = true;
  }

  void add_device(const device& added) const {
    const detail::lock guard(state_->setup_mutex);
    if (!detail::contains(state_->devices, added.id())) detail::require_unopened(*state_, "adding a device");
    detail::join(state_->devices, added);
  }
  void add_device(cl_device_id id) const { add_device(device(id)); }

  /// Creates the cl_context now. A device that has been given no queue by the first use gets one then.
  void init() const {
    const detail::lock guard(state_->setup_mutex);
    state_->open();
  }
  /// Adopts and retains the user's cl_context: with the devices added so far, or else with all of its own.
  void init(cl_context native) const {
    const detail::lock guard(state_->setup_mutex);
    detail::adopt_context(*state_, native, state_->devices);
  }

  const ocl::handle<cl_context>& handle() const { return opened().native; }

  // Devices

  const std::vector<device>& devices() const { return opened().devices; }
  std::size_t device_num() const { return devices().size(); }
  const device& current_device() const { return state_->current_device().target; }

  void switch_device(std::size_t index) const {
    if (index >= device_num()) {
      detail::fail<invalid_device>("there is no device $0 in a context of $1", {index, device_num()});
    }
    switch_device(devices()[index]);
  }
  void switch_device(const device& target) const { ready().current.store(&detail::state_of(ready(), target.id())); }

  // Queues

  void add_queue(cl_device_id id) const {
    const detail::lock guard(opened().setup_mutex);
    state_->create_queue(detail::state_of(*state_, id));
  }
  /// Adopts and retains the user's queue.
  void add_queue(cl_device_id id, cl_command_queue queue) const {
    const detail::lock guard(opened().setup_mutex);
    detail::adopt_queue(*state_, id, queue);
  }
  void add_queue(const device& target) const { add_queue(target.id()); }
  void add_queue(const device& target, cl_command_queue queue) const { add_queue(target.id(), queue); }

  command_queue& current_queue() const { return state_->current_queue().queue; }
  command_queue& get_queue() const { return current_queue(); }
  command_queue& get_queue(cl_device_id id, std::size_t index = 0) const { return queue_at(id, index).queue; }

  /// To another queue of the current device. Each device remembers its own current queue.
  void switch_queue(std::size_t index) const { switch_to(queue_at(current_device().id(), index)); }
  /// To a queue of any device, which becomes the current device.
  void switch_queue(const command_queue& queue) const {
    detail::queue_state* const found = detail::find_queue(ready(), queue.handle());
    if (found == nullptr) detail::fail<queue_not_found>("the queue is not part of this context");
    switch_to(*found);
  }

  // Programs

  /// Builds `source` for all devices. Throws `build_program_failure` with the compiler's log and the source.
  DANUBE_COLD program& add_program(const std::string& source, const std::string& name) const {
    std::vector<cl_device_id> ids(device_num());
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = devices()[i].id();
    std::string options = build_options();
    // Some compilers print their warnings, so those are off unless the options speak of them.
    if (std::strstr(options.c_str(), "-W") == nullptr) options.append(options.empty() ? "-w" : " -w");
    return add(detail::build(*state_, ids.data(), static_cast<cl_uint>(ids.size()), source, options), name);
  }
  /// Adopts and retains a program that the user has built.
  program& add_program(cl_program built, const std::string& name) const {
    if (detail::query<cl_context>(clGetProgramInfo, built, CL_PROGRAM_CONTEXT) != handle().get()) {
      detail::fail<invalid_context>("the program \"$0\" belongs to another context", {name});
    }
    return add(detail::retained(built, state_->self), name);
  }

  bool has_program(const std::string& name) const { return find_program(name) != nullptr; }
  /// The newest program of that name.
  program& get_program(const std::string& name) const {
    program* const found = find_program(name);
    if (found == nullptr) detail::fail<program_not_found>("the context has no program named \"$0\"", {name});
    return *found;
  }
  /// Programs count from the oldest. The library's own are not among them.
  program& get_program(std::size_t index) const {
    const detail::lock guard(state_->setup_mutex);
    detail::program_entry* at = state_->programs;
    for (std::size_t i = 0; at != nullptr && i < index; ++i) at = at->next;
    if (at == nullptr) detail::fail<program_not_found>("the context has no program number $0", {index});
    return at->value;
  }
  std::size_t program_num() const {
    const detail::lock guard(state_->setup_mutex);
    std::size_t count = 0;
    for (const detail::program_entry* at = state_->programs; at != nullptr; at = at->next) ++count;
    return count;
  }
  /// Deletes every program of that name. References to them and to their kernels end here; copies stay valid.
  void delete_program(const std::string& name) const {
    const detail::lock guard(state_->setup_mutex);
    for (detail::program_entry** link = &state_->programs; *link != nullptr;) {
      if ((*link)->value.name() == name) {
        delete std::exchange(*link, (*link)->next);
      } else {
        link = &(*link)->next;
      }
    }
  }
  kernel& get_kernel(const std::string& program_name, const std::string& kernel_name) const {
    return get_program(program_name).get_kernel(kernel_name);
  }

  // Raw memory

  /// A buffer outside the pool, filled from `host` if that is given.
  ocl::handle<cl_mem> create_memory(cl_mem_flags flags, std::size_t bytes, const void* host = nullptr) const {
    if (host != nullptr && (flags & CL_MEM_USE_HOST_PTR) == 0) flags |= CL_MEM_COPY_HOST_PTR;
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(handle(), flags, bytes, const_cast<void*>(host), &status);
    check(status, "creating a buffer");
    return ocl::handle<cl_mem>(memory, state_->self);
  }
  template <class T, class Allocator>
  ocl::handle<cl_mem> create_memory(cl_mem_flags flags, const std::vector<T, Allocator>& contents) const {
    return create_memory(flags, contents.size() * sizeof(T), contents.data());
  }

  // For the library

  /// A copy of this handle that is never destroyed.
  const context& permanent() const { return *state_->self; }
  detail::context_state& state() const { return *state_; }

 private:
  detail::context_state& opened() const {
    if (!state_->opened.load(std::memory_order_acquire)) init();
    return *state_;
  }

  detail::context_state& ready() const {
    state_->current_device();
    return *state_;
  }

  template <class T>
  T read(const T& setting) const {
    const detail::lock guard(state_->setup_mutex);
    return setting;
  }

  template <class T>
  void wish(T& setting, T value, const char* change) const {
    const detail::lock guard(state_->setup_mutex);
    if (setting == value) return;
    detail::require_unopened(*state_, change);
    setting = value;
  }

  detail::queue_state& queue_at(cl_device_id id, std::size_t index) const {
    for (detail::queue_state* at = ready().queues.first(); at != nullptr; at = at->next) {
      if (at->owner.target == id && at->index == index) return *at;
    }
    detail::fail<queue_not_found>("the context has no queue $0 on the device $1", {index, device(id).name()});
  }

  void switch_to(detail::queue_state& queue) const {
    queue.owner.current_queue.store(&queue);
    state_->current.store(&queue.owner);
  }

  program& add(ocl::handle<cl_program> built, const std::string& name) const {
    const detail::lock guard(state_->setup_mutex);
    detail::program_entry** link = &state_->programs;
    while (*link != nullptr) link = &(*link)->next;
    *link = new detail::program_entry{{*state_, std::move(built), name}, nullptr};
    return (*link)->value;
  }

  program* find_program(const std::string& name) const {
    const detail::lock guard(state_->setup_mutex);
    program* found = nullptr;
    for (detail::program_entry* at = state_->programs; at != nullptr; at = at->next) {
      if (at->value.name() == name) found = &at->value;
    }
    return found;
  }

  detail::context_state* state_;
};

}  // namespace danube::ocl
