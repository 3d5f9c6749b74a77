// Stands between the library and the OpenCL loader, to make the driver or the heap fail, or the device lack something.
#pragma once

#include <cstddef>

namespace shim {

/// So many more calls succeed, and all later ones fail. A negative number never runs out.
inline long allocations_left = -1, builds_left = -1, host_allocations_left = -1;
/// The same for the calls that give, send or await a command, or make a kernel; but only one of them fails.
inline long commands_left = -1;
inline std::size_t refusals = 0;

/// Whether this thread's `new` and `delete` are counted and may fail. The driver's own never are.
inline thread_local bool watches_heap = false;

/// References to OpenCL objects, and blocks of the heap.
struct holdings {
  long buffers = 0, events = 0, programs_and_kernels = 0, host_blocks = 0;
};
inline holdings held;

/// Whether a write has been given since the last `clFinish`.
inline bool may_be_writing = false;

/// Whether a read has been given that nothing has waited for since.
inline bool may_be_reading = false;

/// Hides fp64, and makes programs that use it fail to build.
inline bool lacks_double = false;
/// Makes the device claim OpenCL 1.1.
inline bool is_outdated = false;
/// Makes the device an embedded GPU with these limits, which hold. That on arguments, OpenCL's least, holds on every
/// device.
inline bool is_narrow = false;
inline constexpr std::size_t widest_group = 32, largest_custom_group = 16, largest_buffer = 2000003;
inline constexpr std::size_t most_argument_bytes = 1024;

}  // namespace shim
