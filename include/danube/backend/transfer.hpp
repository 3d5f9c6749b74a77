// Reading, writing, copying and clearing buffers. Sizes and offsets are in bytes, and are checked.
#pragma once

#include <cstring>

#include "danube/backend/allocation.hpp"
#include "danube/backend/short_wait.hpp"
#include "danube/backend/staging.hpp"

namespace danube::backend {
namespace detail {

/// What the memory layer keeps for each queue.
struct queue_resources {
  /// Small writes are copied here and sent without waiting. When it is full, one blocking write empties the queue, and
  /// a new round begins. Guarded by the context's submission mutex.
  static constexpr std::size_t outbox_bytes = 256 << 10, largest_small_write = 16 << 10;
  char* const outbox = new char[outbox_bytes];
  std::size_t outbox_used = 0, outbox_round = 0;

  static constexpr std::size_t largest_small_read = 16 << 10;
  short_wait small_reads;

  mem_handle scratch;
  std::atomic<bool> has_scratch{false};
};

inline queue_resources& resources_of(queue_state& queue) { return queue.backend.get<queue_resources>(); }

/// The record of a range that lies within its buffer; null if the range is empty.
DANUBE_COLD buffer_record* checked_range(const mem_handle& memory, std::size_t offset, std::size_t bytes,
                                         const char* action, bool has_pointer = true) {
  const std::size_t size = memory.raw_size();
  if (offset > size || bytes > size - offset) {
    fail<memory_exception>("cannot $0 $1 bytes at offset $2 of a buffer of $3 bytes", {action, bytes, offset, size});
  }
  if (bytes == 0) return nullptr;
  if (!has_pointer) fail<memory_exception>("cannot $0 a buffer through a null pointer", {action});
  return memory.record();
}

DANUBE_COLD void read_small_on_cpu(queue_state& queue, cl_mem memory, std::size_t offset, std::size_t bytes,
                                   void* host) {
  short_wait& wait = resources_of(queue).small_reads;  // which may throw, so before the read begins
  cl_event done = nullptr;
  cl_int status = clEnqueueReadBuffer(queue.raw(), memory, CL_FALSE, offset, bytes, host, 0, nullptr, &done);
  if (status == CL_SUCCESS) {
    status = wait.until(done, queue.raw());
    clReleaseEvent(done);
    // After a failed wait the read may still be under way, into memory that the caller is about to free.
    if (status != CL_SUCCESS) clFinish(queue.raw());
  }
  ocl::check(status, "reading from the device");
}

DANUBE_COLD bool suits_staging(const queue_state& queue, std::size_t bytes) {
  return bytes >= staging_area::least_bytes && !queue.owner.target.host_unified_memory();
}

/// A blocking transfer that suits staging. Returns false, having moved nothing, if there is no pinned memory.
DANUBE_COLD bool staged_transfer(buffer_record& record, queue_state& queue, std::size_t offset, std::size_t bytes,
                                 host_side host, bool to_device) {
  return resources_of(*record.owner)
      .staging.get<staging_area>()
      .transfer(*record.owner, queue.raw(), ocl::detail::claim(record, queue), offset, bytes, host, to_device);
}

/// One transfer between host and device memory.
DANUBE_COLD void transfer(buffer_record& record, queue_state& queue, std::size_t offset, std::size_t bytes, void* host,
                          bool to_device, bool wait) {
  const auto enqueue = [&](cl_mem memory) {
    const cl_bool blocking = wait ? CL_TRUE : CL_FALSE;
    ocl::check(to_device ? clEnqueueWriteBuffer(queue.raw(), memory, blocking, offset, bytes, host, 0, nullptr, nullptr)
                         : clEnqueueReadBuffer(queue.raw(), memory, blocking, offset, bytes, host, 0, nullptr, nullptr),
               to_device ? "writing to the device" : "reading from the device");
  };
  context_state& owner = *record.owner;
  if (!wait) {
    enqueue(submission(owner, queue).use(record));
    ocl::detail::settle(queue);
    return;
  }
  if (suits_staging(queue, bytes) &&
      staged_transfer(record, queue, offset, bytes, {host, to_device ? copy_from_array : copy_to_array}, to_device))
    return;
  cl_mem memory = ocl::detail::claim(record, queue);
  if (!to_device && bytes <= queue_resources::largest_small_read && queue.owner.target.is_cpu())
    return read_small_on_cpu(queue, memory, offset, bytes, host);
  enqueue(memory);
}

DANUBE_COLD void write_small(buffer_record& record, queue_state& queue, std::size_t offset, std::size_t bytes,
                             const void* source) {
  queue_resources& mine = resources_of(queue);
  std::size_t round = 0;
  {
    submission command(*record.owner, queue);
    if (bytes <= queue_resources::outbox_bytes - mine.outbox_used) {
      const void* const copy = std::memcpy(mine.outbox + mine.outbox_used, source, bytes);
      mine.outbox_used += (bytes + 63) / 64 * 64;
      ocl::check(
          clEnqueueWriteBuffer(queue.raw(), command.use(record), CL_FALSE, offset, bytes, copy, 0, nullptr, nullptr),
          "writing to the device");
      return;
    }
    mine.outbox_used = queue_resources::outbox_bytes;
    round = mine.outbox_round;
  }
  transfer(record, queue, offset, bytes, const_cast<void*>(source), true, true);
  // A blocking write may return as soon as its own source has been read.
  queue.queue.finish();
  const lock guard(record.owner->submission_mutex);
  if (mine.outbox_round == round) mine.outbox_used = 0, ++mine.outbox_round;
}

/// A blocking transfer whose host data need not be one array. Returns false, having moved nothing, unless it is staged.
DANUBE_COLD bool transfer_scattered(const mem_handle& memory, std::size_t offset, std::size_t bytes, host_side host,
                                    bool to_device) {
  buffer_record* const record = checked_range(memory, offset, bytes, to_device ? "write" : "read");
  if (record == nullptr || record->host != nullptr || memory.exposed()) return false;
  queue_state& queue = record->owner->current_queue();
  if (!suits_staging(queue, bytes)) return false;
  if (to_device) ++record->writes;
  const ocl::detail::observed told({to_device ? ocl::activity::upload : ocl::activity::download, queue.raw(), bytes});
  return staged_transfer(*record, queue, offset, bytes, host, to_device);
}

}  // namespace detail

/// With `async`, `destination` is valid only after `finish()`.
DANUBE_COLD void memory_read(const mem_handle& memory, std::size_t offset, std::size_t bytes, void* destination,
                             bool async = false) {
  detail::buffer_record* const record = detail::checked_range(memory, offset, bytes, "read", destination != nullptr);
  if (record == nullptr) return;
  if (record->host != nullptr) {
    std::memmove(destination, record->host + offset, bytes);
  } else {
    detail::queue_state& queue = record->owner->current_queue();
    const ocl::detail::observed told({ocl::activity::download, queue.raw(), bytes});
    detail::transfer(*record, queue, offset, bytes, destination, false, !async);
  }
}

/// `source` may be reused on return; with `async`, only after `finish()`.
DANUBE_COLD void memory_write(const mem_handle& memory, std::size_t offset, std::size_t bytes, const void* source,
                              bool async = false) {
  detail::buffer_record* const record = detail::checked_range(memory, offset, bytes, "write", source != nullptr);
  if (record == nullptr) return;
  ++record->writes;
  if (record->host != nullptr) {
    std::memmove(record->host + offset, source, bytes);
    return;
  }
  detail::queue_state& queue = record->owner->current_queue();
  const ocl::detail::observed told({ocl::activity::upload, queue.raw(), bytes});
  if (!async && bytes <= detail::queue_resources::largest_small_write && !memory.exposed()) {
    detail::write_small(*record, queue, offset, bytes, source);
  } else {
    detail::transfer(*record, queue, offset, bytes, const_cast<void*>(source), true, !async);
    // The user may look at an exposed buffer through queues of their own, and a blocking write need not be complete.
    if (!async && memory.exposed()) queue.queue.finish();
  }
  ocl::detail::settle(queue);
}

/// Works between any two domains and contexts, and on ranges that overlap.
DANUBE_COLD void memory_copy(const mem_handle& source, const mem_handle& destination, std::size_t source_offset,
                             std::size_t destination_offset, std::size_t bytes) {
  detail::buffer_record* const from = detail::checked_range(source, source_offset, bytes, "read");
  detail::buffer_record* const to = detail::checked_range(destination, destination_offset, bytes, "write");
  if (bytes == 0) return;
  const std::uintptr_t read_at = from->origin + source_offset, written_at = to->origin + destination_offset;
  const bool overlap = from->root == to->root && read_at < written_at + bytes && written_at < read_at + bytes;
  const bool on_host = from->host != nullptr || to->host != nullptr;
  if (on_host ? overlap && (from->host == nullptr || to->host == nullptr) : overlap || from->owner != to->owner) {
    const bool same_device = *from->where == *to->where;
    const mem_handle between = allocate(bytes, {same_device ? OPENCL_MEMORY : MAIN_MEMORY, *from->owner->self});
    memory_copy(source, between, source_offset, 0, bytes);
    memory_copy(between, destination, 0, destination_offset, bytes);
  } else if (from->host != nullptr) {
    memory_write(destination, destination_offset, bytes, from->host + source_offset);
  } else if (to->host != nullptr) {
    ++to->writes;
    memory_read(source, source_offset, bytes, to->host + destination_offset);
  } else {
    ++to->writes;
    detail::queue_state& queue = to->owner->current_queue();
    const ocl::detail::observed told({ocl::activity::copy, queue.raw(), bytes});
    {
      detail::submission command(*to->owner, queue);
      ocl::check(clEnqueueCopyBuffer(queue.raw(), command.use(*from), command.use(*to), source_offset,
                                     destination_offset, bytes, 0, nullptr, nullptr),
                 "copying a buffer");
    }
    ocl::detail::settle(queue);
  }
}

DANUBE_COLD void memory_fill_zero(const mem_handle& memory, std::size_t offset, std::size_t bytes) {
  detail::buffer_record* const record = detail::checked_range(memory, offset, bytes, "clear");
  if (record == nullptr) return;
  ++record->writes;
  if (record->host != nullptr) {
    std::memset(record->host + offset, 0, bytes);
    return;
  }
  // NVIDIA's driver counts the offset and the size in patterns, in 31 bits. A range beyond that takes the longest
  // pattern, and its ends are written.
  static constexpr char zeros[128] = {};
  std::size_t pattern = (offset | bytes) % 4 == 0 ? 4 : 1;
  if ((offset + bytes) / pattern > INT32_MAX) {
    pattern = sizeof zeros;
    const std::size_t gap = (pattern - offset % pattern) % pattern, head = gap < bytes ? gap : bytes;
    const std::size_t tail = (bytes - head) % pattern;
    memory_write(memory, offset, head, zeros);
    memory_write(memory, offset + bytes - tail, tail, zeros);
    offset += head;
    bytes -= head + tail;
    if (bytes == 0) return;
  }
  detail::queue_state& queue = record->owner->current_queue();
  const ocl::detail::observed told({ocl::activity::clear, queue.raw(), bytes});
  // In pieces, since other drivers count the bytes in 32 bits.
  constexpr std::size_t piece = std::size_t{1} << 30;
  for (std::size_t done = 0; done < bytes; done += piece) {
    ocl::check(clEnqueueFillBuffer(queue.raw(), detail::submission(*record->owner, queue).use(*record), zeros, pattern,
                                   offset + done, bytes - done < piece ? bytes - done : piece, 0, nullptr, nullptr),
               "clearing a buffer");
  }
  ocl::detail::settle(queue);
}

}  // namespace danube::backend
