// Building, finding and launching the library's own kernels.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "danube/backend/memory.hpp"

namespace danube::backend {

/// A buffer, which it does not keep alive, or a value of up to 16 bytes.
class argument {
 public:
  static constexpr std::size_t largest_value = 16;

  /// Uninitialised, so that arrays of arguments cost nothing.
  argument() = default;
  /// An empty handle passes a null pointer.
  argument(const mem_handle& memory) : record_(memory.record()), words_{}, size_(0) {}
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  DANUBE_TRIVIAL argument(Number value) : argument(&value, sizeof value) {}
  argument(const void* bytes, std::size_t size) : record_(nullptr), words_{}, size_(size) {
    if (size == 0 || size > largest_value) refuse(size);
    std::memcpy(words_, bytes, size);
  }

  /// A struct of more than 16 bytes, which is not copied until the launch.
  DANUBE_TRIVIAL static argument structure(const void* bytes, std::size_t size) {
    argument made;
    made.record_ = nullptr;
    made.words_[0] = made.words_[1] = reinterpret_cast<std::uintptr_t>(bytes);
    made.size_ = size;
    return made;
  }

 private:
  friend class compiled_kernel;

  [[noreturn]] DANUBE_COLD static void refuse(std::size_t size) {
    detail::fail<ocl::invalid_arg_size>("a kernel argument has 1 to 16 bytes, not $0", {size});
  }

  /// Null for a value and for an empty handle.
  detail::buffer_record* buffer() const { return record_ != nullptr && record_->bytes != 0 ? record_ : nullptr; }

  detail::buffer_record* record_;
  std::uint64_t words_[2];
  std::size_t size_;  // 0 for a buffer
};

/// A kernel for one device of one context, which keeps it for good.
class compiled_kernel {
 public:
  DANUBE_COLD compiled_kernel(detail::context_state& owner, ocl::detail::device_state& device, std::string_view key,
                              const ocl::handle<cl_program>& program, const std::string& source, const char* name,
                              const char* purpose)
      : owner_(owner),
        device_(device),
        source_(source),
        key_(detail::text("$0", {key})),
        name_(detail::text("$0", {name})),
        purpose_(detail::text("$0", {purpose != nullptr ? purpose : name})),
        handle_(ocl::detail::create_kernel(program, name)),
        argument_count_(ocl::detail::query<cl_uint>(clGetKernelInfo, handle_.get(), CL_KERNEL_NUM_ARGS)),
        bound_(new binding[argument_count_]) {}
  compiled_kernel(const compiled_kernel&) = delete;
  compiled_kernel& operator=(const compiled_kernel&) = delete;

  const ocl::device& device() const { return device_.target; }
  cl_kernel handle() const { return handle_; }
  bool is(const ocl::detail::device_state& device, std::string_view key) const {
    return &device == &device_ && key == std::string_view(key_);
  }

  DANUBE_OUTLINE void launch(std::size_t groups, std::size_t group_size, const argument* arguments, std::size_t count) {
    if (count != argument_count_) {
      detail::fail<ocl::invalid_kernel_args>("the kernel $0 has $1 arguments, not $2", {name_, argument_count_, count});
    }
    bool on_host = false;
    for (std::size_t i = 0; i < count; ++i) {
      if (const detail::buffer_record* operand = arguments[i].buffer()) {
        if (operand->owner != &owner_) detail::fail<memory_exception>("the operands live in different OpenCL contexts");
        on_host |= operand->host != nullptr;
      }
    }
    if (groups == 0) return;
    detail::queue_state& queue = device_.queue();
    if (ocl::detail::exiting.load(std::memory_order_relaxed)) ocl::detail::require_kernels_at_exit(queue);
    const ocl::detail::observed told({ocl::activity::kernel, queue.raw(), 0, purpose_, &name_, &source_});
    const bool first =
        on_host ? submit_on_host(queue, groups, group_size, arguments) : submit(queue, groups, group_size, arguments);
    if (first) ocl::detail::settle_first_launch(queue);
    ocl::detail::settle(queue);
  }

