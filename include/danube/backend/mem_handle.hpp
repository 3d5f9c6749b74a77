// A shared reference to a buffer in device or host memory.
#pragma once

#include <cstdint>

#include "danube/backend/resources.hpp"

namespace danube::backend {
namespace detail {

/// The context that has `native` as its cl_context, `preferred` before any other.
DANUBE_COLD context_state& context_with(cl_context native, context_state& preferred) {
  if (preferred.opened.load() && preferred.native.get() == native) return preferred;
  for (context_state* at = ocl::detail::context_states.first(); at != nullptr; at = at->next) {
    if (at->opened.load() && at->native.get() == native) return *at;
  }
  fail<memory_exception>("the cl_mem belongs to an OpenCL context that danube does not know: see ocl::setup_context");
}

/// Makes `record` stand for the user's buffer, which it retains. Changes nothing on an error.
DANUBE_COLD void adopt_memory(buffer_record& record, cl_mem memory) {
  using ocl::detail::query;
  if (query<cl_mem_object_type>(clGetMemObjectInfo, memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    fail<memory_exception>("the cl_mem is not a buffer");
  }
  context_state& owner = context_with(query<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT), *record.owner);
  const auto size = query<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE);
  const auto parent = query<cl_mem>(clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  cl_mem root = parent != nullptr ? parent : memory;
  const auto offset = query<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_OFFSET);
  const bool on_host = (query<cl_mem_flags>(clGetMemObjectInfo, root, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0;
  const void* const host = on_host ? query<void*>(clGetMemObjectInfo, root, CL_MEM_HOST_PTR) : nullptr;
  ocl::check(clRetainMemObject(memory), "retaining a buffer");

  record.leave_pool();
  record.owner = &owner;
  record.where = &resources_of(owner).on_device;
  record.set_memory(memory);
  record.bytes = record.capacity = size;
  record.last_queue = nullptr;
  record.root = on_host ? nullptr : root;
  record.origin = reinterpret_cast<std::uintptr_t>(host) + offset;
  record.exposed.store(true);
}

DANUBE_COLD void follow_lent(buffer_record& record) {
  if (record.lent.get() == record.memory.get()) return;
  const ocl::handle<cl_mem> assigned = std::exchange(record.lent, record.memory);
  if (assigned.get() != nullptr) {
    adopt_memory(record, assigned);
  } else {
    record.leave_pool();
    record.set_memory(nullptr);
    record.bytes = record.capacity = 0;
  }
  record.lent = record.memory;
  ++record.writes;
}

/// The handle that the user gets for a buffer in device memory.
DANUBE_COLD ocl::handle<cl_mem>& lend(buffer_record& record) {
  if (record.where->memory_type() == MAIN_MEMORY) {
    fail<memory_exception>("opencl_handle() of an object in MAIN_MEMORY: use ram_handle(), or move it to the device");
  }
  if (record.follow_lent.load() != nullptr) return record.lent;
  const queue_state* pending = nullptr;
  {
    const lock guard(record.owner->submission_mutex);
    if (record.follow_lent.load() == nullptr) {
      record.lent = record.memory;
      record.lent.context(*record.owner->self);
      record.exposed.store(true);
      record.follow_lent.store(follow_lent);
    }
    pending = record.last_queue;
  }
  // The user's own queues know nothing of a small write on its way, or of the work of a pooled buffer's last owner.
  if (pending != nullptr) pending->queue.finish();
  return record.lent;
}

}  // namespace detail

/// Copies share the buffer. A handle is null, or has a context and zero or more bytes.
class mem_handle {
 public:
  /// What `ram_handle()` returns.
  struct ram_handle_type {
    char* pointer;
    char* get() const { return pointer; }
  };

  mem_handle() noexcept = default;
  explicit mem_handle(detail::buffer_record* record) noexcept : record_(record) {}

  std::size_t raw_size() const { return record_.get() == nullptr ? 0 : record()->bytes; }
  /// Declares how much of a device buffer is in use.
  void raw_size(std::size_t bytes) {
    if (bytes == raw_size()) return;
    if (record() == nullptr || record_->host != nullptr || bytes > record_->capacity) {
      detail::fail<memory_exception>("a buffer of $0 bytes cannot be declared to have $1", {raw_size(), bytes});
    }
    record_->bytes = bytes;
  }
  bool empty() const { return raw_size() == 0; }

