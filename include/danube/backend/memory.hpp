// The whole memory layer: contexts, handles, allocation and transfers.
#pragma once

#include "danube/backend/host_array.hpp"
#include "danube/backend/transfer.hpp"
#include "danube/ocl/utils.hpp"
#include "danube/version.hpp"

namespace danube::backend {

/// Waits for the work on every queue of a context; by default, of the current one.
DANUBE_COLD void finish(const danube::context& where = {}) {
  ocl::check(where.state().finish_queues(), "waiting for the device");
}

/// Gives `memory` a new buffer, filled from `host` if that is given and uninitialised otherwise.
DANUBE_COLD void memory_create(mem_handle& memory, std::size_t bytes, const danube::context& where,
                               const void* host = nullptr) {
  mem_handle created = allocate(bytes, where);
  if (host != nullptr) memory_write(created, 0, bytes, host);
  memory.swap(created);
}

inline void memory_shallow_copy(const mem_handle& source, mem_handle& destination) { destination = source; }

/// A new buffer in `where` with the contents of `source`.
DANUBE_COLD mem_handle duplicate(const mem_handle& source, const danube::context& where) {
  mem_handle copy = allocate(source.raw_size(), where);
  memory_copy(source, copy, 0, 0, source.raw_size());
  return copy;
}

/// Gives `destination` the size and contents of `source`. It stays in its own context, if it has one.
template <class T = void>
void typesafe_memory_copy(const mem_handle& source, mem_handle& destination) {
  if (destination.get_active_handle_id() == MEMORY_NOT_INITIALIZED) {
    destination = duplicate(source, source.context());
  } else if (destination.raw_size() != source.raw_size()) {
    destination = duplicate(source, destination.context());
  } else {
    memory_copy(source, destination, 0, 0, source.raw_size());
  }
}

/// Moves the contents to another context. Other copies of the handle keep the old buffer.
template <class T = void>
void switch_memory_context(mem_handle& memory, const danube::context& where) {
  if (memory.get_active_handle_id() == MEMORY_NOT_INITIALIZED || memory.context() != where) {
    memory = duplicate(memory, where);
  }
}

}  // namespace danube::backend
