// The quickest way to bring one number from a kernel to the host.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "danube/backend/memory.hpp"

namespace danube::backend {

/// Room for up to 16 bytes that one kernel writes and the host then receives.
///
/// Where the driver offers buffers in host memory (cl_nv_create_buffer), the host watches the bytes change instead of
/// asking for them, which halves the time of a small reduction. Elsewhere this is an ordinary buffer.
class mailbox {
 public:
  DANUBE_COLD mailbox(const danube::context& where, std::size_t bytes) : bytes_(bytes) {
    if (bytes >= sizeof unwritten && where.opencl_context().current_device().nvidia_compute_capability() > 0) {
      slot_ = claim(where);
    }
    if (slot_ == nullptr || slot_->words == nullptr) {
      ordinary_ = allocate(bytes, where.opencl_context());
      return;
    }
    for (std::size_t i = 0; i < bytes / sizeof unwritten; ++i) slot_->words[i] = unwritten;
  }
  mailbox(const mailbox&) = delete;
  mailbox& operator=(const mailbox&) = delete;
  DANUBE_COLD ~mailbox() {
    if (slot_ != nullptr) slot_->busy.store(false, std::memory_order_release);
  }

  DANUBE_COLD const mem_handle& memory() const { return ordinary_.empty() ? slot_->memory : ordinary_; }

  DANUBE_OUTLINE void receive(void* destination) const {
    if (!ordinary_.empty()) return memory_read(ordinary_, 0, bytes_, destination);
    cl_command_queue queue = slot_->owner->current_queue().raw();
    ocl::check(clFlush(queue), "starting the device");
    std::uint32_t words[4] = {};
    // The driver's wait takes over from a long kernel, a failed one, or a result that looks unwritten.
    for (std::size_t i = 0, looks_left = 100000; i < bytes_ / sizeof unwritten; ++i) {
      while (slot_->words[i] == unwritten && looks_left > 0) {
        if (--looks_left == 0) finish(memory().context());
      }
      words[i] = slot_->words[i];
    }
    std::memcpy(destination, words, bytes_);
  }

 private:
  static constexpr std::uint32_t unwritten = 0xfff5a3c7;

  struct slot {
    detail::context_state* owner;
    mem_handle memory{};
    volatile std::uint32_t* words = nullptr;  // null if the driver has no such buffers
    std::atomic<bool> busy{true};
    slot* next = nullptr;
  };

  static inline ocl::detail::permanent_list<slot> slots;

  DANUBE_COLD static slot* claim(const danube::context& where) {
    for (slot* at = slots.first(); at != nullptr; at = at->next) {
      if (at->owner == &where.state() && !at->busy.exchange(true, std::memory_order_acquire)) return at;
    }
    return new_slot(where);
  }

  DANUBE_COLD static slot* new_slot(const danube::context& where) {
    using create_buffer = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
    constexpr cl_bitfield in_host_memory = 1;  // CL_MEM_LOCATION_HOST_NV
    constexpr std::size_t size = 16;
    detail::context_state& state = where.state();
    detail::queue_state& queue = state.current_queue();
    const auto create = reinterpret_cast<create_buffer>(
        clGetExtensionFunctionAddressForPlatform(queue.owner.target.platform(), "clCreateBufferNV"));
    mem_handle memory;
    void* mapped = nullptr;
    if (create != nullptr && state.devices.size() == 1) {
      cl_int status = CL_SUCCESS;
      const ocl::handle<cl_mem> buffer(create(state.native, CL_MEM_READ_WRITE, in_host_memory, size, nullptr, &status),
                                       state.self);
      if (status == CL_SUCCESS) {
        memory = wrap(buffer.get(), where);
        mapped = clEnqueueMapBuffer(queue.raw(), buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr,
                                    nullptr, &status);
      }
    }
    const detail::lock guard(ocl::detail::global_mutex());
    return &slots.add(new slot{&state, memory, static_cast<volatile std::uint32_t*>(mapped)});
  }

  std::size_t bytes_;
  slot* slot_ = nullptr;
  mem_handle ordinary_;
};

}  // namespace danube::backend