  /// For a null handle, the default context.
  const danube::context& context() const { return record_.get() == nullptr ? default_context() : *record()->where; }
  memory_types get_active_handle_id() const {
    return record_.get() == nullptr ? MEMORY_NOT_INITIALIZED : record_->where->memory_type();
  }
  /// Relabels only: the handle is empty in the other domain, and has its buffer again when it is switched back.
  DANUBE_COLD void switch_active_handle_id(memory_types domain) {
    if (domain == get_active_handle_id()) return;
    if (domain == MEMORY_NOT_INITIALIZED) {
      record_ = {};
      return;
    }
    const danube::context other(domain, context().opencl_context());
    if (record_.get() != nullptr && record_->relabelled.get() != nullptr && empty()) {
      record_ = record_->relabelled;
    } else {
      mem_handle fresh(new detail::buffer_record(other));
      fresh.record_->relabelled = record_;
      swap(fresh);
    }
  }

  /// The cl_mem, which counts as exposed from now on. Throws for MAIN_MEMORY.
  const ocl::handle<cl_mem>& opencl_handle() const {
    static const auto* const none = new ocl::handle<cl_mem>;
    return record_.get() == nullptr ? *none : detail::lend(*record());
  }
  /// Assigning to the result replaces the buffer, for all copies of this handle.
  ocl::handle<cl_mem>& opencl_handle() {
    if (record_.get() == nullptr) switch_active_handle_id(OPENCL_MEMORY);
    return detail::lend(*record());
  }

  /// The host address, which counts as exposed from now on. Throws for a buffer in OPENCL_MEMORY.
  ram_handle_type ram_handle() const {
    if (empty()) return {nullptr};
    if (record_->host == nullptr) {
      detail::fail<memory_exception>("ram_handle() of an object in OPENCL_MEMORY: copy it, or move it to MAIN_MEMORY");
    }
    record_->exposed.store(true);
    return {record_->host};
  }

  /// Whether no other handle, and no ocl::kernel, shares the buffer.
  bool unique() const { return record_.get() == nullptr || record_->unique(); }
  /// Whether the user can reach the memory, which may then change at any time and never returns to the pool.
  bool exposed() const { return record_.get() != nullptr && record_->exposed.load(std::memory_order_relaxed); }
  /// Grows with each transfer into the buffer. Kernels do not count.
  std::uint64_t writes() const {
    return record_.get() == nullptr ? 0 : record()->writes.load(std::memory_order_relaxed);
  }
  /// Whether two handles that are not equal share bytes all the same.
  bool may_overlap(const mem_handle& other) const { return exposed() && other.exposed() && shares_bytes(other); }

  friend bool operator==(const mem_handle& left, const mem_handle& right) {
    return left.record_.get() == right.record_.get();
  }
  friend bool operator!=(const mem_handle& left, const mem_handle& right) { return !(left == right); }
  friend bool operator<(const mem_handle& left, const mem_handle& right) {
    return reinterpret_cast<std::uintptr_t>(left.record_.get()) < reinterpret_cast<std::uintptr_t>(right.record_.get());
  }
  void swap(mem_handle& other) noexcept { record_.swap(other.record_); }

  // For the library

  /// Null for a null handle.
  detail::buffer_record* record() const {
    detail::buffer_record* const shared = record_.get();
    if (shared == nullptr) return nullptr;
    if (const auto follow = shared->follow_lent.load(std::memory_order_acquire)) follow(*shared);
    return shared;
  }

  /// How an ocl::kernel takes the buffer.
  ocl::detail::counted_ptr<ocl::detail::buffer> kernel_argument() const {
    if (empty()) return {};
    record_->exposed.store(true);
    return ocl::detail::counted_ptr<ocl::detail::buffer>(record_.get());
  }

 private:
  DANUBE_COLD static const danube::context& default_context() { return detail::permanent({}); }

  DANUBE_COLD bool shares_bytes(const mem_handle& other) const {
    const detail::buffer_record &mine = *record(), &theirs = *other.record();
    return &mine != &theirs && mine.bytes != 0 && theirs.bytes != 0 && mine.root == theirs.root &&
           mine.origin < theirs.origin + theirs.bytes && theirs.origin < mine.origin + mine.bytes;
  }

  ocl::detail::counted_ptr<detail::buffer_record> record_;
};

}  // namespace danube::backend
