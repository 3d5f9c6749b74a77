// A user's kernel, with its arguments and work sizes.
#pragma once

#include <string>
#include <type_traits>

#include "danube/ocl/build.hpp"
#include "danube/ocl/host_operands.hpp"
#include "danube/ocl/kernel_settings.hpp"
#include "danube/ocl/local_mem.hpp"

namespace danube::ocl {
namespace detail {

/// Memory handles offer `kernel_argument()`; containers offer a `handle()` that does.
template <class T, class = void>
inline constexpr bool is_memory_handle = false;
template <class T>
inline constexpr bool is_memory_handle<T, std::void_t<decltype(std::declval<const T&>().kernel_argument())>> = true;

template <class T, class = void>
inline constexpr bool has_memory_handle = false;
template <class T>
inline constexpr bool has_memory_handle<T, std::void_t<decltype(std::declval<const T&>().handle().kernel_argument())>> =
    true;

template <class T>
kernel_value to_kernel_value(const T& argument) {
  kernel_value value;
  if constexpr (is_memory_handle<T>) {
    value.memory = argument.kernel_argument();
    if (value.memory.get() == nullptr) return to_kernel_value(cl_mem{});
  } else if constexpr (has_memory_handle<T>) {
    return to_kernel_value(argument.handle());
  } else if constexpr (std::is_same_v<T, local_mem>) {
    value.size = argument.size();
  } else if constexpr (std::is_same_v<T, handle<cl_mem>> || std::is_same_v<T, handle<cl_sampler>>) {
    value = to_kernel_value(argument.get());
    if constexpr (std::is_same_v<T, handle<cl_mem>>) value.raw = argument;
  } else {
    static_assert(
        std::is_trivially_copyable_v<T>,
        "a kernel argument is a number, a plain struct, a handle, a local_mem, or a scalar, vector or matrix");
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a cl_mem is passed as the pointer that it is
    value.bytes.append(reinterpret_cast<const char*>(&argument), sizeof(T));
  }
  return value;
}

}  // namespace detail

/// A copy has arguments and work sizes of its own. A buffer stays alive while it is an argument.
class kernel {
 public:
  kernel() = default;
  DANUBE_COLD kernel(detail::context_state& owner, ocl::handle<cl_kernel> created, const std::string& name)
      : owner_(&owner),
        handle_(std::move(created)),
        name_(name),
        argument_count_(detail::query<cl_uint>(clGetKernelInfo, handle_.get(), CL_KERNEL_NUM_ARGS)) {
    const device& target = owner.current_device().target;
    std::size_t local = 1, global = 1;
    if (target.is_cpu()) {
      while (global < target.max_compute_units()) global *= 2;
    } else {
      const std::size_t most = detail::largest_group(handle_, target);
      for (local = 128, global = 128 * 128; local > most;) local /= 2;
    }
    local_work_size(0, local);
    global_work_size(0, global);
    settings_.launched();
  }
  kernel(const kernel& other)
      : owner_(other.owner_), handle_(other.handle_), name_(other.name_), argument_count_(other.argument_count_) {
    if (owner_ == nullptr) return;
    const detail::lock guard(owner_->submission_mutex);
    settings_.copy(other.settings_);
    launched_ = other.launched_;
  }
  kernel& operator=(kernel other) {
    owner_ = other.owner_;
    handle_.swap(other.handle_);
    name_.swap(other.name_);
    argument_count_ = other.argument_count_;
    launched_ = other.launched_;
    settings_.swap(other.settings_);
    return *this;
  }

  template <class T>
  void arg(unsigned int position, const T& value) {
    require_arguments(std::size_t{position} + 1);
    set(first_argument_slot + position, detail::to_kernel_value(value));
  }

  /// Sets the first arguments.
  template <class... Arguments>
  kernel& operator()(const Arguments&... arguments) {
    require_arguments(sizeof...(Arguments));
    [[maybe_unused]] unsigned int position = 0;
    (arg(position++, arguments), ...);
    return *this;
  }

  /// A launch has as many dimensions as have a local size, and at least one. Without any, the driver chooses it.
  std::size_t local_work_size(int dimension = 0) const { return work_size(slot_of(dimension)); }
  std::size_t global_work_size(int dimension = 0) const { return work_size(dimensions + slot_of(dimension)); }
  void local_work_size(int dimension, std::size_t size) { set(slot_of(dimension), {size, {}, {}, {}}); }
  void global_work_size(int dimension, std::size_t size) { set(dimensions + slot_of(dimension), {size, {}, {}, {}}); }

  const std::string& name() const { return name_; }
  const ocl::handle<cl_kernel>& handle() const { return handle_; }
  const ocl::context& context() const { return *owner().self; }