  compiled_kernel* next = nullptr;  // in its bucket of the table

 private:
  /// What the driver holds for an argument: a value, or the serial number of a buffer with size 0.
  struct binding {
    static constexpr std::size_t nothing = ~std::size_t{0};
    std::uint64_t words[2] = {};
    std::size_t size = nothing;
  };

  /// Returns whether this was the kernel's first launch.
  DANUBE_OUTLINE bool submit(detail::queue_state& queue, std::size_t groups, std::size_t group_size,
                             const argument* arguments) {
    detail::submission command(owner_, queue);
    for (cl_uint i = 0; i < argument_count_; ++i) {
      const argument& given = arguments[i];
      binding wanted{{given.words_[0], given.words_[1]}, given.size_};
      cl_mem memory = nullptr;
      if (detail::buffer_record* operand = given.buffer()) {
        memory = command.use(*operand);
        wanted.words[0] = operand->serial;
      }
      binding& bound = bound_[i];
      const bool is_structure = given.size_ > argument::largest_value;
      if (bound.words[0] == wanted.words[0] && bound.words[1] == wanted.words[1] && bound.size == wanted.size &&
          !is_structure)
        continue;
      const void* const value = is_structure ? reinterpret_cast<const void*>(given.words_[0]) : given.words_;
      const cl_int status = given.size_ == 0 ? clSetKernelArg(handle_, i, sizeof(cl_mem), &memory)
                                             : clSetKernelArg(handle_, i, given.size_, value);
      bound = wanted;
      if (status != CL_SUCCESS) {
        bound.size = binding::nothing;
        report(status, "setting argument $1 of the kernel $0", i, 0);
      }
    }
    const std::size_t items = groups * group_size;
    const cl_int status =
        clEnqueueNDRangeKernel(queue.raw(), handle_, 1, nullptr, &items, &group_size, 0, nullptr, nullptr);
    if (status != CL_SUCCESS)
      report(status, "launching the kernel $0 in $1 groups of $2 (of at most $3)", groups, group_size);
    const bool first = !launched_;
    launched_ = true;
    return first;
  }

  DANUBE_COLD bool submit_on_host(detail::queue_state& queue, std::size_t groups, std::size_t group_size,
                                  const argument* arguments) {
    ocl::detail::host_operands operands(owner_, queue);
    for (cl_uint i = 0; i < argument_count_; ++i) {
      detail::buffer_record* const operand = arguments[i].buffer();
      if (operand != nullptr && operand->host != nullptr) operands.add(*operand);
    }
    const bool first = submit(queue, groups, group_size, arguments);
    operands.finish();
    return first;
  }

  [[noreturn]] DANUBE_COLD void report(cl_int status, const char* action, std::size_t first, std::size_t second) const {
    const std::size_t most = ocl::detail::largest_group(handle_, device());
    ocl::detail::throw_status(status, detail::text(action, {name_, first, second, most}).c_str());
  }

  detail::context_state& owner_;
  ocl::detail::device_state& device_;
  const std::string& source_;  // which the table keeps for good
  const std::string key_, name_, purpose_;
  const ocl::handle<cl_kernel> handle_;
  const cl_uint argument_count_;
  binding* const bound_;  // guarded, like `launched_`, by the owner's submission mutex
  bool launched_ = false;
};

namespace detail {

/// The library's programs and kernels in one context. Looking up a kernel takes no lock.
class kernel_table {
 public:
  DANUBE_OUTLINE compiled_kernel* find(const ocl::detail::device_state& device, std::string_view key) {
    compiled_kernel* at = bucket(key).first();
    while (at != nullptr && !at->is(device, key)) at = at->next;
    return at;
  }

