// Kernels on host memory. Two CPU drivers work on it in place; any other gets a mirror for the length of one launch.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "danube/ocl/submission.hpp"

namespace danube::ocl::detail {

/// Kernels of the library may assume this alignment of a buffer's start, and no more.
inline constexpr std::size_t buffer_alignment = 16;

/// OpenCL lets a driver work on a copy of host memory that is not mapped. PoCL and Intel's CPU runtime do not.
DANUBE_COLD bool works_in_place(const context_state& owner, const char* host) {
  for (const device& target : owner.devices) {
    if (!(target.is_pocl() && target.is_cpu()) && !is_intel_cpu_runtime(target)) return false;
    // PoCL takes any pointer as it is; Intel's runtime only one with its own alignment.
    const std::size_t alignment = target.is_pocl() ? buffer_alignment : target.mem_base_addr_align() / 8;
    if ((reinterpret_cast<std::uintptr_t>(host) & (alignment - 1)) != 0) return false;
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
    // After a failed wait the kernel may still be at work on memory that the caller is about to free.
    if (!has_waited_) clFinish(queue_.raw());
    while (const mirror* done = mirrors_) {
      mirrors_ = done->next;
      delete done;
    }
  }

  DANUBE_COLD void add(buffer& operand) {
    for (const mirror* known = mirrors_; known != nullptr; known = known->next) {
      if (&known->operand == &operand) return;
    }
    if (operand.memory.get() == nullptr) operand.mirrored = !works_in_place(*operand.owner, operand.host);
    if (operand.mirrored) {
      mirrors_ = new mirror{operand, mirrors_, {}};
      mirrors_->before.append(operand.host, operand.bytes);
    }
    for (const bool tried : {false, true}) {
      const cl_int status = present(operand);
      if (status == CL_SUCCESS) return;
      operand.make_room(status, tried);
    }
  }

  /// Waits for the kernel and brings back what it changed.
  DANUBE_COLD void finish() {
    queue_.queue.finish();
    has_waited_ = true;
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

  /// Gives the operand a cl_mem, and fills it if it is the newest mirror. A GPU's driver finds the memory only then.
  DANUBE_COLD cl_int present(buffer& operand) {
    cl_int status = CL_SUCCESS;
    if (operand.memory.get() == nullptr) {
      operand.set_memory(clCreateBuffer(operand.owner->native, operand.mirrored ? 0 : CL_MEM_USE_HOST_PTR,
                                        operand.bytes, operand.mirrored ? nullptr : operand.host, &status));
    }
    if (status != CL_SUCCESS || !operand.mirrored) return status;
    return clEnqueueWriteBuffer(queue_.raw(), claim(operand, queue_), CL_TRUE, 0, operand.bytes,
                                mirrors_->before.data(), 0, nullptr, nullptr);
  }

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
  bool has_waited_ = false;
};

}  // namespace danube::ocl::detail