  /// What `ocl::enqueue` does.
  DANUBE_OUTLINE void launch(detail::queue_state& queue) {
    detail::kernel_settings settings;
    bool first = false;
    {
      const detail::lock guard(owner().submission_mutex);
      settings.copy(settings_);
      settings_.launched();
      first = !std::exchange(launched_, true);
    }
    bool on_host = false;
    for_each_buffer(settings, [&](const detail::buffer& operand) {
      if (operand.owner != owner_ && (operand.host != nullptr || operand.owner->native.get() != owner_->native.get())) {
        detail::fail<invalid_context>("an argument of the kernel $0 lives in another context", {name_});
      }
      on_host |= operand.host != nullptr;
    });
    detail::require_kernels_at_exit(queue);
    const detail::observed told({activity::kernel, queue.raw(), 0, name_});
    if (on_host) {
      detail::host_operands operands(*owner_, queue);
      for_each_buffer(settings, [&](detail::buffer& operand) {
        if (operand.host != nullptr) operands.add(operand);
      });
      submit(settings, queue);
      operands.finish();
    } else {
      submit(settings, queue);
    }
    if (first) detail::settle_first_launch(queue);
    detail::settle(queue);
  }

 private:
  // The slots of the settings: local sizes, global sizes, arguments.
  static constexpr std::size_t dimensions = 3, first_argument_slot = 2 * dimensions;

  detail::context_state& owner() const {
    if (owner_ == nullptr) detail::fail<invalid_kernel>("this ocl::kernel is null");
    return *owner_;
  }

  static std::size_t slot_of(int dimension) {
    if (dimension < 0 || dimension > 2) {
      detail::fail<invalid_work_dimension>("work sizes have the dimensions 0, 1 and 2, not $0", {dimension});
    }
    return static_cast<std::size_t>(dimension);
  }

  void require_arguments(std::size_t count) const {
    owner();
    if (count > argument_count_) {
      detail::fail<invalid_arg_index>("the kernel $0 has $1 arguments, not $2", {name_, argument_count_, count});
    }
  }

  DANUBE_OUTLINE void set(std::size_t slot, const detail::kernel_value& value) {
    const detail::lock guard(owner().submission_mutex);
    settings_.set(slot, value);
  }

  static std::size_t work_size(const detail::kernel_settings& settings, std::size_t slot) {
    const detail::kernel_value* value = settings.find(slot);
    return value == nullptr ? 0 : value->size;
  }

  std::size_t work_size(std::size_t slot) const {
    const detail::lock guard(owner().submission_mutex);
    return work_size(settings_, slot);
  }

  template <class Visitor>
  void for_each_buffer(const detail::kernel_settings& settings, Visitor visit) const {
    for (cl_uint i = 0; i < argument_count_; ++i) {
      const detail::kernel_value* value = settings.find(first_argument_slot + i);
      if (value != nullptr && value->memory.get() != nullptr) visit(*value->memory);
    }
  }

  cl_int bind(cl_uint position, const detail::kernel_value& value, detail::submission& command) const {
    if (detail::buffer* operand = value.memory.get()) {
      // Two contexts may have adopted one cl_context; the order between them is the user's affair.
      cl_mem memory = operand->owner == owner_ ? command.use(*operand) : operand->memory.get();
      return clSetKernelArg(handle_, position, sizeof(cl_mem), &memory);
    }
    if (value.bytes.empty()) return clSetKernelArg(handle_, position, value.size, nullptr);
    return clSetKernelArg(handle_, position, value.bytes.size(), value.bytes.data());
  }

  void submit(const detail::kernel_settings& settings, detail::queue_state& queue) const {
    std::size_t local[dimensions], global[dimensions];
    for (std::size_t i = 0; i < dimensions; ++i) {
      local[i] = work_size(settings, i);
      global[i] = work_size(settings, dimensions + i);
    }
    const cl_uint rank = local[1] == 0 ? 1 : local[2] == 0 ? 2 : 3;
    detail::submission command(*owner_, queue);
    for (cl_uint i = 0; i < argument_count_; ++i) {
      // An argument that was never set here may have been set through the raw handle.
      const detail::kernel_value* value = settings.find(first_argument_slot + i);
      if (const cl_int status = value == nullptr ? CL_SUCCESS : bind(i, *value, command)) {
        check(status, detail::text("setting argument $0 of the kernel $1", {i, name_}).c_str());
      }
    }
    if (const cl_int status = clEnqueueNDRangeKernel(queue.raw(), handle_, rank, nullptr, global,
                                                     local[0] == 0 ? nullptr : local, 0, nullptr, nullptr)) {
      check(status, detail::text("launching the kernel $0 with global size ($1, $2, $3) and local size ($4, $5, $6)",
                                 {name_, global[0], global[1], global[2], local[0], local[1], local[2]})
                        .c_str());
    }
  }

  detail::context_state* owner_ = nullptr;
  ocl::handle<cl_kernel> handle_;
  std::string name_;
  cl_uint argument_count_ = 0;
  bool launched_ = false;
  detail::kernel_settings settings_;
};

}  // namespace danube::ocl