  DANUBE_COLD compiled_kernel& build(context_state& owner, std::string_view key, const std::string& source,
                                     const char* name, const char* purpose) {
    ocl::detail::device_state& device = owner.current_device();
    source_entry& entry = entry_of(device, source);
    {
      // Only threads that need this very program wait here.
      const lock guard(entry.mutex);
      cl_device_id id = device.target.id();
      const bool can_round = (device.target.single_fp_config() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
      const char* options = can_round ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
      if (entry.program.get() == nullptr) entry.program = ocl::detail::build(owner, &id, 1, source, options);
    }
    const lock guard(mutex_);
    if (compiled_kernel* known = find(device, key)) return *known;
    return bucket(key).add(new compiled_kernel(owner, device, key, entry.program, entry.source, name, purpose));
  }

 private:
  struct source_entry {
    const ocl::detail::device_state* device;
    std::string source;
    std::mutex mutex{};
    ocl::handle<cl_program> program{};
    source_entry* next = nullptr;
  };

  DANUBE_COLD source_entry& entry_of(const ocl::detail::device_state& device, const std::string& source) {
    const lock guard(mutex_);
    for (source_entry* at = sources_.first(); at != nullptr; at = at->next) {
      if (at->device == &device && at->source == source) return *at;
    }
    return sources_.add(new source_entry{&device, text("$0", {source})});
  }

  static constexpr std::size_t bucket_count = 1024;
  ocl::detail::permanent_list<compiled_kernel>& bucket(std::string_view key) {
    return buckets_[ocl::detail::hash_bytes(key) % bucket_count];
  }

  std::mutex mutex_;
  ocl::detail::permanent_list<source_entry> sources_;
  ocl::detail::permanent_list<compiled_kernel> buckets_[bucket_count];
};

inline kernel_table& kernels_of(context_state& state) { return resources_of(state).kernels.get<kernel_table>(); }

}  // namespace detail

/// The kernel that was built under `key`, any bytes, for the context's current device; null if there is none.
DANUBE_OUTLINE compiled_kernel* find_kernel(const danube::context& where, std::string_view key) {
  return detail::kernels_of(where.state()).find(where.state().current_device(), key);
}

/// Builds a kernel for the context's current device and files it under `key`. Each source is compiled only once.
/// A profile shows its `purpose`, or else its name.
DANUBE_COLD compiled_kernel& build_kernel(const danube::context& where, std::string_view key, const std::string& source,
                                          const char* kernel_name, const char* purpose = nullptr) {
  return detail::kernels_of(where.state()).build(where.state(), key, source, kernel_name, purpose);
}

/// Launches in one dimension on the current queue of the kernel's device; zero groups do nothing. Returns at once,
/// unless an argument is in MAIN_MEMORY. The start of every buffer is aligned to `ocl::detail::buffer_alignment`.
inline void launch(compiled_kernel& kernel, std::size_t groups, std::size_t group_size, const argument* arguments,
                   std::size_t count) {
  kernel.launch(groups, group_size, arguments, count);
}

inline constexpr std::size_t scratch_bytes = std::size_t{1} << 20;

namespace detail {

DANUBE_COLD void create_scratch(context_state& state, queue_resources& mine) {
  mem_handle scratch = allocate(scratch_bytes, *state.self);
  memory_fill_zero(scratch, 0, scratch_bytes);
  const lock guard(state.submission_mutex);
  if (!mine.has_scratch.load()) mine.scratch.swap(scratch);
  mine.has_scratch.store(true);
}

}  // namespace detail

/// A lasting device buffer of `scratch_bytes` for the context's current queue. It is zero-filled when it is made.
DANUBE_OUTLINE const mem_handle& zeroed_scratch(const danube::context& where) {
  detail::queue_resources& mine = detail::resources_of(where.state().current_queue());
  if (!mine.has_scratch.load(std::memory_order_acquire)) detail::create_scratch(where.state(), mine);
  return mine.scratch;
}

}  // namespace danube::backend
