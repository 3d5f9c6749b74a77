// Kernels on host memory. A CPU device works on it in place; any other gets a mirror for the length of one launch.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "danube/ocl/submission.hpp"

namespace danube::ocl::detail {

/// Kernels of the library may assume this alignment of a buffer's start, and no more.
inline constexpr std::size_t buffer_alignment = 16;

DANUBE_COLD bool works_in_place(const context_state& owner, const char* host) {
  for (const device& target : owner.devices) {
    // PoCL takes any pointer as it is; other drivers copy behind the scenes unless it has their own alignment.
    const bool is_pocl = std::strstr(target.version().c_str(), "HSTR") != nullptr;
    const std::size_t alignment = is_pocl ? buffer_alignment : target.mem_base_addr_align() / 8;
    if (!target.is_cpu() || (reinterpret_cast<std::uintptr_t>(host) & (alignment - 1)) != 0) return false;
  }
  return true;
}

/// The host buffers of one launch: `add` each, enqueue the kernel, then `finish`.
class host_operands {
 public:
  DANUBE_COLD host_operands(context_state& owner, queue_state& queue) : guard_(owner.host_mutex), queue_(queue) {}
  host_operands(const host_operands&) = delete;
  host_operands& operator=(const host_operands&) = delete;
  DANUBE_COLD ~host_operands() {
    while (const mirror* done = mirrors_) {
      mirrors_ = done->next;
      delete done;
    }
  }

  DANUBE_COLD void add(buffer& operand) {
    if (operand.memory.get() == nullptr) {
      operand.mirrored = !works_in_place(*operand.owner, operand.host);
      cl_int status = CL_SUCCESS;
      operand.set_memory(clCreateBuffer(operand.owner->native, operand.mirrored ? 0 : CL_MEM_USE_HOST_PTR,
                                        operand.bytes, operand.mirrored ? nullptr : operand.host, &status));
      check(status, "making host memory known to the device");
    }
    if (!operand.mirrored) return;
    for (const mirror* known = mirrors_; known != nullptr; known = known->next) {
      if (&known->operand == &operand) return;
    }
    mirrors_ = new mirror{operand, mirrors_, {}};
    mirrors_->before.append(operand.host, operand.bytes);
    check(clEnqueueWriteBuffer(queue_.raw(), claim(operand, queue_), CL_TRUE, 0, operand.bytes, mirrors_->before.data(),
                               0, nullptr, nullptr),
          "copying host memory to the device");
  }

  /// Waits for the kernel and brings back what it changed.
  DANUBE_COLD void finish() {
    queue_.queue.finish();
    std::string after;
    for (const mirror* at = mirrors_; at != nullptr; at = at->next) {
      after.resize(at->before.size());
      check(clEnqueueReadBuffer(queue_.raw(), at->operand.memory, CL_TRUE, 0, after.size(), after.data(), 0, nullptr,
                                nullptr),
            "copying host memory from the device");
      apply_changes(at->operand.host, at->before.data(), after.data(), after.size());
    }
  }

 private:
  struct mirror {
    buffer& operand;
    mirror* next;
    std::string before;
  };

  /// Unchanged bytes are left alone: they may be read-only, or have been changed through an overlapping operand.
  static void apply_changes(char* host, const char* before, const char* after, std::size_t bytes) {
    constexpr std::size_t block = 4096;
    for (std::size_t start = 0; start < bytes; start += block) {
      const std::size_t length = bytes - start < block ? bytes - start : block;
      if (std::memcmp(before + start, after + start, length) == 0) continue;
      for (std::size_t i = start; i < start + length; ++i) {
        if (before[i] != after[i]) host[i] = after[i];
      }
    }
  }

  lock guard_;
  queue_state& queue_;
  mirror* mirrors_ = nullptr;
};

}  // namespace danube::ocl::detail
